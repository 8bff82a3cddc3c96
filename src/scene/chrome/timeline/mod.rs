//! The whole recording as a stacked area chart of load over time, with a scale and a time axis.
//!
//! Each layer is a band: the work under one phase's function. A band's name goes inside its area,
//! or in a lane (a line of text above the chart). Only the playhead, which marks the span that the
//! graph shows, moves; the rest is drawn once.

mod names;

use std::ops::Range;

use self::names::Names;
use super::axis;
use super::pen::Pen;
use crate::analysis::Profile;
use crate::analysis::phases::MOST_BANDS;
use crate::analysis::phases::load::{Column, Load, LoadUnit};
use crate::common::units;
use crate::scene::{Point, Rect, Role, Scene, palette};

/// The scale's label is drawn only if the timeline is at least this many times as wide as it.
const GUTTER_PARTS: i32 = 6;

/// Indices into `Column::loads`, bottom first: work outside all bands, then bands in time order.
fn layers(profile: &Profile) -> impl DoubleEndedIterator<Item = usize> + Clone {
    [MOST_BANDS]
        .into_iter()
        .chain(0..profile.findings.phases.bands.len())
}

/// Maps times and loads to canvas coordinates.
struct Chart<'a> {
    profile: &'a Profile,
    columns: &'a [Column],
    area: Rect,
    seconds: Range<f64>,
    /// The load at the top of the area.
    peak: f64,
}

impl Chart<'_> {
    fn x(&self, second: f64) -> f32 {
        x_of(self.area, &self.seconds, second)
    }

    fn y(&self, load: f64) -> f32 {
        self.area.bottom() as f32 - (load / self.peak).min(1.0) as f32 * self.area.height as f32
    }

    /// The loads at the bottom and at the top of one layer in a column.
    fn extent(&self, column: &Column, layer: usize) -> Range<f64> {
        let below = layers(self.profile).take_while(|&other| other != layer);
        let bottom: f64 = below.map(|other| column.loads[other]).sum();
        bottom..bottom + column.loads[layer]
    }

    /// The polygon from the floor to the top of a layer. It joins the middles of the columns, but
    /// is vertical at an abrupt change of load and beside idle time.
    fn outline(&self, layer: usize) -> Vec<Point> {
        let is_edge = |before: Option<&Column>, after: Option<&Column>| match (before, after) {
            (Some(before), Some(after)) => {
                after.is_after_step || before.total() == 0.0 || after.total() == 0.0
            }
            _ => true,
        };
        let floor = self.area.bottom() as f32;
        let mut corners = vec![[self.x(self.columns[0].start).round(), floor]];
        for (index, column) in self.columns.iter().enumerate() {
            let y = self.y(self.extent(column, layer).end);
            if is_edge(self.columns.get(index.wrapping_sub(1)), Some(column)) {
                corners.push([self.x(column.start).round(), y]);
            }
            corners.push([self.x(column.start.midpoint(column.end)), y]);
            if is_edge(Some(column), self.columns.get(index + 1)) {
                corners.push([self.x(column.end).round(), y]);
            }
        }
        let end = self.columns[self.columns.len() - 1].end;
        corners.push([self.x(end).round(), floor]);
        corners
    }
}

fn x_of(area: Rect, seconds: &Range<f64>, second: f64) -> f32 {
    let part = (second - seconds.start) / (seconds.end - seconds.start);
    area.x as f32 + part.clamp(0.0, 1.0) as f32 * area.width as f32
}

/// The time range and peak load that cover several timelines, so that they share one scale.
pub struct Axes {
    seconds: Range<f64>,
    peak: f64,
}

impl Axes {
    pub fn of(loads: &[Load]) -> Self {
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

pub struct Timeline {
    /// The whole timeline's area, with its names and axis.
    pub strip: Rect,
    /// The static part, which is everything but the playhead.
    scene: Scene,
    area: Rect,
    seconds: Range<f64>,
}

/// A round load near the peak for the scale line, and its label, such as `2 cores`.
fn scale_mark(load: &Load, peak: f64) -> Option<(f64, String)> {
    /// The mark may exceed the peak by this factor, so that a peak of 1.9 cores is marked at 2.
    const NEARLY: f64 = 1.12;
    let reach = peak * NEARLY;
    let mut mark = units::round_step(reach / 2.5);
    if units::round_step(mark * 1.5) <= reach {
        mark = units::round_step(mark * 1.5);
    }
    let words = match load.unit {
        LoadUnit::Cores if mark >= 1.0 => units::counted(mark, "core"),
        LoadUnit::Cores => format!("{} core", units::decimal(mark, mark)),
        LoadUnit::BusyThreads if mark >= 1.0 => units::counted(mark, "thread"),
        LoadUnit::BusyThreads => format!("{} thread", units::decimal(mark, mark)),
        LoadUnit::SamplesASecond if mark >= 1.0 => format!("{} samples/s", units::count(mark)),
        LoadUnit::SamplesASecond => format!("{} samples/s", units::decimal(mark, mark)),
        LoadUnit::SamplesAProfile => units::counted(mark, "sample"),
        LoadUnit::Unknown => return None,
    };
    Some((mark, words))
}

impl Timeline {
    /// The least height needed at the width of `strip`, and how many lanes of names that includes.
    pub fn least_height(
        pen: &Pen<'_>,
        profile: &Profile,
        load: &Load,
        axes: &Axes,
        strip: Rect,
        most_lanes: usize,
    ) -> (i32, usize) {
        let metrics = &pen.spec.metrics;
        let (chart, _) = chart_in(
            pen,
            profile,
            load,
            axes,
            Rect {
                height: metrics.chart,
                ..strip
            },
        );
        let lanes = Names::place(pen, &chart, strip, most_lanes).lanes;
        (
            metrics.chart + metrics.note.line + lanes as i32 * metrics.name.line,
            lanes,
        )
    }

    pub fn new(
        pen: &Pen<'_>,
        profile: &Profile,
        load: &Load,
        axes: &Axes,
        mut strip: Rect,
        lanes: usize,
    ) -> Self {
        let spec = &pen.spec;
        let (inks, metrics) = (&spec.inks, &spec.metrics);
        let whole = strip;
        let axis = strip.take_bottom(metrics.note.line);
        strip.take_top(lanes as i32 * metrics.name.line);
        let (chart, mark) = chart_in(pen, profile, load, axes, strip);
        let area = chart.area;
        let mut scene = Scene::default();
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
            let top = (y - height / 2).max(area.y - height / 4) / metrics.grid * metrics.grid;
            let line = Rect {
                y: top,
                height,
                width: area.x - strip.x,
                ..strip
            };
            scene
                .texts
                .push(pen.text(line, &words, metrics.note, inks.muted));
        }
        // Each layer is filled down to the floor, top one first, so that no seam shows between two.
        for (layer, id) in layers(profile).rev().zip(0..) {
            let rank = profile
                .findings
                .phases
                .bands
                .get(layer)
                .map(|band| band.rank);
            scene.polygon(
                Role::Load,
                id,
                palette::of_band(rank, inks),
                &chart.outline(layer),
            );
        }
        Names::place(pen, &chart, strip, lanes).draw(&mut scene, pen, &chart);
        axis::draw(
            &mut scene,
            pen,
            Rect {
                x: area.x,
                width: area.width,
                ..axis
            },
            &chart.seconds,
            0,
        );
        Self {
            strip: whole,
            scene,
            area,
            seconds: chart.seconds,
        }
    }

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

/// Lays out the chart in `strip`, right of the scale's label. Also returns the scale's mark.
fn chart_in<'a>(
    pen: &Pen<'_>,
    profile: &'a Profile,
    load: &'a Load,
    axes: &Axes,
    strip: Rect,
) -> (Chart<'a>, Option<(f64, String)>) {
    let metrics = &pen.spec.metrics;
    let columns = &load.columns[..];
    let peak = axes.peak;
    let gutter = |words: &str| pen.width(words, metrics.note) + metrics.padding;
    let mark =
        scale_mark(load, peak).filter(|(_, words)| gutter(words) * GUTTER_PARTS <= strip.width);
    let gutter = mark
        .as_ref()
        .map_or(metrics.padding, |(_, words)| gutter(words));
    let chart = Chart {
        profile,
        columns,
        area: Rect {
            x: strip.x + gutter,
            width: strip.width - gutter - metrics.stroke,
            ..strip
        },
        seconds: axes.seconds.clone(),
        peak: mark.as_ref().map_or(peak, |&(mark, _)| peak.max(mark)),
    };
    (chart, mark)
}
