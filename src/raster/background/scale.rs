//! The background's pixels at the canvas's size.

use image::RgbaImage;
use image::imageops::{self, FilterType};
use rayon::prelude::*;
use resvg::usvg;
use tiny_skia::{Pixmap, PixmapMut, Transform};

use super::{BackgroundKind, Content, Picture, light, markup_of};
use crate::common::color::Rgb;
use crate::error::{Error, Result};
use crate::limits;
use crate::raster::layer::Layer;
use crate::raster::{Crop, Pixel, blank, over, pixels_mut, premultiply};
use crate::scene::{Camera, Prop, Rect, SceneSpec};
use crate::settings::Settings;

/// A fixed number, because pixels must not depend on the number of threads.
const STRIPS: u32 = 4;
pub const CENTRE: [f32; 2] = [0.5; 2];
/// The colour of the fire's light, as a place on its ramp from white-hot to dark.
const FIRELIGHT: f32 = 0.64;
const MOST_SCALED_PIXELS: u64 = 2 * limits::BACKGROUND_PIXELS;

/// What a background's pixels depend on.
#[derive(Clone, Debug, PartialEq)]
pub struct BackgroundSpec {
    pub size: (u32, u32),
    /// Above 1, only that much coarser detail of a picture is kept.
    pub softness: f32,
    pub props: Vec<Prop>,
    /// Which part of a picture is kept: 0 for its left or top end, and 1 for the other.
    pub anchor: [f32; 2],
    /// The opening that the fire lights, with the light's colour, and the band behind a title.
    pub lit: Option<(Rect, Rgb)>,
    pub shaded: Option<Rect>,
    /// What goes under a see-through background, in formats without alpha.
    pub matte: Option<Pixel>,
}

impl BackgroundSpec {
    pub fn new(settings: &Settings, scene: &SceneSpec) -> Self {
        let is_users_picture = settings.picture.background.is_users_picture();
        Self {
            size: scene.pixel_size(),
            softness: if is_users_picture {
                settings.reduction.softness()
            } else {
                1.0
            },
            props: scene.stage.props.clone(),
            anchor: scene.stage.hearth.map_or(CENTRE, |hearth| hearth.anchor),
            lit: scene
                .stage
                .hearth
                .map(|hearth| (hearth.rect, scene.flame().at(FIRELIGHT))),
            shaded: scene.stage.sign.filter(|_| is_users_picture),
            matte: (!settings.destination.has_alpha()).then(|| scene.inks.ground.opaque()),
        }
    }
}

pub struct ScaledBackground {
    pub kind: BackgroundKind,
    pub spec: BackgroundSpec,
    /// One for a still background.
    frames: Vec<Pixmap>,
    /// The second at which each frame ends.
    ends: Vec<f64>,
    /// What stands in front of the flames.
    pub front: Layer,
}

impl ScaledBackground {
    pub(super) fn new(content: &Content, spec: BackgroundSpec) -> Result<Self> {
        let size = spec.size;
        let mut ends = vec![1.0];
        let mut frames = match content {
            Content::Flat(color) => {
                let mut canvas = blank(size);
                pixels_mut(&mut canvas).fill(premultiply(*color));
                vec![canvas]
            }
            Content::Drawing(tree) => vec![drawn(tree, size, spec.anchor)],
            Content::Pictures(pictures) => {
                check_total(pictures.len(), size)?;
                ends = running_times(pictures);
                let scale = |picture: &Picture| cover(&picture.premultiplied, &spec);
                pictures.par_iter().map(scale).collect()
            }
        };
        let behind = || {
            frames.par_iter_mut().for_each(|frame| {
                if let Some((opening, color)) = spec.lit {
                    light::light(frame, opening, color);
                }
                if let Some(band) = spec.shaded {
                    light::shade(frame, band);
                }
                draw_props(&spec.props, false, frame);
            })
        };
        let in_front = || {
            if !spec.props.iter().any(|prop| prop.drawing.is_in_front()) {
                return Layer::default();
            }
            let mut layer = blank(size);
            draw_props(&spec.props, true, &mut layer);
            Layer::new(&layer)
        };
        let ((), front) = rayon::join(behind, in_front);
        if let Some(matte) = spec.matte {
            for frame in &mut frames {
                put_over(frame, matte);
            }
        }
        Ok(Self {
            kind: content.kind(),
            spec,
            frames,
            ends,
            front,
        })
    }

    pub fn len(&self) -> usize {
        self.frames.len()
    }

    /// Which frame shows at a second of a clip. A clip that is long enough gets whole turns, so
    /// that its loop has no seam.
    pub fn frame_at(&self, mut second: f64, clip_length: f64) -> usize {
        /// Keeps a tick that falls on a frame's end from rounding into that frame.
        const NUDGE: f64 = 1e-6;
        let length = self.ends[self.len() - 1];
        let turns = (clip_length / length).round();
        if turns >= 1.0 {
            second = second * turns * length / clip_length;
        }
        let within_turn = (second + NUDGE) % length;
        let frame = self.ends.partition_point(|&end| end <= within_turn);
        frame.min(self.len() - 1)
    }

    pub fn behind(&self, frame: usize) -> &Pixmap {
        &self.frames[frame]
    }

    /// The canvas with nothing drawn on it.
    pub fn bare(&self, frame: usize) -> Pixmap {
        let mut canvas = self.behind(frame).clone();
        self.front.lay_on(&mut canvas, &Crop::whole(self.spec.size));
        canvas
    }
}

fn check_total(frames: usize, (width, height): (u32, u32)) -> Result<()> {
    if frames as u64 * u64::from(width) * u64::from(height) <= MOST_SCALED_PIXELS {
        return Ok(());
    }
    let limit = MOST_SCALED_PIXELS / 1_000_000;
    Err(Error::Limit(format!(
        "the background's {frames} frames pass the limit of {limit} megapixels at this size; \
         use a shorter one or a smaller --size"
    )))
}

fn running_times(pictures: &[Picture]) -> Vec<f64> {
    let mut elapsed = 0.0;
    let end_of = |picture: &Picture| {
        elapsed += picture.seconds;
        elapsed
    };
    pictures.iter().map(end_of).collect()
}

fn put_over(canvas: &mut Pixmap, under: Pixel) {
    for pixel in pixels_mut(canvas) {
        *pixel = over(*pixel, under);
    }
}

/// A canvas filled with the drawing.
pub fn drawn(tree: &usvg::Tree, size @ (width, height): (u32, u32), anchor: [f32; 2]) -> Pixmap {
    let drawing = tree.size();
    let scale = (width as f32 / drawing.width()).max(height as f32 / drawing.height());
    let camera = Camera {
        scale,
        stretch: 1.0,
        x: (width as f32 - drawing.width() * scale) * anchor[0],
        y: (height as f32 - drawing.height() * scale) * anchor[1],
    };
    let mut canvas = blank(size);
    draw(tree, camera, &mut canvas);
    canvas
}

fn draw_props(props: &[Prop], in_front: bool, canvas: &mut Pixmap) {
    for prop in props
        .iter()
        .filter(|prop| prop.drawing.is_in_front() == in_front)
    {
        let (options, resolvers) = (usvg::Options::default(), usvg::Resolvers::default());
        let tree = usvg::Tree::from_str(markup_of(prop.drawing), &options, &resolvers);
        draw(
            &tree.expect("our own drawings are valid"),
            prop.camera,
            canvas,
        );
    }
}

fn draw(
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

/// Crops the picture to the canvas's shape, and scales it.
fn cover(
    picture: &RgbaImage,
    &BackgroundSpec {
        size,
        softness,
        anchor,
        ..
    }: &BackgroundSpec,
) -> Pixmap {
    let (width, height) = size;
    let across = f64::from(picture.width()) / f64::from(width);
    let down = f64::from(picture.height()) / f64::from(height);
    let in_picture = |side: u32| (f64::from(side) * across.min(down)).round() as u32;
    let kept_width = in_picture(width).clamp(1, picture.width());
    let kept_height = in_picture(height).clamp(1, picture.height());
    let left = ((picture.width() - kept_width) as f32 * anchor[0]) as u32;
    let top = ((picture.height() - kept_height) as f32 * anchor[1]) as u32;
    let cropped = imageops::crop_imm(picture, left, top, kept_width, kept_height);
    let scaled = if softness > 1.0 {
        let coarser = |side: u32| (side as f32 / softness).ceil() as u32;
        let coarse_width = coarser(width).min(kept_width);
        let coarse_height = coarser(height).min(kept_height);
        let coarse = imageops::thumbnail(&*cropped, coarse_width, coarse_height);
        &imageops::resize(&coarse, width, height, FilterType::Triangle)
    } else if picture.dimensions() == size {
        picture
    } else {
        &imageops::resize(&*cropped, width, height, FilterType::Triangle)
    };
    let mut canvas = blank(size);
    for (target, &image::Rgba([r, g, b, a])) in
        pixels_mut(&mut canvas).iter_mut().zip(scaled.pixels())
    {
        // Filtering can leave a channel above its alpha, which premultiplied pixels may not be.
        *target = [r.min(a), g.min(a), b.min(a), a];
    }
    canvas
}
