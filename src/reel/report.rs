//! What a render tells its caller.

use std::path::PathBuf;

use super::wording::is_told;
use super::{Comparison, Reel};
use crate::analysis::overview::Phase;
use crate::encode::Encoded;
use crate::options::Diff;
use crate::plan::{Medium, Timing, Unused};
use crate::raster::Animation;
use crate::scene;

/// The facts about one written output.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The path that was asked for. Empty after [`Reel::write_to`].
    pub output: PathBuf,
    /// Its size; for a directory, that of all frames.
    pub bytes: u64,
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Frames in the file. A GIF stores identical neighbours as one.
    pub frames: usize,
    /// What made a video: `built-in H.264`, or ffmpeg's `libx264`, `libvpx-vp9` or `libwebp_anim`.
    pub encoder: Option<String>,
    /// Seconds in one loop.
    pub duration: f64,
    /// How many windows the recording was sliced into.
    pub windows: usize,
    /// How many samples were used. Folded stacks can have fractions.
    pub samples: f64,
    /// The largest changes and the caller's own captions, in the order of time.
    pub captions: Vec<Caption>,
    /// In the order of time. A steady program has none, and neither the fire nor a comparison looks for them.
    pub phases: Vec<Phase>,
    /// The figures, if it is of [`Reel::compare`].
    pub comparison: Option<Comparison>,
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
    /// For example `From 5.1 s, formatDate takes 60% of the work, up from 2%.`
    pub text: String,
    /// Seconds from the first sample.
    pub start: f64,
    /// Seconds from the first sample.
    pub end: f64,
    /// The function that changed. The caller's own captions have one if they highlight it.
    pub function: Option<String>,
}

/// How far a render has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Which of the outputs given to [`Reel::save_all`] is being made. Otherwise 0.
    pub output: usize,
    /// Frames so far. It starts again from 0 if a file turns out too large, and is made anew.
    pub done: usize,
    /// Frames to draw for this file.
    pub total: usize,
}

/// What became of one encoding.
pub struct Outcome {
    pub bytes: u64,
    pub reduced: Vec<String>,
    medium: Medium,
    encoded: Encoded,
    timing: Timing,
    /// Without the stops.
    windows: usize,
    pub warnings: Vec<String>,
}

impl Outcome {
    pub fn new(animation: &Animation<'_>, medium: Medium, encoded: Encoded, bytes: u64) -> Self {
        let regular = animation
            .storyboard
            .windows()
            .iter()
            .filter(|window| window.stop.is_none());
        Self {
            bytes,
            reduced: Vec::new(),
            medium,
            encoded,
            timing: animation.timing.clone(),
            windows: if medium.is_still { 1 } else { regular.count() },
            warnings: animation.storyboard.warnings(),
        }
    }
}

impl Reel<'_> {
    pub(super) fn report(&self, output: PathBuf, outcome: Outcome) -> Report {
        let caption = |caption: &scene::Caption| Caption {
            text: caption.whole_text(),
            start: caption.start,
            end: caption.end,
            function: caption
                .function()
                .map(|id| self.profile.functions[id as usize].label.clone()),
        };
        let captions = self
            .words
            .captions
            .iter()
            .filter(|caption| is_told(caption, &self.profile));
        let warnings = [self.warnings.clone(), self.warnings_about(&outcome)].concat();
        let (width, height) = outcome.encoded.size;
        Report {
            output,
            bytes: outcome.bytes,
            width,
            height,
            frames: outcome.encoded.frames,
            encoder: outcome.encoded.encoder.map(String::from),
            duration: if outcome.medium.is_still {
                0.0
            } else {
                outcome.timing.duration()
            },
            windows: outcome.windows,
            samples: self.extent.samples,
            captions: captions.map(caption).collect(),
            phases: match self.profile.pair {
                Some(_) => Vec::new(),
                None => self.profile.public_phases(),
            },
            comparison: self.comparison(),
            alt_text: self.words.alt_text(outcome.medium).to_owned(),
            warnings,
            reduced: outcome.reduced,
        }
    }

    fn warnings_about(&self, outcome: &Outcome) -> Vec<String> {
        let options = &self.brief.options;
        let mut warnings = outcome.warnings.clone();
        let is_one_window = outcome.timing.windows == 1 && !outcome.medium.is_still;
        if is_one_window && matches!(options.view.diff, Some(Diff::First | Diff::Previous)) {
            let warning = "one window has no earlier one for --diff to compare with; \
                           raise --windows, or give --diff FILE";
            warnings.push(warning.into());
        }
        let unused = self.unused(options, outcome.medium);
        warnings.extend(unused.iter().map(Unused::to_string));
        warnings
    }
}
