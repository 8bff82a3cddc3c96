//! The finding, the measure and `--group`, on recordings whose story is known from how they were made.

use std::fmt::Write;

use serde_json::Value;

use crate::support::{Place, outcome, repository, stacks};

/// `perf script` text. Each part is its seconds, and the stacks of each hundredth of a second in them.
fn recording(parts: &[(u32, &[&str])]) -> String {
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

fn info(input: impl AsRef<[u8]>) -> Value {
    Place::new().pipe("info --json -", input).json()
}

fn info_of(file: &str, options: &str) -> Value {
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
fn a_file_of_many_small_functions_is_named_and_so_is_a_generic_functions_file() {
    let in_file =
        |name: &str| format!("main (app.py:1);check (lint.py:2);{name} (indent.py:3) 20\n");
    let mut folded: String = ["offset", "width", "token", "line"].map(in_file).concat();
    folded += "main (app.py:1);check (lint.py:2);semi (semi.py:3) 20\n";
    assert_eq!(info(&folded)["finding"]["function"], "indent.py");
    let generic = "main (app.py:1);run (jobs.py:2) 70\nmain (app.py:1);report (app.py:9) 30\n";
    assert_eq!(info(generic)["finding"]["function"], "run (jobs.py)");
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
fn groups_replace_functions() {
    let folded = "main (/app/a.py:1);load (/app/a.py:5);get (/v/site-packages/orm/q.py:2);run (/v/site-packages/orm/sql.py:9) 3\n\
                  main (/app/a.py:1);shop::Cart::total;shop::Cart::sum 2\n";
    let fold = |by: &str| {
        Place::new()
            .pipe(&format!("fold - --group {by}"), folded)
            .stacks()
    };
    assert_eq!(fold("file"), stacks("a.py;q.py;sql.py 3\na.py;Cart 2"));
    assert_eq!(fold("package"), stacks("a.py;orm 3\na.py;shop 2"));
}

#[test]
fn a_merged_box_is_labelled_as_fold_names_it() {
    let folded = "main;lex /app/marked/a.js:1 30\nmain;parse /app/marked/b.js:2 40\n";
    let found = Place::new()
        .pipe("info --json - --rename .*/marked/.*=markdown", folded)
        .json();
    assert_eq!(
        found["hottest"],
        serde_json::json!([{"name": "markdown", "share": 1.0}])
    );
}

#[test]
fn a_share_in_several_places_is_one_box() {
    let text = recording(&[(
        3,
        &[
            "app;main;load;hash",
            "app;main;save;hash",
            "app;main;sync;hash",
            "app;main;idle",
        ],
    )]);
    let place = Place::new();
    place
        .pipe("- --style blog --size 960x540 -o a.svg", text)
        .ok();
    let drawn = place.text("a.svg");
    assert!(
        drawn.contains("hash takes 75% of CPU time") && drawn.contains(">via load, save, sync<")
    );
}

fn path(folded: &str) -> Vec<(String, f64)> {
    let found = info(folded);
    let steps = found["finding"]["path"].as_array().unwrap().iter();
    steps
        .map(|step| {
            (
                step["function"].as_str().unwrap().to_owned(),
                step["share"].as_f64().unwrap(),
            )
        })
        .collect()
}

#[test]
fn a_path_passes_over_handlers_and_is_not_scattered_by_recursion() {
    let folded = "main;serve;invoke;handleRequest;render_page;walk;escape 200\n\
                  main;serve;invoke;handleRequest;render_page;walk;visit;walk;escape 150\n\
                  main;serve;invoke;handleRequest;render_page;walk;visit;walk 100\n\
                  main;serve;invoke;handleRequest;render_page;layout 150\n\
                  main;serve;invoke;handleRequest;authorise 200\nmain;serve;poll_sockets 200\n";
    let wanted = [("render_page", 0.6), ("walk", 0.45), ("escape", 0.35)];
    assert_eq!(
        path(folded),
        wanted.map(|(name, share)| (name.to_owned(), share))
    );
    let text = Place::new().pipe("info -", folded).ok().out;
    assert!(
        text.contains("60%  render_page\n   45%  └ walk\n   35%    └ escape"),
        "{text}"
    );
}

#[test]
fn one_hot_function_is_a_path_of_one_step() {
    assert_eq!(
        path("main;simulate;advance 80\nmain;simulate;advance;sqrt_of 20\n")[0].0,
        "advance"
    );
    assert_eq!(
        path("main;simulate;advance 100\n"),
        [("advance".to_owned(), 1.0)]
    );
}

#[test]
fn things_that_share_the_cost_are_named_in_place_of_their_caller() {
    let found = info("main;compile;lex 36\nmain;compile;typecheck 34\nmain;compile;link 30\n");
    assert_eq!(
        found["finding"]["headline"],
        "lex takes 36% of the samples, typecheck 34%, and link 30%"
    );
}

#[test]
fn an_installed_program_is_own_code_and_its_dependencies_are_not() {
    let frame = |name: &str, package: &str| {
        format!("{name} (/v/lib/python3.12/site-packages/{package}/a.py:1)")
    };
    let start = format!(
        "<module> (/v/bin/mkdocs:8);{};{}",
        frame("invoke", "click"),
        frame("build_site", "mkdocs")
    );
    let page = format!(
        "{start};{};{}",
        frame("render_page", "mkdocs"),
        frame("highlight", "pygments")
    );
    let folded = format!(
        "{page};{} 60\n{start};{} 40\n",
        frame("get_tokens", "pygments"),
        frame("copy_files", "mkdocs")
    );
    let finding = &info(folded)["finding"];
    assert_eq!(
        [&finding["function"], &finding["detail"]],
        ["render_page", "highlight (pygments)"]
    );
    assert_eq!(finding["path"][0]["file"], "a.py");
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
fn a_stage_whose_only_callee_does_the_work_itself_names_that_callee() {
    let place = Place::new();
    let stages = [
        "main;order;swap 300",
        "main;position;simplex 500\nmain;position;simplex;enter 200",
    ];
    for index in 0..10 {
        place.write(
            &format!("run/{index}"),
            format!("{}\n", stages[usize::from(index > 2)]),
        );
    }
    let finding = &place.run("info run --json").json()["finding"];
    assert_eq!(
        (&finding["function"], &finding["detail"]),
        (&"position".into(), &"simplex".into())
    );
}

#[test]
fn a_templates_function_is_named_with_its_file() {
    let stack = |template: &str, count: u32| {
        format!(
            "<module> (app.py:1);show (app.py:9);block_content (templates/{template}:7) {count}\n"
        )
    };
    let folded = stack("cart.html", 500)
        + &stack("home.html", 100)
        + "<module> (app.py:1);load (app.py:3) 300\n";
    let last = &info(folded)["finding"]["path"][1];
    assert_eq!(last["function"], "block_content (cart.html)");
    assert_eq!(last["file"], "cart.html");
    assert!((last["share"].as_f64().unwrap() - 5.0 / 9.0).abs() < 1e-3);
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

#[test]
fn an_es_module_that_is_slow_to_load_is_not_taken_for_the_program() {
    let at = |function: &str, file: &str| format!("{function} file:///app/node_modules/{file}");
    let run = "run node:internal/modules/esm/module_job:250";
    let shrink = [
        at("(anonymous)", "kiln/lib/cli.js:40"),
        at("shrinkFile", "kiln/lib/cli.js:60"),
    ]
    .join(";");
    let folded = [
        format!("{run};{} 9", at("(anonymous)", "tables/index.js:1")),
        format!("{run};{} 2", at("(anonymous)", "kiln/bin/kiln.js:1")),
        format!("{shrink};{} 200", at("enter", "kiln/plugins/paths.js:12")),
        format!("{shrink} 400"),
        format!("{} 300", at("writeOutput", "kiln/lib/cli.js:90")),
    ];
    assert_eq!(
        info(folded.join("\n"))["finding"]["headline"],
        "shrinkFile takes 66% of the samples, 33% of it in enter (paths.js)"
    );
}

#[test]
fn a_closure_is_listed_with_the_function_whose_label_it_has() {
    let check = "<module> (app.py:1);check (app.py:5)";
    let found = info(format!(
        "{check} 30\n{check};check.<locals>.<listcomp> (app.py:6) 30\n<module> (app.py:1);scan (app.py:9) 40\n"
    ));
    assert_eq!(
        found["hottest"],
        serde_json::json!([{"name": "check", "share": 0.6}, {"name": "scan", "share": 0.4}])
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

#[test]
fn a_stripped_library_is_the_detail_of_the_stripped_program_that_calls_it() {
    let own = "app;[unknown]@/usr/bin/kiln";
    let library = format!("{own};[unknown]@/usr/lib/libz.so.1");
    let found = info(recording(&[(2, &[own, own, own, &library, &library])]));
    assert_eq!(
        found["finding"]["headline"],
        "kiln takes 100% of CPU time, 40% of it in libz, but has no symbols"
    );
}

#[test]
fn a_dependencys_bare_function_is_named_with_its_package_once() {
    let yaml = |function: &str| format!("{function} file:///app/node_modules/yaml/a.js:7");
    let (serve, parse) = ("serve file:///app/server.js:3", yaml("parse"));
    let folded = format!(
        "{serve};{parse};{} 40\n{serve};{parse} 20\n{serve} 40\n",
        yaml("lex")
    );
    assert_eq!(
        info(folded)["finding"]["headline"],
        "yaml's parse takes 60% of the samples, mostly in lex"
    );
}
