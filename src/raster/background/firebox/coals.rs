//! The glowing coals that a fire stands on: a heap where the picture has no logs, and else a thin layer on them.
//!
//! Each coal is the cell around a random point (Worley noise). It has a dark crust, and glows at its cracks.
//! Lengths are in coals, from the middle of the bed's top. Heat runs from 0 to about 1.

use super::{Color, mix};
use crate::common::smoothstep::smoothstep;
use crate::common::stable_hash::stable_chance;
use crate::raster::field::{Field, bell};
use crate::scene::{Bed, Hearth, Point, Ramp};

/// So many coals would lie side by side in the firebox. Seen from the front, one is this much less high than it is wide.
const COALS: f32 = 21.0;
const FLATNESS: f32 = 0.62;
/// A coal has about so many grains across, which push its outline about by this much.
const GRAINS: f32 = 3.5;
const ROUGHNESS: f32 = 0.3;
const CRACK_WIDTH: f32 = 0.35;
/// The random numbers repeat after this many.
const PERIOD: usize = 64;
const CRUST: Color = [40.0, 24.0, 19.0];
/// As parts of the firebox's half width: where the heap thins, where it ends, and where its glow does.
const HEAP_ENDS: [f32; 2] = [0.85, 1.0];
const GLOW_WIDTH: f32 = 0.8;
/// The heap's top has waves of this length and height, and smaller ones on those.
const WAVES: [[f32; 2]; 2] = [[2.2, 1.9], [0.6, 0.9]];
/// The fire melts into the heap between these depths beneath its top.
const MELTING: [f32; 2] = [-0.7, 0.5];
/// How deep the layer on the picture's own logs is.
const LAYER: f32 = 1.7;
/// Logs are narrower than the fire, and end between these parts of the firebox's half width. Beside them the coals
/// fall this part of the way down the bed, or they would seem to float.
const LOGS_ENDS: [f32; 2] = [0.45, 0.55];
const HEAP_DEPTH: f32 = 0.85;
/// Flames reach this part of the way down a bed. What is bright below that lies in front of the fireplace.
const ABLAZE_DEPTH: f32 = 0.55;
/// The heat of the warmest coal, of a crack, of a grain, and of the heap's top.
const HEATS: [f32; 4] = [0.55, 0.55, 0.25, 0.75];
/// A crust begins to glow at the first heat, and is all glow at the second.
const GLOWING: [f32; 2] = [0.05, 0.5];
/// The coolness of a glow, at a heat of 0 and of 1.
const COOLNESS: [f32; 2] = [1.1, 0.35];

pub struct Coals {
    /// The middle of the bed's top, and a coal's width and height, in pixels.
    origin: Point,
    size: [f32; 2],
    /// How far down the bed reaches.
    depth: f32,
    bed: Bed,
    colors: Ramp,
    chances: Field,
}

/// What a place is like in the coal that it is in.
struct Surface {
    /// The coal's middle.
    row: f32,
    /// From 0 to 1.
    heat: f32,
    light: f32,
}

/// Whether a pixel shows a gap between the logs, in two ways, each from 0 to 1: it is nearly black, or it is
/// a wall in the firelight. Such a wall is orange, while iron and stones are greyer.
fn gap_at(pixel @ [red, green, blue]: Color) -> (f32, f32) {
    /// Each test gives 0 at its first value and 1 at its second. `VOID` is of the brightest channel,
    /// and the others are of green and of blue, divided by red.
    const VOID: [f32; 2] = [22.0, 12.0];
    const WALL_GREEN: [f32; 2] = [0.76, 0.68];
    const WALL_BLUE: [f32; 2] = [0.5, 0.38];
    let holds = |[begins, holds]: [f32; 2], value: f32| smoothstep(begins, holds, value);
    let is_wall = holds(WALL_GREEN, green / red.max(1.0)) * holds(WALL_BLUE, blue / red.max(1.0));
    (holds(VOID, pixel.into_iter().fold(0.0, f32::max)), is_wall)
}

impl Coals {
    pub fn new(hearth: &Hearth, colors: Ramp) -> Self {
        let rect = hearth.rect;
        let size = [1.0, FLATNESS].map(|part| part * rect.width as f32 / COALS);
        // The last row and column are the first again, so that there is no seam.
        let chance = |at: usize| {
            let cell = [at % PERIOD, at / PERIOD].map(|index| (index % (PERIOD - 1)) as u8);
            stable_chance(&cell)
        };
        Self {
            origin: [rect.x as f32 + rect.width as f32 / 2.0, hearth.floor as f32],
            size,
            depth: (rect.bottom() - hearth.floor) as f32 / size[1],
            bed: hearth.bed,
            colors,
            chances: Field::new(PERIOD, (0..PERIOD * PERIOD).map(chance)),
        }
    }

    fn in_coals(&self, place: Point) -> Point {
        [0, 1].map(|axis| (place[axis] - self.origin[axis]) / self.size[axis])
    }

    /// Smooth noise from 0 to 1. Each `stream` has other numbers.
    fn noise(&self, stream: u8, [x, y]: Point) -> f32 {
        const STREAM_ROWS: f32 = 11.0;
        let [x, y] = [x, y + STREAM_ROWS * f32::from(stream)]
            .map(|length| length.rem_euclid(PERIOD as f32 - 1.0));
        self.chances.between(x, y)
    }

    fn surface_at(&self, place @ [x, y]: Point) -> Surface {
        /// How much of the light a crack loses, and the least that a coal's underside has.
        const CRACK_SHADE: f32 = 0.7;
        const UNDERSIDE: f32 = 0.1;
        let grains = [0, 1].map(|stream| self.noise(stream, place.map(|length| length * GRAINS)));
        let [x, y] = [
            x + ROUGHNESS * (grains[0] - 0.5),
            y + ROUGHNESS * (grains[1] - 0.5),
        ];
        let mut near: [(f32, f32, f32); 9] = std::array::from_fn(|index| {
            let cell = [
                x.floor() + (index % 3) as f32 - 1.0,
                y.floor() + (index / 3) as f32 - 1.0,
            ];
            let [across, down, warmth] = [2, 3, 4].map(|stream| self.noise(stream, cell));
            let distance = ((cell[0] + across - x).powi(2) + (cell[1] + down - y).powi(2)).sqrt();
            (distance, cell[1] + down, warmth)
        });
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let [(distance, row, warmth), (next, ..), ..] = near;
        let crack = smoothstep(CRACK_WIDTH, 0.0, next - distance);
        let [of_coal, of_crack, of_grain, _] = HEATS;
        Surface {
            row,
            heat: of_coal * warmth * warmth
                + of_crack * crack * self.noise(5, place)
                + of_grain * grains[0],
            // The fire lights a coal from above.
            light: (0.5 + row - y).max(UNDERSIDE) * (0.5 + grains[0]) * (1.0 - CRACK_SHADE * crack),
        }
    }

    fn color_of(&self, light: f32, heat: f32) -> Color {
        let [cold, hot] = COOLNESS;
        let glow = self.colors.at(cold + (hot - cold) * heat).0.map(f32::from);
        mix(
            CRUST.map(|channel| channel * light),
            glow,
            smoothstep(GLOWING[0], GLOWING[1], heat),
        )
    }

    /// How far a place lies beneath an uneven line through the origin.
    fn beneath_waves(&self, [x, y]: Point) -> f32 {
        let of_wave = |(stream, [length, height]): (u8, [f32; 2])| {
            height * (self.noise(stream, [x / length, y * f32::from(stream)]) - 0.35)
        };
        y + (0..).zip(WAVES).map(of_wave).sum::<f32>()
    }

    /// The heap's top falls away at its ends.
    fn beneath_top(&self, place @ [x, _]: Point) -> f32 {
        self.beneath_waves(place) - (2.0 * x / COALS).powi(12) * self.depth.min(COALS / 4.0)
    }

    /// How much of the fire's foot the bed hides here.
    pub fn hiding(&self, place: Point) -> f32 {
        smoothstep(
            MELTING[0],
            MELTING[1],
            self.beneath_waves(self.in_coals(place)),
        )
    }

    /// How much of a place the coals cover, and their colour. Beneath a thin layer they cover what `is_ablaze`,
    /// and fill the gaps that the picture's `pixel` shows, so that its logs lie among them.
    pub fn at(&self, place: Point, pixel: Color, is_ablaze: f32) -> (f32, Color) {
        let place @ [x, y] = self.in_coals(place);
        let (beneath, outwards) = (self.beneath_top(place), (2.0 * x / COALS).abs());
        if beneath < 2.0 * MELTING[0] || y > self.depth || outwards > HEAP_ENDS[1] {
            return (0.0, CRUST);
        }
        let surface = self.surface_at(place);
        let under_fire = bell((outwards / GLOW_WIDTH).powi(8));
        let near_top = bell((beneath.max(0.0) / self.depth.max(LAYER)).powi(2) * 2.0);
        let at_top = HEATS[3] * smoothstep(-MELTING[0], MELTING[0], beneath);
        let color = self.color_of(
            surface.light,
            under_fire * (near_top * surface.heat + at_top),
        );

        // An edge follows the coals' outlines.
        let above = |depth: f32| smoothstep(-0.3, 0.3, depth - y.midpoint(surface.row));
        let fill = match self.bed {
            Bed::Bare => 1.0,
            Bed::Logs => above(LAYER) * under_fire,
            Bed::Burning(_) => {
                let (is_void, is_wall) = gap_at(pixel);
                let in_gaps = is_void.max(is_ablaze * above(ABLAZE_DEPTH * self.depth));
                let at_ends = smoothstep(LOGS_ENDS[0], LOGS_ENDS[1], outwards);
                let beside_logs = at_ends * is_wall * above(HEAP_DEPTH * self.depth);
                (above(LAYER) * under_fire)
                    .max(in_gaps * under_fire.sqrt())
                    .max(beside_logs)
            }
        };
        let top = MELTING[0] * under_fire;
        let ends = smoothstep(HEAP_ENDS[1], HEAP_ENDS[0], outwards);
        (
            smoothstep(top - 0.3, top + 0.1, beneath) * above(self.depth - 0.3) * fill * ends,
            color,
        )
    }
}
