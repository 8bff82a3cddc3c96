//! Puts the runs of a comparison's versions on one call tree and one scale.
//!
//! `quantity` picks a unit that all can be weighed in. `join` lays them end to end in one selection,
//! with matching functions merged, so that filters and analysis treat all alike. [`Versions`]
//! holds each one's place in that selection, its mean run's total and its sampling noise. A [`Pair`] is
//! two of them, and `spread` weighs their difference against the spread between runs. `yardstick` formats amounts.

mod join;
mod pair;
mod quantity;
pub mod spread;
mod yardstick;

use std::ops::Range;

use rayon::prelude::*;

use self::join::{Part, Stint};
pub use self::pair::{AFTER, BEFORE, Pair, relative_change};
pub use self::yardstick::{Notation, Quantity, Yardstick};
use super::naming::Naming;
use super::refine::refine;
use super::{
    Clock, Counterparts, FrameKind, MeasureUnit, Recording, Sample, SampleOptions, Selection,
    StackId,
};
use crate::common::named::named_enum;
use crate::common::units;
use crate::error::{Error, Result};
use crate::limits;

/// Runs that are busy for less than this part of their time wait for work as a
/// service does. A job keeps a thread busy until it ends.
const BUSY: f64 = 0.6;
/// If the durations of services differ by more than this factor, a warning suggests choosing `--per`.
const SIMILAR_LENGTHS: f64 = 1.1;

named_enum! {
    /// What a comparison compares.
    Per {
        /// All the work of each recording, which suits a job that ran to its end.
        Total = "total",
        /// The work in a second, which suits a service.
        Second = "second",
    }
}

/// One version's mean run. Amounts are in the comparison's unit.
#[derive(Clone, Copy, Debug)]
pub struct Side {
    pub stint: Stint,
    pub runs: usize,
    /// In seconds. Zero if unknown.
    pub length: f64,
    /// Converts sample weights to amounts: 1 for totals, or 1 / `length` for rates.
    pub factor: f64,
    /// The total work.
    pub amount: f64,
    /// What one sample adds. Zero if amounts are exact, or the files do not say.
    pub grain: f64,
}

impl Side {
    fn amounts_by_run(
        &self,
        joined: &Selection<'_>,
        is_counted: impl Fn(StackId) -> bool,
    ) -> Vec<f64> {
        let mut amounts = vec![0.0; self.runs];
        let factor = self.factor * self.runs as f64;
        let part = joined.part(self.stint);
        for sample in part
            .samples
            .iter()
            .filter(|sample| is_counted(sample.stack))
        {
            amounts[joined.recording.run_of(sample)] += factor * part.work(sample);
        }
        amounts
    }
}

#[derive(Clone, Debug)]
pub struct Versions {
    /// Two or more, the oldest first.
    pub sides: Vec<Side>,
    /// For each of those, each run's total.
    pub totals: Vec<Vec<f64>>,
    pub unit: Yardstick,
    pub has_time: bool,
    /// Only some have thread frames, so a row of threads would separate equal stacks.
    pub threads_differ: bool,
}

/// Refuses too few versions or too many, and one without a run. `runs` has each version's count.
pub fn check_counts(runs: &[usize]) -> Result<()> {
    if runs.len() > limits::VERSIONS {
        return Err(Error::Options(format!(
            "{} versions pass a comparison's limit of {}; leave some out, or make two figures",
            runs.len(),
            limits::VERSIONS
        )));
    }
    if runs.len() < 2 || runs.contains(&0) {
        let problem = "a comparison needs two versions or more, and a run on each side";
        return Err(Error::Options(problem.into()));
    }
    Ok(())
}

impl Versions {
    /// The samples of all runs as one selection, after every filter. Its `versions` is set.
    pub fn select(
        recordings: &[&[&Recording]],
        options: &SampleOptions,
        per: Option<Per>,
    ) -> Result<Selection<'static>> {
        let counts: Vec<usize> = recordings.iter().map(|runs| runs.len()).collect();
        check_counts(&counts)?;
        let each = || 0..counts.len();
        let runs_of = |version: usize| {
            let first = counts[..version].iter().sum::<usize>();
            first..first + counts[version]
        };
        let mut runs = select_all(recordings, options)?;
        for run in runs.iter_mut().filter(|run| run.is_level()) {
            run.samples = run.whole().to_vec().into();
        }
        let mut warnings = Vec::new();
        let quantity = quantity::share(&mut runs, options.weight, &mut warnings)?;
        let grain = |run: &Selection<'_>| run.grain().unwrap_or(0.0) * run.scale.factor;
        let grains: Vec<f64> = runs.iter().map(grain).collect();
        let samples = runs.iter().map(Selection::count).sum();
        runs.iter_mut().for_each(Selection::split_spans);

        let mut of_runs: Vec<f64> = runs.iter().map(length_of).collect();
        let is_rate = per == Some(Per::Second);
        if of_runs.contains(&0.0) {
            if is_rate {
                let problem =
                    "--per second needs recordings with timestamps or a length; give --per total";
                return Err(Error::Input(problem.into()));
            }
            of_runs.fill(0.0);
        }
        let mean = |values: &[f64], version: usize| {
            values[runs_of(version)].iter().sum::<f64>() / counts[version] as f64
        };
        let lengths: Vec<f64> = each().map(|version| mean(&of_runs, version)).collect();

        // A version is drawn as its mean run. For rates, each run is first stretched to the mean length.
        let part_of_mean = |version: usize, run: usize| {
            let stretch = if is_rate {
                lengths[version] / of_runs[run]
            } else {
                1.0
            };
            stretch / counts[version] as f64
        };
        let factors: Vec<f64> = each()
            .flat_map(|version| runs_of(version).map(move |run| part_of_mean(version, run)))
            .collect();
        let parts = parts(&runs, &factors);
        let by_version = Vec::from_iter(each().map(|version| &parts[runs_of(version)]));
        let (mut joined, stints) = Selection::join(&by_version)?;
        for warning in runs.iter().flat_map(|run| &run.warnings) {
            if !joined.warnings.contains(warning) {
                joined.warnings.push(warning.clone());
            }
        }
        joined.warnings.extend(warnings);
        refine(&mut joined, options)?;
        if per.is_none() && runs.iter().all(looks_like_service) {
            joined
                .warnings
                .extend(hint_about([lengths[0], lengths[lengths.len() - 1]]));
        }

        let side = |version: usize| {
            let factor = if is_rate { 1.0 / lengths[version] } else { 1.0 };
            let part = joined.part(stints[version]);
            let work = part.samples.iter().map(|sample| part.work(sample));
            Side {
                stint: stints[version],
                runs: counts[version],
                length: lengths[version],
                factor,
                amount: factor * work.fold(0.0, |sum, work| sum + work),
                grain: factor * mean(&grains, version) / counts[version] as f64,
            }
        };
        let sides: Vec<Side> = each().map(side).collect();
        let largest = sides.iter().map(|side| side.amount).fold(0.0, f64::max);
        if largest == 0.0 {
            let problem = "the recordings are idle, so there is no work to compare";
            return Err(Error::NoSamples(problem.into()));
        }
        joined.versions = Some(Self {
            threads_differ: threads_differ(&joined, &stints),
            totals: sides
                .iter()
                .map(|side| side.amounts_by_run(&joined, |_| true))
                .collect(),
            unit: Yardstick {
                is_java_only: quantity == Quantity::CpuTime
                    && runs.iter().all(|run| run.meaning.is_java_only),
                quantity,
                is_rate,
                largest,
                is_of_series: sides.len() > 2,
            },
            has_time: joined.clock == Clock::Timestamps,
            sides,
        });
        joined.unsplit_samples = Some(samples);
        Ok(joined)
    }

    /// The index of the newest.
    pub fn last(&self) -> usize {
        self.sides.len() - 1
    }

    /// Whether there are more than a before and an after.
    pub fn is_series(&self) -> bool {
        self.unit.is_of_series
    }

    pub fn pair(&self, versions: [usize; 2]) -> Pair {
        Pair {
            sides: versions.map(|version| self.sides[version]),
            totals: versions.map(|version| self.totals[version].clone()),
            unit: self.unit.clone(),
        }
    }

    /// A version's total, as a part of the graph's width.
    pub fn width(&self, version: usize) -> f64 {
        self.sides[version].amount / self.unit.largest
    }

    /// The range of seconds that spans all recordings.
    pub fn seconds(&self) -> Range<f64> {
        let each = self.sides.iter().map(|side| side.stint.seconds());
        each.fold(f64::MAX..f64::MIN, |all, one| {
            all.start.min(one.start)..all.end.max(one.end)
        })
    }

    /// Whether all recordings have timestamps and a duration, so that they can play side by side.
    pub fn can_play(&self) -> bool {
        self.has_time && self.sides.iter().all(|side| side.length > 0.0)
    }

    /// One version's samples over the range that spans them all, so that their windows line up.
    pub fn on_clock<'a>(&self, joined: &'a Selection<'_>, version: usize) -> Selection<'a> {
        let Range { start, end } = self.seconds();
        let mut part = joined.part(self.sides[version].stint);
        part.range = (part.time_at(start), part.time_at(end));
        part
    }
}

/// Selects from each run, the oldest version's first. If their default events differ, one that all have is
/// preferred.
fn select_all<'a>(
    recordings: &[&[&'a Recording]],
    options: &SampleOptions,
) -> Result<Vec<Selection<'a>>> {
    const ORDINALS: [&str; limits::VERSIONS] = [
        "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth",
        "tenth", "eleventh", "twelfth",
    ];
    let select = |options: &SampleOptions| -> Result<Vec<Selection<'a>>> {
        let mut runs = Vec::new();
        for (ordinal, recordings) in ORDINALS.into_iter().zip(recordings) {
            for (number, recording) in (1..).zip(*recordings) {
                let which = match recordings.len() {
                    1 => format!("the {ordinal} recording"),
                    _ => format!("run {number} of the {ordinal} side"),
                };
                runs.push(
                    Selection::new(recording, options).map_err(|error| match error {
                        Error::Options(_) => error,
                        _ => Error::NoSamples(format!("{which}: {error}")),
                    })?,
                );
            }
        }
        Ok(runs)
    };
    let runs = select(options)?;
    let [first, last] = [&runs[0], &runs[runs.len() - 1]].map(|run| run.event.name.clone());
    if options.event.is_some() || runs.iter().all(|run| run.event.name == last) {
        return Ok(runs);
    }
    let with_event = |name: String| {
        select(&SampleOptions {
            event: Some(name),
            ..options.clone()
        })
        .ok()
    };
    Ok([last, first]
        .into_iter()
        .find_map(with_event)
        .unwrap_or(runs))
}

/// `factors` has each run's part of its version's mean run.
fn parts<'a>(runs: &'a [Selection<'a>], factors: &[f64]) -> Vec<Part<'a>> {
    let last = &runs[runs.len() - 1];
    let names = Naming::new(&last.recording);
    let counterparts_of = |run: &Selection<'_>| {
        let its = Naming::new(&run.recording);
        let counterparts = Counterparts::new(&names, last, &its, run);
        its.frames().map(|frame| counterparts.of(frame)).collect()
    };
    let mut counterparts: Vec<_> = runs[..runs.len() - 1]
        .par_iter()
        .map(counterparts_of)
        .collect();
    counterparts.push(Vec::new());
    let part = |(index, (selection, counterparts)): (usize, (&'a Selection<'a>, _))| {
        let factor = factors[index];
        let weigh = Box::new(move |sample: &Sample| {
            factor * selection.weight(sample) * selection.scale.factor
        });
        Part {
            selection,
            weigh,
            counterparts,
        }
    };
    runs.iter()
        .zip(counterparts)
        .enumerate()
        .map(part)
        .collect()
}

fn looks_like_service(run: &Selection<'_>) -> bool {
    let measure = run.measure();
    measure.unit == MeasureUnit::Seconds && measure.total < BUSY * length_of(run)
}

/// In seconds. Zero if unknown.
fn length_of(selection: &Selection<'_>) -> f64 {
    match selection.clock {
        Clock::Timestamps => selection.duration(),
        _ => selection.recording.profile_seconds.unwrap_or(0.0),
    }
}

fn threads_differ(joined: &Selection<'_>, stints: &[Stint]) -> bool {
    let recording = &joined.recording;
    let is_thread = |frame| recording.frames.kind(frame) == FrameKind::Thread;
    let has_thread = recording.stacks.containing(is_thread);
    let is_in_thread = |sample: &Sample| has_thread[sample.stack as usize];
    let has_threads = |&stint: &Stint| joined.part(stint).samples.iter().any(is_in_thread);
    stints.iter().any(has_threads) != stints.iter().all(has_threads)
}

fn hint_about([before, after]: [f64; 2]) -> Option<String> {
    let longest = before.max(after);
    (longest > SIMILAR_LENGTHS * before.min(after)).then(|| {
        format!(
            "the recordings last {} and {}, and their totals are compared, which suits a job \
             that ran to its end; for a service give --per second, or else --per total",
            units::seconds(before, longest),
            units::seconds(after, longest)
        )
    })
}
