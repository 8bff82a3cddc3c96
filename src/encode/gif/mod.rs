//! GIF: one palette, and in each frame only what changed.

mod lzw;
mod writer;

use std::io::Write;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;

use self::lzw::{Spellings, Table};
use self::writer::Writer;
use super::palette::{CLEAR, Indexer};
use super::{Encoded, Job};
use crate::common::buffer_pool::BufferPool;
use crate::error::Result;
use crate::raster::Crop;
use crate::settings::Loop;

/// The bytes around each frame's data: its control block and its descriptor.
const FRAME_OVERHEAD: usize = 19;
/// Data is stored in blocks of this many bytes, each behind one that gives its length.
const BLOCK: usize = 255;
const ESTIMATED_STEPS: usize = 8;
const MOST_KEPT_BYTES: usize = 16 << 20;

/// A compressed part of the canvas.
#[derive(Clone)]
struct Patch {
    crop: Crop,
    codes: Vec<u8>,
}

impl Patch {
    fn file_bytes(&self) -> usize {
        self.codes.len() + self.codes.len() / BLOCK + FRAME_OVERHEAD
    }
}

/// The way to a frame from the one before, and in a palindrome the way back.
struct Step {
    forward: Patch,
    back: Option<Patch>,
}

/// The frame that a thread drew last. Its next step mostly starts from there.
#[derive(Default)]
struct Latest {
    tick: Option<usize>,
    frame: Vec<u8>,
    spare: Vec<u8>,
}

/// A clip that is ready to be written. What an estimate has drawn and compressed is kept for that.
pub struct Gif<'a> {
    pub indexer: Indexer<'a>,
    width: usize,
    first: OnceLock<Patch>,
    /// Indices, by tick.
    sampled: Mutex<HashMap<usize, Vec<u8>>>,
    latest: BufferPool<Latest>,
    spellings: BufferPool<Spellings>,
    tables: BufferPool<Table>,
}

impl<'a> Gif<'a> {
    pub fn new(indexer: Indexer<'a>) -> Self {
        Self {
            width: indexer.animation.width as usize,
            indexer,
            first: OnceLock::new(),
            sampled: Mutex::default(),
            latest: BufferPool::default(),
            spellings: BufferPool::default(),
            tables: BufferPool::default(),
        }
    }

    fn codes(&self, spellings: &Spellings) -> Vec<u8> {
        let encode = |table: &mut Table| lzw::encode(spellings, table);
        self.tables.lend(Table::default, encode)
    }

    fn exact(&self, frame: &[u8], crop: Crop) -> Patch {
        let colors = crop.rows_of(frame, self.width).flatten().copied().collect();
        let codes = self.codes(&Spellings::exactly(colors));
        Patch { crop, codes }
    }

    /// Never cropped: some viewers take the first frame's size for the picture's.
    fn first(&self, frame: &[u8]) -> Patch {
        let whole = Crop::whole(self.indexer.animation.size());
        self.first.get_or_init(|| self.exact(frame, whole)).clone()
    }

    /// What turns `before` into `after`, and with `has_way_back` the opposite. `None` if they are the same.
    fn between(&self, before: &[u8], after: &[u8], has_way_back: bool) -> Option<Step> {
        let crop = Crop::of_change(before, after, self.width)?;
        if self.indexer.see_through {
            return Some(Step {
                forward: self.all_that_is_drawn(after),
                back: has_way_back.then(|| self.all_that_is_drawn(before)),
            });
        }
        let rows = || {
            crop.rows_of(before, self.width)
                .zip(crop.rows_of(after, self.width))
        };
        let patch = |spellings: &Spellings| Patch {
            crop: crop.clone(),
            codes: self.codes(spellings),
        };
        self.spellings.lend(Spellings::default, |spellings| {
            spellings.set_to_change(rows());
            let forward = patch(spellings);
            let back = has_way_back.then(|| {
                spellings.reverse(rows());
                patch(spellings)
            });
            Some(Step { forward, back })
        })
    }

    /// A see-through clip's frames are whole, and each is wiped before the next.
    fn all_that_is_drawn(&self, frame: &[u8]) -> Patch {
        let drawn = Crop::of_change(&vec![CLEAR; frame.len()], frame, self.width);
        self.exact(frame, drawn.unwrap_or(Crop::ONE_PIXEL))
    }

    /// From the tick `before`, if there is one. `None` if the frames are the same. Both are at hand now, so a
    /// palindrome's way back is encoded now too, and no pixels are kept for it.
    fn step(&self, before: Option<usize>, after: usize) -> Option<Step> {
        let is_palindrome = self.indexer.animation.timing.looping == Loop::Palindrome;
        self.latest.lend(Latest::default, |latest| {
            if let Some(before) = before.filter(|_| before != latest.tick) {
                self.fill(before, &mut latest.frame);
            }
            std::mem::swap(&mut latest.frame, &mut latest.spare);
            self.fill(after, &mut latest.frame);
            latest.tick = Some(after);
            match before {
                Some(_) => self.between(&latest.spare, &latest.frame, is_palindrome),
                None => Some(Step {
                    forward: self.first(&latest.frame),
                    back: None,
                }),
            }
        })
    }

    fn sampled(&self) -> MutexGuard<'_, HashMap<usize, Vec<u8>>> {
        self.sampled.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn keep(&self, tick: usize, frame: Vec<u8>) {
        let mut sampled = self.sampled();
        if (sampled.len() + 1) * frame.len() <= MOST_KEPT_BYTES {
            sampled.insert(tick, frame);
        }
    }

    fn fill(&self, tick: usize, frame: &mut Vec<u8>) {
        let kept = self.sampled().remove(&tick);
        match kept {
            Some(kept) => *frame = kept,
            None => self.indexer.fill(tick, frame),
        }
    }
}

pub fn encode(gif: &Gif<'_>, job: &Job<'_>, out: &mut dyn Write) -> Result<Encoded> {
    let indexer = &gif.indexer;
    let animation = &indexer.animation;
    let ticks = animation.timing.ticks;
    let mut writer = Writer::new(out, job.temp_dir, indexer).map_err(job.failed())?;
    let forward: Vec<usize> = (0..ticks).collect();
    let stays = animation.stays(&forward);
    let ticks_before = std::iter::once(None).chain(stays.iter().map(|stay| Some(stay[0])));
    let wanted = Vec::from_iter(ticks_before.zip(&stays));
    let mut done = 0;
    for batch in wanted.chunks(animation.batch_size(1)) {
        let steps = batch.par_iter().with_max_len(1);
        let steps = Vec::from_par_iter(steps.map(|&(before, stay)| gif.step(before, stay[0])));
        for (step, (_, stay)) in steps.into_iter().zip(batch) {
            writer.take(step, stay.len()).map_err(job.failed())?;
            done += stay.len();
        }
        (job.progress)(done, ticks)?;
    }
    let frames = writer.finish().map_err(job.failed())?;
    Ok(Encoded::of(animation, frames))
}

/// The file's size, from the first frame and a few steps spread over the clip.
pub fn estimate(gif: &Gif<'_>) -> f64 {
    let indexer = &gif.indexer;
    let timing = &indexer.animation.timing;
    let steps = timing.ticks - 1;
    let moving: Vec<usize> = (0..steps)
        .filter(|&tick| !indexer.animation.is_held(tick, tick + 1))
        .collect();
    let sampled = moving.len().min(ESTIMATED_STEPS);
    let step_bytes = |index: usize| {
        let tick = moving[(2 * index + 1) * moving.len() / (2 * sampled)];
        let (before, after) = (indexer.frame(tick), indexer.frame(tick + 1));
        let step = gif.between(&before, &after, false);
        gif.keep(tick, before);
        gif.keep(tick + 1, after);
        step.map_or(0, |step| step.forward.file_bytes())
    };
    let (first_frame, sampled_bytes) = rayon::join(
        || gif.first(&indexer.frame(0)).file_bytes(),
        || (0..sampled).into_par_iter().map(step_bytes).sum::<usize>(),
    );
    let palette = indexer.palette.colors.len().next_power_of_two() * 3;
    let usual_step = sampled_bytes as f64 / sampled.max(1) as f64;
    let changing_part = moving.len() as f64 / steps.max(1) as f64;
    let played_steps = (timing.played_ticks() - 1) as f64;
    (first_frame + palette) as f64 + usual_step * changing_part * played_steps
}
