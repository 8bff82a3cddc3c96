//! V8's `.cpuprofile`, from Node, Deno, Bun and Chrome, old and new.

use foldhash::{HashMap, HashSet};
use serde::Deserialize;

use super::{Converted, Document, non_empty};
use crate::common::units;
use crate::error::Result;
use crate::input::Context;
use crate::input::source::Source;
use crate::recording::{FrameId, FrameKind, Measure, ROOT, Recording, Sample, StackId};

const NANOS_PER_MICRO: f64 = 1e3;
const MICROS_PER_SECOND: f64 = 1e6;
/// Deltas can be negative, also the first, so times are counted from well after zero.
const TIME_OFFSET: i64 = 1 << 40;
/// The profile, and in it the arrays of nodes and samples.
const WHOLE_BELOW: usize = 2;
/// The module of code without a script: built-ins, the collector and regular expressions.
const ENGINE: &str = "v8";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Profile {
    pub nodes: Vec<Node>,
    /// The old layout: one nested tree, `timestamps` in microseconds, and the other times in seconds.
    head: Option<OldNode>,
    timestamps: Vec<f64>,
    pub start_time: f64,
    end_time: f64,
    pub samples: Vec<i64>,
    pub time_deltas: Vec<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Node {
    id: i64,
    call_frame: CallFrame,
    #[serde(default)]
    children: Vec<i64>,
    parent: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CallFrame {
    function_name: Option<String>,
    url: Option<String>,
    /// From zero.
    line_number: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct OldNode {
    id: i64,
    function_name: Option<String>,
    url: Option<String>,
    /// From one.
    line_number: Option<i64>,
    children: Vec<OldNode>,
}

pub fn read(source: &mut Source<'_>, _: &mut Context<'_>) -> Result<Recording> {
    /// The inspector's `Profiler.stop` wraps the profile, and people save that too.
    #[derive(Deserialize)]
    struct Wrapped {
        profile: Profile,
    }
    let document = Document::read(source, |opening| {
        WHOLE_BELOW + usize::from(opening.is_wrapped)
    })?;
    let convert = |profile: Profile| {
        let mut recording = Recording::new();
        let thread = recording.thread("", 0);
        profile.add_to(&mut recording, thread)?;
        Ok(recording)
    };
    if document.is_wrapped {
        document.convert(source, |wrapped: Wrapped| convert(wrapped.profile))
    } else {
        document.convert(source, convert)
    }
}

impl CallFrame {
    fn intern(&self, recording: &mut Recording) -> Option<FrameId> {
        let name = non_empty(self.function_name.as_deref()).unwrap_or("(anonymous)");
        match (name, self.url.as_deref().unwrap_or_default()) {
            ("(root)", "") => None,
            ("(idle)", "") => Some(recording.frames.intern(name, FrameKind::Idle)),
            (_, "") => Some(recording.frames.intern_in(name, FrameKind::Native, ENGINE)),
            (_, url) => {
                let line = self.line_number.unwrap_or(0).max(0).saturating_add(1);
                let name = format!("{name} {url}:{line}");
                Some(recording.frames.intern(&name, FrameKind::Jit))
            }
        }
    }
}

/// A node whose callees have no stacks yet.
struct Caller {
    /// `None` above the roots.
    id: Option<i64>,
    stack: StackId,
    depth: usize,
}

impl Profile {
    /// Rewrites the old layout as the new.
    fn modernise(&mut self) {
        if let Some(head) = self.head.take() {
            self.flatten(head);
            self.derive_deltas();
        }
    }

    fn flatten(&mut self, head: OldNode) {
        let mut pending = vec![(head, None)];
        while let Some((old, parent)) = pending.pop() {
            let call_frame = CallFrame {
                function_name: old.function_name,
                url: old.url,
                line_number: old.line_number.map(|line| line.saturating_sub(1)),
            };
            self.nodes.push(Node {
                id: old.id,
                call_frame,
                children: Vec::new(),
                parent,
            });
            for child in old.children {
                pending.push((child, Some(old.id)));
            }
        }
    }

    fn derive_deltas(&mut self) {
        if self.timestamps.is_empty() {
            let micros = (self.end_time - self.start_time) * MICROS_PER_SECOND;
            let even_step = micros / self.samples.len() as f64;
            self.time_deltas = vec![even_step; self.samples.len()];
            self.start_time *= MICROS_PER_SECOND;
            return;
        }
        self.start_time = 0.0;
        self.time_deltas.clear();
        let mut last = 0.0;
        for &time in &self.timestamps {
            self.time_deltas.push(time - last);
            last = time;
        }
    }

    /// A node may name its parent, or its children, which wins.
    fn nodes_by_parent(&self) -> HashMap<Option<i64>, Vec<&Node>> {
        let mut parents: HashMap<i64, i64> = self
            .nodes
            .iter()
            .filter_map(|node| Some((node.id, node.parent?)))
            .collect();
        for node in &self.nodes {
            for &child in &node.children {
                parents.insert(child, node.id);
            }
        }
        let mut children: HashMap<Option<i64>, Vec<&Node>> = HashMap::default();
        for node in &self.nodes {
            let parent = parents.get(&node.id).copied();
            children.entry(parent).or_default().push(node);
        }
        children
    }

    /// Each node that can be reached from a root. Cycles cannot.
    fn stacks(&self, recording: &mut Recording) -> Converted<HashMap<i64, StackId>> {
        let mut pending = vec![Caller {
            id: None,
            stack: ROOT,
            depth: 0,
        }];
        // A trace whose buffer overflowed lacks the chunks with some nodes' callers.
        let ids: HashSet<i64> = self.nodes.iter().map(|node| node.id).collect();
        for node in &self.nodes {
            if node.parent.is_some_and(|parent| !ids.contains(&parent)) {
                let mark = recording.lost_root_mark();
                pending.push(Caller {
                    id: node.parent,
                    stack: recording.stack(&[mark])?,
                    depth: 1,
                });
            }
        }
        let mut children = self.nodes_by_parent();
        let mut stacks = HashMap::default();
        while let Some(caller) = pending.pop() {
            for node in children.remove(&caller.id).unwrap_or_default() {
                let mut callee = Caller {
                    id: Some(node.id),
                    ..caller
                };
                if let Some(frame) = node.call_frame.intern(recording) {
                    callee.stack = recording.callee(caller.stack, caller.depth, frame)?;
                    callee.depth += 1;
                }
                stacks.insert(node.id, callee.stack);
                pending.push(callee);
            }
        }
        Ok(stacks)
    }

    pub fn add_to(mut self, recording: &mut Recording, thread: u32) -> Converted<()> {
        self.modernise();
        if self.time_deltas.is_empty() && !self.samples.is_empty() {
            return Err("its samples have no timeDeltas".into());
        }
        if self.nodes.is_empty() && !self.samples.is_empty() {
            return Err("it has samples but no nodes".into());
        }
        let stacks = self.stacks(recording)?;
        let event = recording.event("cpu", Measure::Period);
        let origin = ((self.start_time * NANOS_PER_MICRO) as i64).saturating_add(TIME_OFFSET);
        let mut elapsed = 0.0;
        for (id, delta) in self.samples.iter().zip(&self.time_deltas) {
            elapsed += delta;
            let stack = match stacks.get(id) {
                Some(&stack) => stack,
                None => unknown_stack(recording),
            };
            let nanos = (elapsed * NANOS_PER_MICRO).round() as i64;
            let sample = Sample {
                time: origin.saturating_add(nanos).max(0) as u64,
                value: delta.max(0.0),
                stack,
                thread,
            };
            recording.push(event, sample)?;
        }
        let untimed = self.samples.len().saturating_sub(self.time_deltas.len());
        if untimed > 0 {
            let samples = units::counted(untimed as f64, "sample");
            recording.warn(format!("skipped {samples} without a time"));
        }
        Ok(())
    }
}

fn unknown_stack(recording: &mut Recording) -> StackId {
    let warning = "some samples refer to nodes that the file lacks, and are shown as [unknown]";
    recording.warn(warning.into());
    let unknown = recording.frames.intern("[unknown]", FrameKind::Native);
    recording.stacks.child(ROOT, unknown)
}
