//! Finds a unit that two recordings can both be weighed in, or says why there is none.

use super::unit::Quantity;
use super::{AFTER, BEFORE};
use crate::error::{Error, Result};
use crate::recording::{Event, MeasureName, NANOS, Sample, Selection, Values, Weight};

#[derive(Clone, Copy)]
enum Weighing {
    /// One for each sample.
    Samples,
    /// The selection's own weights, times this.
    Weights(f64),
    /// Each sample's period or amount, times this.
    Values(f64),
}

pub struct Scale {
    pub quantity: Quantity,
    pub warning: Option<String>,
    weighings: [Weighing; 2],
}

/// Whether the event measures time: CPU time, or a format's unspecified `time`.
fn is_time(event: &Event) -> bool {
    event.is_cpu_time() || event.name == "time"
}

/// Whether counting samples is meaningful. It is not in a trace, whose samples are calls.
fn is_countable(selection: &Selection<'_>) -> bool {
    !selection.recording.is_traced
}

impl Scale {
    pub fn common(both: &[Selection<'_>; 2], weight: Option<Weight>) -> Result<Self> {
        let events = both.each_ref().map(|selection| &*selection.event);
        let [before, after] = events;
        let is_same = before.short_name() == after.short_name();
        let has_unnamed = events.iter().any(|event| event.name.is_empty());
        if !(is_same || has_unnamed || events.into_iter().all(is_time)) {
            return Err(Error::Input(format!(
                "the events {} and {} values different things, and cannot be compared; \
                 record the same event in both, or choose one that both have with --event",
                before.name, after.name
            )));
        }
        let scale = |quantity: Quantity, weighings: [Weighing; 2]| Self {
            quantity,
            weighings,
            warning: None,
        };
        if weight == Some(Weight::Count) {
            return Ok(scale(Quantity::Samples, [Weighing::Samples; 2]));
        }
        if let [Some(old), Some(new)] = both.each_ref().map(Selection::seconds_a_unit) {
            let quantity = match before.is_cpu_time() && after.is_cpu_time() {
                true if both
                    .iter()
                    .any(|one| one.measure_name() == MeasureName::Wall) =>
                {
                    Quantity::BusyTime
                }
                true => Quantity::CpuTime,
                false => Quantity::Time,
            };
            return Ok(scale(quantity, [old, new].map(Weighing::Weights)));
        }
        if is_same && events.into_iter().all(has_amounts) {
            let (quantity, factor) = Quantity::of_event(after);
            let weighing = |event: &Event| match event.values {
                Values::Span(unit) if quantity == Quantity::Time => {
                    Weighing::Values(unit as f64 / NANOS)
                }
                _ => Weighing::Values(factor),
            };
            let weighings = events.map(weighing);
            return Ok(scale(quantity, weighings));
        }
        if !both.iter().all(is_countable) {
            return Err(Error::Input(
                "one recording has the durations of calls, and the other counts of samples with \
                 no known rate, which cannot be compared; record both in the same way"
                    .into(),
            ));
        }
        let formats = both.each_ref().map(|selection| selection.recording.format);
        let is_alike = is_same && formats[BEFORE] == formats[AFTER];
        let warning = "a recording does not say at which rate it was sampled, so samples are \
                       compared; the figures hold only if both had the same rate";
        Ok(Self {
            warning: (!is_alike || both[AFTER].event.is_cpu_time()).then(|| warning.into()),
            ..scale(Quantity::Samples, [Weighing::Samples; 2])
        })
    }

    pub fn weigh(&self, side: usize, selection: &Selection<'_>, sample: &Sample) -> f64 {
        match self.weighings[side] {
            Weighing::Samples if selection.event.values == Values::Count => sample.value,
            Weighing::Samples => 1.0,
            Weighing::Weights(factor) => selection.weight(sample) * factor,
            Weighing::Values(factor) => sample.value * factor,
        }
    }

    /// The variance-to-mean ratio of a sum of weights, Σw² / Σw, if samples are a Poisson process.
    pub fn grain(&self, side: usize, selection: &Selection<'_>) -> f64 {
        if selection.recording.is_traced {
            return 0.0;
        }
        if selection.event.values == Values::Count {
            let one = Sample {
                value: 1.0,
                ..selection.samples[0]
            };
            return self.weigh(side, selection, &one);
        }
        let busy = selection.samples.iter();
        let busy = busy.filter(|sample| selection.work(sample) > 0.0);
        let weights = busy.map(|sample| self.weigh(side, selection, sample));
        let squares: f64 = weights.clone().map(|weight| weight * weight).sum();
        squares / weights.sum::<f64>().max(f64::MIN_POSITIVE)
    }
}

/// Whether the event's samples carry real weights. Periods that are all 1 mean the file gave none.
fn has_amounts(event: &Event) -> bool {
    match event.values {
        Values::Amount | Values::Span(_) => true,
        Values::Count => false,
        Values::Period => event.name != "cpu" && event.samples.iter().any(|one| one.value > 1.0),
    }
}
