//! Trace events that are spans of time: `X`, `B` and `E`, or `b` and `e`.
//!
//! `track` pairs beginnings with ends, and `sweep` turns a thread's spans into samples. py-spy
//! writes the same events with another meaning, so `py_spy` reads those.

mod py_spy;
mod sweep;
mod track;

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use self::py_spy::Replay;
use self::track::{Span, Track, Unbalanced};
use super::{Converted, Number};
use crate::common::named::Named;
use crate::common::units;
use crate::input::InputFormat;
use crate::recording::{
    FrameId, FrameKind, Meaning, MeasureName, NANOS_A_MICRO, Recording, Sample, StackId,
};

/// Times can be negative, so they are counted from well after zero.
const TIME_OFFSET: i64 = 1 << 50;
/// Times are clamped to this many microseconds from zero, so that differences cannot overflow.
const FARTHEST_TIME: f64 = 3e15;
const CHROME_THREADS: [&str; 2] = ["CrBrowserMain", "CrRendererMain"];

#[derive(Deserialize)]
struct Event<'a> {
    #[serde(default, borrow)]
    ph: Cow<'a, str>,
    #[serde(default, borrow)]
    name: Cow<'a, str>,
    #[serde(default, borrow)]
    cat: Cow<'a, str>,
    /// py-spy's ids need all 64 bits, and others' are strings.
    pid: Option<&'a RawValue>,
    tid: Option<&'a RawValue>,
    id: Option<&'a RawValue>,
    id2: Option<&'a RawValue>,
    ts: Option<Number>,
    dur: Option<Number>,
    args: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments {
    name: String,
    filename: String,
    line: Number,
}

fn id_text(id: Option<&RawValue>) -> String {
    id.map_or("", RawValue::get).to_owned()
}

fn nanos(micros: Option<Number>) -> Option<i64> {
    // Nanoseconds since 1970 do not fit the digits of an `f64`, so the fraction is scaled apart.
    let micros = micros?.0?.clamp(-FARTHEST_TIME, FARTHEST_TIME);
    let fraction = (micros.fract() * NANOS_A_MICRO as f64).round();
    Some(micros as i64 * NANOS_A_MICRO as i64 + fraction as i64)
}

/// The sample for a stack that was current from `start` to `end`.
fn sample(start: i64, end: i64, stack: StackId, thread: u32) -> Sample {
    Sample {
        time: start.saturating_add(TIME_OFFSET).max(0) as u64,
        value: end.abs_diff(start) as f64 / NANOS_A_MICRO as f64,
        stack,
        thread,
    }
}

impl Event<'_> {
    fn arguments(&self) -> Arguments {
        let parsed = self
            .args
            .and_then(|raw| serde_json::from_str(raw.get()).ok());
        parsed.unwrap_or_default()
    }

    /// PyTorch wraps the whole trace in one span, which is not work.
    fn is_profilers_own(&self) -> bool {
        self.cat == "Trace" && self.name.starts_with("PyTorch Profiler")
    }

    fn frame(&self, recording: &mut Recording) -> FrameId {
        // PyTorch numbers its steps, which are all one function.
        let name = match self.name.split_once('#') {
            Some((name @ "ProfilerStep", _)) => name,
            _ => &self.name,
        };
        // viztracer's "function entry and exit" events are the only ones known to hold symbols.
        let kind = match self.cat.eq_ignore_ascii_case("fee") {
            true => FrameKind::Native,
            false => FrameKind::Label,
        };
        recording.frames.intern(name, kind)
    }
}

/// Names the track of a `b` or an `e` event, which can end on another thread than it began on.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct AsyncKey {
    pid: String,
    category: String,
    id: String,
}

struct AsyncTrack {
    /// The thread of its first event.
    tid: String,
    track: Track,
}

#[derive(Default)]
struct Thread {
    name: String,
    track: Track,
    /// The spans of each async track that began here, with the track's category.
    guests: Vec<(String, Vec<Span>)>,
}

#[derive(Default)]
pub struct Spans {
    recording: Recording,
    /// By process and thread id.
    threads: BTreeMap<[String; 2], Thread>,
    async_tracks: BTreeMap<AsyncKey, AsyncTrack>,
    py_spy: Replay,
    /// When the last span ends.
    last: i64,
}

impl Spans {
    pub fn add(&mut self, events: &[&RawValue]) -> Converted<()> {
        for raw in events {
            match serde_json::from_str::<Event<'_>>(raw.get()) {
                Ok(event) if event.cat == "py-spy" => {
                    self.py_spy.add(&event, &mut self.recording)?
                }
                Ok(event) if !event.is_profilers_own() => self.add_event(&event),
                _ => {}
            }
        }
        Ok(())
    }

    fn add_event(&mut self, event: &Event<'_>) {
        let thread_key = [event.pid, event.tid].map(id_text);
        let track = match &*event.ph {
            "M" if event.name == "thread_name" => {
                self.threads.entry(thread_key).or_default().name = event.arguments().name;
                return;
            }
            "X" | "B" | "E" => &mut self.threads.entry(thread_key).or_default().track,
            "b" | "e" => {
                let [pid, tid] = thread_key;
                let key = AsyncKey {
                    pid,
                    category: event.cat.to_string(),
                    id: id_text(event.id.or(event.id2)),
                };
                let track = Track::default();
                let entry = self.async_tracks.entry(key);
                &mut entry.or_insert(AsyncTrack { tid, track }).track
            }
            _ => return,
        };
        let Some(time) = nanos(event.ts) else {
            return;
        };
        let end = time + nanos(event.dur).unwrap_or(0).max(0);
        self.last = self.last.max(end);
        let frame = event.frame(&mut self.recording);
        match &*event.ph {
            "X" => track.add_whole(frame, time, end),
            "B" | "b" => track.begin(frame, time),
            _ => track.end(frame, time),
        }
    }

    pub fn finish(mut self) -> Converted {
        let mut recording = self.recording;
        recording.format = InputFormat::TraceEvent.name();
        recording.is_traced = true;
        let is_chrome = |thread: &Thread| CHROME_THREADS.contains(&thread.name.as_str());
        if self.threads.values().any(is_chrome) {
            let warning =
                "the trace has no CPU profile; turn JavaScript samples on in the Performance panel";
            recording.warn(warning.into());
        }
        let event = recording.event("time", || Meaning::traced(MeasureName::Wall, NANOS_A_MICRO));
        self.py_spy.finish(&mut recording, event)?;

        let mut unbalanced = Unbalanced::default();
        for (key, AsyncTrack { tid, track }) in self.async_tracks {
            let spans = track.into_spans(self.last, &mut unbalanced);
            let host = self.threads.entry([key.pid, tid]).or_default();
            host.guests.push((key.category, spans));
        }
        let has_several = self.threads.len() > 1;
        let mut overlaps = 0;
        for ([_, tid], mut thread) in self.threads {
            if thread.name.is_empty() && has_several {
                thread.name = format!("thread {}", tid.trim_matches('"'));
            }
            let own = thread.track.into_spans(self.last, &mut unbalanced);
            for (name, spans) in rows(thread.name, own, thread.guests) {
                let thread = recording.thread(&name, recording.threads.len() as i64 + 1);
                match &spans[..] {
                    [total] if has_several && is_clang_total(total, &recording) => {
                        let stack = recording.stack(&[total.frame])?;
                        let idle = recording.idle_in(stack);
                        recording.push(event, sample(total.start, total.start, idle, thread))?;
                    }
                    _ => sweep::add_samples(&spans, &mut recording, event, thread)?,
                }
                overlaps += sweep::count_overlaps(&spans);
            }
        }
        unbalanced.report(&mut recording);
        if overlaps > 0 {
            recording.warn(format!(
                "the trace has {} overlapping another without nesting; each keeps its length, \
                 and the shorter is drawn as a callee of the longer while both last",
                units::counted(overlaps as f64, "span")
            ));
        }
        Ok(recording)
    }
}

/// clang sums each kind of work up in one span, on a thread that it makes up.
fn is_clang_total(span: &Span, recording: &Recording) -> bool {
    recording.frames.name(span.frame).starts_with("Total ")
}

/// A thread's spans in order, as one or more named threads.
///
/// Async spans that nest among the thread's own, as clang's do, are part of its stacks. Otherwise
/// they ran at the same time as each other, so each track becomes a thread.
fn rows(
    name: String,
    mut own: Vec<Span>,
    mut guests: Vec<(String, Vec<Span>)>,
) -> Vec<(String, Vec<Span>)> {
    sweep::sort(&mut own);
    if guests.is_empty() {
        return vec![(name, own)];
    }
    let mut together = own.clone();
    together.extend(guests.iter().flat_map(|(_, spans)| spans));
    sweep::sort(&mut together);
    if sweep::count_overlaps(&together) <= sweep::count_overlaps(&own) {
        return vec![(name, together)];
    }
    guests.iter_mut().for_each(|(_, spans)| sweep::sort(spans));
    guests.insert(0, (name, own));
    guests
}
