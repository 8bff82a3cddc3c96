//! Finds the reduction level at which a file has a given size, with few measurements.

use crate::error::Result;
use crate::plan::LAST_LEVEL;

/// How the logarithm of the size usually falls with each level. Only the first step relies on it.
const USUAL_SLOPE: f64 = -0.8;

/// Sizes measured so far, by level. They fall as the level rises, though not always strictly.
#[derive(Default)]
pub struct Curve(Vec<(f64, f64)>);

impl Curve {
    /// The first measured level whose size is in `wanted`, or else the best guess after `tries` measurements.
    /// Only levels strictly between `low` and `high` are considered; 0 and the last are reached through bounds outside them.
    pub fn solve(
        &mut self,
        wanted: (f64, f64),
        (low, high): (f64, f64),
        tries: usize,
        mut measure: impl FnMut(f64) -> Result<f64>,
    ) -> Result<f64> {
        for _ in 0..tries {
            let is_open = |level: f64| low < level && level < high;
            let settles = |&&(level, size): &&(f64, f64)| {
                (size >= wanted.0 || level == 0.0) && (size <= wanted.1 || level == LAST_LEVEL)
            };
            if let Some(&(level, _)) = self.0.iter().filter(|point| is_open(point.0)).find(settles)
            {
                return Ok(level);
            }
            let level = self.guess((wanted.0 * wanted.1).sqrt(), low, high);
            self.add(level, measure(level)?);
        }
        Ok(self.guess((wanted.0 * wanted.1).sqrt(), low, high))
    }

    pub fn add(&mut self, level: f64, size: f64) {
        self.0.retain(|point| point.0 != level);
        self.0.push((level, size.max(1.0)));
    }

    pub fn size_at(&self, level: f64) -> Option<f64> {
        self.0
            .iter()
            .find(|point| point.0 == level)
            .map(|point| point.1)
    }

    /// The level between `low` and `high` that is likeliest to give `aim` bytes.
    pub fn guess(&self, aim: f64, low: f64, high: f64) -> f64 {
        let points = || {
            self.0
                .iter()
                .filter(|point| (low..=high).contains(&point.0))
                .map(|&(level, size)| (level, (size / aim).ln()))
        };
        let below = points()
            .filter(|point| point.1 <= 0.0)
            .min_by(|a, b| a.0.total_cmp(&b.0));
        let is_before_below = |point: &(f64, f64)| below.is_none_or(|below| point.0 < below.0);
        let above = points()
            .filter(|point| point.1 > 0.0)
            .filter(is_before_below)
            .max_by(|a, b| a.0.total_cmp(&b.0));
        let level = match (above, below) {
            // Keeping away from both ends makes progress even across a jump or a plateau.
            (Some(above), Some(below)) => {
                above.0 + (below.0 - above.0) * (above.1 / (above.1 - below.1)).clamp(0.08, 0.92)
            }
            (Some(point), None) | (None, Some(point)) => {
                // Each miss on the same side lengthens the stride, so that stages the user ruled out are soon crossed.
                let misses = points().count().saturating_sub(1).min(4) as i32;
                point.0 - point.1 / USUAL_SLOPE * 1.5_f64.powi(misses)
            }
            (None, None) if low < 0.0 => 0.0,
            (None, None) => (low + high) / 2.0,
        };
        let level = level.clamp(0.0, LAST_LEVEL);
        if low < level && level < high {
            level
        } else {
            (low.max(0.0) + high.min(LAST_LEVEL)) / 2.0
        }
    }
}
