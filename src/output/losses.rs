//! Puts into words what fitting gave up, and what the user could relax.

use crate::encode::Encoding;
use crate::playback::Plan;
use crate::settings::{Background, Format, Reduction, Settings, Transition};

/// In pixels. A smaller rise in the minimum box width would round away in the message.
const NOTABLE_WIDENING: f32 = 0.05;

/// Lists what `fitted` loses against `full`. `settings` are the reduced ones that gave `fitted`.
pub fn describe(settings: &Settings, format: Format, full: &Plan, fitted: &Plan) -> Vec<String> {
    let encoding = Encoding::new(format, settings, &fitted.timing);
    let min_width = settings.min_width(fitted.size);
    let full_min_width = settings.reduced(Reduction::NONE).min_width(full.size);
    let mut losses = Vec::new();
    if min_width > full_min_width + NOTABLE_WIDENING {
        losses.push(format!("boxes under {min_width:.1} px"));
    }
    if settings.reduction.loses_detail() {
        losses.extend(lost_detail(settings, encoding, fitted.size));
    }
    if let Encoding::Video(video) = encoding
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
    if fitted.size != full.size {
        let text = |(width, height): (u32, u32)| format!("{width}x{height}");
        losses.push(format!(
            "size ({} → {})",
            text(full.size),
            text(fitted.size)
        ));
    }
    losses
}

fn lost_detail(settings: &Settings, encoding: Encoding, size: (u32, u32)) -> Vec<String> {
    if matches!(encoding, Encoding::Html) {
        return vec!["the finest detail of zooms and ranges".to_owned()];
    }
    let mut losses = Vec::new();
    if settings.style.has_steady_edges {
        losses.push(format!("edge moves under {:.1} px", settings.damping(size)));
    }
    let background = &settings.picture.background;
    if background.is_users_picture() || *background == Background::Fireplace {
        losses.push("background detail".to_owned());
    }
    // Boxes and text keep their colours at every level, so only blended colours can be lost.
    let has_blends = settings.style.has_blends
        || settings.picture.needs_plates()
        || settings.motion.transition == Transition::Fade;

    if has_blends && matches!(encoding, Encoding::Gif(_) | Encoding::IndexedPng(_)) {
        losses.push("some colours".to_owned());
    }
    losses
}

pub fn advice(settings: &Settings) -> String {
    let given = &settings.fixed_options;
    if given.is_empty() {
        return "raise --max-size".into();
    }
    format!(
        "relax or leave out {}, or raise --max-size",
        given.join(", ")
    )
}
