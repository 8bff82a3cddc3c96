//! Draws text from glyphs that resvg rasterises once each.

use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use foldhash::HashMap;
use resvg::usvg;
use tiny_skia::{Pixmap, Transform};

use super::{Pixel, markup, pixels_mut};
use crate::common::color::Rgb;
use crate::scene::Text;
use crate::scene::typeface::Typeface;

/// Text has this many steps of coverage above none. More would add little but GIF bytes.
pub const COVERAGE_STEPS: u8 = 3;

pub struct Fonts<'a>(pub &'a Typeface);

impl usvg::FontResolver for Fonts<'_> {
    fn select_font(&self, _: &usvg::Font) -> Option<usvg::FontKey> {
        Some(usvg::FontKey(0))
    }

    fn select_fallback(
        &self,
        c: char,
        _: &usvg::Font,
        _: &[usvg::FontKey],
    ) -> Option<usvg::FontKey> {
        self.0.face_of(c).map(|face| usvg::FontKey(face as u64))
    }

    fn load(&self, key: usvg::FontKey) -> Option<usvg::FontData> {
        self.0.face(key.0 as usize).map(|face| usvg::FontData {
            data: face.data,
            index: face.index,
        })
    }
}

/// A pixel that a glyph covers, placed from its origin on the baseline.
struct Dot {
    x: i16,
    y: i16,
    coverage: u8,
}

type Ink = Vec<Dot>;

/// One size of text.
struct Sheet {
    ascii: [OnceLock<Ink>; 128],
    /// Runs of other characters are shaped whole, since many scripts join or combine.
    runs: RwLock<HashMap<String, Arc<Ink>>>,
}

impl Sheet {
    fn new() -> Self {
        Self {
            ascii: std::array::from_fn(|_| OnceLock::new()),
            runs: RwLock::default(),
        }
    }
}

pub struct Glyphs<'a> {
    typeface: &'a Typeface,
    sheets: RwLock<HashMap<u32, Arc<Sheet>>>,
}

/// The colour of a pixel of `text` with this coverage, on its own ground.
pub fn shade(text: &Text, coverage: u8) -> Rgb {
    let [r, g, b, _] = blend(text.ground.opaque(), text.ink, coverage);
    Rgb([r, g, b])
}

fn blend(under: Pixel, ink: Rgb, coverage: u8) -> Pixel {
    const STEPS: u16 = COVERAGE_STEPS as u16;
    let ink = ink.opaque();
    let coverage = u16::from(coverage);
    std::array::from_fn(|at| {
        let sum = u16::from(ink[at]) * coverage + u16::from(under[at]) * (STEPS - coverage);
        ((sum + STEPS / 2) / STEPS) as u8
    })
}

/// A little extra contrast keeps thin stems solid.
fn coverage_of(alpha: u8) -> u8 {
    const CONTRAST: f32 = 1.18;
    const HAZE: f32 = 0.05;
    let steps = f32::from(COVERAGE_STEPS);
    let opacity = f32::from(alpha) / 255.0 * CONTRAST - HAZE;
    (opacity * steps + 0.5).min(steps) as u8
}

fn cached<K: std::hash::Hash + Eq, V>(
    cache: &RwLock<HashMap<K, Arc<V>>>,
    key: K,
    make: impl FnOnce() -> V,
) -> Arc<V> {
    if let Some(value) = cache
        .read()
        .unwrap_or_else(PoisonError::into_inner)
        .get(&key)
    {
        return Arc::clone(value);
    }
    let value = Arc::new(make());
    let mut cache = cache.write().unwrap_or_else(PoisonError::into_inner);
    Arc::clone(cache.entry(key).or_insert(value))
}

impl<'a> Glyphs<'a> {
    pub fn new(typeface: &'a Typeface) -> Self {
        Self {
            typeface,
            sheets: RwLock::default(),
        }
    }

    pub fn draw(&self, canvas: &mut Pixmap, text: &Text) {
        let sheet = cached(&self.sheets, text.size.to_bits(), Sheet::new);
        let width = canvas.width() as i32;
        let height = canvas.height() as i32;
        let baseline = text.baseline();
        let pixels = pixels_mut(canvas);
        let ground = text.ground.opaque();
        let on_ground: [Pixel; COVERAGE_STEPS as usize + 1] =
            std::array::from_fn(|coverage| shade(text, coverage as u8).opaque());
        let mut stamp = |ink: &Ink, pen: i32| {
            for dot in ink {
                let x = pen + i32::from(dot.x);
                let y = baseline + i32::from(dot.y);
                if (0..width).contains(&x) && (0..height).contains(&y) {
                    let pixel = &mut pixels[(y * width + x) as usize];
                    *pixel = if *pixel == ground {
                        on_ground[usize::from(dot.coverage)]
                    } else {
                        blend(*pixel, text.ink, dot.coverage)
                    };
                }
            }
        };
        let mut pen = text.x;
        let mut rest = text.content.as_str();
        while let Some(&first) = rest.as_bytes().first() {
            let length = if first.is_ascii() {
                1
            } else {
                rest.find(|c: char| c.is_ascii()).unwrap_or(rest.len())
            };
            let (run, later) = rest.split_at(length);
            let rasterise = || self.rasterise(run, text.size);
            match sheet.ascii.get(usize::from(first)) {
                Some(glyph) => stamp(glyph.get_or_init(rasterise), pen),
                None => stamp(&cached(&sheet.runs, run.to_owned(), rasterise), pen),
            }
            pen += self.typeface.width(run, text.size);
            rest = later;
        }
    }

    fn rasterise(&self, run: &str, size: f32) -> Ink {
        let margin = size.ceil() as i32;
        let advance = self.typeface.width(run, size).max(1);
        let width = advance + 2 * margin;
        let height = 2 * margin + 2;
        let baseline = margin * 3 / 2;
        // A run must take the room that was measured for it, which is whole pixels for each
        // character.
        let fitted = if run.chars().count() > 1 {
            format!(r#" textLength="{advance}" lengthAdjust="spacingAndGlyphs""#)
        } else {
            String::new()
        };
        let content = markup::escape(run);
        let element = format!(
            r#"<text x="{margin}" y="{baseline}" font-size="{size}"{fitted}>{content}</text>"#
        );
        let Some(mask) = self.render(&element, width as u32, height as u32) else {
            return Ink::new();
        };
        let dots = mask.pixels().iter().zip(0..).map(|(pixel, at)| Dot {
            x: (at % width - margin) as i16,
            y: (at / width - baseline) as i16,
            coverage: coverage_of(pixel.alpha()),
        });
        dots.filter(|dot| dot.coverage > 0).collect()
    }

    fn render(&self, element: &str, width: u32, height: u32) -> Option<Pixmap> {
        let svg = markup::document((width, height), "") + element + "</svg>";
        let resolvers = usvg::Resolvers {
            font: &Fonts(self.typeface),
            ..usvg::Resolvers::default()
        };
        let tree = usvg::Tree::from_str(&svg, &usvg::Options::default(), &resolvers).ok()?;
        let mut mask = Pixmap::new(width, height)?;
        resvg::render(&tree, Transform::identity(), &mut mask.as_mut());
        Some(mask)
    }
}
