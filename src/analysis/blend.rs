//! The weights at any position between two windows.
//!
//! What is interpolated is each node's weight *without* its children, which cannot become negative.
//! Summing afterwards keeps every child inside its parent, whatever the curve.

use super::tree::{Node, NodeId};
use super::windows::Window;

/// The visible nodes at one moment, sorted, each with its inclusive part of the graph's width.
pub type Widths = Vec<(NodeId, f64)>;

/// A monotone cubic through `b` and `c`: it passes each window at speed, and never overshoots one.
fn flow([a, b, c, d]: [f64; 4], t: f64) -> f64 {
    let slope = |before: f64, after: f64| {
        if before * after > 0.0 {
            2.0 * before * after / (before + after)
        } else {
            0.0
        }
    };
    let (step, enter, leave) = (c - b, slope(b - a, c - b), slope(c - b, d - c));
    (b + t * (enter + t * (3.0 * step - 2.0 * enter - leave + t * (enter + leave - 2.0 * step))))
        .max(0.0)
}

/// `position` counts windows: 2.5 is halfway from the third to the fourth.
pub fn widths_at(windows: &[Window], nodes: &[Node], position: f64) -> Widths {
    let last = windows.len() - 1;
    let index = (position.max(0.0) as usize).min(last);
    let t = (position - index as f64).clamp(0.0, 1.0);
    let around = [
        index.saturating_sub(1),
        index,
        (index + 1).min(last),
        (index + 2).min(last),
    ]
    .map(|at| &windows[at]);
    // The clip's ends have no outer neighbour, and carry on at the speed of their one step.
    let flow = |[a, b, c, d]: [f64; 4]| {
        flow(
            [
                if index == 0 { 2.0 * b - c } else { a },
                b,
                c,
                if index + 1 >= last { 2.0 * c - b } else { d },
            ],
            t,
        )
    };
    let mut rest = around.map(|window| window.shares.as_slice());
    let mut widths = Widths::with_capacity(rest[1].len() * 5 / 4);
    while let Some(node) = rest[1..3]
        .iter()
        .filter_map(|shares| shares.first())
        .map(|entry| entry.0)
        .min()
    {
        let mut values = [0.0; 4];
        for ((shares, value), window) in rest.iter_mut().zip(&mut values).zip(around) {
            while let Some((&(other, share), later)) =
                shares.split_first().filter(|(entry, _)| entry.0 <= node)
            {
                *shares = later;
                *value = if other == node {
                    f64::from(share) * window.width
                } else {
                    0.0
                };
            }
        }
        widths.push((node, flow(values)));
    }
    let mut of_children = Vec::new();
    for (node, width) in widths.iter_mut().rev() {
        let depth = usize::from(nodes[*node as usize].depth);
        of_children.resize(of_children.len().max(depth + 2), 0.0);
        *width += std::mem::take(&mut of_children[depth + 1]);
        of_children[depth] += *width;
    }
    let total = widths.first().map_or(0.0, |root| root.1);
    let factor = if total > 0.0 {
        flow(around.map(|window| window.width)) / total
    } else {
        0.0
    };
    widths.iter_mut().for_each(|entry| entry.1 *= factor);
    widths.retain(|entry| entry.1 > 0.0);
    widths
}
