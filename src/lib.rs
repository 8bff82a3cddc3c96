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

mod animation;
mod assets;
mod clip;
mod color;
mod demangle;
mod encode;
mod error;
mod fit;
mod graph;
mod input;
mod limits;
mod motion;
mod named;
#[deny(missing_docs)]
mod options;
mod overview;
mod plan;
mod printable;
mod program;
mod recording;
mod render;
#[deny(missing_docs)]
mod report;
mod scene;
mod spares;
mod stable_hash;
mod staging;
mod terminal;
mod typeface;
mod units;

use std::path::Path;

pub use error::Error;
pub use options::{
    Background, Colors, Diff, Loop, MaxSize, MotionOptions, Options, PictureOptions, Scale, Style,
    Target, Theme, Transition, ViewOptions, WindowOptions,
};
pub use recording::{Recording, SampleOptions, Weight};
pub use report::{Caption, Report};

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
    clip::validate(options)?;
    let output = fit::Output::new(output.as_ref(), options)?;
    output
        .render(&clip::Clip::new(recording, options)?, &|_, _| {})?
        .put_in_place()
}

/// What the `flamereel` command and the benchmarks need. This is not part of the API, and changes without notice.
#[doc(hidden)]
pub mod internal {
    pub use crate::animation::Animation;
    pub use crate::clip::{Clip, validate};
    pub use crate::color::Rgb;
    pub use crate::encode::{Encoder, Indexer, Job};
    pub use crate::error::write_error;
    pub use crate::fit::Output;
    pub use crate::graph::windows;
    pub use crate::input::{expand_directories, read_live};
    pub use crate::named::Named;
    pub use crate::overview::{Overview, Shift};
    pub use crate::plan::{Format, Plan, Reduction, Rules, sites};
    pub use crate::printable::printable;
    pub use crate::recording::{Selection, Slicing};
    pub use crate::scene::{Storyboard, heat};
    pub use crate::staging::{Scratch, Staging, abandon_all};
    pub use crate::terminal::{Cell, Depth, History, Painter, Show, Theatre};
    pub use crate::units::{bytes, count, counted, decimal, round_step, seconds};
}
