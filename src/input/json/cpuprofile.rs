//! V8's `.cpuprofile`, from Node, Deno, Bun and Chrome, old and new.

use foldhash::{HashMap, HashSet};
use serde::Deserialize;

use super::{Converted, Document, has_key};
use crate::error::Result;
use crate::input::Context;
use crate::input::source::Source;
use crate::recording::{FrameId, FrameKind, Measure, ROOT, Recording, Sample, StackId};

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

pub fn detect(head: &[u8]) -> bool {
    has_key(head, "callFrame")
        || (has_key(head, "head") && has_key(head, "functionName"))
        || (has_key(head, "timeDeltas") && !has_key(head, "meta"))
}

pub fn read(source: &mut Source<'_>, _: &mut Context<'_>) -> Result<Recording> {
    /// The inspector's `Profiler.stop` wraps the profile, and people save that too.
    #[derive(Deserialize)]
    struct Wrapped {
        profile: Profile,
    }
    let is_wrapped = has_key(&source.head()[..source.head().len().min(40)], "profile");
    let document = Document::read(source, |_| 2 + usize::from(is_wrapped))?;
    let convert = |profile: Profile| {
        let mut recording = Recording::new();
        let thread = recording.thread("", 0);
        profile.add_to(&mut recording, thread)?;
        Ok(recording)
    };
    if is_wrapped {
        document.convert(source, |wrapped: Wrapped| convert(wrapped.profile))
    } else {
        document.convert(source, convert)
    }
}

impl CallFrame {
    fn intern(&self, recording: &mut Recording) -> Option<FrameId> {
        let name = self
            .function_name
            .as_deref()
            .filter(|name| !name.is_empty())
            .unwrap_or("(anonymous)");
        match (name, self.url.as_deref().unwrap_or_default()) {
            ("(root)", "") => None,
            ("(idle)", "") => Some(recording.frames.intern(name, FrameKind::Idle)),
            (_, "") => Some(recording.frames.intern(name, FrameKind::Native)),
            (_, url) => {
                let line = self.line_number.unwrap_or(0).max(0).saturating_add(1);
                Some(
                    recording
                        .frames
                        .intern(&format!("{name} {url}:{line}"), FrameKind::Jit),
                )
            }
        }
    }
}

impl Profile {
    /// Rewrites the old layout as the new.
    fn modernise(&mut self) {
        let mut pending: Vec<(OldNode, Option<i64>)> = self
            .head
            .take()
            .map(|head| (head, None))
            .into_iter()
            .collect();
        if pending.is_empty() {
            return;
        }
        while let Some((
            OldNode {
                id,
                function_name,
                url,
                line_number,
                children,
            },
            parent,
        )) = pending.pop()
        {
            let call_frame = CallFrame {
                function_name,
                url,
                line_number: line_number.map(|line| line.saturating_sub(1)),
            };
            self.nodes.push(Node {
                id,
                call_frame,
                children: Vec::new(),
                parent,
            });
            pending.extend(children.into_iter().map(|child| (child, Some(id))));
        }
        let even_step = (self.end_time - self.start_time) * 1e6 / self.samples.len() as f64;
        self.time_deltas = self
            .timestamps
            .iter()
            .scan(0.0, |last, &time| {
                Some(time - std::mem::replace(last, time))
            })
            .collect();
        self.time_deltas.resize(
            if self.timestamps.is_empty() {
                self.samples.len()
            } else {
                self.timestamps.len()
            },
            even_step,
        );
        self.start_time = if self.timestamps.is_empty() {
            self.start_time * 1e6
        } else {
            0.0
        };
    }

    /// Each node that can be reached from a root. Cycles cannot.
    fn stacks(&self, recording: &mut Recording) -> Converted<HashMap<i64, StackId>> {
        let mut parents: HashMap<i64, i64> = self
            .nodes
            .iter()
            .filter_map(|node| Some((node.id, node.parent?)))
            .collect();
        parents.extend(
            self.nodes
                .iter()
                .flat_map(|node| node.children.iter().map(|&child| (child, node.id))),
        );
        let mut children: HashMap<Option<i64>, Vec<&Node>> = HashMap::default();
        self.nodes.iter().for_each(|node| {
            children
                .entry(parents.get(&node.id).copied())
                .or_default()
                .push(node)
        });
        let mut stacks = HashMap::default();
        let mut pending = vec![(None, ROOT, 0)];
        // A trace whose buffer overflowed lacks the chunks with some nodes' callers.
        let ids: HashSet<i64> = self.nodes.iter().map(|node| node.id).collect();
        for missing in self
            .nodes
            .iter()
            .filter_map(|node| node.parent)
            .filter(|parent| !ids.contains(parent))
        {
            let mark = recording.lost_root_mark();
            pending.push((Some(missing), recording.stack(&[mark])?, 1));
        }
        while let Some((caller_id, caller, depth)) = pending.pop() {
            for node in children.remove(&caller_id).unwrap_or_default() {
                let (stack, depth) = match node.call_frame.intern(recording) {
                    Some(frame) => (recording.callee(caller, depth, frame)?, depth + 1),
                    None => (caller, depth),
                };
                stacks.insert(node.id, stack);
                pending.push((Some(node.id), stack, depth));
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
        let (stacks, event) = (
            self.stacks(recording)?,
            recording.event("cpu", Measure::Period),
        );
        // Deltas can be negative, also the first, so times are counted from well after zero.
        let (origin, mut elapsed) = (
            ((self.start_time * 1e3) as i64).saturating_add(1 << 40),
            0.0,
        );
        for (id, delta) in self.samples.iter().zip(&self.time_deltas) {
            elapsed += delta;
            let stack = stacks.get(id).copied().unwrap_or_else(|| {
                recording.warn(
                    "some samples refer to nodes that the file lacks, and are shown as [unknown]"
                        .into(),
                );
                let unknown = recording.frames.intern("[unknown]", FrameKind::Native);
                recording.stacks.child(ROOT, unknown)
            });
            let time = origin.saturating_add((elapsed * 1e3).round() as i64).max(0) as u64;
            recording.push(
                event,
                Sample {
                    time,
                    value: delta.max(0.0),
                    stack,
                    thread,
                },
            )?;
        }
        if let untimed @ 1.. = self.samples.len().saturating_sub(self.time_deltas.len()) {
            recording.warn(format!(
                "skipped {} without a time",
                crate::common::units::counted(untimed as f64, "sample")
            ));
        }
        Ok(())
    }
}
