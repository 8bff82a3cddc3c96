//! Stacks as a prefix tree. A parent's id is always lower than its children's.

use foldhash::HashMap;

use super::FrameId;
use crate::error::{Error, Result};
use crate::limits;

pub type StackId = u32;

/// The empty stack.
pub const ROOT: StackId = 0;

#[derive(Clone, Copy, Debug)]
struct Node {
    parent: StackId,
    frame: FrameId,
    /// The child last asked for. Samples repeat, so this usually saves the hash look-up.
    recent: StackId,
}

#[derive(Clone, Debug)]
pub struct Stacks {
    nodes: Vec<Node>,
    /// Only children that have siblings: an only child is its parent's `recent`.
    children: HashMap<(StackId, FrameId), StackId>,
}

impl Default for Stacks {
    fn default() -> Self {
        Self {
            nodes: vec![Node {
                parent: ROOT,
                frame: FrameId::MAX,
                recent: ROOT,
            }],
            children: HashMap::default(),
        }
    }
}

impl Stacks {
    pub fn child(&mut self, parent: StackId, frame: FrameId) -> StackId {
        let recent = self.nodes[parent as usize].recent;
        let recent_frame = self.nodes[recent as usize].frame;
        if recent_frame == frame {
            return recent;
        }
        let fresh = self.nodes.len() as StackId;
        let has_children = recent != ROOT;
        let id = if has_children {
            *self.children.entry((parent, frame)).or_insert(fresh)
        } else {
            fresh
        };
        if id == fresh {
            if has_children {
                // It may have been an only child until now.
                self.children.insert((parent, recent_frame), recent);
            }
            self.nodes.push(Node {
                parent,
                frame,
                recent: ROOT,
            });
        }
        self.nodes[parent as usize].recent = id;
        id
    }

    pub fn insert(&mut self, root_first: impl IntoIterator<Item = FrameId>) -> Result<StackId> {
        self.check_size()?;
        Ok(root_first
            .into_iter()
            .fold(ROOT, |stack, frame| self.child(stack, frame)))
    }

    /// Adds all of `other`, renaming or dropping frames, and gives the new id of each of its
    /// stacks.
    pub fn absorb(
        &mut self,
        other: &Self,
        rename: impl Fn(FrameId) -> Option<FrameId>,
    ) -> Result<Vec<StackId>> {
        let mut ids = Vec::with_capacity(other.len());
        ids.push(ROOT);
        for node in &other.nodes[1..] {
            self.check_size()?;
            let parent = ids[node.parent as usize];
            ids.push(rename(node.frame).map_or(parent, |frame| self.child(parent, frame)));
        }
        Ok(ids)
    }

    pub fn check_size(&self) -> Result<()> {
        if self.nodes.len() < limits::TREE_NODES {
            return Ok(());
        }
        Err(Error::Limit(format!(
            "the call tree passes the limit of {} nodes; use a shorter recording",
            limits::TREE_NODES
        )))
    }

    pub fn parent(&self, stack: StackId) -> StackId {
        self.nodes[stack as usize].parent
    }

    /// The innermost frame. The empty stack has none, and must not be asked.
    pub fn frame(&self, stack: StackId) -> FrameId {
        self.nodes[stack as usize].frame
    }

    pub fn leaf_first(&self, stack: StackId) -> impl Iterator<Item = FrameId> {
        std::iter::successors(Some(stack), |&stack| Some(self.parent(stack)))
            .take_while(|&stack| stack != ROOT)
            .map(|stack| self.frame(stack))
    }

    /// For each stack, whether any of its frames passes `test`.
    pub fn containing(&self, test: impl Fn(FrameId) -> bool) -> Vec<bool> {
        let mut found = vec![false; self.len()];
        for (id, node) in self.nodes.iter().enumerate().skip(1) {
            found[id] = found[node.parent as usize] || test(node.frame);
        }
        found
    }

    /// Turns each stack's own weight into that of it and all that it calls.
    pub fn accumulate(&self, weights: &mut [f64]) {
        for (id, node) in self.nodes.iter().enumerate().skip(1).rev() {
            weights[node.parent as usize] += weights[id];
        }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }
}

/// The children of every node of a tree that is given as parent links.
pub struct Children {
    /// Where each node's children start in `ids`, which is where those of the node before end.
    starts: Vec<u32>,
    ids: Vec<StackId>,
}

impl Children {
    pub fn new(nodes: usize, links: impl Iterator<Item = (StackId, StackId)> + Clone) -> Self {
        // A counting sort. Counts go two places late, so that summing leaves each start one place
        // late, and filling moves it on to the next node's start.
        let mut starts = vec![0_u32; nodes + 2];
        for (parent, _) in links.clone() {
            starts[parent as usize + 2] += 1;
        }
        for index in 2..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut ids = vec![ROOT; starts[nodes + 1] as usize];
        for (parent, child) in links {
            let free = &mut starts[parent as usize + 1];
            ids[*free as usize] = child;
            *free += 1;
        }
        Self { starts, ids }
    }

    pub fn of(&mut self, parent: StackId) -> &mut [StackId] {
        let start = self.starts[parent as usize] as usize;
        let end = self.starts[parent as usize + 1] as usize;
        &mut self.ids[start..end]
    }
}
