//! Readies the user's picture for a fire: puts out its own, makes the firebox sooty and lets it glow, and lays a bed
//! of embers where it has no logs. Lightness is out of 255.

mod embers;
mod own_flames;

use tiny_skia::Pixmap;

use self::own_flames::OwnFlames;
use super::light::{WHITE, each_pixel, mean_lightness, tint, whole};
use crate::common::smoothstep::smoothstep;
use crate::common::stable_hash::stable_hash;
use crate::raster::field::{Field, bell, lightness};
use crate::raster::{pixels, pixels_mut};
use crate::scene::{Bed, Hearth, Ramp, Rect};

/// A warm pixel begins to count as flame at the first red, and is one at the second.
const FLAME_REDS: [f32; 2] = [105.0, 175.0];
/// A log is darker than the first lightness, and nothing lighter than the second is one.
const LOG_LIGHTS: [f32; 2] = [45.0, 85.0];
/// What has this much more blue than red is in daylight, as a stove's door is, and not inside with the fire.
const BLUEST_INSIDE: f32 = 24.0;
const SOOT: [f32; 3] = [20.0, 13.0, 10.0];
/// Nothing behind the fire is lighter than this, so that it shows. What lies in front may be lighter.
const LIGHTEST_WALL: f32 = 42.0;
const LIGHTEST_BED: f32 = 120.0;
/// The firebox fades into the picture over this part of its width. Its top corners are round, since an arch may cut them.
const FEATHER: f32 = 0.04;
/// Of one that is sooty already only the middle is darkened, since its true outline is seldom a rectangle.
const FEATHER_IF_SOOTY: f32 = 0.3;
const CORNERS: f32 = 0.2;
/// At the fire, the wall gains this much of its own light, and this much lightness even if it is black.
const WALL_GAIN: f32 = 0.9;
const HAZE: f32 = 30.0;
/// Where the picture has no fireplace, this much of it is darkened behind the fire.
const SHADOW: f32 = 0.8;

/// Returns how much each pixel of the firebox stands in front of the fire, from 0 to 1.
pub fn prepare(canvas: &mut Pixmap, hearth: &Hearth, colors: Ramp) -> Field {
    let flames = matches!(hearth.bed, Bed::Burning(_)).then(|| OwnFlames::new(canvas, hearth));
    let in_front = in_front(canvas, hearth, flames.as_ref());
    let rect = hearth.rect;
    let (width, height) = (rect.width as f32, rect.height as f32);
    let (middle, floor) = (rect.x as f32 + width / 2.0, hearth.floor as f32);
    let from_fire = |[x, y]: [f32; 2]| {
        ((x - middle) / (0.4 * width)).powi(2)
            + ((y - floor + 0.15 * height) / (0.45 * height)).powi(2)
    };
    if hearth.is_opening() {
        let tint = tint(colors);
        let is_sooty = mean_lightness(canvas, rect) < 2.0 * LIGHTEST_WALL;
        let glowing = |coolness: f32| colors.at(coolness).0.map(f32::from);
        // Soot reaches a little past the opening, which leaves no bright seam where that is not square.
        let spill = (FEATHER * width.min(height)) as i32;
        let with_soot = rect.inset(-spill, -spill);
        let lightest_bed = if hearth.bed == Bed::Bare {
            LIGHTEST_WALL
        } else {
            LIGHTEST_BED
        };
        each_pixel(canvas, with_soot, |place @ [x, y], pixel| {
            let near = bell(from_fire(place));
            let dimmed = |color: [f32; 3], lightest: f32| {
                let dimming = (1.0 + (lightness(color) / lightest).powi(2)).sqrt();
                std::array::from_fn(|channel| {
                    color[channel] / dimming * (1.0 + WALL_GAIN * near * tint[channel])
                })
            };
            let (flame, behind) = flames
                .as_ref()
                .map_or((0.0, pixel), |flames| flames.at(place));
            let mut wall = dimmed(mix(pixel, behind, flame), LIGHTEST_WALL);
            wall.iter_mut()
                .zip(tint)
                .for_each(|(channel, tint)| *channel += HAZE * near * tint.powi(3));

            // The flames among the logs die down to embers, which keep their shape.
            let heat = smoothstep(FLAME_REDS[0] / 2.0, WHITE, lightness(pixel));
            let is_ember = flame * smoothstep(FLAME_REDS[0], FLAME_REDS[1], pixel[0]) * near.sqrt();
            let bed = mix(
                dimmed(pixel, lightest_bed),
                glowing(1.0 - 0.5 * heat),
                is_ember,
            );
            // Where the fire meets its bed, it passes through orange and red, and not through grey.
            let from_foot =
                ((x - middle) / (0.36 * width)).powi(6) + ((y - floor) / (0.04 * height)).powi(2);
            let foot = bell(from_foot) * f32::from(hearth.bed != Bed::Bare);
            let bed = mix(
                bed,
                glowing(1.0 - 0.4 * foot),
                foot * smoothstep(LIGHTEST_WALL / 2.0, LIGHTEST_BED, lightness(pixel)),
            );

            let is_bed = in_front.between(x - rect.x as f32, y - rect.y as f32);
            let of_edge = match flames {
                Some(_) => flame * inside(rect, place, FEATHER, FEATHER / 2.0),
                None if is_sooty => 0.0,
                None => inside(with_soot, place, CORNERS / 2.0, 2.0 * FEATHER),
            };
            let is_inside = smoothstep(BLUEST_INSIDE, 0.0, pixel[2] - pixel[0]).max(is_bed * flame);
            let changed = inside(rect, place, CORNERS, FEATHER_IF_SOOTY).max(of_edge * is_inside);
            mix(pixel, mix(wall, bed, smoothstep(0.0, 0.5, is_bed)), changed)
        });
    } else {
        each_pixel(canvas, whole(canvas), |place, pixel| {
            mix(pixel, SOOT, SHADOW * bell(from_fire(place) / 2.5))
        });
    }
    if hearth.bed == Bed::Bare {
        embers::lay(canvas, hearth, colors);
    }
    in_front
}

/// The bed hides the foot of the fire, along an uneven line. So do the logs that were black among the picture's own flames.
fn in_front(canvas: &Pixmap, hearth: &Hearth, flames: Option<&OwnFlames>) -> Field {
    /// As parts of the firebox's height: how gradually the foot is hidden, how uneven that line is, and how high logs are piled.
    const FADE: f32 = 0.012;
    const UNEVENNESS: f32 = 0.045;
    const PILE: f32 = 0.17;
    const BUMPS: u8 = 26;
    /// From the first part of flame around it, a dark spot begins to be a log and not the wall, and at the second it is one.
    const AMONG_FLAMES: [f32; 2] = [0.42, 0.55];
    let rect = hearth.rect;
    let bumps = Field::new(
        BUMPS.into(),
        (0..BUMPS).map(|bump| f32::from(stable_hash(&[bump]) as u8) / WHITE),
    );
    let of_pixel = |(x, y): (i32, i32)| {
        let below = (y - hearth.floor) as f32 / rect.height as f32;
        let bump = bumps.between(
            (x - rect.x) as f32 / rect.width as f32 * f32::from(BUMPS),
            0.0,
        );
        let [r, g, b, _] = pixels(canvas)[y as usize * canvas.width() as usize + x as usize];
        let darkness = 1.0
            - smoothstep(
                LOG_LIGHTS[0],
                LOG_LIGHTS[1],
                lightness([r, g, b].map(f32::from)),
            );
        let below = below + UNEVENNESS * (bump - 0.3);
        let is_log = flames.map_or(0.0, |flames| {
            let value = |field: &Field| flames.value_of(field, [x as f32, y as f32]);
            smoothstep(AMONG_FLAMES[0], AMONG_FLAMES[1], value(&flames.around))
                * value(&flames.bulk)
        });
        let of_log = darkness * is_log * smoothstep(-FADE / 2.0, FADE / 2.0, below + PILE);
        smoothstep(-FADE, FADE, below).max(of_log)
    };
    let places = (rect.y..rect.bottom()).flat_map(|y| (rect.x..rect.right()).map(move |x| (x, y)));
    Field::new(rect.width as usize, places.map(of_pixel))
}

fn mix(from: [f32; 3], to: [f32; 3], amount: f32) -> [f32; 3] {
    std::array::from_fn(|channel| from[channel] + (to[channel] - from[channel]) * amount)
}

/// From 0 at the edge of the firebox to 1 within it. `corners` and `feather` are parts of its shorter side.
fn inside(rect: Rect, [x, y]: [f32; 2], corners: f32, feather: f32) -> f32 {
    let shorter = rect.width.min(rect.height) as f32;
    let from_side = (x - rect.x as f32).min(rect.right() as f32 - x);
    let (from_top, from_bottom) = (y - rect.y as f32, rect.bottom() as f32 - y);
    let radius = corners.max(feather) * shorter;
    let [across, down] = [from_side, from_top].map(|distance| (radius - distance).max(0.0));
    let depth = (radius - (across * across + down * down).sqrt()).min(from_bottom);
    smoothstep(0.0, feather * shorter, depth)
}

/// The part of the canvas that stands in front of the fire, by `prepare`'s measure.
pub fn front_of(canvas: &Pixmap, hearth: &Hearth, in_front: &Field) -> Pixmap {
    let (rect, width) = (hearth.rect, canvas.width() as usize);
    let mut front = crate::raster::blank((canvas.width(), canvas.height()));
    for (y, alphas) in (rect.y as usize..).zip(in_front.values.chunks(in_front.width)) {
        for (at, alpha) in (y * width + rect.x as usize..).zip(alphas) {
            pixels_mut(&mut front)[at] =
                pixels(canvas)[at].map(|channel| (f32::from(channel) * alpha + 0.5) as u8);
        }
    }
    front
}
