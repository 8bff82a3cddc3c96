//! Firefox and WebKit, driven through WebDriver.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};

pub struct Driver {
    process: Child,
    port: u16,
    session: String,
}

impl Driver {
    pub fn firefox(downloads: &std::path::Path) -> Self {
        let binary = which::which("firefox-esr")
            .or_else(|_| which::which("firefox"))
            .unwrap();
        let preferences = json!({ "browser.download.folderList": 2, "browser.download.dir": downloads, "browser.download.alwaysOpenPanel": false });
        let options = json!({ "binary": binary, "args": ["-headless"], "prefs": preferences });
        Self::start("geckodriver", json!({ "moz:firefoxOptions": options }))
    }

    pub fn webkit() -> Self {
        Self::start(
            "xvfb-run -a -s '-screen 0 1280x1024x24' WebKitWebDriver",
            json!({}),
        )
    }

    fn start(program: &str, capabilities: Value) -> Self {
        let port = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        let mut command = Command::new("sh");
        command
            .args(["-c", &format!("exec {program} --port={port}")])
            .process_group(0);
        let process = command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut driver = Self {
            process,
            port,
            session: String::new(),
        };
        let deadline = Instant::now() + Duration::from_secs(60);
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            assert!(Instant::now() < deadline, "{program} did not start");
            std::thread::sleep(Duration::from_millis(50));
        }
        let session = driver.post(
            "",
            json!({ "capabilities": { "alwaysMatch": capabilities } }),
        );
        driver.session = format!("/{}", session["sessionId"].as_str().unwrap());
        driver.post("/window/rect", json!({ "width": 960, "height": 760 }));
        driver
    }

    fn request(&self, method: &str, path: &str, body: &str) -> std::io::Result<Value> {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port))?;
        let head = format!(
            "{method} /session{}{path} HTTP/1.1\r\nHost: 127.0.0.1:{}",
            self.session, self.port
        );
        write!(
            stream,
            "{head}\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )?;
        let mut answer = BufReader::new(stream);
        let head: Vec<String> = answer
            .by_ref()
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect();
        let length = head.iter().find_map(|line| {
            line.to_lowercase()
                .strip_prefix("content-length: ")?
                .parse()
                .ok()
        });
        Ok(serde_json::from_reader::<_, Value>(answer.take(length.unwrap_or(0)))?["value"].take())
    }

    pub fn post(&self, path: &str, body: Value) -> Value {
        let value = self.request("POST", path, &body.to_string()).unwrap();
        assert!(value.get("error").is_none(), "{body}: {value}");
        value
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        let _ = self.request("DELETE", "", "");
        let _ = kill_process_group(Pid::from_child(&self.process), Signal::TERM);
        let _ = self.process.wait();
    }
}
