//! The line that opens a sample: `comm tid [cpu] time: period event: payload`. Any field may be absent.

use super::frame::Frame;
use crate::input::text::is_digits;

const MICRO_PLACES: usize = 6;
const NANO_PLACES: usize = 9;
const NANOS_PER_SECOND: u64 = 1_000_000_000;
/// The width to which perf pads a period.
const PERIOD_COLUMNS: usize = 10;

#[derive(Debug, Default)]
pub struct Header<'a> {
    pub comm: &'a [u8],
    pub tid: i64,
    /// Nanoseconds.
    pub time: Option<u64>,
    pub period: Option<u64>,
    pub event: &'a [u8],
    /// A tracepoint's payload, and the frame when there is no call graph.
    pub rest: &'a [u8],
}

/// Splits off the first word.
pub fn first_word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_start();
    let space = text.iter().position(u8::is_ascii_whitespace);
    text.split_at(space.unwrap_or(text.len()))
}

/// What comes before the last word, and that word.
fn last_word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_end();
    let space = text.iter().rposition(u8::is_ascii_whitespace);
    text.split_at(space.map_or(0, |space| space + 1))
}

fn number(digits: &[u8]) -> Option<u64> {
    if !is_digits(digits) {
        return None;
    }
    let mut value: u64 = 0;
    for digit in digits {
        value = value
            .checked_mul(10)?
            .checked_add(u64::from(digit - b'0'))?;
    }
    Some(value)
}

/// `700`, `700/701` or `-1`.
fn thread_id(word: &[u8]) -> Option<i64> {
    let id = |part: &[u8]| {
        if part == b"-1" {
            Some(-1)
        } else {
            number(part).map(|id| id as i64)
        }
    };
    match word.iter().position(|&byte| byte == b'/') {
        Some(slash) => id(&word[..slash]).and(id(&word[slash + 1..])),
        None => id(word),
    }
}

fn is_cpu(word: &[u8]) -> bool {
    matches!(word, [b'[', inside @ .., b']'] if thread_id(inside).is_some())
}

/// simpleperf, which separates fields with tabs, leaves the leading zeros of microseconds out.
fn timestamp(word: &[u8], unpadded: bool) -> Option<u64> {
    let point = word.iter().position(|&byte| byte == b'.' || byte == b',')?;
    let fraction = &word[point + 1..word.len().min(point + 1 + NANO_PLACES)];
    let places = if unpadded {
        fraction.len().max(MICRO_PLACES)
    } else {
        fraction.len()
    };
    let nanos = number(fraction)? * 10_u64.pow((NANO_PLACES - places) as u32);
    number(&word[..point])?
        .checked_mul(NANOS_PER_SECOND)?
        .checked_add(nanos)
}

impl<'a> Header<'a> {
    /// A header that a timestamp marks as one. Names hold spaces and digits, so fields are found from the time.
    pub fn timed(line: &'a [u8]) -> Option<Self> {
        let ends_word = |&colon: &usize| line.get(colon + 1).is_none_or(u8::is_ascii_whitespace);
        let after_digit = |&colon: &usize| colon > 0 && line[colon - 1].is_ascii_digit();
        memchr::memchr_iter(b':', line)
            .filter(ends_word)
            .filter(after_digit)
            .find_map(|colon| Self::with_time_ending_at(line, colon))
    }

    fn with_time_ending_at(line: &'a [u8], colon: usize) -> Option<Self> {
        let (before, word) = last_word(&line[..colon]);
        let is_simpleperf = before.trim_ascii().contains(&b'\t');
        let time = timestamp(word, is_simpleperf)?;
        let mut header = Self {
            time: Some(time),
            rest: &line[colon + 1..],
            ..Self::identity(before)
        };
        let (word, after) = first_word(header.rest);
        // A lone number before a symbol is an address, not a period.
        let (next, _) = first_word(after);
        if is_digits(word)
            && (next.is_empty() || next.ends_with(b":") || Frame::parse(after).is_some())
        {
            header.period = number(word);
            header.rest = after;
        }
        if let ([event @ .., b':'], after) = first_word(header.rest) {
            header.event = event;
            header.rest = after;
        }
        Some(header)
    }

    /// A one-line sample without a timestamp: `kiln 700 cycles: 401130 load (/bin/kiln)`.
    pub fn one_line_untimed(line: &'a [u8]) -> Option<Self> {
        let header = Self::untimed(line);
        if header.event.is_empty() {
            return None;
        }
        let frame = Frame::after_payload(header.rest)?;
        frame.library.is_some().then_some(header)
    }

    /// `--show-task-events` and its kin print records that are not samples.
    pub fn is_sample(&self) -> bool {
        const RECORD: &[u8] = b"PERF_RECORD_";
        !self.event.starts_with(RECORD) && !self.rest.trim_ascii_start().starts_with(RECORD)
    }

    /// A header without a timestamp. Almost any line reads as one, so the caller needs other evidence.
    pub fn untimed(line: &'a [u8]) -> Self {
        let mut before = line;
        let mut event: &[u8] = b"";
        let mut rest = line;
        while !rest.is_empty() && event.is_empty() {
            let (word, after) = first_word(rest);
            if let [name @ .., b':'] = word {
                event = name;
                before = &line[..line.len() - rest.len()];
            }
            rest = after;
        }
        // `comm tid period` cannot be told from a name that ends in a number, but for the period's padding.
        let (others, last) = last_word(before);
        let (_, second_last) = last_word(others);
        let padded = before.trim_ascii_end().len() - others.trim_ascii_end().len() > PERIOD_COLUMNS;
        let has_period = is_digits(last)
            && (is_cpu(second_last) || (padded && thread_id(second_last).is_some()));
        let period = if has_period { number(last) } else { None };
        Self {
            period,
            event,
            rest,
            ..Self::identity(if has_period { others } else { before })
        }
    }

    /// Reads `comm tid [cpu]` from the right.
    fn identity(mut text: &'a [u8]) -> Self {
        // `-F +tod` puts a date and a time of day before the timestamp.
        let (rest, time_of_day) = last_word(text);
        if let [_, _, b':', _, _, b':', ..] = time_of_day
            && let (before, [_, _, _, _, b'-', _, _, b'-', _, _]) = last_word(rest)
        {
            text = before;
        }
        // `-F +misc` puts the processor's mode after the cpu.
        if let (before, b"K" | b"U" | b"H" | b"G" | b"g") = last_word(text)
            && let (_, previous) = last_word(before)
            && (is_cpu(previous) || thread_id(previous).is_some())
        {
            text = before;
        }
        let (before, word) = last_word(text);
        if is_cpu(word) {
            text = before;
        }
        let (before, word) = last_word(text);
        match thread_id(word) {
            Some(tid) => Self {
                comm: before.trim_ascii(),
                tid,
                ..Self::default()
            },
            None => Self {
                comm: text.trim_ascii(),
                ..Self::default()
            },
        }
    }
}
