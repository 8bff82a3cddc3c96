//! Changes to a selection that drawing needs, and that `fold` must not make.

use std::borrow::Cow;

use super::scale::Weighing;
use super::{Clock, Evidence, Sample, Selection, Time};
use crate::error::{Error, Result};

/// Spans need no splitting if there are at least this many and the longest is under `EVEN_RATIO`
/// times the shortest: they already behave like periodic samples.
const MANY_SPANS: usize = 100;
const EVEN_RATIO: f64 = 1.5;
/// A piece of a span is 1/2000 of the time range, or longer to stay near `MOST_PIECES` in all.
const PIECES_PER_RANGE: u64 = 2000;
const MOST_PIECES: f64 = 1e6;

impl Selection<'_> {
    /// Splits long spans and trims idle time from both ends. Idempotent. For a flame chart,
    /// `most_lanes` is how many threads it has room for, and only the busiest are kept.
    pub fn reshape(&mut self, most_lanes: Option<usize>) -> Result<()> {
        // A comparison's spans were split before the join, and it keeps its idle ends.
        if self.versions.is_some() {
            return Ok(());
        }
        if let Some(most) = most_lanes {
            self.keep_busiest_threads(most)?;
        }
        self.split_spans();
        self.trim_idle_ends();
        Ok(())
    }

    /// Narrows the range to the first and last work. Idle samples outside it count towards the
    /// windows at its ends.
    fn trim_idle_ends(&mut self) {
        if self.clock != Clock::Timestamps
            || self.recording.stretch.is_some()
            || self.spans_extent()
        {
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
    /// covers.
    pub(super) fn split_spans(&mut self) {
        let Time::Span(unit) = self.meaning.time else {
            return;
        };
        // A span that counts once would count once for each piece.
        let is_counted = self.weighing == Weighing::Once;
        if is_counted || self.unsplit_samples.is_some() || self.has_many_even_spans() {
            return;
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
            return;
        }
        pieces.sort_by_key(|sample| sample.time);
        self.unsplit_samples = Some(self.count());
        if let Some(worth) = self
            .grain()
            .filter(|_| self.meaning.evidence == Evidence::EachRow)
        {
            self.meaning.evidence = Evidence::Sampled { worth };
        }
        self.samples = Cow::Owned(pieces);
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

    /// Each thread that did work, with its total weight, the busiest first.
    fn busiest_threads(&self) -> Vec<(u32, f64)> {
        let mut work = vec![0.0; self.recording.threads.len()];
        for sample in self.samples.iter() {
            work[sample.thread as usize] += self.work(sample);
        }
        let mut threads: Vec<(u32, f64)> =
            (0..).zip(work).filter(|&(_, work)| work > 0.0).collect();
        threads.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        threads
    }

    /// Keeps only the threads that get a lane of a flame chart.
    fn keep_busiest_threads(&mut self, most: usize) -> Result<()> {
        /// A thread with less than this part of the busiest thread's work would be an empty lane.
        const LEAST_WORK: f64 = 0.05;
        if matches!(self.clock, Clock::Profiles(_)) {
            let problem = "a flame chart needs the order of samples, which folded stacks lack; leave out --flamechart";
            return Err(Error::Input(problem.into()));
        }
        let all = self.busiest_threads();
        let least = all.first().map_or(0.0, |&(_, work)| LEAST_WORK * work);
        let busy = all.iter().take(most).filter(|&&(_, work)| work >= least);
        self.lanes = busy.map(|&(thread, _)| thread).collect();
        if self.lanes.len() < all.len() {
            let name = |&thread: &u32| format!("'{}'", self.recording.thread_name(thread));
            let names: Vec<String> = self.lanes.iter().map(name).collect();
            self.warnings.push(format!(
                "the flame chart shows the busiest of {} threads, {}; choose others with --thread",
                all.len(),
                names.join(", ")
            ));
            let samples = self.samples.to_mut();
            samples.retain(|sample| self.lanes.contains(&sample.thread));
        }
        Ok(())
    }
}
