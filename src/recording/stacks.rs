//! Stacks as a prefix tree. A parent's id is always lower than its children's.

use std::ops::{AddAssign, Range};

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
}

/// A flag bit in the entries of `recent`. The limit on nodes keeps every id below it.
const HAS_SIBLINGS: StackId = 1 << 31;

#[derive(Clone, Debug)]
pub struct Stacks {
    nodes: Vec<Node>,
    /// For each node: the child last looked up, and the `HAS_SIBLINGS` flag. Stacks repeat, so this
    /// usually saves a hash look-up. Empty until the tree grows, and after `shrink`.
    recent: Vec<StackId>,
    /// Only children that have siblings: an only child is its parent's `recent`.
    children: HashMap<(StackId, FrameId), StackId>,
}

impl Default for Stacks {
    fn default() -> Self {
        Self {
            nodes: vec![Node {
                parent: ROOT,
                frame: FrameId::MAX,
            }],
            recent: Vec::new(),
            children: HashMap::default(),
        }
    }
}

impl Stacks {
    #[inline]
    pub fn child(&mut self, parent: StackId, frame: FrameId) -> StackId {
        let recent = self.recent.get(parent as usize);
        match recent.map(|recent| recent & !HAS_SIBLINGS) {
            Some(recent) if self.frame(recent) == frame => recent,
            _ => self.unexpected_child(parent, frame),
        }
    }

    /// The slow path of `child`. `absorb` calls it directly, as the check costs it a cache miss.
    fn unexpected_child(&mut self, parent: StackId, frame: FrameId) -> StackId {
        if self.recent.is_empty() {
            self.index_children();
        }
        let fresh = self.nodes.len() as StackId;
        let id = self.link(parent, frame, fresh);
        if id == fresh {
            self.nodes.push(Node { parent, frame });
            self.recent.push(ROOT);
        }
        id
    }

    /// Finds the child of `parent` that has this frame, or else registers `fresh` as that child.
    fn link(&mut self, parent: StackId, frame: FrameId, fresh: StackId) -> StackId {
        let recent = self.recent[parent as usize];
        if recent == ROOT {
            self.recent[parent as usize] = fresh;
            return fresh;
        }
        if recent & HAS_SIBLINGS == 0 {
            if self.frame(recent) == frame {
                return recent;
            }
            self.children.insert((parent, self.frame(recent)), recent);
        }
        let id = *self.children.entry((parent, frame)).or_insert(fresh);
        self.recent[parent as usize] = id | HAS_SIBLINGS;
        id
    }

    fn index_children(&mut self) {
        self.recent = vec![ROOT; self.len()];
        for id in self.ids() {
            self.link(self.parent(id), self.frame(id), id);
        }
    }

    /// Frees the look-up tables. They are rebuilt if another stack is added.
    pub fn shrink(&mut self) {
        self.recent = Vec::new();
        self.children = HashMap::default();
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
            let frame = rename(node.frame);
            ids.push(frame.map_or(parent, |frame| self.unexpected_child(parent, frame)));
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

    /// A value for each stack, worked out from its caller's value. The empty stack has `root`.
    pub fn inherit<T: Copy>(&self, root: T, mut of: impl FnMut(T, StackId) -> T) -> Vec<T> {
        let mut values = vec![root; self.len()];
        for (id, node) in self.nodes.iter().enumerate().skip(1) {
            values[id] = of(values[node.parent as usize], id as StackId);
        }
        values
    }

    /// For each stack, whether any of its frames passes `test`.
    pub fn containing(&self, test: impl Fn(FrameId) -> bool) -> Vec<bool> {
        self.inherit(false, |found, stack| found || test(self.frame(stack)))
    }

    /// The length of the longest path from the root, in nodes that pass `counts`.
    pub fn height(&self, counts: impl Fn(StackId) -> bool) -> usize {
        let heights = self.inherit(0, |height, stack| height + usize::from(counts(stack)));
        heights.into_iter().max().unwrap_or(0)
    }

    pub fn children(&self) -> Children {
        Children::new(self.len(), self.ids().map(|id| (self.parent(id), id)))
    }

    /// Turns self weights into inclusive weights, by adding each stack's weight to its callers.
    pub fn accumulate<W: Copy + AddAssign>(&self, weights: &mut [W]) {
        for (id, node) in self.nodes.iter().enumerate().skip(1).rev() {
            let own = weights[id];
            weights[node.parent as usize] += own;
        }
    }

    /// All but the empty stack, callers first.
    pub fn ids(&self) -> Range<StackId> {
        ROOT + 1..self.nodes.len() as StackId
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
        // A counting sort. Node n's count goes at n + 2, so the prefix sum leaves its start at n +
        // 1. Filling uses that entry as a cursor, which ends at the start of node n + 1.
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
