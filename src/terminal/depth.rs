//! Colours as a terminal takes them.

use crate::color::Rgb;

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
        if says("COLORTERM", &["truecolor", "24bit"]) || says("TERM", &["direct", "truecolor", "kitty"]) {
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
        if self == Self::TrueColor { color } else { nearest_indexed(color).1 }
    }

    pub(super) fn push(self, out: &mut String, layer: &str, color: Rgb) {
        let (indexed, mut digits) = ([nearest_indexed(color).0], itoa::Buffer::new());
        let (mode, numbers): (&str, &[u8]) =
            if self == Self::TrueColor { (";2", &color.0) } else { (";5", &indexed) };
        out.extend([layer, mode]);
        numbers.iter().for_each(|&number| out.extend([";", digits.format(number)]));
    }
}

/// The nearer of the 6×6×6 cube's and the grey ramp's nearest colours.
fn nearest_indexed(color: Rgb) -> (u8, Rgb) {
    const LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];
    let [r, g, b] = color.0.map(|channel| if channel < 48 { 0 } else { (channel.max(75) - 35) / 40 });
    let grey = ((color.0.iter().map(|&channel| u32::from(channel)).sum::<u32>() / 3).saturating_sub(3) / 10)
        .min(23) as u8;
    let in_cube = Rgb([r, g, b].map(|level| LEVELS[usize::from(level)]));
    std::cmp::min_by_key(
        (16 + 36 * r + 6 * g + b, in_cube),
        (232 + grey, Rgb([8 + 10 * grey; 3])),
        |option| color.distance_squared(option.1),
    )
}
