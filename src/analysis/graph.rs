//! Builds the tree that is drawn: merges the stacks into calls, folds those into nodes, and marks them.

use super::calls::{self, Calls, Merging};
use super::evidence::Evidence;
use super::functions::{ALL, Functions};
use super::marks;
use super::outline::{Outline, Row};
use super::route::Route;
use super::threads::ThreadRow;
use super::timeline::Phases;
use super::tree::{self, Tidying};
use super::{Activity, Function, FunctionId, Node, NodeId, Origin, advice};
use crate::error::Result;
use crate::recording::{ROOT, Selection, StackId, Stacks};
use crate::settings::Analysis;

/// The tree of functions, with no row folded yet.
pub struct Merged {
    tree: Stacks,
    /// The call of each of the recording's stacks, and of each of the `--diff` recording's.
    call_of: Vec<StackId>,
    call_of_baseline: Vec<StackId>,
    /// Each call's inclusive work, in both recordings.
    totals: Vec<f64>,
    /// What siblings are sorted by.
    stages: Vec<u8>,
    pub warnings: Vec<String>,
}

/// What the picture says of the findings.
#[derive(Default)]
pub struct Shown {
    /// The functions that sentences name.
    pub named: Vec<FunctionId>,
    /// Those that automatic captions point at.
    pub captioned: Vec<FunctionId>,
    /// The same, even in a style that draws no such captions. A saved config has beats for them.
    pub saved: Vec<FunctionId>,
    /// The steps of the finding's path, if they get boxes.
    pub path: Vec<FunctionId>,
}

pub struct Graph {
    pub nodes: Vec<Node>,
    pub calls: Calls,
    /// The node of each of the recording's stacks, and of each of the `--diff` recording's.
    pub node_of: Vec<NodeId>,
    pub node_of_baseline: Vec<NodeId>,
}

impl Merged {
    pub fn new(
        selection: &Selection<'_>,
        baseline: Option<&Selection<'_>>,
        functions: &Functions,
        settings: &Analysis,
    ) -> Result<Self> {
        let merging = Merging {
            raw: settings.raw,
            reverse: settings.reverse,
            threads: ThreadRow::choose(selection, functions.evidence(selection).code, settings),
            keeps_all: settings.most_lanes.is_some() || baseline.is_some(),
            highlighted: &functions.highlighted,
        };
        let mut tree = Stacks::default();
        let mut merge = |selection: &Selection<'_>, function_of: &[FunctionId]| {
            calls::merge(&mut tree, selection, function_of, &functions.list, merging)
        };
        let call_of = match settings.draws {
            true => merge(selection, &functions.of_frame)?,
            false => vec![ROOT; selection.recording.stacks.len()],
        };
        let call_of_baseline = baseline.map(|other| merge(other, &functions.of_baseline_frame));
        let call_of_baseline = call_of_baseline.transpose()?.unwrap_or_default();

        let mut warnings = Vec::from_iter(merging.threads.warning());
        let mut totals = calls::totals(&tree, selection, &call_of);
        let stages = match &selection.versions {
            Some(versions) => calls::degrees_of_change(&tree, selection, &call_of, versions),
            None => calls::stages(&tree, selection, &call_of, &totals),
        };
        if let Some(other) = baseline {
            let theirs = calls::totals(&tree, other, &call_of_baseline);
            warnings.extend(advice::about_baseline(
                &tree,
                &functions.list,
                &totals,
                &theirs,
            ));
            // Rows are folded for both recordings at once, so that each row means the same in both.
            for (total, theirs) in totals.iter_mut().zip(theirs) {
                *total += theirs;
            }
        }
        Ok(Self {
            tree,
            call_of,
            call_of_baseline,
            totals,
            stages,
            warnings,
        })
    }

    /// The functions that keep a box low enough to be seen. This also puts the busiest of each highlight first.
    pub fn pin(
        &self,
        functions: &mut Functions,
        shown: &Shown,
        phases: &Phases,
        settings: &Analysis,
    ) -> Vec<FunctionId> {
        let list = &mut functions.list;
        let mut pinned: Vec<FunctionId> = phases.bands.iter().map(|band| band.function).collect();
        pinned.extend(
            shown
                .named
                .iter()
                .chain(&shown.captioned)
                .chain(&shown.path),
        );
        // A library without symbols would lose its row to any frame above it.
        let is_unnamed_part = |function: &Function| {
            function.origin == Origin::Unresolved && shown.named.contains(&function.group)
        };
        pinned.extend(
            (0..)
                .zip(&*list)
                .filter(|(_, function)| is_unnamed_part(function))
                .map(|(id, _)| id),
        );
        for (found, highlight) in functions.highlighted.iter_mut().zip(&settings.highlights) {
            calls::keep_busy(&mut found.matches, &self.tree, &self.totals, list.len());
            let patterns = [Some(&highlight.pattern), highlight.under.as_ref()];
            for (ids, text) in [&found.matches, &found.under].into_iter().zip(patterns) {
                if text.is_some_and(|text| !marks::is_automatic(text, &shown.saved, list)) {
                    marks::pin_highlights(ids, &mut pinned, list);
                }
            }
        }
        pinned
    }

    /// The blog style's graph. This adds functions, for the rows that name a gathered box's callers.
    pub fn outline(
        self,
        selection: &Selection<'_>,
        functions: &mut Functions,
        shown: &Shown,
        pinned: &[FunctionId],
        settings: &Analysis,
    ) -> Graph {
        let calls = &self.tree;
        let mut names: Vec<FunctionId> = [ALL]
            .into_iter()
            .chain(calls.ids().map(|call| calls.frame(call)))
            .collect();
        let parent_of = |call: usize| calls.parent(call as StackId) as usize;
        marks::name_activities(
            &mut names,
            parent_of,
            &self.call_of,
            functions.evidence(selection),
            |_| true,
        );
        let much_waiting = functions
            .evidence(selection)
            .much_waiting(selection.whole());
        let list = &mut functions.list;
        let mut routes: Vec<Route<'_>> = Route::along(&shown.path).collect();
        for (found, highlight) in functions.highlighted.iter().zip(&settings.highlights) {
            if highlight.is_step && !marks::is_automatic(&highlight.pattern, &shown.path, list) {
                let steps = [&found.under[..], &found.matches].into_iter();
                routes.push(Route(steps.filter(|ids| !ids.is_empty()).collect()));
            }
        }
        let lacks_route =
            |id: &&[FunctionId]| !shown.path.contains(&id[0]) && !list[id[0] as usize].pinned;
        routes.extend(pinned.chunks(1).filter(lacks_route).map(Route::through));
        let mut outline = Outline::new(calls, &self.totals, &names, list, pinned, &routes);
        if much_waiting.is_some() && settings.baseline.is_none() {
            outline.set_apart(Activity::Waiting.id(), list);
        }
        // A box's colour would compare it with other calls than those that it holds.
        for route in routes.iter().filter(|_| settings.baseline.is_none()) {
            outline.gather(route, list);
        }
        outline.fold(list, pinned);

        let Outline {
            tree,
            rows,
            of_call,
        } = &outline;
        let tidying = Tidying {
            calls: tree,
            totals: &Vec::from_iter(rows.iter().map(|row| row.total)),
            stages: &Vec::from_iter(rows.iter().map(|row| self.stages[row.call as usize])),
            functions: list,
            pinned,
            fold: false,
            shorten: false,
            reverse: false,
            order: settings.order,
        };
        let (mut nodes, node_of_row) = tidying.build();
        for node in &mut nodes {
            Row {
                call: node.call,
                folded: node.folded,
                ..
            } = rows[node.call as usize];
        }
        marks::mark_namesakes(&mut nodes, list);
        let node_of_call = of_call
            .iter()
            .map(|&row| node_of_row[row as usize])
            .collect();
        self.into_graph(nodes, node_of_call)
    }

    pub fn tidy(self, functions: &[Function], pinned: &[FunctionId], settings: &Analysis) -> Graph {
        let is_shallow = settings.unfolds_shallow && tree::is_shallow(&self.tree, &self.totals);
        let tidying = Tidying {
            calls: &self.tree,
            totals: &self.totals,
            functions,
            pinned,
            stages: &self.stages,
            fold: !settings.raw && !is_shallow,
            shorten: !settings.raw && !settings.reverse,
            reverse: settings.reverse,
            order: settings.order,
        };
        let (nodes, node_of_call) = tidying.build();
        self.into_graph(nodes, node_of_call)
    }

    fn into_graph(self, nodes: Vec<Node>, node_of_call: Vec<NodeId>) -> Graph {
        let nodes_of = |calls: &[StackId]| {
            calls
                .iter()
                .map(|&call| node_of_call[call as usize])
                .collect()
        };
        Graph {
            nodes,
            node_of: nodes_of(&self.call_of),
            node_of_baseline: nodes_of(&self.call_of_baseline),
            calls: Calls {
                tree: self.tree,
                of_stack: self.call_of,
                node_of: node_of_call,
            },
        }
    }
}

impl Graph {
    /// Gives the nodes their activities' names and their bands, and flags those that are sought.
    pub fn mark(
        &mut self,
        evidence: Evidence<'_>,
        shown: &Shown,
        phases: &Phases,
        settings: &Analysis,
    ) {
        let Self { nodes, node_of, .. } = self;
        let Evidence {
            selection, code, ..
        } = evidence;
        if settings.reverse {
            marks::band_by_samples(nodes, node_of, selection, phases);
        } else {
            let is_wanted = |activity: Activity| {
                (settings.shows_findings && !settings.raw) || code.function(activity.id()).matched
            };
            if !settings.outlines {
                let mut names: Vec<FunctionId> = nodes.iter().map(|node| node.function).collect();
                marks::name_activities(
                    &mut names,
                    |id| nodes[id].parent as usize,
                    node_of,
                    evidence,
                    is_wanted,
                );
                nodes
                    .iter_mut()
                    .zip(names)
                    .for_each(|(node, name)| node.function = name);
            }
            marks::band_by_callers(nodes, code.functions, phases);
        }
        let shares = marks::inclusive_shares(nodes, selection, node_of);
        for route in Route::along(&shown.path) {
            for id in route.ends(tree::links(nodes)) {
                nodes[id as usize].is_step = true;
            }
        }
        marks::mark_sought(nodes, code.functions, &shown.named, &shares);
    }
}
