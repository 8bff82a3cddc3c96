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
}

/// Children start at their parent's left edge, as in any flamegraph.
pub fn left_aligned(widths: &Widths, nodes: &[Node]) -> Vec<Span> {
    place(widths, nodes, 0.0, |_| (0.0, 1.0))
}

/// Children stand in the middle of their parent, a little apart, so that towers part like flames.
pub fn centred(widths: &Widths, nodes: &[Node]) -> Vec<Span> {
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
    let start = widths.first().map_or(0.0, |root| (1.0 - root.1) / 2.0);
    place(widths, nodes, start, |index| {
        let (width, children) = (widths[index].1, of_children[index].max(f64::MIN_POSITIVE));
        let between = ((width - children).max(0.0) * BETWEEN_CHILDREN).min(children);
        ((width - children - between) / 2.0, 1.0 + between / children)
    })
}

/// `spacing` gives a node's margin before its children, and how much room each takes for its width.
fn place(
    widths: &Widths,
    nodes: &[Node],
    start: f64,
    spacing: impl Fn(usize) -> (f64, f64),
) -> Vec<Span> {
    let mut cursors = vec![(start, 1.0)];
    let span = |(index, &(node, width)): (usize, &(NodeId, f64))| {
        let depth = usize::from(nodes[node as usize].depth).min(cursors.len() - 1);
        let (cursor, room) = &mut cursors[depth];
        let left = *cursor + width * (*room - 1.0) / 2.0;
        *cursor += width * *room;
        let (margin, room) = spacing(index);
        cursors.truncate(depth + 1);
        cursors.push((left + margin, room));
        Span {
            node,
            id: node,
            depth,
            left,
            right: left + width,
        }
    };
    widths.iter().enumerate().map(span).collect()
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

/// How many rows one moment needs, not counting spikes that together cover less than `ignored` of the graph.
pub fn rows_needed(spans: &[Span], min_width: f64, ignored: f64) -> usize {
    let mut covered: Vec<f64> = Vec::new();
    for span in spans.iter().filter(|span| span.width() >= min_width) {
        covered.resize(covered.len().max(span.depth + 1), 0.0);
        covered[span.depth] += span.width();
    }
    covered
        .iter()
        .take_while(|&&width| width >= ignored * covered[0])
        .count()
}
