//! Opaque pixels as BT.709 in limited range, with a colour sample for each square of four.

use bytemuck::cast;
use tiny_skia::Pixmap;
use wide::{i16x8, i32x4, u8x16, u32x4};

use crate::raster::{Animation, Crop, Followers, Pixel, pixels};

/// The weights of red, green and blue, in units of 2 to the power of minus `SHIFT`.
const SHIFT: u32 = 15;
const LUMA: [i16; 3] = [5_983, 20_127, 2_032];
const BLUE_DIFFERENCE: [i16; 3] = [-3_298, -11_094, 14_392];
const RED_DIFFERENCE: [i16; 3] = [14_392, -13_072, -1_320];
const BLACK: i32 = 16;
const GREY: i32 = 128;
/// This many pixels of a row are converted at once.
const BLOCK: usize = 16;

#[derive(Clone)]
pub struct Planes {
    pub luma: Vec<u8>,
    pub blue: Vec<u8>,
    pub red: Vec<u8>,
}

/// Four colours. Each lane has two channels of 16 bits, so that a few colours can be added up.
#[derive(Clone, Copy)]
struct Colors {
    red_and_blue: u32x4,
    green_and_alpha: u32x4,
}

impl Colors {
    #[inline]
    fn of(pixels: [Pixel; 4]) -> Self {
        let packed = u32x4::from(pixels.map(u32::from_le_bytes));
        let every_other_byte = u32x4::splat(0x00ff_00ff);
        Self {
            red_and_blue: packed & every_other_byte,
            green_and_alpha: (packed >> u8::BITS) & every_other_byte,
        }
    }

    #[inline]
    fn plus(self, other: Self) -> Self {
        Self {
            red_and_blue: self.red_and_blue + other.red_and_blue,
            green_and_alpha: self.green_and_alpha + other.green_and_alpha,
        }
    }

    /// Each colour is the sum of two to the power of `doublings` pixels.
    #[inline]
    fn weigh(self, [red, green, blue]: [i16; 3], doublings: u32, offset: i32) -> i32x4 {
        let dot = |channels: u32x4, low: i16, high: i16| {
            let weights = u32x4::splat(u32::from(low as u16) | u32::from(high as u16) << u16::BITS);
            cast::<_, i16x8>(channels).dot(cast(weights))
        };
        let shift = SHIFT + doublings;
        let offset_and_half = i32x4::splat((offset << shift) + (1 << (shift - 1)));
        (dot(self.red_and_blue, red, blue) + dot(self.green_and_alpha, green, 0) + offset_and_half)
            >> shift
    }
}

#[inline]
fn to_bytes([a, b, c, d]: [i32x4; 4]) -> [u8; BLOCK] {
    let narrow = |halves: [i32x4; 2]| i16x8::from_i32x8_saturate(cast(halves));
    u8x16::narrow_i16x8(narrow([a, b]), narrow([c, d])).to_array()
}

#[inline]
fn luma(block: [Pixel; BLOCK]) -> [u8; BLOCK] {
    let [a, b, c, d]: [[Pixel; 4]; 4] = cast(block);
    let weigh = |four| Colors::of(four).weigh(LUMA, 0, BLACK);
    to_bytes([weigh(a), weigh(b), weigh(c), weigh(d)])
}

/// The blue and the red differences of two rows.
#[inline]
fn chroma(upper: [Pixel; BLOCK], lower: [Pixel; BLOCK]) -> [[u8; BLOCK / 2]; 2] {
    let pairs = |[a, b, c, d, e, f, g, h]: [Pixel; 8]| {
        Colors::of([a, c, e, g]).plus(Colors::of([b, d, f, h]))
    };
    let [upper, lower]: [[[Pixel; 8]; 2]; 2] = [cast(upper), cast(lower)];
    let left = pairs(upper[0]).plus(pairs(lower[0]));
    let right = pairs(upper[1]).plus(pairs(lower[1]));
    cast(to_bytes([
        left.weigh(BLUE_DIFFERENCE, 2, GREY),
        right.weigh(BLUE_DIFFERENCE, 2, GREY),
        left.weigh(RED_DIFFERENCE, 2, GREY),
        right.weigh(RED_DIFFERENCE, 2, GREY),
    ]))
}

/// Past the row's end, its last pixel repeats.
#[inline]
fn block_at(row: &[Pixel], start: usize) -> [Pixel; BLOCK] {
    match row[start..].first_chunk() {
        Some(&block) => block,
        None => std::array::from_fn(|at| row[(start + at).min(row.len() - 1)]),
    }
}

impl Planes {
    fn new((width, height): (u32, u32)) -> Self {
        let chroma = vec![0; (width.div_ceil(2) * height.div_ceil(2)) as usize];
        Self {
            luma: vec![0; (width * height) as usize],
            blue: chroma.clone(),
            red: chroma,
        }
    }

    /// Converts a crop, which begins at an even row and column.
    fn update(&mut self, canvas: &Pixmap, size: (u32, u32), crop: &Crop) {
        let (width, height) = (size.0 as usize, size.1 as usize);
        let (canvas_width, chroma_width) = (canvas.width() as usize, width.div_ceil(2));
        let last_row = canvas.height() as usize - 1;
        let row = |y: usize| &pixels(canvas)[y.min(last_row) * canvas_width..][..canvas_width];
        let starts = || crop.columns.clone().step_by(BLOCK);
        for y in crop.rows.start..crop.rows.end.next_multiple_of(2).min(height) {
            let (upper, lower) = (row(y), row(y + 1));
            let lumas = &mut self.luma[y * width..][..width];
            for start in starts() {
                store(luma(block_at(upper, start)), &mut lumas[start..]);
            }
            if y % 2 == 1 {
                continue;
            }
            let [blues, reds] = [&mut self.blue, &mut self.red]
                .map(|plane| &mut plane[y / 2 * chroma_width..][..chroma_width]);
            for start in starts() {
                let [blue, red] = chroma(block_at(upper, start), block_at(lower, start));
                store(blue, &mut blues[start / 2..]);
                store(red, &mut reds[start / 2..]);
            }
        }
    }
}

/// As much of the block as the row has room for.
#[inline]
fn store<const LENGTH: usize>(block: [u8; LENGTH], row: &mut [u8]) {
    match row.first_chunk_mut() {
        Some(place) => *place = block,
        None => row.copy_from_slice(&block[..row.len()]),
    }
}

/// Converts the frames of one clip, each only where it has changed.
pub struct Converter<'a> {
    animation: &'a Animation<'a>,
    size: (u32, u32),
    converted: Followers<Planes>,
}

impl<'a> Converter<'a> {
    /// `size` is the canvas's, or has its odd sides made even. Their last pixels then repeat.
    pub fn new(animation: &'a Animation<'a>, size: (u32, u32)) -> Self {
        Self {
            animation,
            size,
            converted: Followers::default(),
        }
    }

    /// The planes of a forward tick.
    pub fn frame(&self, tick: usize) -> Planes {
        let new = || Planes::new(self.size);
        self.animation
            .follow(&self.converted, tick, new, |frame, changed, planes| {
                changed
                    .crops()
                    .for_each(|crop| planes.update(frame, self.size, &crop));
                planes.clone()
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_picture_gets_the_values_that_the_standard_gives() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..60 {
            let (width, height) = (random.usize(1..50), random.usize(1..6));
            let mut canvas = Pixmap::new(width as u32, height as u32).unwrap();
            canvas
                .data_mut()
                .as_chunks_mut()
                .0
                .fill_with(|| [random.u8(..), random.u8(..), random.u8(..), 255]);
            let exact = |x: usize, y: usize| {
                let pixel = pixels(&canvas)[y.min(height - 1) * width + x.min(width - 1)];
                let [r, g, b, _] = pixel.map(|channel| f64::from(channel) / 255.0);
                let y = 0.2126 * r + 0.7152 * g + 0.0722 * b;
                [
                    16.0 + 219.0 * y,
                    128.0 + 224.0 * (b - y) / 1.8556,
                    128.0 + 224.0 * (r - y) / 1.5748,
                ]
            };
            let side = random.usize(1..=2);
            let (columns, rows) = (width.next_multiple_of(side), height.next_multiple_of(side));
            let size = (columns as u32, rows as u32);
            let mut planes = Planes::new(size);
            planes.update(&canvas, size, &Crop::whole((width as u32, height as u32)));
            assert_eq!(planes.luma.len(), columns * rows);
            for (at, &luma) in planes.luma.iter().enumerate() {
                assert!((f64::from(luma) - exact(at % columns, at / columns)[0]).abs() < 0.52);
            }
            let half = columns.div_ceil(2);
            for (component, plane) in [(1, planes.blue), (2, planes.red)] {
                assert_eq!(plane.len(), half * rows.div_ceil(2));
                for (at, value) in plane.into_iter().enumerate() {
                    let corner = |index: usize| {
                        exact(at % half * 2 + index % 2, at / half * 2 + index / 2)[component]
                    };
                    assert!(
                        (f64::from(value) - (0..4).map(corner).sum::<f64>() / 4.0).abs() < 0.52
                    );
                }
            }
        }
    }
}
