//! Turns a `Selection` of samples into a `Profile`: one call tree for the whole clip, and findings.
//!
//! `functions` maps frames to functions and decides which are the user's own. `calls` merges the
//! stacks into a tree of functions, while `findings` runs the statistics: `changes` and `phases`
//! over time, and `causes` for a comparison. `tree` then folds and orders the calls into the nodes
//! that are drawn, with a box for each function that a finding names. Later stages use `windows` to
//! weigh the nodes in each slice of time, `blend` to interpolate, and `layout` to place boxes.
//!
//! Work is the weight of samples that are not idle, a share is a fraction of the work, and load is
//! work per second. A function's inclusive work counts its callees, and its self work does not.

mod activities;
pub mod advice;
mod blend;
mod calls;
mod causes;
mod changes;
pub mod chart;
mod code;
mod conduits;
pub mod findings;
mod functions;
pub mod layout;
mod marks;

pub mod phases;
mod tally;
mod threads;
mod tree;
pub mod windows;

pub use self::blend::{Widths, widths_at};
use self::calls::{Calls, Merging};
pub use self::causes::{Cause, Verdict};
pub use self::changes::{Change, NOTABLE_SHARE, Silence};
use self::code::Code;
pub use self::findings::Findings;
use self::findings::{Evidence, Finding, MOST};
use self::functions::Functions;
pub use self::functions::{Function, FunctionId};
use self::marks::{
    WHOLLY, band_by_callers, band_by_samples, inclusive_shares, mark_sought, name_activities,
    outermost_matches, pin_highlights, pointed_at,
};
use self::threads::ThreadRow;
use self::tree::Tidying;
pub use self::tree::{Node, NodeId};
use crate::error::Result;
pub use crate::recording::names::{Activity, Duty, Origin};
use crate::recording::pair::Pair;
pub use crate::recording::pattern::member_of;
use crate::recording::{
    FrameKind, Measure, ROOT, Sample, Selection, StackId, Stacks, select_baseline,
};
use crate::settings::Analysis;

/// A comparison's captions name at most this many causes.
const NAMED_CAUSES: usize = 2;

/// The part of the analysis that does not depend on how time is cut into windows.
pub struct Profile {
    pub functions: Vec<Function>,
    pub nodes: Vec<Node>,
    pub calls: Calls,
    /// The node of each of the recording's stacks.
    node_of: Vec<NodeId>,
    /// The function of each of the recording's frames.
    function_of: Vec<FunctionId>,
    pub findings: Findings,
    pub measure: Measure,
    /// The measure in words, as it follows "60% of".
    pub noun: String,

    /// The two recordings, if this is a comparison.
    pub pair: Option<Pair>,

    /// The functions with work that each of the user's highlights matches, the busiest first.
    pub highlighted: Vec<Vec<FunctionId>>,
    /// Each node's inclusive share of the `--diff` recording. Empty without one.
    pub baseline: Vec<f64>,
    /// Each function's share of the work, without its callees.
    pub own_shares: Vec<f64>,
    /// Nodes that `--search` finds and whose callers it does not, so that no sample counts twice.
    is_outermost_match: Vec<bool>,
    pub warnings: Vec<String>,
}

/// Sets `is_on_helper_thread` and `is_conduit`, which depend on whole stacks and not on a name.
fn mark_roles(functions: &mut [Function], selection: &Selection<'_>, function_of: &[FunctionId]) {
    let code = Code {
        stacks: &selection.recording.stacks,
        function_of,
        functions,
    };
    let (helpers, conduits) = rayon::join(
        || threads::find_helpers(code),
        || conduits::find(code, selection),
    );
    for (id, function) in functions.iter_mut().enumerate() {
        function.is_on_helper_thread = helpers[id];
        function.is_conduit = conduits[id];
    }
}

impl Profile {
    pub fn new(selection: &Selection<'_>, settings: &Analysis) -> Result<Self> {
        let select = |other| select_baseline(other, selection, &settings.samples);
        let baseline = settings.baseline.as_deref().map(select).transpose()?;
        let baseline = baseline.as_ref();
        let Functions {
            list: mut functions,
            of_frame: function_of,
            of_baseline_frame,
            mut highlighted,
            mut warnings,
            ..
        } = Functions::new(selection, baseline, settings)?;
        mark_roles(&mut functions, selection, &function_of);
        let code = Code {
            stacks: &selection.recording.stacks,
            function_of: &function_of,
            functions: &functions,
        };
        let merge = || -> Result<_> {
            let merging = Merging {
                raw: settings.raw,
                reverse: settings.reverse,
                threads: ThreadRow::choose(selection, &function_of, settings),
                keeps_all: settings.most_lanes.is_some() || baseline.is_some(),
                highlighted: &highlighted,
            };
            warnings.extend(merging.threads.warning());
            let mut calls = Stacks::default();
            let mut merge = |selection: &Selection<'_>, function_of: &[FunctionId]| {
                calls::merge(&mut calls, selection, function_of, &functions, merging)
            };
            let call_of = merge(selection, &function_of)?;
            let of_baseline = baseline.map(|other| merge(other, &of_baseline_frame));
            Ok((calls, call_of, of_baseline.transpose()?.unwrap_or_default()))
        };
        let pointed_at = |captioned: &[FunctionId]| {
            let all = highlighted.iter().zip(&settings.highlights);
            let users = all.filter(|(_, text)| !marks::is_automatic(text, captioned, &functions));
            pointed_at(
                &Vec::from_iter(users.map(|(matches, _)| matches)),
                code,
                selection,
            )
        };
        let (merged, findings) = rayon::join(merge, || {
            Findings::new(selection, code, settings, pointed_at)
        });
        let (calls, call_of, baseline_call_of) = merged?;
        let findings = findings?;
        let Findings {
            finding,
            causes,
            phases,
            ..
        } = &findings;

        let mut totals = calls::totals(&calls, selection, &call_of);
        let stages = match &selection.pair {
            Some(pair) => calls::degrees_of_change(&calls, selection, &call_of, pair),
            None => calls::stages(&calls, selection, &call_of, &totals),
        };
        if let Some(other) = baseline {
            let theirs = calls::totals(&calls, other, &baseline_call_of);
            warnings.extend(advice::about_baseline(&calls, &functions, &totals, &theirs));
            // Rows are folded for both recordings at once, so that each row means the same in both.
            for (total, theirs) in totals.iter_mut().zip(theirs) {
                *total += theirs;
            }
        }
        let mut culprits: Vec<FunctionId> = finding.iter().flat_map(Finding::named).collect();
        culprits.extend(causes.iter().take(NAMED_CAUSES).map(|cause| cause.function));
        let mut pinned: Vec<FunctionId> = phases.bands.iter().map(|band| band.function).collect();
        let captioned = findings.captioned();
        pinned.extend(culprits.iter().chain(&captioned));
        // A library without symbols would lose its row to any frame above it.
        let is_unnamed_part = |function: &Function| {
            function.origin == Origin::Unresolved && culprits.contains(&function.group)
        };
        pinned.extend(
            (0..)
                .zip(&functions)
                .filter(|(_, function)| is_unnamed_part(function))
                .map(|(id, _)| id),
        );

        for (matches, text) in highlighted.iter_mut().zip(&settings.highlights) {
            calls::keep_busy(matches, &calls, &totals, functions.len());
            if !marks::is_automatic(text, &captioned, &functions) {
                pin_highlights(matches, &mut pinned, &mut functions);
            }
        }
        let tidying = Tidying {
            calls: &calls,
            totals: &totals,
            functions: &functions,
            pinned: &pinned,
            stages: &stages,
            fold: !(settings.raw
                || (settings.unfolds_shallow && tree::is_shallow(&calls, &totals))),
            shorten: !settings.raw && !settings.reverse,
            reverse: settings.reverse,
            order: settings.order,
        };
        let (mut nodes, node_of_call) = tidying.build();

        let nodes_of = |calls: &[StackId]| -> Vec<NodeId> {
            calls
                .iter()
                .map(|&call| node_of_call[call as usize])
                .collect()
        };
        let node_of = nodes_of(&call_of);
        if settings.reverse {
            band_by_samples(&mut nodes, &node_of, selection, phases, MOST);
        } else {
            if settings.finds_phases && !settings.raw {
                let code = Code {
                    stacks: &selection.recording.stacks,
                    function_of: &function_of,
                    functions: &functions,
                };
                name_activities(&mut nodes, &node_of, selection, &findings.activities, code);
            }
            band_by_callers(&mut nodes, &functions, phases);
            if phases.has_bands_by_time {
                band_by_samples(&mut nodes, &node_of, selection, phases, WHOLLY);
            }
        }
        let shares = inclusive_shares(&nodes, selection, &node_of);
        mark_sought(&mut nodes, &functions, &culprits, &shares);
        let shares_in = |other| inclusive_shares(&nodes, other, &nodes_of(&baseline_call_of));
        Ok(Self {
            node_of,
            baseline: baseline.map(shares_in).unwrap_or_default(),
            is_outermost_match: outermost_matches(&nodes, &functions),
            own_shares: own_shares(selection, &function_of, functions.len()),
            function_of,
            warnings,
            findings,
            measure: selection.measure(),
            noun: selection.noun(),
            pair: selection.pair.clone(),

            highlighted,
            functions,
            nodes,
            calls: Calls {
                tree: calls,
                of_stack: call_of,
                node_of: node_of_call,
            },
        })
    }

    /// The share of the work in `samples` whose stacks contain any of `functions`.
    pub fn share_of(
        &self,
        functions: &[FunctionId],
        selection: &Selection<'_>,
        samples: &[Sample],
    ) -> f64 {
        let code = Code {
            stacks: &selection.recording.stacks,
            function_of: &self.function_of,
            functions: &self.functions,
        };
        let has = match functions {
            &[only] => Evidence {
                selection,
                code,
                activities: &self.findings.activities,
            }
            .having(only),
            _ => code.having_any(functions),
        };

        let mut own = 0.0;
        let mut all = 0.0_f64;
        for sample in samples {
            all += selection.work(sample);
            if has[sample.stack as usize] {
                own += selection.work(sample);
            }
        }
        own / all.max(f64::MIN_POSITIVE)
    }

    /// The function, and those whose boxes make it up if it stands for a file or a package.
    pub fn with_members(&self, id: FunctionId) -> Vec<FunctionId> {
        let members = (0..)
            .zip(&self.functions)
            .filter(|(_, function)| function.group == id);
        [id].into_iter()
            .chain(members.map(|(member, _)| member))
            .collect()
    }

    /// The share of the function's widest box over the whole selection.
    pub fn widest_box(&self, id: FunctionId, selection: &Selection<'_>) -> f64 {
        let shares = inclusive_shares(&self.nodes, selection, &self.node_of);
        let is_its =
            |node: &Node| node.function == id || self.functions[node.function as usize].group == id;
        let boxes = self
            .nodes
            .iter()
            .zip(shares)
            .filter(|(node, _)| is_its(node));
        boxes.map(|(_, share)| share).fold(0.0, f64::max)
    }

    /// A name that leads the reader to the function: its label, and its file if the label is generic.
    pub fn title(&self, id: FunctionId) -> String {
        let function = &self.functions[id as usize];
        match function.group {
            group if function.is_generic() && group != functions::ALL => {
                format!("{} ({})", function.label, self.label(group))
            }
            _ => function.label.clone(),
        }
    }

    /// As `title`, but a library's function is followed by its package.
    pub fn detail_title(&self, id: FunctionId) -> String {
        match self.package_of(id) {
            Some(package) => format!("{} ({package})", self.label(id)),
            None => self.title(id),
        }
    }

    /// The short name of a library function's package, unless its label shows that or it is standard.
    pub fn package_of(&self, id: FunctionId) -> Option<&str> {
        let function = &self.functions[id as usize];
        let package = &self.functions[function.group as usize].label;
        // `logback` of `ch.qos.logback`, and `gin` of `github.com/gin-gonic/gin`.
        let short = package.rsplit(['.', '/']).next()?;
        let is_news = function.origin == Origin::Dependency
            && !function.is_own
            && function.group != functions::ALL
            && !package.ends_with(".js")
            && !package.ends_with(".py")
            && !function
                .label
                .to_lowercase()
                .contains(&short.to_lowercase());
        is_news.then_some(short)
    }

    pub fn label(&self, function: FunctionId) -> String {
        self.functions[function as usize].label.clone()
    }

    pub fn short_label(&self, function: FunctionId) -> String {
        shortened(&self.functions[function as usize].label)
    }

    pub fn short_title(&self, function: FunctionId) -> String {
        shortened(&self.title(function))
    }

    pub fn node_of(&self, stack: StackId) -> NodeId {
        self.node_of[stack as usize]
    }

    pub fn function(&self, node: NodeId) -> &Function {
        &self.functions[self.nodes[node as usize].function as usize]
    }

    /// The `count` functions with the most self work, and their shares, the largest first.
    pub fn hottest(&self, count: usize) -> Vec<(&Function, f64)> {
        let is_code = |(function, share): &(&Function, f64)| {
            *share > 0.0 && function.kind != FrameKind::Thread
        };
        let mut shares: Vec<_> = self
            .functions
            .iter()
            .zip(self.own_shares.iter().copied())
            .filter(is_code)
            .collect();
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        shares.truncate(count);
        shares
    }
}

/// Cuts a name so that it cannot push a sentence's figures out of the picture.
fn shortened(name: &str) -> String {
    const LONGEST_BYTES: usize = 48;
    let kept = name.floor_char_boundary(LONGEST_BYTES);
    let ellipsis = if kept < name.len() { "…" } else { "" };
    format!("{}{ellipsis}", &name[..kept])
}

/// How many of these samples are not idle.
pub fn busy_count(selection: &Selection<'_>, samples: &[Sample]) -> f64 {
    let runs = samples.split(|sample| selection.work(sample) == 0.0);
    let rows = || runs.map(|busy| selection.event.count(busy)).sum();
    selection
        .samples_taken(samples)
        .map_or_else(rows, f64::round)
}

fn own_shares(selection: &Selection<'_>, function_of: &[FunctionId], functions: usize) -> Vec<f64> {
    let mut shares = vec![0.0; functions];
    let mut all_work = f64::MIN_POSITIVE;
    for sample in selection.whole() {
        all_work += selection.work(sample);
        if sample.stack != ROOT {
            let frame = selection.recording.stacks.frame(sample.stack);
            shares[function_of[frame as usize] as usize] += selection.work(sample);
        }
    }
    shares.iter().map(|work| work / all_work).collect()
}
