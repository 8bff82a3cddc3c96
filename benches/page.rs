//! The size of the HTML page, and its frame rate in Chromium. Unix only.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/suite/chromium.rs"]
mod chromium;
mod support;

use std::process::Command;
use std::time::Duration;

use chromium::Browser;

/// Chromium is busy with itself for about this long.
const BROWSERS_START: Duration = Duration::from_secs(2);
/// Plays for five seconds. Gives the frames a second, and the 99th percentile of the milliseconds between two.
const MEASURE: &str = "new Promise(done => {
    const times = [];
    const frame = now => {
        times.push(now);
        if (now - times[0] < 5000) return requestAnimationFrame(frame);
        const gaps = times.slice(1).map((time, index) => time - times[index]).sort((a, b) => a - b);
        done([1000 * gaps.length / (now - times[0]), gaps[Math.floor(0.99 * gaps.length)]]);
    };
    requestAnimationFrame(frame);
})";
const ZOOM: &str = "(graph => ['ArrowUp', 'Enter'].forEach(key => graph.dispatchEvent(new KeyboardEvent('keydown', { key }))))(document.getElementById('graph'))";

fn main() {
    let bench = support::Bench::new();
    let page = bench.path("page.html");
    let mut render = Command::new(support::BINARY);
    render
        .arg(bench.path("input.txt"))
        .args(["-q", "-o"])
        .arg(&page);
    assert!(render.status().unwrap().success());
    println!("The page has {} bytes.\n", page.metadata().unwrap().len());
    println!("| While it | Frames a second | 99% of frames within |\n|---|---|---|");
    let mut browser = Browser::open(&page);
    browser.resize(1280, 720);
    std::thread::sleep(BROWSERS_START);
    assert_eq!(
        browser.evaluate("Boolean(document.querySelector('.box'))"),
        true
    );
    let searching = "location.hash = 'zoom=1&search=e'";
    for (doing, action) in [
        ("plays", "0"),
        ("plays, zoomed", ZOOM),
        ("plays, zoomed, with a search", searching),
    ] {
        browser.evaluate(action);
        let figures = browser.evaluate(MEASURE);
        let [rate, gap] = [0, 1].map(|index| figures[index].as_f64().unwrap());
        println!("| {doing} | {rate:.1} | {gap:.1} ms |");
    }
}
