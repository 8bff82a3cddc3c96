//! A stacked area chart of load. Each layer is a band: the work under one function of the finding.

use std::ops::Range;

use crate::analysis::Profile;
use crate::analysis::findings::Finding;
use crate::analysis::timeline::MOST_BANDS;
use crate::analysis::timeline::load::{Column, Load, LoadUnit};
use crate::common::units;
use crate::scene::chrome::pen::Pen;
use crate::scene::{Point, Rect, Role, Scene, palette};

/// Maps times and loads to canvas coordinates.
pub struct Chart<'a> {
    pub profile: &'a Profile,
    pub columns: &'a [Column],
    pub area: Rect,
    pub seconds: Range<f64>,
    /// The load at the top of the area.
    pub peak: f64,
}

impl Chart<'_> {
    /// Each layer is filled down to the floor, the top one first, so that no seam shows between two.
    pub fn draw(&self, scene: &mut Scene, pen: &Pen<'_>) {
        let phases = &self.profile.timeline.phases;
        let mut ids = 0..;
        for (layer, id) in phases.layers().rev().zip(&mut ids) {
            let rank = phases.bands.get(layer).and_then(|band| band.rank);
            scene.polygon(
                Role::Load,
                id,
                palette::of_band(rank, &pen.spec.inks),
                &self.outline(layer),
            );
        }
        // A change of load has no culprit, and a heap has no layers. So the accent goes to their time.
        let accented: Vec<Range<f64>> = match self.profile.findings.finding() {
            Some(Finding::Growth(growth)) => Vec::from_iter(Some(growth.start..f64::MAX)),
            Some(Finding::Load(news)) => news.iter().map(|change| change.during.clone()).collect(),
            _ => Vec::new(),
        };
        let is_all_grey = self
            .columns
            .iter()
            .all(|column| column.loads[MOST_BANDS] == column.total());
        for (during, id) in accented.into_iter().zip(ids).filter(|_| is_all_grey) {
            let index = |second: f64| {
                self.columns
                    .partition_point(|column| column.start.midpoint(column.end) < second)
            };
            let part = Self {
                columns: &self.columns[index(during.start)..index(during.end)],
                seconds: self.seconds.clone(),
                ..*self
            };
            if !part.columns.is_empty() {
                scene.polygon(
                    Role::Load,
                    id,
                    palette::of_band(Some(0), &pen.spec.inks),
                    &part.outline(MOST_BANDS),
                );
            }
        }
    }

    pub fn x(&self, second: f64) -> f32 {
        x_of(self.area, &self.seconds, second)
    }

    pub fn y(&self, load: f64) -> f32 {
        self.area.bottom() as f32 - (load / self.peak).min(1.0) as f32 * self.area.height as f32
    }

    /// The loads at the bottom and at the top of one layer in a column.
    pub fn extent(&self, column: &Column, layer: usize) -> Range<f64> {
        let below = self
            .profile
            .timeline
            .phases
            .layers()
            .take_while(|&other| other != layer);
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

pub fn x_of(area: Rect, seconds: &Range<f64>, second: f64) -> f32 {
    let part = (second - seconds.start) / (seconds.end - seconds.start);
    area.x as f32 + part.clamp(0.0, 1.0) as f32 * area.width as f32
}

/// A round load near the peak for the scale line, and its label, such as `2 cores`.
pub fn scale_mark(load: &Load, peak: f64) -> Option<(f64, String)> {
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
        LoadUnit::BlockedThreads => format!("{} blocked", units::decimal(mark, mark)),
        LoadUnit::BytesASecond => format!("{}/s", units::bytes(mark)),
        LoadUnit::Bytes => units::bytes(mark),
        LoadUnit::Seconds => units::duration(mark),
        LoadUnit::SamplesAProfile => units::counted(mark, "sample"),
        LoadUnit::Unknown => return None,
    };
    Some((mark, words))
}
