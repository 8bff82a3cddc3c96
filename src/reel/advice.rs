//! Warns when a recording cannot make a good picture, and says how to get one that can.

use super::clip::Clip;
use crate::common::units;
use crate::options::Style;
use crate::recording::{Clock, FrameKind, NANOS, is_unresolved};

/// With fewer, the boxes' motion is mostly sampling noise.
const FEWEST_SAMPLES: f64 = 300.0;

pub fn about_recording(clip: &Clip<'_>) -> Vec<String> {
    let (selection, recording) = (&clip.selection, clip.selection.recording);
    let mut warnings = Vec::new();
    if recording.clock == Clock::Profiles(1) && clip.style == Style::Fire {
        warnings.push("this profile has no time: any motion is random resampling of it, not time; give a series of profiles to show change".into());
    } else if clip.samples < FEWEST_SAMPLES
        && !clip.is_split
        && recording.clock != Clock::Profiles(1)
    {
        let samples = units::counted(clip.samples, "sample");
        warnings.push(format!("only {samples}: too few for motion or narrow boxes to mean much; record for longer or at a higher rate (perf record -F 999)"));
    }
    let (mut frames, mut unresolved, mut with_callers) = (0_u32, 0_u32, false);
    for sample in selection
        .samples
        .iter()
        .step_by(selection.samples.len().div_ceil(2000))
    {
        let code = recording
            .stacks
            .leaf_first(sample.stack)
            .filter(|&frame| recording.frames.kind(frame) < FrameKind::Thread);
        for (index, frame) in code.enumerate() {
            frames += 1;
            unresolved += u32::from(is_unresolved(recording.frames.name(frame)));
            with_callers |= index > 0;
        }
    }
    if unresolved > frames / 2 {
        let share = units::percent(f64::from(unresolved) / f64::from(frames));
        warnings.push(format!(
            "{share} of frames have no symbols; install debug symbols or keep binaries unstripped, and give JIT code a perf map (node --perf-basic-prof)"
        ));
    }
    if !with_callers && selection.samples.len() > 1 {
        warnings.push(
            "the samples have no call graphs, so the graph is flat; record with stacks (perf record -g)"
                .into(),
        );
    }
    if recording.clock == Clock::Timestamps
        && !clip.options.windows.skip_idle
        && selection.samples.len() > 10
    {
        let busy = selection
            .samples
            .iter()
            .filter(|sample| selection.work(sample) > 0.0)
            .map(|sample| sample.time);
        let gaps = busy
            .chain([selection.range.1])
            .scan(selection.range.0, |last, time| {
                Some(time - std::mem::replace(last, time))
            });
        let (gap, duration) = (gaps.max().unwrap_or(0) as f64 / NANOS, selection.duration());
        if gap > 0.45 * duration {
            let (gap, share) = (
                units::seconds(gap, duration),
                units::percent(gap / duration),
            );
            warnings.push(format!("one idle gap of {gap} takes {share} of the clip; leave it out with --skip-idle, or --from and --to"));
        }
    }
    if clip.options.view.search.is_some()
        && !clip
            .profile
            .nodes
            .iter()
            .any(|node| clip.profile.functions[node.function as usize].matched)
    {
        warnings.push("--search matches no frame; `flamereel fold` prints the names".into());
    }
    warnings
}
