//! What a render tells its caller.

use std::path::PathBuf;

/// The facts about one written output.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The path that was asked for.
    pub output: PathBuf,
    /// Its size; for a directory, that of all frames.
    pub bytes: u64,
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Frames in the file. A GIF stores identical neighbours as one.
    pub frames: usize,
    /// Seconds in one loop.
    pub duration: f64,
    /// How many windows the recording was sliced into.
    pub windows: usize,
    /// How many samples were used. Folded stacks can have fractions.
    pub samples: f64,
    /// The largest changes and the caller's own captions, in the order of time.
    pub captions: Vec<Caption>,
    /// A description for people who cannot see the picture.
    pub alt_text: String,
    /// What was given up to meet a limit.
    pub reduced: Vec<String>,
    /// What the caller should know about the recording or the picture.
    pub warnings: Vec<String>,
}

/// A line of text about one stretch of the recording.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Caption {
    /// For example `dedupeScan 0% → 36%`.
    pub text: String,
    /// Seconds from the first sample.
    pub start: f64,
    /// Seconds from the first sample.
    pub end: f64,
    /// The function that changed. The caller's own captions have none.
    pub function: Option<String>,
}
