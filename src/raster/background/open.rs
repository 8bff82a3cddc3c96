//! Opens and checks the background and the logo once, whatever sizes they are later drawn at.

use std::fmt::Display;
use std::io::Cursor;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use image::codecs::gif::GifDecoder;
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use resvg::usvg;

use super::{Content, OpenBackground, Picture};
use crate::common::asset::Asset;
use crate::common::text::whole_as_utf8;
use crate::error::{Error, Result};
use crate::limits;
use crate::raster::ink::Fonts;
use crate::raster::premultiply;
use crate::scene::Typeface;
use crate::settings::{self, Background};

/// Browsers play a GIF's shorter delays as `USUAL_DELAY`. In seconds.
const SHORTEST_DELAY: f64 = 0.015;
const USUAL_DELAY: f64 = 0.1;
/// What a tiny frame counts as, so that their number has a limit too.
const LEAST_FRAME_PIXELS: u64 = 1000;

impl OpenBackground {
    pub fn new(picture: &settings::Picture, typeface: &Typeface) -> Result<Self> {
        let mut opener = Opener {
            typeface,
            warnings: Vec::new(),
        };
        let content = match &picture.background {
            Background::Transparent => Content::Flat([0; 4]),
            Background::Color(color) => Content::Flat(*color),
            // The room is a prop, since the layout decides where it stands.
            Background::Fireplace => Content::Flat([0, 0, 0, u8::MAX]),
            Background::File(path) => opener.file(&Asset::read(path, "background")?)?,
            Background::Bytes(bytes) => opener.file(&Asset::from_bytes(bytes, "background")?)?,
        };
        let logo = picture
            .read_logo()?
            .map(|logo| opener.file(&logo))
            .transpose()?;
        Ok(Self {
            content,
            logo,
            warnings: opener.warnings,
            found: OnceLock::new(),
            latest: Mutex::default(),
        })
    }
}

struct Opener<'a> {
    typeface: &'a Typeface,
    warnings: Vec<String>,
}

impl Opener<'_> {
    fn file(&mut self, Asset { name, bytes }: &Asset) -> Result<Content> {
        if let Some(kind) = unread_kind(bytes) {
            return Err(unreadable(
                name,
                format!("{kind} is not read, so export it as JPEG"),
            ));
        }
        match image::guess_format(bytes) {
            Ok(ImageFormat::Jpeg) if !is_whole_jpeg(bytes) => {
                Err(unreadable(name, "it is cut off, so copy it again"))
            }
            Ok(format) => pictures(bytes, format, name).map(Content::Pictures),
            Err(_) => self.drawing(bytes, name).map(Content::Drawing),
        }
    }

    /// The drawing may embed pictures within the pixel limit, but load no other file.
    fn drawing(&mut self, bytes: &[u8], name: &str) -> Result<Box<usvg::Tree>> {
        let refers_to_files = AtomicBool::new(false);
        let embedded_pixels = AtomicU64::new(0);
        let is_too_large = || embedded_pixels.load(Ordering::Relaxed) > limits::BACKGROUND_PIXELS;
        let load_embedded = usvg::ImageHrefResolver::default_data_resolver();
        let image_href = usvg::ImageHrefResolver {
            resolve_data: Box::new(|mime, data: Arc<Vec<u8>>, options, resolvers| {
                // Capped, so that the sum cannot wrap.
                let pixels = pixels_in(mime, &data)?.min(limits::BACKGROUND_PIXELS + 1);
                embedded_pixels.fetch_add(pixels, Ordering::Relaxed);
                if is_too_large() {
                    return None;
                }
                load_embedded(mime, data, options, resolvers)
            }),
            resolve_string: Box::new(|_, _, _| {
                refers_to_files.store(true, Ordering::Relaxed);
                None
            }),
        };
        let font = &Fonts(self.typeface);
        let resolvers = usvg::Resolvers { image_href, font };
        let text = whole_as_utf8(bytes);
        let text = String::from_utf8_lossy(&text);
        let tree = usvg::Tree::from_str(text.trim_start(), &usvg::Options::default(), &resolvers);
        if is_too_large() {
            return Err(too_many_pixels(name));
        }
        if refers_to_files.load(Ordering::Relaxed) {
            self.warnings.push(format!(
                "{name} refers to other files, which are not loaded; embed them in it"
            ));
        }
        tree.map(Box::new).map_err(|error| unreadable(name, error))
    }
}

/// What phones save photos as. The brand follows the length and the name of the first box.
fn unread_kind(bytes: &[u8]) -> Option<&'static str> {
    match bytes.get(4..12)? {
        b"ftypavif" | b"ftypavis" => Some("AVIF"),
        b"ftypheic" | b"ftypheix" | b"ftyphevc" | b"ftypmif1" | b"ftypmsf1" => Some("HEIC"),
        _ => None,
    }
}

/// The decoder fills what is missing with grey, and reports nothing. The segments before the scan
/// are skipped by their lengths, since one may hold a thumbnail with an end of its own.
fn is_whole_jpeg(bytes: &[u8]) -> bool {
    const MARKER: u8 = 0xff;
    const START_OF_IMAGE: u8 = 0xd8;
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: [u8; 2] = [MARKER, 0xd9];
    let mut rest = bytes;
    loop {
        rest = match rest {
            [MARKER, START_OF_SCAN, scan @ ..] => {
                return memchr::memmem::find(scan, &END_OF_IMAGE).is_some();
            }
            [MARKER, START_OF_IMAGE, later @ ..] => later,
            [MARKER, kind, high, low, ..] if *kind != MARKER => {
                let length = usize::from(u16::from_be_bytes([*high, *low]));
                rest.get(END_OF_IMAGE.len() + length..).unwrap_or_default()
            }
            [_, later @ ..] => later,
            [] => return false,
        };
    }
}

/// The pixels that an embedded picture states. `None` if it is no picture.
fn pixels_in(mime: &str, data: &[u8]) -> Option<u64> {
    let reader = ImageReader::new(Cursor::new(data))
        .with_guessed_format()
        .ok()?;
    match reader.into_dimensions() {
        Ok((width, height)) => Some(u64::from(width) * u64::from(height)),
        Err(_) => (mime == "image/svg+xml").then_some(0),
    }
}

fn unreadable(name: &str, reason: impl Display) -> Error {
    Error::Input(format!(
        "cannot use {name} as a picture ({reason}); give a PNG, JPEG, WebP, GIF or SVG file"
    ))
}

fn too_many_pixels(name: &str) -> Error {
    let limit = limits::BACKGROUND_PIXELS / 1_000_000;
    Error::Limit(format!(
        "{name} passes the limit of {limit} megapixels for a background, all frames counted; \
         use a smaller one"
    ))
}

fn pictures(bytes: &[u8], format: ImageFormat, name: &str) -> Result<Vec<Picture>> {
    let failed = |error: image::ImageError| unreadable(name, error);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.no_limits();
    let decoder = reader.into_decoder().map_err(failed)?;
    let (width, height) = decoder.dimensions();
    let pixels = u64::from(width) * u64::from(height);
    if pixels > limits::BACKGROUND_PIXELS {
        return Err(too_many_pixels(name));
    }
    let mut pictures = match format {
        ImageFormat::Gif => gif_frames(bytes, pixels, name)?,
        _ => vec![upright(decoder).map_err(failed)?],
    };
    if pictures.is_empty() || pixels == 0 {
        return Err(unreadable(name, "it has no pixels"));
    }
    for picture in pictures.iter_mut().filter(|_| format != ImageFormat::Jpeg) {
        for image::Rgba(pixel) in picture.premultiplied.pixels_mut() {
            if pixel[3] < u8::MAX {
                *pixel = premultiply(*pixel);
            }
        }
    }
    Ok(pictures)
}

fn upright(mut decoder: impl ImageDecoder) -> image::ImageResult<Picture> {
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(Picture {
        premultiplied: match picture {
            // For a photograph this is several times as fast as the general way.
            DynamicImage::ImageRgb8(colors) => image::buffer::ConvertBuffer::convert(&colors),
            other => other.into_rgba8(),
        },
        seconds: 1.0,
    })
}

fn gif_frames(bytes: &[u8], frame_pixels: u64, name: &str) -> Result<Vec<Picture>> {
    let failed = |error: image::ImageError| unreadable(name, error);
    let most_frames = limits::BACKGROUND_PIXELS / frame_pixels.max(LEAST_FRAME_PIXELS);
    let mut decoder = GifDecoder::new(Cursor::new(bytes)).map_err(failed)?;
    decoder
        .set_limits(image::Limits::default())
        .map_err(failed)?;
    let mut pictures = Vec::new();
    for frame in decoder.into_frames() {
        if pictures.len() as u64 >= most_frames {
            return Err(too_many_pixels(name));
        }
        let frame = frame.map_err(failed)?;
        let delay = Duration::from(frame.delay()).as_secs_f64();
        pictures.push(Picture {
            premultiplied: frame.into_buffer(),
            seconds: if delay < SHORTEST_DELAY {
                USUAL_DELAY
            } else {
                delay
            },
        });
    }
    Ok(pictures)
}
