//! The story of one recording: the shape of its run, and the path to its cost.
//!
//! A false alarm is far worse than a plain sentence. So when no shape is clear, the story only says
//! where the cost goes.

use super::changes::{Change, NOTABLE_SHARE};
use super::history::{Changes, History, Stage};
use super::memory::{self, Growth};
use super::stalls::{self, Stall};
use super::{FEWEST_SAMPLES, FindingKind};
use crate::analysis::census::{Census, Trace};
use crate::analysis::evidence::Evidence;
use crate::analysis::functions::ALL;
use crate::analysis::path::{LEAST_STEP, MOST, Merit, Path, Step};
use crate::analysis::{Activity, FunctionId, Origin, advice};
use crate::recording::MeasureName;

/// A branch with this part of the subject's work shares the cost with it.
const RIVALRY: f64 = 2.0 / 3.0;
const MOST_RIVALS: usize = 2;

#[derive(Clone, Debug)]
pub enum Finding {
    /// Nothing changes. The subject may share the cost with these branches, the largest first.
    Steady(Vec<Step>),
    /// The story's stages are the run. If none is large, the subject shares the cost with these branches.
    Stages(Vec<Step>),
    /// These changes are news, and the first has a culprit.
    Incident(Vec<Change>),
    /// These changes are news, and none has a culprit.
    Load(Vec<Change>),
    Growth(Growth),
    Stall(Stall),
    Unclear(Doubt),
}

/// Why a finding is unclear.
#[derive(Clone, Debug)]
pub enum Doubt {
    FewSamples,
    BrokenStacks,
    /// Most of the work has no names. It is in the subject and in these binaries, the largest first.
    NoSymbols(Vec<Step>),
}

impl Finding {
    pub fn kind(&self) -> FindingKind {
        match self {
            Self::Steady(_) => FindingKind::Steady,
            Self::Stages(_) => FindingKind::Stages,
            Self::Incident(_) | Self::Growth(_) | Self::Stall(_) => FindingKind::Incident,
            Self::Load(_) => FindingKind::Load,
            Self::Unclear(_) => FindingKind::Unclear,
        }
    }

    pub fn news(&self) -> &[Change] {
        match self {
            Self::Incident(news) | Self::Load(news) => news,
            _ => &[],
        }
    }

    /// The steps that the headline names beside its subject.
    pub fn rivals(&self) -> &[Step] {
        match self {
            Self::Steady(rivals)
            | Self::Stages(rivals)
            | Self::Unclear(Doubt::NoSymbols(rivals)) => rivals,
            _ => &[],
        }
    }

    /// When the incident, the change of load, the growth or the stall begins.
    pub fn start(&self) -> Option<f64> {
        match self {
            Self::Incident(news) | Self::Load(news) => Some(news[0].during.start),
            Self::Growth(growth) => Some(growth.start),
            Self::Stall(stall) => Some(stall.seconds().start),
            Self::Steady(_) | Self::Stages(_) | Self::Unclear(_) => None,
        }
    }
}

pub struct Story {
    pub finding: Finding,
    /// An incident's has shares of the work during it, and any other of the whole range.
    pub path: Option<Path>,
    /// In the order of time. A service can have some too, such as its start-up.
    pub stages: Vec<Stage>,
    pub changes: Changes,
    /// The activities that have any work, the costliest first.
    pub activities: Vec<Step>,
    much_waiting: Option<f64>,
}

impl Story {
    pub fn new(evidence: Evidence<'_>, census: &Census<'_>) -> Self {
        let teller = Teller::new(evidence, census);
        let selection = evidence.selection;
        let (history, plain) = rayon::join(
            || History::new(evidence, census, !teller.has_broken_stacks),
            || teller.without_history(),
        );
        let (finding, mut path) = teller.with_history(plain, &history);
        let much_waiting = evidence.much_waiting(selection.whole());
        // A narrower step could have no label in the picture.
        if let Some(Path { steps }) = &mut path {
            let least = NOTABLE_SHARE * (1.0 - much_waiting.unwrap_or(0.0));
            let wide = steps.iter().filter(|step| step.share >= least).count();
            steps.truncate(wide.max(1));
        }
        Self {
            finding,
            path,
            stages: history.stages,
            changes: history.changes,
            activities: teller.activities,
            much_waiting,
        }
    }

    pub fn subject(&self) -> Option<Step> {
        Some(self.path.as_ref()?.subject())
    }

    /// The subject, and the culprits of any other incidents.
    pub fn culprits(&self) -> impl Iterator<Item = FunctionId> {
        let of_news = self.finding.news().iter().filter_map(Change::function);
        self.subject()
            .map(|step| step.function)
            .into_iter()
            .chain(of_news)
    }

    pub fn stage_functions(&self) -> impl Iterator<Item = FunctionId> {
        self.stages
            .iter()
            .map(|stage| stage.path.subject().function)
    }

    /// The share of waiting, if there is much and it is not the subject. Shares are then of the rest.
    pub fn waiting_beside(&self) -> Option<f64> {
        let is_plain = matches!(self.finding, Finding::Steady(_) | Finding::Stages(_));
        let is_subject = self.subject()?.function == Activity::Waiting.id();
        self.much_waiting.filter(|_| is_plain && !is_subject)
    }
}

struct Teller<'a> {
    evidence: Evidence<'a>,
    census: &'a Census<'a>,
    program: Vec<Trace<'a>>,
    activities: Vec<Step>,
    has_broken_stacks: bool,
}

impl<'a> Teller<'a> {
    fn new(evidence: Evidence<'a>, census: &'a Census<'a>) -> Self {
        let whole = evidence.selection.whole();
        let step = |&activity: &Activity| Step {
            function: activity.id(),
            share: evidence
                .share_where(whole, |stack| evidence.activities[stack] == Some(activity)),
        };
        let mut activities: Vec<Step> = Activity::ALL.iter().map(step).collect();
        activities.retain(|step| step.share > 0.0);
        activities.sort_by(|a, b| b.share.total_cmp(&a.share));
        Self {
            evidence,
            census,
            program: census.of_program(),
            activities,
            has_broken_stacks: advice::has_broken_stacks(evidence.selection),
        }
    }

    /// What there is to say if no function's share, and no rate, ever changes.
    fn without_history(&self) -> (Finding, Option<Path>) {
        let Evidence { selection, .. } = self.evidence;
        let measure = selection.measure_name();
        let taken = selection.samples_taken(&selection.samples);
        if selection.event.no_answer.is_some() {
            return (Finding::Unclear(Doubt::FewSamples), None);
        }
        // Each wait is measured, so even one is evidence.
        if measure != MeasureName::Blocked && taken.is_some_and(|taken| taken < FEWEST_SAMPLES) {
            return (Finding::Unclear(Doubt::FewSamples), self.path_of_run());
        }
        if let Some(found) = self.growth_or_stall() {
            return found;
        }
        if self.has_broken_stacks {
            return (Finding::Unclear(Doubt::BrokenStacks), self.path_of_run());
        }
        self.lack_of_symbols().unwrap_or_else(|| {
            let path = self.path_of_run();
            let rivals = path.iter().flat_map(|path| self.rivals(path.subject()));
            (Finding::Steady(rivals.collect()), path)
        })
    }

    /// News and stages take the place of a steady run, and can be told from broken stacks too.
    fn with_history(
        &self,
        (plain, path): (Finding, Option<Path>),
        history: &History,
    ) -> (Finding, Option<Path>) {
        if !matches!(
            plain,
            Finding::Steady(_) | Finding::Unclear(Doubt::BrokenStacks)
        ) {
            return (plain, path);
        }
        match history.news.first() {
            Some(Change { culprit: None, .. }) => (Finding::Load(history.news.clone()), path),
            Some(Change { culprit, .. }) => {
                (Finding::Incident(history.news.clone()), culprit.clone())
            }
            None if history.is_batch_job => match self.costliest(&history.stages) {
                Some(costliest) => (Finding::Stages(Vec::new()), Some(costliest)),
                None => (Finding::Stages(plain.rivals().to_vec()), path),
            },
            None => (plain, path),
        }
    }

    fn whole_path(&self, steps: &[FunctionId]) -> Option<Path> {
        self.evidence.path(steps, self.evidence.selection.whole())
    }

    fn growth_or_stall(&self) -> Option<(Finding, Option<Path>)> {
        let Self {
            evidence, census, ..
        } = *self;
        let subject = || census.path(&self.program).first().copied();
        if evidence.selection.is_level() {
            let (path, growth) = memory::in_snapshots(evidence)?;
            Some((Finding::Growth(growth), Some(path)))
        } else if evidence.selection.is_of_survivors() {
            Some((
                Finding::Growth(memory::of_heap(evidence, subject()?)?),
                self.path_of_run(),
            ))
        } else {
            let stall = stalls::find(evidence, subject)?;
            let path = self.whole_path(&census.path_from(stall.function, &self.program));
            Some((Finding::Stall(stall), path))
        }
    }

    /// A binary that the subject calls is its detail. Named beside it, its work would count twice.
    fn lack_of_symbols(&self) -> Option<(Finding, Option<Path>)> {
        let mut binaries = self.unnamed_binaries().into_iter();
        let subject = binaries.next()?;
        let (mut path, mut rivals) = (None, Vec::new());
        for other in binaries {
            let through = self.whole_path(&[subject.function, other.function])?;
            match through
                .steps
                .get(1)
                .is_some_and(|step| step.share > MOST * other.share)
            {
                true => path = path.or(Some(through)),
                false => rivals.push(other),
            }
        }
        let path = path.unwrap_or(Path {
            steps: vec![subject],
        });
        Some((Finding::Unclear(Doubt::NoSymbols(rivals)), Some(path)))
    }

    fn share_of_program(&self) -> f64 {
        1.0 - self.activities.iter().map(|step| step.share).sum::<f64>()
    }

    /// If even the costliest stage is a small part of the program's work, it is not worth a headline.
    fn costliest(&self, stages: &[Stage]) -> Option<Path> {
        let share = |path: &Path| path.subject().share;
        let paths = stages.iter().map(|stage| &stage.path);
        let costliest = paths.max_by(|a, b| share(a).total_cmp(&share(b)))?;
        (share(costliest) >= LEAST_STEP * self.share_of_program()).then(|| costliest.clone())
    }

    /// An activity, such as collecting garbage, is the subject only if the program's own code explains less.
    fn path_of_run(&self) -> Option<Path> {
        let of_program = self.share_of_program();
        let activity_of = |step: &Step| self.census.function(step.function).activity;
        let is_story = |step: &&Step| match activity_of(step) {
            // The collector's work is the program's doing. The others come with any short or quiet run.
            Some(Activity::Collecting) => step.share > of_program,
            Some(Activity::Waiting | Activity::Idling) => of_program < NOTABLE_SHARE,
            _ => step.share > MOST && of_program < LEAST_STEP,
        };
        let through = |step: &Step| {
            let traces = self.census.of_activity(activity_of(step));
            self.whole_path(&self.census.path_from(step.function, &traces))
        };
        let of_activity = self.activities.iter().find(is_story).and_then(through);
        of_activity
            .or_else(|| self.whole_path(&self.census.path(&self.program)))
            .or_else(|| through(self.activities.first()?))
    }

    /// The branches that are nearly as large as a subject that does not have most of the work.
    fn rivals(&self, subject: Step) -> Vec<Step> {
        let mut taken = vec![subject.function];
        let mut rivals = Vec::new();
        while rivals.len() < MOST_RIVALS
            && subject.share <= MOST * self.share_of_program()
            && let Some(branch) = self.census.branch_beside(&taken, &self.program)
            && let Some(rival) = self.whole_path(&[branch]).map(|path| path.subject())
            && (RIVALRY..1.0 / RIVALRY).contains(&(rival.share / subject.share))
        {
            taken.push(branch);
            rivals.push(rival);
        }
        rivals
    }

    /// If most of the program's work is in code without names, and beneath no own function that has one:
    /// the binaries that hold it, the largest first.
    fn unnamed_binaries(&self) -> Vec<Step> {
        let Evidence {
            selection,
            code,
            activities,
        } = self.evidence;
        let explained =
            code.innermost(|id| code.function(id).is_own && self.census.merit(id) >= Merit::Vague);
        // A call from unnamed code into the system's libraries or the kernel does not say what it is for.
        let unnamed = code.innermost(|id| code.function(id).origin == Origin::Unresolved);
        let mut work = vec![0.0; code.functions.len()];
        for sample in selection.whole() {
            let stack = sample.stack as usize;
            if activities[stack].is_none() && explained[stack] == ALL && unnamed[stack] != ALL {
                work[code.function(unnamed[stack]).group as usize] += selection.work(sample);
            }
        }
        let all: f64 = selection
            .whole()
            .iter()
            .map(|sample| selection.work(sample))
            .sum();
        if work.iter().sum::<f64>() <= MOST * self.share_of_program() * all {
            return Vec::new();
        }
        let ids = (1..work.len()).filter(|&id| work[id] >= NOTABLE_SHARE * all);
        let steps = ids.map(|id| self.evidence.step(id as FunctionId, selection.whole()));
        // One that mostly calls the others is not where the work is.
        let works_itself = |step: &Step| work[step.function as usize] > MOST * step.share * all;
        let mut binaries: Vec<Step> = steps.filter(works_itself).collect();
        binaries.sort_by(|a, b| b.share.total_cmp(&a.share));
        binaries.truncate(1 + MOST_RIVALS);
        binaries
    }
}
