//! The shape of one tongue of flame. Tips, embers and sparks all have it.

use std::f32::consts::TAU;

use super::blaze::{Blaze, Flicker};
use super::chance::{Purpose, Varied, chance};
use crate::scene::Form;

/// A control point of a tongue's side, in fractions of the tongue's height and half width.
struct Control {
    rise: f32,
    girth: f32,
}

const SIDE: [Control; 4] = [
    Control {
        rise: 0.0,
        girth: 0.7,
    },
    Control {
        rise: 0.26,
        girth: 1.25,
    },
    Control {
        rise: 0.62,
        girth: 0.78,
    },
    Control {
        rise: 0.82,
        girth: 0.16,
    },
];
const TIP: Control = Control {
    rise: 1.0,
    girth: 0.0,
};

/// A tongue's own writhing, on top of the draught.
const CURL: Flicker = Flicker {
    hertz: Varied {
        least: 0.8,
        spread: 0.6,
        purpose: Purpose::CurlRate,
    },
    phase: Purpose::CurlPhase,
    depth: 1.0,
};
/// How far the tip may curl, in half widths.
const CURL_REACH: f32 = 0.8;
/// The curl's change of phase from foot to tip, in radians: about one S shape.
const CURL_BEND: f32 = 6.0;

pub struct Tongue {
    /// Seeds the rate, phase and shape of the curl.
    pub seed: u32,
    pub across: f32,
    /// The height of its lower end.
    pub foot: f32,
    pub half_width: f32,
    pub height: f32,
}

impl Tongue {
    pub fn outline(&self, blaze: &Blaze<'_>) -> Form {
        let swing = blaze.flicker(&CURL, self.seed);
        let bend_at_foot = TAU * chance(self.seed, Purpose::CurlShape);
        let sway = blaze.sway(self.across);
        let sides = |&Control { rise, girth }: &Control| {
            let bend = (rise * CURL_BEND + bend_at_foot).sin();
            let curl = self.half_width * CURL_REACH * rise * swing * bend;
            let up = self.foot + rise * self.height;
            let swayed = sway(up);
            [-1.0, 1.0].map(|side: f32| {
                let across = self.across + side * self.half_width * girth + curl;
                blaze.fire.slant.tilt(blaze.pixel(across + swayed, up))
            })
        };
        let controls = SIDE.each_ref().map(sides);
        let [tip, _] = sides(&TIP);
        Form::Tongue(std::array::from_fn(|index| match index {
            0..4 => controls[index][0],
            4 => tip,
            _ => controls[8 - index][1],
        }))
    }
}
