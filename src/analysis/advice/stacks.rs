//! Recognises stacks that were recorded badly, and says how to get good ones.

use std::collections::BTreeMap;

use crate::common::units;
use crate::recording::names::Origin;
use crate::recording::naming::describe;
use crate::recording::{FrameId, FrameKind, Recording, Selection, is_unresolved};

/// About this many stacks are looked at, which give a share to within a few points.
const EXAMINED_STACKS: usize = 500;
/// With fewer stacks than this, they are never declared broken.
const FEWEST_STACKS: usize = 20;
/// Without frame pointers, unwinding finds the function that ran and at most one more address.
const MOST_FRAMES_OF_STUMP: usize = 2;
/// One stack in this many must be an orphan: a stump rooted at a stray address or in a library,
/// where no thread starts. Without that evidence, the program's stacks may really be short.
const STACKS_AN_ORPHAN: usize = 10;

const BROKEN: &str = "most stacks are broken, so callers are missing: the code has no frame \
    pointers; build it with -fno-omit-frame-pointer (Rust: -C force-frame-pointers=yes), \
    or record with --call-graph dwarf";
const FLAT: &str = "the samples have no call graphs, so the graph is flat; \
    record with stacks (perf record -g)";

/// By the name of a runtime's thread or binary.
const JIT_ADVICE: [(&str, &str); 4] = [
    (
        "node",
        "record Node with `flamereel record`, or give it --perf-basic-prof",
    ),
    (
        "java",
        "record the JVM with `flamereel record`, or with Flight Recorder",
    ),
    (
        "libjvm.so",
        "record the JVM with `flamereel record`, or with Flight Recorder",
    ),
    ("libcoreclr.so", "set DOTNET_PerfMapEnabled=1 for .NET"),
];

pub fn about_stacks(selection: &Selection<'_>) -> Vec<String> {
    let stacks = examined(selection);
    // The stray addresses in broken stacks have no symbols either, but symbols would not help.
    if are_broken(&selection.recording, stacks.clone()) {
        return Vec::from_iter((!selection.recording.is_demo).then(|| BROKEN.into()));
    }
    let mut warnings = Vec::new();
    warnings.extend(missing_symbols(&selection.recording, &stacks));
    if stacks.len() > 1 && !selection.recording.is_traced && !have_callers(&stacks) {
        warnings.push(FLAT.into());
    }
    warnings
}

pub fn has_broken_stacks(selection: &Selection<'_>) -> bool {
    are_broken(&selection.recording, examined(selection))
}

/// Whether most stacks end after a native frame or two, short of any common root.
fn are_broken(recording: &Recording, mut stacks: Vec<Vec<FrameId>>) -> bool {
    if recording.is_traced || !have_callers(&stacks) {
        return false;
    }
    // The kernel unwinds itself, so its frames show that call graphs were really recorded.
    let is_kernel = |frame: &FrameId| recording.frames.kind(*frame) == FrameKind::Kernel;
    let has_kernel_calls = stacks
        .iter()
        .any(|stack| stack.get(1).is_some_and(is_kernel));
    for stack in &mut stacks {
        stack.retain(|frame| !is_kernel(frame));
    }
    stacks.retain(|stack| !stack.is_empty());

    let mut stumps = 0;
    let mut orphans = 0;
    for (frame, root) in roots(recording, &stacks) {
        let about = describe(recording, frame);
        let is_stray = is_stray_address(recording.frames.name(frame));
        let is_common = !is_stray && root.with_callees > stacks.len() / 2;
        if is_common || about.is_entry {
            continue;
        }
        stumps += root.stumps;
        if is_stray || about.origin == Origin::Library {
            orphans += root.stumps;
        }
    }
    let is_real = has_kernel_calls || orphans * STACKS_AN_ORPHAN >= stacks.len();
    is_real && stacks.len() >= FEWEST_STACKS && stumps > stacks.len() / 2
}

/// How many stacks start at one frame.
#[derive(Default)]
struct Root {
    with_callees: usize,
    /// The stacks that are stumps: all native, and no longer than `MOST_FRAMES_OF_STUMP`.
    stumps: usize,
}

fn roots(recording: &Recording, stacks: &[Vec<FrameId>]) -> BTreeMap<FrameId, Root> {
    let is_native = |&frame: &FrameId| recording.frames.kind(frame) == FrameKind::Native;
    let mut roots: BTreeMap<FrameId, Root> = BTreeMap::new();
    for stack in stacks {
        let root = roots.entry(stack[stack.len() - 1]).or_default();
        let is_stump = stack.len() <= MOST_FRAMES_OF_STUMP && stack.iter().all(is_native);
        root.with_callees += usize::from(stack.len() > 1);
        root.stumps += usize::from(is_stump);
    }
    roots
}

/// Whether a frame is an address in no library, as when an unwinder takes data for a frame pointer.
fn is_stray_address(name: &str) -> bool {
    name == "[unknown]" || name.starts_with("0x")
}

/// The stacks of evenly spaced samples, leaf first, with only the frames that are code.
fn examined(selection: &Selection<'_>) -> Vec<Vec<FrameId>> {
    let recording = &selection.recording;
    let is_code = |&frame: &FrameId| recording.frames.kind(frame) < FrameKind::Thread;
    let step = selection.samples.len().div_ceil(EXAMINED_STACKS);
    let samples = selection.samples.iter().step_by(step);
    samples
        .map(|sample| recording.stacks.leaf_first(sample.stack))
        .map(|frames| frames.filter(is_code).collect())
        .collect()
}

fn have_callers(stacks: &[Vec<FrameId>]) -> bool {
    stacks.iter().any(|stack| stack.len() > 1)
}

fn missing_symbols(recording: &Recording, stacks: &[Vec<FrameId>]) -> Option<String> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    let names = stacks.iter().flatten().map(|&id| recording.frames.name(id));
    for name in names.filter(|name| is_unresolved(name)) {
        *counts.entry(name).or_default() += 1;
    }
    let all: usize = stacks.iter().map(Vec::len).sum();
    let unresolved: usize = counts.values().sum();
    let (&commonest, _) = counts.iter().max_by_key(|&(_, count)| count)?;
    (unresolved > all / 2).then(|| {
        let share = units::percent(unresolved as f64 / all as f64);
        format!(
            "{share} of frames have no symbols; {}",
            how_to_name(recording, commonest)
        )
    })
}

/// `frame` is the commonest one without a name.
fn how_to_name(recording: &Recording, frame: &str) -> String {
    let frames = &recording.frames;
    let runs = |(sign, _): &&(&str, &str)| {
        frames.ids().any(|id| {
            frames.name(id) == *sign || frames.module(id).rsplit('/').next() == Some(sign)
        })
    };
    let is_in_no_file =
        is_stray_address(frame) || frame.starts_with("[perf-") || frame.starts_with("[anon");
    match JIT_ADVICE.iter().find(runs) {
        Some(&(_, advice)) if is_in_no_file => advice.into(),
        _ if frame.starts_with("[kernel") => {
            "read the recording as root, on the machine that made it, to name the kernel's".into()
        }
        _ if is_in_no_file => "install debug symbols, or keep the binaries unstripped".into(),
        _ => format!(
            "install the debug symbols of {}, or keep it unstripped",
            frame.trim_matches(['[', ']'])
        ),
    }
}
