//! Decides which of the searches' results is the run's one [`Finding`].

use super::census::Census;
use super::{Cost, Evidence, Finding, FindingKind, Incident, MOST, MUCH, NEARLY_ALL, Stage};
use super::{incidents, memory, stages, stalls, subject};
use crate::analysis::changes::{Change, Changes, FEWEST_SAMPLES, NOTABLE_SHARE};
use crate::analysis::{Activity, FunctionId, Origin, advice};
use crate::recording::MeasureName;

impl Finding {
    pub(super) fn new(evidence: Evidence<'_>, census: &Census<'_>, changes: &Changes) -> Self {
        let Evidence {
            selection, code, ..
        } = evidence;
        let present = Activity::ALL
            .iter()
            .copied()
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
            growth: None,
            stall: None,
            activities,
            lacks_symbols: false,
            has_broken_stacks: advice::has_broken_stacks(selection),
        };
        let taken = selection.samples_taken(&selection.samples);
        let is_thin = selection.event.no_answer.is_some()
            || (selection.measure_name() != MeasureName::Blocked
                && taken.is_some_and(|taken| taken < FEWEST_SAMPLES));
        if !is_thin && !finding.find_growth_or_stall(evidence, census) {
            finding.find_shape(evidence, census, changes);
        }
        if is_thin || (finding.has_broken_stacks && finding.kind == FindingKind::Steady) {
            finding.kind = FindingKind::Unclear;
        }
        if finding.subject.is_none() && selection.event.no_answer.is_none() {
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

    /// Looks for memory that grows or threads that are held up.
    /// Returns true if there is then no point in looking for stages, incidents or a change of load.
    fn find_growth_or_stall(&mut self, evidence: Evidence<'_>, census: &Census<'_>) -> bool {
        let selection = evidence.selection;
        if selection.is_level() {
            (self.subject, self.growth) = memory::in_snapshots(evidence).unzip();
        } else if selection.is_of_survivors() {
            self.growth = subject::find(census).and_then(|id| memory::of_heap(evidence, id));
        } else {
            let is_blocked = selection.measure_name() == MeasureName::Blocked;
            self.stall = stalls::find(
                evidence,
                is_blocked.then(|| subject::find(census)).flatten(),
            );
            self.subject = self
                .stall
                .as_ref()
                .map(|stall| evidence.explained(census, stall.function, None));
        }
        if self.growth.is_some() || self.stall.is_some() {
            self.kind = FindingKind::Incident;
        }
        // Shares of a level, of survivors or of waits say nothing of stages or load.
        self.stall.is_some()
            || selection.is_level()
            || matches!(
                selection.measure_name(),
                MeasureName::Live | MeasureName::Blocked
            )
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
            // If even the costliest stage is a small part of the program's work, it is not worth a headline.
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

    /// The function or activity where the cost goes.
    /// An activity, such as collecting garbage, is chosen only if the program's own code explains less.
    fn costliest(&self, evidence: Evidence<'_>, census: &Census<'_>) -> Option<FunctionId> {
        let of_program = self.share_of_program();
        let is_story = |cost: &&Cost| match evidence.code.function(cost.function).activity {
            // The collector's work is the program's doing. The others come with any short or quiet run.
            Some(Activity::Collecting) => cost.share > of_program,
            Some(Activity::Waiting | Activity::Idling) => of_program < NOTABLE_SHARE,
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
