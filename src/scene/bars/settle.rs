//! Snaps boxes to pixels, and steadies them against the scene before.

use foldhash::HashMap;

use super::{Bar, Rows};
use crate::common::color::Rgb;
use crate::scene::labels::Labeller;
use crate::scene::layout::Span;

/// A box that is showing stays down to this part of the minimum, or those near it would blink.
const GRACE: f64 = 0.8;

pub struct Settler<'a> {
    rows: Rows,
    min_width: f64,
    /// An edge moves only when it is more than this many pixels off.
    damping: f64,
    labeller: Option<Labeller<'a>>,
    previous: HashMap<u32, Bar>,
}

/// The true and the drawn position of one edge.
#[derive(Clone, Copy)]
struct Edge {
    exact: f64,
    drawn: i16,
}

impl Edge {
    fn at(exact: f64) -> Self {
        let drawn = exact.round() as i16;
        Self { exact, drawn }
    }

    fn is_at(self, exact: f64) -> bool {
        (self.exact - exact).abs() < 0.5
    }
}

/// What is left of a row: from the last edge drawn in it to the right edge of the box under it.
#[derive(Clone, Copy)]
struct Room {
    left: Edge,
    right: Edge,
}

impl Room {
    /// Edges that are one in truth are drawn as one. Any other stays where it `was` if it can.
    fn edge(self, exact: f64, was: Option<i16>, damping: f64) -> Edge {
        let shared = [self.left, self.right]
            .into_iter()
            .find(|edge| edge.is_at(exact));
        let steady = was.filter(|&was| (f64::from(was) - exact).abs() <= damping);
        let drawn = shared.map(|edge| edge.drawn).or(steady);
        let drawn = drawn.unwrap_or(exact.round() as i16);
        Edge {
            exact,
            drawn: drawn.clamp(self.left.drawn, self.right.drawn),
        }
    }
}

impl<'a> Settler<'a> {
    pub fn new(rows: Rows, min_width: f64, damping: f64, labeller: Option<Labeller<'a>>) -> Self {
        Self {
            rows,
            min_width,
            damping,
            labeller,
            previous: HashMap::default(),
        }
    }

    /// The next scene's boxes. No child passes its parent.
    pub fn settle(&mut self, spans: &[Span], fill: impl Fn(&Span) -> Rgb) -> Vec<Bar> {
        let scale = f64::from(self.rows.area.width);
        let mut bars: Vec<Bar> = Vec::new();
        let mut open_rows = vec![Room {
            left: Edge::at(0.0),
            right: Edge::at(scale),
        }];
        for span in spans {
            open_rows.truncate(span.depth + 1);
            let Some(&room) = open_rows.get(span.depth) else {
                continue;
            };
            let before = self.previous.get(&span.id);
            let grace = if before.is_some() && self.damping > 0.0 {
                GRACE
            } else {
                1.0
            };
            if span.width() * scale < self.min_width * grace {
                continue;
            }
            let left = room.edge(span.left * scale, before.map(|bar| bar.left), self.damping);
            let right = room.edge(
                span.right * scale,
                before.map(|bar| bar.right),
                self.damping,
            );
            if right.drawn <= left.drawn {
                continue;
            }
            if span.depth >= self.rows.count {
                if let Some(parent) = bars.last_mut() {
                    parent.is_cut = true;
                }
                continue;
            }
            open_rows[span.depth].left = right;
            open_rows.push(Room { left, right });
            let old_label = before.and_then(|bar| bar.label);
            let label = self
                .labeller
                .as_mut()
                .and_then(|labeller| labeller.place(span.node, left.drawn, right.drawn, old_label));
            bars.push(Bar {
                node: span.node,
                id: span.id,
                row: span.depth as u16,
                left: left.drawn,
                right: right.drawn,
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
