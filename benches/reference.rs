//! The reference job beside other tools, and how it scales, as ratios from one run.

mod support;

use std::io::Write;

use support::Bench;

fn main() {
    let bench = Bench::new();
    let job = |input: &str| bench.reference_job(input) + " -o out.gif";
    let reference = job("input.txt");
    let text = support::recording_text();
    let repeated = |name: &str, times: usize| {
        let mut file = std::fs::File::create(bench.path(name)).unwrap();
        (0..times).for_each(|_| file.write_all(&text).unwrap());
        file.sync_all().unwrap();
    };
    repeated("ten.txt", 10);
    repeated("huge.txt", 2_000_000_000_usize.div_ceil(text.len()));
    let (longer, full_hd) = (
        reference.replace("--tween 4", "--tween 49"),
        |command: &str| command.replace("960x540", "1920x1080"),
    );
    let threads = |count: u32| format!("RAYON_NUM_THREADS={count} {reference}");

    println!(
        "| A | B | A: time, memory | B: time, memory | B/A time | B/A memory |\n|---|---|---|---|---|---|"
    );
    for (a, first, b, second, runs) in [
        (
            "reference job",
            reference.clone(),
            "inferno + resvg + ffmpeg",
            "./pipeline fast input.txt background.png peer.gif".into(),
            7,
        ),
        (
            "`fold`",
            "flamereel fold input.txt".into(),
            "`inferno-collapse-perf`",
            "inferno-collapse-perf input.txt".into(),
            15,
        ),
        (
            "`fold`, 10× samples",
            "flamereel fold ten.txt".into(),
            "`inferno-collapse-perf`",
            "inferno-collapse-perf ten.txt".into(),
            7,
        ),
        ("two threads", threads(2), "one thread", threads(1), 31),
        (
            "reference job",
            reference.clone(),
            "10× samples",
            job("ten.txt"),
            5,
        ),
        (
            "reference job",
            reference.clone(),
            "2 GB of text",
            job("huge.txt"),
            3,
        ),
        (
            "reference job",
            reference.clone(),
            "10× frames",
            longer.clone(),
            3,
        ),
        (
            "at 1920×1080",
            full_hd(&reference),
            "10× frames",
            full_hd(&longer),
            3,
        ),
        (
            "reference job",
            reference.clone(),
            "`--reverse`",
            format!("{reference} --reverse"),
            7,
        ),
    ] {
        if let Some([first, second]) = bench.compare(runs, &first, &second) {
            let [one, other] = [first, second]
                .map(|cost| format!("{:.3} s, {:.0} MB", cost.seconds, cost.megabytes));
            println!(
                "| {a} | {b} | {one} | {other} | {:.2} | {:.2} |",
                second.seconds / first.seconds,
                second.megabytes / first.megabytes
            );
        }
    }
}
