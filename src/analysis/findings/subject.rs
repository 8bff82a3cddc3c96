//! Where the cost goes: follows it down from the root, past the functions that only hand it on, to the
//! last one that the reader can open before it fans out. A library beneath that is named by its entry.

use std::ops::Range;

use super::census::{Census, Tally};
use super::{MOST, MUCH, NEARLY_ALL};
use crate::analysis::changes::Point;
use crate::analysis::functions::ALL;
use crate::analysis::{Function, FunctionId, Origin};

/// A library's entry is looked for this many frames from the leaf, which bounds the cost of recursion.
const DEEPEST_LIBRARY: usize = 512;
/// A function with this share of its work in one call only hands the work on.
const HANDED_ON: f64 = 0.97;
/// The cost has fanned out where no one call has this share any more.
const FANS_OUT: f64 = 0.6;
/// A function that dispatches to many files is less of an answer than one of them with this share.
const IN_ONE_FILE: f64 = 1.0 / 3.0;
/// The least share of the work for a branch that gets a colour of its own.
const LEAST_BRANCH: f64 = 0.06;

fn is_library_call(function: &Function) -> bool {
    // Python's special methods, such as `__get__`, are only how a call gets in.
    let is_special = function.label.ends_with("__");
    !function.is_group() && function.origin >= Origin::Kernel && !function.is_vague() && !is_special
}

struct Search<'a> {
    census: &'a Census<'a>,
    points: Range<usize>,
}

impl Search<'_> {
    fn points(&self) -> impl Iterator<Item = &Point> {
        self.census.programs(&self.points)
    }

    fn tally(&self, beneath: Option<FunctionId>) -> Tally {
        self.census.tally(self.points(), beneath)
    }

    /// Of the functions that pass `test` and have this share, the farthest from the root.
    fn deepest(
        &self,
        tally: &Tally,
        share: f64,
        test: impl Fn(&Function) -> bool,
    ) -> Option<FunctionId> {
        let heavy = tally
            .reaching(share)
            .filter(|&id| test(self.census.function(id)));
        heavy.max_by(|&a, &b| tally.depth(a).total_cmp(&tally.depth(b)))
    }

    /// The largest share among the functions that pass `test`.
    fn largest(&self, tally: &Tally, test: impl Fn(&Function) -> bool) -> f64 {
        let passing = tally
            .reaching(0.0)
            .filter(|&id| test(self.census.function(id)));
        passing.map(|id| tally.share(id)).fold(0.0, f64::max)
    }

    /// The function that passes `test` and has the most work, or the last one that it hands that to.
    fn heaviest(
        &self,
        tally: &Tally,
        least: f64,
        test: impl Fn(&Function) -> bool + Copy,
    ) -> Option<FunctionId> {
        let largest = self.largest(tally, test);
        self.deepest(tally, NEARLY_ALL * largest, test)
            .filter(|_| largest >= least)
    }

    /// The innermost own function with most of the work, or else a file beneath it that holds much.
    fn own_majority(&self, tally: &Tally, beneath: Option<FunctionId>) -> Option<FunctionId> {
        let function = self.deepest(tally, MOST, Function::can_be_opened);
        let above = function.or(beneath);
        above
            .and_then(|_| self.file_that_holds(above, IN_ONE_FILE))
            .or(function)
    }

    /// The own function or file with the most work, if that is much.
    fn own_leader(&self, tally: &Tally, beneath: Option<FunctionId>) -> Option<FunctionId> {
        let function = self.heaviest(tally, MUCH, Function::can_be_opened);
        let file = beneath.and_then(|_| self.file_that_holds(beneath, MUCH));
        [function, file]
            .into_iter()
            .flatten()
            .max_by(|&a, &b| tally.depth(a).total_cmp(&tally.depth(b)))
    }

    /// The busiest own file that holds this share in many small functions: it does much of that work
    /// itself, and no function with a name of its own has nearly all of it.
    fn file_that_holds(&self, beneath: Option<FunctionId>, share: f64) -> Option<FunctionId> {
        let code = self.census.code();
        let tally = self.tally(beneath);
        let is_inside = beneath.map(|id| code.having(id));
        let mut itself = vec![0.0; code.functions.len()];
        for point in self.points().filter(|point| {
            is_inside
                .as_ref()
                .is_none_or(|has| has[point.stack as usize])
        }) {
            let mut calls = code
                .leaf_first(point.stack)
                .take(DEEPEST_LIBRARY)
                .map(|id| code.function(id));
            itself[calls
                .find(|call| call.is_own)
                .map_or(ALL, |call| call.group) as usize] += point.weight;
        }
        let holds = |&file: &FunctionId| {
            let lead = || {
                self.largest(&tally, |one| {
                    one.group == file && one.can_be_opened() && !one.is_generic()
                })
            };
            itself[file as usize] >= MUCH * tally.work(file)
                && lead() < NEARLY_ALL * tally.share(file)
        };
        tally
            .reaching(share)
            .filter(holds)
            .max_by(|&a, &b| tally.work(a).total_cmp(&tally.work(b)))
    }

    /// A tally of only the calls after each sample's innermost own function. Depths count from there.
    fn library_tally(&self, beneath: Option<FunctionId>) -> Tally {
        let code = self.census.code();
        let is_inside = beneath.map(|id| code.having(id));
        let mut tally = Tally::new(code.functions.len());
        let mut last_seen = vec![usize::MAX; code.functions.len()];
        let inside = self.points().filter(|point| {
            is_inside
                .as_ref()
                .is_none_or(|has| has[point.stack as usize])
        });
        let mut calls = Vec::new();
        for (index, point) in inside.enumerate() {
            tally.total += point.weight;
            let is_library = |&id: &FunctionId| !code.function(id).is_own && Some(id) != beneath;
            calls.extend(
                code.leaf_first(point.stack)
                    .take_while(is_library)
                    .take(DEEPEST_LIBRARY),
            );
            for (depth, id) in calls.drain(..).rev().enumerate() {
                // The standard library and the runtime are too wide to be an answer.
                let is_package = matches!(
                    code.function(id).origin,
                    Origin::Dependency | Origin::Unresolved
                );
                for id in [Some(id), is_package.then_some(code.function(id).group)]
                    .into_iter()
                    .flatten()
                {
                    if std::mem::replace(&mut last_seen[id as usize], index) != index {
                        tally.add(id, point.weight, depth as f64);
                    }
                }
            }
        }
        tally
    }

    /// The outermost library call with nearly the largest share, or else a library without names.
    fn library_entry(&self, tally: &Tally, least: f64) -> Option<FunctionId> {
        let largest = self.largest(tally, is_library_call);
        let calls = tally
            .reaching(NEARLY_ALL * largest)
            .filter(|&id| is_library_call(self.census.function(id)));
        let entry = calls.min_by(|&a, &b| tally.depth(a).total_cmp(&tally.depth(b)));
        // If a function does nothing but call a framework, the entry only repeats the function.
        let inside = |entry: FunctionId| {
            let call = self.census.function(entry);
            let is_handed_on = tally.share(entry) >= HANDED_ON && call.origin == Origin::Dependency;
            let is_of_package = |one: &Function| one.group == call.group && is_library_call(one);
            self.deepest(tally, FANS_OUT, is_of_package)
                .filter(|_| is_handed_on)
                .unwrap_or(entry)
        };
        entry
            .filter(|_| largest >= least)
            .map(inside)
            .or_else(|| self.deepest(tally, least.max(MOST), Function::is_group))
    }
}

/// The subject of a run in which nothing changes.
pub fn find(census: &Census<'_>) -> Option<FunctionId> {
    let search = Search {
        census,
        points: census.indices_in(None),
    };
    let tally = search.tally(None);
    if let Some(majority) = search.own_majority(&tally, None) {
        // That a request handler or a main loop has nearly all the work is no news.
        let is_trunk = tally.share(majority) >= NEARLY_ALL && !census.function(majority).is_group();
        let inner = search.tally(Some(majority));
        let callee = search
            .heaviest(&inner, MUCH, Function::can_be_opened)
            .filter(|_| is_trunk);
        return callee.or(Some(majority));
    }
    let libraries = search.library_tally(None);
    let is_body = |one: &Function| one.is_own && !one.is_group() && !one.is_conduit;
    let is_package = |one: &Function| one.is_group() && one.origin != Origin::Kernel;
    search
        .heaviest(&tally, MUCH, Function::can_be_opened)
        // A script may do its work at its top level, or in a function without a name.
        .or_else(|| search.deepest(&tally, MOST, is_body))
        .or_else(|| {
            let call = search.deepest(&libraries, MOST, is_library_call);
            let package = search.deepest(&libraries, MOST, is_package);
            [package, call]
                .into_iter()
                .flatten()
                .max_by(|&a, &b| libraries.depth(a).total_cmp(&libraries.depth(b)))
        })
        .or_else(|| {
            search.heaviest(
                &tally,
                MOST * search.largest(&libraries, is_library_call),
                Function::can_be_opened,
            )
        })
        .or_else(|| search.heaviest(&libraries, 0.0, is_library_call))
}

/// The call, file or package beneath `function` that explains most of its work in these seconds.
pub fn beneath(
    census: &Census<'_>,
    function: FunctionId,
    seconds: Option<&Range<f64>>,
) -> Option<FunctionId> {
    let subject = census.function(function);
    if subject.stands_for_activity().is_some() {
        return None;
    }
    let search = Search {
        census,
        points: census.indices_in(seconds),
    };
    let tally = search.tally(Some(function));
    if subject.is_group() && !subject.is_own {
        return None;
    }
    let libraries = search.library_tally(Some(function));
    search
        .own_majority(&tally, Some(function))
        .or_else(|| search.library_entry(&libraries, MOST))
        .or_else(|| search.own_leader(&tally, Some(function)))
        .or_else(|| search.library_entry(&libraries, MUCH))
        .filter(|&detail| detail != subject.group && detail != ALL)
}

/// The largest branch of the work that none of the `taken` functions has, and that holds none of them.
pub fn branches(census: &Census<'_>, taken: &[FunctionId]) -> Option<FunctionId> {
    let search = Search {
        census,
        points: census.indices_in(None),
    };
    let code = census.code();
    let is_taken = code.having_any(taken);
    let whole = search.tally(None);
    let free = census.tally(
        search
            .points()
            .filter(|point| !is_taken[point.stack as usize]),
        None,
    );
    let is_branch = |&id: &FunctionId| {
        (LEAST_BRANCH..NEARLY_ALL).contains(&whole.share(id))
            && free.work(id) >= NEARLY_ALL * whole.work(id)
    };
    [Function::can_be_opened, is_library_call]
        .into_iter()
        .find_map(|test| {
            let candidates = free
                .reaching(0.0)
                .filter(is_branch)
                .filter(|&id| test(census.function(id)));
            let most = candidates
                .clone()
                .map(|id| free.work(id))
                .fold(0.0, f64::max);
            let kin = candidates.filter(|&id| free.work(id) >= NEARLY_ALL * most);
            // The reader wants the innermost of their own functions, and the entry to a library.
            kin.max_by(|&a, &b| {
                let by_depth = free.depth(a).total_cmp(&free.depth(b));
                if census.function(a).is_own {
                    by_depth
                } else {
                    by_depth.reverse()
                }
            })
        })
}
