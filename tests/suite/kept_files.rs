//! What people keep instead of a recording: flamegraph SVGs, thread dumps and text reports. Also
//! the formats that are only recognised.

use std::io::Read;

use crate::samples::fixture;
use crate::support::{Outcome, Place, SMALL, stacks};

fn text(path: &str) -> String {
    String::from_utf8(fixture(path)).unwrap()
}

fn fold(arguments: &str, input: impl AsRef<[u8]>) -> Outcome {
    Place::new().pipe(&format!("fold - {arguments}"), input)
}

/// The part of `whole` before `mark`.
fn before<'a>(whole: &'a str, mark: &str) -> &'a str {
    &whole[..whole.find(mark).unwrap()]
}

/// An inverted flamegraph of (tooltip, row, left, width) boxes.
fn svg(boxes: &[(&str, usize, f64, f64)]) -> String {
    let group = |&(tooltip, row, x, width): &(&str, usize, f64, f64)| {
        format!(r#"<g><title>{tooltip}</title><rect x="{x}" y="{row}" width="{width}"/></g>"#)
    };
    format!("<svg>{}</svg>", boxes.iter().map(group).collect::<String>())
}

const ALL: (&str, usize, f64, f64) = ("all (10 samples, 100%)", 0, 0.0, 100.0);

#[test]
fn a_flamegraph_gives_back_the_stacks_that_it_was_drawn_from() {
    let folded = text("flamegraphs/kiln.folded");
    // This version of flamegraph.pl draws angle brackets as parentheses.
    let as_perl_draws_it = folded.replace('<', "(").replace('>', ")");
    for (name, source) in [
        ("inferno", &folded),
        ("inferno-inverted", &folded),
        ("inferno-differential", &folded),
        ("perl", &as_perl_draws_it),
        ("perl-inverted", &as_perl_draws_it),
    ] {
        let found = fold("", fixture(&format!("flamegraphs/{name}.svg")));
        let found = found.warns("count as their parents'");
        assert_eq!(
            found.err.contains("those of the second profile"),
            name.ends_with("differential")
        );
        assert_eq!(found.stacks(), fold("", source).stacks(), "{name}");
    }
}

#[test]
fn boxes_that_a_flamegraph_left_out_count_as_their_parents() {
    let found = fold("--event bytes", fixture("flamegraphs/inferno-pruned.svg")).stacks();
    assert_eq!(found["kiln;main;fire;heat"], 4500.0);
    assert_eq!(found["kiln;main;load (2 pots, 50%)"], 1500.0);
    assert_eq!(found.values().sum::<f64>(), 10_000.0);
}

#[test]
fn widths_replace_counts_that_were_rounded_away() {
    let found = fold("", fixture("flamegraphs/perl-rounded.svg"));
    let found = found.warns("using the boxes' widths").stacks();
    assert_eq!(found["kiln;main;fire;heat"], 1.2);
    assert_eq!(found["vent;main;cool"], 0.3);
}

#[test]
fn flamegraphs_form_a_series_and_can_be_compared() {
    let place = Place::new();
    let only = |tooltip| svg(&[ALL, (tooltip, 1, 0.0, 100.0)]);
    place.write("runs/2.svg", only("load (10 samples, 100.00%)"));
    place.write("runs/10.svg", only("fire (10 samples, 100.00%)"));
    place.run("fold runs --windows 2 -o windows/").ok();
    assert_eq!(place.read("windows/0000.folded"), b"load 10\n");
    assert_eq!(place.read("windows/0001.folded"), b"fire 10\n");

    place.run("compare runs/2.svg runs/10.svg -o c.svg").ok();
    let comparison = place.text("c.svg");
    assert!(comparison.contains(">load") && comparison.contains(">fire"));
}

#[test]
fn an_svgs_entities_are_neither_loaded_nor_expanded() {
    let place = Place::new();
    place.write("secret", "hidden");
    let entities = r#"<!DOCTYPE svg [<!ENTITY a SYSTEM "secret"><!ENTITY b "&a;&a;">]>"#;
    let graph = svg(&[
        ALL,
        ("&a;&b;&#65;&lt; (10 samples, 100.00%)", 1, 0.0, 100.0),
    ]);
    let found = place.pipe("fold -", format!("{entities}{graph}"));
    assert_eq!(found.stacks(), stacks("&a:&b:A< 10"));
}

#[test]
fn an_svgs_depth_has_limits() {
    fold("", format!("<svg>{}", "<g>".repeat(100_000))).fails(1, "limit of 64");
    let rows = (1..20_000).map(|row| ("f (10 samples, 100.00%)", row, 0.0, 100.0));
    let tower: Vec<_> = [ALL].into_iter().chain(rows).collect();
    let found = fold("", svg(&tower)).warns("limit of 16384 frames");
    assert!(found.out.ends_with("f;[too deep] 10\n"));
}

#[test]
fn an_svg_that_is_no_whole_flamegraph_is_refused() {
    let place = Place::new();
    place.run(&format!("s {SMALL} -o own.svg")).ok();
    place.run("info own.svg").fails(1, "that flamereel drew");

    let whole = text("flamegraphs/perl.svg");
    let half = ("main (5 samples, 50.00%)", 1, 0.0, 50.0);
    let adrift = ("fire (4 samples, 40.00%)", 2, 55.0, 40.0);
    for (input, words) in [
        (before(&whole, "</svg>").to_owned(), "cut off"),
        (before(&whole, "height=\"15").to_owned(), "cut off"),
        (whole.replacen("</g>", "</a>", 1), "not valid XML"),
        (svg(&[("A logo", 0, 0.0, 9.0)]), "not a flamegraph"),
        (svg(&[half]), "no box `all`"),
        (svg(&[ALL, half, adrift]), "'fire' of this SVG does not fit"),
    ] {
        fold("", input).fails(1, words);
    }
}

/// Three dumps a second apart: from `jstack`, `jcmd Thread.print` and `jstack -l`.
pub fn real_dumps() -> String {
    let mut dumps = String::new();
    flate2::read::GzDecoder::new(fixture("real/stall.jstack.txt.gz").as_slice())
        .read_to_string(&mut dumps)
        .unwrap();
    dumps
}

/// One dump, in which the only thread runs `function`.
fn dump(date: &str, function: &str) -> String {
    format!(
        "{date}\nFull thread dump OpenJDK 64-Bit Server VM (17 mixed mode):\n\n\
         \"main\" #1 prio=5 nid=0x1 runnable\n   java.lang.Thread.State: RUNNABLE\n\
         \tat Kiln.{function}(Kiln.java:9)\n\nJNI global refs: 1\n\n"
    )
}

#[test]
fn dumps_with_no_break_spaces_are_read_whole() {
    let pasted = real_dumps().replace(' ', "\u{a0}");
    assert_eq!(fold("", &pasted).stacks(), fold("", real_dumps()).stacks());
}

#[test]
fn dumps_with_a_terminals_colors_are_read_whole() {
    let dumps = real_dumps();
    let wanted = fold("", &dumps).stacks();
    let searched = dumps.replace(
        "Full thread dump",
        "\x1b[01;31m\x1b[KFull thread dump\x1b[m\x1b[K",
    );
    assert_eq!(fold("", searched).stacks(), wanted);
    let logged = dumps.replace('\n', "\x1b[0m\n\x1b[32m");
    assert_eq!(fold("", logged).stacks(), wanted);
}

#[test]
fn a_threads_state_decides_its_events() {
    let dumps = real_dumps();
    assert_eq!(fold("", &dumps).stacks(), stacks("Stall.main;Stall.fire 3"));
    let blocked = fold("--event lock", &dumps).stacks();
    let count_in = |function: &str| {
        let holding = blocked.iter().filter(|(stack, _)| stack.contains(function));
        holding.map(|(_, count)| count).sum::<f64>()
    };
    assert_eq!(
        ["Stall.glaze", "Stall.load", ""].map(count_in),
        [3.0, 3.0, 6.0]
    );
    let listener = fold("--event wall --thread listener", &dumps).ok().out;
    assert!(listener.ends_with(";sun.nio.ch.Net.accept 3\n"));

    let info = Place::new()
        .pipe("info - --json --event wall", &dumps)
        .json();
    assert_eq!(info["samples"], 24);
    assert_eq!(info["duration_s"].as_f64(), Some(3.0));
    assert!(info["threads"].to_string().contains(r#"loader \"a\""#));
}

#[test]
fn dumps_are_placed_by_their_dates_and_last_until_the_next() {
    let place = Place::new();
    place.write("dumps/a", dump("2028-03-01 00:00:05", "cool"));
    place.write("dumps/b", dump("2028-02-29 23:59:45", "load"));
    place.write("dumps/c", dump("2028-02-29 23:59:55", "fire"));
    let info = place.run("info dumps --json").json();
    assert_eq!(info["duration_s"].as_f64(), Some(30.0));
    let middle = place.run("fold dumps --from 10s --to 20s");
    assert_eq!(middle.stacks(), stacks("Kiln.fire 1"));

    let same_second = ["load", "fire"].map(|name| dump("2028-02-29 12:00:00", name));
    let later = fold("--from 0.5s", same_second.concat());
    assert_eq!(later.stacks(), stacks("Kiln.fire 1"));
}

#[test]
fn one_dump_or_dumps_without_dates_have_no_time() {
    let dated = dump("2028-02-29 12:00:00", "load");
    Place::new()
        .pipe("- --window 1s", &dated)
        .fails(1, "no timestamps");
    let found = fold("", dated + &dump("", "fire")).warns("1 dump without a date");
    assert_eq!(found.stacks(), stacks("Kiln.load 1\nKiln.fire 1"));
}

#[test]
fn only_a_dumps_own_stacks_are_read_from_a_log() {
    let log = "starting; port 80\nFull thread dump OpenJDK 64-Bit Server VM:\n\n\
        \"a\" Id=7 BLOCKED on Kiln@1 owned by \"b\" Id=8\n\
        \tat app//Kiln.glaze(Kiln.java:2)\n\tat java.base@17/java.lang.Thread.run(Thread.java:8)\n\n\
        \"b\" #8\n   Carrying virtual thread #9\n\tat Pool.run(Pool.java:1)\n\
           Mounted virtual thread #9\n\tat Kiln.fire(Kiln.java:3)\n\tat Kiln.serve(Kiln.java:4)\n\n\
        Found one Java-level deadlock:\n\"a\":\n\tat Kiln.glaze(Kiln.java:2)\n\n\
        java.lang.Error\n\tat Kiln.fail(Kiln.java:5)\n";
    let blocked = "java.lang.Thread.run;Kiln.glaze 1";
    let running = "Pool.run;Kiln.serve;Kiln.fire 1";
    for (arguments, wanted) in [
        ("--event lock --thread a", blocked.to_owned()),
        ("--event cpu", running.to_owned()),
        ("--event wall", format!("{blocked}\n{running}")),
    ] {
        assert_eq!(fold(arguments, log).stacks(), stacks(&wanted));
    }
}

#[test]
fn a_stack_that_the_dump_shortened_is_drawn_as_truncated() {
    let place = Place::new();
    let shortened = dump("", "fire").replace(":9)\n", ":9)\n\t...\n");
    let two_dumps = shortened.repeat(2);
    place.pipe("- --style blog -o a.svg", two_dumps).ok();
    let clip = place.text("a.svg");
    assert!(clip.contains(">[truncated]"));
}

#[test]
fn a_stack_that_is_cut_off_is_left_out() {
    let dumps = real_dumps();
    let last_root = dumps.rfind("\tat Stall.main").unwrap();
    let go = text("faults/go-text-profile.txt");
    let traces = text("faults/async-traces.txt");
    for (input, wanted) in [
        (&dumps[..last_root], "Stall.main;Stall.fire 2"),
        (
            before(&go, "#\t0x4a2054"),
            "runtime.main;main.main;main.loadCart 2097152",
        ),
        (
            before(&traces, "  [ 1] java.lang"),
            "java.lang.Thread.run;shop.Cart.total;shop.Prices.lookup 7",
        ),
    ] {
        let found = fold("--weight period", input).warns("cut off");
        assert_eq!(found.stacks(), stacks(wanted));
    }
}

#[test]
fn a_v8_heap_profile_gives_the_bytes_in_use() {
    let profile = text("real/hoard.heapprofile");
    for input in [format!(r#"{{"profile":{profile}}}"#), profile.clone()] {
        let found = fold("--event inuse_space --weight period", input).stacks();
        let bytes_in = |leaf: &str| {
            let ending = found.iter().find(|(stack, _)| stack.ends_with(leaf));
            *ending.unwrap().1
        };
        assert_eq!(
            [";load", ";glaze"].map(bytes_in),
            [9_706_000.0, 1_801_072.0]
        );
    }
    fold("", before(&profile, "glaze")).fails(1, "cut off");
}

#[test]
fn gos_text_gives_the_values_of_its_protobuf() {
    for (profile, events) in [
        (
            "heap",
            "alloc_objects alloc_space inuse_objects inuse_space",
        ),
        ("block", "contentions delay"),
        ("mutex", "contentions delay"),
    ] {
        for event in events.split(' ') {
            let read = |ending: &str| {
                let file = fixture(&format!("real/go-{profile}.{ending}"));
                fold(&format!("--event {event} --weight period"), file).stacks()
            };
            assert_eq!(read("txt"), read("pb.gz"), "{profile} {event}");
        }
    }
    let block = |arguments| fold(arguments, fixture("real/go-block.txt")).stacks();
    assert_eq!(block(""), block("--event delay"));
    let goroutines = text("real/go-goroutine.txt");
    let found = fold("", goroutines.trim_end()).ok();
    assert_eq!(found.err, "");
    assert_eq!(found.stacks()["main.cool;time.Sleep"], 3.0);
}

#[test]
fn gos_heap_text_shows_the_bytes_in_use_by_default() {
    let profile = text("faults/go-text-profile.txt");
    assert_eq!(
        fold("--weight period", &profile).stacks(),
        stacks(
            "runtime.main;main.main;main.loadCart 2097152\n\
             runtime.main;main.main;main.render 1048576"
        )
    );
    let with_lines = fold("--lines", &profile).ok().out;
    assert!(with_lines.contains("main.loadCart (cart.go:21)"));
}

#[test]
fn async_profilers_text_gives_its_stacks_and_says_what_it_lacks() {
    let report = text("faults/async-traces.txt");
    assert_eq!(
        fold("", &report).stacks(),
        stacks(
            "java.lang.Thread.run;shop.Cart.total 3\n\
             java.lang.Thread.run;shop.Cart.total;shop.Prices.lookup 7"
        )
    );
    fold("", report.replace(": 10", ": 25")).warns("only 10 of its 25 samples");
    fold("", before(&report, "--- 7")).fails(1, "-o collapsed");

    let allocations = "--- 4096 bytes (100.00%), 1 sample\n  [ 0] byte[]\n  [ 1] [main tid=7]\n\n";
    assert_eq!(
        fold("--weight period --thread main", allocations).stacks(),
        stacks("[main tid=7];byte[] 4096")
    );
}

#[test]
fn formats_that_are_not_read_get_their_name_and_a_command() {
    let refusals: [(&[u8], &str, &str); 13] = [
        (
            b"go 1.23 trace\0\0\0\x01",
            "Go execution trace",
            "go tool trace -pprof",
        ),
        (
            b"goroutine 1 [running]:\nmain.main()\n",
            "goroutines",
            "/debug/pprof/goroutine",
        ),
        (
            b"v8-version,11,3,244,8,-node.38,0\n",
            "V8's log",
            "node --cpu-prof",
        ),
        (
            br#"{"threads":[{"threadName":"main","blockedCount":0}]}"#,
            "Actuator",
            "text/plain",
        ),
        (
            br#"{"start_time": 1,"root_frame": {}}"#,
            "pyinstrument",
            "-o app.pyisession",
        ),
        (
            br#"{"exporter": "pyinstrument", "profiles": []}"#,
            "pyinstrument",
            "-o app.pyisession",
        ),
        (
            b"<!DOCTYPE html>\n<script>var pyinstrumentHTMLRenderer=",
            "pyinstrument",
            "-o app.pyisession",
        ),
        (
            b"\n  _     ._   __/__   _ _  _  _ _/_   Recorded: 13:24:32  Samples:  12\n",
            "pyinstrument",
            "-o app.pyisession",
        ),
        (
            b"events: Ir\nfl=a.c\nfn=main\n16 20\n+1 3\n+2 9\n+1 4\n",
            "callgrind",
            "flamereel record",
        ),
        (
            b"creator: xdebug 3.2.0\ncmd: a.php\nevents: Time\n",
            "Xdebug",
            "trace_format=3",
        ),
        (
            br#"{"recording":{"instrumentTypes":["timeline-record-type-cpu"]}}"#,
            "Safari",
            "jq -r",
        ),
        (
            br#"{"snapshot":{"meta":{"node_fields":[]}},"nodes":[]}"#,
            "heap snapshot",
            "--heap-prof",
        ),
        (
            b"<html lang='en'>\n<a href='#'>async-profiler</a>",
            "async-profiler's HTML",
            "jfrconv",
        ),
    ];
    for (input, name, command) in refusals {
        let refusal = fold("", input);
        assert!(refusal.err.contains(command), "{}", refusal.err);
        refusal.fails(1, name);
    }
}

#[test]
fn invalid_json_is_refused_by_its_line_in_the_file() {
    let trace = text("faults/unescaped-name.json");
    let event = r#"{"ph":"X","name":"f","pid":1,"tid":1,"ts":1,"dur":1},"#;
    let many_events = format!("\"traceEvents\": [{}", format!("\n{event}").repeat(50_000));
    for (input, place) in [
        (trace.clone(), "line 13, column 65"),
        (format!("$ cat run.json\n{trace}"), "line 14,"),
        (
            trace.replace("\"traceEvents\": [", &many_events),
            "line 50013:",
        ),
    ] {
        let refusal = fold("", input);
        assert!(!refusal.err.contains("again"), "{}", refusal.err);
        refusal.fails(1, place);
    }
}
