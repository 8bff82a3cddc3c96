//! Cuts a selection into consecutive slices of time. Every sample lands in exactly one.

use std::ops::Range;

use super::{Clock, NANOS, Selection};
use crate::error::{Error, Result};
use crate::limits;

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
    /// The part of a full slice's length that this one has. Only the last can be short.
    pub fullness: f64,
}

/// A stretch of time that is left out.
struct Gap {
    /// Where it sits on the shortened axis.
    at: u64,
    /// Its length plus that of all earlier gaps.
    skipped: u64,
}

impl Selection<'_> {
    pub fn slices(&self, slicing: Slicing, skip_idle: bool) -> Result<Vec<Slice>> {
        if matches!(slicing, Slicing::Nanos(_)) && self.recording.clock != Clock::Timestamps {
            return Err(Error::Input(
                "this recording has no timestamps; give --windows instead of --window".into(),
            ));
        }
        let gaps = if skip_idle { self.gaps() } else { Vec::new() };
        let span = self.range.1 - self.range.0 - gaps.last().map_or(0, |gap| gap.skipped);
        let count = match slicing {
            Slicing::Count(count) => count as u64,
            Slicing::Nanos(length) => span.div_ceil(length.max(1)).max(1),
        };
        if count == 0 || count > limits::WINDOWS as u64 {
            return Err(Error::Options(format!(
                "{count} windows are outside the limit of 1 to {}; change --windows or --window (the range is {:.3} s long)",
                limits::WINDOWS,
                span as f64 / NANOS
            )));
        }
        let edge = |index: u64| match slicing {
            Slicing::Count(_) => {
                (u128::from(span) * u128::from(index)).div_ceil(u128::from(count)) as u64
            }
            Slicing::Nanos(length) => length.saturating_mul(index).min(span),
        };
        let real_time = |offset: u64| {
            let passed = gaps.partition_point(|gap| gap.at <= offset);
            self.range.0 + offset + passed.checked_sub(1).map_or(0, |last| gaps[last].skipped)
        };
        let mut first = 0;
        let mut slices = Vec::with_capacity(count as usize);
        for index in 0..count {
            let end = real_time(edge(index + 1));
            let past = if index + 1 == count {
                self.samples.len()
            } else {
                self.samples.partition_point(|s| s.time < end)
            };
            let fullness = if edge(1) == 0 {
                1.0
            } else {
                (edge(index + 1) - edge(index)).max(1) as f64 / edge(1) as f64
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
        let pauses = || {
            let busy = self.samples.iter().filter(|sample| self.work(sample) > 0.0);
            busy.scan(self.range.0, |reached, sample| {
                let pause = (*reached, sample.time.saturating_sub(*reached));
                *reached = self.end_of(sample).max(*reached);
                Some(pause)
            })
        };
        let mut lengths: Vec<u64> = pauses()
            .map(|(_, length)| length)
            .filter(|&length| length > 0)
            .collect();
        if lengths.is_empty() {
            return Vec::new();
        }
        let rank = (lengths.len() - 1) * 9 / 10;
        let usual = *lengths.select_nth_unstable(rank).1;
        let mut skipped = 0;
        let long = pauses().filter(|&(start, length)| {
            length / 20 > usual && start.saturating_add(length) <= self.range.1
        });
        long.map(|(start, length)| {
            let at = start - self.range.0 - skipped + usual;
            skipped += length - usual;
            Gap { at, skipped }
        })
        .collect()
    }
}
