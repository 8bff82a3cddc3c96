//! Recordings that are too large to hold whole: long JSON, and call trees with very many nodes.

use std::time::Duration;

use flamereel::{Options, Recording, Reel, Style};
use serde_json::{Value, json};

use crate::support::{Place, stacks};

/// Some megabytes of JSON.
const SAMPLES: usize = 400_000;

/// `main` calls `early` and then `late`. The other nodes only take room, with text that looks like JSON.
fn nodes() -> Vec<Value> {
    let node = |id: usize, parent: usize, name: &str| json!({"id": id, "parent": parent, "callFrame": {"functionName": name}});
    let mut nodes = vec![node(3, 2, "early")];
    nodes.extend((10..20_000).map(|id| node(id, 2, "idle \\\"}],[{ é")));
    nodes.extend([node(4, 2, "late"), node(2, 1, "main")]);
    nodes.push(json!({"id": 1, "callFrame": {"functionName": "(root)"}}));
    nodes
}

fn leaves() -> Vec<usize> {
    let leaf = |index: usize| if index < SAMPLES / 4 { 3 } else { 4 };
    (0..SAMPLES).map(leaf).collect()
}

fn trace_events() -> Vec<Value> {
    let event = |name: &str, time: usize, data: Value| json!({"name": name, "ph": "P", "pid": 1, "id": 1, "ts": time, "args": {"data": data}});
    let mut events = vec![event("Profile", 0, json!({"startTime": 0}))];
    for some in nodes().chunks(100) {
        let data = json!({"cpuProfile": {"nodes": some}});
        events.push(event("ProfileChunk", 0, data));
    }
    for (some, time) in leaves().chunks(100).zip(1..) {
        let data = json!({"cpuProfile": {"samples": some}, "timeDeltas": vec![100; 100]});
        events.push(event("ProfileChunk", time, data));
    }
    events
}

#[test]
fn long_json_gives_the_same_samples_in_any_order() {
    let (nodes, leaves, deltas) = (nodes(), leaves(), vec![100; SAMPLES]);
    let usual = json!({"nodes": nodes, "startTime": 5, "samples": leaves, "timeDeltas": deltas});
    let backwards = json!({"timeDeltas": deltas, "samples": leaves, "nodes": nodes});
    let wrapped = json!({"profile": usual});
    let events = trace_events();
    let reversed: Vec<&Value> = events.iter().rev().collect();
    let late_key = json!({"metadata": {"maps": leaves}, "more": leaves, "traceEvents": events});
    let place = Place::new();
    for document in [usual, backwards, wrapped, late_key, json!(reversed)] {
        place.write("a", format!("$ cat profile\n{document}\n$ "));
        let all = place.run("fold a").ok();
        assert_eq!(all.err, "");
        let expected = stacks("main;early 100000\nmain;late 300000");
        assert_eq!(all.stacks(), expected);
        let first = place.run("fold a --to 9").stacks();
        assert!(first.keys().eq(["main;early"]), "{first:?}");
    }
}

#[test]
fn long_json_that_is_cut_off_keeps_its_whole_samples() {
    let text = json!({"traceEvents": trace_events()}).to_string();
    let place = Place::new();
    for length in [3 << 20, (3 << 20) + 1, text.len() - 700] {
        let cut = &text.as_bytes()[..length];
        let whole_chunks = String::from_utf8_lossy(cut).matches("100]}}}").count();
        place.write("a", cut);
        let found = place.run("fold a").warns("is cut off").stacks();
        assert_eq!(found.values().sum::<f64>(), 100.0 * whole_chunks as f64);
    }
}

#[test]
fn a_late_fault_in_long_json_is_an_error() {
    let profile = json!({"nodes": nodes(), "samples": leaves(), "timeDeltas": "soon"});
    let place = Place::new();
    place.write("a", profile.to_string());
    place.run("fold a").fails(1, "expected a sequence)");
}

/// 400,000 nodes. A quarter of the samples end in `alloc`, each by a way of its own. The last
/// tenth of the time has just one sample, in `tidy`.
fn sprawling() -> Recording {
    let mut recording = Recording::new();
    let mut random = fastrand::Rng::with_seed(1);
    for index in 0..60_000 {
        let branch = if index % 3 == 0 { "parse" } else { "check" };
        let mut stack = vec!["main".to_owned(), branch.to_owned()];
        stack.extend((0..8).map(|row| format!("step{row}_{}", random.u8(..20))));
        stack.extend((index % 4 == 0).then(|| "alloc".to_owned()));
        let time = Duration::from_micros(150 * index);
        recording.add_sample(time, &stack, 1.0).unwrap();
    }
    let stack = ["main", "a", "b", "tidy"];
    recording
        .add_sample(Duration::from_secs(10), &stack, 1.0)
        .unwrap();
    recording
}

fn svg_of(recording: &Recording, change: impl FnOnce(&mut Options)) -> String {
    let mut options = Options::default();
    options.picture.style = Some(Style::Blog);
    options.picture.raw = true;
    options.view.no_captions = true;
    options.motion.tween = Some(0);
    options.windows.count = Some(20);
    options.windows.scale = Some(flamereel::Scale::Share);
    change(&mut options);
    let mut svg = Vec::new();
    let reel = Reel::new(recording, &options).unwrap();
    reel.write_to(flamereel::Format::Svg, &mut svg).unwrap();
    String::from_utf8(svg).unwrap()
}

#[test]
fn a_huge_tree_keeps_all_that_can_be_seen() {
    let recording = sprawling();
    let plain = svg_of(&recording, |_| {});
    assert!(plain.contains(">parse") && plain.contains(">tidy"));
    let searched = svg_of(&recording, |options| {
        options.view.search = Some("alloc".into());
    });
    assert!(searched.contains("alloc: 25%"));
    let reversed = svg_of(&recording, |options| options.view.reverse = true);
    assert!(reversed.contains(">alloc") && reversed.contains(">tidy"));
}

#[test]
fn a_reversed_graph_passes_any_recursion_and_stops_far_from_the_leaf() {
    let has_caller = |between: &[&str]| {
        let mut recording = Recording::new();
        let stack = [&["caller"], between, &["leaf"]].concat();
        recording.add_sample(Duration::ZERO, &stack, 1.0).unwrap();
        let mut options = Options::default();
        options.picture.style = Some(Style::Blog);
        options.view.reverse = true;
        options.view.search = Some("^caller$".into());
        let reel = Reel::new(&recording, &options).unwrap();
        let boxes = reel
            .freeze_frame(flamereel::Format::Png, 0.0)
            .unwrap()
            .boxes;
        assert!(boxes.iter().any(|found| found.function == "leaf"));
        boxes.iter().any(|found| found.function == "caller")
    };
    assert!(has_caller(&["walk"; 4000]));
    assert!(!has_caller(&["even", "odd"].repeat(2000)));
}
