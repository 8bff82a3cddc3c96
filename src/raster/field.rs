//! A grid of numbers, such as a picture's lightness or a flame's heat, and what is done to one.

#[derive(Clone)]
pub struct Field {
    pub width: usize,
    pub height: usize,
    pub values: Vec<f32>,
}

/// From 1 at a squared distance of 0, down to 0 at one of 4. It is not `exp`, whose last digit differs
/// between systems, and would give the studio another palette than the command.
pub fn bell(squared_distance: f32) -> f32 {
    let left = (1.0 - squared_distance / 4.0).max(0.0);
    left * left * left * left
}

/// From 0 to 255.
pub fn lightness([red, green, blue]: [f32; 3]) -> f32 {
    0.3 * red + 0.59 * green + 0.11 * blue
}

impl Field {
    /// `values` are row after row.
    pub fn new(width: usize, values: impl IntoIterator<Item = f32>) -> Self {
        let values = Vec::from_iter(values);
        Self {
            width,
            height: values.len() / width,
            values,
        }
    }

    pub fn map(&self, change: impl Fn(f32) -> f32) -> Self {
        Self::new(self.width, self.values.iter().map(|&value| change(value)))
    }

    pub fn at(&self, x: usize, y: usize) -> f32 {
        self.values[y * self.width + x]
    }

    /// Between the values, by bilinear interpolation. Beyond an edge, that edge goes on.
    pub fn between(&self, x: f32, y: f32) -> f32 {
        let around = |place: f32, length: usize| {
            let place = place.clamp(0.0, (length - 1) as f32);
            let first = place as usize;
            (first, (first + 1).min(length - 1), place - first as f32)
        };
        let ((left, right, across), (top, bottom, down)) =
            (around(x, self.width), around(y, self.height));
        let in_row = |y: usize| self.at(left, y) + (self.at(right, y) - self.at(left, y)) * across;
        in_row(top) + (in_row(bottom) - in_row(top)) * down
    }

    /// Each value folded with those up to `reach` away: along the rows, and then along the columns.
    pub fn folded(&self, reach: usize, fold: impl Fn(f32, f32) -> f32) -> Self {
        let fold_in = |values: &mut [f32], others: &[f32], shift: usize| {
            let shift = shift.min(others.len());
            let later = values.iter_mut().zip(&others[shift..]);
            later.for_each(|(value, &other)| *value = fold(*value, other));
            let earlier = values[shift..].iter_mut().zip(others);
            earlier.for_each(|(value, &other)| *value = fold(*value, other));
        };
        let mut across = self.clone();
        for (row, others) in across
            .values
            .chunks_mut(self.width)
            .zip(self.values.chunks(self.width))
        {
            (1..=reach).for_each(|shift| fold_in(row, others, shift));
        }
        let mut both = across.clone();
        (1..=reach).for_each(|shift| fold_in(&mut both.values, &across.values, shift * self.width));
        both
    }

    /// Two box blurs, which are nearly a Gaussian one. Beyond the edges are zeros.
    pub fn blurred(&self, reach: usize) -> Self {
        let add = |sum: f32, value: f32| sum + value;
        let weight = ((2 * reach + 1) as f32).powi(4);
        self.folded(reach, add)
            .folded(reach, add)
            .map(|sum| sum / weight)
    }
}
