//! A graph as rows of flat boxes on whole pixels. The root has no row.
//!
//! `Settler` turns each scene's exact spans into `Bar`s, and `Rows` draws them. A sliver is a box
//! too narrow to draw alone; a run of adjacent slivers becomes one low, dim bar. A box's face is
//! its coloured part, and its joint is the face plus the gaps to its neighbours.

mod rows;
mod settle;

pub use self::rows::Rows;
pub use self::settle::Settler;
use super::labels::{Label, Labeller};
use super::{Rect, Role, Scene, SceneSpec};
use crate::analysis::NodeId;
use crate::common::color::Rgb;

/// The height of a run of slivers, as a fraction of the row height.
const SLIVER_HEIGHT: f32 = 0.4;
/// How far the stripes over a cut-off stack are mixed towards the background colour.
const CUT_MARK_FADE: f32 = 0.5;

/// One box in one scene. The bars of all scenes stay in memory, so the fields are small.
#[derive(Clone, Copy, Debug)]
pub struct Bar {
    /// For a run of slivers, the node of the first.
    pub node: NodeId,
    pub id: u32,
    pub row: u16,
    /// Its row's distance from the base line and its height, in pixels. That includes the gap to the next row.
    pub base: i16,
    pub height: i16,
    /// Edges, in pixels from the graph's left edge. They include the gap to the next box.
    pub left: i16,
    pub right: i16,
    /// The width before snapping, as a fraction of the area's width.
    pub exact_width: f32,
    pub fill: Rgb,
    /// Whether this bar is a run of slivers.
    pub is_sliver: bool,
    /// Whether it has callees that are cut off, because they lie beyond the last row.
    pub is_cut: bool,
    /// A caption is about it, and not about one of its callers too.
    pub is_marked: bool,
    pub label: Option<Label>,
    pub figure: Option<Figure>,
}

/// What a box states after its name.
#[derive(Clone, Copy, Debug)]
pub enum Figure {
    /// Its share of all work.
    Percent(u8),
    /// Its work in a comparison, as a fraction of the larger recording's total.
    Amount(f32),
    /// Its bytes or its seconds of waiting, and its bytes a second.
    Measured(f32),
    Rate(f32),
}

impl Bar {
    pub fn width(&self) -> i32 {
        i32::from(self.right - self.left)
    }
}

impl Rows {
    /// A strip of `bar`'s width, `from` pixels away from the base line.
    fn strip(&self, bar: &Bar, from: i32, height: i32) -> Rect {
        let y = if self.inverted {
            self.area.y + from
        } else {
            self.area.bottom() - from - height
        };
        Rect::new(
            self.area.x + i32::from(bar.left),
            y,
            (bar.width() - self.seam).max(1),
            height,
        )
    }

    /// A thin row has a thin gap.
    fn gap_of(&self, bar: &Bar) -> i32 {
        if 2 * i32::from(bar.height) < self.tall {
            self.gap.min(1)
        } else {
            self.gap
        }
    }

    fn height_of(&self, bar: &Bar) -> i32 {
        let height = i32::from(bar.height);
        match bar.is_sliver {
            // A terminal has half blocks and nothing finer.
            true if self.gap == 0 => (height + 1) / 2,
            true => (f32::from(bar.height) * SLIVER_HEIGHT) as i32 + self.gap_of(bar),
            false => height,
        }
    }

    /// A box's face together with the gaps above it and beside it.
    fn joint(&self, bar: &Bar) -> Rect {
        Rect {
            width: bar.width(),
            ..self.strip(bar, bar.base.into(), self.height_of(bar))
        }
    }

    pub fn face(&self, bar: &Bar) -> Rect {
        self.strip(bar, bar.base.into(), self.height_of(bar) - self.gap_of(bar))
    }

    pub fn draw(
        &self,
        scene: &mut Scene,
        spec: &SceneSpec,
        bars: &[Bar],
        labeller: Option<&Labeller<'_>>,
    ) {
        for bar in bars.iter().filter(|bar| bar.height > 0) {
            // Fill the gaps, or a background picture would glitter through them as boxes move.
            if spec.picture.needs_plates() && self.seam > 0 {
                scene.block(Role::Joint, bar.id, spec.inks.ground, self.joint(bar));
            }
            let face = self.face(bar);
            let role = if bar.is_sliver {
                Role::Slivers
            } else {
                Role::Bar
            };
            scene.block(role, bar.id, bar.fill, face);
            if bar.is_cut {
                let top = i32::from(bar.base + bar.height);
                let fill = bar.fill.mix(spec.inks.ground, CUT_MARK_FADE);
                for (stripe, id) in spec.metrics.cut_mark.iter().zip(bar.id * 2..) {
                    scene.block(
                        Role::CutMark,
                        id,
                        fill,
                        self.strip(bar, top + stripe.from, stripe.height),
                    );
                }
            }
            if let Some(labeller) = labeller {
                labeller.write(scene, bar, face);
            }
        }
    }
}
