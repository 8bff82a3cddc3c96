//! Which way text runs.

use unicode_bidi::{BidiClass, Direction, ParagraphBidiInfo, bidi_class, get_base_direction_full};

/// Whether the text's base direction, set by its first strong character, is right to left.
pub fn is_right_to_left(text: &str) -> bool {
    get_base_direction_full(text) == Direction::Rtl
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
