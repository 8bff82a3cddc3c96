//! Rebuilds the call tree: a box's caller is the box that spans it in the row nearer the root.

use super::markup::FlameBox;
use crate::common::printable::printable;

/// The name that the tools give the box of all samples.
const ROOT_NAME: &str = "all";
/// Counts are printed as whole numbers, so each can be off by this much.
const ROUNDING: f64 = 0.5;
/// Below this share of the root's width, rounded positions can put a box under the wrong caller.
const SLIVER: f64 = 0.001;
/// A count is trusted unless its share and that of its box's width differ by more than this.
const MOST_DISAGREEMENT: f64 = 0.01;

pub struct Call<'a> {
    pub name: &'a str,
    /// An index into `Tree::calls`. Only the root has none.
    pub caller: Option<usize>,
    pub depth: usize,
    /// The count less those of the callees. Rounding can make it negative.
    pub own: f64,
    /// How far below zero rounding alone could take `own`.
    slack: f64,
    left: f64,
    right: f64,
}

pub struct Tree<'a> {
    /// Row by row from the root, and each row from the left.
    pub calls: Vec<Call<'a>>,
    pub unit: &'a str,
    /// The counts were worked out from the widths.
    pub is_by_width: bool,
    root: &'a FlameBox,
}

impl<'a> Tree<'a> {
    pub fn of(boxes: &'a [FlameBox]) -> Result<Self, String> {
        let mut sorted: Vec<&FlameBox> = boxes.iter().collect();
        sorted.sort_by(|a, b| a.top.total_cmp(&b.top).then(a.left.total_cmp(&b.left)));
        let mut rows: Vec<&[&FlameBox]> = sorted.chunk_by(|a, b| a.top == b.top).collect();
        let is_upright = likeness_to_root(rows.last()) > likeness_to_root(rows.first());
        if is_upright {
            rows.reverse();
        }
        if likeness_to_root(rows.first()).is_none() {
            return Err(format!(
                "this SVG has no box `{ROOT_NAME}` at its top or bottom, so its stacks have no \
                 root; give the file as its tool wrote it, or the recording behind it"
            ));
        }

        let root = rows[0][0];
        let disagrees = |one: &FlameBox| {
            let by_count = one.tooltip.count / root.tooltip.count.max(1.0);
            (by_count - one.width / root.width).abs() > MOST_DISAGREEMENT
        };
        let mut tree = Self {
            calls: Vec::with_capacity(boxes.len()),
            unit: &root.tooltip.unit,
            is_by_width: boxes.iter().any(disagrees),
            root,
        };
        tree.push(root, None);
        let mut callers = 0..1;
        for row in &rows[1..] {
            for one in *row {
                tree.attach(one, callers.clone())?;
            }
            callers = callers.end..tree.calls.len();
        }
        Ok(tree)
    }

    fn count(&self, one: &FlameBox) -> f64 {
        if self.is_by_width {
            one.width / self.root.width * self.root.tooltip.count.max(1.0)
        } else {
            one.tooltip.count
        }
    }

    fn push(&mut self, one: &'a FlameBox, caller: Option<usize>) {
        self.calls.push(Call {
            name: &one.tooltip.name,
            caller,
            depth: caller.map_or(0, |caller| self.calls[caller].depth + 1),
            own: self.count(one),
            slack: ROUNDING,
            left: one.left,
            right: one.left + one.width,
        });
    }

    /// A sliver that fits no caller is left out, so it counts as the nearest box below it.
    fn attach(&mut self, one: &'a FlameBox, callers: std::ops::Range<usize>) -> Result<(), String> {
        // Edges are rounded, so the middle is the point that is most surely inside the caller.
        let middle = one.left + one.width / 2.0;
        let count = self.count(one);
        let started = self.calls[callers.clone()].partition_point(|call| call.left <= middle);
        let fits = |&index: &usize| {
            let call = &self.calls[index];
            let has_room = count <= call.own + call.slack + ROUNDING;
            one.width > 0.0 && middle < call.right && has_room
        };
        match callers.take(started).next_back().filter(fits) {
            Some(caller) => {
                self.calls[caller].own -= count;
                self.calls[caller].slack += ROUNDING;
                self.push(one, Some(caller));
                Ok(())
            }
            None if one.width < SLIVER * self.root.width => Ok(()),
            None => Err(format!(
                "the box '{}' of this SVG does not fit on any caller; \
                 give the file as its tool wrote it, or the recording behind it",
                printable(&one.tooltip.name)
            )),
        }
    }
}

/// `None` if the row cannot be the root's. A function may also be called `all`, and be alone in the
/// row at the other end, but its tooltip has decimals.
fn likeness_to_root(row: Option<&&[&FlameBox]>) -> Option<bool> {
    match row? {
        [only] if only.tooltip.name == ROOT_NAME && only.width > 0.0 => Some(only.tooltip.is_whole),
        _ => None,
    }
}
