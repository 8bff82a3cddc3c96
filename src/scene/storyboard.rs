//! All the scenes of a clip. What depends on the scene before is settled here, in one pass, before any pixels.

use foldhash::HashMap;
use rayon::prelude::*;

use super::bars::{Bar, Rows, Settler};
use super::captions::{self, Caption};
use super::chrome::Chrome;
use super::fire::Fire;
use super::labels::Labeller;
use super::layout::{self, Span};
use super::stage::Stage;
use super::{CELL_HEIGHT, Inks, Rect, Role, Scene, Shape, Text, palette};
use crate::color::Rgb;
use crate::graph::chart::{self, Call};
use crate::graph::windows::Window;
use crate::graph::{Profile, Widths, widths_at};
use crate::options::{Colors, Style};
use crate::recording::{Clock, Selection};
use crate::typeface::{CELL_WIDTH, Typeface};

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
        if self.colors == Colors::Colorblind { self.inks.text } else { Rgb::hex(0xf06bf0) }
    }

    pub(super) fn accent(&self) -> Rgb {
        palette::accent(self.colors, self.baseline.is_some())
    }
}

/// The part of the recording that a flame chart shows at once.
const CHART_VIEW: f64 = 0.2;

enum Look {
    Fire(Fire),
    Bars(Rows, Vec<Vec<Bar>>),
}

pub struct Storyboard<'a> {
    pub spec: SceneSpec,
    pub windows: Vec<Window>,
    profile: &'a Profile,
    typeface: &'a Typeface,
    stage: Stage,
    /// Each scene's position, and its second in the clip.
    moments: Vec<(f64, f64)>,
    calls: Vec<Call>,
    look: Look,
}

impl<'a> Storyboard<'a> {
    pub fn new(
        spec: SceneSpec,
        selection: &Selection<'_>,
        profile: &'a Profile,
        typeface: &'a Typeface,
        windows: Vec<Window>,
        moments: Vec<(f64, f64)>,
    ) -> Self {
        let stage = Stage::new(&spec, windows.len() > 1 && spec.clock != Clock::Profiles(1));
        let shortest_call = selection.duration() * CHART_VIEW * f64::from(spec.min_width.max(0.5))
            / f64::from(stage.graph.width);
        let calls =
            if spec.flamechart { chart::calls(selection, profile, shortest_call) } else { Vec::new() };
        let rows = Rows {
            area: stage.graph,
            height: 1,
            count: 0,
            inverted: spec.inverted,
            gap: 0,
            is_seamless: spec.in_cells,
        };
        let mut storyboard = Self {
            spec,
            windows,
            profile,
            typeface,
            stage,
            moments,
            calls,
            look: Look::Bars(rows, Vec::new()),
        };
        storyboard.look = match storyboard.spec.style {
            Style::Fire => Look::Fire(storyboard.fire()),
            Style::Blog => storyboard.settle(storyboard.rows(rows)),
        };
        storyboard
    }

    /// The seconds that a flame chart shows: the first, and how many.
    fn chart_view(&self, position: f64) -> (f64, f64) {
        let (start, end) = (self.windows[0].start, self.windows[self.windows.len() - 1].end);
        let length = ((end - start) * CHART_VIEW.max(1.0 / self.windows.len() as f64)).max(1e-6);
        (start + (end - start - length).max(0.0) * position / (self.windows.len() - 1).max(1) as f64, length)
    }

    fn widths(&self, position: f64) -> Widths {
        widths_at(&self.windows, &self.profile.nodes, position)
    }

    fn spans(&self, position: f64) -> Vec<Span> {
        let nodes = &self.profile.nodes;
        if self.spec.flamechart {
            let (start, length) = self.chart_view(position);
            return layout::in_view(&self.calls, nodes, start, length);
        }
        match self.spec.style {
            Style::Fire => layout::centred(&self.widths(position), nodes),
            Style::Blog => layout::left_aligned(&self.widths(position), nodes),
        }
    }

    /// A quantile, over the busy windows, of some measure of their depth.
    fn usual(&self, quantile: f32, depth: impl Fn(&[Span]) -> f32 + Sync) -> f32 {
        let busy: Vec<usize> =
            (0..self.windows.len()).filter(|&index| self.windows[index].width > 0.0).collect();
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

    fn fire(&self) -> Fire {
        let SceneSpec { colors, inverted, min_width, shades, labels, font_size, .. } = self.spec;
        let period = self
            .moments
            .last()
            .map_or(0.0, |last| last.1 + self.moments.get(1).map_or(0.0, |second| second.1))
            .max(2.0);
        let (graph, is_on_logs) = (self.stage.graph, self.spec.in_fireplace && self.spec.area.is_none());
        // The firebox has room beside the logs. Anywhere else, nothing may leave the area.
        let bulge = graph.width / 10;
        let area = if is_on_logs {
            graph
        } else {
            Rect { x: graph.x + bulge, width: graph.width - 2 * bulge, ..graph }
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
        let tallest =
            self.usual(0.5, |spans| fire.levels(spans).iter().map(|level| level.top).fold(0.0, f32::max));
        let most = if labels { fire.area.height as f32 * 0.5 / font_size } else { f32::MAX };
        Fire { rows_to_thin: (tallest * 0.64).min(most).max(5.5), ..fire }
    }

    fn rows(&self, rows: Rows) -> Rows {
        let SceneSpec { min_width, font_size, labels, in_cells, .. } = self.spec;
        let min_width = f64::from(min_width) / f64::from(rows.area.width);
        let needed = self.usual(0.85, |spans| layout::rows_needed(spans, min_width, 0.02) as f32).max(1.0);
        let room = (rows.area.height - if in_cells { CELL_HEIGHT / 2 } else { Rows::CUT_MARK }).max(1);
        // Over a picture rows stay compact, which leaves more of it to see and less of it to store again.
        let tallest = if self.spec.needs_plates { 1.7 } else { (28.0 / needed).clamp(2.5, 4.5) };
        let lowest = if labels { (font_size * 1.2).round() } else { 3.0 };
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

    fn labeller(&self) -> Option<Labeller<'a>> {
        self.spec
            .labels
            .then(|| Labeller::new(self.profile, self.typeface, self.spec.font_size, self.spec.raw))
    }

    fn settle(&self, rows: Rows) -> Look {
        let damping = if self.spec.flamechart { 0.0 } else { f64::from(self.spec.damping) };
        let labeller = self.labeller().filter(|_| rows.height as f32 >= self.spec.font_size);
        let mut settler = Settler {
            rows,
            min_width: self.spec.min_width.into(),
            damping,
            labeller,
            previous: HashMap::default(),
        };
        let mut scenes = Vec::with_capacity(self.moments.len());
        for batch in self.moments.chunks(64) {
            let laid_out: Vec<Vec<Span>> = batch.par_iter().map(|moment| self.spans(moment.0)).collect();
            for (spans, &(position, _)) in laid_out.iter().zip(batch) {
                let marking = self.marking(position);
                scenes.push(settler.settle(spans, |span| {
                    marking(span).unwrap_or_else(|| self.plain_fill(span, rows.count))
                }));
            }
        }
        Look::Bars(rows, scenes)
    }

    fn plain_fill(&self, span: &Span, rows: usize) -> Rgb {
        let function = self.profile.function(span.node);
        match self.spec.colors {
            Colors::Fire => palette::heat(Colors::Fire, 0.08 + (span.depth * 12 / rows) as f32 * 0.05),
            _ if function.layer() == 0 => self.spec.inks.neutral,
            colors => palette::of_function(colors, function),
        }
    }

    /// The colours that a caption, a search or a difference gives to boxes at this position.
    fn marking(&self, position: f64) -> impl Fn(&Span) -> Option<Rgb> {
        let captioned = captions::showing(&self.spec.captions, &self.windows, position)
            .and_then(|caption| caption.function);
        let first_busy = self.windows.iter().position(|window| window.width > 0.0).unwrap_or(0);
        let reference = match self.spec.baseline {
            Some(Baseline::First) => self.widths(first_busy as f64),
            Some(Baseline::Previous) => self.widths((position - 1.0).max(0.0)),
            _ => Widths::new(),
        };
        let total =
            self.spec.baseline.and_then(|_| self.widths(position).first().map(|root| root.1)).unwrap_or(1.0);
        move |span| {
            let earlier = || {
                reference
                    .binary_search_by_key(&span.node, |entry| entry.0)
                    .map_or(0.0, |at| reference[at].1 / reference[0].1)
            };
            let difference = |baseline| match baseline {
                Baseline::Other => span.width() / total - self.profile.baseline[span.node as usize],
                // After idle time there is nothing to compare with.
                _ if reference.is_empty() => 0.0,
                _ => span.width() / total - earlier(),
            };
            if self.profile.function(span.node).matched {
                Some(self.spec.search_color())
            } else if self.spec.baseline.is_none()
                && captioned == Some(self.profile.nodes[span.node as usize].function)
            {
                Some(self.spec.accent())
            } else {
                self.spec.baseline.map(difference).map(palette::of_difference)
            }
        }
    }

    pub fn len(&self) -> usize {
        self.moments.len()
    }

    /// The scene's position among the windows, and its second in the clip.
    pub fn moment(&self, index: usize) -> (f64, f64) {
        self.moments[index]
    }

    pub fn scene(&self, index: usize) -> Scene {
        let (position, seconds) = self.moments[index];
        let chrome =
            Chrome { spec: &self.spec, stage: &self.stage, typeface: self.typeface, windows: &self.windows };
        let mut scene = Scene::default();
        match &self.look {
            Look::Fire(fire) => {
                self.draw_fire(&mut scene, fire, position, self.spec.seconds_before + seconds)
            }
            Look::Bars(_, scenes) if scenes[index].is_empty() => chrome.idle(&mut scene),
            Look::Bars(rows, scenes) => self.draw_bars(&mut scene, rows, &scenes[index]),
        }
        let shown = if self.spec.flamechart {
            let windows = (self.windows.len() as f64 * CHART_VIEW).max(1.0);
            let start =
                (self.windows.len() as f64 - windows) * position / (self.windows.len() - 1).max(1) as f64;
            (start, start + windows)
        } else {
            (if self.spec.cumulative { 0.0 } else { position }, position + 1.0)
        };
        if let (Look::Bars(rows, _), true) = (&self.look, self.spec.flamechart) {
            let y = if rows.inverted { rows.area.y } else { rows.area.bottom() - rows.height + rows.gap };
            chrome.time_axis(
                &mut scene,
                Rect { y, height: rows.height - rows.gap, ..rows.area },
                self.chart_view(position),
            );
        }
        chrome.heading(&mut scene);
        chrome.notes(&mut scene, position, captions::showing(&self.spec.captions, &self.windows, position));
        chrome.timeline(&mut scene, shown);
        scene
    }

    fn label_text(&self, x: i32, face: Rect, content: String, ground: Rgb) -> Text {
        Text {
            x,
            y: face.y,
            height: face.height,
            size: self.spec.font_size,
            content,
            ink: palette::ink_on(ground),
            ground,
        }
    }

    fn draw_fire(&self, scene: &mut Scene, fire: &Fire, position: f64, seconds: f64) {
        let marking = self.marking(position);
        let by_function = |span: &Span| {
            (!palette::burns(fire.colors))
                .then(|| palette::of_function(fire.colors, self.profile.function(span.node)))
        };
        let bricks = fire
            .draw(scene, &self.spans(position), seconds, |span| marking(span).or_else(|| by_function(span)));
        let Some(mut labeller) = self.labeller() else { return };
        // The logs hide the root.
        let is_visible = |depth: usize| depth > 0 || !self.spec.in_fireplace;
        for brick in bricks
            .iter()
            .filter(|brick| brick.face.height as f32 >= self.spec.font_size && is_visible(brick.span.depth))
        {
            if let Some(label) = labeller.place(brick.span.node, 0, brick.face.width as i16, None) {
                scene.texts.push(self.label_text(
                    brick.face.x + i32::from(label.x),
                    brick.face,
                    labeller.text(brick.span.node, label),
                    brick.fill,
                ));
            }
        }
    }

    fn draw_bars(&self, scene: &mut Scene, rows: &Rows, bars: &[Bar]) {
        let labeller = self.labeller();
        // A flame chart has its time axis in the root's place.
        for bar in bars.iter().filter(|bar| bar.row > 0 || !self.spec.flamechart) {
            let rect = rows.rect(bar);
            if self.spec.needs_plates && !rows.is_seamless {
                // The joints between boxes are one colour. Slivers of a picture there would glitter as they move.
                let joint = rows.strip(bar, i32::from(bar.row) * rows.height, rows.height);
                scene.shapes.push(Shape::block(
                    Role::Joint,
                    bar.id,
                    self.spec.inks.ground,
                    Rect { width: i32::from(bar.right - bar.left), ..joint },
                ));
            }
            scene.shapes.push(Shape::block(Role::Bar, bar.id, bar.fill, rect));
            if let (Some(label), Some(labeller)) = (bar.label, &labeller) {
                scene.texts.push(self.label_text(
                    rows.area.x + i32::from(label.x),
                    rect,
                    labeller.text(bar.node, label),
                    bar.fill,
                ));
            }
            if bar.is_cut {
                let top = rows.count as i32 * rows.height;
                let stripes: &[(i32, i32)] =
                    if self.spec.in_cells { &[(0, CELL_HEIGHT / 2)] } else { &[(0, 2), (4, 1)] };
                let stripe = |(&(from, height), half)| {
                    Shape::block(
                        Role::CutMark,
                        bar.id * 2 + half,
                        self.spec.inks.muted,
                        rows.strip(bar, top + from, height),
                    )
                };
                scene.shapes.extend(stripes.iter().zip(0..).map(stripe));
            }
        }
    }

    /// The part of the graph's width that is cut off at the top, on average.
    pub fn usual_cut(&self) -> f64 {
        let Look::Bars(rows, scenes) = &self.look else { return 0.0 };
        let cut = scenes.iter().flatten().filter(|bar| bar.is_cut).map(|bar| f64::from(bar.right - bar.left));
        cut.sum::<f64>() / f64::from(rows.area.width) / scenes.len() as f64
    }
}
