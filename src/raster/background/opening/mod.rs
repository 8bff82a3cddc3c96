//! Finds the opening of a fireplace in a picture, and what lies in it.
//!
//! A fire is the surest sign, so `lit` looks for flames, and then for the edges around them. Failing that, `unlit`
//! looks for a dark rectangle. A wrong place is far worse than none, so both give up at the first doubt.

mod lit;
mod unlit;

use image::{RgbaImage, imageops};

use crate::raster::field::{Field, lightness};
use crate::scene::Bed;

/// The picture's longer side is scaled to this, which also evens out its grain.
pub const SIDE: u32 = 400;

/// Left, top, width and height, as fractions of the picture, and the part of the height that is an arch.
pub type Found = ([f32; 4], f32);

/// Left, top, right and bottom. The last two lie outside it.
type Bounds = [usize; 4];

pub fn find(picture: &RgbaImage) -> Option<Found> {
    let flames = lit::Flames::new(picture);
    let (bounds, arch) = match lit::find(picture, &flames) {
        Some(bounds) => (bounds, 0.0),
        None => unlit::find(&imageops::grayscale(picture))
            .filter(|&(bounds, _)| !flames.surround(bounds))?,
    };
    let [left, top, right, bottom] = bounds.map(|edge| edge as f32);
    let (width, height) = (picture.width() as f32, picture.height() as f32);
    Some((
        [
            left / width,
            top / height,
            (right - left) / width,
            (bottom - top) / height,
        ],
        arch,
    ))
}

fn field_of(picture: &RgbaImage, value: impl Fn([f32; 3]) -> f32) -> Field {
    let colors = picture
        .pixels()
        .map(|&image::Rgba([r, g, b, _])| [r, g, b].map(f32::from));
    Field::new(picture.width() as usize, colors.map(value))
}

/// The value that this part of them lies below. Zero if there are none.
fn quantile(values: impl IntoIterator<Item = f32>, part: f32) -> f32 {
    let mut values = Vec::from_iter(values);
    if values.is_empty() {
        return 0.0;
    }
    let rank = ((values.len() - 1) as f32 * part) as usize;
    *values.select_nth_unstable_by(rank, f32::total_cmp).1
}

/// What lies on the floor of an opening, given a picture of just that.
pub fn bed_of(opening: &RgbaImage) -> Bed {
    /// Flames' cores take at least this part of an opening with a fire.
    const LEAST_BURNING: f32 = 0.002;
    /// This part of them is above the bed.
    const ABOVE_LOGS: f32 = 0.95;
    /// The bed is within these parts of the height, so that there is room for a fire over it.
    const LOG_LEVELS: [f32; 2] = [0.68, 0.88];
    /// Unlit logs vary in lightness by this much at least, and by this many times as much as the wall behind.
    const LEAST_RELIEF: f32 = 25.0;
    const OVER_WALL: f32 = 2.0;
    let (width, height) = (opening.width() as usize, opening.height() as usize);
    let cores = lit::Flames::new(opening).cores;
    let rows = Vec::from_iter(
        (0..cores.len())
            .filter(|&at| cores[at])
            .map(|at| (at / width) as f32),
    );
    if rows.len() as f32 > LEAST_BURNING * cores.len() as f32 {
        let [highest, lowest] = LOG_LEVELS;
        return Bed::Burning((quantile(rows, ABOVE_LOGS) / height as f32).clamp(highest, lowest));
    }
    let light = field_of(opening, lightness);
    let relief = |rows: std::ops::Range<usize>| {
        let values = rows.flat_map(|y| (width / 4..width * 3 / 4).map(move |x| (x, y)));
        let values = values.map(|(x, y)| light.at(x, y));
        quantile(values.clone(), 0.9) - quantile(values, 0.1)
    };
    let (of_wall, of_floor) = (
        relief(height / 4..height / 2),
        relief(height * 2 / 3..height * 9 / 10),
    );
    match of_floor > LEAST_RELIEF.max(OVER_WALL * of_wall) {
        true => Bed::Logs,
        false => Bed::Bare,
    }
}
