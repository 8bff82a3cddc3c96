//! What happens in a recording, whichever way it is drawn.
//!
//! The [`Finding`] answers, in this order: whose each sample is (`activities`), what shape the run has
//! (`incidents` and `stages`), and where the cost goes (`subject`). A false alarm is far worse than a
//! plain sentence, so when no shape is clear, the finding only says where the cost goes.
//!
//! The searches run on a `census`, which may be a part of the samples. Every figure that is stated
//! is then counted from all of them.

mod census;
mod incidents;
mod stages;
mod subject;
#[cfg(test)]
mod tests;

use std::ops::Range;

use self::census::Census;
use super::causes::{self, Cause, Difference, Verdict};
use super::changes::{self, Change, Changes, FEWEST_SAMPLES, NOTABLE_SHARE};
use super::code::Code;
use super::phases::Phases;
use super::phases::load::Load;
use super::{Activity, FunctionId, Origin, activities, advice};
use crate::common::named::named_enum;
use crate::error::Result;
use crate::recording::pair::{AFTER, BEFORE, Pair};
use crate::recording::{Clock, FrameKind, Sample, Selection, Values};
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
    /// For each stack, its activity, or `None` if it is the program's.
    pub activities: Vec<Option<Activity>>,
}

/// All the samples, for counting.
#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub selection: &'a Selection<'a>,
    pub code: Code<'a>,
    pub activities: &'a [Option<Activity>],
}

impl Evidence<'_> {
    /// For each stack, whether it has the function, or belongs to what the function stands for.
    pub fn having(&self, id: FunctionId) -> Vec<bool> {
        match self.code.function(id).stands_for_activity() {
            Some(activity) => self
                .activities
                .iter()
                .map(|its| *its == Some(activity))
                .collect(),
            None => self.code.having(id),
        }
    }

    fn cost(
        &self,
        function: FunctionId,
        detail: Option<FunctionId>,
        seconds: Option<Range<f64>>,
    ) -> Cost {
        let samples = match &seconds {
            Some(seconds) => &self.selection.samples[self.selection.indices_in(seconds)],
            None => &self.selection.samples[..],
        };
        let work_where = |is_counted: &dyn Fn(usize) -> bool| {
            let counted = samples
                .iter()
                .filter(|sample| is_counted(sample.stack as usize));
            counted.fold(0.0, |sum, sample: &Sample| {
                sum + self.selection.work(sample)
            })
        };
        let has = self.having(function);
        let own = work_where(&|stack| has[stack]);
        let detail = detail.map(|function| {
            let has_detail = self.having(function);
            let share =
                work_where(&|stack| has[stack] && has_detail[stack]) / own.max(f64::MIN_POSITIVE);
            Detail { function, share }
        });
        let detail = detail.filter(|detail| detail.share >= MUCH / 2.0);
        let share = own / work_where(&|_| true).max(f64::MIN_POSITIVE);
        Cost {
            function,
            share,
            detail,
        }
    }

    /// Whether perf named JIT code from a map. That misnames reused addresses, and loses a function
    /// once the compiler has inlined it.
    pub fn has_jit_map(&self) -> bool {
        let has_jit_code = self
            .code
            .functions
            .iter()
            .any(|function| function.kind == FrameKind::Jit);
        has_jit_code && self.selection.recording.format.starts_with("perf")
    }

    /// The own function in which an activity most often happens, if it happens in any.
    fn cause_of(&self, activity: Activity) -> Option<FunctionId> {
        let stacks = self.code.stacks;
        let mut innermost = vec![None; stacks.len()];
        let mut work = vec![0.0; self.code.functions.len()];
        let weights = self.selection.stack_weights();
        for stack in stacks.ids() {
            let (id, index) = (self.code.id_at(stack), stack as usize);
            let is_outside =
                self.activities[index].is_none() && self.code.function(id).can_be_opened();
            innermost[index] = if is_outside {
                Some(id)
            } else {
                innermost[stacks.parent(stack) as usize]
            };
            if let Some(id) = innermost[index].filter(|_| self.activities[index] == Some(activity))
            {
                work[id as usize] += weights[index];
            }
        }
        let (id, most) = (0..).zip(work).max_by(|(_, a), (_, b)| a.total_cmp(b))?;
        (most > 0.0).then_some(id)
    }

    /// The function's cost, with the detail that explains it.
    fn explained(
        &self,
        census: &Census<'_>,
        function: FunctionId,
        seconds: Option<Range<f64>>,
    ) -> Cost {
        let detail = match self.code.function(function).stands_for_activity() {
            Some(activity) => self.cause_of(activity),
            None => subject::beneath(census, function, seconds.as_ref()),
        };
        self.cost(function, detail, seconds)
    }
}

impl Findings {
    /// Whether this is a comparison that found less work or more.
    pub fn is_decided(&self) -> bool {
        matches!(self.verdict, Some(Verdict::Less | Verdict::More))
    }

    /// `highlighted` are the functions that the user's beats point at, which get the first colours.
    pub(super) fn new(
        selection: &Selection<'_>,
        code: Code<'_>,
        settings: &Analysis,
        highlighted: &[FunctionId],
    ) -> Result<Self> {
        let activities = activities::of_stacks(code, selection);
        let evidence = Evidence {
            selection,
            code,
            activities: &activities,
        };
        let (census, changes) = rayon::join(
            || Census::new(evidence),
            || match settings.finds_changes {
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
        if settings.finds_phases {
            let mut first = highlighted.to_vec();
            first.extend(causes.first().map(|cause| cause.function));
            phases = Phases::new(evidence, finding.as_ref(), &first, |taken| {
                subject::branches(&census, taken)
            });
            loads = match pair {
                Some(pair) => Load::of_pair(selection, pair, &phases)?,
                None => Vec::from_iter(Load::new(selection, &phases, &changes)?),
            };
        }
        Ok(Self {
            finding,
            changes,
            verdict,
            causes,
            phases,
            loads,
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

    fn new(evidence: Evidence<'_>, census: &Census<'_>, changes: &Changes) -> Self {
        let Evidence {
            selection, code, ..
        } = evidence;
        let present = Activity::ALL
            .into_iter()
            .filter(|&one| evidence.activities.contains(&Some(one)));
        let mut activities: Vec<Cost> = present
            .map(|one| evidence.cost(code.id_of(one), None, None))
            .collect();
        activities.retain(|cost| cost.share > 0.0);
        activities.sort_by(|a, b| b.share.total_cmp(&a.share));
        let mut finding = Self {
            kind: FindingKind::Steady,
            subject: None,
            stages: Vec::new(),
            incidents: Vec::new(),
            activities,
            lacks_symbols: false,
            has_broken_stacks: advice::has_broken_stacks(selection),
        };
        // A trace is exact, and a profile of amounts does not say how many samples it had.
        let has_samples = !selection.recording.is_traced
            && (selection.event.values != Values::Amount
                || selection.recording.clock == Clock::Timestamps);
        let is_thin =
            has_samples && super::busy_count(selection, &selection.samples) < FEWEST_SAMPLES;
        if !is_thin {
            finding.find_shape(evidence, census, changes);
        }
        if is_thin || (finding.has_broken_stacks && finding.kind == FindingKind::Steady) {
            finding.kind = FindingKind::Unclear;
        }
        if finding.subject.is_none() {
            let subject = finding.costliest(evidence, census);
            finding.subject = subject.map(|id| evidence.explained(census, id, None));
        }
        let is_nameless = |cost: &Cost| {
            cost.share > NEARLY_ALL && code.function(cost.function).origin == Origin::Unresolved
        };
        finding.lacks_symbols = finding.subject.as_ref().is_some_and(is_nameless)
            && finding.kind == FindingKind::Steady;
        if finding.lacks_symbols {
            finding.kind = FindingKind::Unclear;
        }
        finding
    }

    fn find_shape(&mut self, evidence: Evidence<'_>, census: &Census<'_>, changes: &Changes) {
        let mut outline = stages::find(census);
        let mut news = incidents::find(evidence, census, changes, &outline);
        // Broken stacks hide the callers, so they cannot show that shares stay the same or blame a library.
        news.retain(|change| {
            !self.has_broken_stacks
                || (!change.is_of_load && census.function(change.function).is_own)
        });
        if news.is_empty() {
            outline = stages::refine(census, outline);
        }
        let is_batch = stages::make_a_batch_job(census, &outline);
        let stage = |found: &stages::Found| Stage {
            cost: evidence.explained(census, found.function, None),
            seconds: census.seconds(&found.points),
        };
        self.stages = outline.iter().map(stage).collect();
        let incident = |change: Change| Incident {
            cost: (!change.is_of_load).then(|| {
                evidence.explained(census, change.function, Some(change.after.seconds.clone()))
            }),
            change,
        };
        self.incidents = news.into_iter().map(incident).collect();
        if let Some(Incident { cost, change }) = self.incidents.first() {
            self.kind = if change.is_of_load {
                FindingKind::Load
            } else {
                FindingKind::Incident
            };
            self.subject = cost.as_ref().map(|cost| {
                evidence.cost(cost.function, cost.detail.map(|one| one.function), None)
            });
            // What looks like a stage from the incident on is only the incident.
            self.stages.retain(|stage| {
                stage.seconds.end <= change.before.seconds.start.midpoint(change.during.start)
            });
        } else if is_batch {
            self.kind = FindingKind::Stages;
            let costs = self.stages.iter().map(|stage| &stage.cost);
            let costliest = costs.max_by(|a, b| a.share.total_cmp(&b.share));
            // Stages that only library frames tell apart are poorly named, and no answer.
            self.subject = costliest
                .filter(|cost| cost.share >= MUCH * self.share_of_program())
                .cloned();
        }
        if self.kind != FindingKind::Stages {
            // One long stage is only a main loop, unless it follows a start-up of the program's own.
            let is_own_start = |stage: &Stage| {
                stage.cost.share < MOST && census.function(stage.cost.function).is_own
            };
            let keeps_longest =
                self.incidents.is_empty() && self.stages.first().is_some_and(is_own_start);

            let is_notable = |cost: &Cost| {
                stages::is_chore(census.function(cost.function)) || cost.share >= MUCH
            };
            self.stages.retain(|stage| {
                (keeps_longest || stage.cost.share < MOST) && is_notable(&stage.cost)
            });
        }
    }

    fn share_of_program(&self) -> f64 {
        1.0 - self.activities.iter().map(|cost| cost.share).sum::<f64>()
    }

    /// Where the cost goes. An activity is that only if the program's own code explains less.
    fn costliest(&self, evidence: Evidence<'_>, census: &Census<'_>) -> Option<FunctionId> {
        let of_program = self.share_of_program();
        let is_story = |cost: &&Cost| match evidence.code.function(cost.function).activity {
            // The collector's work is the program's doing. The others come with any short or quiet run.
            Some(Activity::Collecting) => cost.share > of_program,
            Some(Activity::Waiting) => of_program < NOTABLE_SHARE,
            _ => cost.share > MOST && of_program < MUCH,
        };
        let story = self
            .activities
            .iter()
            .find(is_story)
            .map(|cost| cost.function);
        story
            .or_else(|| subject::find(census))
            .or(self.activities.first().map(|cost| cost.function))
    }
}
