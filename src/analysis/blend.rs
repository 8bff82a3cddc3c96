//! The weights at any position between two windows.
//!
//! What is interpolated is each node's weight *without* its children, which cannot become negative.
//! Summing afterwards keeps every child inside its parent, whatever the curve.

use super::tree::{Node, NodeId};
use super::windows::Window;

/// The visible nodes at one moment, sorted, each with its inclusive part of the graph's width.
pub type Widths = Vec<(NodeId, f64)>;

/// Monotone cubic Hermite interpolation (PCHIP) from `b` to `c`. Each tangent is the harmonic mean
/// of the neighbouring slopes, so a box moves smoothly through each window and never overshoots.
fn flow([a, b, c, d]: [f64; 4], t: f64) -> f64 {
    let slope = |before: f64, after: f64| {
        if before * after > 0.0 {
            2.0 * before * after / (before + after)
        } else {
            0.0
        }
    };
    let step = c - b;
    let enter = slope(b - a, step);
    let leave = slope(step, d - c);
    let quadratic = 3.0 * step - 2.0 * enter - leave;
    let cubic = enter + leave - 2.0 * step;
    (b + t * (enter + t * (quadratic + t * cubic))).max(0.0)
}

/// `position` counts windows: 2.5 is halfway from the third to the fourth.
pub fn widths_at(windows: &[Window], nodes: &[Node], position: f64) -> Widths {
    let last = windows.len() - 1;
    let index = (position.max(0.0) as usize).min(last);
    let t = (position - index as f64).clamp(0.0, 1.0);
    let around = [index.saturating_sub(1), index, index + 1, index + 2];
    let around = around.map(|at| &windows[at.min(last)]);
    // The first and last windows lack an outer neighbour, so one is extrapolated linearly.
    let blend = |[a, b, c, d]: [f64; 4]| {
        let before = if index == 0 { 2.0 * b - c } else { a };
        let after = if index + 1 >= last { 2.0 * c - b } else { d };
        flow([before, b, c, after], t)
    };
    let mut widths = own_widths(around, blend);
    include_children(&mut widths, nodes);
    scale_to(&mut widths, blend(around.map(|window| window.width)));
    widths.retain(|&(_, width)| width > 0.0);
    widths
}

/// Blends each node of the middle two windows, by merging the four sorted lists.
fn own_widths(around: [&Window; 4], blend: impl Fn([f64; 4]) -> f64) -> Widths {
    let mut unread = around.map(|window| window.shares.as_slice());
    let mut widths = Widths::with_capacity(unread[1].len() * 5 / 4);
    loop {
        let heads = unread[1..3].iter().filter_map(|shares| shares.first());
        let Some(node) = heads.map(|&(node, _)| node).min() else {
            return widths;
        };
        let mut values = [0.0; 4];
        for at in 0..around.len() {
            while let [(other, share), ref later @ ..] = *unread[at]
                && other <= node
            {
                unread[at] = later;
                if other == node {
                    values[at] = f64::from(share) * around[at].width;
                }
            }
        }
        widths.push((node, blend(values)));
    }
}

fn include_children(widths: &mut Widths, nodes: &[Node]) {
    // For each depth, the summed width of the boxes whose parent is still to come.
    let mut of_children = Vec::new();
    for (node, width) in widths.iter_mut().rev() {
        let depth = usize::from(nodes[*node as usize].depth);
        of_children.resize(of_children.len().max(depth + 2), 0.0);
        *width += std::mem::take(&mut of_children[depth + 1]);
        of_children[depth] += *width;
    }
}

fn scale_to(widths: &mut Widths, root_width: f64) {
    let total = widths.first().map_or(0.0, |&(_, root)| root);
    let factor = if total > 0.0 { root_width / total } else { 0.0 };
    for (_, width) in widths {
        *width *= factor;
    }
}
