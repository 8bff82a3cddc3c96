//! Each format plays in Chromium.
#![cfg(unix)]

use std::time::{Duration, Instant};

use crate::chromium::Browser;
use crate::support::{Place, psnr};

#[test]
#[ignore = "needs chromium and ffmpeg"]
fn every_format_plays() {
    const FORMATS: [&str; 7] = ["gif", "apng", "svg", "webp", "mp4", "webm", "built-in.mp4"];
    let place = Place::new();
    let outputs: String = FORMATS.map(|format| format!(" -o a.{format}")).concat();
    place
        .run(&format!(
            "s --size 240x136 --windows 6 --tween 3 --fps 10 -o f/{outputs}"
        ))
        .ok();
    let mut again =
        place.command("s --size 240x136 --windows 6 --tween 3 --fps 10 -o a.built-in.mp4");
    crate::support::outcome(again.env("PATH", ""), b"").ok();
    let element = |(index, format): (usize, &&str)| {
        let attributes = format!(
            r#"src="a.{format}" style="position:absolute;left:{}px;top:{}px""#,
            index % 3 * 240,
            index / 3 * 136
        );
        if index < 4 {
            format!("<img {attributes}>")
        } else {
            format!("<video {attributes} autoplay muted loop></video>")
        }
    };
    place.write(
        "page.html",
        FORMATS.iter().enumerate().map(element).collect::<String>(),
    );
    let (drawn, mut browser, deadline) = (
        place.pictures("f"),
        Browser::open(&place.path("page.html")),
        Instant::now() + Duration::from_secs(90),
    );
    // For each format, which of the drawn frames the browser has been seen to show.
    let mut seen = FORMATS.map(|_| std::collections::BTreeSet::new());
    while seen.iter().any(|frames| frames.len() < 4) {
        assert!(
            Instant::now() < deadline,
            "{FORMATS:?} showed only {seen:?}"
        );
        let Some(page) = browser.screenshot() else {
            continue;
        };
        for (index, frames) in (0..).zip(&mut seen) {
            let shown =
                image::imageops::crop_imm(&page, index % 3 * 240, index / 3 * 136, 240, 136)
                    .to_image();
            let likeness = drawn[..21]
                .iter()
                .map(|frame| psnr(frame, &shown))
                .enumerate()
                .max_by(|a, b| a.1.total_cmp(&b.1));
            frames.extend(likeness.filter(|best| best.1 > 26.0).map(|best| best.0));
        }
    }
}

#[test]
#[ignore = "needs chromium"]
fn an_svgs_labels_stay_inside_their_boxes_while_they_glide() {
    // For 200 moments, the labels that no box holds, and how many were looked at.
    const CHECK: &str = "(() => {
        const svg = document.documentElement, strays = [];
        let count = 0;
        svg.pauseAnimations();
        for (let second = 0; second < 10; second += 0.05) {
            svg.setCurrentTime(second);
            const boxes = [...svg.querySelectorAll('path')].map(path => path.getBoundingClientRect());
            for (const label of svg.querySelectorAll('g[transform] text')) {
                const { left, right, top, bottom, width } = label.getBoundingClientRect();
                const middle = (top + bottom) / 2;
                const holds = box => box.left <= left + 1 && right <= box.right + 1 && box.top < middle && middle < box.bottom;
                count += width > 0;
                if (width > 0 && !boxes.some(holds)) strays.push([second, label.textContent]);
            }
        }
        return [strays, count];
    })()";
    let place = Place::new();
    place.write("p", crate::tour::PROFILE);
    place.run("p --style blog -o a.svg").ok();
    let mut browser = Browser::open(&place.path("a.svg"));
    let is_loaded =
        "document.documentElement?.tagName == 'svg' && document.readyState == 'complete'
        && document.fonts.ready.then(() => true)";
    let deadline = Instant::now() + Duration::from_secs(90);
    while browser.evaluate(is_loaded) != true {
        assert!(Instant::now() < deadline, "the SVG never loads");
        std::thread::sleep(Duration::from_millis(20));
    }
    let result = browser.evaluate(CHECK);
    assert_eq!(result[0], serde_json::json!([]));
    assert!(result[1].as_u64().unwrap() > 500, "{result}");
}
