//! One palette for a whole clip. The scenes' own colours are exact; the rest is optimised over the background and blends.

use foldhash::{HashMap, HashSet};
use quantette::deps::palette::Srgb;
use quantette::wu::{BinnerF32x3, WuF32x3};
use quantette::{PaletteCounts, PaletteSize};
use rayon::prelude::*;

use crate::common::color::Rgb;
use crate::raster::Animation;
use crate::raster::background::Scenery;
use crate::raster::{self, Pixel};

/// Means "unchanged" in a later frame, and "see-through" in a whole one.
pub const CLEAR: u8 = 0;
/// Some room is always left for the background.
const MOST_EXACT: usize = 200;
const SAMPLED_FRAMES: usize = 4;
/// The mean squared distance in RGB below which more colours do not make a picture look better: 43 dB.
const UNSEEN_ERROR: f64 = 9.8;

pub struct Palette {
    /// `CLEAR`, then the exact colours, the most used first, and then the others.
    pub colors: Vec<Rgb>,
    pub exact: usize,
    /// The background needs so few colours that a little more error will not show either.
    pub has_slack: bool,
    /// The channels apart and padded, so that the search for the nearest colour vectorises.
    channels: [Vec<f32>; 3],
}

type Histogram = HashMap<Rgb, u32>;

fn merged(mut all: Histogram, more: Histogram) -> Histogram {
    more.into_iter()
        .for_each(|(color, count)| *all.entry(color).or_default() += count);
    all
}

pub fn visible(pixel: Pixel) -> Option<Rgb> {
    let [r, g, b, alpha] = raster::straight(pixel);
    (alpha >= 128).then_some(Rgb([r, g, b]))
}

impl Palette {
    pub fn new(animation: &Animation<'_>) -> Self {
        let (mut exact, mut others) =
            rayon::join(|| scene_colors(animation), || pixel_colors(animation));
        exact.truncate(MOST_EXACT);
        let is_exact: HashSet<Rgb> = exact.iter().copied().collect();
        others.retain(|(color, _)| !is_exact.contains(color));
        let room = (255 - exact.len()) as f32;
        // Each pixel of a picture that a box uncovers is stored again, at a price that grows with the number of colours.
        let is_picture = matches!(animation.clip.setting.scenery, Scenery::Pictures(_));
        let size = (room
            * (if is_picture { 20.0 } else { 52.0 } / room).powf(animation.coarseness.min(1.4)))
            as usize;
        let fewer = [12, 16, 24, 32, 48, 64]
            .into_iter()
            .filter(|&fewer| is_picture && fewer < size);
        let quantiser = Quantiser::new(&others);
        let enough = fewer
            .map(|size| quantiser.colors(size))
            .find(|(_, error)| *error <= UNSEEN_ERROR);
        let has_slack = enough.is_some();
        let (free, _) = enough.unwrap_or_else(|| quantiser.colors(size));
        let colors: Vec<Rgb> = [Rgb::default()]
            .into_iter()
            .chain(exact.iter().copied())
            .chain(free)
            .collect();
        Self {
            exact: exact.len(),
            has_slack,
            ..Self::of(colors)
        }
    }

    fn of(colors: Vec<Rgb>) -> Self {
        // No colour is near CLEAR or the padding.
        let value = |channel: usize, index: usize| {
            colors
                .get(index)
                .filter(|_| index > 0)
                .map_or(1e4, |color| f32::from(color.0[channel]))
        };
        let channels = std::array::from_fn(|channel| {
            (0..colors.len().next_multiple_of(8))
                .map(|index| value(channel, index))
                .collect()
        });
        Self {
            colors,
            exact: 0,
            has_slack: false,
            channels,
        }
    }

    pub fn nearest(&self, color: Rgb) -> u8 {
        let [r, g, b] = color.0.map(f32::from);
        let [reds, greens, blues] = self
            .channels
            .each_ref()
            .map(|channel| channel.as_chunks::<8>().0);
        let (mut least, mut found) = ([f32::MAX; 8], [0_u32; 8]);
        for (((reds, greens), blues), group) in reds.iter().zip(greens).zip(blues).zip(0..) {
            for lane in 0..8 {
                let distance = (reds[lane] - r).powi(2)
                    + (greens[lane] - g).powi(2)
                    + (blues[lane] - b).powi(2);
                let is_nearer = distance < least[lane];
                least[lane] = if is_nearer { distance } else { least[lane] };
                found[lane] = if is_nearer { group } else { found[lane] };
            }
        }
        let lane = (1..8).fold(0, |best, lane| {
            if least[lane] < least[best] {
                lane
            } else {
                best
            }
        });
        (found[lane] as usize * 8 + lane) as u8
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.colors.iter().flat_map(|color| color.0).collect()
    }
}

/// Every scene is asked, since a colour that first appears late would be lost to a sample of them.
fn scene_colors(animation: &Animation<'_>) -> Vec<Rgb> {
    let count = |(mut solid, mut soft): (Histogram, Histogram), index: usize| {
        let scene = animation.scene(index);
        let (fills, edges) = raster::flat_colors(&scene);
        fills.for_each(|color| *solid.entry(color).or_default() += 1);
        edges.for_each(|color| *soft.entry(color).or_default() += 1);
        (solid, soft)
    };
    let counts = (0..animation.storyboard.scene_count())
        .into_par_iter()
        .fold(Default::default, count);
    let (solid, soft) = counts.reduce(Default::default, |a, b| {
        (merged(a.0, b.0), merged(a.1, b.1))
    });
    let most_used_first = |histogram: Histogram| {
        let mut colors: Vec<(Rgb, u32)> = histogram.into_iter().collect();
        colors.sort_unstable_by_key(|&(color, count)| (std::cmp::Reverse(count), color));
        colors.into_iter().map(|entry| entry.0)
    };
    let mut seen = HashSet::default();
    most_used_first(solid)
        .chain(most_used_first(soft))
        .filter(|&color| seen.insert(color))
        .collect()
}

/// The colours of the background, and of what a few frames draw over it.
fn pixel_colors(animation: &Animation<'_>) -> Vec<(Rgb, u32)> {
    let (backdrop, timing) = (animation.backdrop(), &animation.timing);
    // An odd step does not keep to the same columns.
    let step = (animation.size.0 as usize * animation.size.1 as usize / 120_000) | 1;
    let count = |pixels: &mut dyn Iterator<Item = &Pixel>, weight: u32| {
        let mut histogram = Histogram::default();
        pixels
            .filter_map(|&pixel| visible(pixel))
            .for_each(|color| *histogram.entry(color).or_default() += weight);
        histogram
    };
    let still_weight = if backdrop.len() == 1 {
        SAMPLED_FRAMES as u32
    } else {
        1
    };
    let behind = (0..backdrop.len())
        .into_par_iter()
        .step_by(backdrop.len().div_ceil(16));
    let behind = behind.map(|frame| {
        count(
            &mut raster::pixels(&backdrop.bare(frame)).iter().step_by(step),
            still_weight,
        )
    });
    let drawn = (0..SAMPLED_FRAMES.min(timing.ticks))
        .into_par_iter()
        .map(|sample| {
            let tick = (2 * sample + 1) * timing.ticks / (2 * SAMPLED_FRAMES.min(timing.ticks));
            // A fade's blends are between its windows.
            let tick = (tick..timing.ticks)
                .take(4)
                .find(|&tick| timing.shot(tick).mix > 0.2)
                .unwrap_or(tick);
            let bare = raster::pixels(backdrop.behind(animation.backdrop_frame(tick)));
            animation.with_frame(tick, |frame| {
                let pairs = raster::pixels(frame).iter().zip(bare).step_by(step);
                count(
                    &mut pairs
                        .filter(|(pixel, bare)| pixel != bare)
                        .map(|pair| pair.0),
                    1,
                )
            })
        });
    let mut colors: Vec<(Rgb, u32)> = behind
        .chain(drawn)
        .reduce(Histogram::default, merged)
        .into_iter()
        .collect();
    colors.sort_unstable();
    colors
}

/// Wu's method, and then one step of k-means.
struct Quantiser<'a> {
    histogram: &'a [(Rgb, u32)],
    bins: Option<WuF32x3<Srgb<f32>, 32, 32, 32>>,
}

impl<'a> Quantiser<'a> {
    fn new(histogram: &'a [(Rgb, u32)]) -> Self {
        // Wu's bins are even. Under a square root they are finer in the dark, where backgrounds live and bands show.
        let rooted = |&(color, count): &(Rgb, u32)| {
            (
                Srgb::from(color.0.map(|channel| (f32::from(channel) + 8.0).sqrt())),
                count,
            )
        };
        let (colors, counts) = histogram.iter().map(rooted).unzip();
        let counts = PaletteCounts::<Srgb<f32>>::new(colors, counts).ok();
        Self {
            histogram,
            bins: counts.and_then(|counts| {
                WuF32x3::run_palette_counts(&counts, BinnerF32x3::new([(2.8, 16.3); 3]))
            }),
        }
    }

    /// At most `size` colours, and their mean squared error.
    fn colors(&self, size: usize) -> (Vec<Rgb>, f64) {
        let Some(bins) = self.bins.as_ref().filter(|_| self.histogram.len() > size) else {
            return (self.histogram.iter().map(|entry| entry.0).collect(), 0.0);
        };
        let centres = bins
            .palette(PaletteSize::from_usize_clamped(size))
            .into_vec();
        let centres = centres
            .into_iter()
            .map(|root| Rgb(<[f32; 3]>::from(root).map(|root| (root * root - 7.5) as u8)));
        let first = Palette::of([Rgb::default()].into_iter().chain(centres).collect());
        let nearest: Vec<u8> = self
            .histogram
            .par_iter()
            .with_min_len(1024)
            .map(|entry| first.nearest(entry.0))
            .collect();
        let (mut sums, mut error) = (vec![[0_u64; 4]; first.colors.len()], 0);
        for (&(color @ Rgb([r, g, b]), count), index) in self.histogram.iter().zip(nearest) {
            let sum = &mut sums[usize::from(index)];
            sum.iter_mut()
                .zip([r, g, b, 1])
                .for_each(|(sum, value)| *sum += u64::from(value) * u64::from(count));
            error += u64::from(color.distance_squared(first.colors[usize::from(index)]))
                * u64::from(count);
        }
        let mean = |sum: &[u64; 4]| {
            Rgb(std::array::from_fn(|at| {
                ((sum[at] + sum[3] / 2) / sum[3]) as u8
            }))
        };
        (
            sums.iter().filter(|sum| sum[3] > 0).map(mean).collect(),
            error as f64 / sums.iter().map(|sum| sum[3]).sum::<u64>() as f64,
        )
    }
}
