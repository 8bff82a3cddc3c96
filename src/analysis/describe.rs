//! Puts findings into words.

use super::changes::{NOTABLE_SHARE, Silence};
use super::{Change, FunctionId, Profile};
use crate::common::units;
use crate::recording::Selection;

/// The figures are the point, so a long name must not push them out of the picture.
const LONGEST_NAME: usize = 48;
/// A factor from here on needs no decimal.
const LARGE_FACTOR: f64 = 9.5;

/// What more of these samples means.
pub fn load_noun(selection: &Selection<'_>) -> &'static str {
    if selection.event.is_cpu_time() {
        "CPU"
    } else {
        "load"
    }
}

/// `×4`, `×2.5` or `÷3`
pub fn factor(ratio: f64) -> String {
    let (sign, size) = if ratio >= 1.0 {
        ('×', ratio)
    } else {
        ('÷', 1.0 / ratio)
    };
    let decimals = usize::from(size < LARGE_FACTOR);
    let digits = format!("{size:.decimals$}");
    format!("{sign}{}", digits.trim_end_matches(".0"))
}

impl Profile {
    pub fn short_label(&self, function: FunctionId) -> String {
        let label = &self.functions[function as usize].label;
        let kept = label.floor_char_boundary(LONGEST_NAME);
        let ellipsis = if kept < label.len() { "…" } else { "" };
        format!("{}{ellipsis}", &label[..kept])
    }

    /// `SeenSet::contains 0% → 62%, in memcmp; CPU ×4`
    pub fn describe(&self, change: &Change, selection: &Selection<'_>) -> String {
        let mut parts = Vec::new();
        if !change.is_of_load {
            let mut share = format!(
                "{} {} → {}",
                self.short_label(change.function),
                units::percent(change.before.share),
                units::percent(change.after.share)
            );
            if let Some(detail) = change.detail {
                share += &format!(", in {}", self.short_label(detail));
            }
            parts.push(share);
        }
        if let Some(ratio) = change.load_factor() {
            parts.push(format!("{} {}", load_noun(selection), factor(ratio)));
        }
        if !change.repeats.is_empty() {
            parts.push(format!("{} times", change.repeats.len() + 1));
        }
        parts.join("; ")
    }
}

impl Silence {
    pub fn reason(self) -> String {
        match self {
            Self::NotAsked => "Changes were not looked for.".into(),
            Self::NoTime => "The samples have no time in which anything could change.".into(),
            Self::TooFewSamples => "There are too few samples to tell a change from noise.".into(),
            Self::OnlyStartOrEnd => {
                "Apart from start-up or shut-down, no change stands clear of noise.".into()
            }
            Self::TooSmall => format!(
                "Shares move, but none by {:.0} points, for long enough, and of its own accord.",
                NOTABLE_SHARE * 100.0
            ),
            Self::Steady => "No change stands clear of noise.".into(),
        }
    }
}
