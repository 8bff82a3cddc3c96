//! What an HTML page holds, seen without a browser.

use std::io::Read;

use base64::Engine;
use serde_json::Value;

use crate::samples::fixture;
use crate::support::Place;

/// The page's markup, and the data in it.
pub fn page(place: &Place, arguments: &str) -> (String, Value) {
    place.run(&format!("{arguments} -o a.html")).ok();
    let html = place.text("a.html");
    let packed = html
        .split(r#"octet-stream">"#)
        .nth(1)
        .unwrap()
        .split('<')
        .next()
        .unwrap();
    let deflated = base64::engine::general_purpose::STANDARD
        .decode(packed)
        .unwrap();
    let mut json = String::new();
    flate2::read::ZlibDecoder::new(&deflated[..])
        .read_to_string(&mut json)
        .unwrap();
    (html, serde_json::from_str(&json).unwrap())
}

fn total(side: &Value, pointer: &str) -> f64 {
    let sum = |bin: &Value| match bin.pointer(pointer).unwrap() {
        Value::Array(numbers) => numbers.iter().map(|number| number.as_f64().unwrap()).sum(),
        number => number.as_f64().unwrap(),
    };
    side["bins"].as_array().unwrap().iter().map(sum).sum()
}

#[test]
fn a_size_limit_costs_detail_and_no_sample() {
    let place = Place::new();
    let (whole, data) = page(&place, "s");
    let limit = whole.len() * 9 / 10;
    let (fitted, less) = page(&place, &format!("s --max-size {limit}"));
    let calls = |data: &Value| data["calls"]["depth"].as_array().unwrap().len();
    assert!(fitted.len() <= limit && calls(&less) < calls(&data));
    let samples = total(&data["sides"][0], "/samples");
    assert_eq!(samples, 937.0);
    assert_eq!(less["moments"], data["moments"]);
    assert_eq!(total(&less["sides"][0], "/own/weight"), samples);
    place
        .run("s -o a.html --max-size 1kB")
        .fails(1, "--max-size");
}

#[test]
fn folders_and_hidden_names_are_nowhere_in_it() {
    let place = Place::new();
    place.write("p", "main (/home/someone/kiln.py:1);secret (/home/someone/kiln.py:5);fire (/home/someone/kiln.py:9) 5\nmain (/home/someone/kiln.py:1) 5");
    let all = |arguments: &str| {
        let (html, data) = page(&place, arguments);
        format!("{html}{data}")
    };
    let tidy = all("p --hide secret");
    assert!(tidy.contains("kiln.py") && !tidy.contains("someone") && !tidy.contains("secret"));
    assert!(all("p --raw").contains("/home/someone/kiln.py"));
}

#[test]
fn both_sides_of_a_comparison_are_on_one_scale() {
    let place = Place::new();
    place.write("before", fixture("regressions/feed-before.cpuprofile.gz"));
    place.write("after", fixture("regressions/feed-after.cpuprofile.gz"));
    let (_, data) = page(&place, "compare before after --layout side");
    let [before, after] = [0, 1].map(|side| total(&data["sides"][side], "/width"));
    assert!((after / before - 0.62).abs() < 0.03, "{before} {after}");
    place.write("before", "main;fire 8\nmain;cool 2");
    place.write("after", "main;fire 3\nmain;cool 2");
    let (_, data) = page(&place, "compare before after");
    let [before, after] = [0, 1].map(|side| total(&data["sides"][side], "/width"));
    assert_eq!(after / before, 0.5);
}

#[test]
fn it_tells_the_story_whatever_the_other_outputs_style() {
    let place = Place::new();
    let (beside_a_fire, _) = page(&place, "s --style classic --background fireplace");
    assert!(beside_a_fire == page(&place, "s --style blog").0);
    assert!(beside_a_fire.contains("color-scheme:light dark;"));
    assert!(
        page(&place, "s --theme light")
            .0
            .contains("color-scheme:light;")
    );
    place
        .run("s --flamechart -o a.html")
        .fails(2, "a page cannot show");
}
