//! What a render tells its caller.

use std::ops::Range;
use std::path::PathBuf;

use super::{Finding, Phase, Reel};
use crate::analysis::{Cause, Verdict};
use crate::captions::{self, ComparisonSentences, Sentences};
use crate::common::units;
use crate::output::Written;
use crate::recording::Measure;
use crate::recording::versions::{AFTER, BEFORE, relative_change};
use crate::settings::Settings;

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
    /// Frames in the file. A GIF, an MP4 or a WebM stores a pause as one.
    pub frames: usize,
    /// What made a video: `built-in H.264`, or ffmpeg's `libx264`, `libvpx-vp9` or `libwebp_anim`.
    pub encoder: Option<String>,
    /// Seconds in one loop.
    pub duration: f64,
    /// How many windows the recording was sliced into.
    pub windows: usize,
    /// How many samples were used. Folded stacks can have fractions.
    pub samples: f64,
    /// What it was made from, in words: `937 samples`, `15.0 s of CPU time` or `6 runs`.
    pub source: String,
    /// What the samples measure. A comparison has its figures in `comparison` instead.
    pub measure: Option<Measure>,
    /// The shape of the run, and where its cost goes. A comparison has none.
    pub finding: Option<Finding>,
    /// The stages or the incidents, and the caller's own captions, in the order of time.
    pub captions: Vec<Caption>,
    /// In the order of time. A steady program has none, and neither the fire nor a comparison looks for them.
    pub phases: Vec<Phase>,
    /// The figures, if it is of [`Reel::compare`].
    pub comparison: Option<Comparison>,
    /// The opening in the background picture that the fire stands in: left, top, width and height, in
    /// the picture's own pixels.
    pub hearth: Option<[u32; 4]>,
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
    /// For example `From 5.1 s, formatDate takes 60% of CPU time, up from 2%.`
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

/// The figures of [`Reel::compare`]. All but `versions` compare the first version with the last.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// All the work of the first recording, in `unit`.
    pub before: f64,
    /// That of the second.
    pub after: f64,
    /// `seconds`, `samples`, `bytes` or an event's name. For rates, `cores` or one of those and `/s`.
    pub unit: String,
    /// −0.38 for 38% less. Infinite if there was no work before.
    pub change: f64,
    /// Whether there is less work, more, the same, or no telling.
    pub verdict: Verdict,
    /// The verdict as one sentence, which is the default title.
    pub headline: String,
    /// How many runs there were before, and after. The figures are their means.
    pub runs: [usize; 2],
    /// The 95% interval of `change`, if both sides have several runs.
    pub interval: Option<Range<f64>>,
    /// Whether sampling alone could have made the difference.
    pub is_within_noise: bool,
    /// Those whose work differs, the one that explains most first. Empty unless the verdict is less
    /// or more, or work has clearly moved between functions.
    pub functions: Vec<ComparedFunction>,
    /// Two or more, the oldest first.
    pub versions: Vec<ComparedVersion>,
}

/// One version of a comparison, and how it differs from the one before. For the first, those fields are `None`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ComparedVersion {
    /// As the picture calls it.
    pub name: String,
    /// How many runs it has.
    pub runs: usize,
    /// All the work of its mean run, in the comparison's unit.
    pub total: f64,
    /// As [`Comparison::change`].
    pub change: Option<f64>,
    /// As [`Comparison::verdict`].
    pub verdict: Option<Verdict>,
    /// As [`Comparison::functions`].
    pub functions: Option<Vec<ComparedFunction>>,
}

/// A function whose work differs between two versions.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ComparedFunction {
    /// As a box is labelled.
    pub function: String,
    /// Its work with its callees, in the comparison's unit.
    pub before: f64,
    /// As `before`.
    pub after: f64,
    /// The call, file or package beneath it that has most of its work, as in [`Finding::detail`].
    pub detail: Option<String>,
    /// The 95% interval of its relative change, if both sides have several runs in which it ran.
    pub interval: Option<Range<f64>>,
}

impl Reel<'_> {
    /// The figures, if it was made by [`compare`](Self::compare).
    pub fn comparison(&self) -> Option<Comparison> {
        let sentences = ComparisonSentences::of(&self.profile)?;
        let difference = &sentences.comparison.whole;
        let pair = &difference.pair;
        let function = |cause: &Cause| ComparedFunction {
            function: self.profile.label(cause.function),
            before: cause.amounts[BEFORE],
            after: cause.amounts[AFTER],
            detail: cause.detail.map(|id| self.profile.detail_title(id)),
            interval: cause.interval.clone(),
        };
        let version = |(index, name): (usize, &String)| {
            let step = sentences.step_to(index).map(|step| step.difference);
            let side = sentences.versions.sides[index];
            ComparedVersion {
                name: name.clone(),
                runs: side.runs,
                total: side.amount,
                change: step.map(|step| relative_change(step.pair.amounts())),
                verdict: step.map(|step| step.verdict),
                functions: step.map(|step| step.causes.iter().map(function).collect()),
            }
        };
        let names = &self.settings.mode.contrast()?.names;
        let [before, after] = pair.amounts();
        Some(Comparison {
            before,
            after,
            unit: pair.unit.name(),
            change: relative_change([before, after]),
            verdict: difference.verdict,
            headline: sentences.headline(),
            runs: pair.runs(),
            interval: pair.interval(),
            is_within_noise: pair.is_within_noise(),
            functions: difference.causes.iter().map(function).collect(),
            versions: names.iter().enumerate().map(version).collect(),
        })
    }

    /// Its warnings lack those about unused options, which depend on the other outputs.
    pub(super) fn report(&self, settings: &Settings, written: Written) -> Report {
        let caption = |caption: &captions::Caption| Caption {
            text: caption.whole_text(),
            start: caption.start,
            end: caption.end,
            function: caption.function().map(|id| self.profile.label(id)),
        };
        let captions = self.captions.list.iter();
        let captions = captions.filter(|caption| caption.is_reported(settings));
        let (width, height) = written.encoded.size;
        let (source, measure) = match self.profile.versions() {
            Some(versions) => {
                let runs: usize = versions.sides.iter().map(|side| side.runs).sum();
                (units::counted(runs as f64, "run"), None)
            }
            None => (self.selection.size_in_words(), Some(self.profile.measure)),
        };
        Report {
            output: PathBuf::new(),
            bytes: written.bytes,
            width,
            height,
            frames: written.encoded.frames,
            encoder: written.encoded.encoder.map(String::from),
            duration: written.duration,
            windows: written.windows,
            samples: self.selection.recorded_count(),
            source,
            measure,
            finding: Finding::new(&Sentences {
                selection: &self.selection,
                profile: &self.profile,
            }),
            captions: captions.map(caption).collect(),
            phases: Phase::all(&self.profile),
            comparison: self.comparison(),
            hearth: self.background.hearth(&settings.picture),
            alt_text: self.captions.alt_text(settings.is_still),
            warnings: [self.warnings.clone(), written.warnings].concat(),
            reduced: written.reduced,
        }
    }
}
