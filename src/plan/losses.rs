//! Puts into words what fitting gave up, and what the user could relax.

use super::{Brief, Encoding, Format, Plan};
use crate::options::{Background, Options, Transition};

/// In pixels. Less would not show in the message.
const NOTABLE_WIDENING: f32 = 0.05;

pub fn describe(brief: &Brief, format: Format, full: &Plan, fitted: &Plan) -> Vec<String> {
    let mut losses = Vec::new();
    if fitted.scene.min_width > full.scene.min_width + NOTABLE_WIDENING {
        losses.push(format!("boxes under {:.1} px", fitted.scene.min_width));
    }
    if fitted.reduction.loses_detail() {
        losses.extend(lost_detail(brief, format, fitted));
    }
    if let Encoding::Video(video) = fitted.encoding(brief, format)
        && video.strain > 0.0
        && !video.is_lossless
    {
        losses.push("video quality".to_owned());
    }
    let (was, now) = (&full.timing, &fitted.timing);
    if now.ticks < was.ticks {
        losses.push(format!(
            "frames ({} → {})",
            was.played_ticks(),
            now.played_ticks()
        ));
    }
    if now.windows < was.windows {
        losses.push(format!("windows ({} → {})", was.windows, now.windows));
    }
    if fitted.scene.size != full.scene.size {
        let text = |(width, height): (u32, u32)| format!("{width}x{height}");
        losses.push(format!(
            "size ({} → {})",
            text(full.scene.size),
            text(fitted.scene.size)
        ));
    }
    losses
}

fn lost_detail(brief: &Brief, format: Format, fitted: &Plan) -> Vec<String> {
    if format == Format::Html {
        return vec!["the finest detail of zooms and ranges".to_owned()];
    }
    let mut losses = Vec::new();
    if brief.style.has_steady_edges {
        losses.push(format!("edge moves under {:.1} px", fitted.scene.damping));
    }
    if brief.has_users_picture() || brief.background == Background::Fireplace {
        losses.push("background detail".to_owned());
    }
    // Boxes and text keep their colours at every level.
    let has_blends = brief.style.has_blends
        || fitted.scene.needs_plates
        || fitted.timing.transition == Transition::Fade;
    let encoding = fitted.encoding(brief, format);
    if has_blends && matches!(encoding, Encoding::Gif(_) | Encoding::IndexedPng(_)) {
        losses.push("some colours".to_owned());
    }
    losses
}

pub fn advice(brief: &Brief) -> String {
    let Options {
        picture,
        motion,
        windows,
        ..
    } = &brief.options;
    let are_frames_fixed = motion.fps.is_some() && motion.duration.is_some();
    let obstacles = [
        ("--size", picture.size.is_some()),
        ("--area", picture.area.is_some()),
        ("--windows", windows.count.is_some()),
        ("--window", windows.length.is_some()),
        ("--tween", motion.tween.is_some()),
        ("--fps", are_frames_fixed),
        ("--duration", are_frames_fixed),
        ("--min-width", picture.min_width.is_some()),
        ("--background", brief.has_users_picture()),
    ];
    let given: Vec<&str> = obstacles
        .into_iter()
        .filter_map(|(option, is_given)| is_given.then_some(option))
        .collect();
    if given.is_empty() {
        return "raise --max-size".into();
    }
    format!(
        "relax or leave out {}, or raise --max-size",
        given.join(", ")
    )
}
