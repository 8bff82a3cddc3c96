//! Warns when most of the graph has no match in the `--diff` recording: it may be the wrong file.

use super::functions::Function;
use crate::common::units;
use crate::recording::{ROOT, StackId, Stacks};

/// A call with less of the work may be missing from another run by chance.
const LEAST_TELLING_SHARE: f64 = 0.01;
const MOST_UNMATCHED: f64 = 0.5;

/// `ours` and `theirs` are the weights on each call, with its callees.
pub fn warning(
    calls: &Stacks,
    functions: &[Function],
    ours: &[f64],
    theirs: &[f64],
) -> Option<String> {
    let ids = 1..calls.len() as StackId;
    let mut is_in_baseline = vec![false; functions.len()];
    for call in ids.clone() {
        is_in_baseline[calls.frame(call) as usize] |= theirs[call as usize] > 0.0;
    }
    let all = ours[ROOT as usize];
    let mut is_counted = vec![false; calls.len()];
    let mut unmatched = 0.0;
    for call in ids {
        let weight = ours[call as usize];
        let is_new_call = theirs[call as usize] == 0.0 && weight >= LEAST_TELLING_SHARE * all;
        let is_new = is_new_call || !is_in_baseline[calls.frame(call) as usize];
        let is_caller_counted = is_counted[calls.parent(call) as usize];
        if is_new && !is_caller_counted {
            unmatched += weight;
        }
        is_counted[call as usize] = is_new || is_caller_counted;
    }
    (unmatched > MOST_UNMATCHED * all).then(|| {
        format!(
            "{} of the work has no match in the --diff recording, and is coloured as new; \
             check that both are of the same program, recorded in the same way",
            units::percent(unmatched / all)
        )
    })
}
