//! Joins the pieces of one V8 profile.

use std::ops::Range;

use super::schema::Profile;
use super::tree::Tree;
use crate::input::json::{Converted, warn_of_untimed};
use crate::recording::{
    FrameKind, Frames, Meaning, MeasureName, NANOS_A_MICRO, ROOT, Recording, Sample, StackId,
};

const NANOS_PER_MICRO: f64 = 1e3;
const MICROS_PER_SECOND: f64 = 1e6;
/// Deltas can be negative, also the first, so times are counted from well after zero.
const TIME_OFFSET: i64 = 1 << 40;
const BLANK: Sample = Sample {
    time: 0,
    value: 0.0,
    stack: ROOT,
    thread: 0,
};

/// The samples of one event of a trace.
struct Chunk {
    micros: f64,
    samples: Range<usize>,
}

#[derive(Default)]
pub struct Builder {
    tree: Tree,
    /// They are most of a long profile's memory, so they are finished in place. Until then, `stack`
    /// is a slot of the tree and `value` a delta.
    samples: Vec<Sample>,
    with_node: usize,
    with_delta: usize,
    chunks: Vec<Chunk>,
    pub start_time: f64,
    end_time: f64,
    is_old: bool,
    timestamps: Vec<f64>,
}

impl Builder {
    pub fn add(&mut self, mut piece: Profile, frames: &mut Frames) {
        if let Some(head) = piece.head {
            self.is_old = true;
            piece.nodes.extend(head.flatten());
        }
        for node in &piece.nodes {
            self.tree.add(node, frames);
        }
        for id in piece.samples {
            let slot = self.tree.slot(id);
            next(&mut self.samples, &mut self.with_node).stack = slot;
        }
        self.add_deltas(piece.time_deltas);
        self.timestamps.extend(piece.timestamps);
        self.start_time = piece.start_time.unwrap_or(self.start_time);
        self.end_time = piece.end_time.unwrap_or(self.end_time);
    }

    /// As `add`, for a piece with a delta for each sample, which a trace wrote at this time.
    pub fn add_chunk(&mut self, micros: f64, piece: Profile, frames: &mut Frames) {
        let first = self.samples.len();
        self.add(piece, frames);
        let samples = first..self.samples.len();
        self.chunks.push(Chunk { micros, samples });
    }

    /// The microseconds that the samples so far cover.
    pub fn micros(&self) -> Range<f64> {
        let length: f64 = self.samples.iter().map(|sample| sample.value).sum();
        self.start_time..self.start_time + length
    }

    fn add_deltas(&mut self, deltas: impl IntoIterator<Item = f64>) {
        for delta in deltas {
            next(&mut self.samples, &mut self.with_delta).value = delta;
        }
    }

    /// Rewrites the old layout's times as the new one's.
    fn derive_deltas(&mut self) {
        self.with_delta = 0;
        let timestamps = std::mem::take(&mut self.timestamps);
        if timestamps.is_empty() {
            let micros = (self.end_time - self.start_time) * MICROS_PER_SECOND;
            let even_step = micros / self.with_node as f64;
            self.add_deltas(std::iter::repeat_n(even_step, self.with_node));
            self.start_time *= MICROS_PER_SECOND;
            return;
        }
        self.start_time = 0.0;
        let step = |last: &mut f64, time: f64| Some(time - std::mem::replace(last, time));
        self.add_deltas(timestamps.into_iter().scan(0.0, step));
    }

    /// Deltas only add up in the order of time, which is not always that of the file.
    fn order_chunks(&mut self) {
        if self.chunks.is_sorted_by_key(|chunk| chunk.micros) {
            return;
        }
        self.chunks.sort_by(|a, b| a.micros.total_cmp(&b.micros));
        let samples_of = |chunk: &Chunk| &self.samples[chunk.samples.clone()];
        self.samples = self.chunks.iter().flat_map(samples_of).copied().collect();
    }

    pub fn finish(mut self, recording: &mut Recording, thread: u32) -> Converted<()> {
        if self.is_old {
            self.derive_deltas();
        }
        if self.with_delta == 0 && self.with_node > 0 {
            return Err("its samples have no timeDeltas".into());
        }
        if self.tree.is_empty() && self.with_node > 0 {
            return Err("it has samples but no nodes".into());
        }
        self.order_chunks();
        self.samples.truncate(self.with_node.min(self.with_delta));
        let stacks = self.tree.into_stacks(recording)?;
        let origin = ((self.start_time * NANOS_PER_MICRO) as i64).saturating_add(TIME_OFFSET);
        let mut elapsed = 0.0;
        for sample in &mut self.samples {
            elapsed += sample.value;
            let nanos = (elapsed * NANOS_PER_MICRO).round() as i64;
            *sample = Sample {
                time: origin.saturating_add(nanos).max(0) as u64,
                value: sample.value.max(0.0),
                stack: stacks[sample.stack as usize].unwrap_or_else(|| unknown_stack(recording)),
                thread,
            };
        }
        // V8 calls this a CPU profile, but samples by the clock, and at an uneven rate.
        let event = recording.event("cpu", || {
            Meaning::sampled(MeasureName::Wall, Some(NANOS_A_MICRO))
        });
        recording.push_all(event, self.samples)?;
        warn_of_untimed(self.with_node as f64 - self.with_delta as f64, recording);
        Ok(())
    }
}

/// The first sample after those that are `done`, which now counts among them.
fn next<'a>(samples: &'a mut Vec<Sample>, done: &mut usize) -> &'a mut Sample {
    if *done == samples.len() {
        samples.push(BLANK);
    }
    *done += 1;
    &mut samples[*done - 1]
}

fn unknown_stack(recording: &mut Recording) -> StackId {
    let warning = "some samples refer to nodes that the file lacks, and are shown as [unknown]";
    recording.warn(warning.into());
    let unknown = recording.frames.intern("[unknown]", FrameKind::Native);
    recording.stacks.child(ROOT, unknown)
}
