//! Draws text from ink that is rasterised once: code by the glyph, and the rest by the line.

use std::sync::{Arc, OnceLock};

use tiny_skia::Pixmap;

use super::ink::{Edges, Ink, rasterise};
use super::{Pixel, pixels_mut};
use crate::common::color::Rgb;
use crate::common::memo::Memo;
use crate::scene::typeface::has_right_to_left;
use crate::scene::{Font, Text, Type, Typeface};

const REMEMBERED_SIZES: usize = 64;
/// Some megabytes. A clock makes a new line in every frame.
const REMEMBERED_DOTS: usize = 1 << 20;
/// What a cache entry costs besides its ink, in dots.
const ENTRY_DOTS: usize = 32;

/// The ASCII glyphs of one size of code.
type Sheet = [OnceLock<Ink>; 128];

pub struct Glyphs<'a> {
    typeface: &'a Typeface,
    /// By the bits of the size.
    sheets: Memo<u32, Arc<Sheet>>,
    pieces: Memo<(Font, u32, String), Arc<Ink>>,
}

/// The colours of `text` between its ground and its ink.
pub fn edge_shades(text: &Text) -> impl Iterator<Item = Rgb> {
    (1..Edges::of(text.style.font).steps).map(|coverage| {
        let [r, g, b, _] = blend(text.ground.opaque(), text, coverage);
        Rgb([r, g, b])
    })
}

fn blend(under: Pixel, text: &Text, coverage: u8) -> Pixel {
    let steps = u16::from(Edges::of(text.style.font).steps);
    let ink = text.ink.opaque();
    let coverage = u16::from(coverage).min(steps);
    std::array::from_fn(|at| {
        let sum = u16::from(ink[at]) * coverage + u16::from(under[at]) * (steps - coverage);
        ((sum + steps / 2) / steps) as u8
    })
}

impl<'a> Glyphs<'a> {
    pub fn new(typeface: &'a Typeface) -> Self {
        Self {
            typeface,
            sheets: Memo::new(REMEMBERED_SIZES, |_| 1),
            pieces: Memo::new(REMEMBERED_DOTS, |ink| ink.len() + ENTRY_DOTS),
        }
    }

    pub fn draw(&self, canvas: &mut Pixmap, text: &Text) {
        let width = canvas.width() as i32;
        let height = canvas.height() as i32;
        let baseline = text.baseline();
        let pixels = pixels_mut(canvas);
        let ground = text.ground.opaque();
        let on_ground: [Pixel; Edges::SMOOTH.steps as usize + 1] =
            std::array::from_fn(|coverage| blend(ground, text, coverage as u8));
        let mut stamp = |ink: &Ink, pen: i32| {
            for dot in ink {
                let x = pen + i32::from(dot.x);
                let y = baseline + i32::from(dot.y);
                if (0..width).contains(&x) && (0..height).contains(&y) {
                    let pixel = &mut pixels[(y * width + x) as usize];
                    *pixel = if *pixel == ground {
                        on_ground[usize::from(dot.coverage)]
                    } else {
                        blend(*pixel, text, dot.coverage)
                    };
                }
            }
        };
        if text.style.font == Font::Code && !has_right_to_left(&text.content) {
            self.stamp_code(text, stamp);
        } else {
            stamp(&self.piece(&text.content, text.style), text.x);
        }
    }

    fn stamp_code(&self, text: &Text, mut stamp: impl FnMut(&Ink, i32)) {
        let style = text.style;
        let new_sheet = || Arc::new(std::array::from_fn(|_| OnceLock::new()));
        let sheet = self.sheets.get(style.size.to_bits(), new_sheet);
        let mut pen = text.x;
        let mut rest = text.content.as_str();
        while let Some(&first) = rest.as_bytes().first() {
            // Runs of other characters are shaped whole, since many scripts join or combine.
            let length = if first.is_ascii() {
                1
            } else {
                rest.find(|c: char| c.is_ascii()).unwrap_or(rest.len())
            };
            let (run, later) = rest.split_at(length);
            let new_glyph = || rasterise(self.typeface, run, style);
            match sheet.get(usize::from(first)) {
                Some(glyph) => stamp(glyph.get_or_init(new_glyph), pen),
                None => stamp(&self.piece(run, style), pen),
            }
            pen += self.typeface.width(run, style);
            rest = later;
        }
    }

    fn piece(&self, content: &str, style: Type) -> Arc<Ink> {
        let key = (style.font, style.size.to_bits(), content.to_owned());
        self.pieces
            .get(key, || Arc::new(rasterise(self.typeface, content, style)))
    }
}
