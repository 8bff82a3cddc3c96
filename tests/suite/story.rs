//! The blog style: phases, beats, posters and type.

use serde_json::Value;

use crate::samples::perf_text;
use crate::support::Place;

const STEPS: [&str; 4] = ["load", "index", "query", "save"];

/// Ten seconds, with the stack that `stack_at` gives for each sample's second and index.
fn place_with(stack_at: impl Fn(f64, u32) -> String) -> Place {
    let place = Place::new();
    let sample = |index: u32| {
        let second = f64::from(index) / 400.0;
        (second, stack_at(second, index))
    };
    place.write("p", perf_text((0..4000).map(sample)));
    place
}

/// They begin at 0, 1, 3 and 8 s.
fn four_steps() -> Place {
    place_with(|second, index| {
        let step = [1.0, 3.0, 8.0].partition_point(|&start| start <= second);
        format!("main;{};part{}", STEPS[step], index % 3)
    })
}

/// From 6 s on, `culprit` has one sample in `period`.
fn regression(period: u32) -> Place {
    place_with(|second, index| {
        if second >= 6.0 && index % period == 0 {
            "main;serve;culprit".into()
        } else {
            format!("main;serve;job{}", index % 3)
        }
    })
}

fn svg_of(place: &Place, options: &str) -> String {
    place
        .run(&format!("p --style blog {options} -o a.svg"))
        .ok();
    place.text("a.svg")
}

#[test]
fn phases_are_listed_in_order_with_their_times() {
    let place = four_steps();
    let report = place.run("p --style blog --json -o a.png").json();
    let phases = report["phases"].as_array().unwrap();
    let names: Vec<&Value> = phases.iter().map(|phase| &phase["function"]).collect();
    assert_eq!(names, STEPS);
    for (phase, (start, share)) in
        phases
            .iter()
            .zip([(0.0, 0.1), (1.0, 0.2), (3.0, 0.5), (8.0, 0.2)])
    {
        assert!(
            (phase["start_s"].as_f64().unwrap() - start).abs() < 0.15,
            "{phase}"
        );
        assert!(
            (phase["share"].as_f64().unwrap() - share).abs() < 0.01,
            "{phase}"
        );
    }
    assert_eq!(
        place.run("info p --json").json()["phases"],
        report["phases"]
    );
    let alt_text = report["alt_text"].as_str().unwrap();
    assert!(
        STEPS.iter().all(|step| alt_text.contains(step)),
        "{alt_text}"
    );
}

#[test]
fn steady_work_has_no_phases() {
    let place = place_with(|_, index| format!("main;job{}", index % 3));
    assert_eq!(
        place.run("info p --json").json()["phases"],
        serde_json::json!([])
    );
}

#[test]
fn a_clip_holds_for_a_finding_and_its_summary_and_longer_for_more_words() {
    let place = regression(2);
    let holds = |options: &str| -> Vec<u32> {
        place
            .run(&format!(
                "p --style blog --no-tour --size 480x270 {options} -o a.gif"
            ))
            .ok();
        let delays: Vec<u32> = place
            .animation("a.gif")
            .iter()
            .map(|frame| frame.1)
            .collect();
        let shortest = *delays.iter().min().unwrap();
        delays
            .into_iter()
            .filter(|&delay| delay > 25 * shortest)
            .collect()
    };
    assert_eq!(holds("").len(), 2);
    let frames = place.animation("a.gif");
    let pixels = frames[0]
        .0
        .pixels()
        .zip(frames[frames.len() - 1].0.pixels());
    // An edge may have settled one pixel to the side.
    let differing = pixels.filter(|(first, last)| first != last).count();
    assert!(differing < 480 * 270 / 100, "it opens on the verdict");
    let short = holds("--caption 2=deploy");
    let long = holds("--caption 2=we-deploy-the-new-build-to-every-machine-in-the-fleet");
    assert!(long[0] > short[0], "{long:?} and {short:?}");
}

#[test]
fn only_a_small_culprit_is_magnified() {
    assert!(svg_of(&regression(9), "--no-tour").contains(">magnified "));
    assert!(!svg_of(&regression(2), "--no-tour").contains(">magnified "));
}

#[test]
fn a_poster_differs_from_a_moment_and_moments_from_each_other() {
    let place = regression(2);
    let picture = |options: &str| {
        place
            .run(&format!("p --style blog {options} -o a.png"))
            .ok();
        place.picture("a.png")
    };
    let [poster, before, after] = ["", "--at 2", "--at 8s"].map(picture);
    assert!(poster != before && poster != after && before != after);
    place
        .run("p --at 2 --size 64x64")
        .warns("no effect on a clip");
}

#[test]
fn cards_and_slides_have_their_shapes() {
    let place = regression(2);
    for (site, size) in [("card", (1200, 630)), ("slide", (1920, 1080))] {
        place.run(&format!("p --for {site} -o a.png")).ok();
        assert_eq!(place.picture("a.png").dimensions(), size);
    }
}

#[test]
fn text_wraps_and_is_cut_only_with_a_warning() {
    let place = regression(2);
    let with_title = |title: String| {
        let mut command = place.command("p --style blog --windows 2 --tween 0 -o a.svg --title");
        crate::support::outcome(command.arg(title), b"")
    };
    assert_eq!(with_title("a few words ".repeat(7) + "finis").ok().err, "");
    assert!(place.text("a.svg").contains("finis<"));
    with_title("a few words ".repeat(60)).warns("is cut");
    with_title("\u{10fffd}".into()).warns("no font has");
    let place = place_with(|_, _| "main;caf\u{10fffd}".into());
    place
        .run("p --style blog --title= -o a.png")
        .warns("no font has");
}

#[test]
fn a_flame_chart_names_its_busiest_threads() {
    let place = Place::new();
    let sample = |index: u32| {
        let thread = ["mixer", "oven"][index as usize % 2];
        format!(
            "{thread} {} {:.6}: 1000000 cpu-clock:\n\t1 {thread}_step+0x1 (/opt/kiln)\n\t2 main+0x1 (/opt/kiln)\n\n",
            10 + index % 2,
            1.0 + f64::from(index) / 2000.0
        )
    };
    place.write("p", (0..400).map(sample).collect::<String>());
    let svg = svg_of(&place, "--flamechart");
    assert!(svg.contains(">mixer_step<") && svg.contains(">oven_step<"));
}

#[test]
fn broken_stacks_still_tell_what_grew_with_the_load() {
    let place = Place::new();
    let recording = crate::support::repository("tests/data/regressions/orders-nofp.perf.txt.gz");
    place.write("p", std::fs::read(recording).unwrap());
    let report = place.run("p --style blog --json -o a.png").json();
    let text = report["captions"][0]["text"].as_str().unwrap();
    assert!(
        text.contains("It shows in memcmp, but the stacks hide the cause."),
        "{text}"
    );
}

#[test]
fn the_demo_needs_no_warning() {
    assert_eq!(Place::new().run("demo --style blog -o a.png").ok().err, "");
}

#[test]
fn a_long_name_takes_two_lines_where_one_is_too_short() {
    let place = place_with(|_, index| match index % 6 {
        0 => "main;checkFunctionOrMethodDeclaration".into(),
        _ => "main;rest".into(),
    });
    let svg = svg_of(&place, "--no-captions --size 960x540");
    assert!(svg.contains(">checkFunctionOr<") && svg.contains(">MethodDeclaration<"));
}
