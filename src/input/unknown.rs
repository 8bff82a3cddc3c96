//! Says what an input is when no reader takes it, and what to do.

use std::ops::RangeInclusive;

use memchr::memmem;

use super::binary::Bytes;

const READABLE: &str = "flamereel reads perf.data, `perf script` text, JFR, .cpuprofile, \
    Chrome traces, speedscope JSON, folded stacks and DTrace stacks";
const GECKO_KEYS: &[&str] = &[
    "\"stackTable\"",
    "\"preprocessedProfileVersion\"",
    "\"stackwalk\"",
    "\"processType\"",
];
const PPROF_WORDS: &[&str] = &["nanoseconds", "samples", "alloc_", "inuse_", "contentions"];
const EXAMINED_BYTES: usize = 4096;
/// Less than this of damaged data says nothing about its format.
const FEWEST_TELLING_BYTES: usize = 1024;

pub fn explain(head: &[u8], damaged: bool) -> String {
    let has = |text: &str| memmem::find(head, text.as_bytes()).is_some();
    let has_any = |texts: &[&str]| texts.iter().any(|text| has(text));
    let is_binary = head.iter().take(EXAMINED_BYTES).any(|&byte| byte < b'\t');
    if damaged && head.len() < FEWEST_TELLING_BYTES {
        "the compressed data is cut off or damaged before the first sample; copy the file again"
            .into()
    } else if head.trim_ascii().is_empty() {
        "it is empty; check that the profiler ran and wrote its output".into()
    } else if has_any(GECKO_KEYS) {
        "this is a Firefox Profiler (Gecko or samply) profile, which flamereel does not read; \
         open it in speedscope and export it as speedscope JSON, or record with `flamereel record`"
            .into()
    } else if has("<svg") {
        "this is an SVG picture, such as a finished flamegraph, and has no samples or times; \
         give the recording that it was drawn from"
            .into()
    } else if is_pprof(head) && has_any(PPROF_WORDS) {
        "this is a pprof profile, which has no times and which flamereel does not read; \
         convert several consecutive ones to folded stacks \
         (`go tool pprof -raw`, then stackcollapse-go.pl) and give them together"
            .into()
    } else if has("<html") || has("<!DOCTYPE html") {
        "this is an HTML page, not a recording; give the file that the profiler wrote".into()
    } else if has("# Overhead") || has("# Children") {
        "this is `perf report` output, which has no times; \
         give the perf.data file or `perf script` text"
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
fn is_pprof(head: &[u8]) -> bool {
    const EXAMINED_FIELDS: usize = 4;
    let mut bytes = Bytes(head);
    (0..EXAMINED_FIELDS).all(|_| skip_pprof_field(&mut bytes).is_some())
}

fn skip_pprof_field(bytes: &mut Bytes<'_>) -> Option<()> {
    const WIRE_TYPE_BITS: u32 = 3;
    const VARINT: u64 = 0;
    const LEN: u64 = 2;
    const TABLE_FIELDS: RangeInclusive<u64> = 1..=6;
    const NUMBER_FIELDS: RangeInclusive<u64> = 7..=14;
    const PERIOD_TYPE_FIELD: u64 = 11;

    let key = varint(bytes)?;
    let value = varint(bytes)?;
    let field = key >> WIRE_TYPE_BITS;
    let wire_type = key % (1 << WIRE_TYPE_BITS);
    match wire_type {
        VARINT if NUMBER_FIELDS.contains(&field) => Some(()),
        LEN if TABLE_FIELDS.contains(&field) || field == PERIOD_TYPE_FIELD => bytes.skip(value),
        _ => None,
    }
}

fn varint(bytes: &mut Bytes<'_>) -> Option<u64> {
    const MORE_FOLLOWS: u8 = 0x80;
    const BITS_PER_BYTE: usize = 7;

    let mut value = 0;
    for shift in (0..u64::BITS).step_by(BITS_PER_BYTE) {
        let byte = bytes.byte()?;
        value |= u64::from(byte & !MORE_FOLLOWS) << shift;
        if byte & MORE_FOLLOWS == 0 {
            return Some(value);
        }
    }
    None
}
