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
/// The quantile of window depths that must fit, ignoring spikes narrower in total than `SPIKES`.
const FITTING: f32 = 0.6;
const SPIKES: f64 = 0.04;
/// The limits of the row height, in ems.
const TALLEST_ROW: f32 = 2.8;
const LOWEST_ROW: f32 = 1.9;
/// A lower limit for flame charts and `--raw`, which both need many rows.
const LOWEST_DENSE_ROW: f32 = 1.25;
const LOWEST_ROW_PIXELS: f32 = 3.0;
/// Rows may exceed `TALLEST_ROW` by this factor, to use spare height that the timeline cannot take.
pub const STRETCH: f32 = 1.5;
/// Fit this many rows if any window is that deep, to leave room for a named box and its callee.
const FEWEST_ROWS: f32 = 5.0;
/// The gap between rows is at most the row height divided by this.
const GAP_PARTS: i32 = 5;

/// The panels that share one scale. Never empty.
pub type Peers<'a, 'b> = &'a [Source<'b>];

/// The `quantile` of `depth` over a panel's busy windows, for the peer where that is greatest.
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
    /// Replaces `HIDDEN_BY_LOGS` when there are labels, which must clear the grate too.
    const HIDDEN_BY_GRATE: f32 = 0.085;
    /// The fraction of the area's height that a stack of the usual depth reaches.
    const USUAL_REACH: f32 = 0.85;
    /// The least and greatest row height, as fractions of the area's height.
    const ROW_PARTS: [f32; 2] = [0.035, 0.075];
    /// A labelled row is at least this many ems high.
    const LABELLED_ROW: f32 = 1.45;
    /// Tongues may overhang each side of the graph by its width divided by this.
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
    // Flames may overhang beside the logs. Elsewhere the graph narrows to keep them in the area.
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
    /// The greatest height that the graph can use at this width, before its rows get too tall.
    pub fn tallest(&self, width: i32) -> i32 {
        let metrics = &self.spec.metrics;
        if self.spec.style.look != Look::Bars || metrics.row_height.is_some() {
            return i32::MAX;
        }
        let rows = rows_needed(std::slice::from_ref(self), width);
        (rows * self.spec.font_size * TALLEST_ROW).ceil() as i32 + metrics.cut_mark_room
    }
}

/// A panel's geometry, which is fixed for the whole clip.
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
