//! Settles windows, ticks, rate and duration from whichever of them the user gave.

use super::pace::Pace;
use super::schedule::Timing;
use super::style::Tempo;
use crate::error::{Error, Result};
use crate::limits;
use crate::options::{Loop, MotionOptions, Transition};

pub const DEFAULT_FPS: f64 = 20.0;
/// For a site that takes no clip as slow as the default.
const VIDEO_FPS: f64 = 30.0;
const SLOWEST_FPS: f64 = 1.5;
/// No reduction leaves fewer.
const FEWEST_TICKS: f64 = 4.0;
/// The default hold takes at most this part of a given duration.
const LONGEST_HOLD: f64 = 0.15;

pub struct Wishes<'a> {
    pub motion: &'a MotionOptions,
    pub tempo: Tempo,
    /// The length of a story with pauses, which takes the place of the tempo's pass.
    pub story_seconds: Option<f64>,
    pub windows: usize,
    /// The user or the recording fixed the number of windows.
    pub windows_are_fixed: bool,
    /// The part of the default frames that may be spent.
    pub frames: f64,
    /// The most ticks in one loop.
    pub most_played: usize,
    pub most_fps: f64,
    pub least_fps: f64,
}

/// W windows with N ticks between each two.
pub fn ticks_for(windows: usize, tween: usize) -> usize {
    (windows - 1) * (tween + 1) + 1
}

impl Wishes<'_> {
    pub fn settle(&self) -> Result<Timing> {
        if self.moving_seconds().is_some_and(|seconds| seconds <= 0.0) {
            let problem = "--hold is part of --duration, and must be shorter";
            return Err(Error::Options(problem.into()));
        }
        let full_ticks = self.full_ticks();
        let affordable = self.affordable_ticks(full_ticks);
        let windows = self.windows_for(affordable, full_ticks);
        let ticks = match self.motion.tween {
            Some(tween) => ticks_for(windows, tween),
            None => affordable.max(windows),
        };
        if ticks > limits::TICKS {
            return Err(Error::Options(format!(
                "{ticks} ticks pass the limit of {}; \
                 lower --windows, --tween, --fps or --duration",
                limits::TICKS
            )));
        }
        let mut timing = Timing {
            windows,
            ticks,
            pace: Pace::steady(windows, ticks),
            fps: self.rate(),
            hold: self.hold(),
            looping: self.looping(),
            transition: self.motion.transition.unwrap_or(Transition::Morph),
        };
        timing.fps = self.fps_for(&timing, full_ticks);
        self.check_duration(&timing)?;
        self.check_rate(timing.fps)?;
        Ok(timing)
    }

    fn rate(&self) -> f64 {
        self.motion.fps.unwrap_or(self.usual_rate())
    }

    fn usual_rate(&self) -> f64 {
        if self.least_fps > DEFAULT_FPS {
            VIDEO_FPS
        } else {
            DEFAULT_FPS
        }
    }

    fn looping(&self) -> Loop {
        self.motion.looping.unwrap_or(self.tempo.looping)
    }

    fn hold(&self) -> f64 {
        let usual = self.tempo.hold_seconds;
        match (self.motion.hold, self.motion.duration) {
            _ if self.looping() == Loop::Palindrome => 0.0,
            (Some(hold), _) => hold.as_secs_f64(),
            (None, Some(duration)) => usual.min(duration.as_secs_f64() * LONGEST_HOLD),
            (None, None) => usual,
        }
    }

    /// The given duration, without its hold.
    fn moving_seconds(&self) -> Option<f64> {
        Some(self.motion.duration?.as_secs_f64() - self.hold())
    }

    /// The forward ticks of a loop that plays this many.
    fn forward(&self, played: f64) -> f64 {
        match self.looping() {
            Loop::Palindrome => played / 2.0 + 1.0,
            Loop::Forward | Loop::Once => played,
        }
    }

    /// Forward ticks at full quality.
    fn full_ticks(&self) -> f64 {
        let rate = self.rate();
        match (
            self.moving_seconds().or(self.story_seconds),
            self.motion.tween,
        ) {
            (Some(seconds), None) => self.forward(seconds * rate),
            (Some(seconds), Some(_)) if !self.windows_are_fixed => self.forward(seconds * rate),
            (_, Some(tween)) => ticks_for(self.windows, tween) as f64,
            (None, None) => {
                // A whole number for each step, near the style's usual length, and at most a second's.
                let steps = self.windows - 1;
                let each_step = self.tempo.pass_seconds * rate / steps.max(1) as f64;
                steps as f64 * each_step.round().clamp(1.0, rate.ceil()) + 1.0
            }
        }
    }

    /// Forward ticks within the reduction and the site's limit, unless the user left no choice.
    fn affordable_ticks(&self, full_ticks: f64) -> usize {
        let is_fixed = self.motion.duration.is_some() && self.motion.fps.is_some();
        let ticks = if is_fixed {
            full_ticks
        } else {
            let reduced = (full_ticks * self.frames).max(full_ticks.min(FEWEST_TICKS));
            reduced.min(self.forward(self.most_played as f64).floor())
        };
        ticks.round().max(1.0) as usize
    }

    fn windows_for(&self, ticks: usize, full_ticks: f64) -> usize {
        match self.motion.tween {
            _ if self.windows_are_fixed => self.windows,
            Some(tween) => {
                let steps = ((ticks - 1) as f64 / (tween + 1) as f64).round() as usize;
                (steps + 1).max(self.windows.min(2))
            }
            None if ticks < full_ticks as usize => {
                let steps = ticks / self.tempo.fewest_ticks_a_step;
                self.windows.min(steps + 1).min(ticks)
            }
            None => self.windows.min(ticks),
        }
    }

    fn fps_for(&self, timing: &Timing, full_ticks: f64) -> f64 {
        match (self.motion.fps, self.moving_seconds()) {
            (Some(fps), _) => fps,
            (None, Some(seconds)) => timing.played_ticks() as f64 / seconds,
            (None, None) => {
                let kept = (timing.ticks as f64 / full_ticks).min(1.0);
                (self.usual_rate() * kept.powf(self.tempo.slowing)).max(SLOWEST_FPS)
            }
        }
    }

    fn check_duration(&self, timing: &Timing) -> Result<()> {
        let Some(seconds) = self.moving_seconds() else {
            return Ok(());
        };
        // Rounding costs at most one of whatever was left free, on each way of a palindrome.
        let free_ticks = match self.motion.tween {
            Some(tween) if !self.windows_are_fixed => tween + 1,
            _ => 1,
        };
        let played = timing.played_ticks() as f64;
        let fps = timing.fps;
        if (seconds * fps - played).abs() <= 2.0 * free_ticks as f64 {
            return Ok(());
        }
        Err(Error::Options(format!(
            "{played} frames at --fps {fps} last {:.2} s, not the {seconds:.2} s of --duration; \
             leave out one of --windows, --tween, --fps and --duration",
            played / fps
        )))
    }

    fn check_rate(&self, fps: f64) -> Result<()> {
        if fps <= self.most_fps {
            return Ok(());
        }
        let fix = match self.motion.fps {
            Some(_) => "lower --fps",
            None => "raise --duration, or lower --windows or --tween",
        };
        Err(Error::Options(format!(
            "{fps:.0} frames a second pass this output's limit of {} fps; {fix}",
            self.most_fps
        )))
    }
}

#[cfg(test)]
mod tests;
