//! Folded stacks: `root;child;leaf 12`. One file is one profile, without time.

use super::source::Source;
use super::text::{Skipped, decode, for_each_line, lines, without_offset};
use super::{Context, DETECTION_BYTES, idle};
use crate::error::{Error, Result};
use crate::recording::{FrameKind, Recording};

const EXAMINED_LINES: usize = 200;
const THOUSANDS_DIGITS: usize = 3;
/// Of an annotation such as `_[k]`.
const SUFFIX_BYTES: usize = 4;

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
        Some((whole, rest)) if rest.len() == THOUSANDS_DIGITS && whole != "0" => None,
        Some((_, rest)) if !rest.contains([',', '.']) => word.replace(',', ".").parse().ok(),
        _ => word.replace(',', "").parse().ok(),
    }
}

/// The complete lines of a file's head that should hold a stack.
fn data_lines(head: &[u8]) -> Vec<String> {
    let whole = match memchr::memrchr(b'\n', head) {
        Some(end) if head.len() >= DETECTION_BYTES => &head[..end],
        _ => head,
    };
    lines(whole)
        .filter(|line| !line.is_empty() && !line.starts_with(b"#"))
        .take(EXAMINED_LINES)
        .map(|line| decode(line).into_owned())
        .collect()
}

pub fn detect(head: &[u8]) -> bool {
    let lines = data_lines(head);
    let stacks: Vec<&str> = lines
        .iter()
        .filter_map(|line| split_count(line))
        .map(|(stack, _)| stack)
        .collect();
    let is_a_quarter = stacks.len() * 4 >= lines.len();
    let is_half = stacks.len() * 2 >= lines.len();
    let is_telling = |stack: &&str| stack.contains(';') || (!stack.contains(' ') && is_half);
    is_a_quarter && stacks.iter().any(is_telling)
}

/// What the first lines show about all of them.
struct Shape {
    head: Vec<String>,
    has_callers: bool,
    has_two_columns: bool,
}

impl Shape {
    fn of(head: &[u8]) -> Self {
        let head = data_lines(head);
        let stacks: Vec<&str> = head
            .iter()
            .filter(|line| line.contains(';'))
            .filter_map(|line| split_count(line))
            .map(|(stack, _)| stack)
            .collect();
        let has_callers = !stacks.is_empty();
        let has_two_columns =
            has_callers && stacks.iter().all(|stack| split_count(stack).is_some());
        Self {
            head,
            has_callers,
            has_two_columns,
        }
    }

    /// The stack and the last count.
    fn split<'a>(&self, line: &'a str) -> Option<(&'a str, &'a str)> {
        let (before, count) = split_count(line)?;
        if !self.has_two_columns {
            return Some((before, count));
        }
        let (stack, _first_count) = split_count(before)?;
        Some((stack, count))
    }

    /// A title above the data may end in a number too, but has spaces and is no thread's or function's name.
    fn is_title(&self, stack: &str) -> bool {
        let is_root_of = |line: &String| {
            let callees = line.strip_prefix(stack);
            callees.is_some_and(|callees| callees.starts_with(';'))
        };
        self.has_callers
            && stack.contains(' ')
            && !stack.contains([';', '(', '<'])
            && thread_id(stack).is_none()
            && !self.head.iter().any(is_root_of)
    }
}

/// The id in async-profiler's root for a thread: `[worker-1 tid=101]` or `[tid=101]`.
pub fn thread_id(root: &str) -> Option<i64> {
    let inner = root.strip_prefix('[')?.strip_suffix(']')?;
    let last_word = inner.rsplit(' ').next()?;
    last_word.strip_prefix("tid=")?.parse().ok()
}

/// Takes an annotation such as `_[k]` off a name.
pub fn split_kind(name: &str) -> (&str, FrameKind) {
    match name.split_at_checked(name.len().saturating_sub(SUFFIX_BYTES)) {
        Some((name, "_[k]")) => (name, FrameKind::Kernel),
        Some((name, "_[j]" | "_[i]" | "_[0]" | "_[1]")) => (name, FrameKind::Jit),
        _ => (name, FrameKind::Native),
    }
}

pub fn read(source: &mut Source<'_>, _: &mut Context<'_>) -> Result<Recording> {
    let shape = Shape::of(source.head());
    let name = source.name.clone();
    let invalid = |number: u64, problem: &str| {
        Error::Input(format!("{}, line {number}: {problem}", name.display()))
    };
    let mut recording = Recording::aggregated();
    let mut skipped = Skipped::default();
    let mut frames = Vec::new();
    let mut is_cut_off = false;
    for_each_line(source, |line, number, is_closed| {
        let line = decode(line);
        if line.is_empty() || line.starts_with('#') {
            return Ok(());
        }
        let is_title = |stack: &str| recording.len() == 0 && shape.is_title(stack);
        let Some((stack, count)) = shape.split(&line).filter(|(stack, _)| !is_title(stack)) else {
            if is_closed {
                skipped.add(number);
            } else {
                is_cut_off = true;
            }
            return Ok(());
        };
        let Some(count) = parse_count(count) else {
            let problem = format!("the count {count} is ambiguous; write it without a comma");
            return Err(invalid(number, &problem));
        };
        frames.clear();
        let names = stack.split(';').map(str::trim);
        let mut names = names.filter(|name| !name.is_empty()).peekable();
        let thread = match names
            .peek()
            .and_then(|&root| Some((root, thread_id(root)?)))
        {
            Some((root, id)) => {
                names.next();
                frames.push(recording.frames.intern(root, FrameKind::Thread));
                recording.thread(root, id)
            }
            None => recording.thread("", 0),
        };
        for name in names {
            let (name, kind) = split_kind(name);
            let name = decode(without_offset(name.as_bytes()));
            frames.push(recording.frames.intern(&name, kind));
        }
        recording
            .add_count_on(thread, &frames, count)
            .map_err(|error| invalid(number, &error.to_string()))
    })?;
    idle::mark(&mut recording);
    skipped.report(source, &mut recording);
    if is_cut_off {
        recording.warn(source.cut_off_warning());
    }
    if shape.has_two_columns {
        recording.warn(
            "the stacks have two counts, as for a differential flamegraph; using the second".into(),
        );
    }
    Ok(recording)
}
