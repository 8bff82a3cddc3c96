//! Works out the number of windows and ticks, the frame rate and the canvas, from whichever of
//! these the user gave and from a site's limits.

use super::Script;
use super::timing::{Keyframe, Timing};
use super::windows::WindowCount;
use crate::error::{Error, Result};
use crate::limits;
use crate::settings::{DEFAULT_FPS, Limits, Loop, Motion, Settings, StyleTraits};

/// The default frame rate for a site whose minimum is above `DEFAULT_FPS`.
const VIDEO_FPS: f64 = 30.0;
const SLOWEST_FPS: f64 = 1.5;
/// No reduction leaves a clip with fewer ticks than this.
const FEWEST_TICKS: f64 = 4.0;
/// The default hold takes at most this part of a given duration.
const LONGEST_HOLD: f64 = 0.15;

/// A clip that is too short for a site is held until it lasts this many times the site's minimum.
const SHORTEST_WITH_MARGIN: f64 = 1.1;

/// The canvas and the timing. They are settled together, since a site may limit the pixels of all
/// frames together.
pub fn size_and_timing(
    settings: &Settings,
    windows: WindowCount,
    script: &Script,
) -> Result<((u32, u32), Timing)> {
    let Settings {
        limits,
        picture,
        reduction,
        style,
        ..
    } = settings;
    let mut constraints = Constraints {
        motion: &settings.motion,
        style,
        scripted_seconds: script.seconds(windows.count),
        usual_hold: script.last_hold.unwrap_or(style.hold_seconds),
        windows: windows.count,
        windows_are_fixed: windows.is_fixed || settings.is_still,
        // Dropping frames would lower the frame rate, which a site with a minimum rate refuses.
        frames: if limits.least_fps > 0.0 {
            1.0
        } else {
            reduction.frames
        },
        least_fps: limits.least_fps,
        most_played: limits.frames,
        most_fps: settings.destination.most_fps().min(limits.fps),
    };
    let mut timing = constraints.settle()?;
    let shrink = |size, factor| {
        if picture.is_size_fixed {
            size
        } else {
            scaled(size, factor)
        }
    };
    let mut size = shrink(picture.size, reduction.sides);
    let allowed = allowed_part(limits, size, &timing);
    if allowed < 1.0 {
        // Split the cut in total pixels evenly between the number of frames and their area.
        let frames_kept = allowed.powf(if picture.is_size_fixed { 1.0 } else { 0.5 });
        let frames = (timing.played_ticks() as f64 * frames_kept) as usize;
        constraints.most_played = frames.min(limits.frames);
        timing = constraints.settle()?;
        size = shrink(size, allowed_part(limits, size, &timing).min(1.0).sqrt());
    }
    if settings.motion.duration.is_none() {
        let missing = limits.shortest * SHORTEST_WITH_MARGIN - timing.duration();
        timing.hold += missing.max(0.0);
    }
    check(limits, size, &timing)?;
    Ok((size, timing))
}

/// Scales a size, rounding each side down to an even number, as video encoders need.
fn scaled((width, height): (u32, u32), factor: f64) -> (u32, u32) {
    let side = |length: u32| ((f64::from(length) * factor) as u32 / 2 * 2).max(2);
    (side(width), side(height))
}

/// The site's limit on total pixels as a fraction of this clip's. Under 1, the clip is too large.
fn allowed_part(limits: &Limits, (width, height): (u32, u32), timing: &Timing) -> f64 {
    limits.total_pixels as f64 / (f64::from(width * height) * timing.played_ticks() as f64)
}

fn check(limits: &Limits, (width, height): (u32, u32), timing: &Timing) -> Result<()> {
    let frame_pixels = u64::from(width * height);
    let frames = timing.played_ticks();
    let limit = if width > limits.width || height > limits.height {
        format!(
            "at most {}x{} px; lower --size",
            limits.width, limits.height
        )
    } else if frame_pixels > limits.frame_pixels {
        format!("at most {} px a frame; lower --size", limits.frame_pixels)
    } else if width.max(height) > width.min(height).saturating_mul(limits.aspect) {
        format!(
            "shapes between 1:{0} and {0}:1; change --size",
            limits.aspect
        )
    } else if timing.fps < limits.least_fps {
        format!(
            "at least {} fps; raise --fps, --windows or --tween",
            limits.least_fps
        )
    } else if frames > limits.frames {
        format!(
            "at most {} frames, and these settings make {frames}; \
                 lower --windows, --tween, --fps or --duration",
            limits.frames
        )
    } else if frame_pixels * frames as u64 > limits.total_pixels {
        format!(
            "at most {} px in all frames together; lower --size, --windows or --tween",
            limits.total_pixels
        )
    } else if timing.duration() > limits.longest {
        format!(
            "at most {} s; lower --duration, --windows or --tween",
            limits.longest
        )
    } else if timing.duration() < limits.shortest {
        format!("at least {} s; raise --duration", limits.shortest)
    } else {
        return Ok(());
    };
    Err(Error::Options(format!(
        "the site given with --for takes {limit}"
    )))
}

/// What is given of a clip's timing, and the bounds on the rest.
struct Constraints<'a> {
    motion: &'a Motion,
    style: &'a StyleTraits,
    /// The length of a clip with pauses, which takes the place of the style's usual length.
    scripted_seconds: Option<f64>,
    usual_hold: f64,
    windows: usize,
    /// The user or the recording fixed the number of windows.
    windows_are_fixed: bool,
    /// The fraction of the full number of frames that the reduction keeps.
    frames: f64,
    /// The most ticks in one loop.
    most_played: usize,
    most_fps: f64,
    least_fps: f64,
}

/// The ticks of a clip that has `tween` ticks between each two consecutive windows.
pub fn ticks_for(windows: usize, tween: usize) -> usize {
    (windows - 1) * (tween + 1) + 1
}

impl Constraints<'_> {
    fn settle(&self) -> Result<Timing> {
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
            keyframes: Keyframe::steady(windows, ticks),
            fps: self.rate(),
            hold: self.hold(),
            looping: self.motion.looping,
            transition: self.motion.transition,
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

    fn hold(&self) -> f64 {
        let usual = self.usual_hold;
        match (self.motion.hold, self.motion.duration) {
            _ if self.motion.looping == Loop::Palindrome => 0.0,
            (Some(hold), _) => hold,
            (None, Some(duration)) => usual.min(duration * LONGEST_HOLD),
            (None, None) => usual,
        }
    }

    /// The given duration, without its hold.
    fn moving_seconds(&self) -> Option<f64> {
        Some(self.motion.duration? - self.hold())
    }

    /// The number of forward ticks in a loop of `played` ticks.
    fn forward(&self, played: f64) -> f64 {
        match self.motion.looping {
            Loop::Palindrome => played / 2.0 + 1.0,
            Loop::Forward | Loop::Once => played,
        }
    }

    /// Forward ticks at full quality.
    fn full_ticks(&self) -> f64 {
        let rate = self.rate();
        match (
            self.moving_seconds().or(self.scripted_seconds),
            self.motion.tween,
        ) {
            (Some(seconds), None) => self.forward(seconds * rate),
            (Some(seconds), Some(_)) if !self.windows_are_fixed => self.forward(seconds * rate),
            (_, Some(tween)) => ticks_for(self.windows, tween) as f64,
            (None, None) => {
                // Whole ticks for each step between windows, near the style's length, 1 s at most.
                let steps = self.windows - 1;
                let each_step = self.style.pass_seconds * rate / steps.max(1) as f64;
                steps as f64 * each_step.round().clamp(1.0, rate.ceil()) + 1.0
            }
        }
    }

    /// Forward ticks within the reduction and the site's limit, unless duration and fps are fixed.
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
                let steps = ticks / self.style.fewest_ticks_a_step;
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
                (self.usual_rate() * kept.powf(self.style.slowing)).max(SLOWEST_FPS)
            }
        }
    }

    fn check_duration(&self, timing: &Timing) -> Result<()> {
        let Some(seconds) = self.moving_seconds() else {
            return Ok(());
        };
        // Allow for rounding: one tick, or one window if those are free, each way of a palindrome.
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
