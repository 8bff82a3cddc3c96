//! What it costs to fit a size limit, and how much of the limit is used.

mod support;

use support::Bench;

/// Each limit is this part of the size without one.
const PARTS: [f64; 4] = [0.85, 0.5, 0.2, 0.08];
/// The name, what precedes the command, and the file.
const ENCODERS: [(&str, &str, &str); 5] = [
    ("GIF", "", "out.gif"),
    ("x264", "", "out.mp4"),
    ("built-in H.264", "PATH=", "out.mp4"),
    ("VP9", "", "out.webm"),
    ("WebP", "", "out.webp"),
];

fn main() {
    let bench = Bench::new();
    let binary = support::BINARY;
    let headings = PARTS.map(|part| format!("Limit {:.0}%", 100.0 * part));
    println!("| Style | Encoder | No limit | {} |", headings.join(" | "));
    println!("|{}", "---|".repeat(3 + PARTS.len()));
    for style in ["fire", "blog"] {
        for (encoder, setting, file) in ENCODERS {
            let run = |limit: &str| {
                let options = format!("--style {style} --max-size {limit} -o {file}");
                let cost = bench.cost(&format!("{setting} '{binary}' input.txt -q {options}"))?;
                Some((cost.seconds, bench.path(file).metadata().ok()?.len() as f64))
            };
            let Some((seconds, bytes)) = run("none") else {
                continue;
            };
            let fit = |part: f64| {
                let limit = (bytes * part).round();
                let (fitting, fitted) = run(&limit.to_string())?;
                let used = 100.0 * fitted / limit;
                Some(format!("{:.1}×, {used:.0}%", fitting / seconds))
            };
            let cells = PARTS.map(|part| fit(part).unwrap_or_default()).join(" | ");
            let megabytes = bytes / 1e6;
            println!("| {style} | {encoder} | {megabytes:.2} MB, {seconds:.1} s | {cells} |");
        }
    }
}
