//! The calls of a flame chart: runs of consecutive samples that share a node.

use super::Profile;
use super::tree::NodeId;
use crate::recording::{NANOS, Selection};

#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub node: NodeId,
    /// Seconds from the first sample.
    pub start: f64,
    pub end: f64,
}

/// Calls of at least `shortest` seconds, each before those that it contains.
pub fn calls(selection: &Selection<'_>, profile: &Profile, shortest: f64) -> Vec<Call> {
    let samples = &selection.samples;
    let mut steps: Vec<u64> = samples
        .windows(2)
        .map(|pair| pair[1].time - pair[0].time)
        .filter(|&step| step > 0)
        .collect();
    let middle = steps.len() / 2;
    let usual_step = if steps.is_empty() {
        1e-3
    } else {
        *steps.select_nth_unstable(middle).1 as f64 / NANOS
    };
    let mut done: Vec<Call> = Vec::new();
    let mut open: Vec<Call> = Vec::new();
    let mut path = Vec::new();
    let mut close = |open: &mut Vec<Call>, kept: usize, end: f64| {
        done.extend(
            open.drain(kept..)
                .map(|call| Call { end, ..call })
                .filter(|call| call.end - call.start >= shortest),
        );
    };
    for (index, sample) in samples.iter().enumerate() {
        let start = selection.seconds(sample.time);
        let leaf =
            Some(profile.node_of[sample.stack as usize]).filter(|_| selection.work(sample) > 0.0);
        path.clear();
        path.extend(std::iter::successors(leaf, |&node| {
            (node > 0).then(|| profile.nodes[node as usize].parent)
        }));
        path.reverse();
        let shared = open
            .iter()
            .zip(&path)
            .take_while(|(call, node)| call.node == **node)
            .count();
        close(&mut open, shared, start);
        open.extend(path[shared..].iter().map(|&node| Call {
            node,
            start,
            end: start,
        }));
        // After a longer silence the thread was not running.
        let end = selection
            .seconds(selection.end_of(sample))
            .max(start + usual_step);
        if samples
            .get(index + 1)
            .is_none_or(|next| selection.seconds(next.time) > end + 4.0 * usual_step)
        {
            close(&mut open, 0, end);
        }
    }
    done.sort_by(|a, b| a.start.total_cmp(&b.start).then(a.node.cmp(&b.node)));
    done
}
