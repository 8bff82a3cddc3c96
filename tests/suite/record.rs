//! `flamereel record` with no flags, on each kind of program.
#![cfg(target_os = "linux")]

use std::path::PathBuf;

use crate::support::{Outcome, Place, outcome, repository};

const NODE: &str = "#!/usr/bin/env node
function heat() { let sum = 0; for (const end = Date.now() + 700; Date.now() < end;) for (let i = 0; i < 1e5; i++) sum += Math.sqrt(i); return sum; }
function fire() { return heat(); }
fire(); process.exit(3);
";
const JAVA: &str = "public class Kiln {
  static double heat() { double sum = 0; for (int i = 0; i < 100000; i++) sum += Math.sqrt(i); return sum; }
  public static void main(String[] words) { double sum = 0; for (long end = System.nanoTime() + 2000000000L; System.nanoTime() < end;) sum += heat(); System.exit(sum > 0 ? 3 : 4); }
}";
const PYTHON: &str = "import sys, time
def heat():
    end = time.time() + 1.5
    while time.time() < end: sum(range(1000))
def fire(): heat()
fire(); sys.exit(3)
";

fn found(program: &str) -> PathBuf {
    let path = std::env::var_os("PATH").unwrap();
    let mut places = std::env::split_paths(&path).map(|directory| directory.join(program));
    places
        .find(|place| place.exists())
        .unwrap_or_else(|| panic!("{program} is not installed"))
}

/// Records `command` on a machine that has only these programs.
fn record_with(place: &Place, programs: &[&str], command: &str) -> Outcome {
    let _ = std::fs::remove_dir_all(place.path("bin"));
    std::fs::create_dir(place.path("bin")).unwrap();
    for program in programs.iter().chain(&["true"]) {
        std::os::unix::fs::symlink(found(program), place.path("bin").join(program)).unwrap();
    }
    let mut record = place.command(&format!("record --size 100x100 -o out.gif {command}"));
    outcome(record.env("PATH", place.path("bin")), b"")
}

/// The share of samples in stacks that match `pattern`.
pub fn share(place: &Place, recording: &str, pattern: &str) -> f64 {
    let stacks = place.run(&format!("fold {recording}")).stacks();
    let pattern = regex::Regex::new(pattern).unwrap();
    let matching = stacks.iter().filter(|entry| pattern.is_match(entry.0));
    matching.map(|entry| entry.1).sum::<f64>() / stacks.values().sum::<f64>()
}

#[test]
#[ignore = "needs perf and a C++ compiler"]
fn a_plain_release_build_gets_its_culprit_named() {
    let place = Place::new();
    let source = repository("tests/data/regressions/orders.cpp");
    outcome(place.program("c++", "-O2 -g -o orders").arg(source), b"").ok();
    let report = place
        .run("record --style blog --json -- ./orders")
        .warns("--call-graph dwarf")
        .json();
    let culprit = report["finding"]["function"].to_string();
    assert!(
        culprit.contains("apply_coupon") || culprit.contains("SeenSet::contains"),
        "{report}"
    );
}

#[test]
#[ignore = "needs perf and node"]
fn node_has_names_with_perf_and_with_its_own_profiler() {
    let place = Place::new();
    place.script("kiln", "");
    place.write("kiln", NODE);
    for (programs, command, file) in [
        (
            &["node", "perf"][..],
            "--profiler perf -- ./kiln",
            "out.perf.txt.gz",
        ),
        (&["node", "perf"], "-- node kiln", "out.cpuprofile"),
    ] {
        let outcome = record_with(&place, programs, command).exits(3, "ended with exit code 3");
        assert_eq!(outcome.out.lines().count(), 1, "{}", outcome.out);
        assert!(share(&place, file, "fire.*;.*heat") > 0.4, "{file}");
    }
    assert!(!place.names("").iter().any(|name| name.ends_with(".log")));
}

#[test]
#[ignore = "needs node and npm"]
fn nodes_workers_and_a_launchers_children_are_recorded() {
    let place = Place::new();
    place.write("package.json", r#"{"scripts": {"start": "node k.js"}}"#);
    // One worker ends by itself, one is terminated, and one is still busy at the exit.
    place.write("k.js", r#"const { Worker, workerData, parentPort } = require("worker_threads");
const spin = (ms) => { for (const end = Date.now() + ms; Date.now() < end;); };
const jobs = { ends() { spin(500); }, killed() { spin(500); parentPort.postMessage(1); spin(6e4); }, left() { jobs.killed(); } };
const start = (workerData) => new Worker(__filename, { workerData });
if (workerData) jobs[workerData]();
else start("ends").on("exit", () => {
  const worker = start("killed").on("message", () => worker.terminate().then(() => start("left").on("message", () => process.exit())));
});"#);
    let recorded = place
        .run("record --size 100x100 -o out.gif -- npm start --silent")
        .ok();
    assert!(!recorded.err.contains("suddenly"), "{}", recorded.err);
    for job in [";ends ", "k.js:1;killed ", ";left "] {
        assert!(share(&place, "out.trace.json", job) > 0.01, "{job}");
    }
    assert_eq!(
        place.names(""),
        ["k.js", "out.gif", "out.trace.json", "package.json", "s"]
    );
}

#[test]
#[ignore = "needs perf and a JDK"]
fn java_has_names_with_perf_and_under_a_launcher() {
    let place = Place::new();
    place.write("Kiln.java", JAVA);
    place.tool("javac", "Kiln.java");
    place.script("mvnw", "java Kiln");
    for (command, file) in [
        ("--call-graph fp -- java Kiln", "out.perf.txt.gz"),
        ("-- ./mvnw", "out.jfr"),
    ] {
        record_with(&place, &["java", "perf"], command).exits(3, "ended with exit code 3");
        assert!(share(&place, file, r"Kiln\.(heat|main)") > 0.4, "{file}");
    }
}

#[test]
#[ignore = "needs a JDK"]
fn a_flight_recording_holds_no_environment() {
    let place = Place::new();
    place.write("Kiln.java", JAVA);
    let mut record = place.command("record -q --size 100x100 -- javac Kiln.java");
    let recorded = outcome(record.env("KILN_TOKEN", "hush-hush"), b"").ok();
    assert_eq!([recorded.out, recorded.err], ["", ""]);
    assert!(share(&place, "javac.jfr", r"tools\.javac") > 0.5);
    assert!(memchr::memmem::find(&place.read("javac.jfr"), b"hush-hush").is_none());
}

#[test]
#[ignore = "needs a JDK"]
fn a_running_jvm_is_recorded_and_left_running() {
    use std::io::Read;
    use std::process::Stdio;
    let place = Place::new();
    let mut java = place.program("java", "");
    java.arg(repository("tests/data/record/Kiln.java"))
        .arg("run");
    let mut java = java
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    std::io::Write::write_all(&mut java.stdin.take().unwrap(), b"x").unwrap();
    java.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    let recorded = place.run(&format!(
        "record --size 100x100 -o out.gif --time 2s -p {}",
        java.id()
    ));
    let is_running = java.try_wait().unwrap().is_none();
    java.kill().unwrap();
    java.wait().unwrap();
    recorded.warns("through jcmd");
    assert!(is_running && share(&place, "out.jfr", r"Kiln\.heat") > 0.5);
}

#[test]
#[ignore = "needs py-spy and Python"]
fn pythons_threads_have_their_names() {
    let place = Place::new();
    let start = "import threading; threading.Thread(target=heat, name='stoker').start()";
    place.write("kiln.py", PYTHON.replace("fire(); sys.exit(3)", start));
    place
        .run("record --size 100x100 -o out.gif -- python3 kiln.py")
        .ok();
    let info = place.run("info --json out.trace.json").json();
    assert!(info["threads"].to_string().contains("stoker"), "{info}");
    assert!(share(&place, "out.trace.json", "^stoker;.*heat") > 0.3);
}

#[test]
#[ignore = "needs perf"]
fn only_an_idle_program_is_called_idle() {
    let place = Place::new();
    place
        .run("record -F 1 --time 300ms -- sleep 20")
        .fails(1, "it was idle");
    place.run("record -F 1 -- true").fails(1, "it ended before");
    place
        .run("record --profiler node --call-graph fp -- true")
        .fails(2, "an option of perf");
}

#[test]
#[ignore = "needs perf, py-spy and Python 3.12 or later"]
fn python_has_names_with_py_spy_or_with_perf() {
    let place = Place::new();
    place.write("kiln.py", PYTHON);
    for (profiler, file) in [("py-spy", "out.trace.json"), ("perf", "out.perf.txt.gz")] {
        record_with(&place, &["python3", profiler], "-- python3 kiln.py")
            .exits(3, "ended with exit code 3");
        assert!(share(&place, file, "fire.*;.*heat") > 0.4, "{file}");
    }
    record_with(&place, &["python3"], "-- python3 kiln.py").fails(1, "pip install py-spy");
}

#[test]
fn samply_stands_in_for_perf_and_its_file_is_kept_private() {
    use std::os::unix::fs::PermissionsExt;
    let place = Place::new();
    let profile = repository("tests/data/formats/firefox.json");
    let copy = format!(
        "[ \"$2\" = --help ] && exit; while [ \"$1\" != --output ]; do shift; done; /bin/cp '{}' \"$2\"",
        profile.display()
    );
    place.script("bin/samply", &copy);
    place.script("kiln", "");
    let mut record = place.command("record --size 100x100 -- ./kiln");
    outcome(record.env("PATH", place.path("bin")), b"").warns("recording with samply");
    let kept = place.path("kiln.profile.json.gz").metadata().unwrap();
    assert_eq!(kept.permissions().mode() & 0o777, 0o600);
    assert!(place.animation("kiln.gif").len() > 1);
}
