//! The one error type of the library.

use std::io;
use std::path::{Path, PathBuf};

/// Why a recording could not be read or rendered. Each message names the cause and, where there is one, the fix.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or stream could not be read.
    #[error("cannot read {}: {source}", path.display())]
    #[non_exhaustive]
    Read {
        /// What was being read.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
    /// A recording, background or font is not what it has to be.
    #[error("{0}")]
    Input(String),
    /// Nothing is left to draw.
    #[error("{0}")]
    NoSamples(String),
    /// An option is out of range, or contradicts another.
    #[error("{0}")]
    Options(String),
    /// The input is past one of the documented limits.
    #[error("{0}")]
    Limit(String),
    /// An output could not be written. An earlier file of that name is untouched.
    #[error("cannot write {}: {source}; check the directory, its permissions and its free space", path.display())]
    #[non_exhaustive]
    Write {
        /// What was being written.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
    /// No allowed reduction brings the output within its size limit. Nothing was written.
    #[error(
        "cannot fit within {limit} bytes: the smallest size reached is {smallest} bytes; {advice}"
    )]
    #[non_exhaustive]
    TooLarge {
        /// The limit, in bytes.
        limit: u64,
        /// The smallest result, in bytes.
        smallest: u64,
        /// What to relax.
        advice: String,
    },
    /// An outside program (ffmpeg, perf) is missing or failed.
    #[error("{0}")]
    Program(String),
    /// The function given to [`Reel::on_progress`](crate::Reel::on_progress) asked to stop.
    /// Nothing was written.
    #[error("the render was cancelled")]
    Cancelled,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::Read {
            path: path.to_owned(),
            source,
        }
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::Write {
            path: path.to_owned(),
            source,
        }
    }
}
