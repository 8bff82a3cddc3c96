//! Properties of scenes and frames, on random recordings.

use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use super::Reel;
use crate::analysis::{NodeId, layout, widths_at};
use crate::common::units;
use crate::options::{Options, Scale, Style};
use crate::output::Render;
use crate::playback::{Playback, View};
use crate::raster::Animation;
use crate::recording::Recording;
use crate::scene::{Form, Rect, Role, Scene, SceneSpec, Shape, Storyboard, Text};
use crate::settings::{Background, Reduction};

/// In pixels, at the default size.
const GRAPH_WIDTH: f64 = 920.0;
const GAP: i32 = 2;

/// Bursts of different work, with pauses, recursion and pass-through frames.
fn random_recording(random: &mut fastrand::Rng) -> Recording {
    let mut recording = Recording::new();
    let mut millis = 0;
    for _ in 0..random.usize(2..8) {
        let names = random.u8(1..9);
        for _ in 0..random.usize(5..150) {
            let stack: Vec<String> = (0..random.usize(0..9))
                .map(|depth| {
                    if depth % 3 == 1 {
                        9
                    } else {
                        random.u8(..names)
                    }
                })
                .map(|number| format!("function_{number}"))
                .collect();
            millis += random.u64(..10);
            let weight = f64::from(random.u8(1..5));
            recording
                .add_sample(Duration::from_millis(millis), &stack, weight)
                .unwrap();
        }
        millis += random.u64(..2) * 400;
    }
    recording
}

pub(super) fn blog() -> Options {
    let mut options = Options::default();
    options.picture.style = Some(Style::Blog);
    options
}

fn for_random_clips(mut check: impl FnMut(&Reel<'_>, &Animation<'_>)) {
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let recording = random_recording(&mut random);
        let mut options = blog();
        options.picture.raw = random.u8(..4) == 0;
        options.view.reverse = random.u8(..4) == 0;
        options.windows.count = Some(random.usize(2..12));
        options.motion.tween = Some(random.usize(1..7));
        options.windows.smooth = random.bool().then_some(0.0);
        options.windows.scale = random.bool().then_some(Scale::Load);
        let reel = Reel::new(&recording, &options).unwrap();
        let reduction = Reduction::at(random.f64() * f64::from(random.u8(..2)));

        check(
            &reel,
            &reel.animate(&reel.settings.reduced(reduction)).unwrap(),
        );
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Drawn {
    pub node: NodeId,
    pub rect: Rect,
}

pub(super) fn bars(scene: &Scene) -> Vec<Drawn> {
    let drawn = scene
        .shapes
        .iter()
        .filter_map(|shape| match (shape.role, &shape.form) {
            (Role::Bar, &Form::Block(rect)) => Some(Drawn {
                node: shape.id,
                rect,
            }),
            _ => None,
        });
    drawn.collect()
}

#[test]
fn windows_conserve_samples_and_weight() {
    for_random_clips(|reel, animation| {
        let windows = animation.storyboard.windows();
        let regular: Vec<_> = windows
            .iter()
            .filter(|window| window.stop.is_none())
            .collect();
        let all = reel.selection.count();
        assert_eq!(
            (
                regular[0].counts.start,
                regular[regular.len() - 1].counts.end
            ),
            (0.0, all)
        );
        assert!(
            regular
                .windows(2)
                .all(|pair| pair[1].counts.start <= pair[0].counts.end)
        );
        for window in windows {
            let shares: f32 = window.shares.iter().map(|&(_, share)| share).sum();
            assert!(
                (shares - f32::from(!window.counts.is_empty())).abs() < 1e-4,
                "{shares}"
            );
        }
    });
}

#[test]
fn children_stay_inside_their_parents_at_every_position() {
    for_random_clips(|reel, animation| {
        let nodes = &reel.profile.nodes;
        let parent_of = |node: NodeId| nodes[node as usize].parent;
        for (index, moment) in animation.storyboard.moments().iter().enumerate() {
            let widths = widths_at(animation.storyboard.windows(), nodes, moment.position);
            for spans in [
                layout::left_aligned(&widths, nodes),
                layout::centred(&widths, nodes),
            ] {
                for span in spans.iter().skip(1) {
                    let parent = spans
                        .iter()
                        .find(|other| other.node == parent_of(span.node))
                        .unwrap();
                    assert!(span.left >= parent.left - 1e-9 && span.right <= parent.right + 1e-9);
                    assert!(parent.right <= 1.0 + 1e-9);
                }
            }
            let bars = bars(&animation.scene(index));
            for (at, &Drawn { node, rect }) in bars.iter().enumerate() {
                // The root has no box.
                if parent_of(node) != 0 {
                    let is_parent = |other: &&Drawn| other.node == parent_of(node);
                    let parent = bars.iter().find(is_parent).unwrap().rect;
                    // A box of one pixel has no gap after it.
                    let right = parent.right() + GAP * i32::from(rect.width == 1);
                    assert!(rect.x >= parent.x && rect.right() <= right);
                    assert!(rect.bottom() <= parent.y);
                }
                let is_clear =
                    |other: &Drawn| other.rect.y != rect.y || other.rect.right() <= rect.x;
                assert!(bars[..at].iter().all(is_clear), "siblings overlap");
            }
        }
    });
}

/// The share of the samples in these seconds that a node's box stands for.
fn true_share(reel: &Reel<'_>, node: NodeId, seconds: &Range<f64>, is_last: bool) -> f64 {
    let Reel {
        selection, profile, ..
    } = reel;
    let mut all = 0.0;
    let mut under = 0.0;
    for sample in selection.samples.iter() {
        let second = selection.seconds(sample.time);
        if seconds.contains(&second) || (is_last && second == seconds.end) {
            let mut at = profile.node_of(sample.stack);
            while at > node {
                at = profile.nodes[at as usize].parent;
            }
            all += sample.value;
            under += if at == node { sample.value } else { 0.0 };
        }
    }
    if all > 0.0 { under / all } else { 0.0 }
}

#[test]
fn by_default_a_box_is_as_wide_as_its_samples_in_the_stated_span() {
    let mut boxes = 0;
    for seed in 0..25 {
        let recording = random_recording(&mut fastrand::Rng::with_seed(seed));
        let reel = Reel::new(&recording, &blog()).unwrap();
        let animation = reel.animate(&reel.settings).unwrap();

        let windows = animation.storyboard.windows();
        let end = windows[windows.len() - 1].end;
        for (index, moment) in animation.storyboard.moments().iter().enumerate() {
            let scene = animation.scene(index);
            let (earlier, later) = (moment.position.floor(), moment.position.ceil());
            let spans = [earlier, later].map(|at| &windows[at as usize].shown);
            let stated = units::seconds(spans[0].start.min(spans[1].start), 0.0);
            let stated: f64 = stated.trim_end_matches(" ms").parse().unwrap();
            let clock = scene
                .texts
                .iter()
                .find_map(|text| text.content.split_once(" – "))
                .unwrap();
            let (number, unit) = clock.0.split_once(' ').unwrap();
            let millis = number.parse::<f64>().unwrap() * if unit == "s" { 1e3 } else { 1.0 };
            assert!((millis - stated).abs() <= 50.0, "{clock:?} for {stated} ms");
            for Drawn { node, rect } in bars(&scene) {
                let shares = spans.map(|span| true_share(&reel, node, span, span.end == end));
                assert!(shares[0] + shares[1] > 0.0, "a box without samples");
                if earlier == later && moment.view == View::WHOLE {
                    let exact = shares[0] * GRAPH_WIDTH;
                    assert!(
                        (f64::from(rect.width + GAP) - exact).abs() <= 5.0,
                        "{rect:?} for {exact}"
                    );
                    boxes += 1;
                }
            }
        }
    }
    assert!(boxes > 1000);
}

#[test]
fn labels_stay_inside_their_boxes_and_start_at_the_left() {
    let mut labels = 0;
    for_random_clips(|_, animation| {
        let typeface = animation.storyboard.typeface();
        for scene in (0..animation.scene_count()).map(|index| animation.scene(index)) {
            let bars = bars(&scene);
            let is_in_a_row = |text: &&Text| bars.iter().any(|bar| bar.rect.y == text.y);
            for text in scene.texts.iter().filter(is_in_a_row) {
                let Drawn { rect, .. } = bars.iter().find(|bar| holds(bar, text)).unwrap();
                assert!(text.x + typeface.width(&text.content, text.style) <= rect.right());
                if text.content.starts_with("fun") {
                    assert!(text.x - rect.x < 10, "{text:?} in {rect:?}");
                    labels += 1;
                }
            }
        }
    });
    assert!(labels > 1000);
}

pub(super) fn holds(bar: &Drawn, text: &Text) -> bool {
    bar.rect.y == text.y && (bar.rect.x..bar.rect.right()).contains(&text.x)
}

/// The part of the boxes' area, slivers included, that is in a box with a label.
fn labelled_part(scene: &Scene) -> Option<f64> {
    let area = |rect: Rect| f64::from(rect.width * rect.height);
    let box_area = |shape: &Shape| match (shape.role, &shape.form) {
        (Role::Bar | Role::Slivers, &Form::Block(rect)) => area(rect),
        _ => 0.0,
    };
    let all: f64 = scene.shapes.iter().map(box_area).sum();
    let mut bars = bars(scene);
    bars.retain(|bar| scene.texts.iter().any(|text| holds(bar, text)));
    (all > 0.0).then(|| bars.iter().map(|bar| area(bar.rect)).sum::<f64>() / all)
}

#[test]
#[ignore = "needs the recordings beside the corpus"]
fn most_of_a_real_graph_is_labelled() {
    let corpus = std::env::var_os("FLAMEREEL_CORPUS").expect("set FLAMEREEL_CORPUS");
    for name in [
        "regressions/feed-before.cpuprofile.gz",
        "regressions/feed-after.cpuprofile.gz",
        "regressions/orders-before.perf.txt.gz",
        "regressions/orders-after.perf.txt.gz",
        "regressions/orders-dwarf.perf.txt.gz",
        "regressions/orders-nofp.perf.txt.gz",
        "recordings/h2.jfr",
        "recordings/tsc.cpuprofile.gz",
        "recordings/shell.perf.txt.gz",
    ] {
        let recording = Recording::read(&[Path::new(&corpus).join("..").join(name)]).unwrap();
        let reel = Reel::new(&recording, &blog()).unwrap();
        let animation = reel.animate(&reel.settings).unwrap();
        let part = |index| labelled_part(&animation.scene(index));
        let mut parts: Vec<f64> = (0..animation.scene_count()).filter_map(part).collect();
        parts.sort_by(f64::total_cmp);
        let median = parts[parts.len() / 2];
        println!("{name}: {median:.2}");
        assert!(median >= 0.7, "{name}");
    }
}

fn two_stacks() -> Recording {
    let mut recording = Recording::new();
    for callees in [&["walk", "walk", "walk"][..], &["parse"]] {
        let stack = [&["start", "boot", "app::Server<T>::run(int)"], callees].concat();
        recording.add_sample(Duration::ZERO, &stack, 1.0).unwrap();
    }
    recording
}

#[test]
fn a_deep_chain_gives_up_its_inner_rows_and_has_a_mark() {
    let mut recording = Recording::new();
    for leaf in ["parse", "walk"] {
        let mut stack: Vec<String> = (0..20).map(|depth| format!("layer_{depth}")).collect();
        stack.extend(["serve".into(), leaf.into()]);
        recording.add_sample(Duration::ZERO, &stack, 1.0).unwrap();
    }
    let reel = Reel::new(&recording, &blog()).unwrap();
    let scene = reel.animate(&reel.settings).unwrap().scene(0);
    assert!(bars(&scene).len() <= 4);
    assert!(
        scene
            .shapes
            .iter()
            .any(|shape| shape.role == Role::FoldMark)
    );
}

#[test]
fn a_shallow_graph_folds_only_recursion_and_raw_does_not() {
    let recording = two_stacks();
    let labels = |raw: bool| -> Vec<String> {
        let mut options = blog();
        options.picture.raw = raw;
        let reel = Reel::new(&recording, &options).unwrap();
        let scene = reel.animate(&reel.settings).unwrap().scene(0);
        let bars = bars(&scene);
        let is_label = |text: &&Text| bars.iter().any(|bar| holds(bar, text));
        let texts = scene.texts.iter().filter(is_label);
        let words = texts.map(|text| text.content.trim_end_matches(" 50%").to_owned());
        words.filter(|words| !words.ends_with('%')).collect()
    };
    assert_eq!(
        labels(false),
        ["start", "boot", "Server::run", "parse", "walk"]
    );
    let unfolded = [
        "start",
        "boot",
        "app::Server<T>::run(int)",
        "parse",
        "walk",
        "walk",
        "walk",
    ];
    assert_eq!(labels(true), unfolded);
}

#[test]
fn panels_stand_side_by_side_and_a_view_magnifies_them() {
    let recording = two_stacks();
    let mut options = blog();
    options.view.tour = Some(false);
    let reel = Reel::new(&recording, &options).unwrap();
    let Reel {
        settings,
        selection,
        profile,
        captions,
        typeface,
        ..
    } = &reel;
    let mut playback = Playback::new(settings, selection, profile, captions).unwrap();
    playback.graphs.push(playback.graphs[0].clone());
    playback.moments[0].view = View {
        left: 0.5,
        width: 0.5,
        ..View::WHOLE
    };
    let spec = SceneSpec::new(
        settings,
        selection,
        &reel.profile,
        &captions.heading,
        &playback,
        Default::default(),
    )
    .unwrap();
    let scene = Storyboard::new(spec, typeface, selection, profile, playback).scene(0);
    let bars = bars(&scene);
    let (left, right) = bars.split_at(bars.len() / 2);
    assert!(
        left.iter()
            .all(|bar| bar.rect.right() < 480 && bar.rect.width > 440)
    );
    assert!(
        right
            .iter()
            .all(|bar| bar.rect.x > 480 && left.iter().all(|other| other.node != bar.node))
    );
    let count = |label: &str| {
        scene
            .texts
            .iter()
            .filter(|text| {
                text.content.starts_with(label) && bars.iter().any(|bar| holds(bar, text))
            })
            .count()
    };
    assert_eq!((count("walk"), count("parse")), (2, 0));
}

#[test]
fn a_frame_is_the_same_whichever_was_drawn_before_it() {
    let room = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/fireplace.svg");
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let recording = random_recording(&mut random);
        let mut options = Options::default();
        options.picture.style = Some([Style::Fire, Style::Blog, Style::Classic][seed as usize % 3]);
        options.picture.size = Some((401, 250));
        options.picture.title = Some("A title".into());
        options.picture.background = random.bool().then(|| Background::File(room.into()));
        let reel = Reel::new(&recording, &options).unwrap();
        let animate = || reel.animate(&reel.settings).unwrap();
        let used = animate();
        let mut tick = 0;
        for _ in 0..8 {
            let stride = 1 << random.u32(1..6);
            tick = (tick + random.usize(..stride)) % used.timing.ticks;
            let fresh = animate().with_frame(tick, Clone::clone);
            assert!(
                used.with_frame(tick, |frame| *frame == fresh),
                "{seed}: {tick}"
            );
        }
    }
}
