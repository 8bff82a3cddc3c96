//! What grows, in a series of heap snapshots or in a sample of survivors.
//!
//! The subject is found as for any cost, but among the bytes that were added. So it is not whatever
//! holds or allocates most.

use super::NOTABLE_SHARE;
use super::stages::MARGIN;
use crate::analysis::FunctionId;
use crate::analysis::census::Census;
use crate::analysis::evidence::Evidence;
use crate::analysis::path::{LEAST_STEP, Path};
use crate::analysis::segments::episodes::BEGUN;
use crate::recording::{Sample, StackId};

/// A level has grown if it reaches this multiple of what it was.
const GROWN: f64 = 1.25;

#[derive(Clone, Debug)]
pub struct Growth {
    /// The subject's level in the first snapshot and in the last. With survivors, the heap's.
    pub from: f64,
    pub to: f64,
    /// In seconds, or the index of a snapshot.
    pub start: f64,
}

/// The path to the function whose level grows, with its shares of the last snapshot.
pub fn in_snapshots(evidence: Evidence<'_>) -> Option<(Path, Growth)> {
    let selection = evidence.selection;
    let count = selection.snapshots();
    // Caches fill early on, so growth must go on after that.
    let warming = (MARGIN * count as f64) as usize;
    let samples_of = |index: usize| &selection.samples[selection.snapshot(index)];
    let stacks = evidence.code.stacks.len();
    let by_stack = |index| selection.work_by(samples_of(index), stacks, |sample| sample.stack);
    // Garbage comes and goes. What has grown is higher at the end than at any time early on.
    let extreme = |indices: std::ops::Range<usize>, pick: fn(f64, f64) -> f64| {
        let levels = indices.map(by_stack);
        levels.reduce(|a, b| a.into_iter().zip(b).map(|(a, b)| pick(a, b)).collect())
    };
    let early = extreme(0..warming + 1, f64::max)?;
    let late = extreme(count - warming.max(1)..count, f64::min)?;
    let like = *selection.whole().first()?;
    let gain = |(stack, (late, early)): (StackId, (f64, f64))| Sample {
        stack,
        value: late - early,
        ..like
    };
    let gains = (0..).zip(late.into_iter().zip(early)).map(gain);
    let added: Vec<Sample> = gains.filter(|gain| gain.value > 0.0).collect();
    let census = Census::new(evidence, &added);
    let path = evidence.path(&census.path(&census.of_program()), selection.whole())?;
    let function = path.subject().function;

    let has = evidence.having(function);
    let level = |index: usize| -> f64 {
        let its = samples_of(index)
            .iter()
            .filter(|sample| has[sample.stack as usize]);
        its.fold(0.0, |sum, sample| sum + selection.work(sample))
    };
    let levels: Vec<f64> = (0..count).map(level).collect();
    let (from, to) = (levels[0], levels[count - 1]);
    let warm = levels[..=warming].iter().copied().fold(0.0, f64::max);

    let has_grown = to >= GROWN * warm && path.subject().share * (1.0 - warm / to) >= NOTABLE_SHARE;
    let start = levels
        .iter()
        .rposition(|&level| level <= from + BEGUN * (to - from))? as f64;
    has_grown.then_some((path, Growth { from, to, start }))
}

/// The heap's growth, if it grows and `function` goes on allocating survivors.
pub fn of_heap(evidence: Evidence<'_>, function: FunctionId) -> Option<Growth> {
    let selection = evidence.selection;
    let has = evidence.having(function);
    let its = selection
        .samples
        .iter()
        .filter(|sample| has[sample.stack as usize]);
    let times: Vec<f64> = its.map(|sample| selection.seconds(sample.time)).collect();
    let heap = selection.heap();
    let [&(_, from), &(last, to)] = [heap.first()?, heap.last()?];
    let warm_up = selection.range_seconds().start + MARGIN * selection.duration();
    let early = heap.iter().filter(|&&(second, _)| second <= warm_up);
    let warm = early.fold(from, |most, &(_, bytes)| most.max(bytes));
    // An object that no collection has tested yet may only be young.
    let later = times
        .iter()
        .filter(|second| (warm_up..last).contains(second))
        .count();
    let goes_on = later as f64 >= LEAST_STEP * selection.samples.len() as f64;
    let start = *times.get((BEGUN / 2.0 * times.len() as f64) as usize)?;
    (goes_on && to >= GROWN * warm).then_some(Growth { from, to, start })
}
