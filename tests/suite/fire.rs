//! The Yule log: what it is made of, and how it stands in its scenery.

use image::RgbaImage;

use crate::support::{Place, psnr};

const BOARD: [u8; 4] = [0x17, 0x3a, 0x22, 0xff];

/// Left, top, right and bottom of the pixels that pass `test`.
fn extent(picture: &RgbaImage, test: impl Fn(u32, u32) -> bool) -> [u32; 4] {
    let found = picture.enumerate_pixels().filter(|&(x, y, _)| test(x, y));
    found.fold(
        [u32::MAX, u32::MAX, 0, 0],
        |[left, top, right, bottom], (x, y, _)| {
            [left.min(x), top.min(y), right.max(x), bottom.max(y)]
        },
    )
}

#[test]
fn default_gifs_need_no_reduction() {
    let place = Place::new();
    for style in ["fire", "classic"] {
        let report = place.run(&format!("demo --style {style} --json")).json();
        assert!(report["bytes"].as_u64() < Some(5_000_000));
        assert_eq!(report["reduced"], serde_json::json!([]));
    }
}

#[test]
fn bricks_make_most_of_a_fire() {
    let place = Place::new();
    for moment in [1, 4, 9, 12] {
        let options = "--background transparent --search . --accent #00ff00 --area 100,20,700,460";
        place
            .run(&format!("demo --at {moment} {options} -o a.png"))
            .ok();
        let picture = place.picture("a.png");
        let drawn = || {
            picture
                .rows()
                .take(480)
                .flatten()
                .filter(|pixel| pixel[3] > 0)
        };
        let is_face = |x: u32, y: u32| picture[(x, y)].0 == [0, 255, 0, 255];
        // With the joints to its right and above it.
        let is_brick = |&(x, y): &(u32, u32)| (0..=2).any(|step| is_face(x - step, y + step));
        let places = (20..480).flat_map(|y| (100..800).map(move |x| (x, y)));
        let bricks = places
            .filter(|at| is_face(at.0, at.1) || is_brick(at))
            .count();
        assert!(
            bricks * 2 > drawn().count(),
            "{moment}: {bricks} of {}",
            drawn().count()
        );
    }
}

#[test]
fn a_classic_graph_stays_inside_the_firebox() {
    let place = Place::new();
    place.write(
        "deep",
        format!(
            "{} 5\n",
            (0..300).map(|row| format!("f{row};")).collect::<String>()
        ),
    );
    place.write("flat", "main 5\n");
    for input in ["deep", "flat"] {
        place
            .run(&format!("{input} --style classic --raw -o {input}.png"))
            .ok();
    }
    let (deep, flat) = (place.picture("deep.png"), place.picture("flat.png"));
    let [left, top, right, bottom] = extent(&deep, |x, y| deep[(x, y)] != flat[(x, y)]);
    assert!(
        left > 240 && right < 720 && bottom < 440,
        "{left} {right} {bottom}"
    );
    assert!((115..200).contains(&top), "{top}");
}

#[test]
fn a_greeting_is_a_centred_sign_above_the_fire_in_any_shape() {
    let place = Place::new();
    for size in ["960x540", "600x600", "540x960"] {
        let mut command = place.command(&format!("s --size {size} -o a.png --title"));
        let outcome = crate::support::outcome(
            command.arg("Happy holidays from all of us in the engine room"),
            b"",
        );
        assert_eq!(outcome.ok().err, "");
        let picture = place.picture("a.png");
        let [left, _, right, bottom] = extent(&picture, |x, y| picture[(x, y)].0 == BOARD);
        assert!(
            (left + right).abs_diff(picture.width()) <= 3 && right - left > picture.width() / 3,
            "{size}"
        );
        assert!(bottom < picture.height() * 3 / 10, "{size}");
    }
}

#[test]
fn over_a_picture_a_fire_has_logs_and_a_glow_unless_it_is_given_an_area() {
    let place = Place::new();
    let wall = RgbaImage::from_pixel(480, 270, image::Rgba([20, 40, 90, 255]));
    wall.save(place.path("wall.png")).unwrap();
    let changed = |options: &str| {
        place
            .run(&format!(
                "s --background wall.png --size 480x270 {options} -o a.png"
            ))
            .ok();
        let picture = place.picture("a.png");
        extent(&picture, |x, y| picture[(x, y)] != wall[(x, y)])
    };
    let [left, _, right, bottom] = changed("");
    assert!(left < 80 && right > 400 && bottom > 260);
    let [left, top, right, bottom] = changed("--area 140,60,200,150");
    assert!(left >= 140 && top >= 60 && right < 340 && bottom < 210);
}

#[test]
fn two_programs_burn_differently() {
    let place = Place::new();
    place
        .run("s --size 320x180 --background black -o a.png")
        .ok();
    place
        .run("demo --size 320x180 --background black -o b.png")
        .ok();
    assert!(psnr(&place.picture("a.png"), &place.picture("b.png")) < 20.0);
}
