//! `jdk.OldObjectSample`: a sample of the objects that are still alive, each with the stack that
//! allocated it. It does not say how many bytes it stands for, so the heap's size comes from
//! `jdk.GCHeapSummary`.

use super::cursor::Value;
use super::header::Header;
use super::pools::Pools;
use crate::recording::{ROOT, Recording, Sample, Values};

pub const CLASS: &str = "jdk.OldObjectSample";
pub const HEAP_CLASS: &str = "jdk.GCHeapSummary";
const EVENT: &str = "live";

#[derive(Default)]
pub struct Survivors {
    /// Every dump of a running recording lists all survivors again, so only the latest list is kept.
    samples: Vec<Sample>,
    listed_at: u64,
    heap: Vec<(u64, f64)>,
}

impl Survivors {
    /// The sample's time is that of the list.
    pub fn add(&mut self, sample: Sample, allocated_at: u64) {
        if sample.time > self.listed_at {
            self.samples.clear();
            self.listed_at = sample.time;
        }
        if sample.time == self.listed_at {
            self.samples.push(Sample {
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
            self.heap.push((header.time_at(ticks), bytes.max(0) as f64));
        }
    }

    /// `start` is the recording's. An object may be older, if an earlier recording sampled it.
    pub fn add_to(mut self, recording: &mut Recording, start: u64) {
        // async-profiler's own survivors have sizes, and the JDK's default settings record no stacks.
        let has_others = recording.events.iter().any(|event| event.name == EVENT);
        if has_others || self.samples.iter().all(|sample| sample.stack == ROOT) {
            return;
        }
        for sample in &mut self.samples {
            sample.time = sample.time.max(start);
        }
        self.heap.sort_by_key(|&(time, _)| time);
        let index = recording.event(EVENT, Values::Period);
        recording.events[index].samples = self.samples;
        recording.events[index].heap = self.heap;
    }
}
