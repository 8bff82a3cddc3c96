//! Counts the figures that a finding states, from all the samples.

use std::ops::Range;

use super::code::Code;
use super::path::{Path, Step};
use super::route::Route;
use super::{Activity, FunctionId};
use crate::recording::{ROOT, Sample, Selection};

/// All the samples, for counting.
#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub selection: &'a Selection<'a>,
    pub code: Code<'a>,
    /// For each stack, its activity, or `None` if it is the program's.
    pub activities: &'a [Option<Activity>],
}

impl<'a> Evidence<'a> {
    pub fn during(&self, seconds: &Range<f64>) -> &'a [Sample] {
        &self.selection.samples[self.selection.indices_in(seconds)]
    }

    pub fn activity_of(&self, sample: &Sample) -> Option<Activity> {
        self.activities[sample.stack as usize]
    }

    /// For each stack, whether it has the function, or belongs to what the function stands for.
    pub fn having(&self, id: FunctionId) -> Vec<bool> {
        match self.code.function(id).stands_for_activity() {
            Some(activity) => self
                .activities
                .iter()
                .map(|its| *its == Some(activity))
                .collect(),
            None => self.code.having_any(&[id]),
        }
    }

    /// The part of the samples' work whose stacks pass `test`.
    pub fn share_where(&self, samples: &[Sample], test: impl Fn(usize) -> bool) -> f64 {
        let (mut passed, mut all) = (0.0, f64::MIN_POSITIVE);
        for sample in samples {
            let work = self.selection.work(sample);
            all += work;
            passed += if test(sample.stack as usize) {
                work
            } else {
                0.0
            };
        }
        passed / all
    }

    pub fn step(&self, function: FunctionId, samples: &[Sample]) -> Step {
        let has = self.having(function);
        let share = self.share_where(samples, |stack| has[stack]);
        Step { function, share }
    }

    /// The share of waiting, if it is so large that the work is told apart from it.
    pub fn much_waiting(&self, samples: &[Sample]) -> Option<f64> {
        const MUCH_WAITING: f64 = 1.0 / 3.0;
        let is_waiting = |stack: usize| self.activities[stack] == Some(Activity::Waiting);
        self.activities
            .iter()
            .position(|&its| its == Some(Activity::Waiting))?;
        Some(self.share_where(samples, is_waiting)).filter(|&share| share > MUCH_WAITING)
    }

    /// The path through these functions, with their shares of the samples. `None` if there are none.
    /// Where there is much waiting, that counts for no function.
    pub fn path(&self, functions: &[FunctionId], samples: &[Sample]) -> Option<Path> {
        let Self {
            code, activities, ..
        } = *self;
        // An activity is a property of a whole stack, and no frame of it.
        let activity = code.function(*functions.first()?).stands_for_activity();
        let route = Route::through(functions);
        let taken = code
            .stacks
            .inherit(u8::from(activity.is_some()), |taken, stack| {
                let id = code.id_at(stack);
                route.after(route.after(taken, code.function(id).group), id)
            });
        let waits_apart = self.much_waiting(self.selection.whole()).is_some();
        let counts = |stack: usize| match activity {
            Some(_) => activities[stack] == activity,
            None => !(waits_apart && activities[stack] == Some(Activity::Waiting)),
        };
        let step = |(count, &function): (u8, &FunctionId)| Step {
            function,
            share: self.share_where(samples, |stack| taken[stack] >= count && counts(stack)),
        };
        let steps = (1..).zip(functions).map(step).enumerate();
        let measured =
            steps.take_while(|&(index, step)| self.is_measured(&functions[..index], step, samples));
        Some(Path {
            steps: measured.map(|(_, step)| step).collect(),
        })
    }

    /// Where stacks are estimated, a step's share is still a measured one if it is all of its function's, or
    /// all of the subject's direct calls of that.
    fn is_measured(&self, callers: &[FunctionId], step: Step, samples: &[Sample]) -> bool {
        /// The part of a measured share that a step must have.
        const AS_GOOD_AS_ALL: f64 = 0.99;
        if !self.selection.meaning.has_estimated_stacks || callers.is_empty() {
            return true;
        }
        let stacks = self.code.stacks;
        let has_call = stacks.inherit(false, |has_call, stack| {
            let parent = stacks.parent(stack);
            let is_direct = parent != ROOT && callers == [self.code.id_at(parent)];
            has_call || (is_direct && self.code.id_at(stack) == step.function)
        });
        step.share >= AS_GOOD_AS_ALL * self.step(step.function, samples).share
            || self.share_where(samples, |stack| has_call[stack]) >= AS_GOOD_AS_ALL * step.share
    }
}
