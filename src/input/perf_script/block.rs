//! Parses one block of whole samples, independently of the others.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use super::frame::Frame;
use super::header::{Header, first_word};
use crate::error::Result;
use crate::input::perf_stack;
use crate::input::text::{Skipped, decode, lines};
use crate::recording::{Clock, FrameId, Measure, NANOS, Recording, Sample};

#[derive(Default)]
pub struct Parsed {
    pub recording: Recording,
    pub skipped: Skipped,
    pub lines: u64,
    /// Frames end in their library, so a line that does not is incomplete.
    pub has_libraries: bool,
    /// Samples that perf's own diagnostics say were lost.
    pub lost_notice: Option<String>,
}

#[derive(Default)]
struct Parser<'a> {
    parsed: Parsed,
    open: Option<Header<'a>>,
    /// A line that is a header without a timestamp if frames follow it, and its number.
    candidate: Option<(&'a [u8], u64)>,
    leaf_first: Vec<FrameId>,
    /// Frame lines repeat, so each distinct one is parsed once, into a run of `known_frames`.
    known_lines: HashMap<&'a [u8], Range<u32>>,
    known_frames: Vec<FrameId>,
    timed_samples: usize,
    is_double_spaced: bool,
}

pub fn parse(block: &[u8]) -> Result<Parsed> {
    let mut parser = Parser {
        known_lines: HashMap::with_capacity(block.len() / 400),
        ..Parser::default()
    };
    for line in lines(block) {
        parser.parsed.lines += 1;
        parser.line(line)?;
    }
    parser.close()?;
    Ok(parser.parsed)
}

/// A one-line sample without a timestamp: `kiln 700 cycles: 401130 load (/bin/kiln)`.
pub fn one_line_untimed(line: &[u8]) -> Option<Header<'_>> {
    Some(Header::untimed(line)).filter(|header| {
        !header.event.is_empty()
            && Frame::after_payload(header.rest).is_some_and(|frame| frame.library.is_some())
    })
}

/// What `+srcline` adds under a frame: `  kiln.c:12` or `  libc.so.6[2724a]`.
pub fn is_source_line(line: &[u8]) -> bool {
    let line = line.strip_suffix(b" (inlined)").unwrap_or(line);
    let located = line.ends_with(b"]")
        || line
            .rsplit(|&byte| byte == b':')
            .next()
            .is_some_and(crate::input::text::is_digits);
    matches!(line, [b' ', b' ', first, ..] if !first.is_ascii_whitespace()) && located
}

impl<'a> Parser<'a> {
    fn line(&mut self, line: &'a [u8]) -> Result<()> {
        if line.is_empty() {
            // In a double-spaced file a blank line follows the header too, and then only the next header closes the sample.
            self.is_double_spaced |= self.leaf_first.is_empty()
                && self
                    .open
                    .as_ref()
                    .is_some_and(|header| header.time.is_some());
            return if self.is_double_spaced {
                Ok(())
            } else {
                self.close()
            };
        }
        if let Some(known) = self.known_lines.get(line).cloned() {
            self.add_frames(known);
            return Ok(());
        }
        let text = line.trim_ascii_start();
        if text.starts_with(b"#")
            && Header::timed(line).is_none_or(|header| header.event.is_empty())
        {
            return Ok(());
        }
        if let Some(header) = Header::timed(line)
            .or_else(|| (line[0] == b' ').then(|| one_line_untimed(line)).flatten())
        {
            self.close()?;
            // `--show-task-events` and its kin print records that are not samples.
            self.open = (!header.event.starts_with(b"PERF_RECORD_")
                && !first_word(header.rest).0.starts_with(b"PERF_RECORD_"))
            .then_some(header);
            return Ok(());
        }
        if self.open.is_some() && is_source_line(line) {
            return Ok(());
        }
        let indented = text.len() < line.len();
        // Unindented, `dd 700 cycles:` is a header and `ffffffff8103d0ca read (vmlinux)` a frame.
        let frame = Frame::parse(line)
            .filter(|frame| indented || frame.library.is_some() || first_word(line).0.len() >= 8)
            .or_else(|| {
                Frame::parse_loosely(line).filter(|frame| indented && frame.library.is_some())
            });
        match frame {
            Some(frame) => {
                let start = self.known_frames.len() as u32;
                self.parsed.has_libraries |= frame.library.is_some();
                frame.intern(&mut self.parsed.recording.frames, &mut self.known_frames);
                let known = start..self.known_frames.len() as u32;
                self.known_lines.insert(line, known.clone());
                self.add_frames(known);
            }
            None if indented && self.open.is_some() => self.parsed.skipped.add(self.parsed.lines),
            None => {
                self.close()?;
                self.open = one_line_untimed(line);
                self.candidate = self.open.is_none().then_some((line, self.parsed.lines));
            }
        }
        Ok(())
    }

    fn add_frames(&mut self, known: Range<u32>) {
        if self.open.is_none() {
            if self.timed_samples > 0 {
                // Their header is damaged or missing, and a sample without a time would be an invention.
                self.skip_candidate();
                return self.parsed.skipped.add(self.parsed.lines);
            }
            self.open = Some(
                self.candidate
                    .take()
                    .map_or_else(Header::default, |(line, _)| Header::untimed(line)),
            );
        }
        match &self.known_frames[known.start as usize..known.end as usize] {
            [frame] => self.leaf_first.push(*frame),
            frames => self.leaf_first.extend_from_slice(frames),
        }
    }

    fn skip_candidate(&mut self) {
        let Some((line, number)) = self.candidate.take() else {
            return;
        };
        let text = decode(line);
        if text.starts_with("Processed ") && text.contains(" lost ") {
            self.parsed.lost_notice = Some(text.into_owned());
        } else if !text.starts_with("build id event received") {
            self.parsed.skipped.add(number);
        }
    }

    fn close(&mut self) -> Result<()> {
        self.is_double_spaced = false;
        // A sample whose call chain came back empty has no frames to vouch for its header.
        let bare = self.candidate.map(|(line, _)| Header::untimed(line));
        if let Some(header) = bare.filter(|h| {
            self.timed_samples == 0 && h.tid != 0 && !h.event.is_empty() && h.rest.is_empty()
        }) {
            (self.open, self.candidate) = (Some(header), None);
        }
        self.skip_candidate();
        let Some(header) = self.open.take() else {
            return Ok(());
        };
        let recording = &mut self.parsed.recording;
        if header.time.is_some() && recording.clock == Clock::SampleOrder {
            // They were the remains of a sample whose header came before the file's start.
            recording
                .events
                .iter_mut()
                .for_each(|event| event.samples.clear());
            recording.clock = Clock::Timestamps;
            self.parsed.skipped.add(1);
        }
        match header.time {
            Some(_) => self.timed_samples += 1,
            None => recording.clock = Clock::SampleOrder,
        }
        if let Some(frame) = self
            .leaf_first
            .is_empty()
            .then(|| Frame::after_payload(header.rest))
            .flatten()
        {
            self.parsed.has_libraries |= frame.library.is_some();
            frame.intern(&mut recording.frames, &mut self.leaf_first);
        }
        let thread = recording.thread(&decode(header.comm), header.tid);
        let sample = Sample {
            time: header
                .time
                .unwrap_or_else(|| recording.len() as u64 * NANOS as u64),
            value: header.period.map_or(1.0, |period| period as f64),
            stack: perf_stack::intern(recording, thread, &mut self.leaf_first)?,
            thread,
        };
        let event = recording.event(&decode(header.event), Measure::Period);
        recording.push(event, sample)
    }
}
