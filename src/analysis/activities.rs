//! Tells each stack of the runtime's work, or of mere waiting, from those of the program.

use super::code::Code;
use super::{Activity, Origin};
use crate::recording::{MeasureName, Selection, StackId};

/// A module whose top level does this share of all work, not counting the modules that it loads, is
/// the program itself. Scripts and launchers run under the loader's frames too.
const MAIN_MODULE: f64 = 0.2;

/// For each stack, its activity, or `None` if it is the program's. The outermost frame with an
/// activity decides, so compiling a module that is being loaded counts as loading.
pub fn of_stacks(code: Code<'_>, selection: &Selection<'_>) -> Vec<Option<Activity>> {
    let stacks = code.stacks;
    let mut activities = vec![None; stacks.len()];
    let is_named = |stack: StackId| code.function(code.id_at(stack)).activity;
    if !code
        .function_of
        .iter()
        .any(|&id| code.function(id).activity.is_some())
    {
        return activities;
    }
    let leads_to_main = leads_to_main_module(code, selection);
    let measure = selection.measure_name();
    for stack in stacks.ids() {
        let own = match (is_named(stack), measure) {
            (Some(Activity::Loading), _) if leads_to_main[stack as usize] => None,
            // Only a wall-clock sample can find a thread waiting. Among waits, only idle ones stand apart.
            (Some(Activity::Waiting | Activity::Idling), MeasureName::Wall) => {
                Some(Activity::Waiting)
            }
            (Some(Activity::Idling), MeasureName::Blocked) => Some(Activity::Idling),
            (Some(Activity::Waiting | Activity::Idling), _) => None,
            (activity, _) => activity,
        };
        activities[stack as usize] = activities[stacks.parent(stack) as usize].or(own);
    }
    activities
}

/// For each stack, whether it is, or calls, the top level of a main module: one that does much of the
/// work, or the own code that the runtime itself starts.
fn leads_to_main_module(code: Code<'_>, selection: &Selection<'_>) -> Vec<bool> {
    let stacks = code.stacks;
    let mut direct = selection.stack_weights();
    let least = MAIN_MODULE * direct.iter().sum::<f64>();
    let mut leads_to_main = vec![false; stacks.len()];
    let in_code = stacks.containing(|frame| {
        code.function(code.function_of[frame as usize]).origin >= Origin::Dependency
    });

    for stack in stacks.ids().rev() {
        let function = code.function(code.id_at(stack));
        let (index, parent) = (stack as usize, stacks.parent(stack) as usize);
        if function.activity != Some(Activity::Loading) {
            direct[parent] += direct[index];
        }
        leads_to_main[index] |= function.origin >= Origin::Dependency && direct[index] >= least;
        leads_to_main[index] |= function.is_own && !in_code[parent];
        leads_to_main[parent] |= leads_to_main[index];
    }
    leads_to_main
}
