//! Several runs a side: the noise between them, and the limit that fails a pull request.

use serde_json::Value;

use crate::compare::{CULPRIT, figures};
use crate::support::{Outcome, Place, outcome};

/// Writes `NAME1`, `NAME2` and so on: runs on a machine whose speed varies by these factors.
fn write_runs(place: &Place, name: &str, speeds: &[f64], work: &[(&str, f64)]) -> String {
    let mut names = Vec::new();
    for (number, speed) in (1..).zip(speeds) {
        let lines = work
            .iter()
            .map(|(stack, count)| format!("{stack} {}\n", (count * speed).round()));
        names.push(format!("{name}{number}"));
        place.write(&format!("{name}{number}"), lines.collect::<String>());
    }
    names.join(" ")
}

const OLD: [(&str, f64); 3] = [
    ("main;load", 3000.0),
    ("main;serve;parse", 4000.0),
    ("main;serve;reply", 3000.0),
];
const SLOWER: [(&str, f64); 3] = [
    ("main;load", 3000.0),
    ("main;serve;parse", 6000.0),
    ("main;serve;reply", 3000.0),
];

fn place_of_runs() -> (Place, String) {
    let place = Place::new();
    let before = write_runs(&place, "a", &[0.97, 1.0, 1.03], &OLD);
    let after = write_runs(&place, "b", &[1.02, 0.98, 1.0, 1.0], &SLOWER);
    (place, format!("--before {before} --after {after}"))
}

#[test]
fn several_runs_give_means_an_interval_and_the_callee_that_changed() {
    let (place, sides) = place_of_runs();
    let figures = figures(&place, &sides);
    assert_eq!(
        (&figures["before"], &figures["after"]),
        (&10_000.into(), &12_000.into())
    );
    assert_eq!(figures["runs"], serde_json::json!([3, 4]));
    assert_eq!(figures["headline"], "20% more samples, mostly in parse");
    // By hand: the variances of the log means are 3.0e-4 and 6.7e-5, so t is 3.26 at 2.9 degrees of freedom.
    let [low, high] = ["low", "high"].map(|end| figures[end].as_f64().unwrap());
    assert!(
        (low - 0.127).abs() < 0.005 && (high - 0.277).abs() < 0.005,
        "{figures}"
    );
    let functions = figures["functions"].as_array().unwrap();
    assert_eq!((functions.len(), &functions[0]["after"]), (1, &6000.into()));
    assert!(
        functions[0]["low"].as_f64().unwrap() < 0.5 && functions[0]["high"].as_f64().unwrap() > 0.5
    );
}

#[test]
fn a_total_that_moves_with_the_same_shares_needs_several_runs() {
    let place = Place::new();
    let before = write_runs(&place, "a", &[1.0, 1.02, 0.98], &OLD);
    let after = write_runs(&place, "b", &[1.3, 1.32, 1.28], &OLD);
    for sides in ["a1 b1".to_owned(), format!("--before {before} --after b1")] {
        let report = place
            .run(&format!("compare {sides} -o x.png --fail-above 1% --json"))
            .json();
        assert_eq!(report["comparison"]["verdict"], "unclear");
        assert_eq!(report["comparison"]["low"], Value::Null);
        assert_eq!(report["comparison"]["functions"], serde_json::json!([]));
        let said = report["alt_text"].as_str().unwrap();
        assert!(
            said.contains("may be the machine") && said.contains("three times"),
            "{said}"
        );
        assert!(
            !place
                .picture("x.png")
                .pixels()
                .any(|pixel| pixel.0 == CULPRIT)
        );
    }
    assert_eq!(
        figures(&place, &format!("--before {before} --after {after}"))["verdict"],
        "more"
    );
    assert_eq!(
        figures(&place, &format!("--before {before} --after {before}"))["verdict"],
        "same"
    );
}

#[test]
fn a_regression_above_the_limit_exits_with_3_after_writing() {
    let (place, sides) = place_of_runs();
    place
        .run(&format!("compare {sides} -o x.md --fail-above 10%"))
        .fails(3, "20% more");
    assert!(place.read("x.md").starts_with(b"**20% more samples"));
    place
        .run(&format!("compare {sides} -o x.md --fail-above 25%"))
        .ok();
    place
        .run("compare --before b1 b2 --after a1 a2 -o x.md --fail-above 0%")
        .ok();
    place.run("compare --before a1 -o x.md").fails(2, "--after");
    place.run("a1 -o x.md").fails(2, "compare");
}

#[test]
fn runs_and_the_limit_survive_a_config_file() {
    let (place, sides) = place_of_runs();
    place
        .run(&format!(
            "compare {sides} -o x.png --fail-above 30% --save-config c.toml"
        ))
        .ok();
    let first = place.read("x.png");
    place.run("--config c.toml").ok();
    assert!(place.read("x.png") == first);
    let config = place.text("c.toml");
    place.write("strict.toml", config.replace("30%", "5%"));
    place.run("--config strict.toml").fails(3, "--fail-above");
}

/// Writes `NAME/bench.js`, which works for 300 ms and then for `milliseconds` in `checksum`.
fn write_benchmark(place: &Place, name: &str, milliseconds: u32) {
    let script = format!(
        "function busy(ms) {{ const end = Date.now() + ms; while (Date.now() < end); }}
         function checksum() {{ const end = Date.now() + {milliseconds}; while (Date.now() < end); }}
         require('fs').appendFileSync('order', '{name} ' + process.argv.slice(2) + ';');
         console.log('chatter'); busy(300); checksum();"
    );
    place.write(&format!("{name}/bench.js"), script);
}

fn compare_commands(place: &Place, commands: [&str; 2], rest: &str) -> Outcome {
    let mut command = place.command(&format!("compare {rest}"));
    outcome(
        command.args(commands.iter().flat_map(|words| ["--command", words])),
        b"",
    )
}

#[cfg(unix)]
#[test]
#[ignore = "needs node"]
fn the_workflow_fails_a_slowdown_and_writes_its_summary() {
    let place = Place::new();
    write_benchmark(&place, "base", 200);
    write_benchmark(&place, "head", 350);
    let workflow =
        std::fs::read_to_string(crate::support::repository("docs/compare-workflow.yml")).unwrap();
    let steps = workflow.split("run: |\n").skip(1);
    let codes = steps.map(|step| {
        let script = step.split("      - ").next().unwrap();
        place.write(
            "step.sh",
            format!("flamereel() {{ \"$BINARY\" \"$@\"; }}\n{script}"),
        );
        let mut shell = place.program("sh", "-eu step.sh");
        shell
            .env("BINARY", crate::support::BINARY)
            .env("GITHUB_STEP_SUMMARY", "summary");
        outcome(&mut shell, b"").code
    });
    assert_eq!(Vec::from_iter(codes), [Some(3), Some(0)]);
    let text = place.text("summary");
    assert!(
        text.contains("more busy time, mostly in `checksum`"),
        "{text}"
    );
    assert!(
        text.contains("| `checksum` at `bench.js:2`") && text.contains("5 runs of pull request"),
        "{text}"
    );
}

#[test]
#[ignore = "needs node"]
fn commands_take_turns_without_a_shell_and_never_read_earlier_recordings() {
    let place = Place::new();
    write_benchmark(&place, "old", 10);
    write_benchmark(&place, "new", 10);
    let commands = ["node old/bench.js '$HOME >x'", "node new/bench.js *"];
    let rest = "--runs 2 -o pr.png --json --save-config pr.toml";
    let first = compare_commands(&place, commands, rest).json();
    assert_eq!(place.text("order"), "old $HOME >x;new *;".repeat(2));
    assert_eq!(place.names("pr-runs").len(), 4);
    assert_eq!(
        place.run("--config pr.toml --json").json()["comparison"],
        first["comparison"]
    );

    compare_commands(&place, commands, rest).fails(2, "--force");
    let second = compare_commands(&place, commands, "--runs 1 -o pr.png --json").json();
    assert_eq!(second["comparison"]["runs"], serde_json::json!([1, 1]));
    assert_eq!(
        (place.names("pr-runs").len(), place.names("pr-runs-2").len()),
        (4, 2)
    );
}

#[test]
#[ignore = "needs node"]
fn a_run_that_fails_shows_its_last_output_and_gives_no_verdict() {
    let place = Place::new();
    write_benchmark(&place, "old", 10);
    place.write(
        "crash.js",
        "console.log('loading'); throw new Error('no such table');",
    );
    let outcome = compare_commands(&place, ["node old/bench.js", "node crash.js"], "-o pr.png");
    let outcome = outcome.exits(1, "run 1 of `node crash.js` failed");
    assert!(outcome.err.contains("no such table") && !outcome.err.contains("chatter"));
    assert!(outcome.out.is_empty() && !place.path("pr.png").exists());
    assert_eq!(place.text("order"), "old ;");
}

#[test]
fn mistakes_in_commands_show_before_anything_runs() {
    let place = Place::new();
    let this = format!("'{}'", crate::support::BINARY);
    compare_commands(&place, [&this, "app 'open"], "").fails(2, "inside a quote");
    compare_commands(&place, [&this, " "], "").fails(2, "is empty");
    compare_commands(&place, [&this, "SIZE=3 app"], "").fails(1, "no shell");
    compare_commands(&place, [&this, &this], "--names a,b,c").fails(2, "3 names for 2 versions");
    place
        .run("compare --command app")
        .fails(2, "at least twice");
    assert_eq!(place.run("compare s s --runs 3").code, Some(2));
    place.write("c.toml", "version = 1\ncommand = \"app\"\n");
    place
        .run("--config c.toml")
        .fails(2, "unknown key `command`");
    assert_eq!(place.names(""), ["c.toml", "s"]);
}
