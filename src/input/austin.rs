//! Austin's text: `P7;T0:7;file.py:function:8 1010`, one line a sample, in the order of time.

use foldhash::HashSet;

use super::Context;
use super::source::Source;
use super::text::{Skipped, decode, for_each_line, is_digits, lines};
use crate::error::Result;
use crate::recording::{
    FrameKind, Meaning, MeasureName, NANOS_A_MICRO, Recording, Sample, Time, Unit,
};

const USUAL_INTERVAL_MICROS: u64 = 100;

struct Line<'a> {
    /// `P7;T0:7`
    thread: &'a str,
    frames: &'a str,
    /// Microseconds, or in the memory mode bytes.
    amount: i64,
    is_idle: bool,
}

fn parse(line: &str) -> Option<Line<'_>> {
    let (stack, metrics) = line.rsplit_once(' ')?;
    let mut parts = stack.splitn(3, ';');
    let (process, thread) = (parts.next()?, parts.next()?);
    let is_ours = is_digits(process.strip_prefix('P')?.as_bytes()) && thread.starts_with('T');
    // The full mode gives time, idleness and memory.
    let mut metrics = metrics.split(',');
    is_ours.then_some(Line {
        thread: &stack[..process.len() + 1 + thread.len()],
        frames: parts.next().unwrap_or_default(),
        amount: metrics.next()?.parse().ok()?,
        is_idle: metrics.next() == Some("1"),
    })
}

/// Without its header it could have been sorted or merged, and is read as folded stacks.
pub fn detect(head: &[u8]) -> bool {
    const EXAMINED_LINES: usize = 20;
    lines(head)
        .take(EXAMINED_LINES)
        .any(|line| line.starts_with(b"# austin:"))
}

/// Samples have no times. Austin visits each thread in turn, so time moves on when one comes again.
#[derive(Default)]
struct Clock {
    micros: u64,
    round: HashSet<u32>,
    longest: u64,
}

impl Clock {
    fn time_of(&mut self, thread: u32, micros: u64) -> u64 {
        if self.round.contains(&thread) {
            self.round.clear();
            self.micros = self
                .micros
                .saturating_add(std::mem::take(&mut self.longest));
        }
        self.round.insert(thread);
        self.longest = self.longest.max(micros);
        self.micros.saturating_mul(NANOS_A_MICRO)
    }
}

fn meaning(event: &str) -> Meaning {
    let measure = match event {
        "bytes" => return Meaning::new(MeasureName::Allocated, Unit::Bytes),
        "cpu" => MeasureName::Cpu,
        _ => MeasureName::Wall,
    };
    Meaning::sampled(measure, Some(NANOS_A_MICRO)).with_time(Time::Span(NANOS_A_MICRO))
}

pub fn read(source: &mut Source<'_>, _: &mut Context<'_>) -> Result<Recording> {
    let mut recording = Recording::new();
    recording.folds_values = true;
    let mut skipped = Skipped::default();
    let mut clock = Clock::default();
    let mut event_name = "time";
    let mut interval = USUAL_INTERVAL_MICROS;
    let mut frames = Vec::new();
    for_each_line(source, |line, number, _| {
        let line = decode(line);
        if let Some(setting) = line.strip_prefix("# ") {
            match setting.split_once(": ") {
                Some(("mode", "cpu" | "full")) => event_name = "cpu",
                Some(("mode", "memory")) => event_name = "bytes",
                Some(("interval", micros)) => interval = micros.parse().unwrap_or(interval),
                _ => {}
            }
            return Ok(());
        }
        let Some(line) = parse(&line) else {
            if !line.is_empty() {
                skipped.add(number);
            }
            return Ok(());
        };
        frames.clear();
        for name in line.frames.split(';').filter(|name| !name.is_empty()) {
            frames.push(recording.frames.intern(name, FrameKind::Jit));
        }
        let stack = recording.stack(&frames)?;
        let thread = recording.thread(&line.thread.replace(';', " "), 0);
        // Memory that is freed is no work.
        let amount = line.amount.max(0) as u64;
        let is_time = event_name != "bytes";
        let sample = Sample {
            time: clock.time_of(thread, if is_time { amount } else { interval }),
            value: amount as f64,
            stack: if line.is_idle {
                recording.idle_in(stack)
            } else {
                stack
            },
            thread,
        };
        let event = recording.event(event_name, || meaning(event_name));
        recording.push(event, sample)
    })?;
    skipped.report(source, &mut recording);
    Ok(recording)
}
