//! Three versions or more in one figure.

use flamereel::{Options, Recording, Reel, Verdict, Version};
use image::RgbaImage;
use serde_json::{Value, json};

use crate::compare::figures;
use crate::support::{Place, repository};

/// `v0` to `v3`. `parse` is fixed, then nothing changes but the machine, and then `reply` gets worse.
fn place_of_versions() -> Place {
    let place = Place::new();
    let versions = [
        (8000, 1000, 1000),
        (0, 1000, 1000),
        (0, 1200, 1200),
        (0, 1200, 5800),
    ];
    for (index, (parse, load, reply)) in versions.into_iter().enumerate() {
        place.write(
            &format!("v{index}"),
            format!("main;parse {parse}\nmain;load {load}\nmain;reply {reply}\n"),
        );
    }
    place
}

fn place_of_etl() -> Place {
    let place = Place::new();
    for index in 0..4 {
        let file = repository(&format!("tests/data/series/etl-v{index}.trace.json.gz"));
        place.write(&format!("v{index}"), std::fs::read(file).unwrap());
    }
    place
}

fn column(figures: &Value, pointer: &str) -> Value {
    let versions = figures["versions"].as_array().unwrap().iter();
    versions
        .map(|version| version.pointer(pointer).cloned())
        .collect()
}

/// The lengths of the runs of this colour in the top third, one for each bar that has some.
fn bars_of(picture: &RgbaImage, color: [u8; 3]) -> Vec<usize> {
    let rows = picture.rows().take(picture.height() as usize / 3);
    let lengths = Vec::from_iter(rows.map(|row| row.filter(|pixel| pixel.0[..3] == color).count()));
    let bars = lengths
        .chunk_by(|a, b| a == b)
        .filter(|rows| rows.len() > 20 && rows[0] > 10);
    bars.map(|rows| rows[0]).collect()
}

#[test]
fn each_step_of_a_real_series_names_the_function_that_was_fixed() {
    let figures = figures(&place_of_etl(), "v0 v1 v2 v3 --names a,b,c,d");
    assert_eq!(
        column(&figures, "/functions/0/function"),
        json!([null, "check", "render", "parse_dates"])
    );
    assert_eq!(column(&figures, "/name"), json!(["a", "b", "c", "d"]));
    assert_eq!(figures["headline"], "6.25 s to 0.10 s, in three steps");
}

#[test]
fn a_version_with_a_blank_name_gets_its_usual_one() {
    let figures = figures(&place_of_versions(), "v0 v1 v2 --names a,,c");
    assert_eq!(column(&figures, "/name"), json!(["a", "step 1", "c"]));
}

#[test]
fn each_version_is_judged_against_the_one_before_and_the_whole_against_the_first() {
    let place = place_of_versions();
    let figures = figures(&place, "v0 v1 v2 v3");
    assert_eq!(
        column(&figures, "/total"),
        json!([10_000, 2000, 2400, 7000])
    );
    assert_eq!(
        column(&figures, "/verdict"),
        json!([null, "less", "unclear", "more"])
    );
    assert_eq!(
        column(&figures, "/change"),
        json!([null, -0.8, 0.2, 1.916667])
    );
    assert_eq!(figures["change"], -0.3);

    place
        .run("compare v0 v1 v2 v3 -o x.md -o x.svg --image-url https://example.org/a(1).png?raw=1")
        .ok();
    let text = place.text("x.md");
    for line in [
        "| step 1 | 2,000 | −80% | `parse`: 8,000 to 0 |",
        "| step 2 | 2,400 | +20%, unclear |  |",
        "| step 3 | 7,000 | ×2.9 | `reply`: 1,200 to 5,800 |",
        "](https://example.org/a%281%29.png?raw=1)",
    ] {
        assert!(text.contains(line), "{text}");
    }
    let picture = place.text("x.svg");
    for words in [
        "8,000 saved in parse",
        "no clear change",
        "4,600 added in reply",
        "magnified ×5",
    ] {
        assert!(picture.contains(words), "{words}");
    }
}

#[test]
fn the_staircase_has_one_scale_and_grows_version_by_version() {
    const FIRST: [u8; 3] = [0, 255, 0];
    const SECOND: [u8; 3] = [255, 0, 255];
    let place = place_of_etl();
    place
        .run("compare v0 v1 v2 v3 --colors #00ff00,#ff00ff,#0000ff -o x.png -o x.gif")
        .ok();
    let still = place.picture("x.png");
    let [check, render] = [FIRST, SECOND].map(|color| bars_of(&still, color)[0] as f64);
    assert!(
        (check / render - 3.274 / 2.424).abs() < 0.02,
        "{check} {render}"
    );
    let frames = place.animation("x.gif");
    let [first, last] = [0, frames.len() - 1].map(|index| bars_of(&frames[index].0, SECOND));
    assert_eq!((first, last), (vec![], vec![render as usize]));
}

#[test]
fn a_large_change_reads_as_a_factor() {
    let place = place_of_etl();
    assert_eq!(
        figures(&place, "v2 v1")["headline"],
        "3 times as long, mostly in render"
    );
    assert!(
        figures(&place, "v0 v3")["headline"]
            .as_str()
            .unwrap()
            .starts_with("60 times less busy time")
    );
}

#[test]
fn a_saved_series_renders_the_same_and_takes_captions_and_more_runs() {
    let place = place_of_versions();
    place
        .run("compare v0 v1 v3 --names a,b,c -o x.gif --size 480x270 --save-config x.toml")
        .ok();
    let first = place.read("x.gif");
    place.run("--config x.toml").ok();
    assert!(place.read("x.gif") == first);

    let edited = place.text("x.toml").replace(
        r#"runs = ["v1"]"#,
        "runs = [\"v1\", \"v2\"]\ncaption = \"Parse once\"",
    );
    place.write("x.toml", edited);
    let report = place.run("--config x.toml --no-captions --json").json();
    assert_eq!(column(&report["comparison"], "/runs"), json!([1, 2, 1]));
    assert_eq!(report["captions"][0]["text"], "Parse once");
    place
        .run("--config x.toml --save-config v2 --force")
        .fails(2, "is an input");
}

#[test]
fn twelve_versions_fit_every_layout_and_more_are_refused() {
    let place = place_of_versions();
    let twelve = "v0 v1 v2 v3 ".repeat(3);
    for look in ["", "--layout side", "--style fire"] {
        let rest = "--size 480x270 --fps 2 -o x.png -o x.gif -o x.html -o x-{n}.png";
        place
            .run(format!("compare {twelve}{rest} {look}").trim_end())
            .ok();
    }
    place
        .run(&format!("compare {twelve}missing"))
        .fails(2, "limit of 12");
    place
        .run("compare v0 v1 v2 --names a,b")
        .fails(2, "2 names for 3 versions");
}

#[test]
fn the_library_takes_a_series() {
    let place = place_of_versions();
    let recordings = ["v0", "v1", "v3"].map(|name| Recording::read(&[place.path(name)]).unwrap());
    let mut versions = recordings
        .each_ref()
        .map(|recording| Version::new([recording]));
    versions[1].name = Some("parse once".into());
    let comparison = Reel::compare_versions(&versions, &Options::default())
        .unwrap()
        .comparison()
        .unwrap();
    let told = comparison
        .versions
        .iter()
        .map(|version| (version.name.as_str(), version.verdict));
    assert_eq!(
        Vec::from_iter(told),
        [
            ("start", None),
            ("parse once", Some(Verdict::Less)),
            ("step 2", Some(Verdict::More))
        ]
    );
}

#[test]
fn a_fall_among_few_samples_is_not_called_no_change() {
    let place = Place::new();
    for (name, samples) in [("a", 9), ("b", 6), ("c", 6)] {
        place.write(name, format!("main;parse {samples}\nmain;print 1\n"));
    }
    place.run("compare a b c -o x.md").ok();
    let table = place.text("x.md");
    assert!(table.contains("| −30%, within noise |"), "{table}");
    assert!(table.contains("| +0%, no change |"), "{table}");
}
