//! The JSON formats, and what they share: finding the document, and saving what is whole of a cut-off one.

pub mod cpuprofile;
mod extent;
pub mod firefox;
mod number;
mod outline;
mod spans;
pub mod speedscope;
pub mod stackprof;
pub mod trace;

use serde::Deserialize;

use self::extent::Extent;
use self::number::Number;
use self::outline::Outline;
use super::source::Source;
use super::{InputFormat, unknown};
use crate::error::{Error, Result};
use crate::limits;
use crate::recording::Recording;

const MOST_PREAMBLE_LINES: usize = 20;
const BASE_STACK_BYTES: usize = 2 << 20;
const STACK_BYTES_PER_LEVEL: usize = 4096;

/// Its error is the problem in words.
type Converted<T = Recording> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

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

/// Takes in the whole document, since the key that tells may come last.
pub fn detect(source: &mut Source<'_>) -> Result<InputFormat> {
    source.peek_all()?;
    let text = source.head();
    Outline::of(&text[start(text).unwrap_or(0)..])
        .format
        .ok_or_else(|| {
            let help = unknown::READABLE;
            source.invalid(format!(
                "this JSON is no profile of a known kind, or is cut off at its start; {help}"
            ))
        })
}

fn non_empty(text: Option<&str>) -> Option<&str> {
    text.filter(|text| !text.is_empty())
}

#[derive(Clone, Copy)]
struct Opening {
    is_array: bool,
    /// The profile is under a key of the outermost object.
    is_wrapped: bool,
}

struct Document {
    text: String,
    is_wrapped: bool,
    nesting: usize,
    is_cut_off: bool,
}

impl Document {
    /// A cut-off document is closed after its last whole value that is nested at most `whole_below` deep.
    /// Anything deeper, such as a stack, is kept whole or not at all.
    fn read(source: &mut Source<'_>, whole_below: impl Fn(Opening) -> usize) -> Result<Self> {
        let mut bytes = source.read_whole()?;
        bytes.drain(..start(&bytes).unwrap_or(0));
        let opening = Opening {
            is_array: bytes.trim_ascii_start().starts_with(b"["),
            is_wrapped: Outline::of(&bytes).is_wrapped,
        };
        let Some(extent) = Extent::measure(&bytes, whole_below(opening)) else {
            return Err(Error::Limit(format!(
                "{} nests deeper than the limit of {} frames allows",
                source.name.display(),
                limits::STACK_DEPTH
            )));
        };
        extent.close(&mut bytes);
        let text = String::from_utf8(bytes)
            .unwrap_or_else(|invalid| String::from_utf8_lossy(invalid.as_bytes()).into_owned());
        Ok(Self {
            text,
            is_wrapped: opening.is_wrapped,
            nesting: extent.deepest_nesting,
            is_cut_off: extent.is_cut_off(),
        })
    }

    /// Parses it, on a stack deep enough for its nesting, and hands the result to `convert`.
    fn convert<'d, T: Deserialize<'d>>(
        &'d self,
        source: &Source<'_>,
        convert: impl FnOnce(T) -> Converted + Send,
    ) -> Result<Recording> {
        let parse = move || {
            let mut parser = serde_json::Deserializer::from_str(&self.text);
            parser.disable_recursion_limit();
            convert(T::deserialize(&mut parser)?)
        };
        let stack_bytes = BASE_STACK_BYTES + self.nesting * STACK_BYTES_PER_LEVEL;
        let builder = std::thread::Builder::new().stack_size(stack_bytes);
        let converted = std::thread::scope(|scope| {
            let thread = builder.spawn_scoped(scope, parse);
            thread.map(|thread| thread.join())
        })
        .map_err(Error::reading(&source.name))?;
        match converted.unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
            Ok(mut recording) => {
                if self.is_cut_off {
                    recording.warn(source.cut_off_warning());
                }
                Ok(recording)
            }
            Err(_) if self.is_cut_off => Err(source
                .invalid("it is cut off before its samples are whole; copy or record it again")),
            Err(problem) => {
                Err(source.invalid(format!("invalid profile ({problem}); export it again")))
            }
        }
    }
}
