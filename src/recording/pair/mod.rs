//! Puts the runs on the two sides of a comparison on one call tree and one scale.
//!
//! `quantity` picks a unit that both can be weighed in. `join` lays them end to end in one selection,
//! with matching functions merged, so that filters and analysis treat both alike. The [`Pair`]
//! holds each side's place in that selection, its mean run's total and its sampling noise. `spread`
//! weighs a difference against the spread between runs, and `yardstick` formats amounts.

mod join;
mod quantity;
pub mod spread;
mod yardstick;

use std::ops::Range;

use rayon::prelude::*;

use self::join::{Part, Stint};
use self::spread::Runs;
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

/// Runs that are busy for less than this part of their time wait for work as a
/// service does. A job keeps a thread busy until it ends.
const BUSY: f64 = 0.6;
/// If the durations of services differ by more than this factor, a warning suggests choosing `--per`.
const SIMILAR_LENGTHS: f64 = 1.1;
/// In standard errors: a difference of the totals that is smaller could be chance.
const CLEAR_OF_NOISE: f64 = 2.0;

/// In a ratio of exact amounts, this part of the larger stands for an amount of zero.
const AS_GOOD_AS_NONE: f64 = 1e-6;

/// Indices into the two-element arrays that hold a value for each recording.
pub const BEFORE: usize = 0;
pub const AFTER: usize = 1;

named_enum! {
    /// What a comparison compares.
    Per {
        /// All the work of each recording, which suits a job that ran to its end.
        Total = "total",
        /// The work in a second, which suits a service.
        Second = "second",
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Side {
    pub stint: Stint,
    /// Of the mean run, in seconds. Zero if unknown.
    pub length: f64,
    /// Converts sample weights to the pair's unit: 1 for totals, or 1 / `length` for rates.
    pub factor: f64,
    /// The total work, in the pair's unit.
    pub amount: f64,
    /// What one sample adds to the mean run. Zero if amounts are exact, or the files do not say.
    pub grain: f64,
}

#[derive(Clone, Debug)]
pub struct Pair {
    pub sides: [Side; 2],
    /// Each run's total, in the pair's unit.
    pub totals: [Vec<f64>; 2],

    pub unit: Yardstick,
    pub has_time: bool,
    /// Only one recording has thread frames, so a row of threads would separate equal stacks.
    pub threads_differ: bool,
}

const ORDINALS: [&str; 2] = ["first", "second"];

impl Pair {
    /// The samples of all runs as one selection, after every filter. Its `pair` is set.
    pub fn select(
        recordings: [&[&Recording]; 2],
        options: &SampleOptions,
        per: Option<Per>,
    ) -> Result<Selection<'static>> {
        let counts = recordings.map(<[_]>::len);
        if counts.contains(&0) {
            return Err(Error::Options(
                "a comparison needs a run on each side".into(),
            ));
        }
        let indices = [
            0..counts[BEFORE],
            counts[BEFORE]..counts[BEFORE] + counts[AFTER],
        ];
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

        let of_runs: Vec<f64> = runs.iter().map(length_of).collect();
        let is_rate = per == Some(Per::Second);
        if is_rate && of_runs.contains(&0.0) {
            let problem =
                "--per second needs two recordings with timestamps or a length; give --per total";
            return Err(Error::Input(problem.into()));
        }
        let mean = |values: &[f64], side: usize| {
            values[indices[side].clone()].iter().sum::<f64>() / counts[side] as f64
        };
        let lengths = [BEFORE, AFTER].map(|side| {
            if of_runs.contains(&0.0) {
                0.0
            } else {
                mean(&of_runs, side)
            }
        });

        // A side is drawn as its mean run. For rates, each run is first stretched to the mean length.
        let part_of_mean = |run: usize| {
            let side = usize::from(run >= counts[BEFORE]);
            let stretch = if is_rate {
                lengths[side] / of_runs[run]
            } else {
                1.0
            };
            stretch / counts[side] as f64
        };
        let parts = parts(&runs, part_of_mean);
        let (mut joined, stints) = Selection::join(indices.clone().map(|side| &parts[side]))?;
        for warning in runs.iter().flat_map(|run| &run.warnings) {
            if !joined.warnings.contains(warning) {
                joined.warnings.push(warning.clone());
            }
        }
        joined.warnings.extend(warnings);
        refine(&mut joined, options)?;
        if per.is_none() && runs.iter().all(looks_like_service) {
            joined.warnings.extend(hint_about(lengths));
        }

        let side = |side: usize| {
            let factor = if is_rate { 1.0 / lengths[side] } else { 1.0 };
            let part = joined.part(stints[side]);
            let work = part.samples.iter().map(|sample| part.work(sample));
            Side {
                stint: stints[side],
                length: lengths[side],
                factor,
                amount: factor * work.fold(0.0, |sum, work| sum + work),
                grain: factor * mean(&grains, side) / counts[side] as f64,
            }
        };
        let has_time = joined.clock == Clock::Timestamps;
        let mut pair = Self {
            threads_differ: threads_differ(&joined, stints),
            sides: [BEFORE, AFTER].map(side),
            totals: counts.map(|count| vec![0.0; count]),
            unit: Yardstick {
                is_java_only: quantity == Quantity::CpuTime
                    && runs.iter().all(|run| run.meaning.is_java_only),
                quantity,
                is_rate,
            },
            has_time,
        };
        pair.totals = pair.amounts_by_run(&joined, |_| true);
        if pair.largest() == 0.0 {
            let problem = "both recordings are idle, so there is no work to compare";
            return Err(Error::NoSamples(problem.into()));
        }
        joined.unsplit_samples = Some(samples);
        joined.pair = Some(pair);
        Ok(joined)
    }

    /// How many runs each side has.
    pub fn runs(&self) -> [usize; 2] {
        self.totals.each_ref().map(Vec::len)
    }

    /// Each run's work in the stacks that are counted, in the pair's unit.
    pub fn amounts_by_run(
        &self,
        joined: &Selection<'_>,
        is_counted: impl Fn(StackId) -> bool,
    ) -> [Vec<f64>; 2] {
        [BEFORE, AFTER].map(|side| {
            let mut amounts = vec![0.0; self.totals[side].len()];
            let factor = self.sides[side].factor * amounts.len() as f64;
            let part = joined.part(self.sides[side].stint);
            for sample in part
                .samples
                .iter()
                .filter(|sample| is_counted(sample.stack))
            {
                amounts[joined.recording.run_of(sample)] += factor * part.work(sample);
            }
            amounts
        })
    }

    /// The interval of the relative change of these amounts. `None` unless both sides have several runs.
    pub fn interval_of(&self, amounts: &[Vec<f64>; 2], risk: f64) -> Option<Range<f64>> {
        let runs = |side: usize| {
            let grain = self.sides[side].grain;
            // A run without a sample had under one sample's worth.
            let half_a_sample = grain * amounts[side].len() as f64 / 2.0;
            let largest = amounts
                .iter()
                .flatten()
                .fold(f64::MIN_POSITIVE, |a, &b| a.max(b));
            let least = half_a_sample
                .min(largest / 2.0)
                .max(AS_GOOD_AS_NONE * largest);
            Runs::of(&amounts[side], grain, least)
        };
        let mut interval = spread::interval([runs(BEFORE)?, runs(AFTER)?], risk);
        if amounts[AFTER].iter().all(|&amount| amount == 0.0) {
            interval.start = -1.0;
        }
        Some(interval)
    }

    /// The 95% interval of the total's relative change, if both sides have several runs.
    pub fn interval(&self) -> Option<Range<f64>> {
        self.interval_of(&self.totals, spread::RISK)
    }

    pub fn amounts(&self) -> [f64; 2] {
        self.sides.map(|side| side.amount)
    }

    /// The amount that fills a graph's width.
    pub fn largest(&self) -> f64 {
        self.sides[BEFORE].amount.max(self.sides[AFTER].amount)
    }

    pub fn lengths(&self) -> [f64; 2] {
        self.sides.map(|side| side.length)
    }

    /// The range of seconds that spans both recordings.
    pub fn seconds(&self) -> Range<f64> {
        let [before, after] = self.sides.map(|side| side.stint.seconds());
        before.start.min(after.start)..before.end.max(after.end)
    }

    /// Whether both recordings have timestamps and a duration, so that they can play side by side.
    pub fn can_play(&self) -> bool {
        self.has_time && !self.lengths().contains(&0.0)
    }

    /// One side's samples over the range that spans both sides, so that their windows line up.
    pub fn on_clock<'a>(&self, joined: &'a Selection<'_>, side: usize) -> Selection<'a> {
        let Range { start, end } = self.seconds();
        let mut part = joined.part(self.sides[side].stint);
        part.range = (part.time_at(start), part.time_at(end));
        part
    }

    pub fn write(&self, amount: f64) -> String {
        self.unit.write(amount, self.largest())
    }

    /// `−38%`, or `×12` where a percentage would be hard to read.
    pub fn write_change(&self) -> String {
        const LARGEST_PERCENTAGE: f64 = 4.0;
        /// A change within this of 0% or −100% gets a decimal, lest it round to exactly that.
        const FINE: f64 = 0.01;
        let change = relative_change(self.amounts());
        let is_fine = change.abs() < FINE || (f64::MIN_POSITIVE..FINE).contains(&(1.0 + change));
        let percentage = format!("{:.*}%", usize::from(is_fine), change.abs() * 100.0);
        match change {
            f64::INFINITY => "all new".into(),
            LARGEST_PERCENTAGE.. => units::factor(1.0 + change),
            ..0.0 => format!("−{percentage}"),
            _ => format!("+{percentage}"),
        }
    }

    /// The standard error of the difference between two amounts.
    pub fn noise(&self, [before, after]: [f64; 2]) -> f64 {
        (self.sides[BEFORE].grain * before + self.sides[AFTER].grain * after).sqrt()
    }

    pub fn is_within_noise(&self) -> bool {
        let [before, after] = self.amounts();
        (after - before).abs() <= CLEAR_OF_NOISE * self.noise([before, after])
    }
}

/// The change as a fraction of `before`. Infinite if only `before` is zero.
pub fn relative_change([before, after]: [f64; 2]) -> f64 {
    if before == after {
        0.0
    } else {
        after / before - 1.0
    }
}

/// Selects from each run, those before first. If their default events differ, one that all have is
/// preferred.
fn select_all<'a>(
    recordings: [&[&'a Recording]; 2],
    options: &SampleOptions,
) -> Result<Vec<Selection<'a>>> {
    let select = |options: &SampleOptions| -> Result<Vec<Selection<'a>>> {
        let mut runs = Vec::new();
        for (side, recordings) in recordings.iter().enumerate() {
            for (number, recording) in (1..).zip(*recordings) {
                let which = match recordings.len() {
                    1 => format!("the {} recording", ORDINALS[side]),
                    _ => format!("run {number} of the {} side", ORDINALS[side]),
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

fn parts<'a>(runs: &'a [Selection<'a>], part_of_mean: impl Fn(usize) -> f64) -> Vec<Part<'a>> {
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
        let factor = part_of_mean(index);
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

fn threads_differ(joined: &Selection<'_>, stints: [Stint; 2]) -> bool {
    let recording = &joined.recording;
    let is_thread = |frame| recording.frames.kind(frame) == FrameKind::Thread;
    let has_thread = recording.stacks.containing(is_thread);
    let is_in_thread = |sample: &Sample| has_thread[sample.stack as usize];
    let [before, after] = stints.map(|stint| joined.part(stint).samples.iter().any(is_in_thread));
    before != after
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
