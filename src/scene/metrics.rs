//! The margins, gaps and text sizes that a scene is laid out with, in a picture and in a terminal.

use super::{Font, Type};
use crate::settings::{CELL_HEIGHT, CELL_WIDTH, Picture, SMALLEST_FONT};

/// In pixels at the default size. On a phone, 390 px wide, all but notes keep 9 px.
const TITLE: f32 = 28.0;
const CAPTION: f32 = 22.5;
const NAME: f32 = 22.2;
const CHART: f32 = 72.0;

/// A line along a row, `from` pixels away from it.
#[derive(Clone, Copy, Debug)]
pub struct Stripe {
    pub from: i32,
    pub height: i32,
}

/// How one kind of text is set.
#[derive(Clone, Copy, Debug)]
pub struct TextStyle {
    pub style: Type,
    /// From one line to the next.
    pub line: i32,
}

/// The lengths that a scene is laid out with.
#[derive(Clone, Copy, Debug)]
pub struct Metrics {
    /// The scene's units in one pixel.
    pub units_per_pixel: u32,
    /// Every strip's height is a multiple of this.
    pub grid: i32,
    /// Between boxes.
    pub gap: i32,
    /// Of outlines and pointers. Zero where no line can be drawn.
    pub stroke: i32,
    pub side_margin: i32,
    /// Above and below everything.
    pub end_margin: i32,
    /// Between text and the side of its plate.
    pub padding: i32,
    /// Between two strips.
    pub space: i32,
    pub title: TextStyle,
    pub caption: TextStyle,
    /// The names of phases.
    pub name: TextStyle,
    /// The subtitle, the clock, legends and axes.
    pub note: TextStyle,
    /// The least height of the timeline's areas.
    pub chart: i32,
    /// The only height that a row can have, if there is no choice.
    pub row_height: Option<i32>,
    /// The mark on a stack that is cut off, and the room that it needs.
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
        end_margin: length(14.0 * tallness * tallness),
        padding: length(10.0).max(4),
        space: length(8.0 * tallness).max(4),
        title: setting(Font::Heading, TITLE, 14.0, 1.22),
        caption: setting(Font::Prose, CAPTION, 12.0, 1.24),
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

/// Every strip is a whole number of cells.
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
