//! Everything that differs between a picture and a terminal. No other file asks which it is.

use super::style::NarrowestBox;
use crate::scene::{CELL_HEIGHT, CELL_WIDTH, Metrics, Ruler, Stripe};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surface {
    Pixels,
    /// Shapes in half blocks, and text as text.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    Cells,
}

/// At 11 px the embedded font's stems and x-height fall on whole pixels. Less is not readable.
const SMALLEST_FONT: f32 = 11.0;
const DEFAULT_FONT: f32 = 12.4;
/// A canvas under this part of the default one gets the smallest font.
const SMALL_CANVAS: f32 = 0.9;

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

    /// `zoom` is the canvas's size as a multiple of the default.
    pub fn font_size(self, zoom: f32) -> f32 {
        match self {
            Self::Pixels if zoom >= SMALL_CANVAS => DEFAULT_FONT * zoom.max(1.0),
            Self::Pixels | Self::Cells => SMALLEST_FONT,
        }
    }

    /// The narrowest box, where the surface itself sets it.
    pub fn narrowest_box(self, of_style: &NarrowestBox) -> Option<f32> {
        match self {
            Self::Pixels => None,
            Self::Cells => of_style.in_cells,
        }
    }

    pub fn metrics(self, size: (u32, u32), font_size: f32) -> Metrics {
        match self {
            Self::Pixels => pixel_metrics(size, font_size),
            Self::Cells => cell_metrics(font_size),
        }
    }
}

fn pixel_metrics((width, height): (u32, u32), font_size: f32) -> Metrics {
    let em = |factor: f32| (font_size * factor).round() as i32;
    let margin = (width.min(height) as i32 / 30).min(em(2.0));
    let padding = em(0.55);
    Metrics {
        units_per_pixel: 1,
        hairline: 1,
        side_margin: margin,
        end_margin: margin * 3 / 4,
        padding,
        plate_lip: padding / 2,
        title_size: font_size * 1.4,
        line: em(1.0),
        heading: em(2.2),
        notes: em(2.0),
        above_graph: em(0.5),
        below_graph: em(0.9),
        load: em(2.3),
        short_load: em(1.2),
        load_column: 4,
        marker: 3,
        clock: em(1.7),
        row_height: None,
        cut_mark_room: 6,
        cut_mark: &[Stripe { from: 0, height: 2 }, Stripe { from: 4, height: 1 }],
    }
}

/// Every strip is a whole number of cells.
fn cell_metrics(font_size: f32) -> Metrics {
    const HALF_BLOCK: i32 = CELL_HEIGHT / 2;
    Metrics {
        units_per_pixel: CELL_WIDTH as u32,
        hairline: 0,
        side_margin: CELL_WIDTH,
        end_margin: 0,
        padding: CELL_WIDTH,
        plate_lip: 0,
        title_size: font_size,
        line: CELL_HEIGHT,
        heading: CELL_HEIGHT,
        notes: CELL_HEIGHT,
        above_graph: 0,
        below_graph: CELL_HEIGHT,
        load: 2 * CELL_HEIGHT,
        short_load: 2 * CELL_HEIGHT,
        load_column: CELL_WIDTH,
        marker: HALF_BLOCK,
        clock: CELL_HEIGHT,
        row_height: Some(CELL_HEIGHT),
        cut_mark_room: HALF_BLOCK,
        cut_mark: &[Stripe {
            from: 0,
            height: HALF_BLOCK,
        }],
    }
}
