//! What a fire and a title do to the user's picture: light in the room, and shade behind the letters.

use rayon::prelude::*;
use tiny_skia::Pixmap;

use crate::common::smoothstep::smoothstep;
use crate::raster::field::{bell, lightness};
use crate::raster::{pixels, pixels_mut};
use crate::scene::{Bed, Hearth, Ramp, Rect};

/// The colour of the fire's light, as a place on its ramp from white-hot to dark.
const FIRELIGHT: f32 = 0.5;
/// The light falls to half at this many widths of the opening from the fire.
const REACH: f32 = 0.75;
/// In a dark room, the surround gains this much light at the fire. A photograph of a fire has most of that already.
const GAIN: f32 = 2.2;
const GAIN_IF_LIT: f32 = 0.45;
/// The bed and the floor in front of the fire face it, and gain this many times as much again. As parts of the opening's width and
/// height: how far that pool reaches, and how gradually it begins.
const POOL_GAIN: f32 = 1.3;
const POOL_SIZE: [f32; 2] = [0.5, 0.3];
const POOL_EDGE: f32 = 0.03;
/// A room with the first mean lightness gets all of that, and one with the second next to none.
const ROOMS: [f32; 2] = [40.0, 200.0];
pub const WHITE: f32 = u8::MAX as f32;
/// How much light is left behind a title.
const SHADE: f32 = 0.4;

/// Changes the colour of each pixel within `bounds`, given its place.
pub fn each_pixel(
    canvas: &mut Pixmap,
    bounds: Rect,
    change: impl Fn([f32; 2], [f32; 3]) -> [f32; 3] + Sync,
) {
    let width = canvas.width() as usize;
    let bounds = bounds.within(whole(canvas));
    let rows = pixels_mut(canvas).par_chunks_mut(width).enumerate();
    rows.skip(bounds.y as usize)
        .take(bounds.height as usize)
        .for_each(|(y, row)| {
            let columns = row.iter_mut().enumerate().skip(bounds.x as usize);
            for (x, pixel) in columns.take(bounds.width as usize) {
                let [r, g, b, alpha] = *pixel;
                let changed = change([x as f32, y as f32], [r, g, b].map(f32::from));
                let [r, g, b] = changed.map(|channel| ((channel + 0.5) as u8).min(alpha));
                *pixel = [r, g, b, alpha];
            }
        });
}

pub fn whole(canvas: &Pixmap) -> Rect {
    Rect::new(0, 0, canvas.width() as i32, canvas.height() as i32)
}

pub fn mean_lightness(canvas: &Pixmap, rect: Rect) -> f32 {
    /// So many samples along each side are enough.
    const SAMPLES: i32 = 64;
    let of_sample = |index: i32| {
        let x = rect.x + index % SAMPLES * rect.width / SAMPLES;
        let y = rect.y + index / SAMPLES * rect.height / SAMPLES;
        let [r, g, b, _] = pixels(canvas)[y as usize * canvas.width() as usize + x as usize];
        lightness([r, g, b].map(f32::from))
    };
    (0..SAMPLES * SAMPLES).map(of_sample).sum::<f32>() / (SAMPLES * SAMPLES) as f32
}

/// Each channel's part of the fire's light, from 0 to 1.
pub fn tint(colors: Ramp) -> [f32; 3] {
    colors
        .at(FIRELIGHT)
        .0
        .map(|channel| f32::from(channel) / WHITE)
}

/// Lights the room. A surface gives back light in proportion to its own colour, so black stays black. What is
/// bright already gains little, so daylight stays white. `flicker` is 1 at the usual strength.
pub fn light(canvas: &mut Pixmap, hearth: &Hearth, colors: Ramp, flicker: f32) {
    let room = mean_lightness(canvas, whole(canvas));
    let gain = if matches!(hearth.bed, Bed::Burning(_)) {
        GAIN_IF_LIT
    } else {
        GAIN
    };
    let gain = (gain + flicker - 1.0) * (1.0 - smoothstep(ROOMS[0], ROOMS[1], room));
    let (opening, tint) = (hearth.rect, tint(colors));
    let [middle, fire] = [
        opening.x as f32 + opening.width as f32 / 2.0,
        hearth.floor as f32,
    ];
    let reach = REACH * opening.width as f32;
    each_pixel(canvas, whole(canvas), |[x, y], pixel| {
        let distance = ((x - middle).powi(2) + (y - fire).powi(2)) / (reach * reach);
        let headroom = 1.0 - pixel.into_iter().fold(0.0, f32::max) / WHITE;
        let on_walls = gain * headroom * headroom / (1.0 + distance * distance.sqrt());
        let [_, y] = hearth.slant.level([x, y]);
        let ahead = (y - opening.bottom() as f32).max(0.0) / opening.height as f32;
        let aside = (x - middle) / opening.width as f32 / (POOL_SIZE[0] + ahead);
        let below_fire = (y - fire) / opening.height as f32;
        let in_pool = smoothstep(-POOL_EDGE, POOL_EDGE, below_fire)
            * bell(aside * aside + (ahead / POOL_SIZE[1]).powi(2));
        let strength = on_walls + POOL_GAIN * gain.min(1.0) * headroom * in_pool;
        std::array::from_fn(|channel| pixel[channel] * (1.0 + strength * tint[channel]))
    });
}

/// Darkens a band across the picture, with soft edges, so that light letters can be read on any wall.
pub fn shade(canvas: &mut Pixmap, band: Rect) {
    let middle = band.y as f32 + band.height as f32 / 2.0;
    let is_at_top = band.y == 0;
    each_pixel(canvas, whole(canvas), |[_, y], pixel| {
        let away = if is_at_top { y - middle } else { middle - y }.max(0.0) / band.height as f32;
        let left = 1.0 - (1.0 - SHADE) * bell(2.0 * away * away);
        pixel.map(|channel| channel * left)
    });
}
