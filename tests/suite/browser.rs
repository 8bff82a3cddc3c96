//! Each format plays in Chromium, which is driven through its DevTools pipe.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::time::{Duration, Instant};

use base64::Engine;
use image::RgbaImage;
use serde_json::{Value, json};

use crate::support::{Place, psnr};

struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    session: Option<Value>,
}

impl Browser {
    fn open(place: &Place, page: &str) -> Self {
        let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync";
        // Chromium will not start as root with its sandbox on.
        let sandbox = if rustix::process::geteuid().is_root() {
            "--no-sandbox"
        } else {
            ""
        };
        let line = format!(
            "exec chromium {flags} {sandbox} --user-data-dir=profile --remote-debugging-pipe 3<&0 4>&1 >/dev/null 2>&1"
        );
        let mut process = place
            .program("sh", "-c")
            .arg(line)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut browser = Self {
            answers: BufReader::new(process.stdout.take().unwrap()),
            process,
            session: None,
        };
        let target = browser.call(
            "Target.createTarget",
            json!({ "url": format!("file://{}", place.path(page).display()) }),
        );
        let attached = browser.call(
            "Target.attachToTarget",
            json!({ "targetId": target["targetId"], "flatten": true }),
        );
        browser.session = Some(attached["sessionId"].clone());
        browser
    }

    fn call(&mut self, method: &str, parameters: Value) -> Value {
        let mut request = json!({ "id": 1, "method": method, "params": parameters });
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        write!(self.process.stdin.as_mut().unwrap(), "{request}\0").unwrap();
        let mut messages = self
            .answers
            .by_ref()
            .split(0)
            .map(|message| serde_json::from_slice::<Value>(&message.unwrap()).unwrap());
        messages
            .find(|message| message["id"] == 1)
            .expect("Chromium ended")["result"]
            .take()
    }

    fn screenshot(&mut self) -> Option<RgbaImage> {
        let data = base64::engine::general_purpose::STANDARD
            .decode(self.call("Page.captureScreenshot", json!({}))["data"].as_str()?)
            .unwrap();
        Some(image::load_from_memory(&data).unwrap().into_rgba8())
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // It quits when its pipe closes.
        drop(self.process.stdin.take());
        let _ = self.process.wait();
    }
}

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
        Browser::open(&place, "page.html"),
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
