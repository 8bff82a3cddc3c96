//! What a selection's samples measure. Every noun, axis and total in the output follows from this.

use super::scale::V8_FORMATS;
use super::{Event, NANOS, NANOS_A_MICRO, OFF_CPU, Sample, Selection, Values};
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

named_enum! {
    /// The unit of a [`Measure`]'s total.
    MeasureUnit {
        /// Seconds, added up over all threads.
        Seconds = "seconds",
        /// Bytes.
        Bytes = "bytes",
        /// Samples, also for a time whose sampling rate the recording does not give.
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

/// These sample a thread whether or not it is on a CPU, whatever they call the event.
const WALL_FORMATS: [&str; 5] = [
    "cpuprofile",
    "chrome-trace",
    "trace-event",
    "jstack",
    "macos-sample",
];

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

impl Event {
    pub fn measure_name(&self) -> MeasureName {
        match self.short_name() {
            "delay" | "lock" | "park" | OFF_CPU => MeasureName::Blocked,
            "wall" | "time" => MeasureName::Wall,
            "live" | "inuse_space" => MeasureName::Live,
            "alloc" | "alloc-tlab" | "alloc_space" | "alloc_size" | "malloc" | "bytes"
            | "space" => MeasureName::Allocated,
            _ if self.is_cpu_time() => MeasureName::Cpu,
            _ => MeasureName::Count,
        }
    }
}

impl Selection<'_> {
    pub fn measure_name(&self) -> MeasureName {
        let is_wall = WALL_FORMATS.contains(&self.recording.format);
        match self.event.measure_name() {
            MeasureName::Cpu | MeasureName::Count if is_wall => MeasureName::Wall,
            _ if self.is_of_survivors() => MeasureName::Live,
            // With `--weight count`, an amount is no longer what is drawn.
            MeasureName::Allocated | MeasureName::Live | MeasureName::Blocked if !self.by_value => {
                MeasureName::Count
            }
            name => name,
        }
    }

    /// What was measured, as it follows "60% of".
    pub fn noun(&self) -> &'static str {
        /// With this share of idle samples, which are not drawn, "the time" would overstate a share.
        const NOTABLY_IDLE: f64 = 0.05;
        let is_partly_idle = || {
            let sum = |of: &dyn Fn(&Sample) -> f64| self.samples.iter().map(of).sum::<f64>();
            sum(&|sample| self.work(sample))
                < (1.0 - NOTABLY_IDLE) * sum(&|sample| self.weight(sample))
        };
        match self.measure_name() {
            MeasureName::Cpu => "CPU time",
            MeasureName::Wall if is_partly_idle() => "the busy time",
            MeasureName::Wall => "the time",
            MeasureName::Allocated => "the bytes allocated",
            MeasureName::Live if self.is_of_survivors() => "the sampled survivors",
            MeasureName::Live => "live memory",
            MeasureName::Blocked => "the time blocked",
            MeasureName::Count => "the samples",
        }
    }

    pub fn measure(&self) -> Measure {
        let name = self.measure_name();
        let (unit, _) = self.unit();
        if let Some(&(_, total)) = self.heap().last() {
            let unit = MeasureUnit::Bytes;
            return Measure { name, unit, total };
        }
        let amount = self.amounts();
        let total = self
            .whole()
            .iter()
            .fold(0.0, |sum, sample| sum + amount(sample));
        Measure { name, unit, total }
    }

    /// A function that gives a sample's work in the measure's unit.
    pub fn amounts(&self) -> impl Fn(&Sample) -> f64 {
        let (_, factor) = self.unit();
        // V8 samples at an uneven rate, but says how many microseconds each sample stands for.
        let is_v8 = V8_FORMATS.contains(&self.recording.format);
        move |sample| match self.work(sample) {
            work if is_v8 && work > 0.0 => sample.value * NANOS_A_MICRO as f64 / NANOS,
            work => work * factor,
        }
    }

    /// The measure's unit, and how much of it one unit of work is.
    pub fn unit(&self) -> (MeasureUnit, f64) {
        let of_spans = match self.event.values {
            Values::Span(nanos) if self.by_value => Some(nanos as f64 / NANOS),
            _ => None,
        };
        let seconds = match self.measure_name() {
            MeasureName::Live if self.event.values == Values::Period => None,
            MeasureName::Allocated | MeasureName::Live => return (MeasureUnit::Bytes, 1.0),
            MeasureName::Blocked => {
                of_spans.or((self.event.values == Values::Amount).then_some(1.0 / NANOS))
            }
            MeasureName::Cpu | MeasureName::Wall => self.seconds_a_unit().or(of_spans),
            MeasureName::Count => None,
        };
        seconds.map_or((MeasureUnit::Count, 1.0), |seconds| {
            (MeasureUnit::Seconds, seconds)
        })
    }
}
