//! Java Flight Recorder, from the JDK and async-profiler. Each chunk has its own clock, types and constant pools.

mod pools;
mod types;

use std::io::Read;

use foldhash::HashMap;

use self::pools::{Pools, Value};
use self::types::{Cursor, Types};
use super::Context;
use super::binary::Bytes;
use super::source::Source;
use crate::common::units;
use crate::error::{Error, Result};
use crate::limits;
use crate::recording::{FrameId, FrameKind, Measure, Recording, Sample, StackId};

const MAGIC: &[u8] = b"FLR\0";
const HEADER_BYTES: u64 = 68;
const METADATA: i64 = 0;
const CHECKPOINT: i64 = 1;

/// A JFR event type, our name for it, and the field that gives its amount.
const SAMPLES: [(&str, &str, Option<&str>); 9] = [
    ("jdk.ExecutionSample", "cpu", None),
    ("jdk.CPUTimeSample", "cpu-time", None),
    // Threads that are blocked in native code are sampled too, so this is not CPU time.
    ("jdk.NativeMethodSample", "native", None),
    ("profiler.WallClockSample", "wall", Some("samples")),
    ("jdk.ObjectAllocationSample", "alloc", Some("weight")),
    (
        "jdk.ObjectAllocationInNewTLAB",
        "alloc-tlab",
        Some("tlabSize"),
    ),
    (
        "jdk.ObjectAllocationOutsideTLAB",
        "alloc-tlab",
        Some("allocationSize"),
    ),
    ("jdk.JavaMonitorEnter", "lock", Some("duration")),
    ("jdk.ThreadPark", "park", Some("duration")),
];

struct Header {
    size: u64,
    start_nanos: i64,
    start_ticks: i64,
    nanos_per_tick: f64,
    is_packed: bool,
}

impl Header {
    fn parse(bytes: &[u8]) -> Option<Self> {
        let mut bytes = Bytes(bytes.strip_prefix(MAGIC)?);
        bytes.take(4)?;
        let mut next = || bytes.array().map(i64::from_be_bytes);
        let [
            size,
            _pools,
            _metadata,
            start_nanos,
            _duration,
            start_ticks,
            ticks_per_second,
        ] = [
            next()?,
            next()?,
            next()?,
            next()?,
            next()?,
            next()?,
            next()?,
        ];
        let is_packed = bytes.array::<4>()?[3] & 1 == 1;
        let size = u64::try_from(size)
            .ok()
            .filter(|&size| size >= HEADER_BYTES && ticks_per_second > 0)?;
        Some(Self {
            size,
            start_nanos,
            start_ticks,
            nanos_per_tick: 1e9 / ticks_per_second as f64,
            is_packed,
        })
    }
}

pub fn detect(head: &[u8]) -> bool {
    head.starts_with(MAGIC)
}

pub fn read(source: &mut Source<'_>, _: &mut Context<'_>) -> Result<Recording> {
    if let Some(&[_, major @ (0 | 3..)]) = source.head().get(4..6) {
        return Err(source.invalid(format!(
            "JFR version {major} is not read; record with JDK 11 or later, or with async-profiler"
        )));
    }
    let (mut recording, mut body, mut without_stack) = (Recording::new(), Vec::new(), 0);
    loop {
        let mut fill = |bytes: &mut Vec<u8>, length: u64| {
            bytes.clear();
            source
                .by_ref()
                .take(length)
                .read_to_end(bytes)
                .map_err(Error::reading(&source.name))
        };
        if fill(&mut body, HEADER_BYTES)? == 0 {
            break;
        }
        let header = Header::parse(&body);
        let length = header
            .as_ref()
            .map_or(0, |header| header.size - HEADER_BYTES);
        if fill(&mut body, length.min(limits::WHOLE_IN_MEMORY))? as u64 == limits::WHOLE_IN_MEMORY {
            return Err(Error::Limit(format!(
                "a JFR chunk passes the limit of {} MiB; record with a smaller maxchunksize",
                limits::WHOLE_IN_MEMORY >> 20
            )));
        }
        let outcome = header
            .map(|header| read_chunk(&header, &body, &mut recording, &mut without_stack))
            .transpose()?;
        if outcome != Some(true) || (body.len() as u64) < length {
            recording.warn(source.cut_off_warning());
        }
        if outcome.is_none() {
            break;
        }
    }
    if without_stack > 0 {
        recording.warn(format!(
            "skipped {} whose stack is not in the file",
            units::counted(without_stack as f64, "sample")
        ));
    }
    // async-profiler records allocations and locks with the other event types only.
    for (usual, other) in [("alloc", "alloc-tlab"), ("lock", "park")] {
        if recording.events.iter().all(|event| event.name != usual) {
            recording
                .events
                .iter_mut()
                .filter(|event| event.name == other)
                .for_each(|event| event.name = usual.into());
        }
    }
    Ok(recording)
}

/// Each event's type and payload, up to any damage.
fn events<'a>(rest: &mut Cursor<'a>) -> impl Iterator<Item = (i64, Cursor<'a>)> {
    std::iter::from_fn(|| {
        let mut event = *rest;
        let size = u64::try_from(event.integer(4)?).ok()?;
        let class = event.integer(8)?;
        event.bytes = Bytes(
            event
                .bytes
                .take(size.checked_sub((rest.bytes.0.len() - event.bytes.0.len()) as u64)?)?,
        );
        rest.bytes.take(size)?;
        Some((class, event))
    })
}

/// Whether the chunk was whole.
fn read_chunk(
    header: &Header,
    body: &[u8],
    recording: &mut Recording,
    without_stack: &mut u64,
) -> Result<bool> {
    let start = Cursor {
        bytes: Bytes(body),
        is_packed: header.is_packed,
    };
    let mut end = start;
    let Some((_, mut metadata)) = events(&mut end).filter(|event| event.0 == METADATA).last()
    else {
        return Ok(false);
    };
    let strings = types::strings(&mut metadata).unwrap_or_default();
    let Some(types) = Types::read(metadata, &strings) else {
        return Ok(false);
    };
    let kind_of = |(&id, class): (&i64, &types::Class<'_>)| {
        Some((id, *SAMPLES.iter().find(|kind| kind.0 == class.name)?))
    };
    let kinds: HashMap<i64, _> = types.0.iter().filter_map(kind_of).collect();
    let mut pools = Pools::new(types);
    let damaged = events(&mut { start })
        .filter(|event| event.0 == CHECKPOINT)
        .filter(|event| pools.add(event.1).is_none())
        .count();
    let mut names = Names {
        pools: &pools,
        threads: HashMap::default(),
        stacks: HashMap::default(),
        methods: HashMap::default(),
    };
    for (class, cursor) in events(&mut { start }) {
        let (Some(&(_, name, amount)), event) = (kinds.get(&class), Value { class, cursor }) else {
            continue;
        };
        let (Some(stack), Some(ticks)) = (
            names.stack(event, recording)?,
            pools.integer(event, "startTime"),
        ) else {
            *without_stack += 1;
            continue;
        };
        let elapsed =
            (ticks.saturating_sub(header.start_ticks) as f64 * header.nanos_per_tick) as i64;
        let value = amount
            .and_then(|field| pools.integer(event, field))
            .map_or(1.0, |value| value.max(0) as f64);
        let sample = Sample {
            time: header.start_nanos.saturating_add(elapsed).max(0) as u64,
            value: if amount == Some("duration") {
                (value * header.nanos_per_tick).round()
            } else {
                value
            },
            stack,
            thread: names.thread(event, recording),
        };
        let index = recording.event(
            name,
            if amount.is_some() {
                Measure::Amount
            } else {
                Measure::Period
            },
        );
        recording.push(index, sample)?;
    }
    Ok(end.bytes.0.is_empty() && damaged == 0)
}

type Key = (i64, i64);

/// Interns what a chunk's samples refer to, once each.
struct Names<'p, 'a> {
    pools: &'p Pools<'a>,
    threads: HashMap<Option<Key>, u32>,
    stacks: HashMap<Key, Option<StackId>>,
    methods: HashMap<(Key, Option<Key>), Option<FrameId>>,
}

impl<'a> Names<'_, 'a> {
    fn thread(&mut self, event: Value<'a>, recording: &mut Recording) -> u32 {
        let pools = self.pools;
        let key = pools
            .key(event, "sampledThread")
            .or_else(|| pools.key(event, "eventThread"));
        *self.threads.entry(key).or_insert_with(|| {
            let thread = key.and_then(|key| pools.entry(key));
            let name = |field: &str| {
                thread
                    .and_then(|thread| pools.text(thread, field))
                    .filter(|name| !name.is_empty())
            };
            recording.thread(
                &name("javaName")
                    .or_else(|| name("osName"))
                    .unwrap_or_default(),
                key.map_or(0, |key| key.1),
            )
        })
    }

    fn stack(&mut self, event: Value<'a>, recording: &mut Recording) -> Result<Option<StackId>> {
        let Some(key) = self.pools.key(event, "stackTrace") else {
            return Ok(None);
        };
        if let Some(&known) = self.stacks.get(&key) {
            return Ok(known);
        }
        let frames = match self.pools.entry(key) {
            Some(trace) => self.frames(trace, recording),
            // Key 0 is "no stack", which is not the same as a missing one.
            None => (key.1 == 0).then(Vec::new),
        };
        let stack = frames.map(|frames| recording.stack(&frames)).transpose()?;
        self.stacks.insert(key, stack);
        Ok(stack)
    }

    fn frames(&mut self, trace: Value<'a>, recording: &mut Recording) -> Option<Vec<FrameId>> {
        let pools = self.pools;
        let mut frames: Vec<FrameId> = pools
            .integer(trace, "truncated")
            .filter(|&flag| flag != 0)
            .map(|_| recording.lost_root_mark())
            .into_iter()
            .collect();
        for frame in pools.elements(trace, "frames")?.into_iter().rev() {
            let key = (pools.key(frame, "method")?, pools.key(frame, "type"));
            frames.push(
                (*self
                    .methods
                    .entry(key)
                    .or_insert_with(|| method(pools, frame, recording)))?,
            );
        }
        Some(frames)
    }
}

fn method<'a>(pools: &Pools<'a>, frame: Value<'a>, recording: &mut Recording) -> Option<FrameId> {
    let method = pools.field(frame, "method")?;
    let name = pools.text(method, "name")?;
    let class = pools
        .field(method, "type")
        .and_then(|class| pools.text(class, "name"))
        .unwrap_or_default();
    let kind = match pools.text(frame, "type").as_deref() {
        Some("Kernel") => FrameKind::Kernel,
        Some("C++") => FrameKind::Native,
        // The JDK calls a JNI method native too; async-profiler puts a library in the place of its class.
        Some("Native") if !class.contains('/') => FrameKind::Native,
        _ => FrameKind::Jit,
    };
    let is_method = kind == FrameKind::Jit && !class.is_empty();
    Some(recording.frames.intern(
        &if is_method {
            format!("{}.{name}", class.replace('/', "."))
        } else {
            name
        },
        kind,
    ))
}
