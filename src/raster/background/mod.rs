//! The user's `Background`, opened once and then scaled to each canvas.

mod light;
mod open;
mod opening;
mod scale;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use image::{RgbaImage, imageops};
use resvg::usvg;

pub use self::scale::{BackgroundSpec, ScaledBackground};
use crate::error::{Error, Result};
use crate::scene::{Drawing, Opening};
use crate::settings::{self, Hearth};

/// One of our own drawings, as an SVG file.
pub fn markup_of(drawing: Drawing) -> &'static str {
    match drawing {
        Drawing::Room => include_str!("../../../assets/fireplace.svg"),
        Drawing::Candles => include_str!("../../../assets/candles.svg"),
        Drawing::Wreath => include_str!("../../../assets/wreath.svg"),
        Drawing::Glow => include_str!("../../../assets/glow.svg"),
        Drawing::Logs => include_str!("../../../assets/logs.svg"),
        Drawing::Grate => include_str!("../../../assets/grate.svg"),
    }
}

pub struct OpenBackground {
    content: Content,
    pub warnings: Vec<String>,
    /// The fireplace that was found in it, once one has been looked for.
    found: OnceLock<Option<Opening>>,
    /// Fitting and live play ask for the same one many times in a row.
    latest: Mutex<Option<Arc<ScaledBackground>>>,
}

enum Content {
    /// Red, green, blue and alpha.
    Flat([u8; 4]),
    Drawing(Box<usvg::Tree>),
    Pictures(Vec<Picture>),
}

struct Picture {
    premultiplied: RgbaImage,
    seconds: f64,
}

/// What is behind a background's props, for the encoders that can make use of that.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BackgroundKind {
    /// Red, green, blue and alpha.
    Flat([u8; 4]),
    Drawing,
    Pictures,
}

impl Content {
    /// In its own pixels.
    fn size(&self) -> Option<[f32; 2]> {
        match self {
            Self::Flat(_) => None,
            Self::Drawing(tree) => Some([tree.size().width(), tree.size().height()]),
            Self::Pictures(pictures) => Some(
                [
                    pictures[0].premultiplied.width(),
                    pictures[0].premultiplied.height(),
                ]
                .map(|side| side as f32),
            ),
        }
    }

    fn find_opening(&self, [width, height]: [f32; 2]) -> Option<Opening> {
        let scale = (opening::SIDE as f32 / width.max(height)).min(1.0);
        let size = [width, height].map(|side| (side * scale).round().max(1.0) as u32);
        let small = match self {
            Self::Flat(_) => return None,
            Self::Drawing(tree) => RgbaImage::from_raw(
                size[0],
                size[1],
                scale::drawn(tree, size.into(), scale::CENTRE).take(),
            )?,
            Self::Pictures(pictures) => {
                imageops::thumbnail(&pictures[0].premultiplied, size[0], size[1])
            }
        };
        opening::find(&imageops::grayscale(&small))
    }

    fn kind(&self) -> BackgroundKind {
        match *self {
            Self::Flat(color) => BackgroundKind::Flat(color),
            Self::Drawing(_) => BackgroundKind::Drawing,
            Self::Pictures(_) => BackgroundKind::Pictures,
        }
    }
}

impl OpenBackground {
    /// The opening that the fire stands in: the user's, or else the one that is found, if any.
    pub fn opening(&self, picture: &settings::Picture) -> Result<Option<Opening>> {
        /// Percentages that add up to 100 may pass it by this part, through rounding.
        const ROUNDING: f32 = 1e-4;
        let Some(size @ [width, height]) = self.content.size().filter(|_| picture.seeks_hearth)
        else {
            return Ok(None);
        };
        let rect @ [x, y, across, down] = match picture.hearth {
            None => return Ok(*self.found.get_or_init(|| self.content.find_opening(size))),
            Some(Hearth::Pixels(pixels)) => {
                std::array::from_fn(|index| pixels[index] as f32 / size[index % 2])
            }
            Some(Hearth::Percent(percent)) => percent.map(|number| number / 100.0),
        };
        let is_inside = |start: f32, length: f32| {
            start >= 0.0 && length > 0.0 && start + length <= 1.0 + ROUNDING
        };
        if !is_inside(x, across) || !is_inside(y, down) {
            return Err(Error::Options(format!(
                "--hearth must have a width and a height, and lie within the background's {width}x{height} px"
            )));
        }
        Ok(Some(Opening {
            rect,
            arch: 0.0,
            aspect: width / height,
        }))
    }

    /// That opening, in the picture's own pixels.
    pub fn hearth(&self, picture: &settings::Picture) -> Option<[u32; 4]> {
        let (opening, size) = (self.opening(picture).ok()??, self.content.size()?);
        Some(std::array::from_fn(|index| {
            (opening.rect[index] * size[index % 2]).round() as u32
        }))
    }

    pub fn scaled(&self, spec: &BackgroundSpec) -> Result<Arc<ScaledBackground>> {
        let latest = || self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let cached = latest().take().filter(|scaled| scaled.spec == *spec);
        let scaled = match cached {
            Some(scaled) => scaled,
            None => Arc::new(ScaledBackground::new(&self.content, spec.clone())?),
        };
        *latest() = Some(Arc::clone(&scaled));
        Ok(scaled)
    }
}
