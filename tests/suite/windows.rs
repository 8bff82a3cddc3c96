use std::collections::BTreeMap;

use crate::samples::{kiln_text, perf_text};
use crate::support::{Place, stacks};

#[test]
fn every_sample_lands_in_exactly_one_window_whatever_the_order() {
    for seed in 0..25 {
        let (place, mut random) = (Place::new(), fastrand::Rng::with_seed(seed));
        let (count, windows, span) = (
            random.u32(1..300),
            random.usize(1..40),
            1 << random.u32(0..24),
        );
        // Each sample is named after its time, and many share one.
        let micros: Vec<u32> = (0..count).map(|_| random.u32(..span)).collect();
        place.write(
            "p",
            perf_text(
                micros
                    .iter()
                    .map(|&time| (f64::from(time) / 1e6, format!("{time:08}"))),
            ),
        );
        let slicing = if seed % 2 == 0 {
            format!("--windows {windows}")
        } else {
            format!("--window {}us", span as usize / windows + 1)
        };
        place.run(&format!("fold p {slicing} -o w/")).ok();
        let parts: Vec<BTreeMap<String, f64>> = place
            .names("w")
            .iter()
            .map(|name| stacks(&place.text(&format!("w/{name}"))))
            .collect();
        assert!(seed % 2 == 1 || parts.len() == windows);
        assert!(
            parts.into_iter().flatten().eq(place.run("fold p").stacks()),
            "seed {seed}"
        );
    }
}

#[test]
fn a_range_is_half_open_and_counts_from_the_first_sample() {
    let place = Place::new();
    assert_eq!(
        place
            .pipe("fold - --from 500ms --to 2", kiln_text())
            .stacks(),
        stacks("kiln;main;fire;heat 2")
    );
    place
        .pipe("fold - --from 3", kiln_text())
        .fails(1, "no samples in the range");
    place
        .pipe("fold - --from 2 --to 1", kiln_text())
        .fails(2, "--from must be earlier");
}

#[test]
fn filters_keep_whole_samples() {
    let place = Place::new();
    place.write(
        "p",
        kiln_text() + &perf_text([(1.0, "main;fire")]).replace("kiln  ", "fan  "),
    );
    assert_eq!(
        place.run("fold p --focus ^fire --exclude heat").stacks(),
        stacks("fan;main;fire 1")
    );
    assert_eq!(
        place.run("fold p --thread kiln --focus o+l").stacks(),
        stacks("kiln;main;cool 1")
    );
    place.run("fold p --focus nothing").fails(1, "--focus");
    place
        .run("fold p --exclude (")
        .fails(2, "regular expression");
}

#[test]
fn several_files_form_one_recording() {
    let place = Place::new();
    place.write("late", perf_text([(9.0, "b")]));
    place.write("early", perf_text([(1.0, "a")]));
    assert_eq!(
        place.run("fold late early --to 1").stacks(),
        stacks("kiln;a 1")
    );
}

/// How many pixels wide each frame's boxes are, row by row from the base.
fn row_widths(place: &Place, options: &str) -> Vec<Vec<usize>> {
    let plain = "--style blog --raw --background black --size 400x100 --area 0,0,400,100 --no-labels --no-captions --title= --subtitle= --tween 0";
    let _ = std::fs::remove_dir_all(place.path("f"));
    place.run(&format!("p {plain} {options} -o f/")).ok();
    let width = |frame: &image::RgbaImage, y: u32| {
        (0..400)
            .filter(|&x| frame[(x, y)].0 != [0, 0, 0, 255])
            .count()
    };
    place
        .pictures("f")
        .iter()
        .map(|frame| [95, 30].map(|y| width(frame, y)).to_vec())
        .collect()
}

#[test]
fn widths_are_proportional_to_samples_and_idle_windows_are_empty() {
    let place = Place::new();
    // 100 samples in the first second, none in the next, and 50 in the last, of which a fifth are in `a`.
    let busy = (0..100).map(|index| {
        (
            f64::from(index) / 100.0,
            if index < 50 { "main;a" } else { "main" },
        )
    });
    let light = (1..=50).map(|index| {
        (
            2.0 + f64::from(index) / 50.0,
            if index <= 10 { "main;a" } else { "main" },
        )
    });
    place.write("p", perf_text(busy.chain(light)));
    assert_eq!(
        row_widths(&place, "--windows 3 --smooth 0"),
        [[399, 199], [0, 0], [399, 79]]
    );
    assert_eq!(
        row_widths(&place, "--windows 3 --smooth 0 --scale load"),
        [[399, 199], [0, 0], [199, 39]]
    );
    assert_eq!(
        row_widths(&place, "--windows 3 --cumulative"),
        [[399, 199], [399, 199], [399, 159]]
    );
    assert_eq!(row_widths(&place, "--windows 3 --smooth 2")[1], [0, 0]);
    assert!(
        row_widths(&place, "--windows 6 --skip-idle")
            .iter()
            .all(|rows| rows[0] == 399)
    );
}
