//! stackprof's JSON, for Ruby.

use foldhash::HashMap;
use serde::Deserialize;

use super::{Converted, Document, warn_of_untimed};
use crate::error::Result;
use crate::input::Context;
use crate::input::source::Source;
use crate::recording::{
    Clock, Evidence, FrameId, FrameKind, Meaning, MeasureName, NANOS, NANOS_A_MICRO, Recording,
    Sample, Time,
};

/// The profile, and in it the arrays of stacks and times.
const WHOLE_BELOW: usize = 2;

#[derive(Deserialize)]
struct Profile {
    mode: String,
    /// In microseconds, or in objects.
    interval: Option<u64>,
    frames: HashMap<String, Frame>,
    /// For each run of samples: the depth, the frames from the root, and how many samples there are.
    raw: Option<Vec<u64>>,
    /// The microseconds before each sample.
    #[serde(default)]
    raw_timestamp_deltas: Vec<i64>,
}

#[derive(Deserialize)]
struct Frame {
    name: Option<String>,
    file: Option<String>,
    line: Option<u64>,
}

pub fn read(source: &mut Source<'_>, _: &mut Context<'_>) -> Result<Recording> {
    Document::read(source, |_| WHOLE_BELOW)?.convert(source, convert)
}

impl Frame {
    /// As rbspy spells it.
    fn intern(&self, recording: &mut Recording) -> FrameId {
        let name = self.name.as_deref().unwrap_or("(unknown)");
        let name = match self.file.as_deref().unwrap_or_default() {
            "" => name.to_owned(),
            "<cfunc>" => format!("{name} [c function] - (unknown)"),
            file => format!("{name} - {file}:{}", self.line.unwrap_or(0)),
        };
        recording.frames.intern(&name, FrameKind::Jit)
    }
}

fn convert(profile: Profile) -> Converted {
    let raw = profile
        .raw
        .as_deref()
        .ok_or("it has no stacks; give StackProf.run `raw: true`")?;
    let mut recording = Recording::new();
    let mut described: Vec<(&String, &Frame)> = profile.frames.iter().collect();
    described.sort_by_key(|&(id, _)| id);
    let intern =
        |(id, frame): (&String, &Frame)| Some((id.parse().ok()?, frame.intern(&mut recording)));
    let frames: HashMap<u64, FrameId> = described.into_iter().filter_map(intern).collect();

    let has_times = !profile.raw_timestamp_deltas.is_empty();
    if !has_times {
        recording.clock = Clock::SampleOrder;
    }
    let name = if profile.mode == "wall" {
        "time"
    } else {
        &profile.mode
    };
    let interval = profile
        .interval
        .map(|micros| micros.saturating_mul(NANOS_A_MICRO));
    let meaning = match name {
        "cpu" => Meaning::sampled(MeasureName::Cpu, interval),
        "time" => Meaning::sampled(MeasureName::Wall, interval),
        _ => Meaning::sampled(MeasureName::Count, None),
    };
    let time = if has_times {
        Time::Instant
    } else {
        Time::Order
    };
    let event = recording.event(name, || {
        meaning.with_evidence(Evidence::COUNTED).with_time(time)
    });
    let thread = recording.thread("", 0);
    let mut deltas = profile.raw_timestamp_deltas.iter();
    let mut time = 0_u64;
    let mut rest = raw;
    let mut counted = 0.0;
    while let Some((&depth, later)) = rest.split_first()
        && let Some((ids, [count, later @ ..])) = later.split_at_checked(depth as usize)
    {
        rest = later;
        counted += *count as f64;
        let frame = |id: &u64| {
            frames
                .get(id)
                .copied()
                .ok_or("a stack has a frame that it lacks")
        };
        let stack = recording.stack(&ids.iter().map(frame).collect::<Result<Vec<_>, _>>()?)?;
        let sample = |time: u64, value: f64| Sample {
            time,
            value,
            stack,
            thread,
        };
        if !has_times {
            let place_in_order = recording.len() as u64 * NANOS as u64;
            recording.push(event, sample(place_in_order, *count as f64))?;
        }
        for &delta in deltas.by_ref().take(*count as usize) {
            time = time.saturating_add((delta.max(0) as u64).saturating_mul(NANOS_A_MICRO));
            recording.push(event, sample(time, 1.0))?;
        }
    }
    if has_times {
        warn_of_untimed(counted - recording.len() as f64, &mut recording);
    }
    Ok(recording)
}
