//! Turns running totals in a series of profiles into what was added from each profile to the next.

use foldhash::HashMap;

use super::{Clock, Event, PROFILE, Recording, Sample, StackId};

/// Go counts these from the start of the process.
const RUNNING_TOTALS: [&str; 4] = ["alloc_space", "alloc_objects", "delay", "contentions"];
/// A running total never falls. This much of it may, since Go scales and rounds its samples.
const ROUNDING: f64 = 0.01;

impl Recording {
    /// Run once all files are read and in order. A profile that states a length, as one fetched with
    /// `?seconds=N` does, is a difference already.
    pub(crate) fn subtract_running_totals(&mut self) {
        let (Clock::Profiles(count @ 2..), None) = (self.clock, self.profile_seconds) else {
            return;
        };
        for event in &mut self.events {
            if RUNNING_TOTALS.contains(&event.name.as_str())
                && let Some(samples) = differences(event, count)
            {
                event.samples = samples;
                event.is_differenced = true;
            }
        }
    }
}

/// One profile fewer than `count`. `None` if a total falls, as between profiles of separate runs.
fn differences(event: &Event, count: usize) -> Option<Vec<Sample>> {
    let mut totals: Vec<HashMap<(StackId, u32), f64>> = vec![HashMap::default(); count];
    for sample in &event.samples {
        *totals[(sample.time / PROFILE) as usize]
            .entry((sample.stack, sample.thread))
            .or_default() += sample.value;
    }
    let mut samples = Vec::new();
    for (index, [earlier, later]) in (0..).zip(totals.array_windows()) {
        let gain =
            |key, from: &HashMap<_, f64>, to: f64| (to - from.get(key).unwrap_or(&0.0)).max(0.0);
        let lost: f64 = earlier
            .iter()
            .map(|(key, &total)| gain(key, later, total))
            .sum();
        if lost > ROUNDING * earlier.values().sum::<f64>() {
            return None;
        }
        samples.extend(later.iter().map(|(key @ &(stack, thread), &total)| Sample {
            time: index * PROFILE,
            value: gain(key, earlier, total),
            stack,
            thread,
        }));
    }
    samples.retain(|sample| sample.value > 0.0);
    samples.sort_by_key(|sample| (sample.time, sample.stack, sample.thread));
    // Copies of one profile say nothing of how it grows.
    (!samples.is_empty()).then_some(samples)
}
