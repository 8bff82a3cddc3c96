//! Applies `--from` and `--to`.

use std::borrow::Cow;
use std::ops::Range;
use std::time::Duration;

use super::{Clock, NANOS, Sample, SampleOptions, Time};
use crate::error::{Error, Result};

/// Rounding can make a span end this many nanoseconds after the next one starts.
const ROUNDING: u64 = 1;

/// `samples` must be in time order, and not empty.
pub fn keep_time_range(
    clock: Clock,
    origin: u64,
    time: Time,
    samples: &mut Cow<'_, [Sample]>,
    options: &SampleOptions,
) -> Result<()> {
    match (options.from, options.to) {
        (None, None) => return Ok(()),
        (Some(from), Some(to)) if from >= to => {
            return Err(Error::Options("--from must be earlier than --to".into()));
        }
        _ if clock != Clock::Timestamps => {
            let problem = "this recording has no timestamps; leave out --from and --to";
            return Err(Error::Input(problem.into()));
        }
        _ => {}
    }
    let last = samples[samples.len() - 1].time;
    let time_at = |offset: Duration| {
        origin.saturating_add(u64::try_from(offset.as_nanos()).unwrap_or(u64::MAX))
    };
    let times = options.from.map_or(origin, time_at)..options.to.map_or(u64::MAX, time_at);
    match time {
        Time::Span(unit) => {
            let cut = |span: &Sample| cut_span(span, unit, &times);
            *samples = samples.iter().filter_map(cut).collect();
        }
        _ => keep_instants(samples, &times),
    }
    if samples.is_empty() {
        let length = (last - origin) as f64 / NANOS;
        return Err(Error::NoSamples(format!(
            "no samples in the range of --from and --to; \
             times count from the first sample, and the last is at {length:.3} s"
        )));
    }
    Ok(())
}

fn keep_instants(samples: &mut Cow<'_, [Sample]>, times: &Range<u64>) {
    let index = |time: u64| samples.partition_point(|sample| sample.time < time);
    let kept = index(times.start)..index(times.end);
    *samples = match samples {
        Cow::Borrowed(all) => Cow::Borrowed(&all[kept]),
        Cow::Owned(all) => Cow::Owned(all[kept].to_vec()),
    };
}

/// The part of a span that lies within `times`.
fn cut_span(span: &Sample, unit: u64, times: &Range<u64>) -> Option<Sample> {
    let end = span.end(Time::Span(unit));
    if times.contains(&span.time) && end <= times.end.saturating_add(ROUNDING) {
        return Some(*span);
    }
    let time = span.time.max(times.start);
    let length = end.min(times.end).saturating_sub(time);
    let value = length as f64 / unit as f64;
    (length > ROUNDING).then_some(Sample {
        time,
        value,
        ..*span
    })
}
