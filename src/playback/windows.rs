//! How many windows a clip has, and the windows of each of its graphs.

use super::comparison::ComparedWindows;
use crate::analysis::Profile;
use crate::analysis::windows::{self, Stop, Window, WindowSpec};
use crate::error::{Error, Result};
use crate::limits;
use crate::recording::{Clock, Selection, Slicing};
use crate::settings::{Destination, Loop, Settings};

/// The default number of windows for a fire that flickers by resampling one profile of totals.
const FLICKER_WINDOWS: usize = 12;
const FEWEST_SAMPLES_A_WINDOW: f64 = 4.0;
/// Nodes are kept down to this fraction of the narrowest box, so boxes can grow in smoothly.
const DETAIL_RESERVE: f64 = 0.4;
/// In pixels: a lower bound on the minimum box width that pruning uses.
const FINEST_BOX: f32 = 0.3;

pub struct WindowCount {
    pub count: usize,
    /// The user or the recording chose it, and no reduction may lower it.
    pub is_fixed: bool,
}

pub fn count(
    settings: &Settings,
    selection: &Selection<'_>,
    is_only_tour: bool,
) -> Result<WindowCount> {
    let fixed = |count: usize| WindowCount {
        count,
        is_fixed: true,
    };
    let free = |count: usize| WindowCount {
        count,
        is_fixed: false,
    };
    if let Some(contrast) = settings
        .mode
        .contrast()
        .filter(|_| settings.mode.is_of_totals())
    {
        return Ok(fixed(if settings.is_still {
            1
        } else {
            contrast.names.len()
        }));
    }
    let given = match settings.windows.slicing {
        Some(Slicing::Count(count)) => Some(count),
        Some(by_length) => Some(
            selection
                .slices(by_length, settings.windows.skips_idle)?
                .len(),
        ),
        None => None,
    };
    if settings.picture.is_poster || is_only_tour {
        return Ok(fixed(1));
    }
    // A long fire gets more windows, and not slower ones.
    let passes = if settings.motion.looping == Loop::Palindrome {
        2.0
    } else {
        1.0
    };
    let length = settings
        .motion
        .duration
        .filter(|_| settings.style.burns && settings.motion.tween.is_none());
    let stretch = length.map_or(1.0, |length| {
        (length / passes / settings.style.pass_seconds).max(1.0)
    });
    let stretched = |count: usize| ((count as f64 * stretch) as usize).min(limits::WINDOWS);
    let most = stretched(settings.style.most_windows);
    match (selection.clock, given) {
        (Clock::Profiles(1), _) if settings.style.explains => Err(Error::Input(
            "one profile of totals has no time to play; leave out --no-tour or --flamechart, \
             or give a timed recording or a series of profiles"
                .into(),
        )),
        (Clock::Profiles(1), None) => Ok(free(stretched(FLICKER_WINDOWS))),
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
            let count = (samples.sqrt() * stretch).min(samples / FEWEST_SAMPLES_A_WINDOW);
            Ok(free(count.clamp(2.0, most as f64).round() as usize))
        }
    }
}

/// What one panel shows.
#[derive(Clone)]
pub struct Graph {
    pub windows: Vec<Window>,
    /// The thread of a flame chart's lane.
    pub thread: Option<u32>,
}

impl Graph {
    pub fn new(windows: Vec<Window>) -> Self {
        Self {
            windows,
            thread: None,
        }
    }
}

/// One graph, or one for each lane of a flame chart, or those of a comparison.
pub fn graphs(
    settings: &Settings,
    selection: &Selection<'_>,
    profile: &Profile,
    spec: &WindowSpec,
) -> Result<Vec<Graph>> {
    if let Some((versions, contrast)) = selection.versions.as_ref().zip(settings.mode.contrast()) {
        let compared = ComparedWindows {
            joined: selection,
            versions,
            profile,
            spec,
        };
        return compared.graphs(contrast.showing, settings.picture.is_poster);
    }
    let graph = Graph::new(windows::build(selection, profile, spec)?);
    if selection.lanes.is_empty() {
        return Ok(vec![graph]);
    }
    let lane = |&thread: &u32| Graph {
        thread: Some(thread),
        ..graph.clone()
    };
    Ok(selection.lanes.iter().map(lane).collect())
}

/// How to build `count` windows, with enough detail for a canvas of this size.
pub fn spec(settings: &Settings, count: usize, size: (u32, u32), stops: Vec<Stop>) -> WindowSpec {
    let (width, _) = size;
    let narrowest = f64::from(settings.min_width(size).max(FINEST_BOX));
    // A picture merges slivers into one box, but a page has to store each of them.
    let drops_slivers =
        settings.destination == Destination::Page && settings.reduction.gives_up_slivers();
    WindowSpec {
        settings: settings.windows.clone(),
        slicing: match settings.windows.slicing {
            Some(by_length @ Slicing::Nanos(_)) => by_length,
            _ => Slicing::Count(count),
        },
        floor: narrowest * DETAIL_RESERVE / f64::from(width),
        keeps_slivers: settings.picture.merges_slivers && !drops_slivers,
        stops,
    }
}
