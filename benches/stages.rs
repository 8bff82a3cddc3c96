//! Each stage of the reference job alone, and the same in the fire style.

mod support;

use divan::{Bencher, black_box};
use flamereel::internal::{
    Animation, Clip, Encoder, Format, Indexer, Job, Plan, Reduction, Rules, Storyboard, windows,
};
use flamereel::{Background, Loop, Options, Recording, Style};

const STYLES: [Style; 2] = [Style::Blog, Style::Fire];

fn main() {
    divan::Divan::default()
        .sample_count(15)
        .config_with_args()
        .main();
}

fn with_clip(style: Style, measure: impl FnOnce(&Clip<'_>, &Plan)) {
    let recording = Recording::from_reader(support::recording_text().as_slice()).unwrap();
    let mut options = Options::default();
    (
        options.windows.count,
        options.motion.tween,
        options.motion.looping,
    ) = (Some(30), Some(4), Some(Loop::Palindrome));
    options.picture.style = Some(style);
    options.picture.background = support::background()
        .filter(|_| style == Style::Blog)
        .map(Background::File);
    let clip = Clip::new(&recording, &options).unwrap();
    measure(
        &clip,
        &Plan::new(&clip, Format::Gif, &Rules::ANY, Reduction::NONE).unwrap(),
    );
}

#[divan::bench]
fn read(bencher: Bencher<'_, '_>) {
    let text = support::recording_text();
    bencher
        .counter(divan::counter::BytesCount::of_slice(&text))
        .bench(|| Recording::from_reader(text.as_slice()).unwrap());
}

/// Tidying, captions, and opening the background.
#[divan::bench(args = STYLES)]
fn prepare(bencher: Bencher<'_, '_>, style: Style) {
    with_clip(style, |clip, _| {
        bencher.bench(|| Clip::new(clip.selection.recording, clip.options).unwrap())
    });
}

#[divan::bench(args = STYLES)]
fn window(bencher: Bencher<'_, '_>, style: Style) {
    with_clip(style, |clip, plan| {
        bencher.bench(|| windows::build(&clip.selection, &clip.profile, &plan.windows).unwrap())
    });
}

/// All scenes of the clip.
#[divan::bench(args = STYLES)]
fn lay_out(bencher: Bencher<'_, '_>, style: Style) {
    with_clip(style, |clip, plan| {
        bencher
            .with_inputs(|| windows::build(&clip.selection, &clip.profile, &plan.windows).unwrap())
            .bench_values(|windows| {
                let storyboard = Storyboard::new(
                    plan.scene.clone(),
                    &clip.selection,
                    &clip.profile,
                    &clip.typeface,
                    windows,
                    plan.timing.scenes(),
                );
                (0..plan.timing.ticks).for_each(|tick| drop(black_box(storyboard.scene(tick))));
            });
    });
}

/// One frame.
#[divan::bench(args = STYLES)]
fn render(bencher: Bencher<'_, '_>, style: Style) {
    with_clip(style, |clip, plan| {
        let animation = Animation::new(clip, plan).unwrap();
        bencher.bench(|| animation.with_frame(60, |frame| black_box(frame).width()));
    });
}

/// The palette, and the background's dither.
#[divan::bench(args = STYLES)]
fn quantise(bencher: Bencher<'_, '_>, style: Style) {
    with_clip(style, |clip, plan| {
        bencher
            .with_inputs(|| Animation::new(clip, plan).unwrap())
            .bench_values(Indexer::new)
    });
}

/// The whole GIF, with the drawing of its frames.
#[divan::bench(args = STYLES)]
fn encode(bencher: Bencher<'_, '_>, style: Style) {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("out.gif");
    with_clip(style, |clip, plan| {
        let encoder = Encoder::new(Format::Gif, Animation::new(clip, plan).unwrap());
        bencher.bench(|| {
            encoder
                .write(&Job {
                    path: &path,
                    shown_path: &path,
                    scratch: directory.path(),
                    progress: &|_, _| {},
                })
                .unwrap()
        });
    });
}
