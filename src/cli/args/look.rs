//! The options that say what is drawn, and their translation into the library's.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::{
    Background, Diff, Error, Loop, MotionOptions, Options, PictureOptions, ReadOptions, Recording,
    Scale, Style, Theme, Transition, ViewOptions, WindowOptions,
};
use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};

use super::choices::named;
use super::reading::{FrameArgs, InputArgs, SampleArgs};
use crate::options::values::{self, Coloring};

#[derive(Args)]
pub struct LookArgs {
    /// A Yule log (the default), a story, or a plain graph on the logs
    #[arg(long, value_parser = named::<Style>())]
    style: Option<Style>,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    samples: SampleArgs,
    #[command(flatten)]
    frames: FrameArgs,
    #[command(flatten)]
    windows: WindowArgs,
    #[command(flatten)]
    motion: MotionArgs,
    #[command(flatten)]
    picture: PictureArgs,
    #[command(flatten)]
    view: ViewArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Windows")]
struct WindowArgs {
    /// Slice time into N windows [default: from the number of samples]
    #[arg(
        long,
        value_name = "N",
        conflicts_with = "window",
        hide_short_help = true
    )]
    windows: Option<usize>,
    /// Slice time into windows of this length
    #[arg(long, value_name = "T", value_parser = values::time, hide_short_help = true)]
    window: Option<Duration>,
    /// Blur across about X windows; 0 is off [default: thin windows borrow from neighbours]
    #[arg(long, value_name = "X", hide_short_help = true)]
    smooth: Option<f64>,
    /// Show all samples so far in each window
    #[arg(long, hide_short_help = true)]
    cumulative: bool,
    /// Leave idle time out
    #[arg(long, hide_short_help = true)]
    skip_idle: bool,
    /// The full width is a busy window (fire), or each window's own total (blog)
    #[arg(long, value_parser = named::<Scale>(), hide_short_help = true)]
    scale: Option<Scale>,
}

#[derive(Args)]
#[command(next_help_heading = "Motion")]
struct MotionArgs {
    /// Frames between two windows
    #[arg(long, value_name = "N", hide_short_help = true)]
    tween: Option<usize>,
    /// Frames a second [default: 20]
    #[arg(long, value_name = "N", hide_short_help = true)]
    fps: Option<f64>,
    /// The length of one whole loop
    #[arg(long, value_name = "T", value_parser = values::time, hide_short_help = true)]
    duration: Option<Duration>,
    /// How one window becomes the next [default: morph]
    #[arg(long, value_parser = named::<Transition>(), hide_short_help = true)]
    transition: Option<Transition>,
    /// What happens at the end [default: palindrome for fire, forward for blog]
    #[arg(long = "loop", value_name = "LOOP", value_parser = named::<Loop>(), hide_short_help = true)]
    looping: Option<Loop>,
    /// Lengthen the last frame of forward and once [default: for blog, time to read it]
    #[arg(long, value_name = "T", value_parser = values::time, hide_short_help = true)]
    hold: Option<Duration>,
}

#[derive(Args)]
#[command(next_help_heading = "Picture")]
struct PictureArgs {
    /// The colours around the graph [default: dark]
    #[arg(long, value_parser = named::<Theme>(), hide_short_help = true)]
    theme: Option<Theme>,
    /// The canvas in pixels [default: 960x540]
    #[arg(long, value_name = "WxH", value_parser = values::size, hide_short_help = true)]
    size: Option<(u32, u32)>,
    /// A PNG, JPEG, WebP, GIF or SVG file, a CSS colour, fireplace or transparent
    #[arg(long, value_name = "FILE|COLOUR", value_parser = PathBufValueParser::new().try_map(|value| values::background(value, Path::new(""))), hide_short_help = true)]
    background: Option<Background>,
    /// Where the graph goes, in pixels
    #[arg(long, value_name = "X,Y,W,H", value_parser = values::area, hide_short_help = true)]
    area: Option<[u32; 4]>,
    /// The colours of the boxes: a list such as '#268bd2,#2aa198', or a name [default: fire for fire, phases for blog]
    ///
    /// The names are phases, fire, hot, mem, io, java, js, python, rust, colorblind, red, orange, yellow, green,
    /// aqua, blue and purple.
    #[arg(long, value_name = "NAME|LIST", value_parser = values::coloring, hide_short_help = true)]
    colors: Option<Coloring>,
    /// The colour of what captions point at, and of what --search finds
    #[arg(long, value_name = "COLOUR", value_parser = values::color, hide_short_help = true)]
    accent: Option<[u8; 3]>,
    /// The heading; "" for none
    #[arg(long, value_name = "TEXT", hide_short_help = true)]
    title: Option<String>,
    /// The text after the heading; "" for none
    #[arg(long, value_name = "TEXT", hide_short_help = true)]
    subtitle: Option<String>,
    /// Name the boxes (the default for blog)
    #[arg(long, overrides_with = "no_labels", hide_short_help = true)]
    labels: bool,
    /// Do not name the boxes (the default for fire)
    #[arg(long, hide_short_help = true)]
    no_labels: bool,
    /// A TrueType or OpenType font for all text
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    font: Option<PathBuf>,
    /// The size of labels
    #[arg(long, value_name = "PX", hide_short_help = true)]
    font_size: Option<f32>,
    /// Leave out narrower boxes
    #[arg(long, value_name = "PX", hide_short_help = true)]
    min_width: Option<f32>,
    /// Draw every frame under its full name, without tidying
    #[arg(long, hide_short_help = true)]
    raw: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Views")]
struct ViewArgs {
    /// Merge stacks from their leaves
    #[arg(long, hide_short_help = true)]
    reverse: bool,
    /// Hang the graph from the top
    #[arg(long, hide_short_help = true)]
    inverted: bool,
    /// Put time on the x axis, and scroll
    #[arg(long, hide_short_help = true)]
    flamechart: bool,
    /// Colour growth red and shrinkage blue, against a window or another recording
    #[arg(long, value_name = "first|previous|FILE", hide_short_help = true)]
    diff: Option<PathBuf>,
    /// Highlight matching frames, and show their share
    #[arg(long, value_name = "REGEX", hide_short_help = true)]
    search: Option<String>,
    /// Show TEXT from time T of the recording; may repeat
    #[arg(long = "caption", value_name = "T=TEXT", value_parser = values::caption, hide_short_help = true)]
    captions: Vec<(Duration, String)>,
    /// Show this moment in a .png, instead of the whole range
    #[arg(long, value_name = "T", value_parser = values::time, hide_short_help = true)]
    at: Option<Duration>,
    /// Do not caption the largest changes
    #[arg(long, hide_short_help = true)]
    no_captions: bool,
}

impl WindowArgs {
    fn options(&self) -> WindowOptions {
        WindowOptions {
            count: self.windows,
            length: self.window,
            smooth: self.smooth,
            cumulative: self.cumulative,
            skip_idle: self.skip_idle,
            scale: self.scale,
        }
    }
}

impl MotionArgs {
    fn options(&self) -> MotionOptions {
        MotionOptions {
            tween: self.tween,
            fps: self.fps,
            duration: self.duration,
            transition: self.transition,
            looping: self.looping,
            hold: self.hold,
        }
    }
}

impl PictureArgs {
    fn options(&self, style: Option<Style>) -> PictureOptions {
        let (colors, palette) = self.colors.clone().map(Coloring::split).unwrap_or_default();
        PictureOptions {
            style,
            theme: self.theme,
            size: self.size,
            background: self.background.clone(),
            area: self.area,
            colors,
            palette,
            accent: self.accent,
            title: self.title.clone(),
            subtitle: self.subtitle.clone(),
            labels: (self.labels || self.no_labels).then_some(self.labels),
            font: self.font.clone(),
            font_bytes: None,
            font_size: self.font_size,
            min_width: self.min_width,
            raw: self.raw,
        }
    }
}

impl ViewArgs {
    fn options(&self, read: ReadOptions) -> Result<ViewOptions, Error> {
        let read = ReadOptions {
            format: None,
            ..read
        };
        let diff = match &self.diff {
            None => None,
            Some(name) if name.as_os_str() == "first" => Some(Diff::First),
            Some(name) if name.as_os_str() == "previous" => Some(Diff::Previous),
            Some(path) => Some(Diff::Against(Arc::new(Recording::read_with(
                &[path],
                &read,
            )?))),
        };
        Ok(ViewOptions {
            reverse: self.reverse,
            inverted: self.inverted,
            flamechart: self.flamechart,
            diff,
            search: self.search.clone(),
            captions: self.captions.clone(),
            at: self.at,
            no_captions: self.no_captions,
            beats: Vec::new(),
        })
    }
}

impl LookArgs {
    pub fn options(&self) -> Result<Options, Error> {
        let options = Options {
            read: self.input.options(),
            samples: self.samples.options(),
            frames: self.frames.options(),
            windows: self.windows.options(),
            motion: self.motion.options(),
            picture: self.picture.options(self.style),
            view: self.view.options(self.input.options())?,
            ..Options::default()
        };
        options.validate()?;
        Ok(options)
    }
}
