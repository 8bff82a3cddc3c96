//! A graph as a fire. Its boxes are bricks, with dark joints between them. A tongue is one flame
//! shape: tips are tongues on the bricks' uncovered tops, embers line the base, and sparks float
//! above. All motion is a function of time and of hashed ids, so no state passes between frames.
//!
//! Positions are fractions of the fire's area: `across` from its middle, and `up` from its base.
//! Coolness is a position on the colour ramp, from white-hot (0) to dark (1). Presence is how far a
//! box has grown in, from 0 to 1.

mod blaze;
mod bricks;
mod chance;
mod embers;
mod levels;
mod sparks;
mod tips;
mod tongue;

use self::blaze::Blaze;
pub use self::bricks::Brick;
use super::{Ramp, Rect, Scene, Slant};
use crate::analysis::layout::Span;
use crate::common::color::Rgb;

/// A fire's parameters, which are fixed for the whole clip.
#[derive(Clone, Copy, Debug)]
pub struct Fire {
    /// The area that the graph fills at full load.
    pub area: Rect,
    /// How many pixels the tongues may overhang either side of `area`.
    pub bulge: i32,
    /// The fraction of the height that logs hide. If it is not zero, the root's brick is this high.
    pub hidden: f32,
    /// The fire is laid out level, and then tilted to follow its opening.
    pub slant: Slant,
    pub colors: Ramp,
    pub inverted: bool,
    /// The width of the narrowest box that is drawn, in pixels.
    pub min_width: f32,
    /// The row height as a fraction of the area's height. Rows near the top are compressed.
    pub row: f32,
    /// False draws a plain flamegraph of bricks, with no tongues and no sway.
    pub has_flames: bool,
    /// The flames will be blurred, for a photograph. They are taller, to make up for that, and have no sparks.
    pub is_soft: bool,
    pub flame_layers: usize,
    pub has_labels: bool,
    /// How many colours bricks have from base to tip.
    pub shades: f32,
    /// The loop's length in seconds. Every flicker fits whole cycles into it, to loop seamlessly.
    pub period: f64,
}

impl Fire {
    /// Draws one moment, and returns its bricks. `fill` may override the colour of a brick.
    pub fn draw(
        &self,
        scene: &mut Scene,
        spans: &[Span],
        seconds: f64,
        fill: impl Fn(&Span) -> Option<Rgb>,
    ) -> Vec<Brick> {
        let blaze = Blaze::new(self, spans, seconds);
        let levels = levels::stack(&blaze, spans);
        let mut bricks = Vec::with_capacity(levels.len());
        for level in &levels {
            let Some(mut brick) = Brick::new(&blaze, level) else {
                continue;
            };
            if let Some(fill) = fill(&brick.span) {
                (brick.fill, brick.glow) = (fill, None);
            }
            brick.draw(scene, &blaze);
            if self.has_flames {
                tips::draw(scene, &blaze, &brick, level);
            }
            if self.has_flames && self.is_soft {
                tips::draw_at_sides(scene, &blaze, &brick);
            }
            bricks.push(brick);
        }
        if self.has_flames {
            embers::draw(scene, &blaze);
        }
        if self.has_flames && self.is_soft {
            scene.eddies = blaze.eddies();
        }
        if self.has_flames && !self.is_soft {
            sparks::draw(scene, &blaze);
        }
        bricks
    }
}
