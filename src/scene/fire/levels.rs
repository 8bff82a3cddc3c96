//! Stacks the boxes: how much of a row each has grown to, and what stands on it.

use std::ops::Range;

use super::moment::Moment;
use super::smoothstep;
use crate::analysis::layout::Span;

/// Past the least width, a box grows to full height over this many least widths.
const GROWTH_IN_MIN_WIDTHS: f32 = 0.6;
/// A box with less presence is left out, with all that stands on it.
const LEAST_PRESENCE: f32 = 0.05;
/// The least width swells by up to this factor, in waves across the fire. So the narrow tops of
/// towers sink and rise like flames, and no box is drawn that the samples do not have.
const BREATH: f32 = 2.2;
const BREATH_HERTZ: f32 = 1.1;
const BREATHS_ACROSS: f32 = 4.3;

/// A box's place in the fire, in rows above the root's.
pub struct Level {
    pub span: Span,
    pub presence: f32,
    pub bottom: f32,
    pub top: f32,
    /// What stands on it.
    pub covers: Vec<Cover>,
}

pub struct Cover {
    pub across: Range<f64>,
    /// From 0 to 1.
    pub presence: f32,
}

/// The boxes that are wide enough to draw.
pub fn stack(moment: &Moment<'_>, spans: &[Span]) -> Vec<Level> {
    let mut levels: Vec<Level> = Vec::new();
    let mut path: Vec<usize> = Vec::new();
    for span in spans {
        path.truncate(span.depth);
        if path.len() < span.depth {
            continue;
        }
        let presence = presence(moment, span);
        if presence < LEAST_PRESENCE {
            continue;
        }
        let mut rows = 0.0..0.0;
        if let Some(parent) = path.last().map(|&parent| &mut levels[parent]) {
            let across = span.left..span.right;
            parent.covers.push(Cover { across, presence });
            rows = parent.top..parent.top + presence * body(moment, span);
        }
        path.push(levels.len());
        levels.push(Level {
            span: *span,
            presence,
            bottom: rows.start,
            top: rows.end,
            covers: Vec::new(),
        });
    }
    levels
}

/// How much of a row a box takes. Those that span most of the fire are thin, unless they have
/// labels, or its base would be a stack of slabs.
fn body(moment: &Moment<'_>, span: &Span) -> f32 {
    const THINNEST: f32 = 0.45;
    const FROM_PART: f32 = 0.55;
    if moment.fire.has_labels {
        return 1.0;
    }
    let part = span.width() as f32 / moment.width;
    1.0 - (1.0 - THINNEST) * smoothstep((part - FROM_PART) / (1.0 - FROM_PART))
}

/// From 0 to 1. Boxes sink away as they narrow, and never pop.
fn presence(moment: &Moment<'_>, span: &Span) -> f32 {
    let fire = moment.fire;
    let pixels = span.width() as f32 * fire.area.width as f32;
    let least = fire.min_width.max(f32::MIN_POSITIVE);
    if pixels < least {
        return 0.0;
    }
    let breath = moment.wave(BREATH_HERTZ, span.middle() as f32 * BREATHS_ACROSS);
    let least = least * BREATH.powf(breath.midpoint(1.0));
    smoothstep((pixels / least - 1.0) / GROWTH_IN_MIN_WIDTHS)
}
