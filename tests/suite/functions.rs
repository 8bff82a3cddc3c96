//! Which frames are one function, whose it is, and how the user names it.

use std::fmt::Write;
use std::fs;

use crate::support::{Outcome, Place, outcome, repository};

const STILL: &str = "--style blog --size 480x270 -o a.png";
/// One window is enough to read the labels.
const DRAWING: &str = "--style blog --windows 1 --no-captions -o a.svg";
const NO_MATCH: &str = "no match in the --diff recording";
const FRAME_POINTERS: &str = "-fno-omit-frame-pointer";

/// A place that holds each of these files of `tests/data` under a short name.
fn place_with(files: &[(&str, &str)]) -> Place {
    let place = Place::new();
    for (name, path) in files {
        place.write(name, fs::read(repository("tests/data").join(path)).unwrap());
    }
    place
}

/// `perf script` text with 400 samples, which take these stacks in turn: `thread;root;leaf`.
fn perf_text(stacks: &[impl AsRef<str>]) -> String {
    let mut text = String::new();
    for (index, stack) in stacks.iter().cycle().take(400).enumerate() {
        let (thread, frames) = stack.as_ref().split_once(';').unwrap();
        writeln!(text, "{thread} 1/1 1.{index:03}000: 1000 cpu-clock:").unwrap();
        for frame in frames.rsplit(';') {
            match frame.strip_prefix('[').and_then(|f| f.strip_suffix(']')) {
                Some(file) => writeln!(text, "\t1 [unknown] (/srv/{file})").unwrap(),
                None => writeln!(text, "\t1 {frame} (/srv/app)").unwrap(),
            }
        }
        text.push('\n');
    }
    text
}

/// For a value that may hold spaces.
fn run_with(place: &Place, arguments: &str, option: &str, value: &str) -> Outcome {
    let mut command = place.command(arguments);
    outcome(command.arg(format!("{option}={value}")), b"")
}

fn drawn_texts(place: &Place) -> Vec<String> {
    let svg = place.text("a.svg");
    let content = |element: &str| {
        let text = element.split(['>', '<']).nth(1).unwrap();
        text.replace("&lt;", "<")
            .replace("&gt;", ">")
            .replace("&amp;", "&")
    };
    svg.split("<text ").skip(1).map(content).collect()
}

fn is_drawn(place: &Place, text: &str) -> bool {
    drawn_texts(place).iter().any(|drawn| drawn.contains(text))
}

/// Whether `a` looks the same against `b` as against itself.
fn is_unchanged(place: &Place) -> bool {
    place.run(&format!("a --diff a {STILL}")).ok();
    let grey = place.picture("a.png");
    let warnings = place.run(&format!("a --diff b {STILL}")).ok().err;
    place.picture("a.png") == grey && !warnings.contains(NO_MATCH)
}

fn are_same_program(ours: &[&str], theirs: &[&str]) -> bool {
    let place = Place::new();
    place.write("a", perf_text(ours));
    place.write("b", perf_text(theirs));
    is_unchanged(&place)
}

#[test]
fn moved_lines_are_the_same_functions() {
    let place = place_with(&[
        ("a", "faults/moved-lines-a.txt.gz"),
        ("b", "faults/moved-lines-b.txt.gz"),
    ]);
    assert!(is_unchanged(&place));
}

#[test]
fn anonymous_functions_match_in_order_in_another_checkout() {
    let first = "node;JS:* /one/src/app.js:5:1";
    let ours = [first, first, first, "node;JS:* /one/src/app.js:6:1"];
    let first = "node;JS:* /two/src/app.js:6:1";
    let theirs = [first, first, first, "node;JS:* /two/src/app.js:7:1"];
    assert!(are_same_program(&ours, &theirs));
}

#[test]
fn a_shared_short_name_is_no_match() {
    assert!(!are_same_program(
        &["a;main;json::parse"],
        &["a;main;xml::parse"]
    ));
    assert!(!are_same_program(
        &["node;JS:*run /app/main.js:1:1;JS:*parse /app/json/index.js:1:1"],
        &["node;JS:*run /app/main.js:1:1;JS:*parse /app/xml/index.js:1:1"],
    ));
}

#[test]
fn a_renamed_binary_matches() {
    assert!(are_same_program(
        &["kiln;main;[kiln]", "worker-1;work"],
        &["kiln_fixed;main;[kiln_fixed]", "worker-2;work"],
    ));
    let place = place_with(&[
        ("a", "regressions/orders-after.perf.txt.gz"),
        ("b", "regressions/orders-before.perf.txt.gz"),
    ]);
    let warnings = place.run(&format!("a --diff b {STILL}")).ok().err;
    assert!(!warnings.contains(NO_MATCH), "{warnings}");
    place.run(&format!("a --diff s {STILL}")).warns(NO_MATCH);
}

#[test]
fn a_baseline_may_be_of_another_format() {
    let place = Place::new();
    place.write("a", place.read("s"));
    place.run("fold a -o b").ok();
    assert!(is_unchanged(&place));
}

#[test]
fn every_label_works_in_every_filter() {
    let place = Place::new();
    let stacks = [
        "IO Thread#1;main;[libc.so.6]",
        "IO Thread#2;main;std::vector<int>::operator[]",
        "app;main;net/http.(*conn).serve",
        "app;main;java.util.regex.Pattern$Slice.match",
        "app;main;JS:*render /srv/app.js:4:1",
        "app;main;a_name_that_is_far_too_long_for_the_narrow_box_that_it_gets",
    ];
    place.write("p", perf_text(&stacks));
    place.run(&format!("p {DRAWING} --title= --subtitle=")).ok();
    let mut labels = drawn_texts(&place);
    let is_prose = |text: &str| {
        ["width:", "dim:", "everything", "Shares"]
            .iter()
            .any(|start| text.starts_with(start))
    };
    labels.retain(|text| text.starts_with(|c: char| !c.is_ascii_digit()) && !is_prose(text));
    assert!(
        !labels.iter().any(|label| label.starts_with("a_name")),
        "{labels:?}"
    );
    assert!(labels.contains(&"IO Thread#*".to_owned()), "{labels:?}");
    labels.extend(stacks.map(|stack| stack.rsplit(';').next().unwrap().to_owned()));
    labels.retain(|label| label != "main" && label != "app");
    for label in &labels {
        let count = |option| -> f64 {
            run_with(&place, "fold p", option, label)
                .stacks()
                .values()
                .sum()
        };
        let focused = count("--focus");
        assert!(focused < 140.0, "{label}");
        assert_eq!(focused + count("--exclude"), 400.0, "{label}");
        let searched = run_with(&place, &format!("p {DRAWING}"), "--search", label).ok();
        assert!(!searched.err.contains("--search"), "{label}");
    }
    let pool = run_with(&place, "info p --json", "--thread", "IO Thread#*").json();
    assert_eq!(pool["threads"].as_array().unwrap().len(), 2);
}

#[test]
fn a_pattern_that_matches_nothing_says_so() {
    let place = Place::new();
    place.write("p", "main;work 3\nmain;rest 1\n");
    place
        .run("fold p --exclude nap")
        .warns("--exclude matches no");
    place.run("info p --own nap").warns("--own matches no");
    place
        .run(&format!("p {STILL} --search nap"))
        .warns("--search matches no");
    for option in ["--focus", "--exclude", "--thread", "--search", "--own"] {
        let outcome = place.run(&format!("p {STILL} {option} operator[]"));
        outcome.fails(2, "regular expression");
    }
}

#[test]
fn a_search_for_one_tier_counts_only_that() {
    let place = place_with(&[("p", "faults/tiers.txt.gz")]);
    place.run(&format!("p {DRAWING} --search JS:~")).ok();
    assert!(is_drawn(&place, " 5%"), "{:?}", drawn_texts(&place));
}

#[test]
fn own_overrules_what_a_symbol_says() {
    let place = Place::new();
    place.write("p", "main;[kiln] 3\nmain;rest 1\n");
    let report = place.run(&format!("p {STILL} --json --own [kiln]")).json();
    assert!(report["alt_text"].as_str().unwrap().contains("is [kiln]"));
    let facts = place.run("info p --json --own rest --merge-threads").json();
    assert_eq!(
        facts["command"],
        "flamereel p --own=rest --merge-threads --style blog"
    );
}

#[test]
fn threads_pool_by_any_number() {
    let place = Place::new();
    let stacks = |n| {
        [
            format!("Thread-{n} (serve);parse"),
            format!("pool-{n}-thread-;query"),
        ]
    };
    place.write("p", perf_text(&Vec::from_iter((0..200).flat_map(stacks))));
    place.run(&format!("p {DRAWING}")).ok();
    for label in ["Thread-* (serve)", "pool-*-thread-", "parse", "query"] {
        assert!(is_drawn(&place, label), "{label}");
    }
    let facts = place.run("info p --json").json();
    assert_eq!(facts["threads"].as_array().unwrap().len(), 400);
    place.run(&format!("p {DRAWING} --merge-threads")).ok();
    assert!(is_drawn(&place, "parse") && !is_drawn(&place, "Thread-"));
}

#[test]
fn too_many_threads_are_merged() {
    let place = Place::new();
    let stacks = |a| ('a'..='t').map(move |b| format!("job-{a}{b};parse"));
    place.write(
        "p",
        perf_text(&Vec::from_iter(('a'..='t').flat_map(stacks))),
    );
    place
        .run(&format!("p {DRAWING}"))
        .warns("400 threads are too many");
    assert!(is_drawn(&place, "parse"));
}

#[test]
fn stacks_without_frame_pointers_get_the_fix() {
    let place = place_with(&[
        ("broken", "regressions/orders-nofp.perf.txt.gz"),
        ("whole", "regressions/orders-before.perf.txt.gz"),
    ]);
    place.run("info broken").warns(FRAME_POINTERS);
    let warnings = place
        .run(&format!("broken {STILL}"))
        .warns(FRAME_POINTERS)
        .err;
    assert!(!warnings.contains("symbols") && !warnings.contains("record -g"));

    place.write(
        "flat",
        perf_text(&["app;memcpy", "app;work", "app;[libc.so.6]"]),
    );
    place.write("short", perf_text(&["app;main;work", "app;main"]));
    place.write("rootless", perf_text(&["app;a;b", "app;c", "app;d;e"]));
    for name in ["whole", "s", "flat", "short", "rootless"] {
        let warnings = place.run(&format!("info {name}")).ok().err;
        assert!(!warnings.contains(FRAME_POINTERS), "{name}");
    }
}
