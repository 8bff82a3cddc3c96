//! Drops the rows that only hand work on, as far as the graph's height needs.
//!
//! A *chain* is a row with each callee that takes nearly all of the work. Where it parts from its siblings
//! it keeps its first name, which says what the branch is for, and it keeps its last, where the work is done.

use foldhash::HashMap;

use super::Outline;
use crate::analysis::findings::NOTABLE_SHARE;
use crate::analysis::path::Merit;
use crate::analysis::{Function, FunctionId, Origin};
use crate::recording::{ROOT, StackId};

/// A callee with this much of its caller's work continues the chain.
const HANDED_ON: f64 = 0.9;
/// A row without a name is dropped if its callees cover this much of it.
const COVERED: f64 = 0.7;
/// The graph keeps as many kinds of row as fit in this many.
const ROOMY_ROWS: usize = 12;
/// Callers are dropped until a gathered box has at most this many rows between it and the one before.
const MOST_ROWS_BETWEEN: usize = 2;
const MOST_ROWS_TO_FIRST: usize = 3;

/// How much a row is needed, from the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    None,
    /// It has a vague name, inside a chain.
    Filler,
    /// It has a telling name, inside a chain.
    Link,
    /// It begins or ends a chain, or is where the program calls a library.
    Edge,
    /// The picture points at it, or it is a thread.
    Pinned,
}

impl Outline {
    pub fn fold(&mut self, functions: &[Function], pinned: &[FunctionId]) {
        let needs = self.needs(functions, pinned);
        let is_notable = |row| self.total(row) >= NOTABLE_SHARE * self.total(ROOT);
        let fits = |&least: &Need| {
            let is_drawn = |row| is_notable(row) && needs[row as usize] >= least;
            self.tree.height(is_drawn) <= ROOMY_ROWS
        };
        let least = [Need::Filler, Need::Link]
            .into_iter()
            .find(fits)
            .unwrap_or(Need::Edge);
        let mut is_kept: Vec<bool> = needs.iter().map(|&need| need >= least).collect();
        for row in self
            .tree
            .ids()
            .filter(|&row| self.rows[row as usize].is_gathered)
        {
            self.lower(row, &needs, &mut is_kept);
        }
        let old = std::mem::take(&mut self.tree);
        // Dropping a row makes siblings of functions that may have one label.
        let mut sibling: HashMap<(StackId, &str, Option<FunctionId>), StackId> = HashMap::default();
        self.rewrite(&old, |tree, row, parent| {
            let id = old.frame(row);
            let key = (
                parent,
                &*functions[id as usize].label,
                (needs[row as usize] == Need::Pinned).then_some(id),
            );
            is_kept[row as usize]
                .then(|| *sibling.entry(key).or_insert_with(|| tree.child(parent, id)))
        });
    }

    fn needs(&self, functions: &[Function], pinned: &[FunctionId]) -> Vec<Need> {
        let merits: Vec<Merit> = functions.iter().map(Merit::of).collect();
        let function = |row: StackId| &functions[self.function(row) as usize];
        let is_telling = |row: &&StackId| merits[self.function(**row) as usize] >= Merit::Library;
        let mut heir = vec![None; self.tree.len()];
        let mut of_callees = vec![0.0; self.tree.len()];
        for row in self.tree.ids() {
            let parent = self.tree.parent(row);
            of_callees[parent as usize] += self.total(row);
            if parent != ROOT && self.total(row) >= HANDED_ON * self.total(parent) {
                heir[parent as usize] = Some(row);
            }
        }
        let is_scaffolding = self.scaffolding(functions);
        let mut needs = vec![Need::None; self.tree.len()];
        let is_head = |&row: &StackId| heir[self.tree.parent(row) as usize] != Some(row);
        let mut chain = Vec::new();
        for head in self.tree.ids().filter(is_head) {
            chain.clear();
            chain.extend(std::iter::successors(Some(head), |&row| heir[row as usize]));
            let says_nothing = |row: StackId| {
                !function(row).is_telling()
                    || function(row).is_conduit
                    || is_scaffolding[row as usize]
            };
            chain.retain(|&row| {
                let its = function(row);
                let is_pinned = its.pinned
                    || its.origin == Origin::Heading
                    || pinned.contains(&self.function(row));
                needs[row as usize] = match is_pinned {
                    true => Need::Pinned,
                    false
                        if says_nothing(row)
                            && of_callees[row as usize] >= COVERED * self.total(row) =>
                    {
                        Need::None
                    }
                    false if is_telling(&&row) => Need::Link,
                    false => Need::Filler,
                };
                needs[row as usize] > Need::None
            });
            let parts = self.total(head) < HANDED_ON * self.total(self.tree.parent(head));
            let last_own = chain.iter().rposition(|&row| function(row).is_own);
            let (own, foreign) = chain.split_at(last_own.map_or(0, |index| index + 1));
            let edges = [
                chain.iter().find(is_telling).filter(|_| parts),
                own.iter().rfind(is_telling).or(own.last()),
                foreign.iter().find(is_telling).or(foreign.first()),
                foreign.iter().rfind(is_telling).or(foreign.last()),
                // It does much of the work itself.
                chain
                    .last()
                    .filter(|&&row| of_callees[row as usize] < COVERED * self.total(row)),
            ];
            for &row in edges.into_iter().flatten() {
                needs[row as usize] = needs[row as usize].max(Need::Edge);
            }
        }
        needs
    }

    /// For each row, whether it is only the runtime's or the standard library's way into the program.
    fn scaffolding(&self, functions: &[Function]) -> Vec<bool> {
        let function = |row: StackId| &functions[self.function(row) as usize];
        let is_in_program = self.tree.containing(|id| functions[id as usize].is_own);
        let mut of_program = vec![0.0; self.tree.len()];
        for row in self.tree.ids() {
            if function(row).is_own && !is_in_program[self.tree.parent(row) as usize] {
                of_program[row as usize] = self.total(row);
            }
        }
        self.tree.accumulate(&mut of_program);
        let is_scaffolding = |row: StackId| {
            row != ROOT
                && !is_in_program[row as usize]
                && function(row).origin < Origin::Dependency
                && of_program[row as usize] >= COVERED * self.total(row)
        };
        (0..self.tree.len() as StackId)
            .map(is_scaffolding)
            .collect()
    }

    /// Keeps those of a gathered row's callers at which most other work parts from it.
    fn lower(&self, row: StackId, needs: &[Need], is_kept: &mut [bool]) {
        let between = || {
            self.callers(row)
                .take_while(|&caller| !self.rows[caller as usize].is_gathered)
        };
        let is_first = between().count() == self.callers(row).count();
        let most = if is_first {
            MOST_ROWS_TO_FIRST
        } else {
            MOST_ROWS_BETWEEN
        };
        let mut kept: Vec<StackId> = between()
            .filter(|&caller| is_kept[caller as usize])
            .collect();
        while kept.len() > most {
            let parting = |index: usize| {
                let above = kept
                    .get(index + 1)
                    .copied()
                    .unwrap_or_else(|| between().last().map_or(ROOT, |top| self.tree.parent(top)));
                let below = index.checked_sub(1).map_or(row, |index| kept[index]);
                (
                    needs[kept[index] as usize],
                    (self.total(above) - self.total(below)).to_bits(),
                )
            };
            let may_go = |&index: &usize| needs[kept[index] as usize] < Need::Pinned;
            let Some(least) = (0..kept.len())
                .rev()
                .filter(may_go)
                .min_by_key(|&index| parting(index))
            else {
                return;
            };
            is_kept[kept.remove(least) as usize] = false;
        }
    }
}
