//! `flamereel record` breaks no program, loses none of it, and keeps no secret.
#![cfg(target_os = "linux")]

use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::Duration;

use crate::record::share;
use crate::support::{Place, corpus, outcome};

const RECORD: &str = "record --size 200x120 -o out.png";
const NOBODY: u32 = 65534;

fn place_with(name: &str) -> Place {
    let place = Place::new();
    place.write(
        name,
        std::fs::read(corpus().join("../faults/record").join(name)).unwrap(),
    );
    place
}

/// The seconds in the stacks that have this name.
fn seconds(place: &Place, file: &str, name: &str) -> f64 {
    let stacks = place.run(&format!("fold {file} --weight period")).stacks();
    stacks
        .iter()
        .filter(|(stack, _)| stack.contains(name))
        .map(|(_, micros)| micros / 1e6)
        .sum()
}

fn unpacked(bytes: Vec<u8>) -> String {
    let mut plain = Vec::new();
    let is_packed = flate2::read::MultiGzDecoder::new(&bytes[..])
        .read_to_end(&mut plain)
        .is_ok();
    String::from_utf8_lossy(if is_packed { &plain } else { &bytes }).into_owned()
}

#[test]
#[ignore = "needs perf, a C compiler, node, a JDK, py-spy and the faults beside the corpus"]
fn no_kept_file_or_output_has_a_secret_or_a_path_of_ours() {
    let spin = "for(e=Date.now()+300;Date.now()<e;);require('child_process').execSync('true')";
    for (source, build, command) in [
        (
            "app.c",
            Some(("cc", "-O1 -g app.c -o app")),
            "./app".to_owned(),
        ),
        (
            "Spin.java",
            Some(("javac", "Spin.java")),
            "java -Dkey=hush-property Spin 700".into(),
        ),
        ("spin.py", None, "python3 spin.py hush-script.py".into()),
        ("worker-env.mjs", None, "node worker-env.mjs".into()),
        ("worker-env.mjs", None, format!("node -e {spin}")),
    ] {
        let place = place_with(source);
        build.map(|(tool, arguments)| place.tool(tool, arguments));
        let mut record = place.command(&format!(
            "{RECORD} -o out.svg -o out.html --json --fps 2 -- {command} hush-argument"
        ));
        let report = outcome(record.env("KEY", "hush-variable"), b"").out;
        let kept: Vec<String> = place
            .names("")
            .into_iter()
            .filter(|name| name.starts_with("out."))
            .collect();
        assert_eq!(kept.len(), 4, "{command}: {kept:?}");
        for text in kept
            .iter()
            .map(|name| unpacked(place.read(name)))
            .chain([report])
        {
            assert!(
                ["hush-", ".flamereel-", "flamereel-preload"]
                    .iter()
                    .all(|secret| !text.contains(secret)),
                "{command}"
            );
        }
    }
}

#[test]
#[ignore = "needs perf and a C compiler"]
fn a_native_recording_needs_no_binary_and_has_all_that_perfs_own_file_has() {
    let place = Place::new();
    place.write("a.c", "volatile double x;\nstatic inline void heat(void) { for (int i = 0; i < 100000000; i++) x += i; }\nint main(void) { heat(); }\n");
    place.tool("cc", "-O2 -g a.c -o a");
    place
        .run(&format!("{RECORD} --style blog --keep-raw -- ./a"))
        .warns("may hold secrets");
    let folds = |file: &str| {
        ["", "--lines", "--no-inline", "--weight period"]
            .map(|option| place.run(&format!("fold {file} {option}")).stacks())
    };
    let of_raw = folds("out.perf.data");
    std::fs::remove_file(place.path("a")).unwrap();
    let of_kept = folds("out.perf.txt.gz");
    let own = |stacks: &std::collections::BTreeMap<String, f64>| {
        let from_main = stacks
            .iter()
            .filter_map(|(stack, count)| Some((stack.split_once(";main")?.1.to_owned(), *count)));
        from_main
            .filter(|(callees, _)| callees.matches(';').count() < 2)
            .collect::<Vec<_>>()
    };
    assert_eq!(of_kept.each_ref().map(own), of_raw.each_ref().map(own));
    assert!(
        of_kept[1]
            .keys()
            .any(|stack| stack.ends_with("heat (a.c:2)"))
    );
    assert!(of_kept[2].keys().all(|stack| !stack.contains("heat")));
    place
        .run("out.perf.txt.gz --style blog --size 200x120 -o again.png")
        .ok();
    assert!(place.read("again.png") == place.read("out.png"));
}

#[test]
#[ignore = "needs node, npm and the faults beside the corpus"]
fn nodes_test_runner_and_a_workers_own_environment_are_recorded() {
    for command in ["node --test a.test.mjs", "npm test"] {
        let place = place_with("a.test.mjs");
        place.write("package.json", r#"{"scripts": {"test": "node --test"}}"#);
        let recorded = place.run(&format!("{RECORD} -- {command}")).ok();
        assert!(recorded.out.contains("pass 1"), "{}", recorded.out);
        let kept = place
            .names("")
            .into_iter()
            .find(|name| name.starts_with("out.") && name != "out.png")
            .unwrap();
        assert!(seconds(&place, &kept, "grind") > 0.4, "{command}");
    }
    let place = place_with("worker-env.mjs");
    place.run(&format!("{RECORD} -- node worker-env.mjs")).ok();
    assert!((0.8..1.3).contains(&seconds(&place, "out.trace.json", "inWorker")));
}

#[test]
#[ignore = "needs node, npm and perf"]
fn node_runs_under_its_permission_model() {
    let place = Place::new();
    let flag = if place.tool("node", "--help").contains(" --permission ") {
        "--permission"
    } else {
        "--experimental-permission"
    };
    let command = format!(
        "node {flag} --allow-fs-read={} a.js",
        place.path("a.js").display()
    );
    place.write(
        "a.js",
        "for (const end = Date.now() + 300; Date.now() < end;); console.log('baked')",
    );
    place.write(
        "package.json",
        format!(r#"{{"scripts": {{"start": "{command}"}}}}"#),
    );
    for (command, said) in [
        (&*command, "with perf"),
        ("npm start", "could not be recorded"),
    ] {
        assert!(
            place
                .run(&format!("{RECORD} -- {command}"))
                .warns(said)
                .out
                .contains("baked")
        );
    }
}

#[test]
#[ignore = "needs py-spy and the faults beside the corpus"]
fn a_python_thread_in_one_long_call_has_its_seconds() {
    let place = place_with("worker.py");
    let recorded = place.run(&format!("{RECORD} -- python3 worker.py")).ok();
    let printed: f64 = recorded.out.split(' ').nth(3).unwrap().parse().unwrap();
    let found = seconds(&place, "out.trace.json", "hash_passwords");
    assert!(
        (found - printed).abs() < 0.2 + 0.1 * printed,
        "{found} for {printed}"
    );
}

#[test]
#[ignore = "needs py-spy"]
fn a_python_scripts_start_is_recorded_and_its_samples_are_counted() {
    let place = Place::new();
    place.write("lib/sitecustomize.py", "print('customised')");
    place.write("a.py", "import os, time\ndef first(): time.sleep(0.15)\ndef rest(): time.sleep(0.85)\nfirst()\nrest()\nprint(os.environ['PYTHONPATH'])");
    let recorded = outcome(
        place
            .command(&format!("{RECORD} --json -- python3 a.py"))
            .env("PYTHONPATH", "lib"),
        b"",
    );
    assert!(
        recorded.err.contains("customised\nlib\n") && recorded.err.contains("too few"),
        "{}",
        recorded.err
    );
    assert!((90.0..150.0).contains(&recorded.json()["samples"].as_f64().unwrap()));
    assert!(seconds(&place, "out.trace.json", "first") > 0.1);
}

#[test]
#[ignore = "needs a JDK and the faults beside the corpus"]
fn a_wrapper_gets_its_runtimes_profiler_and_several_jvms_make_one_valid_file() {
    let place = place_with("Spin.java");
    place.write(
        "Other.java",
        place
            .text("Spin.java")
            .replace("Spin", "Other")
            .replace("grind", "polish"),
    );
    place.tool("javac", "Spin.java Other.java");
    place.script(
        "tool",
        "run_java() { java \"$@\"; }\nrun_java Spin\nrun_java Other",
    );
    place
        .run(&format!("{RECORD} -- ./tool"))
        .warns("Flight Recorder");
    let printed = place.tool("jfr", "print --events jdk.ExecutionSample out.jfr");
    let stacks = place.run("fold out.jfr").stacks();
    for name in ["Spin.grind", "Other.polish"] {
        let ours: f64 = stacks
            .iter()
            .filter(|(stack, _)| stack.contains(name))
            .map(|(_, count)| count)
            .sum();
        assert!(
            ours > 20.0 && printed.matches(name).count() as f64 == ours,
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs a JDK"]
fn a_jvm_starts_one_recording() {
    let place = Place::new();
    let source = r#"class Count { public static void main(String[] a) {
        for (long end = System.nanoTime() + 500_000_000; System.nanoTime() < end;) "a,b".split(",");
        System.out.println(jdk.jfr.FlightRecorder.getFlightRecorder().getRecordings().size());
    } }"#;
    place.write("Count.java", source);
    place.tool("javac", "Count.java");
    let recorded = place.run(&format!("{RECORD} -- java Count")).ok();
    assert_eq!(recorded.out.lines().next(), Some("1"));
}

#[test]
#[ignore = "needs root, a JDK, py-spy and the faults beside the corpus"]
fn root_records_another_users_programs() {
    let place = place_with("Spin.java");
    assert_eq!(
        place.path("").metadata().unwrap().uid(),
        0,
        "this test needs root"
    );
    std::fs::set_permissions(
        place.path(""),
        std::os::unix::fs::PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    place.tool("javac", "Spin.java");
    let mut java = place
        .program("java", "Spin 60000")
        .uid(NOBODY)
        .gid(NOBODY)
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    std::thread::sleep(Duration::from_secs(2));
    let recorded = place.run(&format!("{RECORD} --time 1.5s -p {}", java.id()));
    java.kill().unwrap();
    java.wait().unwrap();
    recorded.ok();
    assert!(share(&place, "out.jfr", r"Spin\.grind") > 0.8);

    place.write(
        "spin.py",
        std::fs::read(corpus().join("../faults/record/spin.py")).unwrap(),
    );
    let mut record = place.command(&format!("{RECORD} -- /usr/bin/python3 spin.py"));
    outcome(record.env("SUDO_UID", NOBODY.to_string()), b"").fails(3, "ended with exit code 3");
    assert!(seconds(&place, "out.trace.json", "grind") > 1.3);
}
