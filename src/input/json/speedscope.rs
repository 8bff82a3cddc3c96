//! speedscope's JSON, sampled and evented, as py-spy and rbspy write it.

use serde::Deserialize;

use super::{Converted, Document, has_key};
use crate::error::Result;
use crate::input::Context;
use crate::input::source::Source;
use crate::input::text::{decode, without_offset};
use crate::recording::{FrameId, FrameKind, Measure, ROOT, Recording, Sample};

#[derive(Deserialize)]
struct File {
    shared: Shared,
    profiles: Vec<Profile>,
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
    start_value: f64,
    end_value: Option<f64>,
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
    frame: u32,
    at: f64,
}

pub fn detect(head: &[u8]) -> bool {
    let has = |key: &str| has_key(head, key);
    has("startValue")
        || has("activeProfileIndex")
        || (has("shared") && has("frames") && !has("meta"))
        || (has("profiles") && has("unit"))
}

pub fn read(source: &mut Source<'_>, _: &mut Context<'_>) -> Result<Recording> {
    Document::read(source, |_| 4)?.convert(source, convert)
}

fn convert(file: File) -> Converted {
    let mut recording = Recording::new();
    let intern = |frame: &Frame| {
        let name = frame
            .name
            .as_deref()
            .filter(|name| !name.is_empty())
            .unwrap_or("(anonymous)");
        let name = &*decode(without_offset(name.as_bytes()));
        match (
            frame.file.as_deref().filter(|file| !file.is_empty()),
            frame.line,
        ) {
            (Some(file), Some(line)) => recording
                .frames
                .intern(&format!("{name} ({file}:{line})"), FrameKind::Jit),
            (Some(file), None) => recording
                .frames
                .intern(&format!("{name} ({file})"), FrameKind::Jit),
            (None, _) => recording.frames.intern(name, FrameKind::Native),
        }
    };
    let frames: Vec<FrameId> = file.shared.frames.iter().map(intern).collect();
    for (profile, index) in file.profiles.iter().zip(0..) {
        let thread = recording.thread(profile.name.as_deref().unwrap_or_default(), index);
        // Profiles in different units must not be added together.
        let event_name =
            if profile.unit == file.profiles[0].unit && nanos_in(&profile.unit).is_some() {
                "time"
            } else {
                &profile.unit
            };
        let unit = nanos_in(&profile.unit).unwrap_or_else(|| {
            recording.warn(
                "the profile's unit is not one of time; its samples are shown in order, each unit as 1 ms"
                    .into(),
            );
            1_000_000
        });
        let mut reader = Reader {
            recording: &mut recording,
            frames: &frames,
            thread,
            unit,
            event_name: if event_name == "none" { "" } else { event_name },
        };
        if profile.events.is_empty() {
            reader.sampled(profile)?
        } else {
            reader.evented(profile)?
        }
    }
    Ok(recording)
}

fn nanos_in(unit: &str) -> Option<u64> {
    ["nanoseconds", "microseconds", "milliseconds", "seconds"]
        .iter()
        .position(|name| *name == unit)
        .map(|index| 1000_u64.pow(index as u32))
}

struct Reader<'a> {
    recording: &'a mut Recording,
    frames: &'a [FrameId],
    thread: u32,
    unit: u64,
    event_name: &'a str,
}

impl Reader<'_> {
    fn frame(&self, index: u32) -> Converted<FrameId> {
        Ok(*self
            .frames
            .get(index as usize)
            .ok_or_else(|| format!("it refers to frame {index} of {}", self.frames.len()))?)
    }

    /// An empty stack is idle time.
    fn push(&mut self, at: f64, value: f64, stack: u32, measure: Measure) -> Converted<()> {
        let idle = (stack == ROOT).then(|| self.recording.frames.intern("(idle)", FrameKind::Idle));
        let stack = idle.map_or(stack, |idle| self.recording.stacks.child(ROOT, idle));
        let event = self.recording.event(self.event_name, measure);
        let time = ((at * self.unit as f64).round() as i64)
            .saturating_add(1 << 50)
            .max(0) as u64;
        Ok(self.recording.push(
            event,
            Sample {
                time,
                value,
                stack,
                thread: self.thread,
            },
        )?)
    }

    /// Samples have weights, not times: each starts where the last ends.
    fn sampled(&mut self, profile: &Profile) -> Converted<()> {
        if profile.weights.len() < profile.samples.len() {
            self.recording.warn(format!(
                "skipped {} samples that have no weight",
                profile.samples.len() - profile.weights.len()
            ));
        }
        let (total, length) = (
            profile.weights.iter().sum::<f64>(),
            profile.end_value.unwrap_or(f64::MAX) - profile.start_value,
        );
        // Weights that sum past the end are amounts from several CPUs, not a timeline.
        let (squeeze, measure) = if length > 0.0 && total > length * 1.001 {
            (length / total, Measure::Amount)
        } else {
            (1.0, Measure::Span(self.unit))
        };
        let mut elapsed = 0.0;
        for (stack, &weight) in profile.samples.iter().zip(&profile.weights) {
            let frames = stack
                .iter()
                .map(|&(Index::Bare(index) | Index::Wrapped([index]))| self.frame(index))
                .collect::<Converted<Vec<FrameId>>>()?;
            let stack = self.recording.stack(&frames)?;
            self.push(
                profile.start_value + elapsed * squeeze,
                weight,
                stack,
                measure,
            )?;
            elapsed += weight;
        }
        let event = self.recording.event(self.event_name, measure);
        if measure == Measure::Amount {
            self.recording.events[event].measure = measure;
        }
        Ok(())
    }

    /// Each event starts a sample that lasts until the next.
    fn evented(&mut self, profile: &Profile) -> Converted<()> {
        self.recording.is_traced = true;
        let mut open: Vec<(u32, u32)> = Vec::new();
        let top = |open: &[(u32, u32)]| open.last().map_or(ROOT, |call| call.1);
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
            match event.kind {
                _ if until < event.at => return Err(problem("is later than the next").into()),
                'O' => open.push((
                    event.frame,
                    self.recording
                        .callee(top(&open), open.len(), self.frame(event.frame)?)?,
                )),
                'C' if open.pop().is_some_and(|call| call.0 == event.frame) => {}
                _ => {
                    return Err(problem("closes a frame that is not the innermost open one").into());
                }
            }
            self.push(
                event.at,
                until - event.at,
                top(&open),
                Measure::Span(self.unit),
            )?;
        }
        Ok(())
    }
}
