//! Chooses one event, and filters its samples by time, thread and stack.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use super::choose::choose_event;
use super::filter::{Filter, SampleOptions, keep_matching};
use super::pair::Pair;
use super::time_range::keep_time_range;
use super::{Clock, Event, FrameId, MeasureName, NANOS, Recording, Sample, Values};
use crate::common::named::named_enum;
use crate::error::Result;

named_enum! {
    /// What a box's width is proportional to.
    Weight {
        /// The number of samples.
        Count = "count",
        /// The sum of the samples' periods, or of their bytes or durations.
        Period = "period",
    }
}

/// The samples of one event that passed the filters, in time order. Only a `part` can be empty.
#[derive(Clone)]
pub struct Selection<'a> {
    /// Owned once frames have been rewritten, or two recordings joined.
    pub recording: Cow<'a, Recording>,
    pub event: Cow<'a, Event>,
    pub samples: Cow<'a, [Sample]>,
    /// The time of the first sample, of any event if they share a clock. Times that users give and see are relative to it.
    pub origin: u64,
    /// The time that the clip covers, both ends included.
    pub range: (u64, u64),
    /// Which samples belong to which recording, if this is the two recordings of a comparison.
    pub pair: Option<Pair>,
    /// The threads that a flame chart shows, the busiest first. Empty for any other graph.
    pub lanes: Vec<u32>,
    /// The real number of samples, if `samples` now holds pieces or sums of them.
    pub unsplit_samples: Option<f64>,
    pub warnings: Vec<String>,
    /// Each sample is weighted by its `value`, instead of counting as 1.
    pub(super) by_value: bool,
    pub(super) idle_stacks: Cow<'a, [bool]>,
}

impl<'a> Selection<'a> {
    /// Applies the event, time range and weight. The function `select` also applies the patterns.
    pub fn new(recording: &'a Recording, options: &SampleOptions) -> Result<Self> {
        let mut warnings = recording.warnings.clone();
        let event = choose_event(recording, options.event.as_deref(), &mut warnings)?;
        let mut samples = Cow::Borrowed(event.samples.as_slice());
        let mut recording = Cow::Borrowed(recording);
        if event.has_made_up_times() {
            recording.to_mut().clock = Clock::Profiles(1);
            samples
                .to_mut()
                .iter_mut()
                .for_each(|sample| sample.time = 0);
        }
        if let (true, Clock::Profiles(count)) = (event.is_differenced, recording.clock) {
            recording.to_mut().clock = Clock::Profiles(count - 1);
            warnings.push(format!(
                "{} is a running total, so each profile shows what was added until the next; \
                 what the first already held is left out",
                event.name
            ));
        }
        if !samples.is_sorted_by_key(|sample| sample.time) {
            samples.to_mut().sort_by_key(|sample| sample.time);
        }
        // A series begins with its first file, even if that is empty.
        let origin = if matches!(recording.clock, Clock::Profiles(_)) {
            0
        } else {
            recording
                .extent
                .map_or(samples[0].time, |(start, _)| start.min(samples[0].time))
        };
        // An excerpt of a live stream has its own range, so `--from` and `--to` do not apply.
        if recording.stretch.is_none() {
            keep_time_range(&recording, origin, event.values, &mut samples, options)?;
        }
        let by_value = match (event.values, options.weight) {
            _ if event.has_counts() => true,
            (_, Some(weight)) => weight == Weight::Period,
            (values, None) => values != Values::Period,
        };
        let covered = (origin, range_of(recording.clock, event.values, &samples));
        let (origin, range) = recording.stretch.unwrap_or(covered);
        let mut selection = Self {
            idle_stacks: Cow::Owned(recording.idle_stacks()),
            recording,
            event: Cow::Borrowed(event),
            samples,
            origin,
            range,
            pair: None,
            lanes: Vec::new(),
            unsplit_samples: None,
            warnings,
            by_value,
        };
        selection.cover_extent(options);
        Ok(selection)
    }

    /// Whether the times without samples are a part of the story, as those without a wait are.
    pub fn spans_extent(&self) -> bool {
        let is_sparse = matches!(
            self.event.measure_name(),
            MeasureName::Blocked | MeasureName::Live
        );
        is_sparse && self.recording.extent.is_some() && self.recording.clock == Clock::Timestamps
    }

    fn cover_extent(&mut self, options: &SampleOptions) {
        if let Some((_, end)) = self.recording.extent.filter(|_| self.spans_extent()) {
            let [from, to] = [options.from, options.to]
                .map(|time| time.map(|time| self.time_at(time.as_secs_f64())));
            let (first, last) = self.range;
            self.range = (
                from.unwrap_or(self.origin).min(first),
                to.unwrap_or(end).min(end).max(last),
            );
        }
    }

    pub fn filter(&mut self, filters: &[Filter]) -> Result<()> {
        let recording = &self.recording;
        keep_matching(recording, &mut self.samples, filters, &mut self.warnings)?;
        if recording.stretch.is_none() && !self.spans_extent() {
            self.range = range_of(recording.clock, self.event.values, &self.samples);
        }
        Ok(())
    }

    /// The time at which a sample ends. Only spans have a length; other samples are instants.
    pub fn end_of(&self, sample: &Sample) -> u64 {
        sample.end(self.event.values)
    }

    pub fn weight(&self, sample: &Sample) -> f64 {
        if self.by_value { sample.value } else { 1.0 }
    }

    /// The weight that is drawn: none for an idle sample.
    pub fn work(&self, sample: &Sample) -> f64 {
        if self.idle_stacks[sample.stack as usize] {
            0.0
        } else {
            self.weight(sample)
        }
    }

    pub fn count(&self) -> f64 {
        self.event.count(&self.samples)
    }

    /// How many samples the profiler took, which splitting spans does not change.
    pub fn recorded_count(&self) -> f64 {
        self.unsplit_samples.unwrap_or_else(|| self.count())
    }

    /// The self weight of each of the recording's stacks, without callees or idle samples.
    pub fn stack_weights(&self) -> Vec<f64> {
        let mut weights = vec![0.0; self.recording.stacks.len()];
        for sample in self.samples.iter() {
            weights[sample.stack as usize] += self.work(sample);
        }
        weights
    }

    /// The range that the clip covers, in seconds from the first sample.
    pub fn range_seconds(&self) -> Range<f64> {
        let (first, last) = self.range;
        self.seconds(first)..self.seconds(last)
    }

    /// Each thread name with its number of samples, the largest first.
    pub fn threads(&self) -> Vec<(&str, f64)> {
        let mut counts: BTreeMap<FrameId, f64> = BTreeMap::new();
        for run in self.samples.chunk_by(|a, b| a.thread == b.thread) {
            let (name, _) = self.recording.threads[run[0].thread as usize];
            *counts.entry(name).or_default() += self.event.count(run);
        }
        let mut threads: Vec<_> = counts
            .into_iter()
            .map(|(name, count)| (self.recording.frames.name(name), count))
            .collect();
        threads.sort_by(|(a, a_count), (b, b_count)| b_count.total_cmp(a_count).then(a.cmp(b)));
        threads
    }

    /// Seconds from the first sample.
    pub fn seconds(&self, time: u64) -> f64 {
        time.saturating_sub(self.origin) as f64 / NANOS
    }

    /// The inverse of `seconds`.
    pub fn time_at(&self, second: f64) -> u64 {
        self.origin.saturating_add((second * NANOS).round() as u64)
    }

    pub fn duration(&self) -> f64 {
        let (first, last) = self.range;
        (last - first) as f64 / NANOS
    }
}

fn range_of(clock: Clock, values: Values, samples: &[Sample]) -> (u64, u64) {
    if let Clock::Profiles(count) = clock {
        return (0, count as u64 * NANOS as u64);
    }
    let ends = samples.iter().map(|sample| sample.end(values));
    (samples[0].time, ends.max().unwrap_or(0))
}
