//! What happens over time: the stages, the changes and the news, all read from one segmentation.

use std::ops::Range;

use rayon::prelude::*;

use super::FEWEST_SAMPLES;
use super::changes::{Change, Search};
use super::news::Judge;
use super::stages::{BinnedStage, Staging};
use crate::analysis::Activity;
use crate::analysis::census::{Census, Trace};
use crate::analysis::evidence::Evidence;
use crate::analysis::path::{LEAST_STEP, MOST, Path};
use crate::analysis::segments::{Course, Segmentation, Series};
use crate::recording::{Clock, MeasureName, Sample};

#[derive(Clone, Debug)]
pub struct Stage {
    /// With its shares of the whole range.
    pub path: Path,
    pub seconds: Range<f64>,
}

/// Why there is no change to report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Silence {
    /// Snapshots of a level have no rates to compare.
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
    /// Rises before falls, and the costliest first.
    pub largest: Vec<Change>,
    pub silence: Silence,
    /// The seconds at which start-up ends and shut-down begins, where they were found.
    pub margins: Vec<f64>,
}

#[derive(Default)]
pub struct History {
    pub changes: Changes,
    /// The changes that are news: incidents before changes of load, and then the costliest first.
    pub news: Vec<Change>,
    /// In the order of time. Unless this is a batch job, they are only its start-up and shut-down.
    pub stages: Vec<Stage>,
    pub is_batch_job: bool,
}

/// A compiler works in bursts and a wait is no work, so either would hide the program's changes.
fn is_in_course(activity: Option<Activity>) -> bool {
    matches!(
        activity,
        None | Some(Activity::Loading | Activity::Collecting)
    )
}

impl Evidence<'_> {
    pub(super) fn is_in_course(&self, sample: &Sample) -> bool {
        is_in_course(self.activity_of(sample))
    }
}

impl History {
    fn only(changes: Changes) -> Self {
        Self {
            changes,
            ..Self::default()
        }
    }

    /// Without `has_callers`, no function is blamed for a change, and none is news.
    pub fn new(evidence: Evidence<'_>, census: &Census<'_>, has_callers: bool) -> Self {
        let course = match course_of(evidence, census) {
            Ok(course) => course,
            Err(silence) => {
                return Self::only(Changes {
                    silence,
                    ..Changes::default()
                });
            }
        };
        let run = &Segmentation::new(census, course);
        let staging = Staging { census, run };
        let mut stages = staging.stages();
        let life = staging.working_life(&stages);
        let search = &Search {
            census,
            run,
            life: life.clone(),
        };
        let found = search.changes(has_callers);
        let largest: Vec<Change> = found
            .par_iter()
            .map(|change| search.measure(change, evidence))
            .collect();
        let Range { start, end } = run.traces(&life);
        let inner_edges = [start, end].into_iter().filter(|&edge| edge > 0);
        let margins: Vec<f64> = inner_edges
            .filter_map(|edge| Some(run.course.traces.get(edge)?.second))
            .collect();
        let has_moved = |series: &Series| series.share.stretches(run.within(&life)).len() > 1;
        let silence = match (run.moving.iter().any(has_moved), margins.is_empty()) {
            (true, _) => Silence::TooSmall,
            (false, false) => Silence::OnlyStartOrEnd,
            (false, true) => Silence::Steady,
        };
        let changes = Changes {
            largest,
            silence,
            margins,
        };
        if !evidence.selection.measure_name().has_rate() {
            return Self::only(changes);
        }

        let judge = Judge {
            search,
            has_jit_map: evidence.selection.recording.has_jit_map,
            is_wall_time: evidence.selection.measure_name() == MeasureName::Wall,
        };
        let judged = found
            .iter()
            .zip(&changes.largest)
            .filter(|(found, _)| has_callers && judge.is_news(found));
        let mut news: Vec<Change> = judged.map(|(_, change)| change.clone()).collect();
        news.sort_by_key(|change| change.culprit.is_none());

        let refined = news.is_empty().then(|| staging.refined(stages.clone()));
        let of_batch_job = refined.filter(|stages| staging.is_batch_job(stages));
        let is_batch_job = of_batch_job.is_some();
        let is_outside_life =
            |stage: &BinnedStage| stage.bins.end <= life.start || stage.bins.start >= life.end;
        let is_notable = |stage: &BinnedStage| {
            staging.is_chore(stage) || (LEAST_STEP..MOST).contains(&stage.share)
        };
        stages.retain(|stage| is_outside_life(stage) && is_notable(stage));
        let measure = |stage: &BinnedStage| {
            // The bin at either end may reach across a pause, to work that is no part of the stage.
            let is_its = |&index: &usize| run.course.traces[index].has(stage.function);
            let traces = run.traces(&stage.bins);
            let traces = traces.clone().find(is_its)?..traces.clone().rfind(is_its)? + 1;
            let steps = census.path_from(stage.function, run.course.part(&traces));
            Some(Stage {
                path: evidence.path(&steps, evidence.selection.whole())?,
                seconds: run.course.seconds(&traces),
            })
        };
        Self {
            stages: of_batch_job
                .unwrap_or(stages)
                .par_iter()
                .filter_map(measure)
                .collect(),
            changes,
            news,
            is_batch_job,
        }
    }
}

fn course_of<'a>(evidence: Evidence<'_>, census: &'a Census<'_>) -> Result<Course<'a>, Silence> {
    if evidence.selection.is_level() {
        return Err(Silence::NotAsked);
    }
    let traces: Vec<Trace<'_>> = census
        .traces()
        .filter(|trace| is_in_course(trace.activity))
        .collect();
    let tail = match evidence.selection.clock {
        Clock::Profiles(1) => return Err(Silence::NoTime),
        // Each profile of a series counts as a second.
        Clock::Profiles(_) => 1.0,
        Clock::Timestamps | Clock::SampleOrder => 0.0,
    };
    if traces.iter().map(|trace| trace.weight).sum::<f64>() < FEWEST_SAMPLES {
        return Err(Silence::TooFewSamples);
    }
    let course = Course::new(traces, tail);
    let has_time = course.active_seconds(&course.all()) > 0.0;
    has_time.then_some(course).ok_or(Silence::NoTime)
}
