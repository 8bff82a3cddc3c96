//! Reads a JSON document, whole or in pieces, and saves what is whole of a cut-off one.
//!
//! A piece is a valid document with the keys of the whole, and the next stretch of a long array.

use serde::Deserialize;

use super::extent::Extent;
use super::flaw::{Flaw, Origin, count_lines};
use super::{Converted, outline_of, start};
use crate::error::{Error, Result};
use crate::input::source::Source;
use crate::limits;
use crate::recording::Recording;

const PIECE_BYTES: usize = 1 << 20;
const BASE_STACK_BYTES: usize = 2 << 20;
const STACK_BYTES_PER_LEVEL: usize = 4096;

#[derive(Clone, Copy)]
pub struct Opening {
    pub is_array: bool,
    /// The profile is under a key of the outermost object.
    pub is_wrapped: bool,
    origin: Origin,
}

impl Opening {
    /// Leaves the source at the document's start.
    fn find(source: &mut Source<'_>) -> Result<Self> {
        let is_wrapped = outline_of(source)?.is_wrapped;
        let start = start(source.head()).unwrap_or(0);
        source.skip_head(start);
        Ok(Self {
            is_array: source.head()[start..].trim_ascii_start().starts_with(b"["),
            is_wrapped,
            origin: Origin {
                lines_before: count_lines(&source.head()[..start]),
                is_first: true,
            },
        })
    }
}

pub struct Document {
    text: String,
    pub opening: Opening,
    nesting: usize,
    is_cut_off: bool,
}

/// Builds a recording from a document's pieces.
pub trait Gatherer: Default + Send {
    fn take(&mut self, piece: &Document) -> Converted<()>;
    fn finish(self) -> Converted;
}

fn measure(bytes: &[u8], whole_below: usize, source: &Source<'_>) -> Result<Extent> {
    Extent::measure(bytes, whole_below).ok_or_else(|| {
        Error::Limit(format!(
            "{} nests deeper than the limit of {} frames allows",
            source.name.display(),
            limits::NESTED_FRAMES
        ))
    })
}

impl Document {
    fn new(bytes: Vec<u8>, opening: Opening, extent: &Extent, is_cut_off: bool) -> Self {
        let text = String::from_utf8(bytes)
            .unwrap_or_else(|invalid| String::from_utf8_lossy(invalid.as_bytes()).into_owned());
        Self {
            text,
            opening,
            nesting: extent.deepest_nesting,
            is_cut_off,
        }
    }

    /// A cut-off document is closed after its last whole value that is nested at most `whole_below` deep.
    /// Anything deeper, such as a stack, is kept whole or not at all.
    pub fn read(source: &mut Source<'_>, whole_below: impl Fn(Opening) -> usize) -> Result<Self> {
        let opening = Opening::find(source)?;
        let mut bytes = source.read_whole()?;
        let extent = measure(&bytes, whole_below(opening), source)?;
        extent.close(&mut bytes);
        Ok(Self::new(bytes, opening, &extent, extent.is_cut_off()))
    }

    /// Only for use in a `Gatherer` or through `convert`, which give it a stack for its nesting.
    pub fn parse<'d, T: Deserialize<'d>>(&'d self) -> Converted<T> {
        let mut parser = serde_json::Deserializer::from_str(&self.text);
        parser.disable_recursion_limit();
        T::deserialize(&mut parser).map_err(|error| Flaw::new(&error, self.opening.origin).into())
    }

    pub fn convert<'d, T: Deserialize<'d>>(
        &'d self,
        source: &Source<'_>,
        convert: impl FnOnce(T) -> Converted + Send,
    ) -> Result<Recording> {
        let converted = self.on_deep_stack(source, || convert(self.parse()?))?;
        conclude(converted, self.is_cut_off, source)
    }

    fn on_deep_stack<T: Send>(
        &self,
        source: &Source<'_>,
        work: impl FnOnce() -> T + Send,
    ) -> Result<T> {
        if cfg!(target_family = "wasm") {
            // It has no threads. The size of its one stack is chosen when it is linked.
            return Ok(work());
        }
        let stack_bytes = BASE_STACK_BYTES + self.nesting * STACK_BYTES_PER_LEVEL;
        let builder = std::thread::Builder::new().stack_size(stack_bytes);
        let joined = std::thread::scope(|scope| {
            let thread = builder.spawn_scoped(scope, work);
            thread.map(|thread| thread.join())
        });
        let outcome = joined.map_err(Error::reading(&source.name))?;
        Ok(outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    }
}

/// As `Document::read`, but holds only one piece of the text at a time.
pub fn gather<G: Gatherer>(
    source: &mut Source<'_>,
    whole_below: impl Fn(Opening) -> usize,
) -> Result<Recording> {
    let mut opening = Opening::find(source)?;
    let mut gatherer = G::default();
    let mut bytes = Vec::new();
    loop {
        let has_more = read_more(source, &mut bytes)?;
        let extent = measure(&bytes, whole_below(opening), source)?;
        let is_last = !has_more || !extent.is_cut_off();
        let is_first = opening.origin.is_first;
        let lines_read = opening.origin.lines_before + count_lines(&bytes);
        let rest = if is_last {
            extent.close(&mut bytes);
            Vec::new()
        } else if let Some(rest) = extent.part(&mut bytes) {
            rest
        } else {
            continue;
        };
        let is_cut_off = is_last && extent.is_cut_off();
        let text = std::mem::replace(&mut bytes, rest);
        let piece = Document::new(text, opening, &extent, is_cut_off);
        let mut taken = Ok(());
        if is_first || !piece.text.is_empty() {
            taken = piece.on_deep_stack(source, || gatherer.take(&piece))?;
        }
        if !is_first {
            taken = taken.map_err(without_place);
        }
        if is_last || taken.is_err() {
            return conclude(taken.and_then(|()| gatherer.finish()), is_cut_off, source);
        }
        // The rest opens with copies of the enclosing keys, so its lines are counted from its end.
        opening.origin = Origin {
            lines_before: lines_read - count_lines(&bytes),
            is_first: false,
        };
    }
}

/// False at the end. Doubling keeps the search for a seam linear where there is none.
fn read_more(source: &mut Source<'_>, bytes: &mut Vec<u8>) -> Result<bool> {
    let wanted = PIECE_BYTES.max(bytes.len());
    Ok(source.read_within_limit(bytes, wanted)? == wanted)
}

/// A later piece's lines and columns are not the file's, except in a `Flaw`, which corrects them.
fn without_place(problem: super::Problem) -> super::Problem {
    if problem.is::<Flaw>() {
        return problem;
    }
    let words = problem.to_string();
    words.split(" at line ").next().unwrap_or_default().into()
}

fn conclude(converted: Converted, is_cut_off: bool, source: &Source<'_>) -> Result<Recording> {
    match converted {
        Ok(mut recording) => {
            if is_cut_off {
                recording.warn(source.cut_off_warning());
            }
            Ok(recording)
        }
        // Closing a cut-off document leaves valid JSON, so the cut cannot be the cause of this.
        Err(problem)
            if problem
                .downcast_ref()
                .is_some_and(|flaw: &Flaw| flaw.is_syntax) =>
        {
            Err(source.invalid(format!(
                "invalid JSON at {problem}; correct that line, where the usual cause is \
                 a quote or a line break that the profiler did not escape"
            )))
        }
        Err(_) if is_cut_off => {
            Err(source
                .invalid("it is cut off before its samples are whole; copy or record it again"))
        }
        Err(problem) => Err(source.invalid(format!(
            "invalid profile ({problem}); if the profiler wrote it so, try another of its formats"
        ))),
    }
}
