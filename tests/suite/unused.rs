//! An option that has no effect says so.

use flamereel::{Format, Options, Recording, Reel};

use crate::support::{Place, SERVICE, repository};

const SIZE: &str = "--size 360x220";
const NO_EFFECT: &str = "has no effect";

/// It also holds one profile as `one`, and a font as `font`.
fn place() -> Place {
    let place = Place::new();
    place.write("one", "main;parse 600\nmain;emit;write 400\n");
    let font = repository("assets/font/JetBrainsMono-Medium-subset.ttf");
    std::fs::copy(font, place.path("font")).unwrap();
    place
}

struct Render {
    bytes: Vec<Vec<u8>>,
    /// The warnings that an option has no effect.
    unused: Vec<String>,
}

#[track_caller]
fn render(place: &Place, command: &str, output: &str) -> Render {
    let _ = std::fs::remove_dir_all(place.path("frames"));
    let run = place.run(&format!("{command} {SIZE} -o {output}")).ok();
    let files = match output {
        "frames/" => place
            .names(output)
            .iter()
            .map(|name| format!("frames/{name}"))
            .collect(),
        _ => vec![output.to_owned()],
    };
    Render {
        bytes: files.iter().map(|name| place.read(name)).collect(),
        unused: unused_in(&run.err),
    }
}

fn unused_in(stderr: &str) -> Vec<String> {
    let unused = stderr.lines().filter(|line| line.contains(NO_EFFECT));
    unused.map(String::from).collect()
}

/// Each of `options`, which commas part, changes nothing and gets one warning with these words.
#[track_caller]
fn are_unused(command: &str, output: &str, options: &str, words: &str) {
    let place = place();
    let without = render(&place, command, output);
    assert_eq!(without.unused, [""; 0], "{command}");
    for option in options.split(", ") {
        let with = render(&place, &format!("{command} {option}"), output);
        let name = option.split(' ').next().unwrap();
        let wanted = format!("warning: {name} {NO_EFFECT} {words}");
        assert!(
            matches!(&with.unused[..], [only] if only.starts_with(&wanted) && only.contains("; ")),
            "{command} {option}: {:?}",
            with.unused
        );
        assert!(with.bytes == without.bytes, "{command} {option}");
    }
}

/// Each of `options` changes the output, and gets no warning.
#[track_caller]
fn are_used(command: &str, output: &str, options: &str) {
    let place = place();
    let without = render(&place, command, output);
    for option in options.split(", ") {
        let with = render(&place, &format!("{command} {option}"), output);
        assert_eq!(with.unused, [""; 0], "{command} {option}");
        assert!(with.bytes != without.bytes, "{command} {option}");
    }
}

const MOTION: &str = "--tween 1, --fps 3, --duration 5, --transition fade, --loop once, --hold 3";
const SLICING: &str = "--windows 3, --window 4s, --smooth 2";
const FIRE: &str = "s --windows 3 --tween 1";
const BLOG: &str = "s --style blog --windows 3 --tween 1";

#[test]
fn a_still_has_no_motion_and_a_poster_no_windows() {
    const POSTER: &str = "on a still of the whole range";
    for command in ["s", "s --style blog"] {
        are_unused(command, "a.png", MOTION, "on a still;");
        are_unused(command, "a.png", SLICING, POSTER);
        are_unused(command, "a.png", "--skip-idle, --scale load", POSTER);
    }
    are_unused("s --style classic", "a.png", "--cumulative", POSTER);
    are_unused("s", "a.png", "--diff first, --diff previous", POSTER);
    place()
        .run(&format!("s {SIZE} --windows 1 --diff first"))
        .warns("one window has no earlier one");
    are_used("s --style blog --at 9", "a.png", SLICING);
    are_used("s --style blog", "a.png", "--cumulative, --diff one");
}

#[test]
fn a_clip_has_no_use_for_some_mixtures() {
    are_unused(FIRE, "a.gif", "--at 2", "on a clip");
    are_unused(FIRE, "a.svg", "--hold 3", "on a palindrome");
    are_unused(
        &format!("{BLOG} --cumulative"),
        "a.gif",
        "--smooth 2",
        "with --cumulative",
    );
    are_unused(
        "s --windows 3 --tween 0",
        "a.gif",
        "--transition fade, --transition cut",
        "with no frames",
    );
    are_unused(
        "one --windows 3 --tween 1",
        "a.gif",
        "--skip-idle, --scale share",
        "on one profile",
    );
    for clip in [FIRE, BLOG] {
        let chart = format!("{clip} --flamechart");
        are_unused(
            &chart,
            "a.gif",
            "--smooth 2, --scale load",
            "on a flame chart",
        );
    }
    are_unused(
        &format!("{FIRE} --for x"),
        "a.gif",
        "--max-size none",
        "on the limit of the site",
    );
    are_used(
        BLOG,
        "a.gif",
        "--hold 3, --smooth 2, --scale load, --transition fade, --loop once",
    );
}

#[test]
fn frames_have_no_length_and_no_limit() {
    are_unused(
        BLOG,
        "frames/",
        "--hold 3, --fps 3, --max-size 1kB",
        "on a directory of frames",
    );
    are_unused(BLOG, "frames/", "--loop once", "on a video or on frames");
    are_used(FIRE, "frames/", "--fps 3, --loop once");
}

#[cfg(feature = "h264")]
#[test]
fn a_video_cannot_say_that_it_plays_once() {
    are_unused(BLOG, "a.mp4", "--loop once", "on a video or on frames");
}

#[test]
fn a_page_keeps_its_own_look() {
    let look = "--style classic, --background fireplace, --background transparent, \
                --area 9,9,300,150, --transition cut, --loop palindrome";
    are_unused("s --fps 2", "a.html", look, "on a page");
    are_unused("compare s s", "a.html", "--layout side", "on a page");
    let motion = MOTION.replace("--transition fade, ", "");
    are_unused(
        "one --no-tour",
        "a.html",
        &motion,
        "on the page of one profile",
    );
    are_unused(
        "one",
        "a.html",
        "--windows 3, --smooth 2, --tween 1",
        "on a tour",
    );
    are_used(
        "s --fps 2",
        "a.html",
        "--hold 3, --theme light, --accent lime, --background navy",
    );
}

#[test]
fn totals_have_no_windows() {
    let options = format!("{SLICING}, --cumulative, --at 2");
    for (command, output) in [("compare s s --fps 1", "a.gif"), ("compare s s", "a.png")] {
        are_unused(command, output, &options, "on the totals of a comparison");
    }
    are_unused("compare s s", "a.png", "--layout morph", "on a still");
    are_used("compare s s --layout side --fps 1", "a.gif", SLICING);
}

#[test]
fn a_bare_fire_has_no_text_and_no_theme() {
    for (command, output) in [("s", "a.png"), (FIRE, "a.gif"), (FIRE, "a.svg")] {
        are_unused(
            command,
            output,
            "--font font, --font-size 20",
            "on a fire without",
        );
        are_unused(command, output, "--theme light", "on this fire");
        are_unused(
            command,
            output,
            "--accent lime",
            "where nothing is pointed at",
        );
    }
    for command in [
        "s --title Hi",
        "s --style classic",
        "s --background navy",
        "s --background transparent",
    ] {
        are_unused(command, "a.png", "--theme light", "on this fire");
    }
    are_used("s --labels", "a.png", "--font-size 8");
    are_used(
        "s --title Hi --background white",
        "a.png",
        "--font font, --theme dark",
    );
    are_used(
        "s --search dedupe",
        "a.png",
        "--font font, --theme light, --accent lime",
    );
    are_used(
        "s --caption 1=Hi",
        "a.png",
        "--font font, --theme light, --accent lime",
    );
    are_used("s --colors phases", "a.png", "--theme light");
}

#[test]
fn colours_need_something_to_colour() {
    let plain = "s --style blog --no-captions";
    are_unused(
        plain,
        "a.png",
        "--accent lime",
        "where nothing is pointed at",
    );
    are_used(&format!("{plain} --at 9"), "a.png", "--accent lime");
    let difference = format!("{BLOG} --diff previous");
    are_unused(&difference, "a.gif", "--colors blue", "with --diff");
    are_used(&difference, "a.gif", "--colors red,green");
}

#[test]
fn reading_options_are_reported_by_every_command() {
    let place = place();
    are_unused("one", "a.png", "--lines, --no-inline", "on ");
    are_unused("compare one one", "a.png", "--lines, --no-inline", "on ");
    are_unused("demo", "a.png", "--input-format jfr", "on the built-in");
    for option in ["--lines", "--no-inline"] {
        let warning = format!("{option} {NO_EFFECT}");
        let folded = place.run(&format!("fold one {option}")).warns(&warning);
        assert_eq!(folded.out, place.run("fold one").out);
        let info = place.run(&format!("info one {option} --json")).json();
        assert!(info["warnings"].to_string().contains(&warning));
    }
}

#[test]
fn one_output_that_uses_an_option_is_enough() {
    let place = place();
    let unused = |arguments: &str| {
        let run = place.run(&format!("{arguments} {SIZE} --json")).ok();
        let in_json = run.out.matches(NO_EFFECT).count();
        (unused_in(&run.err).len(), in_json)
    };
    assert_eq!(unused(&format!("{FIRE} --at 2 -o a.gif -o a.png")), (0, 0));
    assert_eq!(
        unused(&format!(
            "{FIRE} --style classic --theme light -o a.gif -o a.html"
        )),
        (0, 0)
    );
    assert_eq!(unused(&format!("{FIRE} --at 2 -o a.gif -o a.html")), (1, 2));
}

#[test]
fn a_files_keys_warn_unless_its_outputs_are_replaced_and_comments_change_nothing() {
    let place = place();
    let count = |arguments: &str| unused_in(&place.run(arguments).ok().err).len();
    assert_eq!(
        count(&format!(
            "s {SIZE} --fps 3 --no-inline -o a.png --save-config p.toml"
        )),
        2
    );
    let saved = place.text("p.toml");
    for text in [&saved, saved.split_once('\n').unwrap().1] {
        place.write("p.toml", text);
        assert_eq!(count("--config p.toml"), 2);
        assert_eq!(count("--config p.toml -o b.png"), 0);
        assert_eq!(count("--config p.toml -o b.png --fps 4"), 1);
    }
}

#[test]
fn the_library_warns_too() {
    let recording = Recording::read(&[SERVICE]).unwrap();
    let still = |options: &Options| {
        let mut bytes = Vec::new();
        let reel = Reel::new(&recording, options).unwrap();
        let report = reel.write_to(Format::Png, &mut bytes).unwrap();
        (bytes, report.warnings)
    };
    let mut options = Options::default();
    options.picture.size = Some((200, 120));
    let (plain, _) = still(&options);
    options.compare.layout = Some(flamereel::Layout::Side);
    options.compare.per = Some(flamereel::Per::Second);
    options.compare.names = Some(["a".into(), "b".into()]);
    let (bytes, warnings) = still(&options);
    let starts =
        ["--layout", "--per", "--names"].map(|name| format!("{name} {NO_EFFECT} on one recording"));
    assert!(
        bytes == plain && warnings.len() == starts.len(),
        "{warnings:?}"
    );
    assert!(
        warnings
            .iter()
            .zip(starts)
            .all(|(warning, start)| warning.starts_with(&start))
    );
}
