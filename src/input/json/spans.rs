//! Calls as trace events: `X`, or `B` and `E`. Each stretch in which a call is the innermost is a sample.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Converted, Number};
use crate::common::named::Named;
use crate::input::InputFormat;
use crate::recording::{
    FrameId, FrameKind, Measure, NANOS_A_MICRO, ROOT, Recording, Sample, StackId,
};

/// Times can be negative, so they are counted from well after zero.
const TIME_OFFSET: i64 = 1 << 50;
/// A call that starts this many nanoseconds before another ends, and outlasts it, follows it.
const ROUNDING: i64 = 1000;
/// Where a Python thread waits for others. py-spy lets a stack stand until it changes.
const PYTHON_WAITS: [(&str, &str); 5] = [
    ("threading.py", "wait"),
    ("threading.py", "join"),
    ("threading.py", "_wait_for_tstate_lock"),
    ("selectors.py", "select"),
    ("thread.py", "_worker"),
];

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

impl Event<'_> {
    fn arguments(&self) -> Arguments {
        let parsed = self
            .args
            .and_then(|raw| serde_json::from_str(raw.get()).ok());
        parsed.unwrap_or_default()
    }

    fn frame(&self, recording: &mut Recording) -> (FrameId, bool) {
        if self.cat != "py-spy" {
            return (
                recording.frames.intern(&self.name, FrameKind::Native),
                false,
            );
        }
        let Arguments { filename, line, .. } = self.arguments();
        let line = line.index().unwrap_or(0);
        let method = self.name.rsplit('.').next().unwrap_or_default();
        let file = filename.rsplit(['/', '\\']).next().unwrap_or_default();
        let name = format!("{} ({filename}:{line})", self.name);
        (
            recording.frames.intern(&name, FrameKind::Jit),
            PYTHON_WAITS.contains(&(file, method)),
        )
    }
}

fn nanos(micros: Option<Number>) -> Option<i64> {
    Some((micros?.0? * NANOS_A_MICRO as f64).round() as i64)
}

struct Call {
    start: i64,
    /// Of a `B`, this is not known until all events are.
    end: i64,
    /// How many calls the file has on this thread before it.
    index: i32,
    frame: FrameId,
    is_waiting: bool,
    /// It was one `X` event, which tracers write when a call ends: after its callees.
    is_complete: bool,
}

#[derive(Default)]
struct Thread {
    name: String,
    calls: Vec<Call>,
    ends: Vec<(i64, usize)>,
}

impl Thread {
    /// Gives each `B` its `E`. Those that have none last until `end`.
    fn close_calls(&mut self, end: i64) {
        let opens = self
            .calls
            .iter()
            .enumerate()
            .filter(|(_, call)| !call.is_complete);
        // An end is placed by how many calls the file had begun before it.
        let mut marks: Vec<(i64, usize, bool)> = opens
            .map(|(index, call)| (call.start, index, true))
            .collect();
        marks.extend(self.ends.iter().map(|&(time, begun)| (time, begun, false)));
        marks.sort_unstable();
        let mut open = Vec::new();
        for (time, index, is_begin) in marks {
            if is_begin {
                open.push(index);
            } else if let Some(index) = open.pop() {
                self.calls[index].end = time;
            }
        }
        for index in open {
            self.calls[index].end = end;
        }
    }

    /// Callers come before their callees.
    fn sorted(mut self) -> Vec<Call> {
        self.calls.sort_unstable_by_key(|call| {
            let order = call.index * if call.is_complete { -1 } else { 1 };
            (call.start, std::cmp::Reverse(call.end), order)
        });
        self.calls
    }
}

struct Open {
    end: i64,
    stack: StackId,
    is_waiting: bool,
    has_sample: bool,
}

/// Walks through one thread's time.
struct Walker<'a> {
    recording: &'a mut Recording,
    event: usize,
    thread: u32,
    now: i64,
    open: Vec<Open>,
}

impl Walker<'_> {
    /// Gives the time until then to the innermost call, whose first sample counts as the call.
    fn spend_until(&mut self, then: i64) -> Converted<()> {
        let start = self.now;
        self.now = then.max(start);
        let Some(call) = self
            .open
            .last_mut()
            .filter(|call| then > start || !call.has_sample)
        else {
            return Ok(());
        };
        let sample = Sample {
            time: start.saturating_add(TIME_OFFSET).max(0) as u64,
            value: self.now.abs_diff(start) as f64 / NANOS_A_MICRO as f64,
            stack: if call.is_waiting {
                self.recording.idle_in(call.stack)
            } else {
                call.stack
            },
            thread: self.thread,
        };
        if std::mem::replace(&mut call.has_sample, true) {
            self.recording.events[self.event].mark_resumed(&sample);
        }
        Ok(self.recording.push(self.event, sample)?)
    }

    fn close_while(&mut self, is_over: impl Fn(i64) -> bool) -> Converted<()> {
        while let Some(end) = self
            .open
            .last()
            .map(|call| call.end)
            .filter(|&end| is_over(end))
        {
            self.spend_until(end)?;
            self.open.pop();
        }
        Ok(())
    }

    fn enter(&mut self, call: &Call) -> Converted<()> {
        let end = call.end.max(call.start);
        self.close_while(|over| {
            over <= call.start || (over < end && over.saturating_sub(call.start) < ROUNDING)
        })?;
        self.spend_until(call.start)?;
        let caller = self.open.last();
        let stack = caller.map_or(ROOT, |caller| caller.stack);
        self.open.push(Open {
            end: caller.map_or(end, |caller| caller.end.min(end)),
            stack: self.recording.callee(stack, self.open.len(), call.frame)?,
            is_waiting: call.is_waiting,
            has_sample: false,
        });
        Ok(())
    }
}

#[derive(Default)]
pub struct Spans {
    recording: Recording,
    /// By process and thread id.
    threads: BTreeMap<[String; 2], Thread>,
    /// When the last call ends.
    last: Option<i64>,
}

impl Spans {
    pub fn add(&mut self, events: &[&RawValue]) {
        for raw in events {
            if let Ok(event) = serde_json::from_str(raw.get()) {
                self.add_event(&event);
            }
        }
    }

    fn add_event(&mut self, event: &Event<'_>) {
        let key = [event.pid, event.tid].map(|id| id.map_or("", RawValue::get).to_owned());
        let thread = self.threads.entry(key).or_default();
        match (&*event.ph, nanos(event.ts)) {
            ("M", _) if event.name == "thread_name" => thread.name = event.arguments().name,
            ("E", Some(time)) => {
                self.last = self.last.max(Some(time));
                thread.ends.push((time, thread.calls.len()));
            }
            (phase @ ("B" | "X"), Some(start)) => {
                let end = start.saturating_add(nanos(event.dur).unwrap_or(0));
                self.last = self.last.max(Some(end));
                let (frame, is_waiting) = event.frame(&mut self.recording);
                thread.calls.push(Call {
                    start,
                    end,
                    index: thread.calls.len() as i32,
                    frame,
                    is_waiting,
                    is_complete: phase == "X",
                });
            }
            _ => {}
        }
    }

    pub fn finish(self) -> Converted {
        let Self {
            mut recording,
            threads,
            last,
        } = self;
        recording.format = InputFormat::TraceEvent.name();
        recording.is_traced = true;
        if threads.values().any(|thread| thread.name.starts_with("Cr")) || last.is_none() {
            let warning =
                "the trace has no CPU profile; turn JavaScript samples on in the Performance panel";
            recording.warn(warning.into());
        }
        let event = recording.event("time", Measure::Span(NANOS_A_MICRO));
        let has_several = threads.len() > 1;
        for (mut thread, id) in threads.into_values().zip(1..) {
            thread.close_calls(last.unwrap_or(i64::MIN));
            // clang sums each kind of work up in one call, on a thread that it makes up.
            if let [only] = &mut thread.calls[..]
                && has_several
                && recording.frames.name(only.frame).starts_with("Total ")
            {
                (only.end, only.is_waiting) = (only.start, true);
            }
            let mut walker = Walker {
                thread: recording.thread(&thread.name, id),
                recording: &mut recording,
                event,
                now: i64::MIN,
                open: Vec::new(),
            };
            for call in &thread.sorted() {
                walker.enter(call)?;
            }
            walker.close_while(|_| true)?;
        }
        Ok(recording)
    }
}
