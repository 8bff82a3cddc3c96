//! The second chart, under the graph: the whole recording along time.
//!
//! It has a heading with its key, then the chart, then a time axis. The chart is a stacked `area` of
//! load, a thin strip of shares where the load says nothing, or `lanes` of threads. Only the playhead,
//! which marks the span that the graph shows, moves; the rest is drawn once.

mod area;
pub mod lanes;
mod names;

use std::ops::Range;

use self::area::{Chart, scale_mark, x_of};
use self::names::Names;
use super::axis::{self, Axis};
use super::legend::{self, Entry, Swatch};
use super::pen::Pen;
use crate::analysis::Profile;
use crate::analysis::findings::Finding;
use crate::analysis::timeline::MOST_BANDS;
use crate::analysis::timeline::load::{Column, Load, LoadUnit};
use crate::recording::{Clock, MeasureName};
use crate::scene::{Rect, Role, Scene, palette};

/// The scale's label is drawn only if the timeline is at least this many times as wide as it.
const GUTTER_PARTS: i32 = 5;
/// The load is level if this part of the columns have at least this part of the usual load.
const LEVEL: f64 = 0.85;
const MOST_NAME_LINES: i32 = 2;
/// Of the line that parts the timeline from the graph.
const RULE_ID: u32 = axis::ONSET_ID + 1;

/// The time range and peak load that cover several timelines, so that they share one scale.
struct Axes {
    seconds: Range<f64>,
    peak: f64,
}

impl Axes {
    fn of(loads: &[Load]) -> Self {
        let seconds = loads.iter().map(Load::seconds);
        let both = |a: Range<f64>, b: Range<f64>| a.start.min(b.start)..a.end.max(b.end);
        Self {
            seconds: seconds.reduce(both).unwrap_or(0.0..1.0),
            peak: loads
                .iter()
                .map(Load::peak)
                .fold(f64::MIN_POSITIVE, f64::max),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Area,
    Strip,
    Lanes,
}

/// A timeline that has its form, but not yet its place.
pub struct Draft<'a> {
    profile: &'a Profile,
    load: &'a Load,
    axes: Axes,
    form: Form,
    /// The load's columns, or for a strip their shares.
    columns: Vec<Column>,
    has_heading: bool,
    /// Lines above the chart, for the names of bands that are too small to hold them.
    name_lines: i32,
    pub least_height: i32,
}

pub struct Timeline {
    /// The whole timeline's area, with its heading and axis.
    pub strip: Rect,
    /// The static part, which is everything but the playhead.
    scene: Scene,
    area: Rect,
    seconds: Range<f64>,
}

fn is_level(load: &Load) -> bool {
    let mut totals: Vec<f64> = load.columns.iter().map(Column::total).collect();
    totals.sort_by(f64::total_cmp);
    let at = |part: f64| totals[((totals.len() - 1) as f64 * part) as usize];
    at(1.0 - LEVEL) >= LEVEL * at(LEVEL) && at(LEVEL) > 0.0
}

fn as_shares(column: &Column) -> Column {
    let total = column.total().max(f64::MIN_POSITIVE);
    Column {
        loads: column.loads.map(|load| load / total),
        ..column.clone()
    }
}

impl<'a> Draft<'a> {
    /// For one of the profile's loads. `None` if there is none, or if it does not fit in `room`.
    pub fn new(pen: &Pen<'_>, profile: &'a Profile, side: usize, room: Rect) -> Option<Self> {
        let metrics = &pen.spec.metrics;
        let timeline = &profile.timeline;
        let load = timeline.loads.get(side)?;
        let line = metrics.note.line;
        let of_lanes = timeline.lanes.len() as i32 * line;
        let finding = profile.findings.finding();
        let is_plain = matches!(finding, Some(Finding::Stages(_) | Finding::Steady(_)));
        let is_time = matches!(
            profile.measure.name,
            MeasureName::Cpu | MeasureName::Wall | MeasureName::Count
        );
        let (form, chart) = if of_lanes > 0 && of_lanes + 2 * line <= room.height {
            (Form::Lanes, of_lanes)
        } else if is_time && is_plain && is_level(load) {
            (Form::Strip, metrics.name.line + metrics.stroke)
        } else if matches!(finding, Some(Finding::Load(_))) {
            // A change of load shows only here.
            (
                Form::Area,
                (room.height - 2 * line).max(metrics.chart) / metrics.grid * metrics.grid,
            )
        } else {
            (Form::Area, metrics.chart)
        };
        let spare = Some(room.height - chart - line).filter(|&spare| spare >= 0)? / line;
        let mut draft = Self {
            profile,
            load,
            axes: Axes::of(&timeline.loads),
            form,
            columns: load.columns.clone(),
            has_heading: spare > 0 && profile.versions().is_none(),
            name_lines: 0,
            least_height: 0,
        };
        if form == Form::Strip {
            draft.columns = load.columns.iter().map(as_shares).collect();
            draft.axes.peak = 1.0;
        }
        if form != Form::Lanes && draft.has_heading {
            let (chart, _) = draft.chart_in(
                pen,
                Rect {
                    height: chart,
                    ..room
                },
            );
            draft.name_lines =
                Names::place(pen, &chart, room, (spare - 1).min(MOST_NAME_LINES) as usize).lines
                    as i32;
        }
        draft.least_height = chart + (1 + i32::from(draft.has_heading) + draft.name_lines) * line;
        Some(draft)
    }

    /// Whether more height would show more.
    pub fn can_grow(&self) -> bool {
        self.form != Form::Strip
    }

    pub fn place(&self, pen: &Pen<'_>, whole: Rect) -> Timeline {
        let metrics = &pen.spec.metrics;
        let mut scene = Scene::default();
        let mut strip = whole;
        let under = strip.take_bottom(metrics.note.line);
        let heading = strip.take_top(i32::from(self.has_heading) * metrics.note.line);
        strip.take_top(self.name_lines * metrics.note.line);
        strip.take_top(2 * metrics.stroke);
        let seconds = self.axes.seconds.clone();
        let (area, key) = match self.form {
            Form::Lanes => (
                lanes::draw(&mut scene, pen, self.profile, strip, &seconds),
                lanes::key(pen, self.profile),
            ),
            Form::Area | Form::Strip => self.draw_area(&mut scene, pen, strip),
        };
        if self.has_heading {
            legend::draw(
                &mut scene,
                pen,
                heading,
                heading_of(self.form, self.profile, self.load, pen.spec.clock),
                &key,
                0,
            );
            let rule = Rect {
                y: heading.y - metrics.space / 2,
                height: metrics.stroke / 2,
                ..heading
            };
            scene.block(Role::Tick, RULE_ID, pen.spec.inks.neutral, rule);
        }
        let finding = self.profile.findings.finding();
        let onset = finding
            .and_then(Finding::start)
            .filter(|_| pen.spec.clock == Clock::Timestamps);
        if let Some(second) = onset.filter(|_| metrics.stroke > 0) {
            let x = x_of(area, &seconds, second).round() as i32 - metrics.stroke / 2;
            let mark = Rect::new(x, area.y, metrics.stroke, area.height + 2 * metrics.stroke);
            scene.block(Role::Tick, axis::ONSET_ID, pen.spec.inks.text, mark);
        }
        let line = Rect {
            x: area.x,
            width: area.width,
            ..under
        };
        Axis {
            line,
            seconds: &seconds,
            first_id: 0,
            onset,
        }
        .draw(&mut scene, pen);
        Timeline {
            strip: whole,
            scene,
            area,
            seconds,
        }
    }

    /// Gives the chart's area, and the key to what has no name on it.
    fn draw_area(&self, scene: &mut Scene, pen: &Pen<'_>, strip: Rect) -> (Rect, Vec<Entry>) {
        /// Less other work than this part of all needs no key.
        const VISIBLE: f64 = 0.01;
        let (inks, metrics) = (&pen.spec.inks, &pen.spec.metrics);
        let (chart, mark) = self.chart_in(pen, strip);
        let area = chart.area;
        if let Some((mark, words)) = mark {
            let y = chart.y(mark).round() as i32;
            scene.block(
                Role::Guide,
                0,
                inks.neutral,
                Rect {
                    y,
                    height: (metrics.stroke / 2).max(1),
                    ..area
                },
            );
            let height = metrics.note.line;
            let y = (y - height / 2).max(area.y) / metrics.grid * metrics.grid;
            let line = Rect {
                y,
                height,
                width: area.x - strip.x,
                ..strip
            };
            scene
                .texts
                .push(pen.text(line, &words, metrics.note, inks.muted));
        }
        chart.draw(scene, pen);
        Names::place(pen, &chart, strip, self.name_lines as usize).draw(scene, pen, &chart);
        let sum = |of: fn(&Column) -> f64| self.columns.iter().map(of).sum::<f64>();
        let has_colors = self.profile.timeline.phases.layers().count() > 1
            && sum(Column::total) > sum(|column| column.loads[MOST_BANDS]);
        let has_grey = sum(|column| column.loads[MOST_BANDS]) > VISIBLE * sum(Column::total);
        let key = (has_colors && has_grey).then(|| {
            Entry::new(
                Swatch::Block(palette::of_band(None, inks)),
                "everything else",
            )
        });
        (area, Vec::from_iter(key))
    }

    /// Lays out the chart in `strip`, right of the scale's label. Also returns the scale's mark.
    fn chart_in(&self, pen: &Pen<'_>, strip: Rect) -> (Chart<'_>, Option<(f64, String)>) {
        let metrics = &pen.spec.metrics;
        let peak = self.axes.peak;
        let gutter = |words: &str| pen.width(words, metrics.note) + metrics.padding;
        let mark = match self.form {
            Form::Strip => Some((1.0, "100%".into())),
            Form::Area | Form::Lanes => scale_mark(self.load, peak),
        };
        let mark = mark.filter(|(_, words)| gutter(words) * GUTTER_PARTS <= strip.width);
        let gutter = mark
            .as_ref()
            .map_or(metrics.padding, |(_, words)| gutter(words));
        let chart = Chart {
            profile: self.profile,
            columns: &self.columns,
            area: Rect {
                x: strip.x + gutter,
                width: strip.width - gutter - metrics.stroke,
                ..strip
            },
            seconds: self.axes.seconds.clone(),
            peak: mark.as_ref().map_or(peak, |&(mark, _)| peak.max(mark)),
        };
        (chart, mark)
    }
}

impl Timeline {
    /// Draws the timeline, with the playhead around the seconds in `shown`, if any.
    pub fn draw(&self, scene: &mut Scene, pen: &Pen<'_>, shown: Option<Range<f64>>) {
        scene.shapes.extend_from_slice(&self.scene.shapes);
        scene.texts.extend_from_slice(&self.scene.texts);
        let Some(shown) = shown else {
            return;
        };
        let metrics = &pen.spec.metrics;
        let ink = pen.spec.inks.pointer();
        let [left, right] = [shown.start, shown.end]
            .map(|second| x_of(self.area, &self.seconds, second).round() as i32);
        let span = Rect {
            x: left,
            width: right - left,
            ..self.area
        };
        if metrics.stroke > 0 {
            let around = span.inset(-metrics.stroke, -metrics.stroke);
            return scene.outline(Role::Playhead, 0, ink, around, metrics.stroke);
        }
        let pixel = metrics.units_per_pixel as i32;
        let underline = Rect {
            y: span.bottom() - pixel,
            height: pixel,
            width: span.width.max(pixel),
            ..span
        };
        scene.block(Role::Playhead, 0, ink, underline);
    }
}

fn heading_of(form: Form, profile: &Profile, load: &Load, clock: Clock) -> &'static str {
    let is_live = profile.measure.name == MeasureName::Live;
    match (form, load.unit) {
        (Form::Lanes, _) => "Threads over time",
        (Form::Strip, _) => "Shares over time",
        (_, LoadUnit::Cores) => "CPU use over time",
        (_, LoadUnit::BusyThreads) => "Busy threads over time",
        (_, LoadUnit::BlockedThreads) => "Blocked threads over time",
        (_, LoadUnit::BytesASecond) => "Allocation over time",
        (_, LoadUnit::Bytes) if clock == Clock::Timestamps => "Heap after each collection",
        (_, LoadUnit::Bytes) if is_live => "Memory in use, by snapshot",
        (_, LoadUnit::Bytes) => "Allocation, by profile",
        (_, LoadUnit::Seconds) => "Seconds, by profile",
        (_, LoadUnit::SamplesAProfile) => "Samples, by profile",
        (_, LoadUnit::SamplesASecond) => "Samples over time",
        (_, LoadUnit::Unknown) => "Work over time",
    }
}

/// For a page, which draws its own: the heading, and a load to mark on the scale with its label.
pub fn words(profile: &Profile, clock: Clock) -> Option<(&'static str, Option<(f64, String)>)> {
    let timeline = &profile.timeline;
    let load = timeline.loads.first()?;
    Some(match timeline.lanes.is_empty() {
        true => (
            heading_of(Form::Area, profile, load, clock),
            scale_mark(load, Axes::of(&timeline.loads).peak),
        ),
        false => (heading_of(Form::Lanes, profile, load, clock), None),
    })
}
