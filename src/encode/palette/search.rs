//! Finds the nearest of up to 255 colours.

use wide::f32x4;

use crate::common::color::Rgb;

/// Colours are compared this many at a time.
const LANES: usize = 4;
const MOST_GROUPS: f32 = 64.0;

/// Four colours, as the terms of a score: the squared distance, less what is the same for all.
#[derive(Clone, Copy)]
struct Group {
    /// A score is a whole number, so its fraction can say which group it is of. Both fit the 24
    /// bits of an `f32`, and a minimum is then the whole search.
    constant: f32x4,
    factors: [f32x4; 3],
}

pub struct Search {
    groups: Vec<Group>,
}

impl Search {
    /// The colours get the indices from 1 on, since 0 is `CLEAR`.
    pub fn new(colors: &[Rgb]) -> Self {
        let group = |(colors, number): (&[Rgb], u8)| {
            // A short group repeats its last colour, and the first of equals wins.
            let channel = |channel: usize| {
                let value = |lane: usize| colors[lane.min(colors.len() - 1)].0[channel].into();
                f32x4::from_array(std::array::from_fn(value))
            };
            let [r, g, b] = std::array::from_fn(channel);
            Group {
                constant: r * r + g * g + b * b + f32x4::splat(f32::from(number) / MOST_GROUPS),
                factors: [r, g, b].map(|channel| channel * f32x4::splat(-2.0)),
            }
        };
        Self {
            groups: colors.chunks(LANES).zip(0..).map(group).collect(),
        }
    }

    pub fn nearest(&self, Rgb(color): Rgb) -> u8 {
        let [r, g, b] = color.map(|channel| f32x4::splat(channel.into()));
        let mut least = f32x4::splat(f32::MAX);
        for Group { constant, factors } in &self.groups {
            least = least.fast_min(*constant + factors[0] * r + factors[1] * g + factors[2] * b);
        }
        let scores = least.to_array();
        let best = |best: usize, lane: usize| {
            if scores[lane] < scores[best] {
                lane
            } else {
                best
            }
        };
        let lane = (1..LANES).fold(0, best);
        let group = ((scores[lane] * MOST_GROUPS) as i32).rem_euclid(MOST_GROUPS as i32);
        (group as usize * LANES + lane + 1) as u8
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_colour_is_nearer_than_the_one_found() {
        let mut random = fastrand::Rng::with_seed(1);
        let extremes = [Rgb([0; 3]), Rgb([u8::MAX; 3])];
        for count in [3, 4, 5, 100, 255] {
            let mut any = || Rgb(std::array::from_fn(|_| random.u8(..)));
            let mut colors: Vec<Rgb> = (extremes.len()..count).map(|_| any()).collect();
            colors.extend(extremes);
            let search = Search::new(&colors);
            for wanted in (0..500).map(|_| any()).chain(extremes) {
                let distance = |&color: &Rgb| wanted.distance_squared(color);
                let found = &colors[usize::from(search.nearest(wanted)) - 1];
                assert_eq!(Some(distance(found)), colors.iter().map(distance).min());
            }
        }
    }
}
