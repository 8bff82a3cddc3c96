//! The tongues of flame that finish a brick's top, wherever no other brick stands on it.

use std::ops::Range;

use super::Brick;
use super::blaze::{Blaze, Flicker};
use super::chance::{Purpose, Varied};
use super::levels::Level;
use super::tongue::Tongue;
use crate::common::smoothstep::smoothstep;
use crate::scene::{Role, Scene, Shape};

struct Layer {
    role: Role,
    /// `height` and `girth` are fractions of the outermost layer's.
    height: f32,
    girth: f32,
    coolness: f32,
}

/// Back to front.
const LAYERS: [Layer; 3] = [
    Layer {
        role: Role::Flame,
        height: 1.0,
        girth: 1.0,
        coolness: 0.86,
    },
    Layer {
        role: Role::Lick,
        height: 0.68,
        girth: 0.76,
        coolness: 0.58,
    },
    Layer {
        role: Role::Core,
        height: 0.38,
        girth: 0.48,
        coolness: 0.3,
    },
];

/// A brick's top is cut into slots of this width, from its middle. Each has one tongue.
const PITCH: f32 = 0.075;
const IDS_A_BRICK: u32 = 32;
/// A tongue's half width is `GIRTH` times its slot's width, plus `WRAP` to enclose narrow towers.
const GIRTH: f32 = 0.56;
const WRAP: f32 = 0.009;
/// The height of a tongue in a full slot. It scales with the square root of the slot's width.
const HEIGHT: f32 = 0.33;
const SOFT_HEIGHT: f32 = 0.72;
/// A tongue starts this fraction of its height below the brick's top, so the brick hides its foot.
const SUNK: f32 = 0.3;
/// A tongue appears when this much of its slot is uncovered, and is full-grown `GROWTH` later.
const LEAST_BARENESS: f32 = 0.2;
const GROWTH: f32 = 0.6;
/// A layer that would be fewer pixels high than this is not drawn.
const LOWEST: f32 = 5.0;
/// The firebox is arched, so there is less room at the sides.
const ARCH_CURVE: f32 = 0.55;

/// `STATURE`, `SURGE` and `FLUTTER` add up to the factor on a tongue's height.
const STATURE: Varied = Varied {
    least: 0.72,
    spread: 0.4,
    purpose: Purpose::TipHeight,
};
const SURGE: Flicker = Flicker {
    hertz: Varied {
        least: 0.7,
        spread: 0.6,
        purpose: Purpose::SurgeRate,
    },
    phase: Purpose::SurgePhase,
    depth: 0.24,
};
const FLUTTER: Flicker = Flicker {
    hertz: Varied {
        least: 1.7,
        spread: 1.0,
        purpose: Purpose::FlutterRate,
    },
    phase: Purpose::FlutterPhase,
    depth: 0.12,
};

pub fn draw(scene: &mut Scene, blaze: &Blaze<'_>, brick: &Brick, level: &Level) {
    let span = &brick.span;
    let pitch = f64::from(PITCH);
    let each_side = (span.width() / pitch / 2.0).round() as i32;
    for place in -each_side..=each_side {
        let middle = span.middle() + f64::from(place) * pitch;
        let slot = (middle - pitch / 2.0).max(span.left)..(middle + pitch / 2.0).min(span.right);
        let width = (slot.end - slot.start) as f32;
        let presence =
            level.presence * smoothstep(0.0, GROWTH, bareness(level, &slot) - LEAST_BARENESS);
        if presence <= 0.0 || width <= 0.0 {
            continue;
        }
        let id = span.id.wrapping_mul(IDS_A_BRICK).wrapping_add_signed(place);
        let across = slot.start.midpoint(slot.end) as f32 - 0.5;
        let stature = STATURE.of(id) + blaze.flicker(&SURGE, id) + blaze.flicker(&FLUTTER, id);
        let tallest = if blaze.fire.is_soft {
            SOFT_HEIGHT
        } else {
            HEIGHT
        };
        let wanted = tallest * (width / PITCH).sqrt() * presence * stature * blaze.fire_aspect();
        let height = soft_min(wanted, 1.0 - ARCH_CURVE * across * across - brick.top);
        for layer in LAYERS.iter().take(blaze.fire.flame_layers) {
            if height * layer.height * blaze.fire.area.height as f32 >= LOWEST {
                let tongue = Tongue {
                    seed: id,
                    across,
                    foot: (brick.top - SUNK * height).max(0.0),
                    half_width: (GIRTH * width + WRAP) * layer.girth,
                    height: height * (SUNK + layer.height),
                };
                scene.shapes.push(Shape {
                    role: layer.role,
                    id,
                    fill: blaze.color(layer.coolness),
                    form: tongue.outline(blaze),
                });
            }
        }
    }
}

/// The fraction of a slot that no callee covers, weighting each callee by its presence.
fn bareness(level: &Level, slot: &Range<f64>) -> f32 {
    let covered = level.covers.iter().map(|cover| {
        let overlap = cover.across.end.min(slot.end) - cover.across.start.max(slot.start);
        overlap.max(0.0) as f32 * cover.presence
    });
    1.0 - covered.sum::<f32>() / (slot.end - slot.start) as f32
}

fn soft_min(wanted: f32, most: f32) -> f32 {
    let most = most.max(f32::EPSILON);
    wanted / (1.0 + (wanted / most).powi(2)).sqrt()
}

/// Low tongues at both ends of a wide brick, which break the straight side of a soft fire.
pub fn draw_at_sides(scene: &mut Scene, blaze: &Blaze<'_>, brick: &Brick) {
    const NARROWEST_BRICK: f64 = 0.06;
    const HALF_WIDTH: f32 = 0.03;
    /// In rows, with the tip's own flicker on top.
    const HEIGHT: f32 = 3.0;
    /// Keeps their ids apart from those of the brick's tips.
    const FIRST_PLACE: u32 = IDS_A_BRICK / 2 - 1;
    let span = &brick.span;
    let ends = [span.left, span.right].into_iter().zip(FIRST_PLACE..);
    for (edge, place) in ends.filter(|_| span.width() >= NARROWEST_BRICK) {
        let id = span.id.wrapping_mul(IDS_A_BRICK).wrapping_add(place);
        let stature = STATURE.of(id) + blaze.flicker(&SURGE, id) + blaze.flicker(&FLUTTER, id);
        let height = HEIGHT * blaze.fire.row * stature;
        let tongue = Tongue {
            seed: id,
            across: edge as f32 - 0.5,
            foot: (brick.top - height / 2.0).max(0.0),
            half_width: HALF_WIDTH,
            height,
        };
        let Layer { role, coolness, .. } = LAYERS[1];
        scene.shapes.push(Shape {
            role,
            id,
            fill: blaze.color(coolness),
            form: tongue.outline(blaze),
        });
    }
}
