//! Finds conduits: functions that only run what they are handed, as `forEach` and `withLock` do.
//!
//! Their names say nothing of the work, so a caller or a callee is named instead. A conduit is a
//! hub or a dispatcher that hands nearly all its work on.

use super::code::Code;
use super::functions::FunctionId;
use super::path::SAME_SAMPLES;
use crate::recording::{Selection, StackId};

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
    let innermost = code.innermost(|id| code.function(id).is_own);
    let own_at = |stack: StackId| innermost[stack as usize];
    let own_work = selection.work_by(&*selection.samples, count, |sample| own_at(sample.stack));
    let mut callers = vec![Links::<LINKS_OF_HUB>::NONE; count];
    let mut callees = vec![Links::<LINKS_OF_DISPATCHER>::NONE; count];
    let mut all_work = vec![0.0; count];
    for stack in code.stacks.ids() {
        let (caller, id) = (own_at(code.stacks.parent(stack)), own_at(stack));
        if id != caller && totals[stack as usize] > 0.0 {
            callers[id as usize].add(caller);
            callees[caller as usize].add(id);
            all_work[id as usize] += totals[stack as usize];
        }
    }
    let is_conduit = |id: usize| {
        let is_hub = callers[id].count.min(callees[id].count) >= LINKS_OF_HUB;
        let dispatches = callees[id].count == LINKS_OF_DISPATCHER;
        let handed_on = all_work[id] - own_work[id];
        (is_hub || dispatches) && handed_on > SAME_SAMPLES * all_work[id]
    };
    (0..count).map(is_conduit).collect()
}
