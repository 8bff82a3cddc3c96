//! Pixels that are drawn on again and again, and wiped only where that is needed.

use tiny_skia::Pixmap;

use super::{Crop, ScaledBackground, blank, pixels, pixels_mut};
use crate::scene::{Rect, Scene};

pub struct Canvas {
    pub pixmap: Pixmap,
    /// Outside this, it shows the bare background.
    pub drawn: Crop,
    /// Which frame of the background that is.
    background: Option<usize>,
}

impl Canvas {
    pub fn new(size: (u32, u32)) -> Self {
        Self {
            pixmap: blank(size),
            drawn: Crop::whole(size),
            background: None,
        }
    }

    pub fn size(&self) -> (u32, u32) {
        (self.pixmap.width(), self.pixmap.height())
    }

    /// Makes ready to draw within `next`. The part that it gives has only what is behind a scene,
    /// and still needs the background's front.
    pub fn wipe(&mut self, background: &ScaledBackground, frame: usize, next: Crop) -> Crop {
        let wiped = match self.background.replace(frame) {
            Some(last) if last == frame => self.drawn.union(&next),
            _ => Crop::whole(self.size()),
        };
        self.drawn = next;
        let width = self.pixmap.width() as usize;
        let behind = pixels(background.behind(frame));
        let canvas = pixels_mut(&mut self.pixmap);
        for span in wiped.spans(width) {
            canvas[span.clone()].copy_from_slice(&behind[span]);
        }
        wiped
    }
}

/// The pixels that a scene may touch. Its lengths are in `units` of a pixel. Its flames may glow in all of `glow`.
pub fn reach_of(
    scene: &Scene,
    glow: Option<Rect>,
    units: u32,
    (width, height): (u32, u32),
) -> Crop {
    let canvas = Rect::new(0, 0, width as i32, height as i32);
    let units = units as i32;
    let in_pixels = |rect: Rect| {
        let [x, y, width, height] = [rect.x, rect.y, rect.width, rect.height];
        // Room for what the division drops at both ends, and for a soft edge.
        Rect::new(x / units, y / units, width / units, height / units).inset(-2, -2)
    };
    let shapes = scene.shapes.iter();
    let shapes = shapes.map(|shape| in_pixels(shape.form.bounds()));
    // Glyphs can stand anywhere on their line, and well above and below it.
    let lines = scene.texts.iter().map(|text| {
        let reach = 2 * text.style.size.ceil() as i32 + 2;
        Rect::new(0, text.baseline() - reach, canvas.width, 2 * reach)
    });
    let crop = |rect: Rect| Crop {
        columns: rect.x as usize..rect.right() as usize,
        rows: rect.y as usize..rect.bottom() as usize,
    };
    let visible = shapes
        .chain(lines)
        .chain(glow)
        .map(|rect| rect.within(canvas));
    visible
        .filter(|rect| rect.width > 0 && rect.height > 0)
        .map(crop)
        .reduce(|all, one| all.union(&one))
        .unwrap_or(Crop::ONE_PIXEL)
}
