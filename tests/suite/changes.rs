//! What `info` finds in recordings whose true story is known.

use serde_json::Value;

use crate::samples::perf_text;
use crate::support::{Place, repository};

const STEADY: [&str; 4] = [
    "main;serve;query",
    "main;serve;parse",
    "main;serve;query",
    "main;serve;send",
];

/// `rate` gives the samples a second at each time, and `extra` a further stack and its share.
fn recording(
    seconds: f64,
    rate: impl Fn(f64) -> f64,
    extra: impl Fn(f64) -> (&'static str, f64),
) -> String {
    let mut random = fastrand::Rng::with_seed(7);
    let mut samples = Vec::new();
    let mut second = 0.0;
    while second < seconds {
        if rate(second) == 0.0 {
            second += 0.001;
            continue;
        }
        let (stack, share) = extra(second);
        let steady = STEADY[random.usize(..STEADY.len())];
        samples.push((second, if random.f64() < share { stack } else { steady }));
        second += 1.0 / rate(second);
    }
    perf_text(samples)
}

fn during(range: std::ops::Range<f64>, share: f64, second: f64) -> f64 {
    if range.contains(&second) { share } else { 0.0 }
}

fn info(text: &str, options: &str) -> Value {
    Place::new()
        .pipe(&format!("info - --json {options}"), text)
        .json()
}

fn changes(text: &str) -> Vec<Value> {
    info(text, "")["changes"].as_array().unwrap().clone()
}

#[track_caller]
fn only(text: &str) -> Value {
    let [change] = &changes(text)[..] else {
        panic!("{:#?}", changes(text));
    };
    change.clone()
}

#[track_caller]
fn assert_near(change: &Value, key: &str, wanted: f64, tolerance: f64) {
    let found = change[key].as_f64().unwrap();
    assert!(
        (found - wanted).abs() <= tolerance,
        "{key} is not {wanted}: {change:#}"
    );
}

#[test]
fn the_first_change_of_each_regression_is_its_culprit() {
    for (file, culprit, others) in [
        ("feed-before.cpuprofile.gz", "formatDate", "reindex"),
        ("orders-before.perf.txt.gz", "pricing::price", "snapshot"),
        ("orders-dwarf.perf.txt.gz", "SeenSet::contains", "snapshot"),
    ] {
        let place = Place::new();
        place.write(
            "r",
            std::fs::read(repository("tests/data/regressions").join(file)).unwrap(),
        );
        let found = place.run("info r --json").json();
        let [first, rest @ ..] = &found["changes"].as_array().unwrap()[..] else {
            panic!("{file}: no change");
        };
        assert_eq!(first["function"], culprit);
        assert_near(first, "start_s", 5.0, 1.0);
        // V8 samples the time on the clock.
        let noun = if file.contains("perf") {
            "CPU ×"
        } else {
            "load ×"
        };
        assert!(first["text"].as_str().unwrap().contains(noun), "{first}");
        for change in rest {
            let is_true =
                change["function"].as_str().unwrap().ends_with(others) || change["kind"] == "load";
            assert!(
                is_true && change["start_s"].as_f64() > Some(8.0),
                "{file}: {change}"
            );
        }
    }
}

#[test]
fn broken_stacks_blame_no_library() {
    let place = Place::new();
    place.write(
        "r",
        std::fs::read(repository("tests/data/regressions/orders-nofp.perf.txt.gz")).unwrap(),
    );
    let found = place.run("info r --json").json();
    let changes = found["changes"].as_array().unwrap();
    assert!(!changes.is_empty() && changes.iter().all(|change| change["kind"] == "load"));
    assert!(changes.iter().all(|change| change["function"] != "memcmp"));
}

#[test]
fn an_early_regression_that_lasts_ranks_first() {
    let mut turn = 0;
    let samples = (0..10_000).map(|index| {
        turn = (turn + 37) % 100;
        let stack = match f64::from(index) / 100.0 {
            15.0.. if turn < 70 => "main;bigRegression",
            60.0..75.0 if turn < 90 => "main;smallBlip",
            _ => "main;steady",
        };
        (f64::from(index) / 100.0, stack)
    });
    let text = perf_text(samples);
    for options in ["", "--from 10"] {
        let first = &info(&text, options)["changes"][0];
        assert_eq!(first["function"], "bigRegression");
        assert_near(first, "start_s", 15.0, 0.1);
        assert_near(first, "after", 0.7, 0.01);
    }
}

#[test]
fn a_spike_has_its_true_time_and_size_at_any_scale() {
    for (length, rate, start, end) in [
        (60.0, 500.0, 31.0, 31.5),
        (60.0, 99.0, 44.4, 44.6),
        (28_800.0, 1.0, 20_000.0, 20_060.0),
    ] {
        let change = only(&recording(
            length,
            |_| rate,
            |at| ("main;serve;fullGC", during(start..end, 1.0, at)),
        ));
        assert!(
            change["function"] == "fullGC" && change["kind"] == "share" && change["after"] == 1.0
        );
        assert_near(&change, "start_s", start, 1.5 / rate);
        assert_near(&change, "end_s", end, 1.5 / rate);
    }
}

#[test]
fn a_change_across_a_pause_is_found_and_the_pause_is_none() {
    let rate = |at: f64| 500.0 - during(5.0..15.0, 500.0, at);
    let change = only(&recording(20.0, rate, |at| {
        ("main;gc", during(10.0..20.0, 1.0, at))
    }));
    assert!(change["function"] == "gc" && change["before"] == 0.0 && change["after"] == 1.0);
    assert_near(&change, "start_s", 15.0, 0.01);
    assert_eq!(
        changes(&recording(20.0, rate, |_| ("", 0.0))),
        [Value::Null; 0]
    );
}

#[test]
fn a_small_step_and_a_slow_creep_are_found() {
    let step = only(&recording(
        60.0,
        |_| 400.0,
        |at| ("main;leak", 0.01 + during(30.0..60.0, 0.1, at)),
    ));
    assert_eq!(step["function"], "leak");
    assert_near(&step, "start_s", 30.0, 0.5);
    assert_near(&step, "before", 0.01, 0.005);
    assert_near(&step, "after", 0.11, 0.01);

    let creep = only(&recording(
        60.0,
        |_| 400.0,
        |at| ("main;leak", (at - 20.0).max(0.0) / 200.0),
    ));
    assert_eq!(creep["function"], "leak");
    assert_near(&creep, "start_s", 20.0, 2.0);
    assert_near(&creep, "after", 0.2, 0.03);
}

#[test]
fn a_spike_does_not_begin_with_a_slight_rise_long_before_it() {
    let share = |second| during(4.0..15.0, 0.03, second) + during(15.0..16.0, 0.9, second);
    let text = recording(
        20.0,
        |_| 2000.0,
        |second| ("main;serve;flush", share(second)),
    );
    let change = only(&text);
    assert_near(&change, "start_s", 15.0, 0.1);
    assert_near(&change, "end_s", 16.0, 0.1);
}

#[test]
fn a_slight_rise_with_a_brief_peak_is_no_incident() {
    let share = |second| during(8.0..19.0, 0.06, second) + during(19.0..19.4, 0.4, second);
    let text = recording(
        20.0,
        |_| 1000.0,
        |second| ("main;serve;flush", share(second)),
    );
    assert_eq!(info(&text, "")["finding"]["kind"], "steady");
}

#[test]
fn what_recurs_is_one_change() {
    let change = only(&recording(
        60.0,
        |_| 200.0,
        |at| ("main;flush", during(7.0..7.4, 0.9, at % 10.0)),
    ));
    assert!(
        change["function"] == "flush" && change["times"] == 6,
        "{change}"
    );
    assert_near(&change, "start_s", 7.0, 0.05);
}

#[test]
fn load_alone_is_a_change_of_its_own_kind() {
    let change = only(&recording(
        60.0,
        |at| 40.0 + during(30.0..60.0, 360.0, at),
        |_| ("", 0.0),
    ));
    assert!(
        change["kind"] == "load" && change["text"] == "CPU ×10",
        "{change}"
    );
    assert_near(&change, "start_s", 30.0, 0.1);
}

#[test]
fn work_that_goes_away_is_not_blamed_on_what_stays() {
    for load_before in [200.0, 500.0] {
        let rate = |at: f64| if at < 10.0 { load_before } else { 200.0 };
        let change = only(&recording(20.0, rate, |at| {
            ("main;serve;miss", during(0.0..10.0, 0.6, at))
        }));
        assert!(
            change["function"] == "miss" && change["after"] == 0.0,
            "{change}"
        );
    }
}

#[test]
fn start_up_and_shut_down_get_no_caption_and_the_reason_is_true() {
    let reason = |text: &str| {
        info(text, "")["no_change_reason"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    for (stack, range) in [
        ("main;serve;loadIndex", 0.0..8.0),
        ("main;gather", 0.0..3.0),
        ("main;shutdown;flush", 18.0..20.0),
    ] {
        let text = recording(
            20.0,
            |_| 200.0,
            |at| (stack, during(range.clone(), 1.0, at)),
        );
        assert!(reason(&text).contains("start-up or shut-down"), "{stack}");
    }
    assert!(reason(&recording(20.0, |_| 1.0, |_| ("", 0.0))).contains("too few samples"));
    assert!(reason("main;work 500\n").contains("no time"));
    let slight = recording(
        20.0,
        |_| 1000.0,
        |at| ("main;leak", during(10.0..20.0, 0.02, at)),
    );
    assert!(reason(&slight).contains("5 points"));
}

#[test]
fn work_that_comes_in_short_bursts_is_steady() {
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut samples = Vec::new();
        while samples.len() < 10_000 {
            let stack = ["main;a", "main;a", "main;a;b", "main;c", "main;c;d"][random.usize(..5)];
            for _ in 0..random.usize(1..10 * (1 + seed as usize % 4)) {
                samples.push((samples.len() as f64 / 1000.0, stack));
            }
        }
        assert_eq!(
            changes(&perf_text(samples.into_iter())),
            [Value::Null; 0],
            "seed {seed}"
        );
    }
}
