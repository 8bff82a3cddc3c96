//! Finds the nearest of up to 255 colours.

use crate::common::color::Rgb;

/// Colours are compared this many at a time.
const LANES: usize = 8;
/// A channel's value that no colour is near.
const FAR: f32 = 1e4;

/// The channels lie apart and padded, so that the search vectorises.
pub struct Search {
    channels: [Vec<[f32; LANES]>; 3],
}

impl Search {
    /// The colours get the indices from 1 on, since 0 is `CLEAR`.
    pub fn new(colors: &[Rgb]) -> Self {
        let channel = |channel: usize| {
            let mut groups = vec![[FAR; LANES]; (colors.len() + 1).div_ceil(LANES)];
            for (slot, Rgb(color)) in groups.as_flattened_mut()[1..].iter_mut().zip(colors) {
                *slot = f32::from(color[channel]);
            }
            groups
        };
        Self {
            channels: std::array::from_fn(channel),
        }
    }

    pub fn nearest(&self, Rgb(color): Rgb) -> u8 {
        let [r, g, b] = color.map(f32::from);
        let [reds, greens, blues] = &self.channels;
        let mut least = [f32::MAX; LANES];
        let mut best_group = [0_u32; LANES];
        for (((reds, greens), blues), group) in reds.iter().zip(greens).zip(blues).zip(0..) {
            for lane in 0..LANES {
                let distance = (reds[lane] - r).powi(2)
                    + (greens[lane] - g).powi(2)
                    + (blues[lane] - b).powi(2);
                // Selects, not branches, which would stop the vectorising.
                let is_nearer = distance < least[lane];
                least[lane] = if is_nearer { distance } else { least[lane] };
                best_group[lane] = if is_nearer { group } else { best_group[lane] };
            }
        }
        let mut best_lane = 0;
        for lane in 1..LANES {
            if least[lane] < least[best_lane] {
                best_lane = lane;
            }
        }
        (best_group[best_lane] as usize * LANES + best_lane) as u8
    }
}
