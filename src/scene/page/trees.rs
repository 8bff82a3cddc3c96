//! Prunes the node tree and the call tree to what a page has room for, and encodes their weights.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::data::{Slice, Weights};
use crate::analysis::windows::Window;
use crate::analysis::{NodeId, Profile, busy_count};
use crate::common::units;
use crate::recording::{Children, Clock, Evidence, NANOS, ROOT, Sample, Selection, StackId};

/// Shares are stored as integers out of this total, which is far finer than any screen's pixels.
const SHARE_PARTS: f32 = 20_000.0;
/// Sample weights that are not small integers are scaled to have this mean, and then rounded.
const WEIGHT_PARTS: f64 = 100.0;

pub struct Trees<'a> {
    profile: &'a Profile,
    /// The calls that are kept, in drawing order, each with its depth.
    pub calls: Vec<(StackId, u32)>,
    pub nodes: Vec<NodeId>,
    /// For every call: its index in `calls` or, if it was pruned, that of its nearest kept caller.
    pub place_of_call: Vec<u32>,
    /// The indices in `calls` of those that have lost a callee.
    pub pruned: Vec<u32>,
    /// All busy samples weigh the same, so a share of the work is one of the samples too.
    pub are_alike: bool,
    /// What a sample's weight is multiplied by to be stored.
    precision: f64,
}

impl<'a> Trees<'a> {
    /// Keeps the `most_calls` heaviest calls, and the nodes that these calls and the windows need.
    pub fn new(
        profile: &'a Profile,
        selection: &Selection<'_>,
        windows: &[Window],
        most_calls: usize,
    ) -> Self {
        let tree = &profile.calls.tree;
        let totals = profile.calls.totals(selection);
        let too_light = heaviest_after(&totals, most_calls);
        let mut is_kept: Vec<bool> = totals.iter().map(|&total| total > too_light).collect();
        let mut is_needed = vec![false; profile.nodes.len()];
        is_needed[0] = true;
        // Whatever the clip shows can be zoomed to.
        for &(node, _) in windows.iter().flat_map(|window| &window.shares) {
            is_needed[node as usize] = true;
            is_kept[profile.nodes[node as usize].call as usize] = true;
        }
        for call in (1..tree.len()).rev() {
            is_kept[tree.parent(call as StackId) as usize] |= is_kept[call];
            is_needed[profile.calls.node_of[call] as usize] |= is_kept[call];
        }
        for (id, node) in profile.nodes.iter().enumerate().rev() {
            is_needed[node.parent as usize] |= is_needed[id];
        }
        let calls = in_drawing_order(profile, &is_kept, &totals);
        let mut place_of_call = vec![0; tree.len()];
        for (place, &(call, _)) in (0..).zip(&calls) {
            place_of_call[call as usize] = place;
        }
        for call in (1..tree.len()).filter(|&call| !is_kept[call]) {
            place_of_call[call] = place_of_call[tree.parent(call as StackId) as usize];
        }
        let is_lost = |&call: &usize| !is_kept[call] && totals[call] > 0.0;
        let pruned: BTreeSet<u32> = (1..tree.len())
            .filter(is_lost)
            .map(|call| place_of_call[call])
            .collect();
        let is_whole = |sample: &Sample| selection.work(sample).fract() == 0.0;
        let mean = totals[0] / selection.samples.len().max(1) as f64;
        let are_alike = selection
            .samples
            .iter()
            .all(|sample| selection.work(sample) == mean);
        let busy_works = || {
            selection
                .samples
                .iter()
                .map(|sample| selection.work(sample))
                .filter(|&work| work > 0.0)
        };
        let first = busy_works().next();
        let is_counted = (mean < WEIGHT_PARTS || selection.meaning.evidence == Evidence::COUNTED)
            && selection.samples.iter().all(is_whole);
        Self {
            profile,
            calls,
            nodes: (0..)
                .zip(is_needed)
                .filter_map(|(id, is_needed)| is_needed.then_some(id))
                .collect(),
            place_of_call,
            pruned: pruned.into_iter().collect(),
            are_alike: busy_works().all(|work| Some(work) == first),
            precision: match are_alike {
                _ if is_counted => 1.0,
                true => 1.0 / mean,
                false => WEIGHT_PARTS / mean,
            },
        }
    }

    pub fn place_of_node(&self, node: NodeId) -> u32 {
        self.nodes.partition_point(|&kept| kept < node) as u32
    }

    /// Encodes a window. For a comparison's total, `start` and `end` identify the side, not a time.
    pub fn window(&self, window: &Window) -> Slice {
        let stored = |&(node, share): &(NodeId, f32)| {
            (self.place_of_node(node), f64::from(share * SHARE_PARTS))
        };
        let seconds = match window.is_total {
            true => window.start..window.end,
            false => window.shown.clone(),
        };
        Slice {
            start: seconds.start,
            end: seconds.end,
            at: window.start.midpoint(window.end),
            samples: window.counts.end - window.counts.start,
            width: window.width,
            is_stop: window.stop.is_some(),
            own: weights(window.shares.iter().map(stored)),
        }
    }

    /// Sums samples into at most `most` bins. `factor` converts their work to the unit that is shown.
    pub fn bins(&self, selection: &Selection<'_>, most: usize, factor: f64) -> Vec<Slice> {
        let edges = round_edges(selection, most);
        let mut firsts: Vec<usize> = edges
            .iter()
            .map(|&edge| {
                selection
                    .samples
                    .partition_point(|sample| sample.time < selection.time_at(edge))
            })
            .collect();
        firsts[edges.len() - 1] = selection.samples.len();
        let bin = |(&[start, end], &[first, past]): (&[f64; 2], &[usize; 2])| {
            let samples =
                &selection.samples[selection.standing_for(first..past, selection.time_at(end))];
            let mut own: BTreeMap<u32, f64> = BTreeMap::new();
            for sample in samples {
                let call = self.profile.calls.of_stack[sample.stack as usize];
                *own.entry(self.place_of_call[call as usize]).or_default() +=
                    selection.work(sample);
            }
            Slice {
                start,
                end,
                at: start,
                samples: busy_count(selection, samples),
                width: own.values().sum::<f64>() * factor,
                is_stop: false,
                own: weights(
                    own.into_iter()
                        .map(|(call, work)| (call, work * self.precision)),
                ),
            }
        };
        edges
            .array_windows()
            .zip(firsts.array_windows())
            .map(bin)
            .collect()
    }
}

/// The seconds at which bins begin and end. They are round, so that a span which the page states can be
/// checked with `--from` and `--to`.
fn round_edges(selection: &Selection<'_>, most: usize) -> Vec<f64> {
    /// The first and the last edge are this much finer, so as not to reach beyond a range that the user gave.
    const FINER: f64 = 10.0;
    let Range { start, end } = selection.range_seconds();
    let rounded = |second: f64| (second * NANOS).round() / NANOS;
    let mut step = units::round_step((end - start) / most.max(1) as f64);
    let ends = match selection.clock {
        Clock::Timestamps => {
            let fine = 10_f64.powf(step.log10().ceil()) / FINER;
            [
                (start / fine).floor() * fine,
                (rounded(end / fine).floor() + 1.0) * fine,
            ]
        }
        Clock::SampleOrder | Clock::Profiles(_) => {
            step = step.max(1.0);
            [
                start,
                end + f64::from(selection.clock == Clock::SampleOrder),
            ]
        }
    };
    let [first, last] = ends.map(rounded);
    let grid = ((first / step) as u64..).map(|index| rounded(index as f64 * step));
    let inside = grid
        .skip_while(|&edge| edge <= first)
        .take_while(|&edge| edge < last && most > 1);
    [first].into_iter().chain(inside).chain([last]).collect()
}

/// The largest total that is not among the `count` largest, or zero.
fn heaviest_after(totals: &[f64], count: usize) -> f64 {
    if totals.len() <= count {
        return 0.0;
    }
    let mut totals = totals.to_vec();
    let (_, &mut heaviest, _) = totals.select_nth_unstable_by(count, |a, b| b.total_cmp(a));
    heaviest
}

/// The kept calls and their depths in depth-first order, with the heaviest callee first.
fn in_drawing_order(profile: &Profile, is_kept: &[bool], totals: &[f64]) -> Vec<(StackId, u32)> {
    let tree = &profile.calls.tree;
    let kept = (1..tree.len() as StackId).filter(|&call| is_kept[call as usize]);
    let mut children = Children::new(tree.len(), kept.map(|call| (tree.parent(call), call)));
    let mut ordered = Vec::new();
    let mut pending = vec![(ROOT, 0)];
    while let Some((call, depth)) = pending.pop() {
        ordered.push((call, depth));
        let callees = children.of(call);
        callees.sort_by(|&a, &b| totals[a as usize].total_cmp(&totals[b as usize]));
        pending.extend(callees.iter().map(|&callee| (callee, depth + 1)));
    }
    ordered
}

/// Rounds and delta-encodes pairs of id and weight, which must be sorted by id.
fn weights(sorted: impl Iterator<Item = (u32, f64)>) -> Weights {
    let mut weights = Weights::default();
    let mut last = 0;
    for (id, weight) in sorted.filter(|&(_, weight)| weight.round() > 0.0) {
        weights.id.push(id - std::mem::replace(&mut last, id));
        weights.weight.push(weight.round() as u64);
    }
    weights
}
