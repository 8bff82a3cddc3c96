//! PNG in three forms: a still, an APNG, and a directory of frames.

mod animated;

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use tiny_skia::Pixmap;

use super::palette::Indexer;
use super::{Encoded, Job};
use crate::common::signature::SIGNATURE;
use crate::error::Result;
use crate::raster::{Animation, pixels, straight_pixels};

const SIGNATURE_KEY: &str = "Comment";

/// The frame's red, green and blue, unless it needs its alpha.
pub(super) fn opaque_bytes(frame: &Pixmap) -> Option<Vec<u8>> {
    if pixels(frame).iter().any(|&[.., alpha]| alpha < u8::MAX) {
        return None;
    }
    let colors: Vec<[u8; 3]> = pixels(frame)
        .iter()
        .map(|&[r, g, b, _]| [r, g, b])
        .collect();
    Some(colors.into_flattened())
}

pub(super) fn true_color(frame: &Pixmap, compression: CompressionType) -> io::Result<Vec<u8>> {
    let (bytes, color) = match opaque_bytes(frame) {
        Some(bytes) => (bytes, ExtendedColorType::Rgb8),
        None => (
            straight_pixels(frame).into_flattened(),
            ExtendedColorType::Rgba8,
        ),
    };
    let mut file = Vec::new();
    PngEncoder::new_with_quality(&mut file, compression, FilterType::Adaptive)
        .write_image(&bytes, frame.width(), frame.height(), color)
        .map_err(io::Error::other)?;
    Ok(file)
}

/// The file with a text chunk after its header, which `image` has no way to write.
fn signed(file: &[u8]) -> Vec<u8> {
    const HEADER_BYTES: usize = 33;
    let (header, rest) = file.split_at(HEADER_BYTES);
    let text = format!("{SIGNATURE_KEY}\0{SIGNATURE}");
    let chunk = [b"tEXt", text.as_bytes()].concat();
    let mut checksum = flate2::Crc::new();
    checksum.update(&chunk);
    let [length, checksum] = [text.len() as u32, checksum.sum()].map(u32::to_be_bytes);
    [header, &length, &chunk, &checksum, rest].concat()
}

pub(super) fn still(
    animation: &Animation<'_>,
    job: &Job<'_>,
    out: &mut dyn Write,
) -> Result<Encoded> {
    let file = animation.with_frame(0, |frame| true_color(frame, CompressionType::Default));
    let file = file.map_err(job.failed())?;
    (job.progress)(1, 1)?;
    out.write_all(&signed(&file)).map_err(job.failed())?;
    Ok(Encoded::of(animation, 1))
}

pub(super) fn apng(
    animation: &Animation<'_>,
    job: &Job<'_>,
    out: &mut dyn Write,
) -> Result<Encoded> {
    let frame = |tick: usize| animation.with_frame(tick, straight_pixels);
    animated::write(animation, None, frame, job, out)
}

/// An APNG, or a still if the clip has one frame, in the clip's palette.
pub(super) fn indexed(
    indexer: &Indexer<'_>,
    job: &Job<'_>,
    out: &mut dyn Write,
) -> Result<Encoded> {
    let frame = |tick: usize| bytemuck::cast_vec::<u8, [u8; 1]>(indexer.frame(tick));
    let palette = Some(indexer.palette.bytes());
    animated::write(&indexer.animation, palette, frame, job, out)
}

/// A file for each tick, in the order of play. Gives the bytes of them all, too.
pub fn series(
    animation: &Animation<'_>,
    job: &Job<'_>,
    path_of: impl Fn(usize) -> PathBuf,
) -> Result<(Encoded, u64)> {
    let timing = &animation.timing;
    let mut bytes = 0;
    let mut save = |played: usize, file: &[u8]| {
        bytes += file.len() as u64;
        fs::write(path_of(played), file).map_err(job.failed())
    };
    let compress =
        |tick: usize| animation.with_frame(tick, |frame| true_color(frame, CompressionType::Fast));
    let forward: Vec<usize> = (0..timing.ticks).collect();
    animation.stream(&forward, compress, |tick, file| {
        let failed = |error: &io::Error| job.failed()(io::Error::other(error.to_string()));
        let file = file.as_ref().map_err(failed)?;
        save(tick, file)?;
        let way_back = 2 * timing.ticks - 2 - tick;
        if way_back != tick && way_back < timing.played_ticks() {
            save(way_back, file)?;
        }
        (job.progress)(tick + 1, timing.ticks)
    })?;
    Ok((Encoded::of(animation, timing.played_ticks()), bytes))
}

/// Writes a file for each of these ticks, and gives their total size.
pub fn stills(
    animation: &Animation<'_>,
    ticks: &[usize],
    job: &Job<'_>,
    path_of: impl Fn(usize) -> PathBuf,
) -> Result<(Encoded, u64)> {
    let mut bytes = 0;
    for (index, &tick) in ticks.iter().enumerate() {
        let file = animation.with_frame(tick, |frame| true_color(frame, CompressionType::Default));
        let file = file.map_err(job.failed())?;
        bytes += file.len() as u64;
        fs::write(path_of(index), file).map_err(job.failed())?;
        (job.progress)(index + 1, ticks.len())?;
    }
    Ok((Encoded::of(animation, ticks.len()), bytes))
}
