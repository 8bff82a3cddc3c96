//! Typesets text, and draws the plates behind it where the background is not a flat colour.

use std::sync::Arc;

use crate::common::color::Rgb;
use crate::scene::{Rect, Role, Scene, SceneSpec, Text, TextStyle, Typeface, is_right_to_left};

pub struct Pen<'a> {
    pub spec: Arc<SceneSpec>,
    pub typeface: &'a Typeface,
}

/// Ids of the plates.
#[derive(Clone, Copy)]
pub enum Plate {
    Heading,
    Caption,
    Footer,
    Idle,
    Side,
    Totals,
}

/// Text that has been broken into lines.
#[derive(Clone, Default)]
pub struct Paragraph {
    pub lines: Vec<String>,
    pub is_cut: bool,
}

impl Pen<'_> {
    /// The canvas inside its margins, or the frame that the user gave.
    pub fn canvas(&self) -> Rect {
        let (width, height) = self.spec.size;
        let metrics = &self.spec.metrics;
        match self.spec.stage.frame {
            // An outline reaches a little beyond its box.
            Some(frame) => frame.inset(metrics.stroke, metrics.stroke),
            None => Rect::new(0, 0, width as i32, height as i32)
                .inset(metrics.side_margin, metrics.end_margin),
        }
    }

    /// The part of `strip` that text may use: less the plate's padding, if there are plates.
    pub fn inset(&self, strip: Rect) -> Rect {
        strip.inset(
            if self.spec.picture.needs_plates() {
                self.spec.metrics.padding
            } else {
                0
            },
            0,
        )
    }

    pub fn plate(&self, scene: &mut Scene, plate: Plate, rect: Rect) {
        let is_busy = self
            .spec
            .backdrop
            .as_ref()
            .is_none_or(|backdrop| backdrop.needs_plate(rect));
        if self.spec.picture.needs_plates() && is_busy {
            let rect = self
                .spec
                .stage
                .frame
                .map_or(rect, |frame| rect.within(frame));
            scene.block(Role::Plate, plate as u32, self.spec.inks.ground, rect);
        }
    }

    pub fn width(&self, text: &str, setting: TextStyle) -> i32 {
        self.typeface.width(text, setting.style)
    }

    /// One line of text, left-aligned in `line` and truncated with an ellipsis to fit.
    pub fn text(&self, line: Rect, content: &str, setting: TextStyle, ink: Rgb) -> Text {
        let drawable = self.typeface.drawable(content);
        Text {
            x: line.x,
            y: line.y,
            height: line.height,
            style: setting.style,
            content: self.typeface.shorten(&drawable, setting.style, line.width),
            ink,
            ground: self.spec.inks.ground,
        }
    }

    pub fn width_of(&self, text: &Text) -> i32 {
        self.typeface.width(&text.content, text.style)
    }

    /// The room that a text's letters take.
    pub fn bounds(&self, text: &Text) -> Rect {
        let height = text.style.size.ceil() as i32;
        Rect::new(
            text.x,
            text.y + (text.height - height) / 2,
            self.width_of(text),
            height,
        )
    }

    pub fn flush_right(&self, mut text: Text, line: Rect) -> Text {
        text.x = line.right() - self.width_of(&text);
        text
    }

    /// Like `text`, but right-aligned if the script runs right to left.
    pub fn line(&self, line: Rect, content: &str, setting: TextStyle, ink: Rgb) -> Text {
        let text = self.text(line, content, setting, ink);
        if is_right_to_left(content) {
            self.flush_right(text, line)
        } else {
            text
        }
    }

    /// Adds `text`, with the first whole-word occurrence of `name` coloured in `ink`.
    pub fn emphasise(&self, scene: &mut Scene, text: Text, name: &str, ink: Rgb) {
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
                    x: text.x + self.typeface.width(before, text.style),
                    content: words.trim_end().to_owned(),
                    ink,
                    ..text.clone()
                });
            }
        }
    }

    /// Wraps `content` into at most `most` lines. If it needs more, the last ends in an ellipsis.
    pub fn paragraph(
        &self,
        content: &str,
        setting: TextStyle,
        width: i32,
        most: usize,
    ) -> Paragraph {
        let drawable = self.typeface.drawable(content);
        let mut lines = self.typeface.wrap(&drawable, setting.style, width.max(1));
        let is_cut = lines.len() > most;
        if is_cut {
            let rest = lines.split_off(most.saturating_sub(1)).join(" ");
            if most > 0 {
                lines.push(self.typeface.shorten(&rest, setting.style, width));
            }
        }
        Paragraph { lines, is_cut }
    }
}
