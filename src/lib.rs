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
//! A [`Reel`] does the same in two steps, and can write to memory, give frames, show progress and
//! be cancelled. [`Reel::compare`] shows what a change did, and a [`Config`] stores a render.
//! [`Recording::overview`] and [`Recording::fold`] draw nothing.
//!
//! The library prints nothing. It works on rayon's current thread pool, and gives the same bytes on
//! any number of threads.
//!
//! # Other programs
//! `ffmpeg` is run for MP4, WebM and WebP, and `perf script` to read a perf.data that cannot be
//! unwound here. Both are looked for on `PATH`. Each call that can run one says so.
//!
//! # In a browser
//! The library builds for `wasm32-unknown-unknown`, with clang for zstd. There it has no files:
//! use [`Recording::from_readers`] and [`Reel::write_to`]. It refuses a perf.data.
//!
//! # Features
//! `cli`, which is on by default, builds the `flamereel` command. A library user can turn it off.
//! `h264`, also on by default, writes MP4 where there is no `ffmpeg` with x264.

#![deny(missing_docs)]

mod analysis;
mod captions;
mod common;
mod config;
mod encode;
mod error;
mod input;
mod limits;
mod options;
mod output;
mod playback;
mod raster;
mod recording;
mod reel;
mod scene;
mod settings;
#[doc(hidden)]
pub mod terminal;

use std::path::Path;

pub use analysis::Verdict;
pub use analysis::findings::FindingKind;
pub use config::{Config, Job, Key, Message, Part};
pub use error::Error;
pub use input::{InputFormat, ReadOptions};
pub use options::{
    At, Background, Beat, Colors, CompareOptions, Diff, FrameOptions, Hearth, Layout, Loop,
    MaxSize, MotionOptions, Options, PictureOptions, Scale, Style, Target, Theme, Transition,
    Version, ViewOptions, WindowOptions,
};
pub use recording::versions::Per;
pub use recording::{
    Folded, Group, Measure, MeasureName, MeasureUnit, Recording, SampleOptions, Weight,
};
pub use reel::{
    Caption, Change, ChangeKind, ComparedFunction, ComparedVersion, Comparison, Finding, Frame,
    Frames, FreezeFrame, FunctionBox, HotFunction, Output, Overview, Phase, Progress, Reel, Report,
    SampleCount, Step,
};
pub use settings::Format;

/// Renders `recording` to `output`, as [`Reel::new`] and [`Reel::save`] do.
///
/// The extension picks the [`Format`], and a final `/` a directory of frames. For MP4, WebM and
/// WebP this runs `ffmpeg`.
///
/// # Errors
/// If the options are invalid, no sample is left, the size limit cannot be met, or the output
/// cannot be written or would replace an input. An earlier file at `output` is then untouched.
pub fn render(
    recording: &Recording,
    options: &Options,
    output: impl AsRef<Path>,
) -> Result<Report, Error> {
    options.validate()?;
    let output = Output::new(output, options)?;
    let mut reports = Reel::new(recording, options)?.save_all(&[output])?;
    Ok(reports.remove(0))
}

/// For the command, whose temporary files a signal must remove with the library's.
#[doc(hidden)]
pub use common::scratch::Scratch;
/// For the command, whose `record` keeps true names in its file.
#[doc(hidden)]
pub use input::{export_perf_data, name_originals};
