//! Everything around the graph, and how the canvas is divided between that and the graph.
//!
//! Horizontal strips are taken off the canvas: the heading and the callout (for long captions)
//! from the top, the timeline and the status line from the bottom. The panels get what is left. A
//! plate is a solid rectangle behind text, which keeps it legible over a background picture.

mod axis;
mod callout;
mod heading;
mod legend;
mod note;
mod pen;
mod sides;
mod sign;
mod status;
pub mod timeline;
mod totals;

use self::axis::Axis;
use self::callout::Callout;
pub use self::pen::Pen;
use self::pen::Plate;
use self::sides::Sides;
use self::timeline::{Draft, Timeline};
use super::panel::{Mark, STRETCH, Source};
use super::{Placement, Rect, Role, Scene, Text, regions};
use crate::analysis::Profile;
use crate::captions::{Caption, ENDING};
use crate::playback::Moment;
use crate::recording::MeasureName;

/// The largest fraction of the canvas's height that each strip may take. The graph has the rest.
const HEADING_PART: f32 = 0.26;
const CALLOUT_PART: f32 = 0.17;
const TIMELINE_PART: f32 = 0.36;
/// The timeline grows into height that a shallow graph cannot use, up to this fraction.
const TALL_TIMELINE_PART: f32 = 0.5;
/// Least canvas sizes, in line heights of note text: the width and the height for any text around
/// the graph, and the height for the footer.
const NARROWEST_FOR_TEXT: i32 = 8;
const LOWEST_FOR_TEXT: i32 = 5;
const LOWEST_FOR_STATUS: i32 = 8;
/// The first id of a flame chart's axis ticks, so that they do not clash with the timeline's.
const CHART_TICK_IDS: u32 = 1 << 24;

pub struct Chrome<'a> {
    pen: Pen<'a>,
    profile: &'a Profile,
    /// The area of each panel.
    pub areas: Vec<Rect>,
    pub warnings: Vec<String>,
    heading: Scene,
    callout: Option<Callout>,
    footer: Footer,
    sides: Option<Sides>,
}

/// What is under the graph.
#[derive(Default)]
struct Footer {
    plate: Option<Rect>,
    chart_axis: Option<Rect>,
    status: Option<Rect>,
    timeline: Option<Timeline>,
}

impl<'a> Chrome<'a> {
    /// `tallest` is the greatest height that the graph can use; the timeline may take the excess.
    pub fn new(pen: Pen<'a>, profile: &'a Profile, panels: usize, tallest: i32) -> Self {
        let chrome = Self::within(pen, profile, panels, tallest, 0);
        // Height that neither chart can use goes around the whole figure, and not into a hole in it.
        let unused = chrome.areas[0].height - (tallest as f32 * STRETCH) as i32;
        match chrome.pen.spec.stage.placement {
            Placement::Fill if unused > 0 => {
                Self::within(chrome.pen, profile, panels, tallest, unused / 2)
            }
            _ => chrome,
        }
    }

    fn within(
        pen: Pen<'a>,
        profile: &'a Profile,
        panels: usize,
        tallest: i32,
        margin: i32,
    ) -> Self {
        let spec = &pen.spec;
        let metrics = &spec.metrics;
        let mut free = pen.canvas();
        let line = metrics.note.line;
        let has_text =
            free.width >= NARROWEST_FOR_TEXT * line && free.height >= LOWEST_FOR_TEXT * line;
        let whole = if has_text { free.height as f32 } else { 0.0 };
        let part = |part: f32| (whole * part) as i32;
        free = free.inset(0, margin);

        // Only what is level with the logo makes room for it.
        let logo_in = |room: Rect| {
            let with_space = spec.stage.logo?.inset(-metrics.space, -metrics.space);
            room.overlaps(with_space).then_some(with_space)
        };
        let for_logo = |room: Rect| logo_in(room).map_or(0, |logo| room.right() - logo.x);
        let heading = match spec.stage.sign {
            Some(wall) => sign::set(&pen, wall, for_logo(wall)),
            None => heading::set(
                &pen,
                profile,
                Rect {
                    width: free.width - for_logo(free),
                    height: part(HEADING_PART),
                    ..free
                },
            ),
        };
        if heading.height > 0 && !spec.stage.hearth.is_some_and(|hearth| hearth.is_opening()) {
            free.take_top(heading.height + metrics.space * 3 / 2);
        }
        if let Some(logo) = logo_in(free).filter(|_| !spec.is_on_logs()) {
            free.take_top(logo.bottom() - free.y);
        }
        let mut callout = Callout::new(
            &pen,
            Rect {
                height: part(CALLOUT_PART),
                ..free
            },
        );
        if let Some(callout) = callout.as_ref().filter(|_| spec.style.explains) {
            free.take_top(callout.strip.height + metrics.space);
        }
        let footer = if has_text {
            Footer::new(&pen, profile, &mut free, tallest)
        } else {
            Footer::default()
        };
        // A fire's caption is a plaque at its foot.
        if let Some(callout) = callout.as_mut().filter(|_| !spec.style.explains) {
            callout.strip = free.take_bottom(callout.strip.height);
        }
        let (sides, areas) = Sides::new(&pen, profile, free).unzip();
        let area =
            |index| regions::panel_area(spec, regions::graph_area(spec, free), index, panels);
        Self {
            areas: areas.unwrap_or_else(|| (0..panels).map(area).collect()),
            sides,
            warnings: warnings(&pen, heading.is_cut, callout.as_ref()),
            heading: heading.scene,
            pen,
            profile,
            callout,
            footer,
        }
    }

    pub fn draw(
        &self,
        scene: &mut Scene,
        source: &Source<'_>,
        moment: Moment,
        caption: Option<&Caption>,
        is_idle: bool,
    ) {
        let pen = &self.pen;
        scene.shapes.extend_from_slice(&self.heading.shapes);
        scene.texts.extend_from_slice(&self.heading.texts);
        let in_strip = caption.filter(|caption| caption.has_words() && !note::holds(pen, caption));
        if let Some((callout, caption)) = self.callout.as_ref().zip(in_strip) {
            callout.caption(scene, pen, self.profile, caption);
        }
        if let Some(sides) = &self.sides {
            sides.draw(scene, pen, source, moment);
        }
        if is_idle {
            self.idle(scene);
        }
        let Footer {
            plate,
            chart_axis,
            status,
            timeline,
        } = &self.footer;
        if let Some(plate) = *plate {
            pen.plate(scene, Plate::Footer, plate);
        }
        if let Some(line) = *chart_axis {
            let seconds = &source.chart_view(moment.position);
            Axis {
                line,
                seconds,
                first_id: CHART_TICK_IDS,
                onset: None,
            }
            .draw(scene, pen);
        }
        if let Some(line) = *status {
            status::draw(scene, pen, line, source, moment);
        }
        if let Some(timeline) = timeline {
            let shown = source.playhead(moment.position);
            let is_whole = shown.end - shown.start >= (1.0 - ENDING) * source.selection.duration();
            timeline.draw(scene, pen, (!is_whole).then_some(shown));
        }
    }

    /// Outlines the caption's boxes in each panel. The last panel gets its words, if they make a note.
    pub fn point(
        &self,
        scene: &mut Scene,
        caption: &Caption,
        marks: &[Vec<Mark>],
        is_at_rest: bool,
    ) {
        for (panel, (marks, &area)) in marks.iter().zip(&self.areas).enumerate() {
            let mut own = Scene::default();
            note::outline(&mut own, &self.pen, marks);
            let has_words = panel + 1 == self.areas.len() && note::holds(&self.pen, caption);
            let widest = marks.iter().rev().max_by_key(|mark| mark.rect.width);
            if is_at_rest {
                note::draw(
                    &mut own,
                    scene,
                    &self.pen,
                    area,
                    widest,
                    if has_words { &caption.text } else { "" },
                );
            }
            scene.add_panel(panel, own);
        }
    }

    fn idle(&self, scene: &mut Scene) {
        let pen = &self.pen;
        let (inks, metrics) = (&pen.spec.inks, &pen.spec.metrics);
        let graph = self.areas[self.areas.len() / 2];
        let height = metrics.caption.line;
        let y = graph.y + (graph.height - height) / 2 / metrics.grid * metrics.grid;
        let text = pen.text(
            Rect { y, height, ..graph },
            if self.profile.measure.name == MeasureName::Blocked {
                "no one waits"
            } else {
                "idle"
            },
            metrics.caption,
            inks.muted,
        );
        let width = pen.width_of(&text);
        let x = graph.x + (graph.width - width) / 2;
        let tag = Rect::new(x, y, width, height).inset(-2 * metrics.padding, -metrics.space / 2);
        scene.block(Role::Plate, Plate::Idle as u32, inks.card, tag);
        scene.texts.push(Text {
            x,
            ground: inks.card,
            ..text
        });
    }
}

impl Footer {
    /// Lays out the footer, and removes its height from the bottom of `free`.
    fn new(pen: &Pen<'_>, profile: &Profile, free: &mut Rect, tallest: i32) -> Self {
        let spec = &pen.spec;
        let metrics = &spec.metrics;
        let canvas = pen.canvas();
        let line = metrics.note.line;
        let has_legend = spec.picture.search.is_some() || spec.picture.baseline.is_some();
        let end = free.bottom();
        let mut footer = Self::default();
        if !(spec.style.explains || has_legend) || canvas.height < LOWEST_FOR_STATUS * line {
            return footer;
        }
        let lines = if spec.mode.is_flame_chart() {
            2 * line
        } else {
            line
        } + metrics.space / 2;
        let part = |part: f32| (canvas.height as f32 * part) as i32;
        // The timeline must stay below the user's `--area`, or below the logs.
        let top = match spec.stage.placement {
            Placement::Area(area) if spec.stage.frame.is_none() => area.bottom() + metrics.space,
            Placement::AboveLogs { floor, .. } => floor,
            _ => 0,
        };
        let most = part(TIMELINE_PART).min(canvas.bottom() - top - lines);
        let room = Rect {
            height: most,
            ..pen.inset(*free)
        };
        let has_timeline = spec.picture.has_timeline && spec.mode.contrast().is_none();
        if let Some(draft) = Draft::new(pen, profile, 0, room).filter(|_| has_timeline) {
            let spare = free
                .height
                .saturating_sub(tallest)
                .saturating_sub(lines + metrics.space);
            let height = match spec.stage.placement {
                Placement::Fill if draft.can_grow() => {
                    spare.min(part(TALL_TIMELINE_PART)).max(draft.least_height)
                }
                Placement::Fill => spare
                    .min(draft.least_height + metrics.chart / 2)
                    .max(draft.least_height),
                _ => draft.least_height,
            };
            footer.timeline = Some(draft.place(pen, pen.inset(free.take_bottom(height))));
            free.take_bottom(metrics.space * 5 / 4);
        }
        footer.status = Some(pen.inset(free.take_bottom(line)));
        if spec.mode.is_flame_chart() {
            footer.chart_axis = Some(free.take_bottom(line));
        } else {
            free.take_bottom(metrics.space / 2);
        }
        let y = free.bottom() + metrics.space / 2;
        let bottom = end + metrics.space / 2;
        footer.plate = Some(Rect {
            y,
            height: bottom - y,
            ..canvas
        });
        footer
    }
}

/// Warns of captions that do not fit, and of a heading that does not if the user wrote it.
fn warnings(pen: &Pen<'_>, is_heading_cut: bool, callout: Option<&Callout>) -> Vec<String> {
    const FIX: &str = "shorten it, or use a larger --size";
    let spec = &pen.spec;
    let mut warnings = Vec::new();
    if is_heading_cut && spec.heading.is_users {
        warnings.push(format!(
            "the title or the subtitle does not fit, and is cut; {FIX}"
        ));
    }
    for caption in &spec.captions {
        // With no room for a callout, automatic captions are dropped without a warning.
        let is_cut = callout.map_or(caption.is_users && caption.has_words(), |callout| {
            callout.cuts(pen, caption)
        });
        let fix = if caption.is_users {
            FIX
        } else {
            "use a larger --size, or --no-captions"
        };
        let warning = format!(
            "the caption '{}' does not fit, and is cut; {fix}",
            caption.text
        );
        if is_cut && !note::holds(pen, caption) && !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
    warnings
}
