//! Cuts the run where its mix of functions or its rate changes by more than its own drift explains.
//!
//! The traces are put into bins of equal work. Each function's share is a series over the bins, and so
//! is the rate. The interval that stands out most in any series is cut out, and the pieces are searched
//! in turn (circular binary segmentation). Stages, changes and incidents are all read from these cuts.

mod course;
pub mod episodes;
mod signal;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

pub use self::course::{Course, shortest_halt};
use self::episodes::Episode;
pub use self::signal::Signal;
use self::signal::{Model, Sums};
use super::FunctionId;
use super::census::Census;
use super::path::Merit;

/// A function with fewer samples than this can show no change, and no change adds fewer.
pub const LEAST_SAMPLES: f64 = 10.0;
/// A stage has at least this share of the work. Less would be a sliver on the timeline.
pub const LEAST_STAGE: f64 = 0.025;
/// What happens more often than this is the program's rhythm, and no event.
pub const MOST_BURSTS: usize = 24;
/// These bound the time of the search. A spike shorter than a bin still shows in it.
const MOST_BINS: f64 = 512.0;
const MOST_SERIES: usize = 2048;
const MOST_SEGMENTS: usize = 128;
const FEWEST_SAMPLES_A_BIN: f64 = 4.0;
/// Fewer are tested sooner than they are handed to another thread.
const SERIES_A_TASK: usize = 8;

pub struct Series {
    pub function: FunctionId,
    /// Functions with the same samples share one.
    pub share: Arc<Signal>,
}

pub struct Segmentation<'a> {
    pub course: Course<'a>,
    /// Consecutive ranges of bins, which cover them all.
    pub segments: Vec<Range<usize>>,
    /// The functions whose share is not the same throughout.
    pub moving: Vec<Series>,
    pub rate: Signal,
    /// The first trace of each bin, and the end of the last.
    edges: Vec<usize>,
}

impl<'a> Segmentation<'a> {
    pub fn new(census: &Census<'_>, course: Course<'a>) -> Self {
        let edges = bin_edges(&course);
        let bins = || edges.windows(2).map(|pair| pair[0]..pair[1]);
        let work = Sums::new(bins().map(|bin| course.work(&bin)));
        let seconds = Sums::new(bins().map(|bin| course.active_seconds(&bin)));
        let rate = Signal::new(work.clone(), Arc::new(seconds), Model::Rate);

        let (work, all) = (Arc::new(work), 0..rate.bins());
        let rows = work_by_bin(census, &course, &edges);
        let alike: Vec<_> = rows.chunk_by(|(_, a), (_, b)| a == b).collect();
        let signal_of = |rows: &&[(FunctionId, Vec<f64>)]| {
            let hits = Sums::new(rows[0].1.iter().copied());
            let signal = Signal::new(hits, Arc::clone(&work), Model::Share);
            signal.odd_part(&all).map(|_| Arc::new(signal))
        };
        let shares: Vec<Option<Arc<Signal>>> = alike.par_iter().map(signal_of).collect();
        let mut moving = Vec::new();
        for (rows, share) in alike.iter().zip(&shares) {
            moving.extend(rows.iter().filter_map(|&(function, _)| {
                let share = share.clone()?;
                Some(Series { function, share })
            }));
        }
        let signals = shares.iter().flatten().map(Arc::as_ref).chain([&rate]);
        Self {
            segments: cut(signals.collect(), all),
            course,
            moving,
            rate,
            edges,
        }
    }

    /// `None` if the function's share is the same throughout.
    pub fn series_of(&self, function: FunctionId) -> Option<&Series> {
        self.moving
            .iter()
            .find(|series| series.function == function)
    }

    /// The work in these bins.
    pub fn work(&self, bins: &Range<usize>) -> f64 {
        self.rate.hits.over(bins)
    }

    /// The indices of the traces in these bins.
    pub fn traces(&self, bins: &Range<usize>) -> Range<usize> {
        self.edges[bins.start]..self.edges[bins.end]
    }

    /// The segments that lie within these bins.
    pub fn within(&self, bins: &Range<usize>) -> &[Range<usize>] {
        let first = self
            .segments
            .partition_point(|segment| segment.start < bins.start);
        let end = self
            .segments
            .partition_point(|segment| segment.end <= bins.end);
        &self.segments[first..end.max(first)]
    }

    /// The episode in traces, with its start and its end refined to single ones. `surplus(index, level)`
    /// gives a trace's hits, less those that the level predicts for it.
    pub fn place(
        &self,
        episode: &Episode,
        signal: &Signal,
        surplus: impl Fn(usize, f64) -> f64,
    ) -> Episode {
        let Episode {
            before,
            after,
            direction,
            end,
            ..
        } = episode;
        // A step inside a bin looks like a ramp of that one bin.
        let is_step = after.start - before.end <= 1;
        let foot = if is_step {
            after.clone()
        } else {
            before.end..after.start
        };
        let halfway = signal.level(before).midpoint(signal.level(&foot));
        let gain = |index: usize| direction.sign() * surplus(index, halfway);
        let mut placed = Episode {
            before: self.traces(before),
            after: self.traces(after),
            end: self.edges[*end],
            ..*episode
        };
        let last_bin = if is_step { after.start } else { before.end };
        let near = self.traces(&(before.end - 1..last_bin + 1));
        let near = near.start.max(placed.before.start + 1)..near.end.min(placed.after.end - 1);
        if let Some(edge) = self.course.best_edge(near, gain) {
            placed.before.end = edge;
            placed.after.start = if is_step { edge } else { placed.after.start };
        }
        if *end < signal.bins() {
            // The cut may be another series', so the end is sought from the middle of the plateau on.
            let near = self.traces(&(after.start.midpoint(*end).min(end - 1)..end + 1));
            let near = near.start.max(placed.after.start + 1)..near.end;
            placed.end = self
                .course
                .best_edge(near, |index| -gain(index))
                .unwrap_or(placed.end);
            if end - after.end <= 1 || placed.end < placed.after.end {
                placed.after.end = placed.end;
            }
        }
        placed
    }
}

/// Bins of about equal work: their noise is alike, and pauses vanish.
fn bin_edges(course: &Course<'_>) -> Vec<usize> {
    let size = (course.work(&course.all()) / MOST_BINS).max(FEWEST_SAMPLES_A_BIN);
    let mut edges = vec![0];
    let mut filled = 0.0;
    for (index, trace) in course.traces.iter().enumerate() {
        if filled >= size && course.can_part_at(index) {
            edges.push(index);
            filled = 0.0;
        }
        filled += trace.weight;
    }
    // A last bin that is less than half full joins the one before.
    if filled < size / 2.0 && edges.len() > 1 {
        edges.pop();
    }
    edges.push(course.traces.len());
    edges
}

/// The busiest functions that could be a culprit or a stage, each with its work in each bin.
fn work_by_bin(
    census: &Census<'_>,
    course: &Course<'_>,
    edges: &[usize],
) -> Vec<(FunctionId, Vec<f64>)> {
    let all = census.tally(census.merged(course.traces.iter().copied()));
    let is_candidate = |&id: &FunctionId| {
        census.merit(id) > Merit::None
            && all.work(id) >= LEAST_SAMPLES
            && (census.can_be_blamed(id) || all.share(id) >= LEAST_STAGE)
    };
    let mut chosen: Vec<FunctionId> = all.functions().filter(is_candidate).collect();
    chosen.sort_by(|&a, &b| all.work(b).total_cmp(&all.work(a)));
    chosen.truncate(MOST_SERIES);
    let mut row_of = vec![None; census.functions.len()];
    for (row, &id) in chosen.iter().enumerate() {
        row_of[id as usize] = Some(row);
    }
    let mut rows = vec![vec![0.0; edges.len() - 1]; chosen.len()];
    for (bin, pair) in edges.windows(2).enumerate() {
        for trace in course.part(&(pair[0]..pair[1])) {
            for row in trace.calls.iter().filter_map(|&id| row_of[id as usize]) {
                rows[row][bin] += trace.weight;
            }
        }
    }
    chosen.into_iter().zip(rows).collect()
}

/// A series that has one level in a stretch is not tested again in the pieces of that stretch.
fn cut(signals: Vec<&Signal>, all: Range<usize>) -> Vec<Range<usize>> {
    let mut settled: Vec<Range<usize>> = Vec::new();
    let mut open = VecDeque::from([(all, signals)]);
    while let Some((outer, signals)) = open.pop_front() {
        let tested = signals
            .into_par_iter()
            .with_min_len(SERIES_A_TASK)
            .filter_map(|signal| Some((signal, signal.odd_part(&outer)?)));
        let (moving, parts): (Vec<&Signal>, Vec<(Range<usize>, f64)>) = tested.unzip();
        let oddest = parts.into_iter().max_by(|(_, a), (_, b)| a.total_cmp(b));
        match oddest.filter(|_| settled.len() + open.len() < MOST_SEGMENTS) {
            Some((odd, _)) => {
                let pieces = [outer.start..odd.start, odd.clone(), odd.end..outer.end];
                let pieces = pieces.into_iter().filter(|piece| !piece.is_empty());
                open.extend(pieces.map(|piece| (piece, moving.clone())));
            }
            None => settled.push(outer),
        }
    }
    settled.sort_by_key(|segment| segment.start);
    settled
}
