//! Chooses one scale for the whole clip, so that the usual depth fills the area.

use rayon::prelude::*;

use super::Storyboard;
use crate::scene::bars::Rows;
use crate::scene::fire::Fire;
use crate::scene::layout::{self, Span};
use crate::scene::{CELL_HEIGHT, Rect, SceneSpec};

impl Storyboard<'_> {
    /// A quantile, over the busy windows, of some measure of their depth.
    fn usual(&self, quantile: f32, depth: impl Fn(&[Span]) -> f32 + Sync) -> f32 {
        let busy: Vec<usize> = (0..self.windows.len())
            .filter(|&index| self.windows[index].width > 0.0)
            .collect();
        let mut depths: Vec<f32> = busy
            .par_iter()
            .step_by(busy.len().div_ceil(64).max(1))
            .map(|&index| depth(&self.spans(index as f64)))
            .collect();
        depths.sort_by(f32::total_cmp);
        depths
            .get((depths.len().saturating_sub(1) as f32 * quantile).round() as usize)
            .copied()
            .unwrap_or(1.0)
    }

    pub(super) fn fire(&self) -> Fire {
        let SceneSpec {
            colors,
            inverted,
            min_width,
            shades,
            labels,
            font_size,
            ..
        } = self.spec;
        let period = self
            .moments
            .last()
            .map_or(0.0, |last| {
                last.1 + self.moments.get(1).map_or(0.0, |second| second.1)
            })
            .max(2.0);
        let (graph, is_on_logs) = (
            self.stage.graph,
            self.spec.in_fireplace && self.spec.area.is_none(),
        );
        // The firebox has room beside the logs. Anywhere else, nothing may leave the area.
        let bulge = graph.width / 10;
        let area = if is_on_logs {
            graph
        } else {
            Rect {
                x: graph.x + bulge,
                width: graph.width - 2 * bulge,
                ..graph
            }
        };
        let fire = Fire {
            area,
            bulge,
            hidden: if is_on_logs { 0.05 } else { 0.0 },
            colors,
            inverted,
            min_width,
            rows_to_thin: 1.0,
            even_rows: labels,
            shades: shades as f32,
            period,
        };
        let tallest = self.usual(0.5, |spans| {
            fire.levels(spans)
                .iter()
                .map(|level| level.top)
                .fold(0.0, f32::max)
        });
        let most = if labels {
            fire.area.height as f32 * 0.5 / font_size
        } else {
            f32::MAX
        };
        Fire {
            rows_to_thin: (tallest * 0.64).min(most).max(5.5),
            ..fire
        }
    }

    pub(super) fn rows(&self, rows: Rows) -> Rows {
        let SceneSpec {
            min_width,
            font_size,
            labels,
            in_cells,
            ..
        } = self.spec;
        let min_width = f64::from(min_width) / f64::from(rows.area.width);
        let needed = self
            .usual(0.85, |spans| {
                layout::rows_needed(spans, min_width, 0.02) as f32
            })
            .max(1.0);
        let room = (rows.area.height
            - if in_cells {
                CELL_HEIGHT / 2
            } else {
                Rows::CUT_MARK
            })
        .max(1);
        // Over a picture rows stay compact, which leaves more of it to see and less of it to store again.
        let tallest = if self.spec.needs_plates {
            1.7
        } else {
            (28.0 / needed).clamp(2.5, 4.5)
        };
        let lowest = if labels {
            (font_size * 1.2).round()
        } else {
            3.0
        };
        let height = if in_cells {
            CELL_HEIGHT
        } else {
            ((room as f32 / needed).min(font_size * tallest).max(lowest) as i32).min(room)
        };
        Rows {
            height,
            count: (room / height).max(1) as usize,
            gap: i32::from(height > 4 && !in_cells),
            ..rows
        }
    }
}
