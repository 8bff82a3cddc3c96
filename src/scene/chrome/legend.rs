//! A chart's heading, with the key to its colours on the same line.

use super::pen::Pen;
use crate::common::color::Rgb;
use crate::scene::{Rect, Role, Scene, Text};

/// A swatch's side, in ems.
const SWATCH: f32 = 0.75;

pub struct Entry {
    fill: Rgb,
    is_line: bool,
    words: String,
}

impl Entry {
    pub fn block(fill: Rgb, words: &str) -> Self {
        Self {
            fill,
            is_line: false,
            words: words.to_owned(),
        }
    }

    pub fn line(fill: Rgb, words: &str) -> Self {
        Self {
            is_line: true,
            ..Self::block(fill, words)
        }
    }
}

/// The key stands on the right. Entries that do not fit are left out.
pub fn draw(scene: &mut Scene, pen: &Pen<'_>, line: Rect, heading: &str, key: &[Entry]) {
    let (inks, metrics) = (&pen.spec.inks, &pen.spec.metrics);
    let heading = pen.text(line, heading, metrics.note, inks.text);
    let side = (metrics.note.style.size * SWATCH) as i32;
    let gap = 2 * metrics.padding;
    let width =
        |entry: &Entry| gap + side + metrics.padding / 2 + pen.width(&entry.words, metrics.note);
    let mut spare = line.width - pen.width_of(&heading);
    let fits = |entry: &&Entry| {
        let fits = width(entry) <= spare;
        spare -= if fits { width(entry) } else { 0 };
        fits
    };
    let shown: Vec<&Entry> = key.iter().filter(fits).collect();
    let mut x = line.right() - shown.iter().map(|entry| width(entry)).sum::<i32>();
    scene.texts.push(heading);
    for (entry, id) in shown.into_iter().zip(0..) {
        let height = if entry.is_line {
            metrics.stroke.max(1)
        } else {
            side
        };
        scene.block(
            Role::Swatch,
            id,
            entry.fill,
            Rect::new(x + gap, line.y + (line.height - height) / 2, side, height),
        );
        let text = pen.text(line, &entry.words, metrics.note, inks.muted);
        x += width(entry);
        scene.texts.push(Text {
            x: x - pen.width_of(&text),
            ..text
        });
    }
}
