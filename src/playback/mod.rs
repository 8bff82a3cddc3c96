//! Decides what each tick of a clip shows.
//!
//! First the [`Script`] picks the captions that this output shows, and how long to pause on each.
//! Its length, the user's options and a site's limits then give the canvas, the number of windows
//! and the number of ticks. So far nothing has looked at the stacks, and the result is a [`Plan`],
//! which is cheap enough for fitting to ask for many.
//!
//! [`Playback::new`] then builds the real windows. Idle ones may drop out, and each pause adds a
//! "stop": a window made from just the samples that its caption is about. Last it lays keyframes
//! over those windows, so that [`Timing`] can map any tick to a [`Moment`].

mod camera;
mod caption_times;
mod comparison;
mod script;
mod ticks;
mod timing;
mod windows;

pub use self::camera::View;
use self::camera::{Camera, Framing};
pub use self::caption_times::CaptionTimes;
use self::script::Script;
use self::timing::Keyframe;
pub use self::timing::{Moment, Shot, Timing};
pub use self::windows::Graph;
use crate::analysis::Profile;
use crate::analysis::windows::{Window, of_span};
use crate::captions::{Caption, Captions};
use crate::error::{Error, Result};
use crate::recording::Selection;
use crate::settings::{Baseline, Destination, Settings};

/// How large and how long a clip will be.
pub struct Plan {
    pub size: (u32, u32),
    /// Provisional: it assumes a constant speed, and that no idle window drops out.
    pub timing: Timing,
    script: Script,
}

pub struct Playback {
    pub size: (u32, u32),
    pub timing: Timing,
    /// One for each panel. Never empty.
    pub graphs: Vec<Graph>,
    /// One for each scene.
    pub moments: Vec<Moment>,
    /// The captions that this output shows. `caption_times` says when each is on screen.
    pub captions: Vec<Caption>,
    pub caption_times: CaptionTimes,
    pub warnings: Vec<String>,
}

impl Plan {
    pub fn new(
        settings: &Settings,
        selection: &Selection<'_>,
        captions: &Captions,
    ) -> Result<Self> {
        let first = selection
            .versions
            .as_ref()
            .map(|versions| versions.on_clock(selection, 0));
        let selection = first.as_ref().unwrap_or(selection);
        if let Some(second) = settings.motion.still_at {
            check_moment(selection, second)?;
        }
        let script = Script::new(settings, captions, selection.range_seconds());
        let windows = windows::count(settings, selection, script.is_only_tour)?;
        let (size, timing) = ticks::size_and_timing(settings, windows, &script)?;
        Ok(Self {
            size,
            timing,
            script,
        })
    }
}

impl Playback {
    pub fn new(
        settings: &Settings,
        selection: &Selection<'_>,
        profile: &Profile,
        captions: &Captions,
    ) -> Result<Self> {
        let Plan {
            size,
            mut timing,
            script,
        } = Plan::new(settings, selection, captions)?;
        let fineness = match settings.destination {
            // A page keeps every call anyway, for the reader's own zoom.
            Destination::Page => 1.0,
            _ => f64::from(
                settings.min_width_in_detail(size)
                    / settings.min_width(size).max(f32::MIN_POSITIVE),
            ),
        };
        let mut spec = windows::spec(settings, timing.windows, size, script.stops(fineness));
        // A still's close-up is of the caption that it shows, which is not known yet.
        let zooms = |caption: &&Caption| settings.is_still && caption.zoom == Some(true);
        let close_ups = script
            .captions
            .iter()
            .filter(zooms)
            .map(|caption| script::view_width(caption, Framing::Filling));
        spec.floor *= close_ups.filter(|&width| width > 0.0).fold(1.0, f64::min);
        let mut graphs = windows::graphs(settings, selection, profile, &spec)?;
        if script.is_only_tour {
            graphs[0].windows.retain(|window| window.stop.is_some());
        }
        if settings.picture.is_poster
            && settings.style.explains
            && !settings.mode.is_flame_chart()
            && selection.versions.is_none()
        {
            // The poster of an incident shows the time that its title is about.
            let summary = captions.list.iter().rfind(|caption| caption.is_summary());
            let claim = summary
                .and_then(|summary| summary.claim.as_ref())
                .filter(|_| settings.wording.title_of_view.is_none());
            let window = &mut graphs[0].windows[0];
            *window = Window {
                start: window.start,
                end: window.end,
                width: window.width,
                is_detailed: settings.analysis.outlines,
                ..of_span(
                    selection,
                    profile,
                    &spec,
                    claim.map(|claim| claim.seconds.clone()),
                    fineness,
                )
            };
        }
        // Of two graphs, a close-up follows the newer one.
        let camera = Camera {
            profile,
            windows: &graphs[graphs.len() - 1].windows,
        };
        lay_keyframes(&mut timing, settings, &script, camera);
        let caption_times = CaptionTimes::new(&script.captions, profile, &graphs[0].windows);
        let only = &mut timing.keyframes[0];
        if let Some(caption) = caption_times
            .showing(&script.captions, only.position)
            .filter(zooms)
        {
            only.view = camera.close_up(only.position as usize, caption.boxes(), Framing::Filling);
        }
        let moments = timing.moments();
        let mut warnings = caption_times.warnings(&script.captions, &moments);
        warnings.extend(script.warning);
        let needs_earlier = matches!(
            settings.picture.baseline,
            Some(Baseline::First | Baseline::Previous)
        );
        if needs_earlier && timing.windows == 1 && !settings.is_still {
            let warning = "one window has no earlier one for --diff to compare with; \
                           raise --windows, or give --diff FILE";
            warnings.push(warning.into());
        }
        Ok(Self {
            size,
            timing,
            graphs,
            moments,
            captions: script.captions,
            caption_times,
            warnings,
        })
    }
}

/// Fits the planned timing to the real windows.
fn lay_keyframes(timing: &mut Timing, settings: &Settings, script: &Script, camera: Camera<'_>) {
    let windows = camera.windows;
    let motion = &settings.motion;
    timing.windows = windows.len();
    if let Some(second) = motion.still_at {
        let index = windows.partition_point(|window| window.end <= second);
        timing.ticks = 1;
        timing.keyframes = vec![Keyframe::on_window(0, index.min(windows.len() - 1))];
        return;
    }
    if let Some(tween) = motion.tween.filter(|_| motion.duration.is_none()) {
        timing.ticks = ticks::ticks_for(windows.len(), tween);
    }
    timing.keyframes = match script.sets_the_pace() {
        true => Keyframe::through(&script.moments(camera), timing.ticks),
        false => Keyframe::steady(windows.len(), timing.ticks),
    };
}

fn check_moment(selection: &Selection<'_>, second: f64) -> Result<()> {
    /// `--at` may be this fraction of the range before the first sample, which follows `--from`.
    const EARLY: f64 = 0.1;
    let std::ops::Range { start, end } = selection.range_seconds();
    if second > end || second < start - (end - start) * EARLY {
        return Err(Error::Options(format!(
            "--at is outside the samples' {start:.2} s to {end:.2} s"
        )));
    }
    Ok(())
}
