//! Specks that flare and fade in place: high over a strong fire, and among the embers of a dead
//! one.

use super::blaze::{Blaze, Flicker};
use super::chance::{Purpose, Varied, chance, jitter};
use super::tongue::Tongue;
use crate::scene::{Role, Scene, Shape};

const COUNT: u32 = 14;
/// Keeps the sparks' seeds apart from the embers', so that they curl differently.
const FIRST_SEED: u32 = 1000;
/// Sparks alternate between these two colours.
const COOLNESS: [f32; 2] = [0.4, 0.58];
/// A spark's size at full glow.
const HALF_WIDTH: f32 = 0.0036;
const HEIGHT: f32 = 0.03;

const GLOW: Flicker = Flicker {
    hertz: Varied {
        least: 0.35,
        spread: 0.4,
        purpose: Purpose::GlowRate,
    },
    phase: Purpose::GlowPhase,
    depth: 1.3,
};
/// Subtracted from `GLOW`, so that it peaks at 1 and a spark is out for most of the time.
const DIMMING: f32 = 0.3;
const LEAST_GLOW: f32 = 0.1;

const FIELD_WIDTH: f32 = 0.85;
/// `FLOOR` is a spark's height over a dead fire, and `LIFT` is added to it at full vigour.
const FLOOR: Varied = Varied {
    least: 0.12,
    spread: 0.09,
    purpose: Purpose::SparkFloor,
};
const LIFT: Varied = Varied {
    least: 0.42,
    spread: 0.3,
    purpose: Purpose::SparkLift,
};
/// How quickly the lift falls away from the middle.
const DOME_CURVE: f32 = 0.8;

/// How far a spark drifts sideways and bobs up and down.
const WANDER: f32 = 0.02;
const DRIFT_HERTZ: f32 = 0.4;
const BOB_HERTZ: f32 = 0.3;

pub fn draw(scene: &mut Scene, blaze: &Blaze<'_>) {
    for id in 0..COUNT {
        let glow = blaze.flicker(&GLOW, id) - DIMMING;
        if glow > LEAST_GLOW {
            scene.shapes.push(Shape {
                role: Role::Spark,
                id,
                fill: blaze.color(COOLNESS[id as usize % COOLNESS.len()]),
                form: spark(blaze, id, glow).outline(blaze),
            });
        }
    }
}

fn spark(blaze: &Blaze<'_>, id: u32, glow: f32) -> Tongue {
    let place = jitter(id, Purpose::SparkPlace);
    let lift = LIFT.of(id) - DOME_CURVE * place * place;
    let drift = WANDER * blaze.wave(DRIFT_HERTZ, chance(id, Purpose::DriftPhase));
    let bob = WANDER * blaze.wave(BOB_HERTZ, chance(id, Purpose::BobPhase));
    Tongue {
        seed: FIRST_SEED + id,
        across: place * FIELD_WIDTH + drift,
        foot: FLOOR.of(id) + blaze.vigour * lift + bob,
        half_width: HALF_WIDTH * glow,
        height: HEIGHT * glow,
    }
}
