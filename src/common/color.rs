//! An opaque sRGB colour.

use std::fmt;

/// A flame's colours, from its white-hot base to its dark edge.
pub const FLAME: [u32; 9] = [
    0xfffbdc, 0xffee94, 0xffd84a, 0xffb624, 0xff8f17, 0xfb6610, 0xe6420d, 0xbf260c, 0x82150b,
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Rgb(pub [u8; 3]);

impl Rgb {
    pub const fn hex(value: u32) -> Self {
        let [_, r, g, b] = value.to_be_bytes();
        Self([r, g, b])
    }

    pub fn mix(self, other: Self, amount: f32) -> Self {
        Self(std::array::from_fn(|at| {
            let from = f32::from(self.0[at]);
            let to = f32::from(other.0[at]);
            (from + (to - from) * amount + 0.5) as u8
        }))
    }

    /// A point from 0 to 1 along evenly spaced stops.
    pub fn along(stops: &[Self], at: f32) -> Self {
        let scaled = at.clamp(0.0, 1.0) * (stops.len() - 1) as f32;
        let index = (scaled as usize).min(stops.len() - 2);
        stops[index].mix(stops[index + 1], scaled - index as f32)
    }

    /// Whether dark text has more contrast on it than light text.
    pub fn is_light(self) -> bool {
        const LEAST_LUMINANCE: f32 = 0.22;
        // Squaring is close enough to sRGB's curve.
        self.luminance(|channel| channel.powi(2)) > LEAST_LUMINANCE
    }

    /// WCAG's contrast ratio, from 1 to 21.
    pub fn contrast(self, other: Self) -> f32 {
        const FLARE: f32 = 0.05;
        let [a, b] = [self, other].map(|color| color.luminance(srgb_to_linear) + FLARE);
        a.max(b) / a.min(b)
    }

    /// The weights are Rec. 709's.
    fn luminance(self, to_linear: impl Fn(f32) -> f32) -> f32 {
        let [r, g, b] = self.0.map(|channel| to_linear(f32::from(channel) / 255.0));
        0.2126 * r + 0.7152 * g + 0.0722 * b
    }

    pub fn distance_squared(self, other: Self) -> u32 {
        self.0
            .iter()
            .zip(other.0)
            .map(|(a, b)| u32::from(a.abs_diff(b)).pow(2))
            .sum()
    }

    pub const fn opaque(self) -> [u8; 4] {
        let [r, g, b] = self.0;
        [r, g, b, u8::MAX]
    }
}

/// The numbers are those of sRGB's definition.
fn srgb_to_linear(channel: f32) -> f32 {
    match channel {
        ..=0.04045 => channel / 12.92,
        _ => ((channel + 0.055) / 1.055).powf(2.4),
    }
}

impl fmt::Display for Rgb {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [r, g, b] = self.0;
        write!(out, "#{:06x}", u32::from_be_bytes([0, r, g, b]))
    }
}
