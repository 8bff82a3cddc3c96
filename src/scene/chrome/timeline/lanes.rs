//! A lane for each thread or pool: a bar while it does what was measured, and a thin line otherwise.

use std::ops::Range;

use super::area::x_of;
use crate::analysis::Profile;
use crate::analysis::timeline::lanes::Doing;
use crate::common::color::Rgb;
use crate::recording::MeasureName;
use crate::scene::chrome::legend::{Entry, Swatch};
use crate::scene::chrome::pen::Pen;
use crate::scene::{Inks, Rect, Role, Scene, palette};

/// The threads' names take at most the width divided by this.
const NAME_PARTS: i32 = 3;
/// A full bar's height, as a fraction of its lane's.
const BAR: f64 = 0.72;
/// The band colour that the holder of a lock gets.
const HOLDER_RANK: usize = 1;

pub fn color(inks: &Inks, profile: &Profile, doing: Doing) -> Rgb {
    let rank = match doing {
        Doing::Work(band) => {
            band.and_then(|band| profile.timeline.phases.bands[usize::from(band)].rank)
        }
        Doing::Holding => Some(HOLDER_RANK),
    };
    palette::of_band(rank, inks)
}

/// Gives the area right of the names.
pub fn draw(
    scene: &mut Scene,
    pen: &Pen<'_>,
    profile: &Profile,
    strip: Rect,
    seconds: &Range<f64>,
) -> Rect {
    let (inks, metrics) = (&pen.spec.inks, &pen.spec.metrics);
    let lanes = &profile.timeline.lanes;
    let widths = lanes.iter().map(|lane| pen.width(&lane.name, metrics.note));
    let gutter = widths.max().unwrap_or(0).min(strip.width / NAME_PARTS) + metrics.padding;
    let area = Rect {
        x: strip.x + gutter,
        width: strip.width - gutter - metrics.stroke,
        ..strip
    };
    let height = strip.height / lanes.len() as i32 / metrics.grid * metrics.grid;
    let mut ids = 0..;
    for (lane, index) in lanes.iter().zip(0..) {
        let row = Rect {
            y: strip.y + index * height,
            height,
            ..area
        };
        let name = Rect {
            x: strip.x,
            width: gutter - metrics.padding,
            ..row
        };
        scene
            .texts
            .push(pen.text(name, &lane.name, metrics.note, inks.muted));
        let centred = |thickness: i32| Rect {
            y: row.y + (height - thickness) / 2,
            height: thickness,
            ..row
        };
        scene.block(
            Role::Guide,
            index as u32,
            inks.neutral,
            centred(metrics.stroke.max(1)),
        );
        for (stretch, id) in lane.stretches.iter().zip(&mut ids) {
            let [left, right] = [stretch.seconds.start, stretch.seconds.end]
                .map(|second| x_of(area, seconds, second).round() as i32);
            let bar = centred((f64::from(height) * BAR * stretch.fullness).ceil() as i32);
            scene.block(
                Role::Load,
                id,
                color(inks, profile, stretch.doing),
                Rect {
                    x: left,
                    width: (right - left).max(1),
                    ..bar
                },
            );
        }
    }
    area
}

/// The most important first.
pub fn key(pen: &Pen<'_>, profile: &Profile) -> Vec<Entry> {
    let timeline = &profile.timeline;
    let is_blocked = profile.measure.name == MeasureName::Blocked;
    let mut bands: Vec<_> = (0..).zip(&timeline.phases.bands).collect();
    bands.sort_by_key(|(_, band)| band.rank);
    let of_bands = bands.into_iter().map(|(id, band)| {
        let name = profile.short_label(band.function);
        (
            Doing::Work(Some(id)),
            format!("{}in {name}", if is_blocked { "blocked " } else { "" }),
        )
    });
    let others = [
        (Doing::Holding, "holds the lock"),
        (
            Doing::Work(None),
            if is_blocked {
                "blocked elsewhere"
            } else {
                "other work"
            },
        ),
    ];
    let is_drawn = |&(doing, _): &(Doing, String)| {
        timeline
            .lanes
            .iter()
            .flat_map(|lane| &lane.stretches)
            .any(|stretch| stretch.doing == doing)
    };
    let all = of_bands.chain(others.map(|(doing, words)| (doing, words.to_owned())));
    let blocks = all.filter(is_drawn).map(|(doing, words)| {
        Entry::new(Swatch::Block(color(&pen.spec.inks, profile, doing)), &words)
    });
    let line = Entry::new(
        Swatch::Line(pen.spec.inks.neutral),
        if is_blocked { "not blocked" } else { "idle" },
    );
    blocks.chain([line]).collect()
}
