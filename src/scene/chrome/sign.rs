//! The heading over a fire: a painted sign in our own room, and plain lettering anywhere else.

use super::heading::SetHeading;
use super::pen::{Paragraph, Pen, Plate};
use crate::captions::Heading;
use crate::common::color::Rgb;
use crate::scene::{Rect, Role, Scene, Text, TextStyle, Type};
use crate::settings::Background;

const FRAME: Rgb = Rgb::hex(0x5d3419);
const FRAME_LIGHT: Rgb = Rgb::hex(0x9a5f28);
const SHADOW: Rgb = Rgb::hex(0x120705);
const BOARD: Rgb = Rgb::hex(0x173a22);
const GILT: Rgb = Rgb::hex(0xd9a441);
const LETTERS: Rgb = Rgb::hex(0xffe9b0);
/// A place on the flame's ramp whose colour can be read on a white page and on a black one.
const ON_ANY_PAGE: f32 = 0.7;

/// The fraction of the wall's width that text may take, and of its height that is left as margins.
const WIDEST: f32 = 0.8;
const MARGINS: f32 = 0.4;
/// The largest font size, as a fraction of the wall's width.
const LARGEST_TYPE: f32 = 0.1;
const SMALLEST_TYPE: f32 = 11.0;
const EACH_TRY: f32 = 0.94;
const SUBTITLE_SIZE: f32 = 0.5;
const LEADING: f32 = 1.2;
/// The frame's thickness, as a fraction of the canvas's shorter side.
const FRAME_PART: f32 = 0.012;

struct Lettering {
    setting: TextStyle,
    paragraph: Paragraph,
    ink: Rgb,
}

/// The title and the subtitle at this size, cut to `room`.
fn letter(pen: &Pen<'_>, size: f32, room: Rect) -> [Lettering; 2] {
    let Heading {
        title, subtitle, ..
    } = &pen.spec.heading;
    let metrics = &pen.spec.metrics;
    let small = if title.is_empty() {
        size
    } else {
        size * SUBTITLE_SIZE
    };
    let parts = [
        (title, metrics.title.style, size, LETTERS),
        (subtitle, metrics.note.style, small.max(SMALLEST_TYPE), GILT),
    ];
    let mut height = room.height;
    parts.map(|(words, style, size, ink)| {
        let setting = TextStyle {
            style: Type { size, ..style },
            line: (size * LEADING).round() as i32,
        };
        let most = (height / setting.line).max(0) as usize;
        let paragraph = pen.paragraph(words, setting, room.width, most);
        height -= setting.line * paragraph.lines.len() as i32;
        Lettering {
            setting,
            paragraph,
            ink,
        }
    })
}

/// Typesets the sign in the middle of `wall`, at the largest font size that fits. It leaves `for_logo` free at each side.
pub fn set(pen: &Pen<'_>, wall: Rect, for_logo: i32) -> SetHeading {
    let room = Rect {
        width: (wall.inset(for_logo, 0).width as f32 * WIDEST) as i32,
        height: (wall.height as f32 * (1.0 - MARGINS)) as i32,
        ..wall
    };
    let is_cut = |parts: &[Lettering; 2]| parts.iter().any(|part| part.paragraph.is_cut);
    let largest = (wall.width as f32 * LARGEST_TYPE).min(room.height as f32 / LEADING);
    let sizes = std::iter::successors(Some(largest), |size| Some(size * EACH_TRY));
    let parts = sizes
        .take_while(|&size| size > SMALLEST_TYPE)
        .map(|size| letter(pen, size.floor(), room))
        .find(|parts| !is_cut(parts))
        .unwrap_or_else(|| letter(pen, SMALLEST_TYPE, room));

    let lines = || {
        parts
            .iter()
            .flat_map(|part| part.paragraph.lines.iter().map(move |line| (part, line)))
    };
    let width = lines()
        .map(|(part, line)| pen.width(line, part.setting))
        .max();
    let height: i32 = lines().map(|(part, _)| part.setting.line).sum();
    let mut scene = Scene::default();
    if let Some(width) = width {
        let mut free = wall.inset((wall.width - width) / 2, (wall.height - height) / 2);
        let spec = &pen.spec;
        let has_board = spec.picture.background == Background::Fireplace;
        if spec.stage.frame.is_some() {
            pen.plate(
                &mut scene,
                Plate::Heading,
                free.inset(-spec.metrics.padding, 0),
            );
        }
        if has_board {
            board(&mut scene, pen, free, parts[0].setting.line / 2);
        }
        for (part, content) in lines() {
            let line = free.take_top(part.setting.line);
            let text = pen.text(
                Rect { width, ..line },
                content,
                part.setting,
                pen.spec.inks.text,
            );
            let x = line.x + (line.width - pen.width_of(&text)) / 2;
            let (ink, ground) = match &spec.picture.background {
                Background::Fireplace => (part.ink, BOARD),
                _ if spec.stage.frame.is_some() => (text.ink, text.ground),
                // The picture is shaded behind it.
                picture if picture.is_users_picture() => (LETTERS, SHADOW),
                see_through
                    if see_through.flat_color().is_none() && spec.picture.theme.is_none() =>
                {
                    (spec.flame().at(ON_ANY_PAGE), text.ground)
                }
                _ => (text.ink, text.ground),
            };
            scene.texts.push(Text {
                x,
                ink,
                ground,
                ..text
            });
        }
    }
    SetHeading {
        scene,
        height: wall.height,
        is_cut: is_cut(&parts),
    }
}

/// A framed board around `text`, on two cords.
fn board(scene: &mut Scene, pen: &Pen<'_>, text: Rect, side_margin: i32) {
    let (width, height) = pen.spec.size;
    let frame = (width.min(height) as f32 * FRAME_PART).ceil() as i32;
    let line = (frame / 4).max(1);
    let inside = text.inset(-side_margin, -frame / 2);
    let outside = inside.inset(-frame - line, -frame - line);
    let cord = |x: i32| Rect::new(x - line, 0, 2 * line, outside.y.max(0));
    let layers = [
        (FRAME_LIGHT, cord(outside.x + outside.width / 6)),
        (FRAME_LIGHT, cord(outside.right() - outside.width / 6)),
        (
            SHADOW,
            Rect {
                y: outside.y - line,
                ..outside.inset(-line, -line)
            },
        ),
        // A light lower edge, as if the fire lit the frame from below.
        (FRAME_LIGHT, outside),
        (
            FRAME,
            Rect {
                height: outside.height - 2 * line,
                ..outside
            },
        ),
        (GILT, inside.inset(-line, -line)),
        (BOARD, inside),
    ];
    for ((fill, rect), id) in layers.into_iter().zip(0..) {
        scene.block(Role::Sign, id, fill, rect);
    }
}
