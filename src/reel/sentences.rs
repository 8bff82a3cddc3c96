//! What was found, as plain sentences. Each is true of the samples that its claim names.

use std::ops::Range;

use crate::analysis::describe::load_noun;
use crate::analysis::phases::Band;
use crate::analysis::phases::load::Column;
use crate::analysis::{Change, FunctionId, Profile};
use crate::common::units::{self, percent};
use crate::recording::{Clock, Sample, Selection};
use crate::scene::{Caption, Claim};

/// A clip stops for at most this many changes, each with this part of the first's cost or more.
const MOST_BEATS: usize = 3;
const WORTH_A_BEAT: f64 = 0.05;
/// A change that reaches this last part of the recording is taken to last.
const ENDING: f64 = 0.02;
/// One whose level is on its way for this part of it grows, and any other jumps.
const GRADUAL: f64 = 0.15;
/// Of two changes that begin within this part of the recording, the second would only repeat.
const TOGETHER: f64 = 0.03;
/// A program is a sequence of steps if at least this many phases besides start-up each have this much
/// of the work for a time.
const FEWEST_STEPS: usize = 4;
const TAKES_OVER: f64 = 0.6;
/// A phase's hottest function is named if it has this much of the phase.
const WORTH_NAMING: f64 = 0.1;

pub struct Teller<'a> {
    pub selection: &'a Selection<'a>,
    pub profile: &'a Profile,
}

/// `3.7 times`
fn times(ratio: f64) -> String {
    /// A factor from here on needs no decimal.
    const LARGE: f64 = 9.5;
    let digits = format!("{ratio:.*}", usize::from(ratio < LARGE));
    format!("{} times", digits.trim_end_matches(".0"))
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

/// A share that is not nothing is never said to be.
fn share(share: f64) -> String {
    if (f64::MIN_POSITIVE..0.005).contains(&share) {
        "under 1%".into()
    } else {
        percent(share)
    }
}

impl Teller<'_> {
    fn seconds(&self) -> Range<f64> {
        let (first, last) = self.selection.range;
        self.selection.seconds(first)..self.selection.seconds(last)
    }

    pub fn time(&self, second: f64) -> String {
        match self.selection.recording.clock {
            Clock::Timestamps => units::seconds(second, self.selection.duration()),
            Clock::SampleOrder => format!("sample {}", units::count(second.round() + 1.0)),
            Clock::Profiles(count) => format!("profile {}", (second as usize + 1).min(count)),
        }
    }

    fn name(&self, function: FunctionId) -> String {
        self.profile.short_label(function)
    }

    /// `CPU use`, or `the load`.
    fn load(&self) -> &'static str {
        match load_noun(self.selection) {
            "CPU" => "CPU use",
            _ => "the load",
        }
    }

    fn lasts(&self, seconds: &Range<f64>) -> bool {
        seconds.end >= self.seconds().end - ENDING * self.selection.duration()
    }

    /// `From 5.1 s`, or `From 9.1 s to 10.1 s`.
    fn when(&self, seconds: &Range<f64>) -> String {
        let Range { start, end } = *seconds;
        let is_series = matches!(self.selection.recording.clock, Clock::Profiles(_));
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

    /// The changes that deserve a stop, the costliest first.
    fn beats(&self) -> Vec<&Change> {
        let changes = &self.profile.findings.changes;
        let mut beats: Vec<&Change> = Vec::new();
        for change in changes {
            let is_with = |other: &&Change| {
                (other.during.start - change.during.start).abs()
                    < TOGETHER * self.selection.duration()
                    && (other.during.end - change.during.end).abs()
                        < TOGETHER * self.selection.duration()
            };
            if change.cost >= WORTH_A_BEAT * changes[0].cost && !beats.iter().any(is_with) {
                beats.push(change);
            }
        }
        beats.truncate(MOST_BEATS);
        beats
    }

    pub fn findings(&self) -> Vec<Caption> {
        if self.is_sequence() {
            let steps = self
                .largest_bands()
                .into_iter()
                .filter_map(|band| self.step(band));
            return steps.take(MOST_BEATS).collect();
        }
        self.beats()
            .into_iter()
            .map(|change| self.finding(change))
            .collect()
    }

    fn share_in(&self, function: FunctionId, seconds: &Range<f64>) -> f64 {
        let samples = &self.selection.samples[self.selection.indices_in(seconds)];
        self.profile.share_of(&[function], self.selection, samples)
    }

    /// The longest time in which a band has most of the work, unless that is start-up.
    fn reign(&self, band: &Band) -> Option<Range<f64>> {
        let index = usize::from(self.profile.phases.of_function(band.function)?);
        let columns = &self.profile.loads.first()?.columns;
        let runs = columns.split(|column| column.loads[index] < TAKES_OVER * column.total());
        let seconds = |run: &[Column]| {
            let mut busy = run.iter().filter(|column| column.total() > 0.0);
            let first = busy.next()?;
            Some(first.start..busy.next_back()?.end)
        };
        let longest = runs
            .filter_map(seconds)
            .max_by(|a, b| (a.end - a.start).total_cmp(&(b.end - b.start)))?;
        let is_start_up = self
            .profile
            .findings
            .started
            .is_some_and(|started| longest.start.midpoint(longest.end) < started);
        (!is_start_up).then_some(longest)
    }

    /// One phase of a sequence.
    fn step(&self, band: &Band) -> Option<Caption> {
        let seconds = self.reign(band)?;
        let whole = self.share_in(band.function, &seconds);
        let samples = &self.selection.samples[self.selection.indices_in(&seconds)];
        let phases = &self.profile.phases;
        let id = phases.of_function(band.function);
        let is_its_own = |sample: &&Sample| phases.of_stack(sample.stack) == id;
        let its_own: Vec<Sample> = samples.iter().filter(is_its_own).copied().collect();
        let busiest = self.profile.busiest_in(self.selection, &its_own);
        let more = busiest
            .filter(|&(function, own)| function != band.function && own >= WORTH_NAMING)
            .map(|(function, own)| {
                format!("{} of that is in {}.", share(own), self.name(function))
            });
        Some(Caption {
            text: format!(
                "{}, {} takes {} of the work.",
                self.when(&seconds),
                self.name(band.function),
                share(whole)
            ),
            more: more.unwrap_or_default(),
            start: seconds.start,
            end: seconds.end,
            claim: Some(Claim {
                seconds,
                functions: vec![band.function],
                share: whole,
                is_summary: false,
            }),
            ..Caption::default()
        })
    }

    fn finding(&self, change: &Change) -> Caption {
        let when = self.when(&change.during);
        let name = self.name(change.function);
        let (before, after) = (share(change.before.share), share(change.after.share));
        let on_its_way = change.after.seconds.start - change.during.start;
        let is_gradual = on_its_way > GRADUAL * (change.during.end - change.during.start);
        let mut more = Vec::new();
        let text = if change.is_of_load {
            more.extend(change.riser.map(|riser| {
                format!(
                    "It shows in {}, but the stacks hide the cause.",
                    self.name(riser)
                )
            }));
            format!("{when}, {}.", self.load_change(change).unwrap_or_default())
        } else {
            more.extend(
                change
                    .detail
                    .map(|detail| format!("Most of that is in {}.", self.name(detail))),
            );
            more.extend(
                self.load_change(change)
                    .map(|words| capitalised(&words) + "."),
            );
            match (change.after.share > change.before.share, is_gradual) {
                (true, true) => {
                    format!("{when}, {name} grows from {before} to {after} of the work.")
                }
                (true, false) => {
                    format!("{when}, {name} takes {after} of the work, up from {before}.")
                }
                (false, _) => format!("{when}, {name} drops from {before} to {after} of the work."),
            }
        };
        if !change.repeats.is_empty() {
            more.push(format!("This happens {} times.", change.repeats.len() + 1));
        }
        Caption {
            text,
            more: more.join(" "),
            start: change.during.start,
            end: change.during.end,
            claim: Some(Claim {
                seconds: change.after.seconds.clone(),
                functions: Vec::from_iter((!change.is_of_load).then_some(change.function)),
                share: change.after.share,
                is_summary: false,
            }),
            ..Caption::default()
        }
    }

    /// Whether the program is one step after another, so that a change is its plan and no fault.
    fn is_sequence(&self) -> bool {
        let phases = self.profile.phases.in_time().iter();
        let steps = phases.filter(|band| self.reign(band).is_some()).count();
        let first = self.profile.findings.changes.first();
        steps >= FEWEST_STEPS
            && !first.is_some_and(|change| {
                self.lasts(&change.during) && change.load_factor() > Some(1.0)
            })
    }

    /// The change that the recording is about, if it is about one.
    fn main_change(&self) -> Option<&Change> {
        self.profile
            .findings
            .changes
            .first()
            .filter(|_| !self.is_sequence())
    }

    fn largest_bands(&self) -> Vec<&Band> {
        let mut bands: Vec<&Band> = self.profile.phases.bands.iter().collect();
        bands.sort_by(|a, b| b.share.total_cmp(&a.share));
        bands
    }

    /// About the whole recording, for the last frame and the poster.
    pub fn summary(&self) -> Option<Caption> {
        let bands = self.largest_bands();
        let change = self.main_change();
        let culprit = change.and_then(|change| match change.is_of_load {
            true => change.leading_riser(),
            false => Some(change.function),
        });
        let function = culprit.or(bands.first().map(|band| band.function))?;
        let whole = self.share_in(function, &self.seconds());
        let more = match change {
            Some(change) => self.recap(change),
            None => {
                let next =
                    |band: &&Band| format!("{} ({})", self.name(band.function), share(band.share));
                // A band that calls others has less than its boxes say.
                let is_whole = |band: &&&Band| {
                    share(self.share_in(band.function, &self.seconds())) == share(band.share)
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
        let Range { start, end } = self.seconds();
        Some(Caption {
            text: format!(
                "In all, {} takes {} of the work.",
                self.name(function),
                share(whole)
            ),
            more,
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
            self.profile.phases.is_steady && !self.profile.loads.is_empty(),
        ) {
            (true, _) => format!("{name} is the largest of {} phases", bands.len()),
            (false, true) => format!("Steady work, led by {name}"),
            (false, false) => format!("{name} leads the work"),
        }
    }

    /// For the alternative text.
    pub fn phases(&self) -> Option<String> {
        let tell = |band: &Band| {
            let (from, to) = (self.time(band.seconds.start), self.time(band.seconds.end));
            format!(
                "{} ({from} to {to}, {})",
                self.name(band.function),
                share(band.share)
            )
        };
        let phases: Vec<String> = self.profile.phases.in_time().iter().map(tell).collect();
        (!phases.is_empty()).then(|| format!(" Its phases are {}.", phases.join(", ")))
    }
}
