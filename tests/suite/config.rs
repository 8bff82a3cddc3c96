//! Config files.

use flamereel::{Config, Options, Recording};

use crate::support::{Place, repository};

pub const QUICK: &str = "--style blog --size 480x270 --fps 4";
pub const HEAD: &str =
    "version = 1\ninputs = [\"s\"]\nstyle = \"blog\"\nsize = \"480x270\"\nfps = 4\n";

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
        (
            "title = “curly”",
            "line 6: this is not valid TOML (it has curly quotes",
        ),
        (
            r#"outputs = ["out\new.png"]"#,
            r"backslash starts an escape; use single quotes: 'out\new.png'",
        ),
        (
            r#"font = "C:\Users\me\a.ttf""#,
            r"use single quotes: 'C:\Users\me\a.ttf'",
        ),
        (
            r#"background = "a\tb.png""#,
            "line 6: `background`: this path has a control character",
        ),
        (
            "[[beat]]\nat = 1\ntxet = \"a\"",
            "line 8: unknown key `txet`",
        ),
        (
            "[[beat]]\nat = 1\ntheme = \"dark\"",
            "line 8: `theme`: options go above",
        ),
        ("[[beat]]\nunder = \"a\"", "line 6: a beat's `under`"),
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
    let saved = place.text("p.toml");
    place.write("p.toml", "my notes");
    place.write("a.png", "old");
    place.run(&save).fails(2, "--force");
    assert_eq!(
        (place.text("p.toml"), place.text("a.png")),
        ("my notes".into(), "old".into())
    );
    place.run(&format!("{save} --force")).ok();
    assert_eq!(place.text("p.toml"), saved);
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
    let of_recording = [
        "command",
        "runs",
        "profiler",
        "frequency",
        "call-graph",
        "keep-raw",
    ];
    for name in names {
        place.write("p.toml", format!("version = 1\n{name} = {{}}\n"));
        let is_unknown = place.run("--config p.toml").err.contains("unknown key");
        assert_eq!(
            is_unknown,
            ["config", "save-config", "force", "help"].contains(&name)
                || of_recording.contains(&name),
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
        assert_eq!(settings(&place.text("q.toml")), settings(&stored));
    }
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

#[test]
fn a_baseline_is_read_as_the_input_is() {
    let place = Place::new();
    place.write("old", "main;parse (a.c:3) 6\nmain;parse (a.c:9) 4\n");
    place.write("new", "main;parse (a.c:3) 1\nmain;parse (a.c:9) 9\n");
    let picture = |arguments: &str| {
        place.run(arguments).ok();
        place.read("a.png")
    };
    let command = "new --diff old --style blog --size 400x300 -o a.png";
    let by_line = picture(&format!("{command} --lines --save-config lines.toml"));
    let by_function = picture(&format!("{command} --save-config plain.toml"));
    assert!(by_line != by_function);
    assert!(picture("--config lines.toml") == by_line);
    // The saved beats name functions, so they are dropped where the names differ.
    let uncaptioned = |more: &str| picture(&format!("{command} --no-captions {more}"));
    assert!(picture("--config plain.toml --no-captions --lines") == uncaptioned("--lines"));
    assert!(picture("--config lines.toml --no-captions --no-lines") == uncaptioned(""));
}

#[test]
fn a_failed_render_saves_no_config_and_keeps_an_edited_one() {
    let place = Place::new();
    let doomed = "s --size 200x120 --windows 3 --tween 1 --max-size 100 --save-config p.toml";
    place.run(doomed).fails(1, "cannot fit");
    assert_eq!(place.names("."), ["s"]);
    place.write("p.toml", "edited");
    place
        .run(&format!("{doomed} --force"))
        .fails(1, "cannot fit");
    assert_eq!(place.text("p.toml"), "edited");
    place
        .run("s -o ./a.png --save-config a.png")
        .fails(2, "name the same file");
}

#[test]
fn no_output_replaces_its_config() {
    let place = Place::new();
    let config = format!("{HEAD}outputs = 'p.svg'\n");
    place.write("p.svg", &config);
    place.run("--config p.svg").fails(2, "would replace");
    assert_eq!(place.text("p.svg"), config);
}

#[test]
fn each_switch_of_a_file_can_be_turned_off() {
    let place = Place::new();
    let switches = flamereel::Key::all()
        .iter()
        .filter(|key| key.value.is_empty());
    let names: Vec<&str> = switches.map(|key| key.name).chain(["compare"]).collect();
    assert!(names.len() > 12);
    let on: String = names
        .iter()
        .map(|name| format!("{name} = true\n"))
        .collect();
    // A flame chart rules out some of the others.
    for on in [
        on.replace("flamechart = true\n", ""),
        "flamechart = true\n".into(),
    ] {
        place.write(
            "p.toml",
            format!("version = 1\ninputs = 's'\nsize = '64x64'\n{on}"),
        );
        let opposite = |name: &&str| {
            name.strip_prefix("no-")
                .map_or(format!("--no-{name} "), |rest| format!("--{rest} "))
        };
        let off: String = names.iter().map(opposite).collect();
        let run = place
            .run(&format!(
                "--config p.toml {off} -o a.png --save-config q.toml --force"
            ))
            .ok();
        assert!(run.out.starts_with("a.png: "), "{}", run.out);
        let saved = place.text("q.toml");
        let options = saved
            .split("[[beat]]")
            .next()
            .unwrap()
            .lines()
            .filter(|line| !line.starts_with('#'));
        let still_on: Vec<&str> = options.filter(|line| line.ends_with("true")).collect();
        // Saving adds this one, beside the beats.
        assert_eq!(still_on, ["no-captions = true"]);
    }
}

#[test]
fn the_command_in_a_saved_demo_runs() {
    let place = Place::new();
    place
        .run("demo --size 64x64 -o a.png --save-config p.toml")
        .ok();
    let first = place.read("a.png");
    place.write("a.png", "old");
    assert!(
        place
            .text("p.toml")
            .contains("flamereel --config THIS-FILE")
    );
    place.run("--config p.toml").ok();
    assert!(place.read("a.png") == first);
    place
        .run("--config p.toml --for x")
        .fails(2, "name such an output with -o");
}

#[test]
fn the_library_renders_a_config_as_the_command_does() {
    let place = Place::new();
    place.write("old", "main;parse 600\nmain;emit 400\n");
    place.write("new", "main;parse 100\nmain;emit 400\n");
    place.write(
        "p.toml",
        "version = 1\ninputs = ['old', 'new']\noutputs = 'a.png'\nnames = 'x,y'\n",
    );
    place.run("--config p.toml").ok();
    let by_command = place.read("a.png");
    place.write("a.png", "old");
    let reports = Config::read(place.path("p.toml"))
        .unwrap()
        .render()
        .unwrap();
    assert_eq!(reports[0].comparison.as_ref().unwrap().change, -0.5);
    assert!(place.read("a.png") == by_command);
}

#[test]
fn a_stream_is_read_with_options() {
    let hottest = |lines: bool| {
        let mut options = Options::default();
        options.read.lines = lines;
        let text = "main;parse (a.c:3) 6\nmain;parse (a.c:9) 4\n".as_bytes();
        let recording = Recording::from_reader_with(text, &options.read).unwrap();
        recording.overview(&options).unwrap().hottest[0].share
    };
    assert_eq!([hottest(false), hottest(true)], [1.0, 0.6]);
}
