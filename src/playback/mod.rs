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
pub use self::caption_times::CaptionTimes;
use self::script::Script;
use self::timing::Keyframe;
pub use self::timing::{Moment, Shot, Timing};
pub use self::windows::Graph;
use crate::analysis::Profile;
use crate::analysis::windows::{Window, of_span};
use crate::captions::Caption;
use crate::error::{Error, Result};
use crate::recording::Selection;
use crate::recording::pair::BEFORE;
use crate::settings::{Baseline, Settings};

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
        captions: &[Caption],
    ) -> Result<Self> {
        let first = selection
            .pair
            .as_ref()
            .map(|pair| pair.on_clock(selection, BEFORE));
        let selection = first.as_ref().unwrap_or(selection);
        if let Some(second) = settings.motion.still_at {
            check_moment(selection, second)?;
        }
        let script = Script::new(settings, captions);
        let windows = windows::count(settings, selection)?;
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
        captions: &[Caption],
    ) -> Result<Self> {
        let Plan {
            size,
            mut timing,
            script,
        } = Plan::new(settings, selection, captions)?;
        let spec = windows::spec(settings, timing.windows, size, script.stops());
        let mut graphs = windows::graphs(settings, selection, profile, &spec)?;
        // The poster of an incident shows the time that its title is about.
        let summary = captions.iter().rfind(|caption| caption.is_summary());
        if let Some(claim) = summary.and_then(|summary| summary.claim.as_ref())
            && settings.picture.is_poster
            && settings.style.explains
            && settings.wording.title_of_view.is_none()
            && selection.pair.is_none()
        {
            let window = &mut graphs[0].windows[0];
            let made = of_span(selection, profile, &spec, Some(claim.seconds.clone()), 1.0);
            *window = Window {
                start: window.start,
                end: window.end,
                width: window.width,
                ..made
            };
        }
        // Of two graphs, a close-up follows the newer one.
        lay_keyframes(
            &mut timing,
            settings,
            &script,
            profile,
            &graphs[graphs.len() - 1].windows,
        );
        let moments = timing.moments();
        let caption_times = CaptionTimes::new(&script.captions, profile, &graphs[0].windows);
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
fn lay_keyframes(
    timing: &mut Timing,
    settings: &Settings,
    script: &Script,
    profile: &Profile,
    windows: &[Window],
) {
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
    let close_up = |index, caption: &Caption, framing| {
        camera::close_up(profile, windows, index, caption.functions(), framing)
    };
    timing.keyframes = match script.sets_the_pace() {
        true => Keyframe::through(&script.moments(windows, close_up), timing.ticks),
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
