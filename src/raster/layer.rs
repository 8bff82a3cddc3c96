//! What is the same in every frame, drawn once and then copied.

use std::ops::Range;

use tiny_skia::Pixmap;

use super::{Crop, Pixel, Region, over, pixels, pixels_mut};

/// Pixels of one row, all opaque or all translucent.
struct Run {
    row: usize,
    columns: Range<usize>,
    is_opaque: bool,
    /// Where they are in the layer's list.
    start: usize,
}

#[derive(Default)]
pub struct Layer {
    runs: Vec<Run>,
    pixels: Vec<Pixel>,
}

impl Layer {
    /// `drawn` has it on a transparent canvas.
    pub fn new(drawn: &Pixmap) -> Self {
        Self::of_rows(drawn, 0..drawn.height() as usize)
    }

    /// As `new`, where nothing is drawn outside these rows.
    pub fn of_rows(drawn: &Pixmap, rows: Range<usize>) -> Self {
        let kind = |&[.., alpha]: &Pixel| (alpha > 0, alpha == u8::MAX);
        let mut layer = Self::default();
        let all_rows = pixels(drawn).chunks(drawn.width() as usize).enumerate();
        for (row, pixels) in all_rows.take(rows.end).skip(rows.start) {
            let mut column = 0;
            for alike in pixels.chunk_by(|a, b| kind(a) == kind(b)) {
                let (is_visible, is_opaque) = kind(&alike[0]);
                if is_visible {
                    layer.runs.push(Run {
                        row,
                        columns: column..column + alike.len(),
                        is_opaque,
                        start: layer.pixels.len(),
                    });
                    layer.pixels.extend_from_slice(alike);
                }
                column += alike.len();
            }
        }
        layer
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// The part of a canvas that it covers, and a picture of just that. `None` if it is empty.
    pub fn cut_out(&self) -> Option<(Crop, Pixmap)> {
        let of_run = |run: &Run| Crop {
            columns: run.columns.clone(),
            rows: run.row..run.row + 1,
        };
        let crop = self
            .runs
            .iter()
            .map(of_run)
            .reduce(|all, one| all.union(&one))?;
        let mut picture = Pixmap::new(crop.columns.len() as u32, crop.rows.len() as u32)?;
        for Run {
            row,
            columns,
            start,
            ..
        } in &self.runs
        {
            let first =
                (row - crop.rows.start) * crop.columns.len() + columns.start - crop.columns.start;
            pixels_mut(&mut picture)[first..][..columns.len()]
                .copy_from_slice(&self.pixels[*start..][..columns.len()]);
        }
        Some((crop, picture))
    }

    /// Only the part that is `within`.
    pub fn lay_on(&self, canvas: &mut Pixmap, within: &Region) {
        let width = canvas.width() as usize;
        let canvas = pixels_mut(canvas);
        for run in &self.runs {
            let columns = within.columns_in(run.row);
            let left = run.columns.start.max(columns.start);
            let right = run.columns.end.min(columns.end);
            if left >= right {
                continue;
            }
            let unders = &mut canvas[run.row * width..][left..right];
            let tops = &self.pixels[run.start + left - run.columns.start..][..unders.len()];
            if run.is_opaque {
                unders.copy_from_slice(tops);
                continue;
            }
            for (under, &top) in unders.iter_mut().zip(tops) {
                *under = over(top, *under);
            }
        }
    }
}
