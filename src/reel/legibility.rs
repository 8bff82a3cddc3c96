//! Tests that no text overlaps other text, or leaves the canvas, and that only labels are cut, in any scene of a figure.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::tests::bars;
use crate::options::{Options, Style, Version};
use crate::output::Render;
use crate::recording::Recording;
use crate::reel::Reel;
use crate::scene::{Rect, Text};
use crate::settings::{Destination, Format, Limits, Settings};

/// A card, the default, a square and a portrait.
const SHAPES: [(u32, u32); 4] = [(1200, 630), (960, 540), (1080, 1080), (1080, 1920)];

fn faults(runs: &[Recording], event: Option<&str>) -> Vec<String> {
    let mut faults = Vec::new();
    for size in SHAPES {
        let mut options = Options::default();
        (options.picture.style, options.picture.size) = (Some(Style::Blog), Some(size));
        options.samples.event = event.map(String::from);
        let reel = match runs {
            [only] => Reel::new(only, &options),
            _ => Reel::compare_versions(
                &Vec::from_iter(runs.iter().map(|run| Version::new([run]))),
                &options,
            ),
        };
        let reel = reel.unwrap();
        for destination in [Destination::Still, Destination::Clip(Format::Gif)] {
            let settings = Settings::resolve(&reel.options, reel.facts, destination, Limits::NONE);
            let animation = reel.animate(&settings).unwrap();
            let typeface = animation.storyboard.typeface();
            let bounds = |text: &Text| {
                let (above, below) = (
                    (text.style.size * 0.75) as i32,
                    (text.style.size * 0.2) as i32,
                );
                Rect::new(
                    text.x,
                    text.baseline() - above,
                    typeface.width(&text.content, text.style),
                    above + below,
                )
            };
            let canvas = Rect::new(0, 0, size.0 as i32, size.1 as i32);
            let scenes = (0..animation.scene_count())
                .rev()
                .step_by(5)
                .map(|index| animation.scene(index));
            for scene in scenes {
                let (texts, bars) = (&scene.texts, bars(&scene));
                let is_label = |text: &Text| bars.iter().any(|bar| bar.rect.overlaps(bounds(text)));
                let rects: Vec<Rect> = texts.iter().map(bounds).collect();
                for (index, (text, &rect)) in texts
                    .iter()
                    .zip(&rects)
                    .enumerate()
                    .filter(|(_, (_, rect))| rect.width > 0)
                {
                    let is_cut =
                        text.content.ends_with('…') && text.content.len() < 40 && !is_label(text);
                    let other = rects[..index]
                        .iter()
                        .position(|other| other.overlaps(rect.inset(1, 0)));
                    if rect.within(canvas) != rect || is_cut || other.is_some() {
                        faults.push(format!(
                            "{size:?}: '{}' {:?}",
                            text.content,
                            other.map(|other| &texts[other].content)
                        ));
                    }
                }
            }
        }
    }
    faults.sort();
    faults.dedup();
    faults
}

fn check(cases: Vec<(Vec<PathBuf>, Option<&str>)>) {
    let of_case = |(paths, event): &(Vec<PathBuf>, Option<&str>)| {
        let runs: Vec<Recording> = paths
            .iter()
            .map(|path| Recording::read(&[path]).unwrap())
            .collect();
        let faults = faults(&runs, *event);
        (!faults.is_empty()).then(|| format!("{:?}: {faults:?}", paths[0].file_name()))
    };
    let faults: Vec<String> = cases.par_iter().filter_map(of_case).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn text_is_whole_and_apart() {
    let path = |name: &str| {
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/data")
            .join(name)
    };
    let feed = |side: &str| path(&format!("regressions/feed-{side}.cpuprofile.gz"));
    check(vec![
        (vec![path("service.perf.txt.gz")], None),
        (vec![path("leak")], None),
        (vec![path("real/service.jfr.gz")], Some("lock")),
        (vec![feed("before"), feed("after")], None),
        (
            Vec::from_iter(
                [0, 1, 2, 1, 3]
                    .map(|version| path(&format!("series/etl-v{version}.trace.json.gz"))),
            ),
            None,
        ),
    ]);
}

#[test]
#[ignore = "needs the shared recordings beside FLAMEREEL_CORPUS"]
fn text_is_whole_and_apart_for_all_shared_recordings() {
    let corpus = PathBuf::from(std::env::var_os("FLAMEREEL_CORPUS").expect("set FLAMEREEL_CORPUS"));
    let mut cases = Vec::new();
    for directory in ["real", "recordings", "regressions"] {
        for entry in std::fs::read_dir(corpus.with_file_name(directory)).unwrap() {
            let path = entry.unwrap().path();
            if path
                .extension()
                .is_some_and(|extension| extension == "gz" || extension == "jfr")
            {
                let after = PathBuf::from(path.to_string_lossy().replace("-before", "-after"));
                cases.extend(
                    (after != path && after.exists()).then(|| (vec![path.clone(), after], None)),
                );
                cases.push((vec![path], None));
            }
        }
    }
    assert!(cases.len() > 50);
    check(cases);
}
