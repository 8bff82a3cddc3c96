//! What a comparison leads with: a staircase, with a bar for each total and a bracket over each difference.

use super::pen::{Pen, Plate};
use crate::analysis::Profile;
use crate::captions::ComparisonSentences;
use crate::common::color::Rgb;
use crate::recording::versions::{AFTER, BEFORE};
use crate::scene::{Rect, Role, Scene, TextStyle, palette};

/// The largest fraction of the free height that the bars take: in the usual type, and in a smaller one.
const LARGEST_PART: f32 = 0.4;
const LARGEST_PART_OF_SERIES: f32 = 0.7;
/// A bracket is two arms and two ticks.
const BRACKET_PARTS: u32 = 4;

struct Stair {
    name: String,
    total: String,
    /// In pixels, as is `of_cause`.
    width: i32,
    /// The work of the function that changes next, or in the last bar of the one that has just changed.
    of_cause: Option<(i32, Rgb)>,
    /// What is left of the function that has just changed.
    of_last_cause: i32,
    /// What this version changed, in full and in short, and the colour of that. Only a clear change gets a bracket.
    wordings: [String; 2],
    hue: Rgb,
    has_bracket: bool,
}

pub struct Staircase {
    strip: Rect,
    setting: TextStyle,
    /// The widths of the names, and of the names and totals together.
    for_names: i32,
    gutter: i32,
    stairs: Vec<Stair>,
}

impl Staircase {
    /// Takes its height from the top of `free`. `None` if there is no room.
    pub fn new(
        pen: &Pen<'_>,
        profile: &Profile,
        names: &[String],
        free: &mut Rect,
    ) -> Option<Self> {
        let (inks, metrics) = (&pen.spec.inks, &pen.spec.metrics);
        let sentences = ComparisonSentences::of(profile)?;
        let versions = sentences.versions;
        let height = |setting: TextStyle, gaps: i32| {
            names.len() as i32 * (setting.line + gaps * metrics.gap)
        };
        let choices = [
            (metrics.name, 2, LARGEST_PART),
            (metrics.aside, 1, LARGEST_PART),
            (metrics.note, 0, LARGEST_PART_OF_SERIES),
        ];
        let (setting, gaps, _) = choices
            .into_iter()
            .take(if versions.is_series() {
                choices.len()
            } else {
                1
            })
            .find(|&(setting, gaps, part)| {
                height(setting, gaps) <= (free.height as f32 * part) as i32
            })?;
        let strip = free.take_top(height(setting, gaps));

        let totals = Vec::from_iter(
            versions
                .sides
                .iter()
                .map(|side| versions.unit.write(side.amount)),
        );
        let widest = |words: &[String]| {
            words
                .iter()
                .map(|words| pen.width(words, setting))
                .max()
                .unwrap_or(0)
        };
        let room = pen.inset(strip).width;
        let parts_for_names = if versions.is_series() { 3 } else { 4 };
        let for_names = widest(names).min(room / parts_for_names) + metrics.padding;
        let gutter = for_names + widest(&totals) + metrics.padding;
        let pixels = |amount: f64| {
            (amount / versions.unit.largest * f64::from(room - gutter)).round() as i32
        };
        let cause_of = |step: usize| {
            let cause = sentences.comparison.steps[step].causes.first()?;
            Some((
                cause,
                palette::of_subject(&pen.spec, profile, cause.function).unwrap_or(inks.text),
            ))
        };
        let stair = |(version, total): (usize, String)| {
            let (step, side) = match version == versions.last() {
                true => (version - 1, AFTER),
                false => (version, BEFORE),
            };
            let arrival = sentences.step_to(version);
            let has_bracket = arrival
                .as_ref()
                .is_some_and(|step| step.difference.is_decided());
            Stair {
                name: names[version].clone(),
                total,
                width: pixels(versions.sides[version].amount),
                of_cause: cause_of(step).map(|(cause, hue)| (pixels(cause.amounts[side]), hue)),
                of_last_cause: version
                    .checked_sub(1)
                    .and_then(cause_of)
                    .map_or(0, |(cause, _)| pixels(cause.amounts[AFTER])),
                wordings: arrival.map(|step| step.beside_bar()).unwrap_or_default(),
                hue: match (has_bracket, versions.is_series()) {
                    (false, _) => inks.muted,
                    (true, false) => inks.text,
                    (true, true) => cause_of(version - 1).map_or(inks.text, |(_, hue)| hue),
                },
                has_bracket,
            }
        };
        Some(Self {
            strip,
            setting,
            for_names,
            gutter,
            stairs: totals.into_iter().enumerate().map(stair).collect(),
        })
    }

    /// The bars up to version `reached`. At a fraction, the next bar is on its way from the length of the one before.
    pub fn draw(&self, scene: &mut Scene, pen: &Pen<'_>, reached: f64) {
        let (inks, metrics) = (&pen.spec.inks, &pen.spec.metrics);
        pen.plate(scene, Plate::Totals, self.strip);
        let mut free = pen.inset(self.strip);
        let mut earlier: Option<(&Stair, Rect)> = None;
        for (id, stair) in (0_u32..).zip(&self.stairs) {
            let row = free.take_top(self.strip.height / self.stairs.len() as i32);
            let name = Rect {
                width: self.for_names - metrics.padding,
                ..row
            };
            let arrived = (reached + 1.0 - f64::from(id)).min(1.0);
            let ink = if arrived > 0.0 {
                inks.muted
            } else {
                inks.neutral
            };
            scene
                .texts
                .push(pen.text(name, &stair.name, self.setting, ink));
            if arrived <= 0.0 {
                continue;
            }
            let from = earlier.map_or(stair.width, |(earlier, _)| earlier.width);
            let between =
                |from: i32, to: i32| from + (f64::from(to - from) * arrived).round() as i32;
            let width = between(from, stair.width);
            let bar = Rect::new(row.x + self.gutter, row.y, width, row.height - metrics.gap);
            scene.block(Role::Load, 2 * id, palette::of_band(None, inks), bar);
            // While a bar moves, its end is still that of the work that changes.
            let of_cause = match (earlier, arrived < 1.0) {
                (Some((earlier, _)), true) => earlier
                    .of_cause
                    .map(|(its, hue)| (between(its, stair.of_last_cause), hue)),
                _ => stair.of_cause,
            };
            if let Some((its, hue)) = of_cause {
                let width = its.clamp(0, bar.width.max(0));
                scene.block(
                    Role::Load,
                    2 * id + 1,
                    hue,
                    Rect {
                        x: bar.right() - width,
                        width,
                        ..bar
                    },
                );
            }
            if arrived == 1.0 {
                let column = Rect {
                    width: self.gutter - metrics.padding,
                    ..row
                };
                let total = pen.text(column, &stair.total, self.setting, inks.text);
                scene.texts.push(pen.flush_right(total, column));
                if let Some((_, above)) = earlier {
                    self.draw_change(scene, pen, id, [above, bar]);
                }
            }
            earlier = Some((stair, bar));
        }
    }

    /// A bracket over the room that the shorter of two bars leaves, and the words in it or else near it.
    fn draw_change(&self, scene: &mut Scene, pen: &Pen<'_>, id: u32, [above, bar]: [Rect; 2]) {
        let (inks, metrics) = (&pen.spec.inks, &pen.spec.metrics);
        let stair = &self.stairs[id as usize];
        let is_series = self.stairs.len() > 2;
        let shorter = if bar.width <= above.width { bar } else { above };
        let gap = Rect {
            x: shorter.right(),
            width: (bar.width - above.width).abs(),
            // In a series, the row above has words of its own.
            ..if is_series { bar } else { shorter }
        };
        let is_over_bar = gap.overlaps(bar);
        let inside = gap.inset(3 * metrics.padding / 2 + metrics.gap, 0);
        let beside = Rect {
            x: gap.right() + metrics.padding,
            width: pen.inset(self.strip).right() - gap.right() - metrics.padding,
            ..gap
        };
        let on_bar = Rect {
            width: shorter
                .width
                .min(bar.width - stair.of_cause.map_or(0, |(its, _)| its)),
            ..bar
        }
        .inset(metrics.padding, 0);
        let mut rooms = Vec::from_iter((!is_over_bar).then_some(inside));
        let mut settings = vec![self.setting];
        if is_series {
            rooms.extend([beside, on_bar]);
            settings.extend(
                [metrics.aside, metrics.note]
                    .into_iter()
                    .filter(|smaller| smaller.line < self.setting.line),
            );
        }
        let places = || {
            settings
                .iter()
                .flat_map(|&setting| rooms.iter().map(move |&room| (setting, room)))
        };
        let mut choices = stair
            .wordings
            .iter()
            .flat_map(|words| places().map(move |(setting, room)| (words, setting, room)));
        let chosen =
            choices.find(|&(words, setting, room)| pen.width(words, setting) <= room.width);

        let ink = if is_series {
            palette::as_text(stair.hue, inks)
        } else {
            stair.hue
        };
        let mut opening = 0;
        if let Some((words, setting, room)) = chosen.filter(|(words, ..)| !words.is_empty()) {
            let mut text = pen.text(room, words, setting, ink);
            if room == inside {
                let width = pen.width_of(&text);
                (text.x, opening) = (gap.x + (gap.width - width) / 2, width + 2 * metrics.padding);
            } else if room == on_bar {
                text.ground = palette::of_band(None, inks);
                text.ink = palette::legible(ink, text.ground);
            }
            scene.texts.push(text);
        }
        if stair.has_bracket {
            let ink = if is_over_bar { inks.text } else { ink };
            bracket(scene, pen, id, ink, gap.inset(metrics.gap, 0), opening);
        }
    }
}

/// A line across `gap` with a tick at each end, and an `opening` in its middle.
fn bracket(scene: &mut Scene, pen: &Pen<'_>, id: u32, ink: Rgb, gap: Rect, opening: i32) {
    let stroke = pen.spec.metrics.stroke;
    if gap.width <= 2 * stroke {
        return;
    }
    let arm = match opening {
        0 => gap.width - gap.width / 2,
        _ => (gap.width - opening) / 2,
    };
    let y = gap.y + (gap.height - stroke) / 2;
    let tick = Rect {
        width: stroke,
        ..gap.inset(0, gap.height / 4)
    };
    let parts = [
        Rect::new(gap.x, y, arm, stroke),
        Rect::new(gap.right() - arm, y, arm, stroke),
        tick,
        Rect {
            x: gap.right() - stroke,
            ..tick
        },
    ];
    for (part, id) in parts.into_iter().zip(BRACKET_PARTS * id..) {
        scene.block(Role::Tick, id, ink, part);
    }
}
