//! Chooses each box's colour.

use super::source::Source;
use crate::analysis::{FunctionId, NodeId, Origin, Widths};
use crate::common::color::Rgb;
use crate::options::Colors;
use crate::scene::layout::Span;
use crate::scene::{Baseline, Moment, captions, palette};

/// Bars that are coloured by height: how many shades, the root's coolness, and each shade's step.
const HEAT_SHADES: usize = 12;
const ROOT_COOLNESS: f32 = 0.08;
const COOLNESS_STEP: f32 = 0.05;

pub fn plain(source: &Source<'_>, span: &Span, rows: usize) -> Rgb {
    let function = source.profile.function(span.node);
    match source.spec.colors {
        Colors::Fire => {
            let shade = span.depth * HEAT_SHADES / rows;
            palette::heat(Colors::Fire, ROOT_COOLNESS + shade as f32 * COOLNESS_STEP)
        }
        _ if function.origin == Origin::Heading => source.spec.inks.neutral,
        colors => palette::of_function(colors, function),
    }
}

/// The colours that a caption, a search or a difference gives to boxes at one moment.
pub struct Marking<'a> {
    source: &'a Source<'a>,
    captioned: Option<FunctionId>,
    /// The earlier moment that a difference is taken from.
    earlier: Widths,
    /// How wide all the work is drawn.
    whole: f64,
}

impl<'a> Marking<'a> {
    pub fn at(source: &'a Source<'a>, moment: Moment) -> Self {
        let Source { spec, windows, .. } = source;
        let caption = captions::showing(&spec.captions, windows, moment.position);
        let earlier = match spec.baseline {
            Some(Baseline::First) => {
                let first_busy = windows.iter().position(|window| window.width > 0.0);
                source.widths(first_busy.unwrap_or(0) as f64)
            }
            Some(Baseline::Previous) => source.widths((moment.position - 1.0).max(0.0)),
            Some(Baseline::Other) | None => Widths::new(),
        };
        let whole = spec
            .baseline
            .and_then(|_| root_width(&source.widths(moment.position)));
        Self {
            source,
            captioned: caption.and_then(|caption| caption.function),
            earlier,
            whole: whole.unwrap_or(1.0) / moment.view.width,
        }
    }

    pub fn of(&self, span: &Span) -> Option<Rgb> {
        let Source { spec, profile, .. } = self.source;
        if profile.function(span.node).matched {
            return Some(spec.search_color());
        }
        if let Some(baseline) = spec.baseline {
            let share = span.width() / self.whole;
            // After idle time there is nothing to compare with.
            let before = self.share_in(baseline, span.node).unwrap_or(share);
            return Some(palette::of_difference(share - before));
        }
        let function = profile.nodes[span.node as usize].function;
        (self.captioned == Some(function)).then(|| spec.accent())
    }

    fn share_in(&self, baseline: Baseline, node: NodeId) -> Option<f64> {
        if baseline == Baseline::Other {
            return Some(self.source.profile.baseline[node as usize]);
        }
        let whole = root_width(&self.earlier)?;
        let Ok(at) = self.earlier.binary_search_by_key(&node, |&(node, _)| node) else {
            return Some(0.0);
        };
        let (_, width) = self.earlier[at];
        Some(width / whole)
    }
}

fn root_width(widths: &Widths) -> Option<f64> {
    widths.first().map(|&(_, width)| width)
}
