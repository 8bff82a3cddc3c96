//! Chooses a few colours to stand for many: Wu's method, and then k-means.

use quantette::deps::palette::Srgb;
use quantette::wu::{BinnerF32x3, WuF32x3};
use quantette::{PaletteCounts, PaletteSize};
use rayon::prelude::*;

use super::census::Used;
use super::search::Search;
use crate::common::color::Rgb;

/// Wu's bins are even. Under a square root they are finer in the dark, where backgrounds live and
/// bands show. The offset keeps the root from being too steep at black.
const ROOT_OFFSET: f32 = 32.0;
/// Around the roots of 0 and of 255.
const ROOT_RANGE: (f32, f32) = (5.6, 17.0);
const BINS: usize = 32;
/// Further rounds gain less than a tenth of a decibel.
const K_MEANS_ROUNDS: usize = 3;
const COLORS_A_TASK: usize = 1024;

fn rooted(Rgb(channels): Rgb) -> Srgb<f32> {
    Srgb::from(channels.map(|channel| (f32::from(channel) + ROOT_OFFSET).sqrt()))
}

fn squared(roots: Srgb<f32>) -> Rgb {
    let rounded = |root: f32| (root * root - (ROOT_OFFSET - 0.5)) as u8;
    Rgb(<[f32; 3]>::from(roots).map(rounded))
}

pub struct Reduced {
    pub colors: Vec<Rgb>,
    /// The mean squared distance from a pixel to its colour.
    pub error: f64,
}

/// The pixels that are nearest to one colour.
#[derive(Clone, Default)]
struct Cluster {
    sums: [u64; 3],
    pixels: u64,
}

impl Cluster {
    fn add(
        &mut self,
        Used {
            color: Rgb(channels),
            count,
        }: Used,
    ) {
        for (sum, channel) in self.sums.iter_mut().zip(channels) {
            *sum += u64::from(channel) * u64::from(count);
        }
        self.pixels += u64::from(count);
    }

    fn mean(&self) -> Option<Rgb> {
        let rounded = |sum: u64| ((sum + self.pixels / 2) / self.pixels) as u8;
        (self.pixels > 0).then(|| Rgb(self.sums.map(rounded)))
    }
}

pub struct Quantiser<'a> {
    used: &'a [Used],
    bins: Option<WuF32x3<Srgb<f32>, BINS, BINS, BINS>>,
}

impl<'a> Quantiser<'a> {
    pub fn new(used: &'a [Used]) -> Self {
        let colors = used.iter().map(|used| rooted(used.color)).collect();
        let counts = used.iter().map(|used| used.count).collect();
        let counts = PaletteCounts::<Srgb<f32>>::new(colors, counts).ok();
        let binner = BinnerF32x3::new([ROOT_RANGE; 3]);
        let bins = counts.and_then(|counts| WuF32x3::run_palette_counts(&counts, binner));
        Self { used, bins }
    }

    pub fn reduce_to(&self, size: usize) -> Reduced {
        let Some(bins) = self.bins.as_ref().filter(|_| self.used.len() > size) else {
            let colors = self.used.iter().map(|used| used.color).collect();
            return Reduced { colors, error: 0.0 };
        };
        let centres = bins
            .palette(PaletteSize::from_usize_clamped(size))
            .into_vec();
        let centres: Vec<Rgb> = centres.into_iter().map(squared).collect();
        self.refined(&centres)
    }

    /// Improves colours that are known to be used.
    pub fn polished(&self, mut reduced: Reduced) -> Reduced {
        for _ in 1..K_MEANS_ROUNDS {
            if reduced.error > 0.0 {
                reduced = self.refined(&reduced.colors);
            }
        }
        reduced
    }

    /// Moves each centre to the mean of its pixels.
    fn refined(&self, centres: &[Rgb]) -> Reduced {
        let search = Search::new(centres);
        let nearest: Vec<usize> = self
            .used
            .par_iter()
            .with_min_len(COLORS_A_TASK)
            .map(|used| usize::from(search.nearest(used.color)) - 1)
            .collect();
        let mut clusters = vec![Cluster::default(); centres.len()];
        let mut error = 0;
        for (&used, centre) in self.used.iter().zip(nearest) {
            clusters[centre].add(used);
            let distance = used.color.distance_squared(centres[centre]);
            error += u64::from(distance) * u64::from(used.count);
        }
        let pixels: u64 = clusters.iter().map(|cluster| cluster.pixels).sum();
        Reduced {
            colors: clusters.iter().filter_map(Cluster::mean).collect(),
            error: error as f64 / pixels as f64,
        }
    }
}
