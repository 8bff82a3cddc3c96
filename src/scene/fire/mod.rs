//! A graph as a fire: its boxes are bricks, and tongues of flame finish their bare tops.
//!
//! Positions are parts of the fire's area: across from its middle, and up from its base.

mod bricks;
mod chance;
mod embers;
mod levels;
mod moment;
mod sparks;
mod tips;
mod tongue;

pub use self::bricks::Brick;
use self::moment::Moment;
use super::{Ramp, Rect, Scene};
use crate::analysis::layout::Span;
use crate::common::color::Rgb;

/// What holds for a whole clip.
#[derive(Clone, Copy, Debug)]
pub struct Fire {
    /// What the graph fills at full load.
    pub area: Rect,
    /// How many pixels the tongues may bulge past either side of it.
    pub bulge: i32,
    /// The part of the height that logs hide, which is all that the root's box takes.
    pub hidden: f32,
    pub colors: Ramp,
    pub inverted: bool,
    /// In pixels.
    pub min_width: f32,
    /// A row's part of the height, until rows thin out near the top.
    pub row: f32,
    /// Without them it is a plain flamegraph, and stands still but for its boxes' own motion.
    pub has_flames: bool,
    pub flame_layers: usize,
    pub has_labels: bool,
    /// How many colours bricks have from base to tip.
    pub shades: f32,
    /// Flicker rates are whole numbers of turns in this many seconds, so that a forward loop has no
    /// seam.
    pub period: f64,
}

impl Fire {
    /// Draws one moment, and gives its bricks. `fill` may overrule the colour of a brick.
    pub fn draw(
        &self,
        scene: &mut Scene,
        spans: &[Span],
        seconds: f64,
        fill: impl Fn(&Span) -> Option<Rgb>,
    ) -> Vec<Brick> {
        let moment = Moment::new(self, spans, seconds);
        let levels = levels::stack(&moment, spans);
        let mut bricks = Vec::with_capacity(levels.len());
        for level in &levels {
            let Some(mut brick) = Brick::new(&moment, level) else {
                continue;
            };
            brick.fill = fill(&brick.span).unwrap_or(brick.fill);
            brick.draw(scene, &moment);
            if self.has_flames {
                tips::draw(scene, &moment, &brick, level);
            }
            bricks.push(brick);
        }
        if self.has_flames {
            embers::draw(scene, &moment);
            sparks::draw(scene, &moment);
        }
        bricks
    }
}

fn smoothstep(value: f32) -> f32 {
    let t = value.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
