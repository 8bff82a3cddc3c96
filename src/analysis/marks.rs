//! Gives each node of the finished tree its band (the phase whose colour it takes), and flags the
//! nodes that the user or a caption names, with their callers.

use foldhash::HashMap;

use super::code::Code;
use super::evidence::Evidence;
use super::path::MOST;
use super::timeline::{BandId, MOST_BANDS, Phases};
use super::{Activity, Function, FunctionId, Node, NodeId, member_of};
use crate::recording::pattern::exactly;
use crate::recording::{Sample, Selection, StackId};

/// A box with this much of its work in one activity belongs to it.
const WHOLLY: f64 = 0.95;

pub fn band_by_callers(nodes: &mut [Node], functions: &[Function], phases: &Phases) {
    for id in 1..nodes.len() {
        let callers = nodes[nodes[id].parent as usize].band;
        let function = &functions[nodes[id].function as usize];
        let own = phases
            .of_function(nodes[id].function)
            .or(phases.of_function(function.group));
        nodes[id].band = if function.is_stand_in {
            callers.or(own)
        } else {
            own.or(callers)
        };
    }
}

/// Renames the outermost box of each activity to that activity's plain name, as `JIT compiler`.
/// `names` has each box's function, and `box_of` each stack's box. A box comes after its parent.
pub fn name_activities(
    names: &mut [FunctionId],
    parent_of: impl Fn(usize) -> usize,
    box_of: &[NodeId],
    evidence: Evidence<'_>,
    is_wanted: impl Fn(Activity) -> bool,
) {
    let Evidence {
        selection,
        code,
        activities,
    } = evidence;
    if !activities.iter().flatten().any(|&one| is_wanted(one)) {
        return;
    }
    let class_of = |stack: StackId| activities[stack as usize].map(|one| one as usize);
    let work = work_by_class::<{ Activity::ALL.len() + 1 }>(
        selection,
        box_of,
        names.len(),
        &parent_of,
        class_of,
    );
    let mut is_named = vec![false; names.len()];
    for (id, name) in names.iter_mut().enumerate().skip(1) {
        let all: f64 = work[id].iter().sum();
        let fills = |&one: &Activity| is_wanted(one) && work[id][one as usize] > WHOLLY * all;
        let function = code.function(*name);
        is_named[id] = is_named[parent_of(id)];
        let may_rename = !is_named[id] && !function.is_own && !function.pinned;
        if let Some(activity) = Activity::ALL
            .iter()
            .copied()
            .find(fills)
            .filter(|_| may_rename)
        {
            *name = activity.id();
            is_named[id] = true;
        }
    }
}

/// Whether a highlight is an automatic caption's, as a config saves it. It must then change nothing,
/// or a saved config would not give the same picture.
pub fn is_automatic(highlight: &str, captioned: &[FunctionId], functions: &[Function]) -> bool {
    captioned
        .iter()
        .any(|&id| exactly(&functions[id as usize].label) == highlight)
}

/// The busiest function of each of the user's highlights.
pub fn pointed_at(
    highlighted: &[&Vec<FunctionId>],
    code: Code<'_>,
    selection: &Selection<'_>,
) -> Vec<FunctionId> {
    if highlighted.is_empty() {
        return Vec::new();
    }
    let mut weights = selection.stack_weights();
    code.stacks.accumulate(&mut weights);
    let mut work = vec![0.0; code.functions.len()];
    for stack in code.stacks.ids() {
        work[code.id_at(stack) as usize] += weights[stack as usize];
    }
    let by_work = |a: &FunctionId, b: &FunctionId| work[*a as usize].total_cmp(&work[*b as usize]);
    let mut busiest: Vec<FunctionId> = highlighted
        .iter()
        .filter_map(|ids| ids.iter().copied().max_by(by_work))
        .collect();
    busiest.sort_by(|a, b| by_work(b, a));
    busiest
}

/// Gives each node without a band the one that has most of its samples. In a reversed graph a
/// node's callers stand on it, so only this can colour it.
pub fn band_by_samples(
    nodes: &mut [Node],
    node_of: &[NodeId],
    selection: &Selection<'_>,
    phases: &Phases,
) {
    let parent_of = |id: usize| nodes[id].parent as usize;
    let class_of = |stack| phases.of_stack(stack).map(usize::from);
    let work =
        work_by_class::<{ MOST_BANDS + 1 }>(selection, node_of, nodes.len(), parent_of, class_of);
    for (node, work) in nodes.iter_mut().zip(work).skip(1) {
        let least = MOST * work.iter().sum::<f64>();
        let band = work[..MOST_BANDS].iter().position(|&work| work > least);
        node.band = node.band.or(band.map(|band| band as BandId));
    }
}

/// The inclusive work of each of `count` boxes, by the class of its stacks. The last class is that of stacks with none.
fn work_by_class<const CLASSES: usize>(
    selection: &Selection<'_>,
    box_of: &[NodeId],
    count: usize,
    parent_of: impl Fn(usize) -> usize,
    class_of: impl Fn(StackId) -> Option<usize>,
) -> Vec<[f64; CLASSES]> {
    let mut work = vec![[0.0; CLASSES]; count];
    for sample in selection.samples.iter() {
        let class = class_of(sample.stack).unwrap_or(CLASSES - 1);
        work[box_of[sample.stack as usize] as usize][class] += selection.work(sample);
    }
    for id in (1..count).rev() {
        let parent = parent_of(id);
        work[parent] = std::array::from_fn(|class| work[parent][class] + work[id][class]);
    }
    work
}

/// Gives each function that a beat highlights a box of its own, and adds the busiest to `in_story`,
/// the functions whose boxes `tree` also keeps low enough to be seen.
pub fn pin_highlights(
    busiest_first: &[FunctionId],
    in_story: &mut Vec<FunctionId>,
    functions: &mut [Function],
) {
    for &id in busiest_first {
        functions[id as usize].pinned |= !in_story.contains(&id);
    }
    in_story.extend(busiest_first.first());
}

/// Sets `is_sought` on each pinned function's nodes, each culprit's widest node, and their callers.
/// `shares` are inclusive.
pub fn mark_sought(
    nodes: &mut [Node],
    functions: &[Function],
    culprits: &[FunctionId],
    shares: &[f64],
) {
    for &culprit in culprits {
        let its = (0..nodes.len()).filter(|&id| nodes[id].function == culprit);
        if let Some(widest) = its.max_by(|&a, &b| shares[a].total_cmp(&shares[b])) {
            nodes[widest].is_sought = true;
        }
    }
    for id in (1..nodes.len()).rev() {
        if nodes[id].is_sought || nodes[id].is_step || functions[nodes[id].function as usize].pinned
        {
            let parent = nodes[id].parent as usize;
            nodes[id].is_sought = true;
            nodes[parent].is_sought = true;
        }
    }
}

/// Each node's share of the selection's work, with its callees.
pub fn inclusive_shares(nodes: &[Node], selection: &Selection<'_>, node_of: &[NodeId]) -> Vec<f64> {
    let node_of = |sample: &Sample| node_of[sample.stack as usize];
    let mut weights = selection.work_by(selection.whole(), nodes.len(), node_of);
    for (id, node) in nodes.iter().enumerate().skip(1).rev() {
        weights[node.parent as usize] += weights[id];
    }
    let total = weights[0].max(f64::MIN_POSITIVE);
    weights.iter().map(|weight| weight / total).collect()
}

pub fn outermost_matches(nodes: &[Node], functions: &[Function]) -> Vec<bool> {
    let mut inside_match = vec![false; nodes.len()];
    let is_outermost = |(id, node): (usize, &Node)| {
        let (matched, called_by_match) = (
            functions[node.function as usize].matched,
            inside_match[node.parent as usize],
        );
        inside_match[id] = matched || called_by_match;
        matched && !called_by_match
    };
    nodes.iter().enumerate().map(is_outermost).collect()
}

/// Sets `has_namesake`.
pub fn mark_namesakes(nodes: &mut [Node], functions: &[Function]) {
    let mut members: HashMap<&str, usize> = HashMap::default();
    let member = |id: usize| *members.entry(member_of(&functions[id].label)).or_insert(id);
    let member_of: Vec<usize> = (0..functions.len()).map(member).collect();
    // Nodes are numbered depth first, so a member's last node at a depth is a sibling, if any is.
    let mut last: HashMap<(u16, usize), usize> = HashMap::default();
    for id in 1..nodes.len() {
        let Node {
            parent,
            function,
            depth,
            ..
        } = nodes[id];
        let earlier = last.insert((depth, member_of[function as usize]), id);
        if let Some(sibling) = earlier.filter(|&other| nodes[other].parent == parent) {
            nodes[sibling].has_namesake = true;
            nodes[id].has_namesake = true;
        }
    }
}
