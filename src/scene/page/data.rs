//! What a page's script is given. `assets/page/data.js` has the same types.

use serde::Serialize;

use crate::recording::versions::Notation;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Data {
    /// The display label of each function.
    pub labels: Vec<String>,
    /// The full name of each function, or an empty string where it equals the label.
    pub names: Vec<String>,
    /// Each label without its class or module, or an empty string where it has none.
    pub members: Vec<String>,
    pub paints: Vec<Paint>,
    pub nodes: Nodes,
    pub calls: Calls,
    /// The clip's windows. Their weights are shares, indexed by `nodes`.
    pub windows: Vec<Slice>,
    /// One side for a single recording, or one for each version of a comparison.
    pub sides: Vec<Side>,
    /// From each version to the next.
    pub steps: Vec<Step>,
    /// In the order in which the timeline stacks them.
    pub bands: Vec<Band>,
    pub beats: Vec<Beat>,
    /// One for each tick.
    pub moments: Vec<Moment>,
    pub fps: f64,
    /// Seconds for which the last moment stays.
    pub hold: f64,
    pub loops: bool,
    pub inverted: bool,
    pub counts_samples: bool,
    /// A box's share of the work is also its share of the samples.
    pub counts_boxes: bool,
    /// Whether the time axis counts the profiles of a series, not seconds.
    pub counts_files: bool,
    /// What was measured, as it follows "60% of".
    pub noun: String,
    /// How a bin's `width` is written, if it is an amount that boxes state: in a comparison, of bytes,
    /// or of waiting.
    pub notation: Option<Notation>,
    /// The bins are snapshots, of which a span shows only its last.
    pub is_level: bool,
    /// Each window has all the samples so far.
    pub is_cumulative: bool,
    /// Some calls are left out, so a search may find too little.
    pub is_pruned: bool,
    /// The functions that the title is about, and the colour of the first one's name in it.
    pub subject: Vec<u32>,
    pub subject_color: String,
    /// `None` if the recording has no time axis.
    pub timeline: Option<Timeline>,
}

#[derive(Serialize)]
pub struct Timeline {
    pub heading: &'static str,
    /// A load to mark on the scale, and its label.
    pub mark: Option<(f64, String)>,
    /// The second at which an incident begins.
    pub onset: Option<f64>,
    /// If there are any, they are drawn in place of the columns.
    pub lanes: Vec<Lane>,
}

#[derive(Serialize)]
pub struct Lane {
    pub name: String,
    /// The start, the end, the fullness and the colour of each.
    pub stretches: Vec<(f64, f64, f64, String)>,
}

/// A box's fill and text colour, as CSS values.
#[derive(Serialize)]
pub struct Paint {
    pub fill: String,
    pub ink: String,
}

/// A tree in depth-first order, root first. It has one array per field, which compresses best.
#[derive(Default, Serialize)]
pub struct Tree {
    pub depth: Vec<u32>,
    pub function: Vec<u32>,
    pub paint: Vec<u32>,
}

/// The tidied tree that the clip shows.
#[derive(Default, Serialize)]
pub struct Nodes {
    #[serde(flatten)]
    pub tree: Tree,
    /// For each node, the index in `Calls` that a click zooms to.
    pub call: Vec<u32>,
    pub folded: Vec<u16>,
}

/// The tree with no row folded, which a zoom shows.
#[derive(Default, Serialize)]
pub struct Calls {
    #[serde(flatten)]
    pub tree: Tree,
    /// For each call, the index in `Nodes` of the node that holds its own samples.
    pub node: Vec<u32>,
    /// The calls that hold the samples of callees that are left out.
    pub pruned: Vec<u32>,
}

/// Self weights, which exclude callees, as a sparse list.
#[derive(Default, Serialize)]
pub struct Weights {
    /// Delta-encoded: each id is stored as its difference from the previous one.
    pub id: Vec<u32>,
    pub weight: Vec<u64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Slice {
    pub start: f64,
    pub end: f64,
    /// For a window, the middle of its own time, without what it borrows from its neighbours.
    pub at: f64,
    pub samples: f64,
    /// For a window, its fraction of the graph's width. For a bin, its work, on both sides' scale.
    pub width: f64,
    pub is_stop: bool,
    pub own: Weights,
}

#[derive(Serialize)]
pub struct Side {
    pub name: String,
    /// Short slices of time, with weights indexed by `calls`. The script sums them for any range.
    pub bins: Vec<Slice>,
    /// The timeline's columns. Empty if the recording has no time axis.
    pub columns: Vec<Column>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    /// What stands beside the newer version's bar.
    pub words: String,
    /// The main cause's work before and after, and its colours.
    pub of_cause: [f64; 2],
    pub color: String,
    pub text_color: String,
}

#[derive(Serialize)]
pub struct Column {
    pub start: f64,
    pub end: f64,
    /// The load of each band, in the order of `Data::bands`.
    pub loads: Vec<f32>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Band {
    /// `None` for the work outside all phases.
    pub function: Option<u32>,
    pub color: String,
    pub text_color: String,
    /// 0 for the one that matters most.
    pub rank: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Beat {
    pub text: String,
    pub more: String,
    /// The text is a few words that belong beside the function's name.
    pub is_note: bool,
    /// For a step of a tour: its boxes, as indices in `Nodes`, and the tick at which the clip rests on it.
    pub step: Option<(Vec<u32>, usize)>,
    pub functions: Vec<u32>,
}

#[derive(Serialize)]
pub struct Moment {
    pub position: f32,
    /// `left` and `width` give the part of the graph that is in view, as fractions of its width.
    pub left: f32,
    pub width: f32,
    /// As in `View`.
    pub sunk: f32,
    pub reach: f32,
    pub beat: Option<usize>,
}
