//! A ragged part of a canvas, such as what one scene changes in the next.

use std::ops::Range;

use super::Crop;
use crate::scene::Rect;

/// A region's edges lie on multiples of these, which suits the blocks that encoders work in.
const BAND_ROWS: i32 = 8;
const STEP_COLUMNS: i32 = 16;

/// For each band of rows, one range of columns.
pub struct Region {
    canvas: Rect,
    bands: Vec<Range<i32>>,
}

impl Region {
    pub fn empty((width, height): (u32, u32)) -> Self {
        Self {
            canvas: Rect::new(0, 0, width as i32, height as i32),
            bands: vec![0..0; height.div_ceil(BAND_ROWS as u32) as usize],
        }
    }

    pub fn whole(size: (u32, u32)) -> Self {
        let mut region = Self::empty(size);
        region.add(region.canvas);
        region
    }

    /// The rectangle's part of the canvas, and the indices of the bands that this is in.
    fn locate(&self, rect: Rect) -> (Rect, Range<usize>) {
        let rect = rect.within(self.canvas);
        let band = |row: i32| (row / BAND_ROWS) as usize;
        match rect.width > 0 && rect.height > 0 {
            true => (rect, band(rect.y)..band(rect.bottom() - 1) + 1),
            false => (rect, 0..0),
        }
    }

    pub fn add(&mut self, rect: Rect) {
        let (rect, bands) = self.locate(rect);
        let left = rect.x / STEP_COLUMNS * STEP_COLUMNS;
        let right = (rect.right() + STEP_COLUMNS - 1) / STEP_COLUMNS * STEP_COLUMNS;
        let right = right.min(self.canvas.width);
        for columns in &mut self.bands[bands] {
            *columns = match columns.start < columns.end {
                true => columns.start.min(left)..columns.end.max(right),
                false => left..right,
            };
        }
    }

    pub fn touches(&self, rect: Rect) -> bool {
        let (rect, bands) = self.locate(rect);
        let mut bands = self.bands[bands].iter();
        bands.any(|columns| columns.start < rect.right() && rect.x < columns.end)
    }

    pub fn contains(&self, rect: Rect) -> bool {
        let (rect, bands) = self.locate(rect);
        let mut bands = self.bands[bands].iter();
        bands.all(|columns| columns.start <= rect.x && rect.right() <= columns.end)
    }

    /// Grows until each of these is either inside or outside.
    pub fn close_over(&mut self, rects: &[Rect]) {
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for &rect in rects {
                if self.touches(rect) && !self.contains(rect) {
                    self.add(rect);
                    has_grown = true;
                }
            }
        }
    }

    /// The parts of `rect` that are inside.
    pub fn pieces_of(&self, rect: Rect) -> impl Iterator<Item = Rect> {
        let (rect, bands) = self.locate(rect);
        let clipped =
            move |columns: &Range<i32>| (columns.start.max(rect.x), columns.end.min(rect.right()));
        let mut top = bands.start as i32 * BAND_ROWS;
        let alike = self.bands[bands].chunk_by(move |a, b| clipped(a) == clipped(b));
        alike.filter_map(move |bands| {
            let ((left, right), height) = (clipped(&bands[0]), bands.len() as i32 * BAND_ROWS);
            top += height;
            (left < right).then(|| Rect::new(left, top - height, right - left, height).within(rect))
        })
    }

    /// All of it, in rectangles.
    pub fn crops(&self) -> impl Iterator<Item = Crop> {
        self.pieces_of(self.canvas).map(Crop::from)
    }

    pub fn columns_in(&self, row: usize) -> Range<usize> {
        let Range { start, end } = self.bands[row / BAND_ROWS as usize];
        start as usize..end as usize
    }
}
