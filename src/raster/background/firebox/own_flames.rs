//! Finds the flames that a photograph already has, so that they can be put out. Lengths are in cells of a coarse grid.

use tiny_skia::Pixmap;

use super::{Color, SOOT, color_at};
use crate::common::smoothstep::smoothstep;
use crate::raster::field::Field;
use crate::scene::{Hearth, Point};

/// About so many lie along the firebox's longer side.
const CELLS: i32 = 96;
/// A warm pixel begins to count as flame at the first red, and is one at the second. So it is for a flame's
/// dim tips, which have little blue and lie within reach, and for the flames that are too bright to be embers.
const FLAME_REDS: [f32; 2] = [105.0, 175.0];
const TIP_REDS: [f32; 2] = [22.0, 42.0];
const BLAZE_REDS: [f32; 2] = [205.0, 240.0];
const BLUEST_TIP: f32 = 0.3;
/// How far a flame's halo reaches, and its tips, and from how far the wall is taken.
const HALO: usize = 2;
const TIP_REACH: usize = 18;
const REACH: usize = 9;
/// With this little wall in reach, the guess is soot.
const LEAST_WALL: f32 = 0.03;
/// A bed begins to show nothing else with the first part of flame around a place, and does with the second.
const ALL_GLARE: [f32; 2] = [0.55, 0.8];

/// Where the picture's own flames are, and a guess at the wall behind them.
pub struct OwnFlames {
    origin: Point,
    cell: f32,
    cover: Field,
    glare: Field,
    behind: [Field; 3],
}

fn is_warm(reds: [f32; 2], [red, _, blue]: Color) -> f32 {
    smoothstep(reds[0], reds[1], red) * f32::from(red >= blue)
}

impl OwnFlames {
    pub fn new(canvas: &Pixmap, Hearth { rect, slant, .. }: &Hearth) -> Self {
        let cell = (rect.width.max(rect.height) / CELLS).max(1) as usize;
        let columns = (rect.x..rect.right()).step_by(cell);
        let rows = (rect.y..rect.bottom()).step_by(cell);
        let places =
            Vec::from_iter(rows.flat_map(|y| columns.clone().map(move |x| [x as f32, y as f32])));
        let colors = Vec::from_iter(
            places
                .iter()
                .map(|&place| color_at(canvas, slant.tilt(place))),
        );
        let field =
            |value: &dyn Fn(usize) -> f32| Field::new(columns.len(), (0..colors.len()).map(value));

        let bodies = field(&|at| is_warm(FLAME_REDS, colors[at]));
        let by_body = bodies.folded(TIP_REACH, f32::max);
        let is_tip = |at: usize| {
            let [red, _, blue] = colors[at];
            // At the sides it would be the lit wall.
            let is_in_middle =
                (columns.len() / 4..columns.len() * 3 / 4).contains(&(at % columns.len()));
            by_body.values[at]
                * is_warm(TIP_REDS, colors[at])
                * f32::from(is_in_middle && blue < BLUEST_TIP * red)
        };
        let cover = field(&|at| bodies.values[at].max(is_tip(at))).folded(HALO, f32::max);
        let wall = cover.map(|cover| 1.0 - cover);
        let in_reach = wall.blurred(REACH);
        // The mean of the wall nearby (normalised convolution).
        let behind = std::array::from_fn(|channel| {
            let sums = field(&|at| colors[at][channel] * wall.values[at]).blurred(REACH);
            field(&|at| {
                (sums.values[at] + LEAST_WALL * SOOT[channel]) / (in_reach.values[at] + LEAST_WALL)
            })
        });

        let is_glare = |part: f32| smoothstep(ALL_GLARE[0], ALL_GLARE[1], part);
        Self {
            origin: [rect.x as f32, rect.y as f32],
            cell: cell as f32,
            cover: cover.blurred(HALO / 2),
            glare: bodies.blurred(HALO).map(is_glare).folded(HALO, f32::max),
            behind,
        }
    }

    fn value_of(&self, field: &Field, [x, y]: Point) -> f32 {
        field.between(
            (x - self.origin[0]) / self.cell,
            (y - self.origin[1]) / self.cell,
        )
    }

    /// How much of a flame the place is, and the colour behind that.
    pub fn at(&self, place: Point) -> (f32, Color) {
        let value = |field: &Field| self.value_of(field, place);
        (value(&self.cover), self.behind.each_ref().map(value))
    }

    /// How surely a pixel of the bed shows only flame, and nothing that is worth keeping.
    pub fn blaze_at(&self, place: Point, pixel: Color) -> f32 {
        is_warm(BLAZE_REDS, pixel).max(self.value_of(&self.glare, place))
    }
}
