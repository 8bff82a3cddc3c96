//! Reads changes from the segments: what moved at each cut, for how long, and what it cost.
//!
//! `movers` puts each cut down to one function. Its episodes are the change, and the step that it belongs to
//! is the culprit. A rise or fall of the rate that no such change explains is a change of load.

use std::collections::BTreeSet;
use std::ops::Range;

use rayon::prelude::*;

use crate::analysis::FunctionId;
use crate::analysis::census::Census;
use crate::analysis::evidence::Evidence;
use crate::analysis::path::{MOST, Namesake, Path};
use crate::analysis::segments::episodes::{self, BRIEF, DWARFED, Direction, Episode};
use crate::analysis::segments::{LEAST_SAMPLES, Segmentation, Series, Signal};
use crate::recording::versions::spread::MACHINE_FACTOR;

const MOST_CHANGES: usize = 4;
/// The least move of a share that is reported. A smaller one may be real, but is not news.
pub const NOTABLE_SHARE: f64 = 0.05;
/// A change lasts this many seconds. A shorter one is a single call.
const LEAST_SECONDS: f64 = 0.1;

#[derive(Clone, Debug)]
pub struct Change {
    /// With its shares of the work afterwards. `None` if only the amount of work changed.
    pub culprit: Option<Path>,
    /// Without a culprit: the function that leads afterwards, if its share has grown. That is only a symptom.
    pub symptom: Option<FunctionId>,
    pub before: Level,
    pub after: Level,
    /// The first episode, in seconds from the first sample. It may last until the recording ends.
    pub during: Range<f64>,
    /// The later episodes of the same change.
    pub repeats: Vec<Range<f64>>,
    /// The part of all work that it adds, repeats included.
    pub cost: f64,
}

/// The measurements on one side of a change, counted from all samples.
#[derive(Clone, Debug)]
pub struct Level {
    pub seconds: Range<f64>,
    /// The culprit's part of all work, or 1 without one.
    pub share: f64,
    /// Work in a second, in a unit that the two levels of a change have in common.
    pub load: f64,
}

impl Change {
    pub fn function(&self) -> Option<FunctionId> {
        Some(self.culprit.as_ref()?.subject().function)
    }

    /// The load after the change divided by the load before, if the difference is notable.
    pub fn load_factor(&self) -> Option<f64> {
        let factor = self.after.load / self.before.load;
        let is_notable = factor.is_normal() && factor.max(1.0 / factor) >= MACHINE_FACTOR;
        (is_notable || self.culprit.is_none()).then_some(factor)
    }

    /// Whether it is a ramp, and not a step.
    pub fn is_gradual(&self) -> bool {
        let on_its_way = self.after.seconds.start - self.during.start;
        on_its_way > BRIEF * (self.during.end - self.during.start)
    }
}

/// A change, as ranges of traces.
#[derive(Clone)]
pub struct Found {
    pub culprit: Option<FunctionId>,
    /// Never empty, in the order of time.
    pub episodes: Vec<Episode>,
    cost: f64,
}

pub struct Search<'a> {
    pub census: &'a Census<'a>,
    pub run: &'a Segmentation<'a>,
    /// The bins between start-up and shut-down.
    pub life: Range<usize>,
}

impl Search<'_> {
    /// Rises before falls, and the costliest first. Without `blames`, there are only changes of load.
    pub fn changes(&self, blames: bool) -> Vec<Found> {
        let by_cost = |a: &Found, b: &Found| {
            let by_direction = a.episodes[0].direction.cmp(&b.episodes[0].direction);
            by_direction.then(b.cost.total_cmp(&a.cost))
        };
        let movers = match blames {
            true => self.movers(),
            false => BTreeSet::new(),
        };
        let mut leads: Vec<Found> = movers
            .into_par_iter()
            .filter_map(|(direction, series)| self.of_share(&self.run.moving[series], direction))
            .collect();
        leads.sort_by(by_cost);
        let mut found: Vec<Found> = Vec::new();
        for lead in leads {
            // Naming takes several passes over the samples, so it is left until a change is known to be needed.
            if found.len() < MOST_CHANGES
                && let Some(lead) = self.untold(lead, &found)
            {
                found.extend(self.untold(self.named(lead), &found));
            }
        }
        for direction in [Direction::Rise, Direction::Fall] {
            let load = self.of_load(direction);
            found.extend(load.and_then(|load| self.untold(load, &found)));
        }
        found.sort_by(by_cost);
        found.truncate(MOST_CHANGES);
        found
    }

    /// The change without the episodes that are only another side of those already `told`.
    fn untold(&self, mut change: Found, told: &[Found]) -> Option<Found> {
        let (culprit, count) = (change.culprit, change.episodes.len() as f64);
        let is_told = |episode: &Episode| told.iter().any(|one| self.tells(one, culprit, episode));
        change.episodes.retain(|episode| !is_told(episode));
        change.cost *= change.episodes.len() as f64 / count;
        (!change.episodes.is_empty()).then_some(change)
    }

    /// The change of the function that names the mover's step. A caller in that step may begin a little earlier.
    fn named(&self, change: Found) -> Found {
        let first = &change.episodes[0];
        let around = self.run.course.part(&(first.before.start..first.end));
        let name = |mover| {
            self.census
                .name_step(mover, around, Namesake::Innermost, |_| true)
        };
        let culprit = change.culprit.map(name);
        if culprit == change.culprit {
            return change;
        }
        let series = culprit.and_then(|id| self.run.series_of(id));
        let its_own = series.and_then(|series| self.of_share(series, first.direction));
        its_own.unwrap_or(Found { culprit, ..change })
    }

    /// The episodes of a series that are long enough, and comparable to its largest, with their cost.
    fn episodes(
        &self,
        signal: &Signal,
        direction: Direction,
        surplus: impl Fn(usize, f64) -> f64,
        is_notable: impl Fn(&Episode) -> bool,
    ) -> Option<(Vec<Episode>, f64)> {
        let course = &self.run.course;
        // A fall counts only if the level held from the start and stays away. Any other ends a rise.
        let is_dip = |episode: &Episode| {
            direction == Direction::Fall && (episode.before.start..episode.end) != self.life
        };
        let mut found: Vec<(Episode, f64)> =
            episodes::find(signal, self.run.within(&self.life), direction)
                .into_iter()
                .filter(|episode| !is_dip(episode) && episode.excess(signal) >= LEAST_SAMPLES)
                .map(|episode| {
                    (
                        self.run.place(&episode, signal, &surplus),
                        episode.excess(signal),
                    )
                })
                .filter(|(placed, _)| {
                    let [baseline, length] =
                        [&placed.before, &placed.span()].map(|part| course.active_seconds(part));
                    // What begins at once is no change, but the usual state.
                    length >= LEAST_SECONDS
                        && baseline >= LEAST_SECONDS.max(NOTABLE_SHARE * length)
                        && is_notable(placed)
                })
                .collect();
        let largest = found.iter().map(|&(_, excess)| excess).reduce(f64::max)?;
        found.retain(|&(_, excess)| excess >= DWARFED * largest);
        let (episodes, excesses): (Vec<Episode>, Vec<f64>) = found.into_iter().unzip();
        Some((episodes, excesses.iter().sum()))
    }

    pub fn share(&self, function: FunctionId, traces: &Range<usize>) -> f64 {
        let its = self
            .run
            .course
            .part(traces)
            .iter()
            .filter(|trace| trace.has(function));
        its.fold(0.0, |sum, trace| sum + trace.weight) / self.run.course.work(traces)
    }

    pub fn load_factor(&self, episode: &Episode) -> f64 {
        self.run.course.load(&episode.after) / self.run.course.load(&episode.before)
    }

    fn of_share(&self, series: &Series, direction: Direction) -> Option<Found> {
        let (course, mover) = (&self.run.course, series.function);
        let surplus = |index: usize, level: f64| {
            let trace = course.traces[index];
            trace.weight * (f64::from(trace.has(mover)) - level)
        };
        let is_notable = |episode: &Episode| {
            let (was, is) = (episode.base, self.share(mover, &episode.after));
            let factor = self.load_factor(episode);
            // Its own rate must move at least half as far as its share, on a log scale. Else other work changed.
            let moves_itself = direction.sign() * (is.sqrt() * factor - was.sqrt()) > 0.0;
            // More traffic shifts the shares a little too, since some work does not grow with it.
            let rest_grows =
                factor * (1.0 - is) >= MACHINE_FACTOR * (1.0 - was) && was > DWARFED * is;
            direction.sign() * (is - was) >= NOTABLE_SHARE
                && moves_itself
                && !(rest_grows && is > was)
        };
        let (episodes, cost) = self.episodes(&series.share, direction, surplus, is_notable)?;
        Some(Found {
            culprit: Some(mover),
            episodes,
            cost,
        })
    }

    fn of_load(&self, direction: Direction) -> Option<Found> {
        let course = &self.run.course;
        let surplus = |index: usize, level: f64| {
            course.traces[index].weight - level * course.active_seconds(&(index..index + 1))
        };
        let is_notable =
            |episode: &Episode| self.load_factor(episode).powf(direction.sign()) >= MACHINE_FACTOR;
        let (episodes, cost) = self.episodes(&self.run.rate, direction, surplus, is_notable)?;
        Some(Found {
            culprit: None,
            episodes,
            cost,
        })
    }

    /// Whether an episode is only another side of a change that is already told. It then begins with that one,
    /// and is no rise of other work.
    fn tells(&self, told: &Found, culprit: Option<FunctionId>, episode: &Episode) -> bool {
        let is_other_work = |(ours, theirs): (FunctionId, FunctionId)| {
            let after = self.run.course.part(&episode.after).iter().copied();
            let shared = self
                .census
                .tally(after.clone().filter(|trace| trace.has(ours)));
            let smaller = shared.total.min(self.census.tally(after).work(theirs));
            episode.direction == Direction::Rise && shared.work(theirs) <= MOST * smaller
        };
        let is_beside = |other: &Episode| {
            let slack = (BRIEF * other.span().len().min(episode.span().len()) as f64) as usize;
            other.before.end <= episode.after.start + slack
                && episode.before.end <= other.after.start + slack
                && !culprit.zip(told.culprit).is_some_and(is_other_work)
        };
        (culprit.is_some() && told.culprit == culprit) || told.episodes.iter().any(is_beside)
    }

    /// The change with its path, and with its figures counted from all samples.
    pub fn measure(&self, found: &Found, evidence: Evidence<'_>) -> Change {
        let course = &self.run.course;
        let first = &found.episodes[0];
        let level = |traces: &Range<usize>| {
            let seconds = course.seconds(traces);
            let samples = evidence.during(&seconds);
            let of_program = samples
                .iter()
                .filter(|sample| evidence.is_in_course(sample));
            let amount: f64 = of_program
                .map(|sample| evidence.selection.amount(sample))
                .sum();
            Level {
                share: found
                    .culprit
                    .map_or(1.0, |id| evidence.step(id, samples).share),
                load: amount / course.active_seconds(traces),
                seconds,
            }
        };
        let (before, after) = (level(&first.before), level(&first.after));
        let path_from = |culprit: FunctionId| {
            let steps = self.census.path_from(culprit, course.part(&first.after));
            evidence.path(&steps, evidence.during(&after.seconds))
        };
        let mut spans = found
            .episodes
            .iter()
            .map(|episode| course.seconds(&episode.span()));
        let has_grown = |&id: &FunctionId| {
            self.share(id, &first.after) - self.share(id, &first.before) >= NOTABLE_SHARE
        };
        let leader = || {
            self.census
                .path(course.part(&first.after))
                .first()
                .copied()
                .filter(has_grown)
        };
        Change {
            culprit: found.culprit.and_then(path_from),
            symptom: found.culprit.is_none().then(leader).flatten(),
            during: spans.next().expect("a change has an episode"),
            repeats: spans.collect(),
            cost: found.cost / course.work(&course.all()),
            before,
            after,
        }
    }
}
