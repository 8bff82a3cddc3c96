//! Pictures that must not change by accident. `BLESS=1 cargo test golden` accepts new ones.

use image::{Rgba, RgbaImage};

use crate::support::{Place, repository};

/// Rounding differs a little between processors.
const MOST_DIFFERENT_PIXELS: usize = 20;

fn check(name: &str, options: &str) {
    let place = Place::new();
    place.write("other", place.run("fold s --from 3 --to 5").ok().out);
    place
        .run(&format!(
            "s --size 480x270 --windows 8 --tween 1 --loop forward {options} -o f/"
        ))
        .ok();
    let (drawn, path) = (
        place.picture("f/0009.png"),
        repository(&format!("tests/golden/{name}.png")),
    );
    if std::env::var_os("BLESS").is_some() {
        let file = std::fs::File::create(&path).unwrap();
        let encoder = image::codecs::png::PngEncoder::new_with_quality(
            file,
            image::codecs::png::CompressionType::Best,
            Default::default(),
        );
        image::DynamicImage::from(drawn.clone())
            .into_rgb8()
            .write_with_encoder(encoder)
            .unwrap();
    }
    let golden = image::open(&path).unwrap().into_rgba8();
    let differs = |x: u32, y: u32| {
        drawn[(x, y)]
            .0
            .iter()
            .zip(golden[(x, y)].0)
            .any(|(a, b)| a.abs_diff(b) > 8)
    };
    let marked = RgbaImage::from_fn(480, 270, |x, y| {
        if differs(x, y) {
            Rgba([0, 255, 0, 255])
        } else {
            drawn[(x, y)]
        }
    });
    if golden
        .enumerate_pixels()
        .filter(|&(x, y, _)| differs(x, y))
        .count()
        > MOST_DIFFERENT_PIXELS
    {
        let marked_path = format!("{}/{name}-differences.png", env!("CARGO_TARGET_TMPDIR"));
        marked.save(&marked_path).unwrap();
        panic!("{name} has changed; {marked_path} marks where in green");
    }
}

macro_rules! goldens {
    ($($name:ident: $options:literal,)+) => {$(
        #[test]
        fn $name() {
            check(stringify!($name), $options);
        }
    )+};
}

goldens! {
    fire: "",
    fire_blue_with_labels: "--colors blue --background black --labels",
    fire_with_sign: "--title Greetings --subtitle all --caption 9s=deploy",
    classic: "--style classic",
    blog_in_fireplace: "--style blog --background fireplace",
    blog: "--style blog",
    blog_light: "--style blog --theme light --title Service --subtitle slowing --caption 9s=deploy",
    raw: "--style blog --raw --no-labels",
    reverse: "--style blog --reverse",
    inverted: "--style blog --inverted",
    flamechart: "--style blog --flamechart",
    diff_first: "--style blog --diff first",
    diff_previous: "--style blog --diff previous",
    diff_file: "--style blog --diff other",
    search: "--style blog --search Json",
    focus: "--style blog --focus handleRequest --exclude Json --min-width 12",
    cumulative: "--style blog --cumulative --scale load",
    colors_js: "--style blog --colors js",
    colors_colorblind: "--style blog --colors colorblind --font-size 13",
}
