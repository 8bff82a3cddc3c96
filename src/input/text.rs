//! What the readers of line-based formats share.

use std::borrow::Cow;
use std::io::{self, Read};

use super::binary::MIB;
use super::source::{Source, UTF8_BOM, read_once};
use crate::common::units;
use crate::error::{Error, Result};
use crate::limits;
use crate::recording::Recording;

const LINE_BLOCK_BYTES: usize = 1 << 20;
const LIVE_READ_BYTES: usize = 1 << 18;
const MOST_READ_BYTES: usize = limits::LINE_BYTES / 4;

/// The lines of `text`, without their line ends and trailing blanks.
pub fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let unterminated = (!text.is_empty() && !text.ends_with(b"\n")).then_some(text.len());
    let mut start = 0;
    memchr::memchr_iter(b'\n', text)
        .chain(unterminated)
        .map(move |end| {
            let line = &text[start..end];
            start = end + 1;
            trimmed(line)
        })
}

/// Without its end and trailing blanks, and without the byte order mark that it keeps when `cat` joins files.
#[inline]
pub fn trimmed(line: &[u8]) -> &[u8] {
    line.strip_prefix(UTF8_BOM).unwrap_or(line).trim_ascii_end()
}

/// Invalid bytes become replacement characters.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    std::str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

pub fn is_indented(line: &[u8]) -> bool {
    line.first().is_some_and(u8::is_ascii_whitespace)
}

pub fn is_digits(word: &[u8]) -> bool {
    !word.is_empty() && word.iter().all(u8::is_ascii_digit)
}

pub fn is_hex(word: &[u8]) -> bool {
    !word.is_empty() && word.iter().all(u8::is_ascii_hexdigit)
}

/// `main` for `main+0x21`.
pub fn without_offset(symbol: &[u8]) -> &[u8] {
    let digits = symbol
        .iter()
        .rev()
        .take_while(|byte| byte.is_ascii_hexdigit())
        .count();
    symbol[..symbol.len() - digits]
        .strip_suffix(b"+0x")
        .filter(|name| digits > 0 && !name.is_empty())
        .unwrap_or(symbol)
}

/// Cuts a stream into blocks that end where a record ends.
pub struct Blocks<'s, 'a> {
    pub source: &'s mut Source<'a>,
    /// Read, but not yet in a block. At the end of the stream, the last record if nothing closed it.
    pub rest: Vec<u8>,
    /// How much to read at once; `None` takes what has arrived.
    pub size: Option<usize>,
    /// Where the last complete record of a text ends.
    boundary: fn(&[u8]) -> Option<usize>,
}

impl<'s, 'a> Blocks<'s, 'a> {
    pub fn new(
        source: &'s mut Source<'a>,
        size: Option<usize>,
        boundary: fn(&[u8]) -> Option<usize>,
    ) -> Self {
        Self {
            source,
            rest: Vec::new(),
            size,
            boundary,
        }
    }

    /// The next block, in `spare`'s memory.
    pub fn next(&mut self, mut spare: Vec<u8>) -> Result<Option<Vec<u8>>> {
        loop {
            if self
                .read_more()
                .map_err(Error::reading(&self.source.name))?
                == 0
            {
                return Ok(None);
            }
            let end = (self.boundary)(&self.rest);
            self.check_limit(end.is_some())?;
            if let Some(end) = end {
                spare.clear();
                spare.extend_from_slice(&self.rest[end..]);
                self.rest.truncate(end);
                return Ok(Some(std::mem::replace(&mut self.rest, spare)));
            }
        }
    }

    fn read_more(&mut self) -> io::Result<usize> {
        let Some(size) = self.size else {
            return read_once(self.source, &mut self.rest, LIVE_READ_BYTES);
        };
        // Doubling keeps the search for a boundary linear when there is none.
        let size = size.max(self.rest.len().min(MOST_READ_BYTES));
        self.rest.reserve(size);
        self.source
            .unread()
            .take(size as u64)
            .read_to_end(&mut self.rest)
    }

    fn check_limit(&self, has_boundary: bool) -> Result<()> {
        let is_too_long = |text: &[u8]| text.len() > limits::LINE_BYTES;
        if is_too_long(&self.rest) && (!has_boundary || lines(&self.rest).any(is_too_long)) {
            let name = self.source.name.display();
            let limit = limits::LINE_BYTES as u64 / MIB;
            return Err(Error::Limit(format!(
                "{name}: one line or sample passes the limit of {limit} MiB"
            )));
        }
        Ok(())
    }
}

/// A line that is too long hides the format, so this looks for one before an input is called unknown.
pub fn check_first_line(source: &mut Source<'_>) -> Result<()> {
    if source.head().contains(&b'\n') {
        return Ok(());
    }
    let mut blocks = Blocks::new(source, Some(LINE_BLOCK_BYTES), after_last_line);
    blocks.next(Vec::new()).map(drop)
}

fn after_last_line(text: &[u8]) -> Option<usize> {
    memchr::memrchr(b'\n', text).map(|end| end + 1)
}

/// Calls `visit` with each line, its number, and whether a line end closed it.
pub fn for_each_line(
    source: &mut Source<'_>,
    mut visit: impl FnMut(&[u8], u64, bool) -> Result<()>,
) -> Result<()> {
    let mut blocks = Blocks::new(source, Some(LINE_BLOCK_BYTES), after_last_line);
    let mut number = 0;
    let mut spare = Vec::new();
    while let Some(block) = blocks.next(spare)? {
        for line in lines(&block) {
            number += 1;
            visit(line, number, true)?;
        }
        spare = block;
    }
    if !blocks.source.is_damaged()
        && let Some(unclosed) = lines(&blocks.rest).next()
    {
        visit(unclosed, number + 1, false)?;
    }
    Ok(())
}

/// The lines that could not be read.
#[derive(Clone, Copy, Default)]
pub struct Skipped {
    count: u64,
    first: u64,
}

impl Skipped {
    pub fn add(&mut self, line_number: u64) {
        if self.count == 0 {
            self.first = line_number;
        }
        self.count += 1;
    }

    /// Adds those of a block that starts after `lines_before` lines.
    pub fn append(&mut self, other: Self, lines_before: u64) {
        if self.count == 0 {
            self.first = other.first + lines_before;
        }
        self.count += other.count;
    }

    pub fn is_empty(self) -> bool {
        self.count == 0
    }

    pub fn report(self, source: &Source<'_>, recording: &mut Recording) {
        source.note_skipped_lines(self.count);
        if !self.is_empty() {
            let name = source.name.display();
            let lines = units::counted(self.count as f64, "line");
            recording.warn(format!(
                "{name}: skipped {lines} that could not be read; the first is line {}",
                self.first
            ));
        }
    }
}
