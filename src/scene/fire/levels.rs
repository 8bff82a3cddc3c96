//! Stacks the boxes: how many rows tall each is, and what it stands on.

use super::{Fire, smoothstep};
use crate::scene::layout::Span;

/// Past the least width, a box grows to full height over this many least widths...
const GROWTH_IN_MIN_WIDTHS: f32 = 1.5;
/// ...plus this part of the area's width.
const GROWTH_IN_AREA: f32 = 0.004;
/// A box with less presence is left out, with all that stands on it.
const LEAST_PRESENCE: f32 = 0.03;

/// Wide rows are thin and narrow ones tall, or the base would be a stack of slabs.
const THINNEST_BODY: f32 = 0.42;
const NARROW_BODY_EXTRA: f32 = 0.75;
/// A box of which this many fill the area gets half of the extra.
const HALF_EXTRA_BOXES: f32 = 3.5;

/// A bare top draws out into a tip, which is taller on a wider box.
const SHORTEST_TIP: f32 = 0.6;
const TIP_PER_WIDTH: f32 = 7.0;
const WIDTH_OF_TALLEST_TIP: f32 = 0.3;

/// A box's place in the fire, in rows.
#[derive(Clone, Copy)]
pub struct Level {
    pub span: Span,
    pub(super) bottom: f32,
    pub top: f32,
    /// How wide its children stand on it, as a part of its own width.
    pub(super) covered: f32,
}

/// A box that is wide enough to draw.
struct Visible {
    span: Span,
    /// An index among the visible boxes.
    parent: Option<usize>,
    presence: f32,
    covered: f32,
}

impl Visible {
    fn carry(&mut self, child: &Span, presence: f32) {
        let middle = self.span.middle();
        let reach = 2.0 * (child.right - middle).max(middle - child.left) / self.span.width();
        self.covered = self.covered.max(reach as f32 * presence);
    }

    fn rows(&self, even_rows: bool) -> f32 {
        let width = self.span.width() as f32;
        let body = if even_rows {
            1.0
        } else {
            THINNEST_BODY + NARROW_BODY_EXTRA / (1.0 + (width * HALF_EXTRA_BOXES).powi(2))
        };
        let bare_tip = SHORTEST_TIP + TIP_PER_WIDTH * width.min(WIDTH_OF_TALLEST_TIP);
        let tip = (1.0 - self.covered).powi(2) * bare_tip;
        self.presence * (body + tip)
    }
}

impl Fire {
    pub fn levels(&self, spans: &[Span]) -> Vec<Level> {
        let boxes = self.visible(spans);
        let mut levels: Vec<Level> = Vec::with_capacity(boxes.len());
        for visible in boxes {
            let bottom = visible.parent.map_or(0.0, |parent| levels[parent].top);
            levels.push(Level {
                span: visible.span,
                bottom,
                top: bottom + visible.rows(self.even_rows),
                covered: visible.covered,
            });
        }
        levels
    }

    fn visible(&self, spans: &[Span]) -> Vec<Visible> {
        let mut boxes: Vec<Visible> = Vec::new();
        let mut path: Vec<usize> = Vec::new();
        for span in spans {
            path.truncate(span.depth);
            let is_orphan = path.len() < span.depth;
            let presence = self.presence(span.width() as f32);
            if is_orphan || presence < LEAST_PRESENCE {
                continue;
            }
            let parent = path.last().copied();
            if let Some(parent) = parent {
                boxes[parent].carry(span, presence);
            }
            path.push(boxes.len());
            boxes.push(Visible {
                span: *span,
                parent,
                presence,
                covered: 0.0,
            });
        }
        boxes
    }

    /// From 0 to 1. Boxes sink away as they narrow, and never pop.
    fn presence(&self, width: f32) -> f32 {
        let area_width = self.area.width as f32;
        let growth = self.min_width * GROWTH_IN_MIN_WIDTHS + area_width * GROWTH_IN_AREA;
        smoothstep((width * area_width - self.min_width) / growth)
    }
}
