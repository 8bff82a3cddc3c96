//! GIF: one palette, and in each frame only what changed.

mod lzw;
mod writer;

use std::fs::File;

use rayon::prelude::*;

use self::lzw::Spellings;
use self::writer::Writer;
use super::delta::Crop;
use super::indexed::Indexer;
use super::palette::CLEAR;
use super::{Encoded, Job};
use crate::common::buffer_pool::BufferPool;
use crate::error::{Error, Result};
use crate::options::Loop;

/// The bytes around each frame's data: its control block and its descriptor.
const FRAME_OVERHEAD: usize = 19;
const ESTIMATED_STEPS: usize = 8;

/// A compressed part of the canvas.
struct Patch {
    crop: Crop,
    codes: Vec<u8>,
}

impl Patch {
    /// All of a frame. Over a see-through background every frame is whole, and is wiped before the next.
    fn whole(indexer: &Indexer<'_>, frame: &[u8], is_first: bool) -> Self {
        let size = indexer.animation.size;
        // Some viewers take the first frame's size for the picture's.
        let crop = match is_first {
            true => Crop::whole(size),
            false => Crop::of_change(&vec![CLEAR; frame.len()], frame, size.0 as usize)
                .unwrap_or(Crop::ONE_PIXEL),
        };
        let colors: Vec<u8> = crop
            .rows_of(frame, size.0 as usize)
            .flatten()
            .copied()
            .collect();
        Self {
            codes: lzw::encode(&Spellings::exactly(colors)),
            crop,
        }
    }

    /// What turns `before` into `after`, which differ only inside `crop`.
    fn between(
        indexer: &Indexer<'_>,
        spares: &BufferPool<Spellings>,
        before: &[u8],
        after: &[u8],
        crop: Crop,
    ) -> Self {
        if indexer.see_through {
            return Self::whole(indexer, after, false);
        }
        let width = indexer.animation.size.0 as usize;
        let codes = spares.lend(Spellings::default, |spellings| {
            spellings.set_to_change(crop.rows_of(before, width).zip(crop.rows_of(after, width)));
            lzw::encode(spellings)
        });
        Self { crop, codes }
    }

    fn file_bytes(&self) -> usize {
        self.codes.len() + self.codes.len() / 255 + FRAME_OVERHEAD
    }
}

pub fn encode(indexer: &Indexer<'_>, job: &Job<'_>) -> Result<Encoded> {
    let animation = &indexer.animation;
    let (timing, width) = (&animation.timing, animation.size.0 as usize);
    let failed = Error::writing(job.shown_path);
    let mut writer = Writer::new(
        File::create(job.path).map_err(&failed)?,
        job.scratch,
        indexer,
    )
    .map_err(&failed)?;
    let spares = BufferPool::default();
    // The first is the last frame of the batch before.
    let mut frames = vec![Vec::new(); animation.batch_size(1).min(timing.ticks) + 1];
    for start in (0..timing.ticks).step_by(frames.len() - 1) {
        let count = (frames.len() - 1).min(timing.ticks - start);
        frames[1..=count]
            .par_iter_mut()
            .enumerate()
            .with_max_len(1)
            .for_each(|(at, frame)| indexer.frame(start + at, frame));
        // Both frames of a step are at hand now, so a palindrome's way back is encoded now too, and no pixels are kept for it.
        let compress = |pair: &[Vec<u8>]| {
            let (before, after) = (&pair[0], &pair[1]);
            if before.is_empty() {
                return Some((Patch::whole(indexer, after, true), None));
            }
            let crop = Crop::of_change(before, after, width)?;
            let back = (timing.looping == Loop::Palindrome)
                .then(|| Patch::between(indexer, &spares, after, before, crop.clone()));
            Some((Patch::between(indexer, &spares, before, after, crop), back))
        };
        let steps: Vec<_> = frames[..=count]
            .par_windows(2)
            .with_max_len(1)
            .map(compress)
            .collect();
        steps
            .into_iter()
            .try_for_each(|step| writer.tick(step))
            .map_err(&failed)?;
        frames.swap(0, count);
        (job.progress)(start + count, timing.ticks);
    }
    Ok(Encoded {
        frames: writer.finish().map_err(&failed)?,
        size: animation.size,
    })
}

/// The file's size, from the first frame and a few steps spread over the clip.
pub fn estimate(indexer: &Indexer<'_>) -> f64 {
    let (timing, width) = (&indexer.animation.timing, indexer.animation.size.0 as usize);
    let frame = |tick: usize| {
        let mut indices = Vec::new();
        indexer.frame(tick, &mut indices);
        indices
    };
    let steps = timing.ticks - 1;
    let sampled = steps.min(ESTIMATED_STEPS);
    let spares = BufferPool::default();
    let sample = |index: usize| {
        let tick = (2 * index + 1) * steps / (2 * sampled);
        // Between cuts nothing changes, so the cuts themselves are measured.
        let is_step = |&tick: &usize| timing.shot(tick) != timing.shot(tick + 1);
        let tick = (tick..steps).find(is_step).unwrap_or(tick);
        let (before, after) = (frame(tick), frame(tick + 1));
        Crop::of_change(&before, &after, width).map_or(0, |crop| {
            Patch::between(indexer, &spares, &before, &after, crop).file_bytes()
        })
    };
    let (first, sum) = rayon::join(
        || Patch::whole(indexer, &frame(0), true).file_bytes(),
        || (0..sampled).into_par_iter().map(sample).sum::<usize>(),
    );
    let changing = (0..steps)
        .filter(|&tick| timing.shot(tick) != timing.shot(tick + 1))
        .count() as f64
        / steps.max(1) as f64;
    (first + indexer.palette.colors.len().next_power_of_two() * 3) as f64
        + sum as f64 / sampled.max(1) as f64 * changing * (timing.played_ticks() - 1) as f64
}
