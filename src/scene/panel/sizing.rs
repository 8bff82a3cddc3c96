//! Chooses one scale for the whole clip, so that the usual depth fills the area.

use rayon::prelude::*;

use super::source::Source;
use crate::analysis::layout::{self, Span};
use crate::playback::Moment;
use crate::scene::Rect;
use crate::scene::bars::Rows;
use crate::scene::fire::Fire;
use crate::settings::Look;

/// Depth is measured in at most this many windows.
const MEASURED_WINDOWS: usize = 64;
/// This part of the windows fits whole, but for spikes that cover less than `SPIKES`.
const FITTING: f32 = 0.6;
const SPIKES: f64 = 0.04;
/// In ems.
const TALLEST_ROW: f32 = 3.4;
const LOWEST_ROW: f32 = 1.75;
/// A flame chart is dense by nature, and every frame was asked for if it is raw.
const LOWEST_DENSE_ROW: f32 = 1.25;
const LOWEST_ROW_PIXELS: f32 = 3.0;
/// Where the timeline can take no more of the spare height, rows grow by this factor more.
const STRETCH: f32 = 1.5;
/// However few rows are usual, there is room for a named box and a callee of it.
const FEWEST_ROWS: f32 = 5.0;
/// A gap takes at most one of this many parts of a row.
const GAP_PARTS: i32 = 5;

/// The panels that share one scale. Never empty.
pub type Peers<'a, 'b> = &'a [Source<'b>];

/// A quantile, over the busy windows, of some measure of their depth.
fn usual(peers: Peers<'_, '_>, quantile: f32, depth: impl Fn(&[Span]) -> f32 + Sync) -> f32 {
    let of_each = peers
        .iter()
        .map(|source| usual_in(source, quantile, &depth));
    of_each.fold(0.0, f32::max)
}

fn usual_in(source: &Source<'_>, quantile: f32, depth: impl Fn(&[Span]) -> f32 + Sync) -> f32 {
    let is_busy = |&index: &usize| source.windows[index].width > 0.0;
    let busy: Vec<usize> = (0..source.windows.len()).filter(is_busy).collect();
    let mut depths: Vec<f32> = busy
        .par_iter()
        .step_by(busy.len().div_ceil(MEASURED_WINDOWS).max(1))
        .map(|&index| depth(&source.whole_spans(index as f64)))
        .collect();
    depths.sort_by(f32::total_cmp);
    let rank = (depths.len().saturating_sub(1) as f32 * quantile).round() as usize;
    depths.get(rank).copied().unwrap_or(1.0)
}

fn fire(peers: Peers<'_, '_>, mut area: Rect, moments: &[Moment]) -> Fire {
    const SHORTEST_PERIOD: f64 = 2.0;
    const HIDDEN_BY_LOGS: f32 = 0.06;
    /// A label must clear the grate too.
    const HIDDEN_BY_GRATE: f32 = 0.085;
    /// The part of the height that the usual depth reaches.
    const USUAL_REACH: f32 = 0.85;
    /// A row's least and most part of the height.
    const ROW_PARTS: [f32; 2] = [0.035, 0.075];
    /// A labelled row is at least this many ems high.
    const LABELLED_ROW: f32 = 1.45;
    /// The part of its width that tongues may pass either side of the graph by.
    const BULGE_PARTS: i32 = 16;

    let spec = &peers[0].spec;
    let step = moments.get(1).map_or(0.0, |second| second.seconds);
    let length = moments.last().map_or(0.0, |last| last.seconds + step);
    let has_flames = spec.style.look == Look::Fire;
    let bulge = if has_flames {
        area.width / BULGE_PARTS
    } else {
        0
    };
    // There is room beside the logs. Anywhere else, nothing may leave the area.
    if !spec.is_on_logs() {
        area = area.inset(bulge, 0);
    }
    let min_width = f64::from(spec.min_width) / f64::from(area.width.max(1));
    let depth = |spans: &[Span]| layout::rows_needed(spans, 2.0 * min_width, 0.0) as f32;
    let [lowest, tallest] = ROW_PARTS;
    let for_labels = LABELLED_ROW * spec.font_size / area.height as f32;
    let row = (USUAL_REACH / usual(peers, FITTING, depth).max(1.0)).clamp(lowest, tallest);
    Fire {
        area,
        bulge,
        hidden: match (spec.is_on_logs(), spec.picture.labels) {
            (false, _) => 0.0,
            (true, false) => HIDDEN_BY_LOGS,
            (true, true) => HIDDEN_BY_GRATE,
        },
        has_labels: spec.picture.labels,
        colors: spec.flame(),
        inverted: spec.picture.inverted,
        min_width: spec.min_width,
        row: if spec.picture.labels {
            row.max(for_labels.min(tallest))
        } else {
            row
        },
        has_flames,
        flame_layers: spec.reduction.flame_layers(),
        shades: spec.reduction.shades() as f32,
        period: length.max(SHORTEST_PERIOD),
    }
}

fn rows_needed(peers: Peers<'_, '_>, width: i32) -> f32 {
    let min_width = f64::from(peers[0].spec.min_width) / f64::from(width.max(1));
    let depth = |spans: &[Span]| layout::rows_needed(spans, min_width, SPIKES) as f32;
    let deepest = usual(peers, 1.0, depth);
    usual(peers, FITTING, depth)
        .max(deepest.min(FEWEST_ROWS))
        .max(1.0)
}

impl Source<'_> {
    /// The most height that a graph of this width has a use for.
    pub fn tallest(&self, width: i32) -> i32 {
        let metrics = &self.spec.metrics;
        if self.spec.style.look != Look::Bars || metrics.row_height.is_some() {
            return i32::MAX;
        }
        let rows = rows_needed(std::slice::from_ref(self), width);
        (rows * self.spec.font_size * TALLEST_ROW).ceil() as i32 + metrics.cut_mark_room
    }
}

/// The measures of a panel for a whole clip.
#[derive(Clone, Copy)]
pub enum Scale {
    Fire(Fire),
    Rows(Rows),
}

impl Scale {
    pub fn new(peers: Peers<'_, '_>, area: Rect, moments: &[Moment]) -> Self {
        match peers[0].spec.style.look {
            Look::Fire | Look::Classic => Self::Fire(fire(peers, area, moments)),
            Look::Bars => Self::Rows(rows(peers, area)),
        }
    }
}

fn rows(peers: Peers<'_, '_>, area: Rect) -> Rows {
    let spec = &peers[0].spec;
    let metrics = &spec.metrics;
    let room = (area.height - metrics.cut_mark_room).max(1);
    let lowest = match (
        spec.picture.labels,
        spec.picture.raw || spec.mode.is_flame_chart(),
    ) {
        (false, _) => LOWEST_ROW_PIXELS,
        (true, true) => spec.font_size * LOWEST_DENSE_ROW,
        (true, false) => spec.font_size * LOWEST_ROW,
    };
    let fitting = || {
        let count = rows_needed(peers, area.width)
            .min(room as f32 / lowest)
            .floor()
            .max(1.0);
        (room as f32 / count).min(spec.font_size * TALLEST_ROW * STRETCH) as i32
    };
    let height = metrics.row_height.unwrap_or_else(fitting).max(1);
    let gap = metrics.gap.min(height / GAP_PARTS);
    Rows {
        area,
        height,
        count: (room / height).max(1) as usize,
        inverted: spec.picture.inverted,
        gap,
        seam: if spec.picture.merges_slivers {
            metrics.gap
        } else {
            metrics.gap.min(1)
        },
    }
}
