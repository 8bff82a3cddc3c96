//! Puts the two recordings of a comparison on one call tree and one scale.
//!
//! `scale` picks a unit that both can be weighed in. `join` lays them end to end in one selection,
//! with matching functions merged, so that filters and analysis treat both alike. The [`Pair`]
//! holds each side's place in that selection, its total and its sampling noise. `unit` formats
//! amounts.

mod join;
mod scale;
mod unit;

use std::ops::Range;

use self::join::{Part, Stint};
use self::scale::Scale;
pub use self::unit::{Quantity, Unit};
use super::naming::Naming;
use super::refine::refine;
use super::{Clock, Counterparts, FrameKind, Recording, Sample, SampleOptions, Selection};
use crate::common::named::named_enum;
use crate::common::units;
use crate::error::{Error, Result};

/// If the durations differ by more than this factor, a warning suggests choosing `--per`.
const SIMILAR_LENGTHS: f64 = 1.1;
/// In standard errors: a difference of the totals that is smaller could be chance.
const CLEAR_OF_NOISE: f64 = 2.0;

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
    /// In seconds. Zero if unknown.
    pub length: f64,
    /// Converts sample weights to the pair's unit: 1 for totals, or 1 / `length` for rates.
    pub factor: f64,
    /// The total work, in the pair's unit.
    pub amount: f64,
    /// An amount's variance-to-mean ratio, for sampling noise. Zero for a trace, which is exact.
    grain: f64,
}

#[derive(Clone, Debug)]
pub struct Pair {
    pub sides: [Side; 2],
    pub unit: Unit,
    pub has_time: bool,
    /// Only one recording has thread frames, so a row of threads would separate equal stacks.
    pub threads_differ: bool,
}

const ORDINALS: [&str; 2] = ["first", "second"];

impl Pair {
    /// The samples of both recordings as one selection, after every filter. Its `pair` is set.
    pub fn select(
        recordings: [&Recording; 2],
        options: &SampleOptions,
        per: Option<Per>,
    ) -> Result<Selection<'static>> {
        let mut selections = select_both(recordings, options)?;
        let scale = Scale::common(&selections, options.weight)?;
        let grains = [BEFORE, AFTER].map(|side| scale.grain(side, &selections[side]));
        let samples = selections.iter().map(Selection::count).sum();
        selections.iter_mut().for_each(Selection::split_spans);
        let is_split = selections.iter().any(|side| side.unsplit_samples.is_some());
        let (mut joined, stints) = join(&selections, &scale)?;
        for warning in selections.iter().flat_map(|side| &side.warnings) {
            if !joined.warnings.contains(warning) {
                joined.warnings.push(warning.clone());
            }
        }
        joined.warnings.extend(scale.warning.clone());
        refine(&mut joined, options)?;

        let has_time = joined.recording.clock == Clock::Timestamps;
        let lengths = selections.each_ref().map(length_of);
        let has_lengths = !lengths.contains(&0.0);

        let is_rate = per == Some(Per::Second);
        if is_rate && !has_lengths {
            let problem =
                "--per second needs two recordings with timestamps or a length; give --per total";
            return Err(Error::Input(problem.into()));
        }
        if per.is_none() && has_lengths {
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
                grain: factor * grains[side],
            }
        };
        let pair = Self {
            threads_differ: threads_differ(&joined, stints),
            sides: [BEFORE, AFTER].map(side),
            unit: Unit {
                quantity: scale.quantity,
                is_rate,
            },
            has_time,
        };
        if pair.largest() == 0.0 {
            let problem = "both recordings are idle, so there is no work to compare";
            return Err(Error::NoSamples(problem.into()));
        }
        joined.unsplit_samples = (is_split || !has_time).then_some(samples);
        joined.pair = Some(pair);
        Ok(joined)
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

/// Selects from each recording. If their default events differ, one that both have is preferred.
fn select_both<'a>(
    recordings: [&'a Recording; 2],
    options: &SampleOptions,
) -> Result<[Selection<'a>; 2]> {
    let select = |side: usize, options: &SampleOptions| {
        Selection::new(recordings[side], options).map_err(|error| match error {
            Error::Options(_) => error,
            _ => Error::NoSamples(format!("the {} recording: {error}", ORDINALS[side])),
        })
    };
    let mut both = [select(BEFORE, options)?, select(AFTER, options)?];
    for (side, other) in [(BEFORE, AFTER), (AFTER, BEFORE)] {
        let name = &both[other].event.name;
        if options.event.is_none() && *name != both[side].event.name {
            let event = Some(name.clone());
            let same_event = SampleOptions {
                event,
                ..options.clone()
            };
            if let Ok(selection) = select(side, &same_event) {
                both[side] = selection;
            }
        }
    }
    Ok(both)
}

fn join(both: &[Selection<'_>; 2], scale: &Scale) -> Result<(Selection<'static>, [Stint; 2])> {
    let [before, after] = both;
    let (old, new) = rayon::join(
        || Naming::new(&before.recording),
        || Naming::new(&after.recording),
    );
    let counterparts = Counterparts::new(&new, after, &old, before);
    let weighers =
        [BEFORE, AFTER].map(|side| move |sample: &Sample| scale.weigh(side, &both[side], sample));
    let parts = [BEFORE, AFTER].map(|side| Part {
        selection: &both[side],
        weigh: &weighers[side],
    });
    Selection::join(parts, |frame| counterparts.of(frame))
}

/// In seconds. Zero if unknown.
fn length_of(selection: &Selection<'_>) -> f64 {
    match selection.recording.clock {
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
