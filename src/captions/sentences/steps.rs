//! The captions of a program that is one phase after another.

use std::ops::Range;

use super::{Sentences, share};
use crate::analysis::phases::Band;
use crate::analysis::phases::load::Column;
use crate::captions::{Caption, Claim};
use crate::recording::Sample;

/// A program is a sequence of steps if at least this many phases, not counting start-up, each have
/// `TAKES_OVER` of the work for a time.
const FEWEST_STEPS: usize = 4;
const TAKES_OVER: f64 = 0.6;
/// A phase's hottest function is named if it has this much of the phase.
const WORTH_NAMING: f64 = 0.1;

impl Sentences<'_> {
    /// Whether the program runs in successive phases, so that changes are expected and not faults.
    /// A lasting rise in load rules that out, since it looks like a regression.
    pub(super) fn is_sequence(&self) -> bool {
        let phases = self.profile.findings.phases.in_time().iter();
        let steps = phases.filter(|band| self.reign(band).is_some()).count();
        let first = self.profile.findings.changes.largest.first();
        steps >= FEWEST_STEPS
            && !first.is_some_and(|change| {
                self.lasts(&change.during) && change.load_factor() > Some(1.0)
            })
    }

    /// The longest period in which a band has `TAKES_OVER` of the work. `None` if that is start-up.
    fn reign(&self, band: &Band) -> Option<Range<f64>> {
        let index = usize::from(self.profile.findings.phases.of_function(band.function)?);
        let columns = &self.profile.findings.loads.first()?.columns;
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
            .changes
            .started
            .is_some_and(|started| longest.start.midpoint(longest.end) < started);
        (!is_start_up).then_some(longest)
    }

    /// The caption for one phase of a sequence.
    pub(super) fn step(&self, band: &Band) -> Option<Caption> {
        let seconds = self.reign(band)?;
        let whole = self.share_in(band.function, &seconds);
        let samples = &self.selection.samples[self.selection.indices_in(&seconds)];
        let phases = &self.profile.findings.phases;
        let id = phases.of_function(band.function);
        let is_its_own = |sample: &&Sample| phases.of_stack(sample.stack) == id;
        let its_own: Vec<Sample> = samples.iter().filter(is_its_own).copied().collect();
        let busiest = self.profile.busiest_in(self.selection, &its_own);
        let detail = busiest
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
            detail: detail.unwrap_or_default(),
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
}
