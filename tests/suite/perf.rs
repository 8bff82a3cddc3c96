//! Programs that the tests build, and record with the real perf.
#![cfg(target_os = "linux")]

use std::collections::BTreeMap;

use crate::support::{Place, outcome};

const C: &str = "
#include <stdlib.h>
#include <unistd.h>
#include <sys/wait.h>
volatile long sink;
static void heat(void) { for (long i = 0; i < 20000; i++) sink += i; getppid(); }
void fire(int rounds) { while (rounds--) heat(); }
int main(int count, char **words) { int child = fork(); fire(count > 1 ? atoi(words[1]) : 6000); if (child) wait(0); }
";

const RUST: &str = "
trait Glaze { fn apply(&self) -> usize; }
impl<T: std::fmt::Debug> Glaze for Vec<T> { fn apply(&self) -> usize { format!(\"{self:?}\").len() } }
fn main() { std::thread::spawn(|| (0..3000).map(|n| (0..n).collect::<Vec<u32>>().apply()).sum::<usize>()).join().unwrap(); }
";

fn with_kiln() -> Place {
    let place = Place::new();
    place.write("kiln.c", C);
    place.tool("cc", "-g -fno-omit-frame-pointer kiln.c -o kiln");
    place
}

/// perf 6.1 misnames the stubs through which libraries call each other, so those count as their caller.
/// It also names the loader's first return address after the label that follows the call.
fn without_stubs(stacks: BTreeMap<String, f64>) -> BTreeMap<String, f64> {
    let mut merged = BTreeMap::new();
    for (stack, count) in stacks {
        let frames: Vec<&str> = stack
            .split(';')
            .filter(|frame| {
                !frame.ends_with("@plt") && !frame.starts_with('[') && *frame != "_init"
            })
            .collect();
        *merged
            .entry(frames.join(";").replace("_dl_start_user", "_start"))
            .or_default() += count;
    }
    merged
}

/// Records into `p`, checks that both readers agree, and gives the stacks as text.
fn record_and_compare(place: &Place, options: &str) -> String {
    place.tool("perf", &format!("record -q -N -g -F 2000 -o p {options}"));
    let theirs = place
        .pipe("fold -", place.tool("perf", "script -i p"))
        .stacks();
    let ours = outcome(place.command("fold p --no-inline").env("PATH", ""), b"").stacks();
    assert_eq!(without_stubs(ours.clone()), without_stubs(theirs));
    format!("{ours:?}")
}

#[test]
#[ignore = "needs perf and a C compiler"]
fn a_c_programs_stacks_match_perf_script() {
    let place = with_kiln();
    assert!(record_and_compare(&place, "-z ./kiln").contains("main;fire;heat"));
    // A rebuilt program's symbols would be wrong for the old recording.
    place.tool("cc", "-O1 kiln.c -o kiln");
    let stale = outcome(place.command("fold p").env("HOME", place.path("")), b"")
        .warns("changed since the recording")
        .out;
    assert!(stale.contains("[kiln]") && !stale.contains("heat"));
}

#[test]
#[ignore = "needs perf"]
fn a_rust_programs_stacks_match_perf_script() {
    let place = Place::new();
    place.write("glaze.rs", RUST);
    place.tool("rustc", "-C force-frame-pointers=yes glaze.rs");
    assert!(
        record_and_compare(&place, "./glaze")
            .contains("<alloc::vec::Vec<T> as glaze::Glaze>::apply")
    );
}

#[test]
#[ignore = "needs perf, a C compiler and binutils"]
fn separate_debug_files_pipes_and_series_are_read() {
    let place = with_kiln();
    place.tool("objcopy", "--only-keep-debug kiln kiln.debug");
    place.tool("objcopy", "--strip-all --add-gnu-debuglink=kiln.debug kiln");
    let piped = place
        .program("perf", "record -q -N -g -o - ./kiln")
        .output()
        .unwrap()
        .stdout;
    assert!(
        place
            .pipe("fold -", piped)
            .ok()
            .out
            .contains("main;fire;heat")
    );
    std::fs::create_dir(place.path("series")).unwrap();
    place.tool(
        "perf",
        "record -q -N -g -m 8 --switch-output=40K -o series/p ./kiln",
    );
    let count = |input: &str| {
        place.run(&format!("info {input} --json")).json()["samples"]
            .as_u64()
            .unwrap()
    };
    let parts = place.names("series");
    let in_parts: u64 = parts
        .iter()
        .map(|name| place.run(&format!("info series/{name} --json")))
        .filter(|part| part.code == Some(0))
        .map(|part| part.json()["samples"].as_u64().unwrap())
        .sum();
    assert!(parts.len() > 1 && count("series") == in_parts);
    let stacks = place.run("fold series --from 100ms").stacks();
    let named: f64 = stacks
        .iter()
        .filter(|entry| entry.0.contains(";main;"))
        .map(|entry| entry.1)
        .sum();
    assert!(
        named > 0.9 * stacks.values().sum::<f64>(),
        "later files lost the forked child's mappings: {stacks:?}"
    );
}

#[test]
#[ignore = "needs perf and a C compiler"]
fn dwarf_recordings_are_unwound_without_perf_and_show_inlined_calls() {
    let place = with_kiln();
    place.tool(
        "cc",
        "-O2 -g -fno-inline-functions -fno-optimize-sibling-calls kiln.c -o kiln",
    );
    place.tool("perf", "record -q -N --call-graph dwarf -F 500 -o p ./kiln");
    let fold = |options: &str| {
        let mut command = place.command(&format!("fold p {options}"));
        outcome(command.env("PATH", ""), b"").ok().out
    };
    assert!(fold("").contains(";main;fire;heat "));
    let outlined = fold("--no-inline");
    assert!(outlined.contains(";main") && !outlined.contains("fire;heat"));
    assert!(fold("--lines").contains("kiln.c:6"));
}

#[test]
#[ignore = "needs perf, a C compiler, binutils and xz"]
fn a_stripped_program_is_named_from_its_mini_debug_info() {
    let place = with_kiln();
    place.tool("objcopy", "--only-keep-debug --strip-debug kiln mini");
    place.tool("xz", "mini");
    place.tool(
        "objcopy",
        "--strip-all --add-section .gnu_debugdata=mini.xz kiln",
    );
    place.tool("perf", "record -q -N -g -o p ./kiln");
    assert!(place.run("fold p").ok().out.contains("main;fire;heat"));
}

#[test]
#[ignore = "needs perf and a C compiler"]
fn record_keeps_each_recording_and_renders_it() {
    let place = with_kiln();
    for _ in 0..2 {
        assert_eq!(
            place.run("record --size 100x100 --json -- ./kiln").json()["output"],
            "kiln.gif"
        );
    }
    place
        .run("record -o x.gif -- ./no-such-program")
        .fails(1, "check that the command exists");
    assert_eq!(
        place.names(""),
        [
            "kiln",
            "kiln-2.perf.txt.gz",
            "kiln.c",
            "kiln.gif",
            "kiln.perf.txt.gz",
            "s"
        ]
    );
    assert!(
        place
            .run("fold kiln.perf.txt.gz")
            .ok()
            .out
            .contains("main;fire;heat")
    );
}

#[test]
#[ignore = "needs perf"]
fn record_stops_on_time_and_on_ctrl_c_and_still_renders() {
    let place = Place::new();
    let mut busy = place
        .program("sh", "-c")
        .arg("while :; do :; done")
        .spawn()
        .unwrap();
    let timed = place.run(&format!(
        "record -p {} --time 500ms --size 100x100 -o a.gif",
        busy.id()
    ));
    let mut open_ended = place
        .command(&format!(
            "record -p {} --size 100x100 -q -o b.gif",
            busy.id()
        ))
        .spawn()
        .unwrap();
    // While perf runs, its file is in a hidden directory.
    let has_samples = |name: &String| {
        let raw = place.path(name).join("perf.data");
        raw.metadata().is_ok_and(|file| file.len() >= 50_000)
    };
    while !place.names("").iter().any(has_samples) && open_ended.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    let interrupted = rustix::process::kill_process(
        rustix::process::Pid::from_child(&open_ended),
        rustix::process::Signal::INT,
    );
    let status = open_ended.wait().unwrap();
    busy.kill().and_then(|()| busy.wait()).unwrap();
    timed.ok();
    assert!(
        interrupted.is_ok()
            && status.success()
            && place.animation("a.gif").len() > 1
            && place.animation("b.gif").len() > 1
    );
}

#[test]
fn a_missing_or_refused_perf_gets_the_exact_fix() {
    let place = Place::new();
    let record = || {
        outcome(
            place
                .command("record -- /bin/sh")
                .env("PATH", place.path("bin")),
            b"",
        )
    };
    record().fails(1, "apt install linux-perf");
    place.script(
        "bin/perf",
        "echo 'Consider adjusting /proc/sys/kernel/perf_event_paranoid setting' >&2; exit 255",
    );
    record().fails(1, "sudo sysctl kernel.perf_event_paranoid=1");
    assert_eq!(place.names(""), ["bin", "s"]);
}
