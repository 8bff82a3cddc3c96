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
fn share(place: &Place, recording: &str, pattern: &str) -> f64 {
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
    let changes = report["captions"][0].to_string();
    assert!(
        changes.contains("apply_coupon") || changes.contains("SeenSet::contains"),
        "{report}"
    );
}

#[test]
#[ignore = "needs perf and node"]
fn node_has_names_with_perf_and_without() {
    let place = Place::new();
    place.script("kiln", "");
    place.write("kiln", NODE);
    for (programs, command, file) in [
        (&["node", "perf"][..], "-- ./kiln", "out.perf.data"),
        (&["node"], "-- node kiln", "out.cpuprofile"),
    ] {
        record_with(&place, programs, command).warns("failed with exit code 3");
        assert!(share(&place, file, "fire.*;.*heat") > 0.4, "{file}");
    }
    assert!(!place.names("").iter().any(|name| name.ends_with(".log")));
}

#[test]
#[ignore = "needs node"]
fn nodes_own_profiler_stops_on_time() {
    let place = Place::new();
    place.write(
        "k.js",
        "setInterval(function tick() { for (const end = Date.now() + 20; Date.now() < end;); }, 1)",
    );
    record_with(&place, &["node"], "--time 2s -- node k.js").ok();
    assert!(share(&place, "out.cpuprofile", "tick") > 0.4);
}

#[test]
#[ignore = "needs perf and a JDK"]
fn java_has_names_with_perf_and_without() {
    let place = Place::new();
    place.write("Kiln.java", JAVA);
    place.tool("javac", "Kiln.java");
    for (programs, file) in [
        (&["java", "perf"][..], "out.perf.data"),
        (&["java"], "out.jfr"),
    ] {
        record_with(&place, programs, "-- java Kiln").warns("failed with exit code 3");
        assert!(share(&place, file, r"Kiln\.(heat|main)") > 0.4, "{file}");
    }
}

#[test]
#[ignore = "needs perf, py-spy and Python 3.12 or later"]
fn python_has_names_with_py_spy_or_with_perf() {
    let place = Place::new();
    place.write("kiln.py", PYTHON);
    for (profiler, file) in [("py-spy", "out.trace.json"), ("perf", "out.perf.data")] {
        record_with(&place, &["python3", profiler], "-- python3 kiln.py")
            .warns("failed with exit code 3");
        assert!(share(&place, file, "fire.*;.*heat") > 0.4, "{file}");
    }
    record_with(&place, &["python3"], "-- python3 kiln.py").fails(1, "pip install py-spy");
}

#[test]
#[ignore = "needs perf and a C compiler"]
fn a_crash_is_reported_and_still_rendered() {
    let place = Place::new();
    place.write("k.c", "int main(void) { for (volatile long i = 0; i < 200000000; i++); return *(volatile int *)0; }");
    place.tool("cc", "k.c -o k");
    record_with(&place, &["perf"], "-- ./k").warns("was ended by SIGSEGV");
    assert!(place.animation("out.gif").len() > 1);
}

#[test]
fn samply_stands_in_for_perf_and_its_file_is_kept_private() {
    use std::os::unix::fs::PermissionsExt;
    let place = Place::new();
    let profile = repository("tests/data/formats/firefox.json");
    let copy = format!(
        "while [ \"$1\" != --output ]; do shift; done; /bin/cp '{}' \"$2\"",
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
