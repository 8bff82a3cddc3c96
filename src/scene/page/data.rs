//! What a page's script is given. `assets/page/data.js` has the same types.

use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Data {
    /// Of each function.
    pub labels: Vec<String>,
    /// Empty where it is the label.
    pub names: Vec<String>,
    pub paints: Vec<Paint>,
    pub nodes: Nodes,
    pub calls: Calls,
    /// The clip's, on the nodes. Their weights are shares.
    pub windows: Vec<Slice>,
    /// The recording, or both of a comparison.
    pub sides: Vec<Side>,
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
    /// A "second" is one profile of a series.
    pub counts_files: bool,
}

/// Colours are CSS.
#[derive(Serialize)]
pub struct Paint {
    pub fill: String,
    pub ink: String,
}

/// In drawing order, with the root first. One list a field compresses best.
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
    /// What a click zooms to.
    pub call: Vec<u32>,
    pub folded: Vec<u16>,
}

/// The tree with no row folded, which a zoom shows.
#[derive(Default, Serialize)]
pub struct Calls {
    #[serde(flatten)]
    pub tree: Tree,
    /// Where its own samples are in the tidied tree.
    pub node: Vec<u32>,
}

/// Weights without callees.
#[derive(Default, Serialize)]
pub struct Weights {
    /// Each as its step from the one before.
    pub id: Vec<u32>,
    pub weight: Vec<u64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Slice {
    pub start: f64,
    pub end: f64,
    pub samples: f64,
    /// A window's part of the graph's width; a bin's work, on one scale for both sides.
    pub width: f64,
    pub is_stop: bool,
    pub own: Weights,
}

#[derive(Serialize)]
pub struct Side {
    pub name: String,
    /// Short stretches of time, on the calls, from which any range is summed.
    pub bins: Vec<Slice>,
    /// The timeline. Empty where there is no time.
    pub columns: Vec<Column>,
}

#[derive(Serialize)]
pub struct Column {
    pub start: f64,
    pub end: f64,
    /// Of each band.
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
pub struct Beat {
    pub text: String,
    pub more: String,
    pub functions: Vec<u32>,
}

#[derive(Serialize)]
pub struct Moment {
    pub position: f32,
    /// The part of the graph that is in view.
    pub left: f32,
    pub width: f32,
    pub beat: Option<usize>,
}
