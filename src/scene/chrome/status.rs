//! The line just under the graph: the span of time that it shows, and a key to reading it.

use std::ops::Range;

use super::legend::{self, Entry, Swatch};
use super::pen::Pen;
use crate::common::units;
use crate::playback::Moment;
use crate::recording::{Clock, MeasureUnit};
use crate::scene::panel::Source;
use crate::scene::{Rect, Role, Scene, Text, palette};
use crate::settings::Baseline;
use crate::settings::Colors;

/// The clock's precision is chosen as for a range of at most this many windows.
const WINDOWS_A_DIGIT: f64 = 40.0;
/// The search pattern is truncated to the canvas's width divided by this.
const PATTERN_PARTS: i32 = 4;
/// Less would round to ×1.
const LEAST_MAGNIFICATION: f64 = 1.05;
/// `Role::Callout` ids. A caption's card uses 0 and 1.
const MAGNIFIED_TAG: u32 = 2;
const SEARCH_TAG: u32 = 3;
/// Clear of the ids of the timeline's key.
const SWATCH_IDS: u32 = 100;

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
    if 1.0 / moment.view.width >= LEAST_MAGNIFICATION {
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
    let extent = &spec.heading.extent;
    let left = match spec.style.explains && spec.clock != Clock::Profiles(1) && !is_total {
        true => clock(pen, source, moment.position),
        false if pen.width(extent, metrics.note) <= line.width => extent.clone(),
        false => String::new(),
    };
    let room = line.width - pen.width(&left, metrics.note) - 2 * metrics.padding;
    let mut wordings = keys(pen, source, is_total).into_iter();
    let words = wordings.find(|key| pen.width(key, metrics.note) <= room);
    let mut key = Vec::from_iter(words.map(|words| Entry::new(Swatch::None, &words)));
    if spec.style.explains && spec.picture.baseline.is_none() {
        if spec.picture.colors == Colors::Phases && source.has_library_code {
            let dim = if inks.ground.is_light() {
                "pale"
            } else {
                "dim"
            };
            key.push(Entry::new(Swatch::None, &format!("{dim}: library code")));
        }
        if source.has_folded_rows && spec.picture.labels && metrics.stroke > 0 {
            key.push(Entry::new(Swatch::FoldMark, "folded calls"));
        }
    }
    legend::draw(scene, pen, line, &left, &key, SWATCH_IDS);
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
    let is_amount = !source.figures.is_empty() && source.profile.measure.unit == MeasureUnit::Bytes;
    vec![match source.profile.versions() {
        Some(versions) if is_total => format!("width: {}", versions.unit.in_full()),
        Some(versions) => format!("width: {} in this span", versions.unit.noun()),
        None if is_amount => format!("width: {}", source.profile.noun),
        None => format!("width: share of {}", source.profile.noun),
    }]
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
