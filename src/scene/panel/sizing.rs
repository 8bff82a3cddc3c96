//! Chooses one scale for the whole clip, so that the usual depth fills the area.

use rayon::prelude::*;

use super::source::{MOST_ROWS_A_BOX, Source};
use crate::analysis::layout::{self, Span};
use crate::captions::Caption;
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
/// The lower limit in a graph that stands still, whose labels are easier to follow.
const LOWEST_DETAILED_ROW: f32 = 1.55;
/// A thin row's height in ems, and the part of the room that such rows may have.
const THIN_ROW: f32 = 0.4;
const FOR_THIN_ROWS: f32 = 0.16;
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

/// The usual number of rows in a fire that is `width` pixels wide.
fn rows_of_fire(peers: Peers<'_, '_>, width: i32) -> f32 {
    let min_width = f64::from(peers[0].spec.min_width) / f64::from(width.max(1));
    let depth = |spans: &[Span]| layout::rows_needed(spans, 2.0 * min_width, 0.0) as f32;
    usual(peers, FITTING, depth)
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
    /// A fireplace in a photograph is smaller than ours, so its rows may be taller.
    const TALLEST_SOFT_ROW: f32 = 0.1;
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
    let [lowest, tallest] = ROW_PARTS;
    let is_soft = spec.stage.soft_flames.is_some();
    let tallest = if is_soft { TALLEST_SOFT_ROW } else { tallest };
    let for_labels = LABELLED_ROW * spec.font_size / area.height as f32;
    let row = (USUAL_REACH / rows_of_fire(peers, area.width).max(1.0)).clamp(lowest, tallest);
    Fire {
        area,
        bulge,
        hidden: match (spec.is_on_logs(), spec.picture.labels) {
            (false, _) => 0.0,
            (true, false) => HIDDEN_BY_LOGS,
            (true, true) => HIDDEN_BY_GRATE,
        },
        // Labels are level, and a terminal has no room for a slope.
        slant: match spec.stage.hearth {
            Some(hearth) if !spec.picture.labels && !spec.picture.is_in_cells => hearth.slant,
            _ => crate::scene::Slant::LEVEL,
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
        is_soft,
        flame_layers: spec.reduction.flame_layers(),
        shades: spec.reduction.shades() as f32,
        period: length.max(SHORTEST_PERIOD),
    }
}

fn rows_needed(peers: Peers<'_, '_>, width: i32) -> f32 {
    let min_width = f64::from(peers[0].spec.min_width) / f64::from(width.max(1));
    let depth = |spans: &[Span]| layout::rows_needed(spans, min_width, SPIKES) as f32;
    let deepest = usual(peers, 1.0, depth);
    let steps = peers[0]
        .profile
        .nodes
        .iter()
        .filter(|node| node.is_step && !peers[0].spec.picture.raw);
    usual(peers, FITTING, depth)
        .max(deepest.min(FEWEST_ROWS))
        .max(steps.map(|node| node.depth).max().unwrap_or(0).into())
        .max(1.0)
}

/// The depth of the deepest detailed window, its narrow boxes included.
fn rows_in_detail(peers: Peers<'_, '_>, width: i32) -> f32 {
    let source = &peers[0];
    let min_width = f64::from(source.spec.min_width_in_detail) / f64::from(width.max(1));
    let window = source.windows.iter().rposition(|window| window.is_detailed);
    window.map_or(0.0, |index| {
        layout::rows_needed(&source.whole_spans(index as f64), min_width, 0.0) as f32
    })
}

impl Source<'_> {
    /// In a photograph, a few tall rows without names look like a brick wall, and very thin ones like stripes.
    pub(super) fn should_unfold(&self) -> bool {
        /// The height in pixels that each row must still have, if every box takes its most rows.
        const LEAST_ROOM_A_ROW: f32 = 12.0;
        let spec = &self.spec;
        let Some(room) = spec.stage.soft_flames.filter(|_| !spec.picture.labels) else {
            return false;
        };
        let rows = MOST_ROWS_A_BOX as f32 * rows_of_fire(std::slice::from_ref(self), room.width);
        rows * LEAST_ROOM_A_ROW <= room.height as f32
    }

    /// The greatest height that the graph can use at this width, before its rows get too tall.
    pub fn tallest(&self, width: i32) -> i32 {
        let metrics = &self.spec.metrics;
        if self.spec.style.look != Look::Bars || metrics.row_height.is_some() {
            return i32::MAX;
        }
        let rows = rows_needed(std::slice::from_ref(self), width);
        let thin = (rows_in_detail(std::slice::from_ref(self), width) - rows).max(0.0);
        ((rows * TALLEST_ROW + thin * THIN_ROW) * self.spec.font_size).ceil() as i32
            + metrics.cut_mark_room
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
    let has_detail = peers[0].has_detail();
    let thin = if spec.picture.is_in_cells {
        0
    } else {
        (spec.font_size * THIN_ROW).round().max(2.0) as i32
    };
    let needed = rows_needed(peers, area.width);
    // Only boxes that are too narrow for a label, or too high up, stand in thin rows.
    let narrow_rows = rows_in_detail(peers, area.width).max(needed) - needed;
    let for_thin = if has_detail {
        (narrow_rows * thin as f32).min(room as f32 * FOR_THIN_ROWS)
    } else {
        0.0
    };
    let lowest = match (
        spec.picture.labels,
        spec.picture.raw || spec.mode.is_flame_chart(),
    ) {
        (false, _) => LOWEST_ROW_PIXELS,
        (true, true) => spec.font_size * LOWEST_DENSE_ROW,
        (true, false) if has_detail => spec.font_size * LOWEST_DETAILED_ROW,
        (true, false) => spec.font_size * LOWEST_ROW,
    };
    let for_thin = match needed * lowest > room as f32 && has_detail && thin > 0 {
        true => room as f32 * FOR_THIN_ROWS,
        false => for_thin,
    };
    let for_tall = room as f32 - for_thin;
    let count = needed.min(for_tall / lowest).floor().max(1.0);
    let fitting = (for_tall / count).min(spec.font_size * TALLEST_ROW * STRETCH) as i32;
    let height = metrics.row_height.unwrap_or(fitting).max(1);
    let tall_room = (for_tall as i32 / height).max(1) * height;
    let nodes = &peers[0].profile.nodes;
    let pointed_at = spec.captions.iter().flat_map(Caption::boxes).filter(|_| {
        spec.captions
            .iter()
            .all(|caption| caption.boxes().len() <= 1)
    });
    let steps = nodes
        .iter()
        .filter(|node| node.is_step)
        .chain(pointed_at.map(|&id| &nodes[id as usize]));
    let steps = steps.filter_map(|node| 1_u64.checked_shl(u32::from(node.depth) - 1));
    let gap = metrics.gap.min(height / GAP_PARTS);
    let rows = Rows {
        area,
        tall: height,
        thin: thin.min(height),
        room: if has_detail && thin > 0 {
            room
        } else {
            tall_room
        },
        tall_room,
        steps: steps
            .filter(|_| spec.style.explains && !spec.picture.raw && !spec.mode.is_flame_chart())
            .fold(0, |all, row| all | row),
        least_sunk: 0.0,
        inverted: spec.picture.inverted,
        gap,
        seam: if spec.picture.merges_slivers && !has_detail {
            metrics.gap
        } else {
            metrics.gap.min(1)
        },
    };
    rows.fitting_steps()
}
