//! What perf's events measure.

use crate::recording::{Event, Evidence, Meaning, MeasureName, Rank, Time, Unit, bare_name};

/// perf's name for the time that threads were blocked.
pub const OFF_CPU: &str = "offcpu-time";
/// The kernel's clocks tick no faster than this, so a shorter period is not one of nanoseconds.
const SHORTEST_CLOCK_PERIOD: u64 = 10_000;
/// perf's off-CPU totals have dummy times from here on. Its text rounds them to microseconds.
const FIRST_MADE_UP_TIME: u64 = (u64::MAX << 32) - 1000;

/// `period` is that of the event's first sample, or 1 if the file has none.
pub fn meaning(name: &str, period: u64) -> Meaning {
    let cpu = |unit| Meaning::new(MeasureName::Cpu, unit);
    match bare_name(name) {
        OFF_CPU => Meaning::traced(MeasureName::Blocked, 1).with_time(Time::Instant),
        "cycles" | "cpu-cycles" => cpu(Unit::Ticks).with_rank(Rank::BestCpu),
        "cpu-clock" | "task-clock" if period >= SHORTEST_CLOCK_PERIOD => cpu(Unit::Nanos(1)),
        "cpu" | "cpu-clock" | "task-clock" | "ref-cycles" => cpu(Unit::Ticks),
        "instructions" => Meaning::things("instructions").with_rank(Rank::LikeTime),
        "" => Meaning::new(MeasureName::Count, Unit::Ticks),
        // perf's general events are plural nouns, such as `cache-misses`.
        noun if noun.ends_with('s') && noun.contains('-') && !noun.contains(':') => {
            Meaning::things(noun.replace('-', " "))
        }
        other => Meaning::things(format!("{other} events")),
    }
}

/// perf writes a long wait when it ends. This moves each to its start, and gives it its length.
/// The samples must be in the order of time.
pub fn place_waits(event: &mut Event) {
    let meaning = &mut event.meaning;
    let kind = (meaning.measure, meaning.evidence, meaning.time);
    if kind != (MeasureName::Blocked, Evidence::Exact, Time::Instant) {
        return;
    }
    if event
        .samples
        .last()
        .is_some_and(|last| last.time >= FIRST_MADE_UP_TIME)
    {
        meaning.time = Time::None;
        return;
    }
    meaning.time = Time::Span(1);
    for wait in &mut event.samples {
        wait.time = wait.time.saturating_sub(wait.value as u64);
    }
    event.samples.sort_by_key(|wait| wait.time);
}
