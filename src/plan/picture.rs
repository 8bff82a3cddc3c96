//! The settings of the scenes.

use super::brief::{Brief, Subject};
use super::format::Medium;
use super::reduction::Reduction;
use super::story::Story;
use super::{DEFAULT_SIZE, contrast, staging};
use crate::common::color::Rgb;
use crate::error::Result;
use crate::options::{Background, Colors, Diff, Options};
use crate::scene::{Baseline, Inks, Ramp, SceneSpec};

/// In pixels, where the user asked to see everything.
const NARROWEST_RAW_BOX: f32 = 0.8;
/// As a part of the canvas's width.
const WIDEST_NARROWEST: f32 = 0.1;
/// A reversed graph is many narrow towers, so it keeps boxes down to this part of the usual width.
const REVERSED_BOX: f32 = 0.4;
/// How many pixels an edge may lag at the default size. Half of it is the least.
const DAMPING: f32 = 2.0;

pub fn scene_spec(
    brief: &Brief,
    subject: Subject<'_>,
    medium: Medium,
    size: (u32, u32),
    reduction: Reduction,
    story: &Story,
) -> Result<SceneSpec> {
    let Options { picture, view, .. } = &brief.options;
    let style = &brief.style;
    let metrics = brief.surface.metrics(size);
    let zoom = zoom_of(size);
    let (width, _) = size;
    let font_size = picture
        .font_size
        .unwrap_or(brief.surface.font_size(size, style.label_size));
    let labels = picture.labels.unwrap_or(style.has_labels);
    let is_tidy = !picture.raw && !view.flamechart;
    let to_hold_a_name = style.narrowest_box.labelled.filter(|_| labels && is_tidy);
    let min_width = match to_hold_a_name {
        // In a tiny picture that would leave no graph.
        Some(characters) => {
            let room = characters * brief.surface.character(font_size);
            room.min(WIDEST_NARROWEST * width as f32)
                * if view.reverse { REVERSED_BOX } else { 1.0 }
        }
        None => narrowest_box(brief, medium, zoom) * reduction.box_widening(),
    };
    let damping = if picture.raw {
        0.0
    } else {
        DAMPING * zoom.max(0.5)
    };
    let contrast = subject.pair.map(|pair| contrast::of(brief, pair, medium));
    Ok(SceneSpec {
        look: style.look,
        size,
        metrics,
        stage: staging::stage(brief, subject.heading, size, &metrics)?,
        needs_plates: brief.flat_ground().is_none(),
        explains: style.explains,
        is_poster: story.is_poster,
        inks: inks(brief),
        colors: match picture.colors {
            None if style.burns && !picture.palette.is_empty() => Colors::Fire,
            colors => colors.unwrap_or(style.colors),
        },
        shades: reduction.shades(),
        flame_layers: reduction.flame_layers(),
        labels,
        font_size,
        min_width: picture.min_width.unwrap_or(min_width),
        merges_slivers: style.narrowest_box.labelled.is_some() && !picture.raw,
        damping: damping + reduction.extra_damping(),
        raw: picture.raw,
        inverted: view.inverted,
        flamechart: view.flamechart,
        baseline: baseline(brief, medium),
        contrast,
        search: view.search.clone(),
        heading: subject.heading.clone(),
        captions: story.captions.clone(),
        clock: subject.selection.recording.clock,
        counts_samples: subject.counts_samples,
        seconds_before: 0.0,
    })
}

fn inks(brief: &Brief) -> Inks {
    let picture = &brief.options.picture;
    let palette: Vec<Rgb> = picture.palette.iter().copied().map(Rgb).collect();
    Inks {
        palette: Ramp::new(&palette),
        accent: picture.accent.map(Rgb),
        ..match (&brief.background, picture.theme) {
            (Background::Fireplace, None) => Inks::by_firelight(),
            _ => Inks::new(picture.theme, brief.flat_ground()),
        }
    }
}

/// The canvas as a multiple of the default one.
fn zoom_of((width, height): (u32, u32)) -> f32 {
    let (default_width, default_height) = DEFAULT_SIZE;
    (width as f32 / default_width as f32).min(height as f32 / default_height as f32)
}

fn narrowest_box(brief: &Brief, medium: Medium, zoom: f32) -> f32 {
    let of_style = &brief.style.narrowest_box;
    if let Some(width) = brief.surface.narrowest_box(of_style) {
        return width;
    }
    if brief.options.picture.raw || (brief.options.view.flamechart && medium.is_still) {
        return NARROWEST_RAW_BOX;
    }
    (of_style.at_default_size * zoom).max(of_style.least)
}

pub fn baseline(brief: &Brief, medium: Medium) -> Option<Baseline> {
    match brief.options.view.diff.as_ref()? {
        Diff::Against(_) => Some(Baseline::Other),
        // A poster has no earlier window.
        Diff::First | Diff::Previous if brief.wants_poster(medium) => None,
        Diff::First => Some(Baseline::First),
        Diff::Previous => Some(Baseline::Previous),
    }
}
