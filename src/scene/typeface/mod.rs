//! The fonts of a clip, and how wide text is in them.
//!
//! A `Font` is a role, and a face is a font file. Each character comes from the first face that has
//! it: the user's, an embedded one, then the system's. Prose is shaped as resvg will shape it. Code
//! is a sum of whole-pixel advances, and text in a terminal is measured in cells.

mod faces;
mod runs;
#[cfg(test)]
mod tests;
mod wrap;

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthChar;

use self::faces::{Face, Faces};
pub use self::runs::{has_right_to_left, is_right_to_left};
use crate::common::asset::Asset;
use crate::common::memo::Memo;
use crate::common::printable::printable;
use crate::error::Result;
use crate::settings::{CELL_WIDTH, Picture};

/// Drawn for a character that no font has.
const STAND_IN: char = '□';
const REMEMBERED_WIDTHS: usize = 8192;
/// What text is measured by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ruler {
    Font,
    /// Character cells, for a terminal, which draws text in its own font.
    Cells,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Font {
    /// Set in whole pixels for each character, without kerning.
    Code,
    Prose,
    Heading,
}

impl Font {
    pub const ALL: [Self; 3] = [Self::Code, Self::Prose, Self::Heading];
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Type {
    pub font: Font,
    pub size: f32,
}

pub struct Typeface {
    faces: Faces,
    /// The advances of `Font::Code`, in ems. Labels are measured too often to take `Faces`' lock.
    ascii_advances: [f32; 128],
    /// A cache of the widths of shaped lines, in ems.
    shaped_widths: Memo<(Font, String), f32>,
    ruler: Ruler,
}

impl Typeface {
    pub fn for_picture(picture: &Picture) -> Result<Self> {
        let ruler = if picture.is_in_cells {
            Ruler::Cells
        } else {
            Ruler::Font
        };
        Self::new(picture.read_font()?, ruler)
    }

    pub fn new(font: Option<Asset>, ruler: Ruler) -> Result<Self> {
        let faces = Faces::new(font)?;
        let ascii_advances = std::array::from_fn(|code| {
            let glyph = faces.own_glyph(char::from(code as u8), Font::Code);
            glyph.map_or(0.0, |glyph| glyph.advance)
        });
        Ok(Self {
            faces,
            ascii_advances,
            shaped_widths: Memo::new(REMEMBERED_WIDTHS, |_| 1),
            ruler,
        })
    }

    /// Whether text is rasterised into the picture. False when a terminal prints it instead.
    pub fn has_glyphs(&self) -> bool {
        self.ruler == Ruler::Font
    }

    /// A character as SVG path data, with y upwards, in units of which `em` make an em.
    pub fn outline(&self, character: char, em: f32) -> Option<String> {
        self.face(self.face_of(character, Font::Prose)?)?
            .outline(character, em)
    }

    /// The index of the face that `font` tries first.
    pub fn main_face(&self, font: Font) -> usize {
        self.faces.main(font)
    }

    /// The index of the face that has `c`.
    pub fn face_of(&self, c: char, font: Font) -> Option<usize> {
        self.faces.glyph(c, font).map(|glyph| glyph.face)
    }

    pub fn face(&self, index: usize) -> Option<Face> {
        self.faces.get(index)
    }

    /// Every font falls back on the same faces, so checking `Font::Code` is enough.
    fn can_draw(&self, c: char) -> bool {
        c.is_ascii() || !self.has_glyphs() || self.face_of(c, Font::Code).is_some()
    }

    /// The text with a visible stand-in for each character that cannot be drawn.
    pub fn drawable(&self, text: &str) -> String {
        let text = printable(text);
        if text.is_ascii() {
            return text.into_owned();
        }
        // Compose first (NFC), or a combining accent might be drawn from another font.
        text.nfc()
            .map(|c| if self.can_draw(c) { c } else { STAND_IN })
            .collect()
    }

    /// The distinct characters that no font has, in the order of the text.
    pub fn missing(&self, text: &str) -> Vec<char> {
        let mut missing = Vec::new();
        let text: String = text.nfc().collect();
        for (c, printed) in text.chars().zip(printable(&text).chars()) {
            // `printable` replaces some characters anyway, so no font would help those.
            if c == printed && !self.can_draw(c) && !missing.contains(&c) {
                missing.push(c);
            }
        }
        missing
    }

    /// Whether a line is as wide as the shaper makes it, rather than the sum of its advances.
    fn is_shaped(&self, style: Type) -> bool {
        self.has_glyphs() && style.font != Font::Code
    }

    /// A character's advance, in whole pixels so that a code glyph looks the same at any position.
    pub fn advance(&self, c: char, style: Type) -> i32 {
        if self.ruler == Ruler::Cells {
            return c.width().unwrap_or(0) as i32 * CELL_WIDTH;
        }
        let ems = match (style.font, self.ascii_advances.get(c as usize)) {
            (Font::Code, Some(&advance)) => advance,
            (font, _) => self.faces.glyph(c, font).map_or(0.0, |glyph| glyph.advance),
        };
        (ems * style.size).round() as i32
    }

    pub fn width(&self, text: &str, style: Type) -> i32 {
        if !self.is_shaped(style) {
            return text.chars().map(|c| self.advance(c, style)).sum();
        }
        self.shaped_width(text, style).round() as i32
    }

    /// The width of a shaped line in pixels, not rounded.
    pub fn shaped_width(&self, text: &str, style: Type) -> f32 {
        let measure = || {
            let runs = self.runs(text, style.font);
            runs.iter().map(|run| self.shaped_ems(run)).sum()
        };
        let ems = self
            .shaped_widths
            .get((style.font, text.to_owned()), measure);
        ems * style.size
    }

    /// How many bytes of `text` fit into `width` with an ellipsis after them.
    pub fn prefix_within(&self, text: &str, style: Type, width: i32) -> usize {
        if self.is_shaped(style) {
            return self.shaped_prefix_within(text, style, width);
        }
        let mut used = self.advance('…', style);
        for (at, c) in text.char_indices() {
            used += self.advance(c, style);
            if used > width {
                return at;
            }
        }
        text.len()
    }

    fn shaped_prefix_within(&self, text: &str, style: Type, width: i32) -> usize {
        let fits = |&end: &usize| {
            let shortened = format!("{}…", text[..end].trim_end());
            self.width(&shortened, style) <= width
        };
        let ends: Vec<usize> = grapheme_ends(text).collect();
        let fitting = &ends[..ends.partition_point(fits)];
        fitting.last().copied().unwrap_or(0)
    }

    /// The text, cut with an ellipsis if it is wider than `width`. Empty if nothing of it fits.
    pub fn shorten(&self, text: &str, style: Type, width: i32) -> String {
        if self.width(text, style) <= width {
            return text.to_owned();
        }
        match text[..self.prefix_within(text, style, width)].trim_end() {
            "" => String::new(),
            prefix => format!("{prefix}…"),
        }
    }
}

/// Where text can be cut without parting a letter from its accents.
fn grapheme_ends(text: &str) -> impl Iterator<Item = usize> {
    text.grapheme_indices(true)
        .map(|(at, grapheme)| at + grapheme.len())
}
