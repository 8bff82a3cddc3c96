//! V8's `.heapprofile`: a call tree with the sampled bytes that are still in use. It has no time.

use serde::Deserialize;

use super::schema::CallFrame;
use crate::error::Result;
use crate::input::Context;
use crate::input::json::Converted;
use crate::input::json::document::Document;
use crate::input::snapshots::Snapshots;
use crate::input::source::Source;
use crate::recording::{ROOT, Recording, Values};

/// Named as in Go's heap profiles.
const EVENT: (&str, Values) = ("inuse_space", Values::Amount);
/// The tree is one value of the profile, and is of no use unless it is whole.
const WHOLE_BELOW: usize = 1;

/// Its list of `samples` is not read: DevTools also draws the tree's sizes alone.
#[derive(Deserialize)]
struct Profile {
    head: Node,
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

pub fn read(source: &mut Source<'_>, _: &mut Context<'_>) -> Result<Recording> {
    let document = Document::read(source, |opening| {
        WHOLE_BELOW + usize::from(opening.is_wrapped)
    })?;
    if document.opening.is_wrapped {
        document.convert(source, |wrapped: Wrapped| convert(wrapped.profile))
    } else {
        document.convert(source, convert)
    }
}

fn convert(profile: Profile) -> Converted {
    let mut snapshot = Snapshots::default();
    let thread = snapshot.recording.thread("", 0);
    let mut pending = vec![(profile.head, ROOT, 0)];
    while let Some((node, mut stack, mut depth)) = pending.pop() {
        if let Some(frame) = node.call_frame.intern(&mut snapshot.recording.frames) {
            stack = snapshot.recording.callee(stack, depth, frame)?;
            depth += 1;
        }
        snapshot.add(EVENT, thread, stack, node.self_size)?;
        pending.extend(node.children.into_iter().map(|child| (child, stack, depth)));
    }
    Ok(snapshot.recording)
}
