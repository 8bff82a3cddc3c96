//! The background's pixels at the canvas's size.

use std::sync::Arc;

use rayon::prelude::*;
use resvg::usvg;
use tiny_skia::{Pixmap, PixmapPaint, Transform};

use super::light::{self, each_pixel, whole};
use super::resample::{covering, draw};
use super::{BackgroundKind, Content, Picture, firebox, markup_of};
use crate::common::stable_hash::stable_hash;
use crate::error::{Error, Result};
use crate::limits;
use crate::raster::layer::Layer;
use crate::raster::{Pixel, Region, blank, over, pixels_mut};
use crate::scene::{Hearth, Prop, Ramp, Rect, SceneSpec};
use crate::settings::{Destination, Format, Settings};

/// In a video the firelight wanders among these strengths, with one step in this many seconds, and there and back in this many steps.
const FLICKER: [f32; 5] = [0.84, 0.92, 1.0, 1.08, 1.16];
const FLICKER_SECONDS: f64 = 0.1;
const FLICKER_STEPS: usize = 40;
const MOST_SCALED_PIXELS: u64 = 2 * limits::BACKGROUND_PIXELS;

/// What a background's pixels depend on.
#[derive(Clone, Debug, PartialEq)]
pub struct BackgroundSpec {
    pub size: (u32, u32),
    /// Above 1, only that much coarser detail of a picture is kept.
    pub softness: f32,
    pub props: Vec<Prop>,
    /// The fire's place in the user's picture, and its colours.
    pub lit: Option<(Hearth, Ramp)>,
    /// The format can afford light that changes all over the picture.
    pub flickers: bool,
    pub logo: Option<Rect>,
    /// The band behind a title.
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
            lit: scene.stage.hearth.map(|hearth| (hearth, scene.flame())),
            flickers: matches!(
                settings.destination,
                Destination::Clip(Format::Mp4 | Format::Webm)
            ),
            logo: scene.stage.logo,
            shaded: scene
                .stage
                .sign
                .filter(|_| is_users_picture && scene.stage.frame.is_none()),
            matte: (!settings.destination.has_alpha()).then(|| scene.inks.ground.opaque()),
        }
    }
}

pub struct ScaledBackground {
    pub kind: BackgroundKind,
    pub spec: BackgroundSpec,
    /// One for a still background.
    frames: Vec<Arc<Pixmap>>,
    /// The frames in the order of play, each with the second at which it ends.
    schedule: Vec<(usize, f64)>,
    /// What stands in front of the flames, and in front of everything.
    pub front: Layer,
    pub logo: Layer,
}

impl ScaledBackground {
    pub(super) fn new(
        content: &Content,
        logo: Option<&Content>,
        spec: BackgroundSpec,
    ) -> Result<Self> {
        let size = spec.size;
        let mut schedule = match content {
            Content::Pictures(pictures) => running_times(pictures),
            Content::Flat(_) | Content::Drawing(_) => vec![(0, 1.0)],
        };
        check_total(schedule.len(), size)?;
        let behind = || {
            let frames = (0..schedule.len()).into_par_iter();
            Vec::from_par_iter(frames.map(|frame| placed_frame(content, frame, &spec)))
        };
        let in_front = || {
            let has_props = spec.props.iter().any(|prop| prop.drawing.is_in_front());
            has_props.then(|| {
                let mut layer = blank(size);
                draw_props(&spec.props, true, &mut layer);
                layer
            })
        };
        let (mut frames, mut front) = rayon::join(behind, in_front);
        if let Some((hearth, colors)) = &spec.lit {
            let prepare = |frame: &mut Pixmap| firebox::prepare(frame, hearth, *colors);
            let in_front = frames
                .par_iter_mut()
                .map(prepare)
                .reduce_with(|first, _| first);
            let mut strengths = vec![1.0; frames.len()];
            if let ([only], true) = (&frames[..], spec.flickers) {
                (frames, strengths, schedule) =
                    (vec![only.clone(); FLICKER.len()], FLICKER.into(), flicker());
            }
            for (frame, strength) in frames.iter_mut().zip(strengths) {
                light::light(frame, hearth, *colors, strength);
            }
            front = in_front
                .map(|in_front| firebox::front_of(&frames[frames.len() / 2], hearth, &in_front));
        }
        for frame in &mut frames {
            if let Some(band) = spec.shaded {
                light::shade(frame, band);
            }
            if let Some(matte) = spec.matte {
                put_over(frame, matte);
            }
        }
        let logo = logo
            .zip(spec.logo)
            .map(|(logo, corner)| logo.placed(0, corner, size, 1.0));
        Ok(Self {
            kind: content.kind(),
            spec,
            frames: frames.into_iter().map(Arc::new).collect(),
            schedule,
            front: front.as_ref().map(Layer::new).unwrap_or_default(),
            logo: logo.as_ref().map(Layer::new).unwrap_or_default(),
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
        let length = self.schedule.last().map_or(1.0, |&(_, end)| end);
        let turns = (clip_length / length).round();
        if turns >= 1.0 {
            second = second * turns * length / clip_length;
        }
        let within_turn = (second + NUDGE) % length;
        let next = self.schedule.iter().find(|&&(_, end)| end > within_turn);
        next.map_or(0, |&(frame, _)| frame)
    }

    pub fn behind(&self, frame: usize) -> &Pixmap {
        &self.frames[frame]
    }

    /// The canvas with nothing drawn on it.
    pub fn bare(&self, frame: usize) -> Arc<Pixmap> {
        let mut canvas = Arc::clone(&self.frames[frame]);
        for layer in [&self.front, &self.logo] {
            if !layer.is_empty() {
                layer.lay_on(Arc::make_mut(&mut canvas), &Region::whole(self.spec.size));
            }
        }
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

fn running_times(pictures: &[Picture]) -> Vec<(usize, f64)> {
    let mut elapsed = 0.0;
    let end_of = |picture: &Picture| {
        elapsed += picture.seconds;
        elapsed
    };
    pictures.iter().map(end_of).enumerate().collect()
}

/// A random walk among the strengths of light. It returns the way that it came, so that it loops.
fn flicker() -> Vec<(usize, f64)> {
    let wander = |(step, level): &(u8, usize)| {
        let next = (level + stable_hash(&[*step]) as usize % 3).clamp(1, FLICKER.len()) - 1;
        Some((step + 1, next))
    };
    let walk = Vec::from_iter(
        std::iter::successors(Some((0, FLICKER.len() / 2)), wander).take(FLICKER_STEPS / 2),
    );
    let levels = walk
        .iter()
        .chain(walk.iter().rev())
        .map(|&(_, level)| level);
    levels
        .zip((1..).map(|step| f64::from(step) * FLICKER_SECONDS))
        .collect()
}

/// One frame with its props.
fn placed_frame(content: &Content, frame: usize, spec: &BackgroundSpec) -> Pixmap {
    /// Beside a picture that leaves room, the same is shown this much softer, and with this much of its light.
    const BLUR_PARTS: f32 = 12.0;
    const DUSK: f32 = 0.3;
    let filling = covering(content.size().unwrap_or([1.0; 2]), spec.size);
    let view = spec
        .lit
        .and_then(|(hearth, _)| hearth.view)
        .unwrap_or(filling);
    let mut canvas = content.placed(frame, view, spec.size, spec.softness);
    let all = whole(&canvas);
    if view.within(all) != all {
        let mut wings = content.placed(frame, filling, spec.size, all.width as f32 / BLUR_PARTS);
        each_pixel(&mut wings, all, |_, pixel| {
            pixel.map(|channel| channel * DUSK)
        });
        wings.draw_pixmap(
            0,
            0,
            canvas.as_ref(),
            &PixmapPaint::default(),
            Transform::identity(),
            None,
        );
        canvas = wings;
    }
    draw_props(&spec.props, false, &mut canvas);
    canvas
}

fn put_over(canvas: &mut Pixmap, under: Pixel) {
    for pixel in pixels_mut(canvas) {
        *pixel = over(*pixel, under);
    }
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
