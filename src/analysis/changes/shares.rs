//! Finds changes in functions' shares of the work, and blames one function for each. Each
//! candidate's share over time is cut into level stretches, and a notable rise or fall between two
//! becomes a lead. One real change moves many shares, so leads are taken in turn: rises first, then
//! by the work gained or lost. A lead is dropped if an earlier change explains it, or if it moved
//! only because another share moved the opposite way (an echo).

use std::ops::Range;

use rayon::prelude::*;

use super::bins::{Bins, Placed};
use super::episodes::{self, Direction, Episode};
use super::signal::{Count, Model, Signal};
use super::suspects::{Suspect, Suspects, merit};
use super::{FEWEST_SAMPLES, Found, MOST_CHANGES, Thresholds};
use crate::analysis::FunctionId;
use crate::analysis::code::Code;

/// A function can be the culprit if its share moves this much as far as the lead's. A lower value
/// blames deeper, more specific functions, which account for less of the change.
const EXPLAINS: f64 = 0.8;
/// A lead is dropped as a duplicate if this much of its cost is in the samples of earlier culprits.
const ALREADY_TOLD: f64 = 0.5;
/// A lead begins together with a change if at most 1/this of the change's length after its ramp.
const SLACK_PARTS: usize = 12;
/// An episode counts as a repeat if it costs at least this fraction of the function's largest.
const COMPARABLE: f64 = 1.0 / 3.0;
/// A rise may be an echo if it is under this fraction of another function's fall. A rise that takes
/// up more of the fall has replaced that function, and is a change in its own right.
const SOLE_HEIR: f64 = 0.7;
/// The factor on a fall's cost, so that a saving ranks below a slowdown of the same size.
pub const FALL_INTEREST: f64 = 0.25;

/// One suspect's episodes of the same direction and similar cost: a candidate for a change.
struct Lead {
    suspect: usize,
    /// Never empty, in the order of time.
    episodes: Vec<Episode>,
    cost: f64,
}

pub struct Search<'a> {
    code: Code<'a>,
    bins: Bins<'a>,
    suspects: Suspects<'a>,
    thresholds: Thresholds,
    /// Whether any share moved significantly, even if too little to report.
    pub saw_movement: bool,
}

impl<'a> Search<'a> {
    pub fn new(code: Code<'a>, bins: Bins<'a>, thresholds: Thresholds) -> Self {
        Self {
            suspects: Suspects::new(code, &bins, thresholds.cost),
            code,
            bins,
            thresholds,
            saw_movement: false,
        }
    }

    /// The changes of share: rises before falls, and within each the costliest first.
    pub fn run(&mut self) -> Vec<Found> {
        let moving: Vec<Option<Lead>> = (0..self.suspects.list.len())
            .into_par_iter()
            .filter_map(|suspect| {
                let signal = self.signal(suspect);
                let stretches = signal.stretches();
                let is_steady = stretches.len() == 1;
                (!is_steady).then(|| self.lead(suspect, &signal, &stretches))
            })
            .collect();
        self.saw_movement = !moving.is_empty();
        let mut leads: Vec<Lead> = moving.into_iter().flatten().collect();
        let is_fall = |lead: &Lead| lead.episodes[0].direction == Direction::Fall;
        leads.sort_by(|a, b| is_fall(a).cmp(&is_fall(b)).then(b.cost.total_cmp(&a.cost)));

        let mut found: Vec<Found> = Vec::new();
        let mut told = Told::default();
        for lead in &leads {
            if found.len() == MOST_CHANGES {
                break;
            }
            if told.explains(self, lead) || self.is_echo(lead) {
                continue;
            }
            let culprit = self.culprit(lead);
            let function = Some(self.function_of(culprit));
            if found.iter().any(|other| other.function == function) {
                continue;
            }
            let has = self.code.having(self.function_of(culprit));
            let mut episodes = self.place(culprit, lead, &has);
            episodes.retain(|placed| self.holds(placed, &has, &told));
            if !episodes.is_empty() {
                told.add(self, lead, has);
                found.push(Found {
                    function,
                    is_of_load: false,
                    episodes,
                    cost: lead.cost,
                });
            }
        }
        found
    }

    fn function_of(&self, suspect: usize) -> FunctionId {
        self.suspects.list[suspect].function
    }

    fn share(&self, suspect: &Suspect, bins: &Range<usize>) -> f64 {
        suspect.work.over(bins) / self.bins.work.over(bins)
    }

    /// How far a share moves in an episode's direction.
    fn movement(&self, suspect: &Suspect, episode: &Episode) -> f64 {
        let difference = self.share(suspect, &episode.after) - self.share(suspect, &episode.before);
        episode.direction.sign() * difference
    }

    fn signal(&self, suspect: usize) -> Signal<'_> {
        Signal::new(
            &self.suspects.list[suspect].work,
            &self.bins.work,
            Model::Share,
        )
    }

    /// The suspect's notable rises, or failing that its fall. `None` if no episode is notable.
    fn lead(
        &self,
        suspect: usize,
        signal: &Signal<'_>,
        stretches: &[Range<usize>],
    ) -> Option<Lead> {
        let excess = |episode: &Episode| episode.excess(signal);
        let notable = |direction: Direction| {
            let mut episodes = episodes::find(signal, stretches, direction);
            episodes.retain(|episode| {
                self.movement(&self.suspects.list[suspect], episode) >= self.thresholds.share
                    && excess(episode) >= self.thresholds.cost
            });
            episodes
        };
        let mut episodes = notable(Direction::Rise);
        let mut interest = 1.0;
        if episodes.is_empty() {
            // A fall counts only if the work ran from the start and stays away. Others end a rise.
            episodes = notable(Direction::Fall);
            episodes.retain(|fall| fall.before.start == 0 && fall.end == signal.bins());
            interest = FALL_INTEREST;
        }
        let largest = episodes.iter().map(excess).fold(0.0, f64::max);
        episodes.retain(|episode| excess(episode) >= COMPARABLE * largest);
        let cost = interest * episodes.iter().map(excess).sum::<f64>();
        (!episodes.is_empty()).then_some(Lead {
            suspect,
            episodes,
            cost,
        })
    }

    /// Whether a share moved only because another function's moved the opposite way: with that
    /// function's samples left out, less than half of the movement remains.
    fn is_echo(&self, lead: &Lead) -> bool {
        let suspect = &self.suspects.list[lead.suspect];
        let episode = &lead.episodes[0];
        let sign = episode.direction.sign();
        let Episode { before, after, .. } = episode;
        let (was, is) = (self.share(suspect, before), self.share(suspect, after));
        let moved = self.movement(suspect, episode);
        self.suspects.list.iter().any(|other| {
            let among_the_rest = |share: f64, bins| share / (1.0 - self.share(other, bins));
            let (was, is) = (among_the_rest(was, before), among_the_rest(is, after));
            let is_shared_out = moved < -SOLE_HEIR * self.movement(other, episode);
            // A share of the rest above 1 means that the functions overlap, which voids the test.
            is_shared_out && was.max(is) <= 1.0 && sign * (is - was) < moved / 2.0
        })
    }

    /// The deepest suspect of the best merit among those that move nearly as far as the lead.
    fn culprit(&self, lead: &Lead) -> usize {
        let list = &self.suspects.list;
        let movement = |suspect: usize| -> f64 {
            let each = lead
                .episodes
                .iter()
                .map(|episode| self.movement(&list[suspect], episode));
            each.sum()
        };
        let least = EXPLAINS * movement(lead.suspect);
        let explaining = (0..list.len()).filter(|&suspect| movement(suspect) >= least);
        self.best_of(explaining).unwrap_or(lead.suspect)
    }

    fn best_of(&self, suspects: impl Iterator<Item = usize>) -> Option<usize> {
        suspects.max_by(|&a, &b| {
            let [a, b] = [a, b].map(|suspect| &self.suspects.list[suspect]);
            let merit = |suspect: &Suspect| merit(self.code.function(suspect.function));
            merit(a).cmp(&merit(b)).then(a.depth.total_cmp(&b.depth))
        })
    }

    /// The deepest function that has most of the work that a change of load adds or takes away.
    pub fn carrier(&self, placed: &Placed) -> Option<FunctionId> {
        let course = self.bins.course;
        let (load_before, load_after) = (course.load(&placed.before), course.load(&placed.after));
        let (before, after) = (
            self.bins.covering(&placed.before),
            self.bins.covering(&placed.after),
        );
        let carries = |&suspect: &usize| {
            let suspect = &self.suspects.list[suspect];
            let added = self.share(suspect, &after) * load_after
                - self.share(suspect, &before) * load_before;
            added / (load_after - load_before) >= EXPLAINS
        };
        let carrier = self.best_of((0..self.suspects.list.len()).filter(carries))?;
        Some(self.function_of(carrier))
    }

    /// Whether an episode still holds when measured in points. `has` marks the culprit's stacks.
    fn holds(&self, placed: &Placed, has: &[bool], told: &Told) -> bool {
        let course = self.bins.course;
        let count = |range: &Range<usize>, left_out: &[&Vec<bool>]| {
            let mut count = Count::default();
            for point in course.points(range) {
                if has[point.stack as usize] {
                    count.hits += point.weight;
                } else if left_out.iter().any(|has| has[point.stack as usize]) {
                    continue;
                }
                count.exposure += point.weight;
            }
            count
        };
        let (before, after) = (count(&placed.before, &[]), count(&placed.after, &[]));
        let moved = after.level() - before.level();
        // The function's own rate (share × load) must move at least half as far as its share on a
        // log scale, or else other work changed. So √share × load must move with the share.
        let halfway = |count: Count, range| count.level().sqrt() * course.load(range);
        let own_move = halfway(after, &placed.after) - halfway(before, &placed.before);
        if moved.abs() < self.thresholds.share || moved * own_move <= 0.0 {
            return false;
        }
        // Test significance without the samples of unrelated earlier culprits, if enough remain.
        let is_beside = |other: &&Vec<bool>| {
            let inside = course
                .points(&placed.after)
                .iter()
                .filter(|point| has[point.stack as usize] && other[point.stack as usize]);
            inside.map(|point| point.weight).sum::<f64>() < after.hits / 2.0
        };
        let others: Vec<&Vec<bool>> = told.culprits.iter().filter(is_beside).collect();
        let apart = [&placed.before, &placed.after].map(|range| count(range, &others));
        let [before, after] = match apart {
            [before, after] if before.exposure.min(after.exposure) >= FEWEST_SAMPLES => apart,
            _ => [before, after],
        };
        self.thresholds.admit(course, placed) && Model::Share.tells_apart(before, after)
    }

    /// Fits the lead's episodes to the culprit's own series. `has` marks the culprit's stacks.
    fn place(&self, culprit: usize, lead: &Lead, has: &[bool]) -> Vec<Placed> {
        let course = self.bins.course;
        let signal = self.signal(culprit);
        let surplus = |index: usize, level: f64| {
            let point = course.at(index);
            point.weight * (f64::from(u8::from(has[point.stack as usize])) - level)
        };
        let place = |episode: &Episode| {
            let mut episode = episode.clone();
            episode.fit_slope(&signal);
            self.bins.place(&episode, &signal, surplus)
        };
        lead.episodes.iter().map(place).collect()
    }
}

/// The work that the accepted changes account for, kept so that no change is reported twice.
#[derive(Default)]
struct Told {
    episodes: Vec<ToldEpisode>,
    /// For each culprit, which stacks have it.
    culprits: Vec<Vec<bool>>,
}

struct ToldEpisode {
    span: Range<usize>,
    /// The bin by which the episode is in full force. It explains no lead that begins later.
    settled: usize,
    /// Each suspect's work during `span` in the culprit's stacks, less what the old level predicts.
    work: Vec<f64>,
}

impl Told {
    fn add(&mut self, search: &mut Search<'_>, lead: &Lead, has: Vec<bool>) {
        let Search { suspects, bins, .. } = search;
        for episode in &lead.episodes {
            let span = episode.span();
            let settled = episode.after.start + span.len().div_ceil(SLACK_PARTS);
            let mut work = suspects.work_in(bins, &span, &has);
            let scale = bins.work.over(&span) / bins.work.over(&episode.before);
            for (work, before) in work
                .iter_mut()
                .zip(suspects.work_in(bins, &episode.before, &has))
            {
                *work = episode.direction.sign() * (*work - before * scale);
            }
            self.episodes.push(ToldEpisode {
                span,
                settled,
                work,
            });
        }
        self.culprits.push(has);
    }

    fn explains(&self, search: &Search<'_>, lead: &Lead) -> bool {
        let first = &lead.episodes[0];
        if first.direction == Direction::Fall {
            // Shares add up to 1, so a fall during an accepted episode is only its mirror image.
            let moving = first.before.end..=first.after.start;
            return self.episodes.iter().any(|told| {
                told.span.start <= moving.end() + 1 && *moving.start() <= told.span.end
            });
        }
        let mut told_cost = 0.0;
        for span in lead.episodes.iter().map(Episode::span) {
            for told in &self.episodes {
                let shared = span.start.max(told.span.start)..span.end.min(told.span.end);
                if !shared.is_empty() && span.start <= told.settled {
                    let work = &search.suspects.list[lead.suspect].work;
                    let part = work.over(&shared) / work.over(&told.span).max(f64::MIN_POSITIVE);
                    told_cost += part * told.work[lead.suspect];
                }
            }
        }
        told_cost >= ALREADY_TOLD * lead.cost
    }
}
