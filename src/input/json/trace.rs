//! Chrome's performance traces, which carry V8 profiles in pieces. Any other trace is read as calls.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::document::{self, Gatherer};
use super::spans::Spans;
use super::v8::{Builder, Profile};
use super::{Converted, Document};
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
}

/// Other events have fields of these names with other types, so they stay unparsed until they are needed.
#[derive(Deserialize)]
struct Event<'a> {
    #[serde(default, borrow)]
    name: Cow<'a, str>,
    pid: Option<&'a RawValue>,
    tid: Option<&'a RawValue>,
    id: Option<&'a RawValue>,
    ts: Option<f64>,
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
}

impl Gatherer for Gathered {
    fn take(&mut self, piece: &Document) -> Converted<()> {
        let events: Vec<&RawValue> = match piece.opening.is_array {
            true => piece.parse()?,
            false => piece.parse::<Trace<'_>>()?.trace_events,
        };
        let is_wanted = |text: &&str| text.contains("Profile") || text.contains("thread_name");
        let wanted = events.iter().map(|raw| raw.get()).filter(is_wanted);
        for event in wanted.filter_map(|text| serde_json::from_str(text).ok()) {
            self.add(&event)?;
        }
        if self.profiles.is_empty() {
            self.spans.add(&events);
        } else {
            self.spans = Spans::default();
        }
        Ok(())
    }

    fn finish(self) -> Converted {
        if self.profiles.is_empty() {
            return self.spans.finish();
        }
        let mut recording = self.recording;
        recording.format = InputFormat::ChromeTrace.name();
        for ((key, entry), index) in self.profiles.into_iter().zip(0..) {
            let name = self.thread_names.get(&Key {
                id: entry.tid,
                ..key
            });
            let thread = recording.thread(name.map_or("", String::as_str), index);
            entry.builder.finish(&mut recording, thread)?;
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
                entry.builder.start_time = start.or(event.ts).unwrap_or(0.0);
            }
            "ProfileChunk" => {
                let data = event.arguments()?.data.unwrap_or_default();
                let mut chunk = data.cpu_profile;
                chunk.time_deltas = data.time_deltas;
                if chunk.time_deltas.len() != chunk.samples.len() {
                    return Err("a ProfileChunk has not as many timeDeltas as samples".into());
                }
                let builder = &mut self.profiles.entry(key(event.id)).or_default().builder;
                builder.add_chunk(event.ts.unwrap_or(0.0), chunk, frames);
            }
            _ => {}
        }
        Ok(())
    }
}
