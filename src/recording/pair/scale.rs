//! Finds a unit that two recordings can both be weighed in, or says why there is none.

use super::unit::Quantity;
use crate::error::{Error, Result};
use crate::recording::{Event, MeasureName, MeasureUnit, NANOS, Sample, Selection, Values, Weight};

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
    /// One for each run.
    weighings: Vec<Weighing>,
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
    /// `runs` are those of both sides.
    pub fn common(runs: &[Selection<'_>], weight: Option<Weight>) -> Result<Self> {
        let events = || runs.iter().map(|run| &*run.event);
        let last = &runs[runs.len() - 1];
        let is_like_last = |event: &Event| event.short_name() == last.event.short_name();
        let fits = |event: &&Event| {
            is_like_last(event)
                || event.name.is_empty()
                || last.event.name.is_empty()
                || (is_time(event) && is_time(&last.event))
        };
        if let Some(other) = events().find(|event| !fits(event)) {
            return Err(Error::Input(format!(
                "the events {} and {} measure different things, and cannot be compared; \
                 record the same event in both, or choose one that both have with --event",
                other.name, last.event.name
            )));
        }
        let scale = |quantity: Quantity, weighings: Vec<Weighing>| Self {
            quantity,
            weighings,
            warning: None,
        };
        let counted = || scale(Quantity::Samples, vec![Weighing::Samples; runs.len()]);
        if weight == Some(Weight::Count) {
            return Ok(counted());
        }
        if let Some(weighings) = runs.iter().map(in_seconds).collect() {
            let quantity = match events().all(Event::is_cpu_time) {
                true if runs
                    .iter()
                    .any(|run| run.measure_name() == MeasureName::Wall) =>
                {
                    Quantity::BusyTime
                }
                true => Quantity::CpuTime,
                false => Quantity::Time,
            };
            return Ok(scale(quantity, weighings));
        }
        let is_same = events().all(is_like_last);
        if is_same && events().all(has_amounts) {
            let (quantity, factor) = Quantity::of_event(&last.event);
            let weighing = |event: &Event| match event.values {
                Values::Span(unit) if quantity == Quantity::Time => {
                    Weighing::Values(unit as f64 / NANOS)
                }
                _ => Weighing::Values(factor),
            };
            let weighings = events().map(weighing).collect();
            return Ok(scale(quantity, weighings));
        }
        if !runs.iter().all(is_countable) {
            return Err(Error::Input(
                "one recording has the durations of calls, and the other counts of samples with \
                 no known rate, which cannot be compared; record both in the same way"
                    .into(),
            ));
        }
        let is_alike = is_same
            && runs
                .iter()
                .all(|run| run.recording.format == last.recording.format);
        let warning = "a recording does not say at which rate it was sampled, so samples are \
                       compared; the figures hold only if both had the same rate";
        Ok(Self {
            warning: (!is_alike || last.event.is_cpu_time()).then(|| warning.into()),
            ..counted()
        })
    }

    pub fn weigh(&self, run: usize, selection: &Selection<'_>, sample: &Sample) -> f64 {
        match self.weighings[run] {
            Weighing::Samples if selection.event.values == Values::Count => sample.value,
            Weighing::Samples => 1.0,
            Weighing::Weights(factor) => selection.weight(sample) * factor,
            Weighing::Values(factor) => sample.value * factor,
        }
    }

    /// The variance-to-mean ratio of a sum of weights, Σw² / Σw, if samples are a Poisson process.
    pub fn grain(&self, run: usize, selection: &Selection<'_>) -> f64 {
        if selection.recording.is_traced {
            return 0.0;
        }
        if selection.event.values == Values::Count {
            let one = Sample {
                value: 1.0,
                ..selection.samples[0]
            };
            return self.weigh(run, selection, &one);
        }
        let busy = selection.samples.iter();
        let busy = busy.filter(|sample| selection.work(sample) > 0.0);
        let weights = busy.map(|sample| self.weigh(run, selection, sample));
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

/// Weighs a run so that its total is that of its measure, if that is a time.
fn in_seconds(run: &Selection<'_>) -> Option<Weighing> {
    let nominal = run.seconds_a_unit()?;
    let work: f64 = run.samples.iter().map(|sample| run.work(sample)).sum();
    let measure = run.measure();
    let is_known = measure.unit == MeasureUnit::Seconds && work > 0.0;
    Some(Weighing::Weights(if is_known {
        measure.total / work
    } else {
        nominal
    }))
}
