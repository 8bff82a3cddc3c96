//! The frame lines that a block has had so far. They repeat, so each is parsed once.
//!
//! A frame mostly has the same caller as last time. So the line that came next then is tried first, which saves
//! finding the line's end and hashing it.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use super::frame::{Frame, Identity};
use crate::input::text::trimmed;
use crate::recording::{FrameId, Frames};

/// A typical block has one distinct frame line in this many bytes.
const BYTES_PER_DISTINCT_LINE: usize = 600;

pub type LineId = u32;

struct Line<'a> {
    text: &'a [u8],
    /// Its place in `KnownLines::frames`.
    frames: Range<u32>,
    /// The known line that last followed it.
    next: Option<LineId>,
}

#[derive(Default)]
pub struct KnownLines<'a> {
    lines: Vec<Line<'a>>,
    by_text: HashMap<&'a [u8], LineId>,
    /// Lines that differ only in their addresses have the same frames.
    by_identity: HashMap<Identity<'a>, Range<u32>>,
    frames: Vec<FrameId>,
    /// The line that was taken last, if it is known.
    last: Option<LineId>,
    /// The one before it, while `last` is still new.
    before_new: Option<LineId>,
}

impl<'a> KnownLines<'a> {
    pub fn for_bytes(bytes: usize) -> Self {
        let expected = bytes / BYTES_PER_DISTINCT_LINE;
        Self {
            lines: Vec::with_capacity(expected),
            by_text: HashMap::with_capacity(expected),
            by_identity: HashMap::with_capacity(expected / 2),
            ..Self::default()
        }
    }

    /// Takes the first line off `text`. It is an error only in that the line is not known.
    #[inline]
    pub fn take_line(&mut self, text: &mut &'a [u8]) -> Result<LineId, &'a [u8]> {
        let expected = self.last.and_then(|last| self.lines[last as usize].next);
        if let Some(id) = expected
            && let Some([b'\n', rest @ ..]) = text.strip_prefix(self.text_of(id))
        {
            (*text, self.last) = (rest, expected);
            return Ok(id);
        }
        let length = memchr::memchr(b'\n', text).map_or(text.len(), |end| end + 1);
        let line = trimmed(&text[..length]);
        *text = &text[length..];
        self.before_new = self.last.take();
        let id = *self.by_text.get(line).ok_or(line)?;
        self.follow_with(id);
        Ok(id)
    }

    fn follow_with(&mut self, id: LineId) {
        if let Some(before) = self.before_new {
            self.lines[before as usize].next = Some(id);
        }
        self.last = Some(id);
    }

    /// Remembers the line that was just taken, and interns its frames.
    pub fn add(&mut self, text: &'a [u8], frame: &Frame<'a>, frames: &mut Frames) -> LineId {
        let known = self.by_identity.entry(frame.identity()).or_insert_with(|| {
            let start = self.frames.len() as u32;
            frame.intern(frames, &mut self.frames);
            start..self.frames.len() as u32
        });
        let id = self.lines.len() as LineId;
        self.lines.push(Line {
            text,
            frames: known.clone(),
            next: None,
        });
        self.by_text.insert(text, id);
        self.follow_with(id);
        id
    }

    pub fn text_of(&self, id: LineId) -> &'a [u8] {
        self.lines[id as usize].text
    }

    /// The innermost first.
    pub fn frames_of(&self, id: LineId) -> &[FrameId] {
        let Range { start, end } = self.lines[id as usize].frames;
        &self.frames[start as usize..end as usize]
    }
}
