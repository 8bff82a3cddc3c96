//! A wide box with no children would be one flat dome, so smaller tongues break it up.

use super::bricks::middle_of;
use super::chance::{Purpose, Varied};
use super::moment::{Flicker, Moment};
use super::tongue::Tongue;
use super::{Brick, smoothstep};
use crate::scene::{Role, Scene, Shape};

struct Layer {
    /// As a part of the brick's.
    height: f32,
    /// The part of the way from the brick's colour to white-hot.
    heat: f32,
    /// Sideways, in pitches.
    shift: f32,
}

/// From the back.
const LAYERS: [Layer; 2] = [
    Layer {
        height: 1.08,
        heat: 0.0,
        shift: 0.0,
    },
    Layer {
        height: 0.6,
        heat: 0.45,
        shift: 0.5,
    },
];
const EACH_SIDE: u32 = 6;
const PER_LAYER: u32 = 2 * EACH_SIDE + 1;
const IDS_PER_BRICK: u32 = 32;
/// The distance between two licks.
const PITCH: f32 = 0.066;
const HALF_WIDTH: f32 = 0.6 * PITCH;

/// Licks appear on a brick with this much bare width, and are full-grown with this much more.
const LEAST_BARE_WIDTH: f32 = 0.1;
const GROWTH_WIDTH: f32 = 0.12;
/// In pitches. No lick stands nearer to the brick's edge.
const EDGE_MARGIN: f32 = 0.3;
const LEAST_PRESENCE: f32 = 0.05;
/// How quickly licks get shorter away from the brick's middle.
const DOME_CURVE: f32 = 1.6;

/// These two add up to a factor on a lick's height.
const STATURE: Varied = Varied {
    least: 0.8,
    spread: 0.25,
    purpose: Purpose::LickHeight,
};
const FLICKER: Flicker = Flicker {
    hertz: Varied {
        least: 0.8,
        spread: 1.0,
        purpose: Purpose::LickRate,
    },
    phase: Purpose::LickPhase,
    depth: 0.14,
};

pub fn draw(scene: &mut Scene, moment: &Moment<'_>, brick: &Brick) {
    let width = brick.span.width() as f32;
    let bare_width = width * (1.0 - brick.covered).powi(2);
    let bareness = smoothstep((bare_width - LEAST_BARE_WIDTH) / GROWTH_WIDTH);
    let first_id = brick.span.id.wrapping_mul(IDS_PER_BRICK);
    for (number, layer) in (0..).zip(&LAYERS) {
        for step in 0..PER_LAYER {
            let index = number * PER_LAYER + step;
            let offset = (step as f32 - EACH_SIDE as f32 + layer.shift) * PITCH;
            // Each grows in as the brick widens to hold it.
            let pitches_to_edge = (width / 2.0 - offset.abs()) / PITCH;
            let presence = bareness * smoothstep(pitches_to_edge - EDGE_MARGIN);
            if presence > LEAST_PRESENCE {
                let dome = 1.0 - DOME_CURVE * (offset / width).powi(2);
                let stature = STATURE.of(index) + moment.flicker(&FLICKER, index);
                let lick = Tongue {
                    seed: index,
                    across: middle_of(&brick.span) + offset,
                    foot: brick.bottom,
                    half_width: HALF_WIDTH * presence,
                    height: (brick.top - brick.bottom) * presence * layer.height * dome * stature,
                };
                scene.shapes.push(Shape {
                    role: Role::Lick,
                    id: first_id.wrapping_add(index),
                    fill: brick.fill.mix(moment.color(0.0), layer.heat),
                    form: lick.outline(moment),
                });
            }
        }
    }
}
