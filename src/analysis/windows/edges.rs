//! Moves the edges between windows onto the edges of profiles and changes, to keep those sharp.

use crate::analysis::findings::Changes;
use crate::recording::{Clock, PROFILE, Selection, Slice};

/// In a series, each window is a whole number of profiles. Of a level, it shows the last of them.
pub fn keep_profiles_whole(slices: &mut [Slice], selection: &Selection<'_>) {
    if matches!(selection.clock, Clock::Profiles(2..)) {
        let usual = slices[0].end - slices[0].start;
        for index in 1..slices.len() {
            move_edge(
                slices,
                index,
                slices[index].start.next_multiple_of(PROFILE),
                usual,
                selection,
            );
        }
    }
    for slice in slices.iter_mut().filter(|_| selection.is_level()) {
        slice.samples = selection.standing_for(slice.samples.clone(), slice.end);
        slice.fullness = 1.0;
    }
}

/// The times at which a change, start-up or shut-down begins or ends, the most important first.
pub fn of_changes(selection: &Selection<'_>, changes: &Changes) -> Vec<u64> {
    let spans = changes.largest.iter().map(|change| &change.during);
    let repeats = changes.largest.iter().flat_map(|change| &change.repeats);
    let seconds = spans.chain(repeats).flat_map(|span| [span.start, span.end]);
    seconds
        .chain(changes.margins.iter().copied())
        .map(|second| selection.time_at(second))
        .collect()
}

/// Moves a window edge onto each of the `steps`: the nearer edge, or the other if an earlier step
/// has fixed that one. So a spike that is shorter than a window gets a window to itself.
pub fn follow_changes(slices: &mut [Slice], selection: &Selection<'_>, steps: &[u64]) {
    /// A step within 1/this of a window's length from a fixed edge counts as being on that edge.
    const NEAR: u64 = 50;
    let usual = slices[0].end - slices[0].start;
    let mut is_fixed = vec![false; slices.len() + 1];
    is_fixed[0] = true;
    is_fixed[slices.len()] = true;
    for &time in steps {
        let index = slices.partition_point(|slice| slice.end <= time);
        let Some(&Slice { start, end, .. }) = slices.get(index).filter(|slice| slice.start <= time)
        else {
            continue;
        };
        let mut edges = [(time - start, index), (end - time, index + 1)];
        edges.sort_unstable();
        let [(distance, nearer), (_, further)] = edges;
        let edge = match (is_fixed[nearer], is_fixed[further]) {
            (false, _) => nearer,
            (true, false) if distance > usual / NEAR => further,
            (true, _) => continue,
        };
        is_fixed[edge] = true;
        move_edge(slices, edge, time, usual, selection);
    }
}

/// Moves the edge before the slice of this index. `usual` is the length of a full slice.
fn move_edge(slices: &mut [Slice], index: usize, time: u64, usual: u64, selection: &Selection<'_>) {
    let sample = selection
        .samples
        .partition_point(|sample| sample.time < time);
    slices[index - 1].end = time;
    slices[index - 1].samples.end = sample;
    slices[index].start = time;
    slices[index].samples.start = sample;
    for slice in &mut slices[index - 1..=index] {
        slice.fullness = slice.end.saturating_sub(slice.start).max(1) as f64 / usual.max(1) as f64;
    }
}
