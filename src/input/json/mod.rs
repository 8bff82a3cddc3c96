//! The JSON formats, and what they share: finding the document, and saving what is whole of a cut-off one.

pub mod cpuprofile;
mod extent;
pub mod speedscope;
pub mod trace;

use serde::Deserialize;

use self::extent::Extent;
use super::binary::{MIB, read_up_to};
use super::source::Source;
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

fn has_key(head: &[u8], key: &str) -> bool {
    let quoted = format!("\"{key}\"");
    start(head).is_some() && memchr::memmem::find(head, quoted.as_bytes()).is_some()
}

fn non_empty(text: Option<&str>) -> Option<&str> {
    text.filter(|text| !text.is_empty())
}

struct Document {
    text: String,
    nesting: usize,
    is_cut_off: bool,
}

impl Document {
    /// A cut-off document is closed after its last whole value that is nested at most `whole_below` deep.
    /// Anything deeper, such as a stack, is kept whole or not at all.
    fn read(source: &mut Source<'_>, whole_below: impl Fn(u8) -> usize) -> Result<Self> {
        let mut bytes = Vec::new();
        read_up_to(source, limits::WHOLE_IN_MEMORY + 1, &mut bytes)
            .map_err(Error::reading(&source.name))?;
        if bytes.len() as u64 > limits::WHOLE_IN_MEMORY {
            return Err(Error::Limit(format!(
                "{} passes the limit of {} MiB of JSON; record for a shorter time",
                source.name.display(),
                limits::WHOLE_IN_MEMORY / MIB
            )));
        }
        bytes.drain(..start(&bytes).unwrap_or(0));
        let first_byte = bytes.trim_ascii_start().first().copied().unwrap_or(0);
        let Some(extent) = Extent::measure(&bytes, whole_below(first_byte)) else {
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
