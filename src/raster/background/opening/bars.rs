//! Finds the upright bars of doors, which stand in front of a fire.
//!
//! A bar differs in colour from what is on both sides of it, in the same way all the way up. No flame does.

use super::Colors;
use crate::scene::{Bar, MOST_BARS, Upright};

/// A bar's least and greatest width, and the room that it keeps from a jamb or another bar, as parts of the opening's.
const WIDTHS: [f32; 2] = [0.02, 0.06];
const APART: f32 = 0.1;
/// The tangents of the angles at which bars are sought.
const LEANS: [f32; 5] = [0.0, -0.02, 0.02, -0.04, 0.04];
/// Between these levels the height is judged, in this many parts. Above and below may be the doors' frame.
const LEVELS: [f32; 2] = [0.2, 0.87];
const PARTS: usize = 6;
/// In pixels: how much is compared on each side.
const SIDE: usize = 2;
/// Shadows move lightness more than hue, so this part of it is ignored.
const SHADING: f32 = 0.7;
/// In logarithms of colour, for the part and the side where it is least.
const LEAST_CONTRAST: f32 = 0.05;

type Color = [f32; 3];

/// `opening` is a level picture of just that.
pub fn find(opening: &Colors) -> [Option<Bar>; MOST_BARS] {
    let width = opening.width() as f32;
    let [narrowest, widest] = WIDTHS.map(|part| ((part * width) as usize).max(SIDE));
    let margin = ((APART * width) as usize).max(SIDE);
    let mut found: Vec<(f32, Bar)> = Vec::new();
    for lean in LEANS {
        let parts = std::array::from_fn(|part| columns_of(opening, part, lean));
        for thickness in narrowest..=widest {
            for left in margin..opening.width().saturating_sub(margin + thickness) {
                let middle = (left as f32 + thickness as f32 / 2.0) / width;
                let bar = Bar {
                    axis: Upright { middle, lean },
                    width: thickness as f32 / width,
                };
                let contrast = contrast(&parts, left, thickness);
                found.extend((contrast >= LEAST_CONTRAST).then_some((contrast, bar)));
            }
        }
    }
    std::array::from_fn(|_| {
        let &(_, best) = found.iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
        found.retain(|(_, bar)| (bar.axis.middle - best.axis.middle).abs() > APART);
        Some(best)
    })
}

fn mean(colors: impl ExactSizeIterator<Item = Color>) -> Color {
    let count = colors.len().max(1) as f32;
    colors.fold([0.0; 3], |sum, color| {
        std::array::from_fn(|at| sum[at] + color[at] / count)
    })
}

/// The mean colour of each leaning column, in one part of the height.
fn columns_of(opening: &Colors, part: usize, lean: f32) -> Vec<Color> {
    let level = |part: usize| LEVELS[0] + (LEVELS[1] - LEVELS[0]) * part as f32 / PARTS as f32;
    let row = |part: usize| (level(part) * opening.height() as f32) as usize;
    let middle = opening.height() as f32 / 2.0;
    let of_column = |x: usize| {
        let rows = (row(part)..row(part + 1)).map(|y| y as f32);
        let color = mean(rows.map(|y| opening.near(x as f32 + lean * (y - middle), y)));
        let lightness = color.iter().sum::<f32>() / color.len() as f32;
        color.map(|channel| channel - SHADING * lightness)
    };
    (0..opening.width()).map(of_column).collect()
}

/// The least of the differences between a bar and its sides, along the direction that they have in common.
fn contrast(parts: &[Vec<Color>; PARTS], left: usize, thickness: usize) -> f32 {
    let differences = parts.each_ref().map(|columns| {
        let of = |start: usize, length: usize| mean(columns[start..start + length].iter().copied());
        let bar = of(left, thickness);
        [of(left - SIDE, SIDE), of(left + thickness, SIDE)]
            .map(|side| -> Color { std::array::from_fn(|at| bar[at] - side[at]) })
    });
    let dot = |a: &Color, b: &Color| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let differences = differences.as_flattened();
    let usual = mean(differences.iter().copied());
    let least = differences
        .iter()
        .map(|one| dot(one, &usual))
        .fold(f32::MAX, f32::min);
    least / dot(&usual, &usual).sqrt().max(f32::EPSILON)
}
