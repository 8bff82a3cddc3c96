//! What one version changed against another, in words.

use super::sentences::capitalised;
use crate::analysis::findings::Difference;
use crate::analysis::path::{LEAST_STEP, MOST};
use crate::analysis::{Cause, Profile, Verdict};
use crate::common::units;
use crate::recording::versions::{AFTER, BEFORE, Pair, relative_change};

/// A function that explains this fraction of the total change leaves the rest "about the same".
const NEARLY_ALL: f64 = 0.9;
/// In standard errors: a smaller change in the remaining work is called "about the same".
const CLEAR_OF_NOISE: f64 = 3.0;

pub struct DifferenceSentences<'a> {
    pub pair: &'a Pair,
    pub difference: &'a Difference,
    pub profile: &'a Profile,
}

/// A rise by this factor or more is written as the factor. So is a fall by the other.
const LARGE_RISE: f64 = 2.0;
const LARGE_FALL: f64 = 10.0;

/// `+15%`, `−3%` or `×3.4`.
pub fn signed(change: f64) -> String {
    match change {
        f64::INFINITY => "new".into(),
        _ if 1.0 + change >= LARGE_RISE => units::factor(1.0 + change),
        ..0.0 => format!("−{:.0}%", -change * 100.0),
        _ => format!("+{:.0}%", change * 100.0),
    }
}

impl<'a> DifferenceSentences<'a> {
    pub fn new(difference: &'a Difference, profile: &'a Profile) -> Self {
        Self {
            pair: &difference.pair,
            difference,
            profile,
        }
    }

    fn change(&self) -> f64 {
        let [before, after] = self.pair.amounts();
        after - before
    }

    /// `2.14 s → 0.28 s`
    fn arrow(&self, amounts: [f64; 2]) -> String {
        let [before, after] = amounts.map(|amount| self.pair.unit.write(amount));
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

    /// A `result`, and then its cause if that explains enough of it.
    fn blamed(&self, result: String, cause: &Cause, code: &dyn Fn(&str) -> String) -> String {
        let name = self.name_with(cause, code);
        match self.part(cause) {
            part if part > MOST => format!("{result}, mostly in {name}"),
            LEAST_STEP.. => format!("{result}, led by {name}"),
            _ => result,
        }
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
            let result = self.result_in_words(words);
            return match causes.first() {
                Some(cause) => self.blamed(result, cause, code),
                None => result,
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
                self.result_in_words(words)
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

    /// `32% less CPU time`, or `3.4 times as long` where a percentage would be hard to read.
    fn result_in_words(&self, words: &dyn Fn(&str) -> String) -> String {
        /// A smaller change gets a decimal, lest it round to none.
        const FINE: f64 = 0.01;
        let noun = words(self.pair.unit.noun());
        let less = if noun.ends_with('s') { "fewer" } else { "less" };
        let change = relative_change(self.pair.amounts());
        let percentage = format!(
            "{:.*}%",
            usize::from(change.abs() < FINE),
            change.abs() * 100.0
        );
        match 1.0 + change {
            f64::INFINITY => format!("{} is all new", capitalised(&noun)),
            factor @ LARGE_RISE.. => format!(
                "{} times {}",
                units::multiplier(factor),
                words(&self.pair.unit.as_much())
            ),
            1.0.. => format!("{percentage} more {noun}"),
            factor if factor > 0.0 && factor <= 1.0 / LARGE_FALL => {
                format!("{} times {less} {noun}", units::multiplier(1.0 / factor))
            }
            _ => format!("{percentage} {less} {noun}"),
        }
    }

    /// What stands beside its bar, in full and in short: `0.9 s saved`. A series adds where, or says why there is no figure.
    pub fn beside_bar(&self) -> [String; 2] {
        let way = if self.change() < 0.0 {
            "saved"
        } else {
            "added"
        };
        let is_of_series = self.pair.unit.is_of_series;
        let short = match self.verdict() {
            Verdict::Less | Verdict::More => {
                format!("{} {way}", self.pair.unit.write(self.change().abs()))
            }
            _ if !is_of_series => String::new(),
            Verdict::Same => self.sameness().into(),
            Verdict::Unclear => "no clear change".into(),
        };
        let culprit = self
            .difference
            .causes
            .first()
            .filter(|_| is_of_series && self.difference.is_decided());
        let full = match culprit {
            Some(cause) if self.part(cause) >= NEARLY_ALL => {
                format!("{short} in {}", self.name(cause))
            }
            Some(cause) => self.blamed(short.clone(), cause, &str::to_owned),
            None => short.clone(),
        };
        [full, short]
    }

    /// The verdict `Same` in two words. Between single runs it may only mean that the samples are too few to tell.
    pub fn sameness(&self) -> &'static str {
        match self.pair.interval().is_some() || self.change() == 0.0 {
            true => "no change",
            false => "within noise",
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

    /// Two sentences on the result, and what of them a title with the verdict leaves unsaid.
    pub fn outcome(&self) -> ([String; 2], Option<String>) {
        let Some(cause) = self.difference.causes.first() else {
            let text = match self.verdict() {
                Verdict::Same => "No function's share has clearly changed.",
                Verdict::Unclear => "Two runs of the same code can differ this much.",
                Verdict::Less | Verdict::More => {
                    "No one function explains it: the change is spread over many."
                }
            };
            let note = (self.verdict() == Verdict::Same).then(String::new);
            return ([text.into(), self.advice().unwrap_or_default()], note);
        };
        let (remainder, is_news) = self.remainder(cause);
        let note = if is_news {
            remainder.clone()
        } else {
            String::new()
        };
        ([self.result(cause), remainder], Some(note))
    }

    pub fn outlook(&self, cause: &Cause) -> String {
        let name = self.name(cause);
        let whole = self.pair.unit.write(self.pair.amounts()[BEFORE]);
        match cause.amounts[BEFORE] {
            0.0 => format!("Before the change, {name} does no work."),
            its => format!(
                "Before the change, {name} takes {} of {whole}.",
                self.pair.unit.write(its)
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
        let [before, after] = cause.amounts.map(|amount| self.pair.unit.write(amount));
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
        let amount = self.pair.unit.write(moved.abs());
        (
            format!("The rest {way} by {amount}{}.", mostly.unwrap_or_default()),
            next.is_some(),
        )
    }
}
