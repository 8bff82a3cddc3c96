//! Everything that differs between a picture and a terminal. No other file asks which it is.

use super::DEFAULT_SIZE;
use super::style::NarrowestBox;
use crate::scene::{CELL_HEIGHT, CELL_WIDTH, Font, Metrics, Ruler, Setting, Stripe, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surface {
    Pixels,
    /// Shapes in half blocks, and text as text.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    Cells,
}

/// At 11 px the embedded font's stems and x-height fall on whole pixels. Less is not readable.
const SMALLEST_FONT: f32 = 11.0;
/// In pixels at the default size. On a phone, 390 px wide, all but notes keep 9 px.
const TITLE: f32 = 28.0;
const CAPTION: f32 = 22.5;
const NAME: f32 = 22.2;
const NOTE: f32 = 14.5;
const CHART: f32 = 72.0;

impl Surface {
    pub fn ruler(self) -> Ruler {
        match self {
            Self::Pixels => Ruler::Font,
            Self::Cells => Ruler::Cells,
        }
    }

    pub fn has_alpha(self) -> bool {
        self == Self::Pixels
    }

    pub fn has_own_size_and_font(self) -> bool {
        self != Self::Pixels
    }

    /// Of labels that have `at_default` pixels at the default size.
    pub fn font_size(self, size: (u32, u32), at_default: f32) -> f32 {
        match self {
            Self::Pixels => (at_default * type_scale(size)).max(SMALLEST_FONT),
            Self::Cells => SMALLEST_FONT,
        }
    }

    /// The width of one character of a label, about.
    pub fn character(self, font_size: f32) -> f32 {
        const EMS: f32 = 0.6;
        match self {
            Self::Pixels => (font_size * EMS).round(),
            Self::Cells => CELL_WIDTH as f32,
        }
    }

    /// The narrowest box, where the surface itself sets it.
    pub fn narrowest_box(self, of_style: &NarrowestBox) -> Option<f32> {
        match self {
            Self::Pixels => None,
            Self::Cells => of_style.in_cells,
        }
    }

    pub fn metrics(self, size: (u32, u32)) -> Metrics {
        match self {
            Self::Pixels => pixel_metrics(size),
            Self::Cells => cell_metrics(),
        }
    }
}

/// Text grows with the canvas's width, since that is what a page scales. A taller shape has room
/// for larger text, and a lower one for less.
fn type_scale((width, height): (u32, u32)) -> f32 {
    let (default_width, default_height) = DEFAULT_SIZE;
    let across = width as f32 / default_width as f32;
    let tallness = height as f32 / default_height as f32 / across;
    across
        * if tallness < 1.0 {
            tallness
        } else {
            tallness.powf(0.3).min(1.5)
        }
}

fn pixel_metrics(size: (u32, u32)) -> Metrics {
    let (width, height) = size;
    let scale = type_scale(size);
    let length = |at_default: f32| (at_default * scale).round().max(1.0) as i32;
    let setting = |font: Font, at_default: f32, least: f32, leading: f32| {
        let size = (at_default * scale).max(least);
        Setting {
            style: Type { font, size },
            line: (size * leading).round() as i32,
        }
    };
    let tallness = (height as f32 / width as f32).clamp(1.0, 2.0);
    Metrics {
        units_per_pixel: 1,
        grid: 1,
        gap: length(2.0).min(3),
        stroke: length(2.0),
        side_margin: length(20.0),
        end_margin: length(14.0 * tallness * tallness),
        padding: length(10.0).max(4),
        space: length(8.0 * tallness).max(4),
        title: setting(Font::Heading, TITLE, 14.0, 1.22),
        caption: setting(Font::Prose, CAPTION, 12.0, 1.24),
        name: setting(Font::Prose, NAME, SMALLEST_FONT, 1.16),
        note: setting(Font::Prose, NOTE, SMALLEST_FONT, 1.42),
        chart: length(CHART * tallness),
        row_height: None,
        cut_mark_room: 6,
        cut_mark: &[Stripe { from: 0, height: 2 }, Stripe { from: 4, height: 1 }],
    }
}

/// Every strip is a whole number of cells.
fn cell_metrics() -> Metrics {
    const HALF_BLOCK: i32 = CELL_HEIGHT / 2;
    let setting = Setting {
        style: Type {
            font: Font::Code,
            size: SMALLEST_FONT,
        },
        line: CELL_HEIGHT,
    };
    Metrics {
        units_per_pixel: CELL_WIDTH as u32,
        grid: CELL_HEIGHT,
        gap: 0,
        stroke: 0,
        side_margin: CELL_WIDTH,
        end_margin: 0,
        padding: CELL_WIDTH,
        space: 0,
        title: setting,
        caption: setting,
        name: setting,
        note: setting,
        chart: 3 * CELL_HEIGHT,
        row_height: Some(CELL_HEIGHT),
        cut_mark_room: HALF_BLOCK,
        cut_mark: &[Stripe {
            from: 0,
            height: HALF_BLOCK,
        }],
    }
}
