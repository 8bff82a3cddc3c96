//! An event (`cycles`, `alloc`): its samples, what their values mean, and how its name is parsed.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::Sample;

/// perf's name for the time that threads were blocked.
pub const OFF_CPU: &str = "offcpu-time";

/// The letters that perf allows after an event's name.
const MODIFIERS: &[u8] = b"ukhIGHpPSDWebR";
/// Name prefixes of CPU performance monitoring units. A hybrid CPU has one for each type of core.
const CORE_UNITS: [&str; 3] = ["cpu_", "armv", "apple_"];
const CPU_TIME: [&str; 7] = [
    "cpu",
    "cpu-time",
    "cycles",
    "cpu-cycles",
    "cpu-clock",
    "task-clock",
    "ref-cycles",
];

/// What a sample's `value` means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Values {
    /// perf's period. Each sample counts once unless the user asks otherwise.
    #[default]
    Period,
    /// Bytes, time blocked or a multiplier. Samples are weighted by it by default.
    Amount,
    /// How many samples had this stack.
    Count,
    /// How long the stack was current, from `time` on, in a unit of this many nanoseconds.
    Span(u64),
}

#[derive(Clone, Debug, Default)]
pub struct Event {
    pub name: String,
    pub values: Values,
    pub samples: Vec<Sample>,
    /// The nanoseconds that a weight of one stands for, if the file's settings state them.
    pub interval: Option<u64>,
    /// For waits: a copy of each whose thread is the one that held the lock, where the file says so.
    pub holders: Vec<Sample>,
    /// For a sample of survivors: the time of each garbage collection, and the bytes in use after it.
    pub heap: Vec<(u64, f64)>,
    /// The file had running totals, and the samples are the differences between neighbouring profiles.
    pub is_differenced: bool,
    /// Spans that resume a traced call after a callee, by time and length. `count` skips them.
    pub(super) resumed: HashSet<(u64, u64)>,
}

fn key_of(span: &Sample) -> (u64, u64) {
    (span.time, span.value.to_bits())
}

impl Event {
    pub fn count(&self, samples: &[Sample]) -> f64 {
        if self.values == Values::Count {
            samples.iter().fold(0.0, |sum, sample| sum + sample.value)
        } else if self.resumed.is_empty() {
            samples.len() as f64
        } else {
            let is_call = |span: &&Sample| !self.resumed.contains(&key_of(span));
            samples.iter().filter(is_call).count() as f64
        }
    }

    /// Makes each sample a run of equal ones, `interval` nanoseconds apart. Its value says how many.
    pub fn make_runs(&mut self, interval: u64) {
        self.values = Values::Span(interval);
        self.interval = Some(interval);
    }

    /// Whether a sample's value is a number of samples, so that counting them means summing it.
    pub(super) fn has_counts(&self) -> bool {
        self.values == Values::Count || self.interval.map(Values::Span) == Some(self.values)
    }

    pub fn mark_resumed(&mut self, span: &Sample) {
        self.resumed.insert(key_of(span));
    }

    /// Whether this ends in perf's off-CPU totals, which have dummy timestamps near `u64::MAX`.
    pub(super) fn has_made_up_times(&self) -> bool {
        const FIRST_MADE_UP: u64 = u64::MAX << 32;
        const ROUNDING: u64 = 1000;
        self.samples
            .last()
            .is_some_and(|last| last.time >= FIRST_MADE_UP - ROUNDING)
            && self.name.starts_with(OFF_CPU)
    }

    /// perf writes a long wait when it ends. This moves each to its start, and gives it its length.
    pub fn make_off_cpu_spans(&mut self) {
        if self.name.starts_with(OFF_CPU) && !self.has_made_up_times() {
            self.values = Values::Span(1);
            for wait in &mut self.samples {
                wait.time = wait.time.saturating_sub(wait.value as u64);
            }
            self.samples.sort_by_key(|wait| wait.time);
        }
    }

    /// `cycles` for `cycles:ppp` and `cpu_core/cycles/P`; a tracepoint keeps its group.
    pub(super) fn bare_name(&self) -> &str {
        let name = on_core(&self.name).map_or(self.name.as_str(), |(event, _)| event);
        let name = name.split(['/', ',']).next().unwrap_or(name);
        match name.rsplit_once(':') {
            Some((event, letters)) if letters.bytes().all(|b| MODIFIERS.contains(&b)) => event,
            _ => name,
        }
    }

    /// `cycles` for `cycles:uppp` and `cpu_core/cycles/P`, `sched_switch` for `sched:sched_switch`.
    pub fn short_name(&self) -> &str {
        let name = self.bare_name();
        name.rsplit(':').next().unwrap_or(name)
    }

    /// Whether samples are known to be taken in step with time spent on a CPU.
    pub fn is_cpu_time(&self) -> bool {
        // pprof names its CPU event just `samples`.
        let are_cpu_samples = self.name.starts_with("sample") && self.interval.is_some();
        CPU_TIME.contains(&self.bare_name()) || are_cpu_samples
    }

    /// `cycles:P` for `cpu_core/cycles/P` and for `cpu_atom/cycles/P`.
    fn name_on_any_core(&self) -> Option<String> {
        Some(match on_core(&self.name)? {
            (event, "") => event.to_owned(),
            (event, modifiers) => format!("{event}:{modifiers}"),
        })
    }
}

/// Splits `cpu_core/cycles/P` into event and modifiers. `None` if the prefix is not a CPU's.
fn on_core(name: &str) -> Option<(&str, &str)> {
    let (unit, rest) = name.split_once('/')?;
    let is_core = unit == "cpu" || CORE_UNITS.iter().any(|start| unit.starts_with(start));
    is_core.then(|| rest.split_once('/').unwrap_or((rest, "")))
}

/// An event that perf recorded once for each type of core.
#[derive(Clone, Debug)]
pub(super) struct Hybrid {
    pub whole: Event,
    /// Indices into the recording's events.
    pub parts: Vec<usize>,
}

impl Hybrid {
    pub fn find_all(events: &[Event]) -> Vec<Self> {
        let mut groups: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (index, event) in events.iter().enumerate() {
            if let Some(name) = event.name_on_any_core() {
                groups.entry(name).or_default().push(index);
            }
        }
        groups
            .into_iter()
            .filter(|(_, parts)| parts.len() > 1)
            .map(|(name, parts)| Self::join(name, parts, events))
            .collect()
    }

    fn join(name: String, parts: Vec<usize>, events: &[Event]) -> Self {
        let samples = parts.iter().flat_map(|&part| &events[part].samples);
        let mut samples: Vec<Sample> = samples.copied().collect();
        samples.sort_by_key(|sample| sample.time);
        let whole = Event {
            name,
            values: events[parts[0]].values,
            samples,
            ..Event::default()
        };
        Self { whole, parts }
    }
}
