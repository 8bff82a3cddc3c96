//! Public recordings from other projects, in the directory that `FLAMEREEL_CORPUS` names.
//! Its `MANIFEST.tsv` gives each file's sample count. More formats are beside it, in `corpus-new`
//! and `corpus-more`.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::support::{Outcome, Place, corpus, outcome};

struct Entry {
    path: PathBuf,
    format: String,
    samples: f64,
    notes: String,
}

/// The two manifests differ in which column holds the notes.
fn manifest(directory: &Path, notes_column: usize, fewest: usize) -> Vec<Entry> {
    let entry = |line: &str| {
        let fields: Vec<&str> = line.split('\t').collect();
        Entry {
            path: directory.join(fields[0]),
            format: fields[1].into(),
            samples: fields[5].parse().unwrap(),
            notes: fields[notes_column].into(),
        }
    };
    let text = std::fs::read_to_string(directory.join("MANIFEST.tsv")).unwrap();
    let entries: Vec<Entry> = text.lines().skip(1).map(entry).collect();
    assert!(entries.len() >= fewest);
    entries
}

fn entries() -> Vec<Entry> {
    manifest(&corpus(), 9, 51)
}

fn newer_entries() -> Vec<Entry> {
    manifest(&corpus().with_file_name("corpus-new"), 7, 16)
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
        let mut info = place.command("info --json");
        if path.ends_with("folded/austin.txt") {
            // The manifest takes it for folded stacks, and so its microseconds for samples.
            info.args(["--input-format", "folded"]);
        }
        let outcome = outcome(info.arg(&path), b"");
        if path.ends_with("invalid-out-of-order.json") {
            outcome.warns("close before their callees");
        } else if notes.contains("INVALID") {
            outcome.fails(1, "invalid");
        } else if path.to_string_lossy().contains("series-kafka") {
            // The manifest sums its periods, of 10 ms each.
            assert_eq!(outcome.json()["samples"], samples / 1e7);
        } else if samples == 0.0 {
            // It has no CPU samples, so another event is the default.
            assert_ne!(outcome.json()["measure"]["name"], "cpu");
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
    let has_samples = |entry: &Entry| entry.samples > 0.0 && !entry.notes.contains("INVALID");
    let mut files: Vec<PathBuf> = entries()
        .into_iter()
        .filter(has_samples)
        .map(|entry| entry.path)
        .collect();
    for directory in ["corpus-new", "corpus-more"].map(|name| corpus().with_file_name(name)) {
        let manifest = std::fs::read_to_string(directory.join("MANIFEST.tsv")).unwrap();
        let listed = manifest
            .lines()
            .skip(1)
            .map(|line| directory.join(line.split('\t').next().unwrap()));
        let is_readable =
            |path: &PathBuf| outcome(Place::new().command("info").arg(path), b"").code == Some(0);
        files.extend(listed.filter(is_readable));
    }
    assert!(files.len() > 75, "{}", files.len());
    files.par_iter().for_each(|file| {
        for options in ["--tween 1", "--style blog --fps 4"] {
            let place = Place::new();
            let mut command = place.command(&format!("--size 320x200 {options} -o a.gif"));
            let Outcome { code, err, .. } = outcome(command.arg(file), b"");
            assert_eq!(code, Some(0), "{}: {err}", file.display());
        }
    });
}

#[test]
#[ignore = "needs the corpus"]
fn no_mutation_of_a_real_file_panics() {
    let files = entries()
        .into_iter()
        .chain(newer_entries())
        .map(|entry| std::fs::read(entry.path).unwrap());
    let readable: usize = files
        .filter(|bytes| bytes.len() < 200_000 && !bytes.starts_with(&[0x1f, 0x8b]))
        .map(|bytes| crate::damage::survive(&bytes, 60))
        .sum();
    assert!(readable > 500);
}

#[test]
#[ignore = "needs the corpus"]
fn every_newer_file_gives_the_manifests_count_or_a_conversion() {
    let place = Place::new();
    for entry in newer_entries() {
        let run = |arguments: &str| outcome(place.command(arguments).arg(&entry.path), b"");
        match entry.format.as_str() {
            "xperf" => run("info").fails(1, "awk"),
            "simpleperf" => run("info").fails(1, "report_sample.py"),
            "pprof-legacy" => run("info").fails(1, "pprof -proto"),
            _ => {
                let info = run("info --json").json();
                let events = info["events"].as_array().unwrap().iter();
                let counts: Vec<f64> = events
                    .map(|event| event["samples"].as_f64().unwrap())
                    .collect();
                // Each of pprof's events holds every sample, and so does jstack's `wall`.
                let is_right = match entry.format.as_str() {
                    "pprof" if entry.notes.contains("samples is nanoseconds") => {
                        info["measure"]["total"] == entry.samples / 1e9
                    }
                    "pprof" | "jstack" => counts.contains(&entry.samples),
                    // The manifest leaves async spans out of its count, and notes them as `'b': N`.
                    _ => {
                        let noted = entry
                            .notes
                            .split_once("'b': ")
                            .and_then(|(_, rest)| rest.split([',', '}']).next()?.parse().ok());
                        counts.iter().sum::<f64>() == entry.samples + noted.unwrap_or(0.0)
                    }
                };
                assert!(is_right, "{}: {counts:?}", entry.path.display());
                run("--size 320x200 --tween 1 -o a.gif").ok();
                run("--style blog -o a.png").ok();
            }
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_further_file_gives_the_manifests_total_or_is_refused_by_name() {
    let directory = corpus().with_file_name("corpus-more");
    let manifest = std::fs::read_to_string(directory.join("MANIFEST.tsv")).unwrap();
    let place = Place::new();
    let mut checked = 0;
    for line in manifest.lines().skip(1) {
        let fields: Vec<&str> = line.split('\t').collect();
        let (file, format, total) = (fields[0], fields[1], fields[5]);
        // These hold calls, of which the manifest counts events and not time.
        if ["dotnet-speedscope", "trace-event"].contains(&format) {
            continue;
        }
        let run =
            |arguments: &str| outcome(place.command(arguments).arg(directory.join(file)), b"");
        match file {
            "unread/callgrind.out.gz" => run("info").fails(1, "callgrind or cachegrind"),
            "unread/xdebug.cg.gz" => run("info").fails(1, "an Xdebug profile"),
            "unread/cprofile.prof.gz" => {
                assert_eq!(run("info --json").json()["format"], "cprofile")
            }
            "unread/go-trace.out" => run("info").fails(1, "Go execution trace"),
            "unread/safari.json.gz" => run("info").fails(1, "Safari timeline"),
            // All its threads wait, so the default event is that of the one lock.
            "unread/jstack.txt" => assert_eq!(
                run("info --json --event wall").json()["samples"].to_string(),
                total
            ),
            // The manifest gives its nanoseconds, where `info` counts its stacks.
            "pprof/dotnet-labels.pb.gz" | "pprof/rust-pyroscope.pb.gz" => {
                let stacks = run("fold --event cpu --weight period").stacks();
                assert_eq!(stacks.values().sum::<f64>().to_string(), total);
            }
            _ => {
                let counted = run("info --json").json()["samples"].as_f64().unwrap();
                assert_eq!(counted.to_string(), total, "{file}");
            }
        }
        checked += 1;
    }
    assert!(checked >= 19);
}

#[test]
#[ignore = "needs the corpus"]
fn traces_give_their_total_time() {
    let directory = corpus().with_file_name("corpus-more");
    let totals = [
        ("trace-event/bazel.json.gz", 2_238_824.0),
        ("trace-event/clang9.json.gz", 1_295_337.0),
        // Without the profiler's own span.
        ("trace-event/pytorch-cpu.json.gz", 1_538_639.0 - 819_711.0),
        ("dotnet-speedscope/robotcleaner.json.gz", 33_456.0),
        ("dotnet-speedscope/waits.json.gz", 60_189.0),
    ];
    for (file, total) in totals {
        let folded = outcome(Place::new().command("fold").arg(directory.join(file)), b"");
        assert!(!folded.err.contains("JavaScript"), "{}", folded.err);
        let found: f64 = folded.stacks().values().sum();
        assert_eq!(found.round(), total, "{file}");
    }
}
