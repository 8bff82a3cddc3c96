use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use flamereel::{
    Background, Colors, Diff, Error, Format, MaxSize, Options, Output, Recording, Reel, Style,
    Target,
};

use crate::support::{Place, SERVICE, SMALL, repository};

#[path = "../../examples/from_samples.rs"]
mod from_samples;
#[path = "../../examples/to_memory.rs"]
mod to_memory;

fn service() -> Recording {
    Recording::read(&[SERVICE]).unwrap()
}

/// The same as `SMALL`.
fn small() -> Options {
    let mut options = Options::default();
    options.picture.size = Some((240, 136));
    options.windows.count = Some(5);
    options.motion.tween = Some(2);
    options
}

fn in_memory(recording: &Recording, options: &Options, format: Format) -> Vec<u8> {
    let mut file = Vec::new();
    let report = Reel::new(recording, options)
        .unwrap()
        .write_to(format, &mut file)
        .unwrap();
    assert_eq!(report.bytes, file.len() as u64);
    file
}

#[test]
fn the_example_renders_a_gif_from_samples_in_memory() {
    let place = Place::new();
    let report = from_samples::render_server(&place.path("a.gif")).unwrap();
    assert_eq!(
        (report.frames, report.bytes),
        (
            place.animation("a.gif").len(),
            place.read("a.gif").len() as u64
        )
    );
    assert!(report.bytes <= 200_000 && report.samples == 10_000.0);
    assert_eq!(
        report.captions[0].text,
        "From 5.0 s, compress takes 40% of the samples, up from 0%."
    );
}

#[test]
fn the_example_renders_to_memory_with_progress_and_cancels_halfway() {
    // On one thread a batch is at most 16 of the clip's frames.
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .unwrap();
    let run = |patience: f64| {
        let parts = Mutex::new(Vec::new());
        let show = |part: f64| parts.lock().unwrap().push(part);
        let gif = pool.install(|| to_memory::render_gif(&service(), patience, show));
        (gif, parts.into_inner().unwrap())
    };
    let (gif, parts) = run(f64::INFINITY);
    let place = Place::new();
    place.run("s").ok();
    assert!(gif.unwrap() == place.read("s.gif"));
    assert!(parts.is_sorted() && parts.len() > 4 && parts.last() == Some(&1.0));

    let (gif, parts) = run(0.5);
    assert!(matches!(gif, Err(Error::Cancelled)));
    assert!((0.5..0.7).contains(parts.last().unwrap()), "{parts:?}");
}

#[test]
fn one_reel_writes_what_the_command_writes_to_files_and_to_memory() {
    let place = Place::new();
    let recording = service();
    let reel = Reel::new(&recording, &small()).unwrap();
    for format in [Format::Gif, Format::Apng, Format::Svg, Format::Png] {
        place.run(&format!("s {SMALL} -o command.{format}")).ok();
        reel.save(place.path(&format!("saved.{format}"))).unwrap();
        let expected = place.read(&format!("command.{format}"));
        assert!(place.read(&format!("saved.{format}")) == expected);
        assert!(in_memory(&recording, &small(), format) == expected);
    }
}

#[test]
fn a_writer_gets_only_the_file_that_fits() {
    let mut options = small();
    let full = in_memory(&service(), &options, Format::Apng).len() as u64;
    options.max_size = MaxSize::Bytes(full / 4);
    let place = Place::new();
    place.write("a.apng", in_memory(&service(), &options, Format::Apng));
    assert!(place.read("a.apng").len() as u64 <= full / 4);
    assert_eq!(place.animation("a.apng").len(), 24);
}

#[test]
fn frames_are_those_of_a_directory_with_their_times() {
    let place = Place::new();
    place
        .run(&format!("s {SMALL} --style blog --hold 1 -o f/"))
        .ok();
    let mut options = small();
    options.picture.style = Some(Style::Blog);
    options.motion.hold = Some(Duration::from_secs(1));
    let recording = service();
    let reel = Reel::new(&recording, &options).unwrap();
    assert_eq!(reel.frames().unwrap().len(), 13);
    let frames: Vec<_> = reel.frames().unwrap().collect();
    for (frame, picture) in frames.iter().zip(place.pictures("f")) {
        assert!(
            (frame.width, frame.height) == picture.dimensions() && frame.rgba == *picture.as_raw()
        );
    }
    let millis = |at: usize| (frames[at].duration.as_secs_f64() * 1e3).round();
    assert_eq!((frames.len(), millis(0), millis(12)), (13, 50.0, 1050.0));
}

#[test]
fn a_cancelled_render_replaces_nothing() {
    let place = Place::new();
    place.write("a.gif", "earlier");
    let recording = service();
    for second in ["b.gif", "b.apng", "b.svg", "b.png", "b/"] {
        let reel = Reel::new(&recording, &small())
            .unwrap()
            .on_progress(|progress| match progress.output == 1 && progress.done > 0 {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            });
        let outputs =
            ["a.gif", second].map(|name| Output::new(place.path(name), &small()).unwrap());
        assert!(
            matches!(reel.save_all(&outputs), Err(Error::Cancelled)),
            "{second}"
        );
        drop(outputs);
        assert!(place.read("a.gif") == b"earlier" && place.names("") == ["a.gif", "s"]);
    }
}

#[test]
fn an_output_never_replaces_what_was_read() {
    let place = Place::new();
    for name in ["recording.gif", "baseline.gif", "f/0001.png"] {
        place.write(name, place.read("s"));
    }
    place.run(&format!("s {SMALL} -o background.gif")).ok();
    let recording =
        Recording::read(&[place.path("recording.gif"), place.path("f/0001.png")]).unwrap();
    let baseline = Recording::read(&[place.path("baseline.gif")]).unwrap();
    let mut options = small();
    options.view.diff = Some(Diff::Against(Arc::new(baseline)));
    options.picture.background = Some(Background::File(place.path("background.gif")));
    for name in ["f/../recording.gif", "baseline.gif", "background.gif", "f/"] {
        let error = flamereel::render(&recording, &options, place.path(name)).unwrap_err();
        assert!(
            error.to_string().contains("would replace the input"),
            "{name}: {error}"
        );
    }
    assert!(place.read("recording.gif") == place.read("s"));
}

#[test]
fn a_font_and_a_background_can_be_bytes() {
    let recording = service();
    let picture = repository("tests/golden/fire.png");
    let font = repository("assets/font/JetBrainsMono-Medium-subset.ttf");
    let mut from_files = small();
    from_files.picture.style = Some(Style::Blog);
    let mut from_bytes = from_files.clone();
    from_bytes.picture.background =
        Some(Background::Bytes(std::fs::read(&picture).unwrap().into()));
    from_bytes.picture.font_bytes = Some(std::fs::read(&font).unwrap().into());
    from_files.picture.background = Some(Background::File(picture));
    from_files.picture.font = Some(font);
    let png = |options: &Options| in_memory(&recording, options, Format::Png);
    assert!(png(&from_bytes) == png(&from_files));

    from_bytes.picture.font_bytes = Some(Arc::from(&b"no font"[..]));
    let error = Reel::new(&recording, &from_bytes).unwrap_err();
    assert!(error.to_string().contains("is not a font"));
}

#[test]
fn samples_on_named_threads_can_be_filtered_inspected_and_folded() {
    let mut recording = Recording::new();
    for (second, thread, leaf) in [(0, "ui", "paint"), (1, "net", "read"), (2, "net", "read")] {
        recording
            .add_sample_on(thread, Duration::from_secs(second), &["main", leaf], 1.0)
            .unwrap();
    }
    let mut options = Options::default();
    let overview = recording.overview(&options).unwrap();
    let threads: Vec<_> = overview
        .threads
        .iter()
        .map(|thread| (thread.name.as_str(), thread.samples))
        .collect();
    assert_eq!(threads, [("net", 2.0), ("ui", 1.0)]);
    assert_eq!(
        (overview.range, overview.hottest[0].name.as_str()),
        (Some(0.0..2.0), "read")
    );

    options.samples.thread = Some("net".into());
    let mut folded = Vec::new();
    recording
        .fold(&options.samples)
        .unwrap()
        .write_to(&mut folded)
        .unwrap();
    assert_eq!(folded, b"net;main;read 2\n");
}

#[test]
fn choices_parse_from_their_names() {
    assert_eq!("blog".parse::<Style>().unwrap(), Style::Blog);
    assert_eq!(
        "Slack-Emoji".parse::<Target>().unwrap().to_string(),
        "slack-emoji"
    );
    assert!(
        "mauve"
            .parse::<Colors>()
            .unwrap_err()
            .to_string()
            .contains("purple")
    );
}

#[test]
fn named_streams_are_read_as_a_directory_is() {
    let directory = repository("tests/data/leak");
    let files = std::fs::read_dir(&directory)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut contents: Vec<_> = files
        .map(|path| (path.clone(), std::fs::read(path).unwrap()))
        .collect();
    contents.push((".DS_Store".into(), b"\0\0\0\x01Bud1".to_vec()));
    let readers = contents
        .iter()
        .rev()
        .map(|(name, bytes)| (name, bytes.as_slice()));
    let streamed = Recording::from_readers(readers, &Default::default()).unwrap();
    let [ours, theirs] = [streamed, Recording::read(&[directory]).unwrap()].map(|recording| {
        recording
            .overview(&Options::default())
            .unwrap()
            .finding
            .headline
    });
    assert!(
        ours == theirs && ours.contains("addToCache grows"),
        "{ours}"
    );
}

#[test]
fn a_freeze_frame_is_a_frame_of_the_clip_and_its_boxes_can_be_edited() {
    let recording = Recording::read(&[repository(SERVICE)]).unwrap();
    for style in ["fire", "blog"] {
        let text = format!(
            "version = 1\nstyle = '{style}'\nsize = '480x270'\nwindows = 4\ntween = 1\nhold = 0"
        );
        let mut options = flamereel::Config::from_bytes(text.as_bytes(), "a.toml")
            .unwrap()
            .options;
        let reel = Reel::new(&recording, &options).unwrap();
        let frozen = reel.freeze_frame(Format::Gif, 0.3).unwrap();
        assert!(
            reel.frames()
                .unwrap()
                .any(|frame| frame.rgba == frozen.frame.rgba)
        );
        assert!(matches!(frozen.at, flamereel::At::Time(_)));

        let is_handler = |found: &&flamereel::FunctionBox| found.function == "handleRequest";
        let handler = frozen.boxes.iter().find(is_handler).unwrap();
        let [left, top, width, height] = handler.area;
        assert!(left >= 0 && top > 0 && width > 100 && left + width <= 480 && top + height < 270);
        options.samples.hide = vec![handler.pattern.clone()];
        let hidden = Reel::new(&recording, &options)
            .unwrap()
            .freeze_frame(Format::Gif, 0.3)
            .unwrap();
        assert!(!hidden.boxes.is_empty() && !hidden.boxes.iter().any(|found| is_handler(&found)));
    }
}

#[test]
fn an_error_comes_in_parts_and_the_users_words_stay_text() {
    use flamereel::Part;
    let recording = flamereel::Recording::demo().unwrap();
    let mut options = flamereel::Options::default();
    options.samples.event = Some("a; --from `b`".into());
    let message = recording.overview(&options).unwrap_err().message();
    let cause = "no samples of the event 'a; --from `b`'";
    assert_eq!(message.cause, [Part::Text(cause.into())]);
    assert_eq!(message.advice.len(), 1);
    assert_eq!(message.advice[0][0], Part::Option("event"));
}
