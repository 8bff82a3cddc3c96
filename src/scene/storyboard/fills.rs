//! Chooses each box's colour.

use super::Storyboard;
use crate::analysis::Widths;
use crate::common::color::Rgb;
use crate::options::Colors;
use crate::scene::layout::Span;
use crate::scene::{Baseline, captions, palette};

impl Storyboard<'_> {
    pub(super) fn plain_fill(&self, span: &Span, rows: usize) -> Rgb {
        let function = self.profile.function(span.node);
        match self.spec.colors {
            Colors::Fire => {
                palette::heat(Colors::Fire, 0.08 + (span.depth * 12 / rows) as f32 * 0.05)
            }
            _ if function.layer() == 0 => self.spec.inks.neutral,
            colors => palette::of_function(colors, function),
        }
    }

    /// The colours that a caption, a search or a difference gives to boxes at this position.
    pub(super) fn marking(&self, position: f64) -> impl Fn(&Span) -> Option<Rgb> {
        let captioned = captions::showing(&self.spec.captions, &self.windows, position)
            .and_then(|caption| caption.function);
        let first_busy = self
            .windows
            .iter()
            .position(|window| window.width > 0.0)
            .unwrap_or(0);
        let reference = match self.spec.baseline {
            Some(Baseline::First) => self.widths(first_busy as f64),
            Some(Baseline::Previous) => self.widths((position - 1.0).max(0.0)),
            _ => Widths::new(),
        };
        let total = self
            .spec
            .baseline
            .and_then(|_| self.widths(position).first().map(|root| root.1))
            .unwrap_or(1.0);
        move |span| {
            let earlier = || {
                reference
                    .binary_search_by_key(&span.node, |entry| entry.0)
                    .map_or(0.0, |at| reference[at].1 / reference[0].1)
            };
            let difference = |baseline| match baseline {
                Baseline::Other => span.width() / total - self.profile.baseline[span.node as usize],
                // After idle time there is nothing to compare with.
                _ if reference.is_empty() => 0.0,
                _ => span.width() / total - earlier(),
            };
            if self.profile.function(span.node).matched {
                Some(self.spec.search_color())
            } else if self.spec.baseline.is_none()
                && captioned == Some(self.profile.nodes[span.node as usize].function)
            {
                Some(self.spec.accent())
            } else {
                self.spec
                    .baseline
                    .map(difference)
                    .map(palette::of_difference)
            }
        }
    }
}
