//! Where a panel's boxes are at any moment, as parts of its width.

use std::ops::Range;
use std::sync::Arc;

use crate::analysis::chart::{self, Call};
use crate::analysis::windows::Window;
use crate::analysis::{Profile, Widths, widths_at};
use crate::recording::Selection;
use crate::scene::chrome::Stretch;
use crate::scene::layout::{self, Span};
use crate::scene::{Look, Moment, Rect, SceneSpec};

/// The part of the recording that a flame chart shows at once.
const CHART_VIEW: f64 = 0.2;
const SHORTEST_CHART_SECONDS: f64 = 1e-6;
/// In pixels.
const NARROWEST_CALL: f32 = 0.5;

/// What a panel shows.
pub struct Graph<'a> {
    pub selection: &'a Selection<'a>,
    pub profile: &'a Profile,
    pub windows: Vec<Window>,
}

pub struct Source<'a> {
    pub spec: Arc<SceneSpec>,
    pub profile: &'a Profile,
    pub windows: Vec<Window>,
    /// Only a flame chart has them.
    calls: Vec<Call>,
}

impl<'a> Source<'a> {
    pub fn new(spec: &Arc<SceneSpec>, graph: Graph<'a>, area: Rect) -> Self {
        let mut calls = Vec::new();
        if spec.flamechart {
            let in_view = graph.selection.duration() * CHART_VIEW;
            let pixels = f64::from(spec.min_width.max(NARROWEST_CALL));
            let shortest = in_view * pixels / f64::from(area.width);
            calls = chart::calls(graph.selection, graph.profile, shortest);
        }
        Self {
            spec: Arc::clone(spec),
            profile: graph.profile,
            windows: graph.windows,
            calls,
        }
    }

    pub fn widths(&self, position: f64) -> Widths {
        widths_at(&self.windows, &self.profile.nodes, position)
    }

    pub fn spans(&self, moment: Moment) -> Vec<Span> {
        let mut spans = self.whole_spans(moment.position);
        moment.view.apply(&mut spans);
        spans
    }

    pub fn whole_spans(&self, position: f64) -> Vec<Span> {
        let nodes = &self.profile.nodes;
        if self.spec.flamechart {
            let Stretch { start, length } = self.chart_view(position);
            return layout::in_view(&self.calls, nodes, start, length);
        }
        match self.spec.look {
            Look::Fire => layout::centred(&self.widths(position), nodes),
            Look::Bars => layout::left_aligned(&self.widths(position), nodes),
        }
    }

    fn steps(&self) -> f64 {
        (self.windows.len() - 1).max(1) as f64
    }

    /// The seconds that a flame chart shows.
    pub fn chart_view(&self, position: f64) -> Stretch {
        let count = self.windows.len();
        let first = self.windows[0].start;
        let whole = self.windows[count - 1].end - first;
        let length = (whole * CHART_VIEW.max(1.0 / count as f64)).max(SHORTEST_CHART_SECONDS);
        let start = first + (whole - length).max(0.0) * position / self.steps();
        Stretch { start, length }
    }

    pub fn windows_shown(&self, position: f64) -> Range<f64> {
        if self.spec.flamechart {
            let count = self.windows.len() as f64;
            let shown = (count * CHART_VIEW).max(1.0);
            let start = (count - shown) * position / self.steps();
            return start..start + shown;
        }
        let start = if self.spec.cumulative { 0.0 } else { position };
        start..position + 1.0
    }
}
