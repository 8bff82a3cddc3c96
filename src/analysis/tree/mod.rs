//! The call tree of a whole clip, tidied and ordered once so that no box changes rows or sides.
//!
//! A run is a chain of calls that each pass nearly all their work to the next. Each run is folded
//! into one row, named after its most informative function. `shortening` then drops rows, and the
//! siblings are sorted and numbered depth first.

mod shortening;

use std::cmp::Reverse;
use std::collections::VecDeque;

use super::findings::NOTABLE_SHARE;
use super::functions::{ALL, Function, FunctionId};

use super::timeline::BandId;
use crate::common::stable_hash::stable_hash;
use crate::recording::names::Origin;
use crate::recording::{Children, ROOT, StackId, Stacks};
use crate::settings::Order;

/// Nodes are numbered depth first, so a list sorted by id is in drawing order.
pub type NodeId = u32;

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub parent: NodeId,
    pub function: FunctionId,
    /// The call in `Calls::tree` that gives this node its function.
    pub call: StackId,
    pub depth: u16,
    /// How many other frames this row stands for.
    pub folded: u16,
    pub band: Option<BandId>,
    /// The user or a caption names this node, or one of its callees.
    pub is_sought: bool,
    /// It is the box of one of the steps of the finding's path.
    pub is_step: bool,
    /// A sibling has the same name but for its class, so its label must keep that.
    pub has_namesake: bool,
}

/// The parent and the function of each node but the root.
pub fn links(nodes: &[Node]) -> impl Iterator<Item = (NodeId, FunctionId)> {
    nodes[1..].iter().map(|node| (node.parent, node.function))
}

pub struct Tidying<'a> {
    pub calls: &'a Stacks,
    /// Each call's inclusive weight over the whole clip.
    pub totals: &'a [f64],
    /// Each call's key for `Order::InTime`, from `calls::stages` or `calls::degrees_of_change`.
    pub stages: &'a [u8],
    pub functions: &'a [Function],
    /// Functions that must keep a box of their own, because a finding or a beat names them.
    pub pinned: &'a [FunctionId],
    pub fold: bool,
    /// Whether `shortening` may drop rows.
    pub shorten: bool,
    pub reverse: bool,
    pub order: Order,
}

/// A run continues into a callee that has `STEP_SHARE` of its caller's weight and `RUN_SHARE` of
/// the weight of the run's first frame. The second limit keeps small losses from adding up.
const STEP_SHARE: f64 = 0.95;
const RUN_SHARE: f64 = 0.9;
/// A reversed graph exists to show the nearest callers, so this many rows of it are never folded.
const REVERSE_UNFOLDED_ROWS: u16 = 6;

/// The tree before its nodes are ordered.
struct Folded {
    nodes: Vec<Node>,
    weights: Vec<f64>,
    stages: Vec<u8>,
    /// For each node, whether `shorten` dropped it. Empty if that did not run.
    is_dropped: Vec<bool>,
    /// The node that each call's own samples belong to.
    node_of: Vec<NodeId>,
}

/// How well a function would name a row, from the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fitness {
    Untelling,
    Kernel,
    Foreign,
    OwnButVague,
    Own,
}

fn fitness(function: &Function) -> Fitness {
    match function {
        _ if function.is_own && (function.is_anonymous || function.is_conduit) => {
            Fitness::OwnButVague
        }
        Function { is_own: true, .. } => Fitness::Own,
        _ if !function.is_telling() => Fitness::Untelling,
        Function {
            origin: Origin::Kernel,
            ..
        } => Fitness::Kernel,
        _ => Fitness::Foreign,
    }
}

/// The part that the next frame plays in a run.
enum Part {
    Names,
    FoldsIn,
    StartsRow,
}

impl Tidying<'_> {
    /// The tree, and the node that each call's own samples belong to.
    pub fn build(&self) -> (Vec<Node>, Vec<NodeId>) {
        let mut tree = self.fold_runs();
        if self.shorten {
            self.shorten(&mut tree);
        }
        let Folded {
            nodes,
            weights,
            stages,
            is_dropped,
            node_of,
        } = tree;
        let kept = (1..nodes.len()).filter(|&id| is_dropped.get(id) != Some(&true));
        let links = kept.map(|id| (nodes[id].parent, id as NodeId));
        let mut children = Children::new(nodes.len(), links);
        let label = |id: NodeId| &self.functions[nodes[id as usize].function as usize].label;
        let mut renumbered = vec![0; nodes.len()];
        let mut ordered: Vec<Node> = Vec::with_capacity(nodes.len());
        let mut pending = vec![0];
        while let Some(old) = pending.pop() {
            renumbered[old as usize] = ordered.len() as NodeId;
            let node = nodes[old as usize];
            let parent = renumbered[node.parent as usize];
            let depth = ordered
                .get(parent as usize)
                .map_or(0, |parent| parent.depth + 1);
            ordered.push(Node {
                parent,
                depth,
                ..node
            });
            let siblings = children.of(old);
            siblings.sort_by_key(|&id| label(id));
            siblings.sort_by_key(|&id| Reverse(weights[id as usize].to_bits()));
            match self.order {
                Order::InTime => siblings.sort_by_key(|&id| stages[id as usize]),
                Order::HeavyInTheMiddle if siblings.len() > 1 => {
                    let left_first = stable_hash(label(old).as_bytes()).is_multiple_of(2);
                    balance(siblings, &weights, left_first);
                }
                Order::HeavyInTheMiddle => {}
            }
            pending.extend(siblings.iter().rev());
        }
        let node_of = node_of.into_iter().map(|old| renumbered[old as usize]);
        (ordered, node_of.collect())
    }

    /// Folds each run into one box with the exact width of the frame that names it. Earlier frames
    /// keep their remaining work in narrow boxes beside it, so no sample is misattributed.
    fn fold_runs(&self) -> Folded {
        let calls = self.calls;
        let mut children = calls.children();
        let root = Node {
            parent: 0,
            function: ALL,
            call: ROOT,
            depth: 0,
            folded: 0,
            band: None,
            is_sought: false,
            is_step: false,
            has_namesake: false,
        };
        let mut tree = Folded {
            nodes: vec![root],
            weights: vec![self.totals[0]],
            stages: vec![0],
            is_dropped: Vec::new(),
            node_of: vec![0; calls.len()],
        };
        let mut heads: Vec<StackId> = children.of(ROOT).to_vec();
        let mut run = Vec::new();
        while let Some(head) = heads.pop() {
            let parent = tree.node_of[calls.parent(head) as usize];
            let depth = tree.nodes[parent as usize].depth + 1;
            let named = self.find_run(head, depth, &mut children, &mut run);
            let mut node = parent;
            for (index, &call) in run.iter().enumerate() {
                let next = run.get(index + 1).copied();
                let mut weight = self.totals[call as usize];
                if let Some(next) = next.filter(|_| index < named) {
                    weight -= self.totals[next as usize];
                    node = parent;
                }
                if index == named || (index < named && weight > 0.0) {
                    let function = calls.frame(call);
                    let folded = if index == named {
                        run.len() as u16 - 1
                    } else {
                        0
                    };
                    node = tree.nodes.len() as NodeId;
                    tree.nodes.push(Node {
                        parent,
                        function,
                        call,
                        depth,
                        folded,
                        ..root
                    });
                    tree.stages.push(self.stages[call as usize]);
                    tree.weights.push(weight);
                }
                tree.node_of[call as usize] = node;
                heads.extend(
                    children
                        .of(call)
                        .iter()
                        .filter(|&&child| Some(child) != next),
                );
            }
        }
        tree
    }

    fn function(&self, call: StackId) -> &Function {
        &self.functions[self.calls.frame(call) as usize]
    }

    fn is_pinned(&self, call: StackId) -> bool {
        self.function(call).pinned || self.pinned.contains(&self.calls.frame(call))
    }

    /// Fills `run` with the run that starts at `head`. Returns the index of the call that names it.
    fn find_run(
        &self,
        head: StackId,
        depth: u16,
        children: &mut Children,
        run: &mut Vec<StackId>,
    ) -> usize {
        run.clear();
        run.push(head);
        let is_near_leaves = self.reverse && depth <= REVERSE_UNFOLDED_ROWS;
        if !self.fold || is_near_leaves || self.function(head).origin == Origin::Heading {
            return 0;
        }
        let total = |call: StackId| self.totals[call as usize];
        let mut named = 0;
        let mut last = head;
        loop {
            let least = (total(last) * STEP_SHARE).max(total(head) * RUN_SHARE);
            let Some(&next) = children
                .of(last)
                .iter()
                .find(|&&child| total(child) >= least)
            else {
                return named;
            };
            match self.judge(run[named], next) {
                Part::Names => named = run.len(),
                Part::FoldsIn => {}
                Part::StartsRow => return named,
            }
            run.push(next);
            last = next;
        }
    }

    fn judge(&self, name: StackId, next: StackId) -> Part {
        let (held, offered) = (fitness(self.function(name)), fitness(self.function(next)));
        let claims_row = self.is_pinned(next) || (offered > Fitness::Untelling && offered >= held);
        // A call from the program into a library, or from there into the kernel, is worth a row.
        let leaves_layer = offered < held && matches!(offered, Fitness::Kernel | Fitness::Foreign);
        if self.function(next).origin == Origin::Heading || (claims_row && self.is_pinned(name)) {
            Part::StartsRow
        } else if self.is_pinned(next) {
            Part::Names
        } else if self.reverse && held > Fitness::Untelling && offered <= held {
            Part::FoldsIn
        } else if claims_row {
            Part::Names
        } else if leaves_layer {
            Part::StartsRow
        } else {
            Part::FoldsIn
        }
    }
}

/// Deals siblings, heaviest first, to whichever side of the middle is lighter. Always starting on
/// one side would make every tower lean.
fn balance(heaviest_first: &mut [NodeId], weights: &[f64], left_first: bool) {
    let mut row = VecDeque::from([heaviest_first[0]]);
    let mut lean = if left_first { f64::MIN_POSITIVE } else { 0.0 };
    for &id in &heaviest_first[1..] {
        if lean > 0.0 {
            row.push_front(id);
            lean -= weights[id as usize];
        } else {
            row.push_back(id);
            lean += weights[id as usize];
        }
    }
    heaviest_first.copy_from_slice(row.make_contiguous());
}

/// Whether all calls with a notable part of the work fit in a few rows. `totals` are inclusive.
pub fn is_shallow(calls: &Stacks, totals: &[f64]) -> bool {
    const FEW_ROWS: usize = 6;
    calls.height(|call| totals[call as usize] >= NOTABLE_SHARE * totals[ROOT as usize]) <= FEW_ROWS
}
