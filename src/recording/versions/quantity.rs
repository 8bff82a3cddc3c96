//! Finds a quantity that all the runs of a comparison can be weighed in, or says why there is none.

use super::yardstick::Quantity;
use crate::error::{Error, Result};
use crate::recording::scale::Scale;
use crate::recording::{Evidence, MeasureName, MeasureUnit, Selection, Unit, Weight};

const UNKNOWN_RATE: &str = "a recording does not say at which rate it was sampled, so samples are \
                            compared; the figures hold only if both had the same rate";

/// Makes every run's amounts those of one quantity. `runs` are those of both sides.
pub fn share(
    runs: &mut [Selection<'_>],
    weight: Option<Weight>,
    warnings: &mut Vec<String>,
) -> Result<Quantity> {
    refuse_unlike(runs)?;
    let has_counts = runs.iter().all(|run| run.samples_taken(&[]).is_some());
    if let Some(quantity) = stated(runs).filter(|_| weight != Some(Weight::Count) || !has_counts) {
        if matches!(quantity, Quantity::Events(..)) {
            runs.iter_mut().for_each(|run| run.scale = Scale::COUNT);
        }
        return Ok(quantity);
    }
    if !has_counts {
        return Err(Error::Input(
            "one recording has amounts, and the other counts of samples with no known rate, \
             which cannot be compared; record both in the same way"
                .into(),
        ));
    }
    for run in runs.iter_mut() {
        run.weigh_by_count();
        run.scale = Scale::COUNT;
    }
    warnings.extend(weight.is_none().then(|| UNKNOWN_RATE.into()));
    Ok(Quantity::Samples)
}

/// Bare numbers, as folded stacks have, may be of any measure.
fn is_bare(run: &Selection<'_>) -> bool {
    let meaning = &run.event.meaning;
    meaning.measure == MeasureName::Count && !matches!(meaning.unit, Unit::Things(_))
}

fn refuse_unlike(runs: &[Selection<'_>]) -> Result<()> {
    let mut events = runs
        .iter()
        .filter(|run| !is_bare(run))
        .map(|run| &run.event);
    let Some(last) = events.next_back() else {
        return Ok(());
    };
    let other = events.find(
        |event| match (event.meaning.measure, last.meaning.measure) {
            (MeasureName::Cpu | MeasureName::Wall, MeasureName::Cpu | MeasureName::Wall) => false,
            (MeasureName::Count, MeasureName::Count) => event.meaning.unit != last.meaning.unit,
            (its, lasts) => its != lasts,
        },
    );
    other.map_or(Ok(()), |other| {
        Err(Error::Input(format!(
            "the events {} and {} measure different things, and cannot be compared; \
             record the same event in both, or choose one that both have with --event",
            other.name, last.name
        )))
    })
}

/// The quantity that the amounts of all runs are in already, if there is one.
fn stated(runs: &[Selection<'_>]) -> Option<Quantity> {
    let all = |test: &dyn Fn(&Selection<'_>) -> bool| runs.iter().all(test);
    let are_in = |unit: MeasureUnit| all(&|run| run.scale.unit == unit);
    let are_of = |measure: MeasureName| all(&|run| run.measure_name() == measure);
    let last = &runs[runs.len() - 1];
    let events = |noun: &str| Quantity::Events(last.event.short_name().into(), noun.into());
    // A sampler on the clock knows when the program is idle. A trace may have no such time.
    let is_busy_time = |run: &Selection<'_>| !run.meaning.is_of_spans() || run.leaves_time_out();
    let has_ticks = |run: &Selection<'_>| {
        run.meaning.unit == Unit::Ticks
            && run.event.short_name() == last.event.short_name()
            && run.samples.iter().any(|sample| sample.value > 1.0)
    };
    let is_sample_count = |run: &Selection<'_>| {
        run.meaning.unit == Unit::Samples && run.meaning.evidence != Evidence::Unknown
    };
    Some(match &last.meaning.unit {
        _ if are_in(MeasureUnit::Seconds) => match last.measure_name() {
            MeasureName::Blocked => Quantity::BlockedTime,
            _ if are_of(MeasureName::Cpu) => Quantity::CpuTime,
            _ if runs.iter().any(is_busy_time) => Quantity::BusyTime,
            _ => Quantity::Time,
        },
        _ if are_in(MeasureUnit::Bytes) && are_of(MeasureName::Live) => Quantity::LiveMemory,
        _ if are_in(MeasureUnit::Bytes) => Quantity::Allocation,
        Unit::Things(noun) if all(&|run| run.meaning.unit == last.meaning.unit) => events(noun),
        _ if all(&is_bare) && all(&is_sample_count) => Quantity::Samples,
        _ if all(&is_bare) && !runs.iter().any(|run| run.meaning.unit == Unit::Ticks) => {
            Quantity::Weight
        }
        _ if all(&has_ticks) => events(last.event.short_name()),
        _ => return None,
    })
}
