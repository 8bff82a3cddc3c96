//! Each window's weights on the call tree: smoothed, scaled to the graph's width, and pruned.

use rayon::prelude::*;

use super::Profile;
use super::tally::Tally;
use super::tree::{Node, NodeId};
use crate::error::Result;
use crate::options::Scale;
use crate::recording::{Clock, Selection, Slice, Slicing};

#[derive(Clone, Copy, Debug)]
pub struct WindowSpec {
    pub slicing: Slicing,
    pub smooth: f64,
    pub cumulative: bool,
    pub skip_idle: bool,
    pub scale: Scale,
    /// Under `Scale::Load`, the quantile of the busy windows' loads that fills the width.
    pub full_load: f64,
    /// Nodes narrower than this part of the width are merged into their parent.
    pub floor: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Window {
    /// Seconds from the first sample.
    pub start: f64,
    pub end: f64,
    pub samples: f64,
    /// Its unsmoothed load, as a part of the busiest window's.
    pub load: f64,
    /// The part of the graph's width that it fills. Zero when idle.
    pub width: f64,
    /// The share of its work that `--search` finds.
    pub matched: f64,
    /// The share of its work that each visible node has without its visible children, sorted by node.
    pub shares: Vec<(NodeId, f32)>,
}

type Weights = Vec<(NodeId, f64)>;

/// Entries in all windows together. Only thousands of windows come near it.
const MOST_ENTRIES: usize = 8_000_000;
/// How many samples each window of a flickering still draws.
const FLICKER_SAMPLES: usize = 400;

pub fn build(
    selection: &Selection<'_>,
    profile: &Profile,
    spec: &WindowSpec,
) -> Result<Vec<Window>> {
    let mut slices = selection.slices(spec.slicing, spec.skip_idle)?;
    // The load of a very short last window with a few samples would be their noise, magnified.
    let thin = slices.iter_mut().filter(|slice| slice.samples.len() < 10);
    thin.for_each(|slice| slice.fullness = slice.fullness.max(0.25));
    let new_tally = || Tally::new(profile.nodes.len());
    let mut raw: Vec<Weights> = match selection.recording.clock {
        Clock::Profiles(1) if slices.len() > 1 => {
            let whole = Slice {
                samples: 0..selection.samples.len(),
                ..slices[0].clone()
            };
            slices.fill(whole);
            resample(
                &own_weights(selection, profile, &slices[0], &mut new_tally()),
                slices.len(),
                &mut new_tally(),
            )
        }
        _ => slices
            .par_iter()
            .map_init(new_tally, |tally, slice| {
                own_weights(selection, profile, slice, tally)
            })
            .collect(),
    };
    if spec.skip_idle && raw.iter().any(|weights| !weights.is_empty()) {
        (slices, raw) = slices
            .into_iter()
            .zip(raw)
            .filter(|(_, weights)| !weights.is_empty())
            .unzip();
    }
    let most_entries = (MOST_ENTRIES / raw.len()).max(400);
    let summarise = |tally: &mut Tally, length: f64| {
        summarise(tally, profile, spec.floor, most_entries, length)
    };
    let mut windows: Vec<Window> = if spec.cumulative {
        let mut tally = new_tally();
        let add = |weights: &Weights| {
            weights
                .iter()
                .for_each(|&(node, weight)| tally.add(node, weight));
            summarise(&mut tally, 1.0)
        };
        raw.iter().map(add).collect()
    } else {
        let smooth = |tally: &mut Tally, index: usize| {
            let length = blur(tally, &raw, &slices, index, spec.smooth);
            let window = summarise(tally, length);
            tally.drain(|_, _| {});
            window
        };
        (0..raw.len())
            .into_par_iter()
            .map_init(new_tally, smooth)
            .collect()
    };
    for ((window, slice), weights) in windows.iter_mut().zip(&slices).zip(&raw) {
        (window.start, window.end) = (selection.seconds(slice.start), selection.seconds(slice.end));
        window.samples = selection
            .event
            .count(&selection.samples[slice.samples.clone()]);
        window.load = weights.iter().map(|entry| entry.1).sum::<f64>() / slice.fullness;
    }
    scale(&mut windows, spec);
    Ok(windows)
}

fn own_weights(
    selection: &Selection<'_>,
    profile: &Profile,
    slice: &Slice,
    tally: &mut Tally,
) -> Weights {
    for sample in &selection.samples[slice.samples.clone()] {
        tally.add(
            profile.node_of[sample.stack as usize],
            selection.work(sample),
        );
    }
    drain(tally)
}

fn drain(tally: &mut Tally) -> Weights {
    let mut weights = Weights::new();
    tally.drain(|node, weight| weights.extend((weight > 0.0).then_some((node, weight))));
    weights
}

/// Windows for a profile without time: each draws its own samples from it, from a fixed seed.
fn resample(profile: &Weights, count: usize, tally: &mut Tally) -> Vec<Weights> {
    let mut total = 0.0;
    let mut running = Vec::with_capacity(profile.len());
    for &(_, weight) in profile {
        total += weight;
        running.push(total);
    }
    let mut random = fastrand::Rng::with_seed(0);
    let draw = |_| {
        for _ in 0..FLICKER_SAMPLES {
            let pick = random.f64() * total;
            if let Some(&(node, _)) = profile.get(running.partition_point(|&sum| sum < pick)) {
                tally.add(node, 1.0);
            }
        }
        drain(tally)
    };
    (0..count).map(draw).collect()
}

/// Adds a window and, by a Gaussian, its neighbours. Gives the length of time added, in windows.
fn blur(tally: &mut Tally, raw: &[Weights], slices: &[Slice], index: usize, sigma: f64) -> f64 {
    // An idle window stays idle: its neighbours' work did not happen then.
    let reach = if raw[index].is_empty() {
        0
    } else {
        (sigma * 2.5).round().min(raw.len() as f64) as usize
    };
    let mut length = 0.0;
    for other in index.saturating_sub(reach)..raw.len().min(index + reach + 1) {
        let distance = other.abs_diff(index) as f64;
        let factor = if other == index {
            1.0
        } else {
            (-0.5 * (distance / sigma).powi(2)).exp()
        };
        raw[other]
            .iter()
            .for_each(|&(node, weight)| tally.add(node, weight * factor));
        length += factor * slices[other].fullness;
    }
    length
}

/// A window with its shares, and its smoothed load in `width`.
fn summarise(
    tally: &mut Tally,
    profile: &Profile,
    floor: f64,
    most_entries: usize,
    length: f64,
) -> Window {
    let nodes: &[Node] = &profile.nodes;
    let mut inclusive = Weights::new();
    tally.sum(
        |node| nodes[node as usize].parent,
        |node, weight| inclusive.push((node, weight)),
    );
    let Some(&(_, total)) = inclusive.last().filter(|root| root.1 > 0.0) else {
        return Window::default();
    };
    let found = inclusive
        .iter()
        .filter(|&&(node, _)| profile.is_outermost_match[node as usize]);
    let matched = found.fold(0.0, |sum, entry| sum + entry.1) / total;
    let mut least = total * floor.min(1.0);
    inclusive.retain(|entry| entry.1 >= least);
    while inclusive.len() > most_entries && least < total {
        least = (least * 1.5).clamp(total * 1e-6, total);
        inclusive.retain(|entry| entry.1 >= least);
    }
    // Children come first here, so one running sum a depth gives each node the weight of its own.
    let mut of_children = Vec::new();
    let own_share = |&(node, weight): &(NodeId, f64)| {
        let depth = usize::from(nodes[node as usize].depth);
        of_children.resize(of_children.len().max(depth + 2), 0.0);
        of_children[depth] += weight;
        (
            node,
            ((weight - std::mem::take(&mut of_children[depth + 1])).max(0.0) / total) as f32,
        )
    };
    let mut shares: Vec<(NodeId, f32)> = inclusive.iter().map(own_share).collect();
    shares.reverse();
    Window {
        width: total / length,
        matched,
        shares,
        ..Window::default()
    }
}

/// Turns loads into parts of the full width.
fn scale(windows: &mut [Window], spec: &WindowSpec) {
    let mut busy: Vec<f64> = windows
        .iter()
        .map(|window| window.width)
        .filter(|&load| load > 0.0)
        .collect();
    busy.sort_by(f64::total_cmp);
    let quantile = if spec.cumulative { 1.0 } else { spec.full_load };
    let full = busy
        .get((busy.len().saturating_sub(1) as f64 * quantile).round() as usize)
        .copied()
        .unwrap_or(1.0);
    let peak = windows
        .iter()
        .map(|window| window.load)
        .fold(f64::MIN_POSITIVE, f64::max);
    for window in windows {
        window.load /= peak;
        window.width = match spec.scale {
            Scale::Share if window.width > 0.0 => 1.0,
            _ => (window.width / full).min(1.0),
        };
    }
}
