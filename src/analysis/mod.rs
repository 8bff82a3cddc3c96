//! A selection becomes one call tree for the whole clip, and weights on it for each window.

mod blend;
mod calls;
mod changes;
pub mod chart;
mod functions;
mod names;
pub mod overview;
mod tally;
mod tree;
pub mod windows;

use regex::Regex;

pub use self::blend::{Widths, widths_at};
use self::calls::Merging;
pub use self::changes::Change;
use self::functions::Functions;
pub use self::functions::{Function, FunctionId};
use self::tree::Tidying;
pub use self::tree::{Node, NodeId, Order};
use crate::common::units;
use crate::error::Result;
use crate::recording::{FrameKind, Selection, StackId, Stacks};

pub struct ProfileSpec<'a> {
    pub raw: bool,
    pub reverse: bool,
    pub order: Order,
    pub find_changes: bool,
    pub search: Option<&'a Regex>,
    /// Another recording to compare with.
    pub baseline: Option<&'a Selection<'a>>,
}

/// What does not depend on how time is sliced.
pub struct Profile {
    pub functions: Vec<Function>,
    pub nodes: Vec<Node>,
    /// The node of each of the recording's stacks.
    node_of: Vec<NodeId>,
    /// The largest first.
    pub changes: Vec<Change>,
    /// Each node's inclusive share of the other recording, if there is one.
    pub baseline: Vec<f64>,
    /// Each function's share of the work, without its callees.
    pub own_shares: Vec<f64>,
    /// Nodes that `--search` finds and whose callers it does not, so that no sample counts twice.
    is_outermost_match: Vec<bool>,
}

impl Profile {
    pub fn new(selection: &Selection<'_>, spec: &ProfileSpec<'_>) -> Result<Self> {
        let mut functions = Functions::new();
        let function_of = functions.add(selection.recording, spec.raw, spec.search);
        let keep_threads = has_several_threads(selection, &function_of);
        let merging = Merging {
            raw: spec.raw,
            reverse: spec.reverse,
            keep_threads,
        };
        let mut calls = Stacks::default();
        let call_of = calls::merge(
            &mut calls,
            selection,
            &function_of,
            &functions.list,
            merging,
        )?;
        let mut baseline_weights = Vec::new();
        if let Some(baseline) = spec.baseline {
            let function_of = functions.add_baseline(
                baseline.recording,
                selection.recording,
                &function_of,
                spec.raw,
            );
            let call_of =
                calls::merge(&mut calls, baseline, &function_of, &functions.list, merging)?;
            baseline_weights = call_of
                .into_iter()
                .zip(calls::stack_weights(baseline))
                .collect();
        }
        let functions = functions.list;
        let search = changes::Search {
            selection,
            calls: &calls,
            call_of: &call_of,
            functions: &functions,
            reverse: spec.reverse,
        };
        let changes = if spec.find_changes {
            search.run()?
        } else {
            Vec::new()
        };

        let weights = calls::stack_weights(selection);
        let mut totals = vec![0.0; calls.len()];
        call_of
            .iter()
            .zip(&weights)
            .for_each(|(&call, weight)| totals[call as usize] += weight);
        baseline_weights
            .iter()
            .for_each(|&(call, weight): &(StackId, f64)| totals[call as usize] += weight);
        calls.accumulate(&mut totals);
        let pinned: Vec<FunctionId> = changes.iter().map(|change| change.function).collect();
        let tidying = Tidying {
            calls: &calls,
            totals: &totals,
            functions: &functions,
            pinned: &pinned,
            fold: !spec.raw,
            reverse: spec.reverse,
            order: spec.order,
        };
        let (nodes, node_of_call) = tidying.build();

        let mut own_shares = vec![0.0; functions.len()];
        let all_work = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        for (stack, weight) in weights.iter().enumerate().skip(1) {
            own_shares[function_of[selection.recording.stacks.frame(stack as StackId) as usize]
                as usize] += weight / all_work;
        }
        Ok(Self {
            node_of: call_of
                .iter()
                .map(|&call| node_of_call[call as usize])
                .collect(),
            baseline: inclusive_shares(
                &nodes,
                baseline_weights
                    .iter()
                    .map(|&(call, weight)| (node_of_call[call as usize], weight)),
            ),
            is_outermost_match: outermost_matches(&nodes, &functions),
            own_shares,
            changes,
            functions,
            nodes,
        })
    }

    pub fn function(&self, node: NodeId) -> &Function {
        &self.functions[self.nodes[node as usize].function as usize]
    }

    /// `dedupeScan 0% → 36%`
    pub fn describe(&self, change: &Change) -> String {
        /// The figures are the point, so a long name must not push them out of the picture.
        const LONGEST_NAME: usize = 48;
        let label = &self.functions[change.function as usize].label;
        let kept = label.floor_char_boundary(LONGEST_NAME);
        let ellipsis = if kept < label.len() { "…" } else { "" };
        let (before, after) = (units::percent(change.before), units::percent(change.after));
        format!("{}{ellipsis} {before} → {after}", &label[..kept])
    }

    /// Functions by their own share of the work, the largest first.
    pub fn hottest(&self, count: usize) -> Vec<(&Function, f64)> {
        let is_code = |(function, share): &(&Function, f64)| {
            *share > 0.0 && function.kind != FrameKind::Thread
        };
        let mut shares: Vec<_> = self
            .functions
            .iter()
            .zip(self.own_shares.iter().copied())
            .filter(is_code)
            .collect();
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        shares.truncate(count);
        shares
    }
}

fn has_several_threads(selection: &Selection<'_>, function_of: &[FunctionId]) -> bool {
    let mut names = selection
        .samples
        .iter()
        .map(|sample| function_of[selection.recording.threads[sample.thread as usize].0 as usize]);
    names
        .next()
        .is_some_and(|first| names.any(|name| name != first))
}

/// Empty when there are no weights.
fn inclusive_shares(nodes: &[Node], own: impl ExactSizeIterator<Item = (NodeId, f64)>) -> Vec<f64> {
    let mut shares = vec![0.0; if own.len() == 0 { 0 } else { nodes.len() }];
    own.for_each(|(node, weight)| shares[node as usize] += weight);
    (1..shares.len())
        .rev()
        .for_each(|id| shares[nodes[id].parent as usize] += shares[id]);
    let total = shares
        .first()
        .map_or(1.0, |total| total.max(f64::MIN_POSITIVE));
    shares.iter().map(|weight| weight / total).collect()
}

fn outermost_matches(nodes: &[Node], functions: &[Function]) -> Vec<bool> {
    let mut inside_match = vec![false; nodes.len()];
    let is_outermost = |(id, node): (usize, &Node)| {
        let (matched, called_by_match) = (
            functions[node.function as usize].matched,
            inside_match[node.parent as usize],
        );
        inside_match[id] = matched || called_by_match;
        matched && !called_by_match
    };
    nodes.iter().enumerate().map(is_outermost).collect()
}
