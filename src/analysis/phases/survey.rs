//! Finds the functions that could name a band, and which of them each sample has.

use std::ops::Range;

use crate::analysis::FunctionId;
use crate::analysis::changes::{Chains, Code, Merit, merit};
use crate::recording::{Clock, Selection};

/// A larger selection is thinned to every n-th sample, as each round of splitting reads them all.
pub const MOST_POINTS: usize = 8000;
const MOST_CANDIDATES: usize = 300;
/// The number of time bins. Each holds about the same amount of work.
pub const FINE_BINS: usize = 128;
/// The least share of all work for a candidate, and for a phase.
const LEAST_CANDIDATE: f64 = 0.002;
pub const LEAST_PHASE: f64 = 0.015;

/// An index into `Survey::candidates`.
pub type Slot = u16;

pub struct Point {
    pub weight: f64,
    pub fine_bin: usize,
    /// Where its candidates are in `Survey::slots`, the innermost first.
    pub slots: Range<usize>,
}

pub struct Candidate {
    pub function: FunctionId,
    pub merit: Merit,
    pub work: f64,
    /// How many other candidates lie between it and the root, averaged over its work.
    pub depth: f64,
    pub is_ruled_out: bool,
}

pub struct Survey {
    pub points: Vec<Point>,
    pub slots: Vec<Slot>,
    pub candidates: Vec<Candidate>,
    pub all_work: f64,
    pub has_time: bool,
}

impl Survey {
    pub fn new(selection: &Selection<'_>, code: Code<'_>, culprits: &[FunctionId]) -> Self {
        let is_series = matches!(selection.recording.clock, Clock::Profiles(_));
        let stride = if is_series {
            1
        } else {
            selection.samples.len().div_ceil(MOST_POINTS)
        };
        let samples = || {
            selection
                .samples
                .iter()
                .step_by(stride)
                .filter(|sample| selection.work(sample) > 0.0)
        };
        let all_work: f64 = samples().map(|sample| selection.work(sample)).sum();

        let every_function: Vec<FunctionId> = (0..code.functions.len() as FunctionId).collect();
        let mut chains = Chains::new(code, &every_function);
        let mut work = vec![0.0; code.functions.len()];
        for sample in samples() {
            chains.walk(sample.stack, |id| work[id] += selection.work(sample));
        }
        let mut candidates = candidates(code, &work, all_work, culprits);
        let chosen: Vec<FunctionId> = candidates.iter().map(|one| one.function).collect();
        let mut chains = Chains::new(code, &chosen);

        let mut points = Vec::new();
        let mut slots: Vec<Slot> = Vec::new();

        let mut passed = 0.0;
        let mut fine_bin = 0;
        let mut moment = None;
        for sample in samples() {
            // Samples of one moment have no order, so they share a bin.
            if moment.replace(sample.time) != Some(sample.time) {
                fine_bin = ((passed / all_work * FINE_BINS as f64) as usize).min(FINE_BINS - 1);
            }
            let weight = selection.work(sample);
            passed += weight;
            let start = slots.len();
            chains.walk(sample.stack, |slot| slots.push(slot as Slot));
            slots[start..].reverse();
            for (depth, &slot) in slots[start..].iter().rev().enumerate() {
                let candidate = &mut candidates[usize::from(slot)];
                candidate.depth += depth as f64 * weight / candidate.work;
            }
            points.push(Point {
                weight,
                fine_bin,
                slots: start..slots.len(),
            });
        }
        Self {
            has_time: fine_bin > 0,
            points,
            slots,
            candidates,
            all_work,
        }
    }
}

/// The candidates: own functions, threads, the runtime's work and culprits. Libraries qualify only
/// if no own function does.
fn candidates(
    code: Code<'_>,
    work: &[f64],
    all_work: f64,
    culprits: &[FunctionId],
) -> Vec<Candidate> {
    let least = LEAST_CANDIDATE * all_work;
    let candidate = |function: FunctionId| Candidate {
        function,
        merit: merit(code.function(function)),
        work: work[function as usize],
        depth: 0.0,
        is_ruled_out: false,
    };
    let ids = (0..work.len() as FunctionId).filter(|&id| work[id as usize] >= least && least > 0.0);
    let mut candidates: Vec<Candidate> = ids.map(candidate).collect();
    let has_own = candidates
        .iter()
        .any(|candidate| candidate.merit == Merit::Named);
    candidates.retain(|candidate| {
        let function = code.function(candidate.function);
        match candidate.merit {
            Merit::Named => true,
            Merit::Foreign if culprits.contains(&candidate.function) => true,
            // A thread with nearly all the work would not divide it.
            Merit::Thread => candidate.work < (1.0 - LEAST_PHASE) * all_work,
            Merit::Vague | Merit::Entry => false,
            Merit::Foreign => function.is_telling() && (!has_own || function.is_runtime_work()),
        }
    });
    candidates.sort_by(|a, b| b.work.total_cmp(&a.work));
    candidates.truncate(MOST_CANDIDATES);
    candidates
}
