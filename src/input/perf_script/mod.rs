//! The text that `perf script` and simpleperf print. Blocks of it are parsed in parallel and joined in order.

mod block;
mod frame;
mod header;

use rayon::prelude::*;

use self::block::Parsed;
use self::frame::Frame;
use self::header::Header;
use super::Context;
use super::source::Source;
use super::text::{Blocks, lines};
use crate::error::Result;
use crate::recording::{Clock, FrameKind, ROOT, Recording, StackId};

const BLOCK_BYTES: usize = 1 << 19;

pub fn detect(head: &[u8]) -> bool {
    let mut after_header = false;
    lines(head)
        .filter(|line| !line.is_empty() && !line.starts_with(b"#"))
        .any(|line| {
            let is_frame = |frame: Frame<'_>| {
                frame.library.is_some() || line.starts_with(b"\t") || after_header
            };
            let is_sample = |header: Header<'_>| {
                !header.event.is_empty()
                    || header.rest.is_empty()
                    || Frame::parse(header.rest).is_some()
            };
            let found = Header::timed(line).is_some_and(is_sample)
                || block::one_line_untimed(line).is_some()
                || (line.trim_ascii().iter().any(u8::is_ascii_whitespace)
                    && !line[line.len() - 1].is_ascii_digit()
                    && Frame::parse(line).is_some_and(is_frame));
            after_header = line.ends_with(b":");
            found
        })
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
        } else if Header::timed(line).is_some() || block::one_line_untimed(line).is_some() {
            return (start > 0).then_some(start);
        }
        if after_blank.is_some() && seen > 2 * crate::limits::STACK_DEPTH {
            break;
        }
        end = start.saturating_sub(1);
    }
    after_blank
}

pub fn read(source: &mut Source<'_>, context: &mut Context<'_>) -> Result<Recording> {
    let feed = context.feed.take();
    let mut whole = Parsed::default();
    let mut blocks = Blocks::new(source, feed.is_none().then_some(BLOCK_BYTES), last_boundary);
    match feed {
        Some(feed) => {
            while let Some(block) = blocks.next(Vec::new())? {
                feed(block::parse(&block)?.recording);
            }
        }
        None => read_in_parallel(&mut blocks, &mut whole)?,
    }
    let tail = std::mem::take(&mut blocks.rest);
    let last = block::parse(&tail)?;
    if tail.trim_ascii().is_empty() || !(source.is_damaged() || is_cut_off(&tail, &last, &whole)) {
        append(&mut whole, last)?;
    } else {
        whole.recording.warn(source.cut_off_warning());
        // The cut may have fallen in the next sample's header, after a whole one.
        let closed = lines(&tail)
            .enumerate()
            .filter(|(_, line)| line.is_empty())
            .map(|(index, _)| index)
            .last();
        let end = closed.and_then(|index| memchr::memchr_iter(b'\n', &tail).nth(index));
        append(&mut whole, block::parse(&tail[..end.unwrap_or(0)])?)?;
    }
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
    Ok(recording)
}

/// While one batch is parsed, the one before is joined and the one after is read.
fn read_in_parallel(blocks: &mut Blocks<'_, '_>, whole: &mut Parsed) -> Result<()> {
    let batch_size = (rayon::current_num_threads() * 2).min(16);
    let (mut batch, mut spares): (Vec<Vec<u8>>, Vec<Vec<u8>>) = Default::default();
    let mut parsed = Vec::new();
    loop {
        let join_and_read = || -> Result<Vec<Vec<u8>>> {
            parsed
                .drain(..)
                .try_for_each(|piece| append(whole, piece))?;
            std::iter::from_fn(|| blocks.next(spares.pop().unwrap_or_default()).transpose())
                .take(batch_size)
                .collect()
        };
        let parse = || {
            batch
                .par_iter()
                .with_max_len(1)
                .map(|block| block::parse(block))
                .collect::<Result<Vec<_>>>()
        };
        let (next, pieces) = rayon::join(join_and_read, parse);
        spares = std::mem::replace(&mut batch, next?);
        parsed = pieces?;
        if batch.is_empty() && parsed.is_empty() {
            return Ok(());
        }
    }
}

fn append(whole: &mut Parsed, piece: Parsed) -> Result<()> {
    whole.skipped.append(piece.skipped, whole.lines);
    whole.lines += piece.lines;
    whole.has_libraries |= piece.has_libraries;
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

/// The outermost frame below the thread's name.
fn outermost(recording: &Recording, stack: StackId) -> Option<&str> {
    let is_code = |&frame: &u32| {
        !matches!(
            recording.frames.kind(frame),
            FrameKind::Thread | FrameKind::LostRoot
        )
    };
    recording
        .stacks
        .leaf_first(stack)
        .filter(is_code)
        .last()
        .map(|frame| recording.frames.name(frame))
}

/// Whether the text's last sample is only the inner part of a stack. Editors drop the closing blank line too,
/// so its absence alone proves nothing.
fn is_cut_off(tail: &[u8], last: &Parsed, before: &Parsed) -> bool {
    // The indent of a frame that was cut off is no blank line.
    let indent = tail
        .iter()
        .rev()
        .take_while(|&&byte| byte == b' ' || byte == b'\t')
        .count();
    let tail = Some(&tail[..tail.len() - indent])
        .filter(|rest| rest.ends_with(b"\n"))
        .unwrap_or(tail);
    let Some(last_line) = lines(tail)
        .last()
        .filter(|line| !line.is_empty() && !line.starts_with(b"#"))
    else {
        return false;
    };
    if !tail.ends_with(b"\n") {
        let opens_library = [b" (/", b" (["]
            .iter()
            .any(|opening| memchr::memmem::find(last_line, *opening).is_some());
        let needs_library = opens_library || before.has_libraries || last.has_libraries;
        let has_library =
            Frame::parse_loosely(last_line).is_some_and(|frame| frame.library.is_some());
        if (needs_library && !has_library && !block::is_source_line(last_line))
            || !last.skipped.is_empty()
        {
            return true;
        }
    }
    let before = &before.recording;
    let Some(sample) = last
        .recording
        .samples()
        .last()
        .filter(|_| last.skipped.is_empty())
    else {
        return false;
    };
    let Some(outer) = outermost(&last.recording, sample.stack) else {
        return before
            .samples()
            .last()
            .is_some_and(|sample| outermost(before, sample.stack).is_some());
    };
    // A function that other samples only ever show being called is not where a stack starts.
    let (mut as_root, mut as_callee) = (false, false);
    for stack in (1..before.stacks.len() as StackId)
        .filter(|&stack| before.frames.name(before.stacks.frame(stack)) == outer)
    {
        let caller = before.stacks.parent(stack);
        let is_root =
            caller == ROOT || before.frames.kind(before.stacks.frame(caller)) == FrameKind::Thread;
        (as_root, as_callee) = (as_root || is_root, as_callee || !is_root);
    }
    let lost_root = last
        .recording
        .stacks
        .leaf_first(sample.stack)
        .any(|frame| last.recording.frames.kind(frame) == FrameKind::LostRoot);
    as_callee && !as_root && !lost_root
}
