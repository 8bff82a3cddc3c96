//! Finds the reduction level at which a file has a given size, with few measurements.

use std::ops::RangeInclusive;

use crate::error::Result;
use crate::settings::LAST_LEVEL;

/// The usual change in ln(size) for each level. It is used to extrapolate until there are
/// measurements on both sides of the aim.
const USUAL_SLOPE: f64 = -0.8;
/// An interpolated guess stays in this part of its bracket, to progress across jumps and plateaus.
const NEAREST: f64 = 0.08;
const FURTHEST: f64 = 0.92;
/// Each miss on the same side multiplies the step by this, to cross quickly the levels at which the
/// user's options leave nothing to reduce.
const STRIDE_GROWTH: f64 = 1.5;
const MOST_COUNTED_MISSES: usize = 4;

/// The levels that are known to be too large and to fit. Only those between are tried.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub too_large: f64,
    pub fitting: f64,
}

impl Bounds {
    /// The initial bounds. They lie outside the scale, so that both of its ends can be tried.
    pub const OPEN: Self = Self {
        too_large: -1.0,
        fitting: LAST_LEVEL + 1.0,
    };

    pub fn admit(self, level: f64) -> bool {
        self.too_large < level && level < self.fitting
    }
}

#[derive(Clone, Copy)]
struct Point {
    level: f64,
    size: f64,
}

/// Sizes measured so far, by level. They fall as the level rises, though not always strictly.
#[derive(Default)]
pub struct Curve {
    points: Vec<Point>,
}

impl Curve {
    /// Measures up to `tries` levels to find one whose size is in `wanted`, or else gives a guess.
    pub fn solve(
        &mut self,
        wanted: RangeInclusive<f64>,
        bounds: Bounds,
        tries: usize,
        mut measure: impl FnMut(f64) -> Result<f64>,
    ) -> Result<f64> {
        let aim = (wanted.start() * wanted.end()).sqrt();
        let settles = |&&Point { level, size }: &&Point| {
            let is_large_enough = size >= *wanted.start() || level == 0.0;
            let is_small_enough = size <= *wanted.end() || level == LAST_LEVEL;
            bounds.admit(level) && is_large_enough && is_small_enough
        };
        for _ in 0..tries {
            if let Some(point) = self.points.iter().find(settles) {
                return Ok(point.level);
            }
            let level = self.guess(aim, bounds);
            self.add(level, measure(level)?);
        }
        Ok(self.guess(aim, bounds))
    }

    pub fn add(&mut self, level: f64, size: f64) {
        let size = size.max(1.0);
        self.points.retain(|point| point.level != level);
        self.points.push(Point { level, size });
    }

    pub fn size_at(&self, level: f64) -> Option<f64> {
        let point = self.points.iter().find(|point| point.level == level)?;
        Some(point.size)
    }

    /// The level likeliest to give `aim` bytes, by interpolating or extrapolating the log size.
    pub fn guess(&self, aim: f64, bounds: Bounds) -> f64 {
        let Bounds { too_large, fitting } = bounds;
        let is_relevant = |point: &&Point| (too_large..=fitting).contains(&point.level);
        let points = || self.points.iter().filter(is_relevant);
        let excess = |point: &Point| (point.size / aim).ln();
        let by_level = |a: &&Point, b: &&Point| a.level.total_cmp(&b.level);
        let under = points()
            .filter(|point| excess(point) <= 0.0)
            .min_by(by_level);
        let over = points()
            .filter(|point| excess(point) > 0.0)
            .filter(|point| under.is_none_or(|under| point.level < under.level))
            .max_by(by_level);
        let level = match (over, under) {
            (Some(over), Some(under)) => {
                let part = excess(over) / (excess(over) - excess(under));
                over.level + (under.level - over.level) * part.clamp(NEAREST, FURTHEST)
            }
            (Some(point), None) | (None, Some(point)) => {
                let misses = points().count().saturating_sub(1).min(MOST_COUNTED_MISSES);
                point.level - excess(point) / USUAL_SLOPE * STRIDE_GROWTH.powi(misses as i32)
            }
            (None, None) if bounds.admit(0.0) => 0.0,
            (None, None) => (too_large + fitting) / 2.0,
        };
        let level = level.clamp(0.0, LAST_LEVEL);
        if bounds.admit(level) {
            return level;
        }
        (too_large.max(0.0) + fitting.min(LAST_LEVEL)) / 2.0
    }
}
