//! bpftrace's maps: `@name[key, key]: count`, where a key is a stack on lines of its own, leaf first.

use super::source::Source;
use super::text::{decode, for_each_line, is_digits, is_hex, lines};
use super::{Context, idle};
use crate::error::Result;
use crate::recording::{FrameId, FrameKind, Meaning, Recording, Sample};

/// How the outermost frames of the kernel's stacks start.
const KERNEL_ENTRIES: [&str; 9] = [
    "entry_SYSCALL",
    "el0",
    "asm_",
    "ret_from_",
    "secondary_start",
    "common_startup",
    "page_fault",
    "apic_timer_interrupt",
    "syscall_return",
];

/// The map's name, and what follows its bracket.
fn opening(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = line.strip_prefix('@')?.split_once('[')?;
    name.chars()
        .all(|c| c.is_alphanumeric() || c == '_')
        .then_some((name, rest))
}

/// The last keys, and the count.
fn closing(line: &str) -> Option<(&str, f64)> {
    let (keys, count) = line.rsplit_once("]: ")?;
    Some((keys, count.parse::<u64>().ok()? as f64))
}

pub fn detect(head: &[u8]) -> bool {
    let filled = || lines(head).filter(|line| !line.is_empty());
    let starts_stack = |(line, next): (&[u8], &[u8])| {
        line.starts_with(b"@") && opening(&decode(line)).is_some() && next[0].is_ascii_whitespace()
    };
    filled().zip(filled().skip(1)).any(starts_stack)
}

/// The function and its library, from `read+20`, `[inlined] read+20@io.c:3`, or the `perf` mode's
/// `7f3a read+20 (/lib/libc.so.6)`.
fn function(line: &str) -> (&str, &str) {
    let text = match line.split_once(' ') {
        Some((address, rest)) if is_hex(address.as_bytes()) => rest,
        _ => line,
    };
    let with_library = text
        .strip_suffix(')')
        .and_then(|text| Some(text.split_at(text.rfind(" (/")?)));
    let (text, library) = with_library.unwrap_or((text, ""));
    let text = text.strip_prefix("[inlined] ").unwrap_or(text);
    let is_source = |place: &str| {
        place
            .rsplit_once(':')
            .is_some_and(|(_, line)| is_digits(line.as_bytes()))
    };
    let text = match text.rsplit_once('@') {
        Some((text, place)) if is_source(place) => text,
        _ => text,
    };
    let name = match text.rsplit_once('+') {
        Some((name, offset)) if is_hex(offset.trim_start_matches("0x").as_bytes()) => name,
        _ => text,
    };
    (name, library.trim_start_matches(" ("))
}

#[derive(Default)]
struct Entry {
    map: String,
    /// The keys that are no stacks, such as a command's name.
    words: Vec<String>,
    stacks: Vec<Vec<String>>,
}

impl Entry {
    /// A line that is not indented holds such keys, and ends a stack.
    fn add_keys(&mut self, text: &str) {
        let words = text
            .split(',')
            .map(str::trim)
            .filter(|word| !word.is_empty());
        self.words.extend(words.map(String::from));
        self.stacks.push(Vec::new());
    }

    fn add_to(mut self, recording: &mut Recording, count: f64) -> Result<()> {
        let is_kernel = |stack: &Vec<String>| {
            let (outermost, _) = function(stack.last().map_or("", String::as_str));
            KERNEL_ENTRIES
                .iter()
                .any(|entry| outermost.starts_with(entry))
        };
        self.stacks.retain(|stack| !stack.is_empty());
        // By custom the kernel's comes first.
        self.stacks.sort_by_key(|stack| !is_kernel(stack));
        let name = self.words.join(" ");
        let mut frames: Vec<FrameId> = Vec::new();
        for (index, stack) in self.stacks.iter().enumerate() {
            let is_first_of_two = index == 0 && self.stacks.len() == 2;
            let kind = if is_first_of_two || is_kernel(stack) {
                FrameKind::Kernel
            } else {
                FrameKind::Native
            };
            for (name, library) in stack.iter().map(|line| function(line)) {
                frames.push(recording.frames.intern_in(name, kind, library));
            }
        }
        if !name.is_empty() {
            frames.push(recording.frames.intern(&name, FrameKind::Thread));
        }
        frames.reverse();
        let sample = Sample {
            time: 0,
            value: count,
            stack: recording.stack(&frames)?,
            thread: recording.thread(&name, 0),
        };
        let event = recording.event(&self.map, Meaning::bare_counts);
        recording.push(event, sample)
    }
}

pub fn read(source: &mut Source<'_>, _: &mut Context<'_>) -> Result<Recording> {
    let mut recording = Recording::aggregated();
    let mut open: Option<Entry> = None;
    for_each_line(source, |line, _, _| {
        let line = decode(line);
        let mut text = &*line;
        if let Some((map, rest)) = opening(text) {
            open = Some(Entry {
                map: map.to_owned(),
                ..Entry::default()
            });
            text = rest;
        } else if text.is_empty() {
            return Ok(());
        } else if text.starts_with([' ', '\t']) {
            if let Some(stack) = open.as_mut().and_then(|entry| entry.stacks.last_mut()) {
                stack.push(text.trim().to_owned());
            }
            return Ok(());
        }
        let end = closing(text);
        if let Some(entry) = &mut open {
            entry.add_keys(end.map_or(text, |(keys, _)| keys));
        }
        match end.and_then(|(_, count)| Some((open.take()?, count))) {
            Some((entry, count)) if count > 0.0 => entry.add_to(&mut recording, count),
            _ => Ok(()),
        }
    })?;
    if open.is_some() {
        recording.warn(source.cut_off_warning());
    }
    idle::mark(&mut recording);
    Ok(recording)
}
