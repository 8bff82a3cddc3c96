//! Uses every item that 0.2.0 added to the API, as an outside program would. Add to it; never change it.

use std::ops::{ControlFlow, Range};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use flamereel::{
    At, Background, Beat, Change, ChangeKind, Colors, CompareOptions, ComparedFunction, Comparison,
    Config, Diff, Error, Folded, Format, Frame, FrameOptions, Frames, HotFunction, InputFormat,
    Layout, Options, Output, Overview, Per, Phase, Progress, ReadOptions, Recording, Reel, Report,
    SampleCount, SampleOptions, Style, Target,
};

const FONT: &[u8] = include_bytes!("../assets/font/JetBrainsMono-Medium-subset.ttf");

/// `glaze` joins `stoke` for the second half.
fn kiln(millis: u64) -> Recording {
    let mut recording = Recording::new();
    for now in 0..millis {
        let time = Duration::from_millis(now);
        recording
            .add_sample_on("oven", time, &["main", "stoke"], 1.0)
            .unwrap();
        if now >= 2000 {
            recording
                .add_sample_on("oven", time, &["main", "glaze"], 1.0)
                .unwrap();
        }
    }
    recording
}

fn small() -> Options {
    let mut options = Options::default();
    options.picture.size = Some((320, 240));
    options.motion.fps = Some(2.0);
    options
}

#[test]
fn the_new_options() {
    let mut read = ReadOptions::default();
    read.format = Some(InputFormat::Folded);
    read.lines = false;
    read.no_inline = false;
    let mut frames = FrameOptions::default();
    frames.own = Some("stoke|glaze".to_owned());
    frames.merge_threads = true;
    let mut beat = Beat::new(At::Time(Duration::from_secs(2)), "Glazing");
    beat.until = Some(Duration::from_secs(3));
    beat.detail = "At last".to_owned();
    beat.highlight = Some("paint".to_owned());
    beat.zoom = Some(true);
    beat.pause = Some(Duration::from_secs(1));
    assert_eq!(
        (beat.at, beat.text.as_str()),
        (At::Time(Duration::from_secs(2)), "Glazing")
    );

    let mut options = small();
    options.read = read;
    options.frames = frames;
    options.samples.root = Some("main".to_owned());
    options.samples.hide = vec!["oven".to_owned()];
    options.samples.rename = vec![("glaze".to_owned(), "paint".to_owned())];
    options.picture.style = Some(Style::Blog);
    options.picture.palette = vec![[1_u8, 2, 3]];
    options.picture.accent = Some([0_u8, 255, 0]);
    options.picture.font_bytes = Some(Arc::from(FONT));
    let svg = br#"<svg xmlns="http://www.w3.org/2000/svg" width="4" height="3"/>"#;
    options.picture.background = Some(Background::Bytes(Arc::from(&svg[..])));
    options.view.at = Some(Duration::from_secs(3));
    options.view.beats = vec![beat.clone()];
    options.validate().unwrap();

    let recording = kiln(4000);
    let reel = Reel::new(&recording, &options).unwrap();
    assert_eq!(reel.beats(), [beat]);
    let _: &[String] = reel.warnings();
    let mut png = Vec::new();
    let report: Report = reel.write_to(Format::Png, &mut png).unwrap();
    assert_eq!(report.captions[0].function.as_deref(), Some("paint"));
    let (encoder, _): (Option<String>, Vec<Phase>) = (report.encoder, report.phases);
    assert!(png.starts_with(b"\x89PNG") && encoder.is_none() && report.comparison.is_none());
}

#[test]
fn the_names_of_choices() {
    fn names<T: std::str::FromStr<Err = Error> + std::fmt::Display + PartialEq>(
        all: &[T],
    ) -> String {
        assert!(
            all.iter()
                .all(|one| one.to_string().parse::<T>().is_ok_and(|read| read == *one))
        );
        all.iter().map(T::to_string).collect::<Vec<_>>().join(" ")
    }
    use Format::*;
    use InputFormat::*;
    assert_eq!(
        names(&[Gif, Mp4, Webm, Webp, Apng, Svg, Png, Html]),
        "gif mp4 webm webp apng svg png html"
    );
    assert_eq!(
        names(&[
            PerfData,
            PerfScript,
            Jfr,
            Cpuprofile,
            ChromeTrace,
            TraceEvent,
            Speedscope,
            Firefox,
            Stackprof
        ]),
        "perf-data perf-script jfr cpuprofile chrome-trace trace-event speedscope firefox stackprof"
    );
    assert_eq!(
        names(&[
            Pprof,
            Xctrace,
            MacosSample,
            Austin,
            Bpftrace,
            Bcc,
            Dtrace,
            InputFormat::Folded
        ]),
        "pprof xctrace macos-sample austin bpftrace bcc dtrace folded"
    );
    assert_eq!(names(&[Layout::Morph, Layout::Side]), "morph side");
    assert_eq!(names(&[Per::Total, Per::Second]), "total second");
    assert_eq!(names(&[ChangeKind::Share, ChangeKind::Load]), "share load");
    assert_eq!(
        names(&[Target::Card, Target::Slide, Target::Stories]),
        "card slide stories"
    );
    assert_eq!(
        (names(&[Style::Classic]), names(&[Colors::Phases])),
        ("classic".into(), "phases".into())
    );
    assert_eq!(Target::Card.format(), Png);
}

#[test]
fn outputs_frames_and_progress() {
    let (directory, recording, options) = (tempfile::tempdir().unwrap(), kiln(4000), small());
    let latest = AtomicUsize::new(0);
    let reel = Reel::new(&recording, &options)
        .unwrap()
        .on_progress(|progress: Progress| {
            assert!(progress.done <= progress.total);
            latest.store(progress.output, Ordering::Relaxed);
            ControlFlow::Continue(())
        });
    let outputs =
        ["a.gif", "a.svg"].map(|name| Output::new(directory.path().join(name), &options).unwrap());
    assert_eq!(
        (
            reel.save_all(&outputs).unwrap().len(),
            latest.load(Ordering::Relaxed)
        ),
        (2, 1)
    );
    let mut frames: Frames<'_> = reel.frames().unwrap();
    assert!(frames.len() > 1);
    let Frame {
        width,
        height,
        rgba,
        duration,
        ..
    } = frames.next().unwrap();
    assert_eq!(
        (width, height, rgba.len(), duration),
        (320_u32, 240_u32, 320 * 240 * 4, Duration::from_millis(500))
    );
    drop(frames);
    let cancelled = reel
        .on_progress(|_| ControlFlow::Break(()))
        .save(directory.path().join("b.gif"));
    assert!(matches!(cancelled, Err(Error::Cancelled)));
}

#[test]
fn a_comparison() {
    let mut compare = CompareOptions::default();
    compare.layout = Some(Layout::Morph);
    compare.per = Some(Per::Total);
    compare.names = Some(["old".to_owned(), "new".to_owned()]);
    let mut options = small();
    options.compare = compare;
    options.view.beats = vec![Beat::new(At::Before, "Then"), Beat::new(At::End, "Now")];
    let reel = Reel::compare(&kiln(4000), &kiln(2000), &options).unwrap();
    let Comparison {
        before,
        after,
        unit,
        change,
        is_within_noise,
        functions,
        ..
    } = reel.comparison().unwrap();
    assert_eq!(
        (before, after, unit.as_str(), is_within_noise),
        (6000.0, 2000.0, "samples", false)
    );
    assert!((change + 2.0 / 3.0).abs() < 1e-9);
    let is_glaze = |one: &ComparedFunction| {
        (one.function.as_str(), one.before, one.after) == ("glaze", 2000.0, 0.0)
    };
    assert!(functions.iter().any(is_glaze));
}

#[test]
fn an_overview_and_folded_stacks() {
    let recording = kiln(4000);
    let Overview {
        format,
        event,
        samples,
        range,
        events,
        threads,
        hottest,
        phases,
        changes,
        no_change_reason,
        warnings,
        ..
    } = recording.overview(&Options::default()).unwrap();
    let _: (
        String,
        String,
        Option<Range<f64>>,
        Vec<SampleCount>,
        Vec<String>,
    ) = (format, event, range, events, warnings);
    assert_eq!((samples, no_change_reason), (6000.0, None::<String>));
    assert_eq!(
        (threads[0].name.as_str(), threads[0].samples),
        ("oven", 6000.0)
    );
    let HotFunction { name, share, .. } = &hottest[0];
    assert!(name == "stoke" && *share > 0.6);
    assert!(phases.iter().any(
        |Phase {
             function,
             during,
             share,
             ..
         }| function == "glaze" && during.start > 1.5 && *share > 0.3
    ));
    let Change {
        kind,
        function,
        text,
        before,
        after,
        load_factor,
        during,
        repeats,
        cost,
        context,
        ..
    } = changes[0].clone();
    assert_eq!(
        (kind, function.as_str(), before, repeats),
        (ChangeKind::Share, "glaze", 0.0, Vec::<Range<f64>>::new())
    );
    assert!(
        text.contains("glaze")
            && after > 0.4
            && load_factor > Some(1.5)
            && cost > 0.0
            && context.start < during.start
    );

    let folded: Folded<'_> = recording.fold(&SampleOptions::default()).unwrap();
    let mut text = Vec::new();
    folded.write_to(&mut text).unwrap();
    assert!(folded.warnings().is_empty());
    assert_eq!(text, b"oven;main;glaze 2000\noven;main;stoke 4000\n");
}

#[test]
fn a_config() {
    let directory = tempfile::tempdir().unwrap();
    let path = |name: &str| -> PathBuf { directory.path().join(name) };
    std::fs::write(path("one"), "main;work 7\n").unwrap();
    let baseline = Recording::read_with(&[path("one")], &ReadOptions::default()).unwrap();
    let mut config = Config::default();
    config.inputs = vec![path("one")];
    config.outputs = vec![path("a.gif")];
    config.compare = false;
    config.options.view.diff = Some(Diff::Against(Arc::new(baseline)));
    config.save(path("p.toml")).unwrap();
    let mut flags = Config::default();
    (flags.json, flags.quiet) = (true, true);
    config.override_with(&flags);
    assert!(config.save(path("p.toml")).is_err());
    config.replace(path("p.toml")).unwrap();
    let read = Config::read(path("p.toml")).unwrap();
    assert!(read.json && read.quiet && read.inputs == config.inputs);
    assert!(matches!(read.options.view.diff, Some(Diff::Against(_))));
}
