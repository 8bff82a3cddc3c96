use crate::samples::{self, every_format, gzip};
use crate::support::{BINARY, Place, SMALL, stacks};

#[test]
fn every_format_is_found_by_content_however_it_arrives() {
    let place = Place::new();
    for (format, bytes) in every_format() {
        place.write("plain", &bytes);
        assert_eq!(place.run("info plain --json").json()["format"], format);
        let expected = place.run("fold plain").stacks();
        for wrapped in [
            bytes.clone(),
            gzip(&bytes),
            zstd::encode_all(bytes.as_slice(), 1).unwrap(),
        ] {
            assert_eq!(place.pipe("fold -", wrapped).stacks(), expected, "{format}");
        }
        place.run(&format!("plain {SMALL}")).ok();
    }
}

#[test]
fn text_as_people_save_it_reads_like_clean_text() {
    let place = Place::new();
    for (format, bytes) in every_format()
        .into_iter()
        .filter(|(format, _)| !["cprofile", "jfr", "perf-data", "pprof"].contains(format))
    {
        let text = String::from_utf8(bytes).unwrap();
        let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| {
            text.encode_utf16().flat_map(order).collect::<Vec<u8>>()
        };
        let expected = place.pipe("fold -", &text).stacks();
        for (how, saved) in [
            ("BOM", format!("\u{feff}{text}").into_bytes()),
            ("CRLF", text.replace('\n', "\r\n").into()),
            (
                "UTF-16LE",
                utf16(
                    &format!("\u{feff}{text}").replace('\n', "\r\n"),
                    u16::to_le_bytes,
                ),
            ),
            (
                "UTF-16BE",
                utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
            ),
            ("trailing spaces", text.replace('\n', "  \t\n").into()),
            (
                "double spacing",
                format!("\n\n{}\n\n", text.replace('\n', "\n\n")).into(),
            ),
            ("a title", format!("Profile of run 2\n\n{text}").into()),
            (
                "a prompt",
                format!("me@box:~$ cat profile\n{text}\nme@box:~$ \n").into(),
            ),
            (
                "invalid UTF-8",
                [b"caf\xe9 notes\n", text.as_bytes()].concat(),
            ),
        ] {
            assert_eq!(
                place.pipe("fold -", saved).stacks(),
                expected,
                "{format} with {how}"
            );
        }
    }
}

#[test]
fn perf_data_follows_forks_and_names_in_the_order_of_time() {
    let place = Place::new();
    for (is_pipe, is_compressed) in [(false, false), (false, true), (true, false), (true, true)] {
        let outcome = place.pipe(
            "fold - --weight period",
            samples::perf_data("/opt/demo/libkiln.so", is_pipe, is_compressed),
        );
        let outcome = outcome
            .warns("lost 2 samples")
            .warns("no symbols for /opt/demo/libkiln.so");
        assert_eq!(
            outcome.stacks(),
            stacks("kiln;[unknown];[libkiln.so] 14\nglaze;[unknown];[libkiln.so] 7")
        );
    }
}

#[test]
fn another_machines_recording_gets_none_of_our_symbols() {
    let found = Place::new()
        .pipe("fold -", samples::perf_data(BINARY, false, false))
        .warns("recorded on another machine")
        .stacks();
    assert!(
        found.keys().all(|stack| stack.contains(";[flamereel")),
        "{found:?}"
    );
}

#[test]
fn jfr_chunks_have_their_own_clocks_and_pools() {
    let place = Place::new();
    place.write("j", samples::jfr());
    assert_eq!(
        place.run("fold j").stacks(),
        stacks("demo.Kiln.run;demo.Kiln.load 2\ndemo.Kiln.run;demo.Kiln.fire 2")
    );
    assert_eq!(
        place
            .run("fold j --event alloc --weight period --to 1")
            .stacks(),
        stacks("demo.Kiln.run;demo.Kiln.load 4096")
    );
    let info = place.run("info j --json").json();
    assert_eq!(
        (
            info["duration_s"].as_f64(),
            info["threads"][0]["name"].as_str()
        ),
        (Some(3.0), Some("main"))
    );
    let first_chunk = place
        .pipe("fold -", &samples::jfr()[..samples::jfr().len() - 40])
        .warns("cut off");
    assert_eq!(
        first_chunk.stacks(),
        stacks("demo.Kiln.run;demo.Kiln.load 2")
    );
}

#[test]
fn v8_idle_samples_are_counted_and_drawn_as_idle() {
    let place = Place::new();
    place.write("p", samples::cpuprofile());
    assert_eq!(
        place.run("fold p").stacks(),
        stacks("(idle) 40\nmain kiln.js:3 30\nmain kiln.js:3;fire kiln.js:4 30")
    );
    place
        .run("p --style blog --colors hot --size 300x200 --no-captions --windows 5 --tween 0 -o f/")
        .ok();
    let has_boxes = |frame: &image::RgbaImage| {
        frame
            .rows()
            .take(120)
            .flatten()
            .any(|pixel| pixel[0] > 230 && pixel[2] < 130)
    };
    assert_eq!(
        place
            .pictures("f")
            .iter()
            .map(has_boxes)
            .collect::<Vec<_>>(),
        [true, true, false, true, true]
    );
    place
        .run("p --style blog --size 300x200 --no-captions --windows 5 --tween 0 --from 0.4 -o f/")
        .ok();
    assert!(
        place.pictures("f").iter().all(has_boxes),
        "idle time at the start is not trimmed"
    );
}

#[test]
fn old_v8_profiles_and_chunked_traces_keep_their_times() {
    let place = Place::new();
    assert_eq!(
        place.pipe("fold -", samples::old_cpuprofile()).stacks(),
        stacks("fire kiln.js:4 2")
    );
    assert_eq!(
        place
            .pipe("info - --json", samples::old_cpuprofile())
            .json()["duration_s"],
        1.5
    );
    let later = place.pipe(
        "fold - --thread Renderer --from 1ms",
        samples::chrome_trace(),
    );
    assert_eq!(later.stacks(), stacks("main kiln.js:3;fire kiln.js:4 2"));
}

#[test]
fn cut_off_json_gives_whole_samples_only() {
    let (place, profile, sampled) = (
        Place::new(),
        samples::cpuprofile(),
        samples::speedscope(false),
    );
    assert_eq!(
        place
            .pipe("info - --json", &profile[..profile.len() - 64])
            .warns("cut off")
            .json()["samples"],
        89
    );
    assert_eq!(
        place
            .pipe("fold -", &sampled[..sampled.len() - 6])
            .warns("cut off")
            .stacks(),
        stacks("main 1\nmain;fire (kiln.py:3) 1")
    );
    place.pipe("fold -", &profile[..200]).fails(1, "cut off");
}

#[test]
fn speedscope_weights_are_durations() {
    let place = Place::new();
    assert_eq!(
        place
            .pipe("fold - --weight period", samples::speedscope(false))
            .stacks(),
        stacks("main 1\nmain;fire (kiln.py:3) 5")
    );
    assert_eq!(
        place.pipe("fold -", samples::speedscope(true)).stacks(),
        stacks("main 3\nmain;fire (kiln.py:3) 3")
    );
    place
        .pipe(
            "fold -",
            samples::speedscope(true).replace(r#""C","frame":1"#, r#""C","frame":0"#),
        )
        .fails(1, "out of order");
}

#[test]
fn folded_and_dtrace_counts() {
    let place = Place::new();
    assert_eq!(
        place.pipe("fold -", samples::FOLDED).stacks(),
        stacks("main;load 1\nmain;fire;heat 2.5\nmain;cool 1")
    );
    assert_eq!(
        place
            .pipe("fold -", "a;b 1 5\na 2 6\n")
            .warns("two counts")
            .stacks(),
        stacks("a;b 5\na 6")
    );
    assert_eq!(
        place.pipe("fold -", samples::DTRACE).stacks(),
        stacks("kiln`main;kiln`load 1\nkiln`main;unix`heat 3")
    );
    for (count, problem) in [
        ("-1", "weights must"),
        ("1e999", "weights must"),
        ("NaN", "weights must"),
        ("1,234", "ambiguous"),
    ] {
        place
            .pipe("fold -", format!("a;b 1\na;c {count}\n"))
            .fails(1, problem);
    }
}

#[test]
fn a_series_is_one_window_a_file_in_natural_order() {
    let place = Place::new();
    for (name, content) in [
        ("10", "a;ten 3\n"),
        ("2", "a;two 2\n"),
        ("3", ""),
        ("1", "a;one 1\n"),
        (".DS_Store", "\0\0"),
    ] {
        place.write(&format!("series/{name}"), content);
    }
    for inputs in ["series", "series/1 series/10 series/2 series/3"] {
        assert_eq!(
            place
                .run(&format!(
                    "{inputs} --style blog --no-tour --size 200x200 --json"
                ))
                .json()["windows"],
            4
        );
        place.run(&format!("fold {inputs} --windows 4 -o w/")).ok();
        let windows: Vec<Vec<u8>> = place
            .names("w")
            .iter()
            .map(|name| place.read(&format!("w/{name}")))
            .collect();
        assert_eq!(
            windows,
            ["a;one 1\n", "a;two 2\n", "", "a;ten 3\n"].map(str::as_bytes)
        );
    }
}

#[test]
fn a_series_counts_from_its_first_file_even_if_that_is_empty() {
    let place = Place::new();
    [("1", ""), ("2", "a;b 2\n"), ("3", "a;c 1\n")]
        .iter()
        .for_each(|(name, content)| place.write(&format!("series/{name}"), content));
    place.run("series --style blog --tween 1 -o a.svg").ok();
    let svg = place.text("a.svg");
    assert!(
        [
            ">profile 1 of 3 · 0 samples<",
            ">profile 3 of 3 · 1 sample<"
        ]
        .iter()
        .all(|text| svg.contains(text))
    );
    place.run("series --window 1s").fails(1, "no timestamps");
}

#[test]
fn one_profile_without_time_flickers_or_is_a_still() {
    let place = Place::new();
    place.write("p", samples::FOLDED);
    place.run(&format!("p {SMALL} -o a.gif")).warns("not time");
    place.run(&format!("p {SMALL} -o b.gif")).ok();
    assert!(place.animation("a.gif").len() > 10 && place.read("a.gif") == place.read("b.gif"));

    assert_eq!(
        place.run("p --style blog -o p.png --json").json()["frames"],
        1
    );
}

#[test]
fn what_we_do_not_read_is_named() {
    let place = Place::new();
    for (bytes, name) in [
        (
            &br#"{"name":"kiln","version":"1.0"}"#[..],
            "no profile of a known kind",
        ),
        (b"<?xml version=\"1.0\"?>\n<svg>\na;b 1\n</svg>", "SVG"),
        (&[0, 1, 2, 3].repeat(100), "binary"),
        (b"", "empty"),
        (b"Dear diary,\nnothing happened.\n", "no samples"),
    ] {
        place.pipe("-", bytes).fails(1, name);
    }
}
