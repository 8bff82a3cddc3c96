//! Colours as a terminal takes them.

use crate::common::color::Rgb;

/// xterm's palette has a cube with these levels of each channel, and then a ramp of greys.
const CUBE_LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];
const FIRST_OF_CUBE: u8 = 16;
const FIRST_GREY: u8 = 232;
const GREYS: u8 = 24;
const DARKEST_GREY: u8 = 8;
const GREY_STEP: u8 = 10;
/// A difference between two channels that gives a colour a visible tint.
const TINT: u8 = 16;

/// Which of a cell's two colours is set.
#[derive(Clone, Copy)]
pub(super) enum Layer {
    Ink,
    Ground,
}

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
        self.push(&mut parameters, Layer::Ink, color);
        parameters
    }

    /// The colour that appears when this one is asked for.
    pub fn shown(self, color: Rgb) -> Rgb {
        match self {
            Self::TrueColor => color,
            Self::Indexed => nearest_indexed(color).color,
        }
    }

    /// Appends the parameters of the escape sequence that selects this colour.
    pub fn push(self, out: &mut String, layer: Layer, color: Rgb) {
        out.push_str(match layer {
            Layer::Ink => "38",
            Layer::Ground => "48",
        });
        match self {
            Self::TrueColor => push_numbers(out, ";2", &color.0),
            Self::Indexed => push_numbers(out, ";5", &[nearest_indexed(color).index]),
        }
    }
}

fn push_numbers(out: &mut String, mode: &str, numbers: &[u8]) {
    out.push_str(mode);
    for &number in numbers {
        out.push(';');
        out.push_str(itoa::Buffer::new().format(number));
    }
}

/// An entry of xterm's palette.
struct Swatch {
    index: u8,
    color: Rgb,
}

/// The nearest of the grey ramp and the cube's surrounding corners.
fn nearest_indexed(color: Rgb) -> Swatch {
    let below = color.0.map(level_below);
    let mut nearest = nearest_grey(color);
    for corner in 0..8_u8 {
        // Each bit of `corner` takes one channel a level up.
        let swatch = in_cube(std::array::from_fn(|at| below[at] + (corner >> at & 1)));
        let is_nearer =
            color.distance_squared(swatch.color) < color.distance_squared(nearest.color);
        if is_nearer && keeps_warmth(color, swatch.color) {
            nearest = swatch;
        }
    }
    nearest
}

/// The lower of the two levels of the cube that a channel lies between.
fn level_below(channel: u8) -> u8 {
    let inner = &CUBE_LEVELS[1..CUBE_LEVELS.len() - 1];
    inner.iter().filter(|&&level| level <= channel).count() as u8
}

fn in_cube(levels: [u8; 3]) -> Swatch {
    const SIDE: u8 = CUBE_LEVELS.len() as u8;
    let [r, g, b] = levels;
    Swatch {
        index: FIRST_OF_CUBE + (r * SIDE + g) * SIDE + b,
        color: Rgb(levels.map(|level| CUBE_LEVELS[usize::from(level)])),
    }
}

fn nearest_grey(color: Rgb) -> Swatch {
    let [r, g, b] = color.0.map(u16::from);
    let mean = ((r + g + b) / 3) as u8;
    let step = (mean.saturating_sub(DARKEST_GREY - GREY_STEP / 2) / GREY_STEP).min(GREYS - 1);
    Swatch {
        index: FIRST_GREY + step,
        color: Rgb([DARKEST_GREY + GREY_STEP * step; 3]),
    }
}

/// The cube has no browns, and its olives are nearer to them than its reds are, so a warm colour
/// must stay warm.
fn keeps_warmth(Rgb([red, green, blue]): Rgb, Rgb([r, g, b]): Rgb) -> bool {
    let is_warm = red.saturating_sub(green) >= TINT;
    let is_orange = green.saturating_sub(blue) > TINT;
    let turns_pink = is_orange && g > 0 && g <= b;
    !is_warm || (r > g && !turns_pink)
}
