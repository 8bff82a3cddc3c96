//! Chooses what to try next, from estimates and from the tries so far.

use super::Fitter;
use super::aim::{Aim, Setting, Shot};
use super::search::{Bounds, Curve};
use crate::error::Result;
use crate::plan::{Format, LAST_LEVEL, Plan};

/// Parts of the limit.
const LEAST_ESTIMATE: f64 = 0.9;
const MOST_ESTIMATE: f64 = 0.975;
const AIM: f64 = 0.93;
/// This many encodings are chosen by estimates, with this many estimates each.
const ESTIMATED_ATTEMPTS: usize = 3;
const ESTIMATES: usize = 4;
/// A video is tried in full unless its excerpt passes the limit by this factor. One whose limit
/// leaves it a byte for this many pixels is sure to fit.
const EXCERPT_ERROR: f64 = 1.25;
const PIXELS_A_BYTE: f64 = 16.0;
/// After this many encodings the smallest is tried.
const LAST_ATTEMPT: usize = 9;

impl Fitter<'_> {
    pub(super) fn next_setting(&mut self, limit: f64, known: &mut Knowledge) -> Result<Setting> {
        if self.attempts >= LAST_ATTEMPT {
            return Ok(Setting::at(LAST_LEVEL));
        }
        let estimated = match self.format {
            _ if self.attempts >= ESTIMATED_ATTEMPTS => None,
            Format::Gif => Some(self.next_for_gif(limit, known)?),
            Format::Mp4 | Format::Webm => self.next_for_video(limit, known)?,
            _ => None,
        };
        let guess = || Setting::at(known.sizes.guess(AIM * limit, known.bounds));
        Ok(estimated.unwrap_or_else(guess))
    }

    fn next_for_gif(&mut self, limit: f64, known: &mut Knowledge) -> Result<Setting> {
        let in_estimates = |part: f64| part * limit / known.correction;
        let wanted = in_estimates(LEAST_ESTIMATE)..=in_estimates(MOST_ESTIMATE);
        let estimate = |level: f64| {
            let shot = self.estimate(Setting::at(level))?;
            Ok(shot.map_or(0.0, |shot| shot.bytes))
        };
        let (estimates, bounds) = (&mut known.estimates, known.bounds);
        let level = estimates.solve(wanted, bounds, ESTIMATES, estimate)?;
        Ok(Setting::at(level))
    }

    fn aim(&self, limit: f64) -> Aim<impl Fn(Setting) -> Result<Plan>> {
        Aim {
            bytes: AIM * limit,
            plan: |setting| self.plan(setting),
        }
    }

    fn next_for_video(&mut self, limit: f64, known: &mut Knowledge) -> Result<Option<Setting>> {
        let Some(&last) = known.shots.last() else {
            return self.first_for_video(limit, known).map(Some);
        };
        let aim = self.aim(limit);
        known.response = aim.response(&known.shots)?.unwrap_or(known.response);
        let just_fitting = Aim {
            bytes: limit,
            ..self.aim(limit)
        };
        if known.bounds.admit(0.0) && just_fitting.level(last, known.response)?.level == 0.0 {
            return Ok(Some(Setting::at(0.0)));
        }
        if let Some(setting) = aim.trim(last, known.response, self.tool.finest_strain())? {
            return Ok(Some(setting));
        }
        let setting = aim.level(last, known.response)?;
        Ok(known.bounds.admit(setting.level).then_some(setting))
    }

    fn first_for_video(&mut self, limit: f64, known: &mut Knowledge) -> Result<Setting> {
        let full = Setting::at(0.0);
        let animation = self.encoder(full)?.animation();
        let pixels = animation.pixel_count() * animation.timing.played_ticks();
        if pixels as f64 / PIXELS_A_BYTE < limit {
            return Ok(full);
        }
        let is_too_large = |shot: &Shot| shot.bytes > EXCERPT_ERROR * limit;
        let Some(whole) = self.estimate(full)?.filter(is_too_large) else {
            return Ok(full);
        };
        let rough = self.aim(limit).level(whole, known.response)?;
        let Some(reduced) = self.estimate(rough)? else {
            return Ok(rough);
        };
        let aim = self.aim(limit);
        known.response = aim.response(&[whole, reduced])?.unwrap_or(known.response);
        aim.level(reduced, known.response)
    }
}

/// What the attempts so far have shown.
pub struct Knowledge {
    sizes: Curve,
    estimates: Curve,
    /// Real bytes for each estimated one.
    correction: f64,
    pub bounds: Bounds,
    shots: Vec<Shot>,
    /// How much more than usual a video's size moves.
    response: f64,
}

impl Default for Knowledge {
    fn default() -> Self {
        Self {
            sizes: Curve::default(),
            estimates: Curve::default(),
            correction: 1.0,
            bounds: Bounds::OPEN,
            shots: Vec::new(),
            response: 1.0,
        }
    }
}

impl Knowledge {
    /// Each real size corrects the estimates.
    pub fn add(&mut self, setting: Setting, bytes: f64, fits: bool) {
        self.shots.push(Shot { setting, bytes });
        let Setting { level, trim } = setting;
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
