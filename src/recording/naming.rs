//! The label, identity and origin of every frame in one recording, computed in parallel.

use foldhash::HashMap;
use rayon::prelude::*;

use super::names::{self, Description, Symbol};
use super::privacy::without_secrets;
use crate::recording::{FrameId, FrameKind, Recording};

/// The smallest batch of frames that is worth a parallel task.
const FRAMES_A_TASK: usize = 256;

pub struct Naming<'a> {
    pub recording: &'a Recording,
    descriptions: Vec<Description>,
}

impl<'a> Naming<'a> {
    pub fn new(recording: &'a Recording) -> Self {
        let frames = recording.frames.ids().into_par_iter();
        let mut descriptions: Vec<Description> = frames
            .with_min_len(FRAMES_A_TASK)
            .map(|frame| describe(recording, frame))
            .collect();
        names::settle(&mut descriptions);
        let mut naming = Self {
            recording,
            descriptions,
        };
        naming.pool_threads();
        naming
    }

    pub fn frames(&self) -> std::ops::Range<FrameId> {
        self.recording.frames.ids()
    }

    pub fn of(&self, frame: FrameId) -> &Description {
        &self.descriptions[frame as usize]
    }

    pub fn symbol(&self, frame: FrameId) -> &'a str {
        self.recording.frames.name(frame)
    }

    pub fn kind(&self, frame: FrameId) -> FrameKind {
        self.recording.frames.kind(frame)
    }

    /// Gives threads whose names differ only in numbers one identity, which also holds across runs.
    fn pool_threads(&mut self) {
        let mut pools: HashMap<String, Vec<FrameId>> = HashMap::default();
        for frame in self.frames() {
            if self.kind(frame) == FrameKind::Thread {
                let pool = pool_name(&without_secrets(self.symbol(frame)));
                pools.entry(pool).or_default().push(frame);
            }
        }
        for (pool, threads) in pools {
            for &thread in &threads {
                let is_alone = threads.len() == 1;
                let label = match is_alone {
                    true => without_secrets(self.symbol(thread)),
                    false => (&pool).into(),
                };
                let description = &mut self.descriptions[thread as usize];
                description.label = label.into_owned();
                description.identity.clone_from(&pool);
            }
        }
    }
}

pub fn describe(recording: &Recording, frame: FrameId) -> Description {
    if let Some(renamed) = recording.history.renamed.get(&frame) {
        return Description {
            label: renamed.label.clone(),
            identity: renamed.identity.clone(),
            ..describe(recording, renamed.original)
        };
    }
    let frames = &recording.frames;
    let name = &without_secrets(frames.name(frame));
    let mut about = names::describe(Symbol {
        name,
        kind: frames.kind(frame),
        module: frames.module(frame),
    });
    if let Some(line) = running_line(name).filter(|_| recording.has_lines) {
        about.label += &format!(":{line}");
        about.identity += &format!(":{line}");
        about.place = None;
    }
    about
}

/// The sampled line in `f (a.c:12)`, Austin's `a.py:f:12` or rbspy's `f - a.rb:12`. V8's names give
/// `None`, because their line is that of the definition.
pub fn running_line(name: &str) -> Option<u32> {
    let is_bare = name.contains(".py:") || name.contains(" - ");
    let text = name.strip_suffix(')').or(is_bare.then_some(name))?;
    let (_, line) = text.rsplit_once(':')?;
    line.parse().ok()
}

/// `pool-*-thread-*` for `pool-65-thread-3`.
pub fn pool_name(thread: &str) -> String {
    let mut name = String::with_capacity(thread.len());
    let mut is_in_number = false;
    for c in thread.chars() {
        if !c.is_ascii_digit() {
            name.push(c);
        } else if !is_in_number {
            name.push('*');
        }
        is_in_number = c.is_ascii_digit();
    }
    name
}

#[cfg(test)]
impl Naming<'_> {
    pub fn of_mut(&mut self, frame: FrameId) -> &mut Description {
        &mut self.descriptions[frame as usize]
    }
}
