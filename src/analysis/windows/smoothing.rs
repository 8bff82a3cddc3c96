//! Smooths windows over time, so that sampling noise does not make the boxes jitter.
//!
//! A window with few samples adds its neighbours' in full, but never across a real step. The
//! settings may ask instead for a Gaussian blur, or for a cumulative sum.

use std::ops::Range;

use rayon::prelude::*;

use super::Raw;
use super::tree_sums::TreeSums;
use crate::analysis::Profile;
use crate::analysis::tree::NodeId;

use crate::settings::Windows;

/// A window with this many samples borrows none: a share's standard error is then at most 0.5 /
/// √120, or 4.6 points. More would steady the boxes, at the cost of blurring time.
const STEADY_SAMPLES: f64 = 120.0;
/// A window borrows up to this many on each side, and one per `WINDOWS_A_NEIGHBOUR` in the clip.
const MOST_NEIGHBOURS: usize = 2;
const WINDOWS_A_NEIGHBOUR: usize = 8;
/// The squared z-score that makes a step real. It is as high as 5² because every box is tested.
const STEP: f64 = 25.0;
/// A Gaussian is cut off at this many standard deviations.
const GAUSSIAN_REACH: f64 = 2.5;

#[derive(Clone, Copy)]
pub struct Term {
    pub window: usize,
    pub factor: f64,
}

/// The weighted sum of raw windows that makes one smoothed window.
pub struct Mix {
    /// In a cumulative clip, only what is added to the window before.
    pub terms: Vec<Term>,
    pub covered: Range<usize>,
    /// The time that the terms amount to, in windows.
    pub length: f64,
}

impl Mix {
    fn new(raw: &[Raw], covered: Range<usize>, factor_of: impl Fn(usize) -> f64) -> Self {
        let term = |window: usize| Term {
            window,
            factor: factor_of(window),
        };
        let terms: Vec<Term> = covered.clone().map(term).collect();
        let length = terms
            .iter()
            .map(|term| term.factor * raw[term.window].slice.fullness)
            .sum();
        Self {
            terms,
            covered,
            length,
        }
    }
}

pub(super) fn mixes(settings: &Windows, raw: &[Raw], profile: &Profile) -> Vec<Mix> {
    let each = 0..raw.len();
    if settings.is_cumulative {
        let so_far = |window: usize| Mix {
            terms: vec![Term {
                window,
                factor: 1.0,
            }],
            covered: 0..window + 1,
            length: 1.0,
        };
        return each.map(so_far).collect();
    }
    if let Some(sigma) = settings.blur {
        return each.map(|index| blurred(raw, index, sigma)).collect();
    }
    // A window with few samples adds its neighbours' in full, but none from beyond a real step.
    let is_step = find_steps(raw, profile);
    each.map(|index| Mix::new(raw, widened(raw, &is_step, index), |_| 1.0))
        .collect()
}

fn blurred(raw: &[Raw], index: usize, sigma: f64) -> Mix {
    // An idle window stays idle: its neighbours' work did not happen then.
    let is_idle = raw[index].work == 0.0;
    let reach = if is_idle {
        0
    } else {
        (sigma * GAUSSIAN_REACH).round() as usize
    };
    let covered = index.saturating_sub(reach)..raw.len().min(index + reach + 1);
    Mix::new(raw, covered, |other| match other.abs_diff(index) {
        0 => 1.0,
        distance => (-0.5 * (distance as f64 / sigma).powi(2)).exp(),
    })
}

/// The windows around `index` that have enough samples together.
fn widened(raw: &[Raw], is_step: &[bool], index: usize) -> Range<usize> {
    let mut covered = index..index + 1;
    for _ in 0..MOST_NEIGHBOURS.min(raw.len() / WINDOWS_A_NEIGHBOUR) {
        let samples: f64 = raw[covered.clone()]
            .iter()
            .map(|window| window.samples)
            .sum();
        if samples >= STEADY_SAMPLES {
            break;
        }
        covered.start -= usize::from(!is_step[covered.start]);
        covered.end += usize::from(!is_step[covered.end]);
    }
    covered
}

/// For the edge before each window, and the one after the last: whether smoothing must stop there.
fn find_steps(raw: &[Raw], profile: &Profile) -> Vec<bool> {
    let differs = |sums: &mut TreeSums, index: usize| {
        if index == 0 || index == raw.len() {
            return true;
        }
        let (before, after) = (&raw[index - 1], &raw[index]);
        let is_thin = before.samples.min(after.samples) < STEADY_SAMPLES;
        before.work == 0.0
            || after.work == 0.0
            || (is_thin && really_differ(before, after, profile, sums))
    };
    let new_sums = || TreeSums::new(profile.nodes.len());
    let mut is_step: Vec<bool> = (0..=raw.len())
        .into_par_iter()
        .map_init(new_sums, differs)
        .collect();
    for &time in &profile.timeline.edges {
        // A step inside a window shuts that window off on both sides.
        let index = raw.partition_point(|window| window.slice.end <= time);
        is_step[index] = true;
        if raw
            .get(index)
            .is_some_and(|window| window.slice.start < time)
        {
            is_step[index + 1] = true;
        }
    }
    is_step
}

/// Whether some node's share differs between two windows, by a z-test on the arcsine transform.
fn really_differ(before: &Raw, after: &Raw, profile: &Profile, sums: &mut TreeSums) -> bool {
    let mut shares_of = |window: &Raw| {
        for &(node, weight) in &window.weights {
            sums.add(node, weight / window.work);
        }
        let mut shares = Vec::new();
        sums.sum(
            |node| profile.nodes[node as usize].parent,
            |node, share| shares.push((node, share)),
        );
        sums.drain(|_, _| {});
        shares.reverse();
        shares
    };
    let (earlier, later) = (shares_of(before), shares_of(after));
    let variance = 1.0 / before.samples + 1.0 / after.samples;
    // After this transform, a share of n samples has a variance of about 1/n, whatever its size.
    let angle = |share: f64| 2.0 * share.clamp(0.0, 1.0).sqrt().asin();
    let stands_out = |some: &[(NodeId, f64)], others: &[(NodeId, f64)]| {
        some.iter().any(|&(node, share)| {
            let found = others.binary_search_by_key(&node, |&(other, _)| other);
            let (_, other_share) = found.map_or((node, 0.0), |at| others[at]);
            (angle(share) - angle(other_share)).powi(2) >= STEP * variance
        })
    };
    stands_out(&earlier, &later) || stands_out(&later, &earlier)
}
