//! Makes the kept file of py-spy's trace: without arguments and our own frames, and with each thread's true end.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::lives::LastSeen;

#[derive(Deserialize, Serialize)]
struct Event {
    args: Arguments,
    cat: String,
    name: String,
    ph: String,
    pid: u64,
    tid: u64,
    /// In microseconds.
    #[serde(default)]
    ts: u64,
}

#[derive(Deserialize, Serialize)]
struct Arguments {
    #[serde(default)]
    filename: String,
    #[serde(default)]
    line: Value,
    /// A thread's or a process's, in newer versions.
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
}

/// The frames in the directory `ours` are of the wait for py-spy.
pub fn write(
    raw: &[u8],
    ours: Option<&Path>,
    last_seen: &LastSeen,
    interval: Duration,
    mut out: impl Write,
) -> io::Result<()> {
    let mut events: Vec<Event> = serde_json::from_slice(raw)?;
    events.retain(|event| event.ph != "M" || event.name == "thread_name");
    for event in &mut events {
        event.name = without_arguments(&event.name).unwrap_or(std::mem::take(&mut event.name));
    }
    if let Some(ours) = ours {
        skip_wait(&mut events, ours);
    }
    end_threads(&mut events, last_seen, interval);
    let interval = json!({"cat": "py-spy", "name": "sampling_interval", "ph": "M", "dur": interval.as_micros()});
    write!(out, "[{interval}")?;
    for event in &events {
        write!(out, ",\n{}", serde_json::to_string(event)?)?;
    }
    writeln!(out, "]")?;
    out.flush()
}

/// `process 12:"python app.py"` for `process 12:"/usr/bin/python -u app.py --key K"`.
fn without_arguments(frame: &str) -> Option<String> {
    let (heading, command) = frame
        .split_once(":\"")
        .filter(|_| frame.starts_with("process "))?;
    let mut words = command.trim_end_matches('"').split(' ');
    let file_name = |word: &str| {
        word.rsplit(['/', '\\'])
            .next()
            .unwrap_or_default()
            .to_owned()
    };
    let program = file_name(words.next()?);
    // After `-c` or `-m`, or after the script, all is the program's own arguments.
    let script = words
        .find(|word| !word.starts_with('-') || ["-c", "-m"].contains(word))
        .filter(|word| word.ends_with(".py"));
    let script = script
        .map(|script| format!(" {}", file_name(script)))
        .unwrap_or_default();
    Some(format!("{heading}:\"{program}{script}\""))
}

/// Starts the trace where the wait ends, with the frames that are open then.
fn skip_wait(events: &mut Vec<Event>, ours: &Path) {
    let Some(last) = events
        .iter()
        .rfind(|event| Path::new(&event.args.filename).starts_with(ours))
    else {
        return;
    };
    let (thread, start) = (last.tid, last.ts);
    let mut kept: Vec<Event> = Vec::new();
    let mut open: Vec<Event> = Vec::new();
    for event in events.drain(..) {
        match &*event.ph {
            "B" if event.tid == thread && event.ts <= start => {
                open.push(Event { ts: start, ..event })
            }
            "E" if event.tid == thread && event.ts <= start => drop(open.pop()),
            _ => kept.push(event),
        }
    }
    *events = open;
    events.append(&mut kept);
}

/// py-spy closes an ended thread's frames only when it stops, or when a new thread has the same address.
fn end_threads(events: &mut [Event], last_seen: &LastSeen, interval: Duration) {
    // For each thread: the time of its latest frame, and the events since.
    let mut closing: BTreeMap<u64, (u64, Vec<usize>)> = BTreeMap::new();
    for index in 0..events.len() {
        let event = &events[index];
        let (latest, closed) = closing.entry(event.tid).or_default();
        let earlier = closed
            .last()
            .map(|&earlier| events[earlier].ts)
            .filter(|&earlier| earlier < event.ts);
        if event.ph == "B" || earlier.is_some() {
            *latest = earlier.filter(|_| event.ph != "B").unwrap_or(event.ts);
            closed.clear();
        }
        closed.extend((event.ph == "E").then_some(index));
        let id = event
            .name
            .strip_prefix("thread (")
            .and_then(|rest| rest.split_once(')')?.0.parse::<u32>().ok());
        if let Some(id) = id.filter(|_| event.ph == "E" && !last_seen.is_empty()) {
            let seen = last_seen.get(&id).copied().unwrap_or_default();
            let end = (seen.as_micros() as u64)
                .max(*latest + interval.as_micros() as u64)
                .min(event.ts);
            closed.drain(..).for_each(|closer| events[closer].ts = end);
        }
    }
}
