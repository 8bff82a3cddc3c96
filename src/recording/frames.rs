//! Interned frame names.

use std::hash::BuildHasher;
use std::num::NonZeroU32;

use foldhash::HashMap;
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
    /// Free text, such as a span's name, a query or a URL. It is shown as written.
    Label,
    /// The thread's name, which is the root of a perf stack.
    Thread,
    /// A placeholder for outer frames that the profiler truncated. It was not in the file, so
    /// `fold` leaves it out.
    LostRoot,
    /// The profiler sampled, and the program was doing nothing.
    Idle,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    /// The offset in `Frames::text` at which this frame's name ends.
    end: usize,
    kind: FrameKind,
    /// An index into `Frames::modules`, or `NO_MODULE`.
    module: u32,
    /// See `Frames::column`.
    column: Option<NonZeroU32>,
}

/// Out of range for `Frames::modules`, so looking it up finds nothing.
const NO_MODULE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Slot {
    /// Cached, so that growing the table does not have to hash the names again.
    hash: u32,
    id: FrameId,
}

#[derive(Clone, Debug, Default)]
pub struct Frames {
    text: String,
    entries: Vec<Entry>,
    index: HashTable<Slot>,
    hasher: RandomState,
    modules: Vec<String>,
    module_index: HashMap<String, u32>,
}

/// Repeats a 32-bit hash in both halves, because hashbrown uses the top bits and the bottom bits.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

fn bounded(name: &str) -> &str {
    &name[..name.floor_char_boundary(limits::SYMBOL_BYTES)]
}

impl Frames {
    /// Every name passes through here, so later stages see only printable text of bounded length.
    pub fn intern(&mut self, name: &str, kind: FrameKind) -> FrameId {
        self.intern_at(name, kind, 0)
    }

    /// As `intern`, for a function that starts in this column of its line, from one.
    pub fn intern_at(&mut self, name: &str, kind: FrameKind, column: u32) -> FrameId {
        // Truncate again after `printable`, whose replacements can be longer than the originals.
        self.intern_clean(
            bounded(&printable(bounded(name))),
            kind,
            NonZeroU32::new(column),
        )
    }

    /// As `intern`, for code in the binary or library at the path `module`, which may be empty.
    pub fn intern_in(&mut self, name: &str, kind: FrameKind, module: &str) -> FrameId {
        let id = self.intern(name, kind);
        self.place_in(id, module);
        id
    }

    /// Gives the frame its module, unless it has one.
    pub fn place_in(&mut self, id: FrameId, module: &str) {
        if self.lacks_module(id) && !module.is_empty() {
            self.entries[id as usize].module = self.intern_module(&printable(bounded(module)));
        }
    }

    fn lacks_module(&self, id: FrameId) -> bool {
        self.entries[id as usize].module == NO_MODULE
    }

    fn intern_module(&mut self, path: &str) -> u32 {
        if let Some(&known) = self.module_index.get(path) {
            return known;
        }
        let index = self.modules.len() as u32;
        self.modules.push(path.to_owned());
        self.module_index.insert(path.to_owned(), index);
        index
    }

    fn intern_clean(&mut self, name: &str, kind: FrameKind, column: Option<NonZeroU32>) -> FrameId {
        let hash = self.hasher.hash_one((name, kind, column)) as u32;
        let is_same = |slot: &Slot| {
            let entry = &self.entries[slot.id as usize];
            slot.hash == hash
                && (entry.kind, entry.column) == (kind, column)
                && self.name(slot.id) == name
        };
        if let Some(slot) = self.index.find(spread(hash), is_same) {
            return slot.id;
        }
        let id = self.entries.len() as FrameId;
        self.text.push_str(name);
        self.entries.push(Entry {
            end: self.text.len(),
            kind,
            module: NO_MODULE,
            column,
        });
        self.index
            .insert_unique(spread(hash), Slot { hash, id }, |slot| spread(slot.hash));
        id
    }

    /// Interns all of `other`, and gives the new id of each of its frames.
    pub fn absorb(&mut self, other: &Self) -> Vec<FrameId> {
        let paths = other.modules.iter();
        let modules: Vec<u32> = paths.map(|path| self.intern_module(path)).collect();
        let adopt = |(theirs, entry): (FrameId, &Entry)| {
            let id = self.intern_clean(other.name(theirs), entry.kind, entry.column);
            if self.lacks_module(id) && entry.module != NO_MODULE {
                self.entries[id as usize].module = modules[entry.module as usize];
            }
            id
        };
        other.ids().zip(&other.entries).map(adopt).collect()
    }

    pub fn name(&self, id: FrameId) -> &str {
        let start = id
            .checked_sub(1)
            .map_or(0, |before| self.entries[before as usize].end);
        &self.text[start..self.entries[id as usize].end]
    }

    /// The path of the binary or library that the frame was first seen in. Empty if unknown.
    pub fn module(&self, id: FrameId) -> &str {
        let index = self.entries[id as usize].module;
        self.modules.get(index as usize).map_or("", String::as_str)
    }

    /// Where a script's function starts in its line, from one, if the file says so beside the name. Source maps need that.
    pub fn column(&self, id: FrameId) -> Option<u32> {
        self.entries[id as usize].column.map(NonZeroU32::get)
    }

    pub fn kind(&self, id: FrameId) -> FrameKind {
        self.entries[id as usize].kind
    }

    pub fn ids(&self) -> std::ops::Range<FrameId> {
        0..self.entries.len() as FrameId
    }
}
