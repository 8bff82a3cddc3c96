//! Chrome's performance traces, which carry V8 profiles in pieces. Any other trace is read as calls.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::cpuprofile::Profile;
use super::{Converted, Document, spans};
use crate::error::Result;
use crate::input::source::Source;
use crate::input::{Context, InputFormat};
use crate::options::named::Named;
use crate::recording::Recording;

// How deep the array of events is, alone and as a member of an object.
const BARE_EVENTS_DEPTH: usize = 1;
const WRAPPED_EVENTS_DEPTH: usize = 2;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Trace<'a> {
    #[serde(borrow)]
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
    let document = Document::read(source, |opening| match opening.is_array {
        true => BARE_EVENTS_DEPTH,
        false => WRAPPED_EVENTS_DEPTH,
    })?;
    if document.text.trim_start().starts_with('[') {
        document.convert(source, convert)
    } else {
        document.convert(source, |trace: Trace<'_>| convert(trace.trace_events))
    }
}

fn convert(all: Vec<&RawValue>) -> Converted {
    let is_wanted = |text: &&str| text.contains("Profile") || text.contains("thread_name");
    let mut events: Vec<Event<'_>> = all
        .iter()
        .map(|raw| raw.get())
        .filter(is_wanted)
        .filter_map(|text| serde_json::from_str(text).ok())
        .collect();
    // Deltas only add up in the order of time, which is not always that of the file.
    events.sort_by(|a, b| a.ts.unwrap_or(0.0).total_cmp(&b.ts.unwrap_or(0.0)));
    let mut gathered = Gathered::default();
    for event in &events {
        gathered.add(event)?;
    }
    if gathered.profiles.is_empty() {
        return spans::convert(&all);
    }
    gathered.into_recording()
}

/// The id of a thread or a profile, which is unique only in its process.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key<'a> {
    pid: &'a str,
    id: &'a str,
}

#[derive(Default)]
struct ThreadProfile<'a> {
    tid: &'a str,
    profile: Profile,
}

#[derive(Default)]
struct Gathered<'a> {
    thread_names: BTreeMap<Key<'a>, String>,
    /// By the profile's id: chunks come from the sampler's thread, not from the one that was sampled.
    profiles: BTreeMap<Key<'a>, ThreadProfile<'a>>,
}

impl<'a> Gathered<'a> {
    fn add(&mut self, event: &Event<'a>) -> Converted<()> {
        let pid = event.pid.map_or("", RawValue::get);
        let tid = event.tid.map_or("", RawValue::get);
        let id = event.id.map_or("", RawValue::get);
        let thread_key = Key { pid, id: tid };
        let profile_key = Key { pid, id };
        match event.name.as_ref() {
            "thread_name" => {
                let name = event.arguments()?.name;
                self.thread_names.insert(thread_key, name);
            }
            "CpuProfile" => {
                if let Some(data) = event.arguments()?.data {
                    let profile = data.cpu_profile;
                    self.profiles
                        .insert(thread_key, ThreadProfile { tid, profile });
                }
            }
            "Profile" => {
                let arguments = event.arguments().unwrap_or_default();
                let start = arguments.data.and_then(|data| data.start_time);
                let entry = self.profiles.entry(profile_key).or_default();
                entry.tid = tid;
                entry.profile.start_time = start.or(event.ts).unwrap_or(0.0);
            }
            "ProfileChunk" => {
                let chunk = event.arguments()?.data.unwrap_or_default();
                if chunk.time_deltas.len() != chunk.cpu_profile.samples.len() {
                    return Err("a ProfileChunk has not as many timeDeltas as samples".into());
                }
                let profile = &mut self.profiles.entry(profile_key).or_default().profile;
                profile.nodes.extend(chunk.cpu_profile.nodes);
                profile.samples.extend(chunk.cpu_profile.samples);
                profile.time_deltas.extend(chunk.time_deltas);
            }
            _ => {}
        }
        Ok(())
    }

    fn into_recording(self) -> Converted {
        let mut recording = Recording::new();
        recording.format = InputFormat::ChromeTrace.name();
        for ((key, entry), index) in self.profiles.into_iter().zip(0..) {
            let thread_key = Key {
                pid: key.pid,
                id: entry.tid,
            };
            let name = self.thread_names.get(&thread_key);
            let thread = recording.thread(name.map_or("", String::as_str), index);
            entry.profile.add_to(&mut recording, thread)?;
        }
        Ok(recording)
    }
}
