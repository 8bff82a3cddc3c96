//! The background's pixels at the canvas's size.

use std::sync::{Arc, Mutex, PoisonError};

use image::RgbaImage;
use image::imageops::{self, FilterType};
use rayon::prelude::*;
use resvg::usvg;
use tiny_skia::{Pixmap, PixmapMut, Transform};

use super::background::Scenery;
use super::{Pixel, blank, over, pixels, pixels_mut, premultiply};
use crate::error::{Error, Result};
use crate::limits;
use crate::options::Background;
use crate::scene::fireplace_camera;
use crate::scene::typeface::Typeface;

/// A fixed number, because pixels must not depend on the number of threads.
const STRIPS: u32 = 4;

/// What a backdrop's pixels depend on: size, softness and matte.
type BackdropKey = ((u32, u32), f32, Option<Pixel>);

/// The background, and its latest backdrop: fitting and live play ask for the same one many times in a row.
pub struct Setting {
    pub scenery: Scenery,
    latest: Mutex<Option<(BackdropKey, Arc<Backdrop>)>>,
}

impl Setting {
    pub fn open(
        background: &Background,
        typeface: &Typeface,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        Ok(Self {
            scenery: Scenery::open(background, typeface, warnings)?,
            latest: Mutex::default(),
        })
    }

    pub fn backdrop(
        &self,
        size: (u32, u32),
        softness: f32,
        matte: Option<Pixel>,
    ) -> Result<Arc<Backdrop>> {
        let key = (size, softness, matte);
        let latest = || self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let cached = latest().take().filter(|(cached, _)| *cached == key);
        let backdrop = match cached {
            Some((_, backdrop)) => backdrop,
            None => Arc::new(Backdrop::new(&self.scenery, size, softness, matte)?),
        };
        *latest() = Some((key, Arc::clone(&backdrop)));
        Ok(backdrop)
    }
}

pub struct Backdrop {
    /// One for a still background, each with the second at which it ends.
    frames: Vec<(Pixmap, f64)>,
    /// The pixels in front of the flames, by their index.
    front: Vec<(u32, Pixel)>,
}

impl Backdrop {
    /// `softness` above 1 keeps only that much coarser detail of a picture. `matte` goes under what is see-through.
    fn new(
        scenery: &Scenery,
        size: (u32, u32),
        softness: f32,
        matte: Option<Pixel>,
    ) -> Result<Self> {
        let mut front = Vec::new();
        let mut frames = match scenery {
            Scenery::Flat(color) => {
                let mut canvas = blank(size);
                pixels_mut(&mut canvas).fill(premultiply(*color));
                vec![(canvas, 1.0)]
            }
            Scenery::Fireplace { room, grate } => {
                let [scale, x, y] = fireplace_camera(size);
                let camera = Transform::from_row(scale, 0.0, 0.0, scale, x, y);
                let (mut room, grate) =
                    rayon::join(|| draw(room, size, camera), || draw(grate, size, camera));
                pixels_mut(&mut room)
                    .iter_mut()
                    .for_each(|pixel| *pixel = over(*pixel, [0, 0, 0, 255]));
                front = (0..)
                    .zip(pixels(&grate).iter().copied())
                    .filter(|(_, pixel)| pixel[3] > 0)
                    .collect();
                vec![(room, 1.0)]
            }
            Scenery::Drawing(tree) => {
                let (width, height) = (tree.size().width(), tree.size().height());
                let scale = (size.0 as f32 / width).max(size.1 as f32 / height);
                let (x, y) = (
                    (size.0 as f32 - width * scale) / 2.0,
                    (size.1 as f32 - height * scale) / 2.0,
                );
                vec![(
                    draw(
                        tree,
                        size,
                        Transform::from_row(scale, 0.0, 0.0, scale, x, y),
                    ),
                    1.0,
                )]
            }
            Scenery::Pictures(pictures) => {
                if pictures.len() as u64 * u64::from(size.0) * u64::from(size.1)
                    > 2 * limits::BACKGROUND_PIXELS
                {
                    let (frames, limit) =
                        (pictures.len(), 2 * limits::BACKGROUND_PIXELS / 1_000_000);
                    return Err(Error::Limit(format!(
                        "the background's {frames} frames pass the limit of {limit} megapixels at this size; use a shorter one or a smaller --size"
                    )));
                }
                pictures
                    .par_iter()
                    .map(|(picture, seconds)| (cover(picture, size, softness), *seconds))
                    .collect()
            }
        };
        let mut elapsed = 0.0;
        for (frame, seconds) in &mut frames {
            elapsed += *seconds;
            *seconds = elapsed;
            if let Some(matte) = matte {
                pixels_mut(frame)
                    .iter_mut()
                    .for_each(|pixel| *pixel = over(*pixel, matte));
            }
        }
        Ok(Self { frames, front })
    }

    pub fn len(&self) -> usize {
        self.frames.len()
    }

    /// Which frame shows at a second of a clip. A clip that is long enough gets whole turns, so that its loop has no seam.
    pub fn frame_at(&self, second: f64, clip_length: f64) -> usize {
        let length = self.frames[self.len() - 1].1;
        let turns = (clip_length / length).round();
        let second = if turns >= 1.0 {
            second * turns * length / clip_length
        } else {
            second
        };
        self.frames
            .partition_point(|frame| frame.1 <= (second + 1e-6) % length)
            .min(self.len() - 1)
    }

    pub fn behind(&self, frame: usize) -> &Pixmap {
        &self.frames[frame].0
    }

    pub fn draw_front(&self, canvas: &mut Pixmap) {
        let pixels = pixels_mut(canvas);
        self.front
            .iter()
            .for_each(|&(at, pixel)| pixels[at as usize] = over(pixel, pixels[at as usize]));
    }

    pub fn has_front(&self) -> bool {
        !self.front.is_empty()
    }

    /// The canvas with nothing drawn on it.
    pub fn bare(&self, frame: usize) -> Pixmap {
        let mut canvas = self.behind(frame).clone();
        self.draw_front(&mut canvas);
        canvas
    }
}

fn draw(tree: &usvg::Tree, size: (u32, u32), camera: Transform) -> Pixmap {
    let mut canvas = blank(size);
    // A filter reads its surroundings, which a strip does not have.
    let rows = if tree.filters().is_empty() {
        size.1.div_ceil(STRIPS)
    } else {
        size.1
    };
    canvas
        .data_mut()
        .par_chunks_mut((rows * size.0 * 4) as usize)
        .enumerate()
        .for_each(|(index, bytes)| {
            let height = bytes.len() as u32 / 4 / size.0;
            if let Some(mut strip) = PixmapMut::from_bytes(bytes, size.0, height) {
                resvg::render(
                    tree,
                    camera.post_translate(0.0, -((index as u32 * rows) as f32)),
                    &mut strip,
                );
            }
        });
    canvas
}

/// Crops the picture's middle to the canvas's shape, and scales it.
fn cover(picture: &RgbaImage, size: (u32, u32), softness: f32) -> Pixmap {
    let scale = (f64::from(picture.width()) / f64::from(size.0))
        .min(f64::from(picture.height()) / f64::from(size.1));
    let side = |canvas: u32, most: u32| ((f64::from(canvas) * scale).round() as u32).clamp(1, most);
    let (width, height) = (
        side(size.0, picture.width()),
        side(size.1, picture.height()),
    );
    let cropped = || {
        imageops::crop_imm(
            picture,
            (picture.width() - width) / 2,
            (picture.height() - height) / 2,
            width,
            height,
        )
    };
    let scaled = match softness > 1.0 {
        false if picture.dimensions() == size => picture.clone(),
        false => imageops::resize(&*cropped(), size.0, size.1, FilterType::Triangle),
        true => {
            let coarser = |side: u32| (side as f32 / softness).ceil() as u32;
            let coarse = imageops::thumbnail(
                &*cropped(),
                coarser(size.0).min(width),
                coarser(size.1).min(height),
            );
            imageops::resize(&coarse, size.0, size.1, FilterType::Triangle)
        }
    };
    let mut canvas = blank(size);
    for (target, &image::Rgba([r, g, b, a])) in
        pixels_mut(&mut canvas).iter_mut().zip(scaled.pixels())
    {
        *target = [r.min(a), g.min(a), b.min(a), a];
    }
    canvas
}
