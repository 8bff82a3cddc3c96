//! A time axis, for a timeline or a flame chart.

use std::ops::Range;

use super::pen::Pen;
use crate::common::units;
use crate::recording::Clock;
use crate::scene::{Rect, Role, Scene};

/// The least distance between two ticks, in widths of two digits.
const TICK_SPACING: f64 = 5.5;
const MINUTE: f64 = 60.0;
const HOUR: f64 = 3600.0;

/// Draws labelled ticks at round times along the top of `line`. Their ids start at `first_id`.
pub fn draw(scene: &mut Scene, pen: &Pen<'_>, line: Rect, seconds: &Range<f64>, first_id: u32) {
    let spec = &pen.spec;
    let metrics = &spec.metrics;
    let length = seconds.end - seconds.start;
    let em = f64::from(pen.width("00", metrics.note));
    let step = round_time(
        length * em * TICK_SPACING / f64::from(line.width.max(1)),
        spec.clock,
    );
    for tick in (seconds.start / step - 1e-9).ceil() as u64.. {
        let time = tick as f64 * step;
        if time > seconds.end {
            break;
        }
        let x = line.x + ((time - seconds.start) / length * f64::from(line.width)) as i32;
        if metrics.stroke > 0 {
            let mark = Rect::new(x, line.y, (metrics.stroke / 2).max(1), 2 * metrics.stroke);
            scene.block(
                Role::Tick,
                first_id.wrapping_add(tick as u32),
                spec.inks.muted,
                mark,
            );
        }
        let line = Rect {
            y: line.y + metrics.stroke,
            ..line
        };
        let mut text = pen.text(
            line,
            &tick_words(time, step, spec.clock),
            metrics.note,
            spec.inks.muted,
        );
        let width = pen.width_of(&text);
        text.x = (x - width / 2)
            .min(line.right() - width)
            .max(line.x - width / 2);
        scene.texts.push(text);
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
