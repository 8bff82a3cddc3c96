//! An output that has been checked before any work is done for it.

use std::path::Path;

use super::staging::{Contents, Staging};
use crate::encode::tool_for;
use crate::error::{Error, Result};
use crate::limits;
use crate::options::Options;
use crate::plan::{Container, Format, Rules};

/// A path that a clip can be saved to, for [`Reel::save_all`](crate::Reel::save_all).
///
/// Making it first shows a mistake before a long recording is read. It holds a hidden directory
/// beside the path until it is dropped.
#[derive(Debug)]
pub struct Output {
    pub(super) container: Container,
    pub(super) staging: Staging,
}

impl Output {
    /// The extension picks the [`Format`], and a final `/` a directory of PNG frames.
    ///
    /// For MP4, WebM and WebP this runs `ffmpeg`, to ask for its encoders.
    ///
    /// # Errors
    /// If the format is unknown or does not suit the options, no encoder can write it, or the path
    /// cannot be written.
    pub fn new(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let path = path.as_ref();
        let container = Container::of(path)?;
        check(container, options)?;
        let contents = match container {
            Container::File(_) => Contents::File,
            Container::Directory => Contents::FRAMES,
        };
        let staging = Staging::new(path, contents)?;
        Ok(Self { container, staging })
    }
}

pub fn check(container: Container, options: &Options) -> Result<()> {
    Rules::of(options.target, container)?;
    let Container::File(format) = container else {
        return Ok(());
    };
    if format == Format::Gif && options.motion.fps > Some(limits::GIF_FPS) {
        return Err(Error::Options(format!(
            "a GIF's limit is {} fps; lower --fps, or write a video",
            limits::GIF_FPS
        )));
    }
    if format == Format::Html && (options.view.flamechart || options.view.diff.is_some()) {
        let problem =
            "a page cannot show --flamechart or --diff; leave it out, or use `flamereel compare`";
        return Err(Error::Options(problem.into()));
    }
    tool_for(format).map(drop)
}
