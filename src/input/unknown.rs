//! Says what an input is when no reader takes it, and what to do.

use memchr::memmem;

const READABLE: &str = "flamereel reads perf.data, `perf script` text, JFR, .cpuprofile, Chrome traces, speedscope JSON, folded stacks and DTrace stacks";

pub fn explain(head: &[u8], damaged: bool) -> String {
    let has = |text: &str| memmem::find(head, text.as_bytes()).is_some();
    let is_binary = head.iter().take(4096).any(|&byte| byte < b'\t');
    if damaged && head.len() < 1024 {
        "the compressed data is cut off or damaged before the first sample; copy the file again"
            .into()
    } else if head.trim_ascii().is_empty() {
        "it is empty; check that the profiler ran and wrote its output".into()
    } else if [
        "\"stackTable\"",
        "\"preprocessedProfileVersion\"",
        "\"stackwalk\"",
        "\"processType\"",
    ]
    .into_iter()
    .any(has)
    {
        "this is a Firefox Profiler (Gecko or samply) profile, which flamereel does not read; \
         open it in speedscope and export it as speedscope JSON, or record with `flamereel record`"
            .into()
    } else if has("<svg") {
        "this is an SVG picture, such as a finished flamegraph, and has no samples or times; \
         give the recording that it was drawn from"
            .into()
    } else if is_pprof(head)
        && ["nanoseconds", "samples", "alloc_", "inuse_", "contentions"]
            .into_iter()
            .any(has)
    {
        "this is a pprof profile, which has no times and which flamereel does not read; convert several consecutive ones \
         to folded stacks (`go tool pprof -raw`, then stackcollapse-go.pl) and give them together".into()
    } else if has("<html") || has("<!DOCTYPE html") {
        "this is an HTML page, not a recording; give the file that the profiler wrote".into()
    } else if has("# Overhead") || has("# Children") {
        "this is `perf report` output, which has no times; give the perf.data file or `perf script` text"
            .into()
    } else if super::json::start(head).is_some() {
        format!("this JSON is no profile of a known kind, or is cut off at its start; {READABLE}")
    } else if is_binary {
        format!("this is binary data of no known format; {READABLE}")
    } else {
        format!("no samples found in this text; {READABLE}")
    }
}

/// Whether the bytes open as protobuf fields of pprof's `Profile` message do.
fn is_pprof(mut head: &[u8]) -> bool {
    let varint = |bytes: &mut &[u8]| {
        let length = bytes.iter().take(10).position(|byte| byte & 0x80 == 0)? + 1;
        let value = bytes[..length]
            .iter()
            .rev()
            .fold(0_u64, |value, byte| value << 7 | u64::from(byte & 0x7f));
        *bytes = &bytes[length..];
        Some(value)
    };
    (0..4).all(|_| {
        match (
            varint(&mut head).map(|key| (key >> 3, key & 7)),
            varint(&mut head),
        ) {
            (Some((7..=14, 0)), Some(_)) => true,
            (Some((1..=6 | 11, 2)), Some(length)) => head
                .get(length as usize..)
                .map(|rest| head = rest)
                .is_some(),
            _ => false,
        }
    })
}
