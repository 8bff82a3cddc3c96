//! Chrome's performance traces, which carry V8 profiles in pieces.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::cpuprofile::Profile;
use super::{Converted, Document, has_key};
use crate::error::Result;
use crate::input::Context;
use crate::input::source::Source;
use crate::recording::Recording;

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

pub fn detect(head: &[u8]) -> bool {
    has_key(head, "traceEvents")
        || (has_key(head, "ph") && has_key(head, "pid") && has_key(head, "ts"))
}

pub fn read(source: &mut Source<'_>, _: &mut Context<'_>) -> Result<Recording> {
    let document = Document::read(source, |first| if first == b'[' { 1 } else { 2 })?;
    if document.text.trim_start().starts_with('[') {
        document.convert(source, convert)
    } else {
        document.convert(source, |trace: Trace<'_>| convert(trace.trace_events))
    }
}

fn convert(events: Vec<&RawValue>) -> Converted {
    let is_wanted = |text: &&str| text.contains("Profile") || text.contains("thread_name");
    let mut events: Vec<Event<'_>> = events
        .iter()
        .map(|raw| raw.get())
        .filter(is_wanted)
        .filter_map(|text| serde_json::from_str(text).ok())
        .collect();
    // Deltas only add up in the order of time, which is not always that of the file.
    events.sort_by(|a, b| a.ts.unwrap_or(0.0).total_cmp(&b.ts.unwrap_or(0.0)));
    let mut thread_names = BTreeMap::new();
    // By process and id: chunks come from the sampler's thread, not from the one that was sampled.
    let mut profiles: BTreeMap<(&str, &str), (&str, Profile)> = BTreeMap::new();
    for event in &events {
        let [pid, tid, id] =
            [event.pid, event.tid, event.id].map(|field| field.map_or("", RawValue::get));
        let arguments = || {
            event.args.map_or(Ok(Arguments::default()), |raw| {
                serde_json::from_str::<Arguments>(raw.get())
            })
        };
        match event.name.as_ref() {
            "thread_name" => drop(thread_names.insert((pid, tid), arguments()?.name)),
            "CpuProfile" => profiles.extend(
                arguments()?
                    .data
                    .map(|data| ((pid, tid), (tid, data.cpu_profile))),
            ),
            "Profile" => {
                let start = arguments()
                    .ok()
                    .and_then(|arguments| arguments.data?.start_time);
                let (thread, profile) = profiles.entry((pid, id)).or_default();
                (*thread, profile.start_time) = (tid, start.or(event.ts).unwrap_or(0.0));
            }
            "ProfileChunk" => {
                let Data {
                    cpu_profile: mut chunk,
                    mut time_deltas,
                    ..
                } = arguments()?.data.unwrap_or_default();
                let (_, profile) = profiles.entry((pid, id)).or_default();
                if time_deltas.len() != chunk.samples.len() {
                    return Err("a ProfileChunk has not as many timeDeltas as samples".into());
                }
                profile.nodes.append(&mut chunk.nodes);
                profile.samples.append(&mut chunk.samples);
                profile.time_deltas.append(&mut time_deltas);
            }
            _ => {}
        }
    }
    let mut recording = Recording::new();
    if profiles.is_empty() {
        recording.warn(
            "the trace has no CPU profile; turn JavaScript samples on in the Performance panel"
                .into(),
        );
    }
    for (((pid, _), (tid, profile)), index) in profiles.into_iter().zip(0..) {
        let thread = recording.thread(
            thread_names.get(&(pid, tid)).map_or("", String::as_str),
            index,
        );
        profile.add_to(&mut recording, thread)?;
    }
    Ok(recording)
}
