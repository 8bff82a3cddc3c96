//! The captions of the largest changes.

use super::{MOST_BEATS, Sentences, capitalised, share};
use crate::analysis::{Change, NOTABLE_SHARE, Silence};
use crate::captions::{Caption, Claim};
use crate::common::units;

/// A change gets a caption only if its cost is at least this fraction of the largest change's.
const WORTH_A_BEAT: f64 = 0.05;
/// A change is worded as "grows" if its ramp takes more than this fraction of its duration.
const GRADUAL: f64 = 0.15;
/// Two changes whose starts and ends are within this fraction of the recording get one caption.
const TOGETHER: f64 = 0.03;

impl Sentences<'_> {
    /// The changes that deserve a caption and a pause, the costliest first.
    pub(super) fn beats(&self) -> Vec<&Change> {
        let changes = &self.profile.findings.changes.largest;
        let is_near = |a: f64, b: f64| (a - b).abs() < TOGETHER * self.selection.duration();
        let mut beats: Vec<&Change> = Vec::new();
        for change in changes {
            let is_with = |other: &&Change| {
                is_near(other.during.start, change.during.start)
                    && is_near(other.during.end, change.during.end)
            };
            if change.cost >= WORTH_A_BEAT * changes[0].cost && !beats.iter().any(is_with) {
                beats.push(change);
            }
        }
        beats.truncate(MOST_BEATS);
        beats
    }

    /// `SeenSet::contains 0% → 62%, in memcmp; CPU ×4`
    pub fn describe(&self, change: &Change) -> String {
        let mut parts = Vec::new();
        if !change.is_of_load {
            let mut share = format!(
                "{} {} → {}",
                self.name(change.function),
                units::percent(change.before.share),
                units::percent(change.after.share)
            );
            if let Some(detail) = change.detail {
                share += &format!(", in {}", self.name(detail));
            }
            parts.push(share);
        }
        if let Some(ratio) = change.load_factor() {
            let noun = if self.selection.event.is_cpu_time() {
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
        let changes = &self.profile.findings.changes;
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

    pub(super) fn finding(&self, change: &Change) -> Caption {
        let when = self.when(&change.during);
        let name = self.name(change.function);
        let (before, after) = (share(change.before.share), share(change.after.share));
        let on_its_way = change.after.seconds.start - change.during.start;
        let is_gradual = on_its_way > GRADUAL * (change.during.end - change.during.start);
        let mut detail = Vec::new();
        let text = if change.is_of_load {
            detail.extend(change.riser.map(|riser| {
                format!(
                    "It shows in {}, but the stacks hide the cause.",
                    self.name(riser)
                )
            }));
            format!("{when}, {}.", self.load_change(change).unwrap_or_default())
        } else {
            detail.extend(
                change
                    .detail
                    .map(|detail| format!("Most of that is in {}.", self.name(detail))),
            );
            detail.extend(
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
            detail.push(format!("This happens {} times.", change.repeats.len() + 1));
        }
        Caption {
            text,
            detail: detail.join(" "),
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
}
