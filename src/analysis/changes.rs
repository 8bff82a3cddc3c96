//! Finds the few largest changes in a function's share that sampling noise cannot explain.

use std::ops::Range;

use rayon::prelude::*;

use super::functions::{Function, FunctionId};
use super::tally::Tally;
use crate::error::Result;
use crate::recording::{
    Children, Clock, FrameKind, Measure, ROOT, Selection, Slice, Slicing, StackId, Stacks,
};

#[derive(Clone, Debug)]
pub struct Change {
    pub function: FunctionId,
    /// Shares of all work.
    pub before: f64,
    pub after: f64,
    /// Seconds from the first sample: the last moment at the old share, and one well into the new.
    pub start: f64,
    pub end: f64,
    /// The seconds that both shares were measured over.
    pub compared: Range<f64>,
}

const MOST_CHANGES: usize = 4;
const MOST_BINS: usize = 48;
const SMALLEST_CHANGE: f64 = 0.12;
/// In standard errors. Some 100,000 comparisons are made, and noise must win none of them.
const SIGNIFICANCE: f64 = 5.5;
const FEWEST_SAMPLES: f64 = 30.0;
/// A callee takes the caption from its caller when it explains this much of the change.
const EXPLAINS: f64 = 0.8;
/// Changes are at least this part of the clip apart, so that each caption can be read.
const SPACING: f64 = 0.15;
const START_UP: f64 = 0.18;

/// Running sums over the bins, so that any stretch is one subtraction.
struct Sums(Vec<f64>);

impl Sums {
    fn new(values: impl Iterator<Item = f64>) -> Self {
        let running = values.scan(0.0, |sum, value| {
            *sum += value;
            Some(*sum)
        });
        Self(std::iter::once(0.0).chain(running).collect())
    }

    fn over(&self, bins: &Range<usize>) -> f64 {
        self.0[bins.end] - self.0[bins.start]
    }
}

struct Series {
    function: FunctionId,
    work: Sums,
    /// Its mean depth, weighted by work.
    depth: f64,
    /// How much more it varies from bin to bin than independent samples would.
    dispersion: f64,
}

struct Bins {
    work: Sums,
    /// How many independent samples the work amounts to.
    evidence: Sums,
    count: usize,
}

#[derive(Clone)]
struct Comparison {
    before: Range<usize>,
    after: Range<usize>,
}

impl Bins {
    fn share(&self, series: &Series, bins: &Range<usize>) -> f64 {
        (series.work.over(bins) / self.work.over(bins).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
    }

    fn difference(&self, series: &Series, pair: &Comparison) -> f64 {
        self.share(series, &pair.after) - self.share(series, &pair.before)
    }

    /// The difference in standard errors. The arcsine makes that right for shares near 0 and 1 too.
    fn clarity(&self, series: &Series, pair: &Comparison) -> f64 {
        let angle = |bins| 2.0 * self.share(series, bins).sqrt().asin();
        (angle(&pair.after) - angle(&pair.before)).abs()
            / self.error(pair)
            / series.dispersion.sqrt()
    }

    fn error(&self, pair: &Comparison) -> f64 {
        (1.0 / self.evidence.over(&pair.before) + 1.0 / self.evidence.over(&pair.after)).sqrt()
    }

    fn dispersion(&self, series: &Series) -> f64 {
        let neighbours = (1..self.count).map(|bin| Comparison {
            before: bin - 1..bin,
            after: bin..bin + 1,
        });
        let mut steps: Vec<f64> = neighbours
            .map(|pair| self.clarity(series, &pair).powi(2))
            .collect();
        steps.sort_by(f64::total_cmp);
        // With few bins a real change would pass for the usual step. 0.455 is the median of a squared standard normal.
        if steps.len() < 7 {
            1.0
        } else {
            (steps[steps.len() / 2] / 0.455).max(1.0)
        }
    }

    /// Equal stretches before and after each possible ramp.
    fn comparisons(&self) -> Vec<Comparison> {
        let mut pairs = Vec::new();
        for length in [1, 2, 3, 4, 6]
            .into_iter()
            .filter(|&length| length > 1 || self.count < 16)
        {
            for ramp in [0, 1, 2, 4, 6, 8, 11] {
                for start in 0..(self.count + 1).saturating_sub(2 * length + ramp) {
                    let later = start + length + ramp;
                    pairs.push(Comparison {
                        before: start..start + length,
                        after: later..later + length,
                    });
                }
            }
        }
        pairs.retain(|pair| {
            self.evidence
                .over(&pair.before)
                .min(self.evidence.over(&pair.after))
                >= FEWEST_SAMPLES
        });
        pairs
    }

    /// A function's most telling rise or fall, and its score.
    fn best<'a>(
        &self,
        series: &Series,
        sign: f64,
        pairs: &'a [Comparison],
    ) -> Option<(f64, &'a Comparison)> {
        let mut best: Option<(f64, &Comparison)> = None;
        for pair in pairs {
            let difference = sign * self.difference(series, pair);
            let ramp = (pair.after.start - pair.before.end) as f64;
            if difference < SMALLEST_CHANGE {
                continue;
            }
            // Lucky peaks of a few samples are discounted, lasting changes count for more, and of equal ones the tightest is taken.
            let score = (difference - 0.6 * self.error(pair))
                * (pair.after.len() as f64).powf(0.2)
                * (1.0 - 0.015 * ramp);
            if best.is_none_or(|(best, _)| score > best)
                && self.clarity(series, pair) >= SIGNIFICANCE
            {
                best = Some((score, pair));
            }
        }
        best
    }
}

pub struct Search<'a> {
    pub selection: &'a Selection<'a>,
    pub calls: &'a Stacks,
    pub call_of: &'a [StackId],
    pub functions: &'a [Function],
    pub reverse: bool,
}

impl Search<'_> {
    /// The largest first.
    pub fn run(&self) -> Result<Vec<Change>> {
        let count = match self.selection.recording.clock {
            Clock::Profiles(count) => count.min(MOST_BINS),
            _ => (self.selection.samples.len() / 20).clamp(1, MOST_BINS),
        };
        let slices = self.selection.slices(Slicing::Count(count), false)?;
        let (bins, series) = self.measure(&slices);
        let pairs = bins.comparisons();
        // Every program leaves its start-up, with a change near 100% that nobody is looking for.
        let interest = |pair: &Comparison| {
            if (pair.before.end as f64) < START_UP * bins.count as f64 {
                0.2
            } else {
                1.0
            }
        };
        // A fall is mostly the other side of some rise, and the rise names the culprit.
        let rise_and_fall = |series| {
            [(1.0, 1.0), (-1.0, 0.4)].map(|(sign, preference)| {
                let (score, pair) = bins.best(series, sign, &pairs)?;
                Some((score * preference * interest(pair), series, pair))
            })
        };
        let mut found: Vec<(f64, &Series, &Comparison)> = series
            .par_iter()
            .flat_map_iter(rise_and_fall)
            .flatten()
            .collect();
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        let seconds = |time: u64| self.selection.seconds(time);
        let spacing = SPACING * self.selection.duration();
        let mut changes: Vec<Change> = Vec::new();
        for (_, widest, pair) in found {
            let Some(culprit) = self.most_specific(&bins, &series, widest, pair) else {
                continue;
            };
            let change = Change {
                function: culprit.function,
                before: bins.share(culprit, &pair.before),
                after: bins.share(culprit, &pair.after),
                start: seconds(slices[pair.before.end - 1].end),
                end: seconds(slices[pair.after.start + pair.after.len() / 2].end),
                compared: seconds(slices[pair.before.start].start)
                    ..seconds(slices[pair.after.end - 1].end),
            };
            let reach = |change: &Change| change.end.max(change.start + spacing);
            let clashes = |other: &Change| {
                other.function == change.function
                    || (change.start < reach(other) && other.start < reach(&change))
            };
            if changes.len() < MOST_CHANGES && !changes.iter().any(clashes) {
                changes.push(change);
            }
        }
        Ok(changes)
    }

    fn most_specific<'s>(
        &self,
        bins: &Bins,
        all: &'s [Series],
        widest: &Series,
        pair: &Comparison,
    ) -> Option<&'s Series> {
        let function = |series: &Series| &self.functions[series.function as usize];
        let explains = |series: &&Series| {
            let difference = bins.difference(series, pair);
            difference / bins.difference(widest, pair) >= EXPLAINS
                && difference.abs() >= SMALLEST_CHANGE
                && bins.clarity(series, pair) >= SIGNIFICANCE
        };
        let depth = |series: &Series| {
            if self.reverse {
                -series.depth
            } else {
                series.depth
            }
        };
        let named = all
            .iter()
            .filter(|series| !function(series).opaque)
            .filter(explains);
        named.max_by(|a, b| {
            function(a)
                .layer()
                .cmp(&function(b).layer())
                .then(depth(a).total_cmp(&depth(b)))
        })
    }

    /// Each notable function's inclusive work in each bin.
    fn measure(&self, slices: &[Slice]) -> (Bins, Vec<Series>) {
        let outermost = self.outermost_depths();
        let mut tally = Tally::new(self.calls.len());
        let mut by_function = Tally::new(self.functions.len());
        let mut depths = vec![0.0; self.functions.len()];
        let mut is_notable = vec![false; self.functions.len()];
        let mut rows: Vec<Vec<(FunctionId, f64)>> = Vec::new();
        let mut totals = Vec::new();
        for slice in slices {
            let samples = &self.selection.samples[slice.samples.clone()];
            samples.iter().for_each(|sample| {
                tally.add(
                    self.call_of[sample.stack as usize],
                    self.selection.work(sample),
                )
            });
            let mut total = 0.0;
            tally.sum(
                |call| self.calls.parent(call),
                |call, work| match outermost[call as usize] {
                    _ if call == ROOT => total = work,
                    Some(depth) => {
                        by_function.add(self.calls.frame(call), work);
                        depths[self.calls.frame(call) as usize] += work * f64::from(depth);
                    }
                    None => {}
                },
            );
            tally.drain(|_, _| {});
            let mut row = Vec::new();
            by_function.drain(|function, work| {
                is_notable[function as usize] |= work >= SMALLEST_CHANGE * total && work > 0.0;
                row.push((function, work));
            });
            rows.push(row);
            totals.push(total);
        }
        let evidence = Sums::new(slices.iter().map(|slice| evidence(self.selection, slice)));
        let bins = Bins {
            work: Sums::new(totals.into_iter()),
            evidence,
            count: slices.len(),
        };
        let is_wanted = |&id: &FunctionId| {
            is_notable[id as usize] && self.functions[id as usize].kind != FrameKind::LostRoot
        };
        let series = (0..self.functions.len() as FunctionId)
            .filter(is_wanted)
            .map(|function| {
                let work = Sums::new(rows.iter().map(|row| {
                    row.binary_search_by_key(&function, |entry| entry.0)
                        .map_or(0.0, |at| row[at].1)
                }));
                let depth = depths[function as usize] / work.over(&(0..bins.count));
                let series = Series {
                    function,
                    work,
                    depth,
                    dispersion: 1.0,
                };
                Series {
                    dispersion: bins.dispersion(&series),
                    ..series
                }
            });
        let series = series.collect();
        (bins, series)
    }

    /// The depth of each call that is not inside another call of its function, so that recursion counts once.
    fn outermost_depths(&self) -> Vec<Option<u16>> {
        let calls = self.calls;
        let mut children = Children::new(
            calls.len(),
            (1..calls.len() as StackId).map(|call| (calls.parent(call), call)),
        );
        let mut depths = vec![None; calls.len()];
        let mut open = vec![0_u32; self.functions.len()];
        let mut path: Vec<StackId> = Vec::new();
        let mut pending = children.of(ROOT).to_vec();
        while let Some(call) = pending.pop() {
            while let Some(left) = path.pop_if(|&mut last| last != calls.parent(call)) {
                open[calls.frame(left) as usize] -= 1;
            }
            let open = &mut open[calls.frame(call) as usize];
            depths[call as usize] = (*open == 0).then_some(path.len() as u16);
            *open += 1;
            path.push(call);
            pending.extend_from_slice(children.of(call));
        }
        depths
    }
}

/// How many independent samples a slice amounts to: fewer than it has when their weights differ.
fn evidence(selection: &Selection<'_>, slice: &Slice) -> f64 {
    let weights = || {
        selection.samples[slice.samples.clone()]
            .iter()
            .map(|sample| selection.work(sample))
            .filter(|&work| work > 0.0)
    };
    let sum: f64 = weights().sum();
    match selection.event.measure {
        _ if sum == 0.0 => 0.0,
        // Counts may be in any unit; the smallest is taken for one sample.
        Measure::Count => sum / weights().fold(f64::MAX, f64::min).max(1.0),
        _ => sum * sum / weights().map(|work| work * work).sum::<f64>(),
    }
}
