//! Text as markup, and the fonts that it needs.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;

use crate::raster::markup;
use crate::scene::{Font, Scene, Text, Typeface, is_right_to_left};

/// Right-to-left text ends at its left edge, which is where `x` is.
const RIGHT_TO_LEFT: &str = r#" direction="rtl" unicode-bidi="embed" text-anchor="end""#;
/// How a font with PostScript outlines begins.
const OTF_MAGIC: &[u8] = b"OTTO";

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
    format!(
        r#"<text x="{x}" y="{y}" {font} fill="{ink}" textLength="{width}"{direction}>{}</text>"#,
        markup::escape(content)
    )
}

/// The CSS that embeds the fonts that the scenes use.
pub fn font_faces(typeface: &Typeface, scenes: &[Scene]) -> String {
    let texts = scenes.iter().flat_map(|scene| &scene.texts);
    let shown = texts.filter(|text| !text.content.is_empty());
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
