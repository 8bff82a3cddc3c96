//! Turns a window's weights into shares, without the nodes that are too narrow to see.

use super::tree_sums::TreeSums;
use super::{Weights, Window, WindowSpec};
use crate::analysis::Profile;
use crate::analysis::tree::Node;

/// Bounds memory: the most node shares in all windows together. It takes thousands of windows.
const MOST_ENTRIES: usize = 8_000_000;
const FEWEST_ENTRIES_A_WINDOW: usize = 400;

#[derive(Clone, Copy)]
pub struct Pruning<'a> {
    pub profile: &'a Profile,
    floor: f64,
    keeps_slivers: bool,
    most_entries: usize,
}

impl<'a> Pruning<'a> {
    /// `windows` is how many windows share the budget of `MOST_ENTRIES`.
    pub fn new(profile: &'a Profile, spec: &WindowSpec, windows: usize) -> Self {
        Self {
            profile,
            floor: spec.floor,
            keeps_slivers: spec.keeps_slivers,
            most_entries: (MOST_ENTRIES / windows).max(FEWEST_ENTRIES_A_WINDOW),
        }
    }

    /// Lowers the floor for a zoom in which `view_width` of the graph fills the picture.
    pub fn within(self, view_width: f64) -> Self {
        Self {
            floor: self.floor * view_width,
            ..self
        }
    }

    /// Drops the nodes lighter than `least`. With `keeps_slivers`, sought nodes stay, as do the
    /// narrow children of those and of wide nodes. `inclusive` is in descending order of id.
    fn prune(&self, inclusive: &mut Weights, least: f64) {
        let mut is_wide: Vec<bool> = Vec::new();
        inclusive.reverse();
        inclusive.retain(|&(node, weight)| {
            let Node {
                depth, is_sought, ..
            } = self.profile.nodes[node as usize];
            is_wide.truncate(depth.into());
            let is_sliver = self.keeps_slivers && is_wide.last() == Some(&true);
            let stays = weight >= least || (self.keeps_slivers && is_sought);
            is_wide.push(stays);
            stays || is_sliver
        });
        inclusive.reverse();
    }

    /// A window with the pruned shares of these sums. Its `width` is the total work, not yet scaled.
    pub fn summarise(&self, sums: &mut TreeSums) -> Window {
        /// While a window has too many nodes, its floor grows by this factor, from `LEAST_FLOOR`.
        const GROWTH: f64 = 1.5;
        const LEAST_FLOOR: f64 = 1e-6;
        let nodes = &self.profile.nodes;
        let mut inclusive = Weights::new();
        sums.sum(
            |node| nodes[node as usize].parent,
            |node, weight| inclusive.push((node, weight)),
        );
        let total = inclusive.last().map_or(0.0, |&(_, root)| root);
        if total <= 0.0 {
            return Window::default();
        }
        let found = inclusive
            .iter()
            .filter(|&&(node, _)| self.profile.is_outermost_match[node as usize]);
        let matched = found.fold(0.0, |sum, &(_, weight)| sum + weight) / total;
        let mut least = total * self.floor.min(1.0);
        self.prune(&mut inclusive, least);
        while inclusive.len() > self.most_entries && least < total {
            least = (least * GROWTH).clamp(total * LEAST_FLOOR, total);
            inclusive.retain(|&(_, weight)| weight >= least);
        }
        // Children come first here, so one running sum per depth gives each node's self weight.
        let mut of_children = Vec::new();
        let mut shares = Vec::with_capacity(inclusive.len());
        for (node, weight) in inclusive {
            let depth = usize::from(nodes[node as usize].depth);
            of_children.resize(of_children.len().max(depth + 2), 0.0);
            of_children[depth] += weight;
            let own = weight - std::mem::take(&mut of_children[depth + 1]);
            shares.push((node, (own.max(0.0) / total) as f32));
        }
        shares.reverse();
        Window {
            width: total,
            matched,
            shares,
            ..Window::default()
        }
    }
}
