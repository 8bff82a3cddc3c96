//! How an opening that is seen at an angle slopes. Upright lines stay upright.

use super::Point;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slant {
    /// The column that stays in its place.
    pub middle: f32,
    /// The rows of the lintel and of the sill in that column, and how far each falls in a pixel to the right.
    pub rows: [f32; 2],
    pub slopes: [f32; 2],
}

impl Slant {
    pub const LEVEL: Self = Self {
        middle: 0.0,
        rows: [0.0, 1.0],
        slopes: [0.0; 2],
    };

    pub fn is_level(self) -> bool {
        self.slopes == [0.0; 2]
    }

    /// The rows of the lintel and of the sill in a column. They never meet.
    fn rows_at(self, x: f32) -> [f32; 2] {
        let [top, bottom] =
            [0, 1].map(|edge| self.rows[edge] + self.slopes[edge] * (x - self.middle));
        [top, bottom.max(top + 1.0)]
    }

    /// Where a point of the opening, as it is from the front, lies in the picture.
    pub fn tilt(self, [x, y]: Point) -> Point {
        [x, self.carry(y, self.rows_at(self.middle), self.rows_at(x))]
    }

    /// The inverse of `tilt`.
    pub fn level(self, [x, y]: Point) -> Point {
        [x, self.carry(y, self.rows_at(x), self.rows_at(self.middle))]
    }

    fn carry(self, y: f32, from: [f32; 2], to: [f32; 2]) -> f32 {
        match self.is_level() {
            true => y,
            false => to[0] + (y - from[0]) * (to[1] - to[0]) / (from[1] - from[0]),
        }
    }
}
