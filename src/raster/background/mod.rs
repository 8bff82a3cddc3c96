//! The user's `Background`, opened once and then scaled to each canvas.

mod open;
mod scale;

use std::sync::{Arc, Mutex, PoisonError};

use image::RgbaImage;
use resvg::usvg;

pub use self::scale::{BackgroundSpec, ScaledBackground};
use crate::error::Result;

pub const FIREPLACE: &str = include_str!("../../../assets/fireplace.svg");
/// The logs and the grate, which stand in front of the flames.
pub const GRATE: &str = include_str!("../../../assets/grate.svg");

pub struct OpenBackground {
    content: Content,
    pub warnings: Vec<String>,
    /// Fitting and live play ask for the same one many times in a row.
    latest: Mutex<Option<Arc<ScaledBackground>>>,
}

enum Content {
    /// Red, green, blue and alpha.
    Flat([u8; 4]),
    Fireplace {
        room: Box<usvg::Tree>,
        grate: Box<usvg::Tree>,
    },
    Drawing(Box<usvg::Tree>),
    Pictures(Vec<Picture>),
}

struct Picture {
    premultiplied: RgbaImage,
    seconds: f64,
}

/// What a background is made of, for the encoders that can make use of that.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BackgroundKind {
    /// Red, green, blue and alpha.
    Flat([u8; 4]),
    Fireplace,
    Drawing,
    Pictures,
}

impl Content {
    fn kind(&self) -> BackgroundKind {
        match *self {
            Self::Flat(color) => BackgroundKind::Flat(color),
            Self::Fireplace { .. } => BackgroundKind::Fireplace,
            Self::Drawing(_) => BackgroundKind::Drawing,
            Self::Pictures(_) => BackgroundKind::Pictures,
        }
    }
}

impl OpenBackground {
    pub fn scaled(&self, spec: BackgroundSpec) -> Result<Arc<ScaledBackground>> {
        let latest = || self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let cached = latest().take().filter(|scaled| scaled.spec == spec);
        let scaled = match cached {
            Some(scaled) => scaled,
            None => Arc::new(ScaledBackground::new(&self.content, spec)?),
        };
        *latest() = Some(Arc::clone(&scaled));
        Ok(scaled)
    }
}
