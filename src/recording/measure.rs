//! What a selection's samples measure. Every noun, axis and total in the output follows from this.

use super::select::Narrowing;
use super::{Clock, Evidence, NANOS, Sample, Selection, Time, Unit};
use crate::common::named::named_enum;
use crate::common::units;

named_enum! {
    /// What was measured.
    MeasureName {
        /// Time on a CPU.
        Cpu = "cpu",
        /// Time on the clock, without the time in which the program was idle.
        Wall = "wall",
        /// Memory that was allocated, whether or not it was freed again.
        Allocated = "allocated",
        /// Memory that was in use.
        Live = "live",
        /// Time in which threads were blocked.
        Blocked = "blocked",
        /// Samples or events of any other kind.
        Count = "count",
    }
}

impl MeasureName {
    /// Whether the measure is work that the program does at some rate. Waits and memory in use are not, so they have no stages.
    pub(crate) fn has_rate(self) -> bool {
        !matches!(self, Self::Blocked | Self::Live)
    }
}

named_enum! {
    /// The unit of a [`Measure`]'s total.
    MeasureUnit {
        /// Seconds, added up over all threads.
        Seconds = "seconds",
        /// Bytes.
        Bytes = "bytes",
        /// Samples or other things, also for a time whose sampling rate the recording does not give.
        Count = "count",
    }
}

/// What a recording measures, and how much of it there is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Measure {
    /// What was measured.
    pub name: MeasureName,
    /// The unit of `total`.
    pub unit: MeasureUnit,
    /// The sum over the samples that passed the filters. For live memory, the last level.
    pub total: f64,
}

/// Time within this fraction of another is the same, for the sake of a whole percentage.
const NEGLIGIBLE_TIME: f64 = 0.02;

impl Measure {
    /// An amount in its unit: `3.7 s`, `120 MB` or `5,273`.
    pub(crate) fn write(&self, amount: f64) -> String {
        match self.unit {
            MeasureUnit::Seconds => units::duration(amount),
            MeasureUnit::Bytes => units::bytes(amount),
            MeasureUnit::Count => units::count(amount.round()),
        }
    }
}

impl Selection<'_> {
    pub fn measure_name(&self) -> MeasureName {
        self.meaning.measure
    }

    pub fn measure(&self) -> Measure {
        let name = self.measure_name();
        let (unit, total) = match self.heap().last() {
            Some(&(_, bytes)) => (MeasureUnit::Bytes, bytes),
            None => (self.scale.unit, self.amount_in(self.whole())),
        };
        Measure { name, unit, total }
    }

    /// A sample's work in the measure's unit.
    pub fn amount(&self, sample: &Sample) -> f64 {
        self.work(sample) * self.scale.factor
    }

    pub fn amount_in(&self, samples: &[Sample]) -> f64 {
        let work = samples.iter().fold(0.0, |sum, one| sum + self.work(one));
        work * self.scale.factor
    }

    /// What was measured, as it follows "60% of".
    pub fn noun(&self) -> String {
        let noun = self.noun_of_all();
        match self.narrowing {
            Narrowing::ByName => format!("the selected {}", noun.trim_start_matches("the ")),
            Narrowing::None | Narrowing::ByTime => noun,
        }
    }

    fn noun_of_all(&self) -> String {
        let noun = match (self.measure_name(), &self.meaning.unit) {
            (MeasureName::Cpu, _) => "CPU time",
            (MeasureName::Wall, _) if self.leaves_time_out() => "the busy time",
            (MeasureName::Wall, _) => "the time",
            (MeasureName::Allocated, _) => "the bytes allocated",
            (MeasureName::Live, _) if self.is_of_survivors() => "the sampled survivors",
            (MeasureName::Live, _) => "live memory",
            (MeasureName::Blocked, _) => "the time blocked",
            (MeasureName::Count, Unit::Things(things)) => return format!("the {things}"),
            (MeasureName::Count, _) if self.meaning.evidence == Evidence::Unknown => "the profile",
            (MeasureName::Count, _) => "the samples",
        };
        noun.into()
    }

    /// Whether some of the time on the clock is not drawn, because it was idle or has no samples.
    pub fn leaves_time_out(&self) -> bool {
        let weights = self.samples.iter().map(|sample| self.weight(sample));
        let sampled = weights.sum::<f64>() * self.scale.factor;
        let all = sampled.max(self.seconds_on_the_clock().unwrap_or(0.0));
        self.amount_in(&self.samples) < (1.0 - NEGLIGIBLE_TIME) * all
    }

    /// Whether the work is the whole run's time on the clock: no more, and no less.
    pub fn is_the_run(&self) -> bool {
        let is_as_long =
            |run: f64| (self.amount_in(&self.samples) / run - 1.0).abs() <= NEGLIGIBLE_TIME;
        self.measure_name() == MeasureName::Wall
            && self.narrowing == Narrowing::None
            && !self.leaves_time_out()
            && self.seconds_on_the_clock().is_some_and(is_as_long)
    }

    /// How long the chosen part of the run lasted, idle ends included, if work is in seconds too.
    fn seconds_on_the_clock(&self) -> Option<f64> {
        let (first, last) = match self.recording.extent {
            Some(extent) if self.narrowing == Narrowing::None => extent,
            _ => self.range,
        };
        let is_comparable =
            self.clock == Clock::Timestamps && self.scale.unit == MeasureUnit::Seconds;
        is_comparable.then(|| (last - first) as f64 / NANOS)
    }

    /// How much there is: `937 samples` if each has its own time, and else the total in words.
    pub fn size_in_words(&self) -> String {
        let has_rows =
            matches!(self.meaning.time, Time::Instant | Time::Order) && self.counts_samples();
        match self.samples_taken(&self.samples).filter(|_| has_rows) {
            Some(samples) => units::counted(samples.round(), "sample"),
            None => self.total_in_words(),
        }
    }

    /// The total in words: `15.0 s of CPU time`, `991 MB allocated` or `1,204 cache misses`.
    pub fn total_in_words(&self) -> String {
        let measure = self.measure();
        let total = measure.write(measure.total);
        let taken = self.samples_taken(self.whole());
        match (measure.name, measure.unit, &self.meaning.unit) {
            (MeasureName::Cpu, MeasureUnit::Seconds, _) => format!("{total} of CPU time"),
            (MeasureName::Live, MeasureUnit::Bytes, _) => format!("{total} in use"),
            (MeasureName::Wall, MeasureUnit::Seconds, _) if self.leaves_time_out() => {
                format!("{total} of busy time")
            }
            (MeasureName::Wall, MeasureUnit::Seconds, _) => format!("{total} on the clock"),
            (name, MeasureUnit::Seconds | MeasureUnit::Bytes, _) => format!("{total} {name}"),
            (.., Unit::Things(things)) => format!("{total} {things}"),
            _ => match taken {
                Some(samples) => units::counted(samples.round(), "sample"),
                None => format!("a total weight of {total}"),
            },
        }
    }
}
