//! Places each visible node on the x axis, as parts of the graph's width.

use crate::analysis::chart::Call;
use crate::analysis::{Node, NodeId, Widths};

#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub node: NodeId,
    /// The same box has the same id in every scene.
    pub id: u32,
    pub depth: usize,
    pub left: f64,
    pub right: f64,
}

impl Span {
    pub fn width(&self) -> f64 {
        self.right - self.left
    }

    pub fn middle(&self) -> f64 {
        (self.left + self.right) / 2.0
    }
}

/// How a node's children stand on it.
struct Spacing {
    /// The gap between the parent's left edge and the first child's room.
    margin: f64,
    /// The room that each child takes, as a multiple of its width.
    room: f64,
}

const TIGHT: Spacing = Spacing {
    margin: 0.0,
    room: 1.0,
};

/// Children start at their parent's left edge, as in any flamegraph.
pub fn left_aligned(widths: &Widths, nodes: &[Node]) -> Vec<Span> {
    place(widths, nodes, 0.0, |_| TIGHT)
}

/// Like `left_aligned`, but with the root centred in the graph.
pub fn left_aligned_in_middle(widths: &Widths, nodes: &[Node]) -> Vec<Span> {
    place(widths, nodes, start_in_middle(widths), |_| TIGHT)
}

fn start_in_middle(widths: &Widths) -> f64 {
    widths.first().map_or(0.0, |(_, root)| (1.0 - root) / 2.0)
}

/// Children stand in the middle of their parent, a little apart, so that towers part like flames.
pub fn centred(widths: &Widths, nodes: &[Node]) -> Vec<Span> {
    /// The part of a parent's spare width that goes between its children.
    const BETWEEN_CHILDREN: f64 = 0.45;
    let mut of_children = vec![0.0; widths.len()];
    let mut path: Vec<usize> = Vec::new();
    for (index, &(node, width)) in widths.iter().enumerate() {
        path.truncate(usize::from(nodes[node as usize].depth));
        if let Some(&parent) = path.last() {
            of_children[parent] += width;
        }
        path.push(index);
    }
    place(widths, nodes, start_in_middle(widths), |index| {
        let (_, width) = widths[index];
        let children = of_children[index].max(f64::MIN_POSITIVE);
        let between = ((width - children).max(0.0) * BETWEEN_CHILDREN).min(children);
        Spacing {
            margin: (width - children - between) / 2.0,
            room: 1.0 + between / children,
        }
    })
}

/// Gives a box that stands for several frames a row for each, but at most `most_rows`.
pub fn unfolded(spans: &[Span], nodes: &[Node], most_rows: usize) -> Vec<Span> {
    // For each depth on the way to the current box, the row at which its boxes now begin.
    let mut rows = vec![0];
    let mut unfolded = Vec::with_capacity(spans.len());
    for span in spans {
        rows.truncate(span.depth + 1);
        let first = rows[span.depth];
        let count = most_rows.min(usize::from(nodes[span.node as usize].folded) + 1);
        unfolded.extend((0..count).map(|row| Span {
            id: span.id + (row * nodes.len()) as u32,
            depth: first + row,
            ..*span
        }));
        rows.push(first + count);
    }
    unfolded
}

/// Lays the boxes out from `start`. `spacing(i)` spaces the children of the node at `widths[i]`.
fn place(
    widths: &Widths,
    nodes: &[Node],
    start: f64,
    spacing: impl Fn(usize) -> Spacing,
) -> Vec<Span> {
    /// Where the next box of a row goes.
    struct Cursor {
        at: f64,
        room: f64,
    }
    let mut cursors = vec![Cursor {
        at: start,
        room: 1.0,
    }];
    let mut spans = Vec::with_capacity(widths.len());
    for (index, &(node, width)) in widths.iter().enumerate() {
        let depth = usize::from(nodes[node as usize].depth).min(cursors.len() - 1);
        let cursor = &mut cursors[depth];
        let left = cursor.at + width * (cursor.room - 1.0) / 2.0;
        cursor.at += width * cursor.room;
        let Spacing { margin, room } = spacing(index);
        cursors.truncate(depth + 1);
        cursors.push(Cursor {
            at: left + margin,
            room,
        });
        spans.push(Span {
            node,
            id: node,
            depth,
            left,
            right: left + width,
        });
    }
    spans
}

/// The calls that overlap `length` seconds from `start`.
pub fn in_view(calls: &[Call], nodes: &[Node], start: f64, length: f64) -> Vec<Span> {
    let across = |time: f64| ((time - start) / length).clamp(0.0, 1.0);
    let begun = calls
        .iter()
        .zip(0..)
        .take_while(|(call, _)| call.start < start + length);
    let span = |(call, id): (&Call, u32)| Span {
        node: call.node,
        id,
        depth: usize::from(nodes[call.node as usize].depth),
        left: across(call.start),
        right: across(call.end),
    };
    begun
        .filter(|(call, _)| call.end > start)
        .map(span)
        .collect()
}

/// How many rows one moment needs above the root, not counting spikes that together cover less
/// than `ignored` of the width.
pub fn rows_needed(spans: &[Span], min_width: f64, ignored: f64) -> usize {
    let mut covered: Vec<f64> = Vec::new();
    for span in spans.iter().filter(|span| span.width() >= min_width) {
        covered.resize(covered.len().max(span.depth + 1), 0.0);
        covered[span.depth] += span.width();
    }
    let rows = covered.iter().skip(1);
    rows.take_while(|&&width| width >= ignored * covered[0])
        .count()
}
