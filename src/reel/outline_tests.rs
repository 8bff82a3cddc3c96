//! What the blog style's graph keeps of the answer, read from its scenes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rayon::prelude::*;

use super::Reel;
use super::tests::{Drawn, bars, blog, holds};
use crate::analysis::layout;
use crate::analysis::widths_at;
use crate::captions::Caption;
use crate::options::Options;
use crate::output::Render;
use crate::recording::Recording;
use crate::scene::Scene;
use crate::settings::{Destination, Limits, Settings};

fn shared(path: &str) -> PathBuf {
    let corpus = std::env::var_os("FLAMEREEL_CORPUS").expect("set FLAMEREEL_CORPUS");
    Path::new(&corpus).join("..").join(path)
}

fn is_labelled(scene: &Scene, bar: &Drawn) -> bool {
    let overlaps = |y: i32| (bar.rect.y..bar.rect.bottom()).contains(&y);
    scene.texts.iter().any(|text| {
        holds(bar, text) || (overlaps(text.y) && (bar.rect.x..bar.rect.right()).contains(&text.x))
    })
}

/// The label, the caller's label and the share of each box on a still.
fn boxes(recording: &Recording) -> Vec<(String, String, f64)> {
    let reel = Reel::new(recording, &blog()).unwrap();
    let settings = Settings::resolve(&reel.options, reel.facts, Destination::Still, Limits::NONE);
    let animation = reel.animate(&settings).unwrap();
    let nodes = &reel.profile.nodes;
    let widths = widths_at(animation.storyboard.windows(), nodes, 0.0);
    let label = |node| reel.profile.function(node).label.to_string();
    let spans = layout::left_aligned(&widths, nodes).into_iter();
    spans
        .map(|span| {
            (
                label(span.node),
                label(nodes[span.node as usize].parent),
                span.width(),
            )
        })
        .collect()
}

#[track_caller]
fn assert_one_box(boxes: &[(String, String, f64)], label: &str, share: f64) {
    let shares: Vec<f64> = boxes
        .iter()
        .filter(|(it, ..)| it.ends_with(label))
        .map(|it| it.2)
        .collect();
    assert!(
        matches!(shares[..], [only] if (only - share).abs() < 0.005),
        "{label}: {boxes:?}"
    );
}

#[test]
fn a_cycle_of_calls_takes_its_rows_once_and_its_leaves_are_one_box_each() {
    let mut recording = Recording::new();
    for depth in 1..=10 {
        let cycle = ["eval_form", "apply_lambda"].repeat(depth);
        for (leaf, count) in [
            ("env_lookup", 60.0),
            ("make_pair", 30.0),
            ("print_value", 10.0),
        ] {
            let stack = [&["main"], &cycle[..], &[leaf]].concat();
            recording.add_sample(Duration::ZERO, &stack, count).unwrap();
        }
    }
    let boxes = boxes(&recording);
    for (label, share) in [
        ("env_lookup", 0.6),
        ("make_pair", 0.3),
        ("apply_lambda", 1.0),
    ] {
        assert_one_box(&boxes, label, share);
    }
}

#[test]
fn a_subject_with_several_callers_is_gathered_and_they_are_named() {
    let mut recording = Recording::new();
    for caller in [
        "parse_input",
        "emit_output",
        "check_types",
        "link_units",
        "fold_constants",
        "scan_imports",
    ] {
        recording
            .add_sample(Duration::ZERO, &["main", caller, "intern_symbol"], 100.0)
            .unwrap();
        recording
            .add_sample(Duration::ZERO, &["main", caller], 50.0)
            .unwrap();
    }
    let boxes = boxes(&recording);
    assert_one_box(&boxes, "intern_symbol", 2.0 / 3.0);
    assert!(
        boxes
            .iter()
            .any(|(label, caller, _)| label == "intern_symbol" && caller.starts_with("via "))
    );
}

#[test]
#[ignore = "needs the faults beside the corpus"]
fn forks_keep_their_names_and_joins_take_no_rows() {
    let read = |name: &str| boxes(&Recording::read(&[shared("faults/graph").join(name)]).unwrap());
    let pdf = read("pdf.cpuprofile.gz");
    for branch in ["breakTextIntoLines", "encodeText"] {
        assert!(
            pdf.iter()
                .any(|(label, caller, _)| label.ends_with(branch) && caller.ends_with("drawText"))
        );
    }
    let rayon = read("rayon-depths.svg");
    for (label, share) in [("convolve_row", 0.7), ("clamp_edges", 0.2), ("load", 0.1)] {
        assert_one_box(&rayon, label, share);
    }
    let lisp = read("mutual-recursion.folded");
    assert_one_box(&lisp, "env_lookup", 0.6);
    assert_one_box(&lisp, "cons", 0.3);
}

/// For each step of a recording's tour, what is wrong with its box, if anything.
fn faults_of_tour(path: &Path, options: &Options) -> Vec<Option<String>> {
    let recording = Recording::read(&[path]).unwrap();
    let reel = Reel::new(&recording, options).unwrap();
    let animation = reel.animate(&reel.settings).unwrap();
    let (storyboard, nodes) = (&animation.storyboard, &reel.profile.nodes);
    let fault = |index: usize, step: &Caption| {
        let tick = storyboard.resting_tick(index).unwrap();
        let widths = widths_at(
            storyboard.windows(),
            nodes,
            storyboard.moments()[tick].position,
        );
        let spans = layout::left_aligned(&widths, nodes);
        let its: Vec<_> = spans
            .iter()
            .filter(|span| step.boxes().contains(&span.node))
            .collect();
        let [its] = its[..] else {
            return Some(format!("{} boxes", its.len()));
        };
        let stated = step.claim.as_ref().unwrap().share;
        if (its.width() - stated).abs() > 0.005 {
            return Some(format!("{} wide for {stated}", its.width()));
        }
        let scene = animation.scene(tick);
        if !bars(&scene)
            .iter()
            .any(|bar| bar.node == its.node && is_labelled(&scene, bar))
        {
            return Some("no label".into());
        }
        let mut siblings = BTreeSet::new();
        let wide = spans
            .iter()
            .filter(|span| span.width() > 0.02 && span.depth > 0);
        wide.map(|span| {
            (
                nodes[span.node as usize].parent,
                &reel.profile.function(span.node).label,
            )
        })
        .find(|&sibling| !siblings.insert(sibling))
        .map(|(_, label)| format!("two siblings are called {label}"))
    };
    let captions = storyboard.spec().captions.iter().enumerate();
    let steps = captions.filter(|(_, caption)| caption.is_step());
    steps
        .map(|(index, step)| {
            fault(index, step).map(|fault| format!("{}, step {index}: {fault}", path.display()))
        })
        .collect()
}

#[test]
#[ignore = "needs the recordings beside the corpus"]
fn each_step_is_one_labelled_box_as_wide_as_its_share() {
    let mut options = blog();
    options.view.tour = Some(true);
    let files: Vec<PathBuf> = ["real", "programs", "recordings", "regressions"]
        .into_iter()
        .flat_map(|directory| std::fs::read_dir(shared(directory)).unwrap())
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|it| it == "gz"))
        .collect();
    let steps: Vec<_> = files
        .par_iter()
        .flat_map(|path| faults_of_tour(path, &options))
        .collect();
    let faults: Vec<&String> = steps.iter().flatten().collect();
    assert!(steps.len() > 100 && faults.is_empty(), "{faults:#?}");
}
