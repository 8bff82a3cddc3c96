//! The verdict of a comparison, and the functions that explain its difference.
//!
//! Two runs of one program differ by whatever else the machine was doing, far beyond sampling noise.
//! With several runs a side, their spread is the yardstick. With one, a slower machine slows every
//! function alike, so only a very large change or a clear move of some function's share shows that the program changed.
//!
//! The search for causes is greedy. A function scores (after − before)² / (after + before), as in a
//! chi-squared test, so a callee that was fixed beats its larger caller with the same change. The
//! winner's samples are set aside, and the search repeats on the rest.

use std::ops::Range;

use super::code::Code;
use super::findings::{Evidence, MUCH};
use super::{Activity, Function, FunctionId};
use crate::common::named::named_enum;
use crate::recording::StackId;
use crate::recording::pair::{AFTER, BEFORE, Pair, relative_change, spread};

const MOST_CAUSES: usize = 8;
/// The least change, in standard errors of sampling. Above the usual 2, because every function is tested.
const CLEAR_OF_NOISE: f64 = 3.5;
/// A cause moves at least this part of all work.
const LEAST_CHANGE: f64 = 0.01;
/// Of functions with this much of the best score, the deepest is named.
const AS_GOOD: f64 = 0.9;
/// At least this part of a cause's change is not that of an earlier cause.
const ITS_OWN: f64 = 0.4;
/// Between single runs of the same code, the total has been seen to move by up to 29%, and a
/// function's share by up to 15 points. These two limits lie just beyond that.
const MACHINE_CHANGE: f64 = 1.0 / 3.0;
const CLEAR_SHIFT: f64 = 0.2;
/// A shift must pass its limit by this many standard errors of sampling.
const SHIFT_ERRORS: f64 = 2.0;
/// A function with this share on one side and none on the other has clearly come or gone.
const CLEAR_NOVELTY: f64 = 0.05;
/// Between single runs, a further cause with less than this part of the change may be the machine's.
const WORTH_LISTING: f64 = 0.15;
/// Totals are the same if the whole interval of their change is within this much of zero.
const ABOUT_THE_SAME: f64 = 0.1;

named_enum! {
    /// What a comparison says of the total.
    Verdict {
        /// There is less work than before.
        Less = "less",
        /// There is more work than before.
        More = "more",
        /// The totals agree: within sampling noise for single runs, and within 10% for several.
        Same = "same",
        /// The totals may differ, but no more than two runs of the same code can.
        Unclear = "unclear",
    }
}

#[derive(Clone, Debug)]
pub struct Cause {
    pub function: FunctionId,
    /// The function's inclusive work in the mean run, before and after.
    pub amounts: [f64; 2],
    /// The function's change, without the samples of the causes that were found before it.
    pub explained: f64,
    /// The 95% interval of its relative change, with several runs a side.
    pub interval: Option<Range<f64>>,
    /// The call, file or package beneath it that has most of its work, on the side where it has more.
    pub detail: Option<FunctionId>,
}

pub struct Difference {
    pub verdict: Verdict,
    /// The largest first. Those that move against the total come last.
    pub causes: Vec<Cause>,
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
    evidence: Evidence<'a>,
    pair: &'a Pair,
    /// Each stack's self work, before and after, that no cause has taken yet.
    left: [Vec<f64>; 2],
    repeats: Vec<bool>,
    /// Each function's sum before any was set aside.
    whole: Vec<Sum>,
    /// The work that is not the runtime's, before and after.
    of_program: [f64; 2],
    /// perf may have misnamed JIT code, differently in each run.
    has_jit_map: bool,
    /// The chance that is taken of calling an unchanged function changed.
    risk: f64,
}

impl<'a> Ledger<'a> {
    fn new(evidence: Evidence<'a>, pair: &'a Pair) -> Self {
        let left = pair.sides.map(|side| {
            let weights = evidence.selection.part(side.stint).stack_weights();
            weights
                .into_iter()
                .map(|weight| weight * side.factor)
                .collect::<Vec<f64>>()
        });
        let of_program = left.each_ref().map(|left| {
            let stacks = left.iter().zip(evidence.activities);
            stacks
                .filter(|(_, activity)| activity.is_none())
                .map(|(work, _)| work)
                .sum()
        });
        let mut ledger = Self {
            evidence,
            pair,
            left,
            repeats: evidence.code.repeats(),
            whole: Vec::new(),
            of_program,
            has_jit_map: evidence.has_jit_map(),
            risk: spread::RISK,
        };
        ledger.whole = ledger.sums();
        ledger
    }

    /// Each function's inclusive work, out of what is `left`. The runtime's work counts only for its
    /// activity, and not for the function that it interrupted.
    fn sums(&self) -> Vec<Sum> {
        let Evidence {
            code, activities, ..
        } = self.evidence;
        let mut sums = vec![Sum::default(); code.functions.len()];
        let depths = depths(code);
        for (side, left) in self.left.iter().enumerate() {
            let mut totals = left.clone();
            for (total, activity) in totals.iter_mut().zip(activities) {
                if let Some(activity) = activity {
                    sums[code.id_of(*activity) as usize].amounts[side] += std::mem::take(total);
                }
            }
            code.stacks.accumulate(&mut totals);
            for stack in code
                .stacks
                .ids()
                .filter(|&stack| !self.repeats[stack as usize])
            {
                let sum = &mut sums[code.id_at(stack) as usize];
                sum.amounts[side] += totals[stack as usize];
                sum.moment += totals[stack as usize] * depths[stack as usize];
            }
        }
        sums
    }

    /// Whether the function's share of the program's work moves further than between runs of one code.
    fn has_shifted(&self, id: FunctionId) -> bool {
        let is_activity = self.evidence.code.function(id).is_stand_in;
        let totals = if is_activity {
            self.pair.amounts()
        } else {
            self.of_program
        };
        let [before, after] = [BEFORE, AFTER].map(|side| {
            self.whole[id as usize].amounts[side] / totals[side].max(f64::MIN_POSITIVE)
        });
        // Agresti and Caffo's variance, which is not zero for a share of none or all.
        let variance = |side: usize, share: f64| {
            let samples = totals[side] / self.pair.sides[side].grain;
            let adjusted = (share + 1.0 / samples) / (1.0 + 2.0 / samples);
            (adjusted * (1.0 - adjusted) / (samples + 2.0)).max(0.0)
        };
        let error = (variance(BEFORE, before) + variance(AFTER, after)).sqrt();
        let shift = (after - before).abs() - SHIFT_ERRORS * error;
        match (self.has_jit_map && !is_activity, before.min(after) == 0.0) {
            // A misnamed function comes and goes whole.
            (true, is_novel) => !is_novel && shift >= MACHINE_CHANGE,
            (false, true) => shift >= CLEAR_NOVELTY,
            (false, false) => shift >= CLEAR_SHIFT,
        }
    }

    /// The functions that pass `test` and whose change is clear of sampling noise, the best first.
    fn ranked(&self, test: fn(&Function) -> bool) -> Vec<(FunctionId, Sum)> {
        let is_notable = |&(id, sum): &(FunctionId, Sum)| {
            let least = (CLEAR_OF_NOISE * self.pair.noise(sum.amounts))
                .max(LEAST_CHANGE * self.pair.largest());
            sum.change().abs() > least
                && sum.change() / self.whole[id as usize].change() >= ITS_OWN
                && test(self.evidence.code.function(id))
        };
        let mut notable: Vec<(FunctionId, Sum)> =
            (0..).zip(self.sums()).filter(is_notable).collect();
        notable.sort_by(|(_, a), (_, b)| b.score().total_cmp(&a.score()));
        notable
    }

    /// The best function whose change is more than the machine's, if it passes `is_wanted`.
    fn next_cause(
        &self,
        test: fn(&Function) -> bool,
        is_wanted: impl Fn(FunctionId) -> bool,
    ) -> Option<Cause> {
        /// Each try reads every sample.
        const MOST_TRIES: usize = 32;
        let mut ranked = self.ranked(test);
        ranked.retain(|&(id, _)| is_wanted(id));
        let mut real = ranked
            .into_iter()
            .take(MOST_TRIES)
            .filter_map(|(id, sum)| Some((self.cause(id, sum)?, sum)));
        let first = real.next()?;
        let least = AS_GOOD * first.1.score();
        let as_good = [first]
            .into_iter()
            .chain(real.take_while(|(_, sum)| sum.score() >= least));
        as_good
            .max_by(|(_, a), (_, b)| a.depth().total_cmp(&b.depth()))
            .map(|(cause, _)| cause)
    }

    /// `None` if the function's change could be the machine's.
    fn cause(&self, function: FunctionId, sum: Sum) -> Option<Cause> {
        let has = self.evidence.having(function);
        let amounts = self
            .pair
            .amounts_by_run(self.evidence.selection, |stack| has[stack as usize]);

        let [before, after] = self.whole[function as usize].amounts;
        let is_real = match self.pair.interval_of(&amounts, self.risk) {
            Some(interval) => spread::excludes_no_change(&interval),
            None => (after - before).abs() >= MACHINE_CHANGE * before.max(after),
        };
        is_real.then(|| Cause {
            function,
            interval: self.pair.interval_of(&amounts, spread::RISK),
            amounts: amounts.map(|runs| runs.iter().sum::<f64>() / runs.len() as f64),
            explained: sum.change(),

            detail: None,
        })
    }

    fn set_aside(&mut self, function: FunctionId) {
        let has = self.evidence.having(function);
        for left in &mut self.left {
            left.iter_mut()
                .zip(&has)
                .filter(|&(_, &has)| has)
                .for_each(|(amount, _)| *amount = 0.0);
        }
    }

    /// The program's functions if any changed, else a library's, and then the runtime's activities.
    fn causes(&mut self, must_shift: bool) -> Vec<Cause> {
        let mut causes = Vec::new();
        // Bonferroni's correction. A total that has changed has some cause, so its first needs none.
        let is_tested = |sum: &&Sum| sum.size() > LEAST_CHANGE * self.pair.largest();
        let corrected = spread::RISK / self.whole.iter().filter(is_tested).count().max(1) as f64;
        self.risk = if must_shift { corrected } else { spread::RISK };
        // An entry point holds nearly everything, and so explains nothing.
        let is_other_code =
            |one: &Function| !one.is_stand_in && !one.is_entry && (one.is_own || one.is_telling());
        let tests = [Function::can_be_opened, is_other_code, |one: &Function| {
            one.stands_for_activity().is_some()
        }];
        for (index, test) in tests.into_iter().enumerate() {
            while causes.len() < MOST_CAUSES
                && let Some(cause) = self.next_cause(test, |id| !must_shift || self.has_shifted(id))
                && (index != 1
                    || causes.iter().all(|one: &Cause| {
                        !self.evidence.code.function(one.function).can_be_opened()
                    }))
            {
                self.set_aside(cause.function);
                self.risk = corrected;
                causes.push(cause);
            }
        }
        causes
    }
}

fn depths(code: Code<'_>) -> Vec<f64> {
    let mut depths = vec![0.0; code.stacks.len()];
    let parent = |stack: StackId| code.stacks.parent(stack) as usize;
    code.stacks
        .ids()
        .for_each(|stack| depths[stack as usize] = depths[parent(stack)] + 1.0);
    depths
}

pub fn find(evidence: Evidence<'_>, pair: &Pair) -> Difference {
    let [before, after] = pair.amounts();
    let direction = if after < before {
        Verdict::Less
    } else {
        Verdict::More
    };
    let mut ledger = Ledger::new(evidence, pair);
    let everything = ledger.left.clone();
    let mut shifted = ledger.causes(true);
    // The compiler and the loader do a fixed amount of work, whose share follows the machine's speed.
    shifted.retain(|cause| {
        matches!(
            evidence.code.function(cause.function).stands_for_activity(),
            None | Some(Activity::Collecting)
        )
    });
    let verdict = match pair.interval() {
        Some(interval) if spread::excludes_no_change(&interval) => direction,
        Some(interval) if interval.start.abs().max(interval.end) <= ABOUT_THE_SAME => Verdict::Same,
        Some(_) => Verdict::Unclear,
        None if pair.is_within_noise() => Verdict::Same,
        None if before.min(after) == 0.0 || is_beyond_the_machine(pair) => direction,
        None if shifted
            .iter()
            .any(|cause| cause.explained / (after - before) >= MUCH && is_apart(cause, pair)) =>
        {
            direction
        }
        None => Verdict::Unclear,
    };
    let mut causes = match verdict {
        Verdict::Less | Verdict::More => {
            ledger.left = everything;
            ledger.causes(false)
        }
        // Misnamed code looks just like work that has moved.
        _ if ledger.has_jit_map => Vec::new(),
        _ => shifted,
    };
    let is_decided = matches!(verdict, Verdict::Less | Verdict::More);
    let rank = |cause: &Cause| {
        let is_with_total = !is_decided || (cause.explained > 0.0) == (after > before);
        // The program's code leads if it explains much, since the runtime's work often follows from it.
        let is_own = evidence.code.function(cause.function).is_own;
        (
            is_with_total,
            is_own && cause.explained / (after - before) >= MUCH && is_apart(cause, pair),
            is_apart(cause, pair) || !is_decided,
            cause.explained.abs().to_bits(),
        )
    };
    causes.sort_by_key(|cause| std::cmp::Reverse(rank(cause)));
    if is_decided && pair.interval().is_none() {
        let least = WORTH_LISTING * (after - before).abs();
        let first = causes.first().map(|cause| cause.function);
        causes.retain(|cause| Some(cause.function) == first || cause.explained.abs() >= least);
    }
    Difference { verdict, causes }
}

/// Whether two single runs differ by more than a busy machine and sampling can explain between them.
fn is_beyond_the_machine(pair: &Pair) -> bool {
    let [before, after] = pair.amounts();
    let variance: f64 = pair.sides.iter().map(|side| side.grain / side.amount).sum();
    (after / before).ln().abs() > spread::MACHINE_FACTOR.ln() + CLEAR_OF_NOISE * variance.sqrt()
}

/// Whether the function's work changes in the total's direction, and by more than the total does.
fn is_apart(cause: &Cause, pair: &Pair) -> bool {
    let (its, of_total) = (
        relative_change(cause.amounts),
        relative_change(pair.amounts()),
    );
    its / of_total > 1.0
}

#[cfg(test)]
mod tests;
