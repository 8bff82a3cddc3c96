//! Pixels that are drawn on again and again, and only where a scene differs from the last.

use tiny_skia::Pixmap;

use super::{Region, ScaledBackground, blank, pixels, pixels_mut};
use crate::scene::{Eddies, Rect, Shape, Text};

/// What a canvas shows.
pub struct Shown {
    /// A frame of the background.
    pub background: usize,
    /// In drawing order, and with the pixels that each may touch.
    pub shapes: Vec<(Shape, Rect)>,
    pub texts: Vec<(Text, Rect)>,
    /// `change_to` need not compare these, since the flames' shapes follow the same clock.
    pub eddies: Eddies,
}

pub struct Canvas {
    pub pixmap: Pixmap,
    /// `None` if that is no one scene.
    pub(super) shown: Option<Shown>,
}

impl Canvas {
    pub fn new(size: (u32, u32)) -> Self {
        Self {
            pixmap: blank(size),
            shown: None,
        }
    }

    pub fn size(&self) -> (u32, u32) {
        (self.pixmap.width(), self.pixmap.height())
    }

    /// Where `next` may look different from what is shown.
    pub(super) fn change_to(&self, next: &Shown) -> Region {
        let on_same_background = |last: &&Shown| last.background == next.background;
        let Some(last) = self.shown.as_ref().filter(on_same_background) else {
            return Region::whole(self.size());
        };
        let mut region = Region::empty(self.size());
        add_differences(&mut region, &last.shapes, &next.shapes);
        add_differences(&mut region, &last.texts, &next.texts);
        region
    }

    /// Leaves only what is behind a scene in the region.
    pub(super) fn wipe(&mut self, background: &ScaledBackground, frame: usize, region: &Region) {
        let width = self.pixmap.width() as usize;
        let behind = pixels(background.behind(frame));
        let canvas = pixels_mut(&mut self.pixmap);
        for crop in region.crops() {
            for span in crop.spans(width) {
                canvas[span.clone()].copy_from_slice(&behind[span]);
            }
        }
    }
}

/// The lists are compared from their ends, because what stands still comes after the graph, whose boxes come and go.
fn add_differences<T: PartialEq>(region: &mut Region, last: &[(T, Rect)], next: &[(T, Rect)]) {
    let (mut last, mut next) = (last.iter().rev(), next.iter().rev());
    while let pair @ ([Some(_), _] | [_, Some(_)]) = [last.next(), next.next()] {
        if pair[0] != pair[1] {
            for &(_, bounds) in pair.into_iter().flatten() {
                region.add(bounds);
            }
        }
    }
}
