//! The rows of tall tongues behind the bricks, which follow their skyline.

use super::chance::{Purpose, Varied, jitter};
use super::moment::{Flicker, Moment};
use super::tongue::Tongue;
use super::{Brick, smoothstep};
use crate::scene::{Role, Scene, Shape};

struct Sheath {
    tongues: u32,
    /// As a part of the fire's height there.
    height: f32,
    /// A tongue's half width, as a part of the distance between two.
    girth: f32,
    coolness: f32,
}

/// From the back.
const SHEATHS: [Sheath; 4] = [
    Sheath {
        tongues: 7,
        height: 1.14,
        girth: 0.98,
        coolness: 0.97,
    },
    Sheath {
        tongues: 9,
        height: 0.98,
        girth: 0.9,
        coolness: 0.84,
    },
    Sheath {
        tongues: 10,
        height: 0.74,
        girth: 0.85,
        coolness: 0.7,
    },
    Sheath {
        tongues: 10,
        height: 0.46,
        girth: 0.9,
        coolness: 0.55,
    },
];
const IDS_PER_SHEATH: u32 = 100;
/// A weaker fire has no sheaths.
const LEAST_VIGOUR: f32 = 0.03;

/// A small fire is still a fire: its tongues keep some girth.
const LEAST_WIDTH_PER_VIGOUR: f32 = 0.62;
/// The part of the fire's width that tongues stand in.
const FOOTING: f32 = 0.95;
/// As a part of the distance between two tongues.
const PLACE_JITTER: f32 = 0.4;

/// Where bricks are low, the tongues still make a dome. These three are at full vigour.
const DOME_HEIGHT: f32 = 0.76;
const DOME_SLOPE: f32 = 1.1;
const ABOVE_BRICKS: f32 = 0.07;
/// A brick lifts the tongues that are within this many of their half widths.
const BRICK_INFLUENCE: f32 = 1.25;

/// These three add up to a factor on a tongue's height.
const STATURE: Varied = Varied {
    least: 0.94,
    spread: 0.12,
    purpose: Purpose::SheathHeight,
};
const SURGE: Flicker = Flicker {
    hertz: Varied {
        least: 0.7,
        spread: 0.5,
        purpose: Purpose::SurgeRate,
    },
    phase: Purpose::SurgePhase,
    depth: 0.09,
};
const FLUTTER: Flicker = Flicker {
    hertz: Varied {
        least: 1.7,
        spread: 1.0,
        purpose: Purpose::FlutterRate,
    },
    phase: Purpose::FlutterPhase,
    depth: 0.05,
};

/// The firebox is arched, so there is less room at the sides.
const ARCH_HEIGHT: f32 = 1.02;
const ARCH_CURVE: f32 = 0.55;

pub fn draw(scene: &mut Scene, moment: &Moment<'_>, bricks: &[Brick]) {
    if moment.vigour < LEAST_VIGOUR {
        return;
    }
    for (number, sheath) in (0..).zip(&SHEATHS) {
        let fill = moment.color(sheath.coolness);
        for index in 0..sheath.tongues {
            let id = number * IDS_PER_SHEATH + index;
            let form = sheath.tongue(moment, bricks, index, id).outline(moment);
            scene.shapes.push(Shape {
                role: Role::Flame,
                id,
                fill,
                form,
            });
        }
    }
}

impl Sheath {
    fn tongue(&self, moment: &Moment<'_>, bricks: &[Brick], index: u32, id: u32) -> Tongue {
        let fire_width = moment.width.max(LEAST_WIDTH_PER_VIGOUR * moment.vigour);
        let slot = index as f32 + 0.5 + PLACE_JITTER * jitter(id, Purpose::SheathPlace);
        let place = slot / self.tongues as f32 - 0.5;
        let across = place * fire_width * FOOTING;
        let half_width = fire_width / self.tongues as f32 * self.girth;

        let dome = moment.vigour * (DOME_HEIGHT - DOME_SLOPE * place.abs());
        let over_bricks = skyline(bricks, across, half_width) + ABOVE_BRICKS * moment.vigour;
        let flicker = moment.flicker(&SURGE, id) + moment.flicker(&FLUTTER, id);
        let wanted = soft_max(dome, over_bricks) * self.height * (STATURE.of(id) + flicker);
        let ceiling = ARCH_HEIGHT - ARCH_CURVE * across * across;
        Tongue {
            seed: id,
            across,
            foot: 0.0,
            half_width,
            height: soft_min(wanted, ceiling),
        }
    }
}

/// How high the bricks stand around a tongue.
fn skyline(bricks: &[Brick], across: f32, half_width: f32) -> f32 {
    let height_here = |brick: &Brick| {
        let before = brick.span.left as f32 - 0.5 - across;
        let after = across + 0.5 - brick.span.right as f32;
        brick.top * smoothstep(BRICK_INFLUENCE - before.max(after) / half_width)
    };
    bricks.iter().map(height_here).fold(0.0, f32::max)
}

fn soft_max(a: f32, b: f32) -> f32 {
    const SHARPNESS: i32 = 4;
    (a.powi(SHARPNESS) + b.powi(SHARPNESS)).powf(1.0 / SHARPNESS as f32)
}

fn soft_min(a: f32, b: f32) -> f32 {
    const SHARPNESS: i32 = 8;
    a / (1.0 + (a / b).powi(SHARPNESS)).powf(1.0 / SHARPNESS as f32)
}
