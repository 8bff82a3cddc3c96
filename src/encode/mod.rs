//! Frames to bytes, for any writer.

mod dial;
mod encoding;
mod excerpt;
mod ffmpeg;
mod gif;
#[cfg(feature = "h264")]
mod h264;
mod html;
mod palette;
pub mod png;
mod schedule;
mod svg;
mod video;
mod yuv;

use std::io::{self, Write};
use std::path::Path;

pub use self::encoding::Encoding;
use self::encoding::{SvgSpec, VideoSpec};
use self::excerpt::Excerpt;
use self::palette::Indexer;
pub use self::video::{Tool, tool_for};
use crate::error::{Error, Result};
use crate::raster::Animation;
use crate::settings::Codec;

pub struct Job<'a> {
    /// What messages call the output.
    pub name: &'a Path,
    pub tool: Tool,
    /// Where temporary files may go.
    pub temp_dir: &'a Path,
    /// The alternative text, for formats that carry one.
    pub description: &'a str,
    /// Told how many frames are done, and of how many. An error stops the work.
    pub progress: &'a dyn Fn(usize, usize) -> Result<()>,
}

impl Job<'_> {
    pub fn failed(&self) -> impl Fn(io::Error) -> Error {
        Error::writing(self.name)
    }
}

/// What is in the file.
#[derive(Clone, Copy, Debug)]
pub struct Encoded {
    pub frames: usize,
    pub size: (u32, u32),
    /// Of a video, where there is a choice.
    pub encoder: Option<&'static str>,
}

impl Encoded {
    fn of(animation: &Animation<'_>, frames: usize) -> Self {
        let size = animation.size();
        Self {
            frames,
            size,
            encoder: None,
        }
    }
}

/// An animation, with all that its format needs before the first byte.
pub enum Encoder<'a> {
    Gif(gif::Gif<'a>),
    Png(Animation<'a>),
    Apng(Animation<'a>),
    IndexedPng(Indexer<'a>),
    Svg(Animation<'a>, SvgSpec),

    Video(Animation<'a>, VideoSpec, Tool),
    Html(Animation<'a>),
}

impl<'a> Encoder<'a> {
    pub fn new(encoding: Encoding, tool: Tool, animation: Animation<'a>) -> Self {
        match encoding {
            Encoding::Gif(palette) => Self::Gif(gif::Gif::new(Indexer::new(animation, palette))),
            Encoding::Png => Self::Png(animation),
            Encoding::Apng => Self::Apng(animation),
            Encoding::IndexedPng(palette) => Self::IndexedPng(Indexer::new(animation, palette)),
            Encoding::Svg(spec) => Self::Svg(animation, spec),
            Encoding::Html => Self::Html(animation),
            Encoding::Video(spec) => Self::Video(animation, spec, tool),
        }
    }

    pub fn animation(&self) -> &Animation<'a> {
        match self {
            Self::Gif(gif::Gif { indexer, .. }) | Self::IndexedPng(indexer) => &indexer.animation,
            Self::Png(animation)
            | Self::Apng(animation)
            | Self::Svg(animation, _)
            | Self::Html(animation)
            | Self::Video(animation, ..) => animation,
        }
    }

    /// The file's size, if that can be told for much less than the cost of writing it.
    pub fn estimate(&self, job: &Job<'_>) -> Result<Option<f64>> {
        let excerpt = Excerpt::of(self.animation());
        match (self, excerpt) {
            (Self::Gif(clip), _) => Ok(Some(gif::estimate(clip))),
            #[cfg(feature = "h264")]
            (Self::Video(animation, spec, Tool::BuiltIn), Some(excerpt)) => {
                h264::estimate(animation, *spec, &excerpt, job)
            }
            (Self::Video(animation, spec, Tool::Ffmpeg(ffmpeg)), Some(excerpt))
                if spec.codec != Codec::Webp =>
            {
                ffmpeg.estimate(animation, *spec, &excerpt, job)
            }
            _ => Ok(None),
        }
    }

    pub fn write(&self, job: &Job<'_>, out: &mut dyn Write) -> Result<Encoded> {
        let encoded = match self {
            Self::Gif(clip) => gif::encode(clip, job, out),
            Self::Png(animation) => png::still(animation, job, out),
            Self::Apng(animation) => png::apng(animation, job, out),
            Self::IndexedPng(indexer) => png::indexed(indexer, job, out),
            Self::Svg(animation, spec) => svg::encode(animation, *spec, job, out),
            Self::Html(animation) => html::encode(animation, job, out),
            #[cfg(feature = "h264")]
            Self::Video(animation, spec, Tool::BuiltIn) => h264::encode(animation, *spec, job, out),
            #[cfg(not(feature = "h264"))]
            Self::Video(_, _, Tool::BuiltIn) => {
                unreachable!("`tool_for` has no encoder of its own to give")
            }
            Self::Video(animation, spec, Tool::Ffmpeg(ffmpeg)) => {
                ffmpeg.encode(animation, *spec, job, out)
            }
        }?;
        out.flush().map_err(job.failed())?;
        Ok(encoded)
    }
}
