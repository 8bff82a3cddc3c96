//! Finds a fireplace by its fire.
//!
//! Lamps, sunsets and pine are as bright and as orange as flames. But a flame has a pale core inside an orange
//! fringe, with char or soot close by, and it is sharp and upright. And it has a straight edge on either side.
//! Lengths are in pixels of a picture that has been scaled to `SIDE`, and lightness is out of 255.

use std::ops::{Range, RangeInclusive};

use image::RgbaImage;

use super::{BLACK_LEVEL, Bounds, field_of, quantile};
use crate::raster::field::{Field, lightness};

/// A core is within this of a fringe, and within the other of something that is as dark as `SOOT`.
const TO_FRINGE: usize = 2;
const TO_SOOT: usize = 12;
const SOOT: f32 = 60.0;
/// Cores that are up to twice this far apart are of one fire.
const JOINING: usize = 13;
/// A fire has this many pixels of core, and this part of all that the picture has.
const FEWEST_CORES: usize = 60;
const LEAST_SHARE: f32 = 0.3;
/// Its flames fill this part of their bounds, which have such a width over their height, and end this far down the picture.
const LEAST_FILL: f32 = 0.09;
const SHAPES: Range<f32> = 0.4..3.0;
const LEVELS: Range<f32> = 0.45..0.92;
/// Across a flame, the lightness changes by this much in two pixels, and by this part of what it does along it.
const LEAST_SHARPNESS: f32 = 22.0;
const LEAST_UPRIGHTNESS: f32 = 0.8;
/// Around the flames it is dim, and this part of what is not has the fire's warm colour.
const DIM: f32 = 125.0;
const LEAST_WARMTH: f32 = 0.55;

/// A jamb is this many widths of the fire away from it, and the floor this many of the opening.
const TO_JAMB: RangeInclusive<f32> = 0.1..=1.3;
const TO_FLOOR: RangeInclusive<f32> = 0.05..=0.3;
/// The opening's height over its width.
const HEIGHTS: RangeInclusive<f32> = 0.55..=1.4;
/// The nearest edge wins if it has this part of the strongest one's contrast. Too small an opening does less harm.
const STRONG_ENOUGH: f32 = 0.55;
/// An edge that is lighter inside counts this much, since it may be only the end of the fire's glow.
const LIGHTER_INSIDE: f32 = 0.1;
/// The least contrast of a jamb, as the logarithm of a ratio of lightness.
const LEAST_JAMB: f32 = 0.15;

pub struct Flames {
    /// For each pixel, whether it is of a flame's core, and whether it is of a flame at all.
    pub cores: Vec<bool>,
    bodies: Vec<bool>,
    light: Field,
}

fn is_set(value: &f32) -> bool {
    *value > 0.0
}

impl Flames {
    pub fn new(picture: &RgbaImage) -> Self {
        /// A faded photograph has no full white, so red is measured against its own brightest, unless that is dimmer than this.
        const DIMMEST_WHITE: f32 = 200.0;
        let light = field_of(picture, lightness);
        let white = quantile(field_of(picture, |[red, ..]| red).values, 0.998).max(DIMMEST_WHITE);
        let is_orange = |[r, g, b]: [f32; 3]| {
            r >= 0.7 * white && b <= 0.45 * r && (0.35 * r..=0.78 * r).contains(&g)
        };
        let is_pale = |[r, g, b]: [f32; 3]| {
            r >= 0.9 * white && b <= 0.96 * r && (0.78 * r..=1.01 * r).contains(&g)
        };
        let fringe = field_of(picture, |color| is_orange(color).into());
        let pale = field_of(picture, |color| is_pale(color).into());
        let (by_fringe, darkest) = (
            fringe.folded(TO_FRINGE, f32::max),
            light.folded(TO_SOOT, f32::min),
        );
        let all = || 0..light.values.len();
        let is_core = |at: usize| {
            is_set(&pale.values[at]) && is_set(&by_fringe.values[at]) && darkest.values[at] < SOOT
        };
        let cores = Field::new(light.width, all().map(|at| is_core(at).into()));
        let by_core = cores.folded(TO_FRINGE, f32::max);
        let is_body = |at: usize| {
            is_set(&by_core.values[at]) && is_set(&(pale.values[at] + fringe.values[at]))
        };
        Self {
            cores: cores.values.iter().map(is_set).collect(),
            bodies: all().map(is_body).collect(),
            light,
        }
    }

    /// Whether flames burn just outside these bounds, which then are a log's, and not an opening's.
    pub fn surround(&self, [left, top, right, bottom]: Bounds) -> bool {
        let margin = (right - left) / 2;
        let is_beside = |&at: &usize| {
            let (x, y) = (at % self.light.width, at / self.light.width);
            let is_within = |margin: usize| {
                (left.saturating_sub(margin)..right + margin).contains(&x)
                    && (top.saturating_sub(margin)..bottom + margin).contains(&y)
            };
            self.cores[at] && is_within(margin) && !is_within(0)
        };
        (0..self.cores.len()).filter(is_beside).count() >= FEWEST_CORES
    }

    /// The bounds of the flames in this region, if they look like a fire's.
    fn fire_in(&self, region: &[[u32; 2]], picture: &RgbaImage) -> Option<Bounds> {
        /// This part of the flames at each end is left out of their bounds, as sparks.
        const STRAY: f32 = 0.02;
        let light = &self.light;
        let places = || region.iter().map(|&[x, y]| (x as usize, y as usize));
        let cores = places()
            .filter(|&(x, y)| self.cores[y * light.width + x])
            .count();
        let all_cores = self.cores.iter().filter(|&&is_core| is_core).count();
        if cores < FEWEST_CORES || (cores as f32) < LEAST_SHARE * all_cores as f32 {
            return None;
        }
        let body = Vec::from_iter(places().filter(|&(x, y)| self.bodies[y * light.width + x]));
        let [left, right] = [STRAY, 1.0 - STRAY]
            .map(|part| quantile(body.iter().map(|&(x, _)| x as f32), part) as usize);
        let [top, bottom] = [STRAY, 1.0 - STRAY]
            .map(|part| quantile(body.iter().map(|&(_, y)| y as f32), part) as usize);
        let (right, bottom) = (right + 1, bottom + 1);
        let (width, height) = (right - left, bottom - top);

        let change = |[across, down]: [f32; 2]| {
            let at = |&(x, y): &(usize, usize), way: f32| {
                light.between(x as f32 + way * across, y as f32 + way * down)
            };
            body.iter()
                .map(|place| (at(place, 1.0) - at(place, -1.0)).abs())
                .sum::<f32>()
                / body.len() as f32
        };
        let (sharpness, along) = (change([1.0, 0.0]), change([0.0, 1.0]));
        let columns = left.saturating_sub(width / 4)..light.width.min(right + width / 4);
        let rows = top.saturating_sub(height / 4)..light.height.min(bottom + height / 4);
        let around = rows.flat_map(|y| columns.clone().map(move |x| (x, y)));
        let lights = around.clone().map(|(x, y)| light.at(x, y));
        let lit = around.filter(|&(x, y)| light.at(x, y) > DIM);
        let is_warm = |&(x, y): &(usize, usize)| {
            let [r, g, b, _] = picture[(x as u32, y as u32)].0;
            r >= g && g >= b && f32::from(b) < 0.85 * f32::from(r)
        };
        let is_fire = body.len() as f32 >= LEAST_FILL * (width * height) as f32
            && SHAPES.contains(&(width as f32 / height as f32))
            && LEVELS.contains(&(bottom as f32 / light.height as f32))
            && sharpness >= LEAST_SHARPNESS.max(LEAST_UPRIGHTNESS * along)
            && quantile(lights.clone(), 0.1) < SOOT
            && quantile(lights, 0.5) < DIM
            && lit.clone().filter(is_warm).count() as f32 >= LEAST_WARMTH * lit.count() as f32;
        is_fire.then_some([left, top, right, bottom])
    }
}

pub fn find(picture: &RgbaImage, flames: &Flames) -> Option<Bounds> {
    let cores = Field::new(
        flames.light.width,
        flames.cores.iter().map(|&is_core| is_core.into()),
    );
    let joined = cores
        .folded(JOINING, f32::max)
        .values
        .iter()
        .map(is_set)
        .collect();
    let mut regions = super::unlit::regions(joined, picture.width(), FEWEST_CORES);
    regions.sort_by_key(|region| std::cmp::Reverse(region.len()));
    let fire = regions
        .iter()
        .find_map(|region| flames.fire_in(region, picture))?;
    opening_around(
        fire,
        &flames
            .light
            .map(|light| f64::from(light + BLACK_LEVEL).ln() as f32),
    )
}

/// `light` is in logarithms, so that an edge counts the same in a dark room and in a bright one.
fn opening_around([left, top, right, bottom]: Bounds, light: &Field) -> Option<Bounds> {
    let (width, height) = ((right - left) as f32, (bottom - top) as f32);
    let thickness = ((width * height).sqrt() as usize / 16).max(2);
    let mean = |values: &mut dyn ExactSizeIterator<Item = f32>| {
        1.0 / values.len() as f32 * values.sum::<f32>()
    };
    let scaled = |range: &RangeInclusive<f32>, by: f32| {
        (range.start() * by) as usize..=(range.end() * by) as usize
    };

    let rows = top.saturating_sub(height as usize / 4)..bottom;
    let columns =
        Vec::from_iter((0..light.width).map(|x| mean(&mut rows.clone().map(|y| light.at(x, y)))));
    // A tall, thin fire stands in a wider opening than its width suggests.
    let to_jamb = scaled(&TO_JAMB, width.max(0.8 * height));
    let (to_left, of_left) = edge(columns[..left].iter().rev(), to_jamb.clone(), thickness)?;
    let (to_right, of_right) = edge(columns[right..].iter(), to_jamb, thickness)?;
    if of_left.min(of_right) < LEAST_JAMB {
        return None;
    }
    // A fire is laid near the middle.
    let (left, right) = (
        left - to_left.min(2 * to_right),
        right + to_right.min(2 * to_left),
    );

    let width = (right - left) as f32;
    let rows =
        Vec::from_iter((0..light.height).map(|y| mean(&mut (left..right).map(|x| light.at(x, y)))));
    let (to_floor, _) = edge(rows[bottom..].iter(), scaled(&TO_FLOOR, width), thickness)?;
    let (lowest, tallest) = scaled(&HEIGHTS, width).into_inner();
    let so_far = bottom + to_floor - top;
    let to_lintel = lowest.saturating_sub(so_far)..=tallest.saturating_sub(so_far).max(so_far / 3);
    let (to_lintel, _) = edge(rows[..top].iter().rev(), to_lintel, thickness)?;
    Some([left, top - to_lintel, right, bottom + to_floor])
}

/// The distance and the contrast of the nearest strong step in `outwards`, among these distances.
fn edge<'a>(
    outwards: impl Iterator<Item = &'a f32>,
    distances: RangeInclusive<usize>,
    thickness: usize,
) -> Option<(usize, f32)> {
    let lights = Vec::from_iter(outwards.copied());
    let contrast = |distance: usize| {
        let inside = lights.get(distance.checked_sub(thickness)?..distance)?;
        let outside = lights.get(distance..distance + thickness)?;
        let step = (outside.iter().sum::<f32>() - inside.iter().sum::<f32>()) / thickness as f32;
        Some((distance, step.max(-LIGHTER_INSIDE * step)))
    };
    let steps = Vec::from_iter(distances.filter_map(contrast));
    let strongest = steps
        .iter()
        .map(|&(_, contrast)| contrast)
        .fold(0.0, f32::max);
    let is_peak = |&at: &usize| {
        let (_, contrast) = steps[at];
        contrast >= STRONG_ENOUGH * strongest
            && steps.get(at + 1).is_none_or(|&(_, next)| next <= contrast)
    };
    (0..steps.len()).find(is_peak).map(|at| steps[at])
}
