//! Keeps users' text from acting as anything but text.

use std::borrow::Cow;

/// Replaces what would act on a terminal, reorder a line or break XML.
pub fn printable(text: &str) -> Cow<'_, str> {
    fn acts(c: char) -> bool {
        c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    }
    if !text.contains(acts) {
        return Cow::Borrowed(text);
    }
    let stand_in = |c: char| {
        if c.is_whitespace() {
            ' '
        } else {
            char::REPLACEMENT_CHARACTER
        }
    };
    text.chars()
        .map(|c| if acts(c) { stand_in(c) } else { c })
        .collect()
}
