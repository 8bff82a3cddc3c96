//! A list of colours, used as a gradient or one by one: a flame's, or the user's palette.

use super::{BLACK, WHITE};
use crate::common::color::Rgb;
use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ramp {
    stops: [Rgb; limits::COLORS],
    count: usize,
}

impl Ramp {
    /// `None` if there is no colour.
    pub fn new(colors: &[Rgb]) -> Option<Self> {
        let last = *colors.last()?;
        Some(Self {
            stops: std::array::from_fn(|index| colors.get(index).copied().unwrap_or(last)),
            count: colors.len().min(limits::COLORS),
        })
    }

    pub(super) fn of_hex<const N: usize>(colors: [u32; N]) -> Self {
        let mut stops = [Rgb::default(); limits::COLORS];
        stops[..N].copy_from_slice(&colors.map(Rgb::hex));
        Self { stops, count: N }
    }

    /// The gradient at `part`, from 0 to 1. A single colour runs from a tint to a shade of itself.
    pub fn at(&self, part: f32) -> Rgb {
        match self.stops[..self.count] {
            [only] => Rgb::along(&[only.mix(WHITE, 0.8), only, only.mix(BLACK, 0.6)], part),
            ref stops => Rgb::along(stops, part),
        }
    }

    /// Cycles through the colours. Later rounds are alternately lighter and darker, to stay unique.
    pub(super) fn nth(&self, index: usize) -> Rgb {
        const EACH_ROUND: f32 = 0.28;
        let round = index / self.count;
        let towards = if round % 2 == 1 { WHITE } else { BLACK };
        self.stops[index % self.count].mix(towards, EACH_ROUND * round.div_ceil(2) as f32)
    }
}
