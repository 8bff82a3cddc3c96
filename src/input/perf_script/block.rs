//! Parses one block of whole samples, independently of the others.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::frame::Frame;
use super::header::{Header, first_word};
use super::known_lines::{KnownLines, LineId};
use super::modules::Inlined;
use crate::error::Result;
use crate::input::symbolize::{INLINED, Located};
use crate::input::text::{Skipped, decode, is_digits, is_indented};
use crate::input::{ReadOptions, perf_events, perf_stack};
use crate::recording::{Clock, FrameId, FrameKind, NANOS, Recording, Sample};

/// A shorter word of hexadecimal digits at the start of a line may be a program's name.
const FEWEST_UNINDENTED_ADDRESS_DIGITS: usize = 8;

#[derive(Default)]
pub struct Parsed {
    pub recording: Recording,
    pub skipped: Skipped,
    pub lines: u64,
    /// Frames end in their library, so a line that does not is incomplete.
    pub has_libraries: bool,
    /// The text itself marks the stacks that were cut.
    pub states_lost_roots: bool,
    /// Samples that perf's own diagnostics say were lost.
    pub lost_notice: Option<String>,
    /// Symbols with a sample implausibly far from their start.
    pub sprawling: BTreeSet<String>,
}

/// A line that is a header without a timestamp if frames follow it.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    line: &'a [u8],
    number: u64,
}

#[derive(Default)]
struct Parser<'a> {
    parsed: Parsed,
    open: Option<Header<'a>>,
    candidate: Option<Candidate<'a>>,
    leaf_first: Vec<FrameId>,
    known: KnownLines<'a>,
    /// By command and thread id.
    threads: HashMap<(&'a [u8], i64), u32>,
    events: HashMap<&'a [u8], usize>,
    inlined: Inlined<'a>,
    timed_samples: usize,
    is_double_spaced: bool,
    reads_lines: bool,
    skips_inlined: bool,
    /// The last frame's line, and whether that frame is to go if the next has the same address.
    last_frame: (&'a [u8], bool),
}

pub fn parse(block: &[u8], options: &ReadOptions) -> Result<Parsed> {
    let mut parser = Parser {
        known: KnownLines::for_bytes(block.len()),
        reads_lines: options.lines,
        skips_inlined: options.no_inline,
        ..Parser::default()
    };
    let mut rest = block;
    while !rest.is_empty() {
        parser.parsed.lines += 1;
        match parser.known.take_line(&mut rest) {
            Ok(known) => parser.add_frames(known),
            Err(line) => parser.new_line(line)?,
        }
    }
    parser.close()?;
    parser.inlined.give_up(&mut parser.parsed.recording.frames);

    Ok(parser.parsed)
}

/// What `+srcline` adds under a frame: `  kiln.c:12` or `  libc.so.6[2724a]`.
pub fn is_source_line(line: &[u8]) -> bool {
    let line = line.strip_suffix(INLINED.as_bytes()).unwrap_or(line);
    let located = line.ends_with(b"]")
        || line
            .rsplit(|&byte| byte == b':')
            .next()
            .is_some_and(is_digits);
    matches!(line, [b' ', b' ', first, ..] if !first.is_ascii_whitespace()) && located
}

fn is_comment(line: &[u8]) -> bool {
    line.trim_ascii_start().starts_with(b"#")
        && Header::timed(line).is_none_or(|header| header.event.is_empty())
}

/// A header that cannot be taken for a frame.
fn certain_header(line: &[u8]) -> Option<Header<'_>> {
    match Header::timed(line) {
        None if line.starts_with(b" ") => Header::one_line_untimed(line),
        timed => timed,
    }
}

fn frame_in(line: &[u8]) -> Option<Frame<'_>> {
    if is_indented(line) {
        return Frame::parse(line)
            .or_else(|| Frame::parse_loosely(line).filter(|frame| frame.library.is_some()));
    }
    // `dd 700 cycles:` is a header and `ffffffff8103d0ca read (vmlinux)` a frame.
    let (address, _) = first_word(line);
    let is_long = address.len() >= FEWEST_UNINDENTED_ADDRESS_DIGITS;
    Frame::parse(line).filter(|frame| frame.library.is_some() || is_long)
}

impl<'a> Parser<'a> {
    fn new_line(&mut self, line: &'a [u8]) -> Result<()> {
        if line.is_empty() {
            return self.blank_line();
        }
        if is_comment(line) {
            return Ok(());
        }
        if let Some(header) = certain_header(line) {
            self.close()?;
            self.open = header.is_sample().then_some(header);
            return Ok(());
        }
        if self.open.is_some() && is_source_line(line) {
            self.add_source(line);
            return Ok(());
        }
        let number = self.parsed.lines;
        match frame_in(line) {
            Some(frame) => self.add_new_frame(line, &frame),
            None if is_indented(line) && self.open.is_some() => self.parsed.skipped.add(number),
            None => {
                self.close()?;
                self.open = Header::one_line_untimed(line);
                self.candidate = self.open.is_none().then_some(Candidate { line, number });
            }
        }
        Ok(())
    }

    /// In a double-spaced file a blank line follows the header too, and then only the next header closes the sample.
    fn blank_line(&mut self) -> Result<()> {
        let is_timed = self.open.as_ref().is_some_and(|open| open.time.is_some());
        self.is_double_spaced |= is_timed && self.leaf_first.is_empty();
        if self.is_double_spaced {
            return Ok(());
        }
        self.close()
    }

    fn add_new_frame(&mut self, line: &'a [u8], frame: &Frame<'a>) {
        self.parsed.has_libraries |= frame.library.is_some();
        let frames = &mut self.parsed.recording.frames;
        let known = self.known.add(line, frame, frames);
        let ids = self.known.frames_of(known);
        self.inlined.note(frame, ids, frames);
        self.parsed.states_lost_roots |= frames.kind(ids[0]) == FrameKind::LostRoot;
        if frame.is_far_into_symbol() {
            self.parsed.sprawling.insert(frames.name(ids[0]).to_owned());
        }
        self.add_frames(known);
    }

    /// For a line that `is_source_line`.
    fn add_source(&mut self, line: &[u8]) {
        let source = line.strip_suffix(INLINED.as_bytes());
        self.parsed.recording.marks_inlined = true;
        self.last_frame.1 = source.is_some() && self.skips_inlined;
        let Some(frame) = self.leaf_first.last_mut().filter(|_| self.reads_lines) else {
            return;
        };
        let source = decode(source.unwrap_or(line).trim_ascii());
        let place = source
            .rsplit_once(':')
            .and_then(|(path, line)| Some((path.to_owned(), line.parse().ok()?)));
        let frames = &mut self.parsed.recording.frames;
        let located = Located {
            function: frames.name(*frame).to_owned(),
            line: place.filter(|(path, _)| path != "??"),
        };
        let module = frames.module(*frame).to_owned();
        *frame = frames.intern_in(&located.name_with_line(), frames.kind(*frame), &module);
    }

    #[inline]
    fn add_frames(&mut self, known: LineId) {
        let line = self.known.text_of(known);
        // perf can mark the function that holds the others too, and that one must stay.
        let (earlier, is_inlined) = std::mem::replace(&mut self.last_frame, (line, false));
        if is_inlined && first_word(earlier).0 == first_word(line).0 {
            self.leaf_first.pop();
        }
        if self.open.is_none() {
            if self.timed_samples > 0 {
                // Their header is damaged or missing, and a sample without a time would be an invention.
                self.skip_candidate();
                self.parsed.skipped.add(self.parsed.lines);
                return;
            }
            self.open = Some(match self.candidate.take() {
                Some(candidate) => Header::untimed(candidate.line),
                None => Header::default(),
            });
        }
        match self.known.frames_of(known) {
            [frame] => self.leaf_first.push(*frame),
            frames => self.leaf_first.extend_from_slice(frames),
        }
    }

    fn skip_candidate(&mut self) {
        let Some(Candidate { line, number }) = self.candidate.take() else {
            return;
        };
        let text = decode(line);
        if text.starts_with("Processed ") && text.contains(" lost ") {
            self.parsed.lost_notice = Some(text.into_owned());
        } else if !text.starts_with("build id event received") {
            self.parsed.skipped.add(number);
        }
    }

    /// A sample whose call chain came back empty has no frames to vouch for its header.
    fn open_bare_candidate(&mut self) {
        let Some(candidate) = self.candidate else {
            return;
        };
        let header = Header::untimed(candidate.line);
        let is_complete = header.tid != 0 && !header.event.is_empty() && header.rest.is_empty();
        if is_complete && self.timed_samples == 0 {
            self.open = Some(header);
            self.candidate = None;
        }
    }

    fn close(&mut self) -> Result<()> {
        self.is_double_spaced = false;
        self.open_bare_candidate();
        self.skip_candidate();
        let Some(header) = self.open.take() else {
            return Ok(());
        };
        self.follow_clock(&header);
        self.add_sample(&header)
    }

    fn follow_clock(&mut self, header: &Header<'_>) {
        let recording = &mut self.parsed.recording;
        if header.time.is_none() {
            recording.clock = Clock::SampleOrder;
            return;
        }
        self.timed_samples += 1;
        if recording.clock == Clock::SampleOrder {
            // The samples so far were the remains of one whose header came before the file's start.
            for event in &mut recording.events {
                event.samples.clear();
            }
            recording.clock = Clock::Timestamps;
            self.parsed.skipped.add(1);
        }
    }

    fn add_sample(&mut self, header: &Header<'a>) -> Result<()> {
        let recording = &mut self.parsed.recording;
        if self.leaf_first.is_empty()
            && let Some(frame) = Frame::after_payload(header.rest)
        {
            self.parsed.has_libraries |= frame.library.is_some();
            frame.intern(&mut recording.frames, &mut self.leaf_first);
        }
        let thread = *self
            .threads
            .entry((header.comm, header.tid))
            .or_insert_with(|| recording.thread(&decode(header.comm), header.tid));
        let period = header.period.unwrap_or(1).max(1);
        let sample = Sample {
            time: header
                .time
                .unwrap_or_else(|| recording.len() as u64 * NANOS as u64),
            value: period as f64,
            stack: perf_stack::intern(recording, thread, &mut self.leaf_first)?,
            thread,
        };
        let event = *self.events.entry(header.event).or_insert_with(|| {
            let name = decode(header.event);
            recording.event(&name, || perf_events::meaning(&name, period))
        });
        recording.push(event, sample)
    }
}
