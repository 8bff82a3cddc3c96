//! Tears smooth flames into wisps.
//!
//! Each eddy is a fixed field of noise. Their sum, with each weighted by how far it has swung, says from where
//! a cell takes its heat (domain warping). No pattern travels, since a palindrome would play it backwards.

use super::field::Field;
use crate::common::smoothstep::smoothstep;
use crate::common::stable_hash::stable_chance;
use crate::scene::{EDDIES, Eddies};

/// A whirl is one bump of the noise. This many fit along the field's longer side.
const WHIRLS: f32 = 17.0;
/// A whirl's height over its width, since flames stretch upwards.
const TALLNESS: f32 = 2.4;
/// The noise has two octaves, each with its frequency and its strength.
const OCTAVES: [(f32, f32); 2] = [(1.0, 1.0), (2.3, 0.45)];
/// In widths of a whirl: how far a flame is pushed sideways, and up or down.
const PUSH: [f32; 2] = [0.2, 0.7];
/// A streak gains this part of its heat, and the gap beside it loses as much.
const STREAKS: f32 = 0.35;

pub struct Turbulence {
    eddies: [Field; EDDIES],
    /// A whirl's width, in cells.
    whirl: f32,
}

/// Value noise, from about -1 to 1.
fn noise(width: usize, height: usize, whirl: f32, eddy: u8) -> Field {
    let mut sum = Field::new(width, vec![0.0; width * height]);
    for (octave, (frequency, strength)) in (0..).zip(OCTAVES) {
        let side = (WHIRLS * frequency) as u8 + 2;
        let chances = (0..side).flat_map(|y| (0..side).map(move |x| [eddy, octave, x, y]));
        let lattice = Field::new(side.into(), chances.map(|key| stable_chance(&key)));
        // The eddies' lattices are offset, or all would be calm along the same lines.
        let eased = |cell: usize, pitch: f32| {
            let place = cell as f32 * frequency / pitch + f32::from(eddy) / EDDIES as f32;
            place.floor() + smoothstep(0.0, 1.0, place.fract())
        };
        let columns = Vec::from_iter((0..width).map(|x| eased(x, whirl)));
        for (y, row) in sum.values.chunks_mut(width).enumerate() {
            let y = eased(y, TALLNESS * whirl);
            for (value, &x) in row.iter_mut().zip(&columns) {
                *value += strength * (2.0 * lattice.between(x, y) - 1.0);
            }
        }
    }
    sum
}

impl Turbulence {
    pub fn new(width: usize, height: usize) -> Self {
        let whirl = width.max(height) as f32 / WHIRLS;
        Self {
            eddies: std::array::from_fn(|eddy| noise(width, height, whirl, eddy as u8)),
            whirl,
        }
    }

    /// The heat as the eddies leave it.
    pub fn stir(&self, heat: &Field, swings: Eddies) -> Field {
        let mut stirred = heat.clone();
        for (y, row) in stirred.values.chunks_mut(heat.width).enumerate() {
            for (x, value) in row.iter_mut().enumerate() {
                let noises = self.eddies.each_ref().map(|eddy| eddy.at(x, y));
                // Pairing the eddies with the swings in three ways gives three unrelated sums.
                let [across, down, streak] = [0, 1, 2].map(|turn| {
                    let terms =
                        (0..EDDIES).map(|eddy| noises[eddy] * swings[(eddy + turn) % EDDIES]);
                    terms.sum::<f32>()
                });
                let from_x = x as f32 + self.whirl * PUSH[0] * across;
                let from_y = y as f32 + self.whirl * PUSH[1] * down;
                // Noise is near zero along thin lines, which become the streaks.
                let on_streak = 1.0 - 2.0 * streak.abs().min(1.0);
                *value = heat.between(from_x, from_y) * (1.0 + STREAKS * on_streak);
            }
        }
        stirred
    }
}
