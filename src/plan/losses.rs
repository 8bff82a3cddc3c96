//! Puts into words what fitting gave up, and what the user could relax.

use crate::options::{Background, Options, Style, Transition};
use crate::plan::{Format, Plan};

pub fn describe(
    full: &Plan,
    fitted: &Plan,
    format: Format,
    background: &Background,
) -> Vec<String> {
    let (before, after) = (&full.scene, &fitted.scene);
    let (was, now) = (&full.timing, &fitted.timing);
    let is_coarser = fitted.coarseness > 0.0;
    // Boxes and text keep their colours at every level.
    let has_blends =
        after.style == Style::Fire || after.needs_plates || now.transition == Transition::Fade;
    let losses = [
        (after.min_width > before.min_width + 0.05)
            .then(|| format!("boxes under {:.1} px", after.min_width)),
        (is_coarser && after.style == Style::Blog)
            .then(|| format!("edge moves under {:.1} px", after.damping)),
        (is_coarser && matches!(background, Background::File(_) | Background::Fireplace))
            .then(|| "background detail".to_owned()),
        (is_coarser && has_blends && matches!(format, Format::Gif | Format::Png | Format::Apng))
            .then(|| "some colours".to_owned()),
        (is_coarser && format.needs_ffmpeg()).then(|| "video quality".to_owned()),
        (now.ticks < was.ticks)
            .then(|| format!("frames ({} → {})", was.played_ticks(), now.played_ticks())),
        (now.windows < was.windows).then(|| format!("windows ({} → {})", was.windows, now.windows)),
        (after.size != before.size).then(|| {
            format!(
                "size ({}x{} → {}x{})",
                before.size.0, before.size.1, after.size.0, after.size.1
            )
        }),
    ];
    losses.into_iter().flatten().collect()
}

pub fn advice(options: &Options) -> String {
    let Options {
        picture,
        motion,
        windows,
        ..
    } = options;
    let given = [
        ("--size", picture.size.is_some()),
        ("--area", picture.area.is_some()),
        ("--windows", windows.count.is_some()),
        ("--window", windows.length.is_some()),
        ("--tween", motion.tween.is_some()),
        ("--fps", motion.fps.is_some() && motion.duration.is_some()),
        (
            "--duration",
            motion.fps.is_some() && motion.duration.is_some(),
        ),
        ("--min-width", picture.min_width.is_some()),
        (
            "--background",
            matches!(picture.background, Some(Background::File(_))),
        ),
    ];
    let given: Vec<&str> = given
        .into_iter()
        .filter(|entry| entry.1)
        .map(|entry| entry.0)
        .collect();
    if given.is_empty() {
        "raise --max-size".into()
    } else {
        format!(
            "relax or leave out {}, or raise --max-size",
            given.join(", ")
        )
    }
}
