//! Counts the figures that a finding states, from all the samples.

use std::ops::Range;

use super::code::Code;
use super::path::{Path, Step};
use super::{Activity, FunctionId};
use crate::recording::{Sample, Selection};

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
    pub fn path(&self, functions: &[FunctionId], samples: &[Sample]) -> Option<Path> {
        functions.first()?;
        let taken = self.steps_taken(functions);
        let step = |(count, &function): (u8, &FunctionId)| Step {
            function,
            share: self.share_where(samples, |stack| taken[stack] >= count),
        };
        Some(Path {
            steps: (1..).zip(functions).map(step).collect(),
        })
    }
}
