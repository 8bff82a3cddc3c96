//! Formats that are recognised and not read. Each gets its name, and a way to something that is.

use memchr::memmem;

use super::binary::Bytes;
use super::json;
use super::text::{decode, is_digits, lines};

const EXAMINED_BYTES: usize = 4096;
const EXAMINED_LINES: usize = 40;

/// Whether a file that starts with these bytes is of a format.
type Sign = fn(&[u8]) -> bool;

/// Xdebug writes callgrind's format, so it comes before callgrind.
const REFUSALS: &[(Sign, &str)] = &[
    (
        |head| head.starts_with(b"SIMPLEPERF"),
        "this is simpleperf's protobuf report, which is not read; give the perf.data that it was \
         made from to simpleperf's report_sample.py, and give flamereel that text",
    ),
    (
        is_gperftools,
        "this is a gperftools CPU profile, which is not read; convert it with \
         `go tool pprof -proto PROGRAM FILE > cpu.pb.gz`",
    ),
    (
        |head| matches!(head, [b'M', b'O', b'J', ..b'\t', ..]),
        "this is Austin's binary format, which is not read; convert it with mojo2austin",
    ),
    (
        |head| head.starts_with(b"\x04\x08{"),
        "this is Ruby's Marshal format, which is not read; convert a stackprof dump with \
         `stackprof --json FILE`",
    ),
    (
        is_go_trace,
        "this is a Go execution trace, which is not read; get the time that goroutines were \
         blocked with `go tool trace -pprof=sync FILE > sync.pb.gz` (or net, syscall, sched), \
         or record CPU time with `go test -cpuprofile cpu.pb.gz`",
    ),
    (
        is_goroutine_dump,
        "this is a dump of goroutines, as from a panic or ?debug=2, which is not read; \
         fetch /debug/pprof/goroutine without ?debug=2",
    ),
    (
        is_pyinstrument_report,
        "this is a report from pyinstrument, which leaves out short calls; \
         save its session with `pyinstrument -o app.pyisession SCRIPT`",
    ),
    (
        |head| head.starts_with(b"v8-version,"),
        "this is V8's log, from `node --prof`, which is not read; record with `node --cpu-prof SCRIPT`",
    ),
    (
        |head| {
            json::start(head).is_some()
                && has_early(head, "\"threadName\"")
                && has_early(head, "\"blockedCount\"")
        },
        "this is Spring Actuator's thread dump as JSON, which is not read; \
         fetch it as text, with `curl -H 'Accept: text/plain' …/actuator/threaddump`",
    ),
    (
        is_xdebug,
        "this is an Xdebug profile, which is not read; with Xdebug 3.3 or later, write folded \
         stacks with `php -d xdebug.mode=trace -d xdebug.start_with_request=yes \
         -d xdebug.trace_format=3 -d xdebug.output_dir=. SCRIPT`",
    ),
    (
        is_callgrind,
        "this is a callgrind or cachegrind profile, which has no whole stacks; \
         record the program with `flamereel record -- PROGRAM`",
    ),
    (
        is_safari_timeline,
        "this is a Safari timeline, which is not read; fold its JavaScript samples with: \
         jq -r '.. | .stackFrames? | arrays | reverse | map(.name | sub(\"^$\"; \"(anonymous)\")) \
         | join(\";\") + \" 1\"' FILE | flamereel -",
    ),
    (
        is_heap_snapshot,
        "this is a V8 heap snapshot, which has objects and no stacks; \
         record a heap profile with `node --heap-prof SCRIPT`",
    ),
    (
        is_async_profiler_page,
        "this is async-profiler's HTML flamegraph, which is not read; convert it with \
         `jfrconv -o collapsed FILE out.collapsed`, or record with `asprof -d 30 -f app.jfr PID`",
    ),
];

/// What the input is, and how to make something of it. `None` if it is none of these formats.
pub fn conversion(head: &[u8]) -> Option<String> {
    match REFUSALS.iter().find(|(is_it, _)| is_it(head)) {
        Some(&(_, refusal)) => Some(refusal.into()),
        None => first_lines(head).find_map(|line| xperf_conversion(&decode(line))),
    }
}

fn first_lines(head: &[u8]) -> impl Iterator<Item = &[u8]> {
    let filled = lines(head).filter(|line| !line.is_empty());
    filled.take(EXAMINED_LINES)
}

fn has_line(head: &[u8], start: &str) -> bool {
    first_lines(head).any(|line| line.starts_with(start.as_bytes()))
}

fn has_early(head: &[u8], text: &str) -> bool {
    memmem::find(&head[..head.len().min(EXAMINED_BYTES)], text.as_bytes()).is_some()
}

/// Its header is three words, 0, 3 and 0, of either width.
fn is_gperftools(head: &[u8]) -> bool {
    const HEADER: [Option<u64>; 3] = [Some(0), Some(3), Some(0)];
    let (mut wide, mut narrow) = (Bytes(head), Bytes(head));
    HEADER.map(|_| wide.u64_le()) == HEADER
        || HEADER.map(|_| narrow.u32_le().map(u64::from)) == HEADER
}

/// It starts with `go 1.21 trace` and zeros.
fn is_go_trace(head: &[u8]) -> bool {
    head.starts_with(b"go 1.") && has_early(head, " trace\0")
}

/// It has lines such as `goroutine 1 [running]:`.
fn is_goroutine_dump(head: &[u8]) -> bool {
    first_lines(head).any(|line| {
        let mut words = line.split(|&byte| byte == b' ');
        words.next() == Some(b"goroutine")
            && words.next().is_some_and(is_digits)
            && line.ends_with(b"]:")
    })
}

/// Its page, its JSON, its speedscope file or its text.
fn is_pyinstrument_report(head: &[u8]) -> bool {
    let is_json = json::start(head).is_some()
        && (has_early(head, "\"root_frame\":")
            || has_early(head, "\"exporter\": \"pyinstrument\""));
    is_json
        || has_early(head, "var pyinstrumentHTMLRenderer")
        || has_early(head, "_ _/_   Recorded: ")
}

/// Its cost lines, such as `16 20`, would otherwise pass for folded stacks.
fn is_callgrind(head: &[u8]) -> bool {
    const OTHER_KEYS: [&str; 4] = ["cmd:", "ob=", "fl=", "fn="];
    let has_other_key = || OTHER_KEYS.iter().any(|key| has_line(head, key));
    has_line(head, "# callgrind format") || (has_line(head, "events:") && has_other_key())
}

fn is_xdebug(head: &[u8]) -> bool {
    is_callgrind(head) && (has_line(head, "creator: xdebug") || has_early(head, "php:internal"))
}

fn is_safari_timeline(head: &[u8]) -> bool {
    json::start(head).is_some()
        && has_early(head, "\"instrumentTypes\"")
        && has_early(head, "\"timeline-record-type-")
}

fn is_heap_snapshot(head: &[u8]) -> bool {
    json::start(head).is_some()
        && has_early(head, "\"snapshot\"")
        && has_early(head, "\"node_fields\"")
}

fn is_async_profiler_page(head: &[u8]) -> bool {
    has_line(head, "<html") && has_early(head, ">async-profiler</a>")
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
