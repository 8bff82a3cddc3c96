//! Paints what a fire stands on where the picture has no logs.

use tiny_skia::Pixmap;

use super::mix;
use crate::common::smoothstep::smoothstep;
use crate::common::stable_hash::stable_hash;
use crate::raster::background::light::{WHITE, each_pixel};
use crate::raster::field::{Field, bell};
use crate::scene::{Hearth, Ramp, Rect};

/// A bed of ash from wall to wall, in which embers glow under the fire.
pub fn lay(canvas: &mut Pixmap, hearth: &Hearth, colors: Ramp) {
    /// How many lumps lie side by side: of the glow, of the coals, and of their grain.
    const LUMPS: [f32; 3] = [13.0, 37.0, 110.0];
    /// Seen from the front, a lump is this much less high than it is wide.
    const FLATNESS: f32 = 0.5;
    const ASH: [f32; 3] = [34.0, 26.0, 23.0];
    let rect = hearth.rect;
    let (width, floor) = (rect.width as f32, hearth.floor as f32);
    let depth = (rect.bottom() - hearth.floor).max(1) as f32;
    let bed = Rect {
        y: hearth.floor - depth as i32,
        height: 2 * depth as i32,
        ..rect
    };
    let noises = LUMPS.map(|lumps| {
        let side = lumps as u8 + 2;
        let cells = (0..side).flat_map(|y| (0..side).map(move |x| [x, y, side]));
        let chance = |cell: [u8; 3]| f32::from((stable_hash(&cell) >> 16) as u8) / WHITE;
        (lumps / width, Field::new(side.into(), cells.map(chance)))
    });
    each_pixel(canvas, bed, |[x, y], pixel| {
        let [glow, coal, grain] = noises.each_ref().map(|(scale, noise)| {
            let down = (y - bed.y as f32) / FLATNESS;
            noise.between((x - rect.x as f32) * scale, down * scale)
        });
        // From -1 to 1 across the bed, and from 0 at its top to 1 at its front.
        let across = 2.0 * (x - rect.x as f32) / width - 1.0;
        let down = (y - floor) / depth + 0.3 * (coal - 0.5);
        let near = bell((across / 0.68).powi(4) + ((down - 0.1) / 0.5).powi(2));
        let crack = smoothstep(0.65, 0.1, 0.55 * coal + 0.45 * grain);
        let heat = near * (0.15 + (0.25 + 0.7 * glow) * crack);
        let ash = ASH.map(|channel| channel * (0.15 + coal * (0.5 + grain)));
        let glowing = colors.at(1.0 - 0.6 * heat.min(1.0)).0.map(f32::from);
        let top = 0.35 * across.powi(4) - 0.2;
        let cover = smoothstep(top - 0.15, top + 0.1, down)
            * smoothstep(1.0, 0.75, down)
            * smoothstep(1.0, 0.85, across.abs());
        mix(pixel, mix(ash, glowing, (1.4 * heat).min(1.0)), cover)
    });
}
