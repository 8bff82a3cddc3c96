//! The colours around the graph, and text that can be read on any of them.

use super::{BLACK, Ramp, WHITE};
use crate::common::color::Rgb;
use crate::settings::{Background, Picture, Theme};

#[derive(Clone, Copy, Debug)]
pub struct Inks {
    pub ground: Rgb,
    pub text: Rgb,
    pub muted: Rgb,
    /// A quiet grey, for the boxes of the root and of threads, and for work outside all bands.
    pub neutral: Rgb,
    /// The background of a caption.
    pub card: Rgb,
    /// The user's own colours, if given: `palette` for boxes, and `accent` for highlights.
    pub palette: Option<Ramp>,
    pub accent: Option<Rgb>,
    /// The subject has got better, so its colour must not be that of an alarm.
    pub is_good_news: bool,
}

/// The contrast ratio that WCAG level AA requires of text.
const LEAST_CONTRAST: f32 = 4.5;

const TEXT_ON_DARK: Rgb = Rgb::hex(0xf2f3f7);
const TEXT_ON_LIGHT: Rgb = Rgb::hex(0x1c1e26);
/// Tints the greys between ground and text.
pub const SLATE: Rgb = Rgb::hex(0x7d8db8);

impl Inks {
    /// `of_picture` is the colour of the user's picture behind the figure, if that is plain.
    pub fn of(picture: &Picture, of_picture: Option<Rgb>, is_good_news: bool) -> Self {
        Self {
            is_good_news,
            palette: Ramp::new(&picture.palette),
            accent: picture.accent,
            ..match (&picture.background, picture.theme) {
                (Background::Fireplace, None) => Self::by_firelight(),
                (background, theme) => {
                    let suits = |ground: &Rgb| {
                        theme.is_none_or(|theme| ground.is_light() == (theme == Theme::Light))
                    };
                    Self::new(theme, background.flat_color().or(of_picture.filter(suits)))
                }
            }
        }
    }

    /// `ground` replaces the theme's own, and picks the theme if the user did not.
    pub fn new(theme: Option<Theme>, ground: Option<Rgb>) -> Self {
        let fitting = if ground.is_some_and(Rgb::is_light) {
            Theme::Light
        } else {
            Theme::Dark
        };
        let theme = theme.unwrap_or(fitting);
        let text = match theme {
            Theme::Dark => TEXT_ON_DARK,
            Theme::Light => TEXT_ON_LIGHT,
        };
        let ground = ground.unwrap_or(theme.ground());
        let cool = text.mix(SLATE, 0.45);
        Self {
            ground,
            text,
            muted: ground.mix(cool, 0.82),
            neutral: ground.mix(cool, 0.26),
            card: ground.mix(cool, 0.13),
            palette: None,
            accent: None,
            is_good_news: false,
        }
    }

    /// Wood and candlelight colours, for the fireplace background.
    fn by_firelight() -> Self {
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
            is_good_news: false,
        }
    }

    /// The colour of outlines.
    pub fn pointer(&self) -> Rgb {
        self.accent
            .map_or(self.text, |accent| legible(accent, self.ground))
    }
}

/// A legible text colour for a box with this fill.
pub fn ink_on(fill: Rgb) -> Rgb {
    const SOOT: Rgb = Rgb::hex(0x140c08);
    legible(if fill.is_light() { SOOT } else { WHITE }, fill)
}

/// Lightens or darkens `ink` just enough to reach `LEAST_CONTRAST` on `ground`.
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
