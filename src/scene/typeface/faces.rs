//! Font files, and which of them draws a character.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use skrifa::MetadataProvider;
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::pen::SvgPen;

use super::Font;
use crate::common::asset::Asset;
use crate::error::{Error, Result};

/// In the order of `Font::ALL`.
const EMBEDDED: [&[u8]; Font::ALL.len()] = [
    include_bytes!("../../../assets/font/JetBrainsMono-Medium-subset.ttf"),
    include_bytes!("../../../assets/font/Inter-Medium-subset.otf"),
    include_bytes!("../../../assets/font/Inter-SemiBold-subset.otf"),
];
/// The index of the user's font, if there is one.
const USERS_FACE: usize = EMBEDDED.len();
const REGULAR_WEIGHT: u16 = 400;
/// Advances are clamped to this many ems, since only a broken font states more.
pub const WIDEST_GLYPH: f32 = 4.0;

/// Loaded only when a character is in neither the user's font nor the embedded ones.
static SYSTEM_FONTS: LazyLock<fontdb::Database> = LazyLock::new(|| {
    let mut fonts = fontdb::Database::new();
    fonts.load_system_fonts();
    fonts
});

#[derive(Clone)]
pub struct Face {
    pub data: Arc<dyn AsRef<[u8]> + Send + Sync>,
    pub index: u32,
    /// Parsed once, for shaping.
    pub(super) parsed: Option<harfrust::Font>,
}

/// The advance of `c` in ems, or `None` if the font has no outline for it.
fn advance_in(data: &[u8], index: u32, c: char) -> Option<f32> {
    const EM: f32 = 1000.0;
    let font = skrifa::FontRef::from_index(data, index).ok()?;
    let glyph = font.charmap().map(c)?;
    font.outline_glyphs().get(glyph)?;
    let metrics = font.glyph_metrics(Size::new(EM), LocationRef::default());
    // A colour font's own outlines are empty, and would be drawn as a silent gap.
    let is_blank = || {
        metrics
            .bounds(glyph)
            .is_none_or(|bounds| bounds.x_max <= bounds.x_min)
    };
    if font.color_glyphs().get(glyph).is_some() && is_blank() {
        return None;
    }
    Some((metrics.advance_width(glyph)? / EM).clamp(0.0, WIDEST_GLYPH))
}

impl Face {
    fn new(data: Arc<dyn AsRef<[u8]> + Send + Sync>, index: u32) -> Self {
        let parsed = harfrust::Font::new(Arc::clone(&data), index);
        Self {
            data,
            index,
            parsed,
        }
    }

    fn of_users(font: Asset) -> Result<Self> {
        let parsed = skrifa::FontRef::from_index(&font.bytes, 0);
        if !parsed.is_ok_and(|parsed| parsed.charmap().has_map()) {
            return Err(Error::Input(format!(
                "{} is not a font; --font takes a .ttf, .otf or .ttc file",
                font.name
            )));
        }
        Ok(Self::new(Arc::new(font.bytes), 0))
    }

    pub fn bytes(&self) -> &[u8] {
        (*self.data).as_ref()
    }

    /// The character as SVG path data, with y upwards, in units of which `em` make an em.
    pub(super) fn outline(&self, c: char, em: f32) -> Option<String> {
        let font = skrifa::FontRef::from_index(self.bytes(), self.index).ok()?;
        let mut path = SvgPen::with_precision(0);
        font.outline_glyphs()
            .get(font.charmap().map(c)?)?
            .draw(Size::new(em), &mut path)
            .ok()?;
        Some(path.to_string())
    }

    pub(super) fn advance(&self, c: char) -> Option<f32> {
        advance_in(self.bytes(), self.index, c)
    }
}

#[derive(Clone, Copy)]
pub struct Glyph {
    pub face: usize,
    /// In ems.
    pub advance: f32,
}

#[derive(Default)]
struct Found {
    faces: Vec<Face>,
    system_faces: HashMap<fontdb::ID, usize>,
    /// `None` if no font has the character.
    glyphs: HashMap<(char, Font), Option<Glyph>>,
}

pub struct Faces {
    found: Mutex<Found>,
    has_users: bool,
}

impl Faces {
    pub fn new(users: Option<Asset>) -> Result<Self> {
        let has_users = users.is_some();
        let mut faces = Vec::from(EMBEDDED.map(|bytes| Face::new(Arc::new(bytes), 0)));
        faces.extend(users.map(Face::of_users).transpose()?);
        let found = Mutex::new(Found {
            faces,
            ..Found::default()
        });
        Ok(Self { found, has_users })
    }

    fn found(&self) -> MutexGuard<'_, Found> {
        self.found.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, index: usize) -> Option<Face> {
        self.found().faces.get(index).cloned()
    }

    pub fn main(&self, font: Font) -> usize {
        if self.has_users {
            USERS_FACE
        } else {
            font as usize
        }
    }

    /// Looks for `c` in the user's and the embedded faces only, so system fonts are not loaded.
    pub fn own_glyph(&self, c: char, font: Font) -> Option<Glyph> {
        let found = self.found();
        let preferred = [self.main(font), font as usize];
        preferred
            .into_iter()
            .chain(0..EMBEDDED.len())
            .find_map(|face| {
                let advance = found.faces[face].advance(c)?;
                Some(Glyph { face, advance })
            })
    }

    pub fn glyph(&self, c: char, font: Font) -> Option<Glyph> {
        if let Some(&known) = self.found().glyphs.get(&(c, font)) {
            return known;
        }
        let own = self.own_glyph(c, font);
        let mut found = self.found();
        let glyph = own.or_else(|| found.system_glyph(c));
        found.glyphs.insert((c, font), glyph);
        glyph
    }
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
            let copy = |data: &[u8], index: u32| Face::new(Arc::new(data.to_vec()), index);
            self.faces.push(SYSTEM_FONTS.with_face_data(id, copy)?);
            self.system_faces.insert(id, self.faces.len() - 1);
        }
        Some(self.system_faces[&id])
    }
}
