//! What a number is: its unit, the evidence behind it, and how profiles in a series relate.

use std::fs;

use fastrand::Rng;
use flamereel::{Comparison, Options, Recording, Reel, Verdict};
use serde_json::{Value, json};

use crate::support::{Place, repository};

/// It holds `tests/data/numbers`, and `tests/data/leak` as `leak`.
fn place() -> Place {
    let place = Place::new();
    for (from, to) in [
        ("numbers", ""),
        ("numbers/outlier", ""),
        ("numbers/restart", "restart/"),
        ("numbers/same", "same/"),
        ("leak", "leak/"),
    ] {
        for entry in fs::read_dir(repository("tests/data").join(from))
            .unwrap()
            .flatten()
        {
            if let Ok(bytes) = fs::read(entry.path()) {
                place.write(&format!("{to}{}", entry.file_name().display()), bytes);
            }
        }
    }
    place
}

fn info(place: &Place, arguments: &str) -> Value {
    place.run(&format!("info {arguments} --json")).json()
}

fn headline(info: &Value) -> &str {
    info["finding"]["headline"].as_str().unwrap()
}

fn total(info: &Value) -> f64 {
    info["measure"]["total"].as_f64().unwrap()
}

fn compare(place: &Place, arguments: &str) -> Value {
    place
        .run(&format!("compare {arguments} -o x.md --json"))
        .json()["comparison"]
        .take()
}

#[test]
fn totals_of_every_measure_are_compared_by_their_evidence_and_not_their_rows() {
    let place = place();
    let heap = compare(&place, "heap-before.txt heap-after.txt");
    assert_eq!(heap["functions"][0]["function"], "main.leak");
    assert!(
        heap["headline"].as_str().unwrap().contains("live memory"),
        "{heap}"
    );
    for sides in [
        "heap-before.txt heap-after.txt",
        "block-before.txt block-after.txt",
        "speedscope-before.json speedscope-after.json",
        "cpu-before.pprof cpu-after.pprof --event cpu",
        "--before a0 a1 a2 a3 a4 --after b0 b1 b2 b3 b4",
    ] {
        assert_eq!(compare(&place, sides)["verdict"], "more", "{sides}");
        place
            .run(&format!("compare {sides} -o x.md --fail-above 50%"))
            .fails(3, "above");
    }
}

#[test]
fn few_samples_tell_of_a_function_that_vanishes_and_not_of_a_modest_shift() {
    let place = place();
    let same = compare(
        &place,
        "same-short-1.trace.json.gz same-short-2.trace.json.gz --fail-above 1%",
    );
    assert_eq!(
        (&same["verdict"], &same["functions"]),
        (&json!("unclear"), &json!([]))
    );
    place.write("java-1", "main;query 150\nmain;insert 90\nmain;commit 37\n");
    place.write("java-2", "main;query 40\nmain;insert 55\nmain;commit 25\n");
    let same = compare(&place, "java-1 java-2");
    assert_eq!(
        (&same["verdict"], &same["functions"]),
        (&json!("unclear"), &json!([]))
    );
    assert_eq!(
        compare(&place, "etl-v2.trace.json.gz etl-v3.trace.json.gz")["verdict"],
        "less"
    );
}

#[test]
fn a_fall_in_running_totals_is_a_restart_and_equal_ones_are_no_work() {
    let place = place();
    assert_eq!(total(&info(&place, "restart")).round(), 121.0);
    assert_eq!(total(&info(&place, "same")), 0.0);
}

#[test]
fn an_empty_snapshot_is_left_out_and_so_are_our_own_pictures() {
    let place = place();
    let whole = info(&place, "leak");
    place.write("leak/6a.pprof", "");
    place
        .run("leak --size 240x136 -o leak/a.svg -o leak/a.gif --save-config leak/a.toml")
        .warns("6a.pprof is empty");
    assert_eq!(info(&place, "leak")["finding"], whole["finding"]);
    assert_eq!(
        (total(&info(&place, "leak --event alloc_space")) / 1e6).round(),
        991.0
    );
}

#[test]
fn the_heaps_of_two_threads_are_added_up() {
    let place = Place::new();
    let heap = |name: &str, bytes: u32| {
        let frame =
            |name: &str| json!({"functionName": name, "url": "file:///app.js", "lineNumber": 1});
        json!({"head": {"callFrame": frame("(root)"), "selfSize": 0, "children": [{"callFrame": frame(name), "selfSize": bytes}]}}).to_string()
    };
    place.write(
        "hp/Heap.20260101.120000.7.0.001.heapprofile",
        heap("mainCache", 32_000_000),
    );
    place.write(
        "hp/Heap.20260101.120001.7.1.002.heapprofile",
        heap("workerBuffer", 3_000_000),
    );
    assert_eq!(
        headline(&info(&place, "hp")),
        "mainCache holds 32 MB of the 35 MB in use"
    );
}

#[test]
#[ignore = "needs Node and a JDK"]
fn real_workers_and_child_jvms_keep_their_heaps() {
    let place = place();
    place.tool("node", "--heap-prof --heap-prof-dir=hp hw.js");
    let node = info(&place, "hp");
    assert!((30e6..60e6).contains(&total(&node)), "{node}");
    place.tool("javac", "Hoard.java");
    place
        .run("record -o hoard.png -- java -cp . Hoard parent")
        .ok();
    assert_eq!(
        info(&place, "hoard.jfr --event live")["finding"]["function"],
        "Hoard.keepForever"
    );
}

#[test]
fn thread_dumps_say_when_they_show_no_work() {
    let place = place();
    for (file, words) in [
        ("idle-jvm.txt", "was idle"),
        ("idle-jdk25.txt", "was idle"),
        ("virtual-jdk21.txt", "virtual threads"),
    ] {
        let info = info(&place, file);
        assert!(headline(&info).contains(words), "{info}");
        assert_eq!(info["finding"]["function"], Value::Null);
    }
}

#[test]
fn periods_are_not_samples() {
    let place = place();
    let few = info(&place, "few-samples-period.svg");
    assert!(headline(&few).ends_with("going by only 6 samples"), "{few}");
    place.write("hundreds", "main;a 500\nmain;b 300\n");
    place
        .run("hundreds -o a.png")
        .ok()
        .out
        .find("from 800 samples")
        .unwrap();
    place.write("cycles", "main;a 138206182612\nmain;b 30206182613\n");
    assert!(!place.run("info cycles").ok().out.contains("samples:"));
    assert!(headline(&info(&place, "cycles")).contains("82% of the profile"));
    assert!(
        place
            .run("info cpu-before.pprof")
            .ok()
            .out
            .contains("s of CPU time")
    );
}

#[test]
fn shares_follow_perfs_periods_and_fold_counts() {
    let place = Place::new();
    for (event, words) in [
        ("cycles", "takes 90% of CPU time"),
        ("cache-misses", "has 90% of the cache misses"),
    ] {
        let sample = |index: u32| {
            let (name, period) = if index.is_multiple_of(4) {
                ("heavy", 27_000)
            } else {
                ("light", 1000)
            };
            format!(
                "app 7 1.{index:03}000: {period} {event}:\n\t11 {name} (/app)\n\t12 main (/app)\n\n"
            )
        };
        place.write("p", (0..400).map(sample).collect::<String>());
        assert_eq!(headline(&info(&place, "p")), format!("heavy {words}"));
        assert_eq!(place.run("fold p").stacks()["app;main;heavy"], 100.0);
    }
}

#[test]
fn a_heap_with_nothing_live_shows_its_allocations() {
    let place = place();
    for (file, words) in [
        (
            "heap-nothing-live.pprof",
            "main.splitLine allocates 755 MB of 839 MB",
        ),
        (
            "heap-only-profiler-live.pprof",
            "main.splitLine allocates 7.5 GB of 8.4 GB",
        ),
    ] {
        let info = info(&place, file);
        assert!(headline(&info).starts_with(words), "{info}");
        assert_eq!(info["warnings"], json!([]));
    }
}

#[test]
fn a_cut_go_stack_is_not_given_without_its_root() {
    place().run("fold go-cut.txt").fails(1, "cut off");
}

#[test]
fn bytes_in_a_speedscope_file_have_no_time() {
    let place = Place::new();
    let profile = |unit| json!({"type": "sampled", "unit": unit, "samples": [[0], [1]], "weights": [3000, 1000]});
    let file = json!({"shared": {"frames": [{"name": "a"}, {"name": "b"}]}, "profiles": [profile("milliseconds"), profile("bytes")]});
    place.write("s.json", file.to_string());
    let info = info(&place, "s.json --event bytes");
    assert_eq!(
        (&info["duration_s"], &info["measure"]["unit"], total(&info)),
        (&json!(0.0), &json!("bytes"), 4000.0)
    );
}

/// A file of some format and measure, from each function's weight.
type Writer = fn(&[u64]) -> String;

fn go_text(header: &str, weights: &[u64], numbers: fn(u64) -> String) -> String {
    let stack = |(index, &weight)| {
        format!(
            "{} @ 0x2\n#\t0x1\tmain.f{index}+0x1\t/m.go:1\n\n",
            numbers(weight)
        )
    };
    header.to_owned() + &weights.iter().enumerate().map(stack).collect::<String>()
}

fn perf_text(event: &str, weights: &[u64]) -> String {
    let functions = weights
        .iter()
        .enumerate()
        .flat_map(|(index, &count)| (0..count).map(move |_| index));
    let sample = |(tick, index)| {
        format!(
            "app 7 {:.3}: 1000000 {event}:\n\t11 f{index} (/app)\n\n",
            tick as f64 / 1e3
        )
    };
    functions.enumerate().map(sample).collect()
}

fn speedscope(unit: &str, weights: &[u64]) -> String {
    let indices = || 0..weights.len();
    let frames = Vec::from_iter(indices().map(|index| json!({"name": format!("f{index}")})));
    let samples = Vec::from_iter(indices().map(|index| [index]));
    json!({"shared": {"frames": frames}, "profiles": [{"type": "sampled", "unit": unit, "samples": samples, "weights": weights}]}).to_string()
}

fn folded(weights: &[u64]) -> String {
    weights
        .iter()
        .enumerate()
        .map(|(index, count)| format!("main;f{index} {count}\n"))
        .collect()
}

const WRITERS: [Writer; 10] = [
    folded,
    |weights| perf_text("cpu-clock", weights),
    |weights| perf_text("cache-misses", weights),
    |weights| perf_text("offcpu-time", weights),
    |weights| speedscope("seconds", weights),
    |weights| speedscope("bytes", weights),
    |weights| {
        go_text("heap profile: 0: 0 [0: 0] @ heap/1048576\n", weights, |n| {
            format!("{n}: {0} [{n}: {0}]", n << 20)
        })
    },
    |weights| {
        go_text("heap profile: 0: 0 [0: 0] @ heap/2\n", weights, |n| {
            format!("0: 0 [{n}: {}]", n << 10)
        })
    },
    |weights| {
        go_text("--- contention:\ncycles/second=1000\n", weights, |n| {
            format!("{n} 1")
        })
    },
    |weights| go_text("goroutine profile: total 0\n", weights, |n| n.to_string()),
];

fn compared(write: Writer, sides: [&[Vec<u64>]; 2]) -> Comparison {
    let read = |weights: &Vec<u64>| Recording::from_reader(write(weights).as_bytes()).unwrap();
    let runs = sides.map(|side| Vec::from_iter(side.iter().map(read)));
    let [before, after] = runs.each_ref().map(Vec::from_iter);
    Reel::compare_runs(&before, &after, &Options::default())
        .unwrap()
        .comparison()
        .unwrap()
}

#[test]
fn doubling_any_measure_is_more_and_a_verdict_agrees_with_its_interval() {
    let mut random = Rng::with_seed(1);
    for write in WRITERS.into_iter().cycle().take(4 * WRITERS.len()) {
        let weights = Vec::from_iter((0..random.usize(2..6)).map(|_| random.u64(600..1200)));
        let scaled = |factor: f64| {
            Vec::from_iter(
                weights
                    .iter()
                    .map(|&weight| (weight as f64 * factor) as u64),
            )
        };
        let doubled = compared(write, [&[scaled(1.0)], &[scaled(2.0)]]);
        assert_eq!(doubled.verdict, Verdict::More, "{doubled:?}");
        assert!((doubled.change - 1.0).abs() < 0.01, "{doubled:?}");

        let [before, after] = [1.0, 0.6 + 0.8 * random.f64()].map(|factor| {
            Vec::from_iter(
                (0..random.usize(2..5)).map(|_| scaled(factor * (0.9 + 0.2 * random.f64()))),
            )
        });
        let noisy = compared(write, [&before, &after]);
        let interval = noisy.interval.clone().unwrap();
        assert_eq!(
            noisy.verdict == Verdict::More,
            interval.start > 0.0,
            "{noisy:?}"
        );
        assert_eq!(
            noisy.verdict == Verdict::Less,
            interval.end < 0.0,
            "{noisy:?}"
        );
        assert!(
            (interval.start..=interval.end).contains(&noisy.change),
            "{noisy:?}"
        );
    }
}

#[test]
fn among_many_noisy_functions_an_unchanged_one_is_seldom_listed() {
    let mut random = Rng::with_seed(2);
    let mut with_bystander = 0;
    for _ in 0..60 {
        let mut runs = |first: u64| {
            let mut run =
                || {
                    Vec::from_iter((0..21).map(
                        |index| if index == 0 { first } else { 3000 } * random.u64(70..130) / 100,
                    ))
                };
            [run(), run(), run(), run(), run()]
        };
        let comparison = compared(folded, [&runs(3000), &runs(40_000)]);
        assert_eq!(comparison.functions[0].function, "f0");
        with_bystander += usize::from(comparison.functions.len() > 1);
    }
    assert!(with_bystander <= 3, "{with_bystander} of 60");
}

#[test]
fn one_thread_is_at_most_one_and_a_function_has_one_share_in_the_alternative_text() {
    let place = Place::new();
    let trace = repository("tests/data/regressions/feed-before.cpuprofile.gz");
    let report = place
        .run(&format!("{} --style blog -o a.svg --json", trace.display()))
        .json();
    assert!(!place.text("a.svg").contains("2 threads"));
    assert_eq!(
        report["alt_text"].as_str().unwrap().matches('%').count(),
        headline(&report).matches('%').count(),
        "{report}"
    );
}
