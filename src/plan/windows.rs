//! How many windows a clip has, and how they are smoothed and scaled.

use super::brief::Brief;
use super::format::Medium;
use crate::analysis::windows::WindowSpec;
use crate::error::{Error, Result};
use crate::limits;
use crate::recording::{Clock, Selection, Slicing};

/// For a fire that is made by resampling one profile.
const FLICKER_WINDOWS: usize = 12;
const FEWEST_SAMPLES_A_WINDOW: f64 = 4.0;
/// How many samples a smoothed window should rest on for its boxes to hold still.
const STEADY_SAMPLES: f64 = 160.0;
/// A Gaussian of σ windows averages over 2√π σ of them.
const WINDOWS_A_SIGMA: f64 = 3.545;
const LEAST_SIGMA: f64 = 0.8;
const MOST_SIGMA: f64 = 1.3;
const FEWEST_SIGMAS_A_CLIP: f64 = 10.0;
/// Nodes down to this part of the narrowest box are kept, so that a box can grow in between windows.
const DETAIL_RESERVE: f64 = 0.4;
/// In pixels.
const FINEST_BOX: f32 = 0.3;

pub struct WindowCount {
    pub count: usize,
    /// The user or the recording chose it, and no reduction may lower it.
    pub is_fixed: bool,
}

pub fn count(brief: &Brief, selection: &Selection<'_>, medium: Medium) -> Result<WindowCount> {
    let fixed = |count: usize| WindowCount {
        count,
        is_fixed: true,
    };
    let free = |count: usize| WindowCount {
        count,
        is_fixed: false,
    };
    let options = &brief.options.windows;
    let given = match options.length {
        Some(length) => {
            let slicing = Slicing::Nanos(length.as_nanos() as u64);
            Some(selection.slices(slicing, options.skip_idle)?.len())
        }
        None => options.count,
    };
    if medium.is_still {
        return Ok(fixed(1));
    }
    let most = brief.style.tempo.most_windows;
    match (selection.recording.clock, given) {
        (Clock::Profiles(1), _) if brief.style.explains => Err(Error::Input(
            "one folded profile has no time to animate; give a timed recording \
             (`flamereel record -- COMMAND`, perf.data, JFR, .cpuprofile) \
             or a series of folded files, or write a still with -o NAME.png"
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
        (Clock::Profiles(profiles), None) => Ok(free(profiles.min(limits::WINDOWS))),
        _ if selection.duration() == 0.0 => Ok(fixed(1)),
        _ => {
            let samples = selection.samples.len() as f64;
            let count = samples.sqrt().min(samples / FEWEST_SAMPLES_A_WINDOW);
            Ok(free(count.clamp(2.0, most as f64).round() as usize))
        }
    }
}

/// The part of the graph under which a node can be pruned, since it would never get a box.
pub fn detail_floor(min_width: f32, canvas_width: u32, narrowest_view: f64) -> f64 {
    let pixels = f64::from(min_width.max(FINEST_BOX)) * DETAIL_RESERVE;
    pixels / f64::from(canvas_width) * narrowest_view
}

pub fn spec(
    brief: &Brief,
    selection: &Selection<'_>,
    medium: Medium,
    count: usize,
    floor: f64,
) -> WindowSpec {
    let options = &brief.options.windows;
    let slicing = match options.length {
        Some(length) if !medium.is_still => Slicing::Nanos(length.as_nanos() as u64),
        _ => Slicing::Count(count),
    };
    let (scale, full_load) = match options.scale {
        Some(scale) => (scale, 1.0),
        None => (brief.style.scale, brief.style.full_load),
    };
    WindowSpec {
        slicing,
        smooth: options
            .smooth
            .unwrap_or_else(|| smoothing(selection, count)),
        cumulative: options.cumulative,
        skip_idle: options.skip_idle,
        scale,
        full_load,
        floor,
    }
}

/// Thin windows borrow more from their neighbours.
fn smoothing(selection: &Selection<'_>, windows: usize) -> f64 {
    if matches!(selection.recording.clock, Clock::Profiles(_)) {
        return 0.0;
    }
    let windows_needed = STEADY_SAMPLES * windows as f64 / selection.samples.len() as f64;
    let sigma = (windows_needed / WINDOWS_A_SIGMA).clamp(LEAST_SIGMA, MOST_SIGMA);
    sigma.min(windows as f64 / FEWEST_SIGMAS_A_CLIP)
}
