//! Seeded mutations of every reader's input: any outcome will do but a panic or a hang.

use flamereel::{Options, Recording, Style};

use crate::samples::{every_format, gzip};
use crate::support::Place;

/// Rendering is slow, so a long run only reads and analyses the mutations past these.
const RENDERED: u64 = 500;

pub fn mutated(original: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    const TELLING: [&[u8]; 10] = [
        &[0xff; 8],
        &[0; 8],
        &[0xff, 0xff, 0xff, 0x7f],
        b"\n",
        b"\n\n",
        b"-",
        b"e308",
        b"99999999999999999999",
        b"[",
        b"\xc3",
    ];
    let mut bytes = original.to_vec();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..=bytes.len());
        let end = bytes.len().min(at + random.usize(1..40));
        let telling = TELLING[random.usize(..TELLING.len())];
        let (replaced, with) = match random.u8(..6) {
            0 => (at..bytes.len(), Vec::new()),
            1 => (at..end, Vec::new()),
            2 => (at..at, bytes[at..end].to_vec()),
            3 => (at..at, telling.to_vec()),
            4 => (at..bytes.len().min(at + telling.len()), telling.to_vec()),
            _ => (at..bytes.len().min(at + 1), vec![random.u8(..)]),
        };
        bytes.splice(replaced, with);
    }
    bytes
}

/// How many mutations each small file gets. For a long run, set `FLAMEREEL_MUTATIONS`.
pub fn rounds() -> u64 {
    std::env::var("FLAMEREEL_MUTATIONS").map_or(500, |rounds| rounds.parse().unwrap())
}

/// Reads mutations of `original`, renders some, and gives how many could be read.
pub fn survive(original: &[u8], rounds: u64) -> usize {
    let place = Place::new();
    let read = |seed: u64| {
        let Ok(recording) = Recording::from_reader(
            mutated(original, &mut fastrand::Rng::with_seed(seed)).as_slice(),
        ) else {
            return false;
        };
        let mut options = Options::default();
        if recording.overview(&options).is_ok() && seed.is_multiple_of(8) && seed < RENDERED {
            (options.picture.size, options.motion.tween) = (Some((160, 150)), Some(1));
            options.picture.style = Some(if seed.is_multiple_of(16) {
                Style::Blog
            } else {
                Style::Fire
            });
            options.picture.background = Some(flamereel::Background::Transparent);
            (options.view.flamechart, options.windows.skip_idle) =
                (seed.is_multiple_of(3), seed % 3 == 1);
            let _ = flamereel::render(&recording, &options, place.path("out.gif"));
        }
        true
    };
    (0..rounds).filter(|&seed| read(seed)).count()
}

#[test]
fn no_mutation_of_any_format_panics() {
    for (format, bytes) in every_format() {
        let readable = survive(&bytes, rounds()) + survive(&gzip(&bytes), 40);
        assert!(
            readable > 5,
            "the mutations of {format} never get past its first checks"
        );
    }
}

#[test]
fn deep_json_is_refused_or_read_without_overflowing_the_stack() {
    let nested = |depth: usize| {
        format!(
            r#"{{"samples":[1],"timestamps":[1],"head":{}{}}}"#,
            r#"{"id":1,"functionName":"f","children":["#.repeat(depth),
            "]}".repeat(depth)
        )
    };
    let place = Place::new();
    assert_eq!(
        place.pipe("info - --json", nested(16_000)).json()["samples"],
        1
    );
    place.pipe("info -", nested(70_000)).fails(1, "limit");
}
