//! Finds how an opening that is seen at an angle slopes, and where its edges are.
//!
//! A sill has long straight edges beside it, and so has a lintel. Each slope is scored by the contrast along all its lines
//! there (a Radon transform). Lengths are in pixels, and contrast is in logarithms of colour.

use std::ops::Range;

use super::Colors;
use crate::scene::{Slant, Upright};

/// The picture reaches this part of the opening's height above and below it.
pub const MARGIN: f32 = 0.3;
/// Slopes are tried in steps of the first, up to the second.
const SLOPE_STEP: f32 = 0.02;
const STEEPEST: f32 = 0.7;
/// An edge is sought this far outside the opening and this far inside, as parts of its height.
const REACH: [f32; 2] = [0.15, 0.25];
/// A slope must score this many times as much as level lines do.
const CLEARLY_BETTER: f32 = 3.0;
/// More contrast than this does not count, so that a long edge beats a bright one.
const FULL_CONTRAST: f32 = 0.35;
/// This part of the width at each side is left out, since it may be a jamb.
const JAMB: f32 = 0.08;
/// The opening's own edge may miss the corner of its bounds by this part of the height.
const SLACK: f32 = 0.04;

/// `rows` are those of the opening's bounds, which take the picture's whole width.
pub fn find(picture: &Colors, rows: Range<f32>) -> Slant {
    let height = rows.end - rows.start;
    let [(top, top_slope), (bottom, bottom_slope)] = [(rows.start, height), (rows.end, -height)]
        .map(|(row, inwards)| edge(picture, row, inwards));
    Slant {
        middle: picture.width() as f32 / 2.0,
        rows: [top, bottom],
        slopes: [top_slope, bottom_slope],
    }
}

/// The row in the middle and the slope of the edge at `row`. The opening's other edge is at `row + inwards`.
fn edge(picture: &Colors, row: f32, inwards: f32) -> (f32, f32) {
    let rows_between = |parts: [f32; 2]| {
        let [a, b] = parts.map(|part| (row + part * inwards).round() as i32);
        (a.min(b)..=a.max(b)).map(|row| row as f32)
    };
    let score = |slope: f32| -> f32 {
        let lines = rows_between([-REACH[0], REACH[1]]);
        lines.map(|row| contrast(picture, row, slope).powi(2)).sum()
    };
    let steps = (STEEPEST / SLOPE_STEP) as i32;
    let slopes = (-steps..=steps).map(|step| step as f32 * SLOPE_STEP);
    let best = slopes
        .map(|slope| (score(slope), slope))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let Some((_, slope)) = best.filter(|&(best, _)| best > CLEARLY_BETTER * score(0.0)) else {
        return (row, 0.0);
    };
    // The bounds may have been drawn through the edge's middle, or through its far corner.
    let to_corner = (slope.abs() * picture.width() as f32 / 2.0 / inwards.abs()).min(REACH[1]);
    let lines =
        rows_between([-SLACK, to_corner + SLACK]).map(|row| (contrast(picture, row, slope), row));
    let clearest = lines.max_by(|a, b| a.0.total_cmp(&b.0));
    (clearest.map_or(row, |(_, row)| row), slope)
}

/// The jambs in a level picture of an opening's bounds: the clearest line just inside each side, or else that side.
pub fn jambs(opening: &Colors) -> [Upright; 2] {
    const LEANS: std::ops::RangeInclusive<i32> = -4..=4;
    const LEAST_CONTRAST: f32 = 0.25;
    let (turned, width) = (&opening.transposed(), opening.width() as f32);
    [(0.0, 1.0), (width, -1.0)].map(|(side, inwards)| {
        let columns = (1..(REACH[0] * width) as i32).map(|step| side + inwards * step as f32);
        let lines =
            columns.flat_map(|column| LEANS.map(move |step| (column, step as f32 * SLOPE_STEP)));
        let scored = lines.map(|(column, lean)| (contrast(turned, column, lean), column, lean));
        let clearest = scored
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .filter(|best| best.0 >= LEAST_CONTRAST);
        let (_, column, lean) = clearest.unwrap_or((0.0, side, 0.0));
        Upright {
            middle: column / width,
            lean,
        }
    })
}

/// Across the line that has this row in the picture's middle.
fn contrast(picture: &Colors, row: f32, slope: f32) -> f32 {
    let width = picture.width() as f32;
    let columns = (JAMB * width) as usize..((1.0 - JAMB) * width).ceil() as usize;
    let mut sums = [0.0; 3];
    for x in columns.clone().step_by(2) {
        let y = row + slope * (x as f32 - width / 2.0);
        let [above, below] = [y - 1.0, y + 1.0].map(|y| picture.near(x as f32, y));
        for (channel, sum) in sums.iter_mut().enumerate() {
            *sum += (below[channel] - above[channel]).clamp(-FULL_CONTRAST, FULL_CONTRAST);
        }
    }
    sums.iter().map(|sum| sum.abs()).sum::<f32>() / columns.len() as f32
}
