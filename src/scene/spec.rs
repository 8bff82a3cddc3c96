//! The settings that scenes are made from.

use super::captions::Caption;
use super::{Inks, Rect, palette};
use crate::common::color::Rgb;
use crate::options::{Colors, Style};
use crate::recording::Clock;
use crate::scene::typeface::CELL_WIDTH;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Baseline {
    First,
    Previous,
    Other,
}

/// Every choice that shapes a scene, with no default left open.
#[derive(Clone, Debug)]
pub struct SceneSpec {
    pub style: Style,
    pub size: (u32, u32),
    pub area: Option<Rect>,
    pub in_fireplace: bool,
    /// The background is not one flat colour, so text needs something to stand on.
    pub needs_plates: bool,
    /// Laid out for a terminal's cells.
    pub in_cells: bool,
    pub inks: Inks,
    pub colors: Colors,
    /// How many colours a fire has from base to tip.
    pub shades: u32,
    pub labels: bool,
    pub font_size: f32,
    pub min_width: f32,
    pub damping: f32,
    pub raw: bool,
    pub inverted: bool,
    pub flamechart: bool,
    pub cumulative: bool,
    pub baseline: Option<Baseline>,
    pub search: Option<String>,
    pub title: String,
    pub subtitle: String,
    pub captions: Vec<Caption>,
    pub clock: Clock,
    pub counts_samples: bool,
    /// How long the fire has burnt when the clip begins, so that one live clip flickers on from the last.
    pub seconds_before: f64,
}

impl SceneSpec {
    /// The scene's units in one pixel. In a terminal, a pixel is half a cell.
    pub fn zoom(&self) -> u32 {
        if self.in_cells { CELL_WIDTH as u32 } else { 1 }
    }

    pub fn pixel_size(&self) -> (u32, u32) {
        (self.size.0 / self.zoom(), self.size.1 / self.zoom())
    }

    /// Without its red, magenta would be the kernel's blue.
    pub(super) fn search_color(&self) -> Rgb {
        if self.colors == Colors::Colorblind {
            self.inks.text
        } else {
            Rgb::hex(0xf06bf0)
        }
    }

    pub(super) fn accent(&self) -> Rgb {
        palette::accent(self.colors, self.baseline.is_some())
    }
}
