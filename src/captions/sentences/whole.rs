//! What is said of the whole recording: its summary, its title and its phases.

use std::ops::Range;

use super::{Sentences, capitalised, share, times};
use crate::analysis::Change;
use crate::analysis::phases::Band;
use crate::captions::{Caption, Claim};
use crate::common::units::percent;

impl Sentences<'_> {
    /// The largest change, unless the program is a sequence of phases.
    fn main_change(&self) -> Option<&Change> {
        self.profile
            .findings
            .changes
            .largest
            .first()
            .filter(|_| !self.is_sequence())
    }

    /// The caption about the whole recording, for the last frame and the poster.
    pub fn summary(&self) -> Option<Caption> {
        let bands = self.largest_bands();
        let change = self.main_change();
        let culprit = change.and_then(|change| match change.is_of_load {
            true => change.leading_riser(),
            false => Some(change.function),
        });
        let function = culprit.or(bands.first().map(|band| band.function))?;
        let whole = self.share_in(function, &self.selection.range_seconds());
        let detail = match change {
            Some(change) => self.recap(change),
            None => {
                let next =
                    |band: &&Band| format!("{} ({})", self.name(band.function), share(band.share));
                // A band's share omits bands that it calls. Quote it only if it matches the boxes.
                let is_whole = |band: &&&Band| {
                    share(self.share_in(band.function, &self.selection.range_seconds()))
                        == share(band.share)
                };
                let others = bands.iter().skip(1).take(2).take_while(is_whole);
                let next: Vec<String> = others.map(next).collect();
                if next.is_empty() {
                    String::new()
                } else {
                    format!("Next: {}.", next.join(" and "))
                }
            }
        };
        let Range { start, end } = self.selection.range_seconds();
        Some(Caption {
            text: format!(
                "In all, {} takes {} of the work.",
                self.name(function),
                share(whole)
            ),
            detail,
            start,
            end,
            claim: Some(Claim {
                seconds: start..end,
                functions: vec![function],
                share: whole,
                is_summary: true,
            }),
            ..Caption::default()
        })
    }

    fn recap(&self, change: &Change) -> String {
        let when = self.when(&change.during);
        if change.is_of_load {
            return format!("{when}, {}.", self.load_change(change).unwrap_or_default());
        }
        let (before, after) = (share(change.before.share), share(change.after.share));
        let load = self
            .load_change(change)
            .map(|words| format!(", and {words}"))
            .unwrap_or_default();
        format!("{when} it goes from {before} to {after}{load}.")
    }

    fn for_a_time(&self, change: &Change) -> &'static str {
        if self.lasts(&change.during) {
            ""
        } else {
            ", for a while"
        }
    }

    /// The default title.
    pub fn headline(&self) -> String {
        let bands = self.largest_bands();
        if let Some(change) = self.main_change() {
            let name = self.name(change.function);
            let is_rise = change.after.share > change.before.share;
            return match change.load_factor() {
                Some(ratio @ 1.0..) if change.is_of_load => {
                    let rise = format!("{} rises {}", capitalised(self.load()), times(ratio));
                    rise + self.for_a_time(change)
                }
                Some(ratio) if change.is_of_load => format!(
                    "{} falls by {}",
                    capitalised(self.load()),
                    percent(1.0 - ratio)
                ),
                Some(ratio @ 1.0..) if is_rise => {
                    format!("{name} drives {} up {}", self.load(), times(ratio))
                        + self.for_a_time(change)
                }
                _ if !is_rise => {
                    format!("{name} drops to {} of the work", share(change.after.share))
                }
                _ if self.lasts(&change.during) => {
                    format!("{name} grows to {} of the work", share(change.after.share))
                }
                _ => format!("{name} peaks at {} of the work", share(change.after.share)),
            };
        }
        let Some(name) = bands.first().map(|band| self.name(band.function)) else {
            return "Where the time goes".into();
        };
        match (
            self.is_sequence(),
            self.profile.findings.phases.is_steady && !self.profile.findings.loads.is_empty(),
        ) {
            (true, _) => format!("{name} is the largest of {} phases", bands.len()),
            (false, true) => format!("Steady work, led by {name}"),
            (false, false) => format!("{name} leads the work"),
        }
    }

    /// A sentence that lists the phases, for the alternative text.
    pub fn phases(&self) -> Option<String> {
        let tell = |band: &Band| {
            let (from, to) = (self.time(band.seconds.start), self.time(band.seconds.end));
            format!(
                "{} ({from} to {to}, {})",
                self.name(band.function),
                share(band.share)
            )
        };
        let phases: Vec<String> = self
            .profile
            .findings
            .phases
            .in_time()
            .iter()
            .map(tell)
            .collect();
        (!phases.is_empty()).then(|| format!(" Its phases are {}.", phases.join(", ")))
    }
}
