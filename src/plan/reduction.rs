//! What is given up to save bytes, in order from least to most visible, along one continuous scale.

/// Level 0 gives up nothing. Detail goes from 0 to 1, frames from 1 to 2, dimensions from 2 to 3, and then more of all three.
pub const LAST_LEVEL: f64 = 4.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reduction {
    /// From 0 (all of it) upwards: tiny boxes, steady edges, background detail, colours, exact matching.
    pub coarseness: f32,
    /// The part of the frames that is kept.
    pub frames: f64,
    /// The part of each side that is kept.
    pub sides: f64,
}

impl Reduction {
    pub const NONE: Self = Self {
        coarseness: 0.0,
        frames: 1.0,
        sides: 1.0,
    };

    pub fn at(level: f64) -> Self {
        let stage = |start: f64| (level - start).clamp(0.0, 1.0);
        let beyond = (level - 3.0).max(0.0);
        Self {
            coarseness: (stage(0.0) + beyond * 0.6) as f32,
            frames: 0.4_f64.powf(stage(1.0) + beyond * 1.4),
            sides: 0.55_f64.powf(stage(2.0) + beyond),
        }
    }
}
