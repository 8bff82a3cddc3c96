//! A selection becomes one call tree for the whole clip, and weights on it for each window.

mod blend;
mod calls;
mod changes;
pub mod chart;
mod conduits;
pub mod describe;
mod functions;
mod names;
mod naming;
mod overlap;
pub mod overview;
mod pattern;
mod select;
pub mod stack_faults;
mod tally;
mod threads;
mod tree;
pub mod windows;

pub use self::blend::{Widths, widths_at};
use self::calls::Merging;
pub use self::changes::{Change, Findings};
use self::functions::Functions;
pub use self::functions::{Function, FunctionId};
pub use self::names::{Duty, Origin};
pub use self::pattern::member_of;
pub use self::select::{select, select_baseline};
use self::threads::ThreadRow;
use self::tree::Tidying;
pub use self::tree::{Node, NodeId, Order};
use crate::error::Result;
use crate::options::FrameOptions;
use crate::recording::{FrameKind, Sample, Selection, StackId, Stacks};

pub struct ProfileSpec<'a> {
    pub raw: bool,
    pub reverse: bool,
    pub order: Order,
    pub find_changes: bool,
    pub search: Option<&'a str>,
    pub focus: Option<&'a str>,
    pub frames: &'a FrameOptions,
    /// Another recording to compare with.
    pub baseline: Option<&'a Selection<'a>>,
}

/// What does not depend on how time is sliced.
pub struct Profile {
    pub functions: Vec<Function>,
    pub nodes: Vec<Node>,
    /// The node of each of the recording's stacks.
    node_of: Vec<NodeId>,
    pub findings: Findings,
    /// Each node's inclusive share of the other recording, if there is one.
    pub baseline: Vec<f64>,
    /// Each function's share of the work, without its callees.
    pub own_shares: Vec<f64>,
    /// Nodes that `--search` finds and whose callers it does not, so that no sample counts twice.
    is_outermost_match: Vec<bool>,
    pub warnings: Vec<String>,
}

impl Profile {
    pub fn new(selection: &Selection<'_>, spec: &ProfileSpec<'_>) -> Result<Self> {
        let Functions {
            list: mut functions,
            of_frame: function_of,
            of_baseline_frame,
            mut warnings,
            ..
        } = Functions::new(selection, spec)?;
        conduits::mark(&mut functions, selection, &function_of);
        let merging = Merging {
            raw: spec.raw,
            reverse: spec.reverse,
            threads: ThreadRow::choose(selection, &function_of, spec),
        };
        warnings.extend(merging.threads.warning());
        let mut calls = Stacks::default();
        let call_of = calls::merge(&mut calls, selection, &function_of, &functions, merging)?;
        let baseline_call_of = match spec.baseline {
            Some(other) => {
                calls::merge(&mut calls, other, &of_baseline_frame, &functions, merging)?
            }
            None => Vec::new(),
        };
        let code = changes::Code {
            stacks: &selection.recording.stacks,
            function_of: &function_of,
            functions: &functions,
        };
        let findings = if spec.find_changes {
            changes::find(selection, code)
        } else {
            Findings::default()
        };

        let mut totals = calls::totals(&calls, selection, &call_of);
        if let Some(other) = spec.baseline {
            let theirs = calls::totals(&calls, other, &baseline_call_of);
            warnings.extend(overlap::warning(&calls, &functions, &totals, &theirs));
            // Rows are folded for both recordings at once, so that each row means the same in both.
            for (total, theirs) in totals.iter_mut().zip(theirs) {
                *total += theirs;
            }
        }
        let pinned: Vec<FunctionId> = findings
            .changes
            .iter()
            .map(|change| change.function)
            .collect();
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

        let nodes_of = |calls: &[StackId]| -> Vec<NodeId> {
            calls
                .iter()
                .map(|&call| node_of_call[call as usize])
                .collect()
        };
        let shares_in = |other| inclusive_shares(&nodes, other, &nodes_of(&baseline_call_of));
        Ok(Self {
            node_of: nodes_of(&call_of),
            baseline: spec.baseline.map(shares_in).unwrap_or_default(),
            is_outermost_match: outermost_matches(&nodes, &functions),
            own_shares: own_shares(selection, &function_of, functions.len()),
            warnings,
            findings,
            functions,
            nodes,
        })
    }

    #[cfg(test)]
    pub fn node_of(&self, stack: StackId) -> NodeId {
        self.node_of[stack as usize]
    }

    pub fn function(&self, node: NodeId) -> &Function {
        &self.functions[self.nodes[node as usize].function as usize]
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

/// How many of these samples are not idle.
pub fn busy_count(selection: &Selection<'_>, samples: &[Sample]) -> f64 {
    let runs = samples.split(|sample| selection.work(sample) == 0.0);
    runs.map(|busy| selection.event.count(busy)).sum()
}

fn own_shares(selection: &Selection<'_>, function_of: &[FunctionId], functions: usize) -> Vec<f64> {
    let weights = calls::stack_weights(selection);
    let all_work = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let mut shares = vec![0.0; functions];
    for (stack, weight) in (0..).zip(weights).skip(1) {
        let frame = selection.recording.stacks.frame(stack);
        shares[function_of[frame as usize] as usize] += weight / all_work;
    }
    shares
}

/// Each node's share of the selection's work, with its callees.
fn inclusive_shares(nodes: &[Node], selection: &Selection<'_>, node_of: &[NodeId]) -> Vec<f64> {
    let mut weights = vec![0.0; nodes.len()];
    for (&node, weight) in node_of.iter().zip(calls::stack_weights(selection)) {
        weights[node as usize] += weight;
    }
    for (id, node) in nodes.iter().enumerate().skip(1).rev() {
        weights[node.parent as usize] += weights[id];
    }
    let total = weights[0].max(f64::MIN_POSITIVE);
    weights.iter().map(|weight| weight / total).collect()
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
