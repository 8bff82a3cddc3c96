//! Where an output goes, and what that place allows.

use std::path::Path;

use crate::common::named::{Named, named_enum};
use crate::error::{Error, Result};
use crate::limits;
use crate::options::{MaxSize, Options};

/// A terminal cell, in a scene's units.
pub const CELL_WIDTH: i32 = 8;
pub const CELL_HEIGHT: i32 = 2 * CELL_WIDTH;
/// The frame rate in a terminal, unless the options imply another.
pub const TERMINAL_FPS: f64 = 30.0;
/// For a GIF whose dimensions and timing are the defaults.
const DEFAULT_GIF_BYTES: u64 = 5_000_000;

named_enum! {
    /// A kind of file. Its name is its extension.
    Format {
        /// An animated GIF.
        Gif = "gif",
        /// H.264 video, written by `ffmpeg`, or without it by the `h264` feature's encoder.
        Mp4 = "mp4",
        /// VP9 video, written by `ffmpeg`.
        Webm = "webm",
        /// An animated WebP, written by `ffmpeg`.
        Webp = "webp",
        /// An animated PNG.
        Apng = "apng",
        /// An animated SVG.
        Svg = "svg",
        /// One still of the whole range.
        Png = "png",
        /// A page that plays the blog style's clip, and lets the reader scrub, zoom and search it.
        Html = "html",
    }
}

/// What a video holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    H264,
    Vp9,
    Webp,
}

impl Format {
    /// `None` for the formats that are no video.
    pub(crate) fn codec(self) -> Option<Codec> {
        match self {
            Self::Mp4 => Some(Codec::H264),
            Self::Webm => Some(Codec::Vp9),
            Self::Webp => Some(Codec::Webp),
            Self::Gif | Self::Apng | Self::Svg | Self::Png | Self::Html => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Destination {
    /// An animated file.
    Clip(Format),
    /// A PNG file.
    Still,
    /// An HTML file.
    Page,
    /// A directory with a PNG file for each tick.
    Directory,
    /// A PNG file for each step or beat of the blog style's clip.
    Steps,
    /// Pixels in memory, for the library's caller.
    Frames,
    /// `cells` are the columns and rows.
    Terminal { cells: (u16, u16), speed: Speed },
}

/// How fast a terminal plays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Speed {
    /// As a GIF would.
    Usual,
    /// A second of the recording takes a second.
    RealTime,
    /// In step with a stream. The recording is its latest `steps` windows.
    Live {
        steps: usize,
        ticks_a_step: usize,
        seconds_before: f64,
    },
}

/// What stands before and after the `{n}` in a file's name.
pub fn around_step_number(path: &Path) -> Option<(&str, &str)> {
    path.file_name()?.to_str()?.split_once("{n}")
}

impl Destination {
    pub fn of_format(format: Format) -> Self {
        match format {
            Format::Png => Self::Still,
            Format::Html => Self::Page,
            _ => Self::Clip(format),
        }
    }

    /// By the path's extension, or its final `/`.
    pub fn of_path(path: &Path) -> Result<Self> {
        if path.to_string_lossy().ends_with(std::path::is_separator) {
            return Ok(Self::Directory);
        }
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        match Format::from_name(&extension) {
            Ok(Format::Png) if around_step_number(path).is_some() => Ok(Self::Steps),
            Ok(format) => Ok(Self::of_format(format)),
            Err(_) if path.is_dir() => Ok(Self::Directory),
            Err(_) => {
                let extensions: String = Format::NAMES
                    .iter()
                    .map(|(name, _)| format!(".{name}, "))
                    .collect();
                Err(Error::Options(format!(
                    "cannot tell the format of '{}'; end it in {extensions}or / for frames",
                    path.display()
                )))
            }
        }
    }

    /// Whether it is in the blog style, whatever the other outputs are in.
    pub fn has_own_style(self) -> bool {
        matches!(self, Self::Page | Self::Steps)
    }

    /// `None` if it is not one file.
    pub fn format(self) -> Option<Format> {
        match self {
            Self::Clip(format) => Some(format),
            Self::Still => Some(Format::Png),
            Self::Page => Some(Format::Html),
            Self::Directory | Self::Steps | Self::Frames | Self::Terminal { .. } => None,
        }
    }

    pub fn has_alpha(self) -> bool {
        !matches!(
            self,
            Self::Clip(Format::Mp4 | Format::Webm) | Self::Terminal { .. }
        )
    }

    pub(super) fn can_say_if_it_repeats(self) -> bool {
        !matches!(
            self,
            Self::Clip(Format::Mp4 | Format::Webm) | Self::Directory
        )
    }

    pub fn most_fps(self) -> f64 {
        match self {
            Self::Clip(Format::Gif) => limits::GIF_FPS,
            _ => f64::MAX,
        }
    }

    pub(super) fn is_terminal(self) -> bool {
        matches!(self, Self::Terminal { .. })
    }

    pub(super) fn speed(self) -> Option<Speed> {
        match self {
            Self::Terminal { speed, .. } => Some(speed),
            _ => None,
        }
    }

    /// A terminal's size, in a scene's units.
    pub(super) fn own_size(self) -> Option<(u32, u32)> {
        let Self::Terminal {
            cells: (columns, rows),
            ..
        } = self
        else {
            return None;
        };
        let side =
            |cells: u16, cell: u32| u32::from(cells).clamp(1, limits::CANVAS_SIDE / cell) * cell;
        Some((
            side(columns, CELL_WIDTH as u32),
            side(rows, CELL_HEIGHT as u32),
        ))
    }
}

/// What an output may not exceed. `output::sites` has each site's limits.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub bytes: Option<u64>,
    pub width: u32,
    pub height: u32,
    pub frame_pixels: u64,
    pub frames: usize,
    /// Of all frames together.
    pub total_pixels: u64,
    /// In seconds.
    pub shortest: f64,
    pub longest: f64,
    pub fps: f64,
    pub least_fps: f64,
    /// The longer side may be at most this many times the shorter one.
    pub aspect: u32,
    /// An MP4 may have no edit list.
    pub bars_edit_list: bool,
}

impl Limits {
    pub const NONE: Self = Self {
        bytes: None,
        width: u32::MAX,
        height: u32::MAX,
        frame_pixels: u64::MAX,
        frames: usize::MAX,
        total_pixels: u64::MAX,
        shortest: 0.0,
        longest: f64::MAX,
        fps: f64::MAX,
        least_fps: 0.0,
        aspect: u32::MAX,
        bars_edit_list: false,
    };

    pub(super) fn clamp_size(&self, (width, height): (u32, u32)) -> (u32, u32) {
        (width.min(self.width), height.min(self.height))
    }

    /// Adds the user's `--max-size`, or a GIF's default limit, to those of a site.
    pub(crate) fn with_max_size(self, options: &Options, destination: Destination) -> Self {
        let Options {
            picture,
            motion,
            windows,
            ..
        } = options;
        let has_defaults = options.target.is_none()
            && picture.size.is_none()
            && motion.tween.is_none()
            && motion.fps.is_none()
            && motion.duration.is_none()
            && windows.count.is_none()
            && windows.length.is_none();
        let is_gif = destination == Destination::Clip(Format::Gif);
        let bytes = match options.max_size {
            MaxSize::Bytes(given) => Some(given.min(self.bytes.unwrap_or(given))),
            MaxSize::Auto if is_gif && has_defaults => Some(DEFAULT_GIF_BYTES),
            MaxSize::Auto | MaxSize::Unlimited => self.bytes,
        };
        Self { bytes, ..self }
    }
}
