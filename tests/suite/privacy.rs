//! The user's secrets stay out of what is published, and the user's files stay as they are.

use std::fs::File;

use fastrand::Rng;
use serde_json::json;

use crate::page::page;
use crate::support::{Place, SMALL, repository};

/// Each `@` stands for a secret.
const PLACES: [&str; 9] = [
    "https://example.com/app.js?token=@",
    "https://example.com/#access_token=@",
    "https://example.com/page?a=1&b=@#@",
    "https://@:@\0example.com/lib/app.js",
    "data:text/javascript,const key='@'",
    "file:///home/@/main.js",
    "/Users/@/index.js",
    "/home/@/node_modules/left-pad/index.js",
    r"C:\Users\@\index.js",
];

/// A chain of calls, of which every other one has no name but its place.
fn profile(random: &mut Rng, heaviest: usize) -> String {
    let node = |id: usize| {
        let secret = format!("SECRET{}", random.u32(..));
        let url = PLACES[random.usize(..PLACES.len())]
            .replace('@', &secret)
            .replace('\0', "@");
        let name = if id.is_multiple_of(2) {
            String::new()
        } else {
            format!("work{id}")
        };
        json!({"id": id, "callFrame": {"functionName": name, "url": url, "lineNumber": id}, "children": Vec::from_iter((id < 12).then_some(id + 1))})
    };
    let samples = Vec::from_iter((1..=12).cycle().take(600).chain([heaviest; 900]));
    let nodes = Vec::from_iter((1..=12).map(node));
    json!({"nodes": nodes, "startTime": 0, "timeDeltas": vec![1000; samples.len()], "samples": samples}).to_string()
}

#[test]
fn no_planted_secret_is_published() {
    let place = Place::new();
    place.write(
        "p0",
        std::fs::read(repository("tests/data/numbers/urls.cpuprofile")).unwrap(),
    );
    for seed in 0..4 {
        let mut random = Rng::with_seed(seed);
        if seed > 0 {
            place.write(&format!("p{seed}"), profile(&mut random, 12));
        }
        place.write("other", profile(&mut random, 2));
        for group in ["", "--group file", "--group package"] {
            let (html, data) = page(&place, &format!("p{seed} {group}"));
            let published = [
                html,
                data.to_string(),
                place
                    .run(&format!(
                        "p{seed} {group} --style blog --size 480x270 -o a.svg --json"
                    ))
                    .ok()
                    .out,
                place.text("a.svg"),
                place
                    .run(&format!("compare p{seed} other {group} -o a.md --json"))
                    .ok()
                    .out,
                place.text("a.md"),
                place.run(&format!("info p{seed} {group} --json")).ok().out,
            ];
            for text in published {
                assert!(!text.contains("SECRET"), "{seed} {group}: {text}");
            }
        }
    }
    assert!(page(&place, "p0 --raw").1.to_string().contains("SECRET"));
    assert!(place.run("fold p0").ok().out.contains("SECRETUSER"));
}

#[test]
fn a_default_name_replaces_only_our_own_picture() {
    let place = Place::new();
    for (target, extension) in [("", "gif"), ("--for card", "png"), ("--for bluesky", "mp4")] {
        place.write(&format!("s.{extension}"), "mine");
        for _ in 0..2 {
            place.run(&format!("s {SMALL} {target}")).ok();
        }
        assert_eq!(place.text(&format!("s.{extension}")), "mine");
        assert!(place.path(&format!("s-2.{extension}")).exists());
        assert!(!place.path(&format!("s-3.{extension}")).exists());
    }
}

#[test]
fn no_output_replaces_standard_input() {
    let place = Place::new();
    let stacks = "main;a 5\nmain;b 3\n";
    for (name, arguments) in [
        ("in.svg", "- -o in.svg"),
        ("in.txt", "fold - --focus a -o in.txt"),
        ("in.toml", "- -o a.png --force --save-config in.toml"),
    ] {
        place.write(name, stacks);
        let done = place
            .command(arguments)
            .stdin(File::open(place.path(name)).unwrap())
            .output()
            .unwrap();
        assert!(!done.status.success());
        assert_eq!(place.text(name), stacks);
    }
}

#[test]
fn half_a_jpeg_and_a_phones_formats_are_refused_by_name() {
    let place = Place::new();
    let noise = image::RgbImage::from_fn(64, 64, |x, y| image::Rgb([(x * y) as u8; 3]));
    noise.save(place.path("whole.jpg")).unwrap();
    let jpeg = place.read("whole.jpg");
    place.run("s --background whole.jpg -o a.png").ok();
    for (bytes, words) in [
        (&jpeg[..jpeg.len() / 2], "cut off"),
        (b"\0\0\0\x18ftypheic\0\0\0\0", "HEIC"),
        (b"\0\0\0\x18ftypavif\0\0\0\0", "AVIF"),
    ] {
        place.write("picture", bytes);
        place.run("s --background picture -o a.png").fails(1, words);
    }
}

#[test]
fn limits_are_named_and_a_deep_heap_profile_is_cut() {
    let place = Place::new();
    place
        .pipe("info -", vec![b'a'; 65 << 20])
        .fails(1, "limit of 64 MiB");
    place.write("huge.svg", "<svg>");
    let huge = File::options().write(true).open(place.path("huge.svg"));
    huge.unwrap().set_len(600_000_000).unwrap();
    place.run("info huge.svg").fails(1, "limit of 512 MiB");
    let node = r#"{"callFrame":{"functionName":"f"},"selfSize":8,"children":["#;
    place.write(
        "deep",
        format!(
            r#"{{"head":{}{}}}"#,
            node.repeat(20_000),
            "]}".repeat(20_000)
        ),
    );
    place.run("info deep").warns("[too deep]");
}

#[test]
fn text_in_an_encoding_that_would_have_to_be_guessed_is_refused() {
    let place = Place::new();
    let stacks = "main;a 5\nmain;b 3\n";
    let utf16 = Vec::from_iter(stacks.encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [utf16, stacks.replace('\n', "\r").into_bytes()] {
        place.pipe("fold -", bytes).fails(1, "save it as UTF-8");
    }
}
