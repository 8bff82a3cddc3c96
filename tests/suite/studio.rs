//! The studio, in real browsers.
#![cfg(unix)]

use std::time::Duration;

use serde_json::json;

use crate::reader::{Reader, by_id};
use crate::support::repository;
use crate::visitor::{FEED, Visitor};

macro_rules! in_both_browsers {
    ($($test:ident),+) => {$(
        mod $test {
            #[test]
            #[ignore = "needs chromium, and the studio from web/build"]
            fn chromium() {
                super::$test(super::Visitor::new(super::Reader::chromium()));
            }

            #[test]
            #[ignore = "needs firefox and geckodriver, and the studio from web/build"]
            fn firefox() {
                super::$test(super::Visitor::new(super::Reader::firefox()));
            }
        }
    )+};
}

in_both_browsers!(an_edited_gif_is_the_commands, a_refused_file_costs_no_edit);

fn an_edited_gif_is_the_commands(mut visitor: Visitor) {
    visitor.open_feed();
    visitor.click("[value=blog]");
    visitor.settle(
        "captions.textContent.includes('End') && document.querySelector('[value=blog]').checked",
    );
    visitor.0.evaluate("track.scrollIntoView()");
    visitor.0.drag("track", [0.2, 0.9], false);
    visitor.settle("!whole.hidden");
    visitor.click("#play");
    visitor.0.wait_for("!boxes.hidden");
    visitor
        .0
        .evaluate("Object.assign(position, { value: 0.99 }).dispatchEvent(new Event('input'))");
    std::thread::sleep(Duration::from_secs(1));
    visitor.click("#boxes [aria-label=formatDate]");
    visitor.set("new-name", "<b>$1 & co");
    visitor.click("[value=rename]");
    visitor.settle("edits.textContent.includes('formatDate → <b>$1 & co')");
    visitor.set("title", "Dropped again");
    visitor.settle("true");
    visitor.click("#undo");
    visitor.settle("title.value === ''");
    visitor.set("text-0", "It begins");
    visitor.settle("!automatic.hidden");

    let config = visitor.assert_same_as_command("feed");
    for part in ["from = ", "to = ", "It begins", "<b>$${_}1 & co"] {
        assert!(config.contains(part), "{config}");
    }
    assert!(!config.contains("Dropped again"));
    let frames = visitor.0.place.animation("studio.gif");
    assert!(frames.len() > 20 && frames[0].0.dimensions() == (960, 540));

    visitor.click("#samples button");
    visitor.settle("source.textContent.includes('demo')");
    visitor.drop_on("document.body", &["saved.toml"]);
    visitor
        .0
        .wait_for("problem.textContent.includes('feed.cpuprofile.gz')");
    visitor.open_feed();
    assert!(
        visitor.take("#download", "feed.gif", "again.gif") == visitor.0.place.read("studio.gif")
    );
}

fn a_refused_file_costs_no_edit(mut visitor: Visitor) {
    visitor.set("title", "Mine");
    visitor.settle("!undo.disabled");
    visitor.bring("tests/data/real/kiln.perf.data", "perf.data");
    visitor.0.place.write("notes.txt", "Dear diary\n");
    for (name, words) in [
        ("perf.data", "perf script -i perf.data"),
        ("notes.txt", "notes.txt"),
    ] {
        visitor.drop_on("document.body", &[name]);
        visitor.settle(&format!("problem.textContent.includes('{words}')"));
        assert!(!visitor.0.text("problem").contains("--input-format"));
    }
    visitor.drop_files(
        "document.body",
        "[new File(Array(1001).fill(new Blob([new Uint8Array(1e6)])), 'huge')]",
    );
    visitor.settle("problem.textContent.includes('flamereel FILE')");
    assert!(
        visitor
            .assert_same_as_command("yule-log")
            .contains("title = \"Mine\"")
    );
}

#[test]
#[ignore = "needs chromium, ffmpeg, and the studio from web/build"]
fn each_format_decodes_and_meets_the_sites_limit() {
    let mut visitor = Visitor::new(Reader::chromium());
    visitor.click("#samples button:last-child");
    visitor.settle("source.textContent.includes('feed-after')");
    for format in ["mp4", "png", "svg", "html"] {
        visitor.set("format", format);
        let name = format!("compare.{format}");
        let bytes = visitor
            .take("#download", &name, &format!("a.{format}"))
            .len();
        assert!(
            visitor
                .0
                .text("facts")
                .starts_with(&format!("{} kB", bytes.div_ceil(1000)))
        );
    }
    let place = &visitor.0.place;
    assert_eq!(
        place
            .tool(
                "ffprobe",
                "-v error -show_entries stream=codec_name -of csv=p=0 a.mp4"
            )
            .trim(),
        "h264"
    );
    assert_eq!(place.picture("a.png").dimensions(), (960, 540));
    assert!(roxmltree::Document::parse(&place.text("a.svg")).is_ok());

    visitor.click("#samples button");
    visitor.settle("source.textContent.includes('demo')");
    visitor.set("site", "slack-emoji");
    assert!(visitor.take("#download", "yule-log.gif", "a.gif").len() <= 128_000);
    assert_eq!(
        visitor.0.place.animation("a.gif")[0].0.dimensions(),
        (128, 128)
    );
    visitor.0.visit("");
}

#[test]
#[ignore = "needs chromium, and the studio from web/build"]
fn a_series_a_comparison_and_a_photo_are_the_commands_too() {
    let mut visitor = Visitor::new(Reader::chromium());
    for number in [10, 2, 5] {
        visitor.bring(
            &format!("tests/data/leak/{number}.pprof"),
            &format!("{number}.pprof"),
        );
    }
    let room = image::RgbImage::from_fn(320, 180, |x, y| image::Rgb([(x / 2) as u8, y as u8, 90]));
    room.save(visitor.0.place.path("room.png")).unwrap();
    visitor.drop_on(
        "document.body",
        &["10.pprof", "2.pprof", "room.png", "5.pprof"],
    );
    visitor.settle("source.textContent === '2.pprof, 5.pprof, 10.pprof' && photo.naturalWidth");
    visitor.0.evaluate("hearth.scrollIntoView()");
    visitor.0.drag("hearth", [0.5, 0.9], false);
    assert!(visitor.assert_same_as_command("2").contains("hearth = "));

    for side in ["before", "after"] {
        visitor.bring(&FEED.replace("before", side), side);
        let version = usize::from(side == "after");
        visitor.drop_on(&by_id(&format!("runs-{version}")), &[side]);
    }
    visitor.settle("source.textContent === 'before, after'");
    visitor.assert_same_as_command("compare");

    visitor.bring(FEED, "third");
    visitor.drop_on(&by_id("runs-2"), &["third"]);
    visitor.settle("source.textContent === 'before, after, third'");
    visitor.set("name-2", "undone");
    visitor.drop_on(&by_id("logo-file"), &["room.png"]);
    visitor.settle("document.getElementById('logo-name').textContent");
    let config = visitor.assert_same_as_command("compare");
    assert!(config.contains("undone") && config.contains("logo = "));
}

#[test]
#[ignore = "needs chromium, the studio from web/build, and axe from .ci/lint-page"]
fn it_can_ask_for_nothing_and_works_by_keyboard_and_on_a_phone() {
    let mut visitor = Visitor::new(Reader::chromium());
    let reader = &mut visitor.0;
    assert_eq!(
        reader.evaluate("fetch('studio.css').then(() => 'sent', () => 'refused')"),
        "refused"
    );

    reader.evaluate("play.click()");
    reader.wait_for("!boxes.hidden");
    reader.evaluate("boxes.firstChild.focus()");
    reader.press("ArrowUp");
    let name = reader.evaluate(
        "document.activeElement !== boxes.firstChild && document.activeElement.ariaLabel",
    );
    reader.press("Space");
    reader.wait_for("menu.open");
    reader.evaluate("menu.querySelector('[value=zoom]').focus()");
    reader.press("Space");
    visitor.settle(&format!(
        "edits.textContent.includes('Zoomed to ' + {name})"
    ));

    let reader = &mut visitor.0;
    reader.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)");
    reader.evaluate(
        &std::fs::read_to_string(repository(
            "target/page-tools/node_modules/axe-core/axe.min.js",
        ))
        .unwrap(),
    );
    reader.devtools().resize(375, 700);
    for scheme in ["light", "dark"] {
        reader.devtools().call(
            "Emulation.setEmulatedMedia",
            json!({ "features": [{ "name": "prefers-color-scheme", "value": scheme }] }),
        );
        let faults = "axe.run().then(({ violations }) => violations.map(one => [one.id, one.nodes[0].html]))";
        assert_eq!(reader.evaluate(faults), json!([]), "{scheme}");
    }
    assert_eq!(
        reader.evaluate("document.documentElement.scrollWidth <= innerWidth"),
        true
    );
}

#[test]
#[ignore = "needs chromium and the studio"]
fn a_dropped_source_map_gives_the_true_names() {
    let mut visitor = Visitor::new(Reader::chromium());
    for name in ["app.cpuprofile.gz", "main.js.map"] {
        visitor.bring(&format!("tests/data/bundles/esbuild/{name}"), name);
        visitor.drop_on("document.body", &[name]);
        visitor.settle("source.textContent === 'app.cpuprofile.gz'");
    }
    visitor.settle("document.getElementById('alt-text').textContent.includes('kern takes')");
    assert!(
        visitor
            .assert_same_as_command("app")
            .contains("source-map = ")
    );
}

#[test]
#[ignore = "needs chromium and the studio"]
fn after_any_edits_the_controls_and_the_download_are_the_saved_cut() {
    let mut visitor = Visitor::new(Reader::chromium());
    visitor.open_feed_as_blog();
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..4 {
        // None of these waits for the picture.
        for _ in 0..8 {
            match random.u8(..8) {
                0 => visitor.set("title", &format!("Title {}", random.u8(..))),
                1 => visitor.set("theme", ["dark", "light"][random.usize(..2)]),
                2 => visitor.set("tour", ["", "true", "false"][random.usize(..3)]),
                3 => visitor.set("from", &format!("0.{}", random.u8(..5))),
                4 => {
                    visitor.0.evaluate("document.getElementById('event').add(new Option('absent'))");
                    visitor.set("event", "absent");
                }
                5 => drop(visitor.0.evaluate("document.body.matches('.busy') && cancel.click()")),
                6 => drop(visitor.0.evaluate("blog.checked && source.textContent.includes('feed') && title.value && undo.click()")),
                _ => drop(visitor.0.evaluate("redo.click()")),
            }
        }
        // The last edit outlives a refusal before it, and a cancel after it.
        visitor
            .0
            .evaluate("document.getElementById('event').add(new Option('absent'))");
        visitor.set("event", "absent");
        visitor.set("title", &format!("Round {round}"));
        visitor.0.evaluate("cancel.click()");
        visitor.settle("true");
        let config: toml::Table = visitor.assert_same_as_command("feed").parse().unwrap();
        let saved = |key: &str, usual: &str| {
            config
                .get(key)
                .map_or(usual.into(), |it| it.to_string().replace('"', ""))
        };
        assert_eq!(saved("title", ""), format!("Round {round}"));
        assert_eq!(
            visitor
                .0
                .evaluate("[title.value, theme.value, tour.value, !whole.hidden]"),
            json!([
                saved("title", ""),
                saved("theme", "dark"),
                saved("tour", ""),
                config.contains_key("from")
            ])
        );
        assert_eq!(saved("event", ""), "");
        let report = visitor
            .0
            .place
            .run("--config saved.toml -o command.gif --json")
            .json();
        assert_eq!(visitor.0.text("alt-text"), report["alt_text"]);
    }

    visitor
        .0
        .evaluate("document.body.dataset.old = 1, location.reload()");
    visitor.0.wait_for(
        "!document.body?.dataset.old && window.problem?.textContent.includes('feed.cpuprofile.gz')",
    );
    visitor.open_feed();
    assert_eq!(visitor.0.evaluate("title.value"), "Round 3");
}

#[test]
#[ignore = "needs chromium and the studio"]
fn a_name_that_is_taken_out_is_in_no_output_whatever_came_before() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut visitor = Visitor::new(Reader::chromium());
    for removal in ["hide", "rename", "hide"] {
        visitor.open_feed_as_blog();
        let mut edits = ["point", "step", "reword", "range"];
        random.shuffle(&mut edits);
        for edit in edits {
            match edit {
                "reword" => visitor.set("text-0", "All of it is formatDate."),
                "range" => visitor.set("from", "0.1"),
                _ => assert!(visitor.choose("formatDate", edit, ""), "{edit}"),
            }
            visitor.settle("true");
        }
        assert!(visitor.choose("formatDate", removal, "Outer$Inner"));
        visitor.set("format", "svg");
        let svg = String::from_utf8(visitor.take("#download", "feed.svg", "a.svg")).unwrap();
        assert_eq!(svg.contains("Outer$Inner"), removal == "rename");
        let fields = "[...captions.querySelectorAll('textarea')].map(one => one.value) + finding.textContent";
        for words in [
            svg,
            visitor.0.text("alt-text"),
            visitor.0.text("notes"),
            visitor.0.evaluate(fields).to_string(),
        ] {
            assert!(
                !words.contains("formatDate"),
                "{removal} after {edits:?}: {words}"
            );
        }
    }
}

#[test]
#[ignore = "needs chromium and the studio"]
fn a_folder_on_a_side_is_as_many_runs_as_it_has_files() {
    let mut visitor = Visitor::new(Reader::chromium());
    for (version, side) in ["before", "after"].into_iter().enumerate() {
        visitor.bring(&FEED.replace("before", side), side);
        let bytes = json!(visitor.0.place.read(side));
        // A script cannot drop a folder, so its files are given as a folder's chooser gives them.
        visitor.0.evaluate(&format!(
            "Object.defineProperty(document.getElementById('runs-{version}'), 'files', {{ value: [1, 2, 3].map(run => \
             Object.defineProperty(new File([new Uint8Array({bytes})], `${{run}}.gz`), 'webkitRelativePath', {{ value: `{side}/${{run}}.gz` }})) }}) \
             .dispatchEvent(new Event('change'))"
        ));
    }
    visitor.settle("source.textContent.split(', ').length === 6");
    let report = visitor
        .0
        .place
        .run("compare --before before before before --after after after after -o x.gif --json")
        .json();
    assert_eq!(report["comparison"]["versions"][0]["runs"], 3);
    let figures = |text: &str| text.replace(|c: char| !c.is_ascii_digit(), "");
    assert_eq!(
        figures(&visitor.0.text("alt-text")),
        figures(report["alt_text"].as_str().unwrap())
    );
}

#[test]
#[ignore = "needs chromium and the studio"]
fn other_stories_are_offered_and_a_refusal_names_the_controls() {
    let mut visitor = Visitor::new(Reader::chromium());
    visitor.bring("tests/data/real/service.jfr.gz", "service.jfr.gz");
    visitor.drop_on("document.body", &["service.jfr.gz"]);
    visitor.click("#stories button");
    visitor.settle("document.getElementById('event').value === 'lock'");
    assert!(visitor.0.text("alt-text").contains("threads lose"));

    visitor
        .0
        .evaluate("document.getElementById('event').add(new Option('a --to b'))");
    visitor.set("event", "a --to b");
    visitor.settle("problem.textContent");
    let problem = visitor.0.text("problem");
    assert!(
        problem.starts_with("No samples of the event 'a --to b'; “Event” can be one of: "),
        "{problem}"
    );
    assert_eq!(
        visitor.0.evaluate("document.getElementById('event').value"),
        "lock"
    );
}

#[test]
#[ignore = "needs chromium and the studio"]
fn steps_change_places_and_a_saved_cut_opens_with_a_renamed_recording() {
    let mut visitor = Visitor::new(Reader::chromium());
    visitor.open_feed_as_blog();
    for function in ["renderFeed", "formatDate"] {
        assert!(visitor.choose(function, "step", ""));
    }
    visitor.settle("document.querySelector('[id^=up-]')");
    let steps = "[...document.querySelectorAll('#captions li')].filter(row => row.textContent.startsWith('Step')) \
                 .map(row => row.querySelector('textarea').value.split(' ')[0]).join()";
    assert_eq!(visitor.0.evaluate(steps), "renderFeed,formatDate");
    visitor.click("details:has(#captions) > summary");
    visitor.click("[id^=up-]");
    visitor.settle(&format!("{steps} === 'formatDate,renderFeed'"));
    visitor.assert_same_as_command("feed");

    visitor.click("#samples button");
    visitor.settle("source.textContent.includes('demo')");
    visitor.bring(FEED, "renamed.gz");
    visitor.drop_on("document.body", &["saved.toml", "renamed.gz"]);
    visitor.settle(&format!(
        "source.textContent === 'renamed.gz' && {steps} === 'formatDate,renderFeed'"
    ));
}
