//! Turns options, a site's rules and a reduction into definite settings for every stage.

mod format;
pub mod losses;
mod reduction;
mod schedule;
pub mod sites;
mod timing;

pub use self::format::Format;
pub use self::reduction::{LAST_LEVEL, Reduction};
pub use self::schedule::Timing;
pub use self::sites::Rules;
use crate::analysis::windows::WindowSpec;
use crate::common::color::Rgb;
use crate::error::{Error, Result};
use crate::limits;
use crate::options::{Background, Colors, Diff, MotionOptions, Options, Scale, Style};
use crate::raster::Pixel;
use crate::recording::{Clock, Slicing};
use crate::reel::clip::Clip;
use crate::scene::{Baseline, Inks, Rect, SceneSpec};

const DEFAULT_SIZE: (u32, u32) = (960, 540);
/// How many samples a smoothed window should rest on for its boxes to hold still.
const STEADY_SAMPLES: f64 = 160.0;

#[derive(Clone, Debug)]
pub struct Plan {
    pub windows: WindowSpec,
    pub timing: Timing,
    pub scene: SceneSpec,
    /// Above 1, a picture in the background is blurred.
    pub softness: f32,
    /// What goes under a see-through background, in formats without alpha.
    pub matte: Option<Pixel>,
    pub coarseness: f32,
}

impl Plan {
    pub fn new(
        clip: &Clip<'_>,
        format: Format,
        rules: &Rules,
        reduction: Reduction,
    ) -> Result<Self> {
        let Options {
            windows, picture, ..
        } = clip.options;
        let is_size_fixed = picture.size.is_some() || picture.area.is_some();
        // An SVG's bytes depend on its number of shapes, not on its dimensions.
        let reduction = match format {
            Format::Svg => Reduction {
                coarseness: reduction.coarseness / reduction.sides as f32,
                sides: 1.0,
                ..reduction
            },
            _ => reduction,
        };
        let full_size = picture.size.unwrap_or_else(|| default_size(rules));
        let mut size = if is_size_fixed {
            full_size
        } else {
            scaled(full_size, reduction.sides)
        };
        let mut timing = timing(clip, format, rules, reduction.frames)?;
        // A limit on all pixels together is met by frames and dimensions alike.
        let allowed = |size: (u32, u32), timing: &Timing| {
            rules.total_pixels as f64 / (f64::from(size.0 * size.1) * timing.played_ticks() as f64)
        };
        if allowed(size, &timing) < 1.0 {
            let part = allowed(size, &timing).powf(if is_size_fixed { 1.0 } else { 0.5 });
            let rules = Rules {
                frames: ((timing.played_ticks() as f64 * part) as usize).min(rules.frames),
                ..*rules
            };
            timing = self::timing(clip, format, &rules, reduction.frames)?;
            size = if is_size_fixed {
                size
            } else {
                scaled(size, allowed(size, &timing).min(1.0).sqrt())
            };
        }
        if clip.options.motion.duration.is_none() {
            timing.hold += (rules.seconds.0 * 1.1 - timing.duration()).max(0.0);
        }
        check(rules, size, &timing)?;
        let scene = scene_spec(clip, size, reduction.coarseness, format == Format::Png)?;
        let length = windows.length.filter(|_| format != Format::Png);
        let is_fire = clip.style == Style::Fire;
        let windows = WindowSpec {
            slicing: length.map_or(Slicing::Count(timing.windows), |length| {
                Slicing::Nanos(length.as_nanos() as u64)
            }),
            smooth: windows
                .smooth
                .unwrap_or_else(|| default_smoothing(clip, timing.windows)),
            cumulative: windows.cumulative,
            skip_idle: windows.skip_idle,
            scale: windows
                .scale
                .unwrap_or(if is_fire { Scale::Load } else { Scale::Share }),
            // A burst on many cores must not leave the fire tiny for the rest of the clip.
            full_load: if is_fire && windows.scale.is_none() {
                0.6
            } else {
                1.0
            },
            floor: f64::from(scene.min_width.max(0.3)) * 0.4 / f64::from(size.0),
        };
        let softness = if matches!(clip.background, Background::File(_)) {
            1.0 + 4.0 * reduction.coarseness.min(2.0).powi(2)
        } else {
            1.0
        };
        let matte = (format.is_video() || scene.in_cells).then(|| scene.inks.ground.opaque());
        Ok(Self {
            windows,
            timing,
            scene,
            softness,
            matte,
            coarseness: reduction.coarseness,
        })
    }
}

fn default_size(rules: &Rules) -> (u32, u32) {
    (
        DEFAULT_SIZE.0.min(rules.size.0),
        DEFAULT_SIZE.1.min(rules.size.1),
    )
}

/// Even sides, as video needs.
fn scaled(size: (u32, u32), factor: f64) -> (u32, u32) {
    let side = |length: u32| ((f64::from(length) * factor) as u32 & !1).max(2);
    (side(size.0), side(size.1))
}

fn timing(clip: &Clip<'_>, format: Format, rules: &Rules, frames: f64) -> Result<Timing> {
    let (
        Options {
            windows, motion, ..
        },
        selection,
    ) = (clip.options, &clip.selection);
    let samples = selection.samples.len() as f64;
    let most = if clip.style == Style::Fire {
        21.0
    } else {
        46.0
    };
    let given = match (windows.count, windows.length) {
        (_, Some(length)) => Some(
            selection
                .slices(Slicing::Nanos(length.as_nanos() as u64), windows.skip_idle)?
                .len(),
        ),
        (count, None) => count,
    };
    let (count, is_fixed) = match selection.recording.clock {
        _ if format == Format::Png => (1, true),
        Clock::Profiles(1) if clip.style == Style::Blog => {
            return Err(Error::Input(
                "one folded profile has no time to animate; give a timed recording (`flamereel record -- COMMAND`, perf.data, JFR, \
                 .cpuprofile) or a series of folded files, or write a still with -o NAME.png".into(),
            ));
        }
        Clock::Profiles(1) => (given.unwrap_or(12), given.is_some()),
        Clock::Profiles(count) if given.is_some_and(|given| given > count) => {
            return Err(Error::Options(format!(
                "a series of {count} profiles has at most {count} windows; lower --windows"
            )));
        }
        Clock::Profiles(count) => (
            given.unwrap_or(count.min(limits::WINDOWS)),
            given.is_some() || count as f64 <= most,
        ),
        _ if selection.range.0 == selection.range.1 => (given.unwrap_or(1), true),
        _ => (
            given.unwrap_or(samples.sqrt().min(samples / 4.0).clamp(2.0, most).round() as usize),
            given.is_some(),
        ),
    };
    let still = MotionOptions {
        hold: Some(std::time::Duration::ZERO),
        ..MotionOptions::default()
    };
    let wishes = timing::Wishes {
        motion: if format == Format::Png {
            &still
        } else {
            motion
        },
        style: clip.style,
        windows: count,
        windows_are_fixed: is_fixed,
        frames,
        most_played: rules.frames,
        most_fps: if format == Format::Gif {
            limits::GIF_FPS
        } else {
            rules.fps
        },
    };
    wishes.settle()
}

fn check(rules: &Rules, size: (u32, u32), timing: &Timing) -> Result<()> {
    let (frame_pixels, frames) = (u64::from(size.0 * size.1), timing.played_ticks());
    let problem = if size.0 > rules.size.0 || size.1 > rules.size.1 {
        format!("{}x{} px; lower --size", rules.size.0, rules.size.1)
    } else if frame_pixels > rules.frame_pixels {
        format!("{} px a frame; lower --size", rules.frame_pixels)
    } else if frames > rules.frames {
        format!(
            "{} frames, and these settings make {frames}; lower --windows, --tween, --fps or --duration",
            rules.frames
        )
    } else if frame_pixels * frames as u64 > rules.total_pixels {
        format!(
            "{} px in all frames together; lower --size, --windows or --tween",
            rules.total_pixels
        )
    } else if timing.duration() > rules.seconds.1 {
        format!(
            "{} s; lower --duration, --windows or --tween",
            rules.seconds.1
        )
    } else if timing.duration() < rules.seconds.0 {
        return Err(Error::Options(format!(
            "the site given with --for takes at least {} s; raise --duration",
            rules.seconds.0
        )));
    } else {
        return Ok(());
    };
    Err(Error::Options(format!(
        "the site given with --for takes at most {problem}"
    )))
}

/// Thin windows borrow more from their neighbours.
fn default_smoothing(clip: &Clip<'_>, windows: usize) -> f64 {
    match clip.selection.recording.clock {
        Clock::Profiles(_) => 0.0,
        // A Gaussian of σ windows averages over 2√π σ of them.
        _ => (STEADY_SAMPLES * windows as f64 / clip.selection.samples.len() as f64 / 3.545)
            .clamp(0.8, 1.3)
            .min(windows as f64 / 10.0),
    }
}

fn scene_spec(
    clip: &Clip<'_>,
    size: (u32, u32),
    coarseness: f32,
    is_still: bool,
) -> Result<SceneSpec> {
    let Options {
        picture,
        view,
        windows,
        ..
    } = clip.options;
    let is_fire = clip.style == Style::Fire;
    let inside = |&[x, y, width, height]: &[u32; 4]| {
        x.saturating_add(width) <= size.0 && y.saturating_add(height) <= size.1
    };
    if !picture.area.as_ref().is_none_or(inside) {
        return Err(Error::Options(format!(
            "--area reaches outside the canvas of {}x{} px; change it or --size",
            size.0, size.1
        )));
    }
    let flat = match clip.background {
        Background::Color([r, g, b, 255]) => Some(Rgb([r, g, b])),
        _ => None,
    };
    let zoom = (size.0 as f32 / DEFAULT_SIZE.0 as f32).min(size.1 as f32 / DEFAULT_SIZE.1 as f32);
    let in_cells = clip.typeface.in_cells;
    let least_width = match clip.style {
        Style::Blog if in_cells => 6.0,
        _ if picture.raw || (view.flamechart && is_still) => 0.8,
        Style::Fire => (1.3 * zoom).max(0.5),
        // Slivers that read as detail on a flat ground are clutter on a picture.
        Style::Blog if flat.is_none() => (6.0 * zoom).max(3.0),
        Style::Blog => (3.5 * zoom).max(2.5),
    };
    let (title, subtitle) = clip.heading();
    Ok(SceneSpec {
        style: clip.style,
        size,
        area: picture
            .area
            .map(|area| area.map(|length| length as i32))
            .map(|[x, y, width, height]| Rect::new(x, y, width, height)),
        in_fireplace: clip.background == Background::Fireplace && is_fire,
        needs_plates: flat.is_none(),
        in_cells,
        seconds_before: 0.0,
        inks: Inks::new(picture.theme, flat),
        colors: picture
            .colors
            .unwrap_or(if is_fire { Colors::Fire } else { Colors::Hot }),
        shades: (22.0 / (1.0 + coarseness.min(2.0))) as u32,
        labels: picture.labels.unwrap_or(!is_fire),
        // At 11 px the embedded font's stems and x-height fall on whole pixels; below that it stops being readable.
        font_size: picture.font_size.unwrap_or(if zoom < 0.9 || in_cells {
            11.0
        } else {
            12.4 * zoom.max(1.0)
        }),
        min_width: picture
            .min_width
            .unwrap_or(least_width * (1.0 + 1.5 * coarseness)),
        damping: if picture.raw {
            0.0
        } else {
            2.5 * zoom.max(0.5)
        } + 2.5 * coarseness.min(2.0),
        raw: picture.raw,
        inverted: view.inverted,
        flamechart: view.flamechart,
        cumulative: windows.cumulative,
        baseline: view
            .diff
            .as_ref()
            .filter(|diff| !is_still || matches!(diff, Diff::Against(_)))
            .map(|diff| match diff {
                Diff::First => Baseline::First,
                Diff::Previous => Baseline::Previous,
                Diff::Against(_) => Baseline::Other,
            }),
        search: view.search.clone(),
        title,
        subtitle,
        // A fire carries only the user's own words.
        captions: clip
            .captions
            .iter()
            .filter(|caption| caption.function.is_none() || !(is_fire || is_still))
            .cloned()
            .collect(),
        clock: clip.selection.recording.clock,
        counts_samples: !clip.is_split,
    })
}
