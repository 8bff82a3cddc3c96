//! The tag under each graph of a comparison: the recording's name and total, with a gauge (a bar as
//! long as the total) or a timeline.

use super::pen::{Pen, Plate};
use super::timeline::{Draft, Timeline};
use crate::analysis::Profile;
use crate::captions::NEW_GRAPH;
use crate::playback::Moment;
use crate::recording::pair::{AFTER, BEFORE, Pair};
use crate::scene::panel::Source;
use crate::scene::{Rect, Role, Scene, Text, palette, regions};
use crate::settings::{Contrast, Showing};

/// In stroke widths.
const GAUGE_HEIGHT: i32 = 5;
/// The largest fraction of the height that a side's timeline, or the two tags' text, may take.
const LARGEST_PART: f32 = 0.4;
/// How far a gauge's grey is from neutral towards muted.
const GAUGE_STRENGTH: f32 = 0.45;

struct Tag {
    line: Rect,
    gauge: Option<Rect>,
    timeline: Option<Timeline>,
}

pub struct Sides<'a> {
    contrast: Contrast,
    pair: &'a Pair,
    profile: &'a Profile,
    /// The tags for before and after. Empty if there is no room for them.
    tags: Vec<Tag>,
}

impl<'a> Sides<'a> {
    /// Returns the tags and the area left for each graph. `None` unless this is a comparison.
    pub fn new(pen: &Pen<'_>, profile: &'a Profile, mut free: Rect) -> Option<(Self, Vec<Rect>)> {
        let spec = &pen.spec;
        let contrast = spec.mode.contrast()?.clone();
        let mut tags = Vec::new();
        let has_room = |area: Rect| 2 * spec.metrics.name.line <= part_of(area, LARGEST_PART);
        let areas = if contrast.showing == Showing::Morph {
            if has_room(free) {
                tags = vec![tag(pen, &mut free, None), tag(pen, &mut free, None)];
                tags.reverse();
            }
            vec![regions::graph_area(spec, free)]
        } else {
            let whole = regions::graph_area(spec, free);
            let mut areas = [BEFORE, AFTER].map(|side| regions::panel_area(spec, whole, side, 2));
            for (side, area) in areas.iter_mut().enumerate().filter(|_| has_room(whole)) {
                let plays = contrast.showing == Showing::Playing && spec.style.explains;
                let timeline = plays.then(|| timeline(pen, profile, side, area)).flatten();
                // A fire must stay on its logs, so its tag goes in front of them and takes no room.
                let mut floor = Rect {
                    y: free.bottom(),
                    height: 0,
                    ..*area
                };
                let room = if spec.is_on_logs() { &mut floor } else { area };
                tags.push(tag(pen, room, timeline));
            }
            areas.into()
        };
        let sides = Self {
            contrast,
            pair: profile.pair.as_ref()?,
            profile,
            tags,
        };
        Some((sides, areas))
    }

    pub fn draw(&self, scene: &mut Scene, pen: &Pen<'_>, source: &Source<'_>, moment: Moment) {
        let is_total = source.is_total(moment.position);
        // How far the morph from the old graph to the new one has come, from 0 to 1.
        let progress = match self.contrast.showing {
            Showing::Morph => {
                let [from, to] = source
                    .around(moment.position)
                    .map(|at| at.start / NEW_GRAPH);
                let part = moment.position.fract();
                from + (to - from) * part * part * (3.0 - 2.0 * part)
            }
            Showing::Totals | Showing::Playing => 1.0,
        };
        for (side, tag) in self.tags.iter().enumerate() {
            let mut own = Scene::default();
            if side == BEFORE || progress > 0.0 {
                let progress = if side == BEFORE { 0.0 } else { progress };
                self.words(&mut own, pen, tag, side, side == BEFORE || progress == 1.0);
                self.gauge(&mut own, pen, tag, progress);
            }
            if let Some(timeline) = &tag.timeline {
                let shown = (!is_total).then(|| source.playhead(moment.position));
                timeline.draw(&mut own, pen, shown);
            }
            scene.add_panel(side + 1, own);
        }
    }

    /// Draws a tag's text, such as `after  2.96 s, −32%`.
    fn words(&self, scene: &mut Scene, pen: &Pen<'_>, tag: &Tag, side: usize, has_figures: bool) {
        let (inks, metrics) = (&pen.spec.inks, &pen.spec.metrics);
        let amounts = self.pair.amounts();
        let mut figures = self.pair.write(amounts[side]);
        let mut line = pen.inset(tag.line);
        let with_change = format!("{figures}, {}", self.pair.write_change());
        let needed = pen.width(&self.contrast.names[side], metrics.name)
            + metrics.padding
            + pen.width(&with_change, metrics.name);
        if side == AFTER && self.profile.findings.is_decided() && needed <= line.width {
            figures = with_change;
        }
        let figures = pen.text(line, &figures, metrics.name, inks.text);
        line.width -= pen.width_of(&figures) + metrics.padding;
        let name = pen.text(line, &self.contrast.names[side], metrics.name, inks.muted);
        let x = name.x + pen.width_of(&name) + metrics.padding;
        let right = x + pen.width_of(&figures) + (line.x - tag.line.x);
        let plate = match (tag.gauge, &tag.timeline) {
            (Some(gauge), _) => tag.line.through(gauge.inset(0, -metrics.space / 2)),
            (None, Some(timeline)) => tag.line.through(timeline.strip),
            (None, None) => Rect {
                width: right - tag.line.x,
                ..tag.line
            },
        };
        pen.plate(scene, Plate::Side, plate);
        scene.texts.push(name);
        scene
            .texts
            .extend(has_figures.then_some(Text { x, ..figures }));
    }

    /// Draws a bar as wide as the graph, with the main cause's work coloured at its right end.
    fn gauge(&self, scene: &mut Scene, pen: &Pen<'_>, tag: &Tag, progress: f64) {
        let Some(gauge) = tag.gauge else {
            return;
        };
        let spec = &pen.spec;
        let pixels = |[before, after]: [f64; 2]| {
            let amount = before + (after - before) * progress;
            (amount / self.pair.largest() * f64::from(gauge.width)).round() as i32
        };
        let width = (pixels(self.pair.amounts()) - spec.metrics.gap).max(0);
        let grey = spec.inks.neutral.mix(spec.inks.muted, GAUGE_STRENGTH);
        scene.block(Role::Load, 0, grey, Rect { width, ..gauge });
        if let Some(cause) = self.profile.findings.causes.first() {
            let its = pixels(cause.amounts).min(width);
            let rect = Rect {
                x: gauge.x + width - its,
                width: its,
                ..gauge
            };
            let hue = palette::of_subject(spec, self.profile, cause.function);
            scene.block(Role::Load, 1, hue.unwrap_or(spec.inks.text), rect);
        }
    }
}

fn part_of(area: Rect, part: f32) -> i32 {
    (area.height as f32 * part) as i32
}

/// Lays out a tag, and removes its height from the bottom of `area`.
fn tag(pen: &Pen<'_>, area: &mut Rect, timeline: Option<Timeline>) -> Tag {
    let metrics = &pen.spec.metrics;
    let has_gauge = pen.spec.style.explains && timeline.is_none();
    let gauge = has_gauge.then(|| area.take_bottom(GAUGE_HEIGHT * metrics.stroke));
    let line = area.take_bottom(metrics.name.line + metrics.gap);
    area.take_bottom(metrics.space * 3 / 4);
    Tag {
        line,
        gauge,
        timeline,
    }
}

/// Lays out one side's timeline if it fits, and removes its height from the bottom of `area`.
fn timeline(pen: &Pen<'_>, profile: &Profile, side: usize, area: &mut Rect) -> Option<Timeline> {
    let room = Rect {
        height: part_of(*area, LARGEST_PART),
        ..pen.inset(*area)
    };
    let draft = Draft::new(pen, profile, side, room)?;
    let strip = pen.inset(area.take_bottom(draft.least_height));
    area.take_bottom(pen.spec.metrics.space);
    Some(draft.place(pen, strip))
}
