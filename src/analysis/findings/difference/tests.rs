//! A simulation of comparisons on a machine whose speed varies from run to run.
//!
//! `cargo test --lib difference -- --nocapture` prints the figures in `docs/before-and-after.md`.

use fastrand::Rng;
use rayon::prelude::*;

use super::Verdict;
use crate::analysis::Profile;
use crate::options::Options;
use crate::recording::versions::Versions;
use crate::recording::{Recording, SampleOptions};
use crate::settings::Analysis;

/// Each function's samples in a run at the usual speed. The first is the one that is slowed.
const PROGRAM: [(&str, f64); 6] = [
    ("parse", 600.0),
    ("check", 1500.0),
    ("emit", 900.0),
    ("load", 500.0),
    ("hash", 300.0),
    ("log", 200.0),
];
const TRIALS: u64 = 400;
/// The standard deviations of a run's speed on a quiet machine and on a busy one.
const MACHINES: [f64; 2] = [0.03, 0.1];

fn normal(random: &mut Rng) -> f64 {
    (0..12).map(|_| random.f64()).sum::<f64>() - 6.0
}

/// The whole run varies by `noise`, each function by half that again, and its count as sampling does.
fn run(noise: f64, slowdown: f64, random: &mut Rng) -> Recording {
    let speed = (noise * normal(random)).exp();
    let added = slowdown * PROGRAM.iter().map(|(_, samples)| samples).sum::<f64>();
    let mut text = String::new();
    for (index, (name, usual)) in PROGRAM.into_iter().enumerate() {
        let work = if index == 0 { usual + added } else { usual };
        let mean = work * speed * (noise / 2.0 * normal(random)).exp();
        text += &format!("main;{name} {:.0}\n", mean + mean.sqrt() * normal(random));
    }
    Recording::from_reader(text.as_bytes()).unwrap()
}

/// The fraction of trials whose verdict and number of causes pass `test`.
fn rate(runs: usize, noise: f64, slowdown: f64, test: fn(Verdict, usize) -> bool) -> f64 {
    let passes = |&seed: &u64| {
        let mut random = Rng::with_seed(seed);
        let sides = [0.0, slowdown]
            .map(|slowdown| Vec::from_iter((0..runs).map(|_| run(noise, slowdown, &mut random))));
        let [before, after] = sides.each_ref().map(Vec::from_iter);
        let joined = Versions::select(&[&before, &after], &SampleOptions::default(), None).unwrap();
        let mut analysis = Analysis::for_overview(&Options::default());
        analysis.shows_findings = false;
        let findings = Profile::new(&joined, &analysis).unwrap().findings;
        let difference = &findings.comparison().unwrap().whole;
        test(difference.verdict, difference.causes.len())
    };
    (0..TRIALS).into_par_iter().filter(passes).count() as f64 / TRIALS as f64
}

#[test]
fn identical_code_is_seldom_called_different() {
    let is_different =
        |verdict, causes| matches!(verdict, Verdict::Less | Verdict::More) || causes > 0;
    for noise in MACHINES {
        for runs in [1, 2, 3, 5] {
            let rate = rate(runs, noise, 0.0, is_different);
            println!("noise {noise}, {runs} runs: {rate} called different");
            assert!(rate <= 0.05);
        }
    }
}

#[test]
fn more_runs_find_smaller_changes() {
    const USUALLY: f64 = 0.8;
    let is_found = |verdict, _| verdict == Verdict::More;
    for (noise, runs, slowdown) in [
        (0.03, 3, 0.14),
        (0.03, 5, 0.09),
        (0.1, 3, 0.55),
        (0.1, 5, 0.28),
    ] {
        let rate = rate(runs, noise, slowdown, is_found);
        println!("noise {noise}, {runs} runs: {rate} of slowdowns by {slowdown} found");
        assert!(rate >= USUALLY);
    }
}
