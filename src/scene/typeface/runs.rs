//! Splits a line into runs of one face and one direction. Measuring and drawing use the same runs,
//! so they agree on widths.

use harfrust::{Buffer, Direction, ShapeOptions, ShaperFont};
use skrifa::raw::TableProvider;
use unicode_bidi::{BidiClass, ParagraphBidiInfo, bidi_class, get_base_direction_full};
use unicode_segmentation::UnicodeSegmentation;

use super::faces::WIDEST_GLYPH;
use super::{Font, Type, Typeface};

pub struct Run<'a> {
    /// In logical order.
    pub text: &'a str,
    pub face: usize,
    pub is_right_to_left: bool,
}

/// Joiners and variation selectors, which need no glyph.
fn only_steers(c: char) -> bool {
    matches!(c, '\u{200c}' | '\u{200d}' | '\u{fe00}'..='\u{fe0f}')
}

impl Typeface {
    /// The runs of a line in visual order, from left to right.
    pub fn runs<'a>(&self, line: &'a str, font: Font) -> Vec<Run<'a>> {
        let mut runs = Vec::new();
        for (stretch, is_right_to_left) in visual_order(line) {
            let mut parts = self.split_by_face(stretch, font);
            if is_right_to_left {
                parts.reverse();
            }
            let run = |(text, face)| Run {
                text,
                face,
                is_right_to_left,
            };
            runs.extend(parts.into_iter().map(run));
        }
        runs
    }

    fn split_by_face<'a>(&self, text: &'a str, font: Font) -> Vec<(&'a str, usize)> {
        let mut parts: Vec<(&str, usize)> = Vec::new();
        for (at, grapheme) in text.grapheme_indices(true) {
            let face = self.face_of_grapheme(grapheme, font);
            match parts.last_mut() {
                Some((part, last)) if *last == face => {
                    *part = &text[at - part.len()..at + grapheme.len()];
                }
                _ => parts.push((grapheme, face)),
            }
        }
        parts
    }

    /// Prefers a face that has the whole grapheme, since an accent from another face is misplaced.
    fn face_of_grapheme(&self, grapheme: &str, font: Font) -> usize {
        let drawn = || grapheme.chars().filter(|&c| !only_steers(c));
        let mut candidates = drawn().filter_map(|c| self.face_of(c, font));
        let first = candidates.next().unwrap_or(self.main_face(font));
        if drawn().count() == 1 {
            return first;
        }
        let has_all = |&index: &usize| {
            let face = self.face(index);
            face.is_some_and(|face| drawn().all(|c| face.advance(c).is_some()))
        };
        let mut candidates = std::iter::once(first).chain(candidates);
        candidates.find(has_all).unwrap_or(first)
    }

    /// In pixels, not rounded.
    pub fn run_width(&self, run: &Run<'_>, style: Type) -> f32 {
        if self.is_shaped(style) {
            self.shaped_ems(run) * style.size
        } else {
            self.width(run.text, style) as f32
        }
    }

    pub(super) fn shaped_ems(&self, run: &Run<'_>) -> f32 {
        self.shape(run).unwrap_or(0.0)
    }

    /// A run's width in ems, from the same shaper that resvg draws with.
    fn shape(&self, run: &Run<'_>) -> Option<f32> {
        let face = self.face(run.face)?;
        let tables = skrifa::FontRef::from_index(face.bytes(), face.index).ok()?;
        let em = f32::from(tables.head().ok()?.units_per_em().max(1));
        let mut buffer = Buffer::new();
        buffer.push_str(run.text);
        buffer.set_direction(if run.is_right_to_left {
            Direction::RightToLeft
        } else {
            Direction::LeftToRight
        });
        buffer.guess_segment_properties();
        let shaper = ShaperFont::new(face.parsed.as_ref()?);
        harfrust::shape(&shaper, &mut buffer, ShapeOptions::new()).ok()?;
        let advances = buffer
            .glyph_positions()
            .iter()
            .map(|glyph| glyph.x_advance as f32 / em);
        Some(advances.map(|ems| ems.clamp(0.0, WIDEST_GLYPH)).sum())
    }
}

/// Whether the text's base direction, set by its first strong character, is right to left.
pub fn is_right_to_left(text: &str) -> bool {
    get_base_direction_full(text) == unicode_bidi::Direction::Rtl
}

/// Whether any of the text may be drawn out of its logical order.
pub fn has_right_to_left(text: &str) -> bool {
    let reorders = |c| matches!(bidi_class(c), BidiClass::R | BidiClass::AL | BidiClass::AN);
    !text.is_ascii() && text.chars().any(reorders)
}

/// The line's bidi runs in visual order, left to right, each with whether it reads right to left.
pub fn visual_order(line: &str) -> Vec<(&str, bool)> {
    if !has_right_to_left(line) {
        return vec![(line, false)];
    }
    let (levels, ranges) = ParagraphBidiInfo::new(line, None).visual_runs(0..line.len());
    ranges
        .into_iter()
        .map(|range| (&line[range.clone()], levels[range.start].is_rtl()))
        .collect()
}
