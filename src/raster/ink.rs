//! Turns a piece of text into the pixels that it covers, through resvg.

use resvg::usvg;
use tiny_skia::{Pixmap, Transform};

use super::markup;
use crate::scene::{Font, Rect, Type, Typeface};

/// Makes resvg set a run from the right even if it holds only punctuation.
const RIGHT_TO_LEFT_OVERRIDE: &str = "\u{202e}";
/// Keeps the spaces that end such a run from being moved to its right.
const RIGHT_TO_LEFT_MARK: &str = "\u{200f}";
/// With a face's index after it, the family that names that face.
const FACE_FAMILY: &str = "flamereel-face-";

pub struct Fonts<'a>(pub &'a Typeface);

impl usvg::FontResolver for Fonts<'_> {
    fn select_font(&self, font: &usvg::Font) -> Option<usvg::FontKey> {
        let named = font.families().iter().find_map(|family| match family {
            usvg::FontFamily::Named(name) => name.strip_prefix(FACE_FAMILY)?.parse().ok(),
            _ => None,
        });
        let face = named.unwrap_or(self.0.main_face(Font::Code));
        Some(usvg::FontKey(face as u64))
    }

    fn select_fallback(
        &self,
        c: char,
        _: &usvg::Font,
        _: &[usvg::FontKey],
    ) -> Option<usvg::FontKey> {
        self.0
            .face_of(c, Font::Code)
            .map(|face| usvg::FontKey(face as u64))
    }

    fn load(&self, key: usvg::FontKey) -> Option<usvg::FontData> {
        self.0.face(key.0 as usize).map(|face| usvg::FontData {
            data: face.data,
            index: face.index,
        })
    }
}

/// A pixel that text covers, placed from its origin on the baseline.
pub struct Dot {
    pub x: i16,
    pub y: i16,
    pub coverage: u8,
}

pub type Ink = Vec<Dot>;

/// How soft edges are rounded to a few colours.
pub struct Edges {
    /// Of coverage, above none.
    pub steps: u8,
    /// A little extra keeps thin stems solid.
    contrast: f32,
    haze: f32,
}

impl Edges {
    /// Labels are many and move, so more steps would add little but GIF bytes.
    const CRISP: Self = Self {
        steps: 3,
        contrast: 1.18,
        haze: 0.05,
    };
    pub const SMOOTH: Self = Self {
        steps: 5,
        contrast: 1.08,
        haze: 0.02,
    };

    pub fn of(font: Font) -> Self {
        match font {
            Font::Code => Self::CRISP,
            Font::Prose | Font::Heading => Self::SMOOTH,
        }
    }

    fn coverage(&self, alpha: u8) -> u8 {
        let steps = f32::from(self.steps);
        let opacity = f32::from(alpha) / 255.0 * self.contrast - self.haze;
        (opacity * steps + 0.5).min(steps) as u8
    }
}

/// The room in which a text is rasterised, from its origin on the baseline.
pub fn room_of(typeface: &Typeface, text: &str, style: Type) -> Rect {
    let margin = style.size.ceil() as i32;
    let width = typeface.width(text, style).max(1) + 2 * margin;
    Rect::new(-margin, -(margin * 3 / 2), width, 2 * margin + 2)
}

/// `shift` is the part of a pixel by which the text stands to the right of its origin.
pub fn rasterise(typeface: &Typeface, text: &str, style: Type, shift: f32) -> Ink {
    let Rect {
        x,
        y,
        width,
        height,
    } = room_of(typeface, text, style);
    let (margin, baseline) = (-x, -y);
    let elements = elements(typeface, text, style, (margin as f32 + shift, baseline));
    let Some(mask) = render(typeface, &elements, width as u32, height as u32) else {
        return Ink::new();
    };
    let edges = Edges::of(style.font);
    let covered = mask
        .pixels()
        .iter()
        .zip(0..)
        .filter(|(pixel, _)| pixel.alpha() > 0);
    let dots = covered.map(|(pixel, at)| Dot {
        x: (at % width - margin) as i16,
        y: (at / width - baseline) as i16,
        coverage: edges.coverage(pixel.alpha()),
    });
    dots.filter(|dot| dot.coverage > 0).collect()
}

/// One for each run. Left to itself, resvg would take every line as left to right, and set all
/// of it in a fallback font for the sake of one character.
fn elements(typeface: &Typeface, text: &str, style: Type, (mut x, y): (f32, i32)) -> String {
    let size = style.size;
    let mut elements = String::new();
    for run in typeface.runs(text, style.font) {
        let width = typeface.run_width(&run, style);
        // Code must take the room that was measured for it: whole pixels for each character.
        let fitted = if style.font == Font::Code && run.text.chars().count() > 1 {
            format!(
                r#" textLength="{}" lengthAdjust="spacingAndGlyphs""#,
                width.max(1.0)
            )
        } else {
            String::new()
        };
        let font = format!(
            r#"font-family="{FACE_FAMILY}{}" font-size="{size}""#,
            run.face
        );
        let mut content = markup::escape(run.text);
        if run.is_right_to_left {
            content = format!("{RIGHT_TO_LEFT_OVERRIDE}{content}{RIGHT_TO_LEFT_MARK}");
        }
        elements += &format!(
            r#"<text x="{x}" y="{y}" {font}{fitted} xml:space="preserve">{content}</text>"#
        );
        x += width;
    }
    elements
}

fn render(typeface: &Typeface, elements: &str, width: u32, height: u32) -> Option<Pixmap> {
    let svg = markup::document((width, height), "") + elements + "</svg>";
    let resolvers = usvg::Resolvers {
        font: &Fonts(typeface),
        ..usvg::Resolvers::default()
    };
    let tree = usvg::Tree::from_str(&svg, &usvg::Options::default(), &resolvers).ok()?;
    let mut mask = Pixmap::new(width, height)?;
    resvg::render(&tree, Transform::identity(), &mut mask.as_mut());
    Some(mask)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::typeface::Ruler;

    #[test]
    fn ink_ends_where_the_measured_width_does() {
        let typeface = Typeface::new(None, Ruler::Font).unwrap();
        // An underscore is as wide as its advance.
        let text = "AVATAR  To Ты, “Wave” → 11.7 ms AVAVAVAV _";
        for font in [Font::Prose, Font::Heading] {
            for size in [11.0, 17.5, 60.0] {
                let style = Type { font, size };
                let ink = rasterise(&typeface, text, style, 0.0);
                let right = ink.iter().map(|dot| i32::from(dot.x) + 1).max().unwrap();
                assert!(
                    right.abs_diff(typeface.width(text, style)) <= 2,
                    "{style:?}"
                );
            }
        }
    }
}
