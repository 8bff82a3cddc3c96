//! The fonts of a clip: which face draws a character, and how wide text is.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use skrifa::MetadataProvider;
use skrifa::instance::{LocationRef, Size};
use unicode_width::UnicodeWidthChar;

use crate::common::asset::Asset;
use crate::common::printable::printable;
use crate::error::{Error, Result};

const EMBEDDED_FONT: &[u8] = include_bytes!("../../assets/font/JetBrainsMono-Medium-subset.ttf");
/// Drawn for a character that no font has.
const STAND_IN: char = '□';
const REGULAR_WEIGHT: u16 = 400;
/// In ems. A font that states more is broken.
const WIDEST_GLYPH: f32 = 4.0;
/// A terminal cell, in a scene's units.
pub const CELL_WIDTH: i32 = 8;
pub const CELL_HEIGHT: i32 = 2 * CELL_WIDTH;

/// Loaded only when a character needs it.
static SYSTEM_FONTS: LazyLock<fontdb::Database> = LazyLock::new(|| {
    let mut fonts = fontdb::Database::new();
    fonts.load_system_fonts();
    fonts
});

/// What text is measured by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ruler {
    Font,
    /// A terminal draws it, in its own font.
    Cells,
}

#[derive(Clone)]
pub struct Face {
    pub data: Arc<dyn AsRef<[u8]> + Send + Sync>,
    pub index: u32,
}

/// In ems, if the font has the character.
fn advance_in(data: &[u8], index: u32, c: char) -> Option<f32> {
    const EM: f32 = 1000.0;
    let font = skrifa::FontRef::from_index(data, index).ok()?;
    let glyph = font.charmap().map(c)?;
    font.outline_glyphs().get(glyph)?;
    let metrics = font.glyph_metrics(Size::new(EM), LocationRef::default());
    Some((metrics.advance_width(glyph)? / EM).clamp(0.0, WIDEST_GLYPH))
}

impl Face {
    fn of_users(font: Asset) -> Result<Self> {
        let parsed = skrifa::FontRef::from_index(&font.bytes, 0);
        if !parsed.is_ok_and(|parsed| parsed.charmap().has_map()) {
            return Err(Error::Input(format!(
                "{} is not a font; --font takes a .ttf, .otf or .ttc file",
                font.name
            )));
        }
        let data = Arc::new(font.bytes);
        Ok(Self { data, index: 0 })
    }

    pub fn bytes(&self) -> &[u8] {
        (*self.data).as_ref()
    }

    fn advance(&self, c: char) -> Option<f32> {
        advance_in(self.bytes(), self.index, c)
    }
}

#[derive(Clone, Copy)]
struct Glyph {
    face: usize,
    /// In ems.
    advance: f32,
}

#[derive(Default)]
struct Found {
    faces: Vec<Face>,
    system_faces: HashMap<fontdb::ID, usize>,
    /// `None` if no font has the character.
    glyphs: HashMap<char, Option<Glyph>>,
}

pub struct Typeface {
    found: Mutex<Found>,
    /// The user's font, if any, and the embedded one come first in `found.faces`.
    own_faces: usize,
    ascii_advances: [f32; 128],
    ruler: Ruler,
}

impl Typeface {
    pub fn new(font: Option<Asset>, ruler: Ruler) -> Result<Self> {
        let mut faces = Vec::new();
        if let Some(font) = font {
            faces.push(Face::of_users(font)?);
        }
        faces.push(Face {
            data: Arc::new(EMBEDDED_FONT),
            index: 0,
        });
        let ascii_advances = std::array::from_fn(|code| {
            let glyph = first_glyph(&faces, char::from(code as u8));
            glyph.map_or(0.0, |glyph| glyph.advance)
        });
        Ok(Self {
            own_faces: faces.len(),
            found: Mutex::new(Found {
                faces,
                ..Found::default()
            }),
            ascii_advances,
            ruler,
        })
    }

    fn found(&self) -> MutexGuard<'_, Found> {
        self.found.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn glyph(&self, c: char) -> Option<Glyph> {
        let mut found = self.found();
        if let Some(&known) = found.glyphs.get(&c) {
            return known;
        }
        let own = first_glyph(&found.faces[..self.own_faces], c);
        let glyph = own.or_else(|| found.system_glyph(c));
        found.glyphs.insert(c, glyph);
        glyph
    }

    /// Whether text belongs in the pixels.
    pub fn has_glyphs(&self) -> bool {
        self.ruler == Ruler::Font
    }

    /// The index of the face that has `c`.
    pub fn face_of(&self, c: char) -> Option<usize> {
        self.glyph(c).map(|glyph| glyph.face)
    }

    pub fn face(&self, index: usize) -> Option<Face> {
        self.found().faces.get(index).cloned()
    }

    /// The text with a visible stand-in for each character that cannot be drawn.
    pub fn drawable(&self, text: &str) -> String {
        let can_draw = |c: char| c.is_ascii() || !self.has_glyphs() || self.glyph(c).is_some();
        printable(text)
            .chars()
            .map(|c| if can_draw(c) { c } else { STAND_IN })
            .collect()
    }

    /// Whole pixels, so that a glyph looks the same wherever it stands.
    pub fn advance(&self, c: char, size: f32) -> i32 {
        if self.ruler == Ruler::Cells {
            return c.width().unwrap_or(0) as i32 * CELL_WIDTH;
        }
        let ems = match self.ascii_advances.get(c as usize) {
            Some(&advance) => advance,
            None => self.glyph(c).map_or(0.0, |glyph| glyph.advance),
        };
        (ems * size).round() as i32
    }

    pub fn width(&self, text: &str, size: f32) -> i32 {
        text.chars().map(|c| self.advance(c, size)).sum()
    }

    /// How many bytes of `text` fit into `width` with an ellipsis after them.
    pub fn prefix_within(&self, text: &str, size: f32, width: i32) -> usize {
        let mut used = self.advance('…', size);
        for (at, c) in text.char_indices() {
            used += self.advance(c, size);
            if used > width {
                return at;
            }
        }
        text.len()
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

fn first_glyph(faces: &[Face], c: char) -> Option<Glyph> {
    faces.iter().enumerate().find_map(|(index, face)| {
        let advance = face.advance(c)?;
        Some(Glyph {
            face: index,
            advance,
        })
    })
}

impl Found {
    fn system_glyph(&mut self, c: char) -> Option<Glyph> {
        let mut candidates: Vec<&fontdb::FaceInfo> = SYSTEM_FONTS.faces().collect();
        // Upright and regular first; the name settles ties, since directory order is arbitrary.
        candidates.sort_by_key(|info| {
            let is_slanted = info.style != fontdb::Style::Normal;
            let fontdb::Weight(weight) = info.weight;
            (
                is_slanted,
                weight.abs_diff(REGULAR_WEIGHT),
                &info.post_script_name,
            )
        });
        for info in candidates {
            let measure = |data: &[u8], index: u32| advance_in(data, index, c);
            if let Some(advance) = SYSTEM_FONTS.with_face_data(info.id, measure).flatten() {
                let face = self.system_face(info.id)?;
                return Some(Glyph { face, advance });
            }
        }
        None
    }

    fn system_face(&mut self, id: fontdb::ID) -> Option<usize> {
        if !self.system_faces.contains_key(&id) {
            let copy = |data: &[u8], index: u32| Face {
                data: Arc::new(data.to_vec()),
                index,
            };
            self.faces.push(SYSTEM_FONTS.with_face_data(id, copy)?);
            self.system_faces.insert(id, self.faces.len() - 1);
        }
        Some(self.system_faces[&id])
    }
}
