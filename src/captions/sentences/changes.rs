//! The words for changes: an incident's headline and caption, and the lines that `info` prints.

use super::{MOST_BEATS, Sentences, capitalised, share, times};
use crate::analysis::findings::{Change, Doubt, Finding, NOTABLE_SHARE, Silence};
use crate::analysis::path::MOST;
use crate::captions::{Caption, Claim};
use crate::common::units;
use crate::recording::MeasureName;

/// Two changes whose starts and ends are within this fraction of the recording get one caption.
const TOGETHER: f64 = 0.03;

impl Sentences<'_> {
    /// A caption for each of the costliest incidents.
    pub(super) fn beats(&self, news: &[Change]) -> Vec<Caption> {
        let is_near = |a: f64, b: f64| (a - b).abs() < TOGETHER * self.selection.duration();
        let mut captions: Vec<Caption> = Vec::new();
        for change in news {
            let is_with = |other: &Caption| {
                is_near(other.start, change.during.start) && is_near(other.end, change.during.end)
            };
            if captions.len() < MOST_BEATS && !captions.iter().any(is_with) {
                let note = match captions.is_empty() {
                    true => self.incident_note(change),
                    false if change.culprit.is_none() => {
                        self.load_change(change).unwrap_or_default()
                    }
                    false => format!(
                        "rises from {} to {}",
                        share(change.before.share),
                        share(change.after.share)
                    ),
                };
                captions.push(Caption {
                    note: Some(note),
                    ..self.caption(change)
                });
            }
        }
        captions
    }

    pub(super) fn incident_headline(&self, change: &Change) -> String {
        let when = self.when(&change.during);
        let Some(path) = &change.culprit else {
            return match change.load_factor().unwrap_or(1.0) {
                ratio @ 1.0.. => format!(
                    "{when}, {} is {} as high, with the same mix of work",
                    self.load(),
                    times(ratio)
                ),
                ratio => format!(
                    "{when}, {} is {} lower, with the same mix of work",
                    self.load(),
                    units::percent(1.0 - ratio)
                ),
            };
        };
        let verb = if change.is_gradual() {
            "grows to"
        } else {
            "takes"
        };
        format!(
            "{when}, {} {verb} {} {}{}",
            self.name(path.subject().function),
            share(path.subject().share),
            self.of_a_stretch(),
            self.mostly(path)
        )
    }

    /// What the headline leaves out.
    pub(super) fn incident_note(&self, change: &Change) -> String {
        let before = change
            .culprit
            .is_some()
            .then(|| format!("up from {}", share(change.before.share)));
        let repeats = (!change.repeats.is_empty())
            .then(|| format!("happens {} times", change.repeats.len() + 1));
        Vec::from_iter(before.into_iter().chain(repeats)).join(", ")
    }

    /// `SeenSet::contains 0% → 62%, in memcmp; CPU ×4`
    pub fn describe(&self, change: &Change) -> String {
        let mut parts = Vec::new();
        if let Some(path) = &change.culprit {
            let mut share = format!(
                "{} {} → {}",
                self.profile.short_label(path.subject().function),
                units::percent(change.before.share),
                units::percent(change.after.share)
            );
            if let Some(detail) = path
                .detail(&self.profile.functions)
                .filter(|detail| detail.share > MOST)
            {
                share += &format!(", in {}", self.profile.short_label(detail.function));
            }
            parts.push(share);
        }
        if let Some(ratio) = change.load_factor() {
            let noun = if self.profile.measure.name == MeasureName::Cpu {
                "CPU"
            } else {
                "load"
            };
            parts.push(format!("{noun} {}", units::factor(ratio)));
        }
        if !change.repeats.is_empty() {
            parts.push(format!("{} times", change.repeats.len() + 1));
        }
        parts.join("; ")
    }

    /// Why no change was found, if none was.
    pub fn silence(&self) -> Option<String> {
        let changes = &self.story()?.changes;
        changes.largest.is_empty().then(|| match changes.silence {
            Silence::NotAsked => "Changes were not looked for.".into(),
            Silence::NoTime => "The samples have no time in which anything could change.".into(),
            Silence::TooFewSamples => {
                "There are too few samples to tell a change from noise.".into()
            }
            Silence::OnlyStartOrEnd => {
                "Apart from start-up or shut-down, no change stands clear of noise.".into()
            }
            Silence::TooSmall => format!(
                "Shares move, but none by {:.0} points, for long enough, and of its own accord.",
                NOTABLE_SHARE * 100.0
            ),
            Silence::Steady => "No change stands clear of noise.".into(),
        })
    }

    pub(super) fn caption(&self, change: &Change) -> Caption {
        let when = self.when(&change.during);

        let (before, after) = (share(change.before.share), share(change.after.share));

        let mut detail = Vec::new();
        let text = if let Some(path) = &change.culprit {
            let name = self.name(path.subject().function);
            detail.extend(self.explanation(path));
            detail.extend(
                self.load_change(change)
                    .map(|words| capitalised(&words) + "."),
            );
            let whole = self.of_a_stretch();
            match change.is_gradual() {
                true => format!("{when}, {name} grows from {before} to {after} {whole}."),
                false => format!("{when}, {name} takes {after} {whole}, up from {before}."),
            }
        } else {
            let is_broken = matches!(
                self.profile.findings.finding(),
                Some(Finding::Unclear(Doubt::BrokenStacks))
            );
            let shows_in = |id| {
                format!(
                    "It shows in {}, but the stacks hide the cause.",
                    self.name(id)
                )
            };
            detail.extend(change.symptom.filter(|_| is_broken).map(shows_in));
            format!("{when}, {}.", self.load_change(change).unwrap_or_default())
        };
        if !change.repeats.is_empty() {
            detail.push(format!("This happens {} times.", change.repeats.len() + 1));
        }
        Caption {
            text,
            detail: detail.join(" "),
            start: change.during.start,
            end: change.during.end,
            claim: Some(Claim {
                seconds: change.after.seconds.clone(),
                functions: Vec::from_iter(change.function()),
                share: change.after.share,
                is_summary: false,
                ..Claim::default()
            }),
            ..Caption::default()
        }
    }
}
