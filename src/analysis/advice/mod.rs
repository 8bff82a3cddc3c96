//! Warns when a recording cannot make a good picture, and says how to get one that can. The checks
//! are independent: too few samples, bad stacks, a long idle gap, and a search that finds nothing.

mod stacks;

pub use self::stacks::{about_stacks, has_broken_stacks};
use super::{Function, Profile};
use crate::common::units;
use crate::recording::{Clock, NANOS, ROOT, Selection, Stacks};
use crate::settings::Settings;

/// With fewer samples, the boxes' motion is mostly sampling noise.
const FEWEST_SAMPLES: f64 = 300.0;
/// A gap that takes more of the clip than this is worth leaving out.
const LONG_GAP: f64 = 0.45;
/// With fewer samples, even ordinary gaps take much of the clip, so none is reported.
const FEWEST_FOR_GAPS: usize = 11;

pub fn about_recording(
    settings: &Settings,
    selection: &Selection<'_>,
    profile: &Profile,
) -> Vec<String> {
    let mut warnings = Vec::new();
    warnings.extend(thin_evidence(settings, selection));
    // `--root` cuts off callers, so short stacks are then no sign of a bad recording.
    if settings.analysis.samples.root.is_none() {
        warnings.extend(about_stacks(selection));
    }
    if !settings.windows.skips_idle && selection.versions.is_none() && !selection.spans_extent() {
        warnings.extend(long_gap(settings, selection));
    }
    let is_found = |node: usize| profile.function(node as u32).matched;
    if settings.analysis.search.is_some() && !(0..profile.nodes.len()).any(is_found) {
        warnings.push("--search matches no frame; `flamereel fold` prints the names".into());
    }
    warnings
}

fn thin_evidence(settings: &Settings, selection: &Selection<'_>) -> Option<String> {
    if selection.clock == Clock::Profiles(1) {
        let warning = "this profile has no time: any motion is random resampling of it, not time; \
                       give a series of profiles to show change";
        return (!settings.style.explains).then(|| warning.into());
    }
    let samples = selection.samples_taken(&selection.samples)?.round();
    let has_rate = selection.measure_name().has_rate();
    (samples < FEWEST_SAMPLES && has_rate && selection.counts_samples()).then(|| {
        format!(
            "only {}: too few for motion or narrow boxes to mean much; \
             record for longer or at a higher rate",
            units::counted(samples, "sample")
        )
    })
}

fn long_gap(settings: &Settings, selection: &Selection<'_>) -> Option<String> {
    if selection.clock != Clock::Timestamps || selection.samples.len() < FEWEST_FOR_GAPS {
        return None;
    }
    let (mut last, end) = selection.range;
    let mut longest = 0;
    let busy = selection
        .samples
        .iter()
        .filter(|sample| selection.work(sample) > 0.0);
    for time in busy.map(|sample| sample.time).chain([end]) {
        longest = longest.max(time - last);
        last = time;
    }
    let gap = longest as f64 / NANOS;
    let duration = selection.duration();
    let fix = match settings.mode.is_flame_chart() {
        true => "--from and --to",
        false => "--skip-idle, or --from and --to",
    };
    (gap > LONG_GAP * duration).then(|| {
        format!(
            "one idle gap of {} takes {} of the clip; leave it out with {fix}",
            units::seconds(gap, duration),
            units::percent(gap / duration)
        )
    })
}

/// A call with less of the work may be missing from another run by chance.
const LEAST_TELLING_SHARE: f64 = 0.01;
const MOST_UNMATCHED: f64 = 0.5;

/// `ours` and `theirs` are the weights on each call, with its callees.
pub fn about_baseline(
    calls: &Stacks,
    functions: &[Function],
    ours: &[f64],
    theirs: &[f64],
) -> Option<String> {
    let mut is_in_baseline = vec![false; functions.len()];
    for call in calls.ids() {
        is_in_baseline[calls.frame(call) as usize] |= theirs[call as usize] > 0.0;
    }
    let all = ours[ROOT as usize];
    let mut unmatched = 0.0;
    calls.inherit(false, |is_caller_counted, call| {
        let weight = ours[call as usize];
        let is_new_call = theirs[call as usize] == 0.0 && weight >= LEAST_TELLING_SHARE * all;
        let is_new = is_new_call || !is_in_baseline[calls.frame(call) as usize];
        if is_new && !is_caller_counted {
            unmatched += weight;
        }
        is_new || is_caller_counted
    });
    (unmatched > MOST_UNMATCHED * all).then(|| {
        format!(
            "{} of the graph has no match in the --diff recording, and is coloured as new; \
             check that both are of the same program, recorded in the same way",
            units::percent(unmatched / all)
        )
    })
}
