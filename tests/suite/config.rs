//! Config files, and the beats in them.

use flamereel::{At, Beat, Config, Format, Options, Recording, Reel, Style};

use crate::support::{Place, SERVICE, repository};

const QUICK: &str = "--style blog --size 480x270 --fps 4";
const HEAD: &str = "version = 1\ninputs = [\"s\"]\nstyle = \"blog\"\nsize = \"480x270\"\nfps = 4\n";

fn text(place: &Place, name: &str) -> String {
    String::from_utf8(place.read(name)).unwrap()
}

fn captions(place: &Place, arguments: &str) -> Vec<String> {
    let report = place.run(&format!("{arguments} --json")).json();
    let captions = report["captions"].as_array().unwrap().iter();
    captions
        .map(|caption| caption["text"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_saved_config_renders_the_same_bytes_from_any_directory() {
    for (command, outputs) in [
        (
            format!("s {QUICK} --caption 3s=hello --colors #268bd2,tan --hide ^tick"),
            ["a.gif", "a.png"],
        ),
        (
            "s --size 200x120 --windows 4 --tween 1 --title Hi".into(),
            ["a.gif", "a.svg"],
        ),
        (
            format!("compare s s {QUICK} --from 2.5 --names x,y"),
            ["a.gif", "a.png"],
        ),
    ] {
        let place = Place::new();
        place.write("post/keep", "");
        let [first, second] = outputs;
        place
            .run(&format!(
                "{command} -o {first} -o {second} --save-config post/p.toml"
            ))
            .ok();
        let expected = outputs.map(|name| place.read(name));
        outputs.iter().for_each(|name| place.write(name, "old"));
        let mut elsewhere = place.command("--config p.toml");
        crate::support::outcome(elsewhere.current_dir(place.path("post")), b"").ok();
        assert!(
            outputs.map(|name| place.read(name)) == expected,
            "{command}"
        );
    }
}

#[test]
fn beats_can_be_reworded_dropped_and_added() {
    let place = Place::new();
    let automatic = captions(&place, &format!("s {QUICK} --save-config p.toml"));
    assert!(automatic[0].contains("dedupeScan"));
    let saved = text(&place, "p.toml");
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
fn flags_override_the_file() {
    let place = Place::new();
    place.write(
        "p.toml",
        format!("{HEAD}window = \"5s\"\noutputs = [\"file.gif\"]\n"),
    );
    let report = place
        .run("--config p.toml --size 300x200 --windows 7 -o flag.gif --json")
        .json();
    assert_eq!(
        (&report["width"], &report["windows"]),
        (&300.into(), &7.into())
    );
    assert!(place.path("flag.gif").exists() && !place.path("file.gif").exists());
}

#[test]
fn a_mistake_is_an_error_that_gives_its_line() {
    let place = Place::new();
    for (more, words) in [
        (
            "max_size = \"2MB\"",
            "line 6: unknown key `max_size`; did you mean `max-size`?",
        ),
        (
            "\ncommand = [\"touch\", \"ran\"]",
            "line 7: unknown key `command`",
        ),
        ("force = true", "line 6: unknown key `force`"),
        (
            "theme = \"plaid\"",
            "line 6: `theme`: 'plaid' is not one of",
        ),
        ("windows = 0", "line 6: `windows`"),
        ("title = “curly”", "line 6: this is not valid TOML"),
        (
            "[[beat]]\nat = 1\ntxet = \"a\"",
            "line 8: unknown key `txet`",
        ),
        (
            "[[beat]]\nat = 1\ntheme = \"dark\"",
            "line 8: `theme`: options go above",
        ),
        ("[[beat]]\ntext = \"a\"", "line 6: a beat needs `at`"),
        ("[[beat]]\nat = 5\nuntil = 4", "line 6: a beat's `until`"),
        ("[beat]\nat = 5", "line 6: start each beat with [[beat]]"),
    ] {
        place.write("p.toml", format!("{HEAD}{more}\n"));
        place.run("--config p.toml").fails(2, words);
    }
    place.write("p.toml", "# new\nsparkle = 3\nversion = 2\n");
    place
        .run("--config p.toml")
        .fails(2, "line 3: version 2 is newer");
    assert_eq!(place.names("."), ["p.toml", "s"]);
}

#[test]
fn saving_over_other_content_needs_force() {
    let place = Place::new();
    let save = format!("s {QUICK} -o a.png --save-config p.toml");
    place.run(&save).ok();
    place.run(&save).ok();
    let saved = text(&place, "p.toml");
    place.write("p.toml", "my notes");
    place.write("a.png", "old");
    place.run(&save).fails(2, "--force");
    assert_eq!(
        (text(&place, "p.toml"), text(&place, "a.png")),
        ("my notes".into(), "old".into())
    );
    place.run(&format!("{save} --force")).ok();
    assert_eq!(text(&place, "p.toml"), saved);
    place
        .run("s -o a.png --save-config s --force")
        .fails(2, "is an input");
}

#[test]
fn every_long_option_is_a_key() {
    let place = Place::new();
    let help = place.run("compare --help").ok().out;
    let options = help.lines().filter_map(|line| {
        let (start, rest) = line.split_once("--")?;
        (start.len() == 6).then(|| rest.split(' ').next().unwrap())
    });
    let names: Vec<&str> = options.collect();
    assert!(names.len() > 50);
    for name in names {
        place.write("p.toml", format!("version = 1\n{name} = {{}}\n"));
        let is_unknown = place.run("--config p.toml").err.contains("unknown key");
        assert_eq!(
            is_unknown,
            ["config", "save-config", "force", "help"].contains(&name),
            "{name}"
        );
    }
}

/// The file is version 1 with every key, and must open whole in every later release.
#[test]
fn version_1_opens_whole_however_it_was_saved() {
    let stored = std::fs::read_to_string(repository("tests/data/config/version-1.toml")).unwrap();
    let utf16 = format!("\u{feff}{stored}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let place = Place::new();
    for bytes in [
        stored.clone().into_bytes(),
        format!("\u{feff}{}", stored.replace('\n', "\r\n")).into(),
        utf16,
    ] {
        place.write("p.toml", bytes);
        Config::read(place.path("p.toml"))
            .unwrap()
            .replace(place.path("q.toml"))
            .unwrap();
        let settings = |text: &str| {
            let lines = text
                .lines()
                .filter(|line| !line.is_empty() && !line.starts_with('#'));
            lines.map(str::to_owned).collect::<Vec<_>>()
        };
        assert_eq!(settings(&text(&place, "q.toml")), settings(&stored));
    }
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
fn a_saved_input_named_like_standard_input_stays_a_file() {
    let place = Place::new();
    place.write("-", "main;work 7\n");
    place
        .run("./- --size 64x64 -o a.png --save-config p.toml")
        .ok();
    assert_eq!(place.run("--config p.toml --json").json()["samples"], 7);
}
