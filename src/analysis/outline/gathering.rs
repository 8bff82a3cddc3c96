//! Joins the scattered boxes of one function into one, as a sandwich view does.
//!
//! The box stands on the callers that nearly all its work has in common. A row between them names the
//! callers that differ, as in `via parse, emit`.

use std::collections::BTreeMap;

use super::{Outline, Row};
use crate::analysis::path::MOST;
use crate::analysis::route::Route;
use crate::analysis::{Function, FunctionId};
use crate::recording::{ROOT, StackId};

/// The box stands on a caller that has this much of its work. The rest is mostly stacks that were cut short.
const AT_HOME: f64 = 0.95;
const MOST_CALLERS_NAMED: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Joining {
    /// A later box may still take work from it.
    Caller,
    PointedAt,
    /// It stands on the root.
    Apart,
}

impl Outline {
    /// Gathers the last function of the route. A new function is added for the row of its callers.
    pub fn gather(&mut self, route: &Route<'_>, functions: &mut Vec<Function>) {
        // Or the caller would have a box of its own beside one that only names it.
        if let Some(caller) = self.sole_caller(route, functions) {
            let mut to_caller = route.clone();
            to_caller.0.pop();
            to_caller.0.push(std::slice::from_ref(&caller));
            self.join(&to_caller, functions, Joining::Caller);
        }
        self.join(route, functions, Joining::PointedAt);
    }

    /// Takes a function out of its callers, and stands it beside them.
    pub fn set_apart(&mut self, function: FunctionId, functions: &mut Vec<Function>) {
        self.join(&Route::through(&[function]), functions, Joining::Apart);
    }

    /// The outermost rows of the route's last functions, each beneath one of those before.
    fn sites(&self, route: &Route<'_>) -> Vec<StackId> {
        let link = |row| (self.tree.parent(row), self.function(row));
        let mut sites = route.ends(self.tree.ids().map(link));
        sites.retain(|&row| self.total(row) > 0.0);
        sites
    }

    /// The function that is the nearest named caller of nearly all the work in the boxes at the route's end, if
    /// there are several, and they are most of its own.
    fn sole_caller(&self, route: &Route<'_>, functions: &[Function]) -> Option<FunctionId> {
        let mut work: BTreeMap<Option<FunctionId>, f64> = BTreeMap::new();
        for site in Some(self.sites(route)).filter(|sites| sites.len() > 1)? {
            let caller = self
                .callers(site)
                .map(|row| self.function(row))
                .find(|&id| functions[id as usize].is_telling());
            *work.entry(caller).or_default() += self.total(site);
        }
        let least = AT_HOME * work.values().sum::<f64>();
        let (caller, work) = work.into_iter().find(|&(_, work)| work >= least)?;
        let caller = caller.filter(|id| !route.0.iter().any(|step| step.contains(id)))?;
        let all_its_work: f64 = self
            .sites(&Route::through(&[caller]))
            .iter()
            .map(|&site| self.total(site))
            .sum();
        (work > MOST * all_its_work).then_some(caller)
    }

    fn join(&mut self, route: &Route<'_>, functions: &mut Vec<Function>, joining: Joining) {
        let is_pointed_at = joining != Joining::Caller;
        let total = |row| self.total(row);
        let mut sites = self.sites(route);
        let Some(widest) = sites
            .iter()
            .copied()
            .max_by(|&a, &b| total(a).total_cmp(&total(b)))
        else {
            return;
        };
        // A gathered box, and one that the user asked for, must keep all their work.
        let keeper = |site: StackId| {
            let keeps = |&row: &StackId| {
                self.rows[row as usize].is_gathered || functions[self.function(row) as usize].pinned
            };
            self.callers(site).find(keeps)
        };
        let (function, its_keeper) = (self.function(widest), keeper(widest));
        sites.retain(|&site| self.function(site) == function && keeper(site) == its_keeper);
        if let [only] = sites[..]
            && joining != Joining::Apart
        {
            self.rows[only as usize].is_gathered |= is_pointed_at;
            return;
        }
        let mut beneath = vec![0.0; self.tree.len()];
        sites
            .iter()
            .for_each(|&site| beneath[site as usize] = total(site));
        self.tree.accumulate(&mut beneath);
        let least = AT_HOME * beneath[ROOT as usize];
        let home = self
            .callers(widest)
            .find(|&row| beneath[row as usize] >= least && joining != Joining::Apart)
            .unwrap_or(ROOT);

        let mut chain: Vec<FunctionId> = self.tree.leaf_first(home).collect();
        chain.reverse();
        if let Some(label) = self.callers_in_words(&sites, home, functions) {
            chain.push(functions.len() as FunctionId);
            functions.push(Function::callers(&label));
        }
        chain.push(function);
        sites
            .iter()
            .for_each(|&site| self.rows[site as usize].is_gathered |= is_pointed_at);
        let target = chain
            .iter()
            .fold(ROOT, |parent, &id| self.tree.child(parent, id));
        let call = self.rows[widest as usize].call;
        self.rows.resize(
            self.tree.len(),
            Row {
                call,
                ..Row::default()
            },
        );
        sites.retain(|&site| site != target);
        self.graft(&sites, target);
    }

    /// Moves these rows, with their callees, into `target`. They stay in the tree without any work.
    fn graft(&mut self, sites: &[StackId], target: StackId) {
        let mut new_of: Vec<StackId> = (0..self.tree.len() as StackId).collect();
        for &site in sites {
            new_of[site as usize] = target;
            let total = self.total(site);
            for (row, change) in [(site, -total), (target, total)] {
                for caller in Vec::from_iter(self.callers(row)) {
                    self.rows[caller as usize].total += change;
                }
            }
        }
        for row in self.tree.ids() {
            let (index, parent) = (row as usize, self.tree.parent(row));
            if new_of[parent as usize] != parent && self.rows[index].total > 0.0 {
                new_of[index] = self.tree.child(new_of[parent as usize], self.function(row));
                self.rows.resize(self.tree.len(), Row::default());
            }
            if new_of[index] != row {
                let moved = std::mem::take(&mut self.rows[index]);
                let new = &mut self.rows[new_of[index] as usize];
                *new = Row {
                    total: new.total + moved.total,
                    is_gathered: new.is_gathered || moved.is_gathered,
                    ..if moved.total > new.total { moved } else { *new }
                };
            }
        }
        self.of_call
            .iter_mut()
            .for_each(|row| *row = new_of[*row as usize]);
    }

    /// `via parse, emit`: the nearest named callers, the busiest first. `None` if they add nothing to `home`,
    /// or have little of the work.
    fn callers_in_words(
        &self,
        sites: &[StackId],
        home: StackId,
        functions: &[Function],
    ) -> Option<String> {
        let function = |row: StackId| &functions[self.function(row) as usize];
        let named_caller = |row: StackId| {
            let is_other = |caller: &&Function| caller.label != function(sites[0]).label;
            let callers = std::iter::once(row).chain(self.callers(row));
            let mut named = callers
                .filter(|&row| row != ROOT)
                .map(function)
                .filter(is_other);
            named
                .find(|caller| caller.is_telling())
                .map(|caller| &*caller.label)
        };
        let mut work: BTreeMap<Option<&str>, f64> = BTreeMap::new();
        for &site in sites {
            *work.entry(named_caller(site)).or_default() += self.total(site);
        }
        let all: f64 = work.values().sum();
        let least = (1.0 - AT_HOME) * all;
        let mut callers: Vec<(&str, f64)> = work
            .into_iter()
            .filter_map(|(name, work)| Some((name?, work)).filter(|_| work > least))
            .collect();
        callers.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        let is_home = |&(name, _): &(&str, f64)| Some(name) == named_caller(home);
        if callers.iter().all(is_home)
            || callers.iter().map(|&(_, work)| work).sum::<f64>() <= MOST * all
        {
            return None;
        }
        let names: Vec<&str> = callers
            .iter()
            .take(MOST_CALLERS_NAMED)
            .map(|&(name, _)| name)
            .collect();
        let more = if callers.len() > MOST_CALLERS_NAMED {
            ", …"
        } else {
            ""
        };
        Some(format!("via {}{more}", names.join(", ")))
    }
}
