//! Frames to bytes.

mod delta;
pub mod ffmpeg;
pub mod gif;
mod indexed;
mod palette;
mod png;
mod svg;

use std::path::Path;

pub use self::indexed::Indexer;
pub use self::png::frame_name;
use crate::error::Result;
use crate::plan::Format;
use crate::raster::Animation;

/// Told how many frames are done, and of how many.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

pub struct Job<'a> {
    /// Where the bytes go for now.
    pub path: &'a Path,
    /// Where they are meant for, which is what messages name.
    pub shown_path: &'a Path,
    /// A directory for temporary files.
    pub scratch: &'a Path,
    pub progress: Progress<'a>,
}

/// What is in the file.
#[derive(Clone, Copy, Debug)]
pub struct Encoded {
    pub frames: usize,
    pub size: (u32, u32),
}

/// An animation, with its palette if its format is to have one.
pub enum Encoder<'a> {
    Indexed(Format, Box<Indexer<'a>>),
    TrueColor(Format, Box<Animation<'a>>),
}

impl<'a> Encoder<'a> {
    pub fn new(format: Format, animation: Animation<'a>) -> Self {
        match format {
            Format::Gif => Self::Indexed(format, Box::new(Indexer::new(animation))),
            Format::Png | Format::Apng if animation.coarseness > 0.0 => {
                Self::Indexed(format, Box::new(Indexer::new(animation)))
            }
            _ => Self::TrueColor(format, Box::new(animation)),
        }
    }

    pub fn animation(&self) -> &Animation<'a> {
        match self {
            Self::Indexed(_, indexer) => &indexer.animation,
            Self::TrueColor(_, animation) => animation,
        }
    }

    /// The file's size, if that can be told for much less than the cost of writing it.
    pub fn estimate(&self) -> Option<f64> {
        match self {
            Self::Indexed(Format::Gif, indexer) => Some(gif::estimate(indexer)),
            _ => None,
        }
    }

    pub fn write(&self, job: &Job<'_>) -> Result<Encoded> {
        match self {
            Self::Indexed(Format::Gif, indexer) => gif::encode(indexer, job),
            Self::Indexed(_, indexer) => png::indexed(indexer, job),
            Self::TrueColor(Format::Png, animation) => png::still(animation, job),
            Self::TrueColor(Format::Apng, animation) => png::apng(animation, job),
            Self::TrueColor(Format::Frames, animation) => png::frames(animation, job),
            Self::TrueColor(Format::Svg, animation) => svg::encode(animation, job),
            Self::TrueColor(format, animation) => {
                ffmpeg::encode(*format, animation, animation.coarseness.into(), job)
            }
        }
    }
}
