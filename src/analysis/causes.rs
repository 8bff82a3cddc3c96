//! Finds the functions that explain the difference between two recordings.
//!
//! The search is greedy. A function scores (after − before)² / (after + before), as in a
//! chi-squared test, so a callee that was fixed beats its larger caller with the same change. The
//! winner's samples are set aside, and the search repeats on the rest. The thresholds are
//! judgements.

use crate::analysis::code::Code;
use crate::analysis::{Function, FunctionId};
use crate::recording::pair::{AFTER, BEFORE, Pair};
use crate::recording::{Children, FrameKind, ROOT, Selection, StackId};

const MOST_CAUSES: usize = 8;
/// The least change, in standard errors. Above the usual 2, because every function is tested.
const CLEAR_OF_NOISE: f64 = 3.5;
/// A cause moves at least this part of all work.
const LEAST_CHANGE: f64 = 0.01;
/// Of functions with this much of the best score, the deepest is named.
const AS_GOOD: f64 = 0.9;
/// At least this part of a cause's change is not that of an earlier cause.
const ITS_OWN: f64 = 0.4;

#[derive(Clone, Debug)]
pub struct Cause {
    pub function: FunctionId,
    /// The function's inclusive work, before and after.
    pub amounts: [f64; 2],
    /// The function's change, without the samples of the causes that were found before it.
    pub explained: f64,
}

#[derive(Clone, Copy, Default)]
struct Sum {
    amounts: [f64; 2],
    /// The sum of depth × amount over the function's stacks, from which `depth` gives the mean.
    moment: f64,
}

impl Sum {
    fn change(&self) -> f64 {
        self.amounts[AFTER] - self.amounts[BEFORE]
    }

    fn size(&self) -> f64 {
        self.amounts[AFTER] + self.amounts[BEFORE]
    }

    fn score(&self) -> f64 {
        self.change().powi(2) / self.size()
    }

    fn depth(&self) -> f64 {
        self.moment / self.size()
    }
}

struct Ledger<'a> {
    code: Code<'a>,
    /// Each stack's self work, before and after, that no cause has taken yet.
    left: [Vec<f64>; 2],
    /// Each stack's depth, or `None` if its function is also a caller: recursion must count once.
    outermost: Vec<Option<u32>>,
}

impl Ledger<'_> {
    /// Each function's inclusive work, out of what is `left`.
    fn sums(&self) -> Vec<Sum> {
        let mut sums = vec![Sum::default(); self.code.functions.len()];
        for (side, left) in self.left.iter().enumerate() {
            let mut totals = left.clone();
            self.code.stacks.accumulate(&mut totals);
            for (stack, (total, depth)) in (0..).zip(totals.into_iter().zip(&self.outermost)) {
                if let &Some(depth) = depth {
                    let sum = &mut sums[self.code.id_at(stack) as usize];
                    sum.amounts[side] += total;
                    sum.moment += total * f64::from(depth);
                }
            }
        }
        sums
    }

    fn set_aside(&mut self, function: FunctionId) {
        let having = self.code.having(function);
        for left in &mut self.left {
            for (amount, _) in left.iter_mut().zip(&having).filter(|&(_, &has)| has) {
                *amount = 0.0;
            }
        }
    }
}

fn outermost_calls(code: Code<'_>) -> Vec<Option<u32>> {
    let stacks = code.stacks;
    let links = stacks.ids().map(|stack| (stacks.parent(stack), stack));
    let mut children = Children::new(stacks.len(), links);
    let mut outermost = vec![None; stacks.len()];
    let mut times_open = vec![0_u32; code.functions.len()];
    let mut path: Vec<StackId> = Vec::new();
    let mut pending = children.of(ROOT).to_vec();
    while let Some(stack) = pending.pop() {
        while let Some(closed) = path.pop_if(|&mut open| open != stacks.parent(stack)) {
            times_open[code.id_at(closed) as usize] -= 1;
        }
        let open = &mut times_open[code.id_at(stack) as usize];
        outermost[stack as usize] = (*open == 0).then_some(path.len() as u32);
        *open += 1;
        path.push(stack);
        pending.extend_from_slice(children.of(stack));
    }
    outermost
}

/// Which functions may be causes. The second, wider test is used only if the first yields none.
const KINDS: [fn(&Function) -> bool; 2] = [
    |function| {
        let is_named = function.is_own && !function.is_anonymous && !function.is_conduit;
        (is_named && !function.is_entry)
            || function.is_runtime_work()
            || (function.kind == FrameKind::Thread && function.is_on_helper_thread)
    },
    |function| function.is_own || function.is_telling(),
];

/// The causes, the largest first. Those that move against the change in the total come last.
pub fn find(joined: &Selection<'_>, pair: &Pair, code: Code<'_>) -> Vec<Cause> {
    let left = pair.sides.map(|side| {
        let weights = joined.part(side.stint).stack_weights();
        weights
            .into_iter()
            .map(|weight| weight * side.factor)
            .collect()
    });
    let mut ledger = Ledger {
        code,
        left,
        outermost: outermost_calls(code),
    };
    let whole = ledger.sums();
    let mut causes = Vec::new();
    for may_be_named in KINDS {
        while causes.len() < MOST_CAUSES
            && let Some(cause) = next_cause(&ledger, &whole, pair, may_be_named)
        {
            ledger.set_aside(cause.function);
            causes.push(cause);
        }
        if !causes.is_empty() {
            break;
        }
    }
    let [before, after] = pair.amounts();
    let weight = |cause: &Cause| {
        let is_with_total = pair.is_within_noise() || (cause.explained > 0.0) == (after > before);
        (is_with_total, cause.explained.abs().to_bits())
    };
    causes.sort_by_key(|cause| std::cmp::Reverse(weight(cause)));
    causes
}

fn next_cause(
    ledger: &Ledger<'_>,
    whole: &[Sum],
    pair: &Pair,
    may_be_named: fn(&Function) -> bool,
) -> Option<Cause> {
    let is_notable = |&(id, sum): &(FunctionId, Sum)| {
        let least = (CLEAR_OF_NOISE * pair.noise(sum.amounts)).max(LEAST_CHANGE * pair.largest());
        sum.change().abs() > least
            && sum.change() / whole[id as usize].change() >= ITS_OWN
            && !(pair.threads_differ && ledger.code.function(id).kind == FrameKind::Thread)
            && may_be_named(ledger.code.function(id))
    };
    let notable: Vec<(FunctionId, Sum)> = (0..).zip(ledger.sums()).filter(is_notable).collect();
    let best = notable
        .iter()
        .map(|(_, sum)| sum.score())
        .fold(0.0, f64::max);
    let (function, sum) = notable
        .into_iter()
        .filter(|(_, sum)| sum.score() >= AS_GOOD * best)
        .max_by(|(_, a), (_, b)| a.depth().total_cmp(&b.depth()))?;
    Some(Cause {
        function,
        amounts: whole[function as usize].amounts,
        explained: sum.change(),
    })
}
