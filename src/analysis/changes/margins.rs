//! Recognises start-up and shut-down: work at one end that the program does at no other time.
//!
//! Its name may say so. At the start it is also enough that the entry point calls it directly, and
//! then goes on to something else for most of the recording.

use std::ops::Range;

use super::chains::{Chains, Code};
use super::points::Course;
use crate::analysis::{Duty, Function, FunctionId};

/// The part of the active time within which such a function must be done.
const REACH_IF_NAMED: f64 = 0.5;
const REACH_IF_UNNAMED: f64 = 0.25;
/// This part of its samples may come at any time, as a class that is loaded late does.
const STRAGGLERS: f64 = 0.05;
/// A margin also has much that no name gives away. Each such sample counts this much against it.
const OTHER_WORK: f64 = 0.5;

/// The points between start-up and shut-down. A range that was cut from a longer recording does
/// not `begin` with the program, so there only names count.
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

/// The own functions that no other named one calls, but the entry point.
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

/// How many of the points in `order` are a margin. `reach_of` tells which functions could mark one,
/// and `distance` how far a time is from this end, from 0 to 1.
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
