//! Decides which changes are news.
//!
//! Every stage of a batch job is a change, and so is the end of a warm-up. But there old work stops.
//! In an incident the usual work goes on beside what was added, and in a change of load all of it scales.

use std::ops::Range;

use super::FEWEST_SAMPLES;
use super::changes::{Found, Search};
use super::stages::MARGIN;
use crate::analysis::FunctionId;
use crate::analysis::census::Trace;
use crate::analysis::path::{MOST, Merit, SAME_SAMPLES};
use crate::analysis::segments::LEAST_SAMPLES;
use crate::analysis::segments::episodes::{DWARFED, Direction, Episode};
use crate::recording::FrameKind;
use crate::recording::versions::spread::MACHINE_FACTOR;

/// An incident or a stall adds at least this share. An incident's culprit also doubles its own.
pub const LEAST_GAIN: f64 = 0.1;
/// News stays at its height for this part of the run, after the usual work has gone on for at least as long.
const LEAST_LENGTH: f64 = 0.075;

pub struct Judge<'a> {
    pub search: &'a Search<'a>,
    /// perf named JIT code from a map, and so loses a function once the compiler has inlined it.
    pub has_jit_map: bool,
    /// The measure is time on the clock.
    pub is_wall_time: bool,
}

impl Judge<'_> {
    pub fn is_news(&self, change: &Found) -> bool {
        let course = &self.search.run.course;
        // What comes back again and again is the program's rhythm.
        let ([episode] | [episode, _]) = &change.episodes[..] else {
            return false;
        };
        let is_long = |traces: &Range<usize>| {
            course.part_of_time(traces) >= LEAST_LENGTH && course.work(traces) >= FEWEST_SAMPLES
        };
        if !is_long(&episode.before) || !is_long(&episode.after) {
            return false;
        }
        let life = self.search.run.traces(&self.search.life);
        let start = episode.before.end;
        let usual = course.moved(start, -MARGIN).max(episode.before.start)..start;
        let early = life.start..course.moved(life.start, MARGIN).min(start);
        let late = course.moved(life.end, -MARGIN).max(start)..life.end;
        let goes_on = |from, to| self.goes_on(from, to, change.culprit);
        let factor = course.load(&episode.after) / course.load(&usual);
        let is_large = match change.culprit {
            Some(culprit) => self.stands_out(culprit, episode),
            // A rate also falls early on, when a JIT compiler has done its work, and on the clock when the machine frees up.
            None if factor < 1.0 => {
                factor <= 1.0 / MACHINE_FACTOR
                    && !self.is_wall_time
                    && course.part_of_time(&episode.before) >= MARGIN
            }
            None => factor >= MACHINE_FACTOR,
        };
        // Within a late stage of a batch job the mix follows the input, but the rate cannot grow.
        let is_a_service = || factor >= MACHINE_FACTOR || goes_on(&usual, &early);
        is_large
            && self.is_sustained(change.culprit, episode)
            && goes_on(&usual, &episode.after)
            && goes_on(&usual, &late)
            && is_a_service()
            && (change.culprit.is_some() || self.scales(&usual, &episode.after, factor))
    }

    /// Whether nearly every slice of the plateau is away from the baseline. Bursts that
    /// happen to fall close together fail this, however many samples each has.
    fn is_sustained(&self, culprit: Option<FunctionId>, episode: &Episode) -> bool {
        /// So many would cover the whole run. They are longer where a slice would have too few samples.
        const SUSTAINED_SLICES: f64 = 40.0;
        let course = &self.search.run.course;
        let level = |traces: &Range<usize>| {
            culprit.map_or(course.load(traces), |id| self.search.share(id, traces))
        };
        let (was, is) = (level(&episode.before), level(&episode.after));
        let part = course.part_of_time(&episode.after);
        let samples = course.work(&episode.after) * culprit.map_or(1.0, |_| is);
        let count = (SUSTAINED_SLICES * part)
            .min(samples / (LEAST_SAMPLES / 2.0))
            .ceil();
        let step = part / count;
        let edge = |index: u32| {
            course
                .moved(episode.after.start, f64::from(index) * step)
                .min(episode.after.end)
        };
        let slices = (0..count as u32).map(|index| edge(index)..edge(index + 1));
        let levels: Vec<f64> = slices
            .filter(|slice| !slice.is_empty())
            .map(|slice| level(&slice))
            .collect();
        let changed = levels
            .iter()
            .filter(|&&level| (level - was) / (is - was) > DWARFED);
        changed.count() as f64 >= SAME_SAMPLES * levels.len() as f64
    }

    /// Whether the function that has the cost afterwards is not new, and its own rate goes at least half of
    /// the way with the load, on a log scale.
    fn scales(&self, before: &Range<usize>, after: &Range<usize>, factor: f64) -> bool {
        let Search { census, run, .. } = self.search;
        census
            .path(run.course.part(after))
            .first()
            .is_some_and(|&id| {
                let growth = self.search.share(id, after) / self.search.share(id, before);
                growth < 1.0 / DWARFED && (growth * factor).log(factor) >= MOST
            })
    }

    /// Whether the culprit's share is far above both its baseline and its share in all the rest of the run.
    fn stands_out(&self, culprit: FunctionId, episode: &Episode) -> bool {
        let Search { census, run, .. } = self.search;
        let share = |traces: &Range<usize>| self.search.share(culprit, traces);
        let work = |traces: &Range<usize>| run.course.work(traces);
        let (life, span) = (run.traces(&self.search.life), episode.span());
        let elsewhere =
            (share(&life) * work(&life) - share(&span) * work(&span)) / (work(&life) - work(&span));
        let usual = share(&episode.before).max(elsewhere);
        episode.direction == Direction::Rise
            && census.function(culprit).activity.is_none()
            && share(&episode.after) - usual >= LEAST_GAIN.max(usual)
            && share(&span) * work(&span) >= FEWEST_SAMPLES
    }

    /// Whether the work of one stretch goes on in another, the culprit's aside. It does if few of its
    /// samples have a function that hardly runs there.
    fn goes_on(&self, from: &Range<usize>, to: &Range<usize>, culprit: Option<FunctionId>) -> bool {
        let Search { census, run, .. } = self.search;
        let is_usual = |trace: &Trace<'_>| {
            trace.activity.is_none() && !culprit.is_some_and(|id| trace.has(id))
        };
        let usual_in = |traces| run.course.part(traces).iter().copied().filter(is_usual);
        let [here, there] = [from, to].map(|traces| census.tally(usual_in(traces)));
        let fewest = here.total.min(there.total);
        // Work that keeps its rate has not stopped, however much else has been added.
        let growth = (there.total / run.course.active_seconds(to))
            / (here.total / run.course.active_seconds(from));
        // Chance alone could hide a rarer function.
        let is_common = |id: FunctionId| here.share(id) * fewest >= LEAST_SAMPLES;
        let is_work = |id: &&FunctionId| {
            (self.has_jit_map || census.can_be_blamed(**id))
                && census.merit(**id) >= Merit::Vague
                && is_common(**id)
        };
        let has_stopped =
            |&id: &FunctionId| there.share(id) * growth.max(1.0) <= DWARFED * here.share(id);
        // An interpreter's frames have no names, so the culprit may have been among them until it was compiled.
        let is_compiled = culprit.is_none_or(|id| census.function(id).kind == FrameKind::Jit);
        let may_be_culprit = |trace: &Trace<'_>| {
            is_compiled && !trace.calls.iter().any(|&id| census.function(id).is_own)
        };
        let is_lost = |trace: &Trace<'_>| {
            let mut common = trace.calls.iter().filter(is_work);
            match self.has_jit_map {
                true => common
                    .next_back()
                    .map_or_else(|| may_be_culprit(trace), has_stopped),
                false => common.any(has_stopped),
            }
        };
        let stopped: f64 = usual_in(from)
            .filter(is_lost)
            .map(|trace| trace.weight)
            .sum();
        fewest >= FEWEST_SAMPLES / 2.0 && stopped <= DWARFED * here.total
    }
}
