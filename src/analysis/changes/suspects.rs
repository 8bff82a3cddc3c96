//! The functions that could be blamed for a change, and each one's work in each bin.

use std::ops::Range;

use super::bins::Bins;
use super::signal::Sums;
use crate::analysis::code::{Chains, Code};
use crate::analysis::{Function, FunctionId};
use crate::recording::FrameKind;

const MOST_SUSPECTS: usize = 2048;

pub struct Suspect {
    pub function: FunctionId,
    pub work: Sums,
    /// How many other suspects lie between it and the root, averaged over its work.
    pub depth: f64,
}

/// How useful a function is to the reader as the name of a finding, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Merit {
    Foreign,
    Entry,
    Thread,
    Vague,
    Named,
}

pub fn merit(function: &Function) -> Merit {
    match function {
        _ if function.kind == FrameKind::Thread => Merit::Thread,
        Function { is_own: false, .. } => Merit::Foreign,
        Function { is_entry: true, .. } => Merit::Entry,
        _ if function.is_anonymous || function.is_conduit => Merit::Vague,
        _ => Merit::Named,
    }
}

pub struct Suspects<'a> {
    pub list: Vec<Suspect>,
    chains: Chains<'a>,
}

impl<'a> Suspects<'a> {
    /// Sums the work in each bin for the functions that `choose` picks.
    pub fn new(code: Code<'a>, bins: &Bins<'_>, least_work: f64) -> Self {
        let chosen = choose(code, bins, least_work);
        let mut chains = Chains::new(code, &chosen);
        let mut depths = vec![0.0; chosen.len()];
        let mut work = vec![vec![0.0; bins.len()]; chosen.len()];
        for (bin, points) in (0..bins.len())
            .map(|bin| bins.points(&(bin..bin + 1)))
            .enumerate()
        {
            for point in bins.course.points(&points) {
                let mut depth = 0.0;
                chains.walk(point.stack, |slot| {
                    work[slot][bin] += point.weight;
                    depths[slot] += point.weight * depth;
                    depth += 1.0;
                });
            }
        }
        let suspect = |((function, work), depth): ((FunctionId, Vec<f64>), f64)| {
            let work = Sums::new(work);
            let depth = depth / work.over(&(0..bins.len())).max(f64::MIN_POSITIVE);
            Suspect {
                function,
                work,
                depth,
            }
        };
        let list = chosen
            .into_iter()
            .zip(work)
            .zip(depths)
            .map(suspect)
            .collect();
        Self { list, chains }
    }

    /// Each suspect's work in these bins, in the stacks that are `counted`.
    pub fn work_in(&mut self, bins: &Bins<'_>, range: &Range<usize>, counted: &[bool]) -> Vec<f64> {
        let mut work = vec![0.0; self.list.len()];
        for point in bins.course.points(&bins.points(range)) {
            if counted[point.stack as usize] {
                self.chains
                    .walk(point.stack, |slot| work[slot] += point.weight);
            }
        }
        work
    }
}

/// The busiest functions with at least `least_work` that may be blamed: own code, threads and the
/// runtime's work, such as garbage collection. Libraries qualify only if no own code does.
fn choose(code: Code<'_>, bins: &Bins<'_>, least_work: f64) -> Vec<FunctionId> {
    let mut of_stacks = vec![0.0; code.stacks.len()];
    for point in bins.course.points(&(0..bins.course.len())) {
        of_stacks[point.stack as usize] += point.weight;
    }
    code.stacks.accumulate(&mut of_stacks);
    // Recursion counts more than once here, which only lets a few more through.
    let mut work = vec![0.0; code.functions.len()];
    for stack in code.stacks.ids() {
        work[code.id_at(stack) as usize] += of_stacks[stack as usize];
    }
    let is_busy = |&id: &FunctionId| work[id as usize] >= least_work;
    let mut chosen: Vec<FunctionId> = (0..work.len() as FunctionId).filter(is_busy).collect();
    let has_own = chosen
        .iter()
        .any(|&id| merit(code.function(id)) >= Merit::Vague);
    chosen.retain(|&id| {
        let function = code.function(id);
        let is_next_best = function.is_runtime_work() || (!has_own && function.is_telling());
        merit(function) > Merit::Foreign || is_next_best
    });
    chosen.sort_by(|&a, &b| work[b as usize].total_cmp(&work[a as usize]));
    chosen.truncate(MOST_SUSPECTS);
    chosen
}
