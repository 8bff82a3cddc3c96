//! The fire style: the graph's boxes as bricks of flame, inside tongues that follow their outline.
//!
//! A brick's base is exactly as wide as its samples. Heights, sway and the tongues are decoration.
//!
//! Throughout, `across` runs from -0.5 to 0.5 of the area's width, and `up` from 0 to 1 of its
//! height. Lengths are in the same units unless they say otherwise.

mod bricks;
mod chance;
mod embers;
mod levels;
mod licks;
mod moment;
mod sheaths;
mod sparks;
mod tongue;

pub use self::bricks::Brick;
pub use self::levels::Level;
use self::moment::Moment;
use super::layout::Span;
use super::{Ramp, Rect, Role, Scene, Shape};
use crate::common::color::Rgb;

/// What holds for a whole clip.
#[derive(Clone, Copy, Debug)]
pub struct Fire {
    /// What the graph fills at full load.
    pub area: Rect,
    /// How many pixels the tongues may bulge past either side of it.
    pub bulge: i32,
    /// The part of the height that logs hide.
    pub hidden: f32,
    pub colors: Ramp,
    pub inverted: bool,
    /// In pixels.
    pub min_width: f32,
    /// Rows thin out upwards, by a factor of e over this many, so that no stack is too deep to fit.
    pub rows_to_thin: f32,
    /// Labels need rows of one height and boxes that stay boxes.
    pub even_rows: bool,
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
        let levels = self.levels(spans);
        let mut bricks: Vec<Brick> = levels
            .iter()
            .map(|level| Brick::new(&moment, level))
            .collect();
        embers::draw(scene, &moment);
        sheaths::draw(scene, &moment, &bricks);
        for brick in &mut bricks {
            brick.fill = fill(&brick.span).unwrap_or(brick.fill);
            scene.shapes.push(Shape {
                role: Role::Bar,
                id: brick.span.id,
                fill: brick.fill,
                form: brick.outline(&moment),
            });
        }
        if !self.even_rows {
            for brick in &bricks {
                licks::draw(scene, &moment, brick);
            }
        }
        sparks::draw(scene, &moment);
        bricks
    }
}

fn smoothstep(value: f32) -> f32 {
    let t = value.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
