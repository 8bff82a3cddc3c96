//! Each profiler's files give the stacks that they were written to hold.

use crate::samples::{self, fixture};
use crate::support::{Place, SMALL, outcome, repository, stacks};

fn info(path: &str) -> serde_json::Value {
    Place::new().pipe("info --json -", fixture(path)).json()
}

#[test]
fn each_file_gives_its_stacks() {
    for (path, wanted) in [
        ("formats/xctrace.xml", "main;load 1\nmain;fire<int> 2"),
        ("formats/gecko.json", "main;load 1\nmain;fire 2"),
        (
            "formats/bcc.txt",
            "kiln;main;load 1\nkiln;main;fire;vfs_write 2",
        ),
        (
            "formats/macos-sample.txt",
            "com.apple.main-thread;main 1\ncom.apple.main-thread;main;fire;heat 2\n\
             com.apple.main-thread;main;load 1",
        ),
        (
            "formats/stackprof.json",
            "main - kiln.rb:1;Kiln#load - kiln.rb:4 1\nmain - kiln.rb:1;Kiln#fire - kiln.rb:9 2",
        ),
        (
            "faults/bpftrace.txt",
            "kiln;main;stoke 9\nkiln;main;stoke;write;ksys_write;vfs_write 3",
        ),
    ] {
        let found = Place::new().pipe("fold -", fixture(path)).stacks();
        assert_eq!(found, stacks(wanted), "{path}");
    }
}

#[test]
fn a_row_of_a_firefox_profile_can_weigh_more_than_one_sample() {
    let hottest = &info("formats/firefox.json")["hottest"][0];
    assert_eq!(hottest["name"], "fire");
    assert!((hottest["share"].as_f64().unwrap() - 2.0 / 3.0).abs() < 1e-3);
}

/// The share of all weight that is in stacks whose last frame holds `name`.
fn own_share(path: &str, options: &str, name: &str) -> f64 {
    let found = Place::new()
        .pipe(&format!("fold - {options}"), fixture(path))
        .stacks();
    let own = found
        .iter()
        .filter(|entry| entry.0.rsplit(';').next().unwrap().contains(name));
    own.map(|entry| entry.1).sum::<f64>() / found.values().sum::<f64>()
}

#[test]
fn json_is_told_by_its_structure_and_not_by_its_words() {
    for (path, format) in [
        ("faults/function-named-like-a-key.cpuprofile", "cpuprofile"),
        ("faults/devtools-source-maps.json.gz", "chrome-trace"),
    ] {
        let found = info(path);
        assert!(
            found["format"] == format && found["samples"] == 500,
            "{found}"
        );
    }
}

#[test]
fn py_spys_threads_keep_their_real_times() {
    let path = "faults/relay.trace.json";
    assert!((info(path)["duration_s"].as_f64().unwrap() - 4.5).abs() < 0.2);
    let names = ["mix", "proof", "glaze"];
    for (busy, range) in names.iter().zip([
        "--from 0.3 --to 1.2",
        "--from 1.8 --to 2.7",
        "--from 3.3 --to 4.2",
    ]) {
        let folded = Place::new()
            .pipe(&format!("fold - {range}"), fixture(path))
            .ok()
            .out;
        for name in &names {
            assert_eq!(
                folded.contains(&format!(";{name} ")),
                name == busy,
                "{range}: {folded}"
            );
        }
    }
}

#[test]
fn spans_nest_by_their_times_in_any_order() {
    for (name, tenths) in [
        ("Compile", 1),
        ("Backend", 4),
        ("Instantiate", 2),
        ("Parse", 3),
        ("Frontend", 0),
    ] {
        let share = own_share("faults/unsorted-spans.json", "", name);
        assert!(
            (share * 10.0 - f64::from(tenths)).abs() < 1e-6,
            "{name}: {share}"
        );
    }
}

#[test]
fn dotnets_markers_are_no_functions() {
    for (name, wanted) in [("Stoke", 0.6), ("Cool", 0.4), ("CPU_TIME", 0.0)] {
        let share = own_share("faults/dotnet.json", "", name);
        assert!((share - wanted).abs() < 1e-6, "{name}: {share}");
    }
}

#[test]
fn austins_samples_stay_in_order() {
    let path = "faults/austin-full.txt";
    assert_eq!(info(path)["samples"], 3);
    assert!((own_share(path, "", "stoke") - 2.0 / 3.0).abs() < 1e-6);
    assert_eq!(own_share(path, "--to 1.5ms", "stoke"), 1.0);
    assert_eq!(own_share(path, "--from 2ms", "(idle)"), 1.0);
}

#[test]
fn pprofs_value_types_are_events() {
    let fold = |options: &str| {
        Place::new()
            .pipe(&format!("fold - {options}"), samples::pprof())
            .stacks()
    };
    assert_eq!(
        fold("--event objects"),
        stacks("main;load 1\nmain;fire;heat 2")
    );
    assert_eq!(
        fold("--event space"),
        stacks("main;load 100\nmain;fire;heat 30")
    );
}

#[test]
fn a_series_of_pprof_files_is_in_order_of_time_and_captions_its_culprit() {
    let series = repository("tests/data/regressions/router");
    let place = Place::new();
    let found = outcome(place.command("info --json").arg(&series), b"").json();
    let first = &found["changes"][0];
    assert_eq!(found["samples"], 1156);
    assert!(
        first["function"].as_str().unwrap().ends_with("route"),
        "{first}"
    );
    assert_eq!(first["start_s"], 6.0);
}

#[test]
fn a_wrong_guess_is_refused_and_a_given_format_is_obeyed() {
    let place = Place::new();
    let prose = "It was a long day, and nothing came of it.\n".repeat(200);
    place.write("p", format!("main;fire 3\nmain;cool 1\n{prose}"));
    assert_eq!(place.run("fold p").code, Some(1));
    let given = place.run("fold p --input-format folded").stacks();
    assert_eq!(given, stacks("main;fire 3\nmain;cool 1"));
    assert_eq!(
        place.run(&format!("p {SMALL} --input-format jfr")).code,
        Some(1)
    );
}

#[test]
fn formats_that_are_not_read_are_named_with_a_conversion() {
    let gperftools = [0_u64, 3, 0, 10_000, 0].map(u64::to_le_bytes).concat();
    let place = Place::new();
    place.pipe("-", gperftools).fails(1, "pprof -proto");
    place
        .pipe("-", b"SIMPLEPERF\x01\0")
        .fails(1, "report_sample.py");
}

#[cfg(unix)]
#[test]
#[ignore = "needs awk"]
fn the_conversions_that_are_advised_work() {
    let xperf = "Process Name, Stack, Weight, Count\r\nkiln.exe, [Root]/main/fire, 3.0, 3\r\n";
    let place = Place::new();
    place.write("FILE", xperf);
    let error = place.run("FILE").err;
    let advice = &error[error.find("awk ").unwrap()..error.find("| flamereel -").unwrap()];
    let folded = outcome(place.program("sh", "-c").arg(advice), b"").ok().out;
    assert_eq!(
        place.pipe("fold -", folded).stacks(),
        stacks("[Root];main;fire 3")
    );
}

#[test]
fn stackprof_samples_without_a_time_are_reported() {
    let place = Place::new();
    let profile =
        r#"{"mode":"cpu","frames":{"1":{"name":"f"}},"raw":[1,1,5],"raw_timestamp_deltas":[10]}"#;
    let found = place.pipe("fold -", profile);
    assert_eq!(found.warns("4 samples without a time").out, "f 1\n");
}
