//! Extra windows at which the clip pauses, each made from just the samples that a caption is about.

use std::ops::Range;

use super::tree_sums::TreeSums;
use super::{Pruning, Window};
use crate::analysis::busy_count;
use crate::recording::{NANOS, Selection};

#[derive(Clone, Debug)]
pub struct Stop {
    /// The stop is inserted after the window that contains this second, or else after the last. At minus
    /// infinity, it is before the first.
    pub at: f64,
    /// The seconds to show. `None` repeats that window.
    pub seconds: Option<Range<f64>>,
    /// The part of the graph that will fill the picture, which needs finer detail.
    pub view_width: f64,
    /// As `Window::is_detailed`.
    pub is_detailed: bool,
}

/// `usual_nanos` is the length of a regular window, if widths are rates.
pub(super) fn insert(
    windows: &mut Vec<Window>,
    stops: &[Stop],
    selection: &Selection<'_>,
    pruning: &Pruning<'_>,
    usual_nanos: Option<f64>,
) {
    // A tour's stops are all one graph.
    let mut latest: Option<(&Stop, Window)> = None;
    for (index, stop) in stops.iter().enumerate() {
        let after = windows
            .partition_point(|window| window.start <= stop.at)
            .max(1);
        let place = if stop.at == f64::NEG_INFINITY {
            0
        } else {
            after
        };
        let mut window = windows[after - 1].clone();
        if let Some(seconds) = &stop.seconds {
            let is_alike = |(earlier, _): &&(&Stop, Window)| {
                (&earlier.seconds, earlier.view_width) == (&stop.seconds, stop.view_width)
            };
            let made = match latest.as_ref().filter(is_alike) {
                Some((_, made)) => made.clone(),
                None => summarise(
                    seconds.clone(),
                    selection.indices_in(seconds),
                    selection,
                    &pruning.within(stop.view_width),
                ),
            };
            latest = Some((stop, made.clone()));
            let length =
                usual_nanos.map_or(1.0, |usual| (seconds.end - seconds.start) * NANOS / usual);
            window = Window {
                start: window.start,
                end: window.end,
                width: made.width / length.max(f64::MIN_POSITIVE),
                ..made
            };
        }
        window.stop = Some(index);
        window.is_detailed = stop.is_detailed;
        windows.insert(place, window);
    }
}

/// Of these seconds, those that their graph is made from.
pub(super) fn shown_of(seconds: Range<f64>, selection: &Selection<'_>) -> Range<f64> {
    match selection.is_level() {
        true => (seconds.end.ceil() - 1.0).max(0.0)..seconds.end.ceil().max(1.0),
        false => seconds,
    }
}

pub(super) fn summarise(
    shown: Range<f64>,
    Range { start, end }: Range<usize>,
    selection: &Selection<'_>,
    pruning: &Pruning<'_>,
) -> Window {
    let samples = &selection.samples;
    let mut sums = TreeSums::new(pruning.profile.nodes.len());
    for sample in &samples[start..end] {
        sums.add(
            pruning.profile.node_of(sample.stack),
            selection.work(sample),
        );
    }
    Window {
        shown: shown_of(shown, selection),
        counts: busy_count(selection, &samples[..start])..busy_count(selection, &samples[..end]),
        ..pruning.summarise(&mut sums)
    }
}
