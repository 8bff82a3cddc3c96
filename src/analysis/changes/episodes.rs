//! Reads a signal's stretches as episodes: a level leaves its usual place, and may come back.

use std::ops::Range;

use super::signal::{Signal, Sums};

/// An episode is over once the level is back within this part of its excursion.
const RETURNED: f64 = 0.25;
/// A dip that is shorter than this part of the episode so far does not end it.
const BRIEF_DIP: f64 = 0.15;
/// Only a stretch with this much of an episode's excess can be its peak, so that no blip is.
const SUBSTANTIAL: f64 = 0.15;
/// Parts of the way to the peak: from here on a level is on the plateau, and up to here it lasts.
const PLATEAU: f64 = 0.8;
const LASTING: f64 = 0.5;
/// A slope must fit better than a step by this many variances.
const SLOPE_EVIDENCE: f64 = 12.0;
/// Each end of a slope is tried in this many places.
const SLOPE_GRID: usize = 96;
/// How often the start of a slope is fitted again, each time to its lower half.
const CLOSER_LOOKS: usize = 2;
/// A slope leaves at least this part of its surroundings at each end, to measure the levels in.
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

/// In bins. The level is on its way between `before` and `after`, if they do not meet.
#[derive(Clone, Debug)]
pub struct Episode {
    pub direction: Direction,
    pub before: Range<usize>,
    pub after: Range<usize>,
    /// When it is over.
    pub end: usize,
}

impl Episode {
    pub fn span(&self) -> Range<usize> {
        self.before.end..self.end
    }

    /// The hits that it adds to the old level's, or takes from them.
    pub fn excess(&self, signal: &Signal<'_>) -> f64 {
        let expected = signal.level(&self.before) * signal.exposure.over(&self.span());
        self.direction.sign() * (signal.hits.over(&self.span()) - expected)
    }

    /// Settles where the level starts and stops moving, by least squares.
    pub fn fit_slope(&mut self, signal: &Signal<'_>) {
        let mut fit = SlopeFit::new(signal, self.before.start..self.after.end);
        let Some(mut moving) = fit.best(SLOPE_EVIDENCE) else {
            return;
        };
        self.after.start = moving.end;
        // A real rise is no straight line, so its foot is found from its lower part alone.
        for _ in 0..CLOSER_LOOKS {
            if moving.len() > 2 {
                fit.around.end = moving.start.midpoint(moving.end) + 1;
                moving = fit.best(0.0).unwrap_or(moving);
            }
        }
        self.before.end = moving.start.min(self.after.start);
        // Squares are blind to the first few samples of what never ran before.
        if let Some(foot) = signal.turn_within(&self.before, self.direction.sign()) {
            self.before.end = foot;
        }
    }
}

/// Running sums from which the fit of any slope follows at once. `x` is the middle of a bin.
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

    /// The best slope if it beats the best step by this many variances, and else that step.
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

    /// The variation that a shape explains which is 0 before `slope`, and 1 after it.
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
        // The recovery from a dip is no rise.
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

/// How many of the first stretches are one episode. `height` is a level above the base.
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

/// The stretch with the median level.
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
