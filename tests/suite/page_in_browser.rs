//! The HTML page in Chromium, under real pointer and key events.
#![cfg(unix)]

use serde_json::{Value, json};

use crate::chromium::Browser;
use crate::samples::{fixture, perf_text};
use crate::support::Place;

const SHIFT: u32 = 8;
const STATUS: &str = "document.getElementById('status').textContent";

struct Reader {
    browser: Browser,
    place: Place,
}

fn labelled(label: &str) -> String {
    let label = json!(label);
    format!(
        "[...document.querySelectorAll('.box')].find(box => box.textContent.startsWith({label}))"
    )
}

fn by_id(id: &str) -> String {
    format!("document.getElementById('{id}')")
}

impl Reader {
    fn of(place: Place, arguments: &str) -> Self {
        place.run(&format!("{arguments} -o a.html")).ok();
        place.write("empty.html", "");
        let mut browser = Browser::open(&place.path("empty.html"));
        browser.resize(960, 640);
        for domain in ["Network", "Runtime", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        Self { browser, place }
    }

    /// Ten seconds: `load` for four, and then `fire`, which only passes on to `heat`.
    fn of_kiln() -> Self {
        let stack = |tick: u32| match tick {
            _ if tick.is_multiple_of(5) => "main;poll",
            ..800 => "main;load",
            _ => "main;fire;stoke;blow;heat",
        };
        let place = Place::new();
        place.write(
            "k",
            perf_text((0..2000).map(|tick| (f64::from(tick) / 200.0, stack(tick)))),
        );
        Self::of(place, "k")
    }

    fn load(&mut self, fragment: &str) {
        self.browser
            .call("Page.navigate", json!({ "url": "about:blank" }));
        self.browser.wait_for("location.href === 'about:blank'");
        let url = format!("file://{}{fragment}", self.place.path("a.html").display());
        self.browser.call("Page.navigate", json!({ "url": url }));
    }

    fn visit(&mut self, fragment: &str) {
        self.load(fragment);
        self.browser
            .wait_for("document.getElementById('graph')?.style.getPropertyValue('--row')");
    }

    fn text(&mut self, id: &str) -> String {
        let text = self.browser.evaluate(&format!("{}.innerText", by_id(id)));
        text.as_str().unwrap().to_owned()
    }

    /// Moves to a part of the way across an element, and does `kind` there.
    fn mouse(&mut self, kind: &str, element: &str, across: f64, modifiers: u32) {
        let find = format!(
            "(r => [r.x + r.width * {across}, r.y + r.height / 2])({element}.getBoundingClientRect())"
        );
        let at = self.browser.evaluate(&find);
        let event = json!({ "type": kind, "x": at[0], "y": at[1], "button": "left", "clickCount": 1, "modifiers": modifiers });
        self.browser.call("Input.dispatchMouseEvent", event);
    }

    fn drag(&mut self, element: &str, [from, to]: [f64; 2], modifiers: u32) {
        self.mouse("mousePressed", element, from, modifiers);
        self.mouse("mouseMoved", element, to, modifiers);
        self.mouse("mouseReleased", element, to, modifiers);
    }

    fn click(&mut self, element: &str) {
        self.drag(element, [0.5, 0.5], 0);
    }

    fn press(&mut self, key: &str, modifiers: u32) {
        let text = if key.len() == 1 { key } else { "" };
        for kind in ["keyDown", "keyUp"] {
            let event = json!({ "type": kind, "key": key, "text": text, "modifiers": modifiers });
            self.browser.call("Input.dispatchKeyEvent", event);
        }
    }

    fn shows(&mut self, label: &str) -> bool {
        self.browser
            .evaluate(&format!("Boolean({})", labelled(label)))
            == true
    }

    fn prefer(&mut self, name: &str, value: &str) {
        let features = json!({ "features": [{ "name": name, "value": value }] });
        self.browser.call("Emulation.setEmulatedMedia", features);
    }

    /// No request but for the page, no exception, and nothing that the policy had to stop.
    fn assert_quiet(&mut self) {
        self.browser.evaluate("0");
        let is_loud = |event: &&Value| match event["method"].as_str().unwrap() {
            "Network.requestWillBeSent" => event["params"]["type"] != "Document",
            method => ["Runtime.exceptionThrown", "Log.entryAdded"].contains(&method),
        };
        assert_eq!(self.browser.events.iter().find(is_loud), None);
    }
}

#[test]
#[ignore = "needs chromium"]
fn it_plays_pauses_scrubs_and_shows_a_range() {
    let mut reader = Reader::of_kiln();
    reader.visit("");
    reader.browser.wait_for(&labelled("heat"));
    reader.press(" ", 0);
    assert_eq!(reader.text("play"), "Play");
    let timeline = by_id("timeline");
    reader.drag(&timeline, [0.9, 0.15], 0);
    assert!(reader.shows("load") && !reader.shows("heat"));
    reader.press("End", 0);
    assert!(reader.shows("heat") && !reader.shows("load"));
    assert_eq!(
        reader.browser.evaluate(&format!("{timeline}.role")),
        "slider"
    );

    reader.drag(&timeline, [0.202, 0.598], SHIFT);
    assert_eq!(reader.text("status"), "2 s – 6 s · 800 samples");
    reader.mouse("mouseMoved", &labelled("load"), 0.5, 0);
    assert!(reader.text("tip").contains("320 samples · 40% of "));
    reader.click(&by_id("play"));
    reader
        .browser
        .wait_for(&format!("!{STATUS}.includes('800')"));
    reader.assert_quiet();
}

#[test]
#[ignore = "needs chromium"]
fn a_zoom_opens_folded_rows_and_a_link_restores_it_with_the_search() {
    let mut reader = Reader::of_kiln();
    reader.visit("#range=0,10");
    assert!(!reader.shows("stoke"));
    reader.click(&labelled("heat"));
    assert!(reader.shows("stoke") && !reader.shows("load"));
    for key in ["/", "b", "l", "o"] {
        reader.press(key, 0);
    }
    let found = "[[...document.querySelectorAll('.match')].map(box => box.textContent), document.querySelectorAll('.searching').length]";
    assert_eq!(reader.browser.evaluate(found), json!([["blow"], 1]));
    assert!(reader.text("status").ends_with("48% found"));
    reader
        .browser
        .wait_for("location.hash.includes('search=blo')");
    let (link, seen) = (
        reader.browser.evaluate("location.hash"),
        reader.text("status"),
    );
    reader.visit(link.as_str().unwrap());
    assert_eq!(reader.text("status"), seen);
    assert_eq!(reader.browser.evaluate(found), json!([["blow"], 1]));

    reader.press("Escape", 0);
    assert!(reader.shows("load"));
    for key in ["Tab", "ArrowUp", "ArrowUp", "Enter"] {
        reader.press(key, 0);
    }
    assert!(reader.text("spoken").contains("load") && !reader.shows("poll"));
    reader.click(&by_id("play"));
    assert!(reader.text("play") == "Pause" && reader.text("reset") == "Zoom out");
    reader.visit("#t=1e99&zoom=-4&range=x,y&side=9");
    reader.assert_quiet();
}

#[test]
#[ignore = "needs chromium"]
fn names_stay_text() {
    let name = "</script><img src=x onerror=document.title=1>{{script}}";
    let place = Place::new();
    place.write("p", format!("main;{name} 5\nmain;cool 2"));
    let mut reader = Reader::of(place, r#"p --raw --title </title>"<b>{{data}}"#);
    reader.visit("");
    assert!(reader.shows(name));
    let state = reader
        .browser
        .evaluate("[document.title, document.querySelectorAll('img, b').length]");
    assert_eq!(state, json!([r#"</title>"<b>{{data}}"#, 0]));
    reader.assert_quiet();
}

#[test]
#[ignore = "needs chromium"]
fn it_follows_the_readers_settings() {
    let mut reader = Reader::of_kiln();
    let mut is_light_under = |scheme: &str| {
        reader.prefer("prefers-color-scheme", scheme);
        reader.visit("");
        reader.browser.screenshot().unwrap().get_pixel(1, 1)[0] > 128
    };
    assert!(is_light_under("light") && !is_light_under("dark"));
    reader.prefer("prefers-reduced-motion", "reduce");
    reader.browser.resize(390, 700);
    reader.visit("");
    assert_eq!(reader.text("play"), "Play");
    assert_eq!(
        reader
            .browser
            .evaluate("document.documentElement.scrollWidth"),
        390
    );
    reader.browser.call(
        "Emulation.setScriptExecutionDisabled",
        json!({ "value": true }),
    );
    reader.load("");
    reader
        .browser
        .wait_for("document.querySelector('#poster svg')?.getBoundingClientRect().width === 390");
}

#[test]
#[ignore = "needs chromium"]
fn a_comparison_has_a_switch() {
    let place = Place::new();
    place.write("before", fixture("regressions/feed-before.cpuprofile.gz"));
    place.write("after", fixture("regressions/feed-after.cpuprofile.gz"));
    let mut reader = Reader::of(place, "compare before after");
    reader.visit("");
    let [before, after] = ["side-0", "side-1"].map(|side| {
        reader.click(&by_id(side));
        let right = "Math.max(...[...document.querySelectorAll('.box')].map(box => box.offsetLeft + box.offsetWidth))";
        reader.browser.evaluate(right).as_f64().unwrap()
    });
    assert!((after / before - 0.62).abs() < 0.03, "{before} {after}");
    reader.assert_quiet();
}

#[test]
#[ignore = "needs chromium"]
fn its_boxes_are_where_the_clips_are_at_the_same_moment() {
    /// The clip's graph on a canvas of 960, and how far an edge of it may lag or be inset.
    const MARGIN: f64 = 20.0;
    const TOLERANCE: f64 = 8.0;
    const WIDE_BOXES: &str = "[...document.querySelectorAll('.box')].filter(box => box.offsetWidth > 70).map(box => ({
        edges: [box.offsetLeft, box.offsetLeft + box.offsetWidth].map(x => x / box.parentNode.clientWidth),
        fill: getComputedStyle(box).backgroundColor }))";
    let mut reader = Reader::of(
        Place::new(),
        "s --style blog --theme dark --fps 10 --duration 8s -o f/",
    );
    let frames = reader.place.pictures("f");
    let mut compared = 0;
    for tick in (3..frames.len()).step_by(11) {
        reader.visit(&format!("#t={}", tick as f64 / 10.0));
        let mut runs = Vec::new();
        for row in frames[tick].rows() {
            let mut left = 0.0;
            for run in row.collect::<Vec<_>>().chunk_by(|a, b| a == b) {
                let [r, g, b, _] = run[0].0;
                runs.push((
                    format!("rgb({r}, {g}, {b})"),
                    [left, left + run.len() as f64],
                ));
                left += run.len() as f64;
            }
        }
        for found in reader.browser.evaluate(WIDE_BOXES).as_array().unwrap() {
            let wanted = |end: usize| {
                MARGIN + found["edges"][end].as_f64().unwrap() * (960.0 - 2.0 * MARGIN)
            };
            let is_it = |(fill, edges): &(String, [f64; 2])| {
                found["fill"] == *fill
                    && (0..2).all(|end| (edges[end] - wanted(end)).abs() <= TOLERANCE)
            };
            assert!(runs.iter().any(is_it), "tick {tick} has no {found}");
            compared += 1;
        }
    }
    assert!(compared > 30);
}
