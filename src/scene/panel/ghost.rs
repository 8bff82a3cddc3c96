//! A comparison's old graph, drawn as outlines wherever the new graph does not cover it.

use super::source::Source;
use crate::analysis::FunctionId;
use crate::recording::pair::BEFORE;
use crate::scene::bars::{Bar, Rows};
use crate::scene::{Rect, Role, Scene, Text, Typeface, palette};

/// The least shrinkage that gets an outline, in ems. Less is noise, and would only add clutter.
const NARROWEST: f32 = 1.0;
/// How far an old box's inside and its edge are mixed towards the background colour.
const INSIDE_FADE: f32 = 0.9;
const EDGE_FADE: f32 = 0.35;

pub struct Ghost {
    /// In drawing order, without slivers.
    bars: Vec<Bar>,
}

impl Ghost {
    pub fn new(mut bars: Vec<Bar>) -> Self {
        bars.retain(|bar| !bar.is_sliver);
        Self { bars }
    }

    /// For each old box that has shrunk, its widest part that no new box covers. A box that has
    /// only moved gets no outline.
    fn bare(&self, source: &Source<'_>, new: &[Bar]) -> impl Iterator<Item = Bar> {
        let narrowest = (NARROWEST * source.spec.font_size) as i32;
        let uncovered = move |old: &Bar| {
            let mut widest = old.left..old.left;
            let mut left = old.left;
            let covers = new
                .iter()
                .filter(|bar| bar.row == old.row && !bar.is_sliver);
            let edges = covers.map(|bar| bar.left..bar.right);
            for cover in edges.chain(std::iter::once(old.right..old.right)) {
                let gap = left..cover.start.min(old.right);
                widest = std::cmp::max_by_key(gap, widest, |part| part.len());
                left = left.max(cover.end);
            }
            Bar {
                left: widest.start,
                right: widest.end,
                ..*old
            }
        };
        let has_shrunk = move |old: &&Bar| {
            let now = new
                .iter()
                .find(|bar| bar.node == old.node && !bar.is_sliver);
            old.width() - now.map_or(0, Bar::width) >= narrowest
        };
        let parts = self.bars.iter().filter(has_shrunk).map(uncovered);
        parts.filter(move |part| part.width() >= narrowest)
    }

    pub fn draw(
        &self,
        scene: &mut Scene,
        source: &Source<'_>,
        typeface: &Typeface,
        rows: &Rows,
        new: &[Bar],
    ) {
        let spec = &source.spec;
        let stroke = (spec.metrics.stroke / 2).max(1);
        let ground = spec.inks.ground;
        for old in self.bare(source, new) {
            let face = rows.face(&old);
            let inside = old.fill.mix(ground, INSIDE_FADE);
            let ink = palette::as_text(old.fill, &spec.inks);
            let edge = ink.mix(ground, EDGE_FADE);
            scene.block(Role::Ghost, 2 * old.id, edge, face);
            scene.block(
                Role::Ghost,
                2 * old.id + 1,
                inside,
                face.inset(stroke, stroke),
            );
            let Some(content) = words(source, typeface, &old, face) else {
                continue;
            };
            let style = spec.label_type();
            scene.texts.push(Text {
                x: face.x + (face.width - typeface.width(&content, style)) / 2,
                y: face.y,
                height: face.height,
                style,
                content,
                ink: palette::legible(ink, inside),
                ground: inside,
            });
        }
        self.mark_old_widths(scene, source, rows, new);
    }

    /// A grown box would cover its outline, so two notches, clear of the label, mark its old width.
    fn mark_old_widths(&self, scene: &mut Scene, source: &Source<'_>, rows: &Rows, new: &[Bar]) {
        const NOTCH_PARTS: i32 = 4;
        let stroke = source.spec.metrics.stroke;
        let least_growth = (2.0 * NARROWEST * source.spec.font_size) as i32;
        let is_in_story = |bar: &&Bar| source.profile.nodes[bar.node as usize].is_sought;
        for bar in new.iter().filter(|bar| !bar.is_sliver).filter(is_in_story) {
            let old = self.bars.iter().find(|old| old.node == bar.node);
            let Some(old) = old.filter(|old| bar.width() - old.width() >= least_growth) else {
                continue;
            };
            let face = rows.face(bar);
            let height = face.height / NOTCH_PARTS;
            for (y, id) in [face.y, face.bottom() - height]
                .into_iter()
                .zip(2 * bar.id..)
            {
                let rect = Rect::new(
                    face.x + old.width() - stroke,
                    y,
                    stroke + stroke / 2,
                    height,
                );
                scene.block(Role::OldEdge, id, source.spec.inks.ground, rect);
            }
        }
    }

    /// The uncovered parts of the old boxes of `functions`.
    pub fn boxes_of(
        &self,
        source: &Source<'_>,
        new: &[Bar],
        functions: &[FunctionId],
    ) -> impl Iterator<Item = Bar> {
        let nodes = &source.profile.nodes;
        let parts = self.bare(source, new);
        parts.filter(move |old| functions.contains(&nodes[old.node as usize].function))
    }
}

/// The label of a ghost that caused the change: `formatDate was 2.4 s`, or as much as fits.
fn words(source: &Source<'_>, typeface: &Typeface, old: &Bar, face: Rect) -> Option<String> {
    let Source { spec, profile, .. } = source;
    let pair = profile.pair.as_ref()?;
    let function = profile.nodes[old.node as usize].function;
    let is_cause = profile
        .findings
        .causes
        .iter()
        .any(|cause| cause.function == function);
    if !is_cause || !spec.picture.labels || (face.height as f32) < spec.font_size {
        return None;
    }
    let name = typeface.drawable(&profile.short_label(function));
    let amount = f64::from(old.exact_width) * pair.largest();
    let amount = pair.write(amount.min(pair.amounts()[BEFORE]));
    let room = face.width - spec.font_size as i32;
    [format!("{name} was {amount}"), format!("was {amount}")]
        .into_iter()
        .find(|words| typeface.width(words, spec.label_type()) <= room)
}
