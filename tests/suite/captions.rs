use crate::samples::perf_text;
use crate::support::Place;

const QUICK: &str = "--style blog --size 64x64 --tween 0 --json";

#[test]
fn the_service_clip_captions_dedupe_scan_and_shows_its_idle_gap() {
    let place = Place::new();
    let report = place.run("s --style blog --json").json();
    let caption = report["captions"]
        .as_array()
        .unwrap()
        .iter()
        .find(|caption| caption["function"] == "dedupeScan")
        .unwrap();
    let text = caption["text"].as_str().unwrap();
    assert!(
        text.starts_with("From 8.") && text.contains("dedupeScan"),
        "{text}"
    );
    assert!(
        (7.0..9.0).contains(&caption["start_s"].as_f64().unwrap())
            && (12.5..14.0).contains(&caption["end_s"].as_f64().unwrap())
    );
    assert!(report["alt_text"].as_str().unwrap().contains("dedupeScan"));

    let boxes_at = |second: &str| {
        place
            .run(&format!(
                "s --style blog --colors hot --at {second} -o a.png"
            ))
            .ok();
        let is_warm = |pixel: &&image::Rgba<u8>| pixel[0] > 200 && pixel[2] < 130;
        let picture = place.picture("a.png");
        picture
            .rows()
            .take(370)
            .skip(130)
            .flatten()
            .filter(is_warm)
            .count()
    };
    assert!(boxes_at("4") > 30_000 && boxes_at("7.5") > 30_000);
    assert_eq!(boxes_at("5.9"), 0);
}

/// Ten seconds of six jobs at random. `extra` is a further job's share at each second.
fn workload(seed: u64, samples: u32, extra: impl Fn(f64) -> f64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    perf_text((0..samples).map(|index| {
        let second = f64::from(index) * 10.0 / f64::from(samples);
        let steady = format!(
            "main;job{};step{}",
            random.u32(..6).min(random.u32(..6)),
            random.u32(..3)
        );
        (
            second,
            if random.f64() < extra(second) {
                "main;job0;wrapper;culprit;[unknown]".into()
            } else {
                steady
            },
        )
    }))
}

#[test]
fn sampling_noise_gets_no_caption() {
    let place = Place::new();
    for seed in 0..40 {
        let report = place
            .pipe(
                &format!("- {QUICK}"),
                workload(seed, [150, 400, 1000, 5000][seed as usize % 4], |_| 0.1),
            )
            .json();
        assert_eq!(report["captions"], serde_json::json!([]), "seed {seed}");
    }
}

#[test]
fn the_most_specific_named_function_gets_the_caption() {
    let place = Place::new();
    place.write(
        "p",
        workload(1, 5000, |second| if second < 6.0 { 0.0 } else { 0.4 }),
    );
    let report = place.run(&format!("p {QUICK}")).json();
    let [caption] = &report["captions"].as_array().unwrap()[..] else {
        panic!("{report}")
    };
    assert!(
        caption["function"] == "culprit"
            && (5.5..6.1).contains(&caption["start_s"].as_f64().unwrap()),
        "{caption}"
    );
    let own = place
        .run(&format!(
            "p {QUICK} --no-captions --caption 2s=a=b --caption 99=late"
        ))
        .warns("outside the clip")
        .json();
    assert_eq!(
        own["captions"],
        serde_json::json!([{ "text": "a=b", "start_s": 2.0, "end_s": 2.0, "function": null }])
    );
}

#[test]
fn poor_recordings_get_a_warning_that_names_the_fix() {
    let place = Place::new();
    let steady = |stack: &'static str| (0..400).map(move |index| (f64::from(index) / 100.0, stack));
    let render = |text: String| place.pipe(&format!("- {QUICK}"), text);
    assert_eq!(render(perf_text(steady("main;work"))).ok().err, "");
    render(perf_text(steady("main;work").take(50))).warns("at a higher rate");
    render(perf_text(steady("main;[unknown];[unknown]"))).warns("debug symbols");
    render(perf_text(steady("work"))).warns("perf record -g");
    let with_gap = perf_text(steady("main;work").chain([(60.0, "main;work")]));
    render(with_gap.clone()).warns("--skip-idle");
    place
        .pipe(&format!("- {QUICK} --flamechart"), with_gap)
        .warns("leave it out with --from and --to");
}

#[test]
fn an_emoji_that_cannot_be_drawn_is_not_blamed_on_the_wrong_font() {
    let outcome = Place::new()
        .run("s --style blog --title Fire🪵 -o a.png")
        .ok();
    // A system may have an emoji font with outlines, and then it is drawn.
    assert_eq!(
        outcome.err.contains("colour fonts are not supported"),
        outcome.err.contains('□'),
        "{}",
        outcome.err
    );
}

#[test]
fn a_large_font_gives_an_svg_only_the_glyphs_in_use() {
    let place = Place::new();
    let mut font = std::fs::read(crate::support::repository(
        "assets/font/Inter-Medium-subset.otf",
    ))
    .unwrap();
    place.write("small.otf", &font);
    font.resize(5_000_000, 0);
    place.write("large.otf", font);
    let [small, large] = ["small", "large"].map(|font| {
        place
            .run(&format!(
                "s --style blog --title Ωmega --font {font}.otf --windows 2 --tween 0 -o a.svg"
            ))
            .ok();
        place.text("a.svg")
    });
    assert!(small.contains("@font-face") && !small.contains("<use"));
    assert!(
        large.len() < 300_000
            && large.contains(">Ωmega<")
            && large.contains(r##"<use href="#g937""##)
    );
    assert!(large.contains(r#"<path id="g937" d="M"#) && !large.contains(r#"id="g1046""#));
}
