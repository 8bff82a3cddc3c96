//! Draws a part of a picture or a drawing at any size.

use image::RgbaImage;
use image::imageops::{self, FilterType};
use rayon::prelude::*;
use resvg::usvg;
use tiny_skia::{Pixmap, PixmapMut, Transform};

use super::Content;
use super::light::whole;
use crate::raster::{Pixel, blank, pixels_mut};
use crate::scene::{Camera, Rect};

/// A fixed number, because pixels must not depend on the number of threads.
const STRIPS: u32 = 4;

/// Where a picture of this size lies when it is centred on a canvas, and fills it.
pub fn covering([width, height]: [f32; 2], size: (u32, u32)) -> Rect {
    let (across, down) = (size.0 as f32, size.1 as f32);
    let scale = (across / width).max(down / height);
    let [width, height] = [width, height].map(|side| (side * scale).round() as i32);
    Rect::new(
        (size.0 as i32 - width) / 2,
        (size.1 as i32 - height) / 2,
        width,
        height,
    )
}

impl Content {
    /// A canvas on which one frame lies at `view`. Above a `softness` of 1, only that much coarser detail is kept.
    pub(super) fn placed(
        &self,
        frame: usize,
        view: Rect,
        size: (u32, u32),
        softness: f32,
    ) -> Pixmap {
        let mut canvas = blank(size);
        match self {
            Self::Flat(color) => pixels_mut(&mut canvas).fill(crate::raster::premultiply(*color)),
            Self::Drawing(tree) => {
                let scale = view.width as f32 / tree.size().width();
                let camera = Camera {
                    scale,
                    stretch: view.height as f32 / tree.size().height() / scale,
                    x: view.x as f32,
                    y: view.y as f32,
                };
                draw(tree, camera, &mut canvas);
            }
            Self::Pictures(pictures) => {
                place(&pictures[frame].premultiplied, view, softness, &mut canvas)
            }
        }
        canvas
    }

    /// A part of the first frame, given in fractions, with at most `side` pixels on its longer side.
    pub(super) fn thumbnail(&self, [x, y, across, down]: [f32; 4], side: u32) -> Option<RgbaImage> {
        let [width, height] = self.size()?;
        let scale = (side as f32 / (across * width).max(down * height)).min(1.0);
        let [width, height] = [width * scale, height * scale];
        let pixels = |length: f32| length.round().max(1.0);
        let view = Rect::new(
            -(x * width) as i32,
            -(y * height) as i32,
            pixels(width) as i32,
            pixels(height) as i32,
        );
        let size = (pixels(across * width) as u32, pixels(down * height) as u32);
        RgbaImage::from_raw(size.0, size.1, self.placed(0, view, size, 1.0).take())
    }
}

pub fn draw(
    tree: &usvg::Tree,
    Camera {
        scale,
        stretch,
        x,
        y,
    }: Camera,
    canvas: &mut Pixmap,
) {
    let (width, height) = (canvas.width(), canvas.height());
    let placed = Transform::from_row(scale, 0.0, 0.0, scale * stretch, x, y);
    // A filter reads its surroundings, which a strip does not have.
    let strips = if tree.filters().is_empty() { STRIPS } else { 1 };
    let strip_rows = height.div_ceil(strips) as usize;
    let row_bytes = width as usize * size_of::<Pixel>();
    let strips = canvas.data_mut().par_chunks_mut(strip_rows * row_bytes);
    strips.enumerate().for_each(|(index, bytes)| {
        let rows = (bytes.len() / row_bytes) as u32;
        let top = (index * strip_rows) as f32;
        if let Some(mut strip) = PixmapMut::from_bytes(bytes, width, rows) {
            resvg::render(tree, placed.post_translate(0.0, -top), &mut strip);
        }
    });
}

fn place(picture: &RgbaImage, view: Rect, softness: f32, canvas: &mut Pixmap) {
    let shown = view.within(whole(canvas));
    if shown.width == 0 || shown.height == 0 {
        return;
    }
    let in_picture = |start: i32, length: i32, of_view: i32, side: u32| {
        let scaled =
            |pixels: i32| (f64::from(pixels) * f64::from(side) / f64::from(of_view)).round() as u32;
        let start = scaled(start).min(side - 1);
        (start, scaled(length).clamp(1, side - start))
    };
    let (left, width) = in_picture(shown.x - view.x, shown.width, view.width, picture.width());
    let (top, height) = in_picture(
        shown.y - view.y,
        shown.height,
        view.height,
        picture.height(),
    );
    let size = (shown.width as u32, shown.height as u32);
    // A filter's cost grows with the pixels that it reads, so whole blocks of them are averaged first.
    let block = ((width as f32 / size.0 as f32 * softness) as u32).clamp(1, width.min(height));
    let mut scaled = averaged(picture, [left, top, width, height], block);
    if scaled.dimensions() != size {
        // An enlarged photograph would look blurred beside the graph. Keeping it crisp costs little for so few pixels.
        scaled = match block == 1 && width < size.0 {
            true => imageops::resize(&sharpened(scaled), size.0, size.1, FilterType::CatmullRom),
            false => imageops::resize(&scaled, size.0, size.1, FilterType::Triangle),
        };
    }
    let canvas_width = canvas.width() as usize;
    let rows = pixels_mut(canvas)
        .chunks_mut(canvas_width)
        .skip(shown.y as usize);
    for (row, scaled) in rows.zip(scaled.rows()) {
        for (target, &image::Rgba([r, g, b, a])) in row[shown.x as usize..].iter_mut().zip(scaled) {
            // Filtering can leave a channel above its alpha, which premultiplied pixels may not be.
            *target = [r.min(a), g.min(a), b.min(a), a];
        }
    }
}

/// An unsharp mask: each pixel moves away from the mean of its four neighbours.
fn sharpened(picture: RgbaImage) -> RgbaImage {
    const STRENGTH: f32 = 0.55;
    let (width, height) = picture.dimensions();
    RgbaImage::from_fn(width, height, |x, y| {
        let [left, above] = [x, y].map(|place| place.saturating_sub(1));
        let (right, below) = ((x + 1).min(width - 1), (y + 1).min(height - 1));
        let around = [(left, y), (right, y), (x, above), (x, below)].map(|place| picture[place]);
        image::Rgba(std::array::from_fn(|channel| {
            let own = f32::from(picture[(x, y)][channel]);
            let sum: f32 = around.iter().map(|pixel| f32::from(pixel[channel])).sum();
            (own + STRENGTH * (own - sum / around.len() as f32) + 0.5) as u8
        }))
    })
}

/// A part of the picture, with a pixel for each square of `block` by `block`.
fn averaged(picture: &RgbaImage, part: [u32; 4], block: u32) -> RgbaImage {
    let [left, top, width, height] = part.map(|length| length as usize);
    let (source, block): (&[Pixel], _) = (bytemuck::cast_slice(picture), block as usize);
    let mut small = RgbaImage::new((width / block) as u32, (height / block) as u32);
    let row_of = |y: usize| &source[(top + y) * picture.width() as usize + left..][..width];
    let fill_row = |(y, row): (usize, &mut [Pixel])| {
        if block == 1 {
            return row.copy_from_slice(row_of(y));
        }
        let mut columns = vec![[0_u32; 4]; width];
        for y in y * block..(y + 1) * block {
            let channels = columns
                .as_flattened_mut()
                .iter_mut()
                .zip(row_of(y).as_flattened());
            channels.for_each(|(sum, &channel)| *sum += u32::from(channel));
        }
        let count = (block * block) as u64;
        for (pixel, columns) in row.iter_mut().zip(columns.chunks(block)) {
            let sum = |channel: usize| {
                columns
                    .iter()
                    .map(|sums| u64::from(sums[channel]))
                    .sum::<u64>()
            };
            *pixel = std::array::from_fn(|channel| ((sum(channel) + count / 2) / count) as u8);
        }
    };
    let pixels: &mut [Pixel] = bytemuck::cast_slice_mut(&mut small);
    pixels
        .par_chunks_mut(width / block)
        .enumerate()
        .for_each(fill_row);
    small
}
