//! Serves the studio from a path of its own, and uses it in a browser.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::time::{Duration, Instant};

use base64::Engine;
use serde_json::json;

use crate::reader::{Reader, by_id};
use crate::support::repository;

pub const FEED: &str = "tests/data/regressions/feed-before.cpuprofile.gz";

/// Gives the address of the studio. The server ends with the tests.
fn serve() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/some/path/", listener.local_addr().unwrap());
    let answer = |mut stream: std::net::TcpStream| {
        let head: Vec<String> = BufReader::new(&stream)
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect();
        let (name, kind) = match head.first().and_then(|line| line.split(' ').nth(1)) {
            Some("/some/path/") => ("index.html", "text/html"),
            Some("/some/path/studio.js") => ("studio.js", "text/javascript"),
            Some("/some/path/studio.css") => ("studio.css", "text/css"),
            _ => return,
        };
        let body = std::fs::read(repository(&format!("target/studio/{name}"))).unwrap();
        let head = format!(
            "HTTP/1.0 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n\r\n",
            body.len()
        );
        let _ = stream.write_all(&[head.as_bytes(), &body].concat());
    };
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            std::thread::spawn(move || answer(stream));
        }
    });
    address
}

pub struct Visitor(pub Reader);

impl Visitor {
    pub fn new(mut reader: Reader) -> Self {
        reader.go_to(&serve());
        let mut visitor = Self(reader);
        visitor
            .0
            .wait_for("document.getElementById('image')?.naturalWidth === 960");
        visitor
    }

    /// Until the edit that `condition` shows has been drawn.
    #[track_caller]
    pub fn settle(&mut self, condition: &str) {
        self.0.wait_for(&format!(
            "({condition}) && !document.body.classList.contains('busy')"
        ));
    }

    /// Drops files of the visitor's place on an element.
    pub fn drop_on(&mut self, element: &str, names: &[&str]) {
        let encoded = |name: &&str| {
            json!([
                name,
                base64::engine::general_purpose::STANDARD.encode(self.0.place.read(name))
            ])
        };
        let files = json!(Vec::from_iter(names.iter().map(encoded)));
        self.drop_files(element, &format!("{files}.map(([name, bytes]) => new File([Uint8Array.from(atob(bytes), c => c.charCodeAt(0))], name))"));
    }

    pub fn drop_files(&mut self, element: &str, files: &str) {
        self.0.evaluate(&format!(
            "(dataTransfer => {{ {files}.forEach(file => dataTransfer.items.add(file)); \
             {element}.dispatchEvent(new DragEvent('drop', {{ dataTransfer, bubbles: true }})); }})(new DataTransfer())"
        ));
    }

    pub fn bring(&self, path: &str, name: &str) {
        self.0
            .place
            .write(name, std::fs::read(repository(path)).unwrap());
    }

    pub fn open_feed(&mut self) {
        self.bring(FEED, "feed.cpuprofile.gz");
        self.drop_on("document.body", &["feed.cpuprofile.gz"]);
        self.settle("source.textContent === 'feed.cpuprofile.gz'");
    }

    pub fn click(&mut self, selector: &str) {
        let element = format!("document.querySelector({})", json!(selector));
        self.0.wait_for(&element);
        self.0
            .evaluate(&format!("{element}.scrollIntoView({{ block: 'center' }})"));
        self.0.click(&element);
    }

    pub fn set(&mut self, id: &str, value: &str) {
        self.0.evaluate(&format!(
            "Object.assign({}, {{ value: {} }}).dispatchEvent(new Event('change'))",
            by_id(id),
            json!(value)
        ));
    }

    /// Chooses from the menu of a function's box, in the clip's first frame that has one. False if none has.
    pub fn choose(&mut self, function: &str, action: &str, new_name: &str) -> bool {
        self.settle("true");
        let button = format!("boxes.querySelector('[aria-label={function}]')");
        let has_box = |part: &f64| {
            self.0.evaluate(&format!(
                "boxes.replaceChildren(document.createElement('hr')), \
                 Object.assign(position, {{ value: {part} }}).dispatchEvent(new Event('input'))"
            ));
            self.0.wait_for("!boxes.querySelector('hr')");
            self.0.evaluate(&format!("Boolean({button})")) == true
        };
        if ![0.99, 0.5, 0.0].iter().any(has_box) {
            return false;
        }
        self.0.evaluate(&format!("{button}.click()"));
        self.set("new-name", new_name);
        self.0.evaluate(&format!(
            "new Promise(done => {{ menu.addEventListener('close', () => done(), {{ once: true }}); menu.close('{action}'); }})"
        ));
        true
    }

    pub fn open_feed_as_blog(&mut self) {
        self.open_feed();
        self.click("[value=blog]");
        self.settle("blog.checked");
    }

    /// Clicks the button, and moves the file that the browser saves to `kept`.
    pub fn take(&mut self, button: &str, name: &str, kept: &str) -> Vec<u8> {
        self.click(button);
        let place = &self.0.place;
        let deadline = Instant::now() + Duration::from_secs(90);
        let is_partial = |name: &String| name.ends_with(".part");
        while !place.path(name).metadata().is_ok_and(|file| file.len() > 0)
            || place.names("").iter().any(is_partial)
        {
            assert!(
                Instant::now() < deadline,
                "no {name} among {:?}",
                place.names("")
            );
            std::thread::sleep(Duration::from_millis(50));
        }
        std::fs::rename(place.path(name), place.path(kept)).unwrap();
        place.read(kept)
    }

    /// Gives the config, with which the command has made the same bytes as the studio.
    pub fn assert_same_as_command(&mut self, stem: &str) -> String {
        let gif = self.take("#download", &format!("{stem}.gif"), "studio.gif");
        self.0.evaluate("more.open = true");
        let config = self.take("#save", &format!("{stem}.toml"), "saved.toml");
        self.0.place.run("--config saved.toml -o command.gif").ok();
        assert!(
            gif == self.0.place.read("command.gif"),
            "{}",
            String::from_utf8_lossy(&config)
        );
        String::from_utf8(config).unwrap()
    }
}
