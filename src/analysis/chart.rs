//! The calls of a flame chart: runs of consecutive samples that share a node.

use super::Profile;
use super::tree::NodeId;
use crate::recording::{NANOS, Sample, Selection};

/// The seconds between samples to assume, if all samples have the same time.
const FALLBACK_STEP: f64 = 1e-3;
/// After a silence of more than this many usual steps, the thread was not running.
const LONGEST_SILENCE: f64 = 4.0;

#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub node: NodeId,
    /// Seconds from the first sample.
    pub start: f64,
    pub end: f64,
}

/// One thread's calls of at least `shortest` seconds, each before those that it contains.
pub fn calls(
    selection: &Selection<'_>,
    profile: &Profile,
    thread: u32,
    shortest: f64,
) -> Vec<Call> {
    let own = selection
        .samples
        .iter()
        .filter(|sample| sample.thread == thread);
    let samples = &own.copied().collect::<Vec<Sample>>();
    let usual_step = usual_step(samples);
    let mut chart = Chart {
        shortest,
        open: Vec::new(),
        done: Vec::new(),
    };
    let mut path = Vec::new();
    for (index, sample) in samples.iter().enumerate() {
        let start = selection.seconds(sample.time);
        path.clear();
        if selection.work(sample) > 0.0 {
            let leaf = profile.node_of(sample.stack);
            let parent = |&node: &NodeId| (node > 0).then(|| profile.nodes[node as usize].parent);
            path.extend(std::iter::successors(Some(leaf), parent));
            path.reverse();
        }
        chart.move_to(&path, start);

        let end = selection
            .seconds(selection.end_of(sample))
            .max(start + usual_step);
        let deadline = end + LONGEST_SILENCE * usual_step;
        let next = samples.get(index + 1);
        if next.is_none_or(|next| selection.seconds(next.time) > deadline) {
            chart.move_to(&[], end);
        }
    }
    let mut calls = chart.done;
    calls.sort_by(|a, b| a.start.total_cmp(&b.start).then(a.node.cmp(&b.node)));
    calls
}

/// The median of the seconds between two samples.
fn usual_step(samples: &[Sample]) -> f64 {
    let mut steps: Vec<u64> = samples
        .windows(2)
        .map(|pair| pair[1].time - pair[0].time)
        .filter(|&step| step > 0)
        .collect();
    if steps.is_empty() {
        return FALLBACK_STEP;
    }
    let middle = steps.len() / 2;
    let (_, median, _) = steps.select_nth_unstable(middle);
    *median as f64 / NANOS
}

struct Chart {
    shortest: f64,
    /// The calls that are running, from the root.
    open: Vec<Call>,
    done: Vec<Call>,
}

impl Chart {
    /// Ends the running calls that are not on `path`, and starts the rest of it.
    fn move_to(&mut self, path: &[NodeId], time: f64) {
        let pairs = self.open.iter().zip(path);
        let shared = pairs.take_while(|(call, node)| call.node == **node).count();
        for call in self.open.drain(shared..) {
            if time - call.start >= self.shortest {
                self.done.push(Call { end: time, ..call });
            }
        }
        for &node in &path[shared..] {
            self.open.push(Call {
                node,
                start: time,
                end: time,
            });
        }
    }
}
