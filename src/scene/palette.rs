//! Which colour each box and each piece of text has.

use super::SceneSpec;
use crate::analysis::phases::MOST_BANDS;
use crate::analysis::{Function, FunctionId, Profile};
use crate::common::color::Rgb;
use crate::common::stable_hash::stable_hash;
use crate::limits;
use crate::options::{Colors, Theme};
use crate::recording::FrameKind;

/// The colours around the graph.
#[derive(Clone, Copy, Debug)]
pub struct Inks {
    pub ground: Rgb,
    pub text: Rgb,
    pub muted: Rgb,
    /// The root's and threads' boxes.
    pub neutral: Rgb,
    /// Behind a caption.
    pub card: Rgb,
    /// The user's own colours for boxes, and for what is pointed at.
    pub palette: Option<Ramp>,
    pub accent: Option<Rgb>,
}

/// A few colours in a row.
#[derive(Clone, Copy, Debug)]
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

    fn of_hex<const N: usize>(colors: [u32; N]) -> Self {
        let mut stops = [Rgb::default(); limits::COLORS];
        stops[..N].copy_from_slice(&colors.map(Rgb::hex));
        Self { stops, count: N }
    }

    /// From 0 to 1. One colour alone runs from a tint to a shade.
    pub fn at(&self, part: f32) -> Rgb {
        match self.stops[..self.count] {
            [only] => Rgb::along(&[only.mix(WHITE, 0.8), only, only.mix(BLACK, 0.6)], part),
            ref stops => Rgb::along(stops, part),
        }
    }

    /// The colours in turn, then as tints, as shades, and so on.
    fn nth(&self, index: usize) -> Rgb {
        const EACH_ROUND: f32 = 0.28;
        let round = index / self.count;
        let towards = if round % 2 == 1 { WHITE } else { BLACK };
        self.stops[index % self.count].mix(towards, EACH_ROUND * round.div_ceil(2) as f32)
    }
}

const WHITE: Rgb = Rgb::hex(0xffffff);
const BLACK: Rgb = Rgb::hex(0x000000);
/// What WCAG asks of text.
const LEAST_CONTRAST: f32 = 4.5;

struct ThemeColors {
    ground: Rgb,
    text: Rgb,
}

const DARK: ThemeColors = ThemeColors {
    ground: Rgb::hex(0x14161d),
    text: Rgb::hex(0xf2f3f7),
};
const LIGHT: ThemeColors = ThemeColors {
    ground: Rgb::hex(0xfcfbf8),
    text: Rgb::hex(0x1c1e26),
};
/// Tints the greys between ground and text.
const SLATE: Rgb = Rgb::hex(0x7d8db8);

impl Inks {
    /// `ground` replaces the theme's own, and picks the theme if the user did not.
    pub fn new(theme: Option<Theme>, ground: Option<Rgb>) -> Self {
        let fitting = if ground.is_some_and(Rgb::is_light) {
            Theme::Light
        } else {
            Theme::Dark
        };
        let own = match theme.unwrap_or(fitting) {
            Theme::Dark => DARK,
            Theme::Light => LIGHT,
        };
        let ground = ground.unwrap_or(own.ground);
        let cool = own.text.mix(SLATE, 0.45);
        Self {
            ground,
            text: own.text,
            muted: ground.mix(cool, 0.82),
            neutral: ground.mix(cool, 0.26),
            card: ground.mix(cool, 0.13),
            palette: None,
            accent: None,
        }
    }

    /// Wood and candlelight, for what stands in the fireplace.
    pub fn by_firelight() -> Self {
        const WOOD: Rgb = Rgb::hex(0x1f0f09);
        const CANDLE: Rgb = Rgb::hex(0xffefd0);
        Self {
            ground: WOOD,
            text: CANDLE,
            muted: WOOD.mix(CANDLE, 0.72),
            neutral: WOOD.mix(CANDLE, 0.24),
            card: WOOD.mix(CANDLE, 0.08),
            palette: None,
            accent: None,
        }
    }

    /// Of outlines and arrows.
    pub fn pointer(&self) -> Rgb {
        self.accent
            .map_or(self.text, |accent| legible(accent, self.ground))
    }
}

/// Text on a box of this colour.
pub fn ink_on(fill: Rgb) -> Rgb {
    const SOOT: Rgb = Rgb::hex(0x140c08);
    legible(if fill.is_light() { SOOT } else { WHITE }, fill)
}

/// The ink, made as much lighter or darker as text on this ground needs.
pub fn legible(ink: Rgb, ground: Rgb) -> Rgb {
    const STEPS: u8 = 10;
    if ink.contrast(ground) >= LEAST_CONTRAST {
        return ink;
    }
    let is_white_better = WHITE.contrast(ground) > BLACK.contrast(ground);
    let extreme = if is_white_better { WHITE } else { BLACK };
    let mut inks = (1..STEPS).map(|step| ink.mix(extreme, f32::from(step) / f32::from(STEPS)));
    inks.find(|ink| ink.contrast(ground) >= LEAST_CONTRAST)
        .unwrap_or(extreme)
}

/// The colour that stands for the function that a caption is about, if one does.
pub fn of_subject(spec: &SceneSpec, profile: &Profile, function: FunctionId) -> Option<Rgb> {
    let of_its_band = || {
        let band = &profile.phases.bands[usize::from(profile.phases.of_function(function)?)];
        Some(of_band(Some(band.rank), &spec.inks))
    };
    spec.inks.accent.or_else(of_its_band)
}

/// A caption and its boxes: a colour that the palette does not have.
pub fn accent(colors: Colors, is_diff: bool) -> Rgb {
    Rgb::hex(match colors {
        _ if is_diff => 0xffe14d,
        Colors::Io | Colors::Blue | Colors::Aqua | Colors::Mem | Colors::Green | Colors::Purple => {
            0xffd23f
        }
        Colors::Js | Colors::Rust => 0xc9b2ff,
        Colors::Colorblind => 0x009e73,
        _ => 0x5cd6ff,
    })
}

type Hues = [u32; 3];
const RED: Hues = [0xf0655a, 0xf8857a, 0xf9a79a];
const ORANGE: Hues = [0xf08a30, 0xf9a247, 0xfbbb70];
const YELLOW: Hues = [0xdfc13c, 0xf2d957, 0xf7e88c];
const GREEN: Hues = [0x4fbb6a, 0x7bd37a, 0xaee58c];
const AQUA: Hues = [0x35b8b4, 0x5fd3cb, 0x9ae7dc];
const BLUE: Hues = [0x6895f0, 0x7fb1f7, 0xa9d0fb];
const PURPLE: Hues = [0xa583ee, 0xbf9cf5, 0xdcbcf9];
const HOT: Hues = [0xf0502a, 0xf9922a, 0xfcd535];
const MEM: Hues = [0x2fb98a, 0x6fd36a, 0xc4e763];
const IO: Hues = [0x8a8cf2, 0x6db1f7, 0x86dcf0];
const COLORBLIND_BLUE: Hues = [0x4aa8e0, 0x6cbfee, 0x9ad4f4];
const COLORBLIND_YELLOW: Hues = [0xf0e442, 0xf5ec7a, 0xf9f4ac];
const COLORBLIND_ORANGE: Hues = [0xd97f1c, 0xe69320, 0xeea83f];
/// Few enough for every shade and its text to be exact in a GIF's palette.
const SHADES: u32 = 5;

fn hues(colors: Colors, function: &Function) -> Hues {
    let name = function.name.as_str();
    let is_kernel = function.kind == FrameKind::Kernel;
    let is_jit = function.kind == FrameKind::Jit;
    let is_cpp = name.contains("::");
    let starts = |prefixes: &[&str]| {
        prefixes
            .iter()
            .any(|prefix| name.trim_start_matches(['<', '_']).starts_with(prefix))
    };
    let has_package = || name.contains('/') || starts(&["java.", "jdk.", "sun.", "com.", "org."]);
    match colors {
        Colors::Fire | Colors::Hot | Colors::Phases => HOT,
        Colors::Mem => MEM,
        Colors::Io => IO,
        Colors::Red => RED,
        Colors::Orange => ORANGE,
        Colors::Yellow => YELLOW,
        Colors::Green => GREEN,
        Colors::Aqua => AQUA,
        Colors::Blue => BLUE,
        Colors::Purple => PURPLE,
        Colors::Colorblind if is_kernel => COLORBLIND_BLUE,
        Colors::Colorblind if is_jit => COLORBLIND_YELLOW,
        Colors::Colorblind => COLORBLIND_ORANGE,
        _ if is_kernel => ORANGE,
        Colors::Java if is_jit || (!is_cpp && has_package()) => GREEN,
        Colors::Js if name.contains(" node:") || starts(&["Builtin", "RegExp:", "Stub:"]) => AQUA,
        Colors::Js if is_jit || name.contains(".js") => GREEN,
        Colors::Python if is_jit || name.contains(".py") || starts(&["py::"]) => GREEN,
        Colors::Python if starts(&["Py"]) => YELLOW,
        Colors::Rust if starts(&["std::", "core::", "alloc::"]) => YELLOW,
        Colors::Rust if is_cpp => AQUA,
        _ if is_cpp => YELLOW,
        _ => RED,
    }
}

/// One stable colour for each function, the same in every clip.
pub fn of_function(colors: Colors, function: &Function) -> Rgb {
    let hues = hues(colors, function);
    let shades = if [HOT, MEM, IO].contains(&hues) {
        2 * SHADES
    } else {
        SHADES
    };
    let shade = stable_hash(function.label.as_bytes()) % shades;
    Rgb::along(&hues.map(Rgb::hex), shade as f32 / (shades - 1) as f32)
}

/// By rank: a flame's red, amber and white, and then the colours at its root and its edge. Those
/// that look alike under red-green colour blindness differ in lightness.
const BANDS: [u32; MOST_BANDS] = [
    0xff6242, 0xffb830, 0xffecb8, 0xa08cff, 0x7fd4ff, 0xd8437e, 0x2fb39b,
];
/// Takes the place of the white on a light ground.
const SAND: u32 = 0xead9a6;

/// The colour of the band of this rank, or of the work outside all bands.
pub fn of_band(rank: Option<usize>, inks: &Inks) -> Rgb {
    const WHITE_RANK: usize = 2;
    if let Some((palette, rank)) = inks.palette.zip(rank) {
        return palette.nth(rank);
    }
    match rank {
        Some(WHITE_RANK) if inks.ground.is_light() => Rgb::hex(SAND),
        Some(rank) => Rgb::hex(BANDS[rank]),
        None => inks.neutral.mix(inks.muted, 0.2),
    }
}

/// A band's colour, as text on the ground.
pub fn as_text(color: Rgb, inks: &Inks) -> Rgb {
    let towards_text = match (inks.ground.is_light(), color.is_light()) {
        (true, true) => 0.45,
        (true, false) => 0.1,
        (false, true) => 0.0,
        (false, false) => 0.25,
    };
    legible(color.mix(inks.text, towards_text), inks.card)
}

/// A box in a band. Own code has the full colour, in a few shades, and other code a dimmed one.
pub fn in_band(band: Rgb, function: &Function, is_bright: bool, inks: &Inks) -> Rgb {
    const LIGHTER: [f32; 3] = [0.0, 0.1, 0.2];
    if !is_bright {
        return dimmed(band, inks);
    }
    let shade = stable_hash(function.label.as_bytes()) as usize % LIGHTER.len();
    band.mix(Rgb::hex(0xfff6e6), LIGHTER[shade])
}

fn dimmed(color: Rgb, inks: &Inks) -> Rgb {
    /// Grey would turn amber to mud.
    const EMBER: Rgb = Rgb::hex(0x4a1420);
    if inks.ground.is_light() {
        return color.mix(inks.ground, 0.62);
    }
    let warmth = if inks.palette.is_some() { 0.0 } else { 0.5 };
    color.mix(inks.ground.mix(EMBER, warmth), 0.6)
}

/// The one box for a run of slivers.
pub fn of_slivers(color: Rgb, inks: &Inks) -> Rgb {
    dimmed(color, inks).mix(inks.ground, 0.3)
}

/// Whether a fire in these colours is shaded by height, rather than by function.
pub fn burns(colors: Colors) -> bool {
    !matches!(
        colors,
        Colors::Hot
            | Colors::Phases
            | Colors::Java
            | Colors::Js
            | Colors::Python
            | Colors::Rust
            | Colors::Colorblind
    )
}

/// A flame's colours, from its white-hot base to its dark edge.
pub fn heat(colors: Colors) -> Ramp {
    const FIRE: [u32; 9] = [
        0xfffbdc, 0xffee94, 0xffd84a, 0xffb624, 0xff8f17, 0xfb6610, 0xe6420d, 0xbf260c, 0x82150b,
    ];
    Ramp::of_hex(match colors {
        Colors::Red => [0xffe9e2, 0xff7a66, 0xe0251f, 0x6e0a10],
        Colors::Orange => [0xfff3dc, 0xffb04a, 0xf26a10, 0x7a2a08],
        Colors::Yellow => [0xfffff0, 0xfff06a, 0xe6b814, 0x73540a],
        Colors::Green | Colors::Mem => [0xf6ffdc, 0xa4f04e, 0x24b040, 0x0a4a26],
        Colors::Aqua => [0xf0fffb, 0x6cf5dc, 0x14aab0, 0x08464f],
        Colors::Blue | Colors::Io => [0xf0fbff, 0x6fd0ff, 0x2468f0, 0x141f78],
        Colors::Purple => [0xfff0ff, 0xe79cff, 0x9338e8, 0x3a1270],
        _ => return Ramp::of_hex(FIRE),
    })
}

/// Red for a share that grew and blue for one that shrank, at full strength from 25 points on.
pub fn of_difference(difference: f64) -> Rgb {
    const UNCHANGED: Rgb = Rgb::hex(0xdfe0e4);
    const GREW: Rgb = Rgb::hex(0xfa5548);
    const SHRANK: Rgb = Rgb::hex(0x4f92fa);
    /// A difference counts from `NOISE` on, and is at full strength `RANGE` later.
    const NOISE: f64 = 0.005;
    const RANGE: f64 = 0.245;
    const STEPS: f64 = 5.0;
    let size = ((difference.abs() - NOISE).max(0.0) / RANGE).min(1.0);
    let strength = (size.sqrt() * STEPS).floor() / STEPS;
    let full = if difference > 0.0 { GREW } else { SHRANK };
    UNCHANGED.mix(full, strength as f32)
}
