//! Pseudo-random numbers hashed from ids, so that flames differ but every run draws the same.

use crate::common::stable_hash::stable_hash;

/// What a number is drawn for, so that one flame's numbers are independent of each other.
/// The values are hashed: changing one changes the picture.
#[derive(Clone, Copy)]
pub enum Purpose {
    BrickShade = 0,
    SurgeRate = 2,
    SurgePhase = 3,
    FlutterRate = 4,
    FlutterPhase = 5,
    TipHeight = 6,
    CurlRate = 7,
    CurlPhase = 8,
    CurlShape = 9,
    GlowRate = 10,
    GlowPhase = 11,
    SparkPlace = 12,
    DriftPhase = 13,
    SparkFloor = 14,
    SparkLift = 15,
    BobPhase = 16,
    EmberPlace = 17,
    EmberRate = 18,
    EmberPhase = 19,
}

/// A number from 0 to 1 that depends only on `id` and `purpose`.
pub fn chance(id: u32, purpose: Purpose) -> f32 {
    const EXACT_BITS: u32 = f32::MANTISSA_DIGITS;
    let [a, b, c, d] = id.to_le_bytes();
    let hash = stable_hash(&[a, b, c, d, purpose as u8]);
    (hash >> (u32::BITS - EXACT_BITS)) as f32 / (1 << EXACT_BITS) as f32
}

/// Like `chance`, but from -0.5 to 0.5.
pub fn jitter(id: u32, purpose: Purpose) -> f32 {
    chance(id, purpose) - 0.5
}

/// A quantity that each flame has its own value of, from `least` to `least + spread`.
pub struct Varied {
    pub least: f32,
    pub spread: f32,
    pub purpose: Purpose,
}

impl Varied {
    pub fn of(&self, id: u32) -> f32 {
        self.least + self.spread * chance(id, self.purpose)
    }
}
