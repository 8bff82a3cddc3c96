//! Changes to a selection that drawing needs, and that `fold` must not make.

use std::borrow::Cow;

use super::{Clock, Measure, Sample, Selection};

impl<'a> Selection<'a> {
    /// Narrows the range to the first and last work. Idle samples outside it count towards the windows at its ends.
    pub fn trim_idle_ends(&mut self) {
        let busy = || self.samples.iter().filter(|sample| self.work(sample) > 0.0);
        let work = busy()
            .next()
            .map(|first| first.time)
            .zip(busy().map(|sample| self.end_of(sample)).max());
        if let (Some((start, end)), Clock::Timestamps, None) =
            (work, self.recording.clock, self.recording.stretch)
        {
            self.range = (start, end.min(self.range.1));
        }
    }

    /// Cuts spans of uneven length into short pieces, so that a long one fills every window that it covers.
    /// False if the samples are left as they are.
    pub fn split_spans(&mut self) -> bool {
        let Measure::Span(unit) = self.event.measure else {
            return false;
        };
        let lengths = || {
            self.samples
                .iter()
                .map(|sample| sample.value)
                .filter(|&length| length > 0.0)
        };
        if lengths().count() >= 100
            && lengths().fold(0.0, f64::max) < 1.5 * lengths().fold(f64::MAX, f64::min)
        {
            return false;
        }
        let covered: f64 = self
            .samples
            .iter()
            .map(|sample| (self.end_of(sample).min(self.range.1) - sample.time) as f64)
            .sum();
        let piece = ((self.range.1 - self.range.0) / 2000)
            .max((covered / 1e6) as u64)
            .max(1);
        let split = |sample: &Sample| {
            let (sample, end) = (*sample, self.end_of(sample).min(self.range.1));
            let starts = (sample.time..end).step_by(usize::try_from(piece).unwrap_or(usize::MAX));
            starts.map(move |time| Sample {
                time,
                value: piece.min(end - time) as f64 / unit as f64,
                ..sample
            })
        };
        let mut pieces: Vec<Sample> = self.samples.iter().flat_map(split).collect();
        pieces.sort_by_key(|sample| sample.time);
        let split = !pieces.is_empty();
        if split {
            self.samples = Cow::Owned(pieces);
        }
        split
    }

    /// Keeps only the thread with the most work. Gives its name if there were others.
    pub fn keep_busiest_thread(&mut self) -> Option<&'a str> {
        let mut work = vec![0.0; self.recording.threads.len()];
        self.samples
            .iter()
            .for_each(|sample| work[sample.thread as usize] += self.work(sample));
        let (busiest, _) = (0..)
            .zip(&work)
            .filter(|(_, work)| **work > 0.0)
            .max_by(|a, b| a.1.total_cmp(b.1))?;
        let before = self.samples.len();
        self.samples
            .to_mut()
            .retain(|sample| sample.thread == busiest);
        (self.samples.len() < before).then(|| self.recording.thread_name(busiest))
    }
}
