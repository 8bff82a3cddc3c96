//! Simulations that measure false alarms and missed incidents, and a recount of what findings claim.
//!
//! `cargo test --lib findings -- --include-ignored --nocapture` prints the figures in `docs/analysis.md`.

use std::ops::Range;
use std::path::PathBuf;

use rayon::prelude::*;

use super::{Cost, FindingKind};
use crate::analysis::Profile;
use crate::captions::Sentences;
use crate::common::units::duration;
use crate::options::Options;
use crate::recording::{FrameKind, ROOT, Recording, Sample, SampleOptions, Selection, select};
use crate::settings::Analysis;

/// A shuffled block is a fortieth of the run: a few tenths of a second, within which samples are alike.
const BLOCKS: u64 = 40;
const PLANTED: &str = "planted";

fn shared(directory: &str) -> PathBuf {
    let corpus = std::env::var_os("FLAMEREEL_CORPUS").expect("set FLAMEREEL_CORPUS");
    PathBuf::from(corpus).with_file_name(directory)
}

/// The single recordings that `truth.json` has, except those of memory and locks.
fn real_recordings() -> Vec<(String, Recording)> {
    let truth = std::fs::read(shared("real").join("truth.json")).unwrap();
    let cases: Vec<serde_json::Value> = serde_json::from_slice(&truth).unwrap();
    let cases = cases.iter().filter(|case| case["event"].is_null());
    let files = cases.filter_map(|case| case["files"][0].as_str());
    let read = |file: &str| {
        (
            file.to_owned(),
            Recording::read(&[shared("real").join(file)]).unwrap(),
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
fn reshuffled(original: &Recording, seed: u64) -> Recording {
    let mut selection = select(original, &SampleOptions::default()).unwrap();
    selection.reshape(None).unwrap();
    let (start, end) = selection.range;
    let length = (end - start) / BLOCKS + 1;
    let mut places: Vec<u64> = (0..BLOCKS).collect();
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

fn false_alarms(recording: &Recording, seeds: Range<u64>) -> usize {
    let is_alarm = |&seed: &u64| {
        let steady = reshuffled(recording, seed);
        let finding = analyse(&steady).1.findings.finding.unwrap();
        matches!(finding.kind, FindingKind::Incident | FindingKind::Load)
    };
    seeds.into_par_iter().filter(is_alarm).count()
}

/// In how many runs the headline names the planted function, and its onset to within a second.
fn incidents_found(recording: &Recording, share: f64, seeds: Range<u64>) -> usize {
    let is_found = |&seed: &u64| {
        let mut run = reshuffled(recording, seed);
        let onset = plant(&mut run, share, 0.6, seed);
        let (_, profile) = analyse(&run);
        let incidents = &profile.findings.finding.as_ref().unwrap().incidents;
        incidents.first().is_some_and(|incident| {
            profile.label(incident.change.function) == PLANTED
                && (incident.change.during.start - onset).abs() <= 1.0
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
    assert_eq!(false_alarms(&service, 0..20), 0);
    let found = incidents_found(&service, 0.3, 0..10);
    assert!(found >= 8, "{found}");
}

#[test]
#[ignore = "needs the corpus"]
fn real_runs_raise_under_one_false_alarm_in_a_hundred() {
    const STEADY_SEEDS: u64 = 50;
    const PLANTED_SEEDS: u64 = 5;
    let recordings = real_recordings();
    let mut alarms = 0;
    for (name, recording) in &recordings {
        let its = false_alarms(recording, 0..STEADY_SEEDS);
        println!("{name}: {its} false alarms in {STEADY_SEEDS}");
        alarms += its;
    }

    let runs = recordings.len() * PLANTED_SEEDS as usize;
    let found = [0.05, 0.1, 0.15, 0.2, 0.3, 0.5].map(|share| {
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
    assert!(alarms * 100 < recordings.len() * STEADY_SEEDS as usize);
    assert!(found[4] * 10 >= runs * 8, "{found:?}");
}

/// Walks the sample's own frames.
fn has(selection: &Selection<'_>, profile: &Profile, sample: &Sample, id: u32) -> bool {
    match profile.functions[id as usize].stands_for_activity() {
        Some(activity) => profile.findings.activities[sample.stack as usize] == Some(activity),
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

fn recount(
    selection: &Selection<'_>,
    profile: &Profile,
    cost: &Cost,
    seconds: Option<&Range<f64>>,
) {
    let has = |sample: &Sample, id: u32| has(selection, profile, sample, id);
    let (mut all, mut own, mut of_detail) = (0.0, 0.0, 0.0);
    let last = selection.range_seconds().end;
    for sample in selection.samples.iter() {
        let second = selection.seconds(sample.time);
        if seconds.is_none_or(|seconds| {
            second >= seconds.start - 1e-9 && (second < seconds.end - 1e-9 || seconds.end >= last)
        }) {
            let work = selection.work(sample);
            all += work;
            if has(sample, cost.function) {
                own += work;
                of_detail += if cost
                    .detail
                    .is_some_and(|detail| has(sample, detail.function))
                {
                    work
                } else {
                    0.0
                };
            }
        }
    }
    let name = profile.label(cost.function);
    assert!(
        (own / all - cost.share).abs() < 1e-3,
        "{name}: {} for {}",
        cost.share,
        own / all
    );
    if let Some(detail) = cost.detail {
        assert!(
            (of_detail / own - detail.share).abs() < 1e-3,
            "beneath {name}"
        );
    }
}

fn recount_every_claim(recording: &Recording) {
    let (selection, profile) = analyse(recording);
    let finding = profile.findings.finding.as_ref().unwrap();
    let stages = finding.stages.iter().map(|stage| &stage.cost);
    for cost in finding
        .subject
        .iter()
        .chain(&finding.activities)
        .chain(stages)
    {
        recount(&selection, &profile, cost, None);
    }
    for pair in finding.stages.windows(2) {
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
            let seconds = Some(&claim.seconds);
            recount(
                &selection,
                &profile,
                &Cost {
                    function,
                    share: claim.share,
                    detail: None,
                },
                seconds,
            );
            // A stall's caption states seconds, and no share.
            let is_in_seconds = finding.stall.is_some() && !caption.text.contains('%');
            let amount = profile.measure.write(claim.share * profile.measure.total);
            let figures = [percent(claim.share), amount];
            assert!(
                is_in_seconds || figures.iter().any(|figure| caption.text.contains(figure)),
                "{}",
                caption.text
            );
        }
    }
    let incident = finding.incidents.first();
    if let Some((incident, cost)) = incident.and_then(|one| Some((one, one.cost.as_ref()?))) {
        recount(
            &selection,
            &profile,
            cost,
            Some(&incident.change.after.seconds),
        );
    }
    let headline = sentences.headline();
    if let (None, Some(stall)) = (incident, &finding.stall) {
        // A stay is timed by the clock and an amount by the rate, which a profiler may not quite keep.
        const RATE_SLACK: f64 = 1.1;
        let in_function = amount_in(&selection, &profile, stall.function);
        assert!(headline.contains(&duration(stall.lost)), "{headline}");
        assert!(
            stall.lost <= RATE_SLACK * in_function,
            "{headline}: {in_function}"
        );
    } else if let Some(cost) = incident.map_or(finding.subject.as_ref(), |one| one.cost.as_ref()) {
        let amount = profile
            .measure
            .write(amount_in(&selection, &profile, cost.function));
        let figures = [&percent(cost.share), &amount, "of the rest"];
        assert!(
            figures.iter().any(|figure| headline.contains(figure)),
            "{headline}"
        );
        let is_mostly = cost.detail.is_some_and(|detail| detail.share > 0.5);
        assert!(is_mostly || !headline.contains("mostly"), "{headline}");
    }
}

#[test]
fn the_demos_claims_hold() {
    recount_every_claim(&Recording::demo().unwrap());
}

#[test]
#[ignore = "needs the corpus"]
fn every_claim_of_every_shared_recording_holds() {
    let files =
        ["real", "recordings", "regressions"].map(|name| std::fs::read_dir(shared(name)).unwrap());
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
