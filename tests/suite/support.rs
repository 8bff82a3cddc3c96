use std::collections::BTreeMap;
use std::fs;
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use image::{AnimationDecoder, RgbaImage};
use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_flamereel");
pub const SERVICE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/tests/data/service.perf.txt.gz"
);
/// Options for a clip of 13 forward ticks that renders at once.
pub const SMALL: &str = "--size 240x136 --windows 5 --tween 2";

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The directory of public recordings. It is absolute, because commands run in a [`Place`].
pub fn corpus() -> PathBuf {
    let directory = std::env::var_os("FLAMEREEL_CORPUS").expect("set FLAMEREEL_CORPUS");
    fs::canonicalize(directory).unwrap()
}

/// An empty directory to run the command in.
pub struct Place(tempfile::TempDir);

pub struct Outcome {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Outcome {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.code, Some(0), "{}", self.err);
        self
    }

    #[track_caller]
    pub fn fails(self, code: i32, words: &str) {
        self.exits(code, words);
    }

    /// As `fails`, for a command that has still done its work.
    #[track_caller]
    pub fn exits(self, code: i32, words: &str) -> Self {
        assert!(
            self.code == Some(code) && self.err.contains(words),
            "wanted {code} and '{words}', got {:?}: {}",
            self.code,
            self.err
        );
        self
    }

    #[track_caller]
    pub fn warns(self, words: &str) -> Self {
        assert!(
            self.err.contains(words),
            "wanted '{words}' in: {}",
            self.err
        );
        self.ok()
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok().out).unwrap()
    }

    #[track_caller]
    pub fn stacks(self) -> BTreeMap<String, f64> {
        stacks(&self.ok().out)
    }
}

pub fn stacks(folded: &str) -> BTreeMap<String, f64> {
    folded
        .lines()
        .map(|line| line.rsplit_once(' ').unwrap())
        .map(|(stack, count)| (stack.to_owned(), count.parse().unwrap()))
        .collect()
}

pub fn outcome(command: &mut Command, input: &[u8]) -> Outcome {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Outcome {
        code: output.status.code(),
        out: text(&output.stdout),
        err: text(&output.stderr),
    }
}

impl Place {
    /// It holds the service recording as `s`.
    pub fn new() -> Self {
        let place = Self(tempfile::tempdir().unwrap());
        fs::copy(SERVICE, place.path("s")).unwrap();
        place
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// An executable shell script. A child writes it, since one that this process held open could not be run yet.
    #[cfg(unix)]
    pub fn script(&self, name: &str, body: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        outcome(
            self.program("sh", "-c")
                .arg(format!("cat > {name} && chmod +x {name}")),
            format!("#!/bin/sh\n{body}\n").as_bytes(),
        )
        .ok();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn names(&self, directory: &str) -> Vec<String> {
        let mut names: Vec<String> = fs::read_dir(self.path(directory))
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    /// Any program, with arguments that are split at spaces.
    pub fn program(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .env_remove("COLUMNS");
        command
    }

    pub fn command(&self, arguments: &str) -> Command {
        self.program(BINARY, arguments)
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        self.pipe(arguments, b"")
    }

    pub fn pipe(&self, arguments: &str, input: impl AsRef<[u8]>) -> Outcome {
        outcome(&mut self.command(arguments), input.as_ref())
    }

    #[track_caller]
    pub fn tool(&self, program: &str, arguments: &str) -> String {
        outcome(&mut self.program(program, arguments), b"").ok().out
    }

    /// Runs the shell blocks of one section of a manual page.
    #[cfg(unix)]
    pub fn recipe(&self, page: &str, heading: &str) -> Outcome {
        let page = fs::read_to_string(repository(page)).unwrap();
        let (_, section) = page.split_once(&format!("## {heading}\n")).unwrap();
        let blocks = section
            .split("\n## ")
            .next()
            .unwrap()
            .split("```sh\n")
            .skip(1);
        let script: String = blocks
            .map(|block| block.split("```").next().unwrap())
            .collect();
        assert!(script.contains("flamereel"));
        self.write(
            "recipe.sh",
            format!("flamereel() {{ \"$BINARY\" \"$@\"; }}\n{script}"),
        );
        outcome(
            self.program("sh", "-eu recipe.sh").env("BINARY", BINARY),
            b"",
        )
    }

    pub fn picture(&self, name: &str) -> RgbaImage {
        image::open(self.path(name)).unwrap().into_rgba8()
    }

    pub fn pictures(&self, directory: &str) -> Vec<RgbaImage> {
        self.names(directory)
            .iter()
            .map(|name| self.picture(&format!("{directory}/{name}")))
            .collect()
    }

    /// Each frame as a viewer shows it, and its delay in milliseconds.
    pub fn animation(&self, name: &str) -> Vec<(RgbaImage, u32)> {
        let file = BufReader::new(fs::File::open(self.path(name)).unwrap());
        let frames = match name.ends_with(".gif") {
            true => image::codecs::gif::GifDecoder::new(file)
                .unwrap()
                .into_frames(),
            false => image::codecs::png::PngDecoder::new(file)
                .unwrap()
                .apng()
                .unwrap()
                .into_frames(),
        };
        let millis =
            |frame: &image::Frame| std::time::Duration::from(frame.delay()).as_secs_f64() * 1e3;
        frames
            .map(Result::unwrap)
            .map(|frame| (frame.buffer().clone(), millis(&frame).round() as u32))
            .collect()
    }

    /// The frames, repeated so that there is one for each tick of 50 ms.
    pub fn ticks(&self, name: &str) -> Vec<RgbaImage> {
        self.animation(name)
            .into_iter()
            .flat_map(|(frame, delay)| vec![frame; delay as usize / 50])
            .collect()
    }
}

pub fn psnr(a: &RgbaImage, b: &RgbaImage) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    let squares: u64 = a
        .iter()
        .zip(b.iter())
        .map(|(a, b)| u64::from(a.abs_diff(*b)).pow(2))
        .sum();
    10.0 * (255.0 * 255.0 * f64::from(a.width() * a.height() * 3) / squares as f64).log10()
}

pub fn is_palindrome(frames: &[(RgbaImage, u32)]) -> bool {
    frames.len() > 2
        && frames[1..]
            .iter()
            .zip(frames[1..].iter().rev())
            .all(|(a, b)| a.0 == b.0)
}
