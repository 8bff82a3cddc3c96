//! Chooses the event to show.

use std::cmp::Reverse;

use super::{Event, Hybrid, Rank, Recording, bare_name};
use crate::error::{Error, Result};

const MOST_LISTED: usize = 12;

/// The event named `wanted`, or else the file's default, or else the one of the best rank.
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
        return find(recording, &events, wanted).ok_or_else(|| {
            Error::NoSamples(format!(
                "no samples of the event '{wanted}'; --event can be one of: {listing}"
            ))
        });
    }
    let rank = default.meaning.rank;
    let equals = events.iter().filter(|event| event.meaning.rank == rank);
    let is_plainly_right = stated.is_some() || rank <= Rank::Cpu || equals.count() == 1;
    if !is_plainly_right {
        warnings.push(format!(
            "using the event {}; choose another with --event: {listing}",
            default.name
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
    let is_short_for =
        |event: &&Event| [bare_name(&event.name), event.short_name()].contains(&wanted);
    let exact = distinct()
        .chain(recorded)
        .find(|event| event.name == wanted);
    exact.or_else(|| likeliest(distinct().filter(is_short_for)))
}

fn likeliest<'a>(events: impl Iterator<Item = &'a Event>) -> Option<&'a Event> {
    events.min_by_key(|event| (event.meaning.rank, Reverse(event.samples.len())))
}

fn listing(events: &[&Event]) -> String {
    let listed = events.iter().take(MOST_LISTED);
    Vec::from_iter(listed.map(|event| event.name.as_str())).join(", ")
}
