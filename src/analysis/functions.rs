//! The distinct functions of a clip, and which frames are which.

use foldhash::HashMap;
use rayon::prelude::*;
use regex::Regex;

use super::names;
use crate::recording::{FrameKind, Recording};

pub type FunctionId = u32;

/// The root of every graph.
pub const ALL: FunctionId = 0;

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub label: String,
    pub kind: FrameKind,
    /// Glue or a missing symbol: never the name of a folded row or a caption if there is a better one.
    pub opaque: bool,
    /// `--search` finds it.
    pub matched: bool,
}

impl Function {
    /// Higher for code that is likelier to be the user's own.
    pub fn layer(&self) -> u8 {
        match self.kind {
            FrameKind::Jit
                if !self.name.contains(" node:") && !self.name.starts_with("RegExp:") =>
            {
                3
            }
            FrameKind::Native | FrameKind::Jit => 2,
            FrameKind::Kernel => 1,
            FrameKind::Thread | FrameKind::LostRoot | FrameKind::Idle => 0,
        }
    }
}

pub struct Functions {
    pub list: Vec<Function>,
    index: HashMap<(String, FrameKind), FunctionId>,
}

impl Functions {
    pub fn new() -> Self {
        let all = Function {
            name: "all".into(),
            label: "all".into(),
            kind: FrameKind::Thread,
            opaque: true,
            matched: false,
        };
        Self {
            list: vec![all],
            index: HashMap::default(),
        }
    }

    /// The function of each of the recording's frames.
    pub fn add(
        &mut self,
        recording: &Recording,
        raw: bool,
        search: Option<&Regex>,
    ) -> Vec<FunctionId> {
        let frames = &recording.frames;
        let pools = if raw {
            HashMap::default()
        } else {
            thread_pools(recording)
        };
        let describe = |id| {
            let (symbol, kind) = (frames.name(id), frames.kind(id));
            let name = match kind {
                FrameKind::Thread if pools.get(pool_name(symbol)).is_some_and(|&size| size > 1) => {
                    format!("{}*", pool_name(symbol))
                }
                FrameKind::Native | FrameKind::Kernel | FrameKind::Jit if !raw => {
                    names::identity(symbol).into_owned()
                }
                _ => symbol.to_owned(),
            };
            let label = if raw {
                name.clone()
            } else {
                names::label(&name, kind)
            };
            let found = |regex: &Regex| regex.is_match(symbol) || regex.is_match(&label);
            Function {
                opaque: names::is_opaque(&label),
                matched: search.is_some_and(found),
                name,
                label,
                kind,
            }
        };
        let described: Vec<Function> = frames
            .ids()
            .into_par_iter()
            .with_min_len(256)
            .map(describe)
            .collect();
        described
            .into_iter()
            .map(|function| self.intern(function))
            .collect()
    }

    /// As `add`, for a recording to compare with. It may be in another format, which tells kinds of frames apart
    /// differently, so a frame that `recording` also has is that function whatever its kind.
    pub fn add_baseline(
        &mut self,
        baseline: &Recording,
        recording: &Recording,
        function_of: &[FunctionId],
        raw: bool,
    ) -> Vec<FunctionId> {
        let folded = |recording: &Recording, id| recording.frames.name(id).replace(';', ":");
        let known: HashMap<String, FunctionId> = recording
            .frames
            .ids()
            .map(|id| folded(recording, id))
            .zip(function_of.iter().copied())
            .collect();
        let own = self.add(baseline, raw, None);
        baseline
            .frames
            .ids()
            .zip(own)
            .map(|(id, own)| known.get(&folded(baseline, id)).copied().unwrap_or(own))
            .collect()
    }

    fn intern(&mut self, function: Function) -> FunctionId {
        let matched = function.matched;
        let id = *self
            .index
            .entry((function.name.clone(), function.kind))
            .or_insert_with(|| {
                self.list.push(function);
                self.list.len() as FunctionId - 1
            });
        self.list[id as usize].matched |= matched;
        id
    }
}

/// `GC Thread#` for `GC Thread#3`.
fn pool_name(thread: &str) -> &str {
    Some(thread.trim_end_matches(|c: char| c.is_ascii_digit()))
        .filter(|stem| !stem.is_empty())
        .unwrap_or(thread)
}

/// How many thread names differ only in a final number.
fn thread_pools(recording: &Recording) -> HashMap<&str, usize> {
    let frames = &recording.frames;
    let mut sizes = HashMap::default();
    for id in frames
        .ids()
        .filter(|&id| frames.kind(id) == FrameKind::Thread)
    {
        *sizes.entry(pool_name(frames.name(id))).or_default() += 1;
    }
    sizes
}
