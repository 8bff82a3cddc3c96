//! Shapes that are the same in every scene, drawn once and then copied.

use std::ops::Range;

use tiny_skia::Pixmap;

use crate::scene::Shape;

const CHANNELS: usize = 4;
const OPAQUE: u32 = 255;

pub struct Layer {
    pub shapes: Vec<Shape>,
    /// The part of a canvas's bytes from the first pixel that they touch to the last.
    place: Range<usize>,
    /// Premultiplied.
    bytes: Vec<u8>,
}

impl Layer {
    /// `drawn` has the shapes on a transparent canvas.
    pub fn new(shapes: Vec<Shape>, drawn: &Pixmap) -> Self {
        let touched = || drawn.pixels().iter().map(|pixel| pixel.alpha() > 0);
        let start = touched().position(|is| is).unwrap_or(0);
        let end = touched().rposition(|is| is).map_or(0, |last| last + 1);
        let place = start * CHANNELS..end * CHANNELS;
        Self {
            shapes,
            bytes: drawn.data()[place.clone()].to_vec(),
            place,
        }
    }

    pub fn lay_on(&self, canvas: &mut Pixmap) {
        let (under, _) = canvas.data_mut()[self.place.clone()].as_chunks_mut::<CHANNELS>();
        let (over, _) = self.bytes.as_chunks::<CHANNELS>();
        for (under, over) in under.iter_mut().zip(over) {
            let [.., alpha] = *over;
            match u32::from(alpha) {
                0 => {}
                OPAQUE => *under = *over,
                alpha => {
                    for (under, over) in under.iter_mut().zip(over) {
                        let showing = (u32::from(*under) * (OPAQUE - alpha) + OPAQUE / 2) / OPAQUE;
                        *under = over.saturating_add(showing as u8);
                    }
                }
            }
        }
    }
}
