//! The text of a box's `<title>`: `main (1,234 samples, 56.78%)`.

use crate::input::text::is_digits;

pub struct Tooltip {
    pub name: String,
    /// It includes the callees.
    pub count: f64,
    pub unit: String,
    /// The share is `100%`, without decimals, which both tools write for the root alone.
    pub is_whole: bool,
    /// A second percentage follows, as in a differential flamegraph.
    pub has_change: bool,
}

impl Tooltip {
    pub fn parse(text: &str) -> Option<Self> {
        let (before, shares) = text.trim().strip_suffix("%)")?.rsplit_once(", ")?;
        // Both the name and the unit may hold parentheses, so look for the last one with a number.
        let (open, count, unit) = before.rmatch_indices('(').find_map(|(open, _)| {
            let (count, unit) = count_and_unit(&before[open + 1..])?;
            Some((open, count, unit))
        })?;
        Some(Self {
            name: before[..open].trim().to_owned(),
            count,
            unit: unit.trim().to_owned(),
            is_whole: shares == "100",
            has_change: shares.contains(';'),
        })
    }
}

/// Splits `1,234 samples`.
fn count_and_unit(text: &str) -> Option<(f64, &str)> {
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',');
    let digits = text[..text.len() - unit.len()].replace(',', "");
    let is_count = is_digits(digits.as_bytes()) && unit.starts_with(' ');
    Some((is_count.then_some(digits)?.parse().ok()?, unit))
}
