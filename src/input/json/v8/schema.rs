//! A V8 profile, or any piece of one, as it is written.

use serde::Deserialize;

use crate::input::json::non_empty;
use crate::recording::{FrameId, FrameKind, Frames};

/// The module of code without a script: built-ins, the collector and regular expressions.
const ENGINE: &str = "v8";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Profile {
    pub(super) nodes: Vec<Node>,
    /// The old layout: one nested tree, `timestamps` in microseconds, and the other times in seconds.
    pub(super) head: Option<OldNode>,
    pub(super) timestamps: Vec<f64>,
    pub start_time: Option<f64>,
    pub(super) end_time: Option<f64>,
    pub samples: Vec<i64>,
    pub time_deltas: Vec<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Node {
    pub id: i64,
    pub call_frame: CallFrame,
    #[serde(default)]
    pub children: Vec<i64>,
    pub parent: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct CallFrame {
    function_name: Option<String>,
    url: Option<String>,
    /// From zero, as is the column.
    line_number: Option<i64>,
    column_number: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct OldNode {
    id: i64,
    function_name: Option<String>,
    url: Option<String>,
    /// From one.
    line_number: Option<i64>,
    children: Vec<OldNode>,
}

impl CallFrame {
    /// `None` for the root, which is no frame.
    pub fn intern(&self, frames: &mut Frames) -> Option<FrameId> {
        let name = non_empty(self.function_name.as_deref()).unwrap_or("(anonymous)");
        match (name, self.url.as_deref().unwrap_or_default()) {
            ("(root)", "") => None,
            ("(idle)", "") => Some(frames.intern(name, FrameKind::Idle)),
            (_, "") => Some(frames.intern_in(name, FrameKind::Native, ENGINE)),
            (_, url) => {
                let line = self.line_number.unwrap_or(0).max(0).saturating_add(1);
                let column = self
                    .column_number
                    .and_then(|column| column.saturating_add(1).try_into().ok());
                Some(frames.intern_at(
                    &format!("{name} {url}:{line}"),
                    FrameKind::Jit,
                    column.unwrap_or(0),
                ))
            }
        }
    }
}

impl OldNode {
    /// It and all below it, in the new layout.
    pub fn flatten(self) -> Vec<Node> {
        let mut nodes = Vec::new();
        let mut pending = vec![(self, None)];
        while let Some((old, parent)) = pending.pop() {
            let call_frame = CallFrame {
                function_name: old.function_name,
                url: old.url,
                line_number: old.line_number.map(|line| line.saturating_sub(1)),
                column_number: None,
            };
            nodes.push(Node {
                id: old.id,
                call_frame,
                children: Vec::new(),
                parent,
            });
            for child in old.children {
                pending.push((child, Some(old.id)));
            }
        }
        nodes
    }
}
