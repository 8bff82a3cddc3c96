//! Low flames all along the base, which are all that an idle program leaves.

use super::blaze::{Blaze, Flicker};
use super::chance::{Purpose, Varied, chance};
use super::tongue::Tongue;
use crate::scene::{Role, Scene, Shape};

struct Layer {
    size: f32,
    coolness: f32,
}

/// Back to front. The second layer draws a smaller, hotter core inside each ember of the first.
const LAYERS: [Layer; 2] = [
    Layer {
        size: 1.0,
        coolness: 0.97,
    },
    Layer {
        size: 0.6,
        coolness: 0.7,
    },
];
const PER_LAYER: u32 = 19;
const BED_WIDTH: f32 = 0.9;
/// Each ember has an equal slot of the bed, and a random place in it that avoids these margins.
const SLOT_MARGIN: f32 = 0.2;
const SLOT_PLAY: f32 = 0.6;

const HALF_WIDTH: f32 = 0.034;
/// An ember's height above the logs at the middle of the bed. It falls off towards the sides.
const HEIGHT: f32 = 0.095;
const SLOPE_TO_SIDES: f32 = 0.1;
const FLICKER: Flicker = Flicker {
    hertz: Varied {
        least: 0.6,
        spread: 1.0,
        purpose: Purpose::EmberRate,
    },
    phase: Purpose::EmberPhase,
    depth: 0.035,
};

pub fn draw(scene: &mut Scene, blaze: &Blaze<'_>) {
    for (number, layer) in (0..).zip(&LAYERS) {
        let fill = blaze.color(layer.coolness);
        for index in 0..PER_LAYER {
            scene.shapes.push(Shape {
                role: Role::Ember,
                id: number * PER_LAYER + index,
                fill,
                form: ember(blaze, index, layer.size).outline(blaze),
            });
        }
    }
}

fn ember(blaze: &Blaze<'_>, index: u32, size: f32) -> Tongue {
    let slot = index as f32 + SLOT_MARGIN + SLOT_PLAY * chance(index, Purpose::EmberPlace);
    let across = (slot / PER_LAYER as f32 - 0.5) * BED_WIDTH;
    let above_logs = HEIGHT - SLOPE_TO_SIDES * across.abs() + blaze.flicker(&FLICKER, index);
    Tongue {
        seed: index,
        across,
        foot: 0.0,
        half_width: HALF_WIDTH * size,
        height: blaze.fire.hidden + size * above_logs,
    }
}
