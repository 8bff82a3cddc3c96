//! Chooses one scale for the whole clip, so that the usual depth fills the area.

use rayon::prelude::*;

use super::source::Source;
use crate::scene::bars::Rows;
use crate::scene::fire::Fire;
use crate::scene::layout::{self, Span};
use crate::scene::{Moment, Placement, Rect};

/// Depth is measured in at most this many windows.
const MEASURED_WINDOWS: usize = 64;

/// A quantile, over the busy windows, of some measure of their depth.
fn usual(source: &Source<'_>, quantile: f32, depth: impl Fn(&[Span]) -> f32 + Sync) -> f32 {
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

pub fn fire(source: &Source<'_>, area: Rect, moments: &[Moment]) -> Fire {
    const SHORTEST_PERIOD: f64 = 2.0;
    const HIDDEN_BY_LOGS: f32 = 0.05;
    /// Rows thin out by a factor of e over this part of the median depth.
    const THINNING: f32 = 0.64;
    const FEWEST_ROWS_TO_THIN: f32 = 5.5;
    /// A labelled fire's lowest row is at least this many ems high.
    const LABELLED_ROW: f32 = 2.0;

    let spec = &source.spec;
    let step = moments.get(1).map_or(0.0, |second| second.seconds);
    let length = moments.last().map_or(0.0, |last| last.seconds + step);
    let mut fire = Fire {
        area,
        bulge: area.width / 10,
        hidden: 0.0,
        colors: spec.colors,
        inverted: spec.inverted,
        min_width: spec.min_width,
        rows_to_thin: 1.0,
        even_rows: spec.labels,
        shades: spec.shades as f32,
        period: length.max(SHORTEST_PERIOD),
    };
    if spec.placement == Placement::Firebox {
        fire.hidden = HIDDEN_BY_LOGS;
    } else {
        // The firebox has room beside the logs. Anywhere else, nothing may leave the area.
        fire.area.x += fire.bulge;
        fire.area.width -= 2 * fire.bulge;
    }
    let tallest = |spans: &[Span]| {
        let levels = fire.levels(spans);
        levels.iter().map(|level| level.top).fold(0.0, f32::max)
    };
    let mut rows_to_thin = usual(source, 0.5, tallest) * THINNING;
    if spec.labels {
        rows_to_thin = rows_to_thin.min(area.height as f32 / LABELLED_ROW / spec.font_size);
    }
    Fire {
        rows_to_thin: rows_to_thin.max(FEWEST_ROWS_TO_THIN),
        ..fire
    }
}

pub fn rows(source: &Source<'_>, area: Rect) -> Rows {
    /// A row this low has no room for a gap.
    const LOWEST_WITH_GAP: i32 = 5;
    let metrics = &source.spec.metrics;
    let room = (area.height - metrics.cut_mark_room).max(1);
    let height = metrics
        .row_height
        .unwrap_or_else(|| row_height(source, area.width, room));
    Rows {
        area,
        height,
        count: (room / height).max(1) as usize,
        inverted: source.spec.inverted,
        gap: if height >= LOWEST_WITH_GAP {
            metrics.hairline
        } else {
            0
        },
        seam: metrics.hairline,
    }
}

fn row_height(source: &Source<'_>, width: i32, room: i32) -> i32 {
    /// This part of the windows fits whole, but for spikes that cover less than `SPIKES`.
    const FITTING: f32 = 0.85;
    const SPIKES: f64 = 0.02;
    /// In ems: a shallow graph's rows grow to make it this high, within these bounds.
    const SHALLOW_GRAPH: f32 = 28.0;
    const TALL_ROW: f32 = 2.5;
    const TALLEST_ROW: f32 = 4.5;
    const LOWEST_LABELLED_ROW: f32 = 1.2;
    const LOWEST_ROW_PIXELS: f32 = 3.0;

    let spec = &source.spec;
    let min_width = f64::from(spec.min_width) / f64::from(width);
    let depth = |spans: &[Span]| layout::rows_needed(spans, min_width, SPIKES) as f32;
    let needed = usual(source, FITTING, depth).max(1.0);
    let tallest = (SHALLOW_GRAPH / needed).clamp(TALL_ROW, TALLEST_ROW);
    let lowest = if spec.labels {
        (spec.font_size * LOWEST_LABELLED_ROW).round()
    } else {
        LOWEST_ROW_PIXELS
    };
    let height = (room as f32 / needed)
        .min(spec.font_size * tallest)
        .max(lowest);
    (height as i32).min(room)
}
