//! Predicts a video's size with a log-linear model, to choose a reduction in few encodings.
//!
//! "Strain" is how hard the encoder compresses, and a "trim" adjusts it without changing the
//! picture. "Bulk" is the predicted log size, and "response" the ratio of real to predicted change.

use std::ops::Range;

use crate::error::Result;
use crate::playback::Plan;
use crate::settings::{LAST_LEVEL, Reduction};

/// The usual change in log size for each unit of strain. Below `KNEE`, `SLOPE_BEFORE_KNEE` is
/// added, because barely visible detail takes many bytes.
const STRAIN_SLOPE: f64 = -1.3;
const KNEE: f64 = 0.4;
const SLOPE_BEFORE_KNEE: f64 = -1.1;
/// The usual change in log size with the log of the duration, the frame rate and the pixel count.
const SECONDS_SLOPE: f64 = 0.85;
const RATE_SLOPE: f64 = 0.15;
const PIXELS_SLOPE: f64 = 0.7;
/// The response is clamped to this factor either way. It is measured only from two sizes whose
/// bulks are at least `LEAST_STEP` apart.
const MOST_RESPONSE: f64 = 1.8;
const LEAST_STEP: f64 = 0.05;
/// The largest trim, in either direction. A wider miss needs another level.
const MOST_TRIM: f64 = 0.5;
const HALVINGS: usize = 10;

/// A reduction and its size, measured or estimated.
#[derive(Clone, Copy)]
pub struct Measurement {
    pub reduction: Reduction,
    pub bytes: f64,
}

pub struct Aim<P> {
    pub bytes: f64,
    pub plan: P,
}

impl<P: Fn(Reduction) -> Result<Plan>> Aim<P> {
    /// The predicted logarithm of the size, up to an additive constant.
    fn bulk(&self, reduction: Reduction) -> Result<f64> {
        let plan = (self.plan)(reduction)?;
        let (width, height) = plan.size;
        let strain = reduction.video_strain();
        Ok(STRAIN_SLOPE * strain
            + SLOPE_BEFORE_KNEE * strain.min(KNEE)
            + SECONDS_SLOPE * plan.timing.duration().ln()
            + RATE_SLOPE * plan.timing.fps.ln()
            + PIXELS_SLOPE * (f64::from(width) * f64::from(height)).ln())
    }

    /// The response between the last two `measurements`, which must be both real or both estimated.
    pub fn response(&self, measurements: &[Measurement]) -> Result<Option<f64>> {
        let [.., one, other] = measurements else {
            return Ok(None);
        };
        let step = self.bulk(other.reduction)? - self.bulk(one.reduction)?;
        let response = (other.bytes / one.bytes).ln() / step;
        Ok((step.abs() >= LEAST_STEP).then(|| response.clamp(1.0 / MOST_RESPONSE, MOST_RESPONSE)))
    }

    fn wanted_bulk(&self, from: Measurement, response: f64) -> Result<f64> {
        Ok(self.bulk(from.reduction)? + (self.bytes / from.bytes).ln() / response)
    }

    /// Bisects `values` for the first reduction with at most the `wanted` bulk, or else the last.
    fn first_within(
        &self,
        wanted: f64,
        mut values: Range<f64>,
        reduction: impl Fn(f64) -> Reduction,
    ) -> Result<Reduction> {
        if self.bulk(reduction(values.start))? <= wanted {
            return Ok(reduction(values.start));
        }
        for _ in 0..HALVINGS {
            let middle = values.start.midpoint(values.end);
            if self.bulk(reduction(middle))? > wanted {
                values.start = middle;
            } else {
                values.end = middle;
            }
        }
        Ok(reduction(values.end))
    }

    pub fn level(&self, from: Measurement, response: f64) -> Result<Reduction> {
        let wanted = self.wanted_bulk(from, response)?;
        self.first_within(wanted, 0.0..LAST_LEVEL, Reduction::at)
    }

    /// A new trim at the same level, if that is enough. The encoder ignores steps under `finest`.
    pub fn trim(&self, from: Measurement, response: f64, finest: f64) -> Result<Option<Reduction>> {
        let wanted = self.wanted_bulk(from, response)?;
        let level = from.reduction.level;
        let trimmed = |trim: f64| Reduction::at(level).trimmed(trim);
        if !(self.bulk(trimmed(MOST_TRIM))?..self.bulk(trimmed(-MOST_TRIM))?).contains(&wanted) {
            return Ok(None);
        }
        let best = self.first_within(wanted, -MOST_TRIM..MOST_TRIM, trimmed)?;
        let turn = best.trim - from.reduction.trim;
        let turn = turn.abs().max(finest).copysign(turn);
        Ok(Some(trimmed(from.reduction.trim + turn)))
    }
}
