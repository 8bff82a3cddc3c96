//! Keeps users' text from acting as anything but text.

use std::borrow::Cow;

/// Replaces what would act on a terminal, reorder a line or break XML.
pub fn printable(text: &str) -> Cow<'_, str> {
    if is_printable_ascii(text) || !text.contains(acts) {
        return Cow::Borrowed(text);
    }
    text.chars()
        .map(|c| if acts(c) { stand_in(c) } else { c })
        .collect()
}

/// Does not stop early, so that it vectorises.
fn is_printable_ascii(text: &str) -> bool {
    text.bytes()
        .fold(true, |plain, byte| plain & (b' '..=b'~').contains(&byte))
}

fn acts(c: char) -> bool {
    let breaks_line = matches!(c, '\u{2028}' | '\u{2029}');
    let sets_direction = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let breaks_xml = matches!(c, '\u{fffe}' | '\u{ffff}');
    c.is_control() || breaks_line || sets_direction || breaks_xml
}

fn stand_in(c: char) -> char {
    if c.is_whitespace() {
        ' '
    } else {
        char::REPLACEMENT_CHARACTER
    }
}
