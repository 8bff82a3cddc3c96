//! Maps a background to the palette, once, so that it never shimmers.

use rayon::prelude::*;
use tiny_skia::Pixmap;

use super::lookup::Lookup;
use super::{CLEAR, Palette, visible};
use crate::common::buffer_pool::BufferPool;
use crate::common::color::Rgb;
use crate::raster::{Pixel, pixels};
use crate::settings::PaletteSpec;

/// Rows that one task dithers.
const BAND: usize = 16;
const BAYER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
/// At full strength, the middle of the matrix pushes a pixel by its own error.
const BAYER_MIDDLE: f32 = 8.0;
/// The last quarter would only add grain in the middle of a band, where there is no edge to hide.
const STRENGTH: f32 = 0.75;
/// A pixel is smooth if those this far to either side are within this squared distance.
const SMOOTH_REACH: usize = 2;
const SMOOTH_DISTANCE: u32 = 3;
/// A squared distance that makes no band, and needs no dither: one step in each channel.
const UNSEEN: u32 = 3;
/// Where flames cover and uncover it, a dither is stored again in every frame. Their motion hides
/// three steps.
const UNSEEN_BEHIND_FLAMES: u32 = 27;
/// How far off in RGB texture may be, where the palette has slack.
const TEXTURE_TOLERANCE: f32 = 10.0;

pub struct Ditherer<'a> {
    palette: &'a Palette,
    spec: PaletteSpec,
    lookups: BufferPool<Lookup>,
}

fn is_smooth(row: &[Pixel], x: usize, color: Rgb) -> bool {
    let is_alike =
        |&[r, g, b, _]: &Pixel| color.distance_squared(Rgb([r, g, b])) <= SMOOTH_DISTANCE;
    let sides = [x.wrapping_sub(SMOOTH_REACH), x + SMOOTH_REACH];
    sides.iter().all(|&side| row.get(side).is_none_or(is_alike))
}

impl<'a> Ditherer<'a> {
    pub fn new(palette: &'a Palette, spec: PaletteSpec) -> Self {
        Self {
            palette,
            spec,
            lookups: BufferPool::default(),
        }
    }

    pub fn indices_of(&self, bare: &Pixmap) -> Vec<u8> {
        let width = bare.width() as usize;
        let dither_band = |(band, (indices, pixels)): (usize, (&mut [u8], &[Pixel]))| {
            let rows = indices.chunks_mut(width).zip(pixels.chunks(width));
            self.lookups.lend(Lookup::new, |lookup| {
                for (y, (indices, pixels)) in (band * BAND..).zip(rows) {
                    self.dither_row(y, pixels, indices, lookup);
                }
            });
        };
        let mut indices = vec![CLEAR; pixels(bare).len()];
        indices
            .par_chunks_mut(width * BAND)
            .zip(pixels(bare).par_chunks(width * BAND))
            .enumerate()
            .for_each(dither_band);
        indices
    }

    /// An ordered dither in proportion to each pixel's own error, so that flat colours stay flat.
    /// Texture hides bands by itself, so it is not dithered, and may be matched loosely.
    fn dither_row(&self, y: usize, pixels: &[Pixel], indices: &mut [u8], lookup: &mut Lookup) {
        let palette = self.palette;
        let strength = self.spec.dither * STRENGTH / BAYER_MIDDLE;
        let has_flames = self.spec.blends_are_edges && palette.stage.rows.contains(&y);
        let mut left = CLEAR;
        for (x, (index, &pixel)) in indices.iter_mut().zip(pixels).enumerate() {
            let Some(color) = visible(pixel) else {
                continue;
            };
            let is_smooth = is_smooth(pixels, x, color);
            let is_behind_flames = has_flames && palette.stage.columns.contains(&x);
            let unseen = if is_behind_flames {
                UNSEEN_BEHIND_FLAMES
            } else {
                UNSEEN
            };
            let mut chosen = lookup.index(&palette.search, color);
            let nearest = palette.color(chosen);
            if is_smooth && nearest.distance_squared(color) > unseen {
                let push = f32::from(BAYER[y % 4][x % 4]) * strength;
                chosen = lookup.index(&palette.search, color.mix(nearest, -push));
            }
            let is_loose = palette.has_slack && !is_smooth;
            let slack = if is_loose { TEXTURE_TOLERANCE } else { 0.0 };
            *index = palette.joined(chosen, left, color, slack + self.spec.background_tolerance);
            left = *index;
        }
    }
}
