//! Divides a comparison's canvas: the staircase of totals, and then each graph with its name and its timeline.

use super::pen::{Pen, Plate};
use super::timeline::{Draft, Timeline};
use super::totals::Staircase;
use crate::analysis::Profile;
use crate::playback::Moment;
use crate::scene::panel::Source;
use crate::scene::{Rect, Role, Scene, regions};
use crate::settings::Showing;

/// The largest fraction of the height that a side's timeline, or the names of two graphs, may take.
const LARGEST_PART: f32 = 0.4;

struct Side {
    /// Where its name goes, if there is room.
    line: Option<Rect>,
    timeline: Option<Timeline>,
}

pub struct Sides {
    staircase: Option<Staircase>,
    /// What each graph is called. A fire has no bars, so there the total follows the name.
    tags: Vec<String>,
    /// A morph has one.
    sides: Vec<Side>,
}

fn part_of(area: Rect) -> i32 {
    (area.height as f32 * LARGEST_PART) as i32
}

impl Sides {
    /// Also returns the area left for each graph. `None` unless this is a comparison.
    pub fn new(pen: &Pen<'_>, profile: &Profile, mut free: Rect) -> Option<(Self, Vec<Rect>)> {
        let spec = &pen.spec;
        let metrics = &spec.metrics;
        let (contrast, versions) = spec.mode.contrast().zip(profile.versions())?;
        let has_room = 2 * (metrics.name.line + 2 * metrics.gap) <= part_of(free);
        let mut tags = contrast.names.clone();
        let staircase = spec
            .style
            .explains
            .then(|| Staircase::new(pen, profile, &tags, &mut free))
            .flatten();
        if staircase.is_some() {
            free.take_top(metrics.space);
        } else {
            for (tag, side) in tags.iter_mut().zip(&versions.sides) {
                *tag += &format!(" {}", versions.unit.write(side.amount));
            }
        }
        let count = if contrast.showing == Showing::Morph {
            1
        } else {
            tags.len()
        };
        let whole = regions::graph_area(spec, free);
        let mut areas: Vec<Rect> = (0..count)
            .map(|side| regions::panel_area(spec, whole, side, count))
            .collect();
        let side = |(side, area): (usize, &mut Rect)| {
            let plays = contrast.showing == Showing::Playing && spec.style.explains;
            let timeline = plays.then(|| timeline(pen, profile, side, area)).flatten();
            let line = has_room.then(|| match (spec.style.explains, spec.is_on_logs()) {
                (true, _) => area.take_top(metrics.aside.line),
                // A fire must stay on its logs, so its tag goes in front of them and takes no room.
                (false, true) => Rect {
                    y: free.bottom() - metrics.name.line,
                    height: metrics.name.line,
                    ..*area
                },
                (false, false) => area.take_bottom(metrics.name.line),
            });
            Side { line, timeline }
        };
        let sides = areas.iter_mut().enumerate().map(side).collect();
        Some((
            Self {
                staircase,
                tags,
                sides,
            },
            areas,
        ))
    }

    pub fn draw(&self, scene: &mut Scene, pen: &Pen<'_>, source: &Source<'_>, moment: Moment) {
        let metrics = &pen.spec.metrics;
        let morphing = (self.sides.len() == 1).then(|| source.version_at(moment.position));
        if let Some(staircase) = &self.staircase {
            // Two bars are the verdict. More are a story, which a clip tells bar by bar.
            let is_told = self.tags.len() > 2 && !pen.spec.picture.is_poster;
            staircase.draw(scene, pen, morphing.filter(|_| is_told).unwrap_or(f64::MAX));
        }
        for (index, Side { line, timeline }) in self.sides.iter().enumerate() {
            let mut own = Scene::default();
            if let Some(mut line) = *line {
                // A still has no taller graph to come, so the name moves down to this one.
                if pen.spec.picture.is_poster
                    && pen.spec.style.explains
                    && !pen.spec.picture.inverted
                {
                    let boxes = scene.shapes.iter().filter(|shape| {
                        matches!(shape.role, Role::Bar | Role::Slivers | Role::CutMark)
                    });
                    let beneath = boxes.map(|shape| shape.form.bounds()).filter(|rect| {
                        rect.y >= line.bottom() && (line.x..line.right()).contains(&rect.x)
                    });
                    line.y = beneath
                        .map(|rect| rect.y - line.height)
                        .min()
                        .unwrap_or(line.y);
                }
                let setting = if pen.spec.style.explains {
                    metrics.aside
                } else {
                    metrics.name
                };
                let text = pen.text(
                    pen.inset(line),
                    &self.tags[morphing.map_or(index, |version| version.round() as usize)],
                    setting,
                    pen.spec.inks.text,
                );
                let width = pen.width_of(&text) + 2 * (text.x - line.x);
                pen.plate(&mut own, Plate::Side, Rect { width, ..line });
                own.texts.push(text);
            }
            if let Some(timeline) = timeline {
                pen.plate(&mut own, Plate::Footer, timeline.strip);
                let shown =
                    (!source.is_total(moment.position)).then(|| source.playhead(moment.position));
                timeline.draw(&mut own, pen, shown);
            }
            scene.add_panel(index + 1, own);
        }
    }
}

/// Lays out one side's timeline if it fits, and removes its height from the bottom of `area`.
fn timeline(pen: &Pen<'_>, profile: &Profile, side: usize, area: &mut Rect) -> Option<Timeline> {
    let room = Rect {
        height: part_of(*area),
        ..pen.inset(*area)
    };
    let draft = Draft::new(pen, profile, side, room)?;
    let strip = pen.inset(area.take_bottom(draft.least_height));
    area.take_bottom(pen.spec.metrics.space);
    Some(draft.place(pen, strip))
}
