//! Where text can stand on the user's picture as it is, and which colour that picture has there.

use super::{Inks, Rect};
use crate::common::color::Rgb;

/// The picture is sampled at about this many places across.
const COLUMNS: u32 = 160;
/// Colours within this squared distance are the same ground, and a region is plain if this part of it has one.
const SAME_GROUND: u32 = 40 * 40;
const PLAIN_PART: f32 = 0.8;
/// Text needs no plate if its quieter ink has this contrast on all but this part of what is behind it.
const LEAST_CONTRAST: f32 = 4.0;
const STRAY_PART: f32 = 0.01;

#[derive(Clone, Debug)]
pub struct Backdrop {
    /// The pixels from one sample to the next.
    step: i32,
    columns: usize,
    colors: Vec<Rgb>,
    /// For each sample, whether text can be read on it.
    is_calm: Vec<bool>,
}

impl Backdrop {
    /// `None` unless `color_at` has a colour for every pixel that it is asked for.
    pub fn new(
        (width, height): (u32, u32),
        color_at: impl Fn(i32, i32) -> Option<Rgb>,
    ) -> Option<Self> {
        // An odd step does not keep to the same part of a pattern.
        let step = (width.max(height) / COLUMNS) as usize | 1;
        let columns = (0..width as i32).step_by(step);
        let places = (0..height as i32)
            .step_by(step)
            .flat_map(|y| columns.clone().map(move |x| (x, y)));
        Some(Self {
            step: step as i32,
            columns: columns.len(),
            colors: places.map(|(x, y)| color_at(x, y)).collect::<Option<_>>()?,
            is_calm: Vec::new(),
        })
    }

    fn samples_in(&self, rect: Rect) -> impl Iterator<Item = usize> + Clone {
        let indices = |start: i32, end: i32, count: usize| {
            (start.max(0) / self.step) as usize..count.min((end.max(0) / self.step) as usize + 1)
        };
        let (width, columns) = (
            self.columns,
            indices(rect.x, rect.right() - 1, self.columns),
        );
        let rows = indices(rect.y, rect.bottom() - 1, self.colors.len() / width);
        rows.flat_map(move |row| columns.clone().map(move |column| row * width + column))
    }

    /// The region's colour, if it is plain, as the body of a slide is.
    pub fn ground_of(&self, region: Rect) -> Option<Rgb> {
        let mut colors = Vec::from_iter(self.samples_in(region).map(|at| self.colors[at]));
        let middle = colors.len().checked_sub(1)? / 2;
        let (_, &mut median, _) = colors.select_nth_unstable_by_key(middle, |&color| {
            (color.distance_squared(Rgb::default()), color)
        });
        let alike = colors
            .iter()
            .filter(|color| color.distance_squared(median) <= SAME_GROUND);
        (alike.count() as f32 >= PLAIN_PART * colors.len() as f32).then_some(median)
    }

    /// Works out where text in these inks can be read.
    pub fn for_inks(mut self, inks: &Inks) -> Self {
        let is_calm = |&color: &Rgb| {
            color.distance_squared(inks.ground) <= SAME_GROUND
                && inks.muted.contrast(color) >= LEAST_CONTRAST
        };
        self.is_calm = self.colors.iter().map(is_calm).collect();
        self
    }

    pub fn needs_plate(&self, rect: Rect) -> bool {
        let samples = self.samples_in(rect);
        samples.clone().filter(|&at| !self.is_calm[at]).count() as f32
            > STRAY_PART * samples.count() as f32
    }
}
