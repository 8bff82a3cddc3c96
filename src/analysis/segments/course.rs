//! The traces in the order of time, on a clock that skips idle gaps.

use std::ops::Range;

use crate::analysis::census::Trace;

/// The seconds from which a gap between samples is idle time, or a stay in one stack a wait. `usual` is the
/// usual gap or stay, and `run` the length of the run.
pub fn shortest_halt(usual: f64, run: f64) -> f64 {
    const TIMES_THE_USUAL: f64 = 10.0;
    const PART_OF_RUN: f64 = 0.01;
    (TIMES_THE_USUAL * usual).max(PART_OF_RUN * run)
}

/// Ranges are of indices into `traces`.
pub struct Course<'a> {
    /// Never empty.
    pub traces: Vec<Trace<'a>>,
    /// The active seconds before each trace, and last those of them all.
    active: Vec<f64>,
}

impl<'a> Course<'a> {
    /// The last trace lasts for `tail` seconds.
    pub fn new(traces: Vec<Trace<'a>>, tail: f64) -> Self {
        let length = traces[traces.len() - 1].second + tail - traces[0].second;
        let moments = traces.chunk_by(|a, b| a.second == b.second).count();
        let usual = length / moments as f64;
        let longest = shortest_halt(usual, length);
        let gaps = traces
            .windows(2)
            .map(|pair| pair[1].second - pair[0].second);
        let mut active = vec![0.0];
        for gap in gaps.chain([tail]) {
            active.push(active[active.len() - 1] + if gap > longest { usual } else { gap });
        }
        Self { traces, active }
    }

    pub fn all(&self) -> Range<usize> {
        0..self.traces.len()
    }

    pub fn part(&self, range: &Range<usize>) -> &[Trace<'a>] {
        &self.traces[range.clone()]
    }

    pub fn work(&self, range: &Range<usize>) -> f64 {
        self.part(range).iter().map(|trace| trace.weight).sum()
    }

    pub fn active_seconds(&self, range: &Range<usize>) -> f64 {
        self.active[range.end] - self.active[range.start]
    }

    /// The range's part of all the active time.
    pub fn part_of_time(&self, range: &Range<usize>) -> f64 {
        self.active_seconds(range) / self.active_seconds(&self.all())
    }

    /// The index that lies this part of all the active time after `index`, or before it if negative.
    pub fn moved(&self, index: usize, part: f64) -> usize {
        let wanted = self.active[index] + part * self.active_seconds(&self.all());
        self.active
            .partition_point(|&active| active < wanted)
            .min(self.traces.len())
    }

    /// Work in each active second.
    pub fn load(&self, range: &Range<usize>) -> f64 {
        self.work(range) / self.active_seconds(range).max(f64::MIN_POSITIVE)
    }

    /// From the first trace to the one after the last, less any idle gap at the end. The range is not empty.
    pub fn seconds(&self, range: &Range<usize>) -> Range<f64> {
        let last = range.end - 1;
        let end = self.traces[last].second + self.active_seconds(&(last..range.end));
        self.traces[range.start].second..end
    }

    /// Whether an edge may lie before `index`. Simultaneous traces have no order, so cannot part.
    pub fn can_part_at(&self, index: usize) -> bool {
        let [earlier, later] = [index.wrapping_sub(1), index].map(|at| self.traces.get(at));
        earlier
            .zip(later)
            .is_none_or(|(earlier, later)| earlier.second < later.second)
    }

    /// The index from which `gain`, summed to the range's end, is largest (a CUSUM change point).
    pub fn best_edge(&self, range: Range<usize>, gain: impl Fn(usize) -> f64) -> Option<usize> {
        let mut best = self.can_part_at(range.end).then_some((range.end, 0.0));
        let mut sum = 0.0;
        for index in range.rev() {
            sum += gain(index);
            if best.is_none_or(|(_, most)| sum > most) && self.can_part_at(index) {
                best = Some((index, sum));
            }
        }
        best.map(|(index, _)| index)
    }
}
