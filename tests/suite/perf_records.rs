//! Kinds of perf.data that need hardware or rights which a test cannot count on,
//! written from the layout in the kernel's `perf_event.h`.

use crate::damage::{rounds, survive};
use crate::samples::{padded, perf_record, words};
use crate::support::{Place, stacks};

const KERNEL: u64 = -128_i64 as u64;
const USER: u64 = -512_i64 as u64;
const USER_DEFERRED: u64 = -640_i64 as u64;
const TASK: u64 = 7 << 32 | 7;
/// ip, tid, time, call chain and period.
const USUAL_FIELDS: u64 = 0x127;
const IDENTIFIER: u64 = 1 << 16;
/// Each is in a library of its own, after which its frame is named.
const A: u64 = 0x1100;
const B: u64 = 0x2100;
const C: u64 = 0x3100;

#[derive(Default)]
struct Event {
    id: u64,
    /// Among the software events.
    number: u64,
    more_fields: u64,
    read_format: u64,
    branch_type: u64,
    registers: u64,
}

impl Event {
    fn record(&self) -> Vec<u8> {
        let fields = USUAL_FIELDS | self.more_fields;
        let start = [96 << 32 | 1, self.number, 1, fields, self.read_format, 0];
        let rest = [0, 0, 0, self.branch_type, self.registers, 0, self.id];
        perf_record(64, 0, &[words(&start), words(&rest)].concat())
    }
}

fn mapping(start: u64, path: &str) -> Vec<u8> {
    perf_record(
        1,
        2,
        &[words(&[TASK, start, 0x1000, 0]), padded(path)].concat(),
    )
}

fn piped(events: &[Event], records: &[Vec<u8>]) -> Vec<u8> {
    [
        b"PERFILE2".to_vec(),
        words(&[16]),
        events.iter().flat_map(Event::record).collect(),
        perf_record(3, 2, &[words(&[TASK]), padded("kiln")].concat()),
        mapping(0x1000, "/opt/demo/a"),
        mapping(0x2000, "/opt/demo/b"),
        mapping(0x3000, "/opt/demo/c"),
        records.concat(),
    ]
    .concat()
}

fn sample(millis: u64, period: u64, rest: &[u64]) -> Vec<u8> {
    let start = words(&[A, TASK, millis * 1_000_000, period]);
    perf_record(9, 2, &[start, words(rest)].concat())
}

#[test]
fn lbr_callers_come_from_the_branch_stack() {
    let event = Event {
        more_fields: 1 << 11,
        branch_type: 1 << 11,
        ..Event::default()
    };
    let file = piped(
        &[event],
        &[sample(1, 1, &[2, USER, A, 2, B, A, 0, C, B, 0])],
    );
    assert_eq!(
        Place::new().pipe("fold -", file).stacks(),
        stacks("kiln;[c];[b];[a] 1")
    );
}

#[test]
fn deferred_callers_join_every_sample_with_their_cookie() {
    let deferring = |cookie| {
        sample(
            0,
            1,
            &[4, KERNEL, 0xffff_8000_0000_1000, USER_DEFERRED, cookie],
        )
    };
    let records = [
        deferring(41),
        deferring(41),
        perf_record(22, 2, &words(&[41, 2, A, B])),
        deferring(42),
        perf_record(22, 2, &words(&[42, 1, C])),
    ];
    let found = Place::new()
        .pipe("fold -", piped(&[Event::default()], &records))
        .stacks();
    assert_eq!(
        found,
        stacks("kiln;[b];[a];[unknown] 2\nkiln;[c];[unknown] 1")
    );
}

#[test]
fn lost_samples_count_once() {
    let records = [
        sample(1, 1, &[2, USER, A]),
        perf_record(2, 0, &words(&[0, 5])),
        perf_record(13, 0, &words(&[5])),
    ];
    Place::new()
        .pipe("fold -", piped(&[Event::default()], &records))
        .warns("lost 5 samples");
}

#[test]
fn a_leaders_sample_weighs_each_member_by_its_rise() {
    let member = |id, number| Event {
        id,
        number,
        more_fields: 1 << 4 | IDENTIFIER,
        read_format: 1 << 2 | 1 << 3,
        ..Event::default()
    };
    let read = |millis: u64, faults, leaf| {
        let start = [1, leaf, TASK, millis * 1_000_000, 10];
        let rest = [2, millis * 10, 1, faults, 2, 2, USER, leaf];
        perf_record(9, 2, &[words(&start), words(&rest)].concat())
    };
    let file = piped(
        &[member(1, 0), member(2, 2)],
        &[read(1, 3, A), read(2, 3, B), read(3, 10, C)],
    );
    let fold = |event: &str| {
        Place::new()
            .pipe(&format!("fold - --weight period --event {event}"), &file)
            .stacks()
    };
    assert_eq!(
        fold("cpu-clock"),
        stacks("kiln;[a] 10\nkiln;[b] 10\nkiln;[c] 10")
    );
    assert_eq!(fold("page-faults"), stacks("kiln;[a] 3\nkiln;[c] 7"));
}

#[test]
fn time_off_the_cpu_is_weighed_by_its_length() {
    let name = perf_record(78, 0, &[words(&[2, 0]), padded("offcpu-time")].concat());
    let records = [
        name,
        sample(1, 900, &[2, USER, A]),
        sample(2, 100, &[2, USER, B]),
    ];
    let found = Place::new()
        .pipe("info --json -", piped(&[Event::default()], &records))
        .json();
    assert_eq!(found["hottest"][0]["share"], 0.9);
}

#[test]
fn the_time_of_day_is_no_part_of_a_threads_name() {
    let text = "kiln 700 [001] 2026-01-02 03:04:05.123456 10.000000: 1 cpu-clock:\n\t401130 main (/opt/kiln)\n\n";
    assert_eq!(
        Place::new().pipe("fold -", text).stacks(),
        stacks("kiln;main 1")
    );
}

#[test]
#[ignore = "needs binutils for arm64"]
fn an_arm64_leaf_gets_its_caller_from_the_link_register() {
    const LINK_REGISTER: u64 = 1 << 30;
    const TEXT: u64 = 0x41_0000;
    let function = |name: &str, body: &str| {
        format!(
            ".globl {name}\n.type {name},%function\n{name}:\n.cfi_startproc\n{body}\nret\n.cfi_endproc\n.size {name},.-{name}\n"
        )
    };
    let framed = |callee: &str| {
        format!(
            "stp x29,x30,[sp,-16]!\n.cfi_def_cfa_offset 16\n.cfi_offset 29,-16\n.cfi_offset 30,-8\nbl {callee}\nnop"
        )
    };
    let place = Place::new();
    let source = [
        function("main", &framed("fire")),
        function("fire", &framed("heat")),
        function("heat", "nop"),
    ];
    place.write("k.s", source.concat());
    place.tool("aarch64-linux-gnu-as", "k.s -o k.o");
    let id = "ab".repeat(20);
    place.tool(
        "aarch64-linux-gnu-ld",
        &format!("k.o -o k -e main -Ttext={TEXT:#x} --build-id=0x{id}"),
    );
    let (in_main, in_fire, in_heat) = (TEXT + 8, TEXT + 24, TEXT + 32);
    let mapped = [
        words(&[TASK, 0x40_0000, 0x2_0000, 0]),
        [&[20, 0, 0, 0][..], &[0xab; 20], &[0; 8]].concat(),
        padded(place.path("k").to_str().unwrap()),
    ];
    let event = Event {
        more_fields: 1 << 12,
        registers: LINK_REGISTER,
        ..Event::default()
    };
    let records = [
        perf_record(
            80,
            0,
            &[
                &words(&[6])[..],
                &12_u32.to_le_bytes(),
                b"aarch64\0\0\0\0\0",
            ]
            .concat(),
        ),
        perf_record(10, 2 | 1 << 14, &mapped.concat()),
        sample(1, 1, &[3, USER, in_heat, in_main, 2, in_fire]),
        // Here the link register is stale: it still points after the call to `heat`.
        sample(2, 1, &[3, USER, in_fire, in_main, 2, in_fire]),
    ];
    let found = place.pipe("fold -", piped(&[event], &records)).stacks();
    assert_eq!(found, stacks("kiln;main;fire;heat 1\nkiln;main;fire 1"));
}

#[test]
fn no_mutation_of_counters_branches_or_a_copied_stack_panics() {
    let event = Event {
        more_fields: 1 << 4 | 1 << 11 | 1 << 12 | 1 << 13,
        read_format: 1 << 2 | 1 << 3,
        branch_type: 1 << 11,
        registers: 0b111 << 6,
        ..Event::default()
    };
    let (counters, chain, branches) = ([1, 5, 0], [2, USER, A], [1, B, A, 0]);
    let (registers, stack) = ([2, 0x9000, 0x9000, A], [32, 0x9010, B, 0, C, 32]);
    let rest = [&counters[..], &chain, &branches, &registers, &stack].concat();
    let file = piped(
        &[event],
        &[sample(1, 1, &rest), perf_record(22, 2, &words(&[41, 1, A]))],
    );
    assert_eq!(
        Place::new().pipe("fold -", &file).stacks(),
        stacks("kiln;[a] 1")
    );
    assert!(survive(&file, rounds()) > 5);
}

#[test]
#[cfg(target_os = "linux")]
fn a_jit_map_with_two_names_for_an_address_gets_a_warning() {
    let pid = u64::from(std::process::id());
    let task = pid << 32 | pid;
    let feature = |number: u64, setting: &str| {
        let text = std::fs::read_to_string(format!("/proc/sys/kernel/{setting}")).unwrap();
        let text = padded(text.trim());
        let length = (text.len() as u32).to_le_bytes().to_vec();
        perf_record(
            80,
            0,
            &[words(&[number]), length, text, vec![0; 4]].concat(),
        )
    };
    let records = [
        feature(3, "hostname"),
        feature(4, "osrelease"),
        perf_record(
            1,
            2,
            &[words(&[task, 0x8000, 0x1000, 0]), padded("//anon")].concat(),
        ),
        perf_record(9, 2, &words(&[0x8110, task, 1, 1, 2, USER, 0x8110])),
    ];
    let map = format!("/tmp/perf-{pid}.map");
    let warnings = [
        "8100 40 first\n8200 40 second\n",
        "8100 40 first\n8108 40 second\n",
    ]
    .map(|entries| {
        std::fs::write(&map, entries).unwrap();
        Place::new()
            .pipe("fold -", piped(&[Event::default()], &records))
            .err
    });
    std::fs::remove_file(map).unwrap();
    assert_eq!(warnings[0], "");
    assert!(
        warnings[1].contains("misnamed; `node --cpu-prof`"),
        "{warnings:?}"
    );
}
