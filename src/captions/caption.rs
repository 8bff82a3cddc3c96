//! What a caption says, and what it points at.

use std::ops::Range;

use crate::analysis::{FunctionId, NodeId, Profile};

/// A comparison of totals has no clock, so each version's graph counts as one second.
pub fn seconds_of_version(version: usize) -> Range<f64> {
    version as f64..(version + 1) as f64
}

#[derive(Clone, Debug, Default)]
pub struct Caption {
    /// Empty for a beat that only pauses or points.
    pub text: String,
    /// A second sentence, drawn less prominently. May be empty.
    pub detail: String,
    /// What a picture says in place of both, beside the box, while its automatic title says the rest.
    /// May be empty. `None` if the title does not cover it.
    pub note: Option<String>,
    /// Seconds from the first sample.
    pub start: f64,
    pub end: f64,
    /// `None` for words that say nothing of the graph.
    pub claim: Option<Claim>,
    /// The user wrote or reworded it.
    pub is_users: bool,
    /// Which of the user's beats it comes from.
    pub beat: Option<usize>,
    /// Whether to zoom its box to the full width. `None` unless the user chose.
    pub zoom: Option<bool>,
    /// How many seconds the clip pauses for it. `None` unless the user chose.
    pub pause: Option<f64>,
}

/// What a caption says of the graph.
#[derive(Clone, Debug, Default)]
pub struct Claim {
    /// The time range over which the caption's figure holds.
    pub seconds: Range<f64>,
    /// The functions whose boxes it points at, the busiest first.
    pub functions: Vec<FunctionId>,
    /// The fraction of the graph's width that those functions take.
    pub share: f64,
    /// It is about the whole recording, or the result of a comparison, and comes last.
    pub is_summary: bool,
    /// It is a step of a tour, which comes just before the summary.
    pub is_step: bool,
    /// Its boxes stay marked until the next caption, while they change.
    pub lingers: bool,
    /// Its boxes are only those beneath one of each of these sets of functions, the outermost first.
    pub under: Vec<Vec<FunctionId>>,
    /// Those boxes, in order. None is inside another.
    pub boxes: Vec<NodeId>,
}

impl Claim {
    /// Sets `boxes`.
    pub(super) fn find_boxes(&mut self, profile: &Profile) {
        let route: Vec<&[FunctionId]> = self
            .under
            .iter()
            .chain([&self.functions])
            .map(Vec::as_slice)
            .collect();
        self.boxes = profile.boxes_at_end_of(&route);
    }
}

impl Caption {
    pub fn functions(&self) -> &[FunctionId] {
        self.claim.as_ref().map_or(&[], |claim| &claim.functions)
    }

    pub fn function(&self) -> Option<FunctionId> {
        self.functions().first().copied()
    }

    pub fn boxes(&self) -> &[NodeId] {
        self.claim.as_ref().map_or(&[], |claim| &claim.boxes)
    }

    pub fn is_step(&self) -> bool {
        self.claim.as_ref().is_some_and(|claim| claim.is_step)
    }

    pub fn lingers(&self) -> bool {
        self.claim.as_ref().is_some_and(|claim| claim.lingers)
    }

    pub fn is_summary(&self) -> bool {
        self.claim.as_ref().is_some_and(|claim| claim.is_summary)
    }

    /// The second of the recording at which a clip pauses for it. A step comes after all time, and
    /// the summary after that.
    pub fn moment(&self) -> f64 {
        match &self.claim {
            Some(claim) if claim.is_summary => f64::INFINITY,
            Some(claim) if claim.is_step => f64::MAX,
            Some(claim) => claim.seconds.start,
            None => self.start,
        }
    }

    pub fn without_words(&self) -> Self {
        Self {
            text: String::new(),
            detail: String::new(),
            note: None,
            is_users: false,
            ..self.clone()
        }
    }

    pub fn has_words(&self) -> bool {
        !self.text.is_empty() || !self.detail.is_empty()
    }

    pub fn whole_text(&self) -> String {
        [self.text.as_str(), &self.detail]
            .join(" ")
            .trim()
            .to_owned()
    }
}
