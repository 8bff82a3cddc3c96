//! Finds conduits: functions that only run what they are handed, as `forEach` and `withLock` do.
//!
//! Their names say nothing of the work, so a caller or a callee is named instead. A conduit is a
//! hub or a dispatcher that hands nearly all its work on.

use super::code::Code;
use super::functions::{ALL, FunctionId};
use super::path::SAME_SAMPLES;
use crate::recording::Selection;

/// A hub has at least this many callers, and as many callees, among the own functions.
const LINKS_OF_HUB: usize = 4;
/// A dispatcher has this many callees, whoever calls it.
const LINKS_OF_DISPATCHER: usize = 16;

/// The first few different functions at one end of a function's calls. More would decide nothing.
#[derive(Clone, Copy)]
struct Links<const MOST: usize> {
    known: [FunctionId; MOST],
    count: usize,
}

impl<const MOST: usize> Links<MOST> {
    const NONE: Self = Self {
        known: [FunctionId::MAX; MOST],
        count: 0,
    };

    fn add(&mut self, other: FunctionId) {
        if self.count < MOST && !self.known.contains(&other) {
            self.known[self.count] = other;
            self.count += 1;
        }
    }
}

/// For each function, whether it is a conduit.
pub fn find(code: Code<'_>, selection: &Selection<'_>) -> Vec<bool> {
    let count = code.functions.len();
    let mut totals = selection.stack_weights();
    code.stacks.accumulate(&mut totals);
    let mut innermost = vec![ALL; code.stacks.len()];
    let mut callers = vec![Links::<LINKS_OF_HUB>::NONE; count];
    let mut callees = vec![Links::<LINKS_OF_DISPATCHER>::NONE; count];
    let are_own: Vec<bool> = code
        .functions
        .iter()
        .map(|function| function.is_own)
        .collect();
    let mut own_work = vec![0.0; count];
    let mut all_work = vec![0.0; count];
    for stack in code
        .stacks
        .ids()
        .filter(|&stack| totals[stack as usize] > 0.0)
    {
        let id = code.id_at(stack);
        let caller = innermost[code.stacks.parent(stack) as usize];
        let is_own = are_own[id as usize];
        innermost[stack as usize] = if is_own { id } else { caller };
        if is_own && id != caller {
            callers[id as usize].add(caller);
            callees[caller as usize].add(id);
            all_work[id as usize] += totals[stack as usize];
        }
    }
    for sample in selection.samples.iter() {
        own_work[innermost[sample.stack as usize] as usize] += selection.work(sample);
    }
    let is_conduit = |id: usize| {
        let is_hub = callers[id].count.min(callees[id].count) >= LINKS_OF_HUB;
        let dispatches = callees[id].count == LINKS_OF_DISPATCHER;
        let handed_on = all_work[id] - own_work[id];
        (is_hub || dispatches) && handed_on > SAME_SAMPLES * all_work[id]
    };
    (0..count).map(is_conduit).collect()
}
