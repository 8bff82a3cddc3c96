//! Splits a noisy series into stretches whose levels really differ, at any scale of time.

use std::ops::Range;

/// The squared standard errors by which two levels must differ. Up to some millions of comparisons
/// are made, and noise must win none of them.
const SIGNIFICANCE: f64 = 36.0;
/// Up to this many large steps between neighbours are events. Any more are the series' own noise.
const MOST_EVENTS: usize = 48;
/// Noise cannot be told from fewer blocks.
const FEWEST_BLOCKS: usize = 8;
const MOST_STRETCHES: usize = 128;

/// Running sums over bins, so that any stretch is one subtraction.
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
    /// Samples of one function among all samples.
    Share,
    /// Samples in an amount of time.
    Rate,
}

#[derive(Clone, Copy, Default)]
pub struct Count {
    pub hits: f64,
    pub exposure: f64,
}

impl Count {
    pub fn level(self) -> f64 {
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
    pub fn tells_apart(self, a: Count, b: Count) -> bool {
        self.deviance(a, b) >= SIGNIFICANCE
    }

    /// The squared standard errors between two levels, quickly. Roots even out the variance.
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

    /// The same by a likelihood ratio, which is slower but holds for a handful of samples too.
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

    /// Of one unit of exposure.
    fn variance(self, level: f64) -> f64 {
        match self {
            Self::Share => level * (1.0 - level),
            Self::Rate => level,
        }
    }
}

pub struct Signal<'a> {
    pub hits: &'a Sums,
    pub exposure: &'a Sums,
    pub model: Model,
    /// For blocks of 1, 2, 4… bins: how much more they vary than independent samples would.
    dispersions: Vec<f64>,
}

impl<'a> Signal<'a> {
    pub fn new(hits: &'a Sums, exposure: &'a Sums, model: Model) -> Self {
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

    /// The variance of one unit of exposure in this stretch, with the series' own restlessness.
    pub fn noise(&self, bins: &Range<usize>) -> f64 {
        self.model.variance(self.level(bins)) * self.dispersion(1)
    }

    /// The mean step between neighbouring blocks, where the largest count only as the next one down.
    fn dispersion_of_blocks(&self, block: usize) -> f64 {
        let nth = |index: usize| self.count(&(index * block..(index + 1) * block));
        let step = |index: usize| {
            let (a, b) = (nth(index - 1), nth(index));
            let variance = self.model.variance(a.plus(b, 1.0).level());
            let spread = variance * (1.0 / a.exposure + 1.0 / b.exposure);
            if spread > 0.0 {
                (a.level() - b.level()).powi(2) / spread
            } else {
                0.0
            }
        };
        let mut steps: Vec<f64> = (1..self.bins() / block).map(step).collect();
        let events = MOST_EVENTS.min(steps.len() / 4);
        let (_, &mut ceiling, _) = steps.select_nth_unstable_by(events, |a, b| b.total_cmp(a));
        steps.iter().map(|step| step.min(ceiling)).sum::<f64>() / steps.len() as f64
    }

    fn dispersion(&self, bins: usize) -> f64 {
        let at_scale = self.dispersions.get(bins.max(1).ilog2() as usize);
        at_scale.or(self.dispersions.last()).copied().unwrap_or(1.0)
    }

    /// How far `inner` stands out from the rest of `outer`, by one of the model's measures.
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

    /// The part of `outer` that differs most from the rest of it, if noise cannot explain that.
    fn odd_part(&self, outer: &Range<usize>) -> Option<Range<usize>> {
        let mut best = 0..0;
        let mut best_score = 0.0;
        let mut consider = |part: Range<usize>| {
            let score = self.standing_out(&part, outer, Model::contrast);
            if score > best_score {
                best_score = score;
                best = part;
            }
            best.clone()
        };
        let mut found = 0..0;
        let mut length = 1;
        while length < outer.len() {
            for start in (outer.start..outer.end - 1).step_by(length.div_ceil(2)) {
                found = consider(start..(start + length).min(outer.end));
            }
            length *= 2;
        }
        if found.is_empty() {
            return None;
        }
        // The parts so far lie on a grid, and each end of the best may now leave it.
        let reach = found.len();
        let end = found.end;
        for start in found.start.saturating_sub(reach).max(outer.start)..end {
            found = consider(start..end);
        }
        let start = found.start;
        for end in start + 1..=(found.end + reach).min(outer.end) {
            found = consider(start..end);
        }
        (self.standing_out(&found, outer, Model::deviance) >= SIGNIFICANCE).then_some(found)
    }

    /// Where the level starts to move the way of `sign`, late in `bins`. Only one place is sought,
    /// and next to a known change, so less evidence will do.
    pub fn turn_within(&self, bins: &Range<usize>, sign: f64) -> Option<usize> {
        let tails = (bins.start.midpoint(bins.end) + 1..bins.end).map(|start| start..bins.end);
        let (evidence, tail) = tails
            .filter(|tail| sign * (self.level(tail) - self.level(bins)) > 0.0)
            .map(|tail| (self.standing_out(&tail, bins, Model::deviance), tail))
            .max_by(|(a, _), (b, _)| a.total_cmp(b))?;
        (evidence >= SIGNIFICANCE / 2.0).then_some(tail.start)
    }

    /// All bins, in consecutive stretches of one level each.
    pub fn stretches(&self) -> Vec<Range<usize>> {
        let mut settled: Vec<Range<usize>> = Vec::new();
        let mut open = std::collections::VecDeque::from_iter(Some(0..self.bins()));
        while let Some(outer) = open.pop_front() {
            let has_room = settled.len() + open.len() < MOST_STRETCHES;
            match self.odd_part(&outer).filter(|_| has_room) {
                Some(odd) => {
                    let parts = [outer.start..odd.start, odd.clone(), odd.end..outer.end];
                    open.extend(parts.into_iter().filter(|part| !part.is_empty()));
                }
                None => settled.push(outer),
            }
        }
        settled.sort_by_key(|stretch| stretch.start);
        self.join_alike(settled)
    }

    /// An odd part that was cut a little too wide or narrow leaves an edge that is none.
    fn join_alike(&self, stretches: Vec<Range<usize>>) -> Vec<Range<usize>> {
        let mut joined: Vec<Range<usize>> = Vec::new();
        for stretch in stretches {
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

/// Whether a share moves by more than noise. Each bin has its samples, and then all samples.
pub fn varies(bins: impl Iterator<Item = (f64, f64)>) -> bool {
    let (hits, all): (Vec<f64>, Vec<f64>) = bins.unzip();
    let (hits, all) = (Sums::new(hits), Sums::new(all));
    let signal = Signal::new(&hits, &all, Model::Share);
    signal.odd_part(&(0..signal.bins())).is_some()
}
