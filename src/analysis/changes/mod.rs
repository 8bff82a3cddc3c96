//! Change-point detection: finds the few costliest changes that sampling noise cannot explain.
//!
//! 1. `points` weighs the samples, and `margins` trims start-up and shut-down.
//! 2. `bins` groups the points, and `suspects` sums each candidate function's work in each bin.
//! 3. `signal` cuts each series of bins into stretches of constant level, by binary segmentation.
//! 4. `episodes` joins stretches into rises and falls, and fits a step or a ramp to each.
//! 5. `shares` blames a function for each change of share; `load` finds changes in the total rate.
//!
//! A threshold in these modules is a judgement unless its comment derives it. Most trade missed
//! changes against false alarms, and a false alarm is taken to be the worse mistake.

mod bins;

mod episodes;
mod load;
mod margins;
pub mod points;
mod shares;
mod signal;
mod suspects;

use std::ops::Range;

pub use self::bins::Bins;
use self::bins::Placed;
pub use self::points::{Course, Point};
pub use self::signal::Sums;

use super::code::Code;

use super::functions::ALL;
use super::{FunctionId, Origin};
use crate::recording::{Clock, Selection, StackId};

const MOST_CHANGES: usize = 4;
/// With fewer samples, only a near-total change could pass: 0% to 100% takes 26 at the very least.
pub const FEWEST_SAMPLES: f64 = 40.0;
/// The least move of a share that is reported. A smaller one may be real, but is not news.
pub const NOTABLE_SHARE: f64 = 0.05;
/// The least factor by which the load must change.
pub const NOTABLE_LOAD: f64 = 1.5;
/// A change must add at least this many samples, and at least this share of all work.
const LEAST_SAMPLES: f64 = 10.0;
const LEAST_COST: f64 = 0.0005;
/// A change must last this many seconds, or this fraction of the active time if that is shorter.
const LEAST_SECONDS: f64 = 0.1;
const LEAST_TIME: f64 = 0.02;
/// After start-up, changes are ignored for this fraction of its length, while caches and JITs warm.
const SETTLING: f64 = 0.4;
/// A library function can be a change's `detail` if it has over this much of the culprit's work.
const DETAIL_SHARE: f64 = 0.5;

#[derive(Clone, Debug)]
pub struct Change {
    /// The function to blame. For a change of load, the one with most of the difference, or `ALL`.
    pub function: FunctionId,
    /// Only the amount of work changed, and no function's share.
    pub is_of_load: bool,
    /// The library function in which the culprit spends most of its time after the change.
    pub detail: Option<FunctionId>,
    /// For a rise in load: the library function whose share grows most. A symptom, not the cause.
    pub riser: Option<FunctionId>,
    pub before: Level,
    pub after: Level,
    /// The first episode, in seconds from the first sample. It may last until the recording ends.
    pub during: Range<f64>,
    /// The later episodes of the same change.
    pub repeats: Vec<Range<f64>>,
    /// The part of all work that it adds, repeats included.
    pub cost: f64,
}

/// The measurements on one side of a change.
#[derive(Clone, Debug)]
pub struct Level {
    pub seconds: Range<f64>,
    /// The function's part of all work.
    pub share: f64,
    /// Work in a second, in a unit that the two levels of a change have in common.
    pub load: f64,
}

impl Change {
    /// The load after the change divided by the load before, if the difference is notable.
    pub fn load_factor(&self) -> Option<f64> {
        let factor = self.after.load / self.before.load;
        let is_notable = factor.is_normal() && factor.max(1.0 / factor) >= NOTABLE_LOAD;
        (is_notable || self.is_of_load).then_some(factor)
    }

    /// Whether it is a ramp, and not a step.
    pub fn is_gradual(&self) -> bool {
        /// A ramp takes more than this fraction of the change's time.
        const GRADUAL: f64 = 0.15;
        let on_its_way = self.after.seconds.start - self.during.start;
        on_its_way > GRADUAL * (self.during.end - self.during.start)
    }
}

/// Why there is no change to report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Silence {
    #[default]
    NotAsked,
    NoTime,
    TooFewSamples,
    OnlyStartOrEnd,
    TooSmall,
    Steady,
}

#[derive(Clone, Debug, Default)]
pub struct Changes {
    /// The costliest first.
    pub largest: Vec<Change>,
    pub silence: Silence,
    /// The second at which start-up ends, and at which shut-down begins, where they were found.
    pub started: Option<f64>,
    pub stopping: Option<f64>,
}

/// What a change must reach, in this recording's units.
#[derive(Clone, Copy)]
struct Thresholds {
    share: f64,
    cost: f64,
    seconds: f64,
    /// The time before which the program is still settling after its start-up.
    earliest: f64,
}

impl Thresholds {
    fn admit(self, course: Course<'_>, episode: &Placed) -> bool {
        let span = episode.span();
        course.active_seconds(&span) >= self.seconds && course.at(span.start).time >= self.earliest
    }
}

/// A detected change, as ranges of points. `measure` turns it into a `Change`.
struct Found {
    function: Option<FunctionId>,
    is_of_load: bool,
    /// Never empty, in the order of time.
    episodes: Vec<Placed>,
    cost: f64,
}

/// Looks only at the samples whose stacks are `counted`.
pub fn find(
    selection: &Selection<'_>,
    code: Code<'_>,
    is_counted: impl Fn(StackId) -> bool,
) -> Changes {
    let mut points = points::of(selection, points::MOST_POINTS, is_counted);
    let thinned = points::thin_out(&mut points, selection);
    let stacks = thinned.as_ref().unwrap_or(code.stacks);
    let code = Code { stacks, ..code };
    let whole = Course(&points);
    let everything = 0..whole.len();
    let silent = |silence: Silence| Changes {
        silence,
        ..Changes::default()
    };
    if selection.clock == Clock::Profiles(1) {
        return silent(Silence::NoTime);
    }
    if whole.len() == 0 || whole.work(&everything) < FEWEST_SAMPLES {
        return silent(Silence::TooFewSamples);
    }
    if whole.active_seconds(&everything) == 0.0 {
        return silent(Silence::NoTime);
    }
    let begins = selection.samples[0].time <= selection.origin
        || matches!(selection.clock, Clock::Profiles(_));
    let life = margins::working_life(code, whole, begins);
    let mut changes = Changes {
        started: (life.start > 0).then(|| whole.at(life.start).time),
        stopping: (life.end < whole.len()).then(|| whole.at(life.end).time),
        silence: if life == everything {
            Silence::Steady
        } else {
            Silence::OnlyStartOrEnd
        },
        largest: Vec::new(),
    };
    if whole.work(&life) >= FEWEST_SAMPLES {
        search(code, whole.part(&life), whole, &mut changes);
    }
    changes
}

fn search(code: Code<'_>, course: Course<'_>, whole: Course<'_>, changes: &mut Changes) {
    let first = whole.at(0).time;
    let all_work = whole.work(&(0..whole.len()));
    let length = course.active_seconds(&(0..course.len()));
    let thresholds = Thresholds {
        share: NOTABLE_SHARE,
        cost: LEAST_SAMPLES.max(LEAST_COST * all_work),
        seconds: LEAST_SECONDS.min(LEAST_TIME * length),
        earliest: changes
            .started
            .map_or(f64::MIN, |started| started + SETTLING * (started - first)),
    };
    let mut shares = shares::Search::new(code, Bins::by_work(course), thresholds);
    let mut found = shares.run();
    let is_told = |load: &Placed| is_explained(course, load, &found);
    for mut change in load::find(course, thresholds, is_told) {
        change.function = shares.carrier(&change.episodes[0]);
        found.push(change);
    }
    found.sort_by(|a, b| b.cost.total_cmp(&a.cost));
    found.truncate(MOST_CHANGES);
    let measure = |found: &Found| found.measure(code, course, all_work);
    changes.largest = found.iter().map(measure).collect();
    if shares.saw_movement {
        changes.silence = Silence::TooSmall;
    }
}

/// Whether changes of share cover half of a load episode's time, which makes it their side effect.
/// One that began earlier by half the episode's length or more is not counted as its cause.
fn is_explained(course: Course<'_>, load: &Placed, shares: &[Found]) -> bool {
    let load = load.span();
    let length = course.active_seconds(&load);
    let mut explained = 0.0;
    for share in shares
        .iter()
        .flat_map(|change| &change.episodes)
        .map(Placed::span)
    {
        let head_start = course.at(load.start).active - course.at(share.start).active;
        let shared = share.start.max(load.start)..share.end.min(load.end);
        if head_start < length / 2.0 && !shared.is_empty() {
            explained += course.active_seconds(&shared);
        }
    }
    explained >= length / 2.0
}

impl Found {
    fn measure(&self, code: Code<'_>, course: Course<'_>, all_work: f64) -> Change {
        let has = self.function.map(|function| code.having(function));
        let level = |range: &Range<usize>| {
            let own = course
                .points(range)
                .iter()
                .filter(|point| has.as_ref().is_none_or(|has| has[point.stack as usize]));
            Level {
                seconds: course.seconds(range),
                share: own.fold(0.0, |sum, point| sum + point.weight) / course.work(range),
                load: course.load(range),
            }
        };
        let first = &self.episodes[0];
        let seconds = |episode: &Placed| course.seconds(&episode.span());
        let culprit = self
            .function
            .filter(|&id| !self.is_of_load && code.function(id).is_own);
        let (mut before, after) = (level(&first.before), level(&first.after));
        // If the load had already moved before a burst, compare with its latest level instead.
        if !self.is_of_load && first.end < course.len() {
            let start = first.before.end.saturating_sub(first.after.len());
            let just_before = course.load(&(start.max(first.before.start)..first.before.end));
            if (just_before - after.load).abs() < (before.load - after.load).abs() {
                before.load = just_before;
            }
        }
        Change {
            function: self.function.unwrap_or(ALL),
            is_of_load: self.is_of_load,
            detail: culprit.and_then(|id| detail(code, course.points(&first.after), id)),
            riser: self
                .is_of_load
                .then(|| load::riser(code, course, first))
                .flatten(),
            before,
            after,
            during: seconds(first),
            repeats: self.episodes[1..].iter().map(seconds).collect(),
            cost: self.cost / all_work,
        }
    }
}

/// The innermost library or runtime function in which the culprit spends most of its time.
fn detail(code: Code<'_>, points: &[points::Point], culprit: FunctionId) -> Option<FunctionId> {
    let mut work = vec![0.0; code.functions.len()];
    let mut height = vec![0.0; code.functions.len()];
    let mut culprits_work = 0.0;
    let mut callees = Vec::new();
    for point in points {
        let Some(depth) = code.leaf_first(point.stack).position(|id| id == culprit) else {
            continue;
        };
        culprits_work += point.weight;
        callees.clear();
        for (above, id) in code.leaf_first(point.stack).take(depth).enumerate() {
            let function = code.function(id);
            let is_foreign = !function.is_own && function.origin > Origin::Kernel;
            if is_foreign && function.is_telling() && !callees.contains(&id) {
                callees.push(id);
                work[id as usize] += point.weight;
                height[id as usize] += point.weight * (depth - above) as f64;
            }
        }
    }
    let major = (0..work.len()).filter(|&id| work[id] > DETAIL_SHARE * culprits_work);
    let innermost = major.max_by(|&a, &b| (height[a] / work[a]).total_cmp(&(height[b] / work[b])));
    innermost.map(|id| id as FunctionId)
}
