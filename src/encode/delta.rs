//! Finds what changed between two frames.

use std::ops::Range;

/// A part of the canvas.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Crop {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

impl Crop {
    /// The smallest crop that a file can hold.
    pub const ONE_PIXEL: Self = Self {
        columns: 0..1,
        rows: 0..1,
    };

    pub fn whole(size: (u32, u32)) -> Self {
        Self {
            columns: 0..size.0 as usize,
            rows: 0..size.1 as usize,
        }
    }

    /// Around all pixels that differ, if any does.
    pub fn of_change<T: PartialEq>(before: &[T], after: &[T], width: usize) -> Option<Self> {
        let mut crop: Option<Self> = None;
        for (y, (before, after)) in before
            .chunks(width)
            .zip(after.chunks(width))
            .enumerate()
            .filter(|(_, (a, b))| a != b)
        {
            let Self { columns, rows } = crop.get_or_insert(Self {
                columns: Range {
                    start: width,
                    end: 0,
                },
                rows: y..y,
            });
            rows.end = y + 1;
            // Only what is outside the crop so far can widen it.
            if before[..columns.start] != after[..columns.start] {
                columns.start = before
                    .iter()
                    .zip(after)
                    .position(|(a, b)| a != b)
                    .unwrap_or(0);
            }
            if before[columns.end..] != after[columns.end..] {
                columns.end = before
                    .iter()
                    .zip(after)
                    .rposition(|(a, b)| a != b)
                    .map_or(width, |x| x + 1);
            }
        }
        crop
    }

    pub fn rows_of<'f, T>(&self, frame: &'f [T], width: usize) -> impl Iterator<Item = &'f [T]> {
        self.rows
            .clone()
            .map(move |y| &frame[y * width..][self.columns.clone()])
    }
}
