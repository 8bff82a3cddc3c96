//! Everything that a style decides. No other file asks which style it is.

use crate::analysis::Order;
use crate::options::{Colors, Loop, Scale, Style};
use crate::scene::Look;

#[derive(Clone, Copy, Debug)]
pub struct StyleTraits {
    pub look: Look,
    pub order: Order,
    /// It has a heading, labels, a timeline and automatic captions, and so must not invent motion.
    pub explains: bool,
    /// It is at home in the fireplace, and stands on the logs there.
    pub burns: bool,
    pub has_labels: bool,
    /// In pixels at the default size.
    pub label_size: f32,
    /// The blur across windows, if it is not just what thin windows need.
    pub smooth: Option<f64>,
    pub colors: Colors,
    pub scale: Scale,
    /// The quantile of the windows' loads that fills the width, unless the user chose the scale.
    pub full_load: f64,
    /// The width is the load to this power, unless the user chose the scale.
    pub load_exponent: f64,
    pub narrowest_box: NarrowestBox,
    /// Edges hold still until they are off by a few pixels.
    pub has_steady_edges: bool,
    /// It has soft edges and gradients, which fewer colours would change.
    pub has_blends: bool,
    pub tempo: Tempo,
    /// How an alternative text describes it, after the word "flamegraph".
    pub description: &'static str,
}

/// In pixels. It grows with the canvas.
#[derive(Clone, Copy, Debug)]
pub struct NarrowestBox {
    pub at_default_size: f32,
    pub least: f32,
    /// In a terminal, if that differs.
    pub in_cells: Option<f32>,
    /// In characters, if boxes are labelled and narrower ones are to be drawn as one.
    pub labelled: Option<f32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Tempo {
    pub most_windows: usize,
    /// From the first window to the last.
    pub pass_seconds: f64,
    pub looping: Loop,
    pub hold_seconds: f64,
    /// When frames are scarce, windows go too, so that a step keeps this many ticks.
    pub fewest_ticks_a_step: usize,
    /// With a part p of its frames, a clip plays at p to this power of its rate. At 1 it keeps its length.
    pub slowing: f64,
    /// Key frames a second in an SVG. The browser draws what is between them.
    pub key_rate: f64,
}

impl StyleTraits {
    pub fn of(style: Style) -> Self {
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
    tempo: Tempo {
        most_windows: 21,
        pass_seconds: 4.0,
        looping: Loop::Palindrome,
        hold_seconds: 0.0,
        // With fewer, a fire jumps instead of flickering.
        fewest_ticks_a_step: 2,
        slowing: 0.45,
        key_rate: 5.0,
    },
    description: ", drawn as a fire",
};

const CLASSIC: StyleTraits = StyleTraits {
    look: Look::Classic,
    has_labels: true,
    // The noise of sampling is its flicker.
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
    tempo: Tempo {
        most_windows: 46,
        pass_seconds: 9.0,
        // A palindrome would play a regression as a recovery.
        looping: Loop::Forward,
        hold_seconds: 1.5,
        fewest_ticks_a_step: 1,
        // An explanation needs its time to be read.
        slowing: 1.0,
        key_rate: 10.0,
    },
    description: "",
};
