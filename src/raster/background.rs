//! Opens and checks the background once, whatever sizes it is later drawn at.

use std::io::Cursor;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};
use resvg::usvg;

use super::glyphs::Fonts;
use crate::common::asset_file;
use crate::error::{Error, Result};
use crate::limits;
use crate::options::Background;
use crate::scene::typeface::Typeface;

pub const FIREPLACE: &str = include_str!("../../assets/fireplace.svg");
/// The logs and the grate, which stand in front of the flames.
pub const GRATE: &str = include_str!("../../assets/grate.svg");

pub enum Scenery {
    /// Red, green, blue and alpha.
    Flat([u8; 4]),
    Fireplace {
        room: Box<usvg::Tree>,
        grate: Box<usvg::Tree>,
    },
    Drawing(Box<usvg::Tree>),
    /// Premultiplied frames, each with the seconds that it lasts.
    Pictures(Vec<(RgbaImage, f64)>),
}

impl Scenery {
    pub fn open(
        background: &Background,
        typeface: &Typeface,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        match background {
            Background::Transparent => Ok(Self::Flat([0; 4])),
            Background::Color(color) => Ok(Self::Flat(*color)),
            Background::Fireplace => {
                let mut parse = |svg: &str| {
                    parse_svg(
                        svg.as_bytes(),
                        Path::new("the fireplace"),
                        typeface,
                        warnings,
                    )
                };
                Ok(Self::Fireplace {
                    room: parse(FIREPLACE)?,
                    grate: parse(GRATE)?,
                })
            }
            Background::File(path) => {
                let bytes = asset_file::read(path, "background")?;
                match image::guess_format(&bytes) {
                    Ok(format) => decode(&bytes, format, path).map(Self::Pictures),
                    Err(_) => parse_svg(&bytes, path, typeface, warnings).map(Self::Drawing),
                }
            }
        }
    }
}

fn unreadable(path: &Path, reason: impl std::fmt::Display) -> Error {
    Error::Input(format!(
        "cannot use {} as the background ({reason}); give a PNG, JPEG, WebP, GIF or SVG file, or a colour",
        path.display()
    ))
}

fn too_many_pixels(path: &Path) -> Error {
    let limit = limits::BACKGROUND_PIXELS / 1_000_000;
    Error::Limit(format!(
        "{} passes the limit of {limit} megapixels for a background, all frames counted; use a smaller one",
        path.display()
    ))
}

fn decode(bytes: &[u8], format: ImageFormat, path: &Path) -> Result<Vec<(RgbaImage, f64)>> {
    let failed = |error: image::ImageError| unreadable(path, error);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.no_limits();
    let mut decoder = reader.into_decoder().map_err(failed)?;
    let pixels = u64::from(decoder.dimensions().0) * u64::from(decoder.dimensions().1);
    if pixels > limits::BACKGROUND_PIXELS {
        return Err(too_many_pixels(path));
    }
    let mut frames = Vec::new();
    if format == ImageFormat::Gif {
        let mut decoder =
            image::codecs::gif::GifDecoder::new(Cursor::new(bytes)).map_err(failed)?;
        decoder
            .set_limits(image::Limits::default())
            .map_err(failed)?;
        for frame in decoder.into_frames() {
            if (frames.len() as u64 + 1) * pixels.max(1000) > limits::BACKGROUND_PIXELS {
                return Err(too_many_pixels(path));
            }
            let frame = frame.map_err(failed)?;
            let seconds = std::time::Duration::from(frame.delay()).as_secs_f64();
            // Browsers play the shortest delays as a tenth of a second.
            frames.push((
                frame.into_buffer(),
                if seconds < 0.015 { 0.1 } else { seconds },
            ));
        }
    } else {
        let orientation = decoder.orientation().map_err(failed)?;
        let mut picture = DynamicImage::from_decoder(decoder).map_err(failed)?;
        picture.apply_orientation(orientation);
        frames.push((picture.into_rgba8(), 1.0));
    }
    if frames.is_empty() || pixels == 0 {
        return Err(unreadable(path, "it has no pixels"));
    }
    for pixel in frames
        .iter_mut()
        .flat_map(|(frame, _)| frame.pixels_mut())
        .filter(|pixel| pixel[3] < 255)
    {
        pixel.0 = super::premultiply(pixel.0);
    }
    Ok(frames)
}

/// The drawing may embed pictures within the pixel limit, but load no other file.
fn parse_svg(
    bytes: &[u8],
    path: &Path,
    typeface: &Typeface,
    warnings: &mut Vec<String>,
) -> Result<Box<usvg::Tree>> {
    let (refused, pixels_left) = (
        Mutex::new(false),
        Mutex::new(Some(limits::BACKGROUND_PIXELS)),
    );
    let embedded = usvg::ImageHrefResolver::default_data_resolver();
    let resolve_data = |mime: &str,
                        data: Arc<Vec<u8>>,
                        options: &usvg::Options,
                        resolvers: &usvg::Resolvers<'_>| {
        let size = ImageReader::new(Cursor::new(data.as_slice()))
            .with_guessed_format()
            .ok()?
            .into_dimensions();
        if size.is_err() && mime != "image/svg+xml" {
            return None;
        }
        let pixels = size.map_or(0, |(width, height)| u64::from(width) * u64::from(height));
        let mut left = pixels_left.lock().unwrap_or_else(PoisonError::into_inner);
        *left = left.and_then(|left| left.checked_sub(pixels));
        let fits = left.is_some();
        drop(left);
        fits.then(|| embedded(mime, data, options, resolvers))
            .flatten()
    };
    let resolve_string = |_: &str, _: &usvg::Options, _: &usvg::Resolvers<'_>| {
        *refused.lock().unwrap_or_else(PoisonError::into_inner) = true;
        None
    };
    let image_href = usvg::ImageHrefResolver {
        resolve_data: Box::new(resolve_data),
        resolve_string: Box::new(resolve_string),
    };
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let tree = usvg::Tree::from_str(
        text.trim_start(),
        &usvg::Options::default(),
        &usvg::Resolvers {
            image_href,
            font: &Fonts(typeface),
        },
    );
    if pixels_left.lock().is_ok_and(|left| left.is_none()) {
        return Err(too_many_pixels(path));
    }
    if refused.lock().is_ok_and(|refused| *refused) {
        warnings.push(format!(
            "{} refers to other files, which are not loaded; embed them in it",
            path.display()
        ));
    }
    tree.map(Box::new).map_err(|error| unreadable(path, error))
}
