//! The fonts of a clip: which face draws a character, and how wide text is.

use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use foldhash::HashMap;
use skrifa::MetadataProvider;
use skrifa::instance::{LocationRef, Size};
use unicode_width::UnicodeWidthChar;

use crate::common::printable::printable;
use crate::error::{Error, Result};

pub const EMBEDDED_FONT: &[u8] =
    include_bytes!("../../assets/font/JetBrainsMono-Medium-subset.ttf");
/// Drawn for a character that no font has.
const STAND_IN: char = '□';
/// A terminal cell's width in a scene's pixels.
pub const CELL_WIDTH: i32 = 8;

/// Loaded only when a character needs it.
static SYSTEM_FONTS: LazyLock<fontdb::Database> = LazyLock::new(|| {
    let mut fonts = fontdb::Database::new();
    fonts.load_system_fonts();
    fonts
});

#[derive(Clone)]
pub struct Face {
    pub data: Arc<dyn AsRef<[u8]> + Send + Sync>,
    pub index: u32,
}

/// In ems, if the font has the character.
fn advance_in(data: &[u8], index: u32, c: char) -> Option<f32> {
    let font = skrifa::FontRef::from_index(data, index).ok()?;
    let glyph = font
        .charmap()
        .map(c)
        .filter(|&glyph| font.outline_glyphs().get(glyph).is_some())?;
    font.glyph_metrics(Size::new(1000.0), LocationRef::default())
        .advance_width(glyph)
        .map(|advance| (advance / 1000.0).clamp(0.0, 4.0))
}

impl Face {
    pub fn bytes(&self) -> &[u8] {
        (*self.data).as_ref()
    }

    fn advance(&self, c: char) -> Option<f32> {
        advance_in(self.bytes(), self.index, c)
    }
}

#[derive(Default)]
struct Found {
    faces: Vec<Face>,
    system_faces: HashMap<fontdb::ID, usize>,
    /// Each character's face and advance, or `None` if no font has it.
    glyphs: HashMap<char, Option<(usize, f32)>>,
}

pub struct Typeface {
    found: Mutex<Found>,
    /// The user's font, if any, and the embedded one come first in `found.faces`.
    own_faces: usize,
    ascii_advances: [f32; 128],
    /// Text is measured in terminal cells.
    pub in_cells: bool,
}

impl Typeface {
    pub fn new(font: Option<&Path>, in_cells: bool) -> Result<Self> {
        let mut faces = Vec::new();
        if let Some(path) = font {
            let face = Face {
                data: Arc::new(crate::common::asset_file::read(path, "font")?),
                index: 0,
            };
            if skrifa::FontRef::from_index(face.bytes(), 0)
                .map_or(true, |font| !font.charmap().has_map())
            {
                return Err(Error::Input(format!(
                    "{} is not a font; --font takes a .ttf, .otf or .ttc file",
                    path.display()
                )));
            }
            faces.push(face);
        }
        faces.push(Face {
            data: Arc::new(EMBEDDED_FONT),
            index: 0,
        });
        let ascii_advances = std::array::from_fn(|code| {
            faces
                .iter()
                .find_map(|face| face.advance(char::from(code as u8)))
                .unwrap_or(0.0)
        });
        Ok(Self {
            own_faces: faces.len(),
            found: Mutex::new(Found {
                faces,
                ..Found::default()
            }),
            ascii_advances,
            in_cells,
        })
    }

    fn glyph(&self, c: char) -> Option<(usize, f32)> {
        let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&known) = found.glyphs.get(&c) {
            return known;
        }
        let own = found.faces[..self.own_faces]
            .iter()
            .enumerate()
            .find_map(|(at, face)| Some((at, face.advance(c)?)));
        let glyph = own.or_else(|| found.system_glyph(c));
        found.glyphs.insert(c, glyph);
        glyph
    }

    /// The index of the face that has `c`.
    pub fn face_of(&self, c: char) -> Option<usize> {
        self.glyph(c).map(|(face, _)| face)
    }

    pub fn face(&self, index: usize) -> Option<Face> {
        self.found
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .faces
            .get(index)
            .cloned()
    }

    /// The text with a visible stand-in for each character that cannot be drawn.
    pub fn drawable(&self, text: &str) -> String {
        let can_draw = |c: char| c.is_ascii() || self.in_cells || self.glyph(c).is_some();
        printable(text)
            .chars()
            .map(|c| if can_draw(c) { c } else { STAND_IN })
            .collect()
    }

    /// Whole pixels, so that a glyph looks the same wherever it stands.
    pub fn advance(&self, c: char, size: f32) -> i32 {
        if self.in_cells {
            return c.width().unwrap_or(0) as i32 * CELL_WIDTH;
        }
        let ems = self
            .ascii_advances
            .get(c as usize)
            .copied()
            .or_else(|| Some(self.glyph(c)?.1));
        (ems.unwrap_or(0.0) * size).round() as i32
    }

    pub fn width(&self, text: &str, size: f32) -> i32 {
        text.chars().map(|c| self.advance(c, size)).sum()
    }

    /// How many bytes of `text` fit into `width` with an ellipsis after them.
    pub fn prefix_within(&self, text: &str, size: f32, width: i32) -> usize {
        let mut used = self.advance('…', size);
        text.char_indices()
            .find(|&(_, c)| (used += self.advance(c, size), used > width).1)
            .map_or(text.len(), |(at, _)| at)
    }

    /// The text, cut with an ellipsis if it is wider than `width`. Empty if nothing of it fits.
    pub fn shorten(&self, text: &str, size: f32, width: i32) -> String {
        if self.width(text, size) <= width {
            return text.to_owned();
        }
        match text[..self.prefix_within(text, size, width)].trim_end() {
            "" => String::new(),
            prefix => format!("{prefix}…"),
        }
    }
}

impl Found {
    fn system_glyph(&mut self, c: char) -> Option<(usize, f32)> {
        let mut candidates: Vec<&fontdb::FaceInfo> = SYSTEM_FONTS.faces().collect();
        // Upright and regular first; the name settles ties, since directory order is arbitrary.
        candidates.sort_by_key(|info| {
            (
                info.style != fontdb::Style::Normal,
                info.weight.0.abs_diff(400),
                &info.post_script_name,
            )
        });
        let advance_of = |id| {
            SYSTEM_FONTS
                .with_face_data(id, |data, index| advance_in(data, index, c))
                .flatten()
        };
        let (id, advance) = candidates
            .iter()
            .find_map(|info| Some((info.id, advance_of(info.id)?)))?;
        if !self.system_faces.contains_key(&id) {
            self.faces
                .push(SYSTEM_FONTS.with_face_data(id, |data, index| Face {
                    data: Arc::new(data.to_vec()),
                    index,
                })?);
            self.system_faces.insert(id, self.faces.len() - 1);
        }
        Some((self.system_faces[&id], advance))
    }
}
