//! Tests whether a noisy series has one level, and finds the interval that most differs from the rest.
//!
//! The test is a likelihood-ratio test (G-test). Trying intervals, and not single cuts, finds a short
//! spike as well as a step. Real samples are not independent, so each statistic is divided by the
//! overdispersion that the series itself shows at that scale (quasi-likelihood).

use std::ops::Range;
use std::sync::Arc;

use super::{LEAST_SAMPLES, MOST_BURSTS};

/// The chi-squared value at which two levels differ: 6 standard errors, or p ≈ 2e-9. Up to millions
/// of intervals are tried over all functions, and noise must pass in none (a Bonferroni argument).
const SIGNIFICANCE: f64 = 36.0;
/// The fewest blocks from which to estimate overdispersion. Blocks of several bins need twice that.
const FEWEST_BLOCKS: usize = 8;

/// Prefix sums over bins, so that the sum of any range is one subtraction.
#[derive(Clone)]
pub struct Sums(Vec<f64>);

impl Sums {
    pub fn new(values: impl IntoIterator<Item = f64>) -> Self {
        let mut sums = vec![0.0];
        let mut total = 0.0;
        for value in values {
            total += value;
            sums.push(total);
        }
        Self(sums)
    }

    pub fn bins(&self) -> usize {
        self.0.len() - 1
    }

    pub fn over(&self, bins: &Range<usize>) -> f64 {
        self.0[bins.end] - self.0[bins.start]
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Model {
    /// Binomial: the hits are one function's samples, and the exposure is all samples.
    Share,
    /// Poisson: the hits are all samples, and the exposure is seconds.
    Rate,
}

#[derive(Clone, Copy, Default)]
struct Count {
    hits: f64,
    exposure: f64,
}

impl Count {
    fn level(self) -> f64 {
        (self.hits / self.exposure.max(f64::MIN_POSITIVE)).max(0.0)
    }

    fn plus(self, other: Self, times: f64) -> Self {
        Self {
            hits: self.hits + times * other.hits,
            exposure: self.exposure + times * other.exposure,
        }
    }
}

impl Model {
    /// A fast approximation of `deviance`, for ranking intervals: the squared Hellinger distance,
    /// scaled to a chi-squared value. Square roots make the variance independent of the level.
    fn contrast(self, a: Count, b: Count) -> f64 {
        if a.exposure <= 0.0 || b.exposure <= 0.0 {
            return 0.0;
        }
        let apart = |x: f64, y: f64| (x.max(0.0).sqrt() - y.max(0.0).sqrt()).powi(2);
        let (p, q) = (a.level(), b.level());
        let distance = match self {
            Self::Share => apart(p, q) + apart(1.0 - p, 1.0 - q),
            Self::Rate => apart(p, q),
        };
        4.0 * distance * a.exposure * b.exposure / (a.exposure + b.exposure)
    }

    /// Whether the `contrast` of a part with the rest of `all` may be above `score`. This needs no root
    /// and no division, and most parts fail it.
    ///
    /// (√p − √q)² is (p − q)² / (√p + √q)², and so at most (p − q)² / (p + q + 2 min(p, q)).
    #[inline]
    fn may_exceed(self, score: f64, part: Count, all: Count) -> bool {
        let rest = all.plus(part, -1.0);
        // The two levels, each multiplied by both exposures.
        let both = part.exposure * rest.exposure;
        let (p, q) = (part.hits * rest.exposure, rest.hits * part.exposure);
        let divisor = |p: f64, q: f64| p + q + 2.0 * if p < q { p } else { q };
        let (of_hits, of_misses) = (divisor(p, q), divisor(both - p, both - q));
        let apart = 4.0 * (p - q) * (p - q);
        match self {
            Self::Share => {
                apart * (of_hits + of_misses) > score * all.exposure * of_hits * of_misses
            }
            Self::Rate => apart > score * all.exposure * of_hits,
        }
    }

    /// The likelihood-ratio (G) statistic for two levels against one common level. Its logarithms
    /// make it slower than `contrast`, but it is more reliable for a handful of samples.
    fn deviance(self, a: Count, b: Count) -> f64 {
        let term = |hits: f64, of: f64| {
            if hits > 0.0 {
                hits * (hits / of).ln()
            } else {
                0.0
            }
        };
        let fit = |Count { hits, exposure }: Count| match self {
            Self::Share => term(hits, exposure) + term(exposure - hits, exposure),
            Self::Rate => term(hits, exposure),
        };
        2.0 * (fit(a) + fit(b) - fit(a.plus(b, 1.0)))
    }

    /// The squared z-score between two levels, if samples are independent (Pearson's chi-squared).
    fn squared_z(self, a: Count, b: Count) -> f64 {
        let all = a.plus(b, 1.0);
        let (scale, misses) = match self {
            Self::Share => (all.exposure, all.exposure - all.hits),
            Self::Rate => (1.0, 1.0),
        };
        let spread = a.exposure * b.exposure * all.hits * misses;
        let apart = a.hits * b.exposure - b.hits * a.exposure;
        if spread > 0.0 {
            scale * apart * apart / spread
        } else {
            0.0
        }
    }
}

pub struct Signal {
    pub hits: Sums,
    pub exposure: Arc<Sums>,
    model: Model,
    /// The overdispersion for blocks of 1, 2, 4… bins: observed variance over the model's variance.
    /// It is at least 1, and never falls as the blocks grow.
    dispersions: Vec<f64>,
}

impl Signal {
    pub fn new(hits: Sums, exposure: Arc<Sums>, model: Model) -> Self {
        let mut signal = Self {
            hits,
            exposure,
            model,
            dispersions: Vec::new(),
        };
        let mut dispersion = 1.0_f64;
        let mut block = 1;
        while signal.bins() / block >= FEWEST_BLOCKS * block.min(2) {
            dispersion = dispersion.max(signal.dispersion_of_blocks(block));
            signal.dispersions.push(dispersion);
            block *= 2;
        }
        signal
    }

    pub fn bins(&self) -> usize {
        self.hits.bins()
    }

    fn count(&self, bins: &Range<usize>) -> Count {
        Count {
            hits: self.hits.over(bins),
            exposure: self.exposure.over(bins),
        }
    }

    pub fn level(&self, bins: &Range<usize>) -> f64 {
        self.count(bins).level()
    }

    /// Estimates overdispersion as the mean squared z-score between neighbouring blocks. The mean
    /// is winsorised (the largest terms are capped), so that real changes do not inflate it.
    fn dispersion_of_blocks(&self, block: usize) -> f64 {
        let nth = |index: usize| self.count(&(index * block..(index + 1) * block));
        let step = |index: usize| self.model.squared_z(nth(index - 1), nth(index));
        let mut steps: Vec<f64> = (1..self.bins() / block).map(step).collect();
        // Each burst is a step up and a step down.
        let events = (2 * MOST_BURSTS).min(steps.len() / 4);
        let (_, &mut ceiling, _) = steps.select_nth_unstable_by(events, |a, b| b.total_cmp(a));
        steps.iter().map(|step| step.min(ceiling)).sum::<f64>() / steps.len() as f64
    }

    fn dispersion(&self, bins: usize) -> f64 {
        let at_scale = self.dispersions.get(bins.max(1).ilog2() as usize);
        at_scale.or(self.dispersions.last()).copied().unwrap_or(1.0)
    }

    /// The statistic `measure` for `inner` against the rest of `outer`, divided by overdispersion.
    fn standing_out(
        &self,
        inner: &Range<usize>,
        outer: &Range<usize>,
        measure: impl Fn(Model, Count, Count) -> f64,
    ) -> f64 {
        let inside = self.count(inner);
        let outside = self.count(outer).plus(inside, -1.0);
        let shorter = inner.len().min(outer.len() - inner.len());
        measure(self.model, inside, outside) / self.dispersion(shorter)
    }

    /// The interval that differs most from the rest of `outer`, if significantly, and its statistic.
    /// Lengths of 1, 2, 4… bins are tried at half overlap, so the time is linear and not quadratic.
    pub fn odd_part(&self, outer: &Range<usize>) -> Option<(Range<usize>, f64)> {
        let all = self.count(outer);
        if all.hits < LEAST_SAMPLES {
            return None;
        }
        // An interval of the coarse grid may catch only a part of what refining then finds.
        let mut best = (0..0, SIGNIFICANCE / 2.0);
        let consider = |part: Range<usize>, best: &mut (Range<usize>, f64)| {
            let dispersion = self.dispersion(part.len().min(outer.len() - part.len()));
            if self
                .model
                .may_exceed(best.1 * dispersion, self.count(&part), all)
            {
                let score = self.standing_out(&part, outer, Model::contrast);
                if score > best.1 {
                    *best = (part, score);
                }
            }
        };
        let hits = &self.hits.0[outer.start..=outer.end];
        let exposure = &self.exposure.0[outer.start..=outer.end];
        // The longest go first. They are few, and a good score early on rules out most of the rest.
        for length in (0..outer.len().next_power_of_two().ilog2())
            .rev()
            .map(|power| 1_usize << power)
        {
            let dispersion = self.dispersion(length.min(outer.len() - length).min(length / 2));
            for start in (0..outer.len() - 1).step_by(length.div_ceil(2)) {
                let end = (start + length).min(outer.len());
                let inside = Count {
                    hits: hits[end] - hits[start],
                    exposure: exposure[end] - exposure[start],
                };
                if self.model.may_exceed(best.1 * dispersion, inside, all) {
                    consider(outer.start + start..outer.start + end, &mut best);
                }
            }
        }
        if best.0.is_empty() {
            return None;
        }
        // Refine the best interval of that coarse grid bin by bin: first its start, then its end.
        let Range { start, end } = best.0;
        let reach = end - start;
        for start in start.saturating_sub(reach).max(outer.start)..end {
            consider(start..end, &mut best);
        }
        let Range { start, end } = best.0;
        for end in start + 1..=(end + reach).min(outer.end) {
            consider(start..end, &mut best);
        }
        let (found, _) = best;
        let evidence = self.standing_out(&found, outer, Model::deviance);
        (evidence >= SIGNIFICANCE).then_some((found, evidence))
    }

    /// The stretches in which this series has one level: the segments, with neighbours merged that
    /// differ by under half the standard errors that a cut needs.
    pub fn stretches(&self, segments: &[Range<usize>]) -> Vec<Range<usize>> {
        let mut joined: Vec<Range<usize>> = Vec::new();
        for stretch in segments.iter().cloned() {
            let is_alike = |last: &Range<usize>| {
                let both = last.start..stretch.end;
                self.standing_out(last, &both, Model::deviance) < SIGNIFICANCE / 4.0
            };
            match joined.last_mut() {
                Some(last) if is_alike(last) => last.end = stretch.end,
                _ => joined.push(stretch),
            }
        }
        joined
    }
}
