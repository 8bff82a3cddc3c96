//! Merges only the heaviest calls of a recording whose whole tree is far more than a clip can show.
//!
//! The tree grows best first: a priority queue always expands the heaviest call next. Every call
//! has its exact weight, and a call that was never expanded also holds its callees' samples.

use std::collections::BinaryHeap;
use std::ops::Range;

use super::Merger;
use crate::analysis::FunctionId;
use crate::error::Result;
use crate::recording::{Children, FrameId, ROOT, Selection, StackId, Stacks};

/// A clip has room for some hundreds of boxes in each of some hundreds of windows.
pub const MOST_CALLS: usize = 250_000;
/// Weights are normalised within this many spans of time, so that a quiet span keeps its detail.
const SPANS: f64 = 256.0;
const UNPLACED: StackId = StackId::MAX;

/// One of the recording's stacks that is merged into a call.
#[derive(Clone, Copy)]
struct Member {
    stack: StackId,
    /// How far merging has got: `stack` itself, or in a reversed graph one of its callers.
    reached: StackId,
}

/// A call that waits to be expanded. `members` is its range in `Grower::members`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Bud {
    /// The bits of an `f32`. For values that are not negative, they sort as the numbers do.
    weight: u32,
    call: StackId,
    members: [usize; 2],
}

struct Grower<'a> {
    merger: &'a Merger,
    stacks: &'a Stacks,
    /// `None` in a reversed graph, where a stack goes on to its caller.
    callees: Option<Children>,
    weights: Vec<f32>,
    members: Vec<Member>,
    buds: BinaryHeap<Bud>,
    call_of: Vec<StackId>,
}

/// The call of each stack. `is_asked_for` picks the functions that must all be in the tree.
pub fn merge(
    calls: &mut Stacks,
    selection: &Selection<'_>,
    merger: &Merger,
    is_asked_for: impl Fn(FunctionId) -> bool,
) -> Result<Vec<StackId>> {
    let stacks = &selection.recording.stacks;
    let is_pinned = |frame| merger.drawn(frame).is_some_and(&is_asked_for);
    let mut weights = weights(selection, merger.reverse);
    pin(&mut weights, stacks, is_pinned, merger.reverse);
    let mut grower = Grower {
        merger,
        stacks,
        callees: (!merger.reverse).then(|| stacks.children()),
        weights,
        members: Vec::new(),
        buds: BinaryHeap::new(),
        call_of: vec![UNPLACED; stacks.len()],
    };
    grower.sprout(calls);
    while let Some(bud) = grower.buds.pop()
        && (calls.len() < MOST_CALLS || bud.weight == f32::INFINITY.to_bits())
    {
        calls.check_size()?;
        let [start, end] = bud.members;
        grower.grow(calls, bud.call, start..end);
    }
    let mut call_of = grower.call_of;
    call_of[ROOT as usize] = ROOT;
    for stack in stacks.ids() {
        if call_of[stack as usize] == UNPLACED {
            call_of[stack as usize] = call_of[stacks.parent(stack) as usize];
        }
    }
    Ok(call_of)
}

/// Cuts the time range into `SPANS` slices, and sums each stack's share of each slice's work. The
/// sums include callees, unless the graph is reversed.
fn weights(selection: &Selection<'_>, reverse: bool) -> Vec<f32> {
    let stacks = &selection.recording.stacks;
    let (start, end) = selection.range;
    let spans_a_nano = SPANS / (end - start).max(1) as f64;
    let span_of = |time: u64| (time.saturating_sub(start) as f64 * spans_a_nano) as usize;
    let mut weights = vec![0.0; stacks.len()];
    for span in (selection.samples).chunk_by(|a, b| span_of(a.time) == span_of(b.time)) {
        let all: f64 = span.iter().map(|sample| selection.work(sample)).sum();
        for sample in span.iter().filter(|sample| selection.work(sample) > 0.0) {
            let part = (selection.work(sample) / all) as f32;
            weights[sample.stack as usize] += part.max(f32::MIN_POSITIVE);
        }
    }
    if !reverse {
        stacks.accumulate(&mut weights);
    }
    weights
}

/// Makes the stacks on the way to a pinned frame infinitely heavy, so that all are expanded.
fn pin(weights: &mut [f32], stacks: &Stacks, is_pinned: impl Fn(FrameId) -> bool, reverse: bool) {
    if reverse {
        for (weight, has_pinned) in weights.iter_mut().zip(stacks.containing(is_pinned)) {
            if has_pinned && *weight > 0.0 {
                *weight = f32::INFINITY;
            }
        }
        return;
    }
    for stack in stacks.ids().rev() {
        let weight = weights[stack as usize];
        if weight.is_infinite() || (weight > 0.0 && is_pinned(stacks.frame(stack))) {
            weights[stacks.parent(stack) as usize] = f32::INFINITY;
        }
    }
}

impl Grower<'_> {
    /// Makes the first row.
    fn sprout(&mut self, calls: &mut Stacks) {
        let member = |stack: StackId| Member {
            stack,
            reached: stack,
        };
        let mut first = Vec::new();
        if self.merger.reverse {
            first.extend(self.stacks.ids().map(member));
        } else {
            self.add_next(member(ROOT), &mut first);
        }
        self.place(calls, ROOT, first);
    }

    fn grow(&mut self, calls: &mut Stacks, call: StackId, members: Range<usize>) {
        let mut next = Vec::new();
        for index in members {
            self.add_next(self.members[index], &mut next);
        }
        self.place(calls, call, next);
    }

    fn add_next(&mut self, member: Member, next: &mut Vec<Member>) {
        let Some(callees) = &mut self.callees else {
            let reached = self.stacks.parent(member.reached);
            next.extend((reached != ROOT).then_some(Member { reached, ..member }));
            return;
        };
        next.extend(callees.of(member.stack).iter().map(|&stack| Member {
            stack,
            reached: stack,
        }));
    }

    /// Merges the members in `next` into callees of `caller`, and queues each callee as a bud.
    fn place(&mut self, calls: &mut Stacks, caller: StackId, mut next: Vec<Member>) {
        let mut placed: Vec<(StackId, Member)> = Vec::new();
        while let Some(member) = next.pop() {
            if self.weights[member.stack as usize] == 0.0 {
                continue;
            }
            let frame = self.stacks.frame(member.reached);
            let call = self.merger.call(calls, caller, frame);
            self.call_of[member.stack as usize] = call;
            if call == caller {
                self.add_next(member, &mut next);
            } else {
                placed.push((call, member));
            }
        }
        placed.sort_by_key(|&(call, _)| call);
        for group in placed.chunk_by(|(one, _), (other, _)| one == other) {
            let members = group.iter().map(|&(_, member)| member);
            let weight_of = |member: Member| self.weights[member.stack as usize];
            let weight: f32 = members.clone().map(weight_of).sum();
            let start = self.members.len();
            self.members.extend(members);
            self.buds.push(Bud {
                weight: weight.to_bits(),
                call: group[0].0,
                members: [start, self.members.len()],
            });
        }
    }
}
