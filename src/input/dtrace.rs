//! DTrace's aggregated stacks: indented frames, innermost first, and then their count.

use super::Context;
use super::source::Source;
use super::text::{Skipped, decode, for_each_line, is_digits, is_indented, lines, without_offset};
use crate::error::Result;
use crate::recording::{FrameKind, Recording};

const KERNEL_MODULES: [&str; 6] = [
    "unix`",
    "genunix`",
    "kernel`",
    "mach_kernel`",
    "kernel.",
    "vmlinux`",
];

pub fn detect(head: &[u8]) -> bool {
    let filled = || lines(head).filter(|line| !line.is_empty());
    let is_frame = |line: &[u8]| line.contains(&b'`') || line.trim_ascii().starts_with(b"0x");
    let ends_stack = |(frame, count): (&[u8], &[u8])| {
        is_indented(frame) && is_frame(frame) && is_digits(count.trim_ascii())
    };
    filled().zip(filled().skip(1)).any(ends_stack)
}

/// Each time a probe prints, it is announced as `  0  64091  :tick-60s`, under a title.
fn is_announcement(text: &[u8]) -> bool {
    let words = text
        .split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty());
    text.starts_with(b"CPU ") || words.take(2).all(is_digits)
}

fn kind_of(name: &str) -> FrameKind {
    if KERNEL_MODULES.iter().any(|module| name.starts_with(module)) {
        FrameKind::Kernel
    } else {
        FrameKind::Native
    }
}

pub fn read(source: &mut Source<'_>, _: &mut Context<'_>) -> Result<Recording> {
    let mut recording = Recording::aggregated();
    let mut skipped = Skipped::default();
    let mut leaf_first = Vec::new();
    for_each_line(source, |line, number, _| {
        let text = line.trim_ascii();
        if text.is_empty() {
            // Blank lines may part a kernel stack from its user stack.
            return Ok(());
        }
        if is_digits(text) {
            leaf_first.reverse();
            recording.add_count(&leaf_first, decode(text).parse().unwrap_or(f64::INFINITY))?;
            leaf_first.clear();
        } else if is_announcement(text) || text.starts_with(b"dtrace:") || text.starts_with(b"#") {
            leaf_first.clear();
        } else if is_indented(line) {
            let name = decode(without_offset(text));
            let (module, _) = name.split_once('`').unwrap_or_default();
            leaf_first.push(recording.frames.intern_in(&name, kind_of(&name), module));
        } else {
            skipped.add(number);
        }
        Ok(())
    })?;
    skipped.report(source, &mut recording);
    if !leaf_first.is_empty() {
        recording.warn(source.cut_off_warning());
    }
    Ok(recording)
}
