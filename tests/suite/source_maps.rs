//! JavaScript's original names. `tests/data/bundles/make` built and recorded one program with four tools.

use std::collections::BTreeSet;
use std::io::Read;

use base64::Engine;
use serde_json::{Value, json};

use crate::samples::fixture;
use crate::support::{Outcome, Place, repository};

const TOOLS: [&str; 4] = ["esbuild", "rollup", "tsc", "webpack"];
const RECORDED_AT: &str = "file:///srv/kiln";
const HOTTEST: &str = "typeset;breakLines;Font.measure;kern";

fn profile_of(tool: &str) -> String {
    let mut text = String::new();
    let packed = fixture(&format!("bundles/{tool}/app.cpuprofile.gz"));
    flate2::read::GzDecoder::new(&packed[..])
        .read_to_string(&mut text)
        .unwrap();
    text.replace(RECORDED_AT, "https://shop.test")
}

fn map_of(tool: &str) -> String {
    String::from_utf8(fixture(&format!("bundles/{tool}/main.js.map"))).unwrap()
}

/// Each stack from `typeset` on, without places.
fn stacks(outcome: Outcome) -> BTreeSet<String> {
    let short = |stack: &String| {
        let names = stack
            .split(';')
            .map(|frame| frame.split(' ').next().unwrap());
        Vec::from_iter(names.skip_while(|&name| name != "typeset")).join(";")
    };
    outcome.stacks().keys().map(short).collect()
}

#[test]
fn every_tools_output_gets_its_functions_files_and_lines_back() {
    let place = Place::new();
    for tool in TOOLS {
        let path = repository(&format!("tests/data/bundles/{tool}/app.cpuprofile.gz"));
        let folded = crate::support::outcome(place.command("fold").arg(path), b"");
        assert_eq!(folded.err, "", "{tool}");
        // Rollup was given esbuild's modules.
        let kern = if tool == "rollup" {
            "/font.js:14 "
        } else {
            "/src/font.ts:17 "
        };
        assert!(folded.out.contains(kern), "{}", folded.out);
        let found = stacks(folded);
        for wanted in [
            HOTTEST,
            "typeset;breakLines;Font.measure;Font.widthOf",
            "typeset;step;kern",
        ] {
            assert!(found.contains(wanted), "{tool}: {found:?}");
        }
    }
}

#[test]
fn two_builds_compare_without_a_function_and_group_by_their_sources() {
    let place = Place::new();
    for tool in ["esbuild", "webpack"] {
        place.write(&format!("{tool}/p"), profile_of(tool));
        place.write(&format!("{tool}/main.js.map"), map_of(tool));
    }
    let report = place.run("compare esbuild webpack -o a.md --json").json();
    assert_eq!(report["comparison"]["functions"], json!([]));
    assert!(
        place
            .run("fold webpack --group file")
            .ok()
            .out
            .contains("main.ts;font.ts ")
    );
}

#[test]
fn maps_are_given_as_a_file_a_directory_or_an_input() {
    let place = Place::new();
    place.write("run/p", profile_of("esbuild"));
    place.write("maps/deep/main.js.map", map_of("esbuild"));
    place.write("maps/another/main.js.map", map_of("webpack"));
    place.write("renamed.json", map_of("esbuild"));
    for arguments in [
        "--source-map maps",
        "--source-map renamed.json",
        "maps/deep/main.js.map",
    ] {
        assert!(
            stacks(place.run(&format!("fold run/p {arguments}"))).contains(HOTTEST),
            "{arguments}"
        );
    }
    place
        .run("fold run/p --source-map absent")
        .fails(1, "absent");
    place
        .run("fold s --source-map maps")
        .warns("--source-map has no effect");
    place
        .run("run/p --source-map maps --size 200x120 -o a.png --save-config c.toml")
        .ok();
    assert!(
        place
            .run("--config c.toml --json")
            .ok()
            .out
            .contains("kern")
    );
}

#[test]
fn a_map_inside_a_trace_is_used() {
    let profile: Value = serde_json::from_str(&profile_of("esbuild")).unwrap();
    let map: Value = serde_json::from_str(&map_of("esbuild")).unwrap();
    let trace = json!({
        "metadata": {"sourceMaps": [{"url": "https://shop.test/esbuild/main.js", "sourceMap": map}]},
        "traceEvents": [{"name": "CpuProfile", "ph": "I", "pid": 1, "tid": 1, "args": {"data": {"cpuProfile": profile}}}],
    });
    assert!(stacks(Place::new().pipe("fold -", trace.to_string())).contains(HOTTEST));
}

#[test]
fn a_local_script_holds_or_names_its_map_unless_it_was_built_again() {
    let place = Place::new();
    let script = place.path("my app/a.js");
    let url = format!("file://{}", script.display()).replace(' ', "%20");
    let frame = json!({"functionName": "a", "url": url, "lineNumber": 0, "columnNumber": 10});
    let profile =
        json!({"nodes": [{"id": 1, "callFrame": frame}], "samples": [1], "timeDeltas": [1]});
    let map = json!({"version": 3, "sources": ["oven.ts"], "sourcesContent": ["\nfunction bake() {}"], "names": [], "mappings": "AACA,SAAS"});
    place.write("my app/maps/b.map", map.to_string());
    let inline = base64::engine::general_purpose::STANDARD.encode(map.to_string());
    let fold = |code: &str, link: &str| {
        place.write(
            "my app/a.js",
            format!("{code}\n//# sourceMappingURL={link}\n"),
        );
        place.pipe("fold -", profile.to_string())
    };
    for (link, file) in [
        ("maps/b.map", "maps/oven.ts:2"),
        (
            &format!("data:application/json;base64,{inline}"),
            "app/oven.ts:2",
        ),
    ] {
        let out = fold("function a(){}", link).ok().out;
        assert!(out.starts_with("bake ") && out.contains(file), "{out}");
    }
    assert!(
        fold("function abc(){}", "maps/b.map")
            .warns("another build")
            .out
            .starts_with("a ")
    );
}

#[test]
fn a_wrong_map_or_none_leaves_the_names_and_says_so() {
    let place = Place::new();
    place.write("p", profile_of("esbuild"));
    let bare = place.run("fold p").warns("look minified");
    assert_eq!(bare.err.lines().count(), 1);
    for (map, warning) in [
        (map_of("webpack"), "another build"),
        ("{".into(), "not valid"),
    ] {
        place.write("main.js.map", map);
        assert_eq!(place.run("fold p").warns(warning).out, bare.out);
    }
}

#[test]
fn no_mutation_of_a_map_panics() {
    let (profile, map) = (profile_of("esbuild"), map_of("esbuild"));
    for seed in 0..crate::damage::rounds() {
        let damaged = crate::damage::mutated(map.as_bytes(), &mut fastrand::Rng::with_seed(seed));
        let inputs = [("p", profile.as_bytes()), ("main.js.map", &damaged[..])];
        let read = flamereel::Recording::from_readers(inputs, &flamereel::ReadOptions::default());
        assert!(read.is_ok(), "{seed}");
    }
}

#[test]
fn a_compilers_helpers_are_never_named_but_a_programs_own_step_is() {
    let headline = |line: u32| {
        let stacks = format!(
            "fulfilled a.js:5;step a.js:{line} 600\nfulfilled a.js:5;glaze a.js:50 300\nmain a.js:60 100\n"
        );
        Place::new().pipe("info - --json", stacks).json()["finding"]["function"].to_string()
    };
    assert!(headline(7).contains("glaze") && headline(40).contains("step"));
}

#[test]
#[ignore = "needs node"]
fn record_keeps_true_names_when_the_build_is_gone() {
    let place = Place::new();
    let map = json!({"version": 3, "sources": ["oven.ts"], "sourcesContent": ["function bake() {}"], "names": [], "mappings": "AAAA,SAAS"});
    place.write(
        "a.js",
        "function a(){for(const e=Date.now()+400;Date.now()<e;);}a()",
    );
    place.write("a.js.map", map.to_string());
    place
        .run("record --size 200x120 -o kept.png -- node a.js")
        .ok();
    place.write("a.js", "another build");
    let folded = place.run("fold kept.cpuprofile").ok();
    assert!(
        folded.out.contains(";bake ") && folded.err.is_empty(),
        "{}",
        folded.err
    );
}
