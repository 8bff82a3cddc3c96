//! The recent past of a live stream, in bounded memory, and a playhead that follows its arrival.

use std::collections::VecDeque;
use std::time::Duration;

use crate::error::Result;
use crate::recording::{Clock, FrameKind, Measure, Recording, Sample};

/// Each live clip has this many windows of this length, and plays one step.
pub const STEP: Duration = Duration::from_nanos(266_666_667);
pub const STEPS: usize = 24;
/// Samples, tree nodes and names that are kept, together.
const MOST_ITEMS: usize = 1_000_000;
/// What an empty piece's tables count as.
const PIECE_ITEMS: usize = 50;
/// perf delivers in bursts, so a silence is taken for idleness only after this many steps.
const PATIENCE: usize = 8;
/// Further behind the newest sample than this, the playhead skips ahead.
const MOST_LAG: Duration = Duration::from_secs(5);

struct Piece {
    recording: Recording,
    times: (u64, u64),
    items: usize,
}

#[derive(Default)]
pub struct History {
    pieces: VecDeque<Piece>,
    items: usize,
    /// The times of the stream's first and newest samples.
    times: Option<(u64, u64)>,
    playhead: u64,
    steps_waited: usize,
    warnings: Vec<String>,
}

impl History {
    pub fn push(&mut self, mut recording: Recording) {
        let room = 20_usize.saturating_sub(self.warnings.len());
        self.warnings.extend(
            std::mem::take(&mut recording.warnings)
                .into_iter()
                .take(room),
        );
        let times = || recording.samples().map(|sample| sample.time);
        let Some(times) = times().min().zip(times().max()) else {
            return;
        };
        if recording.clock == Clock::Timestamps {
            self.times = Some(
                self.times
                    .map_or(times, |(first, newest)| (first, newest.max(times.1))),
            );
            // Samples that were held up in a buffer are still worth showing.
            self.playhead = if self.playhead == 0 || self.steps_waited > PATIENCE {
                times.0
            } else {
                self.playhead
            };
            self.steps_waited = 0;
        }
        let items = recording.len()
            + recording.stacks.len()
            + 4 * recording.frames.ids().len()
            + PIECE_ITEMS;
        self.pieces.push_back(Piece {
            recording,
            times,
            items,
        });
        self.items += items;
        while self.items > MOST_ITEMS && self.pieces.len() > 1 {
            self.items -= self.pieces.pop_front().map_or(0, |piece| piece.items);
        }
    }

    pub fn has_unplayed(&self) -> bool {
        self.times.is_some_and(|(_, newest)| self.playhead < newest)
    }

    /// All that is still kept.
    pub fn whole(&self) -> Result<Recording> {
        let mut whole = Recording::new();
        self.warnings
            .iter()
            .for_each(|warning| whole.warn(warning.clone()));
        self.pieces
            .iter()
            .try_for_each(|piece| whole.absorb(&piece.recording))?;
        Ok(whole)
    }

    /// Moves the playhead one step if it can, and gives the stretch that ends there and whether it moved.
    pub fn advance(&mut self) -> Result<Option<(Recording, bool)>> {
        let Some((origin, newest)) = self.times else {
            return Ok(None);
        };
        let step = STEP.as_nanos() as u64;
        self.steps_waited += usize::from(self.playhead >= newest);
        let moves = self.playhead < newest || self.steps_waited > PATIENCE;
        let nearest = newest.saturating_sub(MOST_LAG.as_nanos() as u64);
        self.playhead = self
            .playhead
            .max(nearest)
            .saturating_add(if moves { step } else { 0 });
        let end = self.playhead.saturating_add(step);
        // Clocks may start near zero, so the stretch is moved to where all of it is positive.
        let length = STEPS as u64 * step;
        let shifted = |time: u64| time.saturating_add(length);
        let mut stretch = Recording::new();
        let overlapping = self
            .pieces
            .iter()
            .filter(|piece| shifted(piece.times.1) >= end && piece.times.0 < end);
        overlapping
            .chain(
                self.pieces
                    .back()
                    .filter(|last| shifted(last.times.1) < end),
            )
            .try_for_each(|piece| stretch.absorb(&piece.recording))?;
        stretch
            .samples_mut()
            .for_each(|sample| sample.time = shifted(sample.time));
        let idle = stretch.frames.intern("(idle)", FrameKind::Idle);
        let (stack, thread) = (
            stretch.stack(&[idle])?,
            stretch.threads.len().saturating_sub(1) as u32,
        );
        for event in &mut stretch.events {
            event
                .samples
                .retain(|sample| (end..shifted(end)).contains(&sample.time));
            // A stretch with no work in it is still a stretch.
            if event.samples.is_empty() && event.measure != Measure::Count {
                event.samples.push(Sample {
                    time: end,
                    value: 0.0,
                    stack,
                    thread,
                });
            }
        }
        stretch.stretch = Some((shifted(origin), (end, shifted(end))));
        Ok(Some((stretch, moves)))
    }
}
