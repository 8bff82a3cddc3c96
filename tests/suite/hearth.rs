//! A fire in the fireplace of the user's picture.

use image::RgbaImage;
use serde_json::Value;

use crate::support::{Place, repository};

fn place_with(room: &str) -> Place {
    let place = Place::new();
    place.write(
        "r.svg",
        std::fs::read(repository(&format!("tests/data/rooms/{room}.svg"))).unwrap(),
    );
    place
}

/// The left, top, right and bottom of the pixels that have a flame's colour.
fn flames(frames: &[RgbaImage]) -> [u32; 4] {
    let pixels = frames.iter().flat_map(RgbaImage::enumerate_pixels);
    let burning = pixels.filter(|(_, _, pixel)| pixel[2] > 220 && pixel[0] < 130);
    burning.fold(
        [u32::MAX, u32::MAX, 0, 0],
        |[left, top, right, bottom], (x, y, _)| {
            [left.min(x), top.min(y), right.max(x), bottom.max(y)]
        },
    )
}

#[test]
fn the_opening_is_found_and_the_fire_stays_in_it() {
    for (room, size, opening) in [
        ("arched", "400x300", [180, 440, 360, 340]),
        ("bright", "400x300", [420, 560, 360, 260]),
        ("dark", "300x400", [240, 800, 420, 280]),
    ] {
        let place = place_with(room);
        let report = place.run(&format!("s --background r.svg --size {size} --colors blue --windows 4 --tween 1 -o f/ --json")).json();
        let found: Vec<i64> = report["hearth"]
            .as_array()
            .unwrap()
            .iter()
            .map(|side| side.as_i64().unwrap())
            .collect();
        assert!(
            found
                .iter()
                .zip(opening)
                .all(|(found, truth)| (found - truth).abs() <= 12),
            "{room}: {found:?}"
        );
        // Only a white wall takes on as much blue as the flames have.
        if room != "bright" {
            let frames = place.pictures("f");
            let [left, top, right, bottom] = flames(&frames);
            let is_wall = |(x, y): (u32, u32)| frames[0][(x, y)][0] > 40;
            assert!(
                ![(left, top), (right, top)].into_iter().any(is_wall),
                "{room}"
            );
            // Without the crop, the whole opening would be no wider than this.
            assert!(
                right - left > opening[2] as u32 / 4 && bottom > top,
                "{room}"
            );
        }
    }
}

#[test]
fn the_crop_keeps_the_opening_and_the_fire_lights_the_stone() {
    let place = place_with("dark");
    let lit = |arguments: &str| {
        place
            .run(&format!(
                "s --background r.svg --size 450x200 -o x.png {arguments}"
            ))
            .ok();
        place.picture("x.png")
    };
    let [left, top, right, bottom] = flames(&[lit("--colors blue")]);
    assert!(left > 120 && right < 330 && top > 0 && bottom < 199 && right - left > 120);
    // The surround is #2c2926.
    let stone = *lit("").get_pixel(110, 140);
    assert!(
        stone[0] > 0x2c + 15 && stone[0] > stone[2] + 20,
        "{stone:?}"
    );
}

#[test]
fn a_lit_fireplace_is_found_and_its_own_flames_are_put_out() {
    let place = place_with("lit");
    let report = place
        .run("s --background r.svg --size 400x300 --colors blue -o x.png --json")
        .json();
    let found = report["hearth"].as_array().unwrap().iter();
    let is_close = |(found, truth): (&Value, i64)| (found.as_i64().unwrap() - truth).abs() <= 30;
    assert!(found.zip([420, 440, 360, 300]).all(is_close), "{report}");
    let picture = place.picture("x.png");
    assert!(!picture.pixels().any(|it| it[0] > 200 && it[2] < 100));
}

#[test]
fn firelight_leaves_daylight_white_and_black_black() {
    let place = place_with("lit");
    let count = |color: u8| {
        let picture = place.picture("x.png");
        let corner = |(x, y, _): &(u32, u32, _)| !(110..290).contains(x) && *y < 200;
        let outside = picture.enumerate_pixels().filter(corner);
        outside.filter(|(.., it)| it.0[..3] == [color; 3]).count()
    };
    place
        .run("s --background r.svg --size 400x300 -o x.png")
        .ok();
    assert!(count(255) > 1000 && count(0) > 1000);
}

#[test]
fn no_fireplace_is_made_of_a_lamp_and_none_is_looked_for_on_request() {
    let place = place_with("lit");
    let lamp = r##"<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300"><rect width="400" height="300" fill="#2a2018"/>
        <circle cx="200" cy="190" r="40" fill="#f08018"/><circle cx="200" cy="190" r="30" fill="#ffe9a0"/></svg>"##;
    place.write("lamp.svg", lamp);
    place
        .run("s --background lamp.svg --size 200x150 -o x.png")
        .warns("no fireplace was found");
    let asked = place.run("s --background r.svg --hearth none --size 200x150 -o x.png --json");
    assert!(asked.err.is_empty(), "{}", asked.err);
    assert_eq!(asked.json()["hearth"], Value::Null);
}

#[test]
fn a_given_hearth_is_in_the_pictures_own_pixels_or_in_percent() {
    let place = place_with("arched");
    let render = |hearth: &str| {
        place.run(&format!("s --background r.svg --size 400x300 --colors blue -o x.png --hearth {hearth} --force --save-config c.toml"))
    };
    assert!(
        render("720,540,360,270")
            .ok()
            .out
            .contains("--hearth 720,540,360,270")
    );
    let in_pixels = place.picture("x.png");
    let [left, _, right, _] = flames(std::slice::from_ref(&in_pixels));
    // The crop has moved in, since that opening is only 120 px wide on the whole picture.
    assert!(right - left > 140, "{left} {right}");
    render("60%,60%,30%,30%").ok();
    place.run("--config c.toml").ok();
    assert!(place.picture("x.png") == in_pixels);
    render("900,0,400,100").fails(2, "1200x900");
    render("10%,5,5,5").fails(2, "percent");
    place
        .run("s --hearth 1,1,5,5 --size 200x120 -o x.png")
        .warns("--background");
}

#[test]
fn a_picture_without_a_fireplace_gets_no_sign() {
    let place = Place::new();
    place.write("r.svg", r##"<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"><rect width="40" height="30" fill="#888"/></svg>"##);
    let report = place
        .run("s --background r.svg --title Greetings -o x.png --json")
        .json();
    assert_eq!(report["hearth"], Value::Null);
    assert!(
        !place
            .picture("x.png")
            .pixels()
            .any(|pixel| pixel.0 == [0x17, 0x3a, 0x22, 0xff])
    );
}

#[test]
fn a_title_hardly_shrinks_the_fire_in_our_own_room() {
    let place = Place::new();
    let width = |title: &str| {
        place.run(&format!("s --colors blue -o x.png {title}")).ok();
        let [left, _, right, _] = flames(&[place.picture("x.png")]);
        f64::from(right - left)
    };
    assert!(width("--title Greetings") > 0.9 * width(""));
}

#[cfg(feature = "h264")]
#[test]
fn a_television_gets_a_minute_with_more_windows() {
    let report = Place::new().run("demo --for tv --size 64x36 --json").json();
    assert!(report["output"].as_str().unwrap().ends_with(".mp4"));
    assert!(
        (report["duration_s"].as_f64().unwrap() - 60.0).abs() < 0.1 && report["frames"] == 1800,
        "{report}"
    );
    assert!(report["windows"].as_u64().unwrap() > 100);
}

/// A light wall with a dark opening at 200,150,400,300, and whatever `more` draws on it.
fn place_with_opening(height: u32, slope: f32, more: &str) -> Place {
    let place = Place::new();
    let skew = format!("matrix(1 {slope} 0 1 0 {})", -400.0 * slope);
    let opening = format!(
        r##"<g transform="{skew}"><rect x="200" y="150" width="400" height="300" fill="#141414"/>{more}</g>"##
    );
    let wall = r##"<rect width="100%" height="100%" fill="#b0a090"/>"##;
    let size = format!(r#"width="800" height="{height}""#);
    place.write(
        "r.svg",
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" {size}>{wall}{opening}</svg>"#),
    );
    place
}

fn still_in_opening(place: &Place) -> RgbaImage {
    place
        .run("s --background r.svg --hearth 200,150,400,300 --size 400x300 --colors blue -o x.png")
        .ok();
    place.picture("x.png")
}

fn is_brick(pixel: &image::Rgba<u8>) -> bool {
    pixel[2] > 240 && pixel[1] > 170
}

#[test]
fn the_fire_follows_an_opening_that_is_seen_at_an_angle() {
    for slope in [-0.2, 0.0, 0.3] {
        let picture = still_in_opening(&place_with_opening(600, slope, ""));
        let foot = |columns: std::ops::Range<u32>| {
            let lowest = |x: u32| (0..300).rfind(|&y| is_brick(&picture[(x, y)]));
            let rows: Vec<u32> = columns.filter_map(lowest).collect();
            rows.iter().sum::<u32>() as f32 / rows.len() as f32
        };
        let found = (foot(240..270) - foot(130..160)) / 110.0;
        assert!((found - slope).abs() < 0.07, "{found} for {slope}");
    }
}

#[test]
fn the_bars_of_doors_stand_in_front_of_the_fire() {
    let bar = r##"<rect x="392" y="150" width="16" height="300" fill="#603018"/>"##;
    let bricks_in_middle = |more: &str| {
        let picture = still_in_opening(&place_with_opening(600, 0.0, more));
        (0..300).filter(|&y| is_brick(&picture[(200, y)])).count()
    };
    assert!(bricks_in_middle("") > 10);
    assert_eq!(bricks_in_middle(bar), 0);
}

#[test]
fn a_portrait_gets_a_canvas_that_it_fills_unless_a_size_is_given() {
    let place = place_with_opening(1200, 0.0, "");
    let size = |arguments: &str| {
        let common = "s --background r.svg --hearth 200,500,400,500 -o x.png";
        place.run(&format!("{common} {arguments}")).ok();
        place.picture("x.png").dimensions()
    };
    let (width, height) = size("");
    assert!(width < height && (width * height).abs_diff(960 * 540) < 5000);
    assert_eq!(size("--size 480x270"), (480, 270));
    assert_eq!(size("--for card --style fire"), (1200, 630));
}

#[test]
fn a_shallow_graph_gets_more_rows_in_a_picture_unless_they_have_names() {
    let place = place_with_opening(600, 0.0, "");
    // Each pair of frames has the same samples, and is folded into one box.
    place.write("pairs.folded", "a;b;c;d 50\na;b;e;f 50\n");
    let joints = |arguments: &str| {
        let common = "pairs.folded --background r.svg --hearth 200,150,400,300 --size 800x600";
        place
            .run(&format!("{common} --colors blue -o x.png {arguments}"))
            .ok();
        let picture = place.picture("x.png");
        let is_in_brick = |y: u32| picture[(330, y)][2] > 200;
        (1..590)
            .filter(|&y| is_in_brick(y) && !is_in_brick(y - 1))
            .count()
    };
    assert!(joints("") > joints("--labels"));
}

/// Checks that pixels whose blue exceeds their red by `least_blue` stay `clearance` pixels beneath a sloping lintel.
fn check_beneath_lintel(folded: Option<&str>, least_blue: i32, clearance: f32) {
    const SLOPE: f32 = 0.3;
    let place = place_with_opening(600, SLOPE, "");
    let input = folded.map_or("s", |text| {
        place.write("own.folded", text);
        "own.folded"
    });
    let room = "--background r.svg --hearth 200,90,400,420 --size 400x300";
    place
        .run(&format!("{input} {room} --colors blue --windows 6 -o f/"))
        .ok();
    let mut burning = 0;
    for number in 1..20 {
        let picture = place.picture(&format!("f/{number:04}.png"));
        for (x, y, pixel) in picture.enumerate_pixels() {
            // The wall is warmer than it is blue, even in this fire's light.
            if i32::from(pixel[2]) - i32::from(pixel[0]) > least_blue {
                burning += 1;
                let lintel = 75.0 + SLOPE * (x as f32 - 200.0);
                assert!(y as f32 > lintel + clearance, "{x},{y}");
            }
        }
    }
    assert!(burning > 10_000, "{burning}");
}

#[test]
fn flames_stay_beneath_a_sloping_lintel() {
    check_beneath_lintel(None, 110, 0.0);
}

#[test]
fn the_wisps_of_a_tall_wide_graph_fade_before_the_lintel() {
    let mut folded = String::new();
    for tower in 0..6 {
        let frames = Vec::from_iter((0..12).map(|row| format!("f{tower}_{row}")));
        for depth in 1..=frames.len() {
            let count = if depth == frames.len() { 300 } else { 40 };
            folded += &format!("{} {count}\n", frames[..depth].join(";"));
        }
    }
    check_beneath_lintel(Some(&folded), 20, 2.0);
}

/// A grey wall with a dark opening in its middle.
fn place_with_photograph((width, height): (u32, u32), opening: (u32, u32)) -> Place {
    let place = Place::new();
    let shade = |x: u32, y: u32| {
        let is_inside =
            x.abs_diff(width / 2) < opening.0 / 2 && y.abs_diff(height / 2) < opening.1 / 2;
        image::Luma([if is_inside { 20 } else { 150 } + ((x * 7 + y * 13) % 9) as u8])
    };
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::GrayImage::from_fn(width, height, shade)
        .write_to(&mut bytes, image::ImageFormat::Png)
        .unwrap();
    place.write("r.png", bytes.into_inner());
    place
}

#[test]
fn a_coarse_photograph_gets_a_smaller_canvas_and_is_not_doubled() {
    let place = place_with_photograph((900, 600), (120, 100));
    place
        .run("s --background r.png --hearth 390,250,120,100 --colors blue -o x.png")
        .ok();
    let picture = place.picture("x.png");
    assert_eq!(picture.dimensions(), (600, 450));
    let [left, _, right, _] = flames(&[picture]);
    assert!((120..200).contains(&(right - left)), "{left} to {right}");
}

#[test]
fn a_close_up_fits_a_gif_without_giving_anything_up() {
    let place = place_with_photograph((1200, 675), (1000, 600));
    let run = place.run("s --background r.png --hearth 100,38,1000,600 -o x.gif --json");
    let report: Value = serde_json::from_str(&run.ok().out).unwrap();
    assert_eq!(report["reduced"], serde_json::json!([]));
    assert_eq!(report["width"], 960);
}
