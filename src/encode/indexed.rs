//! Maps frames to the palette.
//!
//! A frame's indices depend on that frame alone. So loss is bounded against the source and cannot build up into
//! trails, a palindrome stays exact, and frames can be mapped in any order.

use std::sync::OnceLock;

use rayon::prelude::*;
use tiny_skia::Pixmap;

use super::palette::{CLEAR, Palette, visible};
use crate::common::buffer_pool::BufferPool;
use crate::common::color::Rgb;
use crate::raster::Animation;
use crate::raster::{Pixel, pixels};

/// Pixels are compared with the background this many at a time.
const RUN: usize = 16;

/// Remembers nearest colours. Each slot holds a colour and its index, which is never `CLEAR`.
struct Lookup(Box<[u32; 1 << 16]>);

impl Lookup {
    fn new() -> Self {
        Self(bytemuck::zeroed_box())
    }

    fn index(&mut self, palette: &Palette, color: Rgb) -> u8 {
        let key = u32::from_le_bytes([0, color.0[0], color.0[1], color.0[2]]);
        let slot = &mut self.0[(key.wrapping_mul(0x9e37_79b1) >> 16) as usize];
        if *slot & !0xff != key || *slot as u8 == CLEAR {
            *slot = key | u32::from(palette.nearest(color));
        }
        *slot as u8
    }
}

pub struct Indexer<'a> {
    pub animation: Animation<'a>,
    pub palette: Palette,
    /// Each frame of the background, bare and as indices. It is dithered once, so it never shimmers.
    backgrounds: Vec<OnceLock<(Pixmap, Vec<u8>)>>,
    /// Some of the background is see-through.
    pub see_through: bool,
    lookups: BufferPool<Lookup>,
}

impl<'a> Indexer<'a> {
    pub fn new(animation: Animation<'a>) -> Self {
        let backdrop = animation.backdrop();
        let has_holes = |frame: usize| {
            pixels(backdrop.behind(frame))
                .iter()
                .fold(255, |least, pixel| pixel[3].min(least))
                < 128
        };
        let (palette, see_through) = rayon::join(
            || Palette::new(&animation),
            || (0..backdrop.len()).any(has_holes),
        );
        let backgrounds = (0..backdrop.len()).map(|_| OnceLock::new()).collect();
        let indexer = Self {
            palette,
            animation,
            backgrounds,
            see_through,
            lookups: BufferPool::default(),
        };
        let mut used: Vec<usize> = (0..indexer.animation.timing.ticks)
            .map(|tick| indexer.animation.backdrop_frame(tick))
            .collect();
        used.dedup();
        for frame in used {
            indexer.backgrounds[frame]
                .get_or_init(|| indexer.dither(indexer.animation.backdrop().bare(frame)));
        }
        indexer
    }

    /// Lossy matching: a colour that is not exact takes its left neighbour's index if that is within `tolerance`, which makes runs.
    fn joined(&self, index: u8, left: u8, color: Rgb, tolerance: f32) -> u8 {
        let own = self.palette.colors[usize::from(index)];
        let is_exact = usize::from(index) <= self.palette.exact && own == color;
        let is_near = || {
            color.distance_squared(self.palette.colors[usize::from(left)]) as f32
                <= tolerance * tolerance
        };
        if tolerance > 0.0 && left != CLEAR && !is_exact && is_near() {
            left
        } else {
            index
        }
    }

    fn dither(&self, bare: Pixmap) -> (Pixmap, Vec<u8>) {
        const BAND: usize = 16;
        let width = bare.width() as usize;
        let mut indices = vec![CLEAR; pixels(&bare).len()];
        indices
            .par_chunks_mut(width * BAND)
            .zip(pixels(&bare).par_chunks(width * BAND))
            .for_each(|(indices, pixels)| {
                let rows = indices
                    .chunks_mut(width)
                    .zip(pixels.chunks(width))
                    .enumerate();
                self.lookups.lend(Lookup::new, |lookup| {
                    rows.for_each(|(y, (indices, pixels))| {
                        self.dither_row(y, pixels, indices, lookup)
                    })
                });
            });
        (bare, indices)
    }

    /// An ordered dither in proportion to each pixel's own error, so that flat colours stay flat.
    /// Texture hides bands by itself, so it is not dithered, and may be matched loosely.
    fn dither_row(&self, y: usize, pixels: &[Pixel], indices: &mut [u8], lookup: &mut Lookup) {
        const BAYER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
        let coarseness = self.animation.coarseness;
        let strength = (1.0 - 2.0 * coarseness).max(0.0) / 8.0;
        let mut left = CLEAR;
        for (x, (index, &pixel)) in indices.iter_mut().zip(pixels).enumerate() {
            let Some(color) = visible(pixel) else {
                continue;
            };
            *index = lookup.index(&self.palette, color);
            let is_close = |at: usize| {
                pixels
                    .get(at)
                    .is_none_or(|&[r, g, b, _]| color.distance_squared(Rgb([r, g, b])) <= 3)
            };
            let is_smooth = is_close(x.wrapping_sub(2)) && is_close(x + 2);
            let nearest = self.palette.colors[usize::from(*index)];
            if is_smooth && nearest != color {
                *index = lookup.index(
                    &self.palette,
                    color.mix(nearest, -f32::from(BAYER[y % 4][x % 4]) * strength),
                );
            }
            let slack = if self.palette.has_slack && !is_smooth {
                10.0
            } else {
                0.0
            };
            *index = self.joined(*index, left, color, slack + 9.0 * coarseness);
            left = *index;
        }
    }

    /// The indices of a forward tick, in `indices`' memory.
    pub fn frame(&self, tick: usize, indices: &mut Vec<u8>) {
        let (bare, bare_indices) = self.backgrounds[self.animation.backdrop_frame(tick)]
            .get()
            .expect("`new` dithers every frame that a tick shows");
        indices.clone_from(bare_indices);
        self.animation.with_frame(tick, |frame| {
            self.lookups.lend(Lookup::new, |lookup| {
                self.map_drawn(pixels(frame), pixels(bare), indices, lookup)
            })
        });
    }

    /// Overwrites the background's indices wherever something was drawn.
    fn map_drawn(&self, frame: &[Pixel], bare: &[Pixel], indices: &mut [u8], lookup: &mut Lookup) {
        let tolerance = 70.0 * self.animation.coarseness.min(1.2);
        let mut last = ([0; 4], CLEAR);
        let mut map = |frame: &[Pixel], bare: &[Pixel], indices: &mut [u8]| {
            if frame
                .iter()
                .fold(true, |same, &pixel| same & (pixel == last.0))
            {
                return indices.fill(last.1);
            }
            for ((&pixel, &bare), index) in frame.iter().zip(bare).zip(indices) {
                if pixel == bare {
                    last = (pixel, *index);
                } else if pixel != last.0 {
                    last = (
                        pixel,
                        visible(pixel).map_or(CLEAR, |color| {
                            self.joined(
                                lookup.index(&self.palette, color),
                                last.1,
                                color,
                                tolerance,
                            )
                        }),
                    );
                }
                *index = last.1;
            }
        };
        let ((frame, frame_rest), (bare, bare_rest), (indices, indices_rest)) = (
            frame.as_chunks::<RUN>(),
            bare.as_chunks::<RUN>(),
            indices.as_chunks_mut::<RUN>(),
        );
        for ((frame, bare), indices) in frame.iter().zip(bare).zip(indices) {
            if frame
                .iter()
                .zip(bare)
                .fold(false, |differs, (a, b)| differs | (a != b))
            {
                map(frame, bare, indices);
            }
        }
        map(frame_rest, bare_rest, indices_rest);
    }
}
