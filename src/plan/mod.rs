//! Turns options, a site's rules and a reduction into definite settings for every later stage.

mod brief;
mod encoding;
mod format;
pub mod losses;
mod pace;
mod picture;
mod reduction;
mod schedule;
pub mod sites;
mod style;
mod surface;
mod timing;
mod windows;

use std::time::Duration;

pub use self::brief::{Brief, Subject};
pub use self::encoding::{Encoding, SvgSpec, VideoSpec};
pub use self::format::{Codec, Container, Format, Medium};
use self::pace::Pace;
pub use self::reduction::{LAST_LEVEL, PaletteSpec, Reduction};
pub use self::schedule::Timing;
pub use self::sites::Rules;
pub use self::surface::Surface;
use self::timing::{Wishes, ticks_for};
use crate::analysis::windows::WindowSpec;
use crate::error::Result;
use crate::options::{MotionOptions, Options};
use crate::raster::BackgroundSpec;
use crate::recording::Selection;
use crate::scene::SceneSpec;

const DEFAULT_SIZE: (u32, u32) = (960, 540);
/// A clip that is too short for a site is held until it lasts this many times the minimum.
const SHORTEST_WITH_MARGIN: f64 = 1.1;

#[derive(Clone, Debug)]
pub struct Plan {
    pub windows: WindowSpec,
    pub timing: Timing,
    pub scene: SceneSpec,
    pub background: BackgroundSpec,
    reduction: Reduction,
    /// The user's ticks between two windows, where no duration overrules them.
    fixed_tween: Option<usize>,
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
        }
        let selection = subject.selection;
        let (size, timing) = size_and_timing(brief, selection, medium, rules, reduction)?;
        let scene = picture::scene_spec(brief, subject, medium, size, reduction)?;
        let (width, _) = size;
        let floor = windows::detail_floor(scene.min_width, width, timing.pace.narrowest_view());
        let has_alpha = medium.has_alpha && brief.surface.has_alpha();
        let background = BackgroundSpec {
            size: scene.pixel_size(),
            softness: if brief.has_users_picture() {
                reduction.softness()
            } else {
                1.0
            },
            matte: (!has_alpha).then(|| scene.inks.ground.opaque()),
        };
        let motion = &brief.options.motion;
        Ok(Self {
            windows: windows::spec(brief, selection, medium, timing.windows, floor),
            timing,
            scene,
            background,
            reduction,
            fixed_tween: motion.tween.filter(|_| motion.duration.is_none()),
        })
    }

    /// The timing over the windows that are left once idle ones are skipped.
    pub fn timing_over(&self, windows: usize) -> Timing {
        let ticks = match self.fixed_tween {
            Some(tween) => ticks_for(windows, tween),
            None => self.timing.ticks,
        };
        Timing {
            windows,
            ticks,
            pace: Pace::steady(windows, ticks),
            ..self.timing
        }
    }

    pub fn encoding(&self, brief: &Brief, format: Format) -> Encoding {
        Encoding::new(format, self.reduction, &brief.style)
    }
}

/// These two are settled together, since a site may limit the pixels of all frames.
fn size_and_timing(
    brief: &Brief,
    selection: &Selection<'_>,
    medium: Medium,
    rules: &Rules,
    reduction: Reduction,
) -> Result<((u32, u32), Timing)> {
    let Options {
        picture, motion, ..
    } = &brief.options;
    let still = MotionOptions {
        hold: Some(Duration::ZERO),
        ..MotionOptions::default()
    };
    let windows = windows::count(brief, selection, medium)?;
    let mut wishes = Wishes {
        motion: if medium.is_still { &still } else { motion },
        tempo: brief.style.tempo,
        windows: windows.count,
        windows_are_fixed: windows.is_fixed,
        frames: reduction.frames,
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
    let full_size = picture.size.unwrap_or(rules.within_size(DEFAULT_SIZE));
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
