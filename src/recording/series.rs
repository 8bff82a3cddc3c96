//! Turns running totals in a series of profiles into what was added from each profile to the next.

use foldhash::HashMap;

use super::{Clock, Event, PROFILE, ROOT, Recording, Sample, Shape, StackId};

/// A running total never falls. This much of it may, since Go scales and rounds its samples.
const ROUNDING: f64 = 0.01;

type Totals = HashMap<(StackId, u32), f64>;

impl Recording {
    /// Run once all files are read and in order.
    pub(crate) fn subtract_running_totals(&mut self) {
        let Clock::Profiles(count @ 2..) = self.clock else {
            return;
        };
        for index in 0..self.events.len() {
            let event = &self.events[index];
            let is_running = event.meaning.shape == Shape::RunningTotal;
            let Some(&first) = event.samples.first().filter(|_| is_running) else {
                continue;
            };
            let (mut samples, restarts) = differences(event, count);
            if samples.is_empty() {
                // An event without samples could not be chosen.
                samples.push(Sample {
                    time: 0,
                    value: 0.0,
                    stack: self.idle_in(ROOT),
                    ..first
                });
            }
            let event = &mut self.events[index];
            event.samples = samples;
            event.meaning.shape = Shape::Flow;
            event.is_differenced = true;
            event.warning = restart_warning(&restarts);
        }
    }
}

fn restart_warning(restarts: &[usize]) -> Option<String> {
    let numbers = Vec::from_iter(restarts.iter().map(|index| (index + 1).to_string()));
    (!numbers.is_empty()).then(|| {
        format!(
            "the totals fall, so the program restarted before profile {}; \
             what it did between the profile before and its end is in no file",
            numbers.join(", ")
        )
    })
}

/// One profile fewer than `count`, and the index of each profile that follows a restart. All that
/// such a profile holds is new.
fn differences(event: &Event, count: usize) -> (Vec<Sample>, Vec<usize>) {
    let mut totals = vec![Totals::default(); count];
    for sample in &event.samples {
        *totals[(sample.time / PROFILE) as usize]
            .entry((sample.stack, sample.thread))
            .or_default() += sample.value;
    }
    let gain = |key, from: &Totals, to: f64| (to - from.get(key).unwrap_or(&0.0)).max(0.0);
    let nothing = Totals::default();
    let (mut samples, mut restarts) = (Vec::new(), Vec::new());
    for (index, [earlier, later]) in totals.array_windows().enumerate() {
        let lost: f64 = earlier
            .iter()
            .map(|(key, &total)| gain(key, later, total))
            .sum();
        let has_restarted = lost > ROUNDING * earlier.values().sum::<f64>();
        restarts.extend(has_restarted.then_some(index + 1));
        let base = if has_restarted { &nothing } else { earlier };
        samples.extend(later.iter().map(|(key @ &(stack, thread), &total)| Sample {
            time: index as u64 * PROFILE,
            value: gain(key, base, total),
            stack,
            thread,
        }));
    }
    samples.retain(|sample| sample.value > 0.0);
    samples.sort_by_key(|sample| (sample.time, sample.stack, sample.thread));
    (samples, restarts)
}
