//! What happens in a recording, whichever way it is drawn.
//!
//! The [`Finding`] answers, in this order: whose each sample is (`activities`), what shape the run has
//! (`incidents` and `stages`, or `memory` and `stalls`), and where the cost goes (`subject`). A false alarm is far worse than a
//! plain sentence, so when no shape is clear, the finding only says where the cost goes.
//!
//! The searches run on a `census`, which may be a part of the samples. Every figure that is stated
//! is then counted from all of them.

mod census;
mod decision;
mod evidence;
mod incidents;
mod memory;
mod stages;
mod stalls;
mod subject;
#[cfg(test)]
mod tests;

use std::ops::Range;

use self::census::Census;
pub use self::evidence::Evidence;
pub use self::memory::Growth;
pub use self::stalls::Stall;
use super::causes::{self, Cause, Difference, Verdict};
use super::changes::{self, Change, Changes};
use super::code::Code;
use super::phases::Phases;
use super::phases::lanes::Lane;
use super::phases::load::Load;
use super::{Activity, FunctionId, activities};
use crate::common::named::named_enum;
use crate::error::Result;
use crate::recording::Selection;
use crate::recording::pair::{AFTER, BEFORE, Pair};
use crate::settings::Analysis;

/// More than this share is "most".
pub const MOST: f64 = 0.5;
/// This share counts as all, as when a caller only hands its work on to one callee.
pub const NEARLY_ALL: f64 = 0.85;
/// A function with a smaller share is not worth naming as where the cost goes.
pub const MUCH: f64 = 0.2;

/// A function has stopped if its share falls by this factor.
const STOPPED: f64 = 3.0;

named_enum! {
    /// The shape of a run.
    FindingKind {
        /// Earlier work stops as later work begins.
        Stages = "stages",
        /// The usual work goes on, and something is added to it.
        Incident = "incident",
        /// The same shares, at another rate.
        Load = "load",
        /// None of those, once warm-up and shut-down are set aside.
        Steady = "steady",
        /// There are too few samples to tell, or their stacks are broken or have no names.
        Unclear = "unclear",
    }
}

/// A function's share of the work in the whole range or in a part of it, counted from all samples. The function may
/// stand for a file, a package or an activity.
#[derive(Clone, Debug)]
pub struct Cost {
    pub function: FunctionId,

    pub share: f64,
    pub detail: Option<Detail>,
}

/// The call, file or package beneath a function that explains most of its cost.
#[derive(Clone, Copy, Debug)]
pub struct Detail {
    pub function: FunctionId,
    /// Of the cost that it explains.
    pub share: f64,
}

#[derive(Clone, Debug)]
pub struct Stage {
    /// Over the whole range.
    pub cost: Cost,
    pub seconds: Range<f64>,
}

/// A change that is news: an incident, or a change of load.
#[derive(Clone, Debug)]
pub struct Incident {
    pub change: Change,
    /// The culprit, once the incident is in full force. A change of load has none.
    pub cost: Option<Cost>,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: FindingKind,
    /// What the headline is about, over the whole range. For a change of load, where the cost goes.
    pub subject: Option<Cost>,
    /// In the order of time. A service can have some too, such as its start-up.
    pub stages: Vec<Stage>,
    /// The costliest first. Empty unless the kind is `Incident` or `Load`.
    pub incidents: Vec<Incident>,
    /// For memory in use, and for threads that are held up. Either makes the kind `Incident`.
    pub growth: Option<Growth>,
    pub stall: Option<Stall>,
    /// The activities that have any work, the costliest first.
    pub activities: Vec<Cost>,
    pub has_broken_stacks: bool,
    /// Nearly all the work is in one binary that has no names.
    pub lacks_symbols: bool,
}

/// The results of the statistics. A field that the settings do not ask for is left empty.
pub struct Findings {
    /// `None` for a comparison and for a live stream.
    pub finding: Option<Finding>,
    /// How one recording changes over time.
    pub changes: Changes,
    /// `None` unless this is a comparison.
    pub verdict: Option<Verdict>,
    /// The functions that explain the difference between the two recordings of a comparison.
    pub causes: Vec<Cause>,
    pub phases: Phases,
    /// The data of each recording's timeline. Empty where the samples have no time.
    pub loads: Vec<Load>,
    /// What each thread does when. Empty unless several threads wait, or are sampled on the clock.
    pub lanes: Vec<Lane>,
    /// For each stack, its activity, or `None` if it is the program's.
    pub activities: Vec<Option<Activity>>,
}

impl Findings {
    /// Whether this is a comparison that found less work or more.
    pub fn is_decided(&self) -> bool {
        matches!(self.verdict, Some(Verdict::Less | Verdict::More))
    }

    /// The functions that automatic captions point at.
    pub fn captioned(&self) -> Vec<FunctionId> {
        captioned(self.finding.as_ref(), &self.causes)
    }

    /// `pointed_at` gives the functions that the user's beats point at, which get the first colours.
    /// It is told which ones are [`captioned`](Self::captioned) anyway.
    pub(super) fn new(
        selection: &Selection<'_>,
        code: Code<'_>,
        settings: &Analysis,
        pointed_at: impl FnOnce(&[FunctionId]) -> Vec<FunctionId>,
    ) -> Result<Self> {
        let activities = activities::of_stacks(code, selection);
        let evidence = Evidence {
            selection,
            code,
            activities: &activities,
        };
        let (census, changes) = rayon::join(
            || Census::new(evidence),
            || match settings.finds_changes && !selection.is_level() {
                true => changes::find(selection, code, |_| true),
                false => Changes::default(),
            },
        );
        let finding = settings
            .finds_changes
            .then(|| Finding::new(evidence, &census, &changes));
        let pair = selection.pair.as_ref();
        let difference = pair.map(|pair| explained_difference(evidence, &census, pair));
        let verdict = difference.as_ref().map(|difference| difference.verdict);
        let causes = difference.map_or_else(Vec::new, |difference| difference.causes);
        let mut phases = Phases::default();
        let mut loads = Vec::new();
        let mut lanes = Vec::new();
        if settings.finds_phases {
            let mut first = pointed_at(&captioned(finding.as_ref(), &causes));
            first.extend(causes.first().map(|cause| cause.function));
            phases = Phases::new(
                evidence,
                finding.as_ref(),
                &first,
                settings.colors_rivals,
                |taken| subject::branches(&census, taken),
            );
            loads = match pair {
                Some(pair) => Load::of_pair(selection, pair, &phases)?,
                None => Vec::from_iter(Load::new(selection, &phases, &changes)?),
            };
            lanes = Lane::all(
                evidence,
                &phases,
                finding.as_ref().and_then(|finding| finding.stall.as_ref()),
            );
        }
        Ok(Self {
            finding,
            changes,
            verdict,
            causes,
            phases,
            loads,
            lanes,
            activities,
        })
    }
}

/// A comparison's verdict and causes, each cause with its detail.
fn explained_difference(evidence: Evidence<'_>, census: &Census<'_>, pair: &Pair) -> Difference {
    let mut difference = causes::find(evidence, pair);
    for cause in &mut difference.causes {
        let side = if cause.amounts[AFTER] > cause.amounts[BEFORE] {
            AFTER
        } else {
            BEFORE
        };
        let (first, last) = pair.sides[side].stint.range;
        let seconds = evidence.selection.seconds(first)..evidence.selection.seconds(last);
        let detail = evidence
            .explained(census, cause.function, Some(seconds))
            .detail;
        cause.detail = detail
            .filter(|detail| detail.share > MOST)
            .map(|detail| detail.function);
    }
    difference
}

fn captioned(finding: Option<&Finding>, causes: &[Cause]) -> Vec<FunctionId> {
    let stages = finding.iter().flat_map(|finding| &finding.stages);
    let mut functions: Vec<FunctionId> = stages.map(|stage| stage.cost.function).collect();
    functions.extend(finding.into_iter().flat_map(Finding::named));
    functions.extend(causes.first().map(|cause| cause.function));
    functions
}

impl Finding {
    /// The functions that its sentences name, which so need a box that can be seen.
    pub fn named(&self) -> Vec<FunctionId> {
        let culprits = self
            .incidents
            .iter()
            .filter_map(|incident| incident.cost.as_ref());
        let mut named: Vec<FunctionId> = self
            .subject
            .iter()
            .chain(culprits)
            .map(|cost| cost.function)
            .collect();
        let detail = self.subject.as_ref().and_then(|subject| subject.detail);
        named.extend(
            detail
                .filter(|detail| detail.share > MOST)
                .map(|detail| detail.function),
        );
        named
    }

    /// Whether the function is one of a run's stages, or else a culprit or the subject.
    pub fn is_about(&self, function: FunctionId) -> bool {
        let is_it = |cost: &Cost| cost.function == function;
        match self.kind {
            FindingKind::Stages => self.stages.iter().any(|stage| is_it(&stage.cost)),
            _ if self.incidents.is_empty() => self.subject.as_ref().is_some_and(is_it),
            _ => self
                .incidents
                .iter()
                .any(|incident| incident.cost.as_ref().is_some_and(is_it)),
        }
    }

    /// When the incident, the change of load, the growth or the stall begins.
    pub fn start(&self) -> Option<f64> {
        let of_incident = self
            .incidents
            .first()
            .map(|incident| incident.change.during.start);
        let of_stall = self.stall.as_ref().map(|stall| stall.seconds().start);
        of_incident
            .or(of_stall)
            .or(self.growth.as_ref().map(|growth| growth.start))
    }
}
