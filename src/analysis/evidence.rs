//! Counts the figures that a finding states, from all the samples.

use std::ops::Range;

use super::code::Code;
use super::path::{Path, Step};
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

    /// For each stack, how many of these functions it has, each beneath the one before.
    pub fn steps_taken(&self, functions: &[FunctionId]) -> Vec<u8> {
        let Self {
            code, activities, ..
        } = *self;
        // An activity is a property of a whole stack, so it is tested last.
        let activity = code.function(functions[0]).stands_for_activity();
        let mut taken = vec![u8::from(activity.is_some()); code.stacks.len()];
        for stack in code.stacks.ids() {
            let id = code.id_at(stack);
            let mut count = taken[code.stacks.parent(stack) as usize];
            for name in [code.function(id).group, id] {
                count += u8::from(functions.get(usize::from(count)) == Some(&name));
            }
            taken[stack as usize] = count;
        }
        for (count, its) in taken.iter_mut().zip(activities) {
            *count *= u8::from(activity.is_none() || activity == *its);
        }
        taken
    }

    /// The path through these functions, with their shares of the samples. `None` if there are none.
    /// Where there is much waiting, that counts for no function.
    pub fn path(&self, functions: &[FunctionId], samples: &[Sample]) -> Option<Path> {
        functions.first()?;
        let mut taken = self.steps_taken(functions);
        if functions[0] != Activity::Waiting.id()
            && self.much_waiting(self.selection.whole()).is_some()
        {
            let of_stacks = taken.iter_mut().zip(self.activities);
            of_stacks
                .filter(|&(_, &its)| its == Some(Activity::Waiting))
                .for_each(|(count, _)| *count = 0);
        }
        let step = |(count, &function): (u8, &FunctionId)| Step {
            function,
            share: self.share_where(samples, |stack| taken[stack] >= count),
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
        let mut has_call = vec![false; stacks.len()];
        for stack in stacks.ids().filter(|&stack| stacks.parent(stack) != ROOT) {
            let parent = stacks.parent(stack);
            has_call[stack as usize] = has_call[parent as usize]
                || (callers == [self.code.id_at(parent)]
                    && self.code.id_at(stack) == step.function);
        }
        step.share >= AS_GOOD_AS_ALL * self.step(step.function, samples).share
            || self.share_where(samples, |stack| has_call[stack]) >= AS_GOOD_AS_ALL * step.share
    }
}
