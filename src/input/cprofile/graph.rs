//! What cProfile measures: the time of each function, and of its calls from each caller.

use std::collections::VecDeque;

/// A time that is less than one part in this many of all time is not worth an estimate of its own.
const FINEST_SPLIT: f64 = 10_000.0;

/// All times are in seconds, and count a recursive call once.
#[derive(Default)]
pub struct Function {
    pub own: f64,
    pub total: f64,
    /// The part of `total` that has no caller in the profile.
    pub as_root: f64,
    pub is_recursive: bool,
    /// Indices of calls. None is from the function itself.
    pub calls: Vec<usize>,
}

pub struct Call {
    pub caller: usize,
    /// The callee's own time in these calls, and its total.
    pub own: f64,
    pub total: f64,
}

#[derive(Default)]
pub struct Graph {
    pub functions: Vec<Function>,
    pub calls: Vec<Call>,
}

impl Graph {
    pub fn all_time(&self) -> f64 {
        self.functions.iter().map(|function| function.own).sum()
    }

    pub fn least_time(&self) -> f64 {
        self.all_time() / FINEST_SPLIT
    }

    /// Of functions with the same file, line and name, as in a module that was loaded twice, a profile keeps only
    /// one. The other's callers then lack time, and this one's callees have too much, so this joins the two. It adds
    /// a function for whatever is still missing.
    pub fn mend(&mut self) {
        let least = self.least_time();
        let mut missing: Vec<f64> = self
            .functions
            .iter()
            .map(|function| function.total - function.own)
            .collect();
        self.calls
            .iter()
            .for_each(|call| missing[call.caller] -= call.total);
        let mut by_lack: Vec<usize> = (0..missing.len()).collect();
        by_lack.sort_by(|&a, &b| missing[b].total_cmp(&missing[a]));
        // A recursive function's calls overlap, and so always add up to more.
        let has_surplus =
            |&index: &usize| missing[index] < -least && !self.functions[index].is_recursive;
        let mut with_surplus: Vec<usize> = by_lack.iter().copied().filter(has_surplus).collect();
        let unknown = self.functions.len();
        self.functions.push(Function::default());
        for caller in by_lack {
            while missing[caller] > least {
                let callee = with_surplus.last().copied();
                let total = missing[caller].min(callee.map_or(f64::MAX, |callee| -missing[callee]));
                let own = if callee.is_some() { 0.0 } else { total };
                missing[caller] -= total;
                if let Some(callee) = callee {
                    missing[callee] += total;
                    with_surplus.pop_if(|_| missing[callee] >= -least);
                }
                let function = &mut self.functions[callee.unwrap_or(unknown)];
                (function.own, function.total) = (function.own + own, function.total + total);
                function.calls.push(self.calls.len());
                self.calls.push(Call { caller, own, total });
            }
        }
    }

    /// For each function, the call by which it is nearest to a root. `None` for a root.
    pub fn ways_to_root(&self) -> Vec<Option<usize>> {
        let mut callees = vec![Vec::new(); self.functions.len()];
        for (callee, function) in self.functions.iter().enumerate() {
            for &call in &function.calls {
                callees[self.calls[call].caller].push((callee, call));
            }
        }
        let mut is_reached: Vec<bool> = self
            .functions
            .iter()
            .map(|function| function.as_root > 0.0)
            .collect();
        let mut pending: VecDeque<usize> = (0..is_reached.len())
            .filter(|&index| is_reached[index])
            .collect();
        let mut ways = vec![None; self.functions.len()];
        while let Some(caller) = pending.pop_front() {
            for &(callee, call) in &callees[caller] {
                if !std::mem::replace(&mut is_reached[callee], true) {
                    ways[callee] = Some(call);
                    pending.push_back(callee);
                }
            }
        }
        ways
    }
}
