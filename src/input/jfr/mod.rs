//! Java Flight Recorder, from the JDK and async-profiler. Each chunk has its own clock, types and constant pools.

mod chunk;
mod cursor;
mod executions;
mod header;
mod names;
mod pools;
mod survivors;
mod types;
mod weights;

use self::chunk::Pending;
use self::header::{Header, MAGIC};
use super::Context;
use super::binary::{MIB, read_up_to};
use super::source::Source;
use crate::common::units;
use crate::error::{Error, Result};
use crate::limits;
use crate::recording::{MeasureName, Recording};

pub fn detect(head: &[u8]) -> bool {
    head.starts_with(MAGIC)
}

pub fn read(source: &mut Source<'_>, _: &mut Context<'_>) -> Result<Recording> {
    if let Some(major) = header::unsupported_version(source.head()) {
        return Err(source.invalid(format!(
            "JFR version {major} is not read; record with JDK 11 or later, or with async-profiler"
        )));
    }
    let mut recording = Recording::new();
    let mut pending = Pending::default();
    let mut chunks: Option<(u64, u64)> = None;
    let mut bytes = Vec::new();
    let mut without_stack = 0;
    while fill(source, Header::BYTES, &mut bytes)? > 0 {
        let Some(header) = Header::parse(&bytes) else {
            recording.warn(source.cut_off_warning());
            break;
        };
        let length = fill(source, header.body_bytes, &mut bytes)?;
        pending.survivors.begin_chunk(&header);
        let outcome = chunk::read(&header, &bytes, &mut recording, &mut pending)?;
        let (start, end) = header.extent();
        chunks = Some(chunks.map_or((start, end), |(first, last)| {
            (first.min(start), last.max(end))
        }));
        without_stack += outcome.samples_without_stack;
        if !outcome.is_whole || length < header.body_bytes {
            recording.warn(source.cut_off_warning());
        }
    }
    pending.executions.add_to(&mut recording);
    weights::settle(&mut recording, &pending.intervals);
    if let Some((start, end)) = chunks {
        // Periodic samples show when the profiler really began.
        let periodic = recording
            .events
            .iter()
            .filter(|event| event.meaning.measure != MeasureName::Blocked);
        let first = periodic
            .flat_map(|event| &event.samples)
            .map(|sample| sample.time)
            .min();
        recording.extent = Some((first.unwrap_or(start), end));
        pending
            .survivors
            .add_to(&mut recording, first.unwrap_or(start));
    }
    if without_stack > 0 {
        let samples = units::counted(without_stack as f64, "sample");
        recording.warn(format!("skipped {samples} whose stack is not in the file"));
    }
    // async-profiler records allocations and locks with the other event types only.
    recording.rename_event("alloc-tlab", "alloc");
    recording.rename_event("park", "lock");
    point_to_parks(&mut recording);
    Ok(recording)
}

/// A wait for a `ReentrantLock` is recorded as a park, among the waits for work.
fn point_to_parks(recording: &mut Recording) {
    let Some(parks) = recording.events.iter().find(|event| event.name == "park") else {
        return;
    };
    let parks = units::counted(parks.samples.len() as f64, "park");
    if let Some(lock) = recording
        .events
        .iter_mut()
        .find(|event| event.name == "lock")
    {
        lock.warning = Some(format!(
            "--event lock has only waits for `synchronized`, and leaves out {parks}, \
             in which java.util.concurrent locks wait; see them with --event park"
        ));
    }
}

/// Gives how many bytes there were.
fn fill(source: &mut Source<'_>, wanted: u64, bytes: &mut Vec<u8>) -> Result<u64> {
    let wanted = wanted.min(limits::WHOLE_IN_MEMORY);
    let length = read_up_to(source, wanted, bytes).map_err(Error::reading(&source.name))? as u64;
    if length == limits::WHOLE_IN_MEMORY {
        return Err(Error::Limit(format!(
            "a JFR chunk passes the limit of {} MiB; record with a smaller maxchunksize",
            limits::WHOLE_IN_MEMORY / MIB
        )));
    }
    Ok(length)
}
