//! Simulations that measure false alarms and missed incidents, and a recount of what findings claim.
//!
//! `cargo test --lib findings -- --include-ignored --nocapture` prints the figures in `docs/analysis.md`.

use std::ops::Range;
use std::path::PathBuf;

use rayon::prelude::*;

use super::{Finding, FindingKind};
use crate::analysis::Profile;
use crate::analysis::path::Path;
use crate::captions::Sentences;
use crate::common::units::duration;
use crate::options::Options;
use crate::recording::{FrameKind, ROOT, Recording, Sample, SampleOptions, Selection, select};
use crate::settings::Analysis;

/// Within a shuffled block samples are alike, so the fewer the blocks, the more one looks like an event.
const BLOCK_COUNTS: [u64; 4] = [15, 37, 100, 300];
const BLOCKS_UNDER_AN_INCIDENT: u64 = 100;
const PLANTED: &str = "planted";

fn shared(directory: &str) -> PathBuf {
    let corpus = std::env::var_os("FLAMEREEL_CORPUS").expect("set FLAMEREEL_CORPUS");
    PathBuf::from(corpus).with_file_name(directory)
}

/// The single recordings in which nothing is added to the usual work, of those that a `truth.json` has.
fn real_recordings(directory: &str) -> Vec<(String, Recording)> {
    let truth = std::fs::read(shared(directory).join("truth.json")).unwrap();
    let cases: Vec<serde_json::Value> = serde_json::from_slice(&truth).unwrap();
    let cases = cases
        .iter()
        .filter(|case| case["event"].is_null() && case["at_s"].is_null());
    let files = cases.filter_map(|case| case["files"][0].as_str());
    let read = |file: &str| {
        (
            file.to_owned(),
            Recording::read(&[shared(directory).join(file)]).unwrap(),
        )
    };
    files.map(read).collect()
}

fn analyse(recording: &Recording) -> (Selection<'_>, Profile) {
    let mut selection = select(recording, &SampleOptions::default()).unwrap();
    selection.reshape(None).unwrap();
    let profile = Profile::new(&selection, &Analysis::for_overview(&Options::default())).unwrap();
    (selection, profile)
}

/// A run in which nothing changes: the recording's blocks of time, in a random order.
fn reshuffled(original: &Recording, blocks: u64, seed: u64) -> Recording {
    let mut selection = select(original, &SampleOptions::default()).unwrap();
    selection.reshape(None).unwrap();
    let (start, end) = selection.range;
    let length = (end - start) / blocks + 1;
    let mut places: Vec<u64> = (0..blocks).collect();
    fastrand::Rng::with_seed(seed).shuffle(&mut places);
    let moved = |sample: &Sample| {
        let offset = sample.time - start;
        let time = places[(offset / length) as usize] * length + offset % length;
        Sample { time, ..*sample }
    };
    let inside = selection
        .samples
        .iter()
        .filter(|sample| (start..=end).contains(&sample.time));
    let mut event = selection.event.clone().into_owned();
    event.samples = inside.map(moved).collect();
    event.samples.sort_by_key(|sample| sample.time);
    let mut recording = original.clone();
    recording.events = vec![event];
    recording
}

/// Adds a function that takes `share` of the work from `onset`, a fraction of the run. Gives that second.
fn plant(recording: &mut Recording, share: f64, onset: f64, seed: u64) -> f64 {
    let busy: Vec<Sample> = {
        let selection = select(recording, &SampleOptions::default()).unwrap();
        let samples = selection.samples.iter().copied();
        samples
            .filter(|sample| selection.work(sample) > 0.0)
            .collect()
    };
    let first = recording.events[0].samples[0].time;
    let start = first + ((busy[busy.len() - 1].time - first) as f64 * onset) as u64;
    let frame = recording.frames.intern(PLANTED, FrameKind::Label);
    let stack = recording.stacks.child(ROOT, frame);
    let mut random = fastrand::Rng::with_seed(seed);
    let samples = &mut recording.events[0].samples;
    for sample in busy.iter().filter(|sample| sample.time >= start) {
        if random.f64() < share / (1.0 - share) {
            samples.push(Sample { stack, ..*sample });
        }
    }
    samples.sort_by_key(|sample| sample.time);
    (start - first) as f64 / 1e9
}

/// In how many shuffled runs there is an incident or a change of load, and in how many there are stages.
fn false_findings(recording: &Recording, blocks: u64, seeds: Range<u64>) -> [usize; 2] {
    let kind = |seed: u64| {
        analyse(&reshuffled(recording, blocks, seed))
            .1
            .findings
            .finding()
            .unwrap()
            .kind()
    };
    let kinds: Vec<FindingKind> = seeds.into_par_iter().map(kind).collect();
    let count = |kind: FindingKind| kinds.iter().filter(|&&one| one == kind).count();
    [
        count(FindingKind::Incident) + count(FindingKind::Load),
        count(FindingKind::Stages),
    ]
}

/// In how many runs the headline names the planted function, and its onset to within a second.
fn incidents_found(recording: &Recording, share: f64, seeds: Range<u64>) -> usize {
    let is_found = |&seed: &u64| {
        let mut run = reshuffled(recording, BLOCKS_UNDER_AN_INCIDENT, seed);
        let onset = plant(&mut run, share, 0.6, seed);
        let (_, profile) = analyse(&run);
        profile
            .findings
            .finding()
            .unwrap()
            .news()
            .first()
            .is_some_and(|change| {
                change
                    .function()
                    .is_some_and(|id| profile.label(id) == PLANTED)
                    && (change.during.start - onset).abs() <= 1.0
            })
    };
    seeds.into_par_iter().filter(is_found).count()
}

#[test]
fn a_reshuffled_run_is_steady_until_something_is_planted() {
    let file = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/data/regressions/feed-after.cpuprofile.gz"
    );
    let service = Recording::read(&[file]).unwrap();
    let [alarms, stages] = false_findings(&service, 100, 0..20);
    assert!(alarms <= 1 && stages == 0, "{alarms} and {stages}");
    let found = incidents_found(&service, 0.3, 0..10);
    assert!(found >= 8, "{found}");
}

#[test]
#[ignore = "needs the corpus"]
fn real_runs_seldom_raise_a_false_alarm() {
    const STEADY_SEEDS: u64 = 40;
    const PLANTED_SEEDS: u64 = 2;
    let recordings: Vec<_> = ["real", "programs"]
        .into_iter()
        .flat_map(real_recordings)
        .collect();
    let runs = recordings.len() * STEADY_SEEDS as usize;
    for blocks in BLOCK_COUNTS {
        let each = recordings
            .iter()
            .map(|(_, recording)| false_findings(recording, blocks, 0..STEADY_SEEDS));
        let each: Vec<[usize; 2]> = each.collect();
        let [alarms, stages] =
            [0, 1].map(|kind| each.iter().map(|counts| counts[kind]).sum::<usize>());
        println!(
            "{blocks} blocks: {alarms} false alarms and {stages} with false stages in {runs}: {each:?}"
        );
        let (most_alarms, most_stages) = if blocks == BLOCK_COUNTS[0] {
            (0.03, 0.2)
        } else {
            (0.02, 0.02)
        };
        assert!(
            alarms as f64 <= most_alarms * runs as f64
                && stages as f64 <= most_stages * runs as f64
        );
    }
    let runs = recordings.len() * PLANTED_SEEDS as usize;
    let found = [0.15, 0.2, 0.3].map(|share| {
        let each = recordings
            .iter()
            .map(|(_, recording)| incidents_found(recording, share, 0..PLANTED_SEEDS));
        let each: Vec<usize> = each.collect();
        println!(
            "an incident of {share}: found in {} of {runs}: {each:?}",
            each.iter().sum::<usize>()
        );
        each.iter().sum::<usize>()
    });
    assert!(
        found.iter().all(|found| found * 10 >= runs * 6),
        "{found:?}"
    );
}

/// Walks the sample's own frames.
fn has(selection: &Selection<'_>, profile: &Profile, sample: &Sample, id: u32) -> bool {
    match profile.functions[id as usize].stands_for_activity() {
        Some(activity) => profile.activities[sample.stack as usize] == Some(activity),
        None => selection
            .recording
            .stacks
            .leaf_first(sample.stack)
            .any(|frame| {
                let function = profile.function_of[frame as usize];
                function == id || profile.functions[function as usize].group == id
            }),
    }
}

/// A function's work in the measure's unit, such as seconds.
fn amount_in(selection: &Selection<'_>, profile: &Profile, id: u32) -> f64 {
    let samples = selection.samples.iter();
    let its = samples.filter(|sample| has(selection, profile, sample, id));
    its.map(|sample| selection.amount(sample)).sum()
}

/// Whether the sample's own frames have these functions, each beneath the one before.
fn has_in_turn(selection: &Selection<'_>, profile: &Profile, sample: &Sample, ids: &[u32]) -> bool {
    let frames: Vec<u32> = selection
        .recording
        .stacks
        .leaf_first(sample.stack)
        .collect();
    let functions = frames
        .iter()
        .rev()
        .map(|&frame| profile.function_of[frame as usize]);
    let mut calls = functions.flat_map(|id| [profile.functions[id as usize].group, id]);
    ids.iter().all(|&id| {
        match profile.functions[id as usize]
            .activity
            .filter(|_| profile.functions[id as usize].is_stand_in)
        {
            Some(_) => has(selection, profile, sample, id),
            None => calls.any(|call| call == id),
        }
    })
}

fn share_in(
    selection: &Selection<'_>,
    profile: &Profile,
    ids: &[u32],
    seconds: &Range<f64>,
) -> f64 {
    let last = selection.range_seconds().end;
    let (mut all, mut own) = (0.0, 0.0);
    for sample in selection.samples.iter() {
        let second = selection.seconds(sample.time);
        if second >= seconds.start - 1e-9 && (second < seconds.end - 1e-9 || seconds.end >= last) {
            all += selection.work(sample);
            own += selection.work(sample) * f64::from(has_in_turn(selection, profile, sample, ids));
        }
    }
    own / all
}

fn recount(selection: &Selection<'_>, profile: &Profile, path: &Path, seconds: &Range<f64>) {
    let mut ids = Vec::new();
    for step in &path.steps {
        ids.push(step.function);
        let counted = share_in(selection, profile, &ids, seconds);
        assert!(
            (counted - step.share).abs() < 1e-3,
            "{}: {} for {counted}",
            profile.label(step.function),
            step.share
        );
    }
}

fn recount_every_claim(recording: &Recording) {
    let (selection, profile) = analyse(recording);
    let story = profile.findings.story().unwrap();
    let whole = selection.range_seconds();
    for stage in &story.stages {
        recount(&selection, &profile, &stage.path, &whole);
    }
    for pair in story.stages.windows(2) {
        assert!(pair[0].seconds.end <= pair[1].seconds.start + 1e-9);
    }
    let sentences = Sentences {
        selection: &selection,
        profile: &profile,
    };
    let percent = |share: f64| format!("{:.0}%", share * 100.0);
    for caption in sentences.findings().into_iter().chain(sentences.summary()) {
        let claim = caption.claim.as_ref().unwrap();
        if let Some(&function) = claim.functions.first() {
            assert!(
                (share_in(&selection, &profile, &[function], &claim.seconds) - claim.share).abs()
                    < 1e-3,
                "{}",
                caption.text
            );
            // A stall's caption states seconds, and no share.
            let is_in_seconds =
                matches!(story.finding, Finding::Stall(_)) && !caption.text.contains('%');
            let amount = profile.measure.write(claim.share * profile.measure.total);
            let figures = [percent(claim.share), amount, "of the rest".into()];
            assert!(
                is_in_seconds || figures.iter().any(|figure| caption.text.contains(figure)),
                "{}",
                caption.text
            );
        }
    }
    let (headline, Some(path)) = (sentences.headline(), &story.path) else {
        return;
    };
    let seconds = match &story.finding {
        Finding::Incident(news) => &news[0].after.seconds,
        _ => &whole,
    };
    recount(&selection, &profile, path, seconds);
    let amount = amount_in(&selection, &profile, path.subject().function);
    match &story.finding {
        Finding::Load(_) => {}
        Finding::Stall(stall) => {
            // A stay is timed by the clock and an amount by the rate, which a profiler may not quite keep.
            const RATE_SLACK: f64 = 1.1;
            assert!(headline.contains(&duration(stall.lost)), "{headline}");
            assert!(stall.lost <= RATE_SLACK * amount, "{headline}: {amount}");
        }
        _ => {
            let figures = [
                &percent(path.subject().share),
                &profile.measure.write(amount),
                "of the rest",
            ];
            assert!(
                figures.iter().any(|figure| headline.contains(figure)),
                "{headline}"
            );
            let is_mostly = path
                .detail(&profile.functions)
                .is_some_and(|detail| detail.share > 0.5);
            assert!(is_mostly || !headline.contains("mostly"), "{headline}");
        }
    }
}

#[test]
fn the_demos_claims_hold() {
    recount_every_claim(&Recording::demo().unwrap());
}

#[test]
#[ignore = "needs the corpus"]
fn every_claim_of_every_shared_recording_holds() {
    let files = ["real", "programs", "recordings", "regressions"]
        .map(|name| std::fs::read_dir(shared(name)).unwrap());
    let mut files: Vec<PathBuf> = files
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path())
        .collect();
    files.retain(|file| {
        file.extension()
            .is_some_and(|end| end == "gz" || end == "jfr")
            || file.ends_with("router")
    });
    assert!(files.len() > 60);
    files
        .par_iter()
        .for_each(|file| recount_every_claim(&Recording::read(&[file]).unwrap()));
}
