//! What a GIF shows, and when.

use crate::samples::perf_text;
use crate::support::{Place, SMALL, is_palindrome, outcome, psnr};

#[test]
fn the_gif_shows_the_frames_that_were_drawn() {
    for (options, least) in [
        ("", 36.0),
        ("--style blog", f64::INFINITY),
        ("--style blog --transition fade --hold 0", 40.0),
        ("--transition cut", 36.0),
    ] {
        let place = Place::new();
        place
            .run(&format!(
                "s {SMALL} --loop palindrome {options} -o a.gif -o f/"
            ))
            .ok();
        let (shown, drawn) = (place.ticks("a.gif"), place.pictures("f"));
        assert_eq!((shown.len(), drawn.len()), (24, 24));
        // Identical frames around the loop's restart are stored as one, at its start.
        let shift = (0..3).find(|shift| {
            (0..24).all(|tick| psnr(&shown[(tick + shift) % 24], &drawn[tick]) >= least)
        });
        assert!(
            shift.is_some_and(|shift| shift == 0 || options.contains("cut")),
            "{options}"
        );
    }
}

#[test]
fn the_demo_is_an_exact_palindrome_within_5_mb() {
    let place = Place::new();
    assert!(place.run("demo").ok().out.starts_with("yule-log.gif: "));
    let frames = place.animation("yule-log.gif");
    assert!(is_palindrome(&frames) && place.read("yule-log.gif").len() <= 5_000_000);
    assert!(
        frames
            .iter()
            .zip(frames.iter().cycle().skip(1))
            .all(|(a, b)| a.0 != b.0),
        "a frame is doubled"
    );
    assert!(
        frames[0]
            .0
            .pixels()
            .filter(|pixel| pixel[0] > 250 && pixel[1] > 150)
            .count()
            > 20_000,
        "the first frame has no fire"
    );
}

#[test]
fn loops_and_holds() {
    let place = Place::new();
    for (options, frames, millis, repeat) in [
        ("--loop forward --hold 1", 13, 1650, gif::Repeat::Infinite),
        (
            "--loop once --hold 0 --fps 30",
            13,
            430,
            gif::Repeat::Finite(0),
        ),
        ("--fps 7", 24, 3430, gif::Repeat::Infinite),
        ("--duration 3", 24, 3000, gif::Repeat::Infinite),
    ] {
        let report = place.run(&format!("s {SMALL} {options} --json")).json();
        let decoded = place.animation("s.gif");
        assert_eq!(
            (
                decoded.len(),
                decoded.iter().map(|frame| frame.1).sum::<u32>()
            ),
            (frames, millis),
            "{options}"
        );
        assert!(
            report["frames"] == frames
                && (report["duration_s"].as_f64().unwrap() * 1e3 - f64::from(millis)).abs() <= 5.0
        );
        assert_eq!(
            gif::Decoder::new(place.read("s.gif").as_slice())
                .unwrap()
                .repeat(),
            repeat
        );
    }
    assert_eq!(
        place
            .run("s --size 64x64 --duration 2 --fps 10 --json")
            .json()["frames"],
        20
    );
    place
        .run(&format!("s {SMALL} --fps 10 --duration 9"))
        .fails(2, "leave out one of");
}

#[test]
fn identical_frames_are_stored_once() {
    let place = Place::new();
    place
        .run(&format!(
            "s {SMALL} --style blog --transition cut --loop palindrome"
        ))
        .ok();
    let frames = place.animation("s.gif");
    assert!(is_palindrome(&frames));
    assert_eq!(
        frames.iter().map(|frame| frame.1).collect::<Vec<_>>(),
        [250, 150, 150, 150, 50, 150, 150, 150]
    );
}

#[test]
fn a_fade_is_a_mix_of_its_windows() {
    let place = Place::new();
    place
        .run("s --size 200x150 --style blog --windows 2 --tween 1 --transition fade -o f/")
        .ok();
    let [a, mix, b] = &place.pictures("f")[..] else {
        panic!("not three frames")
    };
    assert!(
        a != b
            && a.iter()
                .zip(b.iter())
                .zip(mix.iter())
                .all(|((&a, &b), &mix)| a.midpoint(b).abs_diff(mix) <= 1)
    );
}

#[test]
fn one_sample_makes_one_frame() {
    let place = Place::new();
    place
        .pipe("- --size 100x100", perf_text([(0.0, "main")]))
        .warns("too few");
    assert_eq!(place.animation("flamereel.gif").len(), 1);
}

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let place = Place::new();
    for options in [
        "--max-size 200kB",
        "--style blog --size 320x200 --transition fade",
    ] {
        let files = ["1", "5"].map(|threads| {
            outcome(
                place
                    .command(&format!("demo {options} -o a.gif -o a.svg"))
                    .env("RAYON_NUM_THREADS", threads),
                b"",
            )
            .ok();
            (place.read("a.gif"), place.read("a.svg"))
        });
        assert!(files[0] == files[1], "{options}");
    }
}

#[test]
fn tiny_and_odd_canvases_work_in_both_styles() {
    let place = Place::new();
    for (width, height) in [(1, 1), (3, 200), (201, 2), (33, 17)] {
        for style in [
            "fire --labels",
            "blog",
            "blog --flamechart --inverted --font-size 40",
        ] {
            place
                .run(&format!(
                    "s --size {width}x{height} --style {style} --title t --windows 3 --tween 1"
                ))
                .ok();
            assert_eq!(place.animation("s.gif")[0].0.dimensions(), (width, height));
        }
    }
}
