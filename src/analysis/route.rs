//! Follows a path, or a beat's `under` and `highlight`, through a tree of calls.

use super::FunctionId;

/// Steps that must come each beneath the one before. Any of a step's functions will do.
#[derive(Clone)]
pub struct Route<'a>(pub Vec<&'a [FunctionId]>);

impl<'a> Route<'a> {
    /// One step for each function.
    pub fn through(functions: &'a [FunctionId]) -> Self {
        Self(functions.chunks(1).collect())
    }

    /// The routes to each step of a path.
    pub fn along(path: &'a [FunctionId]) -> impl Iterator<Item = Self> {
        (1..=path.len()).map(|steps| Self::through(&path[..steps]))
    }

    /// How many steps are taken in `function`, if its callers have taken `before`.
    pub fn after(&self, before: u8, function: FunctionId) -> u8 {
        let next = self.0.get(usize::from(before));
        before + u8::from(next.is_some_and(|ids| ids.contains(&function)))
    }

    /// The boxes in which the last step is taken. `boxes` has the parent and the function of each but the root.
    pub fn ends(&self, boxes: impl Iterator<Item = (u32, FunctionId)>) -> Vec<u32> {
        let mut taken = vec![0];
        let mut ends = Vec::new();
        for (id, (parent, function)) in (1..).zip(boxes) {
            let before = taken[parent as usize];
            let steps = self.after(before, function);
            taken.push(steps);
            ends.extend((steps > before && usize::from(steps) == self.0.len()).then_some(id));
        }
        ends
    }
}
