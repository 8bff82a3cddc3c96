//! Chromium, driven through its DevTools pipe.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use base64::Engine;
use image::RgbaImage;
use serde_json::{Value, json};

pub struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    session: Option<Value>,
    /// What it has said unasked, such as requests and exceptions.
    pub events: Vec<Value>,
}

impl Browser {
    /// Its profile goes beside the page.
    pub fn open(page: &Path) -> Self {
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
        let mut process = Command::new("sh")
            .args(["-c", &line])
            .current_dir(page.parent().unwrap())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut browser = Self {
            answers: BufReader::new(process.stdout.take().unwrap()),
            process,
            session: None,
            events: Vec::new(),
        };
        let target = browser.call(
            "Target.createTarget",
            json!({ "url": format!("file://{}", page.display()) }),
        );
        let attached = browser.call(
            "Target.attachToTarget",
            json!({ "targetId": target["targetId"], "flatten": true }),
        );
        browser.session = Some(attached["sessionId"].clone());
        browser
    }

    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        let mut request = json!({ "id": 1, "method": method, "params": parameters });
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        write!(self.process.stdin.as_mut().unwrap(), "{request}\0").unwrap();
        let messages = self
            .answers
            .by_ref()
            .split(0)
            .map(|message| serde_json::from_slice::<Value>(&message.unwrap()).unwrap());
        messages
            .inspect(|message| {
                self.events
                    .extend(message.get("method").map(|_| message.clone()))
            })
            .find(|message| message["id"] == 1)
            .expect("Chromium ended")["result"]
            .take()
    }

    /// The value of a script's expression, or of its promise.
    pub fn evaluate(&mut self, expression: &str) -> Value {
        let request =
            json!({ "expression": expression, "returnByValue": true, "awaitPromise": true });
        self.call("Runtime.evaluate", request)["result"]["value"].take()
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        let metrics =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", metrics);
    }

    pub fn screenshot(&mut self) -> Option<RgbaImage> {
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
