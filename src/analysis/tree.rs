//! The one call tree of a clip: pass-through frames folded, siblings in their final order.

use super::functions::{ALL, Function, FunctionId};
use crate::common::stable_hash::stable_hash;
use crate::recording::{Children, FrameKind, ROOT, StackId, Stacks};

/// Nodes are numbered depth first, so a list sorted by id is in drawing order.
pub type NodeId = u32;

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub parent: NodeId,
    pub function: FunctionId,
    pub depth: u16,
    /// How many other frames this row stands for.
    pub folded: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Alphabetical,
    HeavyInTheMiddle,
}

pub struct Tidying<'a> {
    pub calls: &'a Stacks,
    /// Each call's inclusive weight over the whole clip.
    pub totals: &'a [f64],
    pub functions: &'a [Function],
    /// Functions that must keep a box of their own, because they are highlighted.
    pub pinned: &'a [FunctionId],
    pub fold: bool,
    pub reverse: bool,
    pub order: Order,
}

/// A frame passes through when one callee has this much of its weight, and `RUN_SHARE` of the run's first frame.
const STEP_SHARE: f64 = 0.95;
const RUN_SHARE: f64 = 0.9;
/// A reversed graph exists to show the nearest callers.
const REVERSE_UNFOLDED_ROWS: u16 = 6;

impl Tidying<'_> {
    /// The tree, and the node that each call's own samples belong to.
    pub fn build(&self) -> (Vec<Node>, Vec<NodeId>) {
        let (nodes, weights, node_of) = self.fold_runs();
        let mut children = Children::new(
            nodes.len(),
            nodes
                .iter()
                .zip(0..)
                .skip(1)
                .map(|(node, id)| (node.parent, id)),
        );
        let mut renumbered = vec![0; nodes.len()];
        let mut ordered = Vec::with_capacity(nodes.len());
        let mut pending = vec![0];
        while let Some(old) = pending.pop() {
            renumbered[old as usize] = ordered.len() as NodeId;
            let node = nodes[old as usize];
            ordered.push(Node {
                parent: renumbered[node.parent as usize],
                ..node
            });
            let siblings = children.of(old);
            siblings.sort_by_key(|&id| &self.functions[nodes[id as usize].function as usize].label);
            if self.order == Order::HeavyInTheMiddle && siblings.len() > 1 {
                siblings.sort_by(|&a, &b| weights[b as usize].total_cmp(&weights[a as usize]));
                balance(
                    siblings,
                    &weights,
                    stable_hash(self.functions[node.function as usize].label.as_bytes())
                        .is_multiple_of(2),
                );
            }
            pending.extend(siblings.iter().rev());
        }
        (
            ordered,
            node_of
                .into_iter()
                .map(|old| renumbered[old as usize])
                .collect(),
        )
    }

    /// A run becomes one box with the exact width of the frame that names it. What the frames before that one
    /// do besides calling on stays in narrow boxes of their own beside it, so no sample changes hands.
    fn fold_runs(&self) -> (Vec<Node>, Vec<f64>, Vec<NodeId>) {
        let calls = self.calls;
        let mut children = Children::new(
            calls.len(),
            (1..calls.len() as StackId).map(|call| (calls.parent(call), call)),
        );
        let mut nodes = vec![Node {
            parent: 0,
            function: ALL,
            depth: 0,
            folded: 0,
        }];
        let mut weights = vec![self.totals[0]];
        let mut node_of = vec![0; calls.len()];
        let mut heads: Vec<StackId> = children.of(ROOT).to_vec();
        let mut run = Vec::new();
        while let Some(head) = heads.pop() {
            let parent = node_of[calls.parent(head) as usize];
            let depth = nodes[parent as usize].depth + 1;
            let named = self.find_run(head, depth, &mut children, &mut run);
            for (index, &call) in run.iter().enumerate() {
                let next = run.get(index + 1).copied();
                let passed_on = next
                    .filter(|_| index < named)
                    .map_or(0.0, |next| self.totals[next as usize]);
                let weight = self.totals[call as usize] - passed_on;
                if index == named || (index < named && weight > 0.0) {
                    let folded = if index == named {
                        run.len() as u16 - 1
                    } else {
                        0
                    };
                    nodes.push(Node {
                        parent,
                        function: calls.frame(call),
                        depth,
                        folded,
                    });
                    weights.push(weight);
                }
                node_of[call as usize] = if index < named && weight <= 0.0 {
                    parent
                } else {
                    nodes.len() as NodeId - 1
                };
                heads.extend(
                    children
                        .of(call)
                        .iter()
                        .filter(|&&child| Some(child) != next),
                );
            }
        }
        (nodes, weights, node_of)
    }

    /// Fills `run` with the pass-through frames from `head` on, and says which of them names the row.
    fn find_run(
        &self,
        head: StackId,
        depth: u16,
        children: &mut Children,
        run: &mut Vec<StackId>,
    ) -> usize {
        let function = |call: StackId| &self.functions[self.calls.frame(call) as usize];
        let total = |call: StackId| self.totals[call as usize];
        let is_pinned =
            |call: StackId| function(call).matched || self.pinned.contains(&self.calls.frame(call));
        let is_heading =
            |call: StackId| matches!(function(call).kind, FrameKind::Thread | FrameKind::LostRoot);
        run.clear();
        run.push(head);
        if !self.fold || is_heading(head) || (self.reverse && depth <= REVERSE_UNFOLDED_ROWS) {
            return 0;
        }
        let (mut named, mut last) = (0, head);
        let least = |last: StackId| (total(last) * STEP_SHARE).max(total(head) * RUN_SHARE);
        while let Some(&next) = children
            .of(last)
            .iter()
            .find(|&&child| total(child) >= least(last))
        {
            let (name, candidate) = (function(run[named]), function(next));
            let more_specific =
                is_pinned(next) || (!candidate.opaque && (name.opaque || !self.reverse));
            // A call from the program into a library, or into the kernel, is worth a row.
            let leaves_layer = !name.opaque && candidate.layer() < name.layer();
            if is_heading(next) || (more_specific && (leaves_layer || is_pinned(run[named]))) {
                break;
            }
            if more_specific {
                named = run.len();
            }
            run.push(next);
            last = next;
        }
        named
    }
}

/// Deals siblings, heaviest first, to whichever side of the middle is lighter. Always starting on one side would make every tower lean.
fn balance(heaviest_first: &mut [NodeId], weights: &[f64], left_first: bool) {
    let mut row = std::collections::VecDeque::from([heaviest_first[0]]);
    let mut lean = if left_first { f64::MIN_POSITIVE } else { 0.0 };
    for &id in &heaviest_first[1..] {
        if lean > 0.0 {
            row.push_front(id);
            lean -= weights[id as usize];
        } else {
            row.push_back(id);
            lean += weights[id as usize];
        }
    }
    heaviest_first.copy_from_slice(row.make_contiguous());
}
