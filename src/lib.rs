//! Turns a profiler recording into an animated flamegraph.
//!
//! Read a [`Recording`] or build one in memory, set [`Options`], and [`render`] it:
//!
//! ```no_run
//! use flamereel::{MaxSize, Options, Recording, Style};
//!
//! let recording = Recording::read(&["perf.data"])?;
//! let mut options = Options::default();
//! options.picture.style = Some(Style::Blog);
//! options.max_size = MaxSize::Bytes(1_000_000);
//! let report = flamereel::render(&recording, &options, "profile.gif")?;
//! println!("{}", report.alt_text);
//! # Ok::<(), flamereel::Error>(())
//! ```
//!
//! The library prints nothing. It works on rayon's current thread pool, and gives the same bytes on any number of threads.

mod analysis;
mod cli;
mod common;
mod encode;
mod error;
mod input;
mod limits;
mod options;
mod plan;
mod raster;
mod recording;
mod reel;
mod scene;

use std::path::Path;

pub use error::Error;
pub use options::{
    Background, Colors, Diff, Loop, MaxSize, MotionOptions, Options, PictureOptions, Scale, Style,
    Target, Theme, Transition, ViewOptions, WindowOptions,
};
pub use recording::{Recording, SampleOptions, Weight};
pub use reel::report::{Caption, Report};

/// Renders `recording` to `output`, whose extension picks the format: `.gif`, `.mp4`, `.webm`, `.webp`, `.apng`,
/// `.svg`, `.png` for one still, or a final `/` for a directory of frames. MP4, WebM and WebP need `ffmpeg`.
///
/// # Errors
/// If the options are invalid, no sample is left, the size limit cannot be met, or the output cannot be written.
/// An earlier file at `output` is then untouched.
pub fn render(
    recording: &Recording,
    options: &Options,
    output: impl AsRef<Path>,
) -> Result<Report, Error> {
    options::validate(options)?;
    let output = reel::fit::Output::new(output.as_ref(), options)?;
    output
        .render(&reel::clip::Clip::new(recording, options)?, &|_, _| {})?
        .put_in_place()
}

#[doc(hidden)]
pub use cli::run as run_command;
