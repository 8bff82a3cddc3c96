//! Gives each profile of a series its place.

use std::collections::BTreeMap;
use std::path::Path;

use super::InputFormat;
use crate::common::named::Named;
use crate::recording::{Clock, PROFILE, Recording, Shape};

/// These have no header, so a stretch without samples is an empty file.
const EMPTY_WHEN_IDLE: [InputFormat; 4] = [
    InputFormat::Folded,
    InputFormat::Dtrace,
    InputFormat::Bcc,
    InputFormat::Bpftrace,
];

pub struct EmptyFile<'a> {
    /// Its place among the inputs.
    pub index: usize,
    pub path: &'a Path,
}

/// An empty file is an idle window where the profiler writes one for that. Any other is a failed
/// download, and is left out.
pub fn account_for_empty(recording: &mut Recording, empty: &[EmptyFile<'_>]) {
    let is_idle = EMPTY_WHEN_IDLE.map(Named::name).contains(&recording.format);
    for &EmptyFile { index, path } in empty {
        let (Clock::Profiles(count), true) = (recording.clock, is_idle) else {
            recording.warn(format!("{} is empty, and is left out", path.display()));
            continue;
        };
        recording.clock = Clock::Profiles(count + 1);
        for sample in recording.samples_mut() {
            if sample.time >= index as u64 * PROFILE {
                sample.time += PROFILE;
            }
        }
    }
}

/// Orders the profiles by their `starts`, if each has one. Snapshots of different `processes` are
/// of different heaps, so they are added up: the last of each, the ones before those, and so on.
pub fn arrange(recording: &mut Recording, starts: &[u64], processes: &[String]) {
    let Clock::Profiles(count @ 2..) = recording.clock else {
        return;
    };
    let mut order = Vec::from_iter(0..count);
    if starts.len() == count && !starts.contains(&0) {
        order.sort_by_key(|&index| starts[index]);
    }
    let mut shapes = recording.events.iter().map(|event| event.meaning.shape);
    let are_apart = processes.len() == count && shapes.any(|shape| shape != Shape::Flow);
    let mut of_process: BTreeMap<Option<&String>, Vec<usize>> = BTreeMap::new();
    for index in order {
        let process = processes.get(index).filter(|_| are_apart);
        of_process.entry(process).or_default().push(index);
    }
    let longest = of_process.values().map(Vec::len).max().unwrap_or(0);
    let mut place_of = vec![0; count];
    for profiles in of_process.values() {
        for (place, &index) in (longest - profiles.len()..).zip(profiles) {
            place_of[index] = place as u64;
        }
    }
    recording.clock = Clock::Profiles(longest);
    for sample in recording.samples_mut() {
        sample.time = place_of[(sample.time / PROFILE) as usize] * PROFILE;
    }
}
