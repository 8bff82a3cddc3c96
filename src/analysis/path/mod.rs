//! Walks from weighted stacks to a path: the few functions that lead a reader to the cost.
//!
//! A *step* is a set of functions that are on the stack in nearly the same samples, such as a handler,
//! its interceptors and the method that they call. It is named by its most telling member (`merit`).
//! The next step is the largest one beneath it that is clearly smaller.
//!
//! The same walk serves a steady run, a stage, an incident and a comparison. Those differ only in the
//! samples that they give it, and in whether they already know the first step.

mod merit;

pub use self::merit::{Merit, has_vague_name};
use super::census::{Census, Tally, Trace};
use super::{Function, FunctionId, Origin};
use crate::recording::FrameKind;

/// More than this part of something is "most" of it.
pub const MOST: f64 = 0.5;
/// Two sets of samples are as good as the same if they have this part of the larger in common.
pub const SAME_SAMPLES: f64 = 0.85;
/// With less than this part of the step above it, a function is no step: the cost has fanned out.
pub const LEAST_STEP: f64 = 0.2;
const MOST_STEPS: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// It may stand for a file, a package or an activity.
    pub function: FunctionId,
    /// The part of all work that is in it, beneath the earlier steps. Counted from all samples.
    pub share: f64,
}

#[derive(Clone, Debug)]
pub struct Path {
    /// Never empty. The outermost first.
    pub steps: Vec<Step>,
}

impl Path {
    pub fn subject(&self) -> Step {
        self.steps[0]
    }

    /// The step that best explains the subject, with its share of the subject. That is the deepest one with
    /// most of it that adds a word, but no deeper than a library's first. Else it is the next that adds a word or a file.
    pub fn detail(&self, functions: &[Function]) -> Option<Step> {
        let function = |step: &Step| &functions[step.function as usize];
        let subject = self.subject();
        let (label, file) = (&function(&subject).label, function(&subject).group);
        let adds_word = |step: &Step| !merit::restates(&function(step).label, label);
        let adds_file = |step: &Step| {
            function(step).is_own && function(step).is_generic() && function(step).group != file
        };
        let mut is_in_library = false;
        let details: Vec<Step> = self.steps[1..]
            .iter()
            .filter(|step| adds_word(step) || adds_file(step))
            .take_while(|step| !std::mem::replace(&mut is_in_library, !function(step).is_own))
            .map(|&step| Step {
                share: step.share / subject.share,
                ..step
            })
            .collect();
        let has_most = |step: &&Step| step.share > MOST && adds_word(step);
        let best = details.iter().rfind(has_most).or(details.first());
        best.filter(|step| step.share >= LEAST_STEP).copied()
    }
}

/// Which of a step's own functions gives it its name.
#[derive(Clone, Copy)]
pub enum Namesake {
    /// The one that does the work.
    Innermost,
    /// The one that the program's author would list among its siblings, as for a stage.
    Outermost,
}

impl Census<'_> {
    /// The path through these traces. Empty if no function has a name.
    pub fn path(&self, traces: &[Trace<'_>]) -> Vec<FunctionId> {
        let traces = &self.merged(traces.iter().copied());
        let first = self.first_step(traces);
        first.map_or_else(Vec::new, |first| self.path_from(first, traces))
    }

    /// The path that begins with a given function.
    pub fn path_from(&self, first: FunctionId, traces: &[Trace<'_>]) -> Vec<FunctionId> {
        let mut path = vec![first];
        let mut inside = beneath(&self.merged(traces.iter().copied()), first);
        while path.len() < MOST_STEPS
            && let Some(next) = self.next_step(path[path.len() - 1], &inside)
        {
            path.push(next);
            inside = beneath(&inside, next);
        }
        path
    }

    /// The most telling function that has nearly the same samples as `head`. Even a vague one of the
    /// program's goes before the standard library's, which can follow it as the detail.
    pub fn name_step(
        &self,
        head: FunctionId,
        traces: &[Trace<'_>],
        namesake: Namesake,
        is_allowed: impl Fn(FunctionId) -> bool,
    ) -> FunctionId {
        let traces = &self.merged(traces.iter().copied());
        let (members, shared) = self.step_of(head, traces, &self.tally(traces.iter().copied()));
        let name =
            |test: &dyn Fn(FunctionId) -> bool| self.best_name(&members, &shared, namesake, test);
        let own =
            name(&|id| is_allowed(id) && self.can_be_blamed(id) && self.merit(id) != Merit::Place);
        own.or_else(|| name(&is_allowed)).unwrap_or(head)
    }

    /// The largest step that has next to no samples in common with the `taken` functions.
    pub fn branch_beside(&self, taken: &[FunctionId], traces: &[Trace<'_>]) -> Option<FunctionId> {
        let is_free = |trace: &Trace<'_>| !taken.iter().any(|&id| trace.has(id));
        let free: Vec<Trace<'_>> = traces.iter().copied().filter(is_free).collect();
        let all = self.tally(traces.iter().copied());
        let rest = self.tally(free.iter().copied());
        self.largest_step(&free, &rest, |id| {
            self.merit(id) >= Merit::Vague
                && rest.work(id) >= SAME_SAMPLES * all.work(id)
                && all.share(id) < SAME_SAMPLES
        })
    }

    /// That a main loop or a request handler has nearly all the work is no news. So the trunk is passed
    /// over, unless it does most of that work itself or in one library call.
    fn first_step(&self, traces: &[Trace<'_>]) -> Option<FunctionId> {
        let all = self.tally(traces.iter().copied());
        let is_trunk = |id: FunctionId| all.share(id) >= SAME_SAMPLES;
        let largest = self.largest_step(traces, &all, |id| !is_trunk(id));
        // A poor name makes a function give way to its callees, but not to a smaller one beside it.
        let beside = largest.and_then(|id| self.branch_beside(&[id], traces));
        let past_handlers = |step: FunctionId| {
            let next =
                |&id: &FunctionId| self.handed_to(id, traces).filter(|_| all.share(id) > MOST);
            std::iter::successors(Some(step), next)
                .take(MOST_STEPS)
                .last()
        };
        let branch = match (
            largest.and_then(past_handlers),
            beside.and_then(past_handlers),
        ) {
            (Some(step), Some(other)) if SAME_SAMPLES * all.work(other) > all.work(step) => {
                Some(other)
            }
            (step, _) => step,
        };
        // A thread with nearly all the work is just the program.
        let is_member =
            |&id: &FunctionId| is_trunk(id) && self.function(id).kind != FrameKind::Thread;
        let members: Vec<FunctionId> = all.functions().filter(is_member).collect();
        match self.best_name(&members, &all, Namesake::Innermost, |_| true) {
            Some(trunk) if branch.is_none_or(|branch| self.is_the_cost(trunk, branch, traces)) => {
                Some(trunk)
            }
            _ => branch,
        }
    }

    /// The next own step, if this one only hands work on: its name is vague, or all its work goes on through vague ones.
    fn handed_to(&self, step: FunctionId, traces: &[Trace<'_>]) -> Option<FunctionId> {
        let inside = beneath(traces, step);
        let all = self.tally(inside.iter().copied());
        let is_handler = |id: FunctionId| {
            self.merit(id) == Merit::Vague
                && !self.function(id).is_anonymous
                && all.share(id) >= SAME_SAMPLES
        };
        let next = self.next_step(step, &inside)?;
        (self.merit(next) == Merit::Own
            && (matches!(self.merit(step), Merit::Entry | Merit::Vague)
                || all.functions().any(is_handler)))
        .then_some(next)
    }

    fn is_the_cost(&self, trunk: FunctionId, branch: FunctionId, traces: &[Trace<'_>]) -> bool {
        let inside = beneath(traces, trunk);
        let all = self.tally(inside.iter().copied());
        let is_own_work =
            |trace: &&Trace<'_>| trace.calls.iter().all(|&id| self.merit(id) < Merit::Vague);
        let itself: f64 = inside
            .iter()
            .filter(is_own_work)
            .map(|trace| trace.weight)
            .sum();
        let is_main_call =
            |id: FunctionId| self.merit(id) == Merit::Library && all.share(id) > MOST;
        let (entry, part) = (self.function(trunk), self.function(branch));
        match self.merit(trunk) {
            _ if itself > MOST * all.total => self.merit(trunk) >= Merit::Entry,
            Merit::Own => self.next_step(trunk, &inside).is_some_and(is_main_call),
            // A library's entry says more than its insides, but less than another package that it runs.
            Merit::Library => part.origin < Origin::Dependency || part.group == entry.group,
            _ => false,
        }
    }

    /// `inside` are the calls beneath `caller`. A function with all of its caller's work is a step only if it
    /// says what that work is: it is a library's entry, or does most of the work itself.
    fn next_step(&self, caller: FunctionId, inside: &[Trace<'_>]) -> Option<FunctionId> {
        let all = self.tally(inside.iter().copied());
        let caller = self.function(caller);
        let works_itself = |id: FunctionId| {
            let its = inside
                .iter()
                .filter(|trace| trace.calls.last() == Some(&id));
            self.merit(id) == Merit::Own
                && its.map(|trace| trace.weight).sum::<f64>() > MOST * all.total
        };
        self.largest_step(inside, &all, |id| {
            let is_entered = caller.is_stand_in || (caller.is_own && !self.function(id).is_own);
            // What the runtime does inside is its own affair. The reader wants to know for whom.
            let is_news =
                caller.activity.is_none() || self.function(id).origin >= Origin::Dependency;
            is_news
                && all.share(id) >= LEAST_STEP
                && (all.share(id) < SAME_SAMPLES || is_entered || works_itself(id))
        })
    }

    /// `all` is the tally of the traces.
    fn largest_step(
        &self,
        traces: &[Trace<'_>],
        all: &Tally,
        is_allowed: impl Fn(FunctionId) -> bool,
    ) -> Option<FunctionId> {
        let claim = |id: FunctionId| all.work(id) * self.merit(id).weight();
        let candidates = all
            .functions()
            .filter(|&id| claim(id) > 0.0 && is_allowed(id));
        let head = candidates.max_by(|&a, &b| claim(a).total_cmp(&claim(b)))?;
        let (members, shared) = self.step_of(head, traces, all);
        self.best_name(&members, &shared, Namesake::Innermost, is_allowed)
    }

    /// The functions that have nearly the same samples as `head`, and the tally of its samples.
    fn step_of(
        &self,
        head: FunctionId,
        traces: &[Trace<'_>],
        all: &Tally,
    ) -> (Vec<FunctionId>, Tally) {
        let shared = self.tally(traces.iter().copied().filter(|trace| trace.has(head)));
        let is_member =
            |&id: &FunctionId| shared.work(id) >= SAME_SAMPLES * all.work(id).max(all.work(head));
        (shared.functions().filter(is_member).collect(), shared)
    }

    /// Of the members with the best merit: an own function as `namesake` says, and a library's entry.
    fn best_name(
        &self,
        members: &[FunctionId],
        tally: &Tally,
        namesake: Namesake,
        is_allowed: impl Fn(FunctionId) -> bool,
    ) -> Option<FunctionId> {
        let allowed = || members.iter().copied().filter(|&id| is_allowed(id));
        let merit_of = |id: FunctionId| match (self.merit(id), namesake) {
            (Merit::Framework, Namesake::Outermost) => Merit::Own,
            (Merit::Framework, Namesake::Innermost) => Merit::None,
            (merit, _) => merit,
        };
        let merit = allowed()
            .map(merit_of)
            .max()
            .filter(|&merit| merit > Merit::None)?;
        let best: Vec<FunctionId> = allowed().filter(|&id| merit_of(id) == merit).collect();
        let by_depth = |a: &FunctionId, b: &FunctionId| tally.depth(*a).total_cmp(&tally.depth(*b));
        match namesake {
            Namesake::Innermost if self.function(best[0]).is_own => {
                best.into_iter().max_by(by_depth)
            }
            _ => best.into_iter().min_by(by_depth),
        }
    }
}

fn beneath<'a>(traces: &[Trace<'a>], function: FunctionId) -> Vec<Trace<'a>> {
    traces
        .iter()
        .filter_map(|trace| trace.beneath(function))
        .collect()
}
