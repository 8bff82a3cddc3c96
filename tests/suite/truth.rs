//! The kinds and culprits of real programs, as each `truth.json` beside the corpus gives them.

use std::path::Path;

use rayon::prelude::*;
use regex::Regex;
use serde_json::Value;

use crate::support::{Place, corpus, outcome};

fn files(case: &Value, key: &str) -> Vec<String> {
    serde_json::from_value(case[key].clone()).unwrap()
}

fn names_culprit(case: &Value, said: &Value) -> bool {
    case["culprit"].as_str().is_none_or(|culprit| {
        let culprit = Regex::new(culprit).unwrap();
        ["function", "detail"]
            .iter()
            .filter_map(|key| said[key].as_str())
            .any(|name| culprit.is_match(name))
    })
}

fn check_recording(directory: &Path, case: &Value) {
    let mut command = Place::new().command("info --json");
    command.current_dir(directory).args(files(case, "files"));
    command.args(
        case["event"]
            .as_str()
            .map(|event| format!("--event={event}")),
    );
    let finding = &outcome(&mut command, b"").json()["finding"];
    let kinds: &[&str] = match case["kind"].as_str().unwrap() {
        "waiting" | "memory" | "incident" => &["incident"],
        "load" => &["load"],
        // Stripped programs are among these.
        "stages" => &["stages", "unclear"],
        "steady" => &["steady", "unclear"],
        _ => &["steady", "stages", "unclear"],
    };
    assert!(
        kinds.contains(&finding["kind"].as_str().unwrap()) && names_culprit(case, finding),
        "{}: {finding}",
        case["name"]
    );
    if let Some(second) = case["at_s"].as_f64() {
        assert!(
            (finding["start_s"].as_f64().unwrap() - second).abs() <= 1.0,
            "{finding}"
        );
    }
}

fn check_comparison(directory: &Path, case: &Value) {
    let place = Place::new();
    let mut command = place.command("compare --json --size 200x120 -o a.png");
    for side in ["before", "after"] {
        command
            .arg(format!("--{side}"))
            .args(files(case, side).iter().map(|file| directory.join(file)));
    }
    let said = &outcome(&mut command, b"").json()["comparison"];
    let verdict = said["verdict"].as_str().unwrap();
    let is_right = match (case["kind"] == "same", case["change"].as_f64() > Some(0.0)) {
        (true, _) => ["same", "unclear"].contains(&verdict) && said["functions"][0].is_null(),
        (false, is_more) => {
            verdict == if is_more { "more" } else { "less" }
                && names_culprit(case, &said["functions"][0])
        }
    };
    assert!(is_right, "{}: {said}", case["name"]);
}

#[test]
#[ignore = "needs the corpus"]
fn real_programs_get_their_kind_and_their_culprit() {
    for directory in ["real", "programs"].map(|name| corpus().with_file_name(name)) {
        let cases: Vec<Value> =
            serde_json::from_slice(&std::fs::read(directory.join("truth.json")).unwrap()).unwrap();
        assert!(cases.len() >= 10);
        cases
            .par_iter()
            .for_each(|case| match case["files"].is_null() {
                true => check_comparison(&directory, case),
                false => check_recording(&directory, case),
            });
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_scripts_top_level_is_not_loading_modules_in_a_filter() {
    let tsc = corpus()
        .with_file_name("recordings")
        .join("tsc.cpuprofile.gz");
    let total = |options: &[&str]| -> f64 {
        outcome(Place::new().command("fold").arg(&tsc).args(options), b"")
            .stacks()
            .values()
            .sum()
    };
    let share = total(&["--focus", "loading modules"]) / total(&[]);
    assert!((0.01..0.05).contains(&share), "{share}");
}

fn finding_of(file: &str) -> flamereel::Finding {
    let corpus = std::env::var_os("FLAMEREEL_CORPUS").expect("set FLAMEREEL_CORPUS");
    let recording = flamereel::Recording::read(&[Path::new(&corpus).with_file_name(file)]).unwrap();
    recording.overview(&Default::default()).unwrap().finding
}

#[test]
#[ignore = "needs the corpus"]
fn a_function_that_perf_names_once_it_is_compiled_is_no_incident() {
    for run in 1..=5 {
        let finding = finding_of(&format!("real/java-same-{run}.perf.txt.gz"));
        assert_eq!(finding.start, None, "{}", finding.headline);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_detail_lies_past_a_librarys_entry_that_restates_the_subject() {
    let finding = finding_of("programs/markdownlint-after-1.cpuprofile.gz");
    assert!(
        finding.headline.ends_with("markdownlint's parse"),
        "{finding:?}"
    );
}
