use serde_json::Value;

use crate::support::{Outcome, Place, SMALL, outcome, psnr};

const BARS: &str = "s --style blog --colors hot --windows 4 --tween 2 --hold 0 -o a.mp4 -o f/";

fn without_ffmpeg(place: &Place, arguments: &str) -> Outcome {
    outcome(place.command(arguments).env("PATH", ""), b"")
}

fn probe(place: &Place, name: &str) -> Value {
    serde_json::from_str::<Value>(&place.tool(
        "ffprobe",
        &format!("-v error -of json -count_frames -show_streams -i file:{name}"),
    ))
    .unwrap()["streams"][0]
        .clone()
}

#[test]
#[ignore = "needs ffmpeg"]
fn an_mp4_plays_everywhere_and_keeps_a_bars_colour() {
    let place = Place::new();
    let report = place.run(&format!("{BARS} --json")).ok();
    assert!(report.out.contains(r#""encoder":"libx264""#));
    check_bars(&place);
}

#[cfg(feature = "h264")]
#[test]
#[ignore = "needs ffmpeg"]
fn so_does_one_from_the_built_in_encoder() {
    let place = Place::new();
    assert!(
        without_ffmpeg(&place, BARS)
            .ok()
            .out
            .contains("by built-in H.264")
    );
    check_bars(&place);
}

fn check_bars(place: &Place) {
    let stream = probe(place, "a.mp4");
    for (key, value) in [
        ("codec_name", "h264"),
        ("profile", "High"),
        ("pix_fmt", "yuv420p"),
        ("color_space", "bt709"),
        ("color_primaries", "bt709"),
        ("color_transfer", "bt709"),
        ("nb_read_frames", "10"),
    ] {
        assert_eq!(stream[key], value);
    }
    let file = place.read("a.mp4");
    assert!(
        memchr::memmem::find(&file, b"moov") < memchr::memmem::find(&file, b"mdat"),
        "not faststart"
    );
    place.tool(
        "ffmpeg",
        "-v error -i a.mp4 -vf select=eq(n\\,6) -sws_flags accurate_rnd+full_chroma_int -frames:v 1 a.png",
    );
    let (shown, drawn) = (place.picture("a.png"), place.picture("f/0006.png"));
    let is_inside_bar = |&(x, y): &(u32, u32)| {
        drawn[(x, y)][0] > 200
            && (x - 10..=x + 10)
                .all(|x2| (y - 10..=y + 10).all(|y2| drawn[(x2, y2)] == drawn[(x, y)]))
    };
    let inside: Vec<(u32, u32)> = (10..950)
        .step_by(7)
        .flat_map(|x| (10..530).step_by(3).map(move |y| (x, y)))
        .filter(is_inside_bar)
        .collect();
    assert!(inside.len() > 100);
    let off_by_more_than = |levels: u8| {
        let is_off = |&&at: &&(u32, u32)| {
            (0..3).any(|channel| shown[at][channel].abs_diff(drawn[at][channel]) > levels)
        };
        inside.iter().filter(is_off).count()
    };
    // A wrong matrix would move every pixel; compression moves a stray one.
    assert!(off_by_more_than(4) <= inside.len() / 100 && off_by_more_than(8) == 0);
}

#[test]
#[ignore = "needs ffmpeg"]
fn odd_sizes_and_odd_names_work() {
    let place = Place::new();
    place
        .run("s --size 201x111 --windows 3 --tween 2 --output=-x.mp4 -o a:b.webm -o c.webp")
        .ok();
    assert_eq!(place.names(""), ["-x.mp4", "a:b.webm", "c.webp", "s"]);
    let (mp4, webm) = (probe(&place, "-x.mp4"), probe(&place, "a:b.webm"));
    assert!(
        mp4["width"] == 202
            && mp4["height"] == 112
            && webm["width"] == 201
            && webm["codec_name"] == "vp9"
    );
    let webp =
        image::codecs::webp::WebPDecoder::new(std::io::Cursor::new(place.read("c.webp"))).unwrap();
    assert_eq!(
        image::AnimationDecoder::into_frames(webp)
            .map(Result::unwrap)
            .count(),
        12
    );
}

#[test]
#[ignore = "needs ffmpeg"]
fn videos_fit_their_limit_without_dropping_frames() {
    let place = Place::new();
    place
        .run("s --size 320x180 --windows 8 --tween 3 --max-size 70kB -o a.mp4 -o a.webm")
        .ok();
    place.run("s --windows 8 --max-size 70kB -o a.webp").ok();
    assert!(
        ["a.mp4", "a.webm", "a.webp"]
            .iter()
            .all(|name| place.read(name).len() <= 70_000)
    );
    assert!(
        probe(&place, "a.mp4")["nb_read_frames"] == "56"
            && probe(&place, "a.webm")["nb_read_frames"] == "56"
    );
}

#[test]
#[ignore = "needs ffmpeg"]
fn video_sites_get_a_video_within_their_limits() {
    let place = Place::new();
    assert_eq!(
        place.run(&format!("s {SMALL} --for bluesky --json")).json()["output"],
        "s.mp4"
    );
    assert_eq!(probe(&place, "s.mp4")["codec_name"], "h264");
    place.run("s --for x --windows 2 --tween 0 -o a.mp4").ok();
    let stream = probe(&place, "a.mp4");
    assert!(
        stream["duration"].as_str().unwrap().parse::<f64>().unwrap() >= 0.5
            && stream["width"].as_u64() <= Some(1280)
    );
    place
        .run("s --for x --duration 3m -o a.mp4")
        .fails(2, "140 s");
    place.run("s --for x --fps 90 -o a.mp4").fails(2, "60 fps");
}

#[test]
fn a_missing_ffmpeg_is_reported_before_any_work() {
    let place = Place::new();
    without_ffmpeg(&place, "no-such-input -o a.webm").fails(1, "apt install ffmpeg");
    // Homebrew's has no libwebp.
    assert!(!without_ffmpeg(&place, "s -o a.webp").err.contains("brew"));
}

#[cfg(feature = "h264")]
#[test]
#[ignore = "needs ffmpeg"]
fn the_built_in_encoders_files_decode_without_a_message() {
    let place = Place::new();
    for options in [
        "--size 201x111",
        "--size 16x2 --windows 1",
        "--size 320x180 --style blog --transition fade",
    ] {
        let report = without_ffmpeg(&place, &format!("s {options} -o a.mp4 --json")).json();
        let decoded = outcome(
            &mut place.program("ffmpeg", "-v warning -i a.mp4 -f null -"),
            b"",
        );
        assert_eq!(decoded.ok().err, "", "{options}");
        let stream = probe(&place, "a.mp4");
        assert_eq!(stream["nb_read_frames"], report["frames"].to_string());
        assert_eq!(
            (&stream["width"], &stream["height"]),
            (&report["width"], &report["height"])
        );
    }
}

#[cfg(feature = "h264")]
#[test]
fn the_built_in_encoder_keeps_a_limit_on_any_number_of_threads() {
    let place = Place::new();
    let on_threads = |threads: &str| {
        let mut command = place.command("s --size 240x136 --max-size 60kB -o a.mp4");
        outcome(
            command.env("PATH", "").env("RAYON_NUM_THREADS", threads),
            b"",
        )
        .ok();
        place.read("a.mp4")
    };
    let file = on_threads("1");
    assert!((30_000..=60_000).contains(&file.len()), "{}", file.len());
    assert!(file == on_threads("3"));
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_story_is_tall_fast_long_enough_and_has_no_edit_list() {
    let place = Place::new();
    let check = |outcome: Outcome, width: u32| {
        outcome.ok();
        let stream = probe(&place, "s.mp4");
        assert_eq!(
            (&stream["width"], &stream["r_frame_rate"]),
            (&width.into(), &"30/1".into())
        );
        assert!(stream["duration"].as_str().unwrap().parse::<f64>().unwrap() >= 3.0);
        assert!(memchr::memmem::find(&place.read("s.mp4")[..4000], b"elst").is_none());
    };
    check(place.run("s --for stories --windows 2 --tween 1"), 1080);
    if cfg!(feature = "h264") {
        check(
            without_ffmpeg(&place, "s --for stories --size 180x320 --max-size 80kB"),
            180,
        );
    }
    place
        .run("s --for stories --fps 12")
        .fails(2, "at least 23 fps");
    place
        .run("s --for x --size 1000x200 -o a.mp4")
        .fails(2, "between 1:3 and 3:1");
    place
        .run("s --for mastodon --fps 200 -o a.mp4")
        .fails(2, "120 fps");
    place
        .run("s --for mastodon --size 4000x4000 -o a.mp4")
        .fails(2, "8294400");
    place
        .run("s --for bluesky --duration 11m --fps 1")
        .fails(2, "600 s");
}

#[cfg(unix)]
#[test]
fn a_failing_ffmpeg_leaves_the_earlier_file() {
    let place = Place::new();
    place.script(
        "bin/ffmpeg",
        r#"case "$*" in *-encoders*) echo " V libx264 H.264";; *) echo "disk on fire" >&2; exit 1;; esac"#,
    );
    place.write("a.mp4", "earlier");
    let run = |output: &str| {
        outcome(
            place
                .command(&format!("s {SMALL} -o b.gif -o {output}"))
                .env("PATH", place.path("bin")),
            b"",
        )
    };
    run("a.mp4").fails(1, "disk on fire");
    run("a.webm").fails(1, "libvpx-vp9 encoder");
    assert!(place.read("a.mp4") == b"earlier" && place.names("") == ["a.mp4", "bin", "s"]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_labelled_webp_is_exact_and_smaller_than_its_gif() {
    let place = Place::new();
    let outputs = "-o a.webp -o a.gif -o f/";
    place
        .run(&format!("s --style blog --size 640x360 {outputs}"))
        .ok();
    assert!(place.read("a.webp").len() < place.read("a.gif").len());
    let webp = image::open(place.path("a.webp")).unwrap().into_rgba8();
    assert!(psnr(&webp, &place.picture("f/0000.png")) > 55.0);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_fitted_video_uses_most_of_its_limit() {
    let place = Place::new();
    for name in ["a.mp4", "a.webm"] {
        let job = format!("s --size 480x270 -o {name} --json");
        let whole = place.run(&job).json()["bytes"].as_u64().unwrap();
        let roomy = place.run(&format!("{job} --max-size {whole}")).json();
        assert_eq!(roomy["bytes"], whole);
        let limit = whole / 3;
        let report = place.run(&format!("{job} --max-size {limit}")).json();
        let bytes = place.read(name).len() as u64;
        assert!((limit * 85 / 100..=limit).contains(&bytes), "{report}");
        assert!(report["reduced"].to_string().contains("video quality"));
    }
}

#[cfg(feature = "h264")]
#[test]
fn the_encoders_own_variables_change_no_byte() {
    let place = Place::new();
    let video = |variables: &[(&str, &str)]| {
        let mut command = place.command(&format!("s {SMALL} -o a.mp4"));
        outcome(command.env("PATH", "").envs(variables.iter().copied()), b"").ok();
        place.read("a.mp4")
    };
    assert!(video(&[]) == video(&[("RFF_SUBPEL", "0"), ("RUSTY_H264_LEGACY_CAVLC", "1")]));
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_pause_is_one_long_frame_and_all_else_keeps_its_time() {
    let place = Place::new();
    let clip = "s --style blog --size 480x270 --json";
    let report = place.run(&format!("{clip} -o f/")).json();
    let (drawn, duration) = (place.pictures("f"), report["duration_s"].as_f64().unwrap());
    let mut reports = ["a.mp4", "a.webm"]
        .map(|name| (name, place.run(&format!("{clip} -o {name}")).json()))
        .to_vec();
    if cfg!(feature = "h264") {
        reports.push((
            "b.mp4",
            without_ffmpeg(&place, &format!("{clip} -o b.mp4")).json(),
        ));
    }
    for (name, report) in reports {
        let frames = report["frames"].as_u64().unwrap();
        assert_eq!(probe(&place, name)["nb_read_frames"], frames.to_string());
        assert!(
            (frames as f64) < 0.7 * duration * 20.0,
            "{name}: {frames} frames"
        );
        let length = place.tool(
            "ffprobe",
            &format!("-v error -show_entries format=duration -of csv=p=0 {name}"),
        );
        assert!(
            (length.trim().parse::<f64>().unwrap() - duration).abs() < 0.06,
            "{name}: {length} s, not {duration}"
        );
        std::fs::create_dir(place.path(&format!("{name}.d"))).unwrap();
        place.tool(
            "ffmpeg",
            &format!("-v error -i {name} -vf fps=20 {name}.d/%04d.png"),
        );
        let shown = place.pictures(&format!("{name}.d"));
        assert!(shown.len() >= drawn.len());
        for (tick, (shown, drawn)) in shown.iter().zip(&drawn).enumerate() {
            assert!(
                psnr(shown, drawn) > 27.0,
                "{name}, tick {tick}: {}",
                psnr(shown, drawn)
            );
        }
    }

    let steady = place
        .run("s --style blog --for stories --size 270x480 --json -o c.mp4")
        .json();
    let stream = probe(&place, "c.mp4");
    assert!(steady["frames"].as_f64().unwrap() >= 23.0 * steady["duration_s"].as_f64().unwrap());
    assert_eq!(stream["r_frame_rate"], stream["avg_frame_rate"]);
}
