//! DTrace's aggregated stacks: indented frames, innermost first, and then their count.

use super::Context;
use super::source::Source;
use super::text::{Skipped, decode, for_each_line, is_digits, lines, without_offset};
use crate::error::Result;
use crate::recording::{FrameKind, Recording};

fn is_indented(line: &[u8]) -> bool {
    line.first().is_some_and(u8::is_ascii_whitespace)
}

pub fn detect(head: &[u8]) -> bool {
    let filled = || lines(head).filter(|line| !line.is_empty());
    let is_frame = |line: &[u8]| line.contains(&b'`') || line.trim_ascii().starts_with(b"0x");
    let ends_stack = |(frame, count): (&[u8], &[u8])| {
        is_indented(frame) && is_frame(frame) && is_digits(count.trim_ascii())
    };
    filled().zip(filled().skip(1)).any(ends_stack)
}

pub fn read(source: &mut Source<'_>, _: &mut Context<'_>) -> Result<Recording> {
    let (mut recording, mut skipped, mut leaf_first) =
        (Recording::aggregated(), Skipped::default(), Vec::new());
    for_each_line(source, |line, number, _| {
        let text = line.trim_ascii();
        // Each time a probe prints, it is announced as `  0  64091  :tick-60s`.
        let is_probe = text.starts_with(b"CPU ")
            || text
                .split(u8::is_ascii_whitespace)
                .filter(|word| !word.is_empty())
                .take(2)
                .all(is_digits);
        if is_digits(text) {
            leaf_first.reverse();
            recording.add_count(&leaf_first, decode(text).parse().unwrap_or(f64::INFINITY))?;
            leaf_first.clear();
        } else if is_probe || text.starts_with(b"dtrace:") || text.starts_with(b"#") {
            // Blank lines may part a kernel stack from its user stack.
            leaf_first.truncate(if text.is_empty() { usize::MAX } else { 0 });
        } else if is_indented(line) {
            let name = decode(without_offset(text));
            let is_kernel = [
                "unix`",
                "genunix`",
                "kernel`",
                "mach_kernel`",
                "kernel.",
                "vmlinux`",
            ]
            .iter()
            .any(|module| name.starts_with(module));
            leaf_first.push(recording.frames.intern(
                &name,
                if is_kernel {
                    FrameKind::Kernel
                } else {
                    FrameKind::Native
                },
            ));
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
