//! Corrects weights and lengths that are only known once all of a file's samples have been read.

use foldhash::HashMap;

use crate::recording::{Recording, Sample, Unit};

/// Sums from which the sampling intervals follow.
#[derive(Default)]
pub struct Intervals {
    pub wall: Mean,
    pub cpu_time: Mean,
}

#[derive(Default)]
pub struct Mean {
    nanos: f64,
    count: f64,
}

impl Mean {
    /// Adds `count` intervals that took `nanos` in all.
    pub fn add(&mut self, nanos: f64, count: f64) {
        if nanos > 0.0 && count > 0.0 {
            self.nanos += nanos;
            self.count += count;
        }
    }

    fn nanos(&self) -> Option<u64> {
        (self.count > 0.0).then(|| (self.nanos / self.count).round().max(1.0) as u64)
    }
}

pub fn settle(recording: &mut Recording, intervals: &Intervals) {
    for event in &mut recording.events {
        match event.name.as_str() {
            "alloc" => cap_first_of_each_thread(&mut event.samples),
            "cpu-time" => {
                event.meaning.unit = intervals
                    .cpu_time
                    .nanos()
                    .map_or(Unit::Samples, Unit::Nanos)
            }
            // async-profiler writes a sleeping thread's samples as one batch, which lasts.
            "wall" => {
                if let Some(interval) = intervals.wall.nanos() {
                    event.meaning.make_runs(interval);
                }
            }
            _ => {}
        }
    }
}

/// On many JDKs, a thread's first allocation sample includes all that the thread allocated before
/// the recording began (JDK-8307488). So it counts for at most as much as the thread's largest later
/// sample, or as any thread's if it has none.
fn cap_first_of_each_thread(samples: &mut [Sample]) {
    samples.sort_by_key(|sample| sample.time);
    let mut first: HashMap<u32, usize> = HashMap::default();
    let mut largest_later: HashMap<u32, f64> = HashMap::default();
    for (index, sample) in samples.iter().enumerate() {
        if *first.entry(sample.thread).or_insert(index) != index {
            let largest = largest_later.entry(sample.thread).or_default();
            *largest = largest.max(sample.value);
        }
    }
    let largest_of_all = largest_later.values().copied().reduce(f64::max);
    for (thread, index) in first {
        if let Some(cap) = largest_later.get(&thread).copied().or(largest_of_all) {
            samples[index].value = samples[index].value.min(cap);
        }
    }
}
