//! What the benchmarks share. `docs/performance.md` explains the variables that choose their inputs.
#![allow(dead_code, reason = "each benchmark uses only some of this")]

pub mod programs;

use std::fmt;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

pub const BINARY: &str = env!("CARGO_BIN_EXE_flamereel");

fn given(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable)
        .map(|path| fs::canonicalize(path).unwrap_or_else(|error| panic!("{variable}: {error}")))
}

/// A PNG: `BENCH_BACKGROUND`, or else a wall of bricks with a grain, which is as hard to compress as a photo.
pub fn background() -> Vec<u8> {
    const BRICK: (u32, u32) = (96, 36);
    const JOINT: u32 = 4;
    if let Some(path) = given("BENCH_BACKGROUND") {
        return fs::read(path).unwrap();
    }
    let mut grain = fastrand::Rng::with_seed(1);
    let wall = image::RgbImage::from_fn(960, 540, |x, y| {
        let row = y / BRICK.1;
        let x = x + row % 2 * BRICK.0 / 2;
        let shade = fastrand::Rng::with_seed(u64::from(row << 8 | (x / BRICK.0))).u8(..24);
        let is_joint = x % BRICK.0 < JOINT || y % BRICK.1 < JOINT;
        let color = if is_joint {
            [40, 36, 32]
        } else {
            [84 + shade, 34 + shade / 2, 26]
        };
        let speck = grain.u8(..10);
        image::Rgb(color.map(|channel| channel + speck))
    });
    let mut png = std::io::Cursor::new(Vec::new());
    wall.write_to(&mut png, image::ImageFormat::Png).unwrap();
    png.into_inner()
}

/// `perf script` text: `BENCH_RECORDING`, plain or gzipped, or else the demo's.
pub fn recording_text() -> Vec<u8> {
    let Some(path) = given("BENCH_RECORDING") else {
        return zstd::decode_all(&include_bytes!("../../assets/demo.perf.txt.zst")[..]).unwrap();
    };
    let (bytes, mut text) = (fs::read(path).unwrap(), Vec::new());
    flate2::read::MultiGzDecoder::new(bytes.as_slice())
        .read_to_end(&mut text)
        .map_or(bytes.clone(), |_| text)
}

/// A directory that holds `input.txt`, `background.png`, the other tools' `pipeline`, and an `earlier`
/// flamereel if one is given.
pub struct Bench(tempfile::TempDir);

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub megabytes: f64,
}

impl fmt::Display for Cost {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:.2} s, {:.0} MB", self.seconds, self.megabytes)
    }
}

pub fn print_ratio_header() {
    println!("| A | B | A: time, memory | B: time, memory | B/A time | B/A memory |");
    println!("|---|---|---|---|---|---|");
}

impl Bench {
    pub fn new() -> Self {
        let bench = Self(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
        fs::write(bench.path("input.txt"), recording_text()).unwrap();
        fs::write(bench.path("background.png"), background()).unwrap();
        fs::write(bench.path("pipeline"), include_str!("peer-pipeline")).unwrap();
        if let Some(earlier) = given("BENCH_EARLIER") {
            fs::copy(earlier, bench.path("earlier")).unwrap();
        }
        bench
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The reference job, as a shell command without an output.
    pub fn reference_job(input: &str) -> String {
        format!(
            "flamereel {input} -q --style blog --size 960x540 --windows 30 --tween 4 --fps 20 --loop palindrome --background background.png"
        )
    }

    /// The time and peak memory of one run of a shell command. `None`, with a note, if it fails.
    pub fn cost(&self, command: &str) -> Option<Cost> {
        let programs = std::env::var_os("PATH").unwrap_or_default();
        let ours = Path::new(BINARY).parent().map(Path::to_owned);
        let path =
            std::env::join_paths(ours.into_iter().chain(std::env::split_paths(&programs))).unwrap();
        let mut timed = Command::new("time");
        timed
            .args(["-f", "%M", "-o", "memory", "sh", "-c", command])
            .current_dir(self.0.path())
            .env("PATH", path);
        let started = Instant::now();
        let output = timed
            .stdout(Stdio::null())
            .output()
            .expect("the benchmarks need GNU time");
        let seconds = started.elapsed().as_secs_f64();
        if !output.status.success() {
            println!(
                "not measured: `{command}` failed: {}",
                String::from_utf8_lossy(&output.stderr).trim()
            );
            return None;
        }
        let kibibytes: f64 = fs::read_to_string(self.path("memory"))
            .ok()?
            .trim()
            .parse()
            .ok()?;
        Some(Cost {
            seconds,
            megabytes: kibibytes * 1024.0 / 1e6,
        })
    }

    /// One row for two named commands. If the second cannot run, the first is measured alone.
    pub fn print_ratio(&self, runs: usize, (a, first): (&str, &str), (b, second): (&str, &str)) {
        if let Some([first, second]) = self.compare(runs, first, second) {
            let time = second.seconds / first.seconds;
            let memory = second.megabytes / first.megabytes;
            println!("| {a} | {b} | {first} | {second} | {time:.2} | {memory:.2} |");
        } else if let Some(first) = self.cost(first) {
            println!("| {a} | {b} | {first} | | | |");
        }
    }

    /// The median time and peak memory of two commands. They take turns, so that a machine's slow spell hits both.
    fn compare(&self, runs: usize, first: &str, second: &str) -> Option<[Cost; 2]> {
        let pairs: Vec<[Cost; 2]> = (0..runs)
            .map(|_| Some([self.cost(first)?, self.cost(second)?]))
            .collect::<Option<_>>()?;
        Some([0, 1].map(|side| {
            let mut seconds: Vec<f64> = pairs.iter().map(|pair| pair[side].seconds).collect();
            seconds.sort_by(f64::total_cmp);
            let megabytes = pairs
                .iter()
                .map(|pair| pair[side].megabytes)
                .fold(0.0, f64::max);
            Cost {
                seconds: seconds[runs / 2],
                megabytes,
            }
        }))
    }
}
