//! Groups points into bins for a fast search, then refines an episode's edges to single points.

use std::ops::Range;

use super::episodes::Episode;
use super::points::Course;
use super::signal::{Signal, Sums};

/// Bounds the search time. A spike shorter than a bin still shows in it, and `place` locates it.
const MOST_BINS: f64 = 512.0;
const FEWEST_SAMPLES_A_BIN: f64 = 4.0;
/// A step inside a bin looks like a short ramp, so a ramp of up to this many bins counts as a step.
const STEP_BINS: usize = 2;

pub struct Bins<'a> {
    pub course: Course<'a>,
    /// The first point of each bin, and the end of the last.
    edges: Vec<usize>,
    pub work: Sums,
}

/// An `Episode` whose ranges are indices of points instead of bins.
#[derive(Clone, Debug)]
pub struct Placed {
    pub before: Range<usize>,
    pub after: Range<usize>,
    pub end: usize,
}

impl Placed {
    pub fn span(&self) -> Range<usize> {
        self.before.end..self.end
    }
}

impl<'a> Bins<'a> {
    fn count_for(course: Course<'_>) -> f64 {
        (course.work(&(0..course.len())) / FEWEST_SAMPLES_A_BIN).clamp(1.0, MOST_BINS)
    }

    /// Bins of about equal work, for shares: their sample sizes are alike, and pauses vanish.
    pub fn by_work(course: Course<'a>) -> Self {
        let size = course.work(&(0..course.len())) / Self::count_for(course);
        Self::new(course, size, |index| course.at(index).weight)
    }

    /// Bins of about equal active time, for the load.
    pub fn by_time(course: Course<'a>) -> Self {
        let size = course.active_seconds(&(0..course.len())) / Self::count_for(course);
        Self::new(course, size, |index| {
            course.active_seconds(&(index..index + 1))
        })
    }

    fn new(course: Course<'a>, size: f64, amount: impl Fn(usize) -> f64) -> Self {
        let mut edges = vec![0];
        let mut filled = 0.0;
        for index in 0..course.len() {
            if filled >= size && index > 0 && course.can_part_at(index) {
                edges.push(index);
                filled = 0.0;
            }
            filled += amount(index);
        }
        // A last bin that is less than half full joins the one before.
        if filled < size / 2.0 && edges.len() > 1 {
            edges.pop();
        }
        edges.push(course.len());
        let work = Sums::new(
            edges
                .windows(2)
                .map(|pair| course.work(&(pair[0]..pair[1]))),
        );
        Self {
            course,
            edges,
            work,
        }
    }

    pub fn len(&self) -> usize {
        self.edges.len() - 1
    }

    pub fn points(&self, bins: &Range<usize>) -> Range<usize> {
        self.edges[bins.start]..self.edges[bins.end]
    }

    /// The bins that have any of these points.
    pub fn covering(&self, points: &Range<usize>) -> Range<usize> {
        let start = self.edges.partition_point(|&edge| edge <= points.start) - 1;
        start
            ..self
                .edges
                .partition_point(|&edge| edge < points.end)
                .max(start)
    }

    pub fn seconds(&self) -> Sums {
        let seconds = |bin: usize| self.course.active_seconds(&self.points(&(bin..bin + 1)));
        Sums::new((0..self.len()).map(seconds))
    }

    /// Refines an episode's start and end to single points, by a cumulative sum (CUSUM) against the
    /// level halfway between before and after. `surplus(point, level)` gives a point's hits, less
    /// the hits that `level` predicts for it.
    pub fn place(
        &self,
        episode: &Episode,
        signal: &Signal<'_>,
        surplus: impl Fn(usize, f64) -> f64,
    ) -> Placed {
        let halfway = (signal.level(&episode.before) + signal.level(&episode.after)) / 2.0;
        let gain = |index: usize| episode.direction.sign() * surplus(index, halfway);
        let around = |edge: usize| self.points(&(edge - 1..(edge + 1).min(self.len())));
        let mut placed = Placed {
            before: self.points(&episode.before),
            after: self.points(&episode.after),
            end: self.edges[episode.end],
        };
        if episode.after.start - episode.before.end <= STEP_BINS {
            let mut near = around(episode.before.end).start..around(episode.after.start).end;
            near.start = near.start.max(placed.before.start + 1);
            near.end = near.end.min(placed.after.end - 1);
            if !near.is_empty() {
                placed.before.end = self.course.best_edge(near, gain);
                placed.after.start = placed.before.end;
            }
        }
        if episode.end < self.len() {
            let mut near = around(episode.end);
            near.start = near.start.max(placed.after.start + 1);
            placed.end = self.course.best_edge(near, |index| -gain(index));
            if episode.after.end == episode.end || placed.after.end > placed.end {
                placed.after.end = placed.end;
            }
        }
        placed
    }
}
