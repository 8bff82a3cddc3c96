//! Someone who reads an HTML page in a browser, with real pointer and key events.
#![cfg(unix)]

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::chromium::Browser;
use crate::samples::perf_text;
use crate::support::Place;
use crate::webdriver::Driver;

pub enum Engine {
    Chromium(Browser),
    Driven(Driver),
}

pub struct Reader {
    engine: Engine,
    pub place: Place,
}

pub fn labelled(label: &str) -> String {
    format!(
        "[...document.querySelectorAll('.box')].find(box => box.textContent.split('  ')[0] === {})",
        json!(label)
    )
}

pub fn by_id(id: &str) -> String {
    format!("document.getElementById('{id}')")
}

/// Makes a test for each browser, of a function that takes a reader.
#[macro_export]
macro_rules! in_each_browser {
    ($($test:ident),+) => {$(
        mod $test {
            #[test]
            #[ignore = "needs chromium"]
            fn chromium() {
                super::$test($crate::reader::Reader::chromium());
            }

            #[test]
            #[ignore = "needs firefox and geckodriver"]
            fn firefox() {
                super::$test($crate::reader::Reader::firefox());
            }

            #[test]
            #[ignore = "needs WebKitWebDriver and xvfb"]
            fn webkit() {
                super::$test($crate::reader::Reader::webkit());
            }
        }
    )+};
}

impl Reader {
    pub fn chromium() -> Self {
        let place = Place::new();
        place.write("empty.html", "");
        let mut browser = Browser::open(&place.path("empty.html"));
        browser.resize(960, 640);
        browser.call(
            "Page.setDownloadBehavior",
            json!({ "behavior": "allow", "downloadPath": place.path("") }),
        );
        for domain in ["Network", "Runtime", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        Self {
            engine: Engine::Chromium(browser),
            place,
        }
    }

    pub fn firefox() -> Self {
        let place = Place::new();
        Self {
            engine: Engine::Driven(Driver::firefox(&place.path(""))),
            place,
        }
    }

    pub fn webkit() -> Self {
        Self {
            engine: Engine::Driven(Driver::webkit()),
            place: Place::new(),
        }
    }

    /// For what only Chromium's own protocol can do.
    pub fn devtools(&mut self) -> &mut Browser {
        let Engine::Chromium(browser) = &mut self.engine else {
            panic!("this test is for Chromium");
        };
        browser
    }

    pub fn render(&self, arguments: &str) {
        self.place.run(&format!("{arguments} -o a.html")).ok();
    }

    /// Ten seconds: `load` for four, and then a chain that only passes on to `heat`.
    pub fn render_kiln(&self, options: &str) {
        let stack = |tick: u32| match tick {
            1001 => "main;poll;rare",
            _ if tick.is_multiple_of(5) => "main;poll",
            ..800 => "main;load",
            _ => "main;fire;open;feed;stoke;blow;fan;puff;gust;draw;swirl;rise;heat",
        };
        self.place.write(
            "k",
            perf_text((0..2000).map(|tick| (f64::from(tick) / 200.0, stack(tick)))),
        );
        self.render(&format!("k {options}"));
    }

    pub fn evaluate(&mut self, expression: &str) -> Value {
        match &mut self.engine {
            Engine::Chromium(browser) => browser.evaluate(expression),
            Engine::Driven(driver) => driver.post(
                "/execute/sync",
                json!({ "script": format!("return {expression}"), "args": [] }),
            ),
        }
    }

    #[track_caller]
    pub fn wait_for(&mut self, condition: &str) {
        let deadline = Instant::now() + Duration::from_secs(60);
        while self.evaluate(&format!("Boolean({condition})")) != true {
            assert!(Instant::now() < deadline, "never true: {condition}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// `page` is a file's name, and any fragment.
    pub fn load(&mut self, page: &str) {
        self.go_to(&format!("file://{}/{page}", self.place.path("").display()));
    }

    pub fn go_to(&mut self, url: &str) {
        for url in ["about:blank", url] {
            match &mut self.engine {
                Engine::Chromium(browser) => browser.call("Page.navigate", json!({ "url": url })),
                Engine::Driven(driver) => driver.post("/url", json!({ "url": url })),
            };
            self.wait_for(&format!(
                "location.protocol === '{}:'",
                url.split(':').next().unwrap()
            ));
        }
    }

    pub fn visit(&mut self, fragment: &str) {
        self.load(&format!("a.html{fragment}"));
        self.wait_for("document.getElementById('graph')?.style.getPropertyValue('--row')");
    }

    pub fn text(&mut self, id: &str) -> String {
        self.evaluate(&format!("{}.textContent", by_id(id)))
            .as_str()
            .unwrap()
            .to_owned()
    }

    fn point_in(&mut self, element: &str, across: f64) -> [i64; 2] {
        let find = format!(
            "(r => [r.x + r.width * {across}, r.y + r.height / 2])({element}.getBoundingClientRect())"
        );
        let at = self.evaluate(&find);
        [0, 1].map(|axis| at[axis].as_f64().expect(element).round() as i64)
    }

    /// Moves through the points. With `presses`, the button is down from the first to the last.
    fn mouse(&mut self, points: &[[i64; 2]], presses: bool, is_shifted: bool) {
        let mut steps: Vec<(&str, &str, [i64; 2])> = points
            .iter()
            .map(|&at| ("mouseMoved", "pointerMove", at))
            .collect();
        if presses {
            steps.insert(1, ("mousePressed", "pointerDown", points[0]));
            steps.push(("mouseReleased", "pointerUp", points[points.len() - 1]));
        }
        match &mut self.engine {
            Engine::Chromium(browser) => {
                for (index, (kind, _, [x, y])) in steps.into_iter().enumerate() {
                    let button = if index == 0 { "none" } else { "left" };
                    let event = json!({ "type": kind, "x": x, "y": y, "button": button, "clickCount": 1, "modifiers": 8 * u8::from(is_shifted) });
                    browser.call("Input.dispatchMouseEvent", event);
                }
            }
            Engine::Driven(driver) => {
                let shift = |kind: &str| json!({ "actions": [{ "type": "key", "id": "keys", "actions": [{ "type": kind, "value": "\u{e008}" }] }] });
                let action = |(_, kind, [x, y]): (&str, &str, [i64; 2])| match kind {
                    "pointerMove" => json!({ "type": kind, "x": x, "y": y, "duration": 0 }),
                    _ => json!({ "type": kind, "button": 0 }),
                };
                let moves = json!({ "actions": [{ "type": "pointer", "id": "mouse", "actions": Value::from_iter(steps.into_iter().map(action)) }] });
                let all = if is_shifted {
                    vec![shift("keyDown"), moves, shift("keyUp")]
                } else {
                    vec![moves]
                };
                for actions in all {
                    driver.post("/actions", actions);
                }
            }
        }
    }

    pub fn hover(&mut self, element: &str) {
        let at = self.point_in(element, 0.5);
        self.mouse(&[at], false, false);
    }

    /// Between two parts of the way across an element.
    pub fn drag(&mut self, element: &str, across: [f64; 2], is_shifted: bool) {
        let points = across.map(|across| self.point_in(element, across));
        self.mouse(&points, true, is_shifted);
    }

    pub fn click(&mut self, element: &str) {
        let at = self.point_in(element, 0.5);
        self.mouse(&[at], true, false);
    }

    /// Keys are parted by spaces.
    pub fn press(&mut self, keys: &str) {
        const CODES: [(&str, &str); 7] = [
            ("Space", " "),
            ("Tab", "\u{e004}"),
            ("Enter", "\u{e007}"),
            ("Escape", "\u{e00c}"),
            ("End", "\u{e010}"),
            ("ArrowUp", "\u{e013}"),
            ("ArrowRight", "\u{e014}"),
        ];
        for key in keys.split(' ') {
            match &mut self.engine {
                Engine::Chromium(browser) => {
                    let key = if key == "Space" { " " } else { key };
                    for kind in ["keyDown", "keyUp"] {
                        browser.call("Input.dispatchKeyEvent", json!({ "type": kind, "key": key, "text": if key.len() == 1 { key } else { "" } }));
                    }
                }
                Engine::Driven(driver) => {
                    let value = CODES
                        .iter()
                        .find(|(name, _)| *name == key)
                        .map_or(key, |(_, code)| code);
                    let actions =
                        ["keyDown", "keyUp"].map(|kind| json!({ "type": kind, "value": value }));
                    driver.post(
                        "/actions",
                        json!({ "actions": [{ "type": "key", "id": "keys", "actions": actions }] }),
                    );
                }
            }
        }
    }

    pub fn shows(&mut self, label: &str) -> bool {
        self.evaluate(&format!("Boolean({})", labelled(label))) == true
    }

    /// In Chromium: no request but for the page, no exception, and nothing that the policy had to stop.
    pub fn assert_quiet(&mut self) {
        let Engine::Chromium(browser) = &mut self.engine else {
            return;
        };
        browser.evaluate("0");
        let is_loud = |event: &&Value| match event["method"].as_str().unwrap() {
            "Network.requestWillBeSent" => event["params"]["type"] != "Document",
            method => ["Runtime.exceptionThrown", "Log.entryAdded"].contains(&method),
        };
        assert_eq!(browser.events.iter().find(is_loud), None);
    }
}
