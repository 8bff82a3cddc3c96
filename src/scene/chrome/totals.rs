//! What a comparison leads with: a bar for each total, and a bracket over the difference.

use super::pen::{Pen, Plate};
use crate::analysis::Profile;
use crate::analysis::findings::Difference;
use crate::recording::pair::{AFTER, BEFORE, Pair};
use crate::scene::{Rect, Role, Scene, Text, palette};

pub fn height(pen: &Pen<'_>) -> i32 {
    2 * (pen.spec.metrics.name.line + 2 * pen.spec.metrics.gap)
}

/// The main cause's work is coloured, at the end of each bar.
pub fn draw(
    pen: &Pen<'_>,
    profile: &Profile,
    pair: &Pair,
    names: &[String; 2],
    strip: Rect,
) -> Scene {
    let (inks, metrics) = (&pen.spec.inks, &pen.spec.metrics);
    let mut scene = Scene::default();
    pen.plate(&mut scene, Plate::Totals, strip);
    let mut free = pen.inset(strip);
    let amounts = pair.amounts();
    let figures = amounts.map(|amount| pair.write(amount));
    let widest = |words: &[String; 2]| {
        words
            .iter()
            .map(|words| pen.width(words, metrics.name))
            .max()
            .unwrap_or(0)
    };
    let for_names = widest(names).min(free.width / 4) + metrics.padding;
    let gutter = for_names + widest(&figures) + metrics.padding;
    let pixels =
        |amount: f64| (amount / pair.largest() * f64::from(free.width - gutter)).round() as i32;
    let widths = amounts.map(pixels);
    let difference = profile.findings.difference();
    let of_cause = difference
        .and_then(|difference| difference.causes.first())
        .map(|cause| (cause.function, cause.amounts.map(pixels)));
    for side in [BEFORE, AFTER] {
        let row = free.take_top(strip.height / 2);
        let name = Rect {
            width: for_names - metrics.padding,
            ..row
        };
        scene
            .texts
            .push(pen.text(name, &names[side], metrics.name, inks.muted));
        let figure = Rect {
            width: gutter - metrics.padding,
            ..row
        };
        scene.texts.push(pen.flush_right(
            pen.text(figure, &figures[side], metrics.name, inks.text),
            figure,
        ));
        let bar = Rect::new(
            row.x + gutter,
            row.y,
            widths[side],
            row.height - metrics.gap,
        );
        scene.block(
            Role::Load,
            2 * side as u32,
            palette::of_band(None, inks),
            bar,
        );
        if let Some((function, its)) = of_cause {
            let width = its[side].min(bar.width);
            let hue = palette::of_subject(&pen.spec, profile, function).unwrap_or(inks.text);
            scene.block(
                Role::Load,
                2 * side as u32 + 1,
                hue,
                Rect {
                    x: bar.right() - width,
                    width,
                    ..bar
                },
            );
        }
        if difference.is_some_and(Difference::is_decided) && widths[side] < widths[1 - side] {
            let gap = Rect {
                x: bar.right(),
                width: widths[1 - side] - bar.width,
                ..bar
            };
            let difference = pair.write((amounts[AFTER] - amounts[BEFORE]).abs());
            let words = format!(
                "{difference} {}",
                if side == AFTER { "saved" } else { "added" }
            );
            bracket(&mut scene, pen, gap, &words);
        }
    }
    scene
}

/// A line across `gap` with a tick at each end, and the words in its middle if they fit.
fn bracket(scene: &mut Scene, pen: &Pen<'_>, gap: Rect, words: &str) {
    let (ink, metrics) = (pen.spec.inks.text, &pen.spec.metrics);
    let gap = gap.inset(metrics.gap, 0);
    let width = pen.width(words, metrics.name);
    let fits = width + 3 * metrics.padding <= gap.width;
    if fits {
        scene.texts.push(Text {
            x: gap.x + (gap.width - width) / 2,
            ..pen.text(gap, words, metrics.name, ink)
        });
    }
    let stroke = metrics.stroke;
    let arm = if fits {
        (gap.width - width) / 2 - metrics.padding
    } else {
        gap.width - gap.width / 2
    };
    let (y, tick) = (
        gap.y + (gap.height - stroke) / 2,
        gap.inset(0, gap.height / 4),
    );
    let parts = [
        Rect::new(gap.x, y, arm, stroke),
        Rect::new(gap.right() - arm, y, arm, stroke),
        Rect {
            width: stroke,
            ..tick
        },
        Rect {
            x: gap.right() - stroke,
            width: stroke,
            ..tick
        },
    ];
    for (part, id) in parts
        .into_iter()
        .zip(0..)
        .filter(|_| gap.width > 2 * stroke)
    {
        scene.block(Role::Tick, id, ink, part);
    }
}
