//! Counts the colours that a clip uses.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::visible;
use crate::common::color::Rgb;
use crate::raster::{self, Animation, Crop, Pixel, pixels};
use crate::settings::PaletteSpec;

const SAMPLED_FRAMES: usize = 4;
const SAMPLED_BACKGROUND_FRAMES: usize = 16;
const SAMPLED_PIXELS: usize = 120_000;
/// A fade's blends are between its windows: a tick with this much of the next is looked for,
/// this many ticks ahead.
const BLENDED: f64 = 0.2;
const LOOK_AHEAD: usize = 4;
/// A pixel of the background, which stays to be looked at, counts as this many on the edges of
/// flames, which are gone in the next frame.
const OVER_EDGES: u32 = 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Used {
    pub color: Rgb,
    pub count: u32,
}

#[derive(Default)]
struct Histogram(HashMap<Rgb, u32>);

impl Histogram {
    fn add(&mut self, colors: impl Iterator<Item = Rgb>, weight: u32) {
        for color in colors {
            *self.0.entry(color).or_default() += weight;
        }
    }

    fn of_pixels<'a>(pixels: impl Iterator<Item = &'a Pixel>, weight: u32) -> Self {
        let mut histogram = Self::default();
        histogram.add(pixels.filter_map(|&pixel| visible(pixel)), weight);
        histogram
    }

    fn merged(mut self, Self(other): Self) -> Self {
        for (color, count) in other {
            *self.0.entry(color).or_default() += count;
        }
        self
    }

    /// In the order of the colours, since a hash map's must not reach the output.
    fn into_list(self) -> Vec<Used> {
        let entries = self.0.into_iter();
        let mut list: Vec<Used> = entries
            .map(|(color, count)| Used { color, count })
            .collect();
        list.sort_unstable();
        list
    }

    fn most_used_first(self) -> impl Iterator<Item = Rgb> {
        let mut list = self.into_list();
        list.sort_by_key(|used| Reverse(used.count));
        list.into_iter().map(|used| used.color)
    }
}

#[derive(Default)]
struct SceneColors {
    solid: Histogram,
    edges: Histogram,
    reach: Option<Crop>,
}

pub struct Scenes {
    /// The most used first.
    pub colors: Vec<Rgb>,
    /// All that any of them draws on.
    pub reach: Crop,
}

fn around(crops: [Option<Crop>; 2]) -> Option<Crop> {
    crops.into_iter().flatten().reduce(|a, b| a.union(&b))
}

/// Every scene is asked, since a colour that first appears late would be lost to a sample of them.
pub fn scenes(animation: &Animation<'_>) -> Scenes {
    let count = |mut colors: SceneColors, index: usize| {
        let scene = animation.scene(index);
        colors.solid.add(raster::solid_colors(&scene), 1);
        colors.edges.add(raster::edge_colors(&scene), 1);
        colors.reach = around([colors.reach, animation.reach_of(&scene)]);
        colors
    };
    let merge = |some: SceneColors, more: SceneColors| SceneColors {
        solid: some.solid.merged(more.solid),
        edges: some.edges.merged(more.edges),
        reach: around([some.reach, more.reach]),
    };
    let SceneColors {
        solid,
        edges,
        reach,
    } = (0..animation.scene_count())
        .into_par_iter()
        .fold(SceneColors::default, count)
        .reduce(SceneColors::default, merge);
    let mut colors: Vec<Rgb> = solid
        .most_used_first()
        .chain(edges.most_used_first())
        .collect();
    let mut seen = HashSet::default();
    colors.retain(|&color| seen.insert(color));
    Scenes {
        colors,
        reach: reach.unwrap_or(Crop::ONE_PIXEL),
    }
}

/// The colours of the background, and of what a few frames draw over it.
pub fn pixel_colors(animation: &Animation<'_>, spec: PaletteSpec) -> Vec<Used> {
    let Animation {
        background, timing, ..
    } = animation;
    // An odd step does not keep to the same columns.
    let step = (animation.pixel_count() / SAMPLED_PIXELS) | 1;

    let mut weight = if background.len() == 1 {
        SAMPLED_FRAMES as u32
    } else {
        1
    };
    if spec.blends_are_edges {
        weight *= OVER_EDGES;
    }
    let count_background = |frame: usize| {
        let bare = background.bare(frame);
        Histogram::of_pixels(pixels(&bare).iter().step_by(step), weight)
    };
    let behind = (0..background.len())
        .into_par_iter()
        .step_by(background.len().div_ceil(SAMPLED_BACKGROUND_FRAMES))
        .map(count_background);

    let samples = SAMPLED_FRAMES.min(timing.ticks);
    let count_drawn = |sample: usize| {
        let middle = (2 * sample + 1) * timing.ticks / (2 * samples);
        let mut ahead = (middle..timing.ticks).take(LOOK_AHEAD);
        let tick = ahead
            .find(|&tick| timing.shot(tick).mix > BLENDED)
            .unwrap_or(middle);
        let bare = background.bare(animation.background_frame(tick));
        animation.with_frame(tick, |frame| {
            let pairs = pixels(frame).iter().zip(pixels(&bare)).step_by(step);
            let drawn = pairs.filter_map(|(pixel, bare)| (pixel != bare).then_some(pixel));
            Histogram::of_pixels(drawn, 1)
        })
    };
    let drawn = (0..samples).into_par_iter().map(count_drawn);

    behind
        .chain(drawn)
        .reduce(Histogram::default, Histogram::merged)
        .into_list()
}
