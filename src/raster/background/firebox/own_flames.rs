//! Finds the flames that a photograph already has, so that they can be put out.

use tiny_skia::Pixmap;

use super::{FLAME_REDS, LOG_LIGHTS, SOOT};
use crate::common::smoothstep::smoothstep;
use crate::raster::field::{Field, lightness};
use crate::raster::pixels;
use crate::scene::Hearth;

/// Flames are put out on a grid of about this many cells across.
const CELLS: i32 = 96;

/// Where the picture's own flames are, and a guess at the wall behind them.
pub struct OwnFlames {
    origin: [f32; 2],
    cell: f32,
    cover: Field,
    /// How much of the wider neighbourhood is flame.
    pub around: Field,
    /// Where something dark is thick enough to be a log, and not a gap between two flames.
    pub bulk: Field,
    behind: [Field; 3],
}

impl OwnFlames {
    pub fn new(canvas: &Pixmap, Hearth { rect, .. }: &Hearth) -> Self {
        /// In cells: how far a flame's halo reaches, and from how far the wall is taken.
        const HALO: usize = 2;
        const FILL_REACH: usize = 9;
        /// In cells: half the thickness of the thinnest log.
        const LOG_RADIUS: usize = 3;
        /// With this little wall in reach, the guess is soot.
        const LEAST_WALL: f32 = 0.03;
        let cell = (rect.width.max(rect.height) / CELLS).max(1) as usize;
        let columns = (rect.x as usize..rect.right() as usize).step_by(cell);
        let rows = (rect.y as usize..rect.bottom() as usize).step_by(cell);
        let colors = Vec::from_iter(rows.flat_map(|y| {
            columns.clone().map(move |x| {
                let [r, g, b, _] = pixels(canvas)[y * canvas.width() as usize + x];
                [r, g, b].map(f32::from)
            })
        }));
        let field =
            |value: &dyn Fn(usize) -> f32| Field::new(columns.len(), (0..colors.len()).map(value));
        let flame = |[red, _, blue]: [f32; 3]| {
            smoothstep(FLAME_REDS[0], FLAME_REDS[1], red) * f32::from(red >= blue)
        };
        let cover = field(&|at| flame(colors[at])).folded(HALO, f32::max);
        let wall = cover.map(|cover| 1.0 - cover);
        let in_reach = wall.blurred(FILL_REACH);
        // The mean of the wall nearby (normalised convolution).
        let behind = std::array::from_fn(|channel| {
            let sums = field(&|at| colors[at][channel] * wall.values[at]).blurred(FILL_REACH);
            field(&|at| {
                (sums.values[at] + LEAST_WALL * SOOT[channel]) / (in_reach.values[at] + LEAST_WALL)
            })
        });
        let is_dark = field(&|at| f32::from(lightness(colors[at]) < LOG_LIGHTS[1]));
        let cores = is_dark.folded(LOG_RADIUS, f32::min);
        Self {
            bulk: cores.folded(2 * LOG_RADIUS, f32::max),
            origin: [rect.x as f32, rect.y as f32],
            cell: cell as f32,
            around: cover.blurred(FILL_REACH),
            cover: cover.blurred(1),
            behind,
        }
    }

    pub fn value_of(&self, field: &Field, [x, y]: [f32; 2]) -> f32 {
        field.between(
            (x - self.origin[0]) / self.cell,
            (y - self.origin[1]) / self.cell,
        )
    }

    /// How much of a flame the place is, and the colour behind that.
    pub fn at(&self, place: [f32; 2]) -> (f32, [f32; 3]) {
        let value = |field: &Field| self.value_of(field, place);
        (value(&self.cover), self.behind.each_ref().map(value))
    }
}
