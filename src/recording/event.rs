//! An event (`cycles`, `alloc`): its samples, what they mean, and the names that `--event` takes.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::{Evidence, Meaning, Sample, Time, Unit};

/// The letters that perf allows after an event's name.
const MODIFIERS: &[u8] = b"ukhIGHpPSDWebR";
/// Name prefixes of CPU performance monitoring units. A hybrid CPU has one for each type of core.
const CORE_UNITS: [&str; 3] = ["cpu_", "armv", "apple_"];

#[derive(Clone, Debug)]
pub struct Event {
    pub name: String,
    pub meaning: Meaning,
    pub samples: Vec<Sample>,
    /// For waits: a copy of each whose thread is the one that held the lock, where the file says so.
    pub holders: Vec<Sample>,
    /// For a sample of survivors: the time of each garbage collection, and the bytes in use after it.
    pub heap: Vec<(u64, f64)>,
    /// The file had running totals, and the samples are the differences between neighbouring profiles.
    pub is_differenced: bool,
    /// What a user who chooses this event should know.
    pub warning: Option<String>,
    /// Why the stacks cannot say where the cost goes, as a headline.
    pub no_answer: Option<&'static str>,
    /// Spans that resume a traced call after a callee, by time and length. `count` skips them.
    pub(super) resumed: HashSet<(u64, u64)>,
}

fn key_of(span: &Sample) -> (u64, u64) {
    (span.time, span.value.to_bits())
}

impl Event {
    pub fn new(name: String, meaning: Meaning) -> Self {
        Self {
            name,
            meaning,
            samples: Vec::new(),
            holders: Vec::new(),
            heap: Vec::new(),
            is_differenced: false,
            warning: None,
            no_answer: None,
            resumed: HashSet::default(),
        }
    }

    /// What a report gives as `samples`: the samples or things that a profile of totals counted,
    /// and else the file's rows or calls.
    pub fn count(&self, samples: &[Sample]) -> f64 {
        let sum = || samples.iter().fold(0.0, |sum, sample| sum + sample.value);
        match (self.meaning.time, &self.meaning.unit, self.meaning.evidence) {
            (Time::None | Time::Order, _, Evidence::COUNTED)
            | (Time::None, Unit::Samples | Unit::Things(_), _) => sum(),
            (Time::None, Unit::Nanos(_) | Unit::Unknown, Evidence::Sampled { worth }) => {
                (sum() / worth).round()
            }
            // A span of one stack stands for as many samples as fit in it.
            (Time::Span(_), _, Evidence::Sampled { worth }) if worth > 1.0 => {
                (sum() / worth).round()
            }
            _ if self.resumed.is_empty() => samples.len() as f64,
            _ => {
                let is_call = |span: &&Sample| !self.resumed.contains(&key_of(span));
                samples.iter().filter(is_call).count() as f64
            }
        }
    }

    pub fn mark_resumed(&mut self, span: &Sample) {
        self.resumed.insert(key_of(span));
    }

    /// `cycles` for `cycles:uppp` and `cpu_core/cycles/P`, `sched_switch` for `sched:sched_switch`.
    pub fn short_name(&self) -> &str {
        let name = bare_name(&self.name);
        name.rsplit(':').next().unwrap_or(name)
    }

    /// `cycles:P` for `cpu_core/cycles/P` and for `cpu_atom/cycles/P`.
    fn name_on_any_core(&self) -> Option<String> {
        Some(match on_core(&self.name)? {
            (event, "") => event.to_owned(),
            (event, modifiers) => format!("{event}:{modifiers}"),
        })
    }
}

/// `cycles` for `cycles:ppp` and `cpu_core/cycles/P`; a tracepoint keeps its group.
pub fn bare_name(name: &str) -> &str {
    let name = on_core(name).map_or(name, |(event, _)| event);
    let name = name.split(['/', ',']).next().unwrap_or(name);
    match name.rsplit_once(':') {
        Some((event, letters)) if letters.bytes().all(|b| MODIFIERS.contains(&b)) => event,
        _ => name,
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
            samples,
            ..Event::new(name, events[parts[0]].meaning.clone())
        };
        Self { whole, parts }
    }
}
