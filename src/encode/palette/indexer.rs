//! Maps frames to the palette.
//!
//! A frame's indices depend on that frame alone. So loss is bounded against the source and cannot
//! build up into trails, a palindrome stays exact, and frames can be mapped in any order.

use std::hint::select_unpredictable;
use std::sync::Arc;

use tiny_skia::Pixmap;
use wide::u32x4;

use super::dither::Ditherer;
use super::lookup::Lookup;
use super::{CLEAR, LEAST_ALPHA, Palette, visible};
use crate::raster::{Animation, Followers, Pixel, pixels};
use crate::settings::PaletteSpec;

/// Pixels are compared with the background this many at a time.
const RUN: usize = 16;

/// One frame of the background.
struct Dithered {
    bare: Arc<Pixmap>,
    indices: Vec<u8>,
}

pub struct Indexer<'a> {
    pub animation: Animation<'a>,
    pub palette: Palette,
    /// Some of the background is see-through.
    pub see_through: bool,
    spec: PaletteSpec,
    /// `None` for the frames that no tick shows.
    backgrounds: Vec<Option<Dithered>>,
    /// The indices of what each canvas shows.
    mapped: Followers<(Vec<u8>, Lookup)>,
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
            || Palette::new(&animation, spec),
            || (0..background.len()).any(|frame| has_holes(background.behind(frame))),
        );
        let ditherer = Ditherer::new(&palette, spec);
        let mut backgrounds: Vec<_> = (0..background.len()).map(|_| None).collect();
        for frame in (0..animation.timing.ticks).map(|tick| animation.background_frame(tick)) {
            backgrounds[frame].get_or_insert_with(|| {
                let bare = background.bare(frame);
                let indices = ditherer.indices_of(&bare);
                Dithered { bare, indices }
            });
        }
        Self {
            backgrounds,
            animation,
            palette,
            see_through,
            spec,
            mapped: Followers::default(),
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
        let (bare, width) = (pixels(&background.bare), self.animation.width as usize);
        let new = || (background.indices.clone(), Lookup::new());
        self.animation.follow(
            &self.mapped,
            tick,
            new,
            |frame, changed, (mapped, lookup)| {
                for mut crop in changed.crops() {
                    // A lossy match depends on the pixels to its left.
                    if self.spec.drawn_tolerance > 0.0 {
                        crop.columns = 0..width;
                    }
                    for span in crop.spans(width) {
                        let row = &mut mapped[span.clone()];
                        row.copy_from_slice(&background.indices[span.clone()]);
                        self.map_row(&pixels(frame)[span.clone()], &bare[span], row, lookup);
                    }
                }
                indices.clone_from(mapped);
            },
        );
    }

    /// Overwrites the background's indices wherever something was drawn.
    fn map_row(&self, frame: &[Pixel], bare: &[Pixel], indices: &mut [u8], lookup: &mut Lookup) {
        let (frame_runs, frame_rest) = frame.as_chunks::<RUN>();
        let (bare_runs, bare_rest) = bare.as_chunks::<RUN>();
        let (index_runs, index_rest) = indices.as_chunks_mut::<RUN>();
        let mut left = CLEAR;
        for ((frame, bare), indices) in frame_runs.iter().zip(bare_runs).zip(index_runs) {
            if differs(frame, bare) && !self.map_known(frame, bare, indices, lookup) {
                self.map_each(frame, bare, indices, left, lookup);
            }
            left = indices[RUN - 1];
        }
        self.map_each(frame_rest, bare_rest, index_rest, left, lookup);
    }

    /// The quick way, which fails for a new colour and for lossy matching.
    #[inline]
    fn map_known(
        &self,
        frame: &[Pixel; RUN],
        bare: &[Pixel; RUN],
        indices: &mut [u8; RUN],
        lookup: &Lookup,
    ) -> bool {
        if !differs(frame, &[frame[0]; RUN]) {
            let index = lookup.known(frame[0]);
            if index != CLEAR {
                *indices = [index; RUN];
            }
            return index != CLEAR;
        }
        self.spec.drawn_tolerance == 0.0 && map_mixed(frame, bare, indices, lookup)
    }

    /// `left` is the index before the first.
    fn map_each(
        &self,
        frame: &[Pixel],
        bare: &[Pixel],
        indices: &mut [u8],
        mut left: u8,
        lookup: &mut Lookup,
    ) {
        for ((&pixel, &bare), index) in frame.iter().zip(bare).zip(indices) {
            if pixel != bare {
                *index = visible(pixel).map_or(CLEAR, |color| {
                    let nearest = lookup.index(&self.palette.search, color);
                    self.palette
                        .joined(nearest, left, color, self.spec.drawn_tolerance)
                });
            }
            left = *index;
        }
    }
}

/// Without a branch for each pixel. What it writes before it fails is overwritten.
#[inline]
fn map_mixed(
    frame: &[Pixel; RUN],
    bare: &[Pixel; RUN],
    indices: &mut [u8; RUN],
    lookup: &Lookup,
) -> bool {
    let mut least = u8::MAX;
    for ((&pixel, &bare), index) in frame.iter().zip(bare).zip(indices) {
        *index = select_unpredictable(pixel == bare, *index, lookup.known(pixel));
        least = least.min(*index);
    }
    least != CLEAR
}

#[inline]
fn differs(some: &[Pixel; RUN], others: &[Pixel; RUN]) -> bool {
    let [some, others]: [[u32x4; RUN / 4]; 2] = [*some, *others].map(bytemuck::cast);
    let pairs = some.into_iter().zip(others);
    pairs.fold(u32x4::ZERO, |bits, (a, b)| bits | (a ^ b)) != u32x4::ZERO
}
