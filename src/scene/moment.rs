//! When a scene is, and which part of the graph it shows.

use super::layout::Span;

#[derive(Clone, Copy, Debug)]
pub struct Moment {
    /// In windows: 2.5 is halfway from the third to the fourth.
    pub position: f64,
    /// From the start of the clip.
    pub seconds: f64,
    pub view: View,
}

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
    pub(super) fn apply(self, spans: &mut Vec<Span>) {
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
