//! Chooses what to try next, from estimates and from the tries so far.

use super::Fitter;
use super::aim::{Aim, Measurement};
use super::search::{Bounds, Curve};
use crate::error::Result;
use crate::playback::Plan;
use crate::settings::{Format, LAST_LEVEL, Reduction};

/// Fractions of the limit: the range in which a GIF's estimate is accepted, and the size to aim at.
const LEAST_ESTIMATE: f64 = 0.9;
const MOST_ESTIMATE: f64 = 0.975;
const AIM: f64 = 0.93;
/// The first this many attempts are guided by estimates, up to `ESTIMATES` each for a GIF.
const ESTIMATED_ATTEMPTS: usize = 3;
const ESTIMATES: usize = 4;
/// A video is first tried at full quality, unless its estimate passes the limit by this factor. It
/// is not even estimated if the limit allows a byte for every `PIXELS_A_BYTE` pixels.
const EXCERPT_ERROR: f64 = 1.25;
const PIXELS_A_BYTE: f64 = 16.0;
/// After this many encodings, the search jumps to the strongest reduction.
const LAST_ATTEMPT: usize = 9;

impl Fitter<'_> {
    pub(super) fn next_reduction(
        &mut self,
        limit: f64,
        history: &mut History,
    ) -> Result<Reduction> {
        if self.attempts >= LAST_ATTEMPT {
            return Ok(Reduction::at(LAST_LEVEL));
        }
        let estimated = match self.format {
            _ if self.attempts >= ESTIMATED_ATTEMPTS => None,
            Format::Gif => Some(self.next_for_gif(limit, history)?),
            Format::Mp4 | Format::Webm => self.next_for_video(limit, history)?,
            _ => None,
        };
        let guess = || Reduction::at(history.sizes.guess(AIM * limit, history.bounds));
        Ok(estimated.unwrap_or_else(guess))
    }

    fn next_for_gif(&mut self, limit: f64, history: &mut History) -> Result<Reduction> {
        let in_estimates = |part: f64| part * limit / history.correction;
        let wanted = in_estimates(LEAST_ESTIMATE)..=in_estimates(MOST_ESTIMATE);
        let estimate = |level: f64| {
            let measurement = self.estimate(Reduction::at(level))?;
            Ok(measurement.map_or(0.0, |measurement| measurement.bytes))
        };
        let (estimates, bounds) = (&mut history.estimates, history.bounds);
        let level = estimates.solve(wanted, bounds, ESTIMATES, estimate)?;
        Ok(Reduction::at(level))
    }

    fn aim(&self, limit: f64) -> Aim<impl Fn(Reduction) -> Result<Plan>> {
        Aim {
            bytes: AIM * limit,
            plan: |reduction| self.plan(reduction),
        }
    }

    fn next_for_video(&mut self, limit: f64, history: &mut History) -> Result<Option<Reduction>> {
        let Some(&last) = history.measurements.last() else {
            return self.first_for_video(limit, history).map(Some);
        };
        let aim = self.aim(limit);
        history.response = aim
            .response(&history.measurements)?
            .unwrap_or(history.response);
        let just_fitting = Aim {
            bytes: limit,
            ..self.aim(limit)
        };
        if history.bounds.admit(0.0) && just_fitting.level(last, history.response)?.level == 0.0 {
            return Ok(Some(Reduction::at(0.0)));
        }
        if let Some(reduction) = aim.trim(last, history.response, self.job.tool.finest_strain())? {
            return Ok(Some(reduction));
        }
        let reduction = aim.level(last, history.response)?;
        Ok(history.bounds.admit(reduction.level).then_some(reduction))
    }

    fn first_for_video(&mut self, limit: f64, history: &mut History) -> Result<Reduction> {
        let full = Reduction::at(0.0);
        let animation = self.encoder(full)?.animation();
        let pixels = animation.pixel_count() * animation.timing.played_ticks();
        if pixels as f64 / PIXELS_A_BYTE < limit {
            return Ok(full);
        }
        let is_too_large = |measurement: &Measurement| measurement.bytes > EXCERPT_ERROR * limit;
        let Some(whole) = self.estimate(full)?.filter(is_too_large) else {
            return Ok(full);
        };
        let rough = self.aim(limit).level(whole, history.response)?;
        let Some(reduced) = self.estimate(rough)? else {
            return Ok(rough);
        };
        let aim = self.aim(limit);
        history.response = aim.response(&[whole, reduced])?.unwrap_or(history.response);
        aim.level(reduced, history.response)
    }
}

/// What the attempts so far have shown.
pub struct History {
    sizes: Curve,
    estimates: Curve,
    /// The ratio of real size to estimated size, at the last level that had both.
    correction: f64,
    pub bounds: Bounds,
    measurements: Vec<Measurement>,
    /// How strongly this video's size reacts to a reduction, where 1 is what `aim` predicts.
    response: f64,
}

impl Default for History {
    fn default() -> Self {
        Self {
            sizes: Curve::default(),
            estimates: Curve::default(),
            correction: 1.0,
            bounds: Bounds::OPEN,
            measurements: Vec::new(),
            response: 1.0,
        }
    }
}

impl History {
    /// Records a real size. An untrimmed one also narrows the bounds and corrects the estimates.
    pub fn add(&mut self, reduction: Reduction, bytes: f64, fits: bool) {
        self.measurements.push(Measurement { reduction, bytes });
        let Reduction { level, trim, .. } = reduction;
        if trim != 0.0 {
            return;
        }
        if fits {
            self.bounds.fitting = level;
        } else {
            self.bounds.too_large = level;
        }
        self.sizes.add(level, bytes);
        if let Some(estimate) = self.estimates.size_at(level) {
            self.correction = bytes / estimate;
        }
        self.estimates.add(level, bytes / self.correction);
    }
}
