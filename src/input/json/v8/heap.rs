//! V8's `.heapprofile`: a call tree with the sampled bytes that are still in use. It has no time.

use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::schema::CallFrame;
use crate::error::Result;
use crate::input::Context;
use crate::input::json::Converted;
use crate::input::json::document::Document;
use crate::input::snapshots::Snapshots;
use crate::input::source::Source;
use crate::recording::{Evidence, Meaning, MeasureName, ROOT, Recording, Shape, Unit};

/// Named as in Go's heap profiles.
const EVENT: &str = "inuse_space";
/// The tree is one value of the profile, and is of no use unless it is whole.
const WHOLE_BELOW: usize = 1;

#[derive(Deserialize)]
struct Profile {
    head: Node,
    /// Only counted: DevTools also draws the tree's sizes alone.
    #[serde(default)]
    samples: Vec<IgnoredAny>,
}

#[derive(Deserialize)]
struct Wrapped {
    profile: Profile,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Node {
    call_frame: CallFrame,
    self_size: f64,
    #[serde(default)]
    children: Vec<Node>,
}

pub fn read(source: &mut Source<'_>, context: &mut Context<'_>) -> Result<Recording> {
    context
        .processes
        .push(isolate_of(&source.name).unwrap_or_default());
    let document = Document::read(source, |opening| {
        WHOLE_BELOW + usize::from(opening.is_wrapped)
    })?;
    if document.opening.is_wrapped {
        document.convert(source, |wrapped: Wrapped| convert(wrapped.profile))
    } else {
        document.convert(source, convert)
    }
}

/// The process and thread in Node's name for a file: `Heap.DATE.TIME.PID.TID.N.heapprofile`.
fn isolate_of(path: &Path) -> Option<String> {
    match Vec::from_iter(path.file_name()?.to_str()?.split('.'))[..] {
        ["Heap", _, _, process, thread, _, _, ..] => Some(format!("{process}.{thread}")),
        _ => None,
    }
}

fn convert(profile: Profile) -> Converted {
    let mut snapshot = Snapshots::default();
    let thread = snapshot.recording.thread("", 0);
    let event = snapshot.recording.event(EVENT, || {
        Meaning::new(MeasureName::Live, Unit::Bytes)
            .in_totals(Evidence::Unknown)
            .with_shape(Shape::Level)
    });
    let mut pending = vec![(profile.head, ROOT, 0)];
    while let Some((node, mut stack, mut depth)) = pending.pop() {
        if let Some(frame) = node.call_frame.intern(&mut snapshot.recording.frames) {
            stack = snapshot.recording.callee(stack, depth, frame)?;
            depth += 1;
        }
        snapshot.add(event, thread, stack, node.self_size)?;
        pending.extend(node.children.into_iter().map(|child| (child, stack, depth)));
    }
    let event = &mut snapshot.recording.events[event];
    if !profile.samples.is_empty() {
        let bytes: f64 = event.samples.iter().map(|sample| sample.value).sum();
        let worth = (bytes / profile.samples.len() as f64).max(1.0);
        event.meaning.evidence = Evidence::Sampled { worth };
    }
    Ok(snapshot.recording)
}
