//! Cuts the recording into windows of time, and weighs the call tree's nodes in each.
//!
//! `edges` aligns the slices with the changes, and each slice's samples are summed by node.
//! `smoothing` mixes in neighbouring slices against noise, `pruning` drops nodes too narrow to see,
//! `stops` inserts the windows that captions pause on, and `scale` turns loads into widths.

pub mod edges;
mod pruning;
mod smoothing;
mod stops;
mod tree_sums;

use std::ops::Range;

use rayon::prelude::*;

use self::pruning::Pruning;

use self::smoothing::Term;
pub use self::stops::Stop;
use self::tree_sums::TreeSums;
use super::Profile;
use super::tree::NodeId;
use crate::error::Result;
use crate::recording::{Clock, Selection, Slice, Slicing};
use crate::settings::{Scale, Windows};

/// How many samples each window draws at random from a profile without time, to make it flicker.
const FLICKER_SAMPLES: usize = 400;
/// A window with fewer than `FEW_SAMPLES` counts as at least `LEAST_FULLNESS` of the usual length.
/// Dividing a few samples by a very short time would turn their noise into a large load.
const FEW_SAMPLES: usize = 10;
const LEAST_FULLNESS: f64 = 0.25;

#[derive(Clone, Debug)]
pub struct WindowSpec {
    pub slicing: Slicing,
    pub settings: Windows,
    /// Nodes narrower than this part of the width are merged into their parent.
    pub floor: f64,
    /// The narrow callees of a node that stays are kept too, to be drawn as one.
    pub keeps_slivers: bool,
    /// In the order of time.
    pub stops: Vec<Stop>,
}

#[derive(Clone, Debug, Default)]
pub struct Window {
    /// Seconds from the first sample.
    pub start: f64,
    pub end: f64,
    /// The seconds that its graph is made from, which smoothing widens.
    pub shown: Range<f64>,
    /// How many busy samples come before the start of `shown`, and before its end.
    pub counts: Range<f64>,
    /// Its index in `WindowSpec::stops`, or `None` for a regular window.
    pub stop: Option<usize>,
    /// The part of the graph's width that it fills. Zero when idle.
    pub width: f64,
    /// The window is a whole recording of a comparison, so its width is an amount and not a rate.
    pub is_total: bool,
    /// It stands still, so its narrow boxes are drawn: they cannot jitter.
    pub is_detailed: bool,
    /// The share of its work that `--search` finds.
    pub matched: f64,
    /// Each visible node's share of the work, without its visible children. Sorted by node.
    pub shares: Vec<(NodeId, f32)>,
}

/// Sorted by node.
type Weights = Vec<(NodeId, f64)>;

/// One slice's own samples.
struct Raw {
    slice: Slice,
    weights: Weights,
    work: f64,
    /// The number of samples that are not idle.
    samples: f64,
}

pub fn build(
    selection: &Selection<'_>,
    profile: &Profile,
    spec: &WindowSpec,
) -> Result<Vec<Window>> {
    let mut windows = unscaled(selection, profile, spec)?;
    scale(windows.iter_mut().collect(), spec);
    Ok(windows)
}

/// One window of these seconds or of all, with the detail that a view of this width needs.
pub fn of_span(
    selection: &Selection<'_>,
    profile: &Profile,
    spec: &WindowSpec,
    seconds: Option<Range<f64>>,
    view_width: f64,
) -> Window {
    let pruning = Pruning::new(profile, spec, 1).within(view_width);
    let samples = seconds
        .as_ref()
        .map_or(selection.whole_indices(), |seconds| {
            selection.indices_in(seconds)
        });
    stops::summarise(
        seconds.unwrap_or(selection.range_seconds()),
        samples,
        selection,
        &pruning,
    )
}

/// Like `build`, but each `width` is still a load, so that `scale` can take several sets together.
pub fn unscaled(
    selection: &Selection<'_>,
    profile: &Profile,
    spec: &WindowSpec,
) -> Result<Vec<Window>> {
    let mut raw = raw_windows(selection, profile, spec)?;
    if spec.settings.skips_idle && raw.iter().any(|window| window.work > 0.0) {
        raw.retain(|window| window.work > 0.0);
    }
    let pruning = Pruning::new(profile, spec, raw.len());
    let new_sums = || TreeSums::new(profile.nodes.len());
    let mixes = smoothing::mixes(&spec.settings, &raw, profile);
    let mut counts = vec![0.0];
    for (index, window) in raw.iter().enumerate() {
        counts.push(counts[index] + window.samples);
    }
    let finish = |sums: &mut TreeSums, index: usize| {
        let mix = &mixes[index];
        let own = &raw[index];
        let mut window = pruning.summarise(sums);
        window.width /= mix.length;
        window.start = selection.seconds(own.slice.start);
        window.end = selection.seconds(own.slice.end);
        window.shown = selection.seconds(raw[mix.covered.start].slice.start)
            ..selection.seconds(raw[mix.covered.end - 1].slice.end);
        window.shown = stops::shown_of(window.shown, selection);
        window.counts = counts[mix.covered.start]..counts[mix.covered.end];
        window
    };
    let add = |sums: &mut TreeSums, index: usize| {
        for &Term { window, factor } in &mixes[index].terms {
            for &(node, weight) in &raw[window].weights {
                sums.add(node, weight * factor);
            }
        }
    };
    let mut windows: Vec<Window> = if spec.settings.is_cumulative {
        let mut sums = new_sums();
        let so_far = |index: usize| {
            add(&mut sums, index);
            finish(&mut sums, index)
        };
        (0..raw.len()).map(so_far).collect()
    } else {
        let alone = |sums: &mut TreeSums, index: usize| {
            add(sums, index);
            let window = finish(sums, index);
            sums.drain(|_, _| {});
            window
        };
        (0..raw.len())
            .into_par_iter()
            .map_init(new_sums, alone)
            .collect()
    };
    let usual_nanos = (raw[0].slice.end - raw[0].slice.start) as f64 / raw[0].slice.fullness;
    let are_rates = !selection.is_level() && !spec.settings.is_cumulative;
    stops::insert(
        &mut windows,
        &spec.stops,
        selection,
        &pruning,
        are_rates.then_some(usual_nanos),
    );
    Ok(windows)
}

fn raw_windows(
    selection: &Selection<'_>,
    profile: &Profile,
    spec: &WindowSpec,
) -> Result<Vec<Raw>> {
    let mut slices = selection.slices(spec.slicing, spec.settings.skips_idle)?;
    let new_sums = || TreeSums::new(profile.nodes.len());
    if selection.clock == Clock::Profiles(1) && slices.len() > 1 {
        let samples = 0..selection.samples.len();
        let whole = Slice {
            samples,
            ..slices[0].clone()
        };
        let mut sums = new_sums();
        let whole = Raw::new(selection, profile, whole, &mut sums);
        return Ok(whole.resampled(slices.len(), &mut sums));
    }
    edges::keep_profiles_whole(&mut slices, selection);
    if spec.settings.follows_changes {
        edges::follow_changes(&mut slices, selection, &profile.timeline.edges);
    }
    let gather = |sums: &mut TreeSums, slice: Slice| Raw::new(selection, profile, slice, sums);
    Ok(slices.into_par_iter().map_init(new_sums, gather).collect())
}

impl Raw {
    fn new(
        selection: &Selection<'_>,
        profile: &Profile,
        mut slice: Slice,
        sums: &mut TreeSums,
    ) -> Self {
        let samples = &selection.samples[slice.samples.clone()];
        for sample in samples {
            sums.add(profile.node_of(sample.stack), selection.work(sample));
        }
        if samples.len() < FEW_SAMPLES {
            slice.fullness = slice.fullness.max(LEAST_FULLNESS);
        }
        Self::drained(sums, slice, super::busy_count(selection, samples))
    }

    fn drained(sums: &mut TreeSums, slice: Slice, samples: f64) -> Self {
        let mut weights = Weights::new();
        let mut work = 0.0;
        sums.drain(|node, weight| {
            if weight > 0.0 {
                weights.push((node, weight));
                work += weight;
            }
        });
        Self {
            slice,
            weights,
            work,
            samples,
        }
    }

    /// Windows for a profile without time, by bootstrap resampling from a fixed seed.
    fn resampled(&self, count: usize, sums: &mut TreeSums) -> Vec<Self> {
        let mut total = 0.0;
        let mut running = Vec::with_capacity(self.weights.len());
        for &(_, weight) in &self.weights {
            total += weight;
            running.push(total);
        }
        let mut random = fastrand::Rng::with_seed(0);
        let draw = |_| {
            for _ in 0..FLICKER_SAMPLES {
                let pick = random.f64() * total;
                let index = running.partition_point(|&sum| sum < pick);
                if let Some(&(node, _)) = self.weights.get(index) {
                    sums.add(node, 1.0);
                }
            }
            Self::drained(sums, self.slice.clone(), self.samples)
        };
        (0..count).map(draw).collect()
    }
}

/// Turns each `width` from a load into a fraction of the graph. A quantile of the loads fills it.
pub fn scale(windows: Vec<&mut Window>, spec: &WindowSpec) {
    let regular = windows.iter().filter(|window| window.stop.is_none());
    let loads = regular.map(|window| window.width);
    let mut busy: Vec<f64> = loads.filter(|&load| load > 0.0).collect();
    busy.sort_by(f64::total_cmp);
    let quantile = if spec.settings.is_cumulative {
        1.0
    } else {
        spec.settings.full_load
    };
    let rank = (busy.len().saturating_sub(1) as f64 * quantile).round() as usize;
    let full = busy.get(rank).copied().unwrap_or(1.0);
    for window in windows {
        window.width = match spec.settings.scale {
            Scale::Share if window.width > 0.0 => 1.0,
            Scale::Share | Scale::Load => (window.width / full)
                .min(1.0)
                .powf(spec.settings.load_exponent),
        };
    }
}
