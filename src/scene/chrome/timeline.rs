//! The load over time, the clock under it, and a flame chart's axis.

use std::ops::Range;

use super::{Chrome, Part};
use crate::analysis::windows::Window;
use crate::common::color::Rgb;
use crate::common::units;
use crate::recording::Clock;
use crate::scene::regions::TimelineRegion;
use crate::scene::{Rect, Role, Scene, Shape, captions};

/// How far the columns that have been played fade into the ground.
const PLAYED_FADE: f32 = 0.35;
const NARROWEST_MARKER: i32 = 2;
/// The clock has the digits that a range of this many windows needs.
const WINDOWS_A_DIGIT: f64 = 40.0;
/// The least distance between an axis's ticks.
const EMS_A_TICK: f64 = 9.0;

/// Seconds of the recording.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub start: f64,
    pub length: f64,
}

impl Chrome<'_> {
    /// `shown` is the stretch of windows that the graph shows: 0..1 is the first window.
    pub fn timeline(&self, scene: &mut Scene, shown: Range<f64>) {
        let Some(TimelineRegion { load, clock }) = self.regions.timeline else {
            return;
        };
        let y = load.y - self.spec.metrics.plate_lip;
        let height = clock.bottom() - y;
        self.plate(scene, Part::Timeline, Rect { y, height, ..load });
        self.load(scene, self.inset(load), &shown);
        self.markers(scene, self.inset(load), &shown);
        self.clock(scene, self.inset(clock), &shown);
    }

    /// The part of the strip that these windows have, less the gap after it.
    fn column(&self, strip: Rect, windows: &Range<f64>, narrowest: i32) -> Rect {
        let x_of = |window: f64| {
            let part = window / self.windows.len() as f64;
            strip.x + (part * f64::from(strip.width)).round() as i32
        };
        let x = x_of(windows.start);
        let width = (x_of(windows.end) - x - self.spec.metrics.hairline).max(narrowest);
        Rect { x, width, ..strip }
    }

    fn load(&self, scene: &mut Scene, strip: Rect, shown: &Range<f64>) {
        let (inks, metrics) = (&self.spec.inks, &self.spec.metrics);
        let tallest = strip.height - metrics.marker - 1;
        let most_columns = (strip.width / metrics.load_column).max(1) as usize;
        let step = self.windows.len().div_ceil(most_columns);
        for (index, group) in self.windows.chunks(step).enumerate() {
            let start = (index * step) as f64;
            let end = start + group.len() as f64;
            let is_shown = start < shown.end - 0.5 + 1e-9 && end > shown.start + 0.5;
            let fill = if is_shown {
                inks.current
            } else if start < shown.start {
                inks.muted.mix(inks.ground, PLAYED_FADE)
            } else {
                inks.neutral
            };
            let load = group.iter().map(|window| window.load).sum::<f64>() / group.len() as f64;
            let height = (load * f64::from(tallest)).ceil().max(1.0) as i32;
            let rect = Rect {
                y: strip.y + tallest - height,
                height,
                ..self.column(strip, &(start..end), 1)
            };
            scene
                .shapes
                .push(Shape::block(Role::Load, index as u32, fill, rect));
        }
    }

    /// Underlines the captions' stretches, and the one that is shown.
    fn markers(&self, scene: &mut Scene, strip: Rect, shown: &Range<f64>) {
        let height = self.spec.metrics.marker;
        let mut underline = |id: u32, fill: Rgb, windows: &Range<f64>| {
            let rect = Rect {
                y: strip.bottom() - height,
                height,
                ..self.column(strip, windows, NARROWEST_MARKER)
            };
            scene
                .shapes
                .push(Shape::block(Role::Marker, id, fill, rect));
        };
        let window_at = |time: f64| captions::position_of(self.windows, time) + 0.5;
        for (caption, id) in self.spec.captions.iter().zip(0..) {
            let windows = window_at(caption.start)..window_at(caption.end);
            underline(id, self.spec.accent(), &windows);
        }
        underline(u32::MAX, self.spec.inks.current, shown);
    }

    /// The windows that the graph is drawn from: one, or the two that it is passing between.
    fn sources(&self, shown: &Range<f64>) -> &[Window] {
        let last = (shown.end - 1.0).ceil() as usize;
        let last = last.min(self.windows.len() - 1);
        let first = if self.spec.cumulative {
            last
        } else {
            shown.start as usize
        };
        &self.windows[first.min(last)..=last]
    }

    fn clock(&self, scene: &mut Scene, line: Rect, shown: &Range<f64>) {
        let sources = self.sources(shown);
        let start = sources
            .iter()
            .map(|window| window.shown.start)
            .fold(f64::MAX, f64::min);
        let end = sources
            .iter()
            .map(|window| window.shown.end)
            .fold(0.0, f64::max);
        let inks = &self.spec.inks;
        let size = self.spec.font_size;
        let when = self.text(line, &self.when(start..end), size, inks.text, inks.ground);
        let width = line.width - self.width_of(&when) - self.spec.metrics.padding;
        scene.texts.push(when);
        if self.spec.counts_samples {
            let is_inside = |window: &&Window| window.start >= start && window.end <= end;
            let count = self
                .windows
                .iter()
                .filter(is_inside)
                .map(|window| window.samples)
                .sum();
            let words = units::counted(count, "sample");
            let mut text = self.text(
                Rect { width, ..line },
                &words,
                size,
                inks.muted,
                inks.ground,
            );
            text.x = line.right() - self.width_of(&text);
            scene.texts.push(text);
        }
    }

    fn when(&self, Range { start, end }: Range<f64>) -> String {
        match self.spec.clock {
            Clock::Timestamps => {
                let whole = self.windows[self.windows.len() - 1].end - self.windows[0].start;
                let usual = whole / self.windows.len() as f64;
                let time = |at: f64| units::seconds(at, whole.min(usual * WINDOWS_A_DIGIT));
                format!("{} – {}", time(start), time(end))
            }
            Clock::SampleOrder => format!("from sample {}", units::count(start.ceil() + 1.0)),
            Clock::Profiles(profiles) => match (start as usize + 1, end as usize) {
                (first, last) if first >= last => format!("profile {first} of {profiles}"),
                (first, last) => format!("profiles {first} – {last} of {profiles}"),
            },
        }
    }

    /// Ticks at round times, across a flame chart's view.
    pub fn time_axis(&self, scene: &mut Scene, line: Rect, Stretch { start, length }: Stretch) {
        let inks = &self.spec.inks;
        let size = self.spec.font_size;
        let unit = if self.spec.clock == Clock::Timestamps {
            " s"
        } else {
            ""
        };
        scene.shapes.push(Shape::block(
            Role::Plate,
            Part::Axis as u32,
            inks.neutral,
            line,
        ));
        let step = units::round_step(length * f64::from(size) * EMS_A_TICK / f64::from(line.width));
        for tick in (start / step).ceil() as u64.. {
            let time = tick as f64 * step;
            if time >= start + length {
                break;
            }
            let x = line.x + ((time - start) / length * f64::from(line.width)) as i32;
            let mark = Rect {
                x,
                width: 1,
                ..line
            };
            scene
                .shapes
                .push(Shape::block(Role::Tick, tick as u32, inks.muted, mark));
            let x = x + self.spec.metrics.padding;
            let words = units::decimal(time, step) + unit;
            let text = self.text(Rect { x, ..line }, &words, size, inks.text, inks.neutral);
            if x + self.width_of(&text) < line.right() && line.height as f32 >= size {
                scene.texts.push(text);
            }
        }
    }
}
