//! The verdict of a comparison, and the functions that explain its difference.
//!
//! Two runs of one program differ by whatever else the machine was doing, far beyond sampling noise.
//! With several runs a side, their spread is the yardstick. With one, a slower machine slows every
//! function alike, so only a very large change or a clear move of some function's share shows that the program changed.
//!
//! The search for causes is greedy. A function scores (after − before)² / (after + before), as in a
//! chi-squared test, so a callee that was fixed beats its larger caller with the same change. The
//! winner's step is the cause. Its samples are set aside, and the search repeats on the rest.

use std::ops::Range;

use super::NOTABLE_SHARE;
use crate::analysis::census::{Census, Trace};
use crate::analysis::evidence::Evidence;
use crate::analysis::path::{LEAST_STEP, MOST, Merit, Namesake};
use crate::analysis::{Activity, FunctionId, Origin};
use crate::common::named::named_enum;
use crate::recording::FrameKind;
use crate::recording::versions::{AFTER, BEFORE, Pair, Versions, relative_change, spread};

const MOST_CAUSES: usize = 8;
/// The least change, in standard errors of sampling. Above the usual 2, because every function is tested.
const CLEAR_OF_NOISE: f64 = 3.5;
/// A cause moves at least this part of all work.
const LEAST_CHANGE: f64 = 0.01;
/// Between single runs of the same code, the total has been seen to move by up to 29%, and a
/// function's share by up to 15 points. These two limits lie just beyond that.
const MACHINE_CHANGE: f64 = 1.0 / 3.0;
const CLEAR_SHIFT: f64 = 0.2;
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

/// What each version changed.
pub struct Comparison {
    pub versions: Versions,
    /// Of each version but the first, against the one before.
    pub steps: Vec<Difference>,
    /// Of the last against the first.
    pub whole: Difference,
}

impl Comparison {
    pub(super) fn new(evidence: Evidence<'_>, census: &Census<'_>, versions: &Versions) -> Self {
        let between = |pair: [usize; 2]| Difference::new(evidence, census, &versions.pair(pair));
        let steps: Vec<Difference> = (0..versions.last())
            .map(|step| between([step, step + 1]))
            .collect();
        Self {
            whole: match &steps[..] {
                [only] => only.clone(),
                _ => between([0, versions.last()]),
            },
            versions: versions.clone(),
            steps,
        }
    }

    /// The main cause of each step that has one.
    pub fn culprits(&self) -> impl Iterator<Item = FunctionId> {
        self.steps
            .iter()
            .filter_map(|step| Some(step.causes.first()?.function))
    }
}

#[derive(Clone)]
pub struct Difference {
    pub pair: Pair,
    pub verdict: Verdict,
    /// The largest first. Those that move against the total come last.
    pub causes: Vec<Cause>,
}

/// A function's work before and after.
#[derive(Clone, Copy, Default)]
struct Sum([f64; 2]);

impl Sum {
    fn change(self) -> f64 {
        self.0[AFTER] - self.0[BEFORE]
    }

    fn size(self) -> f64 {
        self.0[AFTER] + self.0[BEFORE]
    }
}

struct Ledger<'a> {
    evidence: Evidence<'a>,
    census: &'a Census<'a>,
    pair: &'a Pair,
    /// The traces before and after, in the pair's unit, that no cause has taken yet.
    left: [Vec<Trace<'a>>; 2],
    /// Each function's sum before any was set aside.
    whole: Vec<Sum>,
    /// The work that is not the runtime's, before and after.
    of_program: [f64; 2],
    /// perf may have misnamed JIT code, differently in each run.
    has_jit_map: bool,
    /// The chance that is taken of calling an unchanged function changed.
    risk: f64,
    /// The total has clearly changed.
    is_decided: bool,
}

impl<'a> Ledger<'a> {
    fn new(evidence: Evidence<'a>, census: &'a Census<'a>, pair: &'a Pair) -> Self {
        let left = pair.sides.map(|side| {
            let (first, last) = side.stint.range;
            let seconds = evidence.selection.seconds(first)..=evidence.selection.seconds(last);
            let its = census
                .traces()
                .filter(|trace| seconds.contains(&trace.second));
            let in_unit = |trace: Trace<'a>| Trace {
                weight: trace.weight * census.grain * side.factor,
                ..trace
            };
            Vec::from_iter(its.map(in_unit))
        });
        let of_program = left.each_ref().map(|traces| {
            let its = traces.iter().filter(|trace| trace.activity.is_none());
            its.map(|trace| trace.weight).sum()
        });
        let mut ledger = Self {
            evidence,
            census,
            pair,
            left,
            whole: Vec::new(),
            of_program,
            has_jit_map: evidence.selection.recording.has_jit_map,
            risk: spread::RISK,
            is_decided: false,
        };
        ledger.whole = ledger.sums();
        ledger
    }

    /// Each function's inclusive work, out of what is `left`.
    fn sums(&self) -> Vec<Sum> {
        let tallies = self
            .left
            .each_ref()
            .map(|traces| self.census.tally(traces.iter().copied()));
        let ids = 0..self.census.functions.len() as FunctionId;
        ids.map(|id| Sum(tallies.each_ref().map(|tally| tally.work(id))))
            .collect()
    }

    /// Whether the function's share of the program's work moves further than between runs of one code.
    fn has_shifted(&self, id: FunctionId) -> bool {
        let is_activity = self.activity(id).is_some();
        let totals = if is_activity {
            self.pair.amounts()
        } else {
            self.of_program
        };
        let [before, after] = [BEFORE, AFTER]
            .map(|side| self.whole[id as usize].0[side] / totals[side].max(f64::MIN_POSITIVE));
        // Agresti and Caffo's variance, which is not zero for a share of none or all.
        let variance = |side: usize, share: f64| {
            let samples = totals[side] / self.pair.sides[side].grain;
            let adjusted = (share + 1.0 / samples) / (1.0 + 2.0 / samples);
            (adjusted * (1.0 - adjusted) / (samples + 2.0)).max(0.0)
        };
        let error = (variance(BEFORE, before) + variance(AFTER, after)).sqrt();
        let shift = (after - before).abs() - CLEAR_OF_NOISE * error;
        match (self.has_jit_map && !is_activity, before.min(after) == 0.0) {
            // A misnamed function comes and goes whole.
            (true, is_novel) => !is_novel && shift >= MACHINE_CHANGE,
            (false, true) => shift >= NOTABLE_SHARE,
            (false, false) => shift >= CLEAR_SHIFT,
        }
    }

    fn activity(&self, id: FunctionId) -> Option<Activity> {
        self.census.function(id).stands_for_activity()
    }

    /// The best function that passes `is_wanted`, and whose change is more than sampling's and the machine's.
    fn next_cause(&self, is_wanted: impl Fn(FunctionId) -> bool) -> Option<Cause> {
        /// Each try reads every sample.
        const MOST_TRIES: usize = 32;
        let sums = self.sums();
        let of_total = Sum(self.of_program).change();
        let is_notable = |&id: &FunctionId| {
            let sum = sums[id as usize];
            let least =
                (CLEAR_OF_NOISE * self.pair.noise(sum.0)).max(LEAST_CHANGE * self.pair.largest());
            // The rest of its change is that of an earlier cause.
            sum.change().abs() > least
                && sum.change() / self.whole[id as usize].change() > MOST
                && is_wanted(id)
        };
        let score = |id: FunctionId| {
            let sum = sums[id as usize];
            // What a function gains beyond the whole program's gain has only moved to it, as when it is renamed.
            let is_with_total = self.is_decided && sum.change() * of_total > 0.0;
            let moved = if is_with_total {
                (sum.change().abs() - of_total.abs()).max(0.0)
            } else {
                0.0
            };
            self.census.merit(id).weight() * (sum.change().abs() - moved).powi(2)
                / (sum.size() + moved)
        };
        let mut ranked: Vec<FunctionId> =
            (0..sums.len() as FunctionId).filter(is_notable).collect();
        ranked.sort_by(|&a, &b| score(b).total_cmp(&score(a)));
        let cause = |id: FunctionId| self.cause(id, sums[id as usize]);
        let head = ranked.into_iter().take(MOST_TRIES).find_map(cause)?;
        let name = self.census.name_step(
            head.function,
            &self.left.concat(),
            Namesake::Innermost,
            |id| is_notable(&id),
        );
        cause(name).or(Some(head))
    }

    /// The detail of a cause, on the side where it has more work.
    fn detail(&self, cause: &Cause) -> Option<FunctionId> {
        let side = if cause.amounts[AFTER] > cause.amounts[BEFORE] {
            AFTER
        } else {
            BEFORE
        };
        let steps = self.census.path_from(cause.function, &self.left[side]);
        let part = self.evidence.selection.part(self.pair.sides[side].stint);
        let detail = self
            .evidence
            .path(&steps, &part.samples)?
            .detail(self.census.functions)?;
        (detail.share > MOST).then_some(detail.function)
    }

    /// `None` if the function's change could be the machine's.
    fn cause(&self, function: FunctionId, sum: Sum) -> Option<Cause> {
        let has = self.evidence.having(function);
        let amounts = self
            .pair
            .amounts_by_run(self.evidence.selection, |stack| has[stack as usize]);

        let [before, after] = self.whole[function as usize].0;
        let is_real = match self.pair.interval_of(&amounts, self.risk) {
            Some(interval) => spread::excludes_no_change(&interval),
            None => (after - before).abs() >= MACHINE_CHANGE * before.max(after),
        };
        is_real.then(|| Cause {
            function,
            interval: self
                .pair
                .interval_of(&amounts, spread::RISK)
                .filter(|_| before > 0.0),
            amounts: amounts.map(|runs| runs.iter().sum::<f64>() / runs.len() as f64),
            explained: sum.change(),
            detail: None,
        })
    }

    /// An entry point, a thread or a file holds whatever runs in it, and so explains nothing.
    fn can_explain(&self, id: FunctionId) -> bool {
        let function = self.census.function(id);
        match self.census.merit(id) {
            Merit::None | Merit::Entry => false,
            _ => {
                function.kind != FrameKind::Thread
                    && !(function.is_group() && function.origin == Origin::Program)
            }
        }
    }

    /// The functions that changed, and then the runtime's activities.
    fn causes(&mut self, must_shift: bool) -> Vec<Cause> {
        let everything = self.left.clone();
        self.is_decided = !must_shift;
        let mut causes = Vec::new();
        // Bonferroni's correction. A total that has changed has some cause, so its first needs none.
        let is_tested = |sum: &&Sum| sum.size() > LEAST_CHANGE * self.pair.largest();
        let corrected = spread::RISK / self.whole.iter().filter(is_tested).count().max(1) as f64;
        self.risk = if must_shift { corrected } else { spread::RISK };
        for of_activities in [false, true] {
            while causes.len() < MOST_CAUSES
                && let Some(mut cause) = self.next_cause(|id| {
                    self.activity(id).is_some() == of_activities
                        && self.can_explain(id)
                        && (!must_shift || self.has_shifted(id))
                })
            {
                cause.detail = self.detail(&cause);
                for traces in &mut self.left {
                    traces.retain(|trace| !trace.has(cause.function));
                }
                self.risk = corrected;
                causes.push(cause);
            }
        }
        self.left = everything;
        causes
    }
}

impl Difference {
    /// Whether there is clearly less work, or more.
    pub fn is_decided(&self) -> bool {
        matches!(self.verdict, Verdict::Less | Verdict::More)
    }

    fn new(evidence: Evidence<'_>, census: &Census<'_>, pair: &Pair) -> Self {
        let [before, after] = pair.amounts();
        let direction = if after < before {
            Verdict::Less
        } else {
            Verdict::More
        };
        let mut ledger = Ledger::new(evidence, census, pair);
        let mut shifted = ledger.causes(true);
        // The compiler and the loader do a fixed amount of work, whose share follows the machine's speed.
        shifted.retain(|cause| {
            matches!(
                ledger.activity(cause.function),
                None | Some(Activity::Collecting)
            )
        });
        let verdict = match pair.interval() {
            Some(interval) if spread::excludes_no_change(&interval) => direction,
            Some(interval) if interval.start.abs().max(interval.end) <= ABOUT_THE_SAME => {
                Verdict::Same
            }
            Some(_) => Verdict::Unclear,
            None if pair.is_within_noise() => Verdict::Same,
            None if before.min(after) == 0.0 || is_beyond_the_machine(pair) => direction,
            None if shifted.iter().any(|cause| {
                cause.explained / (after - before) >= LEAST_STEP && is_apart(cause, pair)
            }) =>
            {
                direction
            }
            None => Verdict::Unclear,
        };
        let mut causes = match verdict {
            Verdict::Less | Verdict::More => ledger.causes(false),
            // Misnamed code looks just like work that has moved.
            _ if ledger.has_jit_map => Vec::new(),
            _ => shifted,
        };
        let is_decided = matches!(verdict, Verdict::Less | Verdict::More);
        let rank = |cause: &Cause| {
            let is_with_total = !is_decided || (cause.explained > 0.0) == (after > before);
            // The program's code leads if it explains much, since the runtime's work often follows from it.
            let is_code = ledger.activity(cause.function).is_none();
            (
                is_with_total,
                is_code
                    && cause.explained / (after - before) >= LEAST_STEP
                    && is_apart(cause, pair),
                is_apart(cause, pair) || !is_decided,
                cause.explained.abs().to_bits(),
            )
        };
        causes.sort_by_key(|cause| std::cmp::Reverse(rank(cause)));
        if is_decided && pair.interval().is_none() {
            // Between single runs, a smaller cause may be the machine's.
            let least = LEAST_STEP * (after - before).abs();
            let first = causes.first().map(|cause| cause.function);
            causes.retain(|cause| Some(cause.function) == first || cause.explained.abs() >= least);
        }
        Self {
            pair: pair.clone(),
            verdict,
            causes,
        }
    }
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
