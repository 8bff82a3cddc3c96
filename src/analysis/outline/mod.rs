//! Rewrites the tree of calls into the one that the blog style draws, which keeps the answer in view.
//!
//! A function keeps only its outermost call, so recursion takes no rows. `gathering` then joins the boxes
//! of each function that the picture points at, and `folding` drops the rows that only hand work on.
//! Siblings with one label merge. No step takes work from a box that an earlier one has gathered.

mod folding;
mod gathering;

use foldhash::HashMap;

use super::functions::ALL;
use super::route::Route;
use super::{Function, FunctionId};
use crate::recording::{Children, ROOT, StackId, Stacks};

/// What a row of the outline stands for.
#[derive(Clone, Copy, Default)]
pub struct Row {
    /// Its inclusive work.
    pub total: f64,
    /// The widest of the calls that give it its function.
    pub call: StackId,
    /// How many frames have been dropped just beneath it.
    pub folded: u16,
    /// It is the one box of a function that the picture points at.
    pub is_gathered: bool,
}

pub struct Outline {
    /// The frame ids in this tree are `FunctionId`s.
    pub tree: Stacks,
    pub rows: Vec<Row>,
    /// The row that each call's own samples belong to.
    pub of_call: Vec<StackId>,
}

impl Outline {
    /// `names` has the function that each call is drawn as. The files and packages among `pinned` get a
    /// row of their own, beneath their first function. No pinned function merges with another. The steps of `routes` keep
    /// their rows even where they repeat a caller.
    pub fn new(
        calls: &Stacks,
        totals: &[f64],
        names: &[FunctionId],
        functions: &[Function],
        pinned: &[FunctionId],
        routes: &[Route<'_>],
    ) -> Self {
        let mut by_label: HashMap<&str, FunctionId> = HashMap::default();
        let namesake = |(id, function): (FunctionId, &Function)| match function.pinned
            || function.is_stand_in
            || pinned.contains(&id)
        {
            true => id,
            false => *by_label.entry(&functions[id as usize].label).or_insert(id),
        };
        let first_with_label: Vec<FunctionId> = (0..).zip(functions).map(namesake).collect();
        let group_of = |id: FunctionId| {
            Some(functions[id as usize].group)
                .filter(|group| *group != ALL && pinned.contains(group))
        };
        let children = &mut calls.children();
        let mut repeats = repeats(calls, children, functions.len(), |call| {
            names[call as usize]
        });
        let mut group_repeats = self::repeats(calls, children, functions.len(), |call| {
            group_of(names[call as usize]).unwrap_or(ALL)
        });
        for route in routes.iter().filter(|route| route.0.len() > 1) {
            calls.inherit(0, |before, call| {
                let id = names[call as usize];
                let in_group = route.after(before, functions[id as usize].group);
                let taken = route.after(in_group, id);
                group_repeats[call as usize] &= in_group == before;
                repeats[call as usize] &= taken == in_group;
                taken
            });
        }
        let rows = (0..).zip(totals).map(|(call, &total)| Row {
            total,
            call,
            ..Row::default()
        });
        let mut outline = Self {
            tree: Stacks::default(),
            rows: rows.collect(),
            of_call: (0..calls.len() as StackId).collect(),
        };
        // A label may be another function's elsewhere, so only siblings merge.
        let mut sibling: HashMap<(StackId, FunctionId), StackId> = HashMap::default();
        outline.rewrite(calls, |tree, call, mut parent| {
            let id = names[call as usize];
            if let Some(group) = group_of(id).filter(|_| !group_repeats[call as usize]) {
                parent = tree.child(parent, group);
            }
            let key = (parent, first_with_label[id as usize]);
            (!repeats[call as usize])
                .then(|| *sibling.entry(key).or_insert_with(|| tree.child(parent, id)))
        });
        outline
    }

    fn function(&self, row: StackId) -> FunctionId {
        self.tree.frame(row)
    }

    fn total(&self, row: StackId) -> f64 {
        self.rows[row as usize].total
    }

    /// Rebuilds the tree from `old`. `place(tree, row, parent)` adds a row, given where its parent has gone,
    /// or drops it.
    fn rewrite(
        &mut self,
        old: &Stacks,
        mut place: impl FnMut(&mut Stacks, StackId, StackId) -> Option<StackId>,
    ) {
        let mut tree = Stacks::default();
        let mut new_of = vec![ROOT; old.len()];
        // For each dropped row, the frames that it and its dropped callers stand for.
        let mut dropped = vec![0_u16; old.len()];
        let mut rows = vec![self.rows[ROOT as usize]];
        let mut own: Vec<f64> = self.rows.iter().map(|row| row.total).collect();
        for id in old.ids() {
            let (row, parent) = (self.rows[id as usize], old.parent(id) as usize);
            own[parent] -= row.total;
            let folded = row.folded.saturating_add(dropped[parent]);
            let placed = (row.total > 0.0)
                .then(|| place(&mut tree, id, new_of[parent]))
                .flatten();
            new_of[id as usize] = placed.unwrap_or(new_of[parent]);
            let Some(placed) = placed else {
                dropped[id as usize] = folded.saturating_add(1);
                continue;
            };
            rows.resize(
                tree.len(),
                Row {
                    call: row.call,
                    ..Row::default()
                },
            );
            let new = &mut rows[placed as usize];
            let is_gathered = new.is_gathered || row.is_gathered;
            if row.total > new.total {
                *new = Row { folded, ..row };
            }
            new.is_gathered = is_gathered;
        }
        let mut totals = vec![0.0; tree.len()];
        for (&new, own) in new_of.iter().zip(own) {
            totals[new as usize] += own.max(0.0);
        }
        tree.accumulate(&mut totals);
        rows.iter_mut()
            .zip(totals)
            .for_each(|(row, total)| row.total = total);
        self.of_call
            .iter_mut()
            .for_each(|row| *row = new_of[*row as usize]);
        (self.tree, self.rows) = (tree, rows);
    }

    /// The row's callers, the nearest first, without the root.
    fn callers(&self, row: StackId) -> impl Iterator<Item = StackId> {
        let parent = |&row: &StackId| Some(self.tree.parent(row)).filter(|&parent| parent != ROOT);
        std::iter::successors(parent(&row), parent)
    }
}

/// For each call, whether its key is also that of one of its callers.
fn repeats(
    calls: &Stacks,
    children: &mut Children,
    keys: usize,
    key_of: impl Fn(StackId) -> FunctionId,
) -> Vec<bool> {
    let mut repeats = vec![false; calls.len()];
    let mut is_open = vec![false; keys];
    let mut path: Vec<StackId> = Vec::new();
    let mut pending = children.of(ROOT).to_vec();
    while let Some(call) = pending.pop() {
        while let Some(left) = path.pop_if(|last| *last != calls.parent(call)) {
            is_open[key_of(left) as usize] = repeats[left as usize];
        }
        repeats[call as usize] = std::mem::replace(&mut is_open[key_of(call) as usize], true);
        path.push(call);
        pending.extend_from_slice(children.of(call));
    }
    repeats
}
