//! Folded stacks: `root;child;leaf 12`. One file is one profile, without time.

use super::Context;
use super::source::Source;
use super::text::{Skipped, decode, for_each_line, lines, without_offset};
use crate::error::Result;
use crate::recording::{FrameKind, Recording};

/// Splits off the last word if it is a count.
fn split_count(line: &str) -> Option<(&str, &str)> {
    let (stack, word) = line.rsplit_once([' ', '\t'])?;
    let is_number = word.starts_with(|c: char| c.is_ascii_digit() || c == '-' || c == '.')
        && word.replace(',', "").parse::<f64>().is_ok();
    (is_number || matches!(word, "NaN" | "nan" | "inf")).then(|| (stack.trim_end(), word))
}

fn parse_count(word: &str) -> Option<f64> {
    match word.split_once(',') {
        // `1,234` is a thousand in one country and a fraction in the next.
        Some((whole, rest)) if rest.len() == 3 && whole != "0" => None,
        Some((_, rest)) if !rest.contains([',', '.']) => word.replace(',', ".").parse().ok(),
        _ => word.replace(',', "").parse().ok(),
    }
}

/// The complete lines of a file's head that should hold a stack.
fn data_lines(head: &[u8]) -> Vec<String> {
    let whole = memchr::memrchr(b'\n', head)
        .filter(|_| head.len() >= 1 << 16)
        .map_or(head, |end| &head[..end]);
    lines(whole)
        .filter(|line| !line.is_empty() && !line.starts_with(b"#"))
        .take(200)
        .map(|line| decode(line).into_owned())
        .collect()
}

pub fn detect(head: &[u8]) -> bool {
    let lines = data_lines(head);
    let stacks: Vec<&str> = lines
        .iter()
        .filter_map(|line| Some(split_count(line)?.0))
        .collect();
    let is_telling = |stack: &&str| {
        stack.contains(';') || (!stack.contains(' ') && stacks.len() * 2 >= lines.len())
    };
    stacks.len() * 4 >= lines.len() && stacks.iter().any(is_telling)
}

pub fn read(source: &mut Source<'_>, _: &mut Context<'_>) -> Result<Recording> {
    let head = data_lines(source.head());
    let mut stacks = head
        .iter()
        .filter(|line| line.contains(';'))
        .filter_map(|line| split_count(line))
        .peekable();
    let has_callers = stacks.peek().is_some();
    let has_two_columns = has_callers && stacks.all(|(stack, _)| split_count(stack).is_some());
    let name = source.name.clone();
    let invalid = |number: u64, problem: &str| {
        crate::Error::Input(format!("{}, line {number}: {problem}", name.display()))
    };
    let (mut recording, mut skipped, mut frames) =
        (Recording::aggregated(), Skipped::default(), Vec::new());
    let mut is_cut_off = false;
    for_each_line(source, |line, number, is_closed| {
        let line = decode(line);
        if line.is_empty() || line.starts_with('#') {
            return Ok(());
        }
        // A title above the data may end in a number too, but has spaces and is no thread's or function's name.
        let is_root = |stack: &str| {
            head.iter().any(|other| {
                other
                    .strip_prefix(stack)
                    .is_some_and(|rest| rest.starts_with(';'))
            })
        };
        let is_title = |stack: &str| {
            has_callers
                && recording.len() == 0
                && stack.contains(' ')
                && !stack.contains([';', '(', '<'])
                && !is_root(stack)
        };
        let first_column = |(stack, count)| {
            if has_two_columns {
                Some((split_count(stack)?.0, count))
            } else {
                Some((stack, count))
            }
        };
        let Some((stack, count)) = split_count(&line)
            .and_then(first_column)
            .filter(|(stack, _)| !is_title(stack))
        else {
            if is_closed {
                skipped.add(number)
            } else {
                is_cut_off = true
            }
            return Ok(());
        };
        let count = parse_count(count).ok_or_else(|| {
            invalid(
                number,
                &format!("the count {count} is ambiguous; write it without a comma"),
            )
        })?;
        frames.clear();
        for name in stack
            .trim_start()
            .split(';')
            .filter(|name| !name.is_empty())
        {
            let (name, kind) = match name.split_at_checked(name.len().saturating_sub(4)) {
                Some((name, "_[k]")) => (name, FrameKind::Kernel),
                Some((name, "_[j]" | "_[i]" | "_[0]" | "_[1]")) => (name, FrameKind::Jit),
                _ => (name, FrameKind::Native),
            };
            frames.push(
                recording
                    .frames
                    .intern(&decode(without_offset(name.as_bytes())), kind),
            );
        }
        recording
            .add_count(&frames, count)
            .map_err(|error| invalid(number, &error.to_string()))
    })?;
    skipped.report(source, &mut recording);
    if is_cut_off {
        recording.warn(source.cut_off_warning());
    }
    if has_two_columns {
        recording.warn(
            "the stacks have two counts, as for a differential flamegraph; using the second".into(),
        );
    }
    Ok(recording)
}
