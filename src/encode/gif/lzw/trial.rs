//! Decides how long a full table is kept.

use super::table::MOST_CODE_BITS;

/// A full table is judged after each this many codes.
const TRIAL_CODES: usize = 192;
const TRIAL_BITS: usize = TRIAL_CODES * MOST_CODE_BITS as usize;
/// It is dropped unless it clearly beats starting afresh, by costing at most this part of what it
/// did while it filled.
const WORTH_KEEPING: f32 = 0.85;

/// This many pixels are as much effort as one change of colour.
const PIXELS_PER_EDGE: usize = 64;
/// Few enough to count in a byte, which vectorises well.
const CHUNK: usize = 224;

/// The record of one table.
pub struct Trial {
    /// Where the table began in the output.
    first_bit: usize,
    /// Bits per effort while it filled, once it has.
    filling_cost: Option<f32>,
    /// Where the stretch that is being measured began: first the filling, then each trial.
    first_pixel: usize,
    codes: usize,
}

impl Trial {
    pub fn new(first_pixel: usize, first_bit: usize) -> Self {
        Self {
            first_bit,
            filling_cost: None,
            first_pixel,
            codes: 0,
        }
    }

    /// Counts one code of a full table, and says whether to drop the table.
    /// `done` is all pixels so far, and `bits` the length of all output so far.
    #[inline]
    pub fn fails_after_code(&mut self, done: &[u8], bits: usize) -> bool {
        let Some(filling_cost) = self.filling_cost else {
            self.filling_cost = Some(self.end_stretch(done, bits - self.first_bit));
            return false;
        };
        self.codes += 1;
        if self.codes < TRIAL_CODES {
            return false;
        }
        self.end_stretch(done, TRIAL_BITS) > filling_cost * WORTH_KEEPING
    }

    /// Starts the next stretch, and gives the bits per effort of the one that took `bits`.
    fn end_stretch(&mut self, done: &[u8], bits: usize) -> f32 {
        let effort = effort(&done[self.first_pixel..]).max(1);
        self.first_pixel = done.len();
        self.codes = 0;
        bits as f32 / effort as f32
    }
}

/// How much there was to encode: mostly, the pixels that differ from their left neighbour.
fn effort(pixels: &[u8]) -> usize {
    let neighbours = pixels.get(1..).unwrap_or_default();
    let mut edges = 0;
    for (left, right) in pixels.chunks(CHUNK).zip(neighbours.chunks(CHUNK)) {
        let pairs = left.iter().zip(right);
        edges += usize::from(pairs.fold(0_u8, |sum, (a, b)| sum + u8::from(a != b)));
    }
    edges + pixels.len() / PIXELS_PER_EDGE
}
