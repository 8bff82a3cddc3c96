//! Which part of the graph's width is in view: all of it, or a close-up of a caption's box.

use crate::analysis::layout::{self, Span};
use crate::analysis::windows::Window;
use crate::analysis::{FunctionId, Profile, widths_at};

/// The part of the graph's width that fills its area.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub left: f64,
    pub width: f64,
}

impl View {
    pub const WHOLE: Self = Self {
        left: 0.0,
        width: 1.0,
    };

    pub fn towards(self, other: Self, amount: f64) -> Self {
        Self {
            left: self.left + (other.left - self.left) * amount,
            width: self.width + (other.width - self.width) * amount,
        }
    }

    /// Magnifies the spans, and drops those that are out of sight.
    pub fn apply(self, spans: &mut Vec<Span>) {
        if self == Self::WHOLE {
            return;
        }
        let across = |x: f64| ((x - self.left) / self.width).clamp(0.0, 1.0);
        for span in spans.iter_mut() {
            span.left = across(span.left);
            span.right = across(span.right);
        }
        spans.retain(|span| span.width() > 0.0);
    }
}

/// How far the camera moves in on a caption's widest box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Framing {
    Whole,
    /// Centred on the box, with this fraction of the graph's width in view.
    Around(f64),
    /// Until the box fills the width.
    Filling,
}

/// The boxes of `functions` in one window, without those nested in another of these boxes.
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
