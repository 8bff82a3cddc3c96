//! Cuts a selection into consecutive slices of time. Every sample lands in exactly one.

use std::ops::Range;

use super::{Clock, NANOS, Selection};
use crate::error::{Error, Result};
use crate::limits;

/// The percentile of the pauses between samples that is taken as the usual pause.
const USUAL_PERCENTILE: usize = 90;
/// `--skip-idle` removes a pause that is more than this many times the usual pause.
const LONGEST_PAUSE: u64 = 20;

#[derive(Clone, Copy, Debug)]
pub enum Slicing {
    Count(usize),
    Nanos(u64),
}

#[derive(Clone, Debug)]
pub struct Slice {
    /// Indices into the selection's samples.
    pub samples: Range<usize>,
    pub start: u64,
    pub end: u64,
    /// This slice's length as a fraction of a full one. The last slice may be short.
    pub fullness: f64,
}

/// An idle period that `--skip-idle` removes from the time axis.
struct Gap {
    /// Its offset on the time axis once earlier gaps are removed.
    at: u64,
    /// Its length plus that of all earlier gaps.
    skipped: u64,
}

/// The idle time before a sample that has work.
struct Pause {
    start: u64,
    length: u64,
}

impl Slicing {
    /// How many slices `span` nanoseconds make.
    fn count_in(self, span: u64) -> Result<u64> {
        let count = match self {
            Self::Count(count) => count as u64,
            Self::Nanos(length) => span.div_ceil(length.max(1)).max(1),
        };
        if count == 0 || count > limits::WINDOWS as u64 {
            return Err(Error::Options(format!(
                "{count} windows are outside the limit of 1 to {}; \
                 change --windows or --window (the range is {:.3} s long)",
                limits::WINDOWS,
                span as f64 / NANOS
            )));
        }
        Ok(count)
    }

    /// How far into `span` the slice with this index starts.
    fn edge_in(self, span: u64, index: u64) -> u64 {
        match self {
            Self::Count(count) => {
                (u128::from(span) * u128::from(index)).div_ceil(count as u128) as u64
            }
            Self::Nanos(length) => length.saturating_mul(index).min(span),
        }
    }
}

/// The total length of `gaps`, which must be a prefix of the list, since `skipped` is cumulative.
fn skipped_by(gaps: &[Gap]) -> u64 {
    gaps.last().map_or(0, |gap| gap.skipped)
}

impl Selection<'_> {
    /// The indices of the samples in these seconds. The end of the range is included.
    pub fn indices_in(&self, seconds: &Range<f64>) -> Range<usize> {
        let (_, last) = self.range;
        let before = |time: u64| self.samples.partition_point(|sample| sample.time < time);
        let end = match self.time_at(seconds.end) {
            time if time >= last => self.samples.len(),
            time => before(time),
        };
        // An interval that starts at the very end still gets the last samples, so it is not empty.
        let start = before(self.time_at(seconds.start).min(last));
        self.standing_for(start.min(end)..end, self.time_at(seconds.end))
    }

    pub fn slices(&self, slicing: Slicing, skip_idle: bool) -> Result<Vec<Slice>> {
        if matches!(slicing, Slicing::Nanos(_)) && self.clock != Clock::Timestamps {
            return Err(Error::Input(
                "this recording has no timestamps; give --windows instead of --window".into(),
            ));
        }
        let gaps = if skip_idle { self.gaps() } else { Vec::new() };
        let (range_start, range_end) = self.range;
        let span = range_end - range_start - skipped_by(&gaps);
        let count = slicing.count_in(span)?;
        let edge = |index: u64| slicing.edge_in(span, index);
        let real_time = |offset: u64| {
            let passed = gaps.partition_point(|gap| gap.at <= offset);
            range_start + offset + skipped_by(&gaps[..passed])
        };
        let full_length = edge(1);
        let mut first = 0;
        let mut slices = Vec::with_capacity(count as usize);
        for index in 0..count {
            let end = real_time(edge(index + 1));
            let past = if index + 1 == count {
                self.samples.len()
            } else {
                self.samples.partition_point(|sample| sample.time < end)
            };
            let fullness = if full_length == 0 {
                1.0
            } else {
                (edge(index + 1) - edge(index)).max(1) as f64 / full_length as f64
            };
            slices.push(Slice {
                samples: first..past,
                start: real_time(edge(index)),
                end,
                fullness,
            });
            first = past;
        }
        Ok(slices)
    }

    /// Pauses far longer than the usual distance between two samples.
    fn gaps(&self) -> Vec<Gap> {
        let Some(usual) = self.usual_pause() else {
            return Vec::new();
        };
        let (range_start, range_end) = self.range;
        let mut gaps = Vec::new();
        let mut skipped = 0;
        for Pause { start, length } in self.pauses() {
            if length / LONGEST_PAUSE > usual && start.saturating_add(length) <= range_end {
                // Shorten the gap to a usual pause, so that the samples around it stay apart.
                let at = start - range_start - skipped + usual;
                skipped += length - usual;
                gaps.push(Gap { at, skipped });
            }
        }
        gaps
    }

    fn usual_pause(&self) -> Option<u64> {
        let lengths = self.pauses().map(|pause| pause.length);
        let mut lengths: Vec<u64> = lengths.filter(|&length| length > 0).collect();
        let rank = lengths.len().checked_sub(1)? * USUAL_PERCENTILE / 100;
        let (_, usual, _) = lengths.select_nth_unstable(rank);
        Some(*usual)
    }

    fn pauses(&self) -> impl Iterator<Item = Pause> {
        let (range_start, _) = self.range;
        let busy = self.samples.iter().filter(|sample| self.work(sample) > 0.0);
        busy.scan(range_start, |reached, sample| {
            let start = *reached;
            *reached = self.end_of(sample).max(start);
            Some(Pause {
                start,
                length: sample.time.saturating_sub(start),
            })
        })
    }
}
