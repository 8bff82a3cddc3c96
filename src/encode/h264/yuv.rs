//! Opaque pixels as BT.709 in limited range, with a colour sample for each square of four.

use rusty_h264_common::YuvFrame;
use tiny_skia::Pixmap;

use crate::raster::{Pixel, pixels};

/// The weights of red, green and blue, in units of 2 to the power of minus `SHIFT`.
const SHIFT: u32 = 16;
const LUMA: [i32; 3] = [11_966, 40_254, 4_064];
const BLUE_DIFFERENCE: [i32; 3] = [-6_596, -22_189, 28_785];
const RED_DIFFERENCE: [i32; 3] = [28_785, -26_145, -2_640];
const BLACK: i32 = 16;
const GREY: i32 = 128;

/// `color` is the sum of two to the power of `doublings` pixels.
fn component(color: [i32; 3], weights: [i32; 3], doublings: u32, offset: i32) -> u8 {
    let shift = SHIFT + doublings;
    let sum = color[0] * weights[0] + color[1] * weights[1] + color[2] * weights[2];
    (((sum + (1 << (shift - 1))) >> shift) + offset) as u8
}

fn rgb([r, g, b, _]: Pixel) -> [i32; 3] {
    [r, g, b].map(i32::from)
}

/// An odd side repeats its last pixels.
pub fn convert(canvas: &Pixmap) -> YuvFrame {
    let rows: Vec<&[Pixel]> = pixels(canvas).chunks(canvas.width() as usize).collect();
    let width = canvas.width().next_multiple_of(2) as usize;
    let height = rows.len().next_multiple_of(2);
    let mut frame = YuvFrame {
        width,
        height,
        y: Vec::with_capacity(width * height),
        u: Vec::with_capacity(width * height / 4),
        v: Vec::with_capacity(width * height / 4),
    };
    for pair in rows.chunks(2) {
        let [upper, lower] = [pair[0], pair[pair.len() - 1]];
        for row in [upper, lower] {
            let luma = |&pixel: &Pixel| component(rgb(pixel), LUMA, 0, BLACK);
            frame.y.extend(row.iter().map(luma));
            frame
                .y
                .extend(row.last().filter(|_| row.len() < width).map(luma));
        }
        for column in (0..width).step_by(2) {
            let columns = [column, (column + 1).min(upper.len() - 1)];
            let mut sum = [0; 3];
            for pixel in columns.into_iter().flat_map(|at| [upper[at], lower[at]]) {
                let color = rgb(pixel);
                sum = std::array::from_fn(|channel| sum[channel] + color[channel]);
            }
            frame.u.push(component(sum, BLUE_DIFFERENCE, 2, GREY));
            frame.v.push(component(sum, RED_DIFFERENCE, 2, GREY));
        }
    }
    frame
}
