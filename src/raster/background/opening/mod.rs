//! Finds the opening of a fireplace in a picture, and what lies in it.
//!
//! A fire is the surest sign, so `lit` looks for flames, and then for the edges around them. Failing that, `unlit`
//! looks for a dark rectangle. A wrong place is far worse than none, so both give up at the first doubt.
//! `slant` and `bars` then look closer at an opening, whether it was found or given.

pub mod bars;
mod lit;
pub mod slant;
mod unlit;

use image::{RgbaImage, imageops};

use crate::raster::field::{Field, lightness};
use crate::scene::{Bed, Slant};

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

/// Added to a colour before its logarithm is taken, since the ratio of two near blacks is noise.
const BLACK_LEVEL: f32 = 12.0;

/// A picture in logarithms, so that an edge counts the same in a dark room and in a bright one.
pub struct Colors {
    width: usize,
    pixels: Vec<[f32; 3]>,
}

impl Colors {
    pub fn new(picture: &RgbaImage) -> Self {
        let logarithms: [f32; 256] =
            std::array::from_fn(|value| (value as f64 + f64::from(BLACK_LEVEL)).ln() as f32);
        let color = |&image::Rgba([r, g, b, _])| {
            [r, g, b].map(|channel: u8| logarithms[usize::from(channel)])
        };
        Self {
            width: picture.width() as usize,
            pixels: picture.pixels().map(color).collect(),
        }
    }

    fn width(&self) -> usize {
        self.width
    }

    fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    fn transposed(&self) -> Self {
        let column = |x: usize| self.pixels[x..].iter().step_by(self.width).copied();
        Self {
            width: self.height(),
            pixels: (0..self.width).flat_map(column).collect(),
        }
    }

    /// Of the nearest pixel.
    fn near(&self, x: f32, y: f32) -> [f32; 3] {
        let index = |place: f32, length: usize| ((place + 0.5) as usize).min(length - 1);
        self.pixels[index(y, self.height()) * self.width + index(x, self.width)]
    }
}

/// The opening in a picture of its whole width, as it would look from the front.
pub fn levelled(picture: &RgbaImage, slant: Slant) -> RgbaImage {
    let [top, bottom] = slant.rows;
    RgbaImage::from_fn(picture.width(), ((bottom - top) as u32).max(1), |x, y| {
        let [_, y] = slant.tilt([x as f32, top + y as f32]);
        picture[(x, ((y + 0.5) as u32).min(picture.height() - 1))]
    })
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
    const ABOVE_LOGS: f32 = 0.98;
    /// A flame's foot is too dim for a core, and takes this part of the height.
    const DIM_FOOT: f32 = 0.02;
    /// The bed is within these parts of the height, so that there is room for a fire over it.
    const LOG_LEVELS: [f32; 2] = [0.68, 0.88];
    /// Unlit logs vary in lightness by this much at least, and by this many times as much as the wall behind.
    const LEAST_RELIEF: f32 = 25.0;
    const OVER_WALL: f32 = 2.0;
    /// The gaps between them are darker than this.
    const LIGHTEST_GAP: f32 = 60.0;
    let (width, height) = (opening.width() as usize, opening.height() as usize);
    let cores = lit::Flames::new(opening).cores;
    let rows = Vec::from_iter(
        (0..cores.len())
            .filter(|&at| cores[at])
            .map(|at| (at / width) as f32),
    );
    if rows.len() as f32 > LEAST_BURNING * cores.len() as f32 {
        let [highest, lowest] = LOG_LEVELS;
        let level = quantile(rows, ABOVE_LOGS) / height as f32 + DIM_FOOT;
        return Bed::Burning(level.clamp(highest, lowest));
    }
    let light = field_of(opening, lightness);
    let quantile_in = |rows: &std::ops::Range<usize>, part: f32| {
        let places = rows
            .clone()
            .flat_map(|y| (width / 4..width * 3 / 4).map(move |x| (x, y)));
        quantile(places.map(|(x, y)| light.at(x, y)), part)
    };
    let relief = |rows| quantile_in(rows, 0.9) - quantile_in(rows, 0.1);
    let (wall, floor) = (height / 4..height / 2, height * 2 / 3..height * 9 / 10);
    let has_logs = relief(&floor) > LEAST_RELIEF.max(OVER_WALL * relief(&wall))
        && quantile_in(&floor, 0.1) < LIGHTEST_GAP;
    if has_logs { Bed::Logs } else { Bed::Bare }
}
