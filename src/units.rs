//! Numbers and text as people read them.

use std::borrow::Cow;

/// `1234567` as `1,234,567`; a fraction keeps one decimal.
pub fn count(value: f64) -> String {
    if value.fract() != 0.0 && value < 1000.0 {
        return format!("{value:.1}");
    }
    let digits = format!("{value:.0}");
    let mut grouped = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index) % 3 == 0 {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// `1 sample`, `2,000 samples`.
pub fn counted(value: f64, noun: &str) -> String {
    format!("{} {noun}{}", count(value), if value == 1.0 { "" } else { "s" })
}

pub fn bytes(size: u64) -> String {
    match size {
        0..1_000 => format!("{size} B"),
        1_000..999_500 => format!("{:.0} kB", size as f64 / 1e3),
        _ => format!("{:.2} MB", size as f64 / 1e6),
    }
}

/// A time within a range `span` seconds long, with the digits that such a range needs.
pub fn seconds(time: f64, span: f64) -> String {
    match span {
        ..0.05 => format!("{:.2} ms", time * 1e3),
        ..1.0 => format!("{:.0} ms", time * 1e3),
        ..5.0 => format!("{time:.2} s"),
        ..300.0 => format!("{time:.1} s"),
        _ => format!("{}:{:02}", time as u64 / 60, time as u64 % 60),
    }
}

pub fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

/// Replaces what would act on a terminal, reorder a line or break XML, so that users' text stays text.
pub fn printable(text: &str) -> Cow<'_, str> {
    fn acts(c: char) -> bool {
        c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    }
    if !text.contains(acts) {
        return Cow::Borrowed(text);
    }
    let stand_in = |c: char| if c.is_whitespace() { ' ' } else { char::REPLACEMENT_CHARACTER };
    text.chars().map(|c| if acts(c) { stand_in(c) } else { c }).collect()
}

/// FNV-1a with a final mix: colours and flicker must not depend on a per-run hash seed.
pub fn stable_hash(bytes: &[u8]) -> u32 {
    let hash =
        bytes.iter().fold(0x811c_9dc5_u32, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let hash = (hash ^ (hash >> 15)).wrapping_mul(0x2c1b_3c6d);
    hash ^ (hash >> 13)
}

/// The least of 1, 2 and 5 times a power of ten that is at least `value`.
pub fn round_step(value: f64) -> f64 {
    let power = 10_f64.powf(value.max(1e-6).log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|factor| factor * power)
        .find(|&step| step >= value * 0.999)
        .unwrap_or(10.0 * power)
}

/// Seconds, with just the digits that multiples of `step` need.
pub fn decimal(seconds: f64, step: f64) -> String {
    format!("{seconds:.*}", (-step.log10() - 1e-9).ceil().max(0.0) as usize)
}
