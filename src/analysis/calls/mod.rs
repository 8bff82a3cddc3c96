//! Merges stacks into a tree of functions, before pass-through frames are folded.
//!
//! A call is a node of that tree. Frames of the same function merge, direct recursion collapses,
//! and undrawn frames are skipped. For a huge recording, `heaviest` builds part of the tree.

mod heaviest;

use super::functions::{ALL, Function, FunctionId, Highlighted};
use super::threads::ThreadRow;
use super::tree::NodeId;
use crate::error::Result;
use crate::recording::versions::Versions;
use crate::recording::{FrameId, FrameKind, ROOT, Sample, Selection, StackId, Stacks};

/// Reversed stacks share few rows, so their tree would grow with the square of their depth. No picture has this many.
const MOST_REVERSED_ROWS: usize = 200;

/// The tree of functions with no row folded.
pub struct Calls {
    /// The frame ids in this tree are `FunctionId`s.
    pub tree: Stacks,
    /// The call of each of the recording's stacks.
    pub of_stack: Vec<StackId>,
    /// The node that each call's own samples belong to.
    pub node_of: Vec<NodeId>,
}

impl Calls {
    /// Whether the tree may lack its lightest calls.
    pub fn is_pruned(&self) -> bool {
        self.of_stack.len() > heaviest::MOST_CALLS && self.tree.len() >= heaviest::MOST_CALLS / 2
    }

    pub fn totals(&self, selection: &Selection<'_>) -> Vec<f64> {
        totals(&self.tree, selection, &self.of_stack)
    }
}

#[derive(Clone, Copy)]
pub struct Merging<'a> {
    pub raw: bool,
    pub reverse: bool,
    pub threads: ThreadRow,
    /// However many calls there are, none may be left out.
    pub keeps_all: bool,
    pub highlighted: &'a [Highlighted],
}

impl Merging<'_> {
    fn draws(self, function: &Function) -> bool {
        match function.kind {
            FrameKind::LostRoot => !self.raw,
            FrameKind::Thread => self.threads.draws(function),
            _ => true,
        }
    }
}

/// Maps each frame, under a given caller, to its call.
struct Merger {
    /// For each frame: its function, if that is drawn.
    drawn: Vec<Option<FunctionId>>,
    raw: bool,
    reverse: bool,
}

impl Merger {
    fn drawn(&self, frame: FrameId) -> Option<FunctionId> {
        self.drawn[frame as usize]
    }

    /// The call of a frame that follows `caller`. Direct recursion stays in one row.
    fn call(&self, calls: &mut Stacks, caller: StackId, frame: FrameId) -> StackId {
        let callers_function = if caller == ROOT {
            ALL
        } else {
            calls.frame(caller)
        };
        match self.drawn(frame) {
            Some(function) if self.raw || function != callers_function => {
                calls.child(caller, function)
            }
            _ => caller,
        }
    }
}

/// The weight of the selection's samples on each of `calls`, with its callees.
pub fn totals(calls: &Stacks, selection: &Selection<'_>, call_of: &[StackId]) -> Vec<f64> {
    let call_of = |sample: &Sample| call_of[sample.stack as usize];
    let mut totals = selection.work_by(&*selection.samples, calls.len(), call_of);
    calls.accumulate(&mut totals);
    totals
}

/// Adds the selection's stacks to `calls`, and returns the call of each stack.
pub fn merge(
    calls: &mut Stacks,
    selection: &Selection<'_>,
    function_of: &[FunctionId],
    functions: &[Function],
    how: Merging<'_>,
) -> Result<Vec<StackId>> {
    let stacks = &selection.recording.stacks;
    let drawn = |&id: &FunctionId| how.draws(&functions[id as usize]).then_some(id);
    let merger = Merger {
        drawn: function_of.iter().map(drawn).collect(),
        raw: how.raw,
        reverse: how.reverse,
    };
    if stacks.len() > heaviest::MOST_CALLS && !how.keeps_all {
        let is_asked_for = |id: FunctionId| {
            let mut highlights = how.highlighted.iter();
            functions[id as usize].pinned
                || highlights.any(|found| found.matches.binary_search(&id).is_ok())
        };
        return heaviest::merge(calls, selection, &merger, is_asked_for);
    }
    let mut weights = selection.stack_weights();
    stacks.accumulate(&mut weights);
    let merge_forward = |calls: &mut Stacks| -> Result<Vec<StackId>> {
        let mut call_of = vec![ROOT; stacks.len()];
        for stack in stacks.ids().filter(|&stack| weights[stack as usize] > 0.0) {
            let caller = call_of[stacks.parent(stack) as usize];
            call_of[stack as usize] = merger.call(calls, caller, stacks.frame(stack));
            calls.check_size()?;
        }
        Ok(call_of)
    };
    if !how.reverse {
        return merge_forward(calls);
    }
    // Recursion collapses on the way forward, so that each step of the way back is a row.
    let mut forward = Stacks::default();
    let call_of = merge_forward(&mut forward)?;
    let reversed = |(call, own_weight): (StackId, f64)| {
        let functions = forward.leaf_first(if own_weight > 0.0 { call } else { ROOT });
        let rows = functions.take(MOST_REVERSED_ROWS);
        let call = rows.fold(ROOT, |callee, function| calls.child(callee, function));
        calls.check_size().map(|()| call)
    };
    call_of
        .into_iter()
        .zip(selection.stack_weights())
        .map(reversed)
        .collect()
}

/// Each call's mean time, weighted by work and rounded to one of a few stages, for sorting
/// siblings. Finer times would order steady siblings by their noise.
pub fn stages(
    calls: &Stacks,
    selection: &Selection<'_>,
    call_of: &[StackId],
    totals: &[f64],
) -> Vec<u8> {
    /// Odd, so that steady work, whose mean time is halfway, falls in the middle of a stage.
    const STAGES: f64 = 9.0;
    let (start, end) = selection.range;
    let length = (end - start).max(1) as f64;
    let mut moments = vec![0.0; calls.len()];
    for sample in selection.samples.iter() {
        let part = sample.time.saturating_sub(start) as f64 / length;
        moments[call_of[sample.stack as usize] as usize] += part * selection.work(sample);
    }
    calls.accumulate(&mut moments);
    let stage = |(moment, total): (&f64, &f64)| (moment / total * STAGES) as u8;
    moments.iter().zip(totals).map(stage).collect()
}

/// How much each call differs between the recordings of a comparison, in coarse steps. Sorting by
/// it puts unchanged calls on the left, where the changing ones do not push them about.
pub fn degrees_of_change(
    calls: &Stacks,
    joined: &Selection<'_>,
    call_of: &[StackId],
    versions: &Versions,
) -> Vec<u8> {
    const STEPS: f64 = 25.0;
    let mut extremes = vec![(f64::MAX, 0.0_f64); calls.len()];
    for side in &versions.sides {
        let totals = totals(calls, &joined.part(side.stint), call_of);
        for ((least, most), total) in extremes.iter_mut().zip(totals) {
            (*least, *most) = (
                least.min(total * side.factor),
                most.max(total * side.factor),
            );
        }
    }
    let degree = |(least, most): (f64, f64)| ((most - least) / versions.unit.largest * STEPS) as u8;
    extremes.into_iter().map(degree).collect()
}

/// Drops the functions that have no work, and puts the busiest first.
pub fn keep_busy(ids: &mut Vec<FunctionId>, calls: &Stacks, totals: &[f64], functions: usize) {
    let mut work = vec![0.0; functions];
    for (call, total) in (0..).zip(totals).skip(1) {
        work[calls.frame(call) as usize] += total;
    }
    ids.retain(|&id| work[id as usize] > 0.0);
    ids.sort_by(|&a, &b| work[b as usize].total_cmp(&work[a as usize]));
}
