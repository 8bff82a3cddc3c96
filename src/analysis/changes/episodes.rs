//! Joins a signal's stretches into episodes: the level leaves its baseline, and may come back.
//!
//! The onset of each is then fitted by weighted least squares, as a step or as a linear ramp.

use std::ops::Range;

use super::signal::{Signal, Sums};

/// An episode is over once the level is back within this fraction of its mean excursion.
const RETURNED: f64 = 0.25;
/// A dip that is shorter than this part of the episode so far does not end it.
const BRIEF_DIP: f64 = 0.15;
/// A stretch can set the peak only with this much of the largest stretch's excess, so no blip does.
const SUBSTANTIAL: f64 = 0.15;
/// Fractions of the peak's height. `after` spans the stretches that reach `PLATEAU`, and the
/// episode ends with the last stretch that reaches `LASTING`.
const PLATEAU: f64 = 0.8;
const LASTING: f64 = 0.5;
/// A ramp must explain this many noise variances more than a step does: a penalty for its extra
/// parameter. A lower value finds gentler ramps, but smears the start of sharp steps.
const SLOPE_EVIDENCE: f64 = 12.0;
/// Each end of a ramp is tried in up to this many places. The search time grows with its square.
const SLOPE_GRID: usize = 96;
/// How many times a ramp's start is refitted, each time to the first half of the previous fit.
const CLOSER_LOOKS: usize = 2;
/// A ramp leaves 1/this of the fitted range flat at each end, in which to measure the two levels.
const LEVEL_ENDS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Rise,
    Fall,
}

impl Direction {
    pub fn sign(self) -> f64 {
        match self {
            Self::Rise => 1.0,
            Self::Fall => -1.0,
        }
    }
}

/// One rise or fall, in bins. `before` is the baseline, `after` the plateau, and any gap the ramp.
#[derive(Clone, Debug)]
pub struct Episode {
    pub direction: Direction,
    pub before: Range<usize>,
    pub after: Range<usize>,
    /// The first bin after the episode.
    pub end: usize,
}

impl Episode {
    pub fn span(&self) -> Range<usize> {
        self.before.end..self.end
    }

    /// The hits that a rise adds to what the baseline predicts, or that a fall takes away.
    pub fn excess(&self, signal: &Signal<'_>) -> f64 {
        let expected = signal.level(&self.before) * signal.exposure.over(&self.span());
        self.direction.sign() * (signal.hits.over(&self.span()) - expected)
    }

    /// Moves the end of `before` and the start of `after` to the step or ramp that fits best.
    pub fn fit_slope(&mut self, signal: &Signal<'_>) {
        let mut fit = SlopeFit::new(signal, self.before.start..self.after.end);
        let Some(mut moving) = fit.best(SLOPE_EVIDENCE) else {
            return;
        };
        self.after.start = moving.end;
        // A real ramp is seldom straight, so its start is refitted to its early part alone.
        for _ in 0..CLOSER_LOOKS {
            if moving.len() > 2 {
                fit.around.end = moving.start.midpoint(moving.end) + 1;
                moving = fit.best(0.0).unwrap_or(moving);
            }
        }
        self.before.end = moving.start.min(self.after.start);
        // Least squares assumes equal variance, so it misses the first few samples of a function
        // whose share was zero. The likelihood ratio does not, and moves the start back to them.
        if let Some(foot) = signal.turn_within(&self.before, self.direction.sign()) {
            self.before.end = foot;
        }
    }
}

/// Prefix sums that give the regression on any ramp in constant time. `x` is the middle of a bin.
struct SlopeFit<'a> {
    signal: &'a Signal<'a>,
    around: Range<usize>,
    exposure_x: Sums,
    exposure_xx: Sums,
    hits_x: Sums,
}

impl<'a> SlopeFit<'a> {
    fn new(signal: &'a Signal<'a>, around: Range<usize>) -> Self {
        let moment = |sums: &Sums, power: i32| {
            let term = |bin: usize| sums.over(&(bin..bin + 1)) * (bin as f64 + 0.5).powi(power);
            Sums::new((0..signal.bins()).map(term))
        };
        Self {
            exposure_x: moment(signal.exposure, 1),
            exposure_xx: moment(signal.exposure, 2),
            hits_x: moment(signal.hits, 1),
            signal,
            around,
        }
    }

    /// The best ramp if it beats the best step by `evidence` variances, or else that step.
    fn best(&self, evidence: f64) -> Option<Range<usize>> {
        let around = &self.around;
        let scored = |slope: Range<usize>| (self.explained(&slope), slope);
        let by_score = |(a, _): &(f64, Range<usize>), (b, _): &(f64, Range<usize>)| a.total_cmp(b);
        let steps = (around.start + 1..around.end).map(|bin| bin..bin);
        let (step_score, step) = steps.map(scored).max_by(by_score)?;
        let margin = around.len().div_ceil(LEVEL_ENDS);
        let stride = around.len().div_ceil(SLOPE_GRID);
        let last = around.end - margin;
        let starts = (around.start + margin..last).step_by(stride);
        let slopes =
            starts.flat_map(|from| (from + 1..=last).step_by(stride).map(move |to| from..to));
        let needed = step_score + evidence * self.signal.noise(around);
        match slopes.map(scored).max_by(by_score) {
            Some((score, slope)) if score > needed => Some(slope),
            _ => Some(step),
        }
    }

    /// The explained sum of squares of a regression on a ramp that goes from 0 to 1 over `slope`.
    fn explained(&self, slope: &Range<usize>) -> f64 {
        let Signal { hits, exposure, .. } = self.signal;
        let from = slope.start as f64;
        let length = slope.len().max(1) as f64;
        let top = slope.end..self.around.end;
        let (on_slope, on_slope_x) = (exposure.over(slope), self.exposure_x.over(slope));
        let squares =
            self.exposure_xx.over(slope) - 2.0 * from * on_slope_x + from * from * on_slope;
        let shape = (on_slope_x - from * on_slope) / length + exposure.over(&top);
        let shape_squared = squares / (length * length) + exposure.over(&top);
        let shape_hits =
            (self.hits_x.over(slope) - from * hits.over(slope)) / length + hits.over(&top);
        let covariance = shape_hits - shape * self.signal.level(&self.around);
        let variance = shape_squared - shape * shape / exposure.over(&self.around);
        if variance > 0.0 {
            covariance * covariance / variance
        } else {
            0.0
        }
    }
}

/// The episodes in one direction, in the order of time.
pub fn find(signal: &Signal<'_>, stretches: &[Range<usize>], direction: Direction) -> Vec<Episode> {
    let level = |bins: &Range<usize>| direction.sign() * signal.level(bins);
    let mut episodes = Vec::new();
    let mut next = 1;
    while let Some(first) = stretches.get(next) {
        let (earlier, later) = stretches.split_at(next);
        // The baseline is the higher of the previous and the median level: a dip's end is no rise.
        let candidates = [&earlier[next - 1], usual(signal, earlier)];
        let base = candidates.map(level).into_iter().fold(f64::MIN, f64::max);
        let away = &later[..stretches_away(later, |bins| level(bins) - base)];
        next += away.len().max(1);

        let excess = |bins: &Range<usize>| (level(bins) - base) * signal.exposure.over(bins);
        let least_excess = SUBSTANTIAL * away.iter().map(excess).fold(0.0, f64::max);
        let substantial = away
            .iter()
            .filter(|stretch| excess(stretch) >= least_excess);
        let peak = substantial.map(level).fold(base, f64::max);
        let reaching = |part: f64| {
            let reaches = |stretch: &&Range<usize>| level(stretch) >= base + part * (peak - base);
            Some(away.iter().find(reaches)?.start..away.iter().rfind(reaches)?.end)
        };
        if let (Some(after), Some(lasting)) = (reaching(PLATEAU), reaching(LASTING)) {
            let [previous, usual] = candidates;
            let is_dip = base - level(previous) > RETURNED * (peak - base);
            episodes.push(Episode {
                direction,
                before: if is_dip { usual.start } else { previous.start }..first.start,
                after,
                end: lasting.end,
            });
        }
    }
    episodes
}

/// How many leading stretches form one episode. `height` gives a range's level above the baseline.
fn stretches_away(stretches: &[Range<usize>], height: impl Fn(&Range<usize>) -> f64) -> usize {
    let start = stretches[0].start;
    let mut count = 0;
    let mut end = start;
    for (index, stretch) in stretches.iter().enumerate() {
        if (stretch.start - end) as f64 > BRIEF_DIP * (end - start) as f64 {
            break;
        }
        let so_far = height(&(start..stretch.end));
        if so_far > 0.0 && height(stretch) > RETURNED * so_far {
            count = index + 1;
            end = stretch.end;
        }
    }
    count
}

/// The stretch with the median level, where each stretch is weighted by its length.
fn usual<'a>(signal: &Signal<'_>, stretches: &'a [Range<usize>]) -> &'a Range<usize> {
    let mut sorted: Vec<&Range<usize>> = stretches.iter().collect();
    sorted.sort_by(|a, b| signal.level(a).total_cmp(&signal.level(b)));
    let mut left = stretches.iter().map(Range::len).sum::<usize>() / 2;
    for stretch in sorted {
        if stretch.len() > left {
            return stretch;
        }
        left -= stretch.len();
    }
    &stretches[0]
}
