//! Stacks the boxes: how much of a row each has grown to, and what stands on it.

use std::ops::Range;

use super::blaze::Blaze;
use crate::analysis::layout::Span;
use crate::common::smoothstep::smoothstep;

/// A box grows from nothing to full height as it gets this many minimum widths past the minimum.
const GROWTH_IN_MIN_WIDTHS: f32 = 0.6;
/// A box with less presence is left out, with all that stands on it.
const LEAST_PRESENCE: f32 = 0.05;
/// The minimum width swells by up to this factor, in waves across the fire. So the narrow tops of
/// towers sink and rise like flames, and no box is drawn that the samples do not have.
const BREATH: f32 = 2.2;
const BREATH_HERTZ: f32 = 1.1;
const BREATHS_ACROSS: f32 = 4.3;

/// A box's vertical extent, in rows above the top of the root.
pub struct Level {
    pub span: Span,
    pub presence: f32,
    pub bottom: f32,
    pub top: f32,
    /// The callees that stand on this box.
    pub covers: Vec<Cover>,
}

pub struct Cover {
    pub across: Range<f64>,
    /// The callee's presence, from 0 to 1.
    pub presence: f32,
}

/// The levels of the boxes that are wide enough to draw. `spans` must be in depth-first order.
pub fn stack(blaze: &Blaze<'_>, spans: &[Span]) -> Vec<Level> {
    let mut levels: Vec<Level> = Vec::new();
    let mut path: Vec<usize> = Vec::new();
    for span in spans {
        path.truncate(span.depth);
        if path.len() < span.depth {
            continue;
        }
        let presence = presence(blaze, span);
        if presence < LEAST_PRESENCE {
            continue;
        }
        let mut rows = 0.0..0.0;
        if let Some(parent) = path.last().map(|&parent| &mut levels[parent]) {
            let across = span.left..span.right;
            parent.covers.push(Cover { across, presence });
            rows = parent.top..parent.top + presence * body(blaze, span);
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

/// The fraction of a row that a box takes. Without labels, boxes that span most of the fire are
/// made thin, so that the fire's base is not a stack of slabs.
fn body(blaze: &Blaze<'_>, span: &Span) -> f32 {
    const THINNEST: f32 = 0.45;
    const FROM_PART: f32 = 0.55;
    if blaze.fire.has_labels {
        return 1.0;
    }
    let part = span.width() as f32 / blaze.width;
    1.0 - (1.0 - THINNEST) * smoothstep(FROM_PART, 1.0, part)
}

/// How far a box has grown in, from 0 to 1, so that narrowing boxes sink away and never pop.
fn presence(blaze: &Blaze<'_>, span: &Span) -> f32 {
    let fire = blaze.fire;
    let pixels = span.width() as f32 * fire.area.width as f32;
    let least = fire.min_width.max(f32::MIN_POSITIVE);
    if pixels < least {
        return 0.0;
    }
    let breath = blaze.wave(BREATH_HERTZ, span.middle() as f32 * BREATHS_ACROSS);
    // In `f64`, so that every system rounds it alike.
    let least = least * f64::from(BREATH).powf(breath.midpoint(1.0).into()) as f32;
    smoothstep(0.0, GROWTH_IN_MIN_WIDTHS, pixels / least - 1.0)
}
