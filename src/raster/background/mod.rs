//! The user's `Background`, opened once and then scaled to each canvas.

mod open;
mod scale;

use std::sync::{Arc, Mutex, PoisonError};

use image::RgbaImage;
use resvg::usvg;

pub use self::scale::{BackgroundSpec, ScaledBackground};
use crate::error::Result;
use crate::scene::Drawing;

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
    fn kind(&self) -> BackgroundKind {
        match *self {
            Self::Flat(color) => BackgroundKind::Flat(color),
            Self::Drawing(_) => BackgroundKind::Drawing,
            Self::Pictures(_) => BackgroundKind::Pictures,
        }
    }
}

impl OpenBackground {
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
