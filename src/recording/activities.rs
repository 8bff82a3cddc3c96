//! Tells each stack of the runtime's work, or of mere waiting, from those of the program.

use super::names::{Activity, Origin, Waits};
use super::naming::Naming;
use super::{MeasureName, Selection, StackId, Unit};

/// A module whose top level does this share of all work, not counting the modules that it loads, is
/// the program itself. Scripts and launchers run under the loader's frames too.
const MAIN_MODULE: f64 = 0.2;
const PYTHONS_LOADER: &str = "_find_and_load";

/// For each stack, its activity, or `None` if it is the program's. The outermost frame with an
/// activity decides, so compiling a module that is being loaded counts as loading. A wait while loading is still a wait.
pub fn of_stacks(naming: &Naming<'_>, selection: &Selection<'_>) -> Vec<Option<Activity>> {
    let stacks = &selection.recording.stacks;
    // What the loader's functions take together would be an estimate, so its entry stands for it.
    let is_estimated = selection.meaning.has_estimated_stacks;
    let is_measured = |frame, activity| {
        !is_estimated || activity != Activity::Loading || naming.of(frame).label == PYTHONS_LOADER
    };
    let of_frame: Vec<Option<Activity>> = naming
        .frames()
        .map(|frame| {
            naming
                .of(frame)
                .activity
                .filter(|&activity| is_measured(frame, activity))
        })
        .collect();
    let named = |stack: StackId| of_frame[stacks.frame(stack) as usize];
    let mut activities = vec![None; stacks.len()];
    if of_frame.iter().all(Option::is_none) {
        return activities;
    }
    let leads_to_main = leads_to_main_module(naming, selection);
    let measure = selection.measure_name();
    // Folded stacks do not say whether they are of the clock or of the CPU. On the CPU, a wait has the kernel's frames above it.
    let is_unspecified =
        measure == MeasureName::Count && !matches!(selection.meaning.unit, Unit::Things(_));
    let mut innermost_waits = Vec::new();
    for stack in stacks.ids() {
        let waits = naming.of(stacks.frame(stack)).waits;
        let own = match (named(stack), measure) {
            (Some(Activity::Loading), _) if leads_to_main[stack as usize] && !is_estimated => None,
            (Some(Activity::Waiting), _) if waits == Waits::Spinning => Some(Activity::Waiting),
            (Some(Activity::Waiting | Activity::Idling), MeasureName::Wall)
                if waits == Waits::Asleep =>
            {
                Some(Activity::Waiting)
            }
            // Among waits, only idle ones stand apart.
            (Some(Activity::Idling), MeasureName::Blocked) => Some(Activity::Idling),
            (Some(Activity::Waiting | Activity::Idling), _) => {
                innermost_waits
                    .extend((is_unspecified || measure == MeasureName::Wall).then_some(stack));
                None
            }
            (activity, _) => activity,
        };
        activities[stack as usize] = match (activities[stacks.parent(stack) as usize], own) {
            (Some(Activity::Loading), Some(Activity::Waiting)) => own,
            (outer, _) => outer.or(own),
        };
    }
    for stack in innermost_waits {
        activities[stack as usize].get_or_insert(Activity::Waiting);
    }
    activities
}

/// For each stack, whether it is, or calls, the top level of a main module: one that does much of the
/// work, or the script that the runtime itself starts. All samples count, so that no filter changes that.
fn leads_to_main_module(naming: &Naming<'_>, selection: &Selection<'_>) -> Vec<bool> {
    let stacks = &selection.recording.stacks;
    let mut direct = selection.work_by(&selection.event.samples, stacks.len(), |sample| {
        sample.stack
    });
    let least = MAIN_MODULE * direct.iter().sum::<f64>();
    let mut leads_to_main = vec![false; stacks.len()];
    let in_code = stacks.containing(|frame| naming.of(frame).origin >= Origin::Dependency);
    // Importing a Python package is never how a program starts.
    let is_package = |frame| {
        let place = naming.of(frame).place.as_ref();
        place.is_some_and(|place| {
            place.function == "<module>" && place.path.ends_with("__init__.py")
        })
    };
    let in_package = stacks.containing(is_package);
    for stack in stacks.ids().rev() {
        let about = naming.of(stacks.frame(stack));
        let (index, parent) = (stack as usize, stacks.parent(stack) as usize);
        if about.activity != Some(Activity::Loading) {
            direct[parent] += direct[index];
        }
        let is_main =
            (direct[index] >= least && !in_package[index]) || (about.is_entry && !in_code[parent]);
        leads_to_main[index] |= about.origin >= Origin::Dependency && is_main;
        leads_to_main[index] |= about.origin == Origin::Program && !in_code[parent];
        leads_to_main[parent] |= leads_to_main[index];
    }
    leads_to_main
}
