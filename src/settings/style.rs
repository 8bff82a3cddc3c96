//! What each style decides. Later stages read a field of `StyleTraits`, and never match on `Style`.

use crate::options::{Colors, Loop, Scale, Style};

/// How a graph's boxes are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    /// As bricks, with flames on top.
    Fire,
    /// As the fire's bricks, in the shape of a plain flamegraph.
    Classic,
    /// As flat boxes on whole pixels.
    Bars,
}

/// How the callees of one function are ordered, from left to right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// By when they run. Of those that run at the same time, the heaviest comes first.
    InTime,
    /// The heaviest in the middle, which gives the graph the shape of a flame.
    HeavyInTheMiddle,
}

#[derive(Clone, Copy, Debug)]
pub struct StyleTraits {
    pub look: Look,
    pub order: Order,
    /// The style has a heading, labels, a timeline and automatic captions. It is read as data, so
    /// it must not invent motion.
    pub explains: bool,
    /// The graph is a fire: its default background is the fireplace, where it stands on the logs.
    pub burns: bool,
    pub has_labels: bool,
    /// In pixels at the default size.
    pub label_size: f32,
    /// The default of `--smooth`. `None` blurs only as much as windows with few samples need.
    pub smooth: Option<f64>,
    pub colors: Colors,
    pub scale: Scale,
    /// The quantile of the windows' loads that fills the width, unless the user chose the scale.
    pub full_load: f64,
    /// The width is the load to this power, unless the user chose the scale.
    pub load_exponent: f64,
    pub narrowest_box: NarrowestBox,
    /// Box edges hold still until they are off by a few pixels, which hides sampling jitter.
    pub has_steady_edges: bool,
    /// It has soft edges and gradients, which fewer colours would change.
    pub has_blends: bool,
    /// The most windows that a clip has by default.
    pub most_windows: usize,
    /// How long a clip without pauses takes from its first window to its last, by default.
    pub pass_seconds: f64,
    pub looping: Loop,
    /// How much longer the last frame of a forward clip stays, by default.
    pub hold_seconds: f64,
    /// When fitting drops frames it also drops windows, to keep this many ticks between two windows.
    pub fewest_ticks_a_step: usize,
    /// When fitting keeps a part p of the frames, the frame rate is multiplied by p to this power.
    /// At 1 the clip keeps its length. At less it gets shorter, and stays smoother.
    pub slowing: f64,
    /// Key frames a second in an SVG. The browser draws what is between them.
    pub key_rate: f64,
    /// How an alternative text describes it, after the word "flamegraph".
    pub description: &'static str,
}

/// The minimum width of a box, in pixels. It grows with the canvas.
#[derive(Clone, Copy, Debug)]
pub struct NarrowestBox {
    pub at_default_size: f32,
    pub least: f32,
    /// The minimum in a terminal, if that differs.
    pub in_cells: Option<f32>,
    /// The minimum for labelled boxes, in characters. If set, narrower boxes are merged into one.
    pub labelled: Option<f32>,
}

impl StyleTraits {
    pub const fn of(style: Style) -> Self {
        match style {
            Style::Fire => FIRE,
            Style::Blog => BLOG,
            Style::Classic => CLASSIC,
        }
    }
}

const FIRE: StyleTraits = StyleTraits {
    look: Look::Fire,
    order: Order::HeavyInTheMiddle,
    explains: false,
    burns: true,
    has_labels: false,
    label_size: 11.0,
    smooth: None,
    colors: Colors::Fire,
    scale: Scale::Load,
    // A burst on many cores must not leave the fire tiny for the rest of the clip.
    full_load: 0.5,
    // A light load still makes a graph wide enough to have a shape.
    load_exponent: 0.4,
    narrowest_box: NarrowestBox {
        at_default_size: 2.2,
        least: 1.5,
        in_cells: None,
        labelled: None,
    },
    has_steady_edges: false,
    has_blends: true,

    most_windows: 21,
    pass_seconds: 4.0,
    looping: Loop::Palindrome,
    hold_seconds: 0.0,
    // With fewer, a fire jumps instead of flickering.
    fewest_ticks_a_step: 2,
    slowing: 0.45,
    key_rate: 5.0,
    description: ", drawn as a fire",
};

const CLASSIC: StyleTraits = StyleTraits {
    look: Look::Classic,
    has_labels: true,
    // Little smoothing, because sampling noise is what makes this style flicker.
    smooth: Some(0.5),
    colors: Colors::Hot,
    narrowest_box: NarrowestBox {
        at_default_size: 1.6,
        ..FIRE.narrowest_box
    },
    has_blends: false,
    description: ", burning on logs",
    ..FIRE
};

const BLOG: StyleTraits = StyleTraits {
    look: Look::Bars,
    order: Order::InTime,
    explains: true,
    burns: false,
    has_labels: true,
    label_size: 14.0,
    smooth: None,
    colors: Colors::Phases,
    scale: Scale::Share,
    full_load: 1.0,
    load_exponent: 1.0,
    narrowest_box: NarrowestBox {
        at_default_size: 3.5,
        least: 2.5,
        in_cells: Some(6.0),
        labelled: Some(6.0),
    },
    has_steady_edges: true,
    has_blends: false,

    most_windows: 46,
    pass_seconds: 9.0,
    // A palindrome would play a regression as a recovery.
    looping: Loop::Forward,
    hold_seconds: 1.5,
    fewest_ticks_a_step: 1,
    // Keep the clip's length, so that there is time to read the captions.
    slowing: 1.0,
    key_rate: 10.0,
    description: "",
};
