//! Which colour each box and each piece of text has.
//!
//! A box is coloured by a hash of its name, by its band, by its height in a fire, or by a change in
//! its share. A band is the work under one function that the analysis picked as a phase; its rank,
//! 0 for the most important, picks the colour. Ink is a foreground colour, ground a background.

mod inks;
mod ramp;

use self::inks::SLATE;
pub use self::inks::{Inks, ink_on, legible};
pub use self::ramp::Ramp;
use super::SceneSpec;
use crate::analysis::timeline::MOST_BANDS;
use crate::analysis::{Function, FunctionId, Profile};
use crate::common::color::{FLAME, Rgb};
use crate::common::stable_hash::stable_hash;
use crate::recording::FrameKind;
use crate::settings::Colors;

const WHITE: Rgb = Rgb::hex(0xffffff);
const BLACK: Rgb = Rgb::hex(0x000000);

/// The colour for a caption's function: the user's accent, or else that of the function's band.
pub fn of_subject(spec: &SceneSpec, profile: &Profile, function: FunctionId) -> Option<Rgb> {
    let of_its_band = || {
        let band = &profile.timeline.phases.bands
            [usize::from(profile.timeline.phases.of_function(function)?)];
        Some(of_band(Some(band.rank?), &spec.inks))
    };
    spec.inks.accent.or_else(of_its_band)
}

/// The default colour for a caption's boxes, chosen to stand out from the palette in use.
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
/// Shades per hue: few enough for every shade and its text to be exact in a GIF's palette.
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

/// Band colours by rank: a flame's red, amber and white, then the cooler hues of its root and edge.
/// Colours that look alike under red-green colour blindness differ in lightness.
const BANDS: [u32; MOST_BANDS] = [
    0xff6242, 0xffb830, 0xffecb8, 0xa08cff, 0x7fd4ff, 0xd8437e, 0x2fb39b,
];
/// Replaces the first band colour where that band has got better.
const RELIEF: u32 = 0x3fd0a8;
/// Replaces the white band colour on a light background.
const SAND: u32 = 0xead9a6;

/// The colour of the band of this rank, or of the work outside all bands.
pub fn of_band(rank: Option<usize>, inks: &Inks) -> Rgb {
    const WHITE_RANK: usize = 2;
    if let Some((palette, rank)) = inks.palette.zip(rank) {
        return palette.nth(rank);
    }
    match rank {
        Some(0) if inks.is_good_news => Rgb::hex(RELIEF),
        Some(WHITE_RANK) if inks.ground.is_light() => Rgb::hex(SAND),
        Some(rank) => Rgb::hex(BANDS[rank]),
        None => inks.neutral.mix(SLATE, 0.3),
    }
}

/// Adjusts a band's colour so that it is legible as text.
pub fn as_text(color: Rgb, inks: &Inks) -> Rgb {
    let towards_text = match (inks.ground.is_light(), color.is_light()) {
        (true, true) => 0.45,
        (true, false) => 0.1,
        (false, true) => 0.0,
        (false, false) => 0.25,
    };
    legible(color.mix(inks.text, towards_text), inks.card)
}

/// Colours a callee in a band: a little dimmer than the band's own box if `is_bright` (the program's own
/// code), and else much dimmer.
pub fn in_band(band: Rgb, is_bright: bool, inks: &Inks) -> Rgb {
    const OWN_DIMMING: f32 = 0.4;
    band.mix(
        dimmed(band, inks),
        if is_bright { OWN_DIMMING } else { 1.0 },
    )
}

fn dimmed(color: Rgb, inks: &Inks) -> Rgb {
    /// Dimming mixes towards this dark red, because grey would turn amber to mud.
    const EMBER: Rgb = Rgb::hex(0x4a1420);
    if inks.ground.is_light() {
        return color.mix(inks.ground, 0.62);
    }
    let warmth = if inks.palette.is_some() || inks.is_good_news {
        0.0
    } else {
        0.5
    };
    color.mix(inks.ground.mix(EMBER, warmth), 0.6)
}

/// The colour of a run of slivers, fainter still than library code.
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
    Ramp::of_hex(match colors {
        Colors::Red => [0xffe9e2, 0xff7a66, 0xe0251f, 0x6e0a10],
        Colors::Orange => [0xfff3dc, 0xffb04a, 0xf26a10, 0x7a2a08],
        Colors::Yellow => [0xfffff0, 0xfff06a, 0xe6b814, 0x73540a],
        Colors::Green | Colors::Mem => [0xf6ffdc, 0xa4f04e, 0x24b040, 0x0a4a26],
        Colors::Aqua => [0xf0fffb, 0x6cf5dc, 0x14aab0, 0x08464f],
        Colors::Blue | Colors::Io => [0xf0fbff, 0x6fd0ff, 0x2468f0, 0x141f78],
        Colors::Purple => [0xfff0ff, 0xe79cff, 0x9338e8, 0x3a1270],
        _ => return Ramp::of_hex(FLAME),
    })
}

/// Red for a share that grew and blue for one that shrank, at full strength from 25 points on.
pub fn of_difference(difference: f64) -> Rgb {
    const UNCHANGED: Rgb = Rgb::hex(0xdfe0e4);
    const GREW: Rgb = Rgb::hex(0xfa5548);
    const SHRANK: Rgb = Rgb::hex(0x4f92fa);
    /// Differences up to `NOISE` count as none, and the colour saturates at `NOISE + RANGE`.
    const NOISE: f64 = 0.005;
    const RANGE: f64 = 0.245;
    const STEPS: f64 = 5.0;
    let size = ((difference.abs() - NOISE).max(0.0) / RANGE).min(1.0);
    let strength = (size.sqrt() * STEPS).floor() / STEPS;
    let full = if difference > 0.0 { GREW } else { SHRANK };
    UNCHANGED.mix(full, strength as f32)
}
