//! Recognises start-up and shut-down (the margins): work that is done at one end and no other time.
//!
//! A function marks a margin if its name says so. At the start it is also enough that the entry
//! point calls it directly, and then goes on to something else for most of the recording.

use std::ops::Range;

use super::points::Course;
use crate::analysis::code::{Chains, Code};
use crate::analysis::{Duty, Function, FunctionId};

/// The fraction of the active time, from its end of the recording, that a marking function must
/// keep within: the first if it has a start-up name, the second for any other and for shut-down.
const REACH_IF_NAMED: f64 = 0.5;
const REACH_IF_UNNAMED: f64 = 0.25;
/// This fraction of a marking function's work may lie beyond its reach, as late class loading does.
const STRAGGLERS: f64 = 0.05;
/// The penalty for an unmarked sample, where a marked one scores 1. So a margin extends over work
/// of which more than a third is marked: much of a real start-up has no name that gives it away.
const OTHER_WORK: f64 = 0.5;

/// The points between start-up and shut-down. `begins` is false if the selection omits the start of
/// the recording, and then only names can mark start-up.
pub fn working_life(code: Code<'_>, course: Course<'_>, begins: bool) -> Range<usize> {
    let count = course.len();
    let (first, last) = (course.at(0).active, course.at(count).active);
    let is_top_level = top_level_functions(code);
    let starting = |id: FunctionId| match code.function(id).duty {
        Duty::StartUp => Some(REACH_IF_NAMED),
        _ => (begins && is_top_level[id as usize]).then_some(REACH_IF_UNNAMED),
    };
    let forwards: Vec<usize> = (0..count).collect();
    let mut start = margin(code, course, &forwards, starting, |time| {
        (time - first) / (last - first)
    });
    while !course.can_part_at(start) {
        start += 1;
    }
    let stopping =
        |id: FunctionId| (code.function(id).duty == Duty::ShutDown).then_some(REACH_IF_UNNAMED);
    let backwards: Vec<usize> = (start..count).rev().collect();
    let mut end = count
        - margin(code, course, &backwards, stopping, |time| {
            (last - time) / (last - first)
        });
    while !course.can_part_at(end) {
        end -= 1;
    }
    start..end.max(start)
}

/// For each function: whether it is own, named, and has no such caller but the entry point.
fn top_level_functions(code: Code<'_>) -> Vec<bool> {
    let counts =
        |function: &Function| function.is_own && !function.is_entry && !function.is_anonymous;
    let mut is_top_level: Vec<bool> = code.functions.iter().map(counts).collect();
    // For each stack, the outermost function that counts.
    let mut outermost: Vec<Option<FunctionId>> = vec![None; code.stacks.len()];
    for stack in code.stacks.ids() {
        let id = code.id_at(stack);
        let caller = outermost[code.stacks.parent(stack) as usize];
        is_top_level[id as usize] &= caller.is_none_or(|caller| caller == id);
        outermost[stack as usize] = caller.or(counts(code.function(id)).then_some(id));
    }
    is_top_level
}

/// The margin's length: the prefix of `order` with the highest score. `reach_of` gives the reach of
/// a function that may mark it, and `distance` how far a time is from this end, from 0 to 1.
fn margin(
    code: Code<'_>,
    course: Course<'_>,
    order: &[usize],
    reach_of: impl Fn(FunctionId) -> Option<f64>,
    distance: impl Fn(f64) -> f64,
) -> usize {
    let ids = 0..code.functions.len() as FunctionId;
    let (suspects, reaches): (Vec<FunctionId>, Vec<f64>) =
        ids.filter_map(|id| Some((id, reach_of(id)?))).unzip();
    if suspects.is_empty() {
        return 0;
    }
    let mut chains = Chains::new(code, &suspects);
    let mut all_work = vec![0.0; suspects.len()];
    let mut late_work = vec![0.0; suspects.len()];
    for point in order.iter().map(|&index| course.at(index)) {
        chains.walk(point.stack, |slot| {
            all_work[slot] += point.weight;
            if distance(point.active) > reaches[slot] {
                late_work[slot] += point.weight;
            }
        });
    }
    let mut length = 0;
    let mut best_score = 0.0;
    let mut score = 0.0;
    for (passed, point) in order.iter().map(|&index| course.at(index)).enumerate() {
        let mut is_marked = false;
        chains.walk(point.stack, |slot| {
            is_marked |= late_work[slot] <= STRAGGLERS * all_work[slot];
        });
        score += point.weight * if is_marked { 1.0 } else { -OTHER_WORK };
        if score > best_score && distance(point.active) <= REACH_IF_NAMED {
            best_score = score;
            length = passed + 1;
        }
    }
    length
}
