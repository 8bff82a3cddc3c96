//! The captions of the largest changes.

use super::{MOST_BEATS, Teller, capitalised, share};
use crate::analysis::Change;
use crate::scene::{Caption, Claim};

/// A change needs this part of the first's cost.
const WORTH_A_BEAT: f64 = 0.05;
/// One whose level is on its way for this part of it grows, and any other jumps.
const GRADUAL: f64 = 0.15;
/// Of two changes that begin within this part of the recording, the second would only repeat.
const TOGETHER: f64 = 0.03;

impl Teller<'_> {
    /// The changes that deserve a stop, the costliest first.
    pub(super) fn beats(&self) -> Vec<&Change> {
        let changes = &self.profile.findings.changes;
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

    pub(super) fn finding(&self, change: &Change) -> Caption {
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
}
