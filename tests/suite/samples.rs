//! Small recordings in every format, written from each format's description.

use std::io::Write;

use serde_json::json;

/// `perf script` text for (second, folded stack) pairs.
pub fn perf_text(samples: impl IntoIterator<Item = (f64, impl AsRef<str>)>) -> String {
    let sample = |(second, stack): (f64, &str)| {
        let frames: String = stack
            .rsplit(';')
            .map(|name| format!("\t          401130 {name}+0x21 (/opt/demo/bin/kiln)\n"))
            .collect();
        format!(
            "kiln   700 [001] {:12.6}:          1 cpu-clock: \n{frames}\n",
            10.0 + second
        )
    };
    samples
        .into_iter()
        .map(|(second, stack)| sample((second, stack.as_ref())))
        .collect()
}

pub fn kiln_text() -> String {
    perf_text([
        (0.0, "main;load"),
        (0.5, "main;fire;heat"),
        (1.25, "main;fire;heat"),
        (2.0, "main;cool"),
    ])
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub const FOLDED: &str = "# interval: 100\nmain;load 1\nmain;fire;heat_[k] 2.5\nmain;cool 1\n";

pub const DTRACE: &str = "CPU     ID   FUNCTION:NAME\n  0  64091   :tick-60s\n\n    kiln`load+0x10\n    kiln`main+0x2\n      1\n\n    unix`heat+0x4\n    kiln`main+0x8\n      3\n";

fn v8_node(id: u32, name: &str, parent: Option<u32>) -> serde_json::Value {
    let url = if name.starts_with('(') { "" } else { "kiln.js" };
    json!({ "id": id, "parent": parent, "callFrame": { "functionName": name, "url": url, "lineNumber": id } })
}

fn v8_nodes() -> [serde_json::Value; 4] {
    [
        v8_node(1, "(root)", None),
        v8_node(2, "main", Some(1)),
        v8_node(3, "fire", Some(2)),
        v8_node(4, "(idle)", Some(1)),
    ]
}

/// A hundred samples, of which the middle forty are idle.
pub fn cpuprofile() -> String {
    let samples: Vec<u32> = (0..100)
        .map(|index| {
            if (30..70).contains(&index) {
                4
            } else {
                2 + index % 2
            }
        })
        .collect();
    json!({ "nodes": v8_nodes(), "startTime": 5e6, "endTime": 6e6, "samples": samples, "timeDeltas": vec![10_000; 100] }).to_string()
}

pub fn old_cpuprofile() -> String {
    let fire = json!({ "id": 3, "functionName": "fire", "url": "kiln.js", "lineNumber": 4, "children": [] });
    let head = json!({ "id": 1, "functionName": "(root)", "url": "", "children": [fire] });
    json!({ "head": head, "startTime": 5, "endTime": 7, "samples": [3, 3], "timestamps": [5_000_000, 6_500_000] }).to_string()
}

pub fn chrome_trace() -> String {
    let chunk = |ts: u32, nodes: &[serde_json::Value], samples: &[u32]| {
        let data = json!({ "cpuProfile": { "nodes": nodes, "samples": samples }, "timeDeltas": vec![1000; samples.len()] });
        json!({ "name": "ProfileChunk", "ph": "P", "pid": 7, "tid": 99, "id": "0x1", "ts": ts, "args": { "data": data } })
    };
    let events = json!([
        { "name": "thread_name", "ph": "M", "pid": 7, "tid": 8, "ts": 0, "args": { "name": "CrRendererMain" } },
        { "name": "Profile", "ph": "P", "pid": 7, "tid": 8, "id": "0x1", "ts": 1, "args": { "data": { "startTime": 1000 } } },
        chunk(2, &v8_nodes()[..2], &[2]),
        { "name": "ProfileChunk", "ph": "P", "pid": 7, "tid": 99, "id": "0x1", "ts": 3, "args": {} },
        chunk(4, &v8_nodes()[2..], &[3, 3]),
    ]);
    json!({ "traceEvents": events }).to_string()
}

pub fn speedscope(evented: bool) -> String {
    let event = |kind: &str, frame: u32, at: u32| json!({ "type": kind, "frame": frame, "at": at });
    let profile = match evented {
        true => {
            json!({ "type": "evented", "unit": "seconds", "startValue": 0, "events": [event("O", 0, 0), event("O", 1, 1), event("C", 1, 4), event("C", 0, 6)] })
        }
        false => {
            json!({ "type": "sampled", "unit": "seconds", "startValue": 0, "endValue": 6, "weights": [1, 3, 2], "samples": [[0], [0, 1], [0, 1]] })
        }
    };
    json!({ "shared": { "frames": [{ "name": "main" }, { "name": "fire", "file": "kiln.py", "line": 3 }] }, "profiles": [profile] }).to_string()
}

pub fn words(values: &[u64]) -> Vec<u8> {
    values
        .iter()
        .flat_map(|value| value.to_le_bytes())
        .collect()
}

pub fn perf_record(kind: u32, misc: u16, body: &[u8]) -> Vec<u8> {
    [
        &kind.to_le_bytes()[..],
        &misc.to_le_bytes(),
        &(body.len() as u16 + 8).to_le_bytes(),
        body,
    ]
    .concat()
}

pub fn padded(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((text.len() + 1).next_multiple_of(8), 0);
    bytes
}

/// perf.data from no known machine: `kiln` maps `library` and forks a child that becomes `glaze`.
/// Its three samples are out of order, and two are reported lost.
pub fn perf_data(library: &str, is_pipe: bool, is_compressed: bool) -> Vec<u8> {
    const USER: u64 = -512_i64 as u64;
    let task = |pid: u64| pid << 32 | pid;
    let trailed = |kind: u32, body: Vec<u8>, pid: u64, time: u64| {
        perf_record(kind, 2, &[body, words(&[task(pid), time])].concat())
    };
    let sample = |pid: u64, time: u64| {
        perf_record(
            9,
            2,
            &words(&[0x1100, task(pid), time, 7, 3, USER, 0x1100, 0x9000_0000]),
        )
    };
    let mut records = [
        trailed(3, [words(&[task(700)]), padded("kiln")].concat(), 700, 1),
        trailed(
            1,
            [
                words(&[task(700), 0x1000, 0x80_0000, 0x10_0000]),
                padded(library),
            ]
            .concat(),
            700,
            2,
        ),
        sample(701, 3_000_000_000),
        sample(700, 1_000_000_000),
        trailed(
            7,
            words(&[700 << 32 | 701, 700 << 32 | 701, 0]),
            701,
            1_500_000_000,
        ),
        sample(701, 2_000_000_000),
        trailed(
            3,
            [words(&[task(701)]), padded("glaze")].concat(),
            701,
            2_500_000_000,
        ),
        trailed(2, words(&[0, 2]), 700, 2_600_000_000),
    ]
    .concat();
    if is_compressed {
        records = zstd::encode_all(records.as_slice(), 1)
            .unwrap()
            .chunks(50)
            .flat_map(|piece| perf_record(81, 0, piece))
            .collect();
    }
    // cpu-clock, with ip, tid, time, call chain and period, and sample_id_all.
    let attributes = words(&[64 << 32 | 1, 0, 1, 0x127, 0, 1 << 18, 0, 0]);
    if is_pipe {
        return [
            b"PERFILE2".to_vec(),
            words(&[16]),
            perf_record(64, 0, &attributes),
            records,
            perf_record(68, 0, &[]),
        ]
        .concat();
    }
    let header = words(&[
        104,
        80,
        104,
        80,
        184,
        records.len() as u64,
        0,
        0,
        0,
        0,
        0,
        0,
    ]);
    [
        b"PERFILE2".to_vec(),
        header,
        attributes,
        words(&[0, 0]),
        records,
    ]
    .concat()
}

fn packed(values: &[u64]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for &(mut value) in values {
        while value >= 0x80 {
            bytes.push(value as u8 | 0x80);
            value >>= 7;
        }
        bytes.push(value as u8);
    }
    bytes
}

fn jfr_text(text: &str) -> Vec<u8> {
    [&packed(&[3, text.len() as u64]), text.as_bytes()].concat()
}

fn jfr_event(body: &[u8]) -> Vec<u8> {
    let size = body.len() + 2;
    [&[size as u8 | 0x80, (size >> 7) as u8], body].concat()
}

fn jfr_metadata() -> Vec<u8> {
    // A field is `name:class`, with `&` for a pooled one and `[` for an array.
    let classes = [
        ("2", "long", ""),
        ("3", "java.lang.String", ""),
        ("4", "java.lang.Thread", "javaName:3"),
        ("5", "java.lang.Class", "name:3"),
        ("6", "jdk.types.Method", "type:5& name:3"),
        ("7", "jdk.types.StackFrame", "method:6&"),
        ("8", "jdk.types.StackTrace", "frames:7["),
        (
            "9",
            "jdk.ExecutionSample",
            "startTime:2 sampledThread:4& stackTrace:8&",
        ),
        (
            "10",
            "jdk.ObjectAllocationSample",
            "startTime:2 eventThread:4& stackTrace:8& weight:2",
        ),
    ];
    let (mut strings, mut elements) = (Vec::new(), Vec::new());
    let mut element = |name: &str, attributes: &[&str], children: usize| {
        let mut index = |text: &str| (strings.push(jfr_text(text)), strings.len() as u64 - 1).1;
        elements.extend([index(name), attributes.len() as u64 / 2]);
        elements.extend(
            attributes
                .iter()
                .map(|text| index(text))
                .chain([children as u64]),
        );
    };
    element("root", &[], classes.len());
    for (id, name, fields) in classes {
        element(
            "class",
            &["id", id, "name", name],
            fields.split_whitespace().count(),
        );
        for (name, class) in fields
            .split_whitespace()
            .map(|field| field.split_once(':').unwrap())
        {
            let (pooled, dimension) = (
                class.ends_with('&').to_string(),
                u8::from(class.ends_with('[')).to_string(),
            );
            element(
                "field",
                &[
                    "name",
                    name,
                    "class",
                    class.trim_end_matches(['&', '[']),
                    "constantPool",
                    &pooled,
                    "dimension",
                    &dimension,
                ],
                0,
            );
        }
    }
    jfr_event(
        &[
            packed(&[0, 0, 0, 1, strings.len() as u64]),
            strings.concat(),
            packed(&elements),
        ]
        .concat(),
    )
}

/// Two chunks, in which the same keys mean different methods and the clocks differ.
pub fn jfr() -> Vec<u8> {
    let chunk = |leaf: &str, start_seconds: u64, ticks_per_second: u64| {
        let pools = [
            packed(&[1, 0, 0, 0, 0, 4, 4, 1, 1]),
            jfr_text("main"),
            packed(&[5, 1, 1]),
            jfr_text("demo/Kiln"),
            packed(&[6, 2, 1, 1]),
            jfr_text("run"),
            packed(&[2, 1]),
            jfr_text(leaf),
            packed(&[8, 1, 1, 2, 2, 1]),
        ];
        let events = [
            packed(&[9, 0, 1, 1]),
            packed(&[9, ticks_per_second, 1, 1]),
            packed(&[10, 5, 1, 1, 4096]),
            pools.concat(),
        ];
        let body = [
            events.iter().flat_map(|event| jfr_event(event)).collect(),
            jfr_metadata(),
        ]
        .concat();
        let header = [
            68 + body.len() as u64,
            0,
            0,
            start_seconds * 1_000_000_000,
            0,
            0,
            ticks_per_second,
        ]
        .map(u64::to_be_bytes);
        [
            b"FLR\0\0\x02\0\x01",
            header.as_flattened(),
            &[0, 0, 0, 1],
            &body,
        ]
        .concat()
    };
    [chunk("load", 100, 1000), chunk("fire", 102, 50)].concat()
}

/// A heap profile of two samples. In the second, `heat` is inlined into `fire`.
pub fn pprof() -> Vec<u8> {
    let number = |field: u64, value: u64| packed(&[field << 3, value]);
    let nested = |field: u64, parts: &[Vec<u8>]| {
        let body = parts.concat();
        [packed(&[field << 3 | 2, body.len() as u64]), body].concat()
    };
    let line = |function: u64| nested(4, &[number(1, function)]);
    let strings = [
        "", "main", "load", "fire", "heat", "objects", "count", "space", "bytes",
    ];
    [
        nested(1, &[number(1, 5), number(2, 6)]),
        nested(1, &[number(1, 7), number(2, 8)]),
        nested(
            2,
            &[
                nested(1, &[packed(&[2, 1])]),
                nested(2, &[packed(&[1, 100])]),
            ],
        ),
        nested(
            2,
            &[
                nested(1, &[packed(&[3, 1])]),
                nested(2, &[packed(&[2, 30])]),
            ],
        ),
        nested(4, &[number(1, 1), line(1)]),
        nested(4, &[number(1, 2), line(2)]),
        nested(4, &[number(1, 3), line(4), line(3)]),
        (1..=4)
            .flat_map(|id| nested(5, &[number(1, id), number(2, id)]))
            .collect(),
        strings.map(|text| nested(6, &[text.into()])).concat(),
    ]
    .concat()
}

/// A file under `tests/data`.
pub fn fixture(path: &str) -> Vec<u8> {
    std::fs::read(crate::support::repository("tests/data").join(path)).unwrap()
}

pub fn every_format() -> Vec<(&'static str, Vec<u8>)> {
    let library = "/opt/demo/libkiln.so";
    vec![
        ("perf-script", kiln_text().into()),
        ("folded", FOLDED.into()),
        ("dtrace", DTRACE.into()),
        ("cpuprofile", cpuprofile().into()),
        ("cpuprofile", old_cpuprofile().into()),
        ("chrome-trace", chrome_trace().into()),
        ("speedscope", speedscope(false).into()),
        ("speedscope", speedscope(true).into()),
        ("speedscope", fixture("faults/dotnet.json")),
        ("trace-event", fixture("faults/unsorted-spans.json")),
        ("firefox", fixture("formats/firefox.json")),
        ("firefox", fixture("formats/gecko.json")),
        ("stackprof", fixture("formats/stackprof.json")),
        ("xctrace", fixture("formats/xctrace.xml")),
        ("macos-sample", fixture("formats/macos-sample.txt")),
        ("bcc", fixture("formats/bcc.txt")),
        ("bpftrace", fixture("faults/bpftrace.txt")),
        ("austin", fixture("faults/austin-full.txt")),
        ("flamegraph-svg", fixture("flamegraphs/inferno.svg")),
        ("flamegraph-svg", fixture("flamegraphs/perl-inverted.svg")),
        ("jstack", crate::kept_files::real_dumps().into()),
        ("heapprofile", fixture("real/hoard.heapprofile")),
        ("go-text", fixture("real/go-heap.txt")),
        ("go-text", fixture("real/go-mutex.txt")),
        ("async-profiler", fixture("faults/async-traces.txt")),
        ("cprofile", fixture("python/3.13.prof")),
        ("pyinstrument", fixture("python/kiln.pyisession")),
        ("pprof", pprof()),
        ("jfr", jfr()),
        ("perf-data", perf_data(library, false, false)),
        ("perf-data", perf_data(library, true, false)),
        ("perf-data", perf_data(library, true, true)),
    ]
}
