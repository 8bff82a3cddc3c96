//! The steps of the reference job alone, and the same in the fire style.

mod support;

use divan::Bencher;
use flamereel::{Background, Format, Loop, Options, Recording, Reel, Style};

const STYLES: [Style; 2] = [Style::Blog, Style::Fire];

fn main() {
    divan::Divan::default()
        .sample_count(15)
        .config_with_args()
        .main();
}

fn job(style: Style) -> (Recording, Options) {
    let recording = Recording::from_reader(support::recording_text().as_slice()).unwrap();
    let mut options = Options::default();
    options.windows.count = Some(30);
    options.motion.tween = Some(4);
    options.motion.looping = Some(Loop::Palindrome);
    options.picture.style = Some(style);
    if style == Style::Blog {
        options.picture.background = Some(Background::Bytes(support::background().into()));
    }
    (recording, options)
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
    let (recording, options) = job(style);
    bencher.bench(|| Reel::new(&recording, &options).unwrap());
}

/// Windows, and the layout of all scenes.
#[divan::bench(args = STYLES)]
fn lay_out(bencher: Bencher<'_, '_>, style: Style) {
    let (recording, options) = job(style);
    let reel = Reel::new(&recording, &options).unwrap();
    bencher.bench(|| reel.frames().unwrap());
}

/// All frames, in true colour.
#[divan::bench(args = STYLES)]
fn draw(bencher: Bencher<'_, '_>, style: Style) {
    let (recording, options) = job(style);
    let reel = Reel::new(&recording, &options).unwrap();
    bencher
        .with_inputs(|| reel.frames().unwrap())
        .bench_values(Iterator::count);
}

/// The whole GIF, with its layout, palette and drawing.
#[divan::bench(args = STYLES)]
fn encode(bencher: Bencher<'_, '_>, style: Style) {
    let (recording, options) = job(style);
    let reel = Reel::new(&recording, &options).unwrap();
    bencher.bench(|| reel.write_to(Format::Gif, std::io::sink()).unwrap());
}
