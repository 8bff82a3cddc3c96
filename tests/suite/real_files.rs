//! Files that real profilers wrote. The expected numbers come from other tools: see the README beside the files.

use std::collections::BTreeMap;
use std::fs;

use serde_json::json;

use crate::support::{Place, repository, stacks};

/// A place that holds the recording as `real`.
fn place_with(name: &str) -> Place {
    let place = Place::new();
    let path = repository("tests/data/real").join(name);
    place.write("real", fs::read(path).unwrap());
    place
}

#[test]
fn a_jdk_recording_has_the_stacks_that_jfr_print_shows() {
    let place = place_with("kiln.jfr.gz");
    let info = place.run("info real --json").json();
    assert_eq!(info["format"], "jfr");
    assert_eq!(info["events"], json!([{"name": "cpu", "samples": 54}]));
    assert_eq!(info["threads"], json!([{"name": "main", "samples": 54}]));
    assert_eq!(info["warnings"], json!([]));

    let expected = "Kiln.main;Kiln.bake;Kiln.fire 43\n\
                    Kiln.main;Kiln.glaze 11";
    assert_eq!(place.run("fold real").stacks(), stacks(expected));
}

#[test]
fn a_node_profile_has_the_stacks_that_its_json_lists() {
    let place = place_with("kiln.cpuprofile");
    let info = place.run("info real --json").json();
    assert_eq!(info["format"], "cpuprofile");
    assert_eq!(info["samples"], 295);
    assert_eq!(info["warnings"], json!([]));

    let script = "(anonymous) file:///srv/kiln/kiln.js:1;";
    let mut below_script = BTreeMap::new();
    for (stack, count) in place.run("fold real").stacks() {
        if let Some((_loader, callees)) = stack.split_once(script) {
            below_script.insert(callees.to_owned(), count);
        }
    }
    let expected = "bake file:///srv/kiln/kiln.js:4 1\n\
                    bake file:///srv/kiln/kiln.js:4;fire file:///srv/kiln/kiln.js:2 252\n\
                    glaze file:///srv/kiln/kiln.js:3 37";
    assert_eq!(below_script, stacks(expected));
}

#[test]
fn perf_data_from_elsewhere_has_the_libraries_that_perf_script_shows() {
    let place = place_with("kiln.perf.data");
    let info = place.run("info real --json").json();
    assert_eq!(info["format"], "perf-data");
    assert_eq!(info["event"], "cpu-clock:u");
    assert_eq!(info["threads"], json!([{"name": "kiln", "samples": 98}]));
    // `perf script` shows times from 1699.233307 to 1699.735110.
    let duration = info["duration_s"].as_f64().unwrap();
    assert!((duration - 0.501803).abs() < 2e-6, "{duration}");

    let folded = place
        .run("fold real")
        .warns("/srv/kiln/kiln (recorded on another machine)");
    let expected = "kiln;[libc.so.6];[kiln];[kiln];[kiln] 65\n\
                    kiln;[libc.so.6];[kiln];[kiln] 33";
    assert_eq!(folded.stacks(), stacks(expected));
}
