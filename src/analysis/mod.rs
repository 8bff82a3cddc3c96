//! Turns a `Selection` of samples into a `Profile`: one call tree for the whole clip, and findings.
//!
//! `functions` maps frames to functions and decides which are the user's own. `calls` merges the
//! stacks into a tree of functions, while `findings` searches a `census` of the samples: `segments`
//! cuts the time, and `path` names the cost. `timeline` says how that is shown. `graph` then has
//! `outline` or `tree` fold and order the calls into the nodes that are drawn, with a box for each function that a
//! finding names. Later stages use `windows` to weigh the nodes in each slice of time, `blend` to
//! interpolate, and `layout` to place boxes.
//!
//! Work is the weight of samples that are not idle, a share is a fraction of the work, and load is
//! work per second. A function's inclusive work counts its callees, and its self work does not.

pub mod advice;
mod blend;
mod calls;
mod census;
pub mod chart;
mod code;
mod conduits;
mod evidence;
pub mod findings;
mod functions;
mod graph;
pub mod layout;
mod marks;
mod outline;
pub mod path;
mod route;
mod segments;
mod threads;
pub mod timeline;
mod tree;
pub mod windows;

pub use self::blend::{Widths, widths_at};
use self::calls::Calls;
use self::census::Census;
use self::code::Code;
use self::evidence::Evidence;
pub use self::findings::{Cause, Change, Findings, Verdict};
use self::functions::Functions;
pub use self::functions::{Function, FunctionId, Highlighted};
use self::graph::{Merged, Shown};
use self::marks::{inclusive_shares, outermost_matches};
use self::route::Route;
use self::timeline::Timeline;
pub use self::tree::{Node, NodeId};
use crate::error::Result;
pub use crate::recording::names::{Activity, Duty, Origin};
pub use crate::recording::pattern::member_of;
use crate::recording::versions::Versions;
use crate::recording::{FrameKind, Measure, ROOT, Sample, Selection, StackId, select_baseline};
use crate::settings::Analysis;

/// The part of the analysis that does not depend on how time is cut into windows.
pub struct Profile {
    pub functions: Vec<Function>,
    pub nodes: Vec<Node>,
    pub calls: Calls,
    /// The node of each of the recording's stacks.
    node_of: Vec<NodeId>,
    /// The function of each of the recording's frames.
    function_of: Vec<FunctionId>,
    /// For each of its stacks, its activity, or `None` if it is the program's.
    activities: Vec<Option<Activity>>,
    pub findings: Findings,
    pub timeline: Timeline,
    pub measure: Measure,
    /// The measure in words, as it follows "60% of".
    pub noun: String,

    /// For each of the user's highlights, the functions with work that it matches, the busiest first.
    pub highlighted: Vec<Highlighted>,
    /// Each node's inclusive share of the `--diff` recording. Empty without one.
    pub baseline: Vec<f64>,
    /// Each function's share of the work, without its callees.
    pub own_shares: Vec<f64>,
    /// Nodes that `--search` finds and whose callers it does not, so that no sample counts twice.
    is_outermost_match: Vec<bool>,
    pub warnings: Vec<String>,
}

/// The findings, and how they are shown, as far as the settings ask for either.
fn examine(
    evidence: Evidence<'_>,
    highlighted: &[Highlighted],
    settings: &Analysis,
) -> Result<(Findings, Timeline)> {
    if !settings.needs_findings && !settings.shows_findings {
        return Ok((Findings::NotAsked, Timeline::default()));
    }
    let census = Census::new(evidence, evidence.selection.whole());
    let findings = match settings.needs_findings {
        true => Findings::new(evidence, &census),
        false => Findings::NotAsked,
    };
    if !settings.shows_findings {
        return Ok((findings, Timeline::default()));
    }
    let captioned = findings.captioned();
    let is_users = |text: &str| !marks::is_automatic(text, &captioned, evidence.code.functions);
    let highlights = highlighted.iter().zip(&settings.highlights);
    let users: Vec<&Vec<FunctionId>> = highlights
        .filter(|(_, highlight)| !highlight.is_step && is_users(&highlight.pattern))
        .map(|(found, _)| &found.matches)
        .collect();
    let pointed_at = marks::pointed_at(&users, evidence.code, evidence.selection);
    let timeline = Timeline::new(
        evidence,
        &census,
        &findings,
        pointed_at,
        settings.colors_rivals,
    )?;
    Ok((findings, timeline))
}

impl Profile {
    pub fn new(selection: &Selection<'_>, settings: &Analysis) -> Result<Self> {
        let select = |other| select_baseline(other, selection, &settings.samples);
        let baseline = settings.baseline.as_deref().map(select).transpose()?;
        let baseline = baseline.as_ref();
        let mut functions = Functions::new(selection, baseline, settings)?;
        let (merged, examined) = rayon::join(
            || Merged::new(selection, baseline, &functions, settings),
            || {
                examine(
                    functions.evidence(selection),
                    &functions.highlighted,
                    settings,
                )
            },
        );
        let (mut merged, (findings, timeline)) = (merged?, examined?);
        functions.warnings.append(&mut merged.warnings);

        // A fire must be the same picture, whether or not a report asks for its findings.
        let shown = match settings.shows_findings || findings.comparison().is_some() {
            true => Shown {
                named: findings.named(&functions.list),
                captioned: findings.captioned(),
                saved: findings.captioned(),
                path: match settings.outlines || settings.raw {
                    true => findings.path(),
                    false => Vec::new(),
                },
            },
            false => Shown {
                saved: findings.captioned(),
                ..Shown::default()
            },
        };
        let pinned = merged.pin(&mut functions, &shown, &timeline.phases, settings);
        let mut graph = match settings.outlines {
            true => merged.outline(selection, &mut functions, &shown, &pinned, settings),
            false => merged.tidy(&functions.list, &pinned, settings),
        };
        graph.mark(
            functions.evidence(selection),
            &shown,
            &timeline.phases,
            settings,
        );

        let shares_in = |other| inclusive_shares(&graph.nodes, other, &graph.node_of_baseline);
        Ok(Self {
            baseline: baseline.map(shares_in).unwrap_or_default(),
            is_outermost_match: outermost_matches(&graph.nodes, &functions.list),
            own_shares: own_shares(selection, &functions.of_frame, functions.list.len()),
            measure: selection.measure(),
            noun: selection.noun(),
            findings,
            timeline,
            nodes: graph.nodes,
            calls: graph.calls,
            node_of: graph.node_of,
            functions: functions.list,
            function_of: functions.of_frame,
            activities: functions.activities,
            highlighted: functions.highlighted,
            warnings: functions.warnings,
        })
    }

    /// `None` unless this is a comparison.
    pub fn versions(&self) -> Option<&Versions> {
        Some(&self.findings.comparison()?.versions)
    }

    fn evidence<'a>(&'a self, selection: &'a Selection<'a>) -> Evidence<'a> {
        let code = Code {
            stacks: &selection.recording.stacks,
            function_of: &self.function_of,
            functions: &self.functions,
        };
        Evidence {
            selection,
            code,
            activities: &self.activities,
        }
    }

    /// The share of the work in `samples` whose stacks contain any of `functions`.
    pub fn share_of(
        &self,
        functions: &[FunctionId],
        selection: &Selection<'_>,
        samples: &[Sample],
    ) -> f64 {
        let evidence = self.evidence(selection);
        let has = match functions {
            &[only] => evidence.having(only),
            _ => evidence.code.having_any(functions),
        };
        evidence.share_where(samples, |stack| has[stack])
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

    /// The outermost boxes of the route's last functions, each beneath one of those before.
    pub fn boxes_at_end_of(&self, route: &[&[FunctionId]]) -> Vec<NodeId> {
        Route(route.to_vec()).ends(tree::links(&self.nodes))
    }

    /// The share of the work in `samples` that lies in these boxes, none of which is inside another.
    pub fn share_in(&self, boxes: &[NodeId], selection: &Selection<'_>, samples: &[Sample]) -> f64 {
        let mut is_inside = vec![false; self.nodes.len()];
        boxes.iter().for_each(|&id| is_inside[id as usize] = true);
        for (id, node) in self.nodes.iter().enumerate() {
            is_inside[id] |= is_inside[node.parent as usize];
        }
        self.evidence(selection)
            .share_where(samples, |stack| is_inside[self.node_of[stack] as usize])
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
        let mut shares: Vec<(&Function, f64)> = Vec::new();
        // A closure has the label of the function that it is in, and a list would show that name twice.
        let mut places = foldhash::HashMap::default();
        for (function, &share) in self.functions.iter().zip(&self.own_shares) {
            if share > 0.0 && function.kind != FrameKind::Thread {
                let place = *places
                    .entry((&function.label, function.group))
                    .or_insert(shares.len());
                match shares.get_mut(place) {
                    Some((_, sum)) => *sum += share,
                    None => shares.push((function, share)),
                }
            }
        }
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        shares.truncate(count);
        shares
    }
}

/// Keeps a name from pushing a sentence's figures out of the picture. It loses its class, and then its end.
fn shortened(name: &str) -> String {
    const LONGEST_BYTES: usize = 48;
    let is_enough = |member: &&str| name.len() > LONGEST_BYTES && !path::has_vague_name(member);
    let name = Some(member_of(name)).filter(is_enough).unwrap_or(name);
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
