//! Decides which changes are news.
//!
//! Every stage of a batch job is a change, and so is the end of a warm-up. An incident is a change in
//! which the usual work goes on beside what was added, and a change of load one in which the work
//! stays the same. Both are tested by which functions stop and which are new.

use std::ops::Range;

use super::census::Census;
use super::stages::{self, Found};
use super::{Evidence, MOST, MUCH, NEARLY_ALL, STOPPED};
use crate::analysis::changes::{self, Change, Changes, FEWEST_SAMPLES, NOTABLE_SHARE};

use crate::analysis::{Activity, Function, FunctionId};
use crate::recording::{ROOT, StackId};

/// An incident's culprit gains at least this share, and at least doubles its share.
const LEAST_GAIN: f64 = 0.1;
/// Samples come in bursts, so a change must also show in slices of the run, of which there are this many.
const SLICES: f64 = 40.0;
/// A change lasts this part of the run. Two slices side by side stand out by chance once in 20 runs,
/// and three once in 250.
const LEAST_LENGTH: f64 = 3.0 / SLICES;
/// Work must go on for this part of the run to count as usual.
const LEAST_BASELINE: f64 = 0.1;
/// The least factor for a change of load. A busy machine alone moves a program's rate by up to 1.7.
const LEAST_FACTOR: f64 = 1.8;
/// The usual work goes on if at most this share of it stops.
const MOST_STOPPED: f64 = 1.0 / 3.0;
/// A function that has stopped must have been expected in this many samples, so that chance seldom hides it.
const LEAST_EXPECTED: f64 = 7.0;

/// The changes that are news, the costliest first.
pub fn find(
    evidence: Evidence<'_>,
    census: &Census<'_>,
    changes: &Changes,
    stages: &[Found],
) -> Vec<Change> {
    let Evidence {
        selection,
        code,
        activities,
    } = evidence;
    let is_programs =
        |stack: StackId| matches!(activities[stack as usize], None | Some(Activity::Loading));
    let work = |stack_test: &dyn Fn(StackId) -> bool| -> f64 {
        let samples = selection
            .samples
            .iter()
            .filter(|sample| stack_test(sample.stack));
        samples.map(|sample| selection.work(sample)).sum()
    };
    // A compiler or a collector works in bursts, which would hide the program's changes, or pose as them.
    let mut candidates = match work(&is_programs) < NEARLY_ALL * work(&|_| true) {
        true => changes::find(selection, code, is_programs).largest,
        false => changes.largest.clone(),
    };
    let judge = Judge {
        evidence,
        census,
        stages,
    };
    candidates.retain(|change| judge.is_news(change));
    candidates
        .into_iter()
        .map(|change| judge.recounted(change))
        .collect()
}

struct Judge<'a> {
    evidence: Evidence<'a>,
    census: &'a Census<'a>,
    stages: &'a [Found],
}

fn length(seconds: &Range<f64>) -> f64 {
    seconds.end - seconds.start
}

impl Judge<'_> {
    fn is_news(&self, change: &Change) -> bool {
        let run = self.evidence.selection.duration();
        let lasts = length(&change.during);

        let [before, after] = [&change.before, &change.after]
            .map(|level| self.census.indices_in(Some(&level.seconds)));
        // The usual work must be what the run mostly does, and not a late step of a batch job.
        let since_usual = self.evidence.selection.range_seconds().end - change.before.seconds.start;
        if since_usual < MOST * run
            || lasts < LEAST_LENGTH * run
            || length(&change.before.seconds) < LEAST_BASELINE * run
            || !self.fits_stages(change)
            || !self.is_consistent(change)
        {
            return false;
        }
        if change.is_of_load {
            let factor = self.factor(change);
            // A rate also falls when a JIT compiler has done its work, but early and by degrees.
            let is_late = length(&change.before.seconds) >= MUCH * run && !change.is_gradual();
            let is_large = factor >= LEAST_FACTOR || (factor <= 1.0 / LEAST_FACTOR && is_late);
            return is_large && is_same_work(self.census, [&before, &after], MUCH);
        }
        let culprit = self.census.function(change.function);
        let gain = change.after.share - change.before.share;
        // More can be new than stopped: a second incident, or the culprit's own broken stacks.
        let [stopped, new] = turnover(self.census, [&before, &after], Some(change.function));
        // What is left beside a culprit with nearly all the samples may be only their broken stacks.
        let leaves_room = change.after.share < 1.0 - LEAST_GAIN
            || self.has_usual_caller(change.function, &before, &after);
        culprit.activity.is_none()
            && leaves_room
            && gain >= LEAST_GAIN.max(change.before.share)
            && stopped <= MOST_STOPPED
            && new <= 2.0 * MOST_STOPPED
    }

    /// Whether the change shows in nearly every slice of its time, and in hardly any other. A function
    /// that comes and goes all through the run fails this, however many samples each burst has.
    fn is_consistent(&self, change: &Change) -> bool {
        let Evidence {
            selection, code, ..
        } = self.evidence;
        let has = code.having(change.function);
        let amount = |sample| selection.amount(sample);
        let level = |seconds: &Range<f64>| {
            let samples = &selection.samples[selection.indices_in(seconds)];
            let all: f64 = samples.iter().map(&amount).sum();
            let own: f64 = samples
                .iter()
                .filter(|sample| has[sample.stack as usize])
                .map(&amount)
                .sum();
            let level = if change.is_of_load {
                all / length(seconds)
            } else {
                own / all
            };
            (all > 0.0).then_some(level)
        };
        let [before, after] =
            [&change.before, &change.after].map(|side| level(&side.seconds).unwrap_or(0.0));
        let is_changed = |level: &f64| (level - after).abs() < (level - before).abs();
        let share_changed = |ranges: &[Range<f64>]| {
            let step = selection.duration() / SLICES;
            let slices = |range: &Range<f64>| {
                let count = (length(range) / step).round().max(0.0);
                let (start, step) = (range.start, length(range) / count);
                (0..count as usize).map(move |index| {
                    start + index as f64 * step..start + (index + 1) as f64 * step
                })
            };
            let levels: Vec<f64> = ranges
                .iter()
                .flat_map(slices)
                .filter_map(|slice| level(&slice))
                .collect();
            levels.iter().filter(|level| is_changed(level)).count() as f64
                / levels.len().max(1) as f64
        };
        let others = [
            change.before.seconds.start..change.during.start,
            change.during.end..selection.range_seconds().end,
        ];
        share_changed(std::slice::from_ref(&change.after.seconds)) >= 1.0 - MUCH
            && share_changed(&others) <= 1.0 - NEARLY_ALL
    }

    /// Whether the culprit is called by an own function, other than the entry point, that ran before.
    fn has_usual_caller(
        &self,
        culprit: FunctionId,
        before: &Range<usize>,
        after: &Range<usize>,
    ) -> bool {
        let census = self.census;
        let [before, after] =
            [before, after].map(|points| census.tally(census.programs(points), None));
        let is_caller = |&id: &FunctionId| {
            after.share(id) >= after.share(culprit) && after.depth(id) < after.depth(culprit)
        };
        before
            .reaching(MUCH)
            .filter(is_caller)
            .map(|id| census.function(id))
            .any(Function::can_be_opened)
    }

    /// Within a stage of a batch job, the mix of functions follows the input. So there a change is
    /// news only if its stage is nearly the whole run, or it takes that stage over for good.
    fn fits_stages(&self, change: &Change) -> bool {
        let seconds = |stage: &Found| self.census.seconds(&stage.points);
        // Work that an incident crowds out, or adds, can itself look like a stage.
        let near = LEAST_LENGTH / 2.0 * self.evidence.selection.duration();
        let is_apart = |stage: &&Found| {
            let Range { start, end } = seconds(stage);
            [start, end].iter().all(|edge| {
                (edge - change.during.start).abs() > near && (edge - change.during.end).abs() > near
            })
        };
        let host = self.stages.iter().find(|stage| {
            let Range { start, end } = seconds(stage);
            start + near < change.during.start && change.during.start < end - near
        });
        let others = self
            .stages
            .iter()
            .filter(|stage| !stages::is_chore(self.census.function(stage.function)))
            .filter(|stage| host.is_none_or(|host| host.function != stage.function));
        let others: f64 = match host {
            Some(_) => others.map(|stage| stage.share).sum(),
            None => others.filter(is_apart).map(|stage| stage.share).sum(),
        };
        let takes_over = host
            .is_some_and(|host| host.share > MOST && change.during.end >= seconds(host).end - near)
            && change.after.share > MOST
            && change.before.share < NOTABLE_SHARE;
        others < LEAST_GAIN || takes_over
    }

    /// The work in a second after the change, as a multiple of that before, in the measure's unit.
    fn factor(&self, change: &Change) -> f64 {
        let selection = self.evidence.selection;
        let amount = |sample| selection.amount(sample);
        let rate = |seconds: &Range<f64>| {
            let samples = selection.samples[selection.indices_in(seconds)].iter();
            samples.map(&amount).sum::<f64>() / length(seconds)
        };
        rate(&change.after.seconds) / rate(&change.before.seconds)
    }

    /// The change with its figures counted from all samples, the runtime's included.
    fn recounted(&self, mut change: Change) -> Change {
        (change.after.load, change.before.load) = (self.factor(&change), 1.0);
        if !change.is_of_load {
            for level in [&mut change.before, &mut change.after] {
                level.share = self
                    .evidence
                    .cost(change.function, None, Some(level.seconds.clone()))
                    .share;
            }
        }
        change
    }
}

/// How far the work differs between two stretches: the share of each one's samples that have a function
/// which hardly runs in the other. That is the work that stopped, and the work that is new. The samples
/// of `culprit` are left out.
fn turnover(
    census: &Census<'_>,
    stretches: [&Range<usize>; 2],
    culprit: Option<FunctionId>,
) -> [f64; 2] {
    let code = census.code();
    let mut is_left_out = code.having_any(culprit.as_slice());
    if let Some(pacer) = culprit.and_then(|_| pacer(census, stretches[0])) {
        code.stacks
            .ids()
            .for_each(|stack| is_left_out[stack as usize] |= code.id_at(stack) == pacer);
    }
    let points = stretches.map(|points| {
        census
            .programs(points)
            .filter(|point| !is_left_out[point.stack as usize])
    });
    let tallies = points.clone().map(|points| census.tally(points, None));
    if tallies
        .iter()
        .any(|tally| tally.total < FEWEST_SAMPLES / 2.0)
    {
        return [1.0; 2];
    }
    let only_in = |(here, there): (usize, usize)| {
        let (ours, theirs) = (&tallies[here], &tallies[there]);
        let has_stopped = |&id: &FunctionId| ours.share(id) >= STOPPED * theirs.share(id);
        let mut has = vec![false; code.stacks.len()];
        let least = LEAST_EXPECTED / ours.total.min(theirs.total);
        for stack in code.stacks.ids() {
            let (id, parent) = (code.id_at(stack), code.stacks.parent(stack));
            let is_common = ours.share(id) >= least;
            // perf loses a function when the JIT inlines it, so there its callees have the last word.
            let is_overruled = census.has_jit_map && is_common && code.function(id).is_telling();
            has[stack as usize] =
                (is_common && has_stopped(&id)) || (has[parent as usize] && !is_overruled);
        }
        let having = points[here]
            .clone()
            .filter(|point| has[point.stack as usize]);
        having.map(|point| point.weight).sum::<f64>() / ours.total
    };
    [(0, 1), (1, 0)].map(only_in)
}

fn is_same_work(census: &Census<'_>, stretches: [&Range<usize>; 2], most_turnover: f64) -> bool {
    turnover(census, stretches, None)
        .iter()
        .all(|&share| share <= most_turnover)
}

/// A function that is itself at the leaf for most of a wall-clock stretch. That is how a Python loop
/// sleeps between requests, and it stops doing so once it has more work.
fn pacer(census: &Census<'_>, stretch: &Range<usize>) -> Option<FunctionId> {
    let code = census.code();
    let tally = census.tally(census.programs(stretch), None);
    let leaf = |id: FunctionId| -> f64 {
        let its = census
            .programs(stretch)
            .filter(|point| point.stack != ROOT && code.id_at(point.stack) == id);
        its.map(|point| point.weight).sum()
    };
    let mut heavy = tally.reaching(MOST).filter(|_| census.is_wall_time);
    heavy.find(|&id| leaf(id) >= MOST * tally.total)
}
