//! The title and the subtitle, which are the same in every scene.

use super::pen::{Pen, Plate};
use crate::analysis::Profile;
use crate::captions::{Caption, Heading};
use crate::scene::{Rect, Scene, TextStyle, is_right_to_left, palette};

/// A title that needs more lines than this (or than one, in landscape) is scaled by `SMALLER`.
const LINES_AT_FULL_SIZE: usize = 3;
const SMALLER: f32 = 0.86;
const MOST_SUBTITLE_LINES: usize = 3;

pub struct SetHeading {
    pub scene: Scene,
    pub height: i32,
    pub is_cut: bool,
}

/// Typesets the heading from the top of `room`, truncating what does not fit.
pub fn set(pen: &Pen<'_>, profile: &Profile, room: Rect) -> SetHeading {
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
    let mut titles = pen.paragraph(title, setting, free.width, most(free, setting));
    // Two lines read best if the second is a clause of its own.
    if let (2, Some((verdict, rest))) = (titles.lines.len(), title.rsplit_once(", ")) {
        let clauses =
            [format!("{verdict},"), rest.to_owned()].map(|clause| pen.typeface.drawable(&clause));
        if !spec.heading.is_users
            && clauses
                .iter()
                .all(|clause| pen.width(clause, setting) <= free.width)
        {
            titles.lines = clauses.into();
        }
    }
    let mut scene = Scene::default();
    // The subject's name has the colour of its box.
    let named = spec
        .captions
        .iter()
        .rfind(|caption| caption.is_summary())
        .and_then(Caption::function);
    let subject = named
        .filter(|_| !spec.heading.is_users)
        .and_then(|function| {
            let hue = palette::of_subject(spec, profile, function)?;
            Some((
                profile.short_label(function),
                palette::as_text(hue, &spec.inks),
            ))
        });
    let mut line = free;
    for content in &titles.lines {
        line = free.take_top(setting.line);
        let text = pen.line(line, content, setting, spec.inks.text);
        match &subject {
            Some((name, ink)) => pen.emphasise(&mut scene, text, name, *ink),
            None => scene.texts.push(text),
        }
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
