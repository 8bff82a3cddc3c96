//! Colours as a terminal takes them.

use crate::common::color::Rgb;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    TrueColor,
    /// xterm's 256.
    Indexed,
}

impl Depth {
    pub fn of_terminal() -> Self {
        let says = |variable: &str, words: &[&str]| {
            std::env::var(variable).is_ok_and(|value| words.iter().any(|word| value.contains(word)))
        };
        if says("COLORTERM", &["truecolor", "24bit"])
            || says("TERM", &["direct", "truecolor", "kitty"])
        {
            Self::TrueColor
        } else {
            Self::Indexed
        }
    }

    /// The parameters of the escape sequence that selects this text colour.
    pub fn foreground(self, color: Rgb) -> String {
        let mut parameters = String::new();
        self.push(&mut parameters, "38", color);
        parameters
    }

    /// The colour that appears when this one is asked for.
    pub(super) fn shown(self, color: Rgb) -> Rgb {
        if self == Self::TrueColor {
            color
        } else {
            nearest_indexed(color).1
        }
    }

    pub(super) fn push(self, out: &mut String, layer: &str, color: Rgb) {
        let (indexed, mut digits) = ([nearest_indexed(color).0], itoa::Buffer::new());
        let (mode, numbers): (&str, &[u8]) = if self == Self::TrueColor {
            (";2", &color.0)
        } else {
            (";5", &indexed)
        };
        out.extend([layer, mode]);
        numbers
            .iter()
            .for_each(|&number| out.extend([";", digits.format(number)]));
    }
}

/// The nearest of the grey ramp and the 6×6×6 cube's surrounding corners. The cube has no browns, and its olives
/// are nearer to them than its reds are, so a warm colour must stay warm.
fn nearest_indexed(color: Rgb) -> (u8, Rgb) {
    const LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];
    let below = color.0.map(|channel| {
        if channel < 95 {
            0
        } else {
            ((channel - 55) / 40).min(4)
        }
    });
    let corner = |corner: u8| {
        let [r, g, b]: [u8; 3] = std::array::from_fn(|at| below[at] + (corner >> at & 1));
        (
            16 + 36 * r + 6 * g + b,
            Rgb([r, g, b].map(|level| LEVELS[usize::from(level)])),
        )
    };
    let keeps_warmth = |(_, Rgb([r, g, b])): &(u8, Rgb)| {
        color.0[0].saturating_sub(color.0[1]) < 16
            || (r > g && (*g == 0 || g > b || color.0[1] <= color.0[2].saturating_add(16)))
    };
    let grey = ((color
        .0
        .iter()
        .map(|&channel| u32::from(channel))
        .sum::<u32>()
        / 3)
    .saturating_sub(3)
        / 10)
        .min(23) as u8;
    let nearer = |a: (u8, Rgb), b: (u8, Rgb)| {
        std::cmp::min_by_key(a, b, |option| color.distance_squared(option.1))
    };
    (0..8)
        .map(corner)
        .filter(keeps_warmth)
        .fold((232 + grey, Rgb([8 + 10 * grey; 3])), nearer)
}
