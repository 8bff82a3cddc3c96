//! Uses every item that was public in 0.1.0, as an outside program would. Add to it; never change it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use flamereel::{
    Background, Caption, Colors, Diff, Error, Loop, MaxSize, MotionOptions, Options,
    PictureOptions, Recording, Report, SampleOptions, Scale, Style, Target, Theme, Transition,
    ViewOptions, Weight, WindowOptions, render,
};

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn kiln() -> Recording {
    let mut recording = Recording::new();
    for millis in 0..4000 {
        let leaf = if millis < 2000 || millis % 2 == 0 {
            "stoke"
        } else {
            "glaze"
        };
        recording
            .add_sample(Duration::from_millis(millis), &["main", leaf], 1.0)
            .unwrap();
    }
    recording
}

fn every_option() -> Options {
    let mut samples = SampleOptions::default();
    samples.from = Some(Duration::from_millis(500));
    samples.to = Some(Duration::from_millis(3500));
    samples.event = None::<String>;
    samples.thread = Some(".*".to_owned());
    samples.focus = Some("main".to_owned());
    samples.exclude = Some("nothing".to_owned());
    samples.weight = Some(Weight::Count);

    let mut windows = WindowOptions::default();
    windows.count = Some(4_usize);
    windows.length = None::<Duration>;
    windows.smooth = Some(0.5_f64);
    windows.cumulative = false;
    windows.skip_idle = true;
    windows.scale = Some(Scale::Load);

    let mut motion = MotionOptions::default();
    motion.tween = Some(1_usize);
    motion.fps = Some(10.0_f64);
    motion.duration = None::<Duration>;
    motion.transition = Some(Transition::Morph);
    motion.looping = Some(Loop::Once);
    motion.hold = Some(Duration::from_secs(1));

    let mut picture = PictureOptions::default();
    picture.style = Some(Style::Blog);
    picture.theme = Some(Theme::Light);
    picture.size = Some((320_u32, 240_u32));
    picture.background = Some(Background::Color([255_u8; 4]));
    picture.area = Some([10_u32, 80, 300, 100]);
    picture.colors = Some(Colors::Io);
    picture.title = Some("Kiln".to_owned());
    picture.subtitle = Some(String::new());
    picture.labels = Some(true);
    picture.font = Some(in_repository("assets/font/JetBrainsMono-Medium-subset.ttf"));
    picture.font_size = Some(11.0_f32);
    picture.min_width = Some(2.0_f32);
    picture.raw = false;

    let mut view = ViewOptions::default();
    view.reverse = false;
    view.inverted = true;
    view.flamechart = false;
    view.diff = Some(Diff::Against(Arc::new(kiln())));
    view.search = Some("stoke".to_owned());
    view.captions = vec![(Duration::from_secs(1), "lit".to_owned())];
    view.no_captions = false;

    let mut options = Options::default();
    options.samples = samples;
    options.windows = windows;
    options.motion = motion;
    options.picture = picture;
    options.view = view;
    options.max_size = MaxSize::Bytes(500_000_u64);
    options.target = Some(Target::Github);
    options
}

#[test]
fn every_option_and_every_part_of_the_report() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("a.gif");
    let report: Report = render(&kiln(), &every_option(), &path).unwrap();
    let Report {
        output,
        bytes,
        width,
        height,
        frames,
        duration,
        windows,
        samples,
        ..
    } = report.clone();
    assert_eq!(
        (output, bytes),
        (path.clone(), path.metadata().unwrap().len())
    );
    assert_eq!(
        (width, height, windows, samples),
        (320_u32, 240_u32, 4_usize, 3000.0_f64)
    );
    assert!((2..=7_usize).contains(&frames) && (duration - 1.7_f64).abs() < 1e-9);
    assert!(report.alt_text.contains("glaze"));
    assert_eq!(report.reduced, Vec::<String>::new());
    assert!(
        report
            .warnings
            .iter()
            .all(|warning: &String| !warning.is_empty())
    );
    let Caption {
        text,
        start,
        end,
        function,
        ..
    } = &report.captions[0];
    assert_eq!(
        (text.as_str(), *start, *end, function),
        ("lit", 1.0, 1.0, &None::<String>)
    );
    assert_eq!(report.captions[1].function.as_deref(), Some("glaze"));
}

#[test]
fn recordings_come_from_files_and_streams() {
    let path = in_repository("tests/data/service.perf.txt.gz");
    let from_file = Recording::read(&[&path]).unwrap();
    let from_stream = Recording::from_reader(std::fs::File::open(&path).unwrap()).unwrap();
    let warnings: &[String] = from_file.warnings();
    assert_eq!(warnings, from_stream.warnings());
    assert!(Recording::default().warnings().is_empty());
}

#[test]
fn every_variant_is_its_own() {
    fn all_differ<T: Clone + Eq + std::fmt::Debug + Send + Sync>(variants: &[T]) {
        for (index, variant) in variants.iter().enumerate() {
            assert!(!variants[..index].contains(variant), "{variant:?}");
        }
    }
    fn copies_differ<T: Copy + Eq + std::fmt::Debug + Send + Sync>(variants: &[T]) {
        all_differ(variants);
    }
    use Colors::*;
    use Target::*;
    copies_differ(&[Fire, Hot, Mem, Io, Java, Js, Python, Rust, Colorblind]);
    copies_differ(&[Red, Orange, Yellow, Green, Aqua, Blue, Purple]);
    copies_differ(&[X, Mastodon, Bluesky, Github, Discord]);
    copies_differ(&[DiscordEmoji, SlackEmoji, Linkedin, Email]);
    copies_differ(&[Style::Fire, Style::Blog]);
    copies_differ(&[Theme::Dark, Theme::Light]);
    copies_differ(&[Scale::Load, Scale::Share]);
    copies_differ(&[Weight::Count, Weight::Period]);
    copies_differ(&[Transition::Morph, Transition::Fade, Transition::Cut]);
    copies_differ(&[Loop::Palindrome, Loop::Forward, Loop::Once]);
    copies_differ(&[MaxSize::Auto, MaxSize::Unlimited, MaxSize::Bytes(1)]);
    let file = Background::File(PathBuf::new());
    all_differ(&[Background::Fireplace, Background::Transparent, file]);
    all_differ(&[Diff::First, Diff::Previous].map(|diff| format!("{:?}", diff.clone())));
    assert_eq!(MaxSize::default(), MaxSize::Auto);
}

#[test]
fn values_can_cross_threads_and_panics() {
    fn is_plain<T: Clone + Default + std::fmt::Debug + Send + Sync + std::panic::UnwindSafe>()
    -> String {
        std::thread::scope(|scope| {
            scope
                .spawn(|| format!("{:?}", T::default().clone()))
                .join()
                .unwrap()
        })
    }
    assert!(is_plain::<Recording>().starts_with("Recording"));
    assert!(is_plain::<Options>().starts_with("Options"));
}

#[test]
fn every_error_can_be_told_apart() {
    fn kind(error: &Error) -> &'static str {
        let _: &(dyn std::error::Error + Send + Sync + 'static) = error;
        match error {
            Error::Read { path, source, .. }
                if path.is_absolute() && source.raw_os_error().is_some() =>
            {
                "read"
            }
            Error::Write { path, source, .. }
                if path.is_absolute() && source.raw_os_error().is_none() =>
            {
                "write"
            }
            Error::TooLarge {
                limit,
                smallest,
                advice,
                ..
            } if smallest > limit && !advice.is_empty() => "large",
            Error::Input(_) => "input",
            Error::NoSamples(_) => "no samples",
            Error::Options(_) => "options",
            Error::Limit(_) => "limit",
            Error::Program(_) => "program",
            _ => "other",
        }
    }
    let directory = tempfile::tempdir().unwrap();
    let path = |name: &str| directory.path().join(name);
    let mut tiny = every_option();
    tiny.max_size = MaxSize::Bytes(10);
    let errors = [
        Recording::read(&[path("missing")]).unwrap_err(),
        render(&kiln(), &every_option(), path("missing/a.gif")).unwrap_err(),
        render(&kiln(), &tiny, path("a.gif")).unwrap_err(),
        Recording::from_reader(&b"<html>"[..]).unwrap_err(),
        render(&Recording::new(), &Options::default(), path("a.gif")).unwrap_err(),
        render(&kiln(), &Options::default(), path("a.doc")).unwrap_err(),
        Recording::new()
            .add_sample(Duration::ZERO, &["main"], -1.0)
            .unwrap_err(),
        Error::Program(String::new()),
    ];
    let kinds = [
        "read",
        "write",
        "large",
        "input",
        "no samples",
        "options",
        "limit",
        "program",
    ];
    assert_eq!(errors.each_ref().map(kind), kinds);
}
