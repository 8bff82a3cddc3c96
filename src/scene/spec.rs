//! The settings that scenes are made from.

use super::captions::Caption;
use super::{Font, Inks, Ramp, Rect, Stage, Type, palette};
use crate::common::color::Rgb;
use crate::options::Colors;
use crate::recording::Clock;

/// How a graph's boxes are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    Fire,
    /// The fire's bricks, as a plain flamegraph.
    Classic,
    Bars,
}

/// Where the graph goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// The user's own.
    Area(Rect),
    /// A fire, whose base the logs hide.
    OnLogs(Rect),
    /// A story's graph, whole. The logs under it end at `floor`.
    AboveLogs { graph: Rect, floor: i32 },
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

/// What the graphs of a comparison are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Showing {
    /// One, which turns from the old total into the new.
    Morph,
    /// Each recording's total.
    Totals,
    /// Each recording through time.
    Playing,
}

#[derive(Clone, Debug)]
pub struct Contrast {
    pub showing: Showing,
    pub names: [String; 2],
    /// The old graph is above the new one, and not beside it.
    pub is_stacked: bool,
}

/// An empty part is left out.
#[derive(Clone, Debug)]
pub struct Heading {
    pub title: String,
    pub subtitle: String,
    /// The user wrote some of it, and must be told if that does not fit.
    pub is_users: bool,
}

/// A line along a row, `from` pixels away from it.
#[derive(Clone, Copy, Debug)]
pub struct Stripe {
    pub from: i32,
    pub height: i32,
}

/// How one kind of text is set.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub style: Type,
    /// From one line to the next.
    pub line: i32,
}

/// The lengths that a scene is laid out with.
#[derive(Clone, Copy, Debug)]
pub struct Metrics {
    /// The scene's units in one pixel.
    pub units_per_pixel: u32,
    /// Every strip's height is a multiple of this.
    pub grid: i32,
    /// Between boxes.
    pub gap: i32,
    /// Of outlines and pointers. Zero where no line can be drawn.
    pub stroke: i32,
    pub side_margin: i32,
    /// Above and below everything.
    pub end_margin: i32,
    /// Between text and the side of its plate.
    pub padding: i32,
    /// Between two strips.
    pub space: i32,
    pub title: Setting,
    pub caption: Setting,
    /// The names of phases.
    pub name: Setting,
    /// The subtitle, the clock, legends and axes.
    pub note: Setting,
    /// The least height of the timeline's areas.
    pub chart: i32,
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
    pub stage: Stage,
    /// The background is not one flat colour, so text needs something to stand on.
    pub needs_plates: bool,
    /// It has a timeline, a clock, and a running commentary.
    pub explains: bool,
    /// The one scene is the whole recording, so the timeline has no playhead.
    pub is_poster: bool,
    pub inks: Inks,
    pub colors: Colors,
    /// How many colours a fire has from base to tip.
    pub shades: u32,
    pub flame_layers: usize,
    pub labels: bool,
    pub font_size: f32,
    pub min_width: f32,
    /// Narrower boxes are drawn together as one quiet box, and not left out.
    pub merges_slivers: bool,
    /// An edge moves only when it is more than this many pixels off.
    pub damping: f32,
    pub raw: bool,
    pub inverted: bool,
    pub flamechart: bool,
    pub baseline: Option<Baseline>,
    /// If it is a comparison.
    pub contrast: Option<Contrast>,
    pub search: Option<String>,
    pub heading: Heading,
    pub captions: Vec<Caption>,
    pub clock: Clock,
    pub counts_samples: bool,
    /// How long the fire has burnt already, so that one live clip flickers on from the last.
    pub seconds_before: f64,
}

impl SceneSpec {
    pub(super) fn label_type(&self) -> Type {
        Type {
            font: Font::Code,
            size: self.font_size,
        }
    }

    pub fn pixel_size(&self) -> (u32, u32) {
        let (width, height) = self.size;
        let units = self.metrics.units_per_pixel;
        (width / units, height / units)
    }

    pub(super) fn search_color(&self) -> Rgb {
        const MAGENTA: Rgb = Rgb::hex(0xf06bf0);
        self.inks.accent.unwrap_or(match self.colors {
            // Without its red, magenta would be the kernel's blue.
            Colors::Colorblind => self.inks.text,
            _ => MAGENTA,
        })
    }

    pub(super) fn accent(&self) -> Rgb {
        let usual = || palette::accent(self.colors, self.baseline.is_some());
        self.inks.accent.unwrap_or_else(usual)
    }

    pub(super) fn is_on_logs(&self) -> bool {
        matches!(self.stage.placement, Placement::OnLogs(_))
    }

    pub(super) fn flame(&self) -> Ramp {
        self.inks.palette.unwrap_or(palette::heat(self.colors))
    }

    pub(super) fn is_stacked(&self) -> bool {
        self.contrast
            .as_ref()
            .is_some_and(|contrast| contrast.is_stacked)
    }
}
