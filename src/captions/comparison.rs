//! The headline and captions of a comparison.

use super::sentences::capitalised;
use super::{Caption, Claim, NEW_GRAPH, OLD_GRAPH};
use crate::analysis::{Cause, Profile};
use crate::common::units;
use crate::recording::pair::{AFTER, BEFORE, Pair};

/// A function that explains this fraction of the total change is reported as its sole cause.
const NEARLY_ALL: f64 = 0.9;
/// In standard errors: a smaller change in the remaining work is called "about the same".
const CLEAR_OF_NOISE: f64 = 3.0;

pub struct ComparisonSentences<'a> {
    pub pair: &'a Pair,
    pub profile: &'a Profile,
}

impl ComparisonSentences<'_> {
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
        self.profile.short_label(cause.function)
    }

    /// A cause's part of the whole change.
    fn part(&self, cause: &Cause) -> f64 {
        cause.explained / self.change()
    }

    pub fn headline(&self) -> String {
        /// The headline names a function only if it explains at least this fraction of the change.
        const MUCH: f64 = 0.3;
        let noun = capitalised(self.pair.unit.noun());
        let figures = format!("{noun} {}", self.arrow(self.pair.amounts()));
        if self.pair.is_within_noise() {
            return match self.change() {
                0.0 => format!("{figures}: no change"),
                _ => format!("{figures}: within sampling noise"),
            };
        }
        let figures = format!("{figures}, {}", self.pair.write_change());
        match self
            .profile
            .findings
            .causes
            .first()
            .map(|cause| (self.name(cause), self.part(cause)))
        {
            Some((name, NEARLY_ALL..)) => format!("{figures}, in {name}"),
            Some((name, MUCH..)) => format!("{figures}, led by {name}"),
            _ => figures,
        }
    }

    /// `totals of runs of 12.0 s and 12.1 s`
    pub fn extent(&self) -> String {
        let what = if self.pair.unit.is_rate {
            "rates"
        } else {
            "totals"
        };
        let [before, after] = self.pair.lengths();
        if before == 0.0 || after == 0.0 {
            return format!("{what} of two recordings");
        }
        let [before, after] = [before, after].map(|one| units::seconds(one, before.max(after)));
        format!("{what} of runs of {before} and {after}")
    }

    /// The result, preceded by a caption on what will change if the clip pauses on the old graph.
    pub fn captions(&self, holds_on_old: bool) -> Vec<Caption> {
        let cause = self.profile.findings.causes.first();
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
            }),
            // A close-up would hide the change in total width, which is the point of a comparison.
            zoom: Some(false),
            ..Caption::default()
        };
        let Some(cause) = cause else {
            let text = match self.pair.is_within_noise() {
                true => "No function differs by more than sampling noise.",
                false => "No one function explains it: the change is spread over many.",
            };
            return vec![caption(text.into(), String::new(), AFTER)];
        };
        let mut captions = Vec::new();
        if holds_on_old {
            captions.push(caption(self.outlook(cause), String::new(), BEFORE));
        }
        captions.push(caption(self.result(cause), self.remainder(cause), AFTER));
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
        let name = self.name(cause);
        let [before, after] = cause.amounts.map(|amount| self.pair.write(amount));
        match cause.amounts {
            [_, 0.0] => format!("{name} took {before}, and is gone."),
            [0.0, _] => format!("{name} is new, and takes {after}."),
            [old, new] if new < old => format!("{name} falls from {before} to {after}."),
            _ => format!("{name} rises from {before} to {after}."),
        }
    }

    /// A sentence on how the work outside the main `cause` changed.
    fn remainder(&self, cause: &Cause) -> String {
        let whole = self.pair.amounts();
        let rest = [BEFORE, AFTER].map(|side| (whole[side] - cause.amounts[side]).max(0.0));
        let moved = rest[AFTER] - rest[BEFORE];
        let is_small = moved.abs() <= (1.0 - NEARLY_ALL) * self.change().abs();
        if is_small || moved.abs() <= CLEAR_OF_NOISE * self.pair.noise(rest) {
            return format!("The rest is about the same: {}.", self.arrow(rest));
        }
        let way = if moved < 0.0 { "falls" } else { "rises" };
        let is_much_of_it = |next: &&Cause| next.explained / moved >= 0.5;
        let next = self.profile.findings.causes.get(1).filter(is_much_of_it);
        let mostly = next.map(|next| format!(", mostly in {}", self.name(next)));
        let amount = self.pair.write(moved.abs());
        format!("The rest {way} by {amount}{}.", mostly.unwrap_or_default())
    }
}
