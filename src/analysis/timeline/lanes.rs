//! What each thread is doing at each time: the data of a timeline that has a lane for each.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{BandId, MOST_BANDS, Phases};
use crate::analysis::Activity;
use crate::analysis::evidence::Evidence;
use crate::analysis::findings::Finding;
use crate::recording::naming::pool_name;
use crate::recording::{Clock, MeasureName, MeasureUnit};

/// More threads than this share a lane with their pool, and of more pools only the busiest are shown.
const MOST_LANES: usize = 6;
/// A thread with less than this part of the busiest one's work gets no lane.
const LEAST_WORK: f64 = 0.05;
/// Unless threads wait for each other, one needs this part. A launcher has less.
const LEAST_WORK_IN_A_JOB: f64 = 0.2;
const MOST_COLUMNS: usize = 200;
/// With fewer of a lane's samples in a column, its gaps would only be those between samples.
const SAMPLES_A_COLUMN: usize = 2;
/// How full a lane is is rounded to this many steps.
const STEPS: f64 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doing {
    /// What is measured, in one band or outside all: running, or in a recording of waits being blocked.
    Work(Option<BandId>),
    /// It has the lock that the others wait for.
    Holding,
}

#[derive(Clone, Debug)]
pub struct Stretch {
    pub seconds: Range<f64>,
    pub doing: Doing,
    /// The part of the lane's threads and of the time in which they do that.
    pub fullness: f64,
}

#[derive(Clone, Debug)]
pub struct Lane {
    pub name: String,
    pub stretches: Vec<Stretch>,
}

impl Lane {
    /// Empty unless several threads wait for each other, or share the stages of a job. Any others would
    /// only show stripes.
    pub fn all(evidence: Evidence<'_>, phases: &Phases, finding: Option<&Finding>) -> Vec<Self> {
        let stall = match finding {
            Some(Finding::Stall(stall)) => Some(stall),
            _ => None,
        };
        let do_wait = stall.is_some() || evidence.selection.measure_name() == MeasureName::Blocked;
        let selection = evidence.selection;
        let has_lanes = matches!(
            selection.measure_name(),
            MeasureName::Wall | MeasureName::Blocked
        ) && (do_wait || matches!(finding, Some(Finding::Stages(_))))
            && selection.clock == Clock::Timestamps
            && selection.duration() > 0.0
            && selection.measure().unit == MeasureUnit::Seconds;
        let groups = if has_lanes {
            groups(
                evidence,
                if do_wait {
                    LEAST_WORK
                } else {
                    LEAST_WORK_IN_A_JOB
                },
            )
        } else {
            Vec::new()
        };
        if groups
            .iter()
            .map(|(_, threads)| threads.len())
            .sum::<usize>()
            < 2
        {
            return Vec::new();
        }
        let lane = |(name, threads): (String, Vec<u32>)| Self {
            name,
            stretches: stretches(evidence, phases, &threads),
        };
        let mut lanes: Vec<Self> = groups.into_iter().map(lane).collect();
        if let Some((stall, holder)) = stall.and_then(|stall| Some((stall, stall.holder?))) {
            let holding = |seconds: &Range<f64>| Stretch {
                seconds: seconds.clone(),
                doing: Doing::Holding,
                fullness: 1.0,
            };
            let name = selection.recording.thread_label(holder).into_owned();
            lanes.retain(|lane| lane.name != name);
            lanes.insert(
                0,
                Self {
                    name,
                    stretches: stall.times.iter().map(holding).collect(),
                },
            );
        }
        lanes
    }
}

fn is_idle(activity: Option<Activity>) -> bool {
    matches!(activity, Some(Activity::Waiting | Activity::Idling))
}

/// The name and the threads of each lane, in the order of their names.
fn groups(evidence: Evidence<'_>, least_work: f64) -> Vec<(String, Vec<u32>)> {
    let selection = evidence.selection;
    let busy = selection
        .samples
        .iter()
        .filter(|sample| !is_idle(evidence.activity_of(sample)));
    let work = selection.work_by(busy, selection.recording.threads.len(), |sample| {
        sample.thread
    });
    let least = least_work * work.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let threads: Vec<u32> = (0..work.len() as u32)
        .filter(|&thread| work[thread as usize] >= least)
        .collect();
    let name = |thread: u32| selection.recording.thread_label(thread).into_owned();
    let mut groups: Vec<(String, Vec<u32>)> = threads
        .iter()
        .map(|&thread| (name(thread), vec![thread]))
        .collect();
    if groups.len() > MOST_LANES {
        let mut pools: BTreeMap<String, Vec<u32>> = BTreeMap::new();
        for thread in threads {
            pools
                .entry(pool_name(&name(thread)))
                .or_default()
                .push(thread);
        }
        let named = |(pool, threads): (String, Vec<u32>)| match threads[..] {
            [only] => (name(only), threads),
            _ => (format!("{pool} ×{}", threads.len()), threads),
        };
        groups = pools.into_iter().map(named).collect();
        let work_of = |threads: &[u32]| {
            threads
                .iter()
                .map(|&thread| work[thread as usize])
                .sum::<f64>()
        };
        groups.sort_by(|(_, a), (_, b)| work_of(b).total_cmp(&work_of(a)));
        groups.truncate(MOST_LANES);
    }
    groups.sort();
    groups
}

fn stretches(evidence: Evidence<'_>, phases: &Phases, threads: &[u32]) -> Vec<Stretch> {
    let selection = evidence.selection;
    let samples = || {
        selection
            .samples
            .iter()
            .filter(|sample| threads.binary_search(&sample.thread).is_ok())
    };
    let count = match selection.unsplit_samples {
        Some(_) => MOST_COLUMNS,
        None => (samples().count() / threads.len() / SAMPLES_A_COLUMN).clamp(1, MOST_COLUMNS),
    };
    let (start, step) = (
        selection.range_seconds().start,
        selection.duration() / count as f64,
    );
    let amount = |sample| selection.amount(sample);
    let mut columns = vec![[0.0; MOST_BANDS + 1]; count];
    for sample in samples().filter(|sample| !is_idle(evidence.activity_of(sample))) {
        let index = ((selection.seconds(sample.time) - start) / step) as usize;
        columns[index.min(count - 1)][phases.layer_of(sample.stack)] += amount(sample);
    }
    let rounded = |index: usize, steps: f64| {
        let seconds: f64 = columns.get(index).into_iter().flatten().sum();
        ((seconds / step / threads.len() as f64).min(1.0) * steps).round() / steps
    };
    let mut stretches: Vec<Stretch> = Vec::new();
    let mut previous = None;
    for (index, seconds_of) in columns.iter().enumerate() {
        // The column in which a full stretch begins or ends would make its edge ragged.
        let is_edge = [index.wrapping_sub(1), index + 1]
            .into_iter()
            .any(|next| rounded(next, STEPS) == 1.0);
        let fullness = rounded(
            index,
            if is_edge && threads.len() == 1 {
                1.0
            } else {
                STEPS
            },
        );
        let band = (0..=MOST_BANDS).max_by(|&a, &b| seconds_of[a].total_cmp(&seconds_of[b]));
        let doing = Doing::Work(
            band.filter(|&band| band < MOST_BANDS)
                .map(|band| band as BandId),
        );
        let seconds = start + index as f64 * step..start + (index + 1) as f64 * step;
        match stretches.last_mut() {
            _ if fullness == 0.0 => {}
            Some(last) if previous == Some((doing, fullness)) => last.seconds.end = seconds.end,
            _ => stretches.push(Stretch {
                seconds,
                doing,
                fullness,
            }),
        }
        previous = Some((doing, fullness));
    }
    stretches
}
