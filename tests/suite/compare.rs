//! Before and after.

use std::time::Duration;

use flamereel::{Format, Options, Per, Recording, Reel};
use image::RgbaImage;
use serde_json::Value;

use crate::support::{Place, repository};

const FEED: [&str; 2] = ["feed-before.cpuprofile.gz", "feed-after.cpuprofile.gz"];
const ORDERS: [&str; 2] = ["orders-before.perf.txt.gz", "orders-after.perf.txt.gz"];
const UNDER_THE_TOTALS: usize = 210;
/// The fill of the function that explains most, for a regression and for a fix.
pub const CULPRIT: [u8; 4] = [0xff, 0x62, 0x42, 0xff];
const FIXED: [u8; 4] = [0x3f, 0xd0, 0xa8, 0xff];

/// It holds the two as `a` and `b`.
fn place_of(before: impl AsRef<[u8]>, after: impl AsRef<[u8]>) -> Place {
    let place = Place::new();
    place.write("a", before);
    place.write("b", after);
    place
}

fn place_with(names: [&str; 2]) -> Place {
    let read = |name| std::fs::read(repository("tests/data/regressions").join(name)).unwrap();
    let [before, after] = names.map(read);
    place_of(before, after)
}

pub fn figures(place: &Place, arguments: &str) -> Value {
    let report = place.run(&format!("compare {arguments} -o x.png --json"));
    report.json()["comparison"].clone()
}

fn change(figures: &Value) -> f64 {
    figures["change"].as_f64().unwrap()
}

/// `perf script` text in which each stack has this many seconds of CPU, spread over `length`.
fn sampled(event: &str, hertz: u32, length: f64, work: &[(&str, f64)]) -> String {
    let mut samples = Vec::new();
    for (stack, seconds) in work {
        let count = (seconds * f64::from(hertz)) as u32;
        samples.extend((0..count).map(|at| (f64::from(at) * length / f64::from(count), *stack)));
    }
    samples.sort_by(|a, b| a.0.total_cmp(&b.0));
    let period = 1_000_000_000 / hertz;
    let sample = |(time, stack): &(f64, &str)| {
        let frames = stack
            .rsplit(';')
            .map(|name| format!("\t1 {name} (/bin/app)\n"));
        format!(
            "app 7 {:.6}: {period} {event}:\n{}\n",
            1.0 + time,
            frames.collect::<String>()
        )
    };
    samples.iter().map(sample).collect()
}

/// The longest run of one colour in any row.
fn widest(picture: &RgbaImage, is_it: impl Fn([u8; 4]) -> bool) -> usize {
    let longest_in = |row: Vec<[u8; 4]>| row.split(|&pixel| !is_it(pixel)).map(<[_]>::len).max();
    let rows = picture
        .rows()
        .skip(UNDER_THE_TOTALS)
        .map(|row| row.map(|pixel| pixel.0).collect());
    rows.filter_map(longest_in).max().unwrap()
}

#[test]
fn real_fixes_have_the_gain_of_their_samples_and_their_culprit_first() {
    for (pair, samples, culprit) in [
        // V8 states the time between its samples, in microseconds.
        (FEED, [9_181_982.0, 5_815_127.0], "formatDate"),
        (ORDERS, [4379.0, 2962.0], "pricing::price"),
    ] {
        let place = place_with(pair);
        for (inputs, truth) in [
            ("a b", samples[1] / samples[0]),
            ("b a", samples[0] / samples[1]),
        ] {
            let figures = figures(&place, inputs);
            assert!((change(&figures) + 1.0 - truth).abs() < 0.03, "{figures}");
            assert_eq!(figures["functions"][0]["function"], culprit);
            assert_eq!(figures["unit"], "seconds");
        }
    }
}

#[test]
fn a_recording_against_itself_shows_no_change_in_any_range() {
    let mut random = fastrand::Rng::with_seed(1);
    for pair in [FEED, ORDERS] {
        let place = place_with(pair);
        for options in [
            "",
            "--per second",
            "--focus main|tick",
            "--layout side",
            "--reverse",
        ] {
            let from = random.f64() * 8.0;
            let range = format!(
                "--from {from:.3} --to {:.3}",
                from + 0.5 + random.f64() * 5.0
            );
            let report = place
                .run(&format!("compare a a {range} {options} -o x.png --json"))
                .json();
            assert_eq!(change(&report["comparison"]), 0.0, "{range} {options}");
            assert_eq!(report["comparison"]["functions"], serde_json::json!([]));
            assert!(report["alt_text"].as_str().unwrap().contains("No change"));
        }
    }
}

#[test]
fn unchanged_code_keeps_its_pixels_and_the_fixed_function_shrinks_to_scale() {
    let place = place_of(
        "main;steady;inner 4000\nmain;slow 6000\n",
        "main;steady;inner 4000\nmain;slow 1500\n",
    );
    place.run("compare a b -o f/ --no-captions --fps 4").ok();
    let frames = place.pictures("f");
    let (old, new) = (&frames[0], &frames[frames.len() - 1]);
    let widths = [old, new].map(|frame| widest(frame, |pixel| pixel == FIXED) as f64);
    assert!(
        (widths[0] - 0.6 * 920.0).abs() < 5.0 && (widths[1] - 0.15 * 920.0).abs() < 5.0,
        "{widths:?}"
    );
    let column = |frame: &RgbaImage| {
        (240..420)
            .map(|y| *frame.get_pixel(360, y))
            .collect::<Vec<_>>()
    };
    assert_eq!(column(old), column(new));
    // Nothing of the old graph stays, to make the new one look as long.
    let ground = new.get_pixel(0, 0);
    assert!((240..420).all(|y| new.get_pixel(900, y) == ground));
}

#[test]
fn different_rates_are_weighed_by_time() {
    let before = sampled(
        "cpu-clock",
        100,
        10.0,
        &[("main;keep", 4.0), ("main;fix", 6.0)],
    );
    let after = sampled(
        "task-clock",
        1000,
        10.0,
        &[("main;keep", 4.0), ("main;fix", 1.0)],
    );
    let place = place_of(before, after);
    let figures = figures(&place, "a b");
    assert!((change(&figures) + 0.5).abs() < 0.01, "{figures}");
    assert_eq!(figures["functions"].as_array().unwrap().len(), 1);
    assert_eq!(figures["functions"][0]["function"], "fix");
}

#[test]
fn events_that_measure_different_things_are_refused() {
    let before = sampled("cpu-clock", 100, 2.0, &[("main", 1.0)]);
    let after = sampled("page-faults", 100, 2.0, &[("main", 1.0)]);
    let place = place_of(before, after);
    place
        .run("compare a b")
        .fails(1, "cpu-clock and page-faults");
    place
        .run("compare a a --flamechart")
        .fails(2, "--flamechart");
    // One that both have is found.
    place.write("c", [place.read("a"), place.read("b")].concat());
    assert_eq!(figures(&place, "c b")["unit"], "page-faults");
}

#[test]
fn services_of_unequal_length_get_a_hint_and_rates_ignore_length() {
    let before = sampled(
        "cpu-clock",
        200,
        10.0,
        &[("main;serve", 4.0), ("main;log", 1.0)],
    );
    let after = sampled(
        "cpu-clock",
        200,
        20.0,
        &[("main;serve", 8.0), ("main;log", 2.0)],
    );
    let place = place_of(before, after);
    place.run("compare a b -o x.png").warns("--per second");
    assert!((change(&figures(&place, "a b")) - 1.0).abs() < 0.01);
    for options in ["", "--focus log"] {
        let rates = figures(&place, &format!("a b --per second {options}"));
        assert!(
            change(&rates).abs() < 0.01 && rates["within_noise"] == true,
            "{rates}"
        );
        assert_eq!(rates["unit"], "cores");
    }
    // A job that is busy throughout is shorter because of the fix.
    for (name, seconds) in [("slow", 10.0), ("quick", 5.0)] {
        place.write(
            name,
            sampled("cpu-clock", 200, seconds, &[("main;job", seconds)]),
        );
    }
    assert_eq!(place.run("compare slow quick -o x.png").ok().err, "");
    place.write("c", "main 5\n");
    place.run("compare c c --per second").fails(1, "timestamps");
}

#[test]
fn a_small_difference_is_called_noise() {
    let place = place_of("main;work 400\n", "main;work 380\n");
    let report = place.run("compare a b -o x.png --json").json();
    assert!(
        report["alt_text"]
            .as_str()
            .unwrap()
            .contains("within sampling noise")
    );
    assert_eq!(report["comparison"]["functions"], serde_json::json!([]));
}

#[test]
fn a_filter_may_leave_one_side_nothing() {
    let before = sampled(
        "cpu-clock",
        100,
        5.0,
        &[("main;keep", 2.0), ("main;gone", 3.0)],
    );
    let after = sampled("cpu-clock", 100, 5.0, &[("main;keep", 2.0)]);
    let place = place_of(before, after);
    for filter in ["--focus gone", "--root gone", "--exclude keep"] {
        assert_eq!(change(&figures(&place, &format!("a b {filter}"))), -1.0);
        for inputs in ["a b", "b a"] {
            place
                .run(&format!(
                    "compare {inputs} {filter} --layout side --fps 2 -o x.gif"
                ))
                .ok();
        }
    }
}

#[test]
fn every_layout_style_and_format_keeps_a_limit() {
    let place = place_with(FEED);
    place.write("c", "(root);tick;renderFeed 900\n");
    for inputs in ["a b", "a c"] {
        for look in [
            "",
            "--layout side",
            "--style fire",
            "--style fire --layout side",
        ] {
            let outputs = "-o x.gif -o x.svg -o x.png -o x.apng";
            let arguments = format!(
                "compare {inputs} {look} {outputs} --size 320x200 --fps 3 --max-size 400kB"
            );
            place.run(&arguments).ok();
            assert!(
                ["gif", "svg", "png", "apng"]
                    .iter()
                    .all(|end| place.read(&format!("x.{end}")).len() <= 400_000)
            );
            assert!(place.animation("x.gif").len() > 1, "{arguments}");
        }
    }
    place.run("compare a b --size 320x200 --fps 2").ok();
    assert!(place.path("compare.gif").exists());
}

#[test]
fn the_library_compares_recordings_built_in_memory() {
    let recording = |slow_every: u64| {
        let mut recording = Recording::new();
        for millis in 0..4000 {
            let time = Duration::from_millis(millis);
            recording
                .add_sample(time, &["main", "steady"], 1.0)
                .unwrap();
            if millis % slow_every == 0 {
                recording.add_sample(time, &["main", "slow"], 1.0).unwrap();
            }
        }
        recording
    };
    let mut options = Options::default();
    options.compare.per = Some(Per::Second);
    let reel = Reel::compare(&recording(1), &recording(4), &options).unwrap();
    let comparison = reel
        .write_to(Format::Png, Vec::new())
        .unwrap()
        .comparison
        .unwrap();
    assert!((comparison.change + 0.375).abs() < 1e-6);
    assert_eq!(
        (&*comparison.unit, &*comparison.functions[0].function),
        ("samples/s", "slow")
    );
}

#[cfg(unix)]
#[test]
fn the_worked_example_runs() {
    let place = Place::new();
    std::os::unix::fs::symlink(repository("tests"), place.path("tests")).unwrap();
    let outcome = place
        .recipe(
            "docs/before-and-after.md",
            "From two recordings to a figure",
        )
        .ok();
    assert_eq!(outcome.err, "");
    assert!(
        outcome.out.contains("One formatter for all items"),
        "{}",
        outcome.out
    );
    assert!(place.animation("fix.gif").len() > 10 && place.read("fix.gif").len() <= 500_000);
    assert_eq!(place.picture("card.png").dimensions(), (1200, 630));
}

#[test]
fn work_that_moves_at_the_same_total_is_told() {
    let place = place_of(
        "main;sort 5000\nmain;rest 5000\n",
        "main;hash 5000\nmain;rest 5000\n",
    );
    let figures = figures(&place, "a b");
    assert_eq!(figures["verdict"], "same");
    assert!(
        figures["headline"]
            .as_str()
            .unwrap()
            .ends_with("work moved from sort to hash")
    );
}

#[test]
fn markdown_has_the_table_and_the_picture_and_no_live_names() {
    let name = "a|b `c` <img> @octocat #12 [x](y)";
    let place = place_of(
        format!("main;{name} 9000\nmain;rest 1000\n"),
        "main;rest 1000\n",
    );
    place.write("img/keep", "");
    let outputs = ["-o", "x.md", "-o", "img/a (1).png"];
    let mut command = place.command("compare a b --names @old,#2");
    crate::support::outcome(command.args(outputs), b"").ok();
    let text = place.text("x.md");
    assert!(text.contains("](img/a%20%281%29.png)"), "{text}");
    let rows: Vec<&str> = text.lines().filter(|line| line.starts_with('|')).collect();
    assert!(
        rows.len() == 4 && rows.iter().all(|row| row.matches('|').count() == 5),
        "{text}"
    );
    assert!(rows[3].ends_with("| 9,000 | 0 | −100% |"), "{text}");
    for live in ["`", "<", "@", " #", "[x]"] {
        assert!(!text.contains(live), "{live} in {text}");
    }
}
