//! A chart's heading, with the key to its colours on the same line.

use super::pen::Pen;
use crate::common::color::Rgb;
use crate::scene::{Rect, Role, Scene, Text};

/// A swatch's side, in ems.
const SWATCH: f32 = 0.75;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Swatch {
    None,
    Block(Rgb),
    Line(Rgb),
    FoldMark,
}

pub struct Entry {
    swatch: Swatch,
    words: String,
}

impl Entry {
    pub fn new(swatch: Swatch, words: &str) -> Self {
        Self {
            swatch,
            words: words.to_owned(),
        }
    }
}

/// The key stands on the right. Entries that do not fit are left out. Swatches have ids from `first_id`.
pub fn draw(
    scene: &mut Scene,
    pen: &Pen<'_>,
    line: Rect,
    heading: &str,
    key: &[Entry],
    first_id: u32,
) {
    let (inks, metrics) = (&pen.spec.inks, &pen.spec.metrics);
    let heading = pen.text(line, heading, metrics.note, inks.text);
    let side = (metrics.note.style.size * SWATCH) as i32;
    let gap = 2 * metrics.padding;
    let width = |entry: &Entry| {
        gap + if entry.swatch == Swatch::None {
            0
        } else {
            side + metrics.padding / 2
        } + pen.width(&entry.words, metrics.note)
    };
    let mut spare = line.width - pen.width_of(&heading);
    let fits = |entry: &&Entry| {
        let fits = width(entry) <= spare;
        spare -= if fits { width(entry) } else { 0 };
        fits
    };
    let shown: Vec<&Entry> = key.iter().filter(fits).collect();
    let mut x = line.right() - shown.iter().map(|entry| width(entry)).sum::<i32>();
    scene.texts.push(heading);
    for (entry, id) in shown.into_iter().zip(first_id..) {
        let swatch =
            |height: i32| Rect::new(x + gap, line.y + (line.height - height) / 2, side, height);
        match entry.swatch {
            Swatch::None => {}
            Swatch::Block(fill) => scene.block(Role::Swatch, id, fill, swatch(side)),
            Swatch::Line(fill) => {
                scene.block(Role::Swatch, id, fill, swatch(metrics.stroke.max(1)))
            }
            Swatch::FoldMark => scene.fold_mark(Role::Swatch, id, inks.muted, swatch(side)),
        }
        let text = pen.text(line, &entry.words, metrics.note, inks.muted);
        x += width(entry);
        scene.texts.push(Text {
            x: x - pen.width_of(&text),
            ..text
        });
    }
}
