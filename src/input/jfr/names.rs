//! Interns the threads, stacks and methods that a chunk's samples refer to, once each.

use foldhash::HashMap;

use super::cursor::Value;
use super::pools::{Key, Pools};
use crate::error::Result;
use crate::recording::{FrameId, FrameKind, Recording, StackId};

/// The id of "no stack", which is not the same as a missing one.
const NO_STACK: i64 = 0;

#[derive(PartialEq, Eq, Hash)]
struct FrameKey {
    method: Key,
    frame_type: Option<Key>,
}

pub struct Names<'p, 'a> {
    pools: &'p Pools<'a>,
    threads: HashMap<Option<Key>, u32>,
    states: HashMap<Key, Option<String>>,
    stacks: HashMap<Key, Option<StackId>>,
    methods: HashMap<FrameKey, Option<FrameId>>,
}

impl<'p, 'a> Names<'p, 'a> {
    pub fn new(pools: &'p Pools<'a>) -> Self {
        Self {
            pools,
            threads: HashMap::default(),
            states: HashMap::default(),
            stacks: HashMap::default(),
            methods: HashMap::default(),
        }
    }

    pub fn thread(&mut self, event: Value<'a>, recording: &mut Recording) -> u32 {
        let pools = self.pools;
        let key = pools
            .key(event, "sampledThread")
            .or_else(|| pools.key(event, "eventThread"));
        self.thread_of(key, recording)
    }

    /// The thread that had a monitor last before a waiting thread got it.
    pub fn previous_owner(&mut self, event: Value<'a>, recording: &mut Recording) -> Option<u32> {
        let key = self
            .pools
            .key(event, "previousOwner")
            .filter(|&key| self.pools.entry(key).is_some())?;
        Some(self.thread_of(Some(key), recording))
    }

    fn thread_of(&mut self, key: Option<Key>, recording: &mut Recording) -> u32 {
        let pools = self.pools;
        *self.threads.entry(key).or_insert_with(|| {
            let name = key.and_then(|key| thread_name(pools, key));
            recording.thread(&name.unwrap_or_default(), key.map_or(0, |key| key.id))
        })
    }

    /// The sampled thread's state, such as `STATE_RUNNABLE`.
    pub fn state(&mut self, event: Value<'a>) -> Option<&str> {
        let pools = self.pools;
        let state = self.states.entry(pools.key(event, "state")?);
        state
            .or_insert_with(|| pools.text(event, "state"))
            .as_deref()
    }

    pub fn stack(
        &mut self,
        event: Value<'a>,
        recording: &mut Recording,
    ) -> Result<Option<StackId>> {
        let Some(key) = self.pools.key(event, "stackTrace") else {
            return Ok(None);
        };
        if let Some(&known) = self.stacks.get(&key) {
            return Ok(known);
        }
        let frames = match self.pools.entry(key) {
            Some(trace) => self.frames(trace, recording),
            None if key.id == NO_STACK => Some(Vec::new()),
            None => None,
        };
        let stack = frames.map(|frames| recording.stack(&frames)).transpose()?;
        self.stacks.insert(key, stack);
        Ok(stack)
    }

    fn frames(&mut self, trace: Value<'a>, recording: &mut Recording) -> Option<Vec<FrameId>> {
        let pools = self.pools;
        let mut frames = Vec::new();
        if pools.integer(trace, "truncated").unwrap_or(0) != 0 {
            frames.push(recording.lost_root_mark());
        }
        for frame in pools.elements(trace, "frames")?.into_iter().rev() {
            let key = FrameKey {
                method: pools.key(frame, "method")?,
                frame_type: pools.key(frame, "type"),
            };
            let id = *self
                .methods
                .entry(key)
                .or_insert_with(|| method(pools, frame, recording));
            frames.push(id?);
        }
        Some(frames)
    }
}

fn thread_name(pools: &Pools<'_>, key: Key) -> Option<String> {
    let thread = pools.entry(key)?;
    let name = |field: &str| pools.text(thread, field).filter(|name| !name.is_empty());
    name("javaName").or_else(|| name("osName"))
}

fn method<'a>(pools: &Pools<'a>, frame: Value<'a>, recording: &mut Recording) -> Option<FrameId> {
    let method = pools.field(frame, "method")?;
    let name = pools.text(method, "name")?;
    let class = pools
        .field(method, "type")
        .and_then(|class| pools.text(class, "name"))
        .unwrap_or_default();
    let kind = match pools.text(frame, "type").as_deref() {
        Some("Kernel") => FrameKind::Kernel,
        Some("C++") => FrameKind::Native,
        // The JDK calls a JNI method native too; async-profiler puts a library in the place of its class.
        Some("Native") if !class.contains('/') => FrameKind::Native,
        _ => FrameKind::Jit,
    };
    let frames = &mut recording.frames;
    Some(match kind {
        FrameKind::Jit if class.is_empty() => frames.intern(&name, kind),
        FrameKind::Jit => frames.intern(&format!("{}.{name}", class.replace('/', ".")), kind),
        _ => frames.intern_in(&name, kind, &class),
    })
}
