//! A strip for captions that are too long to stand beside a box, or that are about none. In a fire it is
//! a plaque.

use super::note;
use super::pen::{Pen, Plate};
use crate::analysis::Profile;
use crate::captions::Caption;
use crate::scene::{Rect, Role, Scene, Text, palette};

/// How far the ink of a caption's detail is mixed from the muted colour towards the text colour.
const DETAIL_STRENGTH: f32 = 0.45;

pub struct Callout {
    pub strip: Rect,
    /// The most lines of text that the strip holds.
    lines: usize,
}

/// A caption broken into lines: `main` for its text, and `more` for its detail sentence.
struct Lines {
    main: Vec<String>,
    more: Vec<String>,
    is_cut: bool,
}

/// In a figure the words stand alone, since a box around them would compete with the graph's.
fn is_card(pen: &Pen<'_>) -> bool {
    !pen.spec.style.explains || pen.spec.picture.is_in_cells
}

fn text_area(pen: &Pen<'_>, strip: Rect) -> Rect {
    let metrics = &pen.spec.metrics;
    match is_card(pen) {
        true => strip.inset(metrics.padding + 2 * metrics.stroke, metrics.space / 2),
        false => pen.inset(strip),
    }
}

fn break_lines(pen: &Pen<'_>, caption: &Caption, width: i32, most: usize) -> Lines {
    let setting = pen.spec.metrics.caption;
    let main = pen.paragraph(&caption.text, setting, width, most);
    let more = pen.paragraph(&caption.detail, setting, width, most - main.lines.len());
    Lines {
        main: main.lines,
        // A truncated detail sentence is worse than none.
        more: if more.is_cut { Vec::new() } else { more.lines },
        is_cut: main.is_cut,
    }
}

impl Callout {
    /// A strip at the top of `room` that fits the longest caption. `None` if it would hold no line.
    pub fn new(pen: &Pen<'_>, room: Rect) -> Option<Self> {
        let line = pen.spec.metrics.caption.line;
        let area = text_area(pen, room);
        let most = (area.height / line).max(0) as usize;
        let count = |caption: &Caption| {
            let Lines { main, more, .. } = break_lines(pen, caption, area.width, most);
            main.len() + more.len()
        };
        let lines = pen
            .spec
            .captions
            .iter()
            .filter(|caption| !note::holds(pen, caption))
            .map(count)
            .max()
            .filter(|&lines| lines > 0)?;
        let height = room.height - area.height + lines as i32 * line;
        Some(Self {
            strip: Rect { height, ..room },
            lines,
        })
    }

    pub fn cuts(&self, pen: &Pen<'_>, caption: &Caption) -> bool {
        break_lines(pen, caption, text_area(pen, self.strip).width, self.lines).is_cut
    }

    pub fn caption(&self, scene: &mut Scene, pen: &Pen<'_>, profile: &Profile, caption: &Caption) {
        let spec = &pen.spec;
        let (inks, setting) = (&spec.inks, spec.metrics.caption);
        let mut free = text_area(pen, self.strip);
        let Lines { main, more, .. } = break_lines(pen, caption, free.width, self.lines);
        let mut card = self.strip;
        if !spec.style.explains {
            let column = spec.metrics.units_per_pixel as i32;
            let widths = main
                .iter()
                .chain(&more)
                .map(|line| pen.width(line, setting));
            let margin = (free.width - widths.max().unwrap_or(0)) / 2 / column * column;
            (free, card) = (free.inset(margin, 0), card.inset(margin, 0));
        }
        let spare = (self.lines - main.len() - more.len()) as i32 * setting.line;
        free.take_top(spare / 2 / spec.metrics.grid * spec.metrics.grid);

        let hue = caption
            .function()
            .and_then(|function| palette::of_subject(spec, profile, function));
        let hue = hue.or(inks.accent);
        let ground = if is_card(pen) { inks.card } else { inks.ground };
        if is_card(pen) {
            scene.block(Role::Callout, 0, ground, card);
            let edge = Rect {
                width: 2 * spec.metrics.stroke,
                ..card
            };
            scene.block(Role::Callout, 1, hue.unwrap_or(inks.text), edge);
        } else {
            pen.plate(scene, Plate::Caption, card);
        }

        let name = caption
            .function()
            .map(|function| profile.short_label(function));
        let name_ink = hue.map_or(inks.text, |hue| palette::as_text(hue, inks));
        for content in &main {
            let text = Text {
                ground,
                ..pen.line(free.take_top(setting.line), content, setting, inks.text)
            };
            pen.emphasise(scene, text, name.as_deref().unwrap_or_default(), name_ink);
        }
        for content in &more {
            let ink = inks.muted.mix(inks.text, DETAIL_STRENGTH);
            scene.texts.push(Text {
                ground,
                ..pen.line(free.take_top(setting.line), content, setting, ink)
            });
        }
    }
}
