//! The one thing that there is to say of a recording.

use crate::analysis::findings::FindingKind;
use crate::analysis::path;
use crate::captions::Sentences;

/// The shape of a run, and where its cost goes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// The shape of the run.
    pub kind: FindingKind,
    /// The finding as one sentence, which is the blog style's default title.
    pub headline: String,
    /// The subject: a function, a file, a package or an activity such as `garbage collector`. A
    /// generic name is followed by its file, as in `run (jobs.py)`. A change of load has no subject.
    pub function: Option<String>,
    /// The call, file or package beneath the subject that explains most of its cost. A library's
    /// function is followed by its package, as in `Logger.debug (logback)`.
    pub detail: Option<String>,
    /// When an incident or a change of load begins, in seconds from the first sample. In a series of
    /// profiles, each counts as a second.
    pub start: Option<f64>,
    /// Up to four steps from the subject towards the cost, the outermost first. For a change of load,
    /// where the cost goes over the whole range.
    pub path: Vec<Step>,
}

/// A function on the way to the cost, beneath the step before it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// Named as [`Finding::function`] is.
    pub function: String,
    /// With its callees, from 0 to 1, and of the same whole as the headline's number.
    pub share: f64,
    /// The name of its source file, if the recording has that.
    pub file: Option<String>,
    /// The line of its definition, if the recording has that.
    pub line: Option<u32>,
}

impl Finding {
    /// `None` for a comparison.
    pub(super) fn new(sentences: &Sentences<'_>) -> Option<Self> {
        let profile = sentences.profile;
        let story = profile.findings.story()?;
        let kind = story.finding.kind();
        let named = story.path.as_ref().filter(|_| kind != FindingKind::Load);
        let whole = 1.0 - story.waiting_beside().unwrap_or(0.0);
        let step = |step: &path::Step| {
            let (file, line) = profile.functions[step.function as usize]
                .place
                .clone()
                .unzip();
            Step {
                function: profile.title(step.function),
                share: step.share / whole,
                file,
                line: line.flatten(),
            }
        };
        let detail = named.and_then(|path| path.detail(&profile.functions));
        Some(Self {
            kind,
            headline: sentences.headline(),
            function: named.map(|path| profile.title(path.subject().function)),
            detail: detail.map(|detail| profile.detail_title(detail.function)),
            start: story.finding.start(),
            path: story
                .path
                .iter()
                .flat_map(|path| &path.steps)
                .map(step)
                .collect(),
        })
    }
}
