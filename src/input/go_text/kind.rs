//! The kinds of profile that Go writes as text, and what the numbers before a stack mean in each.

use crate::input::meanings;
use crate::input::text::is_digits;
use crate::recording::{Evidence, Meaning, NANOS, Shape};

/// Go states twice its sampling rate in a heap profile's header, as an old C++ profiler did.
const STATED_RATES: f64 = 2.0;

/// An event, named as in the same profile's protobuf, and a stack's value in it.
type Value<'a> = (&'a str, f64);

pub enum Kind {
    /// `rate` is the mean number of bytes allocated between two samples.
    Heap { rate: f64 },
    /// The block or the mutex profile. The clock's speed follows the header.
    Contention { cycles_a_second: Option<f64> },
    /// Goroutines, threads, or a profile of the program's own.
    Count { name: String },
}

/// The numbers of `3: 4096 [9: 12288]`. `None` if the text holds anything else.
pub fn numbers(text: &str) -> Option<Vec<f64>> {
    let words = text.split([' ', '\t', ':', '[', ']']);
    let number = |word: &str| is_digits(word.as_bytes()).then(|| word.parse().ok())?;
    words.filter(|word| !word.is_empty()).map(number).collect()
}

impl Kind {
    /// The kind, and the header's total of what `counted` gives for each stack, or else 0.
    pub fn from_header(line: &str) -> Option<(Self, f64)> {
        if matches!(line, "--- contention:" | "--- mutex:") {
            let cycles_a_second = None;
            return Some((Self::Contention { cycles_a_second }, 0.0));
        }
        let (name, rest) = line.split_once(" profile: ")?;
        if let Some(total) = rest.strip_prefix("total ") {
            let name = name.to_owned();
            return Some((Self::Count { name }, *numbers(total)?.first()?));
        }
        let (totals, stated_rate) = rest.split_once(" @ heap/")?;
        let rate = numbers(stated_rate)?.first()? / STATED_RATES;
        let kind = Self::Heap { rate };
        let total = kind.counted(&numbers(totals)?);
        Some((kind, total))
    }

    /// The number that the header adds up, and that no whole stack lacks.
    pub fn counted(&self, numbers: &[f64]) -> f64 {
        match (self, numbers) {
            (Self::Heap { .. }, &[_, _, allocated_objects, _]) => allocated_objects,
            (Self::Count { .. }, &[count]) => count,
            _ => 0.0,
        }
    }

    pub fn default_event(&self) -> &str {
        match self {
            Self::Heap { .. } => "inuse_space",
            Self::Contention { .. } => "delay",
            Self::Count { name } => name,
        }
    }

    pub fn meaning(&self, event: &str) -> Meaning {
        let heap_rate = match self {
            &Self::Heap { rate } => Some(rate),
            _ => None,
        };
        // A profile of the program's own counts the things that are open.
        let own = || {
            Meaning::things(format!("{event} entries"))
                .in_totals(Evidence::Exact)
                .with_shape(Shape::Level)
        };
        meanings::of_go(event, heap_rate).unwrap_or_else(own)
    }

    /// `None` if the numbers are not those of this kind.
    pub fn values(&self, numbers: &[f64]) -> Option<Vec<Value<'_>>> {
        Some(match (self, numbers) {
            (&Self::Heap { rate }, &[live, live_bytes, all, all_bytes]) => {
                let (live, live_bytes) = unsampled(live, live_bytes, rate);
                let (all, all_bytes) = unsampled(all, all_bytes, rate);
                vec![
                    ("alloc_objects", all),
                    ("alloc_space", all_bytes),
                    ("inuse_objects", live),
                    ("inuse_space", live_bytes),
                ]
            }
            (&Self::Contention { cycles_a_second }, &[cycles, count]) => {
                let nanos = (cycles / (cycles_a_second? / NANOS)).trunc();
                vec![("contentions", count), ("delay", nanos)]
            }
            (Self::Count { name }, &[count]) => vec![(name, count)],
            _ => return None,
        })
    }
}

/// Estimates the true objects and bytes from the sampled ones, as Go does for its protobuf.
/// Sampling is a Poisson process over bytes, so a small object is less likely to be seen.
fn unsampled(objects: f64, bytes: f64, rate: f64) -> (f64, f64) {
    if rate <= 1.0 || objects == 0.0 || bytes == 0.0 {
        return (objects, bytes);
    }
    let chance_of_being_seen = 1.0 - (-bytes / objects / rate).exp();
    let scale = 1.0 / chance_of_being_seen;
    ((objects * scale).trunc(), (bytes * scale).trunc())
}
