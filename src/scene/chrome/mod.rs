//! Everything around the graph: the heading, captions, legends and the timeline.

mod timeline;

pub use self::timeline::Stretch;
use super::regions::Regions;
use super::{Baseline, Rect, Role, Scene, SceneSpec, Shape, Text, Typeface, captions, palette};
use crate::analysis::windows::Window;
use crate::common::color::Rgb;
use crate::common::units;

pub struct Chrome<'a> {
    pub spec: &'a SceneSpec,
    pub regions: &'a Regions,
    pub typeface: &'a Typeface,
    pub windows: &'a [Window],
}

/// Ids of the shapes that are not part of a series.
#[derive(Clone, Copy)]
enum Part {
    Heading,
    Caption,
    Legend,
    Timeline,
    Idle,
    Axis,
}

/// Text on a coloured label.
struct Tag<'a> {
    part: Part,
    content: &'a str,
    fill: Rgb,
    align: Align,
}

#[derive(Clone, Copy)]
enum Align {
    Left,
    Centre,
    Right,
}

impl Chrome<'_> {
    /// Text from the left of `line`, cut to fit it.
    fn text(&self, line: Rect, content: &str, size: f32, ink: Rgb, ground: Rgb) -> Text {
        let drawable = self.typeface.drawable(content);
        Text {
            x: line.x,
            y: line.y,
            height: line.height,
            size,
            content: self.typeface.shorten(&drawable, size, line.width),
            ink,
            ground,
        }
    }

    fn width_of(&self, text: &Text) -> i32 {
        self.typeface.width(&text.content, text.size)
    }

    /// Over a picture, text stands on a plate, inside its padding.
    fn inset(&self, line: Rect) -> Rect {
        if !self.spec.needs_plates {
            return line;
        }
        let padding = self.spec.metrics.padding;
        Rect {
            x: line.x + padding,
            width: line.width - 2 * padding,
            ..line
        }
    }

    fn plate(&self, scene: &mut Scene, part: Part, rect: Rect) {
        if self.spec.needs_plates {
            let plate = Shape::block(Role::Plate, part as u32, self.spec.inks.ground, rect);
            scene.shapes.push(plate);
        }
    }

    /// Gives the tag's width.
    fn tag(&self, scene: &mut Scene, line: Rect, tag: Tag<'_>) -> i32 {
        let padding = self.spec.metrics.padding;
        let margin = self.spec.metrics.hairline * (line.height / 12);
        let inside = Rect {
            y: line.y + margin,
            height: line.height - 2 * margin,
            width: line.width - 2 * padding,
            ..line
        };
        let ink = palette::ink_on(tag.fill);
        let mut text = self.text(inside, tag.content, self.spec.font_size, ink, tag.fill);
        let text_width = self.width_of(&text);
        if text_width == 0 {
            return 0;
        }
        let width = text_width + 2 * padding;
        let x = match tag.align {
            Align::Left => line.x,
            Align::Centre => line.x + (line.width - width) / 2,
            Align::Right => line.right() - width,
        };
        let rect = Rect { x, width, ..inside };
        scene
            .shapes
            .push(Shape::block(Role::Plate, tag.part as u32, tag.fill, rect));
        text.x = x + padding;
        scene.texts.push(text);
        width
    }

    pub fn heading(&self, scene: &mut Scene) {
        let Some(strip) = self.regions.heading else {
            return;
        };
        let SceneSpec {
            heading,
            inks,
            metrics,
            font_size,
            ..
        } = self.spec;
        let line = self.inset(strip);
        let title = self.text(
            line,
            &heading.title,
            metrics.title_size,
            inks.text,
            inks.ground,
        );
        let title_width = self.width_of(&title);
        let indent = if title_width > 0 {
            title_width + 2 * metrics.padding
        } else {
            0
        };
        let rest = Rect {
            x: line.x + indent,
            width: line.width - indent,
            ..line
        };
        let mut subtitle = self.text(rest, &heading.subtitle, *font_size, inks.muted, inks.ground);
        subtitle.y += title.baseline() - subtitle.baseline();
        let used = match self.width_of(&subtitle) {
            0 => title_width,
            width => indent + width,
        };
        let width = used + strip.width - line.width;
        self.plate(scene, Part::Heading, Rect { width, ..strip });
        scene.texts.extend([title, subtitle]);
    }

    /// The legend on the right, and the caption that is due on the left.
    pub fn notes(&self, scene: &mut Scene, position: f64) {
        let Some(mut line) = self.regions.notes else {
            return;
        };
        let spec = self.spec;
        let mut room = line;
        if !spec.captions.is_empty() {
            room.width = line.width * 3 / 5;
            room.x = line.right() - room.width;
        }
        let legend = Tag {
            part: Part::Legend,
            content: &self.legend(position, line.width),
            fill: if spec.search.is_some() {
                spec.search_color()
            } else {
                spec.inks.neutral
            },
            align: Align::Right,
        };
        line.width -= self.tag(scene, room, legend) + spec.metrics.padding;
        if let Some(caption) = captions::showing(&spec.captions, self.windows, position) {
            let tag = Tag {
                part: Part::Caption,
                content: &caption.text,
                fill: if caption.function.is_some() {
                    spec.accent()
                } else {
                    spec.inks.text
                },
                align: Align::Left,
            };
            self.tag(scene, line, tag);
        }
    }

    fn legend(&self, position: f64, line_width: i32) -> String {
        let mut parts = Vec::new();
        if let Some(pattern) = &self.spec.search {
            let pattern = self
                .typeface
                .shorten(pattern, self.spec.font_size, line_width / 4);
            let share = units::percent(self.windows[position.round() as usize].matched);
            parts.push(format!("{pattern}: {share:>4}"));
        }
        if let Some(baseline) = self.spec.baseline {
            let against = match baseline {
                Baseline::First => "the start",
                Baseline::Previous => "just before",
                Baseline::Other => "shares in all of the other file",
            };
            parts.push(format!("vs {against}: red more, blue less"));
        }
        parts.join(" · ")
    }

    pub fn idle(&self, scene: &mut Scene, area: Rect) {
        let height = match self.regions.timeline {
            Some(timeline) => timeline.clock.height,
            None => (self.spec.font_size * 2.0) as i32,
        };
        let height = height.min(area.height);
        let lines_above = area.height / 2 / height;
        let line = Rect {
            y: area.y + lines_above * height,
            height,
            ..area
        };
        let tag = Tag {
            part: Part::Idle,
            content: "idle",
            fill: self.spec.inks.neutral,
            align: Align::Centre,
        };
        self.tag(scene, line, tag);
    }
}
