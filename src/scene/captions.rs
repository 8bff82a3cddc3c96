//! What a caption says, and what it points at.

use std::ops::Range;

use super::layout::{self, Span};
use super::moment::View;
use crate::analysis::windows::Window;
use crate::analysis::{FunctionId, Profile, widths_at};

#[derive(Clone, Debug, Default)]
pub struct Caption {
    /// Empty for a beat that only pauses or points.
    pub text: String,
    /// A second sentence, set more quietly. May be empty.
    pub more: String,
    /// Seconds from the first sample.
    pub start: f64,
    pub end: f64,
    /// `None` for words that say nothing of the graph.
    pub claim: Option<Claim>,
    /// The user wrote or reworded it.
    pub is_users: bool,
    /// Whether its box grows to the full width, if the user said.
    pub zoom: Option<bool>,
    /// In seconds, if the user said.
    pub pause: Option<f64>,
}

/// What a caption says of the graph.
#[derive(Clone, Debug)]
pub struct Claim {
    /// The seconds that it is true of.
    pub seconds: Range<f64>,
    /// The functions whose boxes it points at, the busiest first.
    pub functions: Vec<FunctionId>,
    /// Their part of the graph's width.
    pub share: f64,
    /// It is about the whole recording, or the result of a comparison, and comes last.
    pub is_summary: bool,
}

impl Caption {
    pub fn functions(&self) -> &[FunctionId] {
        self.claim.as_ref().map_or(&[], |claim| &claim.functions)
    }

    pub fn function(&self) -> Option<FunctionId> {
        self.functions().first().copied()
    }

    pub fn is_summary(&self) -> bool {
        self.claim.as_ref().is_some_and(|claim| claim.is_summary)
    }

    /// The second at which a clip stops for it.
    pub fn moment(&self) -> f64 {
        match &self.claim {
            Some(claim) if claim.is_summary => f64::INFINITY,
            Some(claim) => claim.seconds.start,
            None => self.start,
        }
    }

    pub fn has_words(&self) -> bool {
        !self.text.is_empty() || !self.more.is_empty()
    }

    pub fn whole_text(&self) -> String {
        [self.text.as_str(), &self.more].join(" ").trim().to_owned()
    }
}

/// How far the camera moves in on a caption's widest box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Framing {
    Whole,
    /// Until this part of the graph is in view.
    Around(f64),
    /// Until the box fills the width.
    Filling,
}

/// Some functions' boxes in one window, but for those that stand on another of them.
pub(super) fn boxes_of(
    profile: &Profile,
    windows: &[Window],
    index: usize,
    functions: &[FunctionId],
) -> Vec<Span> {
    let widths = widths_at(windows, &profile.nodes, index as f64);
    let mut spans = layout::left_aligned(&widths, &profile.nodes);
    let mut reached = 0.0;
    spans.retain(|span| {
        let function = profile.nodes[span.node as usize].function;
        let is_outermost = span.middle() > reached && functions.contains(&function);
        if is_outermost {
            reached = span.right;
        }
        is_outermost
    });
    spans
}

/// The view of the functions' widest box in a window.
pub fn close_up(
    profile: &Profile,
    windows: &[Window],
    index: usize,
    functions: &[FunctionId],
    framing: Framing,
) -> View {
    let boxes = boxes_of(profile, windows, index, functions);
    let widest = boxes.iter().max_by(|a, b| a.width().total_cmp(&b.width()));
    match (widest, framing) {
        (Some(widest), Framing::Around(width)) => View {
            left: (widest.middle() - width / 2.0).clamp(0.0, 1.0 - width),
            width,
        },
        (Some(widest), Framing::Filling) => View {
            left: widest.left,
            width: widest.width(),
        },
        (None, _) | (_, Framing::Whole) => View::WHOLE,
    }
}
