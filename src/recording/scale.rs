//! How much time the samples stand for.

use super::{Clock, NANOS, Selection, Values};

/// In these formats, a sample's value is the microseconds since the previous sample.
pub(super) const V8_FORMATS: [&str; 2] = ["cpuprofile", "chrome-trace"];
const MICROSECOND: f64 = 1e-6;
/// perf events whose period is in nanoseconds.
const CLOCK_EVENTS: [&str; 2] = ["cpu-clock", "task-clock"];
/// In nanoseconds. The kernel's timer fires no faster, so a shorter period means none was given.
const LEAST_CLOCK_PERIOD: f64 = 1e4;
/// The fewest intervals between samples from which a sampling rate is estimated.
const FEWEST_DISTANCES: usize = 50;
/// The rate is steady if the distance at this percentile is `STEADY_RATIO` of the median or more.
const SHORT_PERCENTILE: usize = 10;
const STEADY_RATIO: f64 = 0.8;
const MEDIAN: usize = 50;
/// The idle task has this id on every CPU, and so has any thread whose id is not in the file.
const SHARED_THREAD_ID: i64 = 0;

impl Selection<'_> {
    /// The seconds that one unit of `work` stands for, if the file says or implies it.
    pub fn seconds_a_unit(&self) -> Option<f64> {
        if let Some(nanos) = self.event.interval {
            let is_weighed = self.by_value || self.event.values == Values::Period;
            return is_weighed.then_some(nanos as f64 / NANOS);
        }
        if self.recording.clock != Clock::Timestamps {
            return None;
        }
        if let Values::Span(unit) = self.event.values {
            let is_time = self.by_value && self.event.name == "time";
            return is_time.then_some(unit as f64 / NANOS);
        }
        if !self.event.is_cpu_time() {
            return None;
        }
        let seconds = if V8_FORMATS.contains(&self.recording.format) {
            self.v8_microseconds()? * MICROSECOND
        } else if self.by_value {
            self.nanos_a_sample()? / NANOS / self.mean_period()
        } else {
            self.nanos_a_sample()? / NANOS
        };
        seconds.is_normal().then_some(seconds)
    }

    /// For a V8 profile: the most microseconds that one sample is taken to stand for. A longer gap
    /// between samples means that the process was not running.
    pub fn longest_v8_wait(&self) -> Option<f64> {
        const USUAL_WAITS: f64 = 8.0;
        let is_counted_v8 = V8_FORMATS.contains(&self.recording.format) && !self.by_value;
        let usual = self.seconds_a_unit().filter(|_| is_counted_v8)?;
        Some(USUAL_WAITS * usual / MICROSECOND)
    }

    fn v8_microseconds(&self) -> Option<f64> {
        if self.by_value {
            return Some(1.0);
        }
        let deltas = self.event.samples.iter().map(|sample| sample.value);
        percentile(&mut deltas.collect::<Vec<_>>(), MEDIAN)
    }

    fn nanos_a_sample(&self) -> Option<f64> {
        // JFR's sampler skips threads, so only its settings give its rate.
        if self.recording.format == "jfr" {
            return None;
        }
        let period = self.mean_period();
        if CLOCK_EVENTS.contains(&self.event.bare_name()) && period >= LEAST_CLOCK_PERIOD {
            return Some(period);
        }
        self.steady_distance()
    }

    fn mean_period(&self) -> f64 {
        let samples = &self.event.samples;
        samples.iter().map(|sample| sample.value).sum::<f64>() / samples.len() as f64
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
    use crate::recording::{Recording, SampleOptions, Selection};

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
        selection
            .seconds_a_unit()
            .map(|seconds| (seconds * 1e6).round() / 1e3)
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
