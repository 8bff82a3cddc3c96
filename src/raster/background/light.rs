//! What a fire and a title do to the user's picture: light on the stones, and shade behind the letters.

use rayon::prelude::*;
use tiny_skia::Pixmap;

use crate::common::color::Rgb;
use crate::raster::pixels_mut;
use crate::scene::Rect;

/// The fire's middle is this far up the opening.
const FIRE_HEIGHT: f32 = 0.3;
/// The light falls to half at this many widths of the opening from there.
const REACH: f32 = 0.7;
/// How much light the surround gains at the fire, and how much of its own it keeps far away.
const GAIN: f32 = 1.3;
const DUSK: f32 = 0.8;
/// Soot reflects next to nothing, so inside the opening light is added. At the fire it has this strength.
const GLOW: f32 = 0.62;
/// That glow falls off within this part of the opening's size.
const GLOW_REACH: f32 = 0.45;
/// A pixel of the opening's rectangle that is lighter than this is stone, as in the corners of an arch.
const SOOT: f32 = 90.0;
const WHITE: f32 = u8::MAX as f32;
/// How much light is left behind a title.
const SHADE: f32 = 0.4;

/// From 1 at a distance of 0, down towards 0. Systems differ in the last digit of an `f32`'s `exp`,
/// which would give the studio another palette than the command.
fn bell(distance: f32) -> f32 {
    (-f64::from(distance).powi(2)).exp() as f32
}

/// `hypot` too differs between systems, and a square root does not.
fn length(across: f32, down: f32) -> f32 {
    (across * across + down * down).sqrt()
}

fn each_pixel(canvas: &mut Pixmap, change: impl Fn([f32; 2], [f32; 3]) -> [f32; 3] + Sync) {
    let width = canvas.width() as usize;
    pixels_mut(canvas)
        .par_chunks_mut(width)
        .enumerate()
        .for_each(|(y, row)| {
            for (x, pixel) in row.iter_mut().enumerate() {
                let [r, g, b, alpha] = *pixel;
                let [r, g, b] = change([x as f32, y as f32], [r, g, b].map(f32::from))
                    .map(|channel| (channel.round() as u8).min(alpha));
                *pixel = [r, g, b, alpha];
            }
        });
}

/// Lights the firebox and its surround in the fire's colour.
pub fn light(canvas: &mut Pixmap, opening: Rect, Rgb(color): Rgb) {
    let (width, height) = (opening.width as f32, opening.height as f32);
    let [middle, fire] = [
        opening.x as f32 + width / 2.0,
        opening.bottom() as f32 - FIRE_HEIGHT * height,
    ];
    each_pixel(canvas, |[x, y], pixel| {
        let [across, down] = [x - middle, y - fire];
        let near = 1.0 / (1.0 + (length(across, down) / (REACH * width)).powi(3));
        let is_inside = opening.overlaps(Rect::new(x as i32, y as i32, 1, 1));
        let soot = if is_inside {
            (1.0 - pixel[1] / SOOT).max(0.0)
        } else {
            0.0
        };
        let glow = GLOW * soot * bell(length(across / width, down / height) / GLOW_REACH);
        let lit: [f32; 3] = std::array::from_fn(|channel| {
            let tint = f32::from(color[channel]) / WHITE;
            pixel[channel] * (DUSK + GAIN * near * tint) + glow * tint * WHITE
        });
        // A bright wall keeps the light's hue, and does not burn out to yellow.
        let brightest = lit.into_iter().fold(WHITE, f32::max);
        lit.map(|channel| channel * WHITE / brightest)
    });
}

/// Darkens a band across the picture, with soft edges, so that light letters can be read on any wall.
pub fn shade(canvas: &mut Pixmap, band: Rect) {
    let (middle, half) = (
        band.y as f32 + band.height as f32 / 2.0,
        band.height as f32 / 2.0,
    );
    let is_at_top = band.y == 0;
    each_pixel(canvas, |[_, y], pixel| {
        let away = if is_at_top { y - middle } else { middle - y }.max(0.0) / (2.0 * half);
        let left = 1.0 - (1.0 - SHADE) * bell(std::f32::consts::SQRT_2 * away);
        pixel.map(|channel| channel * left)
    });
}
