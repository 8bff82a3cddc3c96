//! Reads the samples of one chunk.

use foldhash::HashMap;

use super::cursor::Cursor;
use super::executions::{self, Executions};
use super::header::Header;
use super::names::Names;
use super::pools::Pools;
use super::survivors::{self, Survivors};
use super::types::{self, Types};
use super::weights::Intervals;
use crate::error::Result;
use crate::input::binary::Bytes;
use crate::recording::{Evidence, Meaning, MeasureName, Rank, Recording, Sample, Shape, Unit};

const METADATA: i64 = 0;
const CHECKPOINT: i64 = 1;

/// The field that holds a time in ticks.
const DURATION: &str = "duration";

/// A JFR event type that is read as samples.
struct Kind {
    class: &'static str,
    our_name: &'static str,
    amount_field: Option<&'static str>,
}

impl Kind {
    const fn counted(class: &'static str, our_name: &'static str) -> Self {
        Self {
            class,
            our_name,
            amount_field: None,
        }
    }

    const fn weighed(class: &'static str, our_name: &'static str, field: &'static str) -> Self {
        Self {
            class,
            our_name,
            amount_field: Some(field),
        }
    }
}

/// Of the events in `KINDS`. Sampling intervals are added once the whole file is read.
pub fn meaning(our_name: &str) -> Meaning {
    match our_name {
        "cpu" => Meaning::sampled(MeasureName::Cpu, None),
        // The JDK's newer sampler also sees time in native code, which its older one misses.
        "cpu-time" => Meaning::sampled(MeasureName::Cpu, None).with_rank(Rank::BestCpu),
        "wall" => Meaning::sampled(MeasureName::Wall, None).with_evidence(Evidence::COUNTED),
        "alloc" | "alloc-tlab" | "malloc" => Meaning::new(MeasureName::Allocated, Unit::Bytes),
        "live" => Meaning::new(MeasureName::Live, Unit::Bytes).with_shape(Shape::Survivors),
        "lock" => Meaning::traced(MeasureName::Blocked, 1),
        // Most parked threads only wait for work.
        "park" => Meaning::traced(MeasureName::Blocked, 1).with_rank(Rank::Other),
        _ => Meaning::sampled(MeasureName::Count, None),
    }
}

const KINDS: &[Kind] = &[
    Kind::counted(executions::CLASS, "cpu"),
    Kind::counted("jdk.CPUTimeSample", "cpu-time"),
    // Threads that are blocked in native code are sampled too, so this is not CPU time.
    Kind::counted("jdk.NativeMethodSample", "native"),
    Kind::weighed("profiler.WallClockSample", "wall", "samples"),
    Kind::weighed("jdk.ObjectAllocationSample", "alloc", "weight"),
    Kind::weighed("jdk.ObjectAllocationInNewTLAB", "alloc-tlab", "tlabSize"),
    Kind::weighed(
        "jdk.ObjectAllocationOutsideTLAB",
        "alloc-tlab",
        "allocationSize",
    ),
    Kind::weighed("profiler.Malloc", "malloc", "size"),
    Kind::weighed("profiler.LiveObject", "live", "allocationSize"),
    Kind::counted(survivors::CLASS, "live"),
    Kind::weighed("jdk.JavaMonitorEnter", "lock", DURATION),
    Kind::weighed("jdk.ThreadPark", "park", DURATION),
];

/// What can be made into samples only once all chunks are read.
#[derive(Default)]
pub struct Pending {
    pub executions: Executions,
    pub intervals: Intervals,
    pub survivors: Survivors,
}

#[derive(Default)]
pub struct Outcome {
    pub is_whole: bool,
    pub samples_without_stack: u64,
}

pub fn read(
    header: &Header,
    body: &[u8],
    recording: &mut Recording,
    pending: &mut Pending,
) -> Result<Outcome> {
    let start = Cursor {
        bytes: Bytes(body),
        is_packed: header.is_packed,
    };
    let mut rest = start;
    let mut last_metadata = None;
    while let Some(event) = rest.event() {
        if event.class == METADATA {
            last_metadata = Some(event.cursor);
        }
    }
    let Some(mut metadata) = last_metadata else {
        return Ok(Outcome::default());
    };
    let strings = types::strings(&mut metadata).unwrap_or_default();
    let Some(types) = Types::read(metadata, &strings) else {
        return Ok(Outcome::default());
    };
    let mut is_whole = rest.bytes_left() == 0;
    let mut pools = Pools::new(types);
    for checkpoint in start.events().filter(|event| event.class == CHECKPOINT) {
        is_whole &= pools.add(checkpoint.cursor).is_some();
    }
    let samples_without_stack = read_samples(header, start, &pools, recording, pending)?;
    Ok(Outcome {
        is_whole,
        samples_without_stack,
    })
}

fn kinds_by_class(types: &Types<'_>) -> HashMap<i64, &'static Kind> {
    let mut kinds = HashMap::default();
    for (&id, class) in &types.classes {
        if let Some(kind) = KINDS.iter().find(|kind| kind.class == class.name) {
            kinds.insert(id, kind);
        }
    }
    kinds
}

/// Gives the number of samples that had to be skipped.
fn read_samples<'a>(
    header: &Header,
    start: Cursor<'a>,
    pools: &Pools<'a>,
    recording: &mut Recording,
    pending: &mut Pending,
) -> Result<u64> {
    let Pending {
        executions,
        intervals,
        survivors,
    } = pending;
    let kinds = kinds_by_class(&pools.types);
    let mut names = Names::new(pools);
    let mut skipped = 0;
    for event in start.events() {
        let Some(kind) = kinds.get(&event.class) else {
            let class = pools.types.classes.get(&event.class);
            match class.map(|class| class.name) {
                Some(executions::SETTING_CLASS) => executions.note_setting(pools, event),
                Some(survivors::HEAP_CLASS) => survivors.note_heap(header, pools, event),
                _ => {}
            }
            continue;
        };
        let stack = names.stack(event, recording)?;
        let Some((stack, ticks)) = stack.zip(pools.integer(event, "startTime")) else {
            skipped += 1;
            continue;
        };
        let amount = kind
            .amount_field
            .and_then(|field| pools.integer(event, field));
        let mut value = amount.map_or(1.0, |amount| amount.max(0) as f64);
        if kind.amount_field == Some(DURATION) {
            value = header.nanos_in(value).round();
        }
        let nanos_of =
            |field: &str| header.nanos_in(pools.integer(event, field).unwrap_or(0) as f64);
        match kind.our_name {
            "wall" => intervals.wall.add(nanos_of("timeSpan"), value - 1.0),
            "cpu-time" => intervals.cpu_time.add(nanos_of("samplingPeriod"), 1.0),
            _ => {}
        }
        let sample = Sample {
            time: header.time_at(ticks),
            value,
            stack,
            thread: names.thread(event, recording),
        };
        if kind.class == survivors::CLASS {
            let allocated = pools.integer(event, "allocationTime").unwrap_or(ticks);
            survivors.add(sample, header.time_at(allocated));
            continue;
        }
        let index = recording.event(kind.our_name, || meaning(kind.our_name));
        if let Some(thread) = names.previous_owner(event, recording) {
            recording.events[index]
                .holders
                .push(Sample { thread, ..sample });
        }
        if kind.class == executions::CLASS {
            executions.add(sample, names.state(event));
        } else {
            recording.push(index, sample)?;
        }
    }
    Ok(skipped)
}
