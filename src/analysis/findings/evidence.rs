//! Counts the figures that a finding states, from all the samples.

use std::ops::Range;

use super::census::Census;
use super::{Cost, Detail, MUCH, subject};
use crate::analysis::code::Code;
use crate::analysis::{Activity, FunctionId};
use crate::recording::{Sample, Selection};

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

    pub fn cost(
        &self,
        function: FunctionId,
        detail: Option<FunctionId>,
        seconds: Option<Range<f64>>,
    ) -> Cost {
        let samples = match &seconds {
            Some(seconds) => &self.selection.samples[self.selection.indices_in(seconds)],
            None => self.selection.whole(),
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
        self.selection.recording.has_jit_map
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
    pub(super) fn explained(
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
