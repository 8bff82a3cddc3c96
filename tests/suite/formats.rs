//! The formats that need no other program.

use crate::samples::perf_text;
use crate::support::{Place, SMALL, outcome};

#[test]
fn an_apng_is_exactly_the_frames_drawn() {
    for options in ["", "--background transparent"] {
        let place = Place::new();
        let reports = place
            .run(&format!("s {SMALL} {options} -o a.apng -o f/ --json"))
            .ok()
            .out;
        assert_eq!(reports.lines().count(), 2);
        assert!(place.ticks("a.apng") == place.pictures("f"), "{options}");
    }
}

#[test]
fn a_still_covers_the_whole_range() {
    let place = Place::new();
    let job = |index: u32| match index {
        ..100 => "main;first",
        100..300 => "main;middle",
        _ => "main;last",
    };
    place.write(
        "p",
        perf_text((0..400).map(|index| (f64::from(index), job(index)))),
    );
    for (function, share) in [("first", 0.25), ("middle", 0.5), ("last", 0.25)] {
        place
            .run(&format!(
                "p --style blog --size 400x300 --area 0,100,400,200 --search {function} -o a.png"
            ))
            .ok();
        let is_found = |pixel: &&image::Rgba<u8>| pixel.0 == [0xf0, 0x6b, 0xf0, 0xff];
        let picture = place.picture("a.png");
        let widest = picture
            .rows()
            .skip(100)
            .map(|row| row.filter(is_found).count())
            .max()
            .unwrap();
        assert!(
            (widest as f64 - share * 400.0).abs() <= 3.0,
            "{function}: {widest}"
        );
    }
}

#[test]
fn an_svg_keeps_names_as_text_and_needs_nothing_else() {
    let place = Place::new();
    let name = "</text><script>alert('&')</script>\u{1b}[2J";
    place.write(
        "p",
        perf_text((0..40).map(|index| {
            (
                f64::from(index),
                if index % 8 < index / 5 { "calm" } else { name },
            )
        })),
    );
    for transition in ["morph", "fade", "cut"] {
        outcome(
            place
                .command(&format!(
                    "p --style blog --raw --transition {transition} -o a.svg --title"
                ))
                .arg("\"a\" <b> & c"),
            b"",
        )
        .ok();
        let svg = place.text("a.svg");
        let document = roxmltree::Document::parse(&svg).unwrap();
        let elements = |tag: &'static str| {
            document
                .descendants()
                .filter(move |node| node.has_tag_name(tag))
        };
        let texts: Vec<&str> = elements("text").filter_map(|node| node.text()).collect();
        assert!(
            texts.contains(&name.replace('\u{1b}', "\u{fffd}").as_str())
                && texts.contains(&"\"a\" <b> & c")
        );
        assert!(
            elements("script").count() == 0
                && !svg.contains("href=\"http")
                && !svg.contains("url(http")
        );
        assert_eq!(
            elements("animate").any(|node| node.attribute("attributeName") == Some("d")),
            transition == "morph"
        );
        for animate in elements("animate") {
            let times: Vec<f64> = animate
                .attribute("keyTimes")
                .unwrap()
                .split(';')
                .map(|time| time.parse().unwrap())
                .collect();
            assert!(
                times[0] == 0.0
                    && times.is_sorted()
                    && times.len() == animate.attribute("values").unwrap().split(';').count()
            );
            assert!(animate.attribute("calcMode").is_some() || times.last() == Some(&1.0));
        }
    }
}

#[test]
fn a_character_that_no_font_has_is_still_seen() {
    let place = Place::new();
    let ink = |title: &str| {
        place
            .run(&format!(
                "s --style blog --size 300x200 --subtitle= --title={title} -o a.png"
            ))
            .ok();
        place
            .picture("a.png")
            .rows()
            .take(28)
            .flatten()
            .filter(|pixel| pixel[0] > 100)
            .count()
    };
    assert!(ink("a\u{10fffd}") > ink("a") + 10 && ink("a世") > ink("a") + 10);
}
