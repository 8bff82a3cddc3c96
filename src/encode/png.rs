//! PNG in three forms: a still, an APNG, and a directory of frames.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};

use flate2::Compression;
use flate2::write::ZlibEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use png::chunk;
use rayon::prelude::*;
use tiny_skia::Pixmap;

use super::delta::Crop;
use super::indexed::Indexer;
use super::{Encoded, Job};
use crate::error::{Error, Result};
use crate::options::Loop;
use crate::plan::Timing;
use crate::raster::Animation;
use crate::raster::{pixels, straight_pixels};

pub fn true_color(frame: &Pixmap, compression: CompressionType) -> io::Result<Vec<u8>> {
    let (mut file, is_opaque) = (
        Vec::new(),
        pixels(frame).iter().all(|pixel| pixel[3] == 255),
    );
    let (bytes, color) = match is_opaque {
        true => (
            pixels(frame)
                .iter()
                .map(|&[r, g, b, _]| [r, g, b])
                .collect::<Vec<_>>()
                .into_flattened(),
            ExtendedColorType::Rgb8,
        ),
        false => (
            straight_pixels(frame).into_flattened(),
            ExtendedColorType::Rgba8,
        ),
    };
    let encoder = PngEncoder::new_with_quality(&mut file, compression, FilterType::Adaptive);
    encoder
        .write_image(&bytes, frame.width(), frame.height(), color)
        .map_err(io::Error::other)?;
    Ok(file)
}

pub fn still(animation: &Animation<'_>, job: &Job<'_>) -> Result<Encoded> {
    let file = animation.with_frame(0, |frame| true_color(frame, CompressionType::Default));
    file.and_then(|bytes| fs::write(job.path, bytes))
        .map_err(Error::writing(job.shown_path))?;
    Ok(Encoded {
        frames: 1,
        size: animation.size,
    })
}

pub fn frame_name(index: usize) -> String {
    format!("{index:04}.png")
}

/// `0000.png` and on, one for each tick, in the order of play.
pub fn frames(animation: &Animation<'_>, job: &Job<'_>) -> Result<Encoded> {
    let (timing, failed) = (&animation.timing, Error::writing(job.shown_path));
    fs::create_dir_all(job.path).map_err(&failed)?;
    let write = |tick: usize, file: io::Result<Vec<u8>>| {
        let file = file.map_err(&failed)?;
        let mirrored = Some(2 * timing.ticks - 2 - tick)
            .filter(|&played| played != tick && played < timing.played_ticks());
        (job.progress)(tick + 1, timing.ticks);
        [tick]
            .into_iter()
            .chain(mirrored)
            .try_for_each(|played| fs::write(job.path.join(frame_name(played)), &file))
            .map_err(&failed)
    };
    animation.stream(
        timing.ticks,
        |frame| true_color(frame, CompressionType::Fast),
        write,
    )?;
    Ok(Encoded {
        frames: timing.played_ticks(),
        size: animation.size,
    })
}

pub fn apng(animation: &Animation<'_>, job: &Job<'_>) -> Result<Encoded> {
    let frame = |tick: usize| animation.with_frame(tick, straight_pixels);
    write_frames(animation, job, None, frame).map_err(Error::writing(job.shown_path))
}

/// An APNG, or a still if the clip has one frame, in the clip's palette.
pub fn indexed(indexer: &Indexer<'_>, job: &Job<'_>) -> Result<Encoded> {
    let frame = |tick: usize| {
        let mut indices = Vec::new();
        indexer.frame(tick, &mut indices);
        bytemuck::cast_vec::<u8, [u8; 1]>(indices)
    };
    write_frames(
        &indexer.animation,
        job,
        Some(indexer.palette.bytes()),
        frame,
    )
    .map_err(Error::writing(job.shown_path))
}

/// One frame, compressed.
struct Patch {
    crop: Crop,
    /// Unchanged pixels are transparent, and it is drawn over the frame before.
    is_overlay: bool,
    data: Vec<u8>,
}

/// `N` is the bytes in a pixel. In both RGBA and the palette, zeros are transparent.
fn compress<const N: usize>(
    before: &[[u8; N]],
    after: &[[u8; N]],
    size: (u32, u32),
) -> io::Result<Patch> {
    let width = size.0 as usize;
    let crop = if before.is_empty() {
        Crop::whole(size)
    } else {
        Crop::of_change(before, after, width).unwrap_or(Crop::ONE_PIXEL)
    };
    let is_opaque = |pixel: &[u8; N]| {
        if N == 1 {
            pixel[0] != 0
        } else {
            pixel[N - 1] == 255
        }
    };
    let is_overlay = !before.is_empty() && crop.rows_of(after, width).flatten().all(is_opaque);
    let mut scanlines = Vec::with_capacity(crop.rows.len() * (crop.columns.len() * N + 1));
    for (old, new) in crop
        .rows_of(if is_overlay { before } else { after }, width)
        .zip(crop.rows_of(after, width))
    {
        // Filter 0: prediction only hurts between flat colours and holes.
        scanlines.push(0);
        old.iter().zip(new).for_each(|(old, new)| {
            scanlines.extend_from_slice(if is_overlay && old == new {
                &[0; N]
            } else {
                new
            })
        });
    }
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(5));
    encoder.write_all(&scanlines)?;
    Ok(Patch {
        crop,
        is_overlay,
        data: encoder.finish()?,
    })
}

fn frame_control(sequence: u32, patch: &Patch, timing: &Timing, played: usize) -> Vec<u8> {
    let per_second = if timing.start_of(played + 1) - timing.start_of(played) < 60.0 {
        1000.0
    } else {
        50.0
    };
    let units = |played: usize| (timing.start_of(played) * per_second).round();
    let Crop { columns, rows } = &patch.crop;
    let place = [
        sequence,
        columns.len() as u32,
        rows.len() as u32,
        columns.start as u32,
        rows.start as u32,
    ]
    .map(u32::to_be_bytes);
    let delay = [
        (units(played + 1) - units(played)) as u16,
        per_second as u16,
    ]
    .map(u16::to_be_bytes);
    [
        place.as_flattened(),
        delay.as_flattened(),
        &[0, u8::from(patch.is_overlay)],
    ]
    .concat()
}

fn write_frames<const N: usize>(
    animation: &Animation<'_>,
    job: &Job<'_>,
    palette: Option<Vec<u8>>,
    frame: impl Fn(usize) -> Vec<[u8; N]> + Sync,
) -> io::Result<Encoded> {
    let (timing, size, count) = (
        &animation.timing,
        animation.size,
        animation.timing.played_ticks(),
    );
    let mut file = BufWriter::new(File::create(job.path)?);
    let mut encoder = png::Encoder::new(&mut file, size.0, size.1);
    encoder.set_color(if palette.is_some() {
        png::ColorType::Indexed
    } else {
        png::ColorType::Rgba
    });
    if let Some(palette) = palette {
        encoder.set_palette(palette);
        encoder.set_trns(vec![0]);
    }
    // The chunks are written here, because the png crate would compress the frames one after another.
    let mut writer = encoder.write_header()?;
    if count > 1 {
        writer.write_chunk(
            chunk::acTL,
            [count as u32, u32::from(timing.looping == Loop::Once)]
                .map(u32::to_be_bytes)
                .as_flattened(),
        )?;
    }
    let mut frames = vec![Vec::new()];
    for start in (0..count).step_by(animation.batch_size(N)) {
        let batch = start..count.min(start + animation.batch_size(N));
        frames.drain(..frames.len() - 1);
        frames.par_extend(
            batch
                .clone()
                .into_par_iter()
                .map(|played| frame(timing.forward_tick(played))),
        );
        let patches: Vec<Patch> = frames
            .par_windows(2)
            .map(|pair| compress(&pair[0], &pair[1], size))
            .collect::<io::Result<_>>()?;
        for (played, patch) in batch.zip(patches) {
            let sequence = (2 * played as u32).saturating_sub(1);
            if count > 1 {
                writer.write_chunk(
                    chunk::fcTL,
                    &frame_control(sequence, &patch, timing, played),
                )?;
            }
            match played {
                0 => writer.write_chunk(chunk::IDAT, &patch.data)?,
                _ => writer.write_chunk(
                    chunk::fdAT,
                    &[&(sequence + 1).to_be_bytes(), patch.data.as_slice()].concat(),
                )?,
            }
            (job.progress)(played + 1, count);
        }
    }
    writer.finish()?;
    file.flush()?;
    Ok(Encoded {
        frames: count,
        size,
    })
}
