//! How much of its measure one unit of a selection's weights is.

use super::{Clock, Evidence, MeasureName, MeasureUnit, NANOS, Selection, Time, Unit};

/// The fewest intervals between samples from which a sampling rate is estimated.
const FEWEST_DISTANCES: usize = 50;
/// The rate is steady if the distance at this percentile is `STEADY_RATIO` of the median or more.
const SHORT_PERCENTILE: usize = 10;
const STEADY_RATIO: f64 = 0.8;
const MEDIAN: usize = 50;
/// The idle task has this id on every CPU, and so has any thread whose id is not in the file.
const SHARED_THREAD_ID: i64 = 0;

/// What a sample weighs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Weighing {
    /// Its value, times this.
    Value(f64),
    /// One, whatever its value.
    Once,
}

/// The unit in which a selection's work is stated.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    pub unit: MeasureUnit,
    /// How much of `unit` a weight of one is.
    pub factor: f64,
}

impl Scale {
    pub const COUNT: Self = Self {
        unit: MeasureUnit::Count,
        factor: 1.0,
    };
}

impl Selection<'_> {
    /// The scale of the event's own values.
    pub(super) fn scale_of_values(&self) -> Scale {
        let of_nanos = |nanos: f64| Scale {
            unit: MeasureUnit::Seconds,
            factor: nanos / NANOS,
        };
        match self.meaning.unit {
            Unit::Nanos(nanos) => of_nanos(nanos as f64),
            Unit::Bytes => Scale {
                unit: MeasureUnit::Bytes,
                factor: 1.0,
            },
            Unit::Ticks => {
                let samples = &self.event.samples;
                let ticks: f64 = samples.iter().map(|sample| sample.value).sum();
                let samples_a_tick = samples.len() as f64 / ticks.max(1.0);
                let has_rate =
                    self.clock == Clock::Timestamps && self.meaning.measure != MeasureName::Count;
                match has_rate.then(|| self.steady_distance()).flatten() {
                    Some(nanos) => of_nanos(nanos * samples_a_tick),
                    None => Scale {
                        factor: samples_a_tick,
                        ..Scale::COUNT
                    },
                }
            }
            Unit::Samples | Unit::Things(_) | Unit::Unknown => Scale::COUNT,
        }
    }

    /// From now on, weighs by the samples that were taken. Time keeps its total, and any other
    /// measure becomes a count. Totals that do not say how many samples they had stay as they are.
    pub(super) fn weigh_by_count(&mut self) {
        let weighing = match self.meaning.evidence {
            Evidence::Sampled { worth } => Weighing::Value(1.0 / worth),
            _ if self.meaning.time == Time::None => return,
            _ => Weighing::Once,
        };
        let all = |this: &Self| -> f64 { this.samples.iter().map(|one| this.work(one)).sum() };
        let amount = all(self) * self.scale.factor;
        self.weighing = weighing;
        let is_time = matches!(self.meaning.measure, MeasureName::Cpu | MeasureName::Wall);
        if is_time && self.scale.unit == MeasureUnit::Seconds {
            self.scale.factor = amount / all(self).max(f64::MIN_POSITIVE);
            return;
        }
        self.scale = Scale::COUNT;
        self.meaning.unit = Unit::Samples;
        if !is_time && !self.is_of_survivors() {
            self.meaning.measure = MeasureName::Count;
        }
    }

    /// Estimates the sampling interval, in nanoseconds, as the median time between a thread's
    /// samples. No thread is sampled faster than the interval, so many shorter gaps give `None`.
    fn steady_distance(&self) -> Option<f64> {
        let threads = &self.recording.threads;
        let mut latest: Vec<Option<u64>> = vec![None; threads.len()];
        let mut distances = Vec::new();
        for sample in &self.event.samples {
            let (_, id) = threads[sample.thread as usize];
            let before = latest[sample.thread as usize].replace(sample.time);
            if let Some(before) = before.filter(|_| id != SHARED_THREAD_ID) {
                distances.push(sample.time.abs_diff(before) as f64);
            }
        }
        let usual = percentile(&mut distances, MEDIAN)?;
        let short = percentile(&mut distances, SHORT_PERCENTILE)?;
        (distances.len() >= FEWEST_DISTANCES && short >= usual * STEADY_RATIO).then_some(usual)
    }
}

fn percentile(values: &mut [f64], percent: usize) -> Option<f64> {
    let rank = values.len().checked_sub(1)? * percent / 100;
    let (_, value, _) = values.select_nth_unstable_by(rank, f64::total_cmp);
    Some(*value)
}

#[cfg(test)]
mod tests {
    use crate::recording::{MeasureUnit, Recording, SampleOptions, Selection};

    /// The estimated interval of 200 samples whose gaps, in microseconds, cycle through `steps`.
    fn milliseconds_a_sample(event: &str, steps: &[u64]) -> Option<f64> {
        let mut text = String::new();
        let mut micros = 0;
        for step in steps.iter().cycle().take(200) {
            micros += step;
            text += &format!("app 7 1.{micros:06}: {event}:\n\t1179 work (/bin/app)\n\n");
        }
        let recording = Recording::from_reader(text.as_bytes()).unwrap();
        let selection = Selection::new(&recording, &SampleOptions::default()).unwrap();
        let measure = selection.measure();
        (measure.unit == MeasureUnit::Seconds).then(|| (measure.total / 200.0 * 1e6).round() / 1e3)
    }

    #[test]
    fn a_scale_needs_a_clocks_period_or_a_steady_rate() {
        assert_eq!(
            milliseconds_a_sample("250000 cpu-clock:u", &[4000]),
            Some(0.25)
        );
        assert_eq!(milliseconds_a_sample("cpu-clock", &[2000]), Some(2.0));
        assert_eq!(
            milliseconds_a_sample("31 cycles:P", &[1000, 1000, 7000]),
            Some(1.0)
        );
        assert_eq!(
            milliseconds_a_sample("31 cycles:P", &[100, 1000, 7000]),
            None
        );
        assert_eq!(milliseconds_a_sample("31 cache-misses", &[1000]), None);
    }
}
