//! Settles windows, ticks, rate and duration from whichever of them the user gave.

use crate::error::{Error, Result};
use crate::limits;
use crate::options::{Loop, MotionOptions, Style, Transition};
use crate::plan::Timing;

const DEFAULT_FPS: f64 = 20.0;

pub struct Wishes<'a> {
    pub motion: &'a MotionOptions,
    pub style: Style,
    pub windows: usize,
    /// The user or the recording fixed the number of windows.
    pub windows_are_fixed: bool,
    /// The part of the default frames that may be spent.
    pub frames: f64,
    /// The most ticks in one loop.
    pub most_played: usize,
    pub most_fps: f64,
}

impl Wishes<'_> {
    pub fn settle(&self) -> Result<Timing> {
        let MotionOptions {
            tween,
            fps,
            duration,
            transition,
            looping,
            hold,
            ..
        } = *self.motion;
        let is_fire = self.style == Style::Fire;
        let looping = looping.unwrap_or(if is_fire {
            Loop::Palindrome
        } else {
            Loop::Forward
        });
        let duration = duration.map(|duration| duration.as_secs_f64());
        let default_hold = if is_fire {
            0.0
        } else {
            duration.map_or(1.5, |duration| (duration * 0.15).min(1.5))
        };
        let hold = if looping == Loop::Palindrome {
            0.0
        } else {
            hold.map_or(default_hold, |hold| hold.as_secs_f64())
        };
        let moving = duration.map(|duration| duration - hold);
        if moving.is_some_and(|seconds| seconds <= 0.0) {
            return Err(Error::Options(
                "--hold is part of --duration, and must be shorter".into(),
            ));
        }
        let forward = |played: f64| {
            if looping == Loop::Palindrome {
                played / 2.0 + 1.0
            } else {
                played
            }
        };
        let rate = fps.unwrap_or(DEFAULT_FPS);
        let steps = self.windows - 1;
        // Ticks at full quality: for the duration given, or a whole number for each step near the style's usual length.
        let full = match (moving, tween) {
            (Some(seconds), None) => forward(seconds * rate),
            (Some(seconds), Some(_)) if !self.windows_are_fixed => forward(seconds * rate),
            (_, Some(tween)) => (steps * (tween + 1) + 1) as f64,
            (None, None) => {
                let seconds = if is_fire { 4.0 } else { 9.0 };
                steps as f64
                    * (seconds * rate / steps.max(1) as f64)
                        .round()
                        .clamp(1.0, rate.ceil())
                    + 1.0
            }
        };
        let is_free = moving.is_none() || fps.is_none();
        let most = forward(self.most_played as f64).floor();
        let wanted = if is_free {
            (full * self.frames).max(full.min(4.0)).min(most)
        } else {
            full
        }
        .round()
        .max(1.0) as usize;
        let windows = match tween {
            _ if self.windows_are_fixed => self.windows,
            Some(tween) => (((wanted - 1) as f64 / (tween + 1) as f64).round() as usize + 1)
                .max(self.windows.min(2)),
            // A fire needs a few frames for each step, or it jumps instead of flickering.
            None if is_fire && wanted < full as usize => self.windows.min(wanted / 2 + 1),
            None => self.windows.min(wanted),
        };
        let ticks = tween.map_or(wanted.max(windows), |tween| (windows - 1) * (tween + 1) + 1);
        if ticks > limits::TICKS {
            return Err(Error::Options(format!(
                "{ticks} ticks pass the limit of {}; lower --windows, --tween, --fps or --duration",
                limits::TICKS
            )));
        }
        let mut timing = Timing {
            windows,
            ticks,
            fps: rate,
            hold,
            looping,
            transition: transition.unwrap_or(Transition::Morph),
        };
        let played = timing.played_ticks() as f64;
        // With fewer frames an explanation keeps its length, so that it can be read; a fire keeps more of its rate.
        let kept = (ticks as f64 / full)
            .min(1.0)
            .powf(if is_fire { 0.45 } else { 1.0 });
        timing.fps = fps
            .or(moving.map(|seconds| played / seconds))
            .unwrap_or((rate * kept).max(1.5));
        let tolerance = if self.windows_are_fixed || tween.is_none() {
            2.0
        } else {
            2.0 * (tween.unwrap_or(0) + 1) as f64
        };
        if let Some(seconds) =
            moving.filter(|seconds| (seconds * timing.fps - played).abs() > tolerance)
        {
            let (fps, actual) = (timing.fps, played / timing.fps);
            return Err(Error::Options(format!(
                "{played} frames at --fps {fps} last {actual:.2} s, not the {seconds:.2} s of --duration; leave out one of --windows, --tween, --fps and --duration"
            )));
        }
        if timing.fps > self.most_fps {
            let fix = if fps.is_some() {
                "lower --fps"
            } else {
                "raise --duration, or lower --windows or --tween"
            };
            return Err(Error::Options(format!(
                "{:.0} frames a second pass this output's limit of {} fps; {fix}",
                timing.fps, self.most_fps
            )));
        }
        Ok(timing)
    }
}
