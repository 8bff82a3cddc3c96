//! The JSON formats, and what they share: finding the document, and saving what is whole of a cut-off one.

pub mod cpuprofile;
pub mod speedscope;
pub mod trace;

use std::io::Read;

use serde::Deserialize;

use super::source::Source;
use crate::error::{Error, Result};
use crate::limits;
use crate::recording::Recording;

/// Old V8 profiles nest two levels for each frame.
const MOST_NESTING: usize = 2 * limits::STACK_DEPTH + 16;
const STACK_BYTES_PER_LEVEL: usize = 4096;

/// Where the document starts, below any title or shell prompt.
pub fn start(head: &[u8]) -> Option<usize> {
    let line_starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', head).map(|end| end + 1));
    line_starts
        .take(20)
        .find(|&start| match head[start..].trim_ascii_start() {
            [b'{', rest @ ..] => rest.trim_ascii_start().starts_with(b"\""),
            [b'[', rest @ ..] => {
                rest.trim_ascii_start().starts_with(b"{")
                    && rest.trim_ascii_start()[1..]
                        .trim_ascii_start()
                        .starts_with(b"\"")
            }
            _ => false,
        })
}

fn has_key(head: &[u8], key: &str) -> bool {
    start(head).is_some() && memchr::memmem::find(head, format!("\"{key}\"").as_bytes()).is_some()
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
        source
            .by_ref()
            .take(limits::WHOLE_IN_MEMORY + 1)
            .read_to_end(&mut bytes)
            .map_err(Error::reading(&source.name))?;
        if bytes.len() as u64 > limits::WHOLE_IN_MEMORY {
            return Err(Error::Limit(format!(
                "{} passes the limit of {} MiB of JSON; record for a shorter time",
                source.name.display(),
                limits::WHOLE_IN_MEMORY >> 20
            )));
        }
        bytes.drain(..start(&bytes).unwrap_or(0));
        let whole_below = whole_below(bytes.trim_ascii_start().first().copied().unwrap_or(0));
        let (mut open, mut nesting, mut in_string, mut is_escaped) = (Vec::new(), 0, false, false);
        // The length to cut to, and how many brackets are open there.
        let mut last_whole = (0, 0);
        for (at, &byte) in bytes.iter().enumerate() {
            match byte {
                _ if in_string => {
                    (in_string, is_escaped) =
                        (is_escaped || byte != b'"', !is_escaped && byte == b'\\')
                }
                b'"' => in_string = true,
                b'[' | b'{' if open.len() >= MOST_NESTING => {
                    return Err(Error::Limit(format!(
                        "{} nests deeper than the limit of {} frames allows",
                        source.name.display(),
                        limits::STACK_DEPTH
                    )));
                }
                b'[' | b'{' => {
                    open.push(byte + 2);
                    nesting = nesting.max(open.len());
                }
                b']' | b'}' => {
                    open.pop();
                    last_whole = if open.len() <= whole_below {
                        (at + 1, open.len())
                    } else {
                        last_whole
                    };
                    if open.is_empty() {
                        break;
                    }
                }
                b',' if open.len() <= whole_below => last_whole = (at, open.len()),
                _ => {}
            }
        }
        bytes.truncate(last_whole.0);
        bytes.extend(open.iter().take(last_whole.1).rev());
        let text = String::from_utf8(bytes)
            .unwrap_or_else(|invalid| String::from_utf8_lossy(invalid.as_bytes()).into_owned());
        Ok(Self {
            text,
            nesting,
            is_cut_off: !open.is_empty(),
        })
    }

    /// Parses it, on a stack deep enough for its nesting, and hands the result to `convert`, whose error is the problem in words.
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
        let thread = std::thread::Builder::new()
            .stack_size((2 << 20) + self.nesting * STACK_BYTES_PER_LEVEL);
        let converted = std::thread::scope(|scope| {
            thread
                .spawn_scoped(scope, parse)
                .map(|thread| thread.join())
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

type Converted<T = Recording> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;
