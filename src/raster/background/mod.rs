//! The user's `Background` and logo, opened once and then scaled to each canvas.
//!
//! For a fire over a picture, `opening` looks for a fireplace, `firebox` readies it, and `light` lights the room.

mod firebox;
mod light;
mod open;
mod opening;
mod resample;
mod scale;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use image::RgbaImage;
use resvg::usvg;

use self::opening::{Colors, bars, slant};
pub use self::scale::{BackgroundSpec, ScaledBackground};
use crate::common::color::Rgb;
use crate::error::{Error, Result};
use crate::scene::{Backdrop, Drawing, Opening, Scenery, Slant};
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
    logo: Option<Content>,
    pub warnings: Vec<String>,
    /// The fireplace in it, once that has been asked for.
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

    /// `rect` is in fractions of the picture.
    fn opening_at(&self, (rect @ [x, y, across, down], arch): opening::Found) -> Option<Opening> {
        /// The opening is looked into at this size, which is about what one has in the whole picture's.
        const SIDE: u32 = opening::SIDE * 3 / 4;
        let size @ [width, height] = self.size()?;
        let top = (y - slant::MARGIN * down).max(0.0);
        let seen = (y + (1.0 + slant::MARGIN) * down).min(1.0) - top;
        let picture = self.thumbnail([x, top, across, seen], SIDE)?;
        let rows_a_picture = picture.height() as f32 / seen;
        let [first, last] = [y, y + down].map(|edge| (edge - top) * rows_a_picture);
        let slant = slant::find(&Colors::new(&picture), first..last);
        let inside = opening::levelled(&picture, slant);
        let colors = Colors::new(&inside);
        Some(Opening {
            rect,
            arch,
            size,
            slant: Slant {
                middle: (x + across / 2.0) * width,
                rows: slant.rows.map(|row| (top + row / rows_a_picture) * height),
                ..slant
            },
            is_sharp_at_any_size: matches!(self, Self::Drawing(_)),
            bed: opening::bed_of(&inside),
            bars: bars::find(&colors),
            jambs: slant::jambs(&colors),
        })
    }

    fn find_opening(&self) -> Option<Opening> {
        self.opening_at(opening::find(
            &self.thumbnail([0.0, 0.0, 1.0, 1.0], opening::SIDE)?,
        )?)
    }

    /// Samples of a still picture on this canvas. They are not averaged, which would hide a busy texture.
    fn backdrop(&self, size: (u32, u32)) -> Option<Backdrop> {
        let view = resample::covering(self.size()?, size);
        let color = |[r, g, b, alpha]: [u8; 4]| (alpha == u8::MAX).then_some(Rgb([r, g, b]));
        match self {
            Self::Pictures(pictures) if pictures.len() == 1 => {
                let picture = &pictures[0].premultiplied;
                let within = |offset: i32, length: i32, side: u32| {
                    (i64::from(offset) * i64::from(side) / i64::from(length))
                        .clamp(0, i64::from(side - 1)) as u32
                };
                Backdrop::new(size, |x, y| {
                    let place = (
                        within(x - view.x, view.width, picture.width()),
                        within(y - view.y, view.height, picture.height()),
                    );
                    color(picture[place].0)
                })
            }
            Self::Drawing(_) => {
                let drawn = self.placed(0, view, size, 1.0);
                Backdrop::new(size, |x, y| {
                    color(crate::raster::pixels(&drawn)[y as usize * size.0 as usize + x as usize])
                })
            }
            Self::Flat(_) | Self::Pictures(_) => None,
        }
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
    /// What a scene on a canvas of this size must know of the background and the logo.
    pub fn scenery(&self, picture: &settings::Picture, size: (u32, u32)) -> Result<Scenery> {
        Ok(Scenery {
            opening: self.opening(picture)?,
            backdrop: picture
                .may_need_no_plates
                .then(|| self.content.backdrop(size))
                .flatten(),
            logo: self
                .logo
                .as_ref()
                .and_then(Content::size)
                .filter(|_| !picture.is_in_cells),
        })
    }

    /// A canvas that suits the picture's fireplace better than the usual one, if any.
    pub fn better_canvas(&self, picture: &settings::Picture) -> Option<(u32, u32)> {
        self.opening(picture)
            .ok()??
            .better_canvas(settings::DEFAULT_SIZE)
    }

    /// Says so if a fireplace was looked for in vain.
    pub fn advice(&self, picture: &settings::Picture) -> Option<String> {
        let advice = "no fireplace was found in the background, so the fire stands in front of it; \
                      give the opening as --hearth X,Y,W,H, or --hearth none if there is none";
        let is_missing = picture.seeks_hearth
            && picture.hearth.is_none()
            && matches!(self.opening(picture), Ok(None));
        is_missing.then(|| advice.into())
    }

    /// The opening that the fire stands in: the user's, or else the one that is found, if any.
    fn opening(&self, picture: &settings::Picture) -> Result<Option<Opening>> {
        /// Percentages that add up to 100 may pass it by this part, through rounding.
        const ROUNDING: f32 = 1e-4;
        let Some(size @ [width, height]) = self.content.size().filter(|_| picture.seeks_hearth)
        else {
            return Ok(None);
        };
        let rect @ [x, y, across, down] = match picture.hearth {
            None => return Ok(*self.found.get_or_init(|| self.content.find_opening())),
            Some(Hearth::None) => return Ok(None),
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
        Ok(*self
            .found
            .get_or_init(|| self.content.opening_at((rect, 0.0))))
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
            None => Arc::new(ScaledBackground::new(
                &self.content,
                self.logo.as_ref(),
                spec.clone(),
            )?),
        };
        *latest() = Some(Arc::clone(&scaled));
        Ok(scaled)
    }
}
