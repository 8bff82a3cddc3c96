//! A profile's nodes, which may come in any order and after the samples that name them.

use foldhash::HashMap;

use super::schema::Node;
use crate::input::json::Converted;
use crate::recording::{Children, FrameId, Frames, ROOT, Recording, StackId};

/// A node's number here, given when its id is first seen.
pub type Slot = u32;

#[derive(Clone, Copy, Default)]
struct Entry {
    /// The file has the node itself, and not only its id.
    is_declared: bool,
    /// A node may name its parent, or its children, which wins.
    is_claimed: bool,
    frame: Option<FrameId>,
    parent: Option<Slot>,
}

#[derive(Default)]
pub struct Tree {
    slots: HashMap<i64, Slot>,
    entries: Vec<Entry>,
}

/// A node whose stack is not known yet, and its caller's.
struct Pending {
    slot: Slot,
    caller: StackId,
    depth: usize,
}

impl Tree {
    pub fn slot(&mut self, id: i64) -> Slot {
        *self.slots.entry(id).or_insert_with(|| {
            self.entries.push(Entry::default());
            self.entries.len() as Slot - 1
        })
    }

    pub fn is_empty(&self) -> bool {
        !self.entries.iter().any(|entry| entry.is_declared)
    }

    pub fn add(&mut self, node: &Node, frames: &mut Frames) {
        let slot = self.slot(node.id);
        let parent = node.parent.map(|parent| self.slot(parent));
        let entry = &mut self.entries[slot as usize];
        entry.is_declared = true;
        entry.frame = node.call_frame.intern(frames);
        if !entry.is_claimed {
            entry.parent = parent;
        }
        for &child in &node.children {
            let child = self.slot(child) as usize;
            self.entries[child].parent = Some(slot);
            self.entries[child].is_claimed = true;
        }
    }

    /// The stack of each slot that can be reached from a root. Cycles cannot.
    pub fn into_stacks(self, recording: &mut Recording) -> Converted<Vec<Option<StackId>>> {
        let Self { slots, entries } = self;
        drop(slots);
        let declared = || (0..).zip(&entries).filter(|(_, entry)| entry.is_declared);
        let mut pending = Vec::new();
        for (slot, entry) in declared() {
            let (caller, depth) = match entry.parent {
                None => (ROOT, 0),
                Some(parent) if entries[parent as usize].is_declared => continue,
                // A trace whose buffer overflowed lacks the chunks with some nodes' callers.
                Some(_) => {
                    let mark = recording.lost_root_mark();
                    (recording.stack(&[mark])?, 1)
                }
            };
            pending.push(Pending {
                slot,
                caller,
                depth,
            });
        }
        let links = declared().filter_map(|(slot, entry)| Some((entry.parent?, slot)));
        let mut children = Children::new(entries.len(), links);
        let mut stacks = vec![None; entries.len()];
        while let Some(Pending {
            slot,
            mut caller,
            mut depth,
        }) = pending.pop()
        {
            if let Some(frame) = entries[slot as usize].frame {
                caller = recording.callee(caller, depth, frame)?;
                depth += 1;
            }
            stacks[slot as usize] = Some(caller);
            pending.extend(children.of(slot).iter().map(|&slot| Pending {
                slot,
                caller,
                depth,
            }));
        }
        Ok(stacks)
    }
}
