//! `flamereel record`: each runtime against each way in which a recording can end.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::record::share;
use crate::support::{Place, outcome, repository};

#[derive(Clone, Copy, Debug)]
enum End {
    Time,
    /// A terminal signals all of its foreground processes.
    FromTerminal(Signal),
    ToFlamereel(Signal),
    Crash,
    Failure,
}

const ENDS: [End; 7] = [
    End::Time,
    End::FromTerminal(Signal::INT),
    End::FromTerminal(Signal::HUP),
    End::ToFlamereel(Signal::INT),
    End::ToFlamereel(Signal::TERM),
    End::Crash,
    End::Failure,
];

struct Runtime {
    source: &'static str,
    build: Option<(&'static str, &'static str)>,
    /// The options of `record`, and the command.
    command: &'static str,
    kept: &'static str,
    hot_function: &'static str,
}

/// The processes that have this working directory.
fn processes_in(place: &Place) -> Vec<String> {
    let here = place.path("").canonicalize().unwrap();
    let all = std::fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .map(|entry| entry.path());
    all.filter(|process| process.join("cwd").read_link().is_ok_and(|cwd| cwd == here))
        .filter_map(|process| std::fs::read_to_string(process.join("cmdline")).ok())
        .collect()
}

fn check_every_end(runtime: &Runtime) {
    let place = Place::new();
    let data = repository("tests/data/record");
    std::fs::copy(data.join(runtime.source), place.path(runtime.source)).unwrap();
    if let Some((tool, arguments)) = runtime.build {
        outcome(&mut place.program(tool, arguments), b"").ok();
    }
    let before = place.names("");
    for end in ENDS {
        let (options, argument) = match end {
            End::Time => ("--time 4s", "run"),
            End::Crash => ("", "crash"),
            End::Failure => ("", "fail"),
            _ => ("", "run"),
        };
        let arguments = format!(
            "record --size 100x100 -o out.gif {options} {} {argument}",
            runtime.command
        );
        let mut command = place.command(&arguments);
        let path = format!("{}:{}", data.display(), std::env::var("PATH").unwrap());
        command.env("PATH", path).env(
            "SAMPLY_PROFILE",
            repository("tests/data/faults/samply-sidecar.json"),
        );
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut record = command.process_group(0).spawn().unwrap();
        record.stdin.take().unwrap().write_all(b"typed\n").unwrap();
        let mut out = BufReader::new(record.stdout.take().unwrap());
        let mut said = String::new();
        out.read_line(&mut said).unwrap();
        match end {
            End::FromTerminal(signal) => {
                kill_process_group(Pid::from_child(&record), signal).unwrap()
            }
            End::ToFlamereel(signal) => kill_process(Pid::from_child(&record), signal).unwrap(),
            _ => {}
        }
        out.read_to_string(&mut said).unwrap();
        let finished = record.wait_with_output().unwrap();
        let err = String::from_utf8_lossy(&finished.stderr);
        let context = format!("{end:?}\n{said}\n{err}");

        let code = finished.status.code().unwrap();
        match end {
            End::Crash => assert!([1, 2, 134, 139].contains(&code), "{code}: {context}"),
            End::Failure => assert!(
                code == 3 && !err.contains("up to then"),
                "{code}: {context}"
            ),
            _ => assert_eq!(code, 0, "{context}"),
        }
        // A JVM that crashes writes a report, on lines that start with `#`.
        let lines: Vec<&str> = said.lines().filter(|line| !line.starts_with('#')).collect();
        assert!(
            matches!(lines[..], ["typed", summary] if summary.starts_with("out.gif:")),
            "{context}"
        );
        let is_reported = err.contains("ended with exit code") || err.contains("was ended by SIG");
        assert_eq!(
            is_reported,
            matches!(end, End::Crash | End::Failure),
            "{context}"
        );
        for stray in ["py-spy>", "Picked up", "(stripped)", "cut off"] {
            assert!(!err.contains(stray), "{context}");
        }
        assert_eq!(processes_in(&place), [""; 0], "{context}");
        assert!(
            share(&place, runtime.kept, runtime.hot_function) > 0.4,
            "{context}"
        );
        assert_eq!(
            share(&place, runtime.kept, "flamereel|process \\d"),
            0.0,
            "{context}"
        );
        assert!(place.animation("out.gif").len() > 1);
        for name in place.names("").iter().filter(|name| !before.contains(name)) {
            let is_crash_report =
                name.starts_with("core") || (name.starts_with("hs_err") && name.ends_with(".log"));
            assert!(
                name.starts_with("out.") || is_crash_report,
                "{name}: {context}"
            );
            std::fs::remove_file(place.path(name)).unwrap();
        }
    }
}

#[test]
#[ignore = "needs perf and a C compiler"]
fn native_code_under_perf() {
    check_every_end(&Runtime {
        source: "kiln.c",
        build: Some(("cc", "-O1 -g kiln.c -o kiln")),
        command: "-- ./kiln",
        kept: "out.perf.txt.gz",
        hot_function: "main;heat",
    });
}

#[test]
#[ignore = "needs a C compiler"]
fn native_code_under_a_stand_in_for_samply() {
    check_every_end(&Runtime {
        source: "kiln.c",
        build: Some(("cc", "-O1 kiln.c -o kiln")),
        command: "--profiler samply -- ./kiln",
        kept: "out.profile.json.gz",
        hot_function: "tiler::decode",
    });
}

#[test]
#[ignore = "needs perf and Go"]
fn go() {
    check_every_end(&Runtime {
        source: "kiln.go",
        build: Some(("go", "build -o kiln kiln.go")),
        command: "-- ./kiln",
        kept: "out.perf.txt.gz",
        hot_function: r"main\.heat",
    });
}

#[test]
#[ignore = "needs node"]
fn node() {
    check_every_end(&Runtime {
        source: "kiln.js",
        build: None,
        command: "-- node kiln.js",
        kept: "out.cpuprofile",
        hot_function: "heat",
    });
}

#[test]
#[ignore = "needs a JDK"]
fn jvm() {
    check_every_end(&Runtime {
        source: "Kiln.java",
        build: Some(("javac", "Kiln.java")),
        command: "-- java Kiln",
        kept: "out.jfr",
        hot_function: r"Kiln\.heat",
    });
}

#[test]
#[ignore = "needs py-spy and Python"]
fn python() {
    check_every_end(&Runtime {
        source: "kiln.py",
        build: None,
        command: "-- python3 kiln.py",
        kept: "out.trace.json",
        hot_function: "heat",
    });
}
