//! Chrome's performance traces, which carry V8 profiles in pieces. Any other trace is read as
//! Hermes's samples if it has them, and else as spans.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::document::{self, Gatherer};
use super::hermes::{Sampled, StackFrame, StackSample};
use super::spans::Spans;
use super::v8::{Builder, Profile};
use super::{Converted, Document, Number};
use crate::common::named::Named;
use crate::error::Result;
use crate::input::source::Source;
use crate::input::{Context, InputFormat};
use crate::recording::Recording;

// How deep the array of events is, alone and as a member of an object.
const BARE_EVENTS_DEPTH: usize = 1;
const WRAPPED_EVENTS_DEPTH: usize = 2;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Trace<'a> {
    #[serde(default, borrow)]
    trace_events: Vec<&'a RawValue>,
    samples: Option<Vec<StackSample>>,
    stack_frames: Option<BTreeMap<String, StackFrame>>,
    metadata: Option<&'a RawValue>,
}

/// What DevTools adds to a trace.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata<'a> {
    #[serde(borrow)]
    source_maps: Vec<ScriptMap<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ScriptMap<'a> {
    #[serde(default)]
    url: String,
    #[serde(borrow)]
    source_map: &'a RawValue,
}

/// Other events have fields of these names with other types, so they stay unparsed until they are needed.
#[derive(Deserialize)]
struct Event<'a> {
    #[serde(default, borrow)]
    name: Cow<'a, str>,
    pid: Option<&'a RawValue>,
    tid: Option<&'a RawValue>,
    id: Option<&'a RawValue>,
    #[serde(default)]
    ts: Number,
    args: Option<&'a RawValue>,
}

impl Event<'_> {
    fn arguments(&self) -> serde_json::Result<Arguments> {
        match self.args {
            Some(raw) => serde_json::from_str(raw.get()),
            None => Ok(Arguments::default()),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments {
    name: String,
    data: Option<Data>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Data {
    start_time: Option<f64>,
    cpu_profile: Profile,
    time_deltas: Vec<f64>,
}

pub fn read(source: &mut Source<'_>, _: &mut Context<'_>) -> Result<Recording> {
    document::gather::<Gathered>(source, |opening| match opening.is_array {
        true => BARE_EVENTS_DEPTH,
        false => WRAPPED_EVENTS_DEPTH,
    })
}

/// The id of a thread or a profile, which is unique only in its process.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    pid: String,
    id: String,
}

#[derive(Default)]
struct ThreadProfile {
    tid: String,
    builder: Builder,
}

#[derive(Default)]
struct Gathered {
    recording: Recording,
    thread_names: BTreeMap<Key, String>,
    /// By the profile's id: chunks come from the sampler's thread, not from the one that was sampled.
    profiles: BTreeMap<Key, ThreadProfile>,
    /// Only for as long as there is no profile.
    spans: Spans,
    sampled: Sampled,
}

impl Gatherer for Gathered {
    fn take(&mut self, piece: &Document) -> Converted<()> {
        let events: Vec<&RawValue> = match piece.opening.is_array {
            true => piece.parse()?,
            false => {
                let trace: Trace<'_> = piece.parse()?;
                self.sampled
                    .samples
                    .extend(trace.samples.into_iter().flatten());
                self.sampled
                    .frames
                    .extend(trace.stack_frames.into_iter().flatten());
                let metadata = trace
                    .metadata
                    .and_then(|raw| serde_json::from_str::<Metadata<'_>>(raw.get()).ok());
                let maps = metadata.unwrap_or_default().source_maps.into_iter();
                self.recording
                    .source_maps
                    .extend(maps.map(|map| (map.url, map.source_map.get().to_owned())));
                trace.trace_events
            }
        };
        let is_wanted = |text: &&str| text.contains("Profile") || text.contains("thread_name");
        let wanted = events.iter().map(|raw| raw.get()).filter(is_wanted);
        for event in wanted.filter_map(|text| serde_json::from_str(text).ok()) {
            self.add(&event)?;
        }
        if self.profiles.is_empty() {
            self.spans.add(&events)?;
        } else {
            self.spans = Spans::default();
        }
        Ok(())
    }

    fn finish(self) -> Converted {
        if self.profiles.is_empty()
            && !self.sampled.frames.is_empty()
            && !self.sampled.samples.is_empty()
        {
            let names = self.thread_names.into_iter();
            let mut recording = self
                .sampled
                .finish(&names.map(|(key, name)| (key.id, name)).collect())?;
            recording.format = InputFormat::TraceEvent.name();
            return Ok(recording);
        }
        if self.profiles.is_empty() {
            return self.spans.finish();
        }
        let mut recording = self.recording;
        recording.format = InputFormat::ChromeTrace.name();
        let mut of_thread: BTreeMap<Key, Vec<Builder>> = BTreeMap::new();
        for (key, ThreadProfile { tid, builder }) in self.profiles {
            of_thread
                .entry(Key { id: tid, ..key })
                .or_default()
                .push(builder);
        }
        for ((key, profiles), index) in of_thread.into_iter().zip(0..) {
            let name = self.thread_names.get(&key).map_or("", String::as_str);
            let thread = recording.thread(name, index);
            for profile in without_duplicates(profiles) {
                profile.finish(&mut recording, thread)?;
            }
        }
        Ok(recording)
    }
}

impl Gathered {
    fn add(&mut self, event: &Event<'_>) -> Converted<()> {
        let text = |raw: Option<&RawValue>| raw.map_or("", RawValue::get).to_owned();
        let key = |id: Option<&RawValue>| Key {
            pid: text(event.pid),
            id: text(id),
        };
        let frames = &mut self.recording.frames;
        match event.name.as_ref() {
            "thread_name" => {
                let name = event.arguments()?.name;
                self.thread_names.insert(key(event.tid), name);
            }
            "CpuProfile" => {
                if let Some(data) = event.arguments()?.data {
                    let mut builder = Builder::default();
                    builder.add(data.cpu_profile, frames);
                    let tid = text(event.tid);
                    self.profiles
                        .insert(key(event.tid), ThreadProfile { tid, builder });
                }
            }
            "Profile" => {
                let arguments = event.arguments().unwrap_or_default();
                let start = arguments.data.and_then(|data| data.start_time);
                let entry = self.profiles.entry(key(event.id)).or_default();
                entry.tid = text(event.tid);
                entry.builder.start_time = start.or(event.ts.0).unwrap_or(0.0);
            }
            "ProfileChunk" => {
                let data = event.arguments()?.data.unwrap_or_default();
                let mut chunk = data.cpu_profile;
                chunk.time_deltas = data.time_deltas;
                if chunk.time_deltas.len() != chunk.samples.len() {
                    return Err("a ProfileChunk has not as many timeDeltas as samples".into());
                }
                let builder = &mut self.profiles.entry(key(event.id)).or_default().builder;
                builder.add_chunk(event.ts.0.unwrap_or(0.0), chunk, frames);
            }
            _ => {}
        }
        Ok(())
    }
}

/// Chrome can run two profilers on one thread at once, which would count its time twice. Of profiles
/// that mostly overlap, this keeps the longest.
fn without_duplicates(profiles: Vec<Builder>) -> Vec<Builder> {
    let mut timed: Vec<_> = profiles
        .into_iter()
        .map(|one| (one.micros(), one))
        .collect();
    timed.sort_by(|(a, _), (b, _)| a.start.total_cmp(&b.start));
    let length = |micros: &Range<f64>| micros.end - micros.start;
    let mut kept: Vec<(Range<f64>, Builder)> = Vec::new();
    for (micros, profile) in timed {
        let is_duplicate = |other: &Range<f64>| {
            let shared = other.end.min(micros.end) - micros.start;
            shared > length(other).min(length(&micros)) / 2.0
        };
        match kept.last_mut().filter(|(other, _)| is_duplicate(other)) {
            Some(last) if length(&micros) > length(&last.0) => *last = (micros, profile),
            Some(_) => {}
            None => kept.push((micros, profile)),
        }
    }
    kept.into_iter().map(|(_, profile)| profile).collect()
}
