//! Draws text from glyphs that resvg rasterises once each.

use std::sync::{Arc, PoisonError, RwLock};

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

/// The pixels that a glyph covers: x and y from its origin on the baseline, and coverage.
type Ink = Vec<(i16, i16, u8)>;

/// One size of text.
struct Sheet {
    ascii: [std::sync::OnceLock<Ink>; 128],
    /// Runs of other characters are shaped whole, since many scripts join or combine.
    runs: RwLock<HashMap<String, Arc<Ink>>>,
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
    let (ink, steps, coverage) = (ink.opaque(), u16::from(COVERAGE_STEPS), u16::from(coverage));
    std::array::from_fn(|at| {
        ((u16::from(ink[at]) * coverage + u16::from(under[at]) * (steps - coverage) + steps / 2)
            / steps) as u8
    })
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
    Arc::clone(
        cache
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(key)
            .or_insert(value),
    )
}

impl<'a> Glyphs<'a> {
    pub fn new(typeface: &'a Typeface) -> Self {
        Self {
            typeface,
            sheets: RwLock::default(),
        }
    }

    pub fn draw(&self, canvas: &mut Pixmap, text: &Text) {
        let new_sheet = || Sheet {
            ascii: std::array::from_fn(|_| std::sync::OnceLock::new()),
            runs: RwLock::default(),
        };
        let sheet = cached(&self.sheets, text.size.to_bits(), new_sheet);
        let (width, height, baseline) = (
            canvas.width() as i32,
            canvas.height() as i32,
            text.baseline(),
        );
        let pixels = pixels_mut(canvas);
        let ground = text.ground.opaque();
        let on_ground: [Pixel; COVERAGE_STEPS as usize + 1] =
            std::array::from_fn(|coverage| shade(text, coverage as u8).opaque());
        let mut stamp = |ink: &Ink, pen: i32| {
            for &(dx, dy, coverage) in ink {
                let (x, y) = (pen + i32::from(dx), baseline + i32::from(dy));
                if (0..width).contains(&x) && (0..height).contains(&y) {
                    let pixel = &mut pixels[(y * width + x) as usize];
                    *pixel = if *pixel == ground {
                        on_ground[usize::from(coverage)]
                    } else {
                        blend(*pixel, text.ink, coverage)
                    };
                }
            }
        };
        let (mut pen, mut rest) = (text.x, text.content.as_str());
        while let Some(&first) = rest.as_bytes().first() {
            let length = if first.is_ascii() {
                1
            } else {
                rest.find(|c: char| c.is_ascii()).unwrap_or(rest.len())
            };
            let (run, later) = rest.split_at(length);
            match sheet.ascii.get(usize::from(first)) {
                Some(glyph) => stamp(glyph.get_or_init(|| self.rasterise(run, text.size)), pen),
                None => stamp(
                    &cached(&sheet.runs, run.to_owned(), || {
                        self.rasterise(run, text.size)
                    }),
                    pen,
                ),
            }
            pen += self.typeface.width(run, text.size);
            rest = later;
        }
    }

    fn rasterise(&self, run: &str, size: f32) -> Ink {
        let (margin, advance) = (size.ceil() as i32, self.typeface.width(run, size).max(1));
        let (width, height, baseline) = (advance + 2 * margin, 2 * margin + 2, margin * 3 / 2);
        // A run must take the room that was measured for it, which is whole pixels for each character.
        let fitted = if run.chars().count() > 1 {
            format!(r#" textLength="{advance}" lengthAdjust="spacingAndGlyphs""#)
        } else {
            String::new()
        };
        let svg = markup::document((width as u32, height as u32), "")
            + &format!(
                r#"<text x="{margin}" y="{baseline}" font-size="{size}"{fitted}>{}</text></svg>"#,
                markup::escape(run)
            );
        let resolvers = usvg::Resolvers {
            font: &Fonts(self.typeface),
            ..usvg::Resolvers::default()
        };
        let tree = usvg::Tree::from_str(&svg, &usvg::Options::default(), &resolvers);
        let (Ok(tree), Some(mut mask)) = (tree, Pixmap::new(width as u32, height as u32)) else {
            return Ink::new();
        };
        resvg::render(&tree, Transform::identity(), &mut mask.as_mut());
        // A little extra contrast keeps thin stems solid.
        let coverage = |alpha: u8| {
            ((f32::from(alpha) / 255.0 * 1.18 - 0.05) * f32::from(COVERAGE_STEPS) + 0.5)
                .min(COVERAGE_STEPS.into()) as u8
        };
        let covered = mask.pixels().iter().zip(0..).map(|(pixel, at)| {
            (
                (at % width - margin) as i16,
                (at / width - baseline) as i16,
                coverage(pixel.alpha()),
            )
        });
        covered.filter(|&(_, _, coverage)| coverage > 0).collect()
    }
}
