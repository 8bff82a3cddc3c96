//! A self-contained SVG that animates with SMIL, which needs no script and so plays inside an `<img>`.

use std::collections::BTreeMap;
use std::io;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::CompressionType;
use rayon::prelude::*;
use tiny_skia::Pixmap;

use super::{Encoded, Job};
use crate::common::color::Rgb;
use crate::error::{Error, Result};
use crate::options::{Loop, Style, Transition};
use crate::raster::Animation;
use crate::raster::background::{FIREPLACE, GRATE, Scenery};
use crate::raster::{markup, pixels};
use crate::scene::{Form, Rect, Role, Scene, Shape, Text, fireplace_camera};

/// Key frames a second. The browser draws what is between them.
const fn key_rate(style: Style) -> f64 {
    match style {
        Style::Fire => 5.0,
        Style::Blog => 10.0,
    }
}

/// The key frames in the order of play.
struct Timeline {
    /// Each one's part of the loop, and which scene it shows.
    keys: Vec<(f64, usize)>,
    /// The attributes that every `<animate>` shares.
    common: String,
    is_morph: bool,
}

impl Timeline {
    fn new(animation: &Animation<'_>, seconds: &[f64]) -> Self {
        let (timing, duration) = (&animation.timing, animation.timing.duration());
        let mut keys: Vec<(f64, usize)> = seconds
            .iter()
            .map(|second| second / duration)
            .zip(0..)
            .collect();
        match timing.looping {
            Loop::Palindrome if keys.len() > 1 => keys.extend(
                keys.clone()
                    .into_iter()
                    .rev()
                    .skip(1)
                    .map(|(part, scene)| (1.0 - part, scene)),
            ),
            _ => keys.push((1.0, seconds.len() - 1)),
        }
        let repeat = if timing.looping == Loop::Once {
            r#"fill="freeze""#
        } else {
            r#"repeatCount="indefinite""#
        };
        Self {
            keys,
            common: format!(r#"dur="{duration:.3}s" {repeat}"#),
            is_morph: timing.transition == Transition::Morph,
        }
    }

    /// An `<animate>` through each scene's value, or nothing if that never changes.
    fn animate(&self, attribute: &str, values: &[impl AsRef<str>], is_discrete: bool) -> String {
        let value = |key: usize| values[self.keys[key].1].as_ref();
        let last = self.keys.len() - 1;
        let is_needed = |&key: &usize| {
            key == 0
                || value(key) != value(key - 1)
                || (!is_discrete && (key == last || value(key) != value(key + 1)))
        };
        let needed: Vec<usize> = (0..=last).filter(is_needed).collect();
        if needed.iter().all(|&key| value(key) == value(0)) {
            return String::new();
        }
        // In a morph, what cannot glide changes halfway between two keys.
        let is_early = |key: usize| is_discrete && self.is_morph && key > 0;
        let part = |key: usize| {
            if is_early(key) {
                (self.keys[key - 1].0 + self.keys[key].0) / 2.0
            } else {
                self.keys[key].0
            }
        };
        let time = |&key: &usize| {
            format!("{:.4}", part(key))
                .trim_end_matches('0')
                .trim_end_matches('.')
                .to_owned()
        };
        let times: Vec<String> = needed.iter().map(time).collect();
        let values: Vec<&str> = needed.iter().map(|&key| value(key)).collect();
        let mode = if is_discrete {
            r#" calcMode="discrete""#
        } else {
            ""
        };
        format!(
            r#"<animate attributeName="{attribute}" {}{mode} keyTimes="{}" values="{}"/>"#,
            self.common,
            times.join(";"),
            values.join(";")
        )
    }

    /// A group that is there only in some scenes.
    fn showing(&self, is_shown: &[bool], content: &str) -> String {
        let values: Vec<&str> = is_shown
            .iter()
            .map(|&shown| if shown { "inline" } else { "none" })
            .collect();
        format!(
            r#"<g display="{}">{}{content}</g>"#,
            values[0],
            self.animate("display", &values, true)
        )
    }
}

/// A form with no area, from which the real one grows.
fn collapsed(form: Form) -> Form {
    match form {
        Form::Block(rect) => Form::Block(Rect { width: 0, ..rect }),
        Form::Brick(points) => Form::Brick([points[0].map(f32::round); 8]),
        Form::Tongue(points) => Form::Tongue([points[0].map(f32::round); 9]),
    }
}

/// One shape through all scenes. Where it is absent it is collapsed, at the nearest place where it is not.
fn morphing_shape(timeline: &Timeline, appearances: &[(usize, Shape)], scenes: usize) -> String {
    let (mut outlines, mut fills) = (Vec::with_capacity(scenes), Vec::with_capacity(scenes));
    for scene in 0..scenes {
        let next = appearances.partition_point(|appearance| appearance.0 < scene);
        let is_due = appearances
            .get(next)
            .is_some_and(|appearance| appearance.0 <= scene + 1);
        let (at, shape) = appearances[if is_due { next } else { next.saturating_sub(1) }];
        let mut outline = String::new();
        markup::push_path_data(
            &mut outline,
            &if at == scene {
                shape.form
            } else {
                collapsed(shape.form)
            },
        );
        outlines.push(outline);
        fills.push(shape.fill.to_string());
    }
    let motion = timeline.animate("d", &outlines, false) + &timeline.animate("fill", &fills, true);
    format!(
        r#"<path fill="{}" d="{}">{motion}</path>"#,
        fills[0], outlines[0]
    )
}

fn text_element(animation: &Animation<'_>, text: &Text) -> String {
    let Text {
        x,
        size,
        ink,
        content,
        ..
    } = text;
    let (y, width) = (
        text.baseline(),
        animation.clip.typeface.width(content, *size),
    );
    format!(
        r#"<text x="{x}" y="{y}" font-size="{size:.1}" fill="{ink}" textLength="{width}">{}</text>"#,
        markup::escape(content)
    )
}

/// What is behind the grate, and what is in front of it.
fn morphing(animation: &Animation<'_>, timeline: &Timeline, scenes: &[Scene]) -> [String; 2] {
    let mut shapes: BTreeMap<(Role, u32), Vec<(usize, Shape)>> = BTreeMap::new();
    let mut texts: BTreeMap<String, Vec<bool>> = BTreeMap::new();
    for (index, scene) in scenes.iter().enumerate() {
        scene.shapes.iter().for_each(|shape| {
            shapes
                .entry((shape.role, shape.id))
                .or_default()
                .push((index, *shape))
        });
        for text in scene.texts.iter().filter(|text| !text.content.is_empty()) {
            texts
                .entry(text_element(animation, text))
                .or_insert_with(|| vec![false; scenes.len()])[index] = true;
        }
    }
    let layer = |in_front: bool| -> String {
        let shapes = shapes
            .par_iter()
            .filter(|((role, _), _)| (*role >= Role::Plate) == in_front);
        shapes
            .map(|(_, appearances)| morphing_shape(timeline, appearances, scenes.len()))
            .collect()
    };
    [
        layer(false),
        layer(true)
            + &texts
                .iter()
                .map(|(element, is_shown)| timeline.showing(is_shown, element))
                .collect::<String>(),
    ]
}

/// Each window whole, faded or cut to. Adding the two halves of a fade makes it a true cross-dissolve.
fn switching(animation: &Animation<'_>, timeline: &Timeline, scenes: &[Scene]) -> [String; 2] {
    let still = Timeline {
        keys: vec![(0.0, 0)],
        common: String::new(),
        is_morph: false,
    };
    let mut layers = [String::new(), String::new()];
    for (index, scene) in scenes.iter().enumerate() {
        let opacities: Vec<&str> = (0..scenes.len())
            .map(|other| if other == index { "1" } else { "0" })
            .collect();
        let motion = timeline.animate(
            "opacity",
            &opacities,
            animation.timing.transition == Transition::Cut,
        );
        for (layer, content) in
            layers
                .iter_mut()
                .zip(morphing(animation, &still, std::slice::from_ref(scene)))
        {
            *layer += &format!(
                r#"<g opacity="{}" style="mix-blend-mode:plus-lighter">{motion}{content}</g>"#,
                opacities[0]
            );
        }
    }
    layers.map(|layer| format!(r#"<g style="isolation:isolate">{layer}</g>"#))
}

fn image_element(frame: &Pixmap, coarseness: f32) -> io::Result<String> {
    let (width, height) = (frame.width(), frame.height());
    let (kind, bytes) = if pixels(frame).iter().all(|pixel| pixel[3] == 255) {
        let (mut bytes, rgb) = (
            Vec::new(),
            pixels(frame)
                .iter()
                .flat_map(|&[r, g, b, _]| [r, g, b])
                .collect::<Vec<u8>>(),
        );
        let mut encoder =
            JpegEncoder::new_with_quality(&mut bytes, (90.0 - 30.0 * coarseness.min(2.0)) as u8);
        encoder
            .encode(&rgb, width, height, image::ExtendedColorType::Rgb8)
            .map_err(io::Error::other)?;
        ("jpeg", bytes)
    } else {
        (
            "png",
            super::png::true_color(frame, CompressionType::Default)?,
        )
    };
    Ok(format!(
        r#"<image width="{width}" height="{height}" href="data:image/{kind};base64,{}"/>"#,
        BASE64.encode(bytes)
    ))
}

/// What is behind everything, and the grate. The user's drawing goes in as pixels, so that nothing in it can run.
fn scenery(
    animation: &Animation<'_>,
    timeline: &Timeline,
    seconds: &[f64],
) -> io::Result<[String; 2]> {
    let (width, height) = animation.size;
    let rect = |color: Rgb, alpha: u8| {
        format!(
            r#"<rect width="{width}" height="{height}" fill="{color}" opacity="{:.3}"/>"#,
            f32::from(alpha) / 255.0
        )
    };
    Ok(match animation.clip.setting.scenery {
        Scenery::Flat([r, g, b, alpha]) => [rect(Rgb([r, g, b]), alpha), String::new()],
        Scenery::Fireplace { .. } => {
            let [scale, x, y] = fireplace_camera(animation.size);
            let placed = |drawing: &str| {
                let content = drawing
                    .split_once('>')
                    .map_or("", |(_, content)| content)
                    .trim_end()
                    .trim_end_matches("</svg>");
                format!(r#"<g transform="translate({x} {y}) scale({scale})">{content}</g>"#)
            };
            [
                rect(Rgb::default(), 255) + &placed(FIREPLACE),
                placed(GRATE),
            ]
        }
        Scenery::Drawing(_) | Scenery::Pictures(_) => {
            let shown: Vec<usize> = seconds
                .iter()
                .map(|second| {
                    animation.backdrop_frame((second * animation.timing.fps).round() as usize)
                })
                .collect();
            let image = |frame: usize| {
                let is_shown: Vec<bool> = shown.iter().map(|&other| other == frame).collect();
                image_element(animation.backdrop().behind(frame), animation.coarseness)
                    .map(|image| timeline.showing(&is_shown, &image))
            };
            [
                (0..animation.backdrop().len())
                    .filter(|frame| shown.contains(frame))
                    .map(image)
                    .collect::<io::Result<_>>()?,
                String::new(),
            ]
        }
    })
}

pub fn encode(animation: &Animation<'_>, job: &Job<'_>) -> Result<Encoded> {
    let (timing, clip, failed) = (
        &animation.timing,
        animation.clip,
        Error::writing(job.shown_path),
    );
    let last = animation.storyboard.scene_count() - 1;
    let is_morph = timing.transition == Transition::Morph;
    let steps = if is_morph {
        ((last as f64 * key_rate(clip.style) / timing.fps.max(20.0)) as usize)
            .max(timing.windows - 1)
            .min(last)
    } else {
        last
    };
    let keys: Vec<usize> = (0..=steps).map(|key| key * last / steps.max(1)).collect();
    let seconds: Vec<f64> = keys
        .iter()
        .map(|&key| animation.storyboard.moment(key).1)
        .collect();
    let scenes: Vec<Scene> = keys.par_iter().map(|&key| animation.scene(key)).collect();
    let timeline = Timeline::new(animation, &seconds);
    let [behind, in_front] = if is_morph {
        morphing(animation, &timeline, &scenes)
    } else {
        switching(animation, &timeline, &scenes)
    };
    let [background, grate] = scenery(animation, &timeline, &seconds).map_err(&failed)?;
    // Without the font, `textLength` still keeps every label inside its box.
    let face = clip.typeface.face(0).filter(|_| {
        animation.coarseness < 0.5 && scenes.iter().any(|scene| !scene.texts.is_empty())
    });
    let font = face.map(|face| {
        format!(
            "@font-face{{font-family:flamereel;src:url(data:font/ttf;base64,{})}}",
            BASE64.encode(face.bytes())
        )
    });
    let (width, height) = animation.size;
    let svg = format!(
        "{}<title>{}</title><style>{}text{{font-family:flamereel,monospace;white-space:pre}}</style>{background}{behind}{grate}{in_front}</svg>\n",
        markup::document(
            animation.size,
            &format!(r#"viewBox="0 0 {width} {height}" role="img""#)
        ),
        markup::escape(&clip.alt_text(true)),
        font.unwrap_or_default(),
    );
    std::fs::write(job.path, svg).map_err(&failed)?;
    Ok(Encoded {
        frames: timeline.keys.len() - 1,
        size: animation.size,
    })
}
