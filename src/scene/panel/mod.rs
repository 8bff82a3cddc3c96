//! One graph in one area, through all the scenes of a clip.
//!
//! A `Source` gives the exact spans of the boxes at any moment, a `Scale` fixes the row height for
//! the clip, and `Fills` picks colours. Bars depend on the previous scene, so all are settled up
//! front; a fire is computed on demand. A `Ghost` outlines a comparison's old graph behind the new.

mod fills;
mod ghost;
mod sizing;
mod source;

use std::collections::BTreeSet;

use rayon::prelude::*;

use self::fills::Fills;
pub use self::fills::fill_of;
use self::ghost::Ghost;
pub use self::sizing::Scale;
pub use self::source::Source;
use super::bars::{Bar, Rows, Settler};
use super::fire::Fire;
use super::labels::Labeller;
use super::{Rect, Scene, Typeface};
use crate::analysis::layout;
use crate::analysis::layout::Span;
use crate::analysis::{FunctionId, widths_at};
use crate::captions::Caption;
use crate::common::units;
use crate::playback::{Moment, View};

/// Scenes are laid out in parallel this many at a time, which bounds the spans in memory.
const BATCH: usize = 64;
/// With `--raw`, which asks for every frame, warn if more than this much of the width is cut off.
const MUCH_CUT_OFF: f64 = 0.4;

enum Content {
    Fire(Fire),
    Bars { rows: Rows, scenes: Vec<Vec<Bar>> },
}

pub struct Panel<'a> {
    pub source: Source<'a>,
    typeface: &'a Typeface,
    content: Content,
    ghost: Option<Ghost>,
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
        let mut ghost = None;
        let content = match scale {
            Scale::Fire(fire) => Content::Fire(fire),
            Scale::Rows(rows) => {
                ghost = old_bars(&source, rows, moments[0]).map(Ghost::new);
                let scenes = settle(&source, typeface, rows, moments, captioned);
                Content::Bars { rows, scenes }
            }
        };
        Self {
            source,
            typeface,
            content,
            ghost,
        }
    }

    fn ghost_at(&self, moment: Moment) -> Option<&Ghost> {
        let is_comparable = moment.view == View::WHOLE && self.source.is_total(moment.position);
        self.ghost.as_ref().filter(|_| is_comparable)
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
                if let Some(ghost) = self.ghost_at(moment) {
                    ghost.draw(
                        &mut scene,
                        &self.source,
                        self.typeface,
                        rows,
                        &scenes[index],
                    );
                }
            }
        }
        scene
    }

    pub fn is_empty(&self, index: usize) -> bool {
        matches!(&self.content, Content::Bars { scenes, .. } if scenes[index].is_empty())
    }

    /// The boxes of `functions` in one scene or, if they have none there, their ghost outlines.
    pub fn boxes_of(&self, index: usize, moment: Moment, functions: &[FunctionId]) -> Vec<Rect> {
        let Content::Bars { rows, scenes } = &self.content else {
            return Vec::new();
        };
        let nodes = &self.source.profile.nodes;
        let is_its =
            |bar: &&Bar| !bar.is_sliver && functions.contains(&nodes[bar.node as usize].function);
        let mut bars: Vec<Bar> = scenes[index].iter().filter(is_its).copied().collect();
        if let Some(ghost) = self.ghost_at(moment).filter(|_| bars.is_empty()) {
            bars.extend(ghost.boxes_of(&self.source, &scenes[index], functions));
        }
        bars.iter().map(|bar| rows.face(bar)).collect()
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

fn old_bars(source: &Source<'_>, rows: Rows, moment: Moment) -> Option<Vec<Bar>> {
    let nodes = &source.profile.nodes;
    let widths = widths_at(std::slice::from_ref(source.old.as_ref()?), nodes, 0.0);
    let mut settler = Settler::new(rows, &source.spec, source.profile, None);
    let mut bars = settler.settle(&layout::left_aligned(&widths, nodes));
    let fills = Fills::at(source, moment, None);
    for bar in &mut bars {
        fills.paint(bar, rows.count);
    }
    Some(bars)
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
    let holds_text = rows.height as f32 >= spec.font_size;
    let labeller = labeller(source, typeface).filter(|_| holds_text);
    let mut settler = Settler::new(rows, spec, source.profile, labeller);
    let mut scenes = Vec::with_capacity(moments.len());
    for (batch, captions) in moments.chunks(BATCH).zip(captioned.chunks(BATCH)) {
        let lay_out = |&moment: &Moment| source.spans(moment);
        let laid_out: Vec<Vec<Span>> = batch.par_iter().map(lay_out).collect();
        for ((spans, &moment), &caption) in laid_out.iter().zip(batch).zip(captions) {
            let fills = Fills::at(source, moment, caption);
            let mut bars = settler.settle(spans);
            for bar in &mut bars {
                fills.paint(bar, rows.count);
            }
            scenes.push(bars);
        }
    }
    scenes
}
