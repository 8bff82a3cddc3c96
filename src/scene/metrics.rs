//! The margins, gaps and text sizes that a scene is laid out with, in a picture and in a terminal.

use super::{Font, Type};
use crate::settings::{CELL_HEIGHT, CELL_WIDTH, Picture, SMALLEST_FONT};

/// Pixels on the default canvas. Scaled to a 375 px phone, titles and names are still 8.5 px high.
const TITLE: f32 = 28.0;
const CAPTION: f32 = 20.0;
const ASIDE: f32 = 17.0;
const NAME: f32 = 22.2;
const CHART: f32 = 58.0;
/// A square or tall canvas is read on a phone, and has the height for a title that is this much larger.
const PHONE_TITLE: f32 = 1.2;

/// One horizontal line of a cut mark, `from` pixels beyond the last row.
#[derive(Clone, Copy, Debug)]
pub struct Stripe {
    pub from: i32,
    pub height: i32,
}

/// The font, size and line height of one kind of text.
#[derive(Clone, Copy, Debug)]
pub struct TextStyle {
    pub style: Type,
    /// The line height.
    pub line: i32,
}

/// The lengths that a scene is laid out with, in scene units (pixels, except in a terminal).
#[derive(Clone, Copy, Debug)]
pub struct Metrics {
    /// Scene units per output pixel: 1 in a picture, and a cell's width in a terminal.
    pub units_per_pixel: u32,
    /// Every strip's height is a multiple of this.
    pub grid: i32,
    /// The gap between boxes.
    pub gap: i32,
    /// The line width of outlines and pointers. Zero in a terminal, which cannot draw thin lines.
    pub stroke: i32,
    pub side_margin: i32,
    /// The margin at the top and the bottom of the canvas.
    pub end_margin: i32,
    /// The horizontal padding between text and the edge of its plate.
    pub padding: i32,
    /// The vertical space between two strips, such as the heading and the caption.
    pub space: i32,
    pub title: TextStyle,
    pub caption: TextStyle,
    /// For a caption that stands beside its box.
    pub aside: TextStyle,
    /// For the names of bands, and of a comparison's recordings.
    pub name: TextStyle,
    /// The subtitle, the clock, legends and axes.
    pub note: TextStyle,
    /// The least height of the timeline's chart, without its names and axis.
    pub chart: i32,
    /// A fixed row height, for terminals. `None` lets rows be sized to fill the area.
    pub row_height: Option<i32>,
    /// The stripes over a stack that is too deep to fit, and the height reserved for them.
    pub cut_mark: &'static [Stripe],
    pub cut_mark_room: i32,
}

impl Metrics {
    pub fn new(picture: &Picture, size: (u32, u32)) -> Self {
        if picture.is_in_cells {
            cell_metrics()
        } else {
            pixel_metrics(size)
        }
    }
}

fn pixel_metrics(size: (u32, u32)) -> Metrics {
    let (width, height) = size;
    let scale = Picture::text_scale(size);
    let (note_size, note_line) = Picture::note_size(size);
    let length = |at_default: f32| (at_default * scale).round().max(1.0) as i32;
    let setting = |font: Font, at_default: f32, least: f32, leading: f32| {
        let size = (at_default * scale).max(least);
        TextStyle {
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
        end_margin: length(12.0 * tallness * tallness),
        padding: length(10.0).max(4),
        space: length(8.0 * tallness).max(4),
        title: setting(
            Font::Heading,
            if height >= width {
                TITLE * PHONE_TITLE
            } else {
                TITLE
            },
            14.0,
            1.2,
        ),
        caption: setting(Font::Prose, CAPTION, 12.0, 1.24),
        aside: setting(Font::Prose, ASIDE, SMALLEST_FONT, 1.3),
        name: setting(Font::Prose, NAME, SMALLEST_FONT, 1.16),
        note: TextStyle {
            style: Type {
                font: Font::Prose,
                size: note_size,
            },
            line: note_line,
        },
        chart: length(CHART * tallness),
        row_height: None,
        cut_mark_room: 6,
        cut_mark: &[Stripe { from: 0, height: 2 }, Stripe { from: 4, height: 1 }],
    }
}

/// Metrics for a terminal, where every strip is a whole number of character cells.
fn cell_metrics() -> Metrics {
    const HALF_BLOCK: i32 = CELL_HEIGHT / 2;
    let setting = TextStyle {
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
        aside: setting,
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
