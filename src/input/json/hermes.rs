//! The `samples` and `stackFrames` of the trace event format, in which Hermes saves its profiles.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::Value;

use super::{Converted, Number};
use crate::recording::{
    FrameId, FrameKind, Frames, Meaning, MeasureName, NANOS_A_MICRO, ROOT, Recording, Sample,
    StackId, Unit,
};

/// The outermost frame of every stack. A sample with no other found JavaScript idle.
const ROOT_FRAME: &str = "[root]";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StackFrame {
    #[serde(default)]
    name: String,
    parent: Option<Value>,
    /// The line on which the function is defined.
    #[serde(default)]
    func_line: Number,
}

#[derive(Deserialize)]
pub struct StackSample {
    #[serde(default)]
    ts: Number,
    #[serde(default)]
    tid: Value,
    #[serde(default)]
    weight: Number,
    /// The id of the innermost frame.
    #[serde(default)]
    sf: Value,
}

#[derive(Default)]
pub struct Sampled {
    pub samples: Vec<StackSample>,
    pub frames: HashMap<String, StackFrame>,
}

/// An id is written as a number in one place and as a string in another.
fn id_text(id: &Value) -> String {
    id.as_str().map_or_else(|| id.to_string(), str::to_owned)
}

impl StackFrame {
    /// Hermes writes `name(file:line:column)`, where the line is the one that was running.
    fn intern(&self, frames: &mut Frames) -> FrameId {
        let located = self
            .name
            .strip_suffix(')')
            .and_then(|rest| rest.split_once('('));
        let (name, place) = located.unwrap_or((&self.name, ""));
        let name = if name.is_empty() { "(anonymous)" } else { name };
        let file = place.rsplitn(3, ':').nth(2);
        match file.zip(self.func_line.index()) {
            Some((file, line)) => frames.intern(&format!("{name} {file}:{line}"), FrameKind::Jit),
            None => frames.intern(name, FrameKind::Jit),
        }
    }
}

impl Sampled {
    /// `thread_names` is by thread id, as the JSON has it.
    pub fn finish(self, thread_names: &BTreeMap<String, String>) -> Converted {
        let mut recording = Recording::new();

        let event = recording.event("cpu", || Meaning::new(MeasureName::Wall, Unit::Ticks));
        let mut stacks: HashMap<String, (StackId, usize)> = HashMap::default();
        let mut threads: HashMap<String, u32> = HashMap::default();
        for sample in &self.samples {
            let micros = sample.ts.0.ok_or("a sample has no time")?;
            let stack = match self.stack_of(id_text(&sample.sf), &mut stacks, &mut recording)? {
                ROOT => recording.idle_in(ROOT),
                stack => stack,
            };
            let thread = *threads
                .entry(sample.tid.to_string())
                .or_insert_with_key(|tid| {
                    let name = thread_names.get(tid).map_or("", String::as_str);
                    recording.thread(name, recording.threads.len() as i64 + 1)
                });
            let sample = Sample {
                time: (micros * NANOS_A_MICRO as f64) as u64,
                value: sample.weight.0.unwrap_or(1.0),
                stack,
                thread,
            };
            recording.push(event, sample)?;
        }
        Ok(recording)
    }

    /// `known` has the stack and the depth of each frame that was resolved before.
    fn stack_of(
        &self,
        innermost: String,
        known: &mut HashMap<String, (StackId, usize)>,
        recording: &mut Recording,
    ) -> Converted<StackId> {
        let mut unresolved = Vec::new();
        let mut next = Some(innermost);
        while let Some(id) = next.take_if(|id| !known.contains_key(id)) {
            let frame = self
                .frames
                .get(&id)
                .ok_or("a stack has a frame that it lacks")?;
            if unresolved.len() > self.frames.len() {
                return Err("a frame is its own caller".into());
            }
            next = frame.parent.as_ref().map(id_text);
            unresolved.push((id, frame));
        }
        let (mut stack, mut depth) = next.map_or((ROOT, 0), |id| known[&id]);
        for (id, frame) in unresolved.into_iter().rev() {
            if frame.name != ROOT_FRAME {
                let frame = frame.intern(&mut recording.frames);
                stack = recording.callee(stack, depth, frame)?;
                depth += 1;
            }
            known.insert(id, (stack, depth));
        }
        Ok(stack)
    }
}
