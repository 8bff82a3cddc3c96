//! Parts of a canvas, such as what changed between two frames.

use std::ops::Range;

use crate::scene::Rect;

/// A part of the canvas.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Crop {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

impl From<Rect> for Crop {
    /// The rectangle lies within the canvas.
    fn from(rect: Rect) -> Self {
        Self {
            columns: rect.x as usize..rect.right() as usize,
            rows: rect.y as usize..rect.bottom() as usize,
        }
    }
}

impl Crop {
    /// The smallest crop that a file can hold.
    pub const ONE_PIXEL: Self = Self {
        columns: 0..1,
        rows: 0..1,
    };

    pub fn whole((width, height): (u32, u32)) -> Self {
        Self {
            columns: 0..width as usize,
            rows: 0..height as usize,
        }
    }

    /// Around all pixels that differ, if any does.
    pub fn of_change<T: PartialEq>(before: &[T], after: &[T], width: usize) -> Option<Self> {
        let mut rows: Option<Range<usize>> = None;
        let mut left = width;
        let mut right = 0;
        for (y, (before, after)) in before.chunks(width).zip(after.chunks(width)).enumerate() {
            if before == after {
                continue;
            }
            let top = rows.map_or(y, |rows| rows.start);
            rows = Some(top..y + 1);
            let changes = || before.iter().zip(after).map(|(old, new)| old != new);
            // Only what is outside the crop so far can widen it.
            if before[..left] != after[..left] {
                left = changes().position(|changed| changed).unwrap_or(0);
            }
            if before[right..] != after[right..] {
                right = changes()
                    .rposition(|changed| changed)
                    .map_or(width, |x| x + 1);
            }
        }
        rows.map(|rows| Self {
            columns: left..right,
            rows,
        })
    }

    pub fn union(&self, other: &Self) -> Self {
        let around = |a: &Range<usize>, b: &Range<usize>| a.start.min(b.start)..a.end.max(b.end);
        Self {
            columns: around(&self.columns, &other.columns),
            rows: around(&self.rows, &other.rows),
        }
    }

    /// Where each of its rows is among the pixels of a canvas of this width.
    pub fn spans(&self, width: usize) -> impl Iterator<Item = Range<usize>> {
        let span = move |y: usize| y * width + self.columns.start..y * width + self.columns.end;
        self.rows.clone().map(span)
    }

    pub fn rows_of<'f, T>(&self, frame: &'f [T], width: usize) -> impl Iterator<Item = &'f [T]> {
        self.spans(width).map(|span| &frame[span])
    }
}
