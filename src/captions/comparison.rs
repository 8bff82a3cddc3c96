//! The headline and captions of a comparison.

use super::sentences::capitalised;
use super::{Caption, Claim, NEW_GRAPH, OLD_GRAPH};
use crate::analysis::findings::Difference;
use crate::analysis::path::{LEAST_STEP, MOST};
use crate::analysis::{Cause, Profile, Verdict};
use crate::common::units;
use crate::recording::pair::{AFTER, BEFORE, Pair};

/// A function that explains this fraction of the total change leaves the rest "about the same".
const NEARLY_ALL: f64 = 0.9;
/// In standard errors: a smaller change in the remaining work is called "about the same".
const CLEAR_OF_NOISE: f64 = 3.0;

pub struct ComparisonSentences<'a> {
    pub pair: &'a Pair,
    pub difference: &'a Difference,
    pub profile: &'a Profile,
}

/// `+15%` or `−3%`.
pub fn signed(change: f64) -> String {
    let sign = if change < 0.0 { '−' } else { '+' };
    format!("{sign}{:.0}%", change.abs() * 100.0)
}

impl<'a> ComparisonSentences<'a> {
    /// `None` unless the profile is of a comparison.
    pub fn of(profile: &'a Profile) -> Option<Self> {
        let difference = profile.findings.difference()?;
        Some(Self {
            pair: &difference.pair,
            difference,
            profile,
        })
    }

    fn change(&self) -> f64 {
        let [before, after] = self.pair.amounts();
        after - before
    }

    /// `2.14 s → 0.28 s`
    fn arrow(&self, amounts: [f64; 2]) -> String {
        let [before, after] = amounts.map(|amount| self.pair.write(amount));
        format!("{before} → {after}")
    }

    fn name(&self, cause: &Cause) -> String {
        self.name_with(cause, &str::to_owned)
    }

    /// `code` writes a function's name. An activity's is plain words.
    fn name_with(&self, cause: &Cause, code: &dyn Fn(&str) -> String) -> String {
        match self.profile.functions[cause.function as usize].stands_for_activity() {
            Some(activity) => activity.in_a_sentence().into(),
            None => code(&self.profile.short_title(cause.function)),
        }
    }

    fn verdict(&self) -> Verdict {
        self.difference.verdict
    }

    /// A cause's part of the whole change.
    fn part(&self, cause: &Cause) -> f64 {
        cause.explained / self.change()
    }

    pub fn headline(&self) -> String {
        self.headline_with(&str::to_owned, &str::to_owned)
    }

    /// `code` writes a function's name, and `words` any other text that comes from the recording.
    pub fn headline_with(
        &self,
        code: &dyn Fn(&str) -> String,
        words: &dyn Fn(&str) -> String,
    ) -> String {
        let noun = words(self.pair.unit.noun());
        let causes = &self.difference.causes;
        if self.difference.is_decided() {
            let result = self.result_in_words(&noun);
            return match causes
                .first()
                .map(|cause| (self.name_with(cause, code), self.part(cause)))
            {
                Some((name, part)) if part > MOST => format!("{result}, mostly in {name}"),
                Some((name, LEAST_STEP..)) => format!("{result}, led by {name}"),
                _ => result,
            };
        }
        let first_that = |rises: bool| causes.iter().find(|cause| (cause.explained > 0.0) == rises);
        let [from, to] = [false, true].map(first_that);
        let name = |cause| self.name_with(cause, code);
        let total = match (self.pair.interval(), self.verdict()) {
            _ if self.change() == 0.0 => format!("No change in {noun}"),
            (Some(range), Verdict::Same) => {
                format!(
                    "The same {noun}, to within {:.0}%",
                    (range.start.abs().max(range.end) * 100.0).ceil()
                )
            }
            (None, Verdict::Same) => format!("The same {noun}, within sampling noise"),
            (None, _) if causes.is_empty() => format!(
                "{}, but that may be the machine",
                self.result_in_words(&noun)
            ),
            _ => format!("No clear change in {noun}"),
        };
        match (from, to) {
            (Some(from), Some(to)) => format!(
                "{total}, but work moved from {} to {}",
                name(from),
                name(to)
            ),
            (Some(cause), None) | (None, Some(cause)) => {
                format!("{total}, but {}", self.movement(cause, &name(cause)))
            }
            (None, None) => total,
        }
    }

    /// `32% less CPU time`, or `6 times the CPU time` where a percentage would be hard to read.
    fn result_in_words(&self, noun: &str) -> String {
        let less = if noun.ends_with('s') { "fewer" } else { "less" };
        let written = self.pair.write_change();
        match (
            written.strip_prefix('−'),
            written.strip_prefix('+'),
            written.strip_prefix('×'),
        ) {
            (Some(fall), ..) => format!("{fall} {less} {noun}"),
            (_, Some(rise), _) => format!("{rise} more {noun}"),
            (.., Some(factor)) => format!("{factor} times the {noun}"),
            _ => format!("{} is all new", capitalised(noun)),
        }
    }

    /// How to get a verdict, if there is none.
    pub fn advice(&self) -> Option<String> {
        (self.verdict() == Verdict::Unclear).then(|| match self.pair.interval() {
            Some(range) => format!(
                "The change lies between {} and {}. More runs would narrow that.",
                signed(range.start),
                signed(range.end)
            ),
            None => "To find out, record each side three times or more, in turns.".into(),
        })
    }

    /// `mean of 4 runs each`
    pub fn extent(&self) -> String {
        let [old_runs, new_runs] = self.pair.runs();
        if old_runs + new_runs > 2 {
            let interval = self.pair.interval().map(|range| {
                format!(
                    " · 95% interval {} to {}",
                    signed(range.start),
                    signed(range.end)
                )
            });
            let runs = match old_runs == new_runs {
                true => format!("{old_runs} runs each"),
                false => format!("{old_runs} runs before, {new_runs} after"),
            };
            return format!("mean of {runs}{}", interval.unwrap_or_default());
        }
        let [before, after] = self.pair.lengths();

        if !self.pair.unit.is_rate {
            return "one run of each".into();
        }
        let [before, after] = [before, after].map(|one| units::seconds(one, before.max(after)));
        format!("rates in runs of {before} and {after}")
    }

    /// The result, preceded by a caption on what will change if the clip pauses on the old graph.
    pub fn captions(&self, holds_on_old: bool) -> Vec<Caption> {
        let cause = self.difference.causes.first();
        let seconds = self.pair.seconds();
        let caption = |text: String, detail: String, side: usize| Caption {
            text,
            detail,
            start: seconds.start,
            end: seconds.end,
            claim: Some(Claim {
                seconds: if side == BEFORE {
                    OLD_GRAPH..NEW_GRAPH
                } else {
                    seconds.clone()
                },
                functions: cause.iter().map(|cause| cause.function).collect(),
                share: cause.map_or(0.0, |cause| cause.amounts[side] / self.pair.largest()),
                is_summary: side == AFTER,
                ..Claim::default()
            }),
            // A close-up would hide the change in total width, which is the point of a comparison.
            zoom: Some(false),
            ..Caption::default()
        };
        let Some(cause) = cause else {
            let text = match self.verdict() {
                Verdict::Same => "No function's share has clearly changed.",
                Verdict::Unclear => "Two runs of the same code can differ this much.",
                Verdict::Less | Verdict::More => {
                    "No one function explains it: the change is spread over many."
                }
            };
            let note = (self.verdict() == Verdict::Same).then(String::new);
            return vec![Caption {
                note,
                ..caption(text.into(), self.advice().unwrap_or_default(), AFTER)
            }];
        };
        let mut captions = Vec::new();
        if holds_on_old {
            captions.push(Caption {
                note: Some(String::new()),
                ..caption(self.outlook(cause), String::new(), BEFORE)
            });
        }
        let (remainder, is_news) = self.remainder(cause);
        captions.push(Caption {
            note: Some(if is_news {
                remainder.clone()
            } else {
                String::new()
            }),
            ..caption(self.result(cause), remainder, AFTER)
        });
        captions
    }

    fn outlook(&self, cause: &Cause) -> String {
        let name = self.name(cause);
        let whole = self.pair.write(self.pair.amounts()[BEFORE]);
        match cause.amounts[BEFORE] {
            0.0 => format!("Before the change, {name} does no work."),
            its => format!(
                "Before the change, {name} takes {} of {whole}.",
                self.pair.write(its)
            ),
        }
    }

    fn result(&self, cause: &Cause) -> String {
        let is_activity = self.profile.functions[cause.function as usize]
            .stands_for_activity()
            .is_some();
        let name = if is_activity {
            capitalised(&self.name(cause))
        } else {
            self.name(cause)
        };
        self.movement(cause, &name) + "."
    }

    /// `parse falls from 2.1 s to 0.3 s`
    fn movement(&self, cause: &Cause, name: &str) -> String {
        let [before, after] = cause.amounts.map(|amount| self.pair.write(amount));
        match cause.amounts {
            [_, 0.0] => format!("{name} took {before}, and is gone"),
            [0.0, _] => format!("{name} is new, and takes {after}"),
            [old, new] if new < old => format!("{name} falls from {before} to {after}"),
            _ => format!("{name} rises from {before} to {after}"),
        }
    }

    /// A sentence on how the work outside the main `cause` changed, and whether it did.
    fn remainder(&self, cause: &Cause) -> (String, bool) {
        let whole = self.pair.amounts();
        let rest = [BEFORE, AFTER].map(|side| (whole[side] - cause.amounts[side]).max(0.0));
        let moved = rest[AFTER] - rest[BEFORE];
        let is_small = moved.abs() <= (1.0 - NEARLY_ALL) * self.change().abs();
        if is_small || moved.abs() <= CLEAR_OF_NOISE * self.pair.noise(rest) {
            return (
                format!("The rest is about the same: {}.", self.arrow(rest)),
                false,
            );
        }
        let way = if moved < 0.0 { "falls" } else { "rises" };
        let is_much_of_it = |next: &&Cause| next.explained / moved >= MOST;
        let next = self.difference.causes.get(1).filter(is_much_of_it);
        let mostly = next.map(|next| format!(", mostly in {}", self.name(next)));
        let amount = self.pair.write(moved.abs());
        (
            format!("The rest {way} by {amount}{}.", mostly.unwrap_or_default()),
            next.is_some(),
        )
    }
}
