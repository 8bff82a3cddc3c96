//! Flames for a photograph, where flat tongues would look like clip art.
//!
//! resvg draws the tongues and the bricks small, in reds that stand for heat. That is blurred, so that neighbours flow
//! together, and torn by `turbulence`. Each heat then has a colour and an opacity: a thin dark edge, and a bright, solid core.

use tiny_skia::{Pixmap, Transform};

use super::field::Field;
use super::turbulence::Turbulence;
use super::{Pixel, blank, over, pixels, pixels_mut, premultiply};
use crate::common::color::Rgb;
use crate::common::smoothstep::smoothstep;
use crate::scene::{Eddies, Hearth, Ramp, Rect, Role, Shape};

/// The heat is drawn on about this many cells across, and blurred over this many.
const CELLS: f32 = 190.0;
const BLUR: usize = 1;
/// More heats than this would only cost a GIF bytes.
const HEATS: usize = 28;
/// A fainter heat cannot be seen, but would still change a GIF's pixels.
const LEAST_SEEN: i32 = 2;
/// The heat that shows between the bricks, from 0 to 1.
const JOINT_HEAT: f32 = 0.24;
/// As the bricks' cover of a cell grows through this range, its heat turns to the joints'. That keeps outlines dark.
const AMONG_BRICKS: [f32; 2] = [0.33, 0.75];
/// The places on the colour ramp of the coldest flame and the hottest. White-hot (0) would outshine the bricks.
const COOLNESS: [f32; 2] = [1.05, 0.13];
/// A flame is opaque from this heat on.
const OPAQUE_HEAT: f32 = 0.7;
const WHITE: f32 = u8::MAX as f32;

pub struct SoftFlames {
    /// Nothing is drawn outside this.
    pub bounds: Rect,
    /// In pixels.
    cell: f32,
    /// Fades the heat towards the bounds, so that no flame is cut off.
    fade: Field,
    colors: [Pixel; HEATS],
    turbulence: Turbulence,
}

/// `None` for what is no flame.
fn heat_of(role: Role) -> Option<u8> {
    match role {
        Role::Ember => Some(150),
        Role::Flame => Some(80),
        Role::Lick => Some(140),
        Role::Core => Some(215),
        // What the eddies draw out of the bricks.
        Role::Joint => Some(150),
        _ => None,
    }
}

impl SoftFlames {
    /// In a `hearth`, the flames also fade towards its lintel, which may slope.
    pub fn new(bounds: Rect, hearth: Option<Hearth>, colors: Ramp) -> Self {
        /// In cells.
        const FADE: f32 = 8.0;
        let cell = (bounds.width.max(bounds.height) as f32 / CELLS).max(1.0);
        let [width, height] =
            [bounds.width, bounds.height].map(|side| (side as f32 / cell).ceil().max(1.0) as usize);
        let fade = |at: usize| {
            let (x, y) = (at % width, at / width);
            let place = [
                bounds.x as f32 + x as f32 * cell,
                bounds.y as f32 + y as f32 * cell,
            ];
            let below_lintel = hearth.map_or(FADE, |Hearth { slant, rect, .. }| {
                let [_, row] = slant.level(place);
                (row - rect.y as f32) / cell
            });
            let inside = x.min(width - 1 - x).min(y).min(height - 1 - y) as f32;
            smoothstep(0.0, FADE, inside.min(below_lintel))
        };
        let color = |level: usize| {
            let heat = level as f32 / (HEATS - 1) as f32;
            let Rgb([r, g, b]) = colors.at(COOLNESS[0] + (COOLNESS[1] - COOLNESS[0]) * heat);
            premultiply([r, g, b, (WHITE * smoothstep(0.0, OPAQUE_HEAT, heat)) as u8])
        };
        Self {
            bounds,
            cell,
            fade: Field::new(width, (0..width * height).map(fade)),
            colors: std::array::from_fn(color),
            turbulence: Turbulence::new(width, height),
        }
    }

    /// Whether `draw` takes this shape for a flame.
    pub fn takes(shape: &Shape) -> bool {
        heat_of(shape.role).is_some()
    }

    /// Takes the flames out of `shapes`, and draws them. `render` draws shapes through resvg.
    pub fn draw(
        &self,
        shapes: &mut Vec<Shape>,
        eddies: Eddies,
        canvas: &mut Pixmap,
        render: impl Fn(&[Shape], Transform, &mut Pixmap),
    ) {
        let mut flames = Vec::new();
        shapes.retain(|shape| {
            let heat = heat_of(shape.role);
            // The red channel carries heat, and the green one where the bricks are, so one drawing gives both.
            let brick = u8::MAX * u8::from(shape.role == Role::Joint);
            flames.extend(heat.map(|heat| Shape {
                fill: Rgb([heat, brick, 0]),
                ..shape.clone()
            }));
            heat.is_none()
        });
        let Self {
            bounds, cell, fade, ..
        } = self;
        let mut small = blank((fade.width as u32, fade.height as u32));
        let placed = Transform::from_translate(-bounds.x as f32, -bounds.y as f32)
            .post_scale(1.0 / cell, 1.0 / cell);
        render(&flames, placed, &mut small);
        let [smooth, bricks] = [0, 1].map(|channel| {
            let values = pixels(&small)
                .iter()
                .map(|pixel| f32::from(pixel[channel]) / WHITE);
            Field::new(fade.width, values).blurred(BLUR)
        });
        let mut heat = self.turbulence.stir(&smooth, eddies);
        for ((heat, &brick), fade) in heat.values.iter_mut().zip(&bricks.values).zip(&fade.values) {
            *heat += (JOINT_HEAT - *heat) * smoothstep(AMONG_BRICKS[0], AMONG_BRICKS[1], brick);
            *heat *= fade * HEATS as f32;
        }
        self.lay(&heat, canvas);
    }

    fn lay(&self, heat: &Field, canvas: &mut Pixmap) {
        let Self { bounds, cell, .. } = *self;
        let around = |pixel: i32, cells: usize| {
            let place = ((pixel as f32 + 0.5) / cell - 0.5).clamp(0.0, (cells - 1) as f32);
            (
                place as usize,
                (place as usize + 1).min(cells - 1),
                place.fract(),
            )
        };
        let columns = Vec::from_iter((0..bounds.width).map(|x| around(x, heat.width)));
        let canvas_width = canvas.width() as usize;
        let rows = pixels_mut(canvas)
            .chunks_mut(canvas_width)
            .skip(bounds.y as usize);
        let mut heats = vec![0.0; heat.width];
        for (y, row) in (0..bounds.height).zip(rows) {
            let (above, below, down) = around(y, heat.height);
            for (x, between) in heats.iter_mut().enumerate() {
                *between = heat.at(x, above) + (heat.at(x, below) - heat.at(x, above)) * down;
            }
            for (pixel, &(left, right, across)) in row[bounds.x as usize..].iter_mut().zip(&columns)
            {
                let level = (heats[left] + (heats[right] - heats[left]) * across) as i32;
                if level >= LEAST_SEEN {
                    *pixel = over(self.colors[(level as usize).min(HEATS - 1)], *pixel);
                }
            }
        }
    }
}
