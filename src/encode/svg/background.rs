//! The background as markup. The user's drawing goes in as pixels, so that nothing in it can run.

use std::io;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use image::ExtendedColorType;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::CompressionType;
use tiny_skia::Pixmap;

use super::Layers;
use super::keyframes::Keyframes;
use crate::common::color::Rgb;
use crate::encode::SvgSpec;
use crate::encode::png;
use crate::raster::{Animation, BackgroundKind, Crop, Layer, markup_of};
use crate::scene::{Camera, Prop};

/// `seconds` has the time of each key scene.
pub fn layers(
    animation: &Animation<'_>,
    spec: SvgSpec,
    keyframes: &Keyframes,
    seconds: &[f64],
) -> io::Result<Layers> {
    let props = |in_front: bool| -> String {
        let all = animation.background.spec.props.iter();
        all.filter(|prop| prop.drawing.is_in_front() == in_front)
            .map(placed)
            .collect()
    };
    let mut layers = Layers {
        in_front: match animation.background.spec.lit {
            Some(_) => layer_element(&animation.background.front)?,
            None => props(true),
        },
        ..Layers::default()
    };
    match animation.background.kind {
        BackgroundKind::Flat(color) => layers.behind = fill(animation, color) + &props(false),
        BackgroundKind::Drawing | BackgroundKind::Pictures => {
            let frame_at = |second: &f64| {
                let tick = (second * animation.timing.fps).round() as usize;
                animation.background_frame(tick)
            };
            let shown: Vec<usize> = seconds.iter().map(frame_at).collect();
            for frame in (0..animation.background.len()).filter(|frame| shown.contains(frame)) {
                let image = image_element(
                    animation.background.behind(frame),
                    [0, 0],
                    spec.jpeg_quality,
                )?;
                let is_shown: Vec<bool> = shown.iter().map(|&other| other == frame).collect();
                layers.behind += &keyframes.showing(&is_shown, &image);
            }
        }
    }
    Ok(layers)
}

pub fn fill(Animation { width, height, .. }: &Animation<'_>, [r, g, b, alpha]: [u8; 4]) -> String {
    let color = Rgb([r, g, b]);
    let opacity = f32::from(alpha) / 255.0;
    format!(r#"<rect width="{width}" height="{height}" fill="{color}" opacity="{opacity:.3}"/>"#)
}

/// What is inside one of our own drawings' `<svg>` element, put in its place.
fn placed(prop: &Prop) -> String {
    let Camera {
        scale,
        stretch,
        x,
        y,
    } = prop.camera;
    let down = scale * stretch;
    let (_, content) = markup_of(prop.drawing).split_once('>').unwrap_or_default();
    let content = content.trim_end().trim_end_matches("</svg>");
    format!(r#"<g transform="translate({x} {y}) scale({scale} {down})">{content}</g>"#)
}

pub fn layer_element(layer: &Layer) -> io::Result<String> {
    /// A layer is small, or has soft edges and so is no JPEG at all.
    const QUALITY: u8 = 95;
    let element = |(Crop { columns, rows }, picture)| {
        image_element(&picture, [columns.start, rows.start], QUALITY)
    };
    layer.cut_out().map_or(Ok(String::new()), element)
}

fn image_element(frame: &Pixmap, [x, y]: [usize; 2], jpeg_quality: u8) -> io::Result<String> {
    let (width, height) = (frame.width(), frame.height());
    let (kind, file) = match png::opaque_bytes(frame) {
        Some(bytes) => {
            let mut file = Vec::new();
            JpegEncoder::new_with_quality(&mut file, jpeg_quality)
                .encode(&bytes, width, height, ExtendedColorType::Rgb8)
                .map_err(io::Error::other)?;
            ("jpeg", file)
        }
        None => ("png", png::true_color(frame, CompressionType::Default)?),
    };
    let data = BASE64.encode(file);
    Ok(format!(
        r#"<image x="{x}" y="{y}" width="{width}" height="{height}" href="data:image/{kind};base64,{data}"/>"#
    ))
}
