//! The recording's stacks as functions, and a quick way to list some chosen functions in a stack.

use super::functions::ALL;
use super::{Activity, Function, FunctionId};
use crate::recording::{Children, ROOT, StackId, Stacks};

/// A view of the recording's stacks in which each frame is resolved to its function.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub stacks: &'a Stacks,
    /// The function of each frame.
    pub function_of: &'a [FunctionId],
    pub functions: &'a [Function],
}

impl<'a> Code<'a> {
    /// The stack's innermost function.
    pub fn id_at(self, stack: StackId) -> FunctionId {
        self.function_of[self.stacks.frame(stack) as usize]
    }

    pub fn function(self, id: FunctionId) -> &'a Function {
        &self.functions[id as usize]
    }

    pub fn leaf_first(self, stack: StackId) -> impl Iterator<Item = FunctionId> {
        let frames = self.stacks.leaf_first(stack);
        frames.map(move |frame| self.function_of[frame as usize])
    }

    /// For each stack, whether its innermost function is also among its callers.
    pub fn repeats(self) -> Vec<bool> {
        let stacks = self.stacks;
        let links = stacks.ids().map(|stack| (stacks.parent(stack), stack));
        let mut children = Children::new(stacks.len(), links);
        let mut repeats = vec![false; stacks.len()];
        let mut is_open = vec![false; self.functions.len()];
        let mut path: Vec<StackId> = Vec::new();
        let mut pending = children.of(ROOT).to_vec();
        while let Some(stack) = pending.pop() {
            while let Some(left) = path.pop_if(|last| *last != stacks.parent(stack)) {
                is_open[self.id_at(left) as usize] = repeats[left as usize];
            }
            let is_open = &mut is_open[self.id_at(stack) as usize];
            repeats[stack as usize] = std::mem::replace(is_open, true);
            path.push(stack);
            pending.extend_from_slice(children.of(stack));
        }
        repeats
    }

    /// The function that stands for an activity.
    pub fn id_of(self, activity: Activity) -> FunctionId {
        activity as FunctionId + 1
    }

    /// For each stack, whether it has this function, or a function of this file or package.
    pub fn having(self, id: FunctionId) -> Vec<bool> {
        self.having_any(&[id])
    }

    pub fn having_any(self, ids: &[FunctionId]) -> Vec<bool> {
        let mut is_wanted = vec![false; self.functions.len()];
        ids.iter().for_each(|&id| is_wanted[id as usize] = true);
        let is_member = |&id: &FunctionId| {
            let group = self.function(id).group;
            is_wanted[id as usize] || (group != ALL && is_wanted[group as usize])
        };
        let of_frame: Vec<bool> = self.function_of.iter().map(is_member).collect();
        self.stacks.containing(|frame| of_frame[frame as usize])
    }
}

/// Links each stack to its nearest caller that ends in a chosen function, to skip all other frames.
pub struct Chains<'a> {
    code: Code<'a>,
    /// Each function's slot: its index in `chosen`, if it is there.
    slot_of: Vec<Option<u32>>,
    /// For each stack, itself or its nearest caller that is the outermost call of a chosen function.
    nearest: Vec<StackId>,
    path: Vec<u32>,
}

impl<'a> Chains<'a> {
    pub fn new(code: Code<'a>, chosen: &[FunctionId]) -> Self {
        let mut slot_of = vec![None; code.functions.len()];
        for (slot, &id) in (0..).zip(chosen) {
            slot_of[id as usize] = Some(slot);
        }
        let repeats = code.repeats();
        let mut nearest = vec![ROOT; code.stacks.len()];
        for stack in code.stacks.ids() {
            nearest[stack as usize] = match slot_of[code.id_at(stack) as usize] {
                Some(_) if !repeats[stack as usize] => stack,
                _ => nearest[code.stacks.parent(stack) as usize],
            };
        }
        Self {
            code,
            slot_of,
            nearest,

            path: Vec::new(),
        }
    }

    /// Visits the slot of each chosen function in the stack once, from the root.
    pub fn walk(&mut self, stack: StackId, mut visit: impl FnMut(usize)) {
        let mut stack = self.nearest[stack as usize];
        while stack != ROOT {
            self.path
                .extend(self.slot_of[self.code.id_at(stack) as usize]);
            stack = self.nearest[self.code.stacks.parent(stack) as usize];
        }
        while let Some(slot) = self.path.pop() {
            visit(slot as usize);
        }
    }
}
