//! The tour: a clip that walks down the path, and the steps that a config file gives it.

use image::RgbaImage;
use serde_json::Value;

use crate::samples::perf_text;
use crate::support::Place;

const SIZE: &str = "--size 480x270";
const GREEN: [u8; 4] = [0, 255, 0, 255];

/// `layout` is called to measure words, and again to draw them.
pub const PROFILE: &str = "main;render_page;break_lines;layout;kern_pairs 300\n\
    main;render_page;break_lines;layout 200\n\
    main;render_page;encode_text;layout 150\n\
    main;render_page;encode_text 50\n\
    main;save_file;deflate_block 200\n\
    main;load_fonts 100\n";

fn place() -> Place {
    let place = Place::new();
    place.write("p.folded", PROFILE);
    place
}

fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    let items = list.as_array().unwrap().iter();
    items.filter_map(|item| item[key].as_str()).collect()
}

/// The longest run of the accent colour in any row, as a part of the graph's width.
fn accent_width(frame: &RgbaImage) -> f64 {
    let longest_run = |row: &[u8]| {
        let pixels = row.as_chunks::<4>().0;
        pixels.split(|&pixel| pixel != GREEN).map(<[_]>::len).max()
    };
    let rows = frame.chunks(4 * frame.width() as usize);
    rows.filter_map(longest_run).max().unwrap() as f64 / (0.96 * f64::from(frame.width()))
}

fn write_tour(place: &Place, output: &str, beats: &str) {
    let head = "version = 1\ninputs = [\"p.folded\"]\nstyle = \"blog\"\nsize = \"480x270\"";
    place.write(
        "t.toml",
        format!("{head}\naccent = \"#00ff00\"\noutputs = [\"{output}\"]\n{beats}"),
    );
}

#[test]
fn a_profile_without_time_is_toured_along_its_path() {
    let place = place();
    let report = place
        .run(&format!(
            "p.folded --style blog {SIZE} --accent #00ff00 --json"
        ))
        .json();
    let path = column(&report["finding"]["path"], "function");
    assert!(path.len() >= 2, "{path:?}");
    assert_eq!(column(&report["captions"], "function"), path);
    assert!((8.0..=15.0).contains(&report["duration_s"].as_f64().unwrap()));

    let frames = place.animation("p.gif");
    let share = report["finding"]["path"][0]["share"].as_f64().unwrap();
    for (frame, _) in [&frames[0], frames.last().unwrap()] {
        assert!((accent_width(frame) - share).abs() < 0.03);
    }
    let is_rest_on_step =
        |(frame, millis): &&(RgbaImage, u32)| *millis > 600 && accent_width(frame) > 0.97;
    assert_eq!(frames.iter().filter(is_rest_on_step).count(), path.len());
}

#[test]
fn a_tour_is_written_in_every_format() {
    let place = place();
    let outputs = "-o a.gif -o a.apng -o a.svg -o a.html -o frames/";
    let reports = place.run(&format!(
        "p.folded --style blog --size 320x200 --fps 5 --json {outputs}"
    ));
    for line in reports.ok().out.lines() {
        let report: Value = serde_json::from_str(line).unwrap();
        assert!(report["captions"].as_array().unwrap().len() >= 2, "{line}");
    }
    assert!(place.names("frames").len() > 20);
}

#[test]
fn time_is_played_if_something_happens_or_an_option_asks_for_it() {
    let place = place();
    let stacks = [
        "main;serve;parse_body",
        "main;serve;render_view",
        "main;serve;render_view",
    ];
    let sample = |index: u32| {
        (
            f64::from(index) / 200.0,
            stacks[index as usize % 3].to_owned(),
        )
    };
    place.write("steady", perf_text((0..2000).map(sample)));
    let windows = |arguments: &str| {
        let report = place.run(&format!(
            "{arguments} --style blog --size 320x200 --fps 2 --json"
        ));
        report.json()["windows"].as_u64().unwrap()
    };
    assert_eq!([windows("steady"), windows("s --tour")], [1, 1]);
    for arguments in [
        "s",
        "steady --no-tour",
        "steady --windows 9",
        "steady --cumulative",
        "steady --loop palindrome",
    ] {
        assert!(windows(arguments) > 1, "{arguments}");
    }
    place
        .run("p.folded --style blog --no-tour")
        .fails(1, "leave out --no-tour");
}

#[test]
fn a_saved_tour_has_its_steps_and_renders_to_the_same_bytes() {
    let place = place();
    place
        .run(&format!(
            "p.folded --style blog {SIZE} --fps 5 -o a.gif --save-config t.toml"
        ))
        .ok();
    let saved: toml::Table = place.text("t.toml").parse().unwrap();
    let beats = saved["beat"].as_array().unwrap();
    assert!(beats.iter().filter(|beat| beat.get("at").is_none()).count() >= 2);
    place.run("--config t.toml -o b.gif").ok();
    assert!(place.read("a.gif") == place.read("b.gif"));
}

#[test]
fn under_tells_two_calls_apart_and_each_step_is_a_still() {
    let place = place();
    let step = |under: &str| format!("[[beat]]\nhighlight = \"layout\"\n{under}\nzoom = false\n");
    let steps = [
        step("under = \"encode_text\""),
        step("under = \"break_lines\""),
    ];
    write_tour(
        &place,
        "step-{n}.png",
        &(steps.concat() + "[[beat]]\nhighlight = \"load_fonts\"\n"),
    );
    place.run("--config t.toml").ok();
    for (name, width) in [
        ("step-1.png", 0.15),
        ("step-2.png", 0.5),
        ("step-3.png", 1.0),
    ] {
        let drawn = accent_width(&place.picture(name));
        assert!((drawn - width).abs() < 0.03, "{name}: {drawn}");
    }
    assert!(!place.path("step-4.png").exists());

    place.run("--config t.toml -o a.apng").ok();
    let clip = place.animation("a.apng");
    assert!(
        clip.iter()
            .any(|(frame, _)| *frame == place.picture("step-2.png"))
    );

    write_tour(&place, "a.png", &step("under = \"save_file\""));
    place.run("--config t.toml").warns("never beneath");
}

#[test]
fn a_still_obeys_zoom() {
    let place = place();
    for (zoom, width) in [(false, 0.2), (true, 1.0)] {
        write_tour(
            &place,
            "a.png",
            &format!("[[beat]]\nat = \"end\"\nhighlight = \"save_file\"\nzoom = {zoom}"),
        );
        place.run("--config t.toml").ok();
        assert!((accent_width(&place.picture("a.png")) - width).abs() < 0.03);
    }
}

#[test]
fn no_timeline_leaves_the_chart_out() {
    let place = place();
    for (option, has_chart) in [("", true), ("--no-timeline", false)] {
        place
            .run(&format!("s --style blog --windows 2 {option} -o a.svg"))
            .ok();
        assert_eq!(place.text("a.svg").contains("over time<"), has_chart);
    }
}

#[test]
fn a_share_of_what_a_filter_kept_is_not_called_a_share_of_all() {
    let place = Place::new();
    place.write("p", "main;parse;scan 300\nmain;render;paint 700\n");
    let report = place
        .run("p --style blog --focus parse -o a.png --json")
        .json();
    let headline = report["finding"]["headline"].as_str().unwrap();
    assert!(headline.contains("100% of the selected "), "{headline}");
}
