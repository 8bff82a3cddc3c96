//! APNG. Its chunks are written here, because the png crate would compress one frame after another.
//!
//! `N` is the bytes in a pixel: 4 for RGBA and 1 for a palette. In both, zeros are transparent.

use std::io::{self, BufWriter, Write};

use flate2::Compression;
use flate2::write::ZlibEncoder;
use png::{BlendOp, DisposeOp, chunk};
use rayon::prelude::*;

use crate::common::signature::SIGNATURE;
use crate::encode::{Encoded, Job};
use crate::error::Result;
use crate::playback::Timing;
use crate::raster::Animation;
use crate::raster::Crop;
use crate::settings::Loop;

/// Prediction only hurts between flat colours and holes.
const NO_FILTER: u8 = 0;
const COMPRESSION: Compression = Compression::new(5);
/// A delay is a fraction of two 16-bit numbers, so a long one needs a coarser unit.
const LONG_SECONDS: f64 = 60.0;
const UNITS_A_SECOND: f64 = 1000.0;
const COARSE_UNITS_A_SECOND: f64 = 50.0;

/// One frame, compressed.
struct Patch {
    crop: Crop,
    /// Unchanged pixels are transparent, and it is drawn over the frame before.
    is_overlay: bool,
    data: Vec<u8>,
}

fn is_opaque<const N: usize>(pixel: &[u8; N]) -> bool {
    match pixel[..] {
        [index] => index != 0,
        _ => pixel[N - 1] == u8::MAX,
    }
}

/// `before` is empty for the first frame.
fn compress<const N: usize>(
    before: &[[u8; N]],
    after: &[[u8; N]],
    animation: &Animation<'_>,
) -> io::Result<Patch> {
    let width = animation.width as usize;
    let crop = if before.is_empty() {
        Crop::whole(animation.size())
    } else {
        Crop::of_change(before, after, width).unwrap_or(Crop::ONE_PIXEL)
    };
    let is_overlay = !before.is_empty() && crop.rows_of(after, width).flatten().all(is_opaque);
    let before = if is_overlay { before } else { after };
    let mut scanlines = Vec::with_capacity(crop.rows.len() * (crop.columns.len() * N + 1));
    for (old_row, new_row) in crop.rows_of(before, width).zip(crop.rows_of(after, width)) {
        scanlines.push(NO_FILTER);
        for (old, new) in old_row.iter().zip(new_row) {
            let is_kept = is_overlay && old == new;
            scanlines.extend_from_slice(if is_kept { &[0; N] } else { new });
        }
    }
    let mut encoder = ZlibEncoder::new(Vec::new(), COMPRESSION);
    encoder.write_all(&scanlines)?;
    let data = encoder.finish()?;
    Ok(Patch {
        crop,
        is_overlay,
        data,
    })
}

fn frame_control(sequence: u32, patch: &Patch, timing: &Timing, played: usize) -> Vec<u8> {
    let (start, end) = (timing.start_of(played), timing.start_of(played + 1));
    let per_second = if end - start < LONG_SECONDS {
        UNITS_A_SECOND
    } else {
        COARSE_UNITS_A_SECOND
    };
    let delay = (end * per_second).round() - (start * per_second).round();
    let blend = if patch.is_overlay {
        BlendOp::Over
    } else {
        BlendOp::Source
    };
    let Crop { columns, rows } = &patch.crop;
    let mut chunk = sequence.to_be_bytes().to_vec();
    for number in [columns.len(), rows.len(), columns.start, rows.start] {
        chunk.extend((number as u32).to_be_bytes());
    }
    chunk.extend((delay as u16).to_be_bytes());
    chunk.extend((per_second as u16).to_be_bytes());
    chunk.extend([DisposeOp::None as u8, blend as u8]);
    chunk
}

fn write_header<W: Write>(
    animation: &Animation<'_>,
    palette: Option<Vec<u8>>,
    out: W,
) -> io::Result<png::Writer<W>> {
    let mut encoder = png::Encoder::new(out, animation.width, animation.height);
    encoder.set_color(png::ColorType::Rgba);
    if let Some(palette) = palette {
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(palette);
        encoder.set_trns(vec![0]);
    }
    encoder.add_text_chunk(super::SIGNATURE_KEY.into(), SIGNATURE.into())?;
    let mut writer = encoder.write_header()?;
    let frames = animation.timing.played_ticks() as u32;
    if frames > 1 {
        // Zero is for ever.
        let plays = u32::from(animation.timing.looping == Loop::Once);
        writer.write_chunk(
            chunk::acTL,
            [frames, plays].map(u32::to_be_bytes).as_flattened(),
        )?;
    }
    Ok(writer)
}

fn write_frame(
    writer: &mut png::Writer<impl Write>,
    patch: &Patch,
    timing: &Timing,
    played: usize,
) -> io::Result<()> {
    // Controls and data are numbered together, but the first frame's data has no number.
    let sequence = (2 * played as u32).saturating_sub(1);
    if timing.played_ticks() > 1 {
        writer.write_chunk(chunk::fcTL, &frame_control(sequence, patch, timing, played))?;
    }
    if played == 0 {
        return Ok(writer.write_chunk(chunk::IDAT, &patch.data)?);
    }
    let numbered = [&(sequence + 1).to_be_bytes(), patch.data.as_slice()].concat();
    Ok(writer.write_chunk(chunk::fdAT, &numbered)?)
}

pub fn write<const N: usize>(
    animation: &Animation<'_>,
    palette: Option<Vec<u8>>,
    frame: impl Fn(usize) -> Vec<[u8; N]> + Sync,
    job: &Job<'_>,
    out: &mut dyn Write,
) -> Result<Encoded> {
    let timing = &animation.timing;
    let count = timing.played_ticks();
    let batch_size = animation.batch_size(N);
    let mut out = BufWriter::new(out);
    let mut writer = write_header(animation, palette, &mut out).map_err(job.failed())?;
    // The first is the last frame of the batch before.
    let mut frames = vec![Vec::new()];
    for start in (0..count).step_by(batch_size) {
        let batch = start..count.min(start + batch_size);
        frames.drain(..frames.len() - 1);
        let draw = |played: usize| frame(timing.forward_tick(played));
        frames.par_extend(batch.clone().into_par_iter().map(draw));
        let patches: Vec<io::Result<Patch>> = frames
            .par_windows(2)
            .map(|pair| compress(&pair[0], &pair[1], animation))
            .collect();
        for (played, patch) in batch.zip(patches) {
            let patch = patch.map_err(job.failed())?;
            write_frame(&mut writer, &patch, timing, played).map_err(job.failed())?;
            (job.progress)(played + 1, count)?;
        }
    }
    writer
        .finish()
        .map_err(io::Error::from)
        .map_err(job.failed())?;
    out.flush().map_err(job.failed())?;
    Ok(Encoded::of(animation, count))
}
