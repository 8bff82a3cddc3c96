//! A graph as rows of boxes on whole pixels.

mod settle;

pub use self::settle::Settler;
use super::labels::{Label, Labeller};
use super::{Rect, Role, Scene, SceneSpec, Shape};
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

impl Bar {
    pub fn width(&self) -> i32 {
        i32::from(self.right - self.left)
    }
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
    /// The pixels between two neighbours.
    pub seam: i32,
}

impl Rows {
    /// A strip across the area, `from` pixels away from the base line.
    fn across(&self, from: i32, height: i32) -> Rect {
        let y = if self.inverted {
            self.area.y + from
        } else {
            self.area.bottom() - from - height
        };
        Rect {
            y,
            height,
            ..self.area
        }
    }

    /// As `across`, for the width of one box.
    fn strip(&self, bar: &Bar, from: i32, height: i32) -> Rect {
        Rect {
            x: self.area.x + i32::from(bar.left),
            width: (bar.width() - self.seam).max(1),
            ..self.across(from, height)
        }
    }

    pub fn root_row(&self) -> Rect {
        self.across(0, self.height - self.gap)
    }

    pub fn draw(
        &self,
        scene: &mut Scene,
        spec: &SceneSpec,
        bars: &[Bar],
        labeller: Option<&Labeller<'_>>,
    ) {
        // A flame chart has its time axis in the root's place.
        for bar in bars.iter().filter(|bar| bar.row > 0 || !spec.flamechart) {
            let from = i32::from(bar.row) * self.height;
            let mut block = |role: Role, id: u32, fill: Rgb, rect: Rect| {
                scene.shapes.push(Shape::block(role, id, fill, rect));
            };
            // Slivers of a picture between the boxes would glitter as they move.
            if spec.needs_plates && self.seam > 0 {
                let joint = Rect {
                    width: bar.width(),
                    ..self.strip(bar, from, self.height)
                };
                block(Role::Joint, bar.id, spec.inks.ground, joint);
            }
            let face = self.strip(bar, from, self.height - self.gap);
            block(Role::Bar, bar.id, bar.fill, face);
            if bar.is_cut {
                let top = self.count as i32 * self.height;
                for (stripe, id) in spec.metrics.cut_mark.iter().zip(bar.id * 2..) {
                    let rect = self.strip(bar, top + stripe.from, stripe.height);
                    block(Role::CutMark, id, spec.inks.muted, rect);
                }
            }
            if let (Some(label), Some(labeller)) = (bar.label, labeller) {
                let text = labeller.text(bar.node, label, self.area.x, face, bar.fill);
                scene.texts.push(text);
            }
        }
    }
}
