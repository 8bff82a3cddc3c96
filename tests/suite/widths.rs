//! Compares the boxes that are drawn with the samples themselves.

use std::time::Duration;

use flamereel::{Frame, Options, Recording, Reel, Style};

use crate::samples::perf_text;
use crate::support::Place;

const FOUND: [u8; 4] = [0xf0, 0x6b, 0xf0, 0xff];

/// The most pixels in one row of the graph that `--search` has coloured.
fn found_width(frame: &Frame) -> usize {
    let rows = frame.rgba.as_chunks::<4>().0.chunks(frame.width as usize);
    let graph = rows.skip(200).take(200);
    graph
        .map(|row| row.iter().filter(|&&pixel| pixel == FOUND).count())
        .max()
        .unwrap()
}

fn widths(stacks: impl Iterator<Item = (f64, &'static str)>, function: &str) -> Vec<usize> {
    let mut recording = Recording::new();
    for (second, leaf) in stacks {
        recording
            .add_sample(Duration::from_secs_f64(second), &["main", leaf], 1.0)
            .unwrap();
    }
    let mut options = Options::default();
    options.picture.style = Some(Style::Blog);
    options.picture.area = Some([0, 200, 960, 200]);
    options.view.search = Some(function.into());
    // One frame a window.
    options.motion.tween = Some(0);
    let reel = Reel::new(&recording, &options).unwrap();
    reel.frames()
        .unwrap()
        .map(|frame| found_width(&frame))
        .collect()
}

#[test]
fn no_window_before_a_step_shows_what_comes_after_it() {
    for rate in [20, 100] {
        let second = |index: u32| f64::from(index) / f64::from(rate);
        let leaf = |index: u32| {
            if second(index) < 10.3 {
                "before"
            } else {
                "after"
            }
        };
        let widths = widths(
            (0..20 * rate).map(|index| (second(index), leaf(index))),
            "after",
        );
        let (before, after) = widths.split_at(widths.partition_point(|&width| width == 0));
        assert!(before.len().abs_diff(after.len()) <= 3, "{widths:?}");
        assert!(after.iter().all(|&width| width > 950), "{widths:?}");
    }
}

#[test]
fn a_spike_that_is_shorter_than_a_window_gets_its_whole_width() {
    let leaf = |index: u32| {
        if (3100..3130).contains(&index) {
            "fullGC"
        } else {
            "query"
        }
    };
    let widths = widths(
        (0..6000).map(|index| (f64::from(index) / 100.0, leaf(index))),
        "fullGC",
    );
    let shown: Vec<usize> = widths.into_iter().filter(|&width| width > 0).collect();
    assert!(shown.len() == 1 && shown[0] > 950, "{shown:?}");
}

#[test]
fn idle_samples_are_not_counted_in_the_picture() {
    let place = Place::new();
    let nodes = r#"[{"id":1,"callFrame":{"functionName":"(root)"},"children":[2,3]},
        {"id":2,"callFrame":{"functionName":"(idle)"}},{"id":3,"callFrame":{"functionName":"work"}}]"#;
    let samples: Vec<u32> = (0..2000)
        .map(|index| if index % 4 == 0 { 3 } else { 2 })
        .collect();
    let deltas = vec![1000; samples.len()];
    place.write(
        "p",
        format!(r#"{{"nodes":{nodes},"startTime":0,"endTime":2001000,"samples":{samples:?},"timeDeltas":{deltas:?}}}"#),
    );
    place
        .run("p --style blog --windows 2 --tween 0 -o a.svg")
        .ok();
    let svg = place.text("a.svg");
    assert!(svg.contains("500 samples") && svg.contains("250 samples") && !svg.contains("2,000"));
}

#[test]
fn thousands_of_profiles_make_a_clip_of_the_usual_length() {
    let place = Place::new();
    for index in 0..5000 {
        place.write(&format!("series/{index}"), "main;work 9\nmain;rest 3\n");
    }
    place.write(
        "timed",
        perf_text((0..5000).map(|index| (f64::from(index), "main;work"))),
    );
    for style in ["fire", "blog"] {
        let seconds = |input: &str| {
            let report = place
                .run(&format!("{input} --style {style} --size 64x64 --json"))
                .json();
            report["duration_s"].as_f64().unwrap()
        };
        assert!((seconds("series") / seconds("timed") - 1.0).abs() < 0.2);
    }
}
