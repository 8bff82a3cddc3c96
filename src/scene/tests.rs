//! Properties of scenes, on random recordings and without pixels.

use std::time::Duration;

use super::{Form, Rect, Role, Scene};
use crate::analysis::widths_at;
use crate::options::{Options, Scale, Style};
use crate::plan::{Format, Plan, Reduction, Rules};
use crate::raster::Animation;
use crate::recording::Recording;
use crate::reel::clip::Clip;

/// Bursts of different work, with pauses, recursion and pass-through frames.
fn random_recording(random: &mut fastrand::Rng) -> Recording {
    let (mut recording, mut time) = (Recording::new(), 0);
    for _ in 0..random.usize(2..8) {
        let names = random.u8(1..9);
        for _ in 0..random.usize(5..150) {
            let stack: Vec<String> = (0..random.usize(0..9))
                .map(|depth| {
                    format!(
                        "function_{}",
                        if depth % 3 == 1 {
                            9
                        } else {
                            random.u8(..names)
                        }
                    )
                })
                .collect();
            time += random.u64(..10);
            recording
                .add_sample(
                    Duration::from_millis(time),
                    &stack,
                    f64::from(random.u8(1..5)),
                )
                .unwrap();
        }
        time += random.u64(..2) * 400;
    }
    recording
}

fn for_random_clips(check: impl Fn(&Animation<'_>)) {
    for seed in 0..60 {
        let (mut random, mut options) = (fastrand::Rng::with_seed(seed), Options::default());
        let recording = random_recording(&mut random);
        (
            options.picture.style,
            options.picture.raw,
            options.view.reverse,
        ) = (Some(Style::Blog), random.u8(..4) == 0, random.u8(..4) == 0);
        (options.windows.count, options.motion.tween) =
            (Some(random.usize(2..12)), Some(random.usize(1..7)));
        (options.windows.smooth, options.windows.scale) = (
            random.bool().then_some(0.0),
            random.bool().then_some(Scale::Load),
        );
        let clip = Clip::new(&recording, &options).unwrap();
        let plan = Plan::new(
            &clip,
            Format::Gif,
            &Rules::ANY,
            Reduction::at(random.f64() * f64::from(random.u8(..2))),
        )
        .unwrap();
        check(&Animation::new(&clip, &plan).unwrap());
    }
}

fn bars(scene: &Scene) -> Vec<(u32, Rect)> {
    let bars = scene.shapes.iter().filter(|shape| shape.role == Role::Bar);
    bars.filter_map(|shape| {
        if let Form::Block(rect) = shape.form {
            Some((shape.id, rect))
        } else {
            None
        }
    })
    .collect()
}

#[test]
fn windows_conserve_samples_and_weight() {
    for_random_clips(|animation| {
        let windows = &animation.storyboard.windows;
        assert_eq!(
            windows.iter().map(|window| window.samples).sum::<f64>(),
            animation.clip.samples
        );
        for window in windows {
            let shares: f32 = window.shares.iter().map(|entry| entry.1).sum();
            assert!(
                (shares - f32::from(window.samples > 0.0)).abs() < 1e-4,
                "{shares}"
            );
        }
    });
}

#[test]
fn children_stay_inside_their_parents_at_every_position() {
    for_random_clips(|animation| {
        let (nodes, windows) = (&animation.clip.profile.nodes, &animation.storyboard.windows);
        for index in 0..animation.storyboard.scene_count() {
            let widths = widths_at(windows, nodes, animation.storyboard.moment(index).0);
            for spans in [
                super::layout::left_aligned(&widths, nodes),
                super::layout::centred(&widths, nodes),
            ] {
                for span in spans.iter().skip(1) {
                    let parent = spans
                        .iter()
                        .find(|other| other.node == nodes[span.node as usize].parent)
                        .unwrap();
                    assert!(
                        span.left >= parent.left - 1e-9
                            && span.right <= parent.right + 1e-9
                            && parent.right <= 1.0 + 1e-9
                    );
                }
            }
            let bars = bars(&animation.scene(index));
            for (at, &(node, rect)) in bars.iter().enumerate().skip(1) {
                let (_, parent) = bars
                    .iter()
                    .find(|other| other.0 == nodes[node as usize].parent)
                    .unwrap();
                // A box of one pixel has no gap after it.
                assert!(
                    rect.x >= parent.x
                        && rect.right() <= parent.right() + i32::from(rect.width == 1)
                        && rect.bottom() <= parent.y
                );
                assert!(
                    bars[..at]
                        .iter()
                        .all(|(_, other)| other.y != rect.y || other.right() <= rect.x),
                    "siblings overlap"
                );
            }
        }
    });
}

#[test]
fn drawn_widths_stay_within_the_damping_of_the_true_ones() {
    for_random_clips(|animation| {
        let storyboard = &animation.storyboard;
        for index in 0..storyboard.scene_count() {
            let widths = widths_at(
                &storyboard.windows,
                &animation.clip.profile.nodes,
                storyboard.moment(index).0,
            );
            for (node, rect) in bars(&animation.scene(index)) {
                let exact = widths.iter().find(|entry| entry.0 == node).unwrap().1 * 924.0;
                assert!(
                    (f64::from(rect.width + 1) - exact).abs()
                        <= 2.0 * f64::from(storyboard.spec.damping) + 3.0,
                    "{rect:?} for {exact}"
                );
            }
        }
    });
}

#[test]
fn labels_stay_inside_their_boxes_and_mostly_still() {
    let (moved, kept) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    for_random_clips(|animation| {
        let mut before: Vec<(u32, Rect, i32)> = Vec::new();
        for scene in (0..animation.storyboard.scene_count()).map(|index| animation.scene(index)) {
            let bars = bars(&scene);
            let labelled = scene
                .texts
                .iter()
                .filter(|text| bars.iter().any(|bar| bar.1.y == text.y))
                .map(|text| {
                    let right = text.x + animation.clip.typeface.width(&text.content, text.size);
                    let (node, rect) = bars
                        .iter()
                        .find(|(_, rect)| {
                            rect.y == text.y && rect.x <= text.x && right <= rect.right()
                        })
                        .unwrap();
                    (*node, *rect, text.x)
                });
            let now: Vec<_> = labelled.collect();
            for (old, new) in before
                .iter()
                .flat_map(|old| now.iter().map(move |new| (old, new)))
            {
                if old.0 == new.0
                    && (1..8).contains(&old.1.x.abs_diff(new.1.x))
                    && old.1.width.abs_diff(new.1.width) < 8
                {
                    (if old.2 == new.2 { &kept } else { &moved }).update(|count| count + 1);
                }
            }
            before = now;
        }
    });
    assert!(
        kept.get() > 2 * moved.get() && kept.get() > 100,
        "{kept:?} stayed, {moved:?} moved"
    );
}

#[test]
fn tidying_folds_recursion_and_pass_through_frames_and_raw_does_not() {
    let mut recording = Recording::new();
    for stack in [
        "start;boot;app::Server<T>::run(int);walk;walk;walk",
        "start;boot;app::Server<T>::run(int);parse",
    ] {
        recording
            .add_sample(Duration::ZERO, &stack.split(';').collect::<Vec<_>>(), 1.0)
            .unwrap();
    }
    let labels = |raw: bool| {
        let mut options = Options::default();
        (options.picture.style, options.picture.raw) = (Some(Style::Blog), raw);
        let clip = Clip::new(&recording, &options).unwrap();
        let scene = Animation::new(
            &clip,
            &Plan::new(&clip, Format::Png, &Rules::ANY, Reduction::NONE).unwrap(),
        )
        .unwrap()
        .scene(0);
        scene
            .texts
            .iter()
            .take(bars(&scene).len())
            .map(|text| text.content.clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(labels(false), ["all", "Server::run +2", "parse", "walk"]);
    assert_eq!(
        labels(true),
        [
            "all",
            "start",
            "boot",
            "app::Server<T>::run(int)",
            "parse",
            "walk",
            "walk",
            "walk"
        ]
    );
}
