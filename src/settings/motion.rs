//! The settings for time: how the recording is cut into windows, and how the clip plays them.

use std::time::Duration;

use super::{Basics, Contrast, Facts, Loop, Scale, Speed, TERMINAL_FPS, Transition};
use crate::limits;
use crate::options::{Options, Style};
use crate::recording::{Clock, Slicing};

pub const DEFAULT_FPS: f64 = 20.0;
/// How long a comparison takes to turn the old graph into the new one.
const MORPH_SECONDS: f64 = 1.8;
const SERIES_MORPH_SECONDS: f64 = 1.3;

#[derive(Clone, Debug)]
pub struct Windows {
    /// The user's `--windows` or `--window`. Otherwise playback chooses a number from the samples.
    pub slicing: Option<Slicing>,
    /// An edge may move to where a change begins, so that no window mixes before and after.
    pub follows_changes: bool,
    pub is_cumulative: bool,
    /// The standard deviation of a Gaussian blur, in windows. With `None`, only a window that has
    /// too few samples borrows from its neighbours.
    pub blur: Option<f64>,
    pub skips_idle: bool,
    pub scale: Scale,
    /// As in `StyleTraits`.
    pub full_load: f64,
    pub load_exponent: f64,
}

impl Windows {
    pub(super) fn new(options: &Options, basics: &Basics) -> Self {
        let (given, style) = (&options.windows, &basics.style);
        let slicing = given.slicing();
        // A scale that the user chose must be exact, as must one that compares versions or shows growth.
        let Facts {
            is_comparison,
            is_level,
            is_of_survivors,
            ..
        } = basics.facts;
        let exact_scale = given
            .scale
            .or((is_comparison || is_level || is_of_survivors).then_some(Scale::Load));
        let (scale, full_load, load_exponent) = match exact_scale {
            Some(scale) => (scale, 1.0, 1.0),
            None => (style.scale, style.full_load, style.load_exponent),
        };
        let are_edges_free = slicing.is_none() && !given.skip_idle && !basics.mode.is_flame_chart();
        Self {
            slicing,
            follows_changes: are_edges_free && style.explains,
            // Survivors pile up: each is still there in every later window.
            is_cumulative: given.cumulative || is_of_survivors,
            blur: given.smooth.or(match basics.facts.clock {
                // Each profile of a series is shown as it was recorded.
                Clock::Profiles(_) => Some(0.0),
                Clock::Timestamps | Clock::SampleOrder => style.smooth,
            }),
            skips_idle: given.skip_idle,
            scale,
            full_load,
            load_exponent,
        }
    }
}

/// The number of ticks, their rate and the clip's length determine each other. Those that the user
/// left open are `None` here, and playback works them out.
#[derive(Clone, Debug)]
pub struct Motion {
    pub tween: Option<usize>,
    pub fps: Option<f64>,
    /// In seconds, as are all times here.
    pub duration: Option<f64>,
    pub hold: Option<f64>,
    pub transition: Transition,
    pub looping: Loop,
    /// For a clip of a comparison's totals: how long the old graph takes to become the new one.
    pub morph: Option<f64>,
    /// The moment of the recording that a still shows.
    pub still_at: Option<f64>,
    /// How long earlier clips of a live stream have played, so that the flames carry on from them.
    pub seconds_before: f64,
}

impl Motion {
    pub(super) fn new(options: &Options, basics: &Basics) -> Self {
        let given = &options.motion;
        let seconds = |time: Option<Duration>| time.map(|time| time.as_secs_f64());
        let mut motion = Self {
            tween: given.tween,
            fps: given.fps,
            duration: seconds(given.duration),
            hold: seconds(given.hold),
            transition: given.transition.unwrap_or(Transition::Morph),
            looping: given.looping.unwrap_or(usual_loop(basics)),
            morph: None,
            still_at: seconds(options.view.at),
            seconds_before: match basics.destination.speed() {
                Some(Speed::Live { seconds_before, .. }) => seconds_before,
                _ => 0.0,
            },
        };
        if basics.is_still {
            motion.tween = Some(0);
            motion.hold = Some(0.0);
        } else if basics.mode.is_of_totals() {
            // `--tween` gives the length of each step.
            let is_series = basics.mode.contrast().is_some_and(Contrast::is_series);
            let usual = if is_series {
                SERIES_MORPH_SECONDS
            } else {
                MORPH_SECONDS
            };
            let fps = given.fps.unwrap_or(DEFAULT_FPS);
            let given_morph = motion.tween.take().map(|tween| (tween + 1) as f64 / fps);
            motion.morph = Some(given_morph.unwrap_or(usual));
        }
        motion
    }
}

/// What the clip does at its end without `--loop`.
pub(super) fn usual_loop(basics: &Basics) -> Loop {
    // Played backwards, a fix would look like a regression.
    let is_a_fix = basics.mode.is_of_totals() && !basics.is_still;
    let follows_clock = matches!(
        basics.destination.speed(),
        Some(Speed::RealTime | Speed::Live { .. })
    );
    if is_a_fix || (follows_clock && basics.facts.clock == Clock::Timestamps) {
        return Loop::Forward;
    }
    basics.style.looping
}

/// Sets the options that make a clip play at this speed in a terminal. The timing that the speed
/// dictates is overwritten; `fps` and `smooth` are set only if they are missing.
pub(super) fn set_terminal_speed(options: &mut Options, speed: Speed, facts: Facts) {
    const SHORTEST_SECONDS: f64 = 0.1;
    /// In windows. More would make the picture lag behind the stream.
    const LIVE_BLUR: f64 = 0.55;
    let Options {
        motion, windows, ..
    } = options;
    let mut fps = TERMINAL_FPS;
    match speed {
        Speed::RealTime if facts.clock == Clock::Timestamps => {
            let passes = if motion.looping == Some(Loop::Palindrome) {
                2.0
            } else {
                1.0
            };
            let seconds = (facts.seconds * passes).clamp(SHORTEST_SECONDS, limits::CLIP_SECONDS);
            motion.duration = Some(Duration::from_secs_f64(seconds));
            motion.hold = Some(Duration::ZERO);
            fps = fps.min((limits::TICKS - 1) as f64 / seconds);
        }
        Speed::Live {
            steps,
            ticks_a_step,
            ..
        } => {
            motion.tween = Some(ticks_a_step - 1);
            windows.count = Some(steps);
            windows.smooth.get_or_insert(LIVE_BLUR);
        }
        Speed::RealTime | Speed::Usual => {}
    }
    let are_ticks_given =
        motion.tween.is_some() || windows.count.is_some() || windows.length.is_some();
    let is_rate_implied = motion.duration.is_some() && are_ticks_given;
    if !is_rate_implied {
        motion.fps.get_or_insert(fps);
    }
}

/// Fills in what `--for tv` implies, where the user has not chosen.
pub(super) fn set_for_television(
    Options {
        motion, picture, ..
    }: &mut Options,
) {
    const LOOP: Duration = Duration::from_secs(60);
    picture.labels.get_or_insert(true);
    if motion.tween.is_none() && picture.style != Some(Style::Blog) {
        motion.duration.get_or_insert(LOOP);
    }
}
