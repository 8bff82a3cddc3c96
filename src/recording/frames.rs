//! Interned frame names.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::common::printable::printable;
use crate::limits;

pub type FrameId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum FrameKind {
    Native,
    Kernel,
    /// Compiled at run time, or interpreted.
    Jit,
    /// The thread's name, which is the root of a perf stack.
    Thread,
    /// Stands where the profiler cut the outermost frames off. It was not in the file, so `fold` leaves it out.
    LostRoot,
    /// The profiler sampled, and the program was doing nothing.
    Idle,
}

#[derive(Clone, Debug, Default)]
pub struct Frames {
    text: String,
    /// Where each name ends in `text`, and its kind.
    entries: Vec<(usize, FrameKind)>,
    index: HashTable<(u32, FrameId)>,
    hasher: RandomState,
}

impl Frames {
    /// Every name passes through here, so later stages see only printable text of bounded length.
    pub fn intern(&mut self, name: &str, kind: FrameKind) -> FrameId {
        if name.len() <= limits::SYMBOL_BYTES
            && name
                .bytes()
                .fold(true, |plain, b| plain & (b' '..=b'~').contains(&b))
        {
            return self.intern_clean(name, kind);
        }
        let name = printable(&name[..name.floor_char_boundary(limits::SYMBOL_BYTES)]);
        self.intern_clean(
            &name[..name.floor_char_boundary(limits::SYMBOL_BYTES)],
            kind,
        )
    }

    fn intern_clean(&mut self, name: &str, kind: FrameKind) -> FrameId {
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let hash = self.hasher.hash_one((name, kind)) as u32;
        let same = |&(other, id): &(u32, FrameId)| {
            other == hash && self.kind(id) == kind && self.name(id) == name
        };
        if let Some(&(_, id)) = self.index.find(spread(hash), same) {
            return id;
        }
        let id = self.entries.len() as FrameId;
        self.text.push_str(name);
        self.entries.push((self.text.len(), kind));
        self.index
            .insert_unique(spread(hash), (hash, id), |&(hash, _)| spread(hash));
        id
    }

    /// Interns all of `other`, and gives the new id of each of its frames.
    pub fn absorb(&mut self, other: &Self) -> Vec<FrameId> {
        other
            .ids()
            .map(|id| self.intern_clean(other.name(id), other.kind(id)))
            .collect()
    }

    pub fn name(&self, id: FrameId) -> &str {
        let start = id
            .checked_sub(1)
            .map_or(0, |before| self.entries[before as usize].0);
        &self.text[start..self.entries[id as usize].0]
    }

    pub fn kind(&self, id: FrameId) -> FrameKind {
        self.entries[id as usize].1
    }

    pub fn ids(&self) -> std::ops::Range<FrameId> {
        0..self.entries.len() as FrameId
    }
}
