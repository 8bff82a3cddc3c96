//! Snaps boxes to pixels, and keeps edges where the previous scene had them, to prevent jitter.

use foldhash::HashMap;

use super::{Bar, Rows};
use crate::analysis::Profile;
use crate::analysis::layout::Span;
use crate::common::color::Rgb;
use crate::playback::View;
use crate::scene::SceneSpec;
use crate::scene::labels::Labeller;

/// Hysteresis: a visible box stays down to this fraction of the minimum width, so it cannot blink.
const GRACE: f64 = 0.8;
/// The least width in pixels of a run of slivers, and of a box that the user or a caption asks for.
const FINEST: f64 = 4.0;

/// A box, or a run of slivers, before it is snapped.
struct Piece {
    span: Span,
    is_sliver: bool,
}

impl Piece {
    /// Identifies a piece across scenes. A run of slivers has its first box's id, hence the flag.
    fn key(&self) -> (u32, bool) {
        (self.span.id, self.is_sliver)
    }
}

pub struct Settler<'a> {
    rows: Rows,
    profile: &'a Profile,
    /// The narrowest box in the scene at hand, and in a window without detail and with it.
    min_width: f64,
    min_widths: [f64; 2],
    merges_slivers: bool,
    /// An edge moves only when it is more than this many pixels off.
    damping: f64,
    labeller: Option<Labeller<'a>>,
    previous: HashMap<(u32, bool), Bar>,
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

/// The free part of a row: from the last edge drawn in it to the right edge of the parent box.
#[derive(Clone, Copy)]
struct Room {
    left: Edge,
    right: Edge,
}

impl Room {
    /// Snaps an edge. One that coincides with an end of the room shares that end's pixel. Any other
    /// stays where it `was` in the previous scene, if that is within `damping`.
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
    pub fn new(
        rows: Rows,
        spec: &SceneSpec,
        profile: &'a Profile,
        labeller: Option<Labeller<'a>>,
    ) -> Self {
        Self {
            rows,
            profile,
            min_width: spec.min_width.into(),
            min_widths: [spec.min_width, spec.min_width_in_detail].map(f64::from),
            merges_slivers: spec.picture.merges_slivers,
            // A flame chart scrolls, so its edges cannot hold still.
            damping: if spec.mode.is_flame_chart() {
                0.0
            } else {
                spec.damping.into()
            },
            labeller,
            previous: HashMap::default(),
        }
    }

    fn pixels(&self, part: f64) -> f64 {
        part * f64::from(self.rows.area.width)
    }

    fn gets_a_box(&self, span: &Span) -> bool {
        let is_sought = self.merges_slivers && self.profile.nodes[span.node as usize].is_sought;
        let least = if is_sought {
            self.min_width.min(FINEST)
        } else {
            self.min_width
        };
        let is_showing = self.previous.contains_key(&(span.id, false)) && self.damping > 0.0;
        self.pixels(span.width()) >= least * if is_showing { GRACE } else { 1.0 }
    }

    /// The boxes above the root. Adjacent slivers are merged, and their callees dropped.
    fn pieces(&self, spans: &[Span]) -> Vec<Piece> {
        let mut pieces: Vec<Piece> = Vec::new();
        let mut deepest_open = 1;
        for &span in spans {
            if span.depth == 0 {
                deepest_open = 1;
            }
            if span.depth == 0 || span.depth > deepest_open {
                continue;
            }
            let is_sliver = !self.gets_a_box(&span);
            deepest_open = span.depth + usize::from(!is_sliver);
            let continues = |run: &Piece| {
                run.is_sliver
                    && run.span.depth == span.depth
                    && self.pixels(span.left - run.span.right) < 1.0
            };
            match pieces.last_mut() {
                Some(run) if is_sliver && continues(run) => run.span.right = span.right,
                _ => pieces.push(Piece { span, is_sliver }),
            }
        }
        let is_worth_drawing =
            |run: &Piece| self.merges_slivers && self.pixels(run.span.width()) >= FINEST;
        pieces.retain(|piece| !piece.is_sliver || is_worth_drawing(piece));
        pieces
    }

    /// The next scene's bars, still without colours. No child extends past its parent's edges.
    /// `detail` goes from 0 to 1 on the way to a detailed window.
    pub fn settle(&mut self, spans: &[Span], detail: f64, view: View) -> Vec<Bar> {
        let [coarse, fine] = self.min_widths;
        self.min_width = coarse.powf(1.0 - detail) * fine.powf(detail);
        let rows = self.rows.at(self.rows.sunk_in(view));
        let mut bars: Vec<Bar> = Vec::new();
        let mut open_rows = vec![Room {
            left: Edge::at(0.0),
            right: Edge::at(self.pixels(1.0)),
        }];
        for piece in self.pieces(spans) {
            let Piece { span, is_sliver } = piece;
            let row = span.depth - 1;
            open_rows.truncate(row + 1);
            let Some(&room) = open_rows.get(row) else {
                continue;
            };
            let before = self.previous.get(&piece.key());
            let left = room.edge(
                self.pixels(span.left),
                before.map(|bar| bar.left),
                self.damping,
            );
            let right = room.edge(
                self.pixels(span.right),
                before.map(|bar| bar.right),
                self.damping,
            );
            if right.drawn <= left.drawn {
                continue;
            }
            let Some(place) = rows.get(row) else {
                if let Some(parent) = bars.last_mut() {
                    parent.is_cut = true;
                }
                continue;
            };
            let height = place.end - place.start;
            open_rows[row].left = right;
            open_rows.push(Room { left, right });
            let width = i32::from(right.drawn - left.drawn) - self.rows.seam;
            let old_label = before.and_then(|bar| bar.label);
            let labeller = self
                .labeller
                .as_mut()
                .filter(|labeller| !is_sliver && labeller.fits_in(height, self.rows.tall));
            let may_cut = detail == 1.0;
            bars.push(Bar {
                node: span.node,
                id: span.id,
                row: row as u16,
                base: place.start as i16,
                height: height as i16,
                left: left.drawn,
                right: right.drawn,
                exact_width: span.width() as f32,
                fill: Rgb::default(),
                is_sliver,
                is_cut: false,
                is_marked: false,
                label: labeller
                    .and_then(|labeller| labeller.choose(span.node, width, old_label, may_cut)),
                figure: None,
            });
        }
        self.previous.clear();
        self.previous
            .extend(bars.iter().map(|bar| ((bar.id, bar.is_sliver), *bar)));
        bars.shrink_to_fit();
        bars
    }
}
