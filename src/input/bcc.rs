//! bcc's `profile` and `offcputime`: indented frames, leaf first, then `-  name (pid)` and a count.

use super::source::Source;
use super::text::{Skipped, decode, for_each_line, is_digits, lines, without_offset};
use super::{Context, idle};
use crate::error::Result;
use crate::recording::{Evidence, FrameKind, Meaning, MeasureName, NANOS_A_MICRO, Recording};

/// With `-d`, between the kernel's frames and the program's.
const DELIMITER: &str = "--";
/// How `offcputime` says that its numbers are not samples.
const OFF_CPU_GREETING: &str = "Tracing off-CPU time (us)";

fn thread(text: &str) -> Option<(&str, i64)> {
    let (name, id) = text
        .strip_prefix("- ")?
        .strip_suffix(')')?
        .rsplit_once(" (")?;
    Some((name.trim(), id.parse().ok()?))
}

/// Splits `name+0xc [module]`. Without a symbol, the module stays part of the name.
fn split_module(text: &str) -> (&str, &str) {
    let split = text
        .strip_suffix(']')
        .and_then(|rest| rest.rsplit_once(" ["));
    split
        .filter(|(name, _)| !name.starts_with('['))
        .unwrap_or((text, ""))
}

pub fn detect(head: &[u8]) -> bool {
    let filled = || {
        lines(head)
            .map(<[u8]>::trim_ascii)
            .filter(|line| !line.is_empty())
    };
    let ends_stack =
        |(line, next): (&[u8], &[u8])| is_digits(next) && thread(&decode(line)).is_some();
    filled().zip(filled().skip(1)).any(ends_stack)
}

pub fn read(source: &mut Source<'_>, _: &mut Context<'_>) -> Result<Recording> {
    let mut recording = Recording::aggregated();
    let mut skipped = Skipped::default();
    let mut leaf_first: Vec<(String, FrameKind)> = Vec::new();
    let mut owner = None;
    for_each_line(source, |line, number, _| {
        let text = decode(without_offset(line.trim_ascii()));
        if text.is_empty() {
            return Ok(());
        }
        if !line[0].is_ascii_whitespace() {
            // What comes before the first stack is the tool's own greeting.
            if recording.len() > 0 {
                skipped.add(number);
            } else if text.starts_with(OFF_CPU_GREETING) {
                let blocked = Meaning::traced(MeasureName::Blocked, NANOS_A_MICRO);
                recording.event("", || blocked.in_totals(Evidence::Exact));
            }
        } else if let Some((name, id)) = thread(&text) {
            owner = Some(recording.thread(name, id));
            leaf_first.push((name.to_owned(), FrameKind::Thread));
        } else if let Some(thread) = owner.take() {
            let names = leaf_first.drain(..).rev();
            let frames: Vec<_> = names
                .map(|(text, kind)| match kind {
                    FrameKind::Thread => recording.frames.intern(&text, kind),
                    _ => {
                        let (name, module) = split_module(&text);
                        recording.frames.intern_in(
                            &decode(without_offset(name.as_bytes())),
                            kind,
                            module,
                        )
                    }
                })
                .collect();
            match text.parse::<u64>() {
                Ok(count) => recording.add_count_on(thread, &frames, count as f64)?,
                Err(_) => skipped.add(number),
            }
        } else if text == DELIMITER {
            leaf_first
                .iter_mut()
                .for_each(|(_, kind)| *kind = FrameKind::Kernel);
        } else {
            // Some versions print Python's spelling of bytes.
            let bare = text
                .strip_prefix("b'")
                .and_then(|rest| rest.strip_suffix('\''));
            leaf_first.push((bare.unwrap_or(&text).to_owned(), FrameKind::Native));
        }
        Ok(())
    })?;
    if !leaf_first.is_empty() {
        recording.warn(source.cut_off_warning());
    }
    idle::mark(&mut recording);
    skipped.report(source, &mut recording);
    Ok(recording)
}
