//! Drops rows, so that the boxes that captions name stand low enough to be seen.
//!
//! The callees of a dropped row move down into its place. No box changes its width.

use std::collections::BTreeSet;

use super::{Fitness, Folded, NodeId, Tidying, fitness, links};
use crate::analysis::Origin;
use crate::analysis::route::Route;

/// Callers are dropped until a pinned function's box is in this row or lower, where possible.
const HIGHEST_NAMED_ROW: usize = 4;
/// Only a box with this fraction of the width of its function's widest box is worth lowering.
const MAJOR: f64 = 0.25;
/// A box with an uninformative name is dropped if its callees cover this much of it.
const COVERED: f64 = 0.7;

impl Tidying<'_> {
    pub(super) fn shorten(&self, tree: &mut Folded) {
        let is_dropped = self.rows_to_drop(tree);
        // `place` maps a dropped node to its nearest surviving caller, and any other to itself.
        let mut place: Vec<NodeId> = (0..tree.nodes.len() as NodeId).collect();
        for id in 1..tree.nodes.len() {
            let parent = tree.nodes[id].parent as usize;
            if is_dropped[parent] {
                let skipped = tree.nodes[parent].folded.saturating_add(1);
                tree.nodes[id].folded = tree.nodes[id].folded.saturating_add(skipped);
            }
            tree.nodes[id].parent = place[parent];
            if is_dropped[id] {
                place[id] = place[parent];
            }
        }
        for node in &mut tree.node_of {
            *node = place[*node as usize];
        }
        tree.is_dropped = is_dropped;
    }

    fn rows_to_drop(&self, Folded { nodes, weights, .. }: &Folded) -> Vec<bool> {
        let function = |id: usize| &self.functions[nodes[id].function as usize];
        let is_named = |id: usize| self.pinned.contains(&nodes[id].function);
        let may_go = |id: usize| {
            !is_named(id) && !function(id).pinned && function(id).origin != Origin::Heading
        };
        let mut of_children = vec![0.0; nodes.len()];
        let mut widest = vec![0.0_f64; self.functions.len()];
        for (id, node) in nodes.iter().enumerate().skip(1) {
            of_children[node.parent as usize] += weights[id];
            widest[node.function as usize] = widest[node.function as usize].max(weights[id]);
        }
        let says_nothing = |id: usize| {
            let is_vague = matches!(
                fitness(function(id)),
                Fitness::Untelling | Fitness::OwnButVague
            );
            may_go(id) && is_vague && of_children[id] >= COVERED * weights[id]
        };
        let mut is_dropped: Vec<bool> = (0..nodes.len()).map(says_nothing).collect();

        let is_major = |id: usize| weights[id] >= MAJOR * widest[nodes[id].function as usize];
        let outermost = |id| Route::through(id).ends(links(nodes));
        let named: BTreeSet<NodeId> = self.pinned.chunks(1).flat_map(outermost).collect();
        for named in named
            .into_iter()
            .map(|id| id as usize)
            .filter(|&id| is_major(id))
        {
            let caller = |&id: &usize| Some(nodes[id].parent as usize).filter(|&parent| parent > 0);
            let callers = std::iter::successors(caller(&named), caller);
            let mut callers: Vec<usize> = callers.filter(|&id| !is_dropped[id]).collect();
            let excess = (callers.len() + 1).saturating_sub(HIGHEST_NAMED_ROW);
            // Drop library callers before own ones, and within each kind those nearest the root.
            callers.retain(|&id| may_go(id));
            callers.sort_by_key(|&id| (function(id).is_own, id));
            for &id in callers.iter().take(excess) {
                is_dropped[id] = true;
            }
        }
        is_dropped
    }
}
