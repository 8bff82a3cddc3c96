//! The text that `perf script` and simpleperf print. Blocks of it are parsed in parallel and joined in order.

mod block;
mod cut_off;
mod export;
mod frame;
mod header;
mod known_lines;
mod modules;
mod parallel;

use self::block::Parsed;
pub use self::export::export_perf_data;
use self::frame::Frame;
use self::header::Header;
use self::parallel::BLOCK_BYTES;
use super::source::Source;
use super::text::{Blocks, lines};
use super::{Context, ReadOptions, perf_stack};
use crate::error::Result;
use crate::limits;
use crate::recording::{Clock, Recording};

/// Each frame may have a second line, blank or with its source.
const MOST_SAMPLE_LINES: usize = 2 * limits::STACK_DEPTH;

pub fn detect(head: &[u8]) -> bool {
    let mut after_header = false;
    for line in lines(head).filter(|line| !line.is_empty() && !line.starts_with(b"#")) {
        if looks_like_header(line) || looks_like_frame(line, after_header) {
            return true;
        }
        after_header = line.ends_with(b":");
    }
    false
}

fn looks_like_header(line: &[u8]) -> bool {
    let is_sample = |header: Header<'_>| {
        !header.event.is_empty() || header.rest.is_empty() || Frame::parse(header.rest).is_some()
    };
    Header::timed(line).is_some_and(is_sample) || Header::one_line_untimed(line).is_some()
}

fn looks_like_frame(line: &[u8], after_header: bool) -> bool {
    let has_two_words = line.trim_ascii().iter().any(u8::is_ascii_whitespace);
    let may_be_folded = line.last().is_some_and(u8::is_ascii_digit);
    let is_in_place = line.starts_with(b"\t") || after_header;
    has_two_words
        && !may_be_folded
        && Frame::parse(line).is_some_and(|frame| frame.library.is_some() || is_in_place)
}

/// Where the last sample that is known to be complete ends: before the last timed header, or else after a blank line.
fn last_boundary(text: &[u8]) -> Option<usize> {
    let mut line_ends = memchr::memrchr_iter(b'\n', text);
    let mut end = line_ends.next()?;
    let mut after_blank = None;
    for (seen, start) in line_ends.map(|newline| newline + 1).chain([0]).enumerate() {
        let line = text[start..end].trim_ascii_end();
        if line.is_empty() {
            after_blank = after_blank.or(Some(end + 1));
        } else if Header::timed(line).is_some() || Header::one_line_untimed(line).is_some() {
            return (start > 0).then_some(start);
        }
        if after_blank.is_some() && seen > MOST_SAMPLE_LINES {
            break;
        }
        end = start.saturating_sub(1);
    }
    after_blank
}

pub fn read(source: &mut Source<'_>, context: &mut Context<'_>) -> Result<Recording> {
    let (feed, options) = (context.feed.take(), context.options);
    let mut whole = Parsed::default();
    let mut blocks = Blocks::new(source, feed.is_none().then_some(BLOCK_BYTES), last_boundary);
    match feed {
        Some(feed) => {
            while let Some(block) = blocks.next(Vec::new())? {
                feed(perf_stack::settle(
                    block::parse(&block, options)?.recording,
                )?);
            }
        }
        None => parallel::read(&mut blocks, &mut whole, options)?,
    }
    let tail = std::mem::take(&mut blocks.rest);
    append_tail(&mut whole, &tail, source, options)?;
    modules::unname(&mut whole.recording, &whole.sprawling)?;
    match whole.states_lost_roots {
        true => perf_stack::settle_after(finish(whole, source), 0),
        false => perf_stack::settle(finish(whole, source)),
    }
}

/// Adds the text after the last boundary, without a sample that is cut off.
fn append_tail(
    whole: &mut Parsed,
    tail: &[u8],
    source: &Source<'_>,
    options: &ReadOptions,
) -> Result<()> {
    let last = block::parse(tail, options)?;
    let is_cut_off = !tail.trim_ascii().is_empty()
        && (source.is_damaged() || cut_off::is_cut_off(tail, &last, whole));
    if !is_cut_off {
        return append(whole, last);
    }
    whole.recording.warn(source.cut_off_warning());
    // The cut may have fallen in the next sample's header, after a whole one.
    append(
        whole,
        block::parse(cut_off::up_to_last_blank_line(tail), options)?,
    )
}

fn finish(whole: Parsed, source: &Source<'_>) -> Recording {
    let Parsed {
        mut recording,
        skipped,
        lost_notice,
        ..
    } = whole;
    skipped.report(source, &mut recording);
    if let Some(notice) = lost_notice {
        recording.warn(format!(
            "perf lost samples ({notice}); record with a lower -F or a larger -m"
        ));
    }
    if recording.clock == Clock::SampleOrder {
        let fix = "add `time` to the fields of `perf script -F`";
        recording.warn(format!(
            "the text has no timestamps, so it is sliced by sample order; {fix}"
        ));
    }
    recording
}

fn append(whole: &mut Parsed, piece: Parsed) -> Result<()> {
    whole.skipped.append(piece.skipped, whole.lines);
    whole.lines += piece.lines;
    whole.sprawling.extend(piece.sprawling);
    whole.has_libraries |= piece.has_libraries;
    whole.states_lost_roots |= piece.states_lost_roots;
    whole.lost_notice = piece.lost_notice.or(whole.lost_notice.take());
    if whole.recording.clock == Clock::SampleOrder
        && piece.recording.clock == Clock::Timestamps
        && whole.recording.len() == 1
        && piece.recording.len() > 0
    {
        // The text began in the middle of a sample.
        whole.recording = Recording::new();
        whole.skipped.add(1);
    }
    whole.recording.absorb(&piece.recording)
}
