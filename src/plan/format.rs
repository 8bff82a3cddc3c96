//! The kinds of output.

use std::path::Path;

use crate::error::{Error, Result};
use crate::options::named::{Named, named_enum};

named_enum! {
    /// Named by their extension.
    Format {
        Gif = "gif",
        Mp4 = "mp4",
        Webm = "webm",
        Webp = "webp",
        Apng = "apng",
        Svg = "svg",
        /// One still of the whole range.
        Png = "png",
        /// A directory of PNG files.
        Frames = "/",
    }
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        let extension = path
            .extension()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        let by_extension = Self::NAMES
            .iter()
            .find(|(name, _)| *name == extension)
            .map(|entry| entry.1);
        if path.to_string_lossy().ends_with(std::path::is_separator)
            || (by_extension.is_none() && path.is_dir())
        {
            return Ok(Self::Frames);
        }
        by_extension.ok_or_else(|| {
            Error::Options(format!("cannot tell the format of '{}'; end it in .gif, .mp4, .webm, .webp, .apng, .svg, .png, or / for frames", path.display()))
        })
    }

    pub fn is_video(self) -> bool {
        matches!(self, Self::Mp4 | Self::Webm)
    }

    pub fn needs_ffmpeg(self) -> bool {
        self.is_video() || self == Self::Webp
    }
}
