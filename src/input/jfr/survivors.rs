//! `jdk.OldObjectSample`: a sample of the objects that are still alive, each with the stack that
//! allocated it. It does not say how many bytes it stands for, so the heap's size comes from
//! `jdk.GCHeapSummary`.

use super::chunk::meaning;
use super::cursor::Value;
use super::header::Header;
use super::pools::Pools;
use crate::recording::{ROOT, Recording, Sample, Unit};

pub const CLASS: &str = "jdk.OldObjectSample";
pub const HEAP_CLASS: &str = "jdk.GCHeapSummary";
const EVENT: &str = "live";
/// One JVM's chunk begins when its last one ended, to within this many nanoseconds.
const CHUNK_GAP: u64 = 1_000_000;

#[derive(Default)]
struct Jvm {
    /// Every dump of a running recording lists all survivors again, so only the latest list is kept.
    samples: Vec<Sample>,
    listed_at: u64,
    heap: Vec<(u64, f64)>,
}

impl Jvm {
    fn bytes_at(&self, time: u64) -> f64 {
        let collections = &self.heap[..self.heap.partition_point(|&(then, _)| then <= time)];
        collections.last().map_or(0.0, |&(_, bytes)| bytes)
    }
}

/// Files of several JVMs can be joined into one. Each has its own heap.
#[derive(Default)]
pub struct Survivors {
    earlier: Vec<Jvm>,
    current: Jvm,
    chunk_end: u64,
}

impl Survivors {
    pub fn begin_chunk(&mut self, header: &Header) {
        let (start, end) = header.extent();
        if start.abs_diff(std::mem::replace(&mut self.chunk_end, end)) > CHUNK_GAP {
            self.earlier.push(std::mem::take(&mut self.current));
        }
    }

    /// The sample's time is that of the list.
    pub fn add(&mut self, sample: Sample, allocated_at: u64) {
        let jvm = &mut self.current;
        if sample.time > jvm.listed_at {
            jvm.samples.clear();
            jvm.listed_at = sample.time;
        }
        if sample.time == jvm.listed_at {
            jvm.samples.push(Sample {
                time: allocated_at,
                ..sample
            });
        }
    }

    pub fn note_heap<'a>(&mut self, header: &Header, pools: &Pools<'a>, summary: Value<'a>) {
        let [ticks, bytes] = ["startTime", "heapUsed"].map(|field| pools.integer(summary, field));
        if let Some((ticks, bytes)) = ticks.zip(bytes)
            && pools.text(summary, "when").as_deref() == Some("After GC")
        {
            self.current
                .heap
                .push((header.time_at(ticks), bytes.max(0) as f64));
        }
    }

    /// `start` is the recording's. An object may be older, if an earlier recording sampled it.
    pub fn add_to(self, recording: &mut Recording, start: u64) {
        let mut jvms = self.earlier;
        jvms.push(self.current);
        // The JDK's default settings record no stacks, and async-profiler's own survivors have sizes.
        let has_stacks = jvms
            .iter()
            .flat_map(|jvm| &jvm.samples)
            .any(|sample| sample.stack != ROOT);
        if !has_stacks || recording.events.iter().any(|event| event.name == EVENT) {
            return;
        }
        jvms.iter_mut()
            .for_each(|jvm| jvm.heap.sort_by_key(|&(time, _)| time));
        let all_bytes_at = |time| jvms.iter().map(|jvm| jvm.bytes_at(time)).sum::<f64>();
        let index = recording.event(EVENT, || meaning(EVENT));
        let event = &mut recording.events[index];
        event.meaning.unit = Unit::Samples;
        let count: usize = jvms.iter().map(|jvm| jvm.samples.len()).sum();
        for jvm in &jvms {
            // Each JVM keeps about as many samples, so they weigh by the size of its heap.
            let share = jvm.bytes_at(u64::MAX) / all_bytes_at(u64::MAX);
            let value = if share.is_nan() {
                1.0
            } else {
                share * count as f64 / jvm.samples.len() as f64
            };
            let weighed = |sample: &Sample| Sample {
                time: sample.time.max(start),
                value,
                ..*sample
            };
            event.samples.extend(jvm.samples.iter().map(weighed));
            event
                .heap
                .extend(jvm.heap.iter().map(|&(time, _)| (time, all_bytes_at(time))));
        }
        event.heap.sort_by_key(|&(time, _)| time);
    }
}
