//! pyinstrument's session: whole stacks in the order of time, each with the seconds since the one before.

use serde::Deserialize;

use super::Converted;
use super::document::{self, Document, Gatherer};
use crate::error::Result;
use crate::input::Context;
use crate::input::source::Source;
use crate::recording::names::python_built_in;
use crate::recording::{
    Evidence, FrameId, FrameKind, Meaning, MeasureName, NANOS, NANOS_A_MICRO, Recording, Sample,
    Time,
};

/// The session, and in it the array of records.
const WHOLE_BELOW: usize = 2;
/// The frames up to this file's are those of pyinstrument's own command.
const LAUNCHER: &str = "pyinstrument/__main__.py";
const USUAL_INTERVAL: f64 = 0.001;
const MICROS: f64 = NANOS / NANOS_A_MICRO as f64;

#[derive(Deserialize)]
struct Session {
    /// In seconds. Older versions do not say.
    min_interval: Option<f64>,
    #[serde(default)]
    frame_records: Vec<(Vec<String>, f64)>,
}

/// `function`, `file` and `line` between zeros, and then attributes, each after a one.
struct Frame<'a> {
    function: &'a str,
    file: String,
    /// The line that ran, or else the function's first.
    line: &'a str,
    class: Option<&'a str>,
}

impl<'a> Frame<'a> {
    fn parse(text: &'a str) -> Self {
        let mut fields = text.split(['\0', '\u{1}']);
        let [function, file, first_line] = [(); 3].map(|()| fields.next().unwrap_or_default());
        let attribute = |mark: char| fields.clone().find_map(|field| field.strip_prefix(mark));
        Self {
            function,
            file: file.replace('\\', "/"),
            line: attribute('l').unwrap_or(first_line),
            class: attribute('c'),
        }
    }

    fn name(&self) -> String {
        let Self {
            function,
            file,
            line,
            class,
        } = self;
        match (file.as_str(), class) {
            // A coroutine's `[await]` has no file.
            ("" | "<built-in>", _) => python_built_in(function.trim_matches(['[', ']'])),
            (_, Some(class)) => format!("{class}.{function} ({file}:{line})"),
            (_, None) => format!("{function} ({file}:{line})"),
        }
    }
}

pub fn read(source: &mut Source<'_>, _: &mut Context<'_>) -> Result<Recording> {
    document::gather::<Records>(source, |_| WHOLE_BELOW)
}

#[derive(Default)]
struct Records {
    recording: Recording,
    seconds: f64,
    interval: Option<f64>,
}

impl Gatherer for Records {
    fn take(&mut self, piece: &Document) -> Converted<()> {
        let recording = &mut self.recording;
        let event = recording.event("time", || {
            Meaning::sampled(MeasureName::Wall, Some(NANOS_A_MICRO))
                .with_time(Time::Span(NANOS_A_MICRO))
        });
        let session: Session = piece.parse()?;
        self.interval = session
            .min_interval
            .filter(|&seconds| seconds > 0.0)
            .or(self.interval);
        // It samples only at a call or a return, so one record can stand for many intervals.
        let worth = self.interval.unwrap_or(USUAL_INTERVAL) * MICROS;
        recording.events[event].meaning.evidence = Evidence::Sampled { worth };
        for (stack, seconds) in session.frame_records {
            let frames: Vec<Frame<'_>> = stack.iter().map(|text| Frame::parse(text)).collect();
            let (threads, calls) = frames.split_at(
                frames
                    .iter()
                    .take_while(|frame| frame.file == "<thread>")
                    .count(),
            );
            let launched = calls
                .iter()
                .rposition(|frame| frame.file.ends_with(LAUNCHER));
            // The command runs the script through a line of its own, and `runpy`.
            let is_launching = |frame: &&Frame<'_>| {
                launched.is_some() && (frame.file == "<string>" || frame.file.contains("runpy"))
            };
            let calls = calls[launched.map_or(0, |index| index + 1)..]
                .iter()
                .skip_while(is_launching);
            let ids: Vec<FrameId> = calls
                .map(|frame| recording.frames.intern(&frame.name(), FrameKind::Jit))
                .collect();
            let sample = Sample {
                time: (self.seconds * NANOS) as u64,
                value: (seconds.max(0.0) * MICROS).round(),
                stack: recording.stack(&ids)?,
                thread: recording.thread(threads.first().map_or("", |thread| thread.function), 0),
            };
            recording.push(event, sample)?;
            self.seconds += seconds.max(0.0);
        }
        Ok(())
    }

    fn finish(mut self) -> Converted {
        self.recording.folds_values = true;
        Ok(self.recording)
    }
}
