//! The line just under the graph: the span of time that it shows, and a key to reading it.

use std::ops::Range;

use super::pen::Pen;
use crate::common::units;
use crate::playback::{Moment, View};
use crate::recording::Clock;
use crate::scene::panel::Source;
use crate::scene::{Rect, Role, Scene, Text, palette};
use crate::settings::Baseline;
use crate::settings::Colors;

/// The clock's precision is chosen as for a range of at most this many windows.
const WINDOWS_A_DIGIT: f64 = 40.0;
/// The search pattern is truncated to the canvas's width divided by this.
const PATTERN_PARTS: i32 = 4;
/// `Role::Callout` ids. A caption's card uses 0 and 1.
const MAGNIFIED_TAG: u32 = 2;
const SEARCH_TAG: u32 = 3;

pub fn draw(scene: &mut Scene, pen: &Pen<'_>, mut line: Rect, source: &Source<'_>, moment: Moment) {
    let spec = &pen.spec;
    let (inks, metrics) = (&spec.inks, &spec.metrics);
    let mut tag = |words: &str, fill, id: u32| {
        let room = line.inset(metrics.padding, 0);
        let text = pen.flush_right(
            pen.text(room, words, metrics.note, palette::ink_on(fill)),
            room,
        );
        let plate = Rect {
            x: text.x,
            width: pen.width_of(&text),
            ..line
        }
        .inset(-metrics.padding, metrics.gap);
        scene.block(Role::Callout, id, fill, plate);
        scene.texts.push(Text {
            ground: fill,
            ..text
        });
        line.width -= plate.width + metrics.padding;
    };
    if moment.view != View::WHOLE {
        let factor = units::factor(1.0 / moment.view.width);
        tag(&format!("magnified {factor}"), inks.text, MAGNIFIED_TAG);
    }
    if let Some(pattern) = &spec.picture.search {
        let pattern = pen.typeface.shorten(
            pattern,
            metrics.note.style,
            pen.canvas().width / PATTERN_PARTS,
        );
        let share = units::percent(source.windows[moment.position.round() as usize].matched);
        tag(
            &format!("{pattern}: {share}"),
            spec.search_color(),
            SEARCH_TAG,
        );
    }
    let is_total = source
        .around(moment.position)
        .iter()
        .any(|window| window.is_total);
    if spec.style.explains && spec.clock != Clock::Profiles(1) && !is_total {
        let clock = pen.text(
            line,
            &clock(pen, source, moment.position),
            metrics.note,
            inks.text,
        );
        let used = pen.width_of(&clock) + 2 * metrics.padding;
        scene.texts.push(clock);
        line.x += used;
        line.width -= used;
    }
    let mut keys = keys(pen, source, is_total).into_iter();
    if let Some(key) = keys.find(|key| pen.width(key, metrics.note) <= line.width) {
        scene
            .texts
            .push(pen.flush_right(pen.text(line, &key, metrics.note, inks.muted), line));
    }
}

/// Wordings of the key, from the fullest to the shortest. The first that fits is drawn.
fn keys(pen: &Pen<'_>, source: &Source<'_>, is_total: bool) -> Vec<String> {
    let spec = &pen.spec;
    if let Some(baseline) = spec.picture.baseline {
        let (long, short) = match baseline {
            Baseline::First => ("than at the start", "vs the start"),
            Baseline::Previous => ("than just before", "vs just before"),
            Baseline::Other => (
                "than in the whole of the other file",
                "vs shares in all of the other file",
            ),
        };
        return vec![
            format!("red: a larger share {long}; blue: smaller"),
            format!("{short}: red more, blue less"),
            "red more, blue less".into(),
        ];
    }
    if source.is_too_long {
        return vec!["too long a range to show single calls".into()];
    }
    if spec.mode.is_flame_chart() || !spec.style.explains {
        return Vec::new();
    }
    if let Some((pair, contrast)) = source.profile.pair.as_ref().zip(spec.mode.contrast()) {
        if !is_total {
            return vec![format!(
                "width: {} in this span, on one scale",
                pair.unit.noun()
            )];
        }
        let width = format!("width: {}, on one scale", pair.unit.in_full());
        if !source.profile.findings.is_decided() {
            return vec![width];
        }
        let [old, _] = &contrast.names;
        let [before, after] = pair.amounts();
        let marks = if after > before {
            "notches"
        } else {
            "outlines"
        };
        return vec![format!("{width} · {marks}: {old}"), width];
    }
    let width = format!("width: share of {}", source.profile.noun);
    if spec.picture.colors == Colors::Phases && source.has_own_code {
        let dim = if spec.inks.ground.is_light() {
            "pale: library code"
        } else {
            "dim: library code"
        };
        return vec![format!("{width} · {dim}"), dim.into()];
    }
    vec![width]
}

/// `4.4 s – 5.1 s · 139 samples`
fn clock(pen: &Pen<'_>, source: &Source<'_>, position: f64) -> String {
    let spec = &pen.spec;
    let Range { start, end } = source.drawn_from(position);
    let mut words = match spec.clock {
        Clock::Timestamps => {
            let windows = &source.windows;
            let whole = windows[windows.len() - 1].end - windows[0].start;
            let usual = whole / windows.len() as f64;
            let time = |at: f64| units::seconds(at, whole.min(usual * WINDOWS_A_DIGIT));
            format!("{} – {}", time(start), time(end))
        }
        Clock::SampleOrder => format!("from sample {}", units::count(start.ceil() + 1.0)),
        Clock::Profiles(profiles) => match (start as usize + 1, end as usize) {
            (first, last) if first >= last => format!("profile {first} of {profiles}"),
            (first, last) => format!("profiles {first} – {last} of {profiles}"),
        },
    };
    if spec.counts_samples && spec.mode.contrast().is_none() && !spec.mode.is_flame_chart() {
        let [earlier, later] = source.around(position).map(|window| &window.counts);
        let count = earlier.end.max(later.end) - earlier.start.min(later.start);
        words += &format!(" · {}", units::counted(count, "sample"));
    }
    words
}
