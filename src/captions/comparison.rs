//! The headline and captions of a comparison: of each step from one version to the next, and of the whole.

use super::difference::{DifferenceSentences, signed};
use super::{Caption, Claim, seconds_of_version};
use crate::analysis::Profile;
use crate::analysis::findings::{Comparison, Difference};
use crate::common::units;
use crate::limits;
use crate::recording::versions::{AFTER, BEFORE, Versions};
use crate::settings::{Contrast, Showing};

pub struct ComparisonSentences<'a> {
    pub versions: &'a Versions,
    pub comparison: &'a Comparison,
    pub profile: &'a Profile,
}

impl<'a> ComparisonSentences<'a> {
    /// `None` unless the profile is of a comparison.
    pub fn of(profile: &'a Profile) -> Option<Self> {
        let comparison = profile.findings.comparison()?;
        Some(Self {
            versions: &comparison.versions,
            comparison,
            profile,
        })
    }

    /// Of the last version against the first.
    pub fn whole(&self) -> DifferenceSentences<'a> {
        DifferenceSentences::new(&self.comparison.whole, self.profile)
    }

    /// Of a version against the one before. `None` for the first.
    pub fn step_to(&self, version: usize) -> Option<DifferenceSentences<'a>> {
        let step = self.comparison.steps.get(version.checked_sub(1)?)?;
        Some(DifferenceSentences::new(step, self.profile))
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
        const COUNTS: [&str; limits::VERSIONS - 2] = [
            "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
        ];
        if !self.versions.is_series() {
            return self.whole().headline_with(code, words);
        }
        let (whole, unit) = (&self.comparison.whole, &self.versions.unit);
        let steps = COUNTS[self.comparison.steps.len() - 2];
        let [first, last] = whole.pair.amounts();
        match whole.is_decided() {
            true => format!(
                "{} to {}, in {steps} steps",
                unit.write(first),
                words(&unit.write_with_noun(last))
            ),
            false => format!(
                "No clear change in {}, after {steps} steps",
                words(unit.noun())
            ),
        }
    }

    /// `mean of 4 runs each`
    pub fn extent(&self) -> String {
        let sides = &self.versions.sides;
        let runs = || sides.iter().map(|side| side.runs);
        let [fewest, most] = [runs().min(), runs().max()].map(Option::unwrap_or_default);
        let pair = &self.comparison.whole.pair;
        match (most, self.versions.is_series()) {
            (1, false) if self.versions.unit.is_rate => {
                let [before, after] = pair.sides.map(|side| side.length);
                let [before, after] =
                    [before, after].map(|one| units::seconds(one, before.max(after)));
                format!("rates in runs of {before} and {after}")
            }
            (1, _) => "one run of each".into(),
            (_, true) if fewest == most => format!("mean of {most} runs each"),
            (_, true) => format!("mean of {fewest} to {most} runs each"),
            (_, false) => {
                let interval = pair.interval().map(|range| {
                    format!(
                        " · 95% interval {} to {}",
                        signed(range.start),
                        signed(range.end)
                    )
                });
                let runs = match pair.runs() {
                    [old, new] if old == new => format!("{old} runs each"),
                    [old, new] => format!("{old} runs before, {new} after"),
                };
                format!("mean of {runs}{}", interval.unwrap_or_default())
            }
        }
    }

    /// For each step, what will change and then the result. Graphs that stand side by side get only the summary.
    pub fn captions(&self, contrast: &Contrast) -> Vec<Caption> {
        let mut captions = Vec::new();
        for (version, users) in contrast.captions.iter().enumerate() {
            let result = self.result(version, contrast);
            let outlook = self.outlook(version);
            let mut of_version: Vec<Caption> = result.into_iter().chain(outlook).collect();
            if let Some(text) = users {
                if of_version.is_empty() {
                    of_version.push(self.about(version, None));
                }
                of_version[0] = Caption {
                    text: text.clone(),
                    is_users: true,
                    ..of_version[0].without_words()
                };
            }
            captions.extend(of_version);
        }
        if self.versions.is_series() {
            captions.push(Caption {
                text: format!("{}.", self.headline()),
                note: Some(String::new()),
                ..self.about(self.versions.last(), None)
            });
        }
        if let Some(summary) = captions.last_mut().and_then(|last| last.claim.as_mut()) {
            (summary.is_summary, summary.seconds) = (true, self.versions.seconds());
        }
        captions.retain(|caption| contrast.showing == Showing::Morph || caption.is_summary());
        captions
    }

    /// A caption without words on a version's graph. It points at a step's main cause, on that step's `side`.
    fn about(&self, version: usize, step: Option<(&Difference, usize)>) -> Caption {
        let cause = step.and_then(|(step, side)| Some((step.causes.first()?, side)));
        let seconds = self.versions.seconds();
        Caption {
            start: seconds.start,
            end: seconds.end,
            claim: Some(Claim {
                seconds: seconds_of_version(version),
                functions: cause.iter().map(|(cause, _)| cause.function).collect(),
                share: cause.map_or(0.0, |(cause, side)| {
                    cause.amounts[side] / self.versions.unit.largest
                }),
                lingers: self.versions.is_series() && matches!(cause, Some((_, BEFORE))),
                ..Claim::default()
            }),
            // A close-up would hide the change in total width, which is the point of a comparison.
            zoom: Some(false),
            ..Caption::default()
        }
    }

    /// What the next version will change.
    fn outlook(&self, version: usize) -> Option<Caption> {
        let step = self.step_to(version + 1)?;
        Some(Caption {
            text: step.outlook(step.difference.causes.first()?),
            note: Some(String::new()),
            ..self.about(version, Some((step.difference, BEFORE)))
        })
    }

    /// What this version has changed. In a series, the words beside its bar say that.
    fn result(&self, version: usize, contrast: &Contrast) -> Option<Caption> {
        let step = self.step_to(version)?;
        let ([text, detail], note) = match self.versions.is_series() {
            true => {
                let text = format!("{}: {}.", contrast.names[version], step.headline());
                ([text, String::new()], Some(String::new()))
            }
            false => step.outcome(),
        };
        Some(Caption {
            text,
            detail,
            note,
            ..self.about(version, Some((step.difference, AFTER)))
        })
    }
}
