//! The frame rate and processor time of `flamereel play` in a pseudo-terminal of 200 by 50 cells. Linux only.

mod support;

use std::io::{Read, Write};
use std::time::{Duration, Instant};

use portable_pty::{CommandBuilder, PtySize, native_pty_system};

const WARM_UP: Duration = Duration::from_secs(1);
const MEASURED: Duration = Duration::from_secs(5);
/// Output after a longer silence than this is a new frame.
const BETWEEN_FRAMES: Duration = Duration::from_millis(8);

/// User and system time, which `/proc` gives in hundredths of a second.
fn processor_seconds(pid: u32) -> f64 {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
    stat.rsplit(')')
        .next()
        .unwrap()
        .split_whitespace()
        .skip(11)
        .take(2)
        .map(|ticks| ticks.parse::<f64>().unwrap() / 100.0)
        .sum()
}

fn main() {
    let bench = support::Bench::new();
    println!("| Style | Colours | Frames a second | Share of one core |\n|---|---|---|---|");
    for (style, colors) in [
        ("fire", "truecolor"),
        ("fire", "256"),
        ("blog", "truecolor"),
        ("blog", "256"),
    ] {
        let pair = native_pty_system()
            .openpty(PtySize {
                rows: 50,
                cols: 200,
                ..PtySize::default()
            })
            .unwrap();
        let mut command = CommandBuilder::new(support::BINARY);
        command.args(["play", "--style", style, "--loop", "palindrome"]);
        command.arg(bench.path("input.txt"));
        [
            ("TERM", "xterm-256color"),
            ("COLORTERM", colors),
            ("NO_COLOR", ""),
        ]
        .into_iter()
        .for_each(|(name, value)| command.env(name, value));
        let mut child = pair.slave.spawn_command(command).unwrap();
        drop(pair.slave);
        let (pid, mut screen, mut buffer) = (
            child.process_id().unwrap(),
            pair.master.try_clone_reader().unwrap(),
            vec![0; 1 << 16],
        );
        let mut watch = |length: Duration| {
            let (started, mut frames) = (Instant::now(), 0);
            while started.elapsed() < length {
                let asked = Instant::now();
                assert!(screen.read(&mut buffer).unwrap() > 0, "play ended");
                frames += u32::from(asked.elapsed() > BETWEEN_FRAMES);
            }
            (f64::from(frames), started.elapsed().as_secs_f64())
        };
        watch(WARM_UP);
        let before = processor_seconds(pid);
        let (frames, seconds) = watch(MEASURED);
        println!(
            "| {style} | {colors} | {:.1} | {:.0}% |",
            frames / seconds,
            (processor_seconds(pid) - before) / seconds * 100.0
        );
        pair.master.take_writer().unwrap().write_all(b"q").unwrap();
        let _ = std::io::copy(&mut screen, &mut std::io::sink());
        child.wait().unwrap();
    }
}
