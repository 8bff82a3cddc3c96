//! The kind of a finding, its times and its measure, on recordings whose story is known from how they were made.

use std::fmt::Write;

use serde_json::Value;

use crate::support::{Place, outcome, repository};

/// `perf script` text. Each part is its seconds, and the stacks of each hundredth of a second in them.
pub fn recording(parts: &[(u32, &[&str])]) -> String {
    let (mut text, mut tick) = (String::new(), 0);
    for (seconds, stacks) in parts {
        for _ in 0..seconds * 100 {
            for (index, stack) in stacks.iter().enumerate() {
                let (thread, frames) = stack.split_once(';').unwrap();
                let micros = tick % 100 * 10_000 + index * 10_000 / stacks.len();
                writeln!(
                    text,
                    "{thread} 7 {}.{micros:06}: 1000000 cpu-clock:",
                    tick / 100
                )
                .unwrap();
                for frame in frames.rsplit(';') {
                    let (name, module) = frame.split_once('@').unwrap_or((frame, "/opt/app"));
                    writeln!(text, "\t401130 {name} ({module})").unwrap();
                }
                text.push('\n');
            }
            tick += 1;
        }
    }
    text
}

pub fn info(input: impl AsRef<[u8]>) -> Value {
    Place::new().pipe("info --json -", input).json()
}

pub fn info_of(file: &str, options: &str) -> Value {
    let mut command = Place::new().command(&format!("info --json {options}"));
    outcome(command.current_dir(repository("tests/data")).arg(file), b"").json()
}

fn phases(info: &Value) -> Vec<&str> {
    let phases = info["phases"].as_array().unwrap().iter();
    phases
        .map(|phase| phase["function"].as_str().unwrap())
        .collect()
}

const USUAL: [&str; 2] = ["app;main;serve;route", "app;main;serve;reply"];

#[test]
fn a_batch_job_is_told_by_its_costliest_stage() {
    let text = recording(&[
        (2, &["app;main;run_job;read_rows;split"]),
        (
            7,
            &[
                "app;main;run_job;report;fetch;query",
                "app;main;run_job;report;fetch;query",
                "app;main;run_job;report;format",
            ],
        ),
        (1, &["app;main;run_job;export;split"]),
    ]);
    let found = info(&text);
    assert_eq!(found["finding"]["kind"], "stages");
    assert_eq!(
        found["finding"]["headline"],
        "report takes 88% of CPU time, mostly in query"
    );
    assert_eq!(phases(&found), ["read_rows", "report", "export"]);
    assert_eq!(
        found["measure"],
        serde_json::json!({"name": "cpu", "unit": "seconds", "total": 2.4})
    );
    assert!(
        Place::new()
            .pipe("info -", &text)
            .ok()
            .out
            .starts_with("report takes 88%")
    );
    let rendered = Place::new()
        .pipe("- --json --size 100x100 -o a.png", &text)
        .json();
    assert_eq!(rendered["finding"], found["finding"]);
    assert_eq!(rendered["measure"], found["measure"]);
}

#[test]
fn added_work_is_an_incident_and_more_of_the_same_is_load() {
    let library = "app;main;serve;audit;deflate@/usr/lib/libz.so.1";
    let incident = info(recording(&[
        (6, &USUAL),
        (4, &[USUAL[0], USUAL[1], library, library]),
    ]));
    let finding = &incident["finding"];
    assert_eq!(
        finding["headline"],
        "From 6.0 s, audit takes 50% of CPU time, mostly in deflate"
    );
    assert_eq!(
        [&finding["kind"], &finding["function"], &finding["detail"]],
        ["incident", "audit", "deflate"]
    );
    assert!((finding["start_s"].as_f64().unwrap() - 6.0).abs() < 0.02);

    let load = info(recording(&[(6, &USUAL), (4, &USUAL.repeat(3))]));
    assert_eq!(load["finding"]["kind"], "load");
    assert!(load["finding"]["function"].is_null());
}

#[test]
fn warm_up_and_a_blip_leave_a_run_steady() {
    let warm = [USUAL[0], USUAL[1], "app;main;serve;fill_cache"];
    let blip = [
        USUAL[0],
        USUAL[1],
        "app;main;serve;rotate_log",
        "app;main;serve;rotate_log",
    ];
    let found = info(recording(&[
        (3, &warm),
        (20, &USUAL),
        (1, &blip),
        (16, &USUAL),
    ]));
    assert_eq!(found["finding"]["kind"], "steady");
    assert!(found["changes"].to_string().contains("rotate_log"));
}

#[test]
fn the_runtime_has_plain_names_and_is_the_subject_only_as_the_story() {
    let compiler = "node;v8::internal::compiler::Pipeline::Run@/usr/bin/node";
    let with_compiler = recording(&[(5, &[compiler, compiler, "node;main;serve;route"])]);
    assert_eq!(info(&with_compiler)["finding"]["function"], "route");
    let place = Place::new();
    let report = place
        .pipe("- --style blog --json -o a.svg", &with_compiler)
        .json();
    assert!(place.text("a.svg").contains("JIT compiler"), "{report}");
    let mut focus = place.command("fold - --focus");
    let focused = outcome(focus.arg("JIT compiler"), with_compiler.as_bytes()).stacks();
    assert_eq!(focused.values().sum::<f64>(), 1000.0);
    let collector = "app;runtime.gcBgMarkWorker;runtime.scanobject";
    let found = info(recording(&[(
        5,
        &[collector, collector, "app;main.main;main.parse"],
    )]));
    assert_eq!(
        found["finding"]["headline"],
        "The garbage collector takes 67% of CPU time"
    );
}

#[test]
fn the_words_follow_the_measure() {
    let wanted = [
        (
            "regressions/feed-before.cpuprofile.gz",
            "",
            "wall",
            "of the busy time",
        ),
        (
            "regressions/orders-before.perf.txt.gz",
            "",
            "cpu",
            "of CPU time",
        ),
        (
            "faults/alloc-late-start.jfr.gz",
            "--event alloc",
            "allocated",
            "MB of 207 MB",
        ),
        ("faults/go-block.pprof", "", "blocked", "Threads wait"),
        ("real/hoard.heapprofile", "", "live", " in use"),
    ];
    for (file, options, name, words) in wanted {
        let found = info_of(file, options);
        assert_eq!(found["measure"]["name"], name, "{file}");
        let headline = found["finding"]["headline"].as_str().unwrap();
        assert!(headline.contains(words), "{file}: {headline}");
    }
    let place = Place::new();
    let feed = repository("tests/data/regressions/feed-before.cpuprofile.gz");
    outcome(place.command("--style blog -o a.svg").arg(feed), b"").ok();
    let drawn = place.text("a.svg");
    assert!(!drawn.contains("CPU") && !drawn.contains(" core") && !drawn.contains("the work"));
}

#[test]
fn too_few_samples_broken_stacks_and_missing_names_are_unclear() {
    let stripped = info(recording(&[(2, &["app;[unknown];[unknown];[unknown]"])]));
    assert_eq!(
        stripped["finding"]["headline"],
        "app takes 100% of CPU time, but has no symbols"
    );
    let few = info("main;work 12\n");
    assert_eq!(
        few["finding"]["headline"],
        "work takes 100% of the samples, going by only 12 samples"
    );
    let broken = info_of("regressions/orders-nofp.perf.txt.gz", "");
    assert_eq!(
        [&few["finding"]["kind"], &broken["finding"]["kind"]],
        ["unclear"; 2]
    );
}

#[test]
fn a_service_recorded_from_its_start_still_has_its_news() {
    let start_up = ["app;main;read_schema;parse"; 6];
    let busy = USUAL.repeat(5);
    let found = info(recording(&[(4, &start_up), (6, &USUAL), (5, &busy)]));
    assert_eq!(found["finding"]["kind"], "load", "{found}");
    let scan = "app;main;serve;scan_all";
    let found = info(recording(&[
        (4, &start_up),
        (6, &USUAL),
        (5, &[USUAL[0], USUAL[1], scan, scan]),
    ]));
    assert_eq!(
        [&found["finding"]["kind"], &found["finding"]["function"]],
        ["incident", "scan_all"]
    );
}

#[test]
fn a_fire_is_the_same_whether_or_not_its_finding_is_asked_for() {
    let scan = "app;main;serve;scan_all";
    let text = recording(&[(6, &USUAL), (4, &[USUAL[0], USUAL[1], scan, scan])]);
    let place = Place::new();
    place
        .pipe("- --size 160x90 --windows 8 -o a.gif", &text)
        .ok();
    let report = place
        .pipe("- --size 160x90 --windows 8 --json -o b.gif", &text)
        .json();
    assert_eq!(report["finding"]["function"], "scan_all");
    assert_eq!(place.read("a.gif"), place.read("b.gif"));
}

#[test]
fn a_stage_ends_before_a_pause_that_follows_it() {
    let text = recording(&[
        (3, &["app;main;read_rows"; 7]),
        (5, &[]),
        (3, &["app;main;report"; 11]),
    ]);
    let found = info(text);
    assert_eq!(phases(&found), ["read_rows", "report"]);
    let second = |phase: usize, key: &str| found["phases"][phase][key].as_f64().unwrap();
    assert!((2.9..3.1).contains(&second(0, "end_s")), "{found:#}");
    assert!((7.9..8.1).contains(&second(1, "start_s")), "{found:#}");
}

#[test]
fn a_job_of_many_small_stages_names_those_that_share_the_cost() {
    let stages = ["scan", "sort", "join", "rank", "pack", "sign", "ship"];
    let stacks = stages.map(|stage| format!("app;main;{stage}"));
    let stacks = stacks.each_ref().map(|stack| [stack.as_str()]);
    let seconds = [9, 8, 7, 6, 6, 6, 6];
    let parts = Vec::from_iter(seconds.into_iter().zip(stacks.iter().map(|one| &one[..])));
    let finding = &info(recording(&parts))["finding"];
    assert_eq!(finding["kind"], "stages");
    assert_eq!(
        finding["headline"],
        "scan takes 19% of CPU time, sort 17%, and join 15%"
    );
}

/// py-spy's trace of one thread, which is in each of these functions in turn for a fiftieth of a second.
fn py_spy_trace<'a>(functions: impl Iterator<Item = &'a str>) -> String {
    let event = |phase: &str, name: &str, tick: usize| {
        serde_json::json!({
            "args": {"filename": "app.py", "line": 1}, "cat": "py-spy", "name": name,
            "ph": phase, "pid": 1, "tid": 1, "ts": tick * 20_000,
        })
    };
    let mut events = vec![event("B", "<module>", 0)];
    let mut tick = 0;
    for run in Vec::from_iter(functions).chunk_by(|a, b| a == b) {
        events.push(event("B", run[0], tick));
        tick += run.len();
        events.push(event("E", run[0], tick));
    }
    events.push(event("E", "<module>", tick));
    Value::from(events).to_string()
}

#[test]
fn a_few_samples_in_a_row_are_no_change_however_finely_their_span_is_cut() {
    let mut random = fastrand::Rng::with_seed(3);
    let function = |tick| match tick {
        300..306 => "rare",
        _ => ["scan", "check", "report"][random.usize(..3)],
    };
    let found = info(py_spy_trace((0..600).map(function)));
    assert_eq!(found["changes"], serde_json::json!([]));
}

#[test]
fn a_python_function_that_is_named_for_waiting_is_waiting() {
    let headline = |cycle: [&str; 10]| {
        let trace = py_spy_trace(cycle.into_iter().cycle().take(600));
        info(trace)["finding"]["headline"].clone()
    };
    let wait = "Master.wait_for_signals";
    assert_eq!(
        headline([
            wait, wait, wait, wait, wait, wait, "draw", "draw", "draw", "send"
        ]),
        "60% of the time is waiting, and draw takes 75% of the rest"
    );
    let only_waits = headline([wait; 10]);
    assert!(only_waits.as_str().unwrap().contains(wait), "{only_waits}");
}
