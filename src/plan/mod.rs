//! Turns options, a site's rules and a reduction into definite settings for every later stage.

mod brief;
mod contrast;
mod encoding;
mod format;
pub mod losses;
mod pace;
mod picture;
mod reduction;
mod schedule;
mod script;
pub mod sites;
mod staging;
mod story;
mod style;
mod surface;
mod timing;
mod unused;
mod windows;

use std::time::Duration;

pub use self::brief::{Brief, Subject};
use self::encoding::Blends;
pub use self::encoding::{Encoding, PageSpec, SvgSpec, VideoSpec};
pub use self::format::{Codec, Container, Format, Medium};
use self::pace::Pace;
pub use self::reduction::{LAST_LEVEL, PaletteSpec, Reduction};
pub use self::schedule::Timing;
use self::script::Script;
pub use self::sites::Rules;
use self::story::Story;
pub use self::surface::Surface;
use self::timing::{Wishes, ticks_for};
pub use self::unused::Unused;
use crate::analysis::Profile;
use crate::analysis::compare::BEFORE;
use crate::analysis::windows::{Window, WindowSpec};
use crate::error::{Error, Result};
use crate::options::{MotionOptions, Transition};
use crate::raster::BackgroundSpec;
use crate::recording::Selection;
use crate::scene::{SceneSpec, View, close_up};

const DEFAULT_SIZE: (u32, u32) = (960, 540);
/// A clip that is too short for a site is held until it lasts this many times the minimum.
const SHORTEST_WITH_MARGIN: f64 = 1.1;

#[derive(Clone, Debug)]
pub struct Plan {
    pub windows: WindowSpec,
    pub timing: Timing,
    pub scene: SceneSpec,
    pub background: BackgroundSpec,
    /// About what the user's beats ask for, and this clip cannot do.
    pub warnings: Vec<String>,
    reduction: Reduction,
    /// The user's ticks between two windows, where no duration overrules them.
    fixed_tween: Option<usize>,
    script: Option<Script>,
    bars_edit_list: bool,
    /// The second of the recording that a still shows.
    still_at: Option<f64>,
}

impl Plan {
    pub fn new(
        brief: &Brief,
        subject: Subject<'_>,
        medium: Medium,
        rules: &Rules,
        mut reduction: Reduction,
    ) -> Result<Self> {
        if medium.is_vector {
            reduction = reduction.for_vectors();
        } else if medium.is_page {
            reduction = reduction.for_pages();
        }
        let on_clock = subject
            .pair
            .map(|pair| pair.on_clock(subject.selection, BEFORE));
        let selection = on_clock.as_ref().unwrap_or(subject.selection);
        let story = Story::new(brief, subject, medium, rules);
        let still_at = brief
            .options
            .view
            .at
            .filter(|_| medium.is_still && !story.is_of_totals);
        let still_at = still_at
            .map(|at| moment_within(selection, at))
            .transpose()?;
        let (size, timing) = size_and_timing(brief, selection, medium, rules, reduction, &story)?;
        let scene = picture::scene_spec(brief, subject, medium, size, reduction, &story)?;
        let Story {
            script,
            motion,
            warnings,
            ..
        } = story;
        let stops = script
            .as_ref()
            .map(|script| script.stops.clone())
            .unwrap_or_default();
        let has_alpha = medium.has_alpha && brief.surface.has_alpha();
        let background = BackgroundSpec {
            size: scene.pixel_size(),
            softness: if brief.has_users_picture() {
                reduction.softness()
            } else {
                1.0
            },
            props: scene.stage.props.clone(),
            matte: (!has_alpha).then(|| scene.inks.ground.opaque()),
        };
        let mut windows = windows::spec(brief, selection, medium, timing.windows, &scene, stops);
        // A page stores each sliver, where a picture merges them.
        windows.keeps_slivers &= !(medium.is_page && reduction.gives_up_slivers());
        Ok(Self {
            windows,
            timing,
            scene,
            background,
            reduction,
            script,
            still_at,
            bars_edit_list: rules.bars_edit_list,
            warnings,
            fixed_tween: motion
                .tween
                .filter(|_| motion.duration.is_none() && !medium.is_still),
        })
    }

    /// The timing over the real windows: idle ones may be gone, and stops added.
    pub fn timing_over(&self, profile: &Profile, windows: &[Window]) -> Timing {
        let view_of = |index: usize| match (&self.script, windows[index].stop) {
            (Some(script), Some(stop)) => {
                let functions = self.scene.captions[stop].functions();
                close_up(profile, windows, index, functions, script.framing(stop))
            }
            _ => View::WHOLE,
        };
        let count = windows.len();
        let mut ticks = self
            .fixed_tween
            .map_or(self.timing.ticks, |tween| ticks_for(count, tween));
        let pace = match (&self.script, self.still_at) {
            (Some(script), _) => Pace::along(&script.legs(windows, view_of), ticks),
            (None, Some(second)) => {
                ticks = 1;
                Pace::fixed_at(
                    windows
                        .partition_point(|window| window.end <= second)
                        .min(count - 1),
                )
            }
            (None, None) => Pace::steady(count, ticks),
        };
        Timing {
            windows: count,
            ticks,
            pace,
            ..self.timing
        }
    }

    pub fn video_strain(&self) -> f64 {
        self.reduction.video_strain()
    }

    pub fn encoding(&self, brief: &Brief, format: Format) -> Encoding {
        let blends = match (self.timing.transition, brief.style.has_blends) {
            (Transition::Fade, _) if self.timing.ticks > self.timing.windows => Blends::Many,
            (_, true) if self.timing.ticks == 1 => Blends::Many,
            (_, true) => Blends::OfEdges,
            (_, false) => Blends::Few,
        };
        Encoding::new(format, self.reduction, brief, blends, self.bars_edit_list)
    }
}

fn moment_within(selection: &Selection<'_>, at: Duration) -> Result<f64> {
    let (first, last) = selection.range;
    let (first, last) = (selection.seconds(first), selection.seconds(last));
    let second = at.as_secs_f64();
    // The first sample of a range lies a little after its start.
    if second > last || second < first - (last - first) / 10.0 {
        return Err(Error::Options(format!(
            "--at is outside the samples' {first:.2} s to {last:.2} s"
        )));
    }
    Ok(second)
}

/// These two are settled together, since a site may limit the pixels of all frames.
fn size_and_timing(
    brief: &Brief,
    selection: &Selection<'_>,
    medium: Medium,
    rules: &Rules,
    reduction: Reduction,
    story: &Story,
) -> Result<((u32, u32), Timing)> {
    let picture = &brief.options.picture;
    let (motion, script) = (&story.motion, story.script.as_ref());
    let still = MotionOptions {
        hold: Some(Duration::ZERO),
        tween: Some(0),
        ..MotionOptions::default()
    };
    let windows = windows::count(brief, selection, medium, story.is_of_totals)?;
    let mut tempo = brief.style.tempo;
    if let Some(script) = script {
        tempo.hold_seconds = script.last_hold.unwrap_or(tempo.hold_seconds);
    }
    let mut wishes = Wishes {
        motion: if medium.is_still { &still } else { motion },
        tempo,
        story_seconds: script.map(|script| script.seconds(windows.count)),
        windows: windows.count,
        windows_are_fixed: windows.is_fixed || medium.is_still,
        // Fewer frames would be a lower rate.
        frames: if rules.least_fps > 0.0 {
            1.0
        } else {
            reduction.frames
        },
        least_fps: rules.least_fps,
        most_played: rules.frames,
        most_fps: medium.most_fps.min(rules.fps),
    };
    let mut timing = wishes.settle()?;

    let is_size_fixed = picture.size.is_some() || picture.area.is_some();
    let shrink = |size, factor| {
        if is_size_fixed {
            size
        } else {
            scaled(size, factor)
        }
    };
    let full_size = picture.size.unwrap_or(rules.within_size(brief.size()));
    let mut size = shrink(full_size, reduction.sides);

    let allowed = rules.allowed_part(size, &timing);
    if allowed < 1.0 {
        // Frames and dimensions share the loss.
        let frames_kept = allowed.powf(if is_size_fixed { 1.0 } else { 0.5 });
        let frames = (timing.played_ticks() as f64 * frames_kept) as usize;
        wishes.most_played = frames.min(rules.frames);
        timing = wishes.settle()?;
        size = shrink(size, rules.allowed_part(size, &timing).min(1.0).sqrt());
    }
    if motion.duration.is_none() {
        let missing = rules.shortest * SHORTEST_WITH_MARGIN - timing.duration();
        timing.hold += missing.max(0.0);
    }
    rules.check(size, &timing)?;
    Ok((size, timing))
}

/// With even sides, as video needs.
fn scaled((width, height): (u32, u32), factor: f64) -> (u32, u32) {
    let side = |length: u32| ((f64::from(length) * factor) as u32 / 2 * 2).max(2);
    (side(width), side(height))
}
