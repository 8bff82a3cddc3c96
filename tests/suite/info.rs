use unicode_width::UnicodeWidthStr;

use crate::samples::perf_text;
use crate::support::{Place, outcome};

#[test]
fn the_heat_map_shows_the_idle_gap() {
    let text = Place::new().run("info s").ok().out;
    let rows: Vec<Vec<char>> = text
        .lines()
        .filter(|line| line.trim_start().starts_with('+'))
        .map(|line| line.chars().skip(9).step_by(4).collect())
        .collect();
    let idle: Vec<f64> = (0..150)
        .filter(|tenth| rows[tenth % 10][tenth / 10] == '·')
        .map(|tenth| tenth as f64 / 10.0)
        .collect();
    assert!(
        idle.len() >= 13 && idle.iter().all(|second| (5.0..6.9).contains(second)),
        "{text}"
    );
    assert!(!text.contains('\x1b'));
}

#[test]
fn the_suggested_command_runs_and_covers_the_growth_of_dedupe_scan() {
    let place = Place::new();
    let text = place.run("info s").ok().out;
    let command = text
        .lines()
        .last()
        .unwrap()
        .trim()
        .strip_prefix("flamereel ")
        .unwrap();
    let after = |option: &str| {
        command
            .split(' ')
            .skip_while(|word| *word != option)
            .nth(1)
            .unwrap()
            .parse::<f64>()
            .unwrap()
    };
    assert!(
        (5.0..=8.0).contains(&after("--from")) && (11.0..=16.0).contains(&after("--to")),
        "{command}"
    );
    place.run(&format!("{command} --size 100x100")).ok();
}

#[test]
fn it_fits_any_width_and_any_length_of_recording() {
    let place = Place::new();
    for seconds in [0.002, 0.7, 9.0, 71.0, 4000.0] {
        place.write(
            "p",
            perf_text((0..2000).map(|index| {
                (
                    f64::from(index) * seconds / 1999.0,
                    format!("main;{}", "名".repeat(80)),
                )
            })),
        );
        for columns in [30, 80, 200] {
            let text = outcome(
                place.command("info p").env("COLUMNS", columns.to_string()),
                b"",
            )
            .ok()
            .out;
            assert!(
                text.contains("seconds") && text.lines().all(|line| line.width() <= columns),
                "{seconds} s in {columns}:\n{text}"
            );
        }
    }
}

#[test]
fn json_has_the_documented_keys() {
    let info = Place::new().run("info s --json").json();
    assert!(
        info["format"] == "perf-script"
            && info["event"] == "cpu-clock:ppp"
            && info["samples"] == 937
            && info["warnings"] == serde_json::json!([])
    );
    assert_eq!(
        info["events"],
        serde_json::json!([{ "name": "cpu-clock:ppp", "samples": 937 }])
    );
    assert!(info["threads"][0]["name"] == "node" && info["changes"][0]["function"] == "dedupeScan");
    assert!((info["duration_s"].as_f64().unwrap() - 15.3).abs() < 0.05);
}

#[cfg(unix)]
#[test]
fn the_suggested_command_can_be_pasted_whatever_the_files_are_called() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let mut inputs: Vec<Vec<&[u8]>> = [
        "-x",
        "./-x",
        "--json",
        "./-",
        "demo",
        "info",
        "play",
        "a b",
        "it's \"$HOME\" `x` \\ *",
        "~",
        "=x",
        "#1",
        "größe",
        "tab\tand %s\x1b",
        "end\n",
    ]
    .map(|name| vec![name.as_bytes()])
    .into();
    inputs.push(vec![b"man", b"-q", b"x y"]);
    if cfg!(target_os = "linux") {
        inputs.push(vec![b"-\xff"]);
    }
    for names in inputs {
        let place = Place::new();
        let names: Vec<&OsStr> = names.into_iter().map(OsStr::from_bytes).collect();
        for name in &names {
            std::fs::write(place.path("").join(name), "main;it's 7\nmain;rest 5\n").unwrap();
        }
        let mut info = place.command("info --json --focus=it's --");
        let info = outcome(info.args(&names), b"").json();
        let command = info["command"].as_str().unwrap();
        assert!(!command.contains(['\t', '\x1b']), "{command}");
        let script =
            format!("flamereel() {{ \"$BINARY\" \"$@\"; }}\n{command} --size 64x64 --fps 1 --json");
        let mut shell = place.program("sh", "-c");
        shell.arg(script).env("BINARY", crate::support::BINARY);
        let report = outcome(&mut shell, b"").json();
        assert_eq!(report["samples"], 7 * names.len(), "{command}");
    }
}
