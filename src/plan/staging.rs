//! Which scenery a style and a background make, and where the graph stands in it.

use super::brief::Brief;
use crate::error::{Error, Result};
use crate::options::Background;
use crate::scene::{Canvas, Heading, Metrics, Placement, Rect, Stage};

/// A sign's part of the canvas's shorter side: for one line, and more for each further one.
const SIGN_PART: f32 = 0.17;
const FURTHER_LINE: f32 = 0.06;
/// A title with more characters than this needs a second line, in a canvas as wide as it is high.
const SQUARE_LINE: f32 = 26.0;
/// In pixels. A canvas with a shorter side has no room for a sign.
const SMALLEST_FOR_SIGN: u32 = 100;

pub fn stage(
    brief: &Brief,
    heading: &Heading,
    size: (u32, u32),
    metrics: &Metrics,
) -> Result<Stage> {
    let units = metrics.units_per_pixel;
    let (width, height) = size;
    let canvas = Canvas {
        size: (width / units, height / units),
        sign_height: if has_sign(brief, size) {
            sign_height(heading, size)
        } else {
            0.0
        },
        units,
    };
    let options = &brief.options;
    let area = options
        .picture
        .area
        .map(|area| within(area, size))
        .transpose()?;
    let is_see_through = brief.flat_ground().is_none() && !brief.has_users_picture();
    let mut stage = match (&brief.background, brief.style.burns) {
        (Background::Fireplace, false) if area.is_none() => Stage::firebox(canvas),
        (Background::Fireplace, _) => Stage::fireplace(canvas),
        (_, false) => Stage::bare(canvas, Placement::Fill),
        _ if area.is_some() || is_see_through || options.view.inverted => {
            Stage::bare(canvas, Placement::Bonfire)
        }
        _ => Stage::campfire(canvas),
    };
    stage.placement = area.map_or(stage.placement, Placement::Area);
    Ok(stage)
}

/// Whether a heading would hang as a sign. A terminal has one size of text.
pub fn has_sign(brief: &Brief, (width, height): (u32, u32)) -> bool {
    let has_room = width.min(height) >= SMALLEST_FOR_SIGN;
    brief.style.burns && has_room && !brief.surface.has_own_size_and_font()
}

fn sign_height(
    Heading {
        title, subtitle, ..
    }: &Heading,
    (width, height): (u32, u32),
) -> f32 {
    let shorter = width.min(height) as f32;
    let line = SQUARE_LINE * width as f32 / shorter;
    let lines_of = |text: &str, line: f32| (text.chars().count() as f32 / line).ceil().min(2.0);
    match lines_of(title, line) + lines_of(subtitle, 2.0 * line) {
        0.0 => 0.0,
        lines => shorter * (SIGN_PART + FURTHER_LINE * (lines - 1.0)),
    }
}

fn within(
    [x, y, width, height]: [u32; 4],
    (canvas_width, canvas_height): (u32, u32),
) -> Result<Rect> {
    if x.saturating_add(width) > canvas_width || y.saturating_add(height) > canvas_height {
        return Err(Error::Options(format!(
            "--area reaches outside the canvas of {canvas_width}x{canvas_height} px; \
             change it or --size"
        )));
    }
    Ok(Rect::new(x as i32, y as i32, width as i32, height as i32))
}
