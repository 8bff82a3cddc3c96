//! The one thing that there is to say of a recording.

use crate::analysis::findings::FindingKind;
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
}

impl Finding {
    /// `None` for a comparison.
    pub(super) fn new(sentences: &Sentences<'_>) -> Option<Self> {
        let profile = sentences.profile;
        let finding = profile.findings.finding.as_ref()?;
        let incident = finding.incidents.first();
        let cost = incident.map_or(finding.subject.as_ref(), |incident| incident.cost.as_ref());
        Some(Self {
            kind: finding.kind,
            headline: sentences.headline(),
            function: cost.map(|cost| profile.title(cost.function)),
            detail: cost
                .and_then(|cost| cost.detail)
                .map(|detail| profile.detail_title(detail.function)),
            start: finding.start(),
        })
    }
}
