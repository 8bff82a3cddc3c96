//! Beats: the captions, pauses and zooms that a config file or the library can edit.

use flamereel::{At, Beat, Format, Options, Recording, Reel, Style};

use crate::config::{HEAD, QUICK};
use crate::support::{Place, SERVICE, corpus};

fn captions(place: &Place, arguments: &str) -> Vec<String> {
    let report = place.run(&format!("{arguments} --json")).json();
    let captions = report["captions"].as_array().unwrap().iter();
    captions
        .map(|caption| caption["text"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn beats_can_be_reworded_dropped_and_added() {
    let place = Place::new();
    let automatic = captions(&place, &format!("s {QUICK} --save-config p.toml"));
    assert!(automatic[0].contains("dedupeScan"));
    let saved = place.text("p.toml");
    place.write(
        "p.toml",
        saved.replace("From ", "Since ") + "[[beat]]\nat = 1\ntext = \"Boot\"\n",
    );
    let edited = captions(&place, "--config p.toml");
    assert_eq!(
        edited[..2],
        ["Boot".to_owned(), automatic[0].replace("From ", "Since ")]
    );
    place.write("p.toml", saved.split("[[beat]]").next().unwrap());
    assert_eq!(captions(&place, "--config p.toml"), [""; 0]);
}

#[test]
fn a_beat_pauses_for_its_time_and_zooms_to_the_full_width() {
    let place = Place::new();
    let beat = "accent = \"#00ff00\"\n[[beat]]\nat = \"9s\"\nuntil = \"13s\"\nhighlight = \"dedupeScan\"\n";
    let mut lengths = Vec::new();
    for (more, least_width) in [
        ("pause = \"1s\"", 50..250),
        ("pause = \"6s\"", 50..250),
        ("zoom = true", 440..480),
    ] {
        place.write("p.toml", format!("{HEAD}{beat}{more}"));
        lengths.push(
            place.run("--config p.toml --json").json()["duration_s"]
                .as_f64()
                .unwrap(),
        );
        let green_in = |row: image::buffer::Pixels<'_, image::Rgba<u8>>| {
            row.filter(|pixel| pixel.0 == [0, 255, 0, 255]).count()
        };
        let frames = place.animation("s.gif");
        let above_timeline = frames.iter().flat_map(|(frame, _)| frame.rows().take(170));
        let widest = above_timeline.map(green_in).max().unwrap();
        assert!(least_width.contains(&widest), "{more}: {widest}");
    }
    assert!((lengths[1] - lengths[0] - 5.0).abs() < 0.5, "{lengths:?}");
    place
        .run("--config p.toml --tween 1")
        .warns("`pause` and `zoom` have no effect");
    place.write(
        "p.toml",
        format!("{HEAD}[[beat]]\nat = 1\nhighlight = \"dedupeScan\""),
    );
    place
        .run("--config p.toml")
        .warns("does no work at that time");
}

#[test]
fn the_library_edits_beats() {
    let recording = Recording::read(&[SERVICE]).unwrap();
    let mut options = Options::default();
    options.picture.style = Some(Style::Blog);
    let mut beats = Reel::new(&recording, &options).unwrap().beats().to_vec();
    beats[0].text = "The scan starts".into();
    beats.push(Beat::new(At::End, "That was all"));
    options.view.beats = beats;
    let report = Reel::new(&recording, &options)
        .unwrap()
        .write_to(Format::Png, Vec::new())
        .unwrap();
    assert!(report.captions[0].text.starts_with("The scan starts"));
    assert_eq!(report.captions[0].function.as_deref(), Some("dedupeScan"));
    assert_eq!(report.captions.last().unwrap().text, "That was all");
}

#[test]
fn a_pause_that_cannot_be_made_gives_the_reason_that_applies() {
    let place = Place::new();
    place.write(
        "p.toml",
        format!("{HEAD}[[beat]]\nat = 5\ntext = 'Here'\npause = '9s'\n"),
    );
    for (flags, reason) in [
        ("--size 320x180", "too small for captions"),
        ("--style fire", "on a fire"),
        ("--loop palindrome", "on a palindrome"),
    ] {
        place.run(&format!("--config p.toml {flags}")).warns(reason);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_saved_beats_of_real_programs_change_nothing() {
    let place = Place::new();
    for name in [
        "django-report.trace.json",
        "sqlite.perf.txt",
        "eslint-1.cpuprofile",
        "sphinx.trace.json",
    ] {
        place.write(
            "r",
            std::fs::read(corpus().join(format!("../real/{name}.gz"))).unwrap(),
        );
        for style in ["fire", "blog"] {
            place
                .run(&format!(
                    "r --style {style} --size 400x240 --save-config c.toml --force -o a.svg"
                ))
                .ok();
            place.run("--config c.toml -o b.svg").ok();
            assert!(
                place.read("a.svg") == place.read("b.svg"),
                "{name}, {style}"
            );
        }
    }
}

#[test]
fn a_saved_beat_does_not_bring_back_a_hidden_or_replaced_name() {
    let place = Place::new();
    place.run(&format!("s {QUICK} --save-config p.toml")).ok();
    let saved =
        place.text("p.toml") + "[[beat]]\nat = 1\ntext = \"Before dedupeScan, all is well\"\n";
    place.write("p.toml", saved);
    for (edit, first) in [
        ("--hide dedupeScan", "Before …, all is well"),
        ("--rename dedupeScan=sift", "Before sift, all is well"),
        (
            "--rename dedupeScan=sift --hide sift",
            "Before …, all is well",
        ),
    ] {
        assert_eq!(
            captions(&place, &format!("--config p.toml {edit}"))[0],
            first
        );
        let run = place.run(&format!("--config p.toml {edit} -o a.svg -o a.html --json"));
        for output in [
            run.ok().out.clone(),
            place.text("a.svg"),
            place.text("a.html"),
        ] {
            assert!(!output.contains("dedupeScan"), "{edit}");
        }
    }
}

#[test]
fn kept_captions_stay_automatic_beside_an_edited_one() {
    let place = Place::new();
    let with = |beats: &str, flags: &str| {
        place.write("p.toml", format!("{HEAD}keep-captions = true\n{beats}"));
        captions(&place, &format!("--config p.toml {flags}"))
    };
    let boot = "[[beat]]\nat = 1\ntext = \"Boot\"\n";
    for flags in ["", "--to 7", "--rename dedupeScan=sift"] {
        let mut edited = with(boot, flags);
        edited.retain(|text| text != "Boot");
        assert_eq!(edited, with("", flags), "{flags}");
    }
    let of_incident = "[[beat]]\nat = 9\nuntil = 13\nhighlight = \"dedupeScan\"\n";
    let automatic = with("", "");
    assert_eq!(
        with(&format!("{of_incident}text = \"{{auto}}\""), "").len(),
        automatic.len()
    );
    assert_eq!(
        with(&format!("{of_incident}text = \"Here\""), "")[1..],
        automatic[1..]
    );
    assert_eq!(with(of_incident, ""), automatic[1..]);
}
