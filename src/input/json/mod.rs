//! The JSON formats, and how to find a document and tell its format.

mod document;
mod extent;
pub mod firefox;
mod flaw;
mod hermes;
mod number;
mod outline;
pub mod pyinstrument;
mod spans;
pub mod speedscope;
pub mod stackprof;
pub mod trace;
pub mod v8;

use self::document::Document;
use self::number::Number;
use self::outline::Outline;
use super::source::Source;
use super::{InputFormat, unknown};
use crate::common::units;
use crate::error::Result;
use crate::recording::Recording;

const MOST_PREAMBLE_LINES: usize = 20;

/// In words.
type Problem = Box<dyn std::error::Error + Send + Sync>;
type Converted<T = Recording> = std::result::Result<T, Problem>;

/// Where the document starts, below any title or shell prompt.
pub fn start(head: &[u8]) -> Option<usize> {
    let later_starts = memchr::memchr_iter(b'\n', head).map(|end| end + 1);
    std::iter::once(0)
        .chain(later_starts)
        .take(MOST_PREAMBLE_LINES)
        .find(|&start| opens_document(&head[start..]))
}

/// An object with a key, alone or as the first in an array.
fn opens_document(text: &[u8]) -> bool {
    let text = text.trim_ascii_start();
    let object = text.strip_prefix(b"[").unwrap_or(text).trim_ascii_start();
    let members = object.strip_prefix(b"{");
    members.is_some_and(|members| members.trim_ascii_start().starts_with(b"\""))
}

pub fn detect(source: &mut Source<'_>) -> Result<InputFormat> {
    outline_of(source)?.format.ok_or_else(|| {
        let help = unknown::READABLE;
        source.invalid(format!(
            "this JSON is no profile of a known kind, or is cut off at its start; {help}"
        ))
    })
}

/// Takes in as much as it needs, since the key that tells may come last.
fn outline_of(source: &mut Source<'_>) -> Result<Outline> {
    loop {
        let text = source.head();
        let outline = Outline::of(&text[start(text).unwrap_or(0)..]);
        if outline.format.is_some() || !source.double_head()? {
            return Ok(outline);
        }
    }
}

fn warn_of_untimed(count: f64, recording: &mut Recording) {
    if count > 0.0 {
        let samples = units::counted(count, "sample");
        recording.warn(format!("skipped {samples} without a time"));
    }
}

fn non_empty(text: Option<&str>) -> Option<&str> {
    text.filter(|text| !text.is_empty())
}
