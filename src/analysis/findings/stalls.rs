//! Stalls: times at which several threads are held up in one function.
//!
//! A *stay* is a stretch in which a thread's stack does not change. In a recording of waits, every stay
//! is a wait. Wall-clock samples do not say whether a thread is blocked, so there a wait is a stay that
//! is far longer than the function usually takes, and that ends together with another thread's.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::news::LEAST_GAIN;
use crate::analysis::FunctionId;
use crate::analysis::evidence::Evidence;
use crate::analysis::functions::ALL;
use crate::analysis::path::{MOST, Merit, SAME_SAMPLES};
use crate::analysis::segments::episodes::{BRIEF, DWARFED};
use crate::analysis::segments::{MOST_BURSTS, shortest_halt};
use crate::recording::{Clock, MeasureName, MeasureUnit, NANOS, ROOT, StackId};

/// In seconds. Rounding leaves such gaps between the pieces of one span.
const SEAM: f64 = 1e-6;

#[derive(Clone, Debug)]
pub struct Stall {
    pub function: FunctionId,
    /// When it happens, in the order of time. Never empty.
    pub times: Vec<Range<f64>>,
    /// The threads that are held up. Empty if the file has none.
    pub threads: BTreeSet<u32>,
    /// In seconds, added up over those threads.
    pub lost: f64,
    /// The thread that has the lock, if the file makes that clear.
    pub holder: Option<u32>,
}

impl Stall {
    pub fn seconds(&self) -> Range<f64> {
        self.times[0].start..self.times[self.times.len() - 1].end
    }

    /// The time for which it lasts, over all its repeats.
    pub fn length(&self) -> f64 {
        self.times.iter().map(length).sum()
    }
}

struct Stay {
    thread: u32,
    stack: StackId,
    seconds: Range<f64>,
}

fn length(seconds: &Range<f64>) -> f64 {
    seconds.end - seconds.start
}

/// The costliest stall, if one is news. `subject` is where the cost goes.
pub fn find(evidence: Evidence<'_>, subject: impl FnOnce() -> Option<FunctionId>) -> Option<Stall> {
    let selection = evidence.selection;
    let measure = selection.measure();
    let stall = match (measure.name, selection.clock) {
        _ if measure.unit != MeasureUnit::Seconds => None,
        (MeasureName::Blocked, Clock::Profiles(count)) => in_series(evidence, subject()?, count),
        (MeasureName::Blocked | MeasureName::Wall, Clock::Timestamps)
            if selection.recording.threads.len() > 1 =>
        {
            let by_function = stays(evidence).into_iter();
            let stalls =
                by_function.filter_map(|(function, stays)| among(evidence, function, stays));
            stalls.max_by(|a, b| a.lost.total_cmp(&b.lost))
        }
        _ => None,
    }?;
    let amount = |sample| selection.amount(sample);
    let of_program = selection
        .samples
        .iter()
        .filter(|sample| evidence.activity_of(sample).is_none());
    // Stalls that cover most of the run are its normal state.
    let is_news = stall.lost >= LEAST_GAIN * of_program.map(amount).sum::<f64>()
        && stall.length() <= MOST * selection.duration()
        && stall.times.len() <= MOST_BURSTS;
    is_news.then_some(stall)
}

/// The program's stays in the order of their starts, by their innermost own function, or else their leaf.
fn stays(evidence: Evidence<'_>) -> BTreeMap<FunctionId, Vec<Stay>> {
    let Evidence {
        selection,
        code,
        activities,
    } = evidence;
    let are_instants = !selection.meaning.is_of_spans();
    let mut latest: Vec<Option<usize>> = vec![None; selection.recording.threads.len()];
    let mut stays: Vec<Stay> = Vec::new();
    for sample in selection.samples.iter() {
        let seconds = selection.seconds(sample.time)..selection.seconds(selection.end_of(sample));
        let latest = &mut latest[sample.thread as usize];
        match latest.map(|index| &mut stays[index]) {
            Some(stay)
                if stay.stack == sample.stack
                    && (are_instants || seconds.start <= stay.seconds.end + SEAM) =>
            {
                stay.seconds.end = seconds.end;
            }
            earlier => {
                if let Some(stay) = earlier.filter(|_| are_instants) {
                    stay.seconds.end = seconds.start;
                }
                // An idle sample only ends the stay before it.
                let stack = if selection.work(sample) > 0.0 {
                    sample.stack
                } else {
                    ROOT
                };
                *latest = Some(stays.len());
                stays.push(Stay {
                    thread: sample.thread,
                    stack,
                    seconds,
                });
            }
        }
    }
    let own = code
        .innermost(|id| code.function(id).is_own && Merit::of(code.function(id)) >= Merit::Vague);
    let mut by_function: BTreeMap<FunctionId, Vec<Stay>> = BTreeMap::new();
    for stay in stays {
        if stay.stack != ROOT && activities[stay.stack as usize].is_none() {
            let function = match own[stay.stack as usize] {
                ALL => code.id_at(stay.stack),
                own => own,
            };
            by_function.entry(function).or_default().push(stay);
        }
    }
    by_function
}

/// The stall that one function's stays make, if any.
fn among(evidence: Evidence<'_>, function: FunctionId, mut waits: Vec<Stay>) -> Option<Stall> {
    let selection = evidence.selection;
    let is_wall = selection.measure_name() == MeasureName::Wall;
    let mut lengths: Vec<f64> = waits.iter().map(|stay| length(&stay.seconds)).collect();
    let all: f64 = lengths.iter().sum();
    let middle = lengths.len() / 2;
    let median = *lengths.select_nth_unstable_by(middle, f64::total_cmp).1;
    let shortest = shortest_halt(if is_wall { median } else { 0.0 }, selection.duration());
    waits.retain(|wait| length(&wait.seconds) >= shortest);

    let mut stall = Stall {
        function,
        times: Vec::new(),
        threads: BTreeSet::new(),
        lost: 0.0,
        holder: None,
    };
    let mut reached = f64::MIN;
    let overlapping = waits.chunk_by(|earlier, later| {
        reached = reached.max(earlier.seconds.end);
        later.seconds.start < reached
    });
    for group in overlapping {
        let end = group
            .iter()
            .fold(0.0_f64, |end, wait| end.max(wait.seconds.end));
        let seconds = group[0].seconds.start..end;
        let counts = |wait: &&Stay| !is_wall || end - wait.seconds.end <= BRIEF * length(&seconds);
        let counted = || group.iter().filter(counts);
        let threads: BTreeSet<u32> = counted().map(|wait| wait.thread).collect();
        if threads.len() > 1 {
            stall.lost += counted().map(|wait| length(&wait.seconds)).sum::<f64>();
            stall.threads.extend(threads);
            stall.times.push(seconds);
        }
    }
    stall.holder = holder(evidence, &stall);
    // Where most waiting is in many short waits, the long ones are only their tail.
    (stall.lost > if is_wall { 0.0 } else { MOST * all }).then_some(stall)
}

/// In a queue, a lock's last owner is mostly just the waiter ahead. So only a thread that is not among
/// the waiters counts, and it must be behind most of the stalls.
fn holder(evidence: Evidence<'_>, stall: &Stall) -> Option<u32> {
    let selection = evidence.selection;
    let mut stalls_behind: BTreeMap<u32, BTreeSet<usize>> = BTreeMap::new();
    for held in selection
        .event
        .holders
        .iter()
        .filter(|held| !stall.threads.contains(&held.thread))
    {
        let middle = selection.seconds(held.time.midpoint(selection.end_of(held)));
        let index = stall
            .times
            .iter()
            .position(|seconds| seconds.contains(&middle));
        stalls_behind.entry(held.thread).or_default().extend(index);
    }
    stalls_behind.retain(|_, stalls| stalls.len() as f64 > MOST * stall.times.len() as f64);
    let (&thread, _) = stalls_behind
        .first_key_value()
        .filter(|_| stalls_behind.len() == 1)?;
    Some(thread).filter(|&thread| !selection.recording.thread_label(thread).is_empty())
}

/// Profiles say only how long all threads waited, so a stall is a few profiles with nearly all of that.
fn in_series(evidence: Evidence<'_>, function: FunctionId, count: usize) -> Option<Stall> {
    let selection = evidence.selection;
    let (has, amount) = (evidence.having(function), |sample| selection.amount(sample));
    let mut waited = vec![0.0; count];
    for sample in selection
        .samples
        .iter()
        .filter(|sample| has[sample.stack as usize])
    {
        waited[(sample.time as f64 / NANOS) as usize] += amount(sample);
    }
    let least = DWARFED * waited.iter().copied().fold(0.0, f64::max);
    let bad: Vec<usize> = (0..count).filter(|&index| waited[index] >= least).collect();
    let lost: f64 = bad.iter().map(|&index| waited[index]).sum();
    let seconds = |run: &[usize]| run[0] as f64..(run[0] + run.len()) as f64;
    let is_news = lost >= SAME_SAMPLES * waited.iter().sum::<f64>()
        && !evidence.code.function(function).is_stand_in;
    is_news.then(|| Stall {
        function,
        times: bad.chunk_by(|a, b| a + 1 == *b).map(seconds).collect(),
        threads: BTreeSet::new(),
        lost,
        holder: None,
    })
}
