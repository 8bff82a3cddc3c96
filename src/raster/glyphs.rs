//! Draws text from ink that is rasterised once: code and digits by the glyph, and the rest in runs.

use std::sync::{Arc, OnceLock};

use tiny_skia::Pixmap;

use super::ink::{Edges, Ink, rasterise, room_of};
use super::{Pixel, pixels_mut};
use crate::common::color::Rgb;
use crate::common::memo::Memo;
use crate::scene::typeface::has_right_to_left;
use crate::scene::{Font, Rect, Text, Type, Typeface};

const REMEMBERED_SIZES: usize = 64;
/// Some megabytes.
const REMEMBERED_DOTS: usize = 1 << 20;
/// What a cache entry costs besides its ink, in dots.
const ENTRY_DOTS: usize = 32;

/// Prose is placed to within one of this many parts of a pixel.
const SHIFTS: i32 = 4;

/// The ASCII glyphs of one size of code.
type Sheet = [OnceLock<Ink>; 128];

pub struct Glyphs<'a> {
    typeface: &'a Typeface,
    /// By the bits of the size.
    sheets: Memo<u32, Arc<Sheet>>,
    /// By font, the bits of the size, shift and text.
    pieces: Memo<(Font, u32, i32, String), Arc<Ink>>,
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

    /// The pixels that `draw` may touch.
    pub fn bounds_of(&self, text: &Text) -> Rect {
        let room = room_of(self.typeface, &text.content, text.style);
        Rect {
            x: text.x + room.x,
            y: text.baseline() + room.y,
            ..room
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
        match (text.style.font, has_right_to_left(&text.content)) {
            (Font::Code, false) => self.stamp_code(text, stamp),
            (Font::Prose, false) => self.stamp_prose(text, stamp),
            _ => stamp(&self.piece(&text.content, text.style, 0), text.x),
        }
    }

    /// A clock is a new line in every frame, but its digits and the words between them are not new.
    fn stamp_prose(&self, text: &Text, mut stamp: impl FnMut(&Ink, i32)) {
        let style = text.style;
        let pieces = parted_at_digits(&text.content);
        let width_of = |piece: &str| self.typeface.shaped_width(piece, style);
        let mut pen = 0.0;
        for (index, piece) in pieces.iter().enumerate() {
            let place = (pen * SHIFTS as f32).round() as i32;
            let ink = self.piece(piece, style, place % SHIFTS);
            stamp(&ink, text.x + place / SHIFTS);
            if let Some(next) = pieces.get(index + 1) {
                // Measured together, since the two may be kerned.
                pen += width_of(&format!("{piece}{next}")) - width_of(next);
            }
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
            let new_glyph = || rasterise(self.typeface, run, style, 0.0);
            match sheet.get(usize::from(first)) {
                Some(glyph) => stamp(glyph.get_or_init(new_glyph), pen),
                None => stamp(&self.piece(run, style, 0), pen),
            }
            pen += self.typeface.width(run, style);
            rest = later;
        }
    }

    fn piece(&self, content: &str, style: Type, shift: i32) -> Arc<Ink> {
        let key = (style.font, style.size.to_bits(), shift, content.to_owned());
        let shift = shift as f32 / SHIFTS as f32;
        let new_ink = || Arc::new(rasterise(self.typeface, content, style, shift));
        self.pieces.get(key, new_ink)
    }
}

/// Each digit alone, unless a mark may follow it, and the runs between.
fn parted_at_digits(line: &str) -> Vec<&str> {
    let are_joined = |a: &u8, b: &u8| !b.is_ascii() || !(a.is_ascii_digit() || b.is_ascii_digit());
    let mut rest = line;
    let take = |bytes: &[u8]| {
        let (piece, later) = rest.split_at(bytes.len());
        rest = later;
        piece
    };
    line.as_bytes().chunk_by(are_joined).map(take).collect()
}
