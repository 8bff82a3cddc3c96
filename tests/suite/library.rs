use std::time::Duration;

use flamereel::{Error, MaxSize, Options, Recording};

use crate::support::{Place, SERVICE, SMALL};

#[path = "../../examples/from_samples.rs"]
mod from_samples;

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
    assert_eq!(report.captions[0].text, "compress 0% → 40%");
}

#[test]
fn the_library_and_the_command_write_the_same_file() {
    let (place, mut options) = (Place::new(), Options::default());
    (
        options.picture.size,
        options.windows.count,
        options.motion.tween,
    ) = (Some((240, 136)), Some(5), Some(2));
    flamereel::render(
        &Recording::read(&[SERVICE]).unwrap(),
        &options,
        place.path("a.gif"),
    )
    .unwrap();
    place.run(&format!("s {SMALL}")).ok();
    assert!(place.read("a.gif") == place.read("s.gif"));
}

#[test]
fn errors_are_typed() {
    let (place, mut recording, mut options) = (Place::new(), Recording::new(), Options::default());
    assert!(matches!(
        flamereel::render(&recording, &options, place.path("a.gif")),
        Err(Error::NoSamples(_))
    ));
    assert!(matches!(
        recording.add_sample(Duration::ZERO, &["main"], f64::NAN),
        Err(Error::Limit(_))
    ));
    recording
        .add_sample(Duration::ZERO, &["main"], 1.0)
        .unwrap();
    options.max_size = MaxSize::Bytes(10);
    assert!(matches!(
        flamereel::render(&recording, &options, place.path("a.gif")),
        Err(Error::TooLarge {
            limit: 10,
            smallest: 11..,
            ..
        })
    ));
    assert!(matches!(
        Recording::read(&[place.path("missing")]),
        Err(Error::Read { .. })
    ));
}
