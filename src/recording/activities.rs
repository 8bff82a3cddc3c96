//! Tells each stack of the runtime's work, or of mere waiting, from those of the program.

use super::names::{Activity, Origin};
use super::naming::Naming;
use super::{MeasureName, Selection, StackId};

/// A module whose top level does this share of all work, not counting the modules that it loads, is
/// the program itself. Scripts and launchers run under the loader's frames too.
const MAIN_MODULE: f64 = 0.2;

/// For each stack, its activity, or `None` if it is the program's. The outermost frame with an
/// activity decides, so compiling a module that is being loaded counts as loading.
pub fn of_stacks(naming: &Naming<'_>, selection: &Selection<'_>) -> Vec<Option<Activity>> {
    let stacks = &selection.recording.stacks;
    let of_frame: Vec<Option<Activity>> = naming
        .frames()
        .map(|frame| naming.of(frame).activity)
        .collect();
    let named = |stack: StackId| of_frame[stacks.frame(stack) as usize];
    let mut activities = vec![None; stacks.len()];
    if of_frame.iter().all(Option::is_none) {
        return activities;
    }
    let leads_to_main = leads_to_main_module(naming, selection);
    let measure = selection.measure_name();
    for stack in stacks.ids() {
        let own = match (named(stack), measure) {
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
/// work, or the script that the runtime itself starts. All samples count, so that no filter changes that.
fn leads_to_main_module(naming: &Naming<'_>, selection: &Selection<'_>) -> Vec<bool> {
    let stacks = &selection.recording.stacks;
    let mut direct = vec![0.0; stacks.len()];
    for sample in &selection.event.samples {
        direct[sample.stack as usize] += selection.work(sample);
    }
    let least = MAIN_MODULE * direct.iter().sum::<f64>();
    let mut leads_to_main = vec![false; stacks.len()];
    let in_code = stacks.containing(|frame| naming.of(frame).origin >= Origin::Dependency);
    for stack in stacks.ids().rev() {
        let about = naming.of(stacks.frame(stack));
        let (index, parent) = (stack as usize, stacks.parent(stack) as usize);
        if about.activity != Some(Activity::Loading) {
            direct[parent] += direct[index];
        }
        let is_main = direct[index] >= least || (about.is_entry && !in_code[parent]);
        leads_to_main[index] |= about.origin >= Origin::Dependency && is_main;
        leads_to_main[index] |= about.origin == Origin::Program && !in_code[parent];
        leads_to_main[parent] |= leads_to_main[index];
    }
    leads_to_main
}
