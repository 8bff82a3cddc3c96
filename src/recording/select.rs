//! Chooses one event, and filters its samples by time, thread and stack.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use super::choose::choose_event;
use super::filter::{Filter, SampleOptions, keep_matching};
use super::scale::{Scale, Weighing};
use super::time_range::keep_time_range;
use super::versions::Versions;
use super::{Clock, Event, FrameId, Meaning, NANOS, Recording, Sample, Time};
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Narrowing {
    None,
    /// Those outside a range of time.
    ByTime,
    /// Those of some threads or functions.
    ByName,
}

/// The samples of one event that passed the filters, in time order. Only a `part` can be empty.
#[derive(Clone)]
pub struct Selection<'a> {
    /// Owned once frames have been rewritten, or recordings joined.
    pub recording: Cow<'a, Recording>,
    pub event: Cow<'a, Event>,
    pub samples: Cow<'a, [Sample]>,
    /// The event's, as `--weight` and splitting spans have changed it.
    pub meaning: Meaning,
    /// The recording's, unless the event has less of a time than that.
    pub clock: Clock,
    pub scale: Scale,
    /// Which samples the user's options have left out.
    pub narrowing: Narrowing,
    /// The time of the first sample, of any event if they share a clock. Times that users give and see are relative to it.
    pub origin: u64,
    /// The time that the clip covers, both ends included.
    pub range: (u64, u64),
    /// Which samples belong to which version, if this is a comparison.
    pub versions: Option<Versions>,
    /// The threads that a flame chart shows, the busiest first. Empty for any other graph.
    pub lanes: Vec<u32>,
    /// The real number of samples, if `samples` now holds pieces or sums of them.
    pub unsplit_samples: Option<f64>,
    pub warnings: Vec<String>,
    pub(super) weighing: Weighing,
    pub(super) idle_stacks: Cow<'a, [bool]>,
}

impl<'a> Selection<'a> {
    /// Applies the event, time range and weight. The function `select` also applies the patterns.
    pub fn new(recording: &'a Recording, options: &SampleOptions) -> Result<Self> {
        let mut warnings = recording.warnings.clone();
        let event = choose_event(recording, options.event.as_deref(), &mut warnings)?;
        warnings.extend(event.warning.clone());
        let mut samples = Cow::Borrowed(event.samples.as_slice());
        let clock = clock_of(event, recording);
        if clock == Clock::Profiles(1) && samples.iter().any(|sample| sample.time > 0) {
            samples
                .to_mut()
                .iter_mut()
                .for_each(|sample| sample.time = 0);
        }
        if !samples.is_sorted_by_key(|sample| sample.time) {
            samples.to_mut().sort_by_key(|sample| sample.time);
        }
        // A series begins with its first file, even if that is empty.
        let origin = if matches!(clock, Clock::Profiles(_)) {
            0
        } else {
            recording
                .extent
                .map_or(samples[0].time, |(start, _)| start.min(samples[0].time))
        };
        // An excerpt of a live stream has its own range, so `--from` and `--to` do not apply.
        if recording.stretch.is_none() {
            keep_time_range(clock, origin, event.meaning.time, &mut samples, options)?;
        }
        let covered = (origin, range_of(clock, event.meaning.time, &samples));
        let (origin, range) = recording.stretch.unwrap_or(covered);
        let is_cut = options.from.is_some() || options.to.is_some() || recording.stretch.is_some();
        let mut selection = Self {
            idle_stacks: Cow::Owned(recording.idle_stacks()),
            recording: Cow::Borrowed(recording),
            event: Cow::Borrowed(event),
            samples,
            meaning: event.meaning.clone(),
            clock,
            scale: Scale::COUNT,
            narrowing: if is_cut {
                Narrowing::ByTime
            } else {
                Narrowing::None
            },
            origin,
            range,
            versions: None,
            lanes: Vec::new(),
            unsplit_samples: None,
            warnings,
            weighing: Weighing::Value(1.0),
        };
        selection.scale = selection.scale_of_values();
        if options.weight == Some(Weight::Count) {
            selection.weigh_by_count();
        }
        selection.cover_extent(options);
        Ok(selection)
    }

    /// Whether the times without samples are a part of the story, as those without a wait are.
    pub fn spans_extent(&self) -> bool {
        !self.event.meaning.measure.has_rate()
            && self.recording.extent.is_some()
            && self.clock == Clock::Timestamps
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
        let count = self.samples.len();
        keep_matching(recording, &mut self.samples, filters, &mut self.warnings)?;
        if self.samples.len() < count {
            self.narrowing = Narrowing::ByName;
        }
        if recording.stretch.is_none() && !self.spans_extent() {
            self.range = range_of(self.clock, self.meaning.time, &self.samples);
        }
        Ok(())
    }

    /// The time at which a sample ends. Only spans have a length; other samples are instants.
    pub fn end_of(&self, sample: &Sample) -> u64 {
        sample.end(self.meaning.time)
    }

    pub fn weight(&self, sample: &Sample) -> f64 {
        match self.weighing {
            Weighing::Value(factor) => factor * sample.value,
            Weighing::Once => 1.0,
        }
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

    /// `count`, as it was before spans were split.
    pub fn recorded_count(&self) -> f64 {
        self.unsplit_samples.unwrap_or_else(|| self.count())
    }

    /// The self weight of each of the recording's stacks, without callees or idle samples.
    pub fn stack_weights(&self) -> Vec<f64> {
        let stacks = self.recording.stacks.len();
        self.work_by(&*self.samples, stacks, |sample| sample.stack)
    }

    /// The work of these samples in each of `count` groups.
    pub fn work_by<'s>(
        &self,
        samples: impl IntoIterator<Item = &'s Sample>,
        count: usize,
        group_of: impl Fn(&Sample) -> u32,
    ) -> Vec<f64> {
        let mut work = vec![0.0; count];
        for sample in samples {
            work[group_of(sample) as usize] += self.work(sample);
        }
        work
    }

    /// The range that the clip covers, in seconds from the first sample.
    pub fn range_seconds(&self) -> Range<f64> {
        let (first, last) = self.range;
        self.seconds(first)..self.seconds(last)
    }

    /// The samples and the work of each thread name, the busiest first.
    pub fn threads(&self) -> Vec<ThreadTotal<'_>> {
        let mut totals: BTreeMap<FrameId, ThreadTotal<'_>> = BTreeMap::new();
        for run in self.whole().chunk_by(|a, b| a.thread == b.thread) {
            let (name, _) = self.recording.threads[run[0].thread as usize];
            let total = totals.entry(name).or_insert_with(|| ThreadTotal {
                name: self.recording.thread_label(run[0].thread),
                count: 0.0,
                work: 0.0,
            });
            total.count += self.event.count(run);
            total.work += run.iter().map(|sample| self.work(sample)).sum::<f64>();
        }
        let mut threads = Vec::from_iter(totals.into_values());
        threads.sort_by(|a, b| b.work.total_cmp(&a.work).then(a.name.cmp(&b.name)));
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

pub struct ThreadTotal<'a> {
    pub name: Cow<'a, str>,
    pub count: f64,
    pub work: f64,
}

fn clock_of(event: &Event, recording: &Recording) -> Clock {
    match (event.meaning.time, recording.clock) {
        (_, Clock::Profiles(count)) => Clock::Profiles(count - usize::from(event.is_differenced)),
        (Time::None, _) => Clock::Profiles(1),
        (Time::Order, _) => Clock::SampleOrder,
        (Time::Instant | Time::Span(_), clock) => clock,
    }
}

fn range_of(clock: Clock, time: Time, samples: &[Sample]) -> (u64, u64) {
    if let Clock::Profiles(count) = clock {
        return (0, count as u64 * NANOS as u64);
    }
    let ends = samples.iter().map(|sample| sample.end(time));
    (samples[0].time, ends.max().unwrap_or(0))
}
