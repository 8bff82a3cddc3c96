//! Joins a series' stretches into episodes: its level leaves the baseline, and may come back.

use std::ops::Range;

use super::signal::Signal;
use crate::analysis::path::{MOST, SAME_SAMPLES};

/// An amount under this part of another is negligible beside it. That decides when an episode has ended, when
/// a burst is too small to repeat a larger one, and when a function has stopped.
pub const DWARFED: f64 = 1.0 / 3.0;
/// Under this part of an episode is too brief to count: a dip within it, or the time between two of its edges.
pub const BRIEF: f64 = 0.15;
/// A change begins when this part of it has happened. A lower level is baseline, however long it holds.
pub const BEGUN: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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

/// One rise or fall. `before` is the baseline, `after` the plateau, and any gap between them a ramp.
#[derive(Clone, Debug)]
pub struct Episode {
    pub direction: Direction,
    /// The level that it leaves. That is the usual one, if `before` ends in a dip.
    pub base: f64,
    pub before: Range<usize>,
    pub after: Range<usize>,
    pub end: usize,
}

impl Episode {
    pub fn span(&self) -> Range<usize> {
        self.before.end..self.end
    }

    /// The hits that a rise adds to what the baseline predicts, or that a fall takes away.
    pub fn excess(&self, signal: &Signal) -> f64 {
        let expected = self.base * signal.exposure.over(&self.span());
        self.direction.sign() * (signal.hits.over(&self.span()) - expected)
    }
}

/// The episodes in one direction, in bins, and in the order of time.
pub fn find(signal: &Signal, segments: &[Range<usize>], direction: Direction) -> Vec<Episode> {
    let stretches = signal.stretches(segments);
    let level = |bins: &Range<usize>| direction.sign() * signal.level(bins);
    let mut episodes = Vec::new();
    let mut next = 1;
    while next < stretches.len() {
        let (earlier, later) = stretches.split_at(next);
        // The baseline is the higher of the previous and the median level: a dip's end is no rise.
        let (previous, usual) = (&earlier[next - 1], usual(signal, earlier));
        let base = level(previous).max(level(usual));
        let away = &later[..stretches_away(later, |bins| level(bins) - base)];
        next += away.len().max(1);

        let excess = |bins: &Range<usize>| (level(bins) - base) * signal.exposure.over(bins);
        let least_excess = BRIEF * away.iter().map(excess).sum::<f64>();
        let substantial = away
            .iter()
            .filter(|stretch| excess(stretch) >= least_excess);
        let peak = substantial.map(level).fold(base, f64::max);
        let reaching = |part: f64| {
            let reaches = |stretch: &&Range<usize>| level(stretch) >= base + part * (peak - base);
            Some(away.iter().find(reaches)?.start..away.iter().rfind(reaches)?.end)
        };
        if let (Some(foot), Some(after), Some(lasting)) =
            (reaching(BEGUN), reaching(SAME_SAMPLES), reaching(MOST))
        {
            let is_dip = base - level(previous) > DWARFED * (peak - base);
            episodes.push(Episode {
                direction,
                base: base.abs(),
                before: if is_dip { usual.start } else { previous.start }..foot.start,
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
        if (stretch.start - end) as f64 > BRIEF * (end - start) as f64 {
            break;
        }
        let so_far = height(&(start..stretch.end));
        if so_far > 0.0 && height(stretch) > DWARFED * so_far {
            count = index + 1;
            end = stretch.end;
        }
    }
    count
}

/// The stretch with the median level, where each stretch is weighted by its exposure.
fn usual<'a>(signal: &Signal, stretches: &'a [Range<usize>]) -> &'a Range<usize> {
    let size = |stretch: &Range<usize>| signal.exposure.over(stretch);
    let mut sorted: Vec<&Range<usize>> = stretches.iter().collect();
    sorted.sort_by(|a, b| signal.level(a).total_cmp(&signal.level(b)));
    let mut left = stretches.iter().map(size).sum::<f64>() / 2.0;
    let median = sorted.into_iter().find(|stretch| {
        left -= size(stretch);
        left < 0.0
    });
    median.unwrap_or(&stretches[0])
}
