//! Two versions, of which one is judged against the other.

use std::ops::Range;

use super::spread::{self, Runs};
use super::{Side, Yardstick};
use crate::recording::{Selection, StackId};

/// Indices into the two-element arrays that hold a value for each side.
pub const BEFORE: usize = 0;
pub const AFTER: usize = 1;

/// In standard errors: a difference of the totals that is smaller could be chance.
const CLEAR_OF_NOISE: f64 = 2.0;
/// In a ratio of exact amounts, this part of the larger stands for an amount of zero.
const AS_GOOD_AS_NONE: f64 = 1e-6;

#[derive(Clone, Debug)]
pub struct Pair {
    pub sides: [Side; 2],
    /// Each run's total.
    pub totals: [Vec<f64>; 2],
    pub unit: Yardstick,
}

impl Pair {
    /// How many runs each side has.
    pub fn runs(&self) -> [usize; 2] {
        self.sides.map(|side| side.runs)
    }

    /// Each run's work in the stacks that are counted.
    pub fn amounts_by_run(
        &self,
        joined: &Selection<'_>,
        is_counted: impl Fn(StackId) -> bool,
    ) -> [Vec<f64>; 2] {
        self.sides
            .map(|side| side.amounts_by_run(joined, &is_counted))
    }

    /// The interval of the relative change of these amounts. `None` unless both sides have several runs.
    pub fn interval_of(&self, amounts: &[Vec<f64>; 2], risk: f64) -> Option<Range<f64>> {
        let runs = |side: usize| {
            let grain = self.sides[side].grain;
            // A run without a sample had under one sample's worth.
            let half_a_sample = grain * amounts[side].len() as f64 / 2.0;
            let largest = amounts
                .iter()
                .flatten()
                .fold(f64::MIN_POSITIVE, |a, &b| a.max(b));
            let least = half_a_sample
                .min(largest / 2.0)
                .max(AS_GOOD_AS_NONE * largest);
            Runs::of(&amounts[side], grain, least)
        };
        let mut interval = spread::interval([runs(BEFORE)?, runs(AFTER)?], risk);
        if amounts[AFTER].iter().all(|&amount| amount == 0.0) {
            interval.start = -1.0;
        }
        Some(interval)
    }

    /// The 95% interval of the total's relative change, if both sides have several runs.
    pub fn interval(&self) -> Option<Range<f64>> {
        self.interval_of(&self.totals, spread::RISK)
    }

    pub fn amounts(&self) -> [f64; 2] {
        self.sides.map(|side| side.amount)
    }

    pub fn largest(&self) -> f64 {
        self.sides[BEFORE].amount.max(self.sides[AFTER].amount)
    }

    /// The standard error of the difference between two amounts.
    pub fn noise(&self, [before, after]: [f64; 2]) -> f64 {
        (self.sides[BEFORE].grain * before + self.sides[AFTER].grain * after).sqrt()
    }

    pub fn is_within_noise(&self) -> bool {
        let [before, after] = self.amounts();
        (after - before).abs() <= CLEAR_OF_NOISE * self.noise([before, after])
    }
}

/// The change as a fraction of `before`. Infinite if only `before` is zero.
pub fn relative_change([before, after]: [f64; 2]) -> f64 {
    if before == after {
        0.0
    } else {
        after / before - 1.0
    }
}
