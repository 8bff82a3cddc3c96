//! Inputs that a reader can turn into a wrong picture with no error. Each test holds the right value.

use serde_json::{Value, json};

use crate::faults::{run, total};
use crate::support::{Outcome, Place, stacks};

/// The share of `function` in what `info` says of the hottest functions.
fn share(info: &Value, function: &str) -> f64 {
    let mut hottest = info["hottest"].as_array().unwrap().iter();
    let found = hottest.find(|one| one["name"] == function);
    found.map_or(0.0, |one| one["share"].as_f64().unwrap())
}

#[track_caller]
fn assert_near(found: f64, wanted: f64, within: f64) {
    assert!((found - wanted).abs() <= within, "{found}, not {wanted}");
}

fn fold(events: &Value) -> Outcome {
    Place::new().pipe("fold -", events.to_string())
}

fn event(phase: &str, name: &str, micros: u64) -> Value {
    json!({"ph": phase, "name": name, "ts": micros, "pid": 1, "tid": 1})
}

#[test]
fn free_text_stays_as_written() {
    let names = [
        "[db] query users",
        "[cache] evict users",
        "SELECT count(*) FROM orders",
        "GET /api/users/{id}",
        "Parse <div> element",
    ];
    let folded = run("fold", "span-names.json").ok().out;
    let as_spans = run("info --json", "span-names.json").json();
    let as_folded = Place::new().pipe("info --json -", folded).json();
    for name in names {
        assert_near(share(&as_spans, name), 0.2, 1e-6);
        assert_near(share(&as_folded, name), 0.2, 1e-6);
    }
}

#[test]
fn an_end_closes_the_span_that_it_names() {
    assert_eq!(
        run("fold", "missing-end.json")
            .warns("1 span without an end")
            .stacks(),
        stacks("frame 4000\nframe;draw 3000\nframe;physics 1000\nframe;physics;collide 2000")
    );
    let unnamed_ends = json!([
        event("B", "a", 0),
        event("B", "b", 10),
        event("E", "", 30),
        event("E", "done", 70)
    ]);
    assert_eq!(fold(&unnamed_ends).stacks(), stacks("a 50\na;b 20"));
    let stray = json!([
        event("B", "a", 0),
        event("E", "a", 10),
        event("B", "b", 20),
        event("E", "a", 30),
        event("E", "b", 50)
    ]);
    assert_eq!(
        fold(&stray).warns("skipped 1 end event").stacks(),
        stacks("a 10\nb 30")
    );
}

#[test]
fn overlapping_spans_keep_their_lengths() {
    let found = run("fold", "overlapping-spans.json")
        .warns("2 spans overlapping")
        .stacks();
    let length = |name: &str| -> f64 {
        let having = found.iter().filter(|(stack, _)| stack.contains(name));
        having.map(|(_, micros)| micros).sum()
    };
    assert_eq!(total(&found), 20_000.0);
    assert_eq!(length("forward_pass"), 14_000.0);
    assert_eq!(length("forward_pass;aten::mm"), 10_000.0);
    assert_eq!(length("__enter__"), 1000.0);
    assert_eq!(length("__exit__"), 1000.0);
    let crossed = json!([
        event("B", "a", 0),
        event("B", "b", 30),
        event("E", "a", 50),
        event("E", "b", 60)
    ]);
    assert_eq!(
        fold(&crossed).warns("overlapping").stacks(),
        stacks("a 30\na;b 20\nb 10")
    );
}

#[test]
fn async_spans_join_the_stack_only_if_they_nest() {
    let clang = run("fold", "clang19-source.json").stacks();
    assert_eq!(clang["ExecuteCompiler;Frontend;Source"], 800_000.0);
    let request = |phase: &str, id: u64, micros: u64| {
        let mut event = event(phase, "request", micros);
        event["id"] = id.into();
        event
    };
    let concurrent = json!([
        request("b", 1, 0),
        request("b", 2, 30),
        request("e", 1, 50),
        request("e", 2, 90)
    ]);
    assert_eq!(fold(&concurrent).stacks(), stacks("request 110"));
}

#[test]
fn threads_without_names_stay_apart() {
    let span = |name: &str, tid: u64| json!({"ph": "X", "name": name, "ts": 0, "dur": 50, "pid": 1, "tid": tid});
    let events = json!([span("a", 1), span("b", 2)]);
    assert_eq!(fold(&events).stacks(), stacks("a 50\nb 50"));
    let info = Place::new()
        .pipe("info --json -", events.to_string())
        .json();
    assert_eq!(info["threads"].as_array().unwrap().len(), 2, "{info}");
}

#[test]
fn only_chrome_is_told_to_turn_on_samples() {
    for (thread, is_told) in [("CrRendererMain", true), ("Critical Path", false)] {
        let name =
            json!({"ph": "M", "name": "thread_name", "pid": 1, "tid": 1, "args": {"name": thread}});
        let outcome = fold(&json!([name, event("B", "a", 0), event("E", "a", 9)])).ok();
        assert_eq!(outcome.err.contains("JavaScript samples"), is_told);
    }
}

#[test]
fn pytorchs_outer_span_is_no_work_and_its_steps_are_one_function() {
    let span = |category: &str, name: &str, start: u64, length: u64| json!({"ph": "X", "cat": category, "name": name, "ts": start, "dur": length});
    let events = json!([
        span("Trace", "PyTorch Profiler (0)", 0, 900),
        span("user_annotation", "ProfilerStep#3", 100, 200),
        span("user_annotation", "ProfilerStep#4", 300, 200),
    ]);
    assert_eq!(fold(&events).stacks(), stacks("ProfilerStep 400"));
}

#[test]
fn a_python_thread_that_ended_does_not_run_on() {
    let found = run("fold", "pyspy-ended-thread.json.gz")
        .warns("when a thread ends")
        .stacks();
    let seconds = |name: &str| -> f64 {
        let having = found.iter().filter(|(stack, _)| stack.contains(name));
        having.map(|(_, micros)| micros / 1e6).sum()
    };
    assert_near(seconds("brief_job"), 0.3, 0.02);
    assert_near(seconds("main_job"), 3.0, 0.02);
}

#[test]
fn forked_python_processes_have_stacks_of_their_own() {
    let found = run("fold", "pyspy-fork.json.gz").stacks();
    for job in ["job_a", "job_b"] {
        let its: Vec<_> = found
            .iter()
            .filter(|(stack, _)| stack.contains(job))
            .collect();
        for (stack, _) in &its {
            assert!(stack.starts_with("python3 pool.py;"), "{stack}");
            assert_eq!(stack.split(';').count(), 11, "{stack}");
        }
        assert_near(its.iter().map(|(_, micros)| *micros / 1e6).sum(), 1.9, 0.2);
    }
}

#[test]
fn py_spys_process_frame_is_the_same_in_every_run() {
    let place = Place::new();
    place.write("a", "process 11:\"python app.py\";work (app.py:3) 900\n");
    place.write("b", "process 25:\"python app.py -v\";work (app.py:3) 300\n");
    let outcome = place.run("compare a b -o c.png --json").ok();
    assert!(!outcome.out.contains("process "), "{}", outcome.out);
    assert!(!outcome.err.contains("in common"), "{}", outcome.err);
}

#[test]
fn small_files_give_their_stacks() {
    let wanted = [
        ("chrome-two-profiles.json", "work a.js:1 100"),
        ("hermes.cpuprofile", "onPress 2\nonPress;sortRows 4"),
        (
            "bytes-unit.speedscope.json",
            "main;loadImage 7000000\nmain;makeThumb 1000000",
        ),
        ("bpftrace-024.txt", "main;checksum 60\nmain;checksum;mix 40"),
        ("bcc-modules.txt", "app;main;checksum 100"),
        ("drop-frames.pprof", "main;load 100"),
        (
            "samply-sidecar.json.gz",
            "tiler::main;tiler::decode 6\ntiler::main;tiler::resize 3",
        ),
    ];
    for (file, folded) in wanted {
        assert_eq!(run("fold", file).stacks(), stacks(folded), "{file}");
    }
    run("fold --from 1", "bytes-unit.speedscope.json").fails(1, "no timestamps");
}

#[test]
fn small_files_give_their_shares() {
    let wanted = [
        ("vernier-runs.json", "", "render", 0.9),
        ("vernier-runs.json", "--from 2.01", "render", 1.0),
        ("vernier-idle.json", "", "parse", 0.5),
        ("macos-sample-waits.txt", "", "work", 1.0),
        ("gecko-source-index.json", "", "render", 1.0),
        ("alloc-late-start.jfr.gz", "--event alloc", "A.second", 0.9),
        (
            "asprof-wall-batch.jfr.gz",
            "--from 1s",
            "Wall.waitForDb",
            0.5,
        ),
        ("go-block.pprof", "", "runtime.chanrecv1", 1.0),
        ("jdk25-cputime.jfr.gz", "", "W.pureJava", 0.52),
        (
            "delta-heap.pb.gz",
            "--event alloc_space",
            "main.loadCart",
            0.8,
        ),
    ];
    for (file, options, function, wanted) in wanted {
        let info = run(&format!("info --json {options}"), file).json();
        let found = share(&info, function);
        assert!((found - wanted).abs() < 0.02, "{file}: {}", info["hottest"]);
    }
    run("fold", "delta-heap.pb.gz").warns("left out the event inuse_space");
}

#[test]
fn a_run_of_samples_counts_as_many() {
    let found = run("fold", "vernier-runs.json").stacks();
    assert_eq!(total(&found), 20_000.0);
    let info = run("info --json", "vernier-runs.json").json();
    assert_near(info["duration_s"].as_f64().unwrap(), 10.0, 0.01);
}

#[test]
fn a_speedscope_frame_may_close_before_its_callee() {
    let event = |kind: &str, frame: u64, at: u64| json!({"type": kind, "frame": frame, "at": at});
    let events = [
        event("O", 0, 0),
        event("O", 1, 2),
        event("C", 0, 5),
        event("C", 1, 6),
    ];
    let file = json!({
        "shared": {"frames": [{"name": "a"}, {"name": "b"}]},
        "profiles": [{"unit": "milliseconds", "events": events}],
    });
    assert_eq!(
        fold(&file).warns("close before their callees").stacks(),
        stacks("a 2\na;b 4")
    );
}

#[test]
fn an_inlined_frame_belongs_to_the_module_that_holds_it() {
    let sample = |second: usize| {
        format!(
            "app 7 {second}.000000: 1000 cycles:
\t  9a10 resolve_map+0x10 (inlined)
\t  9a10 relocate+0x10 (/usr/lib/x86_64-linux-gnu/libc.so.6)
\t  7b20 take_chunk+0x20 (inlined)
\t  7b20 __GI___libc_malloc+0x20 (inlined)
\t  1130 helper+0x30 (inlined)
\t  1130 main+0x30 (/opt/app)\n\n"
        )
    };
    let other = |second: usize| {
        format!(
            "app 7 {second}.0: 1000 cycles:\n\t 1500 other (/opt/app)\n\t 1140 main (/opt/app)\n\n"
        )
    };
    let text: String = (0..100).map(sample).chain((100..200).map(other)).collect();
    let info = Place::new().pipe("info --json -", text).json();
    // A phase is named after the innermost function that is the program's own.
    assert_eq!(
        info["phases"][0]["function"], "helper",
        "{}",
        info["phases"]
    );
}

#[test]
fn a_symbol_without_a_size_does_not_swallow_a_stripped_library() {
    let text = |leaves: &[&str]| -> String {
        let sample = |(second, leaf)| {
            format!("app 7 {second}.0: 1 cycles:\n\t 9a10 {leaf} (/lib/libx.so)\n\n")
        };
        leaves.iter().enumerate().map(sample).collect()
    };
    let place = Place::new();
    let stripped = place.pipe(
        "fold -",
        text(&["label+0x2000", "label+0x210bd", "[unknown]"]),
    );
    assert_eq!(stripped.warns("label").stacks(), stacks("app;[libx.so] 3"));
    let whole = place.pipe("fold -", text(&["huge+0x210bd"]));
    assert_eq!(whole.stacks(), stacks("app;huge 1"));
}
