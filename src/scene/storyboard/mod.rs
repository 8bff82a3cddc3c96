//! All the scenes of a clip. What depends on the scene before is settled here, in one pass, before any pixels.

mod fills;
mod sizing;

use foldhash::HashMap;
use rayon::prelude::*;

use super::bars::{Bar, Rows, Settler};
use super::captions;
use super::chrome::Chrome;
use super::fire::Fire;
use super::labels::Labeller;
use super::layout::{self, Span};
use super::stage::Stage;
use super::{CELL_HEIGHT, Rect, Role, Scene, SceneSpec, Shape, Text, palette};
use crate::analysis::chart::{self, Call};
use crate::analysis::windows::Window;
use crate::analysis::{Profile, Widths, widths_at};
use crate::common::color::Rgb;
use crate::options::Style;
use crate::recording::{Clock, Selection};
use crate::scene::typeface::Typeface;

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
        let calls = if spec.flamechart {
            chart::calls(selection, profile, shortest_call)
        } else {
            Vec::new()
        };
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
        let (start, end) = (
            self.windows[0].start,
            self.windows[self.windows.len() - 1].end,
        );
        let length = ((end - start) * CHART_VIEW.max(1.0 / self.windows.len() as f64)).max(1e-6);
        (
            start
                + (end - start - length).max(0.0) * position
                    / (self.windows.len() - 1).max(1) as f64,
            length,
        )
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

    fn labeller(&self) -> Option<Labeller<'a>> {
        self.spec.labels.then(|| {
            Labeller::new(
                self.profile,
                self.typeface,
                self.spec.font_size,
                self.spec.raw,
            )
        })
    }

    fn settle(&self, rows: Rows) -> Look {
        let damping = if self.spec.flamechart {
            0.0
        } else {
            f64::from(self.spec.damping)
        };
        let labeller = self
            .labeller()
            .filter(|_| rows.height as f32 >= self.spec.font_size);
        let mut settler = Settler {
            rows,
            min_width: self.spec.min_width.into(),
            damping,
            labeller,
            previous: HashMap::default(),
        };
        let mut scenes = Vec::with_capacity(self.moments.len());
        for batch in self.moments.chunks(64) {
            let laid_out: Vec<Vec<Span>> = batch
                .par_iter()
                .map(|moment| self.spans(moment.0))
                .collect();
            for (spans, &(position, _)) in laid_out.iter().zip(batch) {
                let marking = self.marking(position);
                scenes.push(settler.settle(spans, |span| {
                    marking(span).unwrap_or_else(|| self.plain_fill(span, rows.count))
                }));
            }
        }
        Look::Bars(rows, scenes)
    }

    pub fn scene_count(&self) -> usize {
        self.moments.len()
    }

    /// The scene's position among the windows, and its second in the clip.
    pub fn moment(&self, index: usize) -> (f64, f64) {
        self.moments[index]
    }

    pub fn scene(&self, index: usize) -> Scene {
        let (position, seconds) = self.moments[index];
        let chrome = Chrome {
            spec: &self.spec,
            stage: &self.stage,
            typeface: self.typeface,
            windows: &self.windows,
        };
        let mut scene = Scene::default();
        match &self.look {
            Look::Fire(fire) => self.draw_fire(
                &mut scene,
                fire,
                position,
                self.spec.seconds_before + seconds,
            ),
            Look::Bars(_, scenes) if scenes[index].is_empty() => chrome.idle(&mut scene),
            Look::Bars(rows, scenes) => self.draw_bars(&mut scene, rows, &scenes[index]),
        }
        let shown = if self.spec.flamechart {
            let windows = (self.windows.len() as f64 * CHART_VIEW).max(1.0);
            let start = (self.windows.len() as f64 - windows) * position
                / (self.windows.len() - 1).max(1) as f64;
            (start, start + windows)
        } else {
            (
                if self.spec.cumulative { 0.0 } else { position },
                position + 1.0,
            )
        };
        if let (Look::Bars(rows, _), true) = (&self.look, self.spec.flamechart) {
            let y = if rows.inverted {
                rows.area.y
            } else {
                rows.area.bottom() - rows.height + rows.gap
            };
            chrome.time_axis(
                &mut scene,
                Rect {
                    y,
                    height: rows.height - rows.gap,
                    ..rows.area
                },
                self.chart_view(position),
            );
        }
        chrome.heading(&mut scene);
        chrome.notes(
            &mut scene,
            position,
            captions::showing(&self.spec.captions, &self.windows, position),
        );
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
        let bricks = fire.draw(scene, &self.spans(position), seconds, |span| {
            marking(span).or_else(|| by_function(span))
        });
        let Some(mut labeller) = self.labeller() else {
            return;
        };
        // The logs hide the root.
        let is_visible = |depth: usize| depth > 0 || !self.spec.in_fireplace;
        for brick in bricks.iter().filter(|brick| {
            brick.face.height as f32 >= self.spec.font_size && is_visible(brick.span.depth)
        }) {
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
        for bar in bars
            .iter()
            .filter(|bar| bar.row > 0 || !self.spec.flamechart)
        {
            let rect = rows.rect(bar);
            if self.spec.needs_plates && !rows.is_seamless {
                // The joints between boxes are one colour. Slivers of a picture there would glitter as they move.
                let joint = rows.strip(bar, i32::from(bar.row) * rows.height, rows.height);
                scene.shapes.push(Shape::block(
                    Role::Joint,
                    bar.id,
                    self.spec.inks.ground,
                    Rect {
                        width: i32::from(bar.right - bar.left),
                        ..joint
                    },
                ));
            }
            scene
                .shapes
                .push(Shape::block(Role::Bar, bar.id, bar.fill, rect));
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
                let stripes: &[(i32, i32)] = if self.spec.in_cells {
                    &[(0, CELL_HEIGHT / 2)]
                } else {
                    &[(0, 2), (4, 1)]
                };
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
        let Look::Bars(rows, scenes) = &self.look else {
            return 0.0;
        };
        let cut = scenes
            .iter()
            .flatten()
            .filter(|bar| bar.is_cut)
            .map(|bar| f64::from(bar.right - bar.left));
        cut.sum::<f64>() / f64::from(rows.area.width) / scenes.len() as f64
    }
}
