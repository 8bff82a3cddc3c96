//! Tells JSON formats apart by the keys at the top of a document, whatever its values say.

use super::extent::string_length;
use crate::input::InputFormat;

/// The inspector's `Profiler.stop` and Firefox's old developer tools put a profile under this key.
const WRAPPER: &[u8] = b"profile";
/// The events of a bare array that are looked at.
const EXAMINED_EVENTS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Outline {
    pub format: Option<InputFormat>,
    pub is_wrapped: bool,
}

/// Visits each key with its depth, which is 1 in the outermost object, until `visit` says false.
fn for_each_key<'a>(bytes: &'a [u8], mut visit: impl FnMut(usize, &'a [u8]) -> bool) {
    let mut depth = 0_usize;
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match byte {
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth <= 1 => return,
            b'}' | b']' => depth -= 1,
            b'"' => {
                let Some(length) = string_length(&bytes[at..]) else {
                    return;
                };
                let text = &bytes[at..at + length];
                at += length + 1;
                if bytes[at..].trim_ascii_start().starts_with(b":") && !visit(depth, text) {
                    return;
                }
            }
            _ => {}
        }
    }
}

fn format_of(keys: &[&[u8]]) -> Option<InputFormat> {
    let has = |key: &str| keys.contains(&key.as_bytes());
    let signs = [
        (has("traceEvents"), InputFormat::ChromeTrace),
        (
            has("nodes") || has("head") || has("timeDeltas"),
            InputFormat::Cpuprofile,
        ),
        (
            has("profiles") || (has("shared") && !has("meta")),
            InputFormat::Speedscope,
        ),
        (
            has("meta") && (has("threads") || has("libs")),
            InputFormat::Firefox,
        ),
        (has("mode") && has("frames"), InputFormat::Stackprof),
        (has("frame_records"), InputFormat::Pyinstrument),
    ];
    signs
        .into_iter()
        .find_map(|(is_it, format)| is_it.then_some(format))
}

/// A heap profile has a `head` like an old CPU profile, and differs only in its nodes' keys.
fn has_sizes(document: &[u8]) -> bool {
    const EXAMINED_BYTES: usize = 1 << 16;
    let mut has_size = false;
    for_each_key(&document[..document.len().min(EXAMINED_BYTES)], |_, key| {
        has_size = key == b"selfSize";
        !has_size
    });
    has_size
}

impl Outline {
    pub fn of(document: &[u8]) -> Self {
        /// No profile has more at its top, and looking them up would be slow.
        const MOST_KEYS: usize = 256;
        if document.trim_ascii_start().starts_with(b"[") {
            return Self::of_array(document);
        }
        let (mut outer, mut inner): (Vec<&[u8]>, Vec<&[u8]>) = (Vec::new(), Vec::new());
        for_each_key(document, |depth, key| {
            match depth {
                1 => outer.push(key),
                2 if outer.last() == Some(&WRAPPER) => inner.push(key),
                _ => return true,
            }
            format_of(&outer).is_none() && outer.len() + inner.len() < MOST_KEYS
        });
        let format = format_of(&outer);
        let found = match format.or(format_of(&inner)) {
            Some(InputFormat::Cpuprofile) if has_sizes(document) => Some(InputFormat::Heapprofile),
            found => found,
        };
        Self {
            format: found,
            is_wrapped: format.is_none() && !inner.is_empty(),
        }
    }

    fn of_array(document: &[u8]) -> Self {
        const KEYS_AN_EVENT: usize = 8;
        let mut keys = 0;
        let mut has_phase = false;
        for_each_key(document, |depth, key| {
            keys += usize::from(depth == 2);
            has_phase |= depth == 2 && key == b"ph";
            !has_phase && keys < EXAMINED_EVENTS * KEYS_AN_EVENT
        });
        Self {
            format: has_phase.then_some(InputFormat::ChromeTrace),
            is_wrapped: false,
        }
    }
}
