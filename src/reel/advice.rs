//! Warns when a recording cannot make a good picture, and says how to get one that can.

use super::Extent;
use crate::analysis::{Profile, stack_faults};
use crate::common::units;
use crate::plan::Brief;
use crate::recording::{Clock, NANOS, Selection};

/// With fewer, the boxes' motion is mostly sampling noise.
const FEWEST_SAMPLES: f64 = 300.0;
/// A gap that takes more of the clip than this is worth leaving out.
const LONG_GAP: f64 = 0.45;
/// Between fewer samples, any gap is long.
const FEWEST_FOR_GAPS: usize = 11;

pub fn about_recording(
    brief: &Brief,
    selection: &Selection<'_>,
    extent: Extent,
    profile: &Profile,
) -> Vec<String> {
    let mut warnings = Vec::new();
    warnings.extend(thin_evidence(brief, selection, extent));
    // Under a root, short stacks are no fault.
    if brief.options.samples.root.is_none() {
        warnings.extend(stack_faults::advice(selection));
    }
    if !brief.options.windows.skip_idle && profile.pair.is_none() {
        warnings.extend(long_gap(brief, selection));
    }
    let is_found = |node: usize| profile.function(node as u32).matched;
    if brief.options.view.search.is_some() && !(0..profile.nodes.len()).any(is_found) {
        warnings.push("--search matches no frame; `flamereel fold` prints the names".into());
    }
    warnings
}

fn thin_evidence(brief: &Brief, selection: &Selection<'_>, extent: Extent) -> Option<String> {
    if selection.recording.clock == Clock::Profiles(1) {
        let warning = "this profile has no time: any motion is random resampling of it, not time; \
                       give a series of profiles to show change";
        return (!brief.style.explains).then(|| warning.into());
    }
    (extent.samples < FEWEST_SAMPLES && !extent.is_split).then(|| {
        format!(
            "only {}: too few for motion or narrow boxes to mean much; \
             record for longer or at a higher rate (perf record -F 999)",
            units::counted(extent.samples, "sample")
        )
    })
}

fn long_gap(brief: &Brief, selection: &Selection<'_>) -> Option<String> {
    if selection.recording.clock != Clock::Timestamps || selection.samples.len() < FEWEST_FOR_GAPS {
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
    let fix = match brief.options.view.flamechart {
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
