//! Everything around the graph: the heading, captions, legends and the timeline.

use super::captions::{self, Caption};
use super::stage::Stage;
use super::{Baseline, CELL_HEIGHT, Rect, Role, Scene, SceneSpec, Shape, Text, palette};
use crate::analysis::windows::Window;
use crate::common::color::Rgb;
use crate::common::units;
use crate::recording::Clock;
use crate::scene::typeface::{CELL_WIDTH, Typeface};

pub struct Chrome<'a> {
    pub spec: &'a SceneSpec,
    pub stage: &'a Stage,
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

impl Chrome<'_> {
    fn text(&self, line: Rect, content: &str, size: f32, ink: Rgb, ground: Rgb) -> (Text, i32) {
        let content = self
            .typeface
            .shorten(&self.typeface.drawable(content), size, line.width);
        let width = self.typeface.width(&content, size);
        (
            Text {
                x: line.x,
                y: line.y,
                height: line.height,
                size,
                content,
                ink,
                ground,
            },
            width,
        )
    }

    /// Over a picture, text stands on a plate, inside its padding.
    fn inset(&self, line: Rect) -> Rect {
        let padding = if self.spec.needs_plates {
            self.stage.padding
        } else {
            0
        };
        Rect {
            x: line.x + padding,
            width: line.width - 2 * padding,
            ..line
        }
    }

    fn plate(&self, scene: &mut Scene, part: Part, rect: Rect) {
        if self.spec.needs_plates {
            scene.shapes.push(Shape::block(
                Role::Plate,
                part as u32,
                self.spec.inks.ground,
                rect,
            ));
        }
    }

    /// Text on a coloured tag, which `place` positions from its width. Gives that width.
    fn tag(
        &self,
        scene: &mut Scene,
        part: Part,
        line: Rect,
        content: &str,
        fill: Rgb,
        place: impl Fn(i32) -> i32,
    ) -> i32 {
        let padding = self.stage.padding;
        let margin = if self.spec.in_cells {
            0
        } else {
            line.height / 12
        };
        let line = Rect {
            y: line.y + margin,
            height: line.height - 2 * margin,
            width: line.width - 2 * padding,
            ..line
        };
        let (text, text_width) = self.text(
            line,
            content,
            self.spec.font_size,
            palette::ink_on(fill),
            fill,
        );
        if text_width == 0 {
            return 0;
        }
        let width = text_width + 2 * padding;
        scene.shapes.push(Shape::block(
            Role::Plate,
            part as u32,
            fill,
            Rect {
                x: place(width),
                width,
                ..line
            },
        ));
        scene.texts.push(Text {
            x: place(width) + padding,
            ..text
        });
        width
    }

    pub fn heading(&self, scene: &mut Scene) {
        let Some(strip) = self.stage.heading else {
            return;
        };
        let (line, inks) = (self.inset(strip), self.spec.inks);
        let (title, title_width) = self.text(
            line,
            &self.spec.title,
            self.stage.title_size,
            inks.text,
            inks.ground,
        );
        let indent = if title_width > 0 {
            title_width + 2 * self.stage.padding
        } else {
            0
        };
        let rest = Rect {
            x: line.x + indent,
            width: line.width - indent,
            ..line
        };
        let (mut subtitle, subtitle_width) = self.text(
            rest,
            &self.spec.subtitle,
            self.spec.font_size,
            inks.muted,
            inks.ground,
        );
        subtitle.y += title.baseline() - subtitle.baseline();
        let used = if subtitle_width > 0 {
            indent + subtitle_width
        } else {
            title_width
        };
        self.plate(
            scene,
            Part::Heading,
            Rect {
                width: used + strip.width - line.width,
                ..strip
            },
        );
        scene.texts.extend([title, subtitle]);
    }

    pub fn notes(&self, scene: &mut Scene, position: f64, caption: Option<&Caption>) {
        let Some(mut line) = self.stage.notes else {
            return;
        };
        let against = self.spec.baseline.map(|baseline| match baseline {
            Baseline::First => "vs the start: red more, blue less",
            Baseline::Previous => "vs just before: red more, blue less",
            Baseline::Other => "vs the baseline: red more, blue less",
        });
        let found = self.spec.search.as_ref().map(|pattern| {
            let pattern = self
                .typeface
                .shorten(pattern, self.spec.font_size, line.width / 4);
            format!(
                "{pattern}: {:>4}",
                units::percent(self.windows[position.round() as usize].matched)
            )
        });
        let legend = [found.as_deref(), against]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" · ");
        let fill = if found.is_some() {
            self.spec.search_color()
        } else {
            self.spec.inks.neutral
        };
        let room = if self.spec.captions.is_empty() {
            line
        } else {
            Rect {
                width: line.width * 3 / 5,
                ..line
            }
        };
        let used = self.tag(scene, Part::Legend, room, &legend, fill, |width| {
            line.right() - width
        });
        line.width -= used + self.stage.padding;
        if let Some(caption) = caption {
            let fill = if caption.function.is_some() {
                self.spec.accent()
            } else {
                self.spec.inks.text
            };
            self.tag(scene, Part::Caption, line, &caption.text, fill, |_| line.x);
        }
    }

    pub fn idle(&self, scene: &mut Scene) {
        let area = self.stage.graph;
        let height = self
            .stage
            .clock
            .map_or((self.spec.font_size * 2.0) as i32, |line| line.height)
            .min(area.height);
        let line = Rect {
            y: area.y + area.height / 2 / height * height,
            height,
            ..area
        };
        self.tag(
            scene,
            Part::Idle,
            line,
            "idle",
            self.spec.inks.neutral,
            |width| area.x + (area.width - width) / 2,
        );
    }

    /// `shown` is the stretch of windows that the graph shows: 0..1 is the first window.
    pub fn timeline(&self, scene: &mut Scene, shown: (f64, f64)) {
        let (Some(strip), Some(clock)) = (self.stage.load, self.stage.clock) else {
            return;
        };
        let (inks, count) = (self.spec.inks, self.windows.len());
        let top = strip.y
            - if self.spec.in_cells {
                0
            } else {
                self.stage.padding / 2
            };
        self.plate(
            scene,
            Part::Timeline,
            Rect {
                y: top,
                height: clock.bottom() - top,
                ..strip
            },
        );
        let strip = self.inset(strip);
        let x_of =
            |window: f64| strip.x + (window / count as f64 * f64::from(strip.width)).round() as i32;
        let gap = i32::from(!self.spec.in_cells);
        let rule = if self.spec.in_cells {
            CELL_HEIGHT / 2
        } else {
            3
        };
        let (floor, tallest) = (strip.bottom() - rule, strip.height - rule - 1);
        let step = count.div_ceil(
            (strip.width / if self.spec.in_cells { CELL_WIDTH } else { 4 }).max(1) as usize,
        );
        for (index, group) in self.windows.chunks(step).enumerate() {
            let (from, to) = ((index * step) as f64, (index * step + group.len()) as f64);
            let load = group.iter().map(|window| window.load).sum::<f64>() / group.len() as f64;
            let height = (load * f64::from(tallest)).ceil().max(1.0) as i32;
            let fill = match shown {
                (start, end) if from < end - 0.5 + 1e-9 && to > start + 0.5 => inks.current,
                (start, _) if from < start => inks.muted.mix(inks.ground, 0.35),
                _ => inks.neutral,
            };
            let rect = Rect::new(
                x_of(from),
                floor - 1 - height,
                (x_of(to) - x_of(from) - gap).max(1),
                height,
            );
            scene
                .shapes
                .push(Shape::block(Role::Load, index as u32, fill, rect));
        }
        let mut underline = |id: u32, fill: Rgb, from: f64, to: f64| {
            let rect = Rect::new(
                x_of(from),
                floor,
                (x_of(to) - x_of(from) - gap).max(2),
                rule,
            );
            scene
                .shapes
                .push(Shape::block(Role::Marker, id, fill, rect));
        };
        for (caption, id) in self.spec.captions.iter().zip(0..) {
            let [from, to] = [caption.start, caption.end]
                .map(|time| captions::position_of(self.windows, time) + 0.5);
            underline(id, self.spec.accent(), from, to);
        }
        underline(u32::MAX, inks.current, shown.0, shown.1);
        self.clock(
            scene,
            self.inset(clock),
            &self.windows
                [(shown.0.round() as usize).min(count - 1)..(shown.1.round() as usize).min(count)],
        );
    }

    fn clock(&self, scene: &mut Scene, line: Rect, shown: &[Window]) {
        let (inks, size) = (self.spec.inks, self.spec.font_size);
        let (Some(first), Some(last)) = (shown.first(), shown.last()) else {
            return;
        };
        let when = match self.spec.clock {
            Clock::Timestamps => {
                let longest = self
                    .windows
                    .iter()
                    .rev()
                    .take(2)
                    .map(|window| window.end - window.start)
                    .fold(0.0, f64::max);
                let whole = self.windows[self.windows.len() - 1].end - self.windows[0].start;
                let time = |at: f64| units::seconds(at, whole.min(longest * 40.0));
                format!("{} – {}", time(first.start), time(last.end))
            }
            Clock::SampleOrder => format!("from sample {}", units::count(first.start.ceil() + 1.0)),
            Clock::Profiles(profiles) => {
                format!("profile {} of {profiles}", last.start.ceil() as usize + 1)
            }
        };
        let (when, used) = self.text(line, &when, size, inks.text, inks.ground);
        let samples = units::counted(shown.iter().map(|window| window.samples).sum(), "sample");
        let rest = Rect {
            width: line.width - used - self.stage.padding,
            ..line
        };
        let (samples, width) = self.text(rest, &samples, size, inks.muted, inks.ground);
        scene.texts.push(when);
        scene.texts.extend(self.spec.counts_samples.then(|| Text {
            x: line.right() - width,
            ..samples
        }));
    }

    /// Ticks at round times, across a flame chart's view of `length` seconds from `start`.
    pub fn time_axis(&self, scene: &mut Scene, line: Rect, (start, length): (f64, f64)) {
        let (inks, size) = (self.spec.inks, self.spec.font_size);
        scene.shapes.push(Shape::block(
            Role::Plate,
            Part::Axis as u32,
            inks.neutral,
            line,
        ));
        let step = units::round_step(length * f64::from(size) * 9.0 / f64::from(line.width));
        for tick in
            ((start / step).ceil() as u64..).take_while(|&tick| tick as f64 * step < start + length)
        {
            let time = tick as f64 * step;
            let x = line.x + ((time - start) / length * f64::from(line.width)) as i32;
            scene.shapes.push(Shape::block(
                Role::Tick,
                tick as u32,
                inks.muted,
                Rect {
                    x,
                    width: 1,
                    ..line
                },
            ));
            let words = units::decimal(time, step)
                + if self.spec.clock == Clock::Timestamps {
                    " s"
                } else {
                    ""
                };
            let (text, width) = self.text(
                Rect {
                    x: x + self.stage.padding,
                    ..line
                },
                &words,
                size,
                inks.text,
                inks.neutral,
            );
            scene.texts.extend(
                (text.x + width < line.right() && line.height as f32 >= size).then_some(text),
            );
        }
    }
}
