//! Public recordings from other projects, in the directory that `FLAMEREEL_CORPUS` names.
//! Its `MANIFEST.tsv` gives each file's sample count.

use std::path::PathBuf;

use crate::support::{Place, outcome};

struct Entry {
    path: PathBuf,
    format: String,
    samples: f64,
    notes: String,
}

fn entries() -> Vec<Entry> {
    let corpus =
        std::fs::canonicalize(std::env::var_os("FLAMEREEL_CORPUS").expect("set FLAMEREEL_CORPUS"))
            .unwrap();
    let entry = |line: &str| {
        let fields: Vec<&str> = line.split('\t').collect();
        Entry {
            path: corpus.join(fields[0]),
            format: fields[1].into(),
            samples: fields[5].parse().unwrap(),
            notes: fields[9].into(),
        }
    };
    let entries: Vec<Entry> = std::fs::read_to_string(corpus.join("MANIFEST.tsv"))
        .unwrap()
        .lines()
        .skip(1)
        .map(entry)
        .collect();
    assert!(entries.len() > 50);
    entries
}

#[test]
#[ignore = "needs the corpus"]
fn every_file_gives_the_manifests_count_or_says_why_not() {
    let place = Place::new();
    for Entry {
        path,
        format,
        samples,
        notes,
    } in entries()
    {
        let outcome = outcome(place.command("info --json").arg(&path), b"");
        if format == "firefox" {
            outcome.fails(1, "Firefox Profiler");
        } else if notes.contains("INVALID") {
            outcome.fails(1, "invalid");
        } else if samples == 0.0 {
            outcome.fails(1, "no CPU samples");
        } else {
            let info = outcome.json();
            // The manifest counts one kind of JFR sample, and all of perf's events.
            let sum = |counts: fn(&str) -> bool| -> f64 {
                let events = info["events"].as_array().unwrap().iter();
                events
                    .filter(|event| counts(event["name"].as_str().unwrap()))
                    .map(|event| event["samples"].as_f64().unwrap())
                    .sum()
            };
            // An old async-profiler wrote CPU and wall-clock samples as that one kind, which is two events here.
            let of_two_samplers = sum(|name| ["cpu", "wall"].contains(&name));
            let counted = match format.as_str() {
                "jfr" if notes.contains("{'jdk.ExecutionSample'") && of_two_samplers == samples => {
                    of_two_samplers
                }
                "jfr" => info["samples"].as_f64().unwrap(),
                _ => sum(|_| true),
            };
            assert!(
                (counted - samples).abs() < 1e-3 && info["format"] == format,
                "{}: {counted}, not {samples}",
                path.display()
            );
            assert!(
                !info["warnings"].to_string().contains("cut off"),
                "{}",
                path.display()
            );
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_readable_file_renders_in_both_styles() {
    let place = Place::new();
    for entry in entries().iter().filter(|entry| {
        entry.format != "firefox" && entry.samples > 0.0 && !entry.notes.contains("INVALID")
    }) {
        let blog = if ["folded", "dtrace"].contains(&entry.format.as_str()) {
            "a.png"
        } else {
            "a.gif"
        };
        for options in ["-o a.gif".to_owned(), format!("--style blog -o {blog}")] {
            outcome(
                place
                    .command(&format!("--size 320x200 --tween 1 {options}"))
                    .arg(&entry.path),
                b"",
            )
            .ok();
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn no_mutation_of_a_real_file_panics() {
    let files = entries()
        .into_iter()
        .map(|entry| std::fs::read(entry.path).unwrap());
    let readable: usize = files
        .filter(|bytes| bytes.len() < 200_000 && !bytes.starts_with(&[0x1f, 0x8b]))
        .map(|bytes| crate::damage::survive(&bytes, 60))
        .sum();
    assert!(readable > 500);
}
