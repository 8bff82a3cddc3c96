//! Tells text that was cut off in its last sample from text that only lacks its closing blank line.

use memchr::memmem;

use super::block::{Parsed, is_source_line};
use super::frame::Frame;
use crate::input::perf_stack;
use crate::input::text::lines;
use crate::recording::{FrameId, FrameKind, ROOT, Recording, StackId};

/// Whether the text's last sample is only the inner part of a stack. Editors drop the closing blank line too,
/// so its absence alone proves nothing.
pub fn is_cut_off(tail: &[u8], last: &Parsed, before: &Parsed) -> bool {
    let tail = without_lone_indent(tail);
    let last_line = lines(tail).last().unwrap_or_default();
    if last_line.is_empty() || last_line.starts_with(b"#") {
        return false;
    }
    let is_line_open = !tail.ends_with(b"\n");
    if !last.skipped.is_empty() {
        return is_line_open;
    }
    if is_line_open && lacks_library(last_line, before.has_libraries || last.has_libraries) {
        return true;
    }
    lacks_outer_frames(&last.recording, &before.recording)
}

pub fn up_to_last_blank_line(text: &[u8]) -> &[u8] {
    let blank_lines = lines(text).enumerate().filter(|(_, line)| line.is_empty());
    let end = blank_lines
        .last()
        .and_then(|(index, _)| memchr::memchr_iter(b'\n', text).nth(index));
    &text[..end.unwrap_or(0)]
}

/// The indent of a frame that was cut off is no blank line.
fn without_lone_indent(text: &[u8]) -> &[u8] {
    match text.iter().rposition(|&byte| byte != b' ' && byte != b'\t') {
        Some(last) if text[last] == b'\n' => &text[..=last],
        _ => text,
    }
}

fn lacks_library(line: &[u8], others_have_one: bool) -> bool {
    let opens_library =
        memmem::find(line, b" (/").is_some() || memmem::find(line, b" ([").is_some();
    let has_library = Frame::parse_loosely(line).is_some_and(|frame| frame.library.is_some());
    (opens_library || others_have_one) && !has_library && !is_source_line(line)
}

fn lacks_outer_frames(last: &Recording, before: &Recording) -> bool {
    let Some(sample) = last.samples().last() else {
        return false;
    };
    let Some(outer) = outermost(last, sample.stack) else {
        let previous = before.samples().last();
        return previous.is_some_and(|sample| outermost(before, sample.stack).is_some());
    };
    let is_lost_root = |frame| last.frames.kind(frame) == FrameKind::LostRoot;
    is_only_ever_called(before, outer) && !last.stacks.leaf_first(sample.stack).any(is_lost_root)
}

/// A function that other samples only ever show being called is not where a stack starts.
fn is_only_ever_called(recording: &Recording, function: &str) -> bool {
    let Recording { frames, stacks, .. } = recording;
    let mut is_called = false;
    for stack in stacks.ids() {
        if frames.name(stacks.frame(stack)) != function {
            continue;
        }
        let caller = stacks.parent(stack);
        if caller == ROOT || frames.kind(stacks.frame(caller)) == FrameKind::Thread {
            return false;
        }
        is_called = true;
    }
    is_called
}

/// The outermost frame below the thread's name.
fn outermost(recording: &Recording, stack: StackId) -> Option<&str> {
    let Recording { frames, stacks, .. } = recording;
    let is_code = |&frame: &FrameId| perf_stack::is_code(frames.kind(frame));
    let frame = stacks.leaf_first(stack).filter(is_code).last()?;
    Some(frames.name(frame))
}
