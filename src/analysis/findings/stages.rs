//! Reads stages from the segments: functions that have much of the work for one stretch, and then stop.
//!
//! A function's stretch is the run of segments in which it most exceeds a minimum share (the maximum
//! subarray, by Kadane's algorithm). The largest functions whose stretches do not overlap are the stages.

use std::ops::Range;

use super::NOTABLE_SHARE;
use crate::analysis::census::Census;
use crate::analysis::path::{LEAST_STEP, MOST, Namesake, SAME_SAMPLES};
use crate::analysis::segments::{LEAST_STAGE, Segmentation, Series};
use crate::analysis::{Activity, Duty, FunctionId};

/// A stage has at least this share of its stretch. That is less than most, since other threads may run
/// beside it, and stacks that are cut short lack its function.
const LEAST_FILL: f64 = 0.3;
/// With this many stages of work, the largest is no longer split into its parts.
const ENOUGH_STAGES: usize = 3;
/// The part of the run at either end that may be start-up or shut-down. A stage whose name says that it is
/// start-up may take twice that.
pub const MARGIN: f64 = 0.25;

/// A stage while it is sought, before its path and its seconds are measured.
#[derive(Clone, Debug)]
pub struct BinnedStage {
    pub function: FunctionId,
    pub bins: Range<usize>,
    /// The function's share of all work, in those bins.
    pub share: f64,
}

#[derive(Clone, Copy)]
pub struct Staging<'a> {
    pub census: &'a Census<'a>,
    pub run: &'a Segmentation<'a>,
}

impl Staging<'_> {
    fn all_bins(self) -> Range<usize> {
        0..self.run.rate.bins()
    }

    fn activity(self, function: FunctionId) -> Option<Activity> {
        self.census.function(function).stands_for_activity()
    }

    /// The outermost stages, in order.
    pub fn stages(self) -> Vec<BinnedStage> {
        self.stages_in(&self.all_bins(), &self.all_bins())
    }

    /// Takes the largest stage of `whole` in its `free` bins, and then searches on either side of it.
    fn stages_in(self, whole: &Range<usize>, free: &Range<usize>) -> Vec<BinnedStage> {
        let candidates: Vec<BinnedStage> = self
            .run
            .moving
            .iter()
            .filter_map(|series| self.stage_of(series, whole, free))
            .collect();
        // A helper that several stages share can be larger than each, but it fills its stretch less.
        let claim = |stage: &BinnedStage| {
            let fill = stage.share * self.run.work(&self.all_bins()) / self.run.work(&stage.bins);
            stage.share * fill * self.census.merit(stage.function).weight()
        };
        let Some(head) = candidates
            .iter()
            .filter(|stage| claim(stage) > 0.0)
            .max_by(|a, b| claim(a).total_cmp(&claim(b)))
        else {
            return Vec::new();
        };
        let traces = self.run.course.part(&self.run.traces(whole));
        let stage_of = |id: FunctionId| candidates.iter().find(|stage| stage.function == id);
        let name = self
            .census
            .name_step(head.function, traces, Namesake::Outermost, |id| {
                stage_of(id).is_some()
            });
        let stage = stage_of(name).unwrap_or(head).clone();
        let mut stages = self.stages_in(whole, &(free.start..stage.bins.start));
        let later = self.stages_in(whole, &(stage.bins.end..free.end));
        stages.push(stage);
        stages.extend(later);
        stages
    }

    fn stage_of(
        self,
        series: &Series,
        whole: &Range<usize>,
        free: &Range<usize>,
    ) -> Option<BinnedStage> {
        let (hits, run) = (&series.share.hits, self.run);
        let gain = |bins: &Range<usize>| hits.over(bins) - LEAST_FILL / 2.0 * run.work(bins);
        let bins = best_stretch(run.within(free), gain)?;
        let least_inside = match self.activity(series.function) {
            None => SAME_SAMPLES,
            // Modules are also loaded on demand, all through a run.
            Some(Activity::Loading) => MOST,
            Some(_) => return None,
        };
        let share = hits.over(&bins) / run.work(&self.all_bins());
        // The caller of all stages may begin late, if the first is mostly the loading of modules.
        let reach = match self.activity(series.function) {
            None => self.of_program(&bins).max(hits.over(whole)),
            Some(_) => self.of_program(&bins),
        };
        let is_stage = share >= LEAST_STAGE
            && series.share.level(&bins) >= LEAST_FILL
            && hits.over(&bins) >= least_inside * hits.over(whole)
            // The caller of the stages leaves next to no work to any other.
            && reach < (1.0 - NOTABLE_SHARE) * self.of_program(whole);
        is_stage.then_some(BinnedStage {
            function: series.function,
            bins,
            share,
        })
    }

    /// The work in these bins, without the loading of modules.
    fn of_program(self, bins: &Range<usize>) -> f64 {
        let series = self.run.series_of(Activity::Loading.id());
        self.run.work(bins) - series.map_or(0.0, |series| series.share.hits.over(bins))
    }

    /// Whether its name says that it is start-up or shut-down.
    pub fn is_chore(self, stage: &BinnedStage) -> bool {
        self.census.function(stage.function).duty != Duty::Work
            || self.activity(stage.function).is_some()
    }

    /// The shares of the stages that are the program's work, and not just a brief start-up or shut-down.
    fn shares_of_work(self, stages: &[BinnedStage]) -> Vec<f64> {
        let is_work = |stage: &&BinnedStage| !self.is_chore(stage) || stage.share >= LEAST_STEP;
        stages
            .iter()
            .filter(is_work)
            .map(|stage| stage.share)
            .collect()
    }

    /// Whether the stages last for most of the run, and are more than a main loop with its warm-up.
    pub fn is_batch_job(self, stages: &[BinnedStage]) -> bool {
        let covered: f64 = stages.iter().map(|stage| self.run.work(&stage.bins)).sum();
        let shares = self.shares_of_work(stages);
        let beside_largest =
            shares.iter().sum::<f64>() - shares.iter().copied().fold(0.0, f64::max);
        beside_largest >= NOTABLE_SHARE && covered > MOST * self.run.work(&self.all_bins())
    }

    /// The bins between start-up and shut-down.
    pub fn working_life(self, stages: &[BinnedStage]) -> Range<usize> {
        let all = self.all_bins();
        let time_of = |bins: Range<usize>| self.run.course.part_of_time(&self.run.traces(&bins));
        let is_start_up = |stage: &&BinnedStage| {
            let reach = if self.is_chore(stage) {
                2.0 * MARGIN
            } else {
                MARGIN
            };
            time_of(all.start..stage.bins.end) <= reach
        };
        let is_shut_down = |stage: &&BinnedStage| {
            self.census.function(stage.function).duty == Duty::ShutDown
                && time_of(stage.bins.start..all.end) <= MARGIN
        };
        // Whatever begins only after other work has run for longer than it is a burst, and not start-up.
        let mut start = all.start;
        for stage in stages.iter().take_while(is_start_up) {
            if stage.bins.start - start <= stage.bins.len() {
                start = stage.bins.end;
            }
        }
        start
            ..stages
                .iter()
                .find(is_shut_down)
                .map_or(all.end, |stage| stage.bins.start)
    }

    /// Replaces a stage that has most of the work by its own stages, as long as there are only a few.
    pub fn refined(self, mut stages: Vec<BinnedStage>) -> Vec<BinnedStage> {
        while self.shares_of_work(&stages).len() < ENOUGH_STAGES
            && let Some(index) = stages.iter().position(|stage| stage.share > MOST)
            && let Some(parts) = self.parts_of(&stages[index])
        {
            stages.splice(index..=index, parts);
        }
        stages
    }

    /// Two or more stages that have nearly all of this one's work. One alone is looked into in turn.
    fn parts_of(self, stage: &BinnedStage) -> Option<Vec<BinnedStage>> {
        let parts = self.stages_in(&stage.bins, &stage.bins);
        let covered: f64 = parts.iter().map(|part| part.share).sum();
        match &parts[..] {
            _ if covered < SAME_SAMPLES * stage.share => None,
            [only] => self.parts_of(only),
            _ => Some(parts),
        }
    }
}

/// The bins of the run of segments with the largest sum of `gain`, if any has a gain.
fn best_stretch(
    segments: &[Range<usize>],
    gain: impl Fn(&Range<usize>) -> f64,
) -> Option<Range<usize>> {
    let (mut best, mut best_sum) = (None, 0.0);
    let (mut start, mut sum) = (segments.first()?.start, 0.0);
    for segment in segments {
        sum += gain(segment);
        if sum <= 0.0 {
            (start, sum) = (segment.end, 0.0);
        } else if sum > best_sum {
            (best, best_sum) = (Some(start..segment.end), sum);
        }
    }
    best
}
