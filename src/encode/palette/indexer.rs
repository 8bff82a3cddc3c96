//! Maps frames to the palette.
//!
//! A frame's indices depend on that frame alone. So loss is bounded against the source and cannot
//! build up into trails, a palindrome stays exact, and frames can be mapped in any order.

use rayon::prelude::*;
use tiny_skia::Pixmap;

use super::{CLEAR, LEAST_ALPHA, Palette, visible};
use crate::common::buffer_pool::BufferPool;
use crate::common::color::Rgb;
use crate::plan::PaletteSpec;
use crate::raster::{Animation, Pixel, pixels};

/// Pixels are compared with the background this many at a time.
const RUN: usize = 16;
/// Rows that one task dithers.
const BAND: usize = 16;
const BAYER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
/// At full strength, the middle of the matrix pushes a pixel by its own error.
const BAYER_MIDDLE: f32 = 8.0;
/// A pixel is smooth if those this far to either side are within this squared distance.
const SMOOTH_REACH: usize = 2;
const SMOOTH_DISTANCE: u32 = 3;
/// How far off in RGB texture may be, where the palette has slack.
const TEXTURE_TOLERANCE: f32 = 10.0;

/// Remembers nearest colours. Each slot holds a colour, and in its lowest byte that colour's index.
/// An index is never `CLEAR`, so zero is an empty slot.
struct Lookup(Box<[u32; 1 << 16]>);

impl Lookup {
    fn new() -> Self {
        Self(bytemuck::zeroed_box())
    }

    fn index(&mut self, palette: &Palette, color: Rgb) -> u8 {
        /// 2³² over the golden ratio, which spreads near keys far apart.
        const SPREAD: u32 = 0x9e37_79b1;
        let Rgb([r, g, b]) = color;
        let key = u32::from_le_bytes([0, r, g, b]);
        let slot = &mut self.0[(key.wrapping_mul(SPREAD) >> 16) as usize];
        if *slot & !0xff != key || *slot as u8 == CLEAR {
            *slot = key | u32::from(palette.nearest(color));
        }
        *slot as u8
    }
}

/// One frame of the background. It is dithered once, so it never shimmers.
struct Dithered {
    bare: Pixmap,
    indices: Vec<u8>,
}

/// The pixel that was mapped last, which the next usually repeats.
#[derive(Clone, Copy)]
struct Mapped {
    pixel: Pixel,
    index: u8,
}

pub struct Indexer<'a> {
    pub animation: Animation<'a>,
    pub palette: Palette,
    /// Some of the background is see-through.
    pub see_through: bool,
    spec: PaletteSpec,
    /// `None` for the frames that no tick shows.
    backgrounds: Vec<Option<Dithered>>,
    lookups: BufferPool<Lookup>,
}

fn has_holes(frame: &Pixmap) -> bool {
    // A minimum vectorises, and a search that stops early does not.
    let alphas = pixels(frame).iter().map(|&[.., alpha]| alpha);
    alphas.fold(u8::MAX, u8::min) < LEAST_ALPHA
}

impl<'a> Indexer<'a> {
    pub fn new(animation: Animation<'a>, spec: PaletteSpec) -> Self {
        let background = &animation.background;
        let (palette, see_through) = rayon::join(
            || Palette::new(&animation, spec.squeeze),
            || (0..background.len()).any(|frame| has_holes(background.behind(frame))),
        );
        let mut indexer = Self {
            backgrounds: (0..background.len()).map(|_| None).collect(),
            animation,
            palette,
            see_through,
            spec,
            lookups: BufferPool::default(),
        };
        for tick in 0..indexer.animation.timing.ticks {
            let frame = indexer.animation.background_frame(tick);
            if indexer.backgrounds[frame].is_none() {
                let bare = indexer.animation.background.bare(frame);
                indexer.backgrounds[frame] = Some(indexer.dither(bare));
            }
        }
        indexer
    }

    /// Lossy matching: a colour that is not exact takes its left neighbour's index if that is
    /// within `tolerance`, which makes runs.
    fn joined(&self, index: u8, left: u8, color: Rgb, tolerance: f32) -> u8 {
        if tolerance <= 0.0 || left == CLEAR {
            return index;
        }
        let palette = &self.palette;
        let is_exact = usize::from(index) <= palette.exact && palette.color(index) == color;
        let is_near = color.distance_squared(palette.color(left)) as f32 <= tolerance * tolerance;
        if is_near && !is_exact { left } else { index }
    }

    fn dither(&self, bare: Pixmap) -> Dithered {
        let width = bare.width() as usize;
        let dither_band = |(indices, pixels): (&mut [u8], &[Pixel])| {
            let rows = indices.chunks_mut(width).zip(pixels.chunks(width));
            self.lookups.lend(Lookup::new, |lookup| {
                for (y, (indices, pixels)) in rows.enumerate() {
                    self.dither_row(y, pixels, indices, lookup);
                }
            });
        };
        let mut indices = vec![CLEAR; pixels(&bare).len()];
        indices
            .par_chunks_mut(width * BAND)
            .zip(pixels(&bare).par_chunks(width * BAND))
            .for_each(dither_band);
        Dithered { bare, indices }
    }

    /// An ordered dither in proportion to each pixel's own error, so that flat colours stay flat.
    /// Texture hides bands by itself, so it is not dithered, and may be matched loosely.
    fn dither_row(&self, y: usize, pixels: &[Pixel], indices: &mut [u8], lookup: &mut Lookup) {
        let strength = self.spec.dither / BAYER_MIDDLE;
        let mut left = CLEAR;
        for (x, (index, &pixel)) in indices.iter_mut().zip(pixels).enumerate() {
            let Some(color) = visible(pixel) else {
                continue;
            };
            let is_alike =
                |&[r, g, b, _]: &Pixel| color.distance_squared(Rgb([r, g, b])) <= SMOOTH_DISTANCE;
            let is_smooth = pixels
                .get(x.wrapping_sub(SMOOTH_REACH))
                .is_none_or(is_alike)
                && pixels.get(x + SMOOTH_REACH).is_none_or(is_alike);
            let mut chosen = lookup.index(&self.palette, color);
            let nearest = self.palette.color(chosen);
            if is_smooth && nearest != color {
                let push = f32::from(BAYER[y % 4][x % 4]) * strength;
                chosen = lookup.index(&self.palette, color.mix(nearest, -push));
            }
            let is_loose = self.palette.has_slack && !is_smooth;
            let slack = if is_loose { TEXTURE_TOLERANCE } else { 0.0 };
            *index = self.joined(chosen, left, color, slack + self.spec.background_tolerance);
            left = *index;
        }
    }

    /// The indices of a forward tick.
    pub fn frame(&self, tick: usize) -> Vec<u8> {
        let mut indices = Vec::new();
        self.fill(tick, &mut indices);
        indices
    }

    /// As `frame`, in memory that is already there.
    pub fn fill(&self, tick: usize, indices: &mut Vec<u8>) {
        let background = self.backgrounds[self.animation.background_frame(tick)]
            .as_ref()
            .expect("`new` dithers every frame that a tick shows");
        indices.clone_from(&background.indices);
        self.animation.with_frame(tick, |frame| {
            self.lookups.lend(Lookup::new, |lookup| {
                self.map_drawn(pixels(frame), pixels(&background.bare), indices, lookup);
            });
        });
    }

    /// Overwrites the background's indices wherever something was drawn. Runs are compared with
    /// `fold` and bit operations, which vectorise.
    fn map_drawn(&self, frame: &[Pixel], bare: &[Pixel], indices: &mut [u8], lookup: &mut Lookup) {
        let mut last = Mapped {
            pixel: [0; 4],
            index: CLEAR,
        };
        let mut map_run = |frame: &[Pixel], bare: &[Pixel], indices: &mut [u8]| {
            if frame
                .iter()
                .fold(true, |same, &pixel| same & (pixel == last.pixel))
            {
                indices.fill(last.index);
                return;
            }
            for ((&pixel, &bare), index) in frame.iter().zip(bare).zip(indices) {
                if pixel == bare {
                    last.index = *index;
                } else if pixel != last.pixel {
                    last.index = visible(pixel).map_or(CLEAR, |color| {
                        let nearest = lookup.index(&self.palette, color);
                        self.joined(nearest, last.index, color, self.spec.drawn_tolerance)
                    });
                }
                last.pixel = pixel;
                *index = last.index;
            }
        };
        let (frame_runs, frame_rest) = frame.as_chunks::<RUN>();
        let (bare_runs, bare_rest) = bare.as_chunks::<RUN>();
        let (index_runs, index_rest) = indices.as_chunks_mut::<RUN>();
        for ((frame, bare), indices) in frame_runs.iter().zip(bare_runs).zip(index_runs) {
            if frame
                .iter()
                .zip(bare)
                .fold(false, |differs, (a, b)| differs | (a != b))
            {
                map_run(frame, bare, indices);
            }
        }
        map_run(frame_rest, bare_rest, index_rest);
    }
}
