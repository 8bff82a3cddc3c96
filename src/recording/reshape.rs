//! Changes to a selection that drawing needs, and that `fold` must not make.

use std::borrow::Cow;

use super::{Clock, Measure, Sample, Selection};

/// This many spans or more are as good as samples, if the longest is under `EVEN_RATIO` times the
/// shortest.
const MANY_SPANS: usize = 100;
const EVEN_RATIO: f64 = 1.5;
/// Pieces are this fine, unless that makes more than about `MOST_PIECES` of them.
const PIECES_PER_RANGE: u64 = 2000;
const MOST_PIECES: f64 = 1e6;

impl Selection<'_> {
    /// Narrows the range to the first and last work. Idle samples outside it count towards the
    /// windows at its ends.
    pub fn trim_idle_ends(&mut self) {
        if self.recording.clock != Clock::Timestamps || self.recording.stretch.is_some() {
            return;
        }
        let busy = || self.samples.iter().filter(|sample| self.work(sample) > 0.0);
        let start = busy().next().map(|first| first.time);
        let end = busy().map(|sample| self.end_in_range(sample)).max();
        if let Some(range) = start.zip(end) {
            self.range = range;
        }
    }

    /// Cuts spans of uneven length into short pieces, so that a long one fills every window that it
    /// covers. False if the samples are left as they are.
    pub fn split_spans(&mut self) -> bool {
        let Measure::Span(unit) = self.event.measure else {
            return false;
        };
        if self.has_many_even_spans() {
            return false;
        }
        let piece = self.piece_length();
        let step = usize::try_from(piece).unwrap_or(usize::MAX);
        let mut pieces = Vec::new();
        for sample in self.samples.iter() {
            let end = self.end_in_range(sample);
            for time in (sample.time..end).step_by(step) {
                let value = piece.min(end - time) as f64 / unit as f64;
                pieces.push(Sample {
                    time,
                    value,
                    ..*sample
                });
            }
        }
        if pieces.is_empty() {
            return false;
        }
        pieces.sort_by_key(|sample| sample.time);
        self.samples = Cow::Owned(pieces);
        true
    }

    fn end_in_range(&self, sample: &Sample) -> u64 {
        let (_, range_end) = self.range;
        self.end_of(sample).min(range_end)
    }

    fn has_many_even_spans(&self) -> bool {
        let values = self.samples.iter().map(|sample| sample.value);
        let lengths = values.filter(|&length| length > 0.0);
        let longest = lengths.clone().fold(0.0, f64::max);
        let shortest = lengths.clone().fold(f64::MAX, f64::min);
        lengths.count() >= MANY_SPANS && longest < EVEN_RATIO * shortest
    }

    /// In nanoseconds.
    fn piece_length(&self) -> u64 {
        let (start, end) = self.range;
        let length = |sample: &Sample| (self.end_in_range(sample) - sample.time) as f64;
        let covered: f64 = self.samples.iter().map(length).sum();
        let wanted = (end - start) / PIECES_PER_RANGE;
        let least = (covered / MOST_PIECES) as u64;
        wanted.max(least).max(1)
    }

    /// Each thread that has work, with that work, the busiest first.
    pub fn busiest_threads(&self) -> Vec<(u32, f64)> {
        let mut work = vec![0.0; self.recording.threads.len()];
        for sample in self.samples.iter() {
            work[sample.thread as usize] += self.work(sample);
        }
        let mut threads: Vec<(u32, f64)> =
            (0..).zip(work).filter(|&(_, work)| work > 0.0).collect();
        threads.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        threads
    }

    pub fn keep_threads(&mut self, threads: &[u32]) {
        self.samples
            .to_mut()
            .retain(|sample| threads.contains(&sample.thread));
    }
}
