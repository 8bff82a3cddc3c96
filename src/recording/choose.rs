//! Chooses the event to show.

use std::cmp::Reverse;

use super::{Event, Hybrid, Recording};
use crate::common::units;
use crate::error::{Error, Result};

const MOST_LISTED: usize = 12;
/// Events that stand for time, the likeliest to mean CPU time first.
const TIME_EVENTS: [&str; 10] = [
    // The JDK's newer sampler also sees time in native code, which its older `cpu` misses.
    "cpu-time",
    "cpu",
    "time",
    "cycles",
    "cpu-cycles",
    "cpu-clock",
    "task-clock",
    "ref-cycles",
    "wall",
    "instructions",
];

/// The event named `wanted`, or else the file's default, or else the likeliest to mean CPU time.
pub fn choose_event<'a>(
    recording: &'a Recording,
    wanted: Option<&str>,
    warnings: &mut Vec<String>,
) -> Result<&'a Event> {
    let events = distinct_events(recording);
    let is_stated = |event: &&Event| Some(&event.name) == recording.default_event.as_ref();
    let stated = events.iter().copied().find(is_stated);
    let Some(default) = stated.or(likeliest(events.iter().copied())) else {
        return Err(Error::NoSamples("the recording has no samples".into()));
    };
    let listing = listing(&events);
    if let Some(wanted) = wanted {
        let event = find(recording, &events, wanted).ok_or_else(|| {
            Error::NoSamples(format!(
                "no samples of the event '{wanted}'; --event can be one of: {listing}"
            ))
        })?;
        warnings.extend(parks_left_out(event, &events));
        return Ok(event);
    }
    if recording.format == "jfr" && rank(default).is_none() {
        return Err(Error::NoSamples(format!(
            "the recording has no CPU samples; choose other samples with --event: {listing}"
        )));
    }
    let name = &default.name;
    if name == "wall" {
        let warning = "there are no CPU samples; \
                       using wall-clock samples, which include waiting threads";
        warnings.push(warning.into());
    }
    // A Go profile lists CPU time twice, as samples and as nanoseconds, which needs no warning.
    let is_one_thing = stated.is_some() && events.iter().all(|event| event.is_cpu_time());
    if events.len() > 1 && !is_one_thing {
        warnings.push(format!(
            "using the event {name}; choose another with --event: {listing}"
        ));
    }
    Ok(default)
}

/// The events that have samples, with those recorded for each type of core merged into one.
fn distinct_events(recording: &Recording) -> Vec<&Event> {
    let hybrids = recording
        .hybrids
        .get_or_init(|| Hybrid::find_all(&recording.events));
    let mut events: Vec<Option<&Event>> = recording.events.iter().map(Some).collect();
    for Hybrid { whole, parts } in hybrids {
        for &part in parts {
            events[part] = None;
        }
        events[parts[0]] = Some(whole);
    }
    events.into_iter().flatten().filter(has_samples).collect()
}

fn has_samples(event: &&Event) -> bool {
    !event.samples.is_empty()
}

/// Finds an event by its full name (even `cpu_core/cycles/`), or else by a short one (`cycles`).
fn find<'a>(recording: &'a Recording, events: &[&'a Event], wanted: &str) -> Option<&'a Event> {
    let distinct = || events.iter().copied();
    let recorded = recording.events.iter().filter(has_samples);
    let is_short_for = |event: &&Event| [event.bare_name(), event.short_name()].contains(&wanted);
    let exact = distinct()
        .chain(recorded)
        .find(|event| event.name == wanted);
    exact.or_else(|| likeliest(distinct().filter(is_short_for)))
}

fn rank(event: &Event) -> Option<usize> {
    let name = event.bare_name();
    TIME_EVENTS.iter().position(|&known| known == name)
}

fn likeliest<'a>(events: impl Iterator<Item = &'a Event>) -> Option<&'a Event> {
    events.min_by_key(|event| {
        (
            rank(event).unwrap_or(usize::MAX),
            Reverse(event.samples.len()),
        )
    })
}

fn listing(events: &[&Event]) -> String {
    let describe = |event: &&Event| {
        let count = units::count(event.count(&event.samples));
        format!("{} ({count})", event.name)
    };
    let listed: Vec<String> = events.iter().take(MOST_LISTED).map(describe).collect();
    listed.join(", ")
}

/// Warns that `--event lock` misses `ReentrantLock` and similar locks, which wait by parking.
fn parks_left_out(chosen: &Event, events: &[&Event]) -> Option<String> {
    if chosen.name != "lock" {
        return None;
    }
    let parks = events.iter().find(|event| event.name == "park")?;
    let parks = units::counted(parks.samples.len() as f64, "park");
    Some(format!(
        "--event lock has only waits for `synchronized`, and leaves out {parks}, \
         in which java.util.concurrent locks wait; see them with --event park"
    ))
}
