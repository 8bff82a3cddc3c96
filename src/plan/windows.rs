//! How many windows a clip has, and how they are smoothed and scaled.

use super::brief::Brief;
use super::format::Medium;
use crate::analysis::windows::{Smoothing, Stop, WindowSpec};
use crate::error::{Error, Result};
use crate::options::Scale;
use crate::recording::{Clock, Selection, Slicing};
use crate::scene::SceneSpec;

/// For a fire that is made by resampling one profile.
const FLICKER_WINDOWS: usize = 12;
const FEWEST_SAMPLES_A_WINDOW: f64 = 4.0;
/// Nodes down to this part of the narrowest box are kept, so that a box can grow in between windows.
const DETAIL_RESERVE: f64 = 0.4;
/// In pixels.
const FINEST_BOX: f32 = 0.3;

pub struct WindowCount {
    pub count: usize,
    /// The user or the recording chose it, and no reduction may lower it.
    pub is_fixed: bool,
}

pub fn count(
    brief: &Brief,
    selection: &Selection<'_>,
    medium: Medium,
    is_of_totals: bool,
) -> Result<WindowCount> {
    let fixed = |count: usize| WindowCount {
        count,
        is_fixed: true,
    };
    let free = |count: usize| WindowCount {
        count,
        is_fixed: false,
    };
    if is_of_totals {
        return Ok(fixed(if medium.is_still { 1 } else { 2 }));
    }
    let options = &brief.options.windows;
    let given = match options.length {
        Some(length) => {
            let slicing = Slicing::Nanos(length.as_nanos() as u64);
            Some(selection.slices(slicing, options.skip_idle)?.len())
        }
        None => options.count,
    };
    if brief.wants_poster(medium) {
        return Ok(fixed(1));
    }
    let most = brief.style.tempo.most_windows;
    match (selection.recording.clock, given) {
        (Clock::Profiles(1), _) if brief.style.explains => Err(Error::Input(
            "one profile of totals has no time to animate; give a timed recording \
             (`flamereel record -- COMMAND`, perf.data, JFR, .cpuprofile) \
             or a series of profiles, or write a still with -o NAME.png"
                .into(),
        )),
        (Clock::Profiles(1), None) => Ok(free(FLICKER_WINDOWS)),
        (Clock::Profiles(profiles @ 2..), Some(given)) if given > profiles => {
            Err(Error::Options(format!(
                "a series of {profiles} profiles has at most {profiles} windows; lower --windows"
            )))
        }
        (_, Some(given)) => Ok(fixed(given)),
        (Clock::Profiles(profiles), None) if profiles <= most => Ok(fixed(profiles)),
        (Clock::Profiles(profiles), None) => Ok(free(profiles.div_ceil(profiles.div_ceil(most)))),
        _ if selection.duration() == 0.0 => Ok(fixed(1)),
        _ => {
            let samples = selection.samples.len() as f64;
            let count = samples.sqrt().min(samples / FEWEST_SAMPLES_A_WINDOW);
            Ok(free(count.clamp(2.0, most as f64).round() as usize))
        }
    }
}

pub fn spec(
    brief: &Brief,
    selection: &Selection<'_>,
    medium: Medium,
    count: usize,
    scene: &SceneSpec,
    stops: Vec<Stop>,
) -> WindowSpec {
    let options = &brief.options.windows;
    let slicing = match options.length {
        Some(length) if !brief.wants_poster(medium) => Slicing::Nanos(length.as_nanos() as u64),
        _ => Slicing::Count(count),
    };
    let (scale, full_load, load_exponent) = match options.scale {
        Some(scale) => (scale, 1.0, 1.0),
        None if scene.contrast.is_some() => (Scale::Load, 1.0, 1.0),
        None => (
            brief.style.scale,
            brief.style.full_load,
            brief.style.load_exponent,
        ),
    };
    let smoothing = match (options.smooth, selection.recording.clock) {
        _ if options.cumulative => Smoothing::Cumulative,
        (Some(sigma), _) => Smoothing::Gaussian(sigma),
        (None, Clock::Profiles(_)) => Smoothing::Gaussian(0.0),
        (None, _) => brief
            .style
            .smooth
            .map_or(Smoothing::AsNeeded, Smoothing::Gaussian),
    };
    let is_left_to_us = options.count.is_none()
        && options.length.is_none()
        && !options.skip_idle
        && !brief.options.view.flamechart;
    let (width, _) = scene.size;
    WindowSpec {
        slicing,
        follows_changes: is_left_to_us && brief.style.explains,
        smoothing,
        skip_idle: options.skip_idle,
        scale,
        full_load,
        load_exponent,
        floor: f64::from(scene.min_width.max(FINEST_BOX)) * DETAIL_RESERVE / f64::from(width),
        keeps_slivers: scene.merges_slivers,
        stops,
    }
}
