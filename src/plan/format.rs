//! The kinds of output, and what each allows a clip.

use std::path::Path;

use crate::error::{Error, Result};
use crate::limits;
use crate::options::named::{Named, named_enum};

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

    pub(crate) fn medium(self) -> Medium {
        match self {
            Self::Gif => Medium {
                most_fps: limits::GIF_FPS,
                ..Medium::FRAMES
            },
            Self::Mp4 | Self::Webm => Medium {
                has_alpha: false,
                can_repeat: false,
                ..Medium::FRAMES
            },
            Self::Webp | Self::Apng => Medium::FRAMES,
            Self::Html => Medium {
                is_page: true,
                ..Medium::FRAMES
            },
            Self::Svg => Medium {
                is_vector: true,
                ..Medium::FRAMES
            },
            Self::Png => Medium {
                is_still: true,
                ..Medium::FRAMES
            },
        }
    }
}

/// What the place that a clip goes to can show.
#[derive(Clone, Copy, Debug)]
pub struct Medium {
    pub is_still: bool,
    pub is_vector: bool,
    pub is_page: bool,
    /// A file for each tick.
    pub is_series: bool,
    pub has_alpha: bool,
    /// It can say whether it plays again.
    pub can_repeat: bool,
    pub most_fps: f64,
}

impl Medium {
    /// Pixels as they are drawn, with no limit.
    pub const FRAMES: Self = Self {
        is_still: false,
        is_vector: false,
        is_page: false,
        is_series: false,
        has_alpha: true,
        can_repeat: true,
        most_fps: f64::MAX,
    };
}

/// What a path asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    File(Format),
    /// A PNG file for each tick.
    Directory,
}

impl Container {
    pub fn medium(self) -> Medium {
        match self {
            Self::File(format) => format.medium(),
            Self::Directory => Medium {
                is_series: true,
                can_repeat: false,
                ..Medium::FRAMES
            },
        }
    }

    pub fn of(path: &Path) -> Result<Self> {
        if path.to_string_lossy().ends_with(std::path::is_separator) {
            return Ok(Self::Directory);
        }
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        match Format::from_name(&extension) {
            Ok(format) => Ok(Self::File(format)),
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
}
