//! The settings that scenes are made from.

use super::captions::Caption;
use super::{Inks, Rect, palette};
use crate::common::color::Rgb;
use crate::options::Colors;
use crate::recording::Clock;

/// How a graph's boxes are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    Fire,
    Bars,
}

/// Where the graph goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// The user's own.
    Area(Rect),
    /// On the logs of the built-in fireplace.
    Firebox,
    /// In the middle, no wider than a fire looks right.
    Bonfire,
    /// All that the text and the timeline leave.
    Fill,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Baseline {
    First,
    Previous,
    Other,
}

/// An empty part is left out.
#[derive(Clone, Debug)]
pub struct Heading {
    pub title: String,
    pub subtitle: String,
}

/// A line along a row, `from` pixels away from it.
#[derive(Clone, Copy, Debug)]
pub struct Stripe {
    pub from: i32,
    pub height: i32,
}

/// The lengths that a scene is laid out with.
#[derive(Clone, Copy, Debug)]
pub struct Metrics {
    /// The scene's units in one pixel.
    pub units_per_pixel: u32,
    /// The finest gap that can be shown, if any can.
    pub hairline: i32,
    pub side_margin: i32,
    /// Above and below everything.
    pub end_margin: i32,
    /// Between text and the edge of its plate.
    pub padding: i32,
    /// How far the timeline's plate reaches above it.
    pub plate_lip: i32,
    pub title_size: f32,
    /// One line of labels, in which a canvas's room is counted.
    pub line: i32,
    /// The heights of the strips, from the top.
    pub heading: i32,
    pub notes: i32,
    pub above_graph: i32,
    pub below_graph: i32,
    pub load: i32,
    pub short_load: i32,
    pub marker: i32,
    pub clock: i32,
    /// The least width of a column of the timeline.
    pub load_column: i32,
    /// The only height that a row can have, if there is no choice.
    pub row_height: Option<i32>,
    /// The mark on a stack that is cut off, and the room that it needs.
    pub cut_mark: &'static [Stripe],
    pub cut_mark_room: i32,
}

/// Every choice that shapes a scene, with no default left open.
#[derive(Clone, Debug)]
pub struct SceneSpec {
    pub look: Look,
    pub size: (u32, u32),
    pub metrics: Metrics,
    pub placement: Placement,
    pub logs_hide_root: bool,
    /// The background is not one flat colour, so text needs something to stand on.
    pub needs_plates: bool,
    pub has_timeline: bool,
    pub inks: Inks,
    pub colors: Colors,
    /// How many colours a fire has from base to tip.
    pub shades: u32,
    pub labels: bool,
    pub font_size: f32,
    pub min_width: f32,
    /// An edge moves only when it is more than this many pixels off.
    pub damping: f32,
    pub raw: bool,
    pub inverted: bool,
    pub flamechart: bool,
    pub cumulative: bool,
    pub baseline: Option<Baseline>,
    pub search: Option<String>,
    pub heading: Heading,
    pub captions: Vec<Caption>,
    pub clock: Clock,
    pub counts_samples: bool,
    /// How long the fire has burnt already, so that one live clip flickers on from the last.
    pub seconds_before: f64,
}

impl SceneSpec {
    pub fn pixel_size(&self) -> (u32, u32) {
        let (width, height) = self.size;
        let units = self.metrics.units_per_pixel;
        (width / units, height / units)
    }

    pub(super) fn search_color(&self) -> Rgb {
        const MAGENTA: Rgb = Rgb::hex(0xf06bf0);
        match self.colors {
            // Without its red, magenta would be the kernel's blue.
            Colors::Colorblind => self.inks.text,
            _ => MAGENTA,
        }
    }

    pub(super) fn accent(&self) -> Rgb {
        palette::accent(self.colors, self.baseline.is_some())
    }
}
