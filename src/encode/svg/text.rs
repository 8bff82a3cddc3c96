//! Text as markup, and the fonts that it needs.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;

use crate::raster::markup;
use crate::scene::{Font, Scene, Text, Typeface, is_right_to_left};

/// Right-to-left text ends at its left edge, which is where `x` is.
const RIGHT_TO_LEFT: &str = r#" direction="rtl" unicode-bidi="embed" text-anchor="end""#;
/// How a font with PostScript outlines begins.
const OTF_MAGIC: &[u8] = b"OTTO";

/// A larger font, such as any for Chinese or Japanese, is not embedded. The glyphs in use are drawn.
const LARGEST_FONT: usize = 250_000;
/// The units of those glyphs' outlines.
const EM: f32 = 1000.0;
/// In these blocks, letters change shape or place beside each other, so only their font can set them.
const SHAPED: [RangeInclusive<char>; 3] = [
    '\u{300}'..='\u{36f}',
    '\u{590}'..='\u{1dff}',
    '\u{fb00}'..='\u{feff}',
];

fn is_outlined(typeface: &Typeface, text: &Text) -> bool {
    let face = typeface.face(typeface.main_face(text.style.font));
    let needs_font = |character: char| SHAPED.iter().any(|block| block.contains(&character));
    face.is_some_and(|face| face.bytes().len() > LARGEST_FONT) && !text.content.contains(needs_font)
}

/// The text as uses of the glyphs that `definitions` gives.
fn outlined(typeface: &Typeface, text: &Text) -> String {
    let Text {
        x,
        style,
        ink,
        content,
        ..
    } = text;
    let scale = style.size / EM;
    let glyph = |(at, character): (usize, char)| {
        let x = typeface.width(&content[..at], *style) as f32 / scale;
        format!(r##"<use href="#g{}" x="{x:.0}"/>"##, character as u32)
    };
    let glyphs: String = content.char_indices().map(glyph).collect();
    format!(
        r#"<g fill="{ink}" transform="translate({x} {}) scale({scale} -{scale})">{glyphs}</g>"#,
        text.baseline()
    )
}

/// The outline of each character that is drawn and not set.
pub fn definitions(typeface: &Typeface, scenes: &[Scene]) -> String {
    let texts = scenes
        .iter()
        .flat_map(|scene| &scene.texts)
        .filter(|text| is_outlined(typeface, text));
    let used: BTreeSet<char> = texts.flat_map(|text| text.content.chars()).collect();
    let path = |character: char| {
        Some(format!(
            r#"<defs><path id="g{}" d="{}"/></defs>"#,
            character as u32,
            typeface.outline(character, EM)?
        ))
    };
    used.into_iter().filter_map(path).collect()
}

/// By face, so that a user's font, which stands for all three, is embedded once.
fn family(face: usize) -> String {
    format!("flamereel{face}")
}

/// For a viewer that lacks the font or a character.
fn fallback(font: Font) -> &'static str {
    match font {
        Font::Code => "monospace",
        Font::Prose | Font::Heading => "sans-serif",
    }
}

pub fn element(typeface: &Typeface, text: &Text) -> String {
    let Text {
        x,
        style,
        ink,
        content,
        ..
    } = text;
    let y = text.baseline();
    let family = family(typeface.main_face(style.font));
    let fallback = fallback(style.font);
    let font = format!(
        r#"font-family="{family},{fallback}" font-size="{:.1}""#,
        style.size
    );
    let width = typeface.width(content, *style);
    let direction = if is_right_to_left(content) {
        RIGHT_TO_LEFT
    } else {
        ""
    };
    // Unseen text over the outlines can still be searched and copied.
    let (outlines, ink) = match is_outlined(typeface, text) {
        true => (outlined(typeface, text), "transparent".into()),
        false => (String::new(), ink.to_string()),
    };
    format!(
        r#"{outlines}<text x="{x}" y="{y}" {font} fill="{ink}" textLength="{width}"{direction}>{}</text>"#,
        markup::escape(content)
    )
}

/// The CSS that embeds the fonts that the scenes use.
pub fn font_faces(typeface: &Typeface, scenes: &[Scene]) -> String {
    let texts = scenes.iter().flat_map(|scene| &scene.texts);
    let shown = texts.filter(|text| !text.content.is_empty() && !is_outlined(typeface, text));
    let used: BTreeSet<usize> = shown
        .map(|text| typeface.main_face(text.style.font))
        .collect();
    let rule = |index: usize| {
        let face = typeface.face(index)?;
        let family = family(index);
        let kind = if face.bytes().starts_with(OTF_MAGIC) {
            "otf"
        } else {
            "ttf"
        };
        let data = BASE64.encode(face.bytes());
        Some(format!(
            "@font-face{{font-family:{family};src:url(data:font/{kind};base64,{data})}}"
        ))
    };
    used.into_iter().filter_map(rule).collect()
}
