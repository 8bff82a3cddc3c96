//! What numbers mean, where several formats say it in the same words, or do not say it at all.

use crate::recording::{Event, Evidence, Meaning, MeasureName, Recording, Shape, Time, Unit};

/// A smaller common factor of counts can be chance, or a multiplier that means nothing.
const LEAST_PERIOD: u64 = 10_000;
/// No profiler takes this many samples, of one usual stack or in all. Such numbers are periods or times.
const MOST_SAMPLES_A_STACK: f64 = 1e5;
const MOST_SAMPLES: f64 = 1e9;
/// Live memory with fewer samples than this has nothing to say.
const FEWEST_LIVE_SAMPLES: f64 = 10.0;
/// Allocations say more, if they have this many times as many samples as that.
const AMPLY_MORE: f64 = 10.0;
/// The packages through which a Go program profiles itself.
const GO_PROFILERS: [&str; 3] = [
    "runtime/pprof.",
    "net/http/pprof.",
    "github.com/pkg/profile.",
];

/// The length of a unit of time, by any of its usual names.
pub fn nanos_in(unit: &str) -> Option<u64> {
    match unit {
        "nanoseconds" | "ns" => Some(1),
        "microseconds" | "us" | "µs" | "μs" => Some(1_000),
        "milliseconds" | "ms" => Some(1_000_000),
        "seconds" | "s" => Some(1_000_000_000),
        _ => None,
    }
}

/// Totals of which only the unit's name is known, as from `flamegraph.pl --countname`.
pub fn of_unit(unit: &str) -> Meaning {
    let meaning = match (unit, nanos_in(unit)) {
        ("" | "samples", _) => return Meaning::bare_counts(),
        ("bytes", _) => Meaning::new(MeasureName::Allocated, Unit::Bytes),
        (_, Some(nanos)) => Meaning::new(MeasureName::Wall, Unit::Nanos(nanos)),
        _ => Meaning::things(unit.to_owned()),
    };
    meaning.in_totals(Evidence::Unknown)
}

/// The values of Go's heap, block, mutex and goroutine profiles. `heap_rate` is the mean number of
/// bytes between two samples of the heap.
pub fn of_go(name: &str, heap_rate: Option<f64>) -> Option<Meaning> {
    let (of_bytes, of_objects) = match heap_rate {
        Some(..=1.0) => (Evidence::Exact, Evidence::Exact),
        Some(worth) => (Evidence::Sampled { worth }, Evidence::Unknown),
        None => (Evidence::Unknown, Evidence::Unknown),
    };
    let bytes = |measure| Meaning::new(measure, Unit::Bytes).in_totals(of_bytes);
    let objects = |noun: &'static str| Meaning::things(noun).in_totals(of_objects);
    let exact = |noun: &'static str| Meaning::things(noun).in_totals(Evidence::Exact);
    let delay = Meaning::traced(MeasureName::Blocked, 1).with_time(Time::None);
    let (meaning, shape) = match name {
        "alloc_space" => (bytes(MeasureName::Allocated), Shape::RunningTotal),
        "alloc_objects" => (objects("allocations"), Shape::RunningTotal),
        "inuse_space" => (bytes(MeasureName::Live), Shape::Level),
        "inuse_objects" => (objects("live objects"), Shape::Level),
        "delay" => (delay, Shape::RunningTotal),
        "contentions" => (exact("waits"), Shape::RunningTotal),
        "goroutine" | "goroutines" => (exact("goroutines"), Shape::Level),
        "threadcreate" => (exact("threads"), Shape::Level),
        _ => return None,
    };
    Some(meaning.with_shape(shape))
}

/// Decides from their sizes what the bare numbers of folded stacks are. Run once all files are read.
pub fn resolve_bare_counts(event: &mut Event) {
    let meaning = &mut event.meaning;
    if (&meaning.unit, meaning.evidence) != (&Unit::Samples, Evidence::Unknown) {
        return;
    }
    let mut counts = Vec::from_iter(event.samples.iter().map(|sample| sample.value));
    counts.retain(|&count| count > 0.0);
    counts.sort_by(f64::total_cmp);
    let Some(&usual) = counts.get(counts.len() / 2) else {
        return;
    };
    let factor = counts
        .iter()
        .map(|&count| count as u64)
        .fold(0, greatest_common_divisor);
    // Any number is a multiple of itself, so it takes two to show a period.
    let has_period = factor >= LEAST_PERIOD && counts.first() != counts.last();
    if has_period {
        meaning.unit = Unit::Unknown;
        meaning.evidence = Evidence::Sampled {
            worth: factor as f64,
        };
    } else if usual > MOST_SAMPLES_A_STACK || counts.iter().sum::<f64>() > MOST_SAMPLES {
        meaning.unit = Unit::Unknown;
    } else {
        meaning.evidence = Evidence::COUNTED;
    }
}

fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 {
        a
    } else {
        greatest_common_divisor(b, a % b)
    }
}

/// A heap profile that is written as a program ends has next to nothing live, but for the
/// profiler's own buffers. Then its allocations are the default.
pub fn prefer_allocations(recording: &mut Recording) {
    let Recording {
        events,
        frames,
        stacks,
        ..
    } = &*recording;
    let find = |measure| events.iter().find(|event| event.meaning.measure == measure);
    let (Some(live), Some(allocated)) = (find(MeasureName::Live), find(MeasureName::Allocated))
    else {
        return;
    };
    if recording.default_event.as_ref() != Some(&live.name) {
        return;
    }
    let is_profilers = stacks.containing(|frame| {
        let name = frames.name(frame);
        GO_PROFILERS.iter().any(|package| name.starts_with(package))
    });
    let programs_bytes = |event: &Event| -> f64 {
        let samples = event.samples.iter();
        let own = samples.filter(|sample| !is_profilers[sample.stack as usize]);
        own.map(|sample| sample.value).sum()
    };
    let too_little = match live.meaning.evidence {
        Evidence::Sampled { worth } => FEWEST_LIVE_SAMPLES * worth,
        _ => 0.0,
    };
    if programs_bytes(live) <= too_little && programs_bytes(allocated) > AMPLY_MORE * too_little {
        recording.default_event = Some(allocated.name.clone());
    }
}
