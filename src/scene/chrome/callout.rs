//! The strip that shows the current caption or, between captions, a running commentary.

use super::pen::{Pen, Plate};
use crate::analysis::phases::MOST_BANDS;
use crate::analysis::windows::Window;
use crate::analysis::{FunctionId, Profile};
use crate::captions::Caption;
use crate::common::color::Rgb;
use crate::scene::{Rect, Role, Scene, Text, palette};

/// Shares of a window's work above which the commentary says "Led by" and "Mostly in" of a band.
const A_LEAD: f32 = 0.25;
const MOST_OF_IT: f32 = 0.5;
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

fn text_area(pen: &Pen<'_>, strip: Rect) -> Rect {
    let metrics = &pen.spec.metrics;
    strip.inset(metrics.padding + 2 * metrics.stroke, metrics.space / 2)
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
        scene.block(Role::Callout, 0, inks.card, card);
        let edge = Rect {
            width: 2 * spec.metrics.stroke,
            ..card
        };
        scene.block(Role::Callout, 1, hue.unwrap_or(inks.text), edge);

        let name = caption
            .function()
            .map(|function| profile.short_label(function));
        let name_ink = hue.map_or(inks.text, |hue| palette::as_text(hue, inks));
        for content in &main {
            let text = Text {
                ground: inks.card,
                ..pen.line(free.take_top(setting.line), content, setting, inks.text)
            };
            emphasise(
                scene,
                pen,
                text,
                name.as_deref().unwrap_or_default(),
                name_ink,
            );
        }
        for content in &more {
            let ink = inks.muted.mix(inks.text, DETAIL_STRENGTH);
            scene.texts.push(Text {
                ground: inks.card,
                ..pen.line(free.take_top(setting.line), content, setting, ink)
            });
        }
    }

    /// Says in a few words what the program is doing in a window.
    pub fn commentary(&self, scene: &mut Scene, pen: &Pen<'_>, profile: &Profile, window: &Window) {
        let spec = &pen.spec;
        let subject = match profile.pair {
            Some(_) => profile
                .findings
                .causes
                .first()
                .map(|cause| ("Watch", Some(cause.function))),
            None => lead_in(profile, window),
        };
        let Some((words, function)) = subject else {
            return;
        };
        let name = function.map(|function| profile.short_label(function));
        let name = name.unwrap_or_default();
        let words = format!("{words} {name}");
        let area = text_area(pen, self.strip);
        let setting = spec.metrics.caption;
        let line = Rect {
            x: pen.inset(self.strip).x,
            height: setting.line,
            ..area
        };
        let text = pen.text(line, words.trim_end(), setting, spec.inks.muted);
        let plate = Rect {
            width: pen.width_of(&text),
            ..line
        };
        pen.plate(scene, Plate::Caption, plate.inset(-spec.metrics.padding, 0));
        let hue = function.and_then(|function| palette::of_subject(spec, profile, function));
        let hue = hue.unwrap_or(spec.inks.text);
        emphasise(scene, pen, text, &name, palette::as_text(hue, &spec.inks));
    }
}

/// The commentary's opening words for a window, and the function to name after them, if any.
fn lead_in(profile: &Profile, window: &Window) -> Option<(&'static str, Option<FunctionId>)> {
    let mut shares = [0.0; MOST_BANDS];
    for &(node, share) in &window.shares {
        if let Some(band) = profile.nodes[node as usize].band {
            shares[usize::from(band)] += share;
        }
    }
    let bands = profile.findings.phases.bands.iter().zip(shares);
    let largest = bands.max_by(|(_, a), (_, b)| a.total_cmp(b));
    let leading = largest.filter(|&(_, share)| share > A_LEAD);
    let started = profile.findings.changes.started;
    let is_starting = started.is_some_and(|started| window.shown.end <= started + 1e-6);
    let words = match (is_starting, leading) {
        (true, Some((band, _))) if profile.functions[band.function as usize].is_stand_in => {
            "Starting up,"
        }
        (true, Some(_)) => "Starting up, in",
        (true, None) => "Starting up",
        (false, Some((_, MOST_OF_IT..))) => "Mostly in",
        (false, Some(_)) => "Led by",
        (false, None) => return None,
    };
    Some((words, leading.map(|(band, _)| band.function)))
}

/// Adds `text`, with the first whole-word occurrence of `name` coloured in `ink`.
fn emphasise(scene: &mut Scene, pen: &Pen<'_>, text: Text, name: &str, ink: Rgb) {
    let content = &text.content;
    let is_word = |&(at, _): &(usize, &str)| {
        !content[..at].ends_with(char::is_alphanumeric)
            && !content[at + name.len()..].starts_with(char::is_alphanumeric)
    };
    let found = content.match_indices(name).find(is_word);
    let Some((at, _)) = found.filter(|_| !name.is_empty() && name.is_ascii()) else {
        return scene.texts.push(text);
    };
    let end = at + name.len();
    for (part, ink) in [
        (0..at, text.ink),
        (at..end, ink),
        (end..content.len(), text.ink),
    ] {
        let words = content[part.clone()].trim_start();
        let before = &content[..part.end - words.len()];
        if !words.is_empty() {
            scene.texts.push(Text {
                x: text.x + pen.typeface.width(before, text.style),
                content: words.trim_end().to_owned(),
                ink,
                ..text.clone()
            });
        }
    }
}
