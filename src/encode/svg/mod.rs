//! A self-contained SVG. It animates with SMIL, which needs no script and so plays in an `<img>`.

mod anchors;
mod background;
mod figures;
mod keyframes;
mod labels;
mod text;

use std::io::Write;

use rayon::prelude::*;

use self::keyframes::{Change, Keyframes};
use super::{Encoded, Job};
use crate::encode::SvgSpec;
use crate::error::Result;
use crate::raster::{Animation, markup};
use crate::scene::{Rect, Scene};
use crate::settings::Transition;

/// A clip that plays slower than this was reduced, and its key frames thin out with it.
const USUAL_FPS: f64 = 20.0;

/// Markup for the flames, for the rest of what is behind the grate, and for in front of it.
#[derive(Default)]
struct Layers {
    flames: String,
    behind: String,
    in_front: String,
}

/// The scenes that become key frames. The browser draws what is between them.
fn key_scenes(animation: &Animation<'_>, key_rate: f64) -> Vec<usize> {
    let timing = &animation.timing;
    let last = animation.scene_count() - 1;
    let steps = match timing.transition {
        Transition::Morph => {
            let at_rate = (last as f64 * key_rate / timing.fps.max(USUAL_FPS)) as usize;
            at_rate.max(timing.windows - 1).min(last)
        }
        Transition::Fade | Transition::Cut => last,
    };
    (0..=steps).map(|key| key * last / steps.max(1)).collect()
}

/// The root element's start tag, and its title.
fn opening(animation: &Animation<'_>, description: &str) -> String {
    let Animation { width, height, .. } = animation;
    let attributes = format!(r#"viewBox="0 0 {width} {height}" role="img""#);
    let root = markup::document(animation.size(), &attributes);
    format!("{root}<title>{}</title>", markup::escape(description))
}

/// Over a picture, a browser blurs the flames, which is near to what other formats have.
fn softened(animation: &Animation<'_>, flames: String) -> String {
    /// The blur is the fire's width divided by this.
    const BLUR_PARTS: f32 = 110.0;
    let Some(Rect {
        x,
        y,
        width,
        height,
    }) = animation.storyboard.spec().stage.soft_flames
    else {
        return flames;
    };
    let region = format!(
        r#"filterUnits="userSpaceOnUse" x="{x}" y="{y}" width="{width}" height="{height}""#
    );
    let blur = format!(
        r#"<feGaussianBlur stdDeviation="{:.1}"/>"#,
        width as f32 / BLUR_PARTS
    );
    format!(
        r#"<filter id="soft" {region}>{blur}</filter><g filter="url(#soft)" opacity=".85">{flames}</g>"#
    )
}

/// The scene that a clip ends on, on its flat ground, with no font and no style sheet.
pub fn last_scene(animation: &Animation<'_>, description: &str) -> String {
    let storyboard = &animation.storyboard;
    let scenes = [animation.scene(animation.scene_count() - 1)];
    let figures = figures::morphing(storyboard.typeface(), &Keyframes::still(), &scenes);
    [
        opening(animation, description),
        text::definitions(storyboard.typeface(), &scenes),
        background::fill(animation, storyboard.spec().inks.ground.opaque()),
        figures.flames,
        figures.behind,
        figures.in_front,
        "</svg>".to_owned(),
    ]
    .concat()
}

pub fn encode(
    animation: &Animation<'_>,
    spec: SvgSpec,
    job: &Job<'_>,
    out: &mut dyn Write,
) -> Result<Encoded> {
    let Animation {
        timing, storyboard, ..
    } = animation;
    let typeface = storyboard.typeface();
    let keys = key_scenes(animation, spec.key_rate);
    let seconds: Vec<f64> = keys
        .iter()
        .map(|&key| storyboard.moments()[key].seconds)
        .collect();
    let scenes: Vec<Scene> = keys.par_iter().map(|&key| animation.scene(key)).collect();
    let keyframes = Keyframes::new(timing, &seconds);
    let figures = match timing.transition {
        Transition::Morph => figures::morphing(typeface, &keyframes, &scenes),
        Transition::Fade => figures::switching(typeface, &keyframes, &scenes, Change::Glide),
        Transition::Cut => figures::switching(typeface, &keyframes, &scenes, Change::Jump),
    };
    let background = background::layers(animation, spec, &keyframes, &seconds);
    let background = background.map_err(job.failed())?;
    // Without the font, `textLength` still keeps every label inside its box.
    let font = if spec.embeds_font {
        text::font_faces(typeface, &scenes)
    } else {
        String::new()
    };
    let svg = [
        opening(animation, job.description),
        format!("<style>{font}text{{white-space:pre}}</style>"),
        text::definitions(typeface, &scenes),
        background.behind,
        softened(animation, figures.flames),
        figures.behind,
        background.in_front,
        figures.in_front,
        background::layer_element(&animation.background.logo).map_err(job.failed())?,
        "</svg>\n".to_owned(),
    ];
    (job.progress)(timing.ticks, timing.ticks)?;
    out.write_all(svg.concat().as_bytes())
        .map_err(job.failed())?;
    Ok(Encoded::of(animation, keyframes.steps()))
}
