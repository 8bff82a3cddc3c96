//! The settings for how the graph and its surroundings look.
//!
//! Fitting can shrink the canvas, so the lengths that depend on its size are methods here.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Background, Basics, CELL_WIDTH, Colors, Destination, Settings, Target, Theme};
use crate::common::asset::Asset;
use crate::common::color::Rgb;
use crate::error::Result;
use crate::options::{Diff, Hearth, Options, Style};

pub const DEFAULT_SIZE: (u32, u32) = (960, 540);
/// At 11 px the embedded font's stems and x-height fall on whole pixels. Less is not readable.
pub const SMALLEST_FONT: f32 = 11.0;
/// In pixels. A canvas with a shorter side has no room for a sign.
const SMALLEST_FOR_SIGN: u32 = 100;

#[derive(Clone, Debug)]
pub struct Picture {
    /// The canvas in pixels, before any reduction.
    pub size: (u32, u32),
    /// The user gave `--size` or `--area`, so fitting must keep the size.
    pub is_size_fixed: bool,
    /// It is drawn in a terminal: shapes as half blocks, and text as text.
    pub is_in_cells: bool,
    /// It is a still of the whole range, so the timeline has no playhead.
    pub is_poster: bool,
    pub background: Background,
    /// Where the user wants the graph: left, top, width and height.
    pub area: Option<[u32; 4]>,
    /// The fire may stand in a fireplace of the user's picture, and `hearth` is where they say that is.
    pub seeks_hearth: bool,
    pub hearth: Option<Hearth>,
    /// Text stands on the user's picture, and needs a plate only where that is busy.
    pub may_need_no_plates: bool,
    /// With `None`, the theme is the one that suits the background.
    pub theme: Option<Theme>,
    /// The user chose neither theme nor background, so a page is light or dark as its reader likes.
    pub follows_reader: bool,
    pub colors: Colors,
    /// The user's own colours, which take the place of `colors`.
    pub palette: Vec<Rgb>,
    pub accent: Option<Rgb>,
    pub labels: bool,
    pub has_timeline: bool,
    pub inverted: bool,
    pub raw: bool,
    /// Boxes that are too narrow are drawn together as one quiet box, and not left out.
    pub merges_slivers: bool,
    /// What each box's colour compares its share with.
    pub baseline: Option<Baseline>,
    /// The pattern of `--search`, for the legend.
    pub search: Option<String>,
    logo: Option<PathBuf>,
    logo_bytes: Option<Arc<[u8]>>,
    font: Option<PathBuf>,
    font_bytes: Option<Arc<[u8]>>,
    font_size: Option<f32>,
    min_width: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Baseline {
    /// The first window that has work in it.
    First,
    /// The window before.
    Previous,
    /// The whole of another recording.
    Other,
}

/// The style and the size that a site gets by default. A card and a slide are there to be read.
pub fn usual_canvas(target: Option<Target>) -> (Style, (u32, u32)) {
    match target {
        Some(Target::Card) => (Style::Blog, (1200, 630)),
        Some(Target::Slide) => (Style::Blog, (1920, 1080)),
        Some(Target::Tv) => (Style::Fire, (1920, 1080)),
        Some(Target::Stories) => (Style::Fire, (1080, 1920)),
        _ => (Style::Fire, DEFAULT_SIZE),
    }
}

pub(super) fn can_use_hearth(Options { picture, view, .. }: &Options, basics: &Basics) -> bool {
    let has_picture = picture
        .background
        .as_ref()
        .is_some_and(Background::is_users_picture);
    has_picture && basics.style.burns && picture.area.is_none() && !view.inverted
}

impl Picture {
    pub(super) fn new(options: &Options, basics: &Basics) -> Self {
        let Options { picture, view, .. } = options;
        let Basics {
            style, destination, ..
        } = basics;
        let given_size = destination.own_size().or(picture.size);
        Self {
            size: given_size.unwrap_or(basics.limits.clamp_size(basics.size)),
            is_size_fixed: given_size.is_some() || picture.area.is_some(),
            is_in_cells: destination.is_terminal(),
            is_poster: basics.is_poster,
            background: match &picture.background {
                Some(background) => background.clone(),
                None if style.burns => Background::Fireplace,
                None => Background::Color(picture.theme.unwrap_or(Theme::Dark).ground().opaque()),
            },
            area: picture.area,
            seeks_hearth: can_use_hearth(options, basics),
            hearth: picture.hearth,
            may_need_no_plates: (style.explains || picture.area.is_some())
                && !destination.is_terminal(),
            logo: picture.logo.clone(),
            logo_bytes: picture.logo_bytes.clone(),
            theme: picture.theme,
            follows_reader: picture.theme.is_none() && picture.background.is_none(),
            colors: match picture.colors {
                None if style.burns && !picture.palette.is_empty() => Colors::Fire,
                colors => colors.unwrap_or(style.colors),
            },
            palette: picture.palette.iter().copied().map(Rgb).collect(),
            accent: picture.accent.map(Rgb),
            labels: picture.labels.unwrap_or(style.has_labels),
            has_timeline: style.explains && !view.no_timeline,
            inverted: view.inverted,
            raw: picture.raw,
            merges_slivers: style.narrowest_box.labelled.is_some() && !picture.raw,
            baseline: view.diff.as_ref().map(|diff| match diff {
                Diff::First => Baseline::First,
                Diff::Previous => Baseline::Previous,
                Diff::Against(_) | Diff::Files(_) => Baseline::Other,
            }),
            search: view.search.clone(),
            font: picture.font.clone(),
            font_bytes: picture.font_bytes.clone(),
            font_size: picture.font_size,
            min_width: picture.min_width,
        }
    }

    pub fn read_font(&self) -> Result<Option<Asset>> {
        Asset::from_either(self.font.as_deref(), self.font_bytes.as_ref(), "font")
    }

    pub fn read_logo(&self) -> Result<Option<Asset>> {
        Asset::from_either(self.logo.as_deref(), self.logo_bytes.as_ref(), "logo")
    }

    /// Whether text needs a plate to stand on, because the background is not one flat colour.
    pub fn needs_plates(&self) -> bool {
        self.background.flat_color().is_none()
    }

    /// How much larger text is on this canvas than on the default one.
    ///
    /// Text grows with the width, since a web page scales a picture by its width. A canvas that is
    /// lower than 16:9 shrinks its text to match, and a taller one enlarges it a little.
    pub fn text_scale((width, height): (u32, u32)) -> f32 {
        const GROWTH_WITH_HEIGHT: f32 = 0.5;
        const MOST_GROWTH: f32 = 1.6;
        let (default_width, default_height) = DEFAULT_SIZE;
        let across = width as f32 / default_width as f32;
        let tallness = height as f32 / default_height as f32 / across;
        if tallness < 1.0 {
            return across * tallness;
        }
        across * tallness.powf(GROWTH_WITH_HEIGHT).min(MOST_GROWTH)
    }

    /// The font size and the line height of notes, such as the clock and the axes, in pixels.
    pub fn note_size(size: (u32, u32)) -> (f32, i32) {
        const AT_DEFAULT_SIZE: f32 = 14.5;
        const LEADING: f32 = 1.42;
        let font_size = (AT_DEFAULT_SIZE * Self::text_scale(size)).max(SMALLEST_FONT);
        (font_size, (font_size * LEADING).round() as i32)
    }
}

impl Settings {
    /// The size of labels on a canvas of this size, in pixels.
    pub fn font_size(&self, size: (u32, u32)) -> f32 {
        if self.picture.is_in_cells {
            return SMALLEST_FONT;
        }
        let usual = (self.style.label_size * Picture::text_scale(size)).max(SMALLEST_FONT);
        self.picture.font_size.unwrap_or(usual)
    }

    /// The narrowest box that is drawn on a canvas of this size, in pixels.
    pub fn min_width(&self, size: (u32, u32)) -> f32 {
        let picture = &self.picture;
        let is_tidy = picture.labels && !picture.raw && !self.mode.is_flame_chart();
        match (picture.min_width, self.style.narrowest_box.labelled) {
            (Some(given), _) => given,
            (None, Some(characters)) if is_tidy => self.width_of_a_name(characters, size),
            (None, _) => self.narrowest_visible(size) * self.reduction.box_widening(),
        }
    }

    /// As `min_width`, in a graph that stands still.
    pub fn min_width_in_detail(&self, size: (u32, u32)) -> f32 {
        let finest = self.narrowest_visible(size) * self.reduction.box_widening();
        self.picture
            .min_width
            .unwrap_or(finest)
            .min(self.min_width(size))
    }

    fn width_of_a_name(&self, characters: f32, size: (u32, u32)) -> f32 {
        const CHARACTER_EMS: f32 = 0.6;
        /// As a part of the canvas. Without this limit, a tiny picture would have no boxes left.
        const WIDEST: f32 = 0.1;
        /// A reversed graph is many narrow towers, so it keeps boxes down to this part of the width.
        const IF_REVERSED: f32 = 0.4;
        let character = match self.picture.is_in_cells {
            true => CELL_WIDTH as f32,
            false => (self.font_size(size) * CHARACTER_EMS).round(),
        };
        let (canvas_width, _) = size;
        let width = (characters * character).min(WIDEST * canvas_width as f32);
        width
            * if self.analysis.reverse {
                IF_REVERSED
            } else {
                1.0
            }
    }

    fn narrowest_visible(&self, size: (u32, u32)) -> f32 {
        /// In pixels, where the user asked to see everything.
        const FINEST: f32 = 0.8;
        let of_style = &self.style.narrowest_box;
        if let Some(width) = of_style.in_cells.filter(|_| self.picture.is_in_cells) {
            return width;
        }
        if self.picture.raw || (self.mode.is_flame_chart() && self.is_still) {
            return FINEST;
        }
        (of_style.at_default_size * zoom(size)).max(of_style.least)
    }

    /// A box's edge holds still until it is this many pixels from its true place, so that it does not jitter.
    pub fn damping(&self, size: (u32, u32)) -> f32 {
        const AT_DEFAULT_SIZE: f32 = 2.0;
        const LEAST: f32 = 1.0;
        let usual = (AT_DEFAULT_SIZE * zoom(size)).max(LEAST);
        self.reduction.extra_damping() + if self.picture.raw { 0.0 } else { usual }
    }
}

/// The canvas as a multiple of the default one.
fn zoom((width, height): (u32, u32)) -> f32 {
    let (default_width, default_height) = DEFAULT_SIZE;
    (width as f32 / default_width as f32).min(height as f32 / default_height as f32)
}

/// How many threads a flame chart has room for.
pub(super) fn most_lanes(basics: &Basics) -> usize {
    /// In lines of text, including each lane's share of the heading and the timeline.
    const LINES_A_LANE: f32 = 9.0;
    const MOST_LANES: usize = 6;
    if !basics.style.explains {
        return 1;
    }
    let (_, height) = basics.size;
    let (_, line) = match basics.destination.is_terminal() {
        true => (SMALLEST_FONT, super::CELL_HEIGHT),
        false => Picture::note_size(basics.size),
    };
    let lanes = (height as f32 / line as f32 / LINES_A_LANE).round() as usize;
    lanes.clamp(1, MOST_LANES)
}

impl Destination {
    /// Whether the heading of a fire can hang as a painted sign. A terminal has one size of text.
    pub fn has_room_for_sign(self, (width, height): (u32, u32)) -> bool {
        width.min(height) >= SMALLEST_FOR_SIGN && !self.is_terminal()
    }
}

impl Background {
    /// Its colour, if it is flat and opaque.
    pub(crate) fn flat_color(&self) -> Option<Rgb> {
        match *self {
            Self::Color([r, g, b, u8::MAX]) => Some(Rgb([r, g, b])),
            _ => None,
        }
    }

    pub(crate) fn is_users_picture(&self) -> bool {
        matches!(self, Self::File(_) | Self::Bytes(_))
    }
}

impl Theme {
    /// The colour behind everything, where the user gave no background.
    pub(crate) fn ground(self) -> Rgb {
        match self {
            Self::Dark => Rgb::hex(0x14161d),
            Self::Light => Rgb::hex(0xfcfbf8),
        }
    }
}
