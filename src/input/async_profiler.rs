//! async-profiler's text: a heading such as `--- 70000000 ns (70.00%), 7 samples` for each stack,
//! then its numbered frames, leaf first.

use super::folded::{split_kind, thread_id};
use super::snapshots::Snapshots;
use super::source::Source;
use super::text::{Skipped, decode, for_each_line, lines};
use super::{Context, meanings};
use crate::common::units;
use crate::error::Result;
use crate::recording::{Evidence, FrameKind, Meaning, Recording};

const TITLE: &str = "--- Execution profile ---";
const EXAMINED_LINES: usize = 60;
const SAMPLES: &str = "samples";
const BYTES: &str = "bytes";
const FOR_EVERY_STACK: &str =
    "to get every stack, run async-profiler with `-o collapsed` or `-o jfr`";

pub fn detect(head: &[u8]) -> bool {
    lines(head).take(EXAMINED_LINES).any(|line| {
        let line = decode(line.trim_ascii());
        line == TITLE || Trace::from_heading(&line).is_some()
    })
}

struct Trace {
    amount: u64,
    unit: String,
    samples: u64,
    leaf_first: Vec<String>,
}

impl Trace {
    fn from_heading(line: &str) -> Option<Self> {
        let (amount, rest) = line.strip_prefix("--- ")?.split_once(' ')?;
        let (unit, rest) = rest.split_once(" (")?;
        let (_share, rest) = rest.split_once("%), ")?;
        let (samples, _) = rest.split_once(" sample")?;
        Some(Self {
            amount: amount.parse().ok()?,
            unit: unit.to_owned(),
            samples: samples.parse().ok()?,
            leaf_first: Vec::new(),
        })
    }
}

/// The number and the name in `[ 2] java.lang.Thread.run`.
fn frame(line: &str) -> Option<(usize, &str)> {
    let (number, name) = line.strip_prefix('[')?.split_once(']')?;
    Some((number.trim().parse().ok()?, name.trim()))
}

#[derive(Default)]
struct Report {
    snapshots: Snapshots,
    trace: Option<Trace>,
    stated_samples: f64,
    listed_samples: f64,
    is_after_blank: bool,
    skipped: Skipped,
}

impl Report {
    fn take_line(&mut self, line: &str, number: u64) -> Result<()> {
        self.is_after_blank = line.is_empty();
        if line.is_empty() {
            return Ok(());
        }
        if let Some((index, name)) = frame(line) {
            match &mut self.trace {
                Some(trace) if index == trace.leaf_first.len() => {
                    trace.leaf_first.push(name.to_owned());
                }
                _ => self.skipped.add(number),
            }
            return Ok(());
        }
        // The other lines are the summary above the stacks, and the table of methods below them.
        self.close_trace()?;
        self.trace = Trace::from_heading(line);
        if line == TITLE {
            self.snapshots.begin();
        } else if let Some(total) = line.strip_prefix("Total samples") {
            let total = total.trim_start_matches([' ', '\t', ':']).parse::<u64>();
            self.stated_samples += total.unwrap_or(0) as f64;
        }
        Ok(())
    }

    fn close_trace(&mut self) -> Result<()> {
        let Some(trace) = self.trace.take() else {
            return Ok(());
        };
        let recording = &mut self.snapshots.recording;
        let mut owner = ("", 0);
        let mut frames = Vec::new();
        for name in trace.leaf_first.iter().rev() {
            let (name, kind) = match thread_id(name).filter(|_| frames.is_empty()) {
                Some(id) => {
                    owner = (name, id);
                    (name.as_str(), FrameKind::Thread)
                }
                None => split_kind(name),
            };
            frames.push(recording.frames.intern(name, kind));
        }
        let stack = recording.stack(&frames)?;
        let thread = recording.thread(owner.0, owner.1);
        let default = if trace.unit == BYTES { BYTES } else { SAMPLES };
        recording
            .default_event
            .get_or_insert_with(|| default.into());

        let samples = trace.samples as f64;
        self.listed_samples += samples;
        let snapshots = &mut self.snapshots;
        let counted = || Meaning::bare_counts().with_evidence(Evidence::COUNTED);
        let event = snapshots.recording.event(SAMPLES, counted);
        snapshots.add(event, thread, stack, samples)?;
        if trace.unit == SAMPLES {
            return Ok(());
        }
        // The text does not say whether nanoseconds are of CPU time, wall time or waiting for locks.
        let worth = (trace.amount as f64 / samples).max(1.0);
        let meaning = || meanings::of_unit(&trace.unit).with_evidence(Evidence::Sampled { worth });
        let event = snapshots.recording.event(&trace.unit, meaning);
        snapshots.add(event, thread, stack, trace.amount as f64)
    }
}

pub fn read(source: &mut Source<'_>, _: &mut Context<'_>) -> Result<Recording> {
    let mut report = Report::default();
    for_each_line(source, |line, number, _| {
        report.take_line(decode(line).trim_start(), number)
    })?;
    // A blank line follows every stack, so without one the outer frames may be missing.
    let unfinished = report.trace.take_if(|_| !report.is_after_blank);
    report.close_trace()?;
    let mut recording = report.snapshots.recording;
    if unfinished.is_some() {
        recording.warn(source.cut_off_warning());
    } else if report.listed_samples == 0.0 && report.stated_samples > 0.0 {
        return Err(source.invalid(format!(
            "this report of async-profiler lists no stacks; {FOR_EVERY_STACK}"
        )));
    } else if report.listed_samples < report.stated_samples {
        recording.warn(format!(
            "{} lists the stacks of only {} of its {}; {FOR_EVERY_STACK}",
            source.name.display(),
            units::count(report.listed_samples),
            units::counted(report.stated_samples, "sample")
        ));
    }
    report.skipped.report(source, &mut recording);
    Ok(recording)
}
