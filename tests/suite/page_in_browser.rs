//! The HTML page's controls.
#![cfg(unix)]

use serde_json::json;

use crate::in_each_browser;
use crate::reader::{Reader, by_id, labelled};
use crate::samples::fixture;
use crate::support::repository;

in_each_browser!(
    it_plays_scrubs_and_shows_a_range,
    zooms_have_a_trail_and_a_way_back,
    hidden_matches_are_marked_and_stepped_to,
    a_comparison_has_a_switch,
    a_tour_is_walked_step_by_step
);

const FOCUS: &str = "document.activeElement.id";

fn it_plays_scrubs_and_shows_a_range(mut reader: Reader) {
    reader.render_kiln("");
    reader.visit("");
    reader.wait_for(&labelled("heat"));
    reader.wait_for("Number(new URLSearchParams(location.hash.slice(1)).get('t')) > 1");
    reader.press("Space");
    assert_eq!(reader.text("play"), "Play");
    let timeline = by_id("timeline");
    reader.drag(&timeline, [0.9, 0.15], false);
    assert!(reader.shows("load") && !reader.shows("heat"));
    reader.press("End");
    assert!(reader.shows("heat") && !reader.shows("load"));

    reader.click(&by_id("select"));
    reader.drag(&timeline, [0.2, 0.6], false);
    assert_eq!(reader.text("status"), "2 s – 6 s · 800 samples");
    assert_eq!(
        reader.evaluate(&format!("{}.getAttribute('aria-pressed')", by_id("select"))),
        "false"
    );
    reader.hover(&labelled("load"));
    assert!(
        reader
            .text("tip-facts")
            .starts_with("320 samples · 40% of ")
    );

    reader.wait_for("location.hash.includes('range')");
    reader.drag(&timeline, [0.7, 0.7], false);
    reader.wait_for("!location.hash.includes('range')");
    let link = reader.evaluate("location.hash");
    reader.visit(link.as_str().unwrap());
    reader.evaluate(&format!("{timeline}.focus()"));
    reader.press("ArrowRight");
    let second = reader.evaluate(&format!("Number({timeline}.getAttribute('aria-valuenow'))"));
    assert!((7.0..7.6).contains(&second.as_f64().unwrap()), "{second}");
    reader.assert_quiet();
}

fn zooms_have_a_trail_and_a_way_back(mut reader: Reader) {
    reader.render_kiln("");
    reader.visit("#range=0,10");
    let trail = "[...document.querySelectorAll('#trail button')].map(button => button.textContent).slice(-3).join()";
    let places = "[...document.querySelectorAll('footer *, #graph')].map(one => [one.offsetLeft, one.offsetTop]).join()";
    let before = reader.evaluate(places);
    reader.click(&labelled("main"));
    reader.click(&labelled("stoke"));
    assert_eq!(reader.evaluate(trail), "open,feed,stoke");
    assert!(reader.shows("heat") && !reader.shows("load") && reader.text("tip-name") == "stoke");
    assert_eq!(reader.evaluate(places), before);
    reader.evaluate("history.back()");
    reader.wait_for(&format!("{trail}.endsWith('main')"));

    reader.click(&labelled("stoke"));
    reader.press("/ b l o Escape");
    assert_eq!(
        reader.evaluate(&format!("[{}.value, {trail}]", by_id("search"))),
        json!(["", "open,feed,stoke"])
    );
    reader.click(&by_id("reset"));
    reader.wait_for(&format!("{trail}.endsWith('main') && location.hash.endsWith(history.state.zoom) && history.state.zoom < 3"));
    reader.press("Escape");
    assert_eq!(
        reader.evaluate(&format!("[{}.hidden, {FOCUS}]", by_id("trail"))),
        json!([true, "reset"])
    );

    reader.visit("#range=0,10");
    reader.evaluate(&format!("{}.focus()", by_id("graph")));
    reader.press("ArrowUp ArrowUp ArrowUp Enter");
    assert!(reader.text("spoken").contains("load") && !reader.shows("poll"));
    reader.click("document.querySelector('#trail button')");
    assert!(reader.shows("poll") && reader.evaluate(FOCUS) == "graph");
    reader.visit("#t=1e99&zoom=-4&range=x,y&side=9");
    reader.assert_quiet();
}

fn hidden_matches_are_marked_and_stepped_to(mut reader: Reader) {
    reader.render_kiln("");
    let marked = "[...document.querySelectorAll('.match, .holds')].map(box => box.className.match(/match|holds/) + ' ' + box.textContent.split(' ')[0]).join()";
    for (search, boxes, status) in [
        ("stoke", "holds fire", "48% found"),
        ("rare", "holds poll", "0.1% found"),
        ("load", "match load", "32% found"),
        ("nothing", "", "no match"),
    ] {
        reader.visit(&format!("#range=0,10&search={search}"));
        let found = reader
            .evaluate(marked)
            .as_str()
            .unwrap()
            .replace("heat", "fire");
        assert!(
            found == boxes && reader.text("status").ends_with(status),
            "{search}: {found}, {}",
            reader.text("status")
        );
    }
    reader.visit("#range=0,2&search=rare");
    assert!(reader.text("status").ends_with("no match in this span"));
    reader.press("/ Enter");
    assert_eq!(reader.evaluate(marked), "match rare");
    reader.wait_for("location.hash.includes('zoom')");
    let (link, seen) = (reader.evaluate("location.hash"), reader.text("status"));
    reader.visit(link.as_str().unwrap());
    assert!(reader.text("status") == seen && reader.shows("rare"));
    reader.assert_quiet();
}

fn render_fix(reader: &Reader) {
    reader
        .place
        .write("before", fixture("regressions/feed-before.cpuprofile.gz"));
    reader
        .place
        .write("after", fixture("regressions/feed-after.cpuprofile.gz"));
    reader.render("compare before after");
}

fn a_comparison_has_a_switch(mut reader: Reader) {
    render_fix(&reader);
    reader.visit("");
    let [after, before] = ["side-1", "side-0"].map(|side| {
        reader.click(&by_id(side));
        assert_ne!(reader.evaluate("document.querySelectorAll('.pointed').length"), 0);
        let right = "Math.max(...[...document.querySelectorAll('.box')].map(box => box.offsetLeft + box.offsetWidth))";
        reader.evaluate(right).as_f64().unwrap()
    });
    assert!((after / before - 0.63).abs() < 0.02, "{before} {after}");
    reader.hover(&labelled("formatDate"));
    assert!(
        reader
            .text("tip-facts")
            .starts_with("before 4.07 s · after 0.20 s · −3.87 s (−95%)"),
        "{}",
        reader.text("tip-facts")
    );
    reader.assert_quiet();
}

#[test]
#[ignore = "needs chromium"]
fn names_stay_text() {
    let name = "</script><img src=x onerror=document.title=1>{{script}}";
    let mut reader = Reader::chromium();
    reader
        .place
        .write("p", format!("main;{name} 5\nmain;cool 2"));
    reader.render(r#"p --raw --title </title>"<b>{{data}}"#);
    reader.visit("");
    reader.click(&labelled(name));
    assert!(reader.text("trail").ends_with(name));
    let state = reader.evaluate("[document.title, document.querySelectorAll('img, b').length]");
    assert_eq!(state, json!([r#"</title>"<b>{{data}}"#, 0]));
    reader.assert_quiet();
}

fn prefer(reader: &mut Reader, name: &str, value: &str) {
    let features = json!({ "features": [{ "name": name, "value": value }] });
    reader
        .devtools()
        .call("Emulation.setEmulatedMedia", features);
}

#[test]
#[ignore = "needs chromium"]
fn it_follows_the_readers_settings() {
    let mut reader = Reader::chromium();
    reader.render_kiln("");
    let mut is_light_under = |scheme: &str| {
        prefer(&mut reader, "prefers-color-scheme", scheme);
        reader.visit("");
        reader.devtools().screenshot().unwrap().get_pixel(1, 1)[0] > 128
    };
    assert!(is_light_under("light") && !is_light_under("dark"));
    prefer(&mut reader, "prefers-reduced-motion", "reduce");
    reader.devtools().resize(390, 700);
    reader.visit("");
    assert_eq!(reader.text("play"), "Play");
    assert_eq!(reader.evaluate("document.documentElement.scrollWidth"), 390);
    reader.devtools().call(
        "Emulation.setScriptExecutionDisabled",
        json!({ "value": true }),
    );
    reader.load("a.html");
    reader.wait_for("document.querySelector('#poster svg')?.getBoundingClientRect().width === 390");
}

#[test]
#[ignore = "needs chromium"]
fn on_a_phone_the_graph_has_room_and_a_swipe_scrolls_the_post() {
    let mut reader = Reader::chromium();
    render_fix(&reader);
    reader.devtools().resize(375, 460);
    reader.devtools().call(
        "Emulation.setTouchEmulationEnabled",
        json!({ "enabled": true }),
    );
    reader.visit("#range=0,99");
    assert!(
        reader.shows("formatDate")
            && reader.evaluate(&format!("{}.offsetHeight >= 7 * 21", by_id("graph"))) == true
    );
    assert!(
        reader
            .evaluate(&format!("{}.innerText", by_id("hint")))
            .as_str()
            .unwrap()
            .starts_with("Tap")
    );

    reader.render_kiln("");
    let html = reader.place.text("a.html");
    // A frame with `srcdoc` shares the post's origin, so that the test can read it.
    let frame = format!(
        r#"<iframe style="width:375px;height:460px;border:0" srcdoc="{}">"#,
        html.replace('&', "&amp;").replace('"', "&quot;")
    );
    reader.place.write("post.html", format!(r#"<!doctype html><meta charset="utf-8"><body style="margin:0;height:3000px">{frame}</iframe>"#));
    prefer(&mut reader, "prefers-reduced-motion", "reduce");
    reader.load("post.html");
    let inner = |id: &str| format!("frames[0]?.{}", by_id(id));
    reader.wait_for(&format!(
        "{}?.style.getPropertyValue('--row')",
        inner("graph")
    ));
    let mut swipe = |across: f64, down: f64| {
        let y = reader
            .evaluate(&format!(
                "{}.getBoundingClientRect().y + 15 - scrollY",
                inner("timeline")
            ))
            .as_f64()
            .unwrap();
        for step in 0..=11 {
            let part = f64::from(step) / 10.0;
            let (kind, points) = match step {
                11 => ("touchEnd", json!([])),
                _ => (
                    if step == 0 { "touchStart" } else { "touchMove" },
                    json!([{ "x": 100.0 + across * part, "y": y + down * part }]),
                ),
            };
            reader.devtools().call(
                "Input.dispatchTouchEvent",
                json!({ "type": kind, "touchPoints": points }),
            );
        }
        reader.evaluate(
            "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))",
        );
        reader.evaluate(&format!("[scrollY > 0, {}.textContent]", inner("status")))
    };
    let (tapped, scrubbed, scrolled) = (swipe(0.0, 0.0), swipe(150.0, 0.0), swipe(3.0, -150.0));
    assert!(
        tapped[1].as_str().unwrap().starts_with("2.")
            && scrubbed[1].as_str().unwrap().starts_with("6."),
        "{tapped} {scrubbed}"
    );
    assert_eq!(
        (&scrubbed[0], scrolled),
        (&json!(false), json!([true, scrubbed[1]]))
    );
}

#[test]
#[ignore = "needs chromium, and axe from .ci/lint-page"]
fn axe_finds_nothing_serious() {
    let axe = std::fs::read_to_string(repository(
        "target/page-tools/node_modules/axe-core/axe.min.js",
    ))
    .unwrap();
    let serious = "axe.run().then(({ violations }) => violations.filter(one => ['serious', 'critical'].includes(one.impact)).map(one => [one.id, one.nodes[0].html]))";
    let mut reader = Reader::chromium();
    for (scheme, fragment) in [("light", "#t=9999"), ("dark", "#t=3&zoom=2&search=o")] {
        prefer(&mut reader, "prefers-color-scheme", scheme);
        for render in [render_fix, |reader: &Reader| reader.render("s")] {
            render(&reader);
            reader.visit(fragment);
            reader.evaluate(&axe);
            assert_eq!(reader.evaluate(serious), json!([]), "{scheme}");
        }
    }
}

fn a_tour_is_walked_step_by_step(mut reader: Reader) {
    reader.place.write("p", crate::tour::PROFILE);
    reader.render("p");
    reader.visit("#t=0");
    let fills = |label: &str| {
        format!(
            "{}?.offsetWidth > 0.98 * {}.offsetWidth",
            labelled(label),
            by_id("graph")
        )
    };
    for step in ["layout", "kern_pairs"] {
        reader.click(&by_id("later"));
        reader.wait_for(&fills(step));
        assert!(!reader.shows("save_file") && reader.shows("layout"));
    }
    reader.click(&by_id("earlier"));
    reader.wait_for(&format!(
        "{} && !({})",
        fills("layout"),
        fills("kern_pairs")
    ));
    reader.assert_quiet();
}

#[test]
#[ignore = "needs chromium"]
fn the_address_of_every_tick_opens_that_tick() {
    let mut reader = Reader::chromium();
    reader.render_kiln("--duration 2.3s --windows 19 --tween 1");
    reader.visit("#t=0");
    // Another fragment in between makes the page read the address anew.
    let there_and_back = "(async () => {
        const go = hash => new Promise(done => { addEventListener('hashchange', done, { once: true }); location.hash = hash; });
        dispatchEvent(new Event('blur'));
        const hash = location.hash;
        await go('#t=0&search=x');
        await go(hash + '&again');
    })()";
    let mut seen = std::collections::HashSet::new();
    for place in 1..50 {
        reader.drag(&by_id("timeline"), [f64::from(place) / 50.0; 2], false);
        let before = reader.text("status");
        reader.evaluate(there_and_back);
        assert_eq!(reader.text("status"), before);
        seen.insert(before);
    }
    assert!(seen.len() >= 19, "{seen:?}");
}

#[test]
#[ignore = "needs chromium"]
fn a_figure_in_a_post_leaves_the_history_alone() {
    let mut reader = Reader::chromium();
    reader.render_kiln("");
    reader.place.write("post.html", r#"<iframe src="a.html#range=0,10" style="position:fixed;inset:0;width:100%;height:100%;border:0"></iframe>"#);
    reader.load("post.html");
    let before = reader.evaluate("history.length");
    std::thread::sleep(std::time::Duration::from_secs(1));
    // The keys go to the figure once it has been clicked.
    reader.click("document.querySelector('iframe')");
    reader.press("ArrowUp ArrowUp Enter");
    assert_eq!(reader.evaluate("history.length"), before);
}

#[test]
#[ignore = "needs chromium"]
fn a_zoom_names_what_is_absent_and_a_narrow_page_keeps_its_ways_out() {
    let mut reader = Reader::chromium();
    reader.render_kiln("");
    reader.devtools().resize(360, 600);
    reader.visit("#range=0,10&search=heat");
    assert_eq!(reader.evaluate("search.offsetWidth > 120"), true);
    reader.click(&by_id("next"));
    let first = "trail.firstChild.getBoundingClientRect().left >= 0 && trail.scrollLeft > 0";
    assert_eq!(reader.evaluate(first), true);
    reader.drag(&by_id("timeline"), [0.1, 0.1], false);
    assert_eq!(
        reader.evaluate("graph.dataset.empty"),
        "heat did not run here"
    );

    reader.devtools().resize(960, 600);
    let feed = repository("tests/data/regressions/feed-before.cpuprofile.gz");
    reader.render(&feed.display().to_string());
    reader.visit("#range=0,99&search=renderFeed");
    reader.hover(&labelled("renderFeed"));
    let facts = reader.text("tip-facts");
    assert!(facts.contains("50% of"), "{facts}");
}
