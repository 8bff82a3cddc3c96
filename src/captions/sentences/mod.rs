//! Words the findings about one recording as captions and a headline.
//!
//! `whole` writes the headline, the summary and the captions of stages. `steps` words a tour. `changes` words incidents and
//! changes of load, `memory` and `waiting` have the words for those measures, and `words` names things. Every figure comes from a `Path` or a `Change`, and is
//! true of the samples that its caption's claim names.

mod changes;
mod memory;
mod steps;
mod waiting;
mod whole;
mod words;

use std::ops::Range;

use crate::analysis::findings::{Finding, Story};
use crate::analysis::{Change, Profile};
use crate::captions::Caption;
use crate::common::units::{self, percent};
use crate::recording::{Clock, Selection};

/// A clip stops for at most this many findings.
const MOST_BEATS: usize = 2;
/// A change that reaches this final fraction of the recording counts as lasting to the end.
pub const ENDING: f64 = 0.02;

pub struct Sentences<'a> {
    pub selection: &'a Selection<'a>,
    pub profile: &'a Profile,
}

/// `3.7 times`
fn times(ratio: f64) -> String {
    format!("{} times", units::multiplier(ratio))
}

pub fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(characters)
        .collect()
}

/// Formats a share as a percentage, but never rounds a non-zero share to 0%.
fn share(share: f64) -> String {
    const ROUNDS_TO_ZERO: f64 = 0.005;
    if (f64::MIN_POSITIVE..ROUNDS_TO_ZERO).contains(&share) {
        "under 1%".into()
    } else {
        percent(share)
    }
}

impl Sentences<'_> {
    pub fn time(&self, second: f64) -> String {
        match self.selection.clock {
            Clock::Timestamps => units::seconds(second, self.selection.duration()),
            Clock::SampleOrder => format!("sample {}", units::count(second.round() + 1.0)),
            Clock::Profiles(count) => format!("profile {}", (second as usize + 1).min(count)),
        }
    }

    fn story(&self) -> Option<&Story> {
        self.profile.findings.story()
    }

    fn lasts(&self, seconds: &Range<f64>) -> bool {
        seconds.end >= self.selection.range_seconds().end - ENDING * self.selection.duration()
    }

    /// `From 5.1 s`, or `From 9.1 s to 10.1 s`.
    fn when(&self, seconds: &Range<f64>) -> String {
        let Range { start, end } = *seconds;
        let is_series = matches!(self.selection.clock, Clock::Profiles(_));
        let (from, to) = (
            self.time(start),
            self.time(if is_series { end - 1.0 } else { end }),
        );
        match (self.lasts(seconds), from == to) {
            (true, _) => format!("From {from}"),
            (false, true) => format!("At {from}"),
            (false, false) => format!("From {from} to {to}"),
        }
    }

    /// `CPU use is 3.7 times as high`
    fn load_change(&self, change: &Change) -> Option<String> {
        Some(match change.load_factor()? {
            ratio @ 1.0.. => format!("{} is {} as high", self.load(), times(ratio)),
            ratio => format!("{} falls by {}", self.load(), percent(1.0 - ratio)),
        })
    }

    /// The captions before the summary: the costliest stages, or the incidents.
    pub fn findings(&self) -> Vec<Caption> {
        let Some(story) = self.story() else {
            return Vec::new();
        };
        match &story.finding {
            Finding::Stall(stall) => vec![self.stall_caption(stall)],
            Finding::Stages(_) => self.stage_captions(&story.stages),
            // Broken stacks still show how much work there is.
            Finding::Unclear(_) => {
                let of_load = story
                    .changes
                    .largest
                    .first()
                    .filter(|change| change.culprit.is_none());
                Vec::from_iter(of_load.map(|change| self.caption(change)))
            }
            finding => self.beats(finding.news()),
        }
    }
}
