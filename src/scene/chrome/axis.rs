//! A time axis, for a timeline or a flame chart.

use std::ops::Range;

use super::pen::Pen;
use crate::common::color::Rgb;
use crate::common::units;
use crate::recording::Clock;
use crate::scene::{Rect, Role, Scene, Text};

/// The least distance between two ticks, in widths of two digits.
const TICK_SPACING: f64 = 5.5;
const MINUTE: f64 = 60.0;
const HOUR: f64 = 3600.0;

/// The id of the mark at an incident's start. No tick has it.
pub const ONSET_ID: u32 = 1 << 23;

pub struct Axis<'a> {
    pub line: Rect,
    pub seconds: &'a Range<f64>,
    pub first_id: u32,
    /// A second that gets a label of its own, in place of those near it.
    pub onset: Option<f64>,
}

impl Axis<'_> {
    fn x(&self, second: f64) -> i32 {
        let part = (second - self.seconds.start) / (self.seconds.end - self.seconds.start);
        self.line.x + (part * f64::from(self.line.width)) as i32
    }

    fn label(&self, pen: &Pen<'_>, second: f64, words: &str, ink: Rgb) -> Text {
        let metrics = &pen.spec.metrics;
        let line = Rect {
            y: self.line.y + metrics.stroke,
            ..self.line
        };
        let text = pen.text(line, words, metrics.note, ink);
        let width = pen.width_of(&text);
        let x = (self.x(second) - width / 2)
            .min(line.right() - width)
            .max(pen.canvas().x);
        Text { x, ..text }
    }

    /// Draws labelled ticks at round times along the top of its line.
    pub fn draw(&self, scene: &mut Scene, pen: &Pen<'_>) {
        let spec = &pen.spec;
        let metrics = &spec.metrics;
        let length = self.seconds.end - self.seconds.start;
        let em = f64::from(pen.width("00", metrics.note));
        let step = round_time(
            length * em * TICK_SPACING / f64::from(self.line.width.max(1)),
            spec.clock,
        );
        let onset = self
            .onset
            .map(|second| self.label(pen, second, &units::seconds(second, length), spec.inks.text));
        let mut labels = Vec::from_iter(onset);
        for tick in (self.seconds.start / step - 1e-9).ceil() as u64.. {
            let time = tick as f64 * step;
            if time > self.seconds.end {
                break;
            }
            let text = self.label(
                pen,
                time,
                &tick_words(time, step, spec.clock),
                spec.inks.muted,
            );
            let is_clear_of = |other: &Text| {
                text.x >= other.x + pen.width_of(other) + metrics.padding
                    || other.x >= text.x + pen.width_of(&text) + metrics.padding
            };
            if !labels.iter().all(is_clear_of) {
                continue;
            }
            labels.push(text);
            if metrics.stroke > 0 {
                let mark = Rect::new(
                    self.x(time),
                    self.line.y,
                    (metrics.stroke / 2).max(1),
                    2 * metrics.stroke,
                );
                scene.block(
                    Role::Tick,
                    self.first_id.wrapping_add(tick as u32),
                    spec.inks.muted,
                    mark,
                );
            }
        }
        scene.texts.extend(labels);
    }
}

fn round_time(least: f64, clock: Clock) -> f64 {
    match clock {
        Clock::Timestamps if least > HOUR / 2.0 => units::round_step(least / HOUR).max(1.0) * HOUR,
        Clock::Timestamps if least > MINUTE / 3.0 => {
            units::round_step(least / MINUTE).max(1.0) * MINUTE
        }
        Clock::Timestamps => units::round_step(least),
        Clock::SampleOrder | Clock::Profiles(_) => units::round_step(least).max(1.0),
    }
}

fn tick_words(time: f64, step: f64, clock: Clock) -> String {
    match clock {
        Clock::Timestamps if step >= HOUR => format!("{:.0} h", time / HOUR),
        Clock::Timestamps if step >= MINUTE => format!("{:.0} min", time / MINUTE),
        Clock::Timestamps => format!("{} s", units::decimal(time, step)),
        Clock::SampleOrder | Clock::Profiles(_) => units::count(time),
    }
}
