//! speedscope's JSON, sampled and evented, as py-spy and rbspy write it.

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::{Converted, Document, Number, non_empty};
use crate::common::units;
use crate::error::Result;
use crate::input::Context;
use crate::input::meanings::{self, nanos_in};
use crate::input::source::Source;
use crate::input::text::{decode, without_offset};
use crate::recording::{
    Evidence, FrameId, FrameKind, Meaning, MeasureName, PROFILE, ROOT, Recording, Sample, StackId,
    Time, Unit,
};

/// The file, its profiles, one profile, and its array of samples or events.
const WHOLE_BELOW: usize = 4;
/// No profiler samples more slowly than this, in nanoseconds. Heavier rows are sums of samples.
const LONGEST_INTERVAL: f64 = 1e8;
/// Times can be negative, so they are counted from well after zero.
const TIME_OFFSET: i64 = 1 << 50;
/// Rounding alone can make the weights sum to this much of a profile's length.
const ROUNDING_SLACK: f64 = 1.001;
/// dotnet-trace ends each stack in one of these, which are no functions.
const DOTNET_MARKS: [&str; 2] = ["CPU_TIME", "UNMANAGED_CODE_TIME"];
const BYTES: &str = "bytes";
const OPEN: char = 'O';
const CLOSE: char = 'C';

#[derive(Deserialize)]
struct File {
    shared: Shared,
    profiles: Vec<Profile>,
    /// Any JSON, so that an odd one does not make the file unreadable.
    #[serde(default)]
    exporter: serde_json::Value,
}

impl File {
    /// py-spy keeps no times here: each thread's samples follow one another from zero.
    fn misplaces_threads(&self) -> bool {
        let exporter = self.exporter.as_str().unwrap_or_default();
        let has_samples = |profile: &&Profile| !profile.samples.is_empty();
        exporter.starts_with("py-spy") && self.profiles.iter().filter(has_samples).count() > 1
    }
}

#[derive(Deserialize)]
struct Shared {
    frames: Vec<Frame>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Frame {
    name: Option<String>,
    file: Option<String>,
    line: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Profile {
    name: Option<String>,
    unit: String,
    start_value: Number,
    end_value: Number,
    samples: Vec<Vec<Index>>,
    weights: Vec<f64>,
    events: Vec<Event>,
}

/// Some exporters wrap each frame's index in an array, which JavaScript reads as the number.
#[derive(Clone, Copy, Deserialize)]
#[serde(untagged)]
enum Index {
    Bare(u32),
    Wrapped([u32; 1]),
}

#[derive(Deserialize)]
struct Event {
    #[serde(rename = "type")]
    kind: char,
    frame: Number,
    #[serde(deserialize_with = "time")]
    at: f64,
}

/// dotnet-trace quotes its numbers.
fn time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let Number(time) = Number::deserialize(deserializer)?;
    time.ok_or_else(|| D::Error::custom("an event's time is no number"))
}

pub fn read(source: &mut Source<'_>, _: &mut Context<'_>) -> Result<Recording> {
    Document::read(source, |_| WHOLE_BELOW)?.convert(source, convert)
}

impl Frame {
    fn intern(&self, recording: &mut Recording) -> FrameId {
        let name = non_empty(self.name.as_deref()).unwrap_or("(anonymous)");
        let name = decode(without_offset(name.as_bytes()));
        let Some(file) = non_empty(self.file.as_deref()) else {
            return recording.frames.intern(&name, FrameKind::Native);
        };
        let located = match self.line {
            Some(line) => format!("{name} ({file}:{line})"),
            None => format!("{name} ({file})"),
        };
        recording.frames.intern(&located, FrameKind::Jit)
    }
}

fn convert(file: File) -> Converted {
    // Bytes say nothing about when, so such a file is a profile of totals.
    let is_bytes = |profile: &Profile| profile.unit == BYTES;
    let has_no_time = file.profiles.iter().all(is_bytes);
    let mut recording = if has_no_time {
        Recording::aggregated()
    } else {
        Recording::new()
    };

    if file.misplaces_threads() {
        let warning = "py-spy starts every thread at 0 in a speedscope file, so threads that ran \
                       in turn seem to run at once; only its --format chrometrace has real times";
        recording.warn(warning.into());
    }
    let mut frames = Vec::new();
    for frame in &file.shared.frames {
        frames.push(frame.intern(&mut recording));
    }
    for (profile, index) in file.profiles.iter().zip(0..) {
        let thread = recording.thread(profile.name.as_deref().unwrap_or_default(), index);
        let unit = nanos_in(&profile.unit);
        // Profiles in different units must not be added together.
        let event_name = match profile.unit.as_str() {
            name if unit.is_some() && name == file.profiles[0].unit => "time",
            "none" => "",
            name => name,
        };
        let meaning = profile.meaning();
        let event = recording.event(event_name, || meaning.clone());
        // One thread's rows may be too few to show what they are, so the first to be samples decides.
        if meaning.evidence == Evidence::EachRow {
            recording.events[event].meaning.evidence = meaning.evidence;
        }
        let mut reader = Reader {
            recording: &mut recording,
            frames: &frames,
            thread,
            event,
            time: meaning.time,
            rows: 0,
        };
        if profile.events.is_empty() {
            reader.sampled(profile)?;
        } else {
            reader.evented(profile)?;
        }
    }
    Ok(recording)
}

impl Profile {
    fn meaning(&self) -> Meaning {
        let Some(unit) = nanos_in(&self.unit) else {
            return match self.unit.as_str() {
                BYTES => meanings::of_unit(BYTES),
                _ if self.events.is_empty() => Meaning::bare_counts().with_time(Time::Order),
                // These are lengths of calls, and no counts of samples.
                _ => Meaning::new(MeasureName::Count, Unit::Unknown)
                    .with_time(Time::Order)
                    .with_evidence(Evidence::Unknown),
            };
        };
        let is_one_sample = |weight: &&f64| **weight * unit as f64 <= LONGEST_INTERVAL;
        let evidence = if !self.events.is_empty() {
            Evidence::Exact
        } else if self.weights.iter().filter(is_one_sample).count() > self.weights.len() / 2 {
            Evidence::EachRow
        } else {
            Evidence::Unknown
        };
        Meaning::traced(MeasureName::Wall, unit).with_evidence(evidence)
    }
}

/// A frame that an event has opened.
struct Call {
    frame_index: u32,
    stack: StackId,
    /// It has closed, and waits for its callees to close.
    is_closed: bool,
}

fn innermost(open: &[Call]) -> StackId {
    open.last().map_or(ROOT, |call| call.stack)
}

struct Reader<'a> {
    recording: &'a mut Recording,
    frames: &'a [FrameId],
    thread: u32,
    event: usize,
    time: Time,
    rows: u64,
}

impl Reader<'_> {
    fn frame(&self, index: u32) -> Converted<FrameId> {
        match self.frames.get(index as usize) {
            Some(&frame) => Ok(frame),
            None => Err(format!("it refers to frame {index} of {}", self.frames.len()).into()),
        }
    }

    /// An empty stack is idle time.
    fn push(&mut self, at: f64, value: f64, mut stack: StackId) -> Converted<()> {
        if stack == ROOT {
            stack = self.recording.idle_in(ROOT);
        }
        let time = match self.time {
            Time::Span(unit) => {
                let nanos = (at * unit as f64).round() as i64;
                nanos.saturating_add(TIME_OFFSET).max(0) as u64
            }
            Time::Order => self.rows * PROFILE,
            Time::Instant | Time::None => 0,
        };
        self.rows += 1;
        let sample = Sample {
            time,
            value,
            stack,
            thread: self.thread,
        };
        Ok(self.recording.push(self.event, sample)?)
    }

    /// Samples have weights, not times: each starts where the last ends.
    fn sampled(&mut self, profile: &Profile) -> Converted<()> {
        let unweighed = profile.samples.len().saturating_sub(profile.weights.len());
        if unweighed > 0 {
            let samples = units::counted(unweighed as f64, "sample");
            self.recording
                .warn(format!("skipped {samples} without a weight"));
        }
        let total: f64 = profile.weights.iter().sum();
        let start = profile.start_value.0.unwrap_or(0.0);
        let length = profile.end_value.0.unwrap_or(f64::MAX) - start;
        // Weights that sum past the end are amounts from several CPUs, not a timeline.
        let mut squeeze = 1.0;
        if length > 0.0 && total > length * ROUNDING_SLACK && matches!(self.time, Time::Span(_)) {
            squeeze = length / total;
            self.recording.events[self.event].meaning.time = Time::Instant;
        }
        let mut elapsed = 0.0;
        for (stack, &weight) in profile.samples.iter().zip(&profile.weights) {
            let frames = stack
                .iter()
                .map(|&(Index::Bare(index) | Index::Wrapped([index]))| self.frame(index))
                .collect::<Converted<Vec<FrameId>>>()?;
            let stack = self.recording.stack(&frames)?;
            let at = start + elapsed * squeeze;
            self.push(at, weight, stack)?;
            elapsed += weight;
        }
        Ok(())
    }

    /// Each event starts a sample that lasts until the next.
    fn evented(&mut self, profile: &Profile) -> Converted<()> {
        self.recording.is_traced = true;
        let mut open: Vec<Call> = Vec::new();
        let mut closed_early = 0;
        for (index, event) in profile.events.iter().enumerate() {
            let until = profile
                .events
                .get(index + 1)
                .map_or(event.at, |next| next.at);
            let problem = |what: &str| {
                format!(
                    "events are out of order: event {index}, at {}, {what}",
                    event.at
                )
            };
            if until < event.at {
                return Err(problem("is later than the next").into());
            }
            let frame_index = event.frame.index().map_or(u32::MAX, |index| index as u32);
            if event.kind == OPEN {
                let frame = self.frame(frame_index)?;
                let mut stack = innermost(&open);
                if !DOTNET_MARKS.contains(&self.recording.frames.name(frame)) {
                    stack = self.recording.callee(stack, open.len(), frame)?;
                }
                open.push(Call {
                    frame_index,
                    stack,
                    is_closed: false,
                });
            } else {
                let is_it = |call: &&mut Call| call.frame_index == frame_index && !call.is_closed;
                let call = open
                    .iter_mut()
                    .rev()
                    .find(is_it)
                    .filter(|_| event.kind == CLOSE);
                call.ok_or_else(|| problem("closes a frame that is not open"))?
                    .is_closed = true;
                closed_early += 1;
                while open.pop_if(|call| call.is_closed).is_some() {
                    closed_early -= 1;
                }
            }
            if closed_early > 0 && (until > event.at || index + 1 == profile.events.len()) {
                let warning =
                    "some frames close before their callees, and are kept open until those close";
                self.recording.warn(warning.into());
            }

            self.push(event.at, until - event.at, innermost(&open))?;
        }
        Ok(())
    }
}
