//! Samples that measure a level, such as the memory in use, and not a flow.
//!
//! Each profile of such a series is a snapshot. Snapshots are never added up: a stretch of the series
//! stands for the last one in it.

use std::ops::Range;

use super::{Clock, PROFILE, Sample, Selection, Shape};

impl Selection<'_> {
    pub fn is_level(&self) -> bool {
        self.snapshots() > 1
    }

    /// Zero unless the samples are of a level.
    pub fn snapshots(&self) -> usize {
        match self.clock {
            Clock::Profiles(count) if self.meaning.shape == Shape::Level => count,
            _ => 0,
        }
    }

    /// Whether the samples are of objects that were still alive at the end, each at its allocation.
    pub fn is_of_survivors(&self) -> bool {
        self.meaning.shape == Shape::Survivors
    }

    /// The indices of the samples of one snapshot.
    pub fn snapshot(&self, index: usize) -> Range<usize> {
        let first_of = |index: usize| {
            self.samples
                .partition_point(|sample| sample.time < index as u64 * PROFILE)
        };
        first_of(index)..first_of(index + 1)
    }

    /// The `samples` of a stretch that lasts until `end`, or for a level only its last snapshot.
    pub fn standing_for(&self, samples: Range<usize>, end: u64) -> Range<usize> {
        match self.snapshots() {
            count @ 2.. => self.snapshot((end.div_ceil(PROFILE) as usize).clamp(1, count) - 1),
            _ => samples,
        }
    }

    /// The indices of the samples that stand for the whole range.
    pub fn whole_indices(&self) -> Range<usize> {
        self.standing_for(0..self.samples.len(), self.range.1)
    }

    pub fn whole(&self) -> &[Sample] {
        &self.samples[self.whole_indices()]
    }

    /// The second of each garbage collection in the range, and the bytes in use after it.
    pub fn heap(&self) -> Vec<(f64, f64)> {
        let (start, end) = self.range;
        let inside = self
            .event
            .heap
            .iter()
            .filter(|(time, _)| (start..=end).contains(time));
        inside
            .map(|&(time, bytes)| (self.seconds(time), bytes))
            .collect()
    }
}
