//! Decides whether threads get a row of the graph.

use std::collections::BTreeMap;

use super::code::Code;
use super::functions::{ALL, Function, FunctionId};
use crate::recording::{FrameKind, Selection};
use crate::settings::Analysis;

/// A thread with less of the work is too narrow to show what it calls.
const NARROW_SHARE: f64 = 0.04;
/// With more of the work in narrow threads, much of the graph would be blank.
const MOST_IN_NARROW: f64 = 1.0 / 3.0;

#[derive(Clone, Copy)]
pub enum ThreadRow {
    Drawn,
    Dropped,
    /// The row is dropped: this many threads and pools are too narrow to show their callees.
    Crowded(usize),
}

impl ThreadRow {
    pub fn choose(selection: &Selection<'_>, code: Code<'_>, settings: &Analysis) -> Self {
        if settings.merges_threads
            || selection
                .versions
                .as_ref()
                .is_some_and(|versions| versions.threads_differ)
        {
            return Self::Dropped;
        }
        if settings.raw {
            return Self::Drawn;
        }
        let work = work_of_pools(selection, code);
        let all: f64 = work.iter().sum();
        let in_narrow: f64 = work.iter().filter(|&&one| one < NARROW_SHARE * all).sum();
        match work.len() {
            // The name of the only thread says nothing.
            ..=1 => Self::Dropped,
            // A reversed graph has its threads at the tips, where they split nothing.
            count if in_narrow > MOST_IN_NARROW * all && !settings.reverse => Self::Crowded(count),
            _ => Self::Drawn,
        }
    }

    pub fn draws(self, thread: &Function) -> bool {
        match self {
            Self::Drawn => true,
            Self::Dropped => false,
            Self::Crowded(_) => thread.matched,
        }
    }

    pub fn warning(self) -> Option<String> {
        let Self::Crowded(count) = self else {
            return None;
        };
        Some(format!(
            "{count} threads are too many to draw apart, so they are merged; \
             choose some with --thread, or give --merge-threads"
        ))
    }
}

fn work_of_pools(selection: &Selection<'_>, code: Code<'_>) -> Vec<f64> {
    let thread_of = threads_of_stacks(code);
    let mut work: BTreeMap<FunctionId, f64> = BTreeMap::new();
    for sample in selection.samples.iter() {
        let (name, _) = selection.recording.threads[sample.thread as usize];
        let thread = match thread_of[sample.stack as usize] {
            ALL => code.function_of[name as usize],
            in_stack => in_stack,
        };
        *work.entry(thread).or_default() += selection.work(sample);
    }
    work.into_values().collect()
}

/// `ALL` for a stack that does not name its thread.
fn threads_of_stacks(code: Code<'_>) -> Vec<FunctionId> {
    code.innermost(|id| code.function(id).kind == FrameKind::Thread)
}

/// For each function, whether it runs only on threads without own code, such as a compiler's.
pub fn find_helpers(code: Code<'_>) -> Vec<bool> {
    let thread_of = threads_of_stacks(code);
    let with_thread = |stack| (code.id_at(stack), thread_of[stack as usize]);
    let mut runs_own_code = vec![false; code.functions.len()];
    for (id, thread) in code.stacks.ids().map(with_thread) {
        runs_own_code[thread as usize] |= code.function(id).is_own;
    }
    let mut is_helper = vec![true; code.functions.len()];
    for (id, thread) in code.stacks.ids().map(with_thread) {
        is_helper[id as usize] &= thread != ALL && !runs_own_code[thread as usize];
    }
    is_helper
}
