//! The title and the subtitle, which are the same in every scene.

use super::pen::{Pen, Plate};
use crate::captions::Heading;
use crate::scene::{Rect, Scene, TextStyle, is_right_to_left};

/// A title that needs more lines than this (or than one, in landscape) is scaled by `SMALLER`.
const LINES_AT_FULL_SIZE: usize = 2;
const SMALLER: f32 = 0.78;
const MOST_SUBTITLE_LINES: usize = 3;

pub struct SetHeading {
    pub scene: Scene,
    pub height: i32,
    pub is_cut: bool,
}

/// Typesets the heading from the top of `room`, truncating what does not fit.
pub fn set(pen: &Pen<'_>, room: Rect) -> SetHeading {
    let spec = &pen.spec;
    let Heading {
        title, subtitle, ..
    } = &spec.heading;
    let note = spec.metrics.note;
    let mut free = pen.inset(room);
    let lip = if spec.picture.needs_plates() {
        spec.metrics.space / 2
    } else {
        0
    };
    free.take_top(lip);
    let setting = title_setting(pen, free.width);
    let most = |free: Rect, setting: TextStyle| (free.height / setting.line).max(0) as usize;
    let titles = pen.paragraph(title, setting, free.width, most(free, setting));
    let mut scene = Scene::default();
    let mut line = free;
    for content in &titles.lines {
        line = free.take_top(setting.line);
        scene
            .texts
            .push(pen.line(line, content, setting, spec.inks.text));
    }

    let mut is_cut = titles.is_cut;
    let needed = |title: &String| {
        pen.width(title, setting) + pen.width(subtitle, note) + 2 * spec.metrics.padding
    };
    match &titles.lines[..] {
        _ if subtitle.is_empty() => {}
        [only] if needed(only) <= free.width && !is_right_to_left(only) && spec.style.explains => {
            let mut text = pen.flush_right(pen.text(line, subtitle, note, spec.inks.muted), line);
            text.y += scene.texts[0].baseline() - text.baseline();
            scene.texts.push(text);
        }
        _ => {
            let subtitles = pen.paragraph(
                subtitle,
                note,
                free.width,
                most(free, note).min(MOST_SUBTITLE_LINES),
            );
            is_cut |= subtitles.is_cut;
            for content in &subtitles.lines {
                let line = free.take_top(note.line);
                scene
                    .texts
                    .push(pen.line(line, content, note, spec.inks.muted));
            }
        }
    }

    let height = if scene.texts.is_empty() {
        0
    } else {
        free.y + lip - room.y
    };
    let left = scene.texts.iter().map(|text| text.x).min();
    let right = scene
        .texts
        .iter()
        .map(|text| text.x + pen.width_of(text))
        .max();
    if let Some((left, right)) = left.zip(right) {
        let plate = Rect::new(left, room.y, right - left, height).inset(-spec.metrics.padding, 0);
        pen.plate(&mut scene, Plate::Heading, plate);
    }
    SetHeading {
        scene,
        height,
        is_cut,
    }
}

fn title_setting(pen: &Pen<'_>, width: i32) -> TextStyle {
    let metrics = &pen.spec.metrics;
    let mut setting = metrics.title;
    let title = &pen.spec.heading.title;
    // A landscape canvas is short of height, so it shrinks the title before it adds a second line.
    let (canvas_width, canvas_height) = pen.spec.size;
    let most = if canvas_width > canvas_height {
        1
    } else {
        LINES_AT_FULL_SIZE
    };
    if pen.paragraph(title, setting, width, most).is_cut && metrics.grid == 1 {
        setting.style.size = (setting.style.size * SMALLER).max(metrics.caption.style.size);
        setting.line =
            (setting.line as f32 * setting.style.size / metrics.title.style.size).round() as i32;
    }
    setting
}
