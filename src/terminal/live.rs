//! The recent past of a live stream, in bounded memory, and a playhead that follows its arrival.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use crate::error::Result;
use crate::recording::{Clock, FrameKind, Recording, Sample, Time};

/// A live clip covers `STEPS` windows of this length, and only one step of it is played.
pub const STEP: Duration = Duration::from_nanos(266_666_667);
pub const STEPS: usize = 24;
const STEP_NANOS: u64 = STEP.as_nanos() as u64;
const STRETCH_NANOS: u64 = STEPS as u64 * STEP_NANOS;
/// The memory budget, in items: samples, tree nodes and names. The oldest pieces go first.
const MOST_ITEMS: usize = 1_000_000;
/// The fixed cost of a piece's tables, in items.
const PIECE_ITEMS: usize = 50;
/// The cost of one frame name, in items.
const NAME_ITEMS: usize = 4;
const MOST_WARNINGS: usize = 20;
/// perf delivers in bursts, so a silence is taken for idleness only after this many steps.
const PATIENCE: usize = 8;
/// The playhead skips ahead rather than lag the newest sample by more than this.
const MOST_LAG: Duration = Duration::from_secs(5);

/// The times of the first and newest of some samples.
#[derive(Clone, Copy)]
struct Times {
    first: u64,
    newest: u64,
}

impl Times {
    fn of(recording: &Recording) -> Option<Self> {
        let times = || recording.samples().map(|sample| sample.time);
        Some(Self {
            first: times().min()?,
            newest: times().max()?,
        })
    }
}

struct Piece {
    recording: Recording,
    times: Times,
    items: usize,
}

#[derive(Default)]
pub struct History {
    pieces: VecDeque<Piece>,
    items: usize,
    /// The first and newest times of the whole stream, including pieces that were dropped.
    times: Option<Times>,
    playhead: u64,
    steps_waited: usize,
    warnings: Vec<String>,
}

impl History {
    pub fn push(&mut self, mut recording: Recording) {
        let warnings = std::mem::take(&mut recording.warnings);
        self.warnings.extend(warnings);
        self.warnings.truncate(MOST_WARNINGS);
        let Some(times) = Times::of(&recording) else {
            return;
        };
        if recording.clock == Clock::Timestamps {
            self.note_arrival(times);
        }
        let names = recording.frames.ids().len();
        let items = recording.len() + recording.stacks.len() + NAME_ITEMS * names + PIECE_ITEMS;
        self.pieces.push_back(Piece {
            recording,
            times,
            items,
        });
        self.items += items;
        while self.items > MOST_ITEMS
            && self.pieces.len() > 1
            && let Some(oldest) = self.pieces.pop_front()
        {
            self.items -= oldest.items;
        }
    }

    fn note_arrival(&mut self, arrived: Times) {
        let stream = self.times.get_or_insert(arrived);
        stream.newest = stream.newest.max(arrived.newest);
        // At the start, or after a silence, move to the new samples: they may have been buffered.
        if self.playhead == 0 || self.steps_waited > PATIENCE {
            self.playhead = arrived.first;
        }
        self.steps_waited = 0;
    }

    pub fn has_unplayed(&self) -> bool {
        self.times.is_some_and(|times| self.playhead < times.newest)
    }

    /// All the pieces that are still kept, merged into one recording.
    pub fn whole(&self) -> Result<Recording> {
        let mut whole = Recording::new();
        for warning in &self.warnings {
            whole.warn(warning.clone());
        }
        for piece in &self.pieces {
            whole.absorb(&piece.recording)?;
        }
        Ok(whole)
    }

    /// Moves the playhead one step if it can. Gives an excerpt of the stream up to the playhead,
    /// and whether the playhead moved.
    pub fn advance(&mut self) -> Result<Option<(Recording, bool)>> {
        let Some(times) = self.times else {
            return Ok(None);
        };
        let moved = self.move_playhead(times.newest);
        let end = self.playhead.saturating_add(STEP_NANOS);
        let mut stretch = self.pieces_before(end)?;
        // `shifted` adds the excerpt's length, so its unshifted end is its shifted start.
        let range = end..shifted(end);
        for sample in stretch.samples_mut() {
            sample.time = shifted(sample.time);
        }
        crop(&mut stretch, &range)?;
        stretch.stretch = Some((shifted(times.first), (range.start, range.end)));
        Ok(Some((stretch, moved)))
    }

    /// Moves the playhead one step. Gives false if it waits for samples instead.
    fn move_playhead(&mut self, newest: u64) -> bool {
        let has_caught_up = self.playhead >= newest;
        if has_caught_up {
            self.steps_waited += 1;
        }
        let earliest = newest.saturating_sub(MOST_LAG.as_nanos() as u64);
        self.playhead = self.playhead.max(earliest);
        let moves = !has_caught_up || self.steps_waited > PATIENCE;
        if moves {
            self.playhead = self.playhead.saturating_add(STEP_NANOS);
        }
        moves
    }

    /// Merges the pieces that overlap the excerpt that ends at `end`.
    fn pieces_before(&self, end: u64) -> Result<Recording> {
        let is_past = |piece: &Piece| shifted(piece.times.newest) < end;
        let mut merged = Recording::new();
        for piece in &self.pieces {
            if !is_past(piece) && piece.times.first < end {
                merged.absorb(&piece.recording)?;
            }
        }
        // In a long silence, the last piece still says what the stream's events and threads are.
        if let Some(last) = self.pieces.back()
            && is_past(last)
        {
            merged.absorb(&last.recording)?;
        }
        Ok(merged)
    }
}

/// Adds one excerpt's length to a time. Clocks may start near zero, and times cannot be negative.
fn shifted(time: u64) -> u64 {
    time.saturating_add(STRETCH_NANOS)
}

/// Keeps only the samples in `range`.
fn crop(stretch: &mut Recording, range: &Range<u64>) -> Result<()> {
    let idle_frame = stretch.frames.intern("(idle)", FrameKind::Idle);
    let idle = Sample {
        time: range.start,
        value: 0.0,
        stack: stretch.stack(&[idle_frame])?,
        thread: stretch.threads.len().saturating_sub(1) as u32,
    };
    for event in &mut stretch.events {
        event.samples.retain(|sample| range.contains(&sample.time));
        // Add an idle sample, since selecting from an event without samples is an error.
        if event.samples.is_empty() && event.meaning.time != Time::None {
            event.samples.push(idle);
        }
    }
    Ok(())
}
