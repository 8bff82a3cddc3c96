use crate::support::{Place, is_palindrome};

#[test]
fn a_reduced_gif_uses_most_of_its_limit_and_no_more() {
    let place = Place::new();
    for (style, limit) in [
        ("fire", 1_000_000),
        ("fire", 200_000),
        ("blog", 500_000),
        ("blog", 150_000),
    ] {
        let report = place
            .run(&format!("s --style {style} --max-size {limit} --json"))
            .json();
        let bytes = place.read("s.gif").len();
        assert!(
            (limit * 85 / 100..=limit).contains(&bytes),
            "{style}: {bytes} of {limit}"
        );
        assert!(
            report["bytes"] == bytes
                && report["samples"] == 937
                && !report["reduced"].as_array().unwrap().is_empty()
        );
        assert!(style == "blog" || is_palindrome(&place.animation("s.gif")));
    }
}

#[test]
fn what_the_user_gave_is_kept_or_named() {
    let place = Place::new();
    let given = "s --size 320x180 --windows 8 --tween 3 --fps 25 --json";
    let full = place.run(given).json();
    assert_eq!(full["reduced"], serde_json::json!([]));
    let fitted = place
        .run(&format!(
            "{given} --max-size {}",
            full["bytes"].as_u64().unwrap() * 7 / 10
        ))
        .json();
    assert!(
        ["width", "height", "windows", "frames", "duration_s"]
            .iter()
            .all(|key| fitted[key] == full[key])
    );
    let before = place.read("s.gif");
    place
        .run(&format!("{given} --max-size 20kB"))
        .fails(1, "--size, --windows, --tween");
    assert!(place.read("s.gif") == before);
}

#[test]
fn an_impossible_limit_gives_the_smallest_size_and_no_file() {
    let place = Place::new();
    place
        .run("s --max-size 500")
        .fails(1, "the smallest size reached is");
    assert_eq!(place.names(""), ["s"]);
}

#[test]
fn every_native_format_fits() {
    let place = Place::new();
    for (name, limit) in [("a.apng", 150_000), ("a.svg", 300_000), ("a.png", 40_000)] {
        place.run(&format!("s --max-size {limit} -o {name}")).ok();
        assert!(place.read(name).len() <= limit, "{name}");
    }
    assert!(place.animation("a.apng").len() > 10 && place.picture("a.png").width() > 200);
}

#[test]
fn every_sites_limits_hold_on_the_decoded_gif() {
    const ANY: usize = usize::MAX;
    let place = Place::new();
    // Bytes, width, height, frames, pixels a frame, pixels in all.
    for (site, limits) in [
        (
            "x --duration 30",
            [15_000_000, 1280, 1080, 350, ANY, 300_000_000],
        ),
        ("discord-emoji", [256 << 10, 128, 128, ANY, ANY, ANY]),
        ("slack-emoji", [128_000, 128, 128, 50, ANY, ANY]),
        (
            "slack-emoji --style blog",
            [128_000, 128, 128, 50, ANY, ANY],
        ),
        ("linkedin", [5_000_000, ANY, ANY, 250, ANY, 36_152_319]),
        (
            "linkedin --style blog --size 1200x628",
            [5_000_000, ANY, ANY, 250, ANY, 36_152_319],
        ),
        ("email", [1_000_000, ANY, ANY, ANY, ANY, ANY]),
    ] {
        place.run(&format!("s --for {site}")).ok();
        let file = place.read("s.gif");
        let decoder = gif::Decoder::new(file.as_slice()).unwrap();
        let (width, height) = (usize::from(decoder.width()), usize::from(decoder.height()));
        let frames = decoder.into_iter().map(Result::unwrap).count();
        let facts = [
            file.len(),
            width,
            height,
            frames,
            width * height,
            width * height * frames,
        ];
        assert!(
            frames >= 10 && facts.iter().zip(limits).all(|(fact, limit)| *fact <= limit),
            "{site}: {facts:?}"
        );
    }
}

#[test]
fn a_clip_that_is_too_large_for_a_site_is_fitted_to_it() {
    let place = Place::new();
    // Every frame of this background is new noise, which no GIF can compress.
    let mut random = fastrand::Rng::with_seed(1);
    let mut noise = Vec::new();
    let palette: Vec<u8> = (0..768).map(|_| random.u8(..)).collect();
    let mut encoder = gif::Encoder::new(&mut noise, 640, 360, &palette).unwrap();
    for _ in 0..2 {
        let pixels: Vec<u8> = (0..640 * 360).map(|_| random.u8(..)).collect();
        let mut frame = gif::Frame::from_indexed_pixels(640, 360, pixels, None);
        frame.delay = 5;
        encoder.write_frame(&frame).unwrap();
    }
    drop(encoder);
    place.write("noise.gif", noise);
    let clip = "s --background noise.gif --size 640x360 --windows 11 --tween 4";
    place.run(clip).ok();
    assert!(place.read("s.gif").len() > 16 << 20);
    for (site, limit) in [
        ("mastodon", 16 << 20),
        ("github", 10_000_000),
        ("discord", 20_000_000),
    ] {
        place.run(&format!("{clip} --for {site}")).ok();
        let bytes = place.read("s.gif").len();
        assert!((limit / 2..=limit).contains(&bytes), "{site}: {bytes}");
    }
}

#[test]
fn settings_that_a_site_refuses_are_named() {
    let place = Place::new();
    place
        .run("s --for slack-emoji --size 200x200")
        .fails(2, "--size");
    place
        .run("s --for mastodon --size 1920x1080")
        .fails(2, "921600 px a frame");
    place
        .run("s --for x --windows 100 --tween 5")
        .fails(2, "350 frames");
    place.run("s --for bluesky -o a.gif").fails(2, "takes .mp4");
}

#[test]
fn an_svg_gives_up_frames_where_pixels_would_give_up_size() {
    let place = Place::new();
    let report = place
        .run("s --style blog --max-size 100kB -o o.svg --json")
        .json();
    let text = place.text("o.svg");
    assert!((80_000..=100_000).contains(&text.len()), "{}", text.len());
    assert_eq!(report["width"], 960);
    let document = roxmltree::Document::parse(&text).unwrap();
    let mut texts = document
        .descendants()
        .filter(|node| node.has_tag_name("text"));
    assert!(texts.any(|node| node.text().is_some_and(|text| text.contains("of CPU time"))));
}
