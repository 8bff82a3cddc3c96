//! One graph in one area, through all the scenes of a clip.
//!
//! What depends on the scene before is settled here, in one pass, so that any scene can then be
//! drawn alone.

mod fills;
mod sizing;
mod source;

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

pub use self::source::Graph;
use self::source::Source;
use super::bars::{Bar, Rows, Settler};
use super::chrome::Chrome;
use super::fire::Fire;
use super::labels::Labeller;
use super::layout::Span;
use super::{Look, Moment, Rect, Scene, SceneSpec, Typeface, palette};
use crate::analysis::windows::Window;

/// Scenes are laid out in parallel this many at a time, which bounds the spans in memory.
const BATCH: usize = 64;

enum Figure {
    Fire(Fire),
    Bars { rows: Rows, scenes: Vec<Vec<Bar>> },
}

pub struct Panel<'a> {
    source: Source<'a>,
    typeface: &'a Typeface,
    figure: Figure,
}

impl<'a> Panel<'a> {
    pub fn new(
        spec: &Arc<SceneSpec>,
        typeface: &'a Typeface,
        graph: Graph<'a>,
        area: Rect,
        moments: &[Moment],
    ) -> Self {
        let source = Source::new(spec, graph, area);
        let figure = match spec.look {
            Look::Fire => Figure::Fire(sizing::fire(&source, area, moments)),
            Look::Bars => {
                let rows = sizing::rows(&source, area);
                let scenes = settle(&source, typeface, rows, moments);
                Figure::Bars { rows, scenes }
            }
        };
        Self {
            source,
            typeface,
            figure,
        }
    }

    pub fn windows(&self) -> &[Window] {
        &self.source.windows
    }

    /// The stretch of windows that the graph shows: 0..1 is the first window.
    pub fn windows_shown(&self, position: f64) -> Range<f64> {
        self.source.windows_shown(position)
    }

    pub fn draw(&self, index: usize, moment: Moment, chrome: &Chrome<'_>) -> Scene {
        let spec = &self.source.spec;
        let mut scene = Scene::default();
        match &self.figure {
            Figure::Fire(fire) => self.draw_fire(&mut scene, fire, moment),
            Figure::Bars { rows, scenes } => {
                let bars = &scenes[index];
                if bars.is_empty() {
                    chrome.idle(&mut scene, rows.area);
                }
                let labeller = labeller(&self.source, self.typeface);
                rows.draw(&mut scene, spec, bars, labeller.as_ref());
                if spec.flamechart {
                    let seconds = self.source.chart_view(moment.position);
                    chrome.time_axis(&mut scene, rows.root_row(), seconds);
                }
            }
        }
        scene
    }

    fn draw_fire(&self, scene: &mut Scene, fire: &Fire, moment: Moment) {
        let Source { spec, profile, .. } = &self.source;
        let marking = fills::Marking::at(&self.source, moment);
        let is_by_function = !palette::burns(fire.colors);
        let fill = |span: &Span| {
            let own = || palette::of_function(fire.colors, profile.function(span.node));
            marking.of(span).or_else(|| is_by_function.then(own))
        };
        let seconds = spec.seconds_before + moment.seconds;
        let bricks = fire.draw(scene, &self.source.spans(moment), seconds, fill);
        let Some(mut labeller) = labeller(&self.source, self.typeface) else {
            return;
        };
        for brick in &bricks {
            let is_hidden = brick.span.depth == 0 && spec.logs_hide_root;
            if is_hidden || (brick.face.height as f32) < spec.font_size {
                continue;
            }
            let node = brick.span.node;
            if let Some(label) = labeller.place(node, 0, brick.face.width as i16, None) {
                let text = labeller.text(node, label, brick.face.x, brick.face, brick.fill);
                scene.texts.push(text);
            }
        }
    }

    /// The part of the graph's width that is cut off at the top, on average.
    pub fn usual_cut(&self) -> f64 {
        let Figure::Bars { rows, scenes } = &self.figure else {
            return 0.0;
        };
        let cut = scenes.iter().flatten().filter(|bar| bar.is_cut);
        let pixels: f64 = cut.map(|bar| f64::from(bar.width())).sum();
        pixels / f64::from(rows.area.width) / scenes.len() as f64
    }
}

fn labeller<'a>(source: &Source<'a>, typeface: &'a Typeface) -> Option<Labeller<'a>> {
    let spec = &source.spec;
    spec.labels
        .then(|| Labeller::new(source.profile, typeface, spec.font_size, spec.raw))
}

/// The boxes of every scene.
fn settle(
    source: &Source<'_>,
    typeface: &Typeface,
    rows: Rows,
    moments: &[Moment],
) -> Vec<Vec<Bar>> {
    let spec = &source.spec;
    // A flame chart scrolls, so its edges cannot hold still.
    let damping = if spec.flamechart { 0.0 } else { spec.damping };
    let holds_text = rows.height as f32 >= spec.font_size;
    let labeller = labeller(source, typeface).filter(|_| holds_text);
    let mut settler = Settler::new(rows, spec.min_width.into(), damping.into(), labeller);
    let mut scenes = Vec::with_capacity(moments.len());
    for batch in moments.chunks(BATCH) {
        let lay_out = |&moment: &Moment| source.spans(moment);
        let laid_out: Vec<Vec<Span>> = batch.par_iter().map(lay_out).collect();
        for (spans, &moment) in laid_out.iter().zip(batch) {
            let marking = fills::Marking::at(source, moment);
            let fill = |span: &Span| {
                let plain = || fills::plain(source, span, rows.count);
                marking.of(span).unwrap_or_else(plain)
            };
            scenes.push(settler.settle(spans, fill));
        }
    }
    scenes
}
