//! The blog style's boxes: snapped to pixels, and steadied against the scene before.

use foldhash::HashMap;

use super::Rect;
use super::labels::{Label, Labeller};
use super::layout::Span;
use crate::analysis::NodeId;
use crate::common::color::Rgb;

/// Kept for every scene of a clip, so it is small.
#[derive(Clone, Copy, Debug)]
pub struct Bar {
    pub node: NodeId,
    pub id: u32,
    pub row: u16,
    /// Pixels from the graph's left edge. The gap to the next box is inside these.
    pub left: i16,
    pub right: i16,
    pub fill: Rgb,
    /// Its callees are above the last row.
    pub is_cut: bool,
    pub label: Option<Label>,
}

/// The rows of a whole clip.
#[derive(Clone, Copy, Debug)]
pub struct Rows {
    pub area: Rect,
    pub height: i32,
    pub count: usize,
    pub inverted: bool,
    /// The pixels between two rows.
    pub gap: i32,
    /// No pixel is left between neighbours either.
    pub is_seamless: bool,
}

impl Rows {
    /// The height of the mark on a box that is cut off.
    pub const CUT_MARK: i32 = 6;

    /// A strip of `bar`'s width, `from` pixels away from the base line.
    pub fn strip(&self, bar: &Bar, from: i32, height: i32) -> Rect {
        let width = i32::from(bar.right - bar.left);
        let y = if self.inverted {
            self.area.y + from
        } else {
            self.area.bottom() - from - height
        };
        Rect::new(
            self.area.x + i32::from(bar.left),
            y,
            width - i32::from(width > 1 && !self.is_seamless),
            height,
        )
    }

    pub fn rect(&self, bar: &Bar) -> Rect {
        self.strip(
            bar,
            i32::from(bar.row) * self.height,
            self.height - self.gap,
        )
    }
}

pub struct Settler<'a> {
    pub rows: Rows,
    pub min_width: f64,
    /// An edge moves only when it is more than this many pixels off.
    pub damping: f64,
    pub labeller: Option<Labeller<'a>>,
    pub previous: HashMap<u32, Bar>,
}

/// The true and the drawn position of one edge.
#[derive(Clone, Copy)]
struct Edge {
    exact: f64,
    drawn: i16,
}

impl Edge {
    fn is_at(self, exact: f64) -> bool {
        (self.exact - exact).abs() < 0.5
    }
}

impl Settler<'_> {
    /// The next scene's boxes. Edges that are one in truth are drawn as one, and no child passes its parent.
    pub fn settle(&mut self, spans: &[Span], fill: impl Fn(&Span) -> Rgb) -> Vec<Bar> {
        let scale = f64::from(self.rows.area.width);
        let mut bars: Vec<Bar> = Vec::new();
        // For each open row: the last edge drawn in it, and the right edge of the box under it.
        let mut bounds = vec![(
            Edge {
                exact: 0.0,
                drawn: 0,
            },
            Edge {
                exact: scale,
                drawn: scale as i16,
            },
        )];
        for span in spans {
            bounds.truncate(span.depth + 1);
            let Some(&(floor, ceiling)) = bounds.get(span.depth) else {
                continue;
            };
            let before = self.previous.get(&span.id);
            // A box that is showing gets some grace, or those near the minimum would blink.
            let least = if before.is_some() && self.damping > 0.0 {
                self.min_width * 0.8
            } else {
                self.min_width
            };
            if span.width() * scale < least {
                continue;
            }
            let edge = |exact: f64, was: Option<i16>| {
                let steady = was.filter(|&was| (f64::from(was) - exact).abs() <= self.damping);
                let shared = [floor, ceiling]
                    .into_iter()
                    .find(|edge| edge.is_at(exact))
                    .map(|edge| edge.drawn);
                Edge {
                    exact,
                    drawn: shared
                        .or(steady)
                        .unwrap_or(exact.round() as i16)
                        .clamp(floor.drawn, ceiling.drawn),
                }
            };
            let (left, right) = (
                edge(span.left * scale, before.map(|bar| bar.left)),
                edge(span.right * scale, before.map(|bar| bar.right)),
            );
            if right.drawn <= left.drawn {
                continue;
            }
            if span.depth >= self.rows.count {
                bars.last_mut()
                    .into_iter()
                    .for_each(|parent| parent.is_cut = true);
                continue;
            }
            bounds[span.depth].0 = right;
            bounds.push((left, right));
            let (left, right) = (left.drawn, right.drawn);
            let label = self.labeller.as_mut().and_then(|labeller| {
                labeller.place(span.node, left, right, before.and_then(|bar| bar.label))
            });
            bars.push(Bar {
                node: span.node,
                id: span.id,
                row: span.depth as u16,
                left,
                right,
                fill: fill(span),
                is_cut: false,
                label,
            });
        }
        self.previous.clear();
        self.previous.extend(bars.iter().map(|bar| (bar.id, *bar)));
        bars.shrink_to_fit();
        bars
    }
}
