//! One graph in one area, through all the scenes of a clip.
//!
//! A `Source` gives the exact spans of the boxes at any moment, a `Scale` fixes the row height for
//! the clip, and `Fills` picks colours. Bars depend on the previous scene, so all are settled up
//! front; a fire is computed on demand.

mod fills;
mod sizing;
mod source;

use std::collections::BTreeSet;

use rayon::prelude::*;

use self::fills::Fills;
pub use self::fills::fill_of;
pub use self::sizing::{STRETCH, Scale};
pub use self::source::Source;
use super::bars::{Bar, Rows, Settler};
use super::fire::Fire;
use super::labels::Labeller;
use super::{Rect, Scene, Typeface};
use crate::analysis::NodeId;
use crate::analysis::layout::Span;
use crate::captions::Caption;
use crate::common::color::Rgb;
use crate::common::units;
use crate::playback::Moment;

/// Scenes are laid out in parallel this many at a time, which bounds the spans in memory.
const BATCH: usize = 64;
/// With `--raw`, which asks for every frame, warn if more than this much of the width is cut off.
const MUCH_CUT_OFF: f64 = 0.4;

enum Content {
    Fire(Fire),
    Bars { rows: Rows, scenes: Vec<Vec<Bar>> },
}

/// A box that a caption is about.
pub struct Mark {
    pub rect: Rect,
    pub fill: Rgb,
    /// Its name and figure, or as much of them as the box has no room for.
    pub unsaid: String,
}

pub struct Panel<'a> {
    pub source: Source<'a>,
    typeface: &'a Typeface,
    content: Content,
}

impl<'a> Panel<'a> {
    /// `captioned[i]` is the caption that shows at `moments[i]`.
    pub fn new(
        source: Source<'a>,
        typeface: &'a Typeface,
        scale: Scale,
        moments: &[Moment],
        captioned: &[Option<&Caption>],
    ) -> Self {
        let content = match scale {
            Scale::Fire(fire) => Content::Fire(fire),
            Scale::Rows(rows) => {
                let scenes = settle(&source, typeface, rows, moments, captioned);
                Content::Bars { rows, scenes }
            }
        };
        Self {
            source,
            typeface,
            content,
        }
    }

    pub fn draw(&self, index: usize, moment: Moment, caption: Option<&Caption>) -> Scene {
        let mut scene = Scene::default();
        match &self.content {
            Content::Fire(fire) => self.draw_fire(&mut scene, fire, moment, caption),
            Content::Bars { rows, scenes } => {
                let labeller = labeller(&self.source, self.typeface);
                rows.draw(
                    &mut scene,
                    &self.source.spec,
                    &scenes[index],
                    labeller.as_ref(),
                );
            }
        }
        scene
    }

    pub fn is_empty(&self, index: usize) -> bool {
        matches!(&self.content, Content::Bars { scenes, .. } if scenes[index].is_empty())
    }

    /// The boxes that the scene's caption is about.
    pub fn marks(&self, index: usize) -> Vec<Mark> {
        let Content::Bars { rows, scenes } = &self.content else {
            return Vec::new();
        };
        let labeller = labeller(&self.source, self.typeface);
        let mark = |bar: &Bar| Mark {
            rect: rows.face(bar),
            fill: bar.fill,
            unsaid: labeller
                .as_ref()
                .map(|labeller| labeller.unsaid(bar, rows.face(bar)))
                .unwrap_or_default(),
        };
        scenes[index]
            .iter()
            .filter(|bar| bar.is_marked)
            .map(mark)
            .collect()
    }

    /// The boxes of a scene that each stand for one node, in pixels.
    pub fn boxes(&self, index: usize, moment: Moment) -> Vec<(NodeId, Rect)> {
        match &self.content {
            Content::Fire(fire) => {
                let spans = self.source.spans(moment);
                let bricks = fire.draw(&mut Scene::default(), &spans, moment.seconds, |_| None);
                bricks
                    .iter()
                    .map(|brick| (brick.span.node, brick.face))
                    .collect()
            }
            Content::Bars { rows, scenes } => {
                let whole = scenes[index].iter().filter(|bar| !bar.is_sliver);
                whole.map(|bar| (bar.node, rows.face(bar))).collect()
            }
        }
    }

    fn draw_fire(&self, scene: &mut Scene, fire: &Fire, moment: Moment, caption: Option<&Caption>) {
        let spec = &self.source.spec;
        let fills = Fills::at(&self.source, moment, caption);
        let seconds = spec.seconds_before + moment.seconds;
        let bricks = fire.draw(scene, &self.source.spans(moment), seconds, |span| {
            fills.of_brick(span)
        });
        let Some(mut labeller) = labeller(&self.source, self.typeface) else {
            return;
        };
        for brick in &bricks {
            let is_hidden = brick.span.depth == 0 && spec.is_on_logs();
            if !is_hidden && brick.face.height as f32 >= spec.font_size {
                scene
                    .texts
                    .extend(labeller.on_brick(brick.span.node, brick.face, brick.fill));
            }
        }
    }

    /// The names of the boxes that ever have a label.
    pub fn labelled_names(&self) -> BTreeSet<&str> {
        let Content::Bars { scenes, .. } = &self.content else {
            return BTreeSet::new();
        };
        let labelled = scenes.iter().flatten().filter(|bar| bar.label.is_some());
        let nodes: BTreeSet<_> = labelled.map(|bar| bar.node).collect();
        let name = |node| &*self.source.profile.function(node).label;
        nodes.into_iter().map(name).collect()
    }

    pub fn warning(&self) -> Option<String> {
        let Content::Bars { rows, scenes } = &self.content else {
            return None;
        };
        if self.source.is_too_long {
            let warning = "the range is too long for a flame chart to show single calls; \
                           narrow it with --from and --to";
            return Some(warning.into());
        }
        let cut = scenes.iter().flatten().filter(|bar| bar.is_cut);
        let pixels: f64 = cut.map(|bar| f64::from(bar.width())).sum();
        let part = pixels / f64::from(rows.area.width) / scenes.len() as f64;
        (part > MUCH_CUT_OFF && self.source.spec.picture.raw).then(|| {
            format!(
                "{} of the graph is cut off at the top (marked with stripes); \
                 use a taller --size, --no-labels or --focus",
                units::percent(part)
            )
        })
    }
}

fn labeller<'a>(source: &Source<'a>, typeface: &'a Typeface) -> Option<Labeller<'a>> {
    let spec = &source.spec;
    spec.picture
        .labels
        .then(|| Labeller::new(source.profile, typeface, spec))
}

/// Lays out, snaps and colours the bars of every scene, in order.
fn settle(
    source: &Source<'_>,
    typeface: &Typeface,
    rows: Rows,
    moments: &[Moment],
    captioned: &[Option<&Caption>],
) -> Vec<Vec<Bar>> {
    let spec = &source.spec;
    let holds_text = rows.tall as f32 >= spec.font_size;
    let labeller = labeller(source, typeface).filter(|_| holds_text);
    let labeller = labeller.map(|labeller| labeller.for_rows(rows.tall - rows.gap));
    let mut settler = Settler::new(rows, spec, source.profile, labeller);
    let mut scenes = Vec::with_capacity(moments.len());
    for (batch, captions) in moments.chunks(BATCH).zip(captioned.chunks(BATCH)) {
        let stays: Vec<&[Moment]> = batch.chunk_by(Moment::has_layout_of).collect();
        let laid_out: Vec<Vec<Span>> = stays.par_iter().map(|stay| source.spans(stay[0])).collect();
        let of_each_moment = laid_out
            .iter()
            .zip(&stays)
            .flat_map(|(spans, stay)| std::iter::repeat_n(spans, stay.len()));
        for ((spans, &moment), &caption) in of_each_moment.zip(batch).zip(captions) {
            let fills = Fills::at(source, moment, caption);
            let mut bars = settler.settle(spans, source.detail_at(moment.position), moment.view);
            fills.paint(&mut bars, rows.count());
            scenes.push(bars);
        }
    }
    scenes
}
