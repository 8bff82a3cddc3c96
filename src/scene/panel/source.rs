//! Where a panel's boxes are at any moment, as fractions of its width.

use std::ops::Range;
use std::sync::Arc;

use crate::analysis::chart::{self, Call};
use crate::analysis::findings::Finding;
use crate::analysis::layout::{self, Span};
use crate::analysis::windows::Window;
use crate::analysis::{Function, Profile, Widths, widths_at};
use crate::playback::{Graph, Moment};
use crate::recording::{Clock, MeasureName, MeasureUnit, Selection};
use crate::scene::SceneSpec;
use crate::scene::bars::Figure;
use crate::scene::labels::FEWEST_FOLDED;
use crate::settings::Look;

/// The fraction of the recording that a flame chart shows at once.
const CHART_VIEW: f64 = 0.2;
const SHORTEST_CHART_SECONDS: f64 = 1e-6;
/// A flame chart's narrowest call, in pixels.
const NARROWEST_CALL: f64 = 1.0;
/// With more of a thread's samples than this in a pixel, single calls cannot be seen.
const SAMPLES_A_PIXEL: f64 = 2.0;

/// In an unfolded graph, a box that stands for several frames takes at most this many rows.
pub const MOST_ROWS_A_BOX: usize = 2;

/// This many rows fit in most pictures.
const USUALLY_SEEN: u16 = 8;

pub struct Source<'a> {
    pub spec: Arc<SceneSpec>,
    pub selection: &'a Selection<'a>,
    pub profile: &'a Profile,
    pub windows: Vec<Window>,
    /// Each window's bytes or seconds of waiting. Empty where boxes state shares.
    pub figures: Vec<Figure>,
    /// The calls of a flame chart's thread. Empty for any other graph.
    calls: Vec<Call>,
    /// Whether a flame chart covers so much time that most calls are too short to see.
    pub is_too_long: bool,
    pub has_own_code: bool,
    /// Whether the key should explain dim boxes, and the fold mark.
    pub has_library_code: bool,
    pub has_folded_rows: bool,
    /// A box that stands for several frames is drawn as more than one row.
    is_unfolded: bool,
}

impl<'a> Source<'a> {
    /// `width` is an estimate of the panel's width in pixels, since its area is not yet known.
    pub fn new(
        spec: &Arc<SceneSpec>,
        selection: &'a Selection<'a>,
        profile: &'a Profile,
        graph: Graph,
        width: i32,
    ) -> Self {
        let Graph { windows, thread } = graph;
        let has_own_code = profile.functions.iter().any(|function| function.is_own);
        let low = || {
            profile
                .nodes
                .iter()
                .filter(|node| node.depth <= USUALLY_SEEN)
        };
        let is_library = |function: &Function| !function.is_own && function.is_telling();
        let has_library_code = has_own_code
            && low().any(|node| is_library(&profile.functions[node.function as usize]));
        let has_folded_rows = low().any(|node| node.folded >= FEWEST_FOLDED);
        let mut source = Self {
            spec: Arc::clone(spec),
            selection,
            profile,
            figures: figures(selection, profile, &windows),
            windows,
            calls: Vec::new(),
            is_too_long: false,
            has_own_code,
            has_library_code,
            has_folded_rows,
            is_unfolded: false,
        };
        source.is_unfolded = source.should_unfold();
        if let Some(thread) = thread {
            let view = source.chart_view(0.0);
            let pixel = (view.end - view.start) / f64::from(width.max(1));
            source.calls = chart::calls(selection, profile, thread, NARROWEST_CALL * pixel);
            let samples = selection
                .samples
                .iter()
                .filter(|sample| sample.thread == thread)
                .count();
            source.is_too_long = samples as f64 * pixel > SAMPLES_A_PIXEL * selection.duration();
        }
        source
    }

    /// The whole graph's figure. It glides with the boxes, unless it changes from a rate to a sum.
    pub fn figure_at(&self, position: f64) -> Option<Figure> {
        let at = |position: f64| self.figures.get(position as usize).copied();
        let between = |from: f32, to: f32| from + (to - from) * position.fract() as f32;
        match (at(position.floor())?, at(position.ceil())?) {
            (Figure::Measured(from), Figure::Measured(to)) => {
                Some(Figure::Measured(between(from, to)))
            }
            (Figure::Rate(from), Figure::Rate(to)) => Some(Figure::Rate(between(from, to))),
            _ => at(position.round()),
        }
    }

    /// How far the graph is on its way to a detailed window, from 0 to 1.
    pub fn detail_at(&self, position: f64) -> f64 {
        let [from, to] = self
            .around(position)
            .map(|window| f64::from(window.is_detailed));
        from + (to - from) * position.fract()
    }

    pub fn has_detail(&self) -> bool {
        self.windows.iter().any(|window| window.is_detailed)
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
        if self.spec.mode.is_flame_chart() {
            let Range { start, end } = self.chart_view(position);
            let length = end - start;
            return layout::in_view(&self.calls, nodes, start, length);
        }
        match self.spec.style.look {
            Look::Fire if self.is_unfolded => {
                let spans = layout::centred(&self.widths(position), nodes);
                layout::unfolded(&spans, nodes, MOST_ROWS_A_BOX)
            }
            Look::Fire => layout::centred(&self.widths(position), nodes),
            Look::Classic => layout::left_aligned_in_middle(&self.widths(position), nodes),
            Look::Bars => layout::left_aligned(&self.widths(position), nodes),
        }
    }

    fn steps(&self) -> f64 {
        (self.windows.len() - 1).max(1) as f64
    }

    /// The seconds that a flame chart shows.
    pub fn chart_view(&self, position: f64) -> Range<f64> {
        let count = self.windows.len();
        let first = self.windows[0].start;
        let whole = self.windows[count - 1].end - first;
        let length = (whole * CHART_VIEW.max(1.0 / count as f64)).max(SHORTEST_CHART_SECONDS);
        let start = first + (whole - length).max(0.0) * position / self.steps();
        start..start + length
    }

    /// The windows before and after a position. At a whole position, both are the same window.
    pub fn around(&self, position: f64) -> [&Window; 2] {
        [position.floor(), position.ceil()].map(|index| &self.windows[index as usize])
    }

    /// Whether the graph shows a comparison's totals, or a morph between them, not a span of time.
    pub fn is_total(&self, position: f64) -> bool {
        self.around(position).iter().all(|window| window.is_total)
    }

    /// In a morph between totals: 1.5 is halfway from the second version to the third.
    pub fn version_at(&self, position: f64) -> f64 {
        let [from, to] = self.around(position).map(|window| window.start);
        from + (to - from) * position.fract()
    }

    /// The seconds of the recording that contribute to the graph at a position.
    pub fn drawn_from(&self, position: f64) -> Range<f64> {
        if self.spec.mode.is_flame_chart() {
            return self.chart_view(position);
        }
        let [earlier, later] = self.around(position).map(|window| &window.shown);
        earlier.start.min(later.start)..earlier.end.max(later.end)
    }

    /// The span that the timeline marks: like `drawn_from`, but interpolated between the windows.
    pub fn playhead(&self, position: f64) -> Range<f64> {
        if self.spec.mode.is_flame_chart() {
            return self.chart_view(position);
        }
        let [earlier, later] = self.around(position).map(|window| &window.shown);
        let between = |from: f64, to: f64| from + (to - from) * position.fract();
        between(earlier.start, later.start)..between(earlier.end, later.end)
    }
}

fn figures(selection: &Selection<'_>, profile: &Profile, windows: &[Window]) -> Vec<Figure> {
    let measure = profile.measure;
    let is_amount = (measure.unit == MeasureUnit::Bytes && !selection.is_of_survivors())
        || (measure.name, measure.unit) == (MeasureName::Blocked, MeasureUnit::Seconds)
        || matches!(profile.findings.finding(), Some(Finding::Stall(_)));
    if !is_amount || selection.versions.is_some() {
        return Vec::new();
    }
    let is_flow = measure.name == MeasureName::Allocated && selection.clock == Clock::Timestamps;
    let amount = |sample| selection.amount(sample);
    let figure = |Window { shown, .. }: &Window| {
        let indices = selection.indices_in(shown);
        let is_all = indices.len() == selection.samples.len();
        let sum: f64 = selection.samples[indices].iter().map(&amount).sum();
        match is_flow && !is_all && !shown.is_empty() {
            true => Figure::Rate((sum / (shown.end - shown.start)) as f32),
            false => Figure::Measured(sum as f32),
        }
    };
    windows.iter().map(figure).collect()
}
