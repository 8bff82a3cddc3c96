//! Turns busy samples into points, whose weights count independent samples, as the tests assume.

use std::ops::Range;

use crate::recording::{Clock, Selection, StackId, Stacks, Time};

/// A larger selection is thinned to every n-th sample, which trades sensitivity for speed.
pub const MOST_POINTS: usize = 250_000;
/// A gap is idle time if it exceeds both this many mean gaps and this fraction of all the time.
const IDLE_PAUSES: f64 = 20.0;
const IDLE_PART: f64 = 0.02;

#[derive(Clone, Copy)]
pub struct Point {
    /// When the sample was taken, in seconds from the event's first sample.
    pub time: f64,
    /// `time` on a clock that skips idle gaps.
    pub active: f64,
    pub weight: f64,
    pub stack: StackId,
}

/// About `most` points at most, of the stacks that are counted, and then one without weight that
/// marks their end.
pub fn of(
    selection: &Selection<'_>,
    most: usize,
    is_counted: impl Fn(StackId) -> bool,
) -> Vec<Point> {
    let is_series = matches!(selection.clock, Clock::Profiles(_));
    let stride = if is_series {
        1
    } else {
        selection.samples.len().div_ceil(most).max(1)
    };
    let mut points: Vec<Point> = selection
        .samples
        .iter()
        .step_by(stride)
        .map(|sample| Point {
            time: selection.seconds(sample.time),
            active: 0.0,
            weight: selection.work(sample),
            stack: sample.stack,
        })
        .filter(|point| point.weight > 0.0 && is_counted(point.stack))
        .collect();
    let unit = one_sample(&points, selection);
    for point in &mut points {
        point.weight /= unit;
    }
    if let Some(&last) = points.last() {
        let time = last.time + if is_series { 1.0 } else { 0.0 };
        points.push(Point {
            time,
            weight: 0.0,
            ..last
        });
        leave_out_idle_time(&mut points);
    }
    points
}

/// If the points are only some of the samples, builds a smaller tree of just their stacks, which is
/// quicker to search, and renumbers the points' stacks to match.
pub fn thin_out(points: &mut [Point], selection: &Selection<'_>) -> Option<Stacks> {
    if selection.samples.len() <= MOST_POINTS {
        return None;
    }
    let stacks = &selection.recording.stacks;
    let (thinned, ids) = stacks.keeping(points.iter().map(|point| point.stack));
    for point in points {
        point.stack = ids[point.stack as usize];
    }
    Some(thinned)
}

/// The weight of one independent sample. For measured weights it is Σw²/Σw, so that the points add
/// up to Kish's effective sample size: unequal weights are weaker evidence than equal ones.
fn one_sample(points: &[Point], selection: &Selection<'_>) -> f64 {
    let weights = || points.iter().map(|point| point.weight);
    match selection.grain() {
        Some(grain) if selection.meaning.time == Time::None => grain,
        _ => weights().map(|weight| weight * weight).sum::<f64>() / weights().sum::<f64>(),
    }
}

fn leave_out_idle_time(points: &mut [Point]) {
    let length = points[points.len() - 1].time - points[0].time;
    let moments = points.chunk_by(|a, b| a.time == b.time).count();
    let usual = length / moments as f64;
    let longest_pause = (IDLE_PAUSES * usual).max(IDLE_PART * length);
    for index in 1..points.len() {
        let pause = points[index].time - points[index - 1].time;
        let counted = if pause > longest_pause { usual } else { pause };
        points[index].active = points[index - 1].active + counted;
    }
}

/// A run of consecutive points, plus one more that only marks the time at which the run ends.
#[derive(Clone, Copy)]
pub struct Course<'a>(pub &'a [Point]);

impl<'a> Course<'a> {
    pub fn len(self) -> usize {
        self.0.len().saturating_sub(1)
    }

    pub fn at(self, index: usize) -> Point {
        self.0[index]
    }

    pub fn points(self, range: &Range<usize>) -> &'a [Point] {
        &self.0[range.clone()]
    }

    pub fn part(self, range: &Range<usize>) -> Self {
        Self(&self.0[range.start..=range.end])
    }

    pub fn work(self, range: &Range<usize>) -> f64 {
        self.points(range).iter().map(|point| point.weight).sum()
    }

    pub fn active_seconds(self, range: &Range<usize>) -> f64 {
        self.at(range.end).active - self.at(range.start).active
    }

    /// Work in each active second.
    pub fn load(self, range: &Range<usize>) -> f64 {
        self.work(range) / self.active_seconds(range).max(f64::MIN_POSITIVE)
    }

    /// From the range's first point to the point after its last, less any idle gap at the end.
    pub fn seconds(self, range: &Range<usize>) -> Range<f64> {
        let start = self.at(range.start).time;
        if range.is_empty() {
            return start..start;
        }
        let last = range.end - 1..range.end;
        start..self.at(last.start).time + self.active_seconds(&last)
    }

    /// Whether an edge may lie before `index`. Simultaneous points have no order, so cannot part.
    pub fn can_part_at(self, index: usize) -> bool {
        index == 0 || index == self.len() || self.at(index - 1).time < self.at(index).time
    }

    /// The CUSUM change point: the index from which `gain`, summed to the range's end, is largest.
    pub fn best_edge(self, range: Range<usize>, gain: impl Fn(usize) -> f64) -> usize {
        let mut best = range.end;
        let mut best_sum = 0.0;
        let mut sum = 0.0;
        for index in range.rev() {
            sum += gain(index);
            if sum > best_sum && self.can_part_at(index) {
                best = index;
                best_sum = sum;
            }
        }
        best
    }
}
