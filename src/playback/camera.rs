//! Which part of the graph's width is in view: all of it, or a close-up of a caption's box.

use crate::analysis::layout::{self, Span};
use crate::analysis::windows::Window;
use crate::analysis::{NodeId, Profile, widths_at};

/// The part of the graph's width that fills its area.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub left: f64,
    pub width: f64,
    /// Up to this many rows at the bottom shrink, to make room for the callees of a box that fills the width.
    pub sunk: f64,
    /// The rows up to the highest of those callees that is wide enough for a label.
    pub reach: f64,
}

impl View {
    pub const WHOLE: Self = Self {
        left: 0.0,
        width: 1.0,
        sunk: 0.0,
        reach: 0.0,
    };

    /// The box's own caller keeps its height, and the root has no row.
    fn filled_by(span: &Span, all: &[Span]) -> Self {
        /// The part of the width that a label needs.
        const LABELLED: f64 = 0.05;
        let is_callee = |other: &&Span| {
            (span.left..span.right).contains(&other.middle())
                && other.width() >= LABELLED * span.width()
        };
        let reach = all.iter().filter(is_callee).map(|other| other.depth).max();
        Self {
            left: span.left,
            width: span.width(),
            sunk: span.depth.saturating_sub(2) as f64,
            reach: reach.unwrap_or(span.depth) as f64,
        }
    }

    /// The view in which a graph of this width, at the left, can be read. It is this one if that will do.
    /// The factor is a whole number, so that the tag can say "magnified ×3".
    pub fn fitted_to(self, width: f64) -> Self {
        /// With less of the view than this, a graph is magnified.
        const LEAST_FILL: f64 = 0.5;
        if width == 0.0 || (LEAST_FILL..=1.0).contains(&(width / self.width)) {
            return self;
        }
        Self {
            width: 1.0 / (1.0 / width).floor(),
            ..Self::WHOLE
        }
    }

    pub fn towards(self, other: Self, amount: f64) -> Self {
        Self {
            left: self.left + (other.left - self.left) * amount,
            width: self.width + (other.width - self.width) * amount,
            sunk: self.sunk + (other.sunk - self.sunk) * amount,
            reach: self.reach + (other.reach - self.reach) * amount,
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

/// Finds the views of a clip's windows.
#[derive(Clone, Copy)]
pub struct Camera<'a> {
    pub profile: &'a Profile,
    pub windows: &'a [Window],
}

impl Camera<'_> {
    fn spans(self, window: usize) -> Vec<Span> {
        let widths = widths_at(self.windows, &self.profile.nodes, window as f64);
        layout::left_aligned(&widths, &self.profile.nodes)
    }

    /// The places of these boxes in one window.
    pub fn spans_of(self, window: usize, boxes: &[NodeId]) -> Vec<Span> {
        let mut spans = self.spans(window);
        spans.retain(|span| boxes.binary_search(&span.node).is_ok());
        spans
    }

    /// The view of the widest of these boxes.
    pub fn close_up(self, window: usize, boxes: &[NodeId], framing: Framing) -> View {
        let spans = self.spans_of(window, boxes);
        let widest = spans.iter().max_by(|a, b| a.width().total_cmp(&b.width()));
        match (widest, framing) {
            (Some(widest), Framing::Around(width)) => View {
                left: (widest.middle() - width / 2.0).clamp(0.0, 1.0 - width),
                width,
                ..View::WHOLE
            },
            (Some(widest), Framing::Filling) => View::filled_by(widest, &self.spans(window)),
            (None, _) | (_, Framing::Whole) => View::WHOLE,
        }
    }

    /// Where the camera turns on its way between two branches: at the innermost box that holds both.
    /// `None` if one view is within the other.
    pub fn turning_point(self, window: usize, from: View, to: View) -> Option<View> {
        let [first, last] = [from, to].map(|view| view.left + view.width / 2.0);
        let holds = |left: f64, right: f64, middle: f64| left < middle && middle < right;
        if holds(from.left, from.left + from.width, last)
            || holds(to.left, to.left + to.width, first)
        {
            return None;
        }
        let spans = self.spans(window);
        let common = spans.iter().rfind(|span| {
            [first, last]
                .iter()
                .all(|&middle| holds(span.left, span.right, middle))
        });
        Some(common.map_or(View::WHOLE, |span| View::filled_by(span, &spans)))
    }
}
