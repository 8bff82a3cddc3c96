//! Says what an input is when no reader takes it, and what to do.

use memchr::memmem;

use super::binary::Bytes;
use super::text::{decode, lines};

pub const READABLE: &str = "flamereel reads perf.data, `perf script` text, JFR, .cpuprofile, pprof, \
    Firefox Profiler, speedscope and trace-event JSON, folded stacks and more: \
    --help lists them under --input-format";
const EXAMINED_BYTES: usize = 4096;
/// Less than this of damaged data says nothing about its format.
const FEWEST_TELLING_BYTES: usize = 1024;
const EXAMINED_LINES: usize = 40;
const JSTACK_TO_FOLDED: &str = r#"awk '{sub(/\r/,"")} $1=="at"{sub(/\(.*/,"",$2); s=$2";"s} !NF&&s{print s,1; s=""} END{if(s)print s,1}' FILE | flamereel -"#;

/// For a format that is known and not read: what it is, and how to make something of it.
pub fn conversion(head: &[u8]) -> Option<String> {
    let first_lines = || lines(head).take(EXAMINED_LINES);
    Some(if head.starts_with(b"SIMPLEPERF") {
        "this is simpleperf's protobuf report, which is not read; give the perf.data that it was \
         made from to simpleperf's report_sample.py, and give flamereel that text"
            .into()
    } else if is_gperftools(head) {
        "this is a gperftools CPU profile, which is not read; convert it with \
         `go tool pprof -proto PROGRAM FILE > cpu.pb.gz`"
            .into()
    } else if head.starts_with(b"MOJ") && head.get(3).is_some_and(|&version| version < b'\t') {
        "this is Austin's binary format, which is not read; convert it with mojo2austin".into()
    } else if head.starts_with(b"\x04\x08{") {
        "this is Ruby's Marshal format, which is not read; convert a stackprof dump with \
         `stackprof --json FILE`"
            .into()
    } else if first_lines().any(|line| line.starts_with(b"Full thread dump ")) {
        format!(
            "these are jstack's thread dumps, which are not read; fold them with: {JSTACK_TO_FOLDED}"
        )
    } else {
        return first_lines().find_map(|line| xperf_conversion(&decode(line)));
    })
}

/// Its header is three words, 0, 3 and 0, of either width.
fn is_gperftools(head: &[u8]) -> bool {
    const HEADER: [Option<u64>; 3] = [Some(0), Some(3), Some(0)];
    let (mut wide, mut narrow) = (Bytes(head), Bytes(head));
    HEADER.map(|_| wide.u64_le()) == HEADER
        || HEADER.map(|_| narrow.u32_le().map(u64::from)) == HEADER
}

/// `titles` are those of a table that was exported from xperf's viewer.
fn xperf_conversion(titles: &str) -> Option<String> {
    let column =
        |wanted: &str| Some(titles.split(',').position(|title| title.trim() == wanted)? + 1);
    let (stack, count) = (column("Stack")?, column("Count")?);
    Some(format!(
        "this is a table from xperf, which is not read; fold it with: \
         awk -F', *' 'NR>1{{gsub(\"/\",\";\",${stack}); print ${stack},${count}+0}}' FILE | flamereel -"
    ))
}

pub fn explain(head: &[u8], damaged: bool) -> String {
    let has = |text: &str| memmem::find(head, text.as_bytes()).is_some();
    let is_binary = head.iter().take(EXAMINED_BYTES).any(|&byte| byte < b'\t');
    if damaged && head.len() < FEWEST_TELLING_BYTES {
        "the compressed data is cut off or damaged before the first sample; copy the file again"
            .into()
    } else if head.trim_ascii().is_empty() {
        "it is empty; check that the profiler ran and wrote its output".into()
    } else if has("<svg") {
        "this is an SVG picture, such as a finished flamegraph, and has no samples or times; \
         give the recording that it was drawn from"
            .into()
    } else if has("<trace-toc") {
        "this is xctrace's table of contents; export the samples with \
         --xpath '//table[@schema=\"time-profile\"]'"
            .into()
    } else if has("<html") || has("<!DOCTYPE html") {
        "this is an HTML page, not a recording; give the file that the profiler wrote".into()
    } else if has("# Overhead") || has("# Children") {
        "this is `perf report` output, which has no times; \
         give the perf.data file or `perf script` text"
            .into()
    } else if is_binary {
        format!("this is binary data of no known format; {READABLE}")
    } else {
        format!("no samples found in this text; {READABLE}")
    }
}
