//! The fire style: the graph's boxes as bricks of flame, inside tongues that follow their outline.
//!
//! A brick's base is exactly as wide as its samples. Heights, sway and the tongues are decoration.

use std::f32::consts::TAU;

use super::layout::Span;
use super::{Form, Point, Rect, Role, Scene, Shape, palette};
use crate::common::color::Rgb;
use crate::common::stable_hash::stable_hash;
use crate::options::Colors;

/// What holds for a whole clip.
#[derive(Clone, Copy, Debug)]
pub struct Fire {
    /// What the graph fills at full load.
    pub area: Rect,
    /// How many pixels the tongues may bulge past either side of it.
    pub bulge: i32,
    /// The part of the height that logs hide.
    pub hidden: f32,
    pub colors: Colors,
    pub inverted: bool,
    /// In pixels.
    pub min_width: f32,
    /// Rows thin out upwards, by a factor of e over this many, so that no stack is too deep to fit.
    pub rows_to_thin: f32,
    /// Labels need rows of one height and boxes that stay boxes.
    pub even_rows: bool,
    /// How many colours bricks have from base to tip.
    pub shades: f32,
    /// Flicker rates are whole numbers of turns in this many seconds, so that a forward loop has no seam.
    pub period: f64,
}

/// The tongues, from the back: height, girth, coolness, and how many.
const SHEATHS: [(f32, f32, f32, usize); 4] = [
    (1.14, 0.98, 0.97, 7),
    (0.98, 0.9, 0.84, 9),
    (0.74, 0.85, 0.7, 10),
    (0.46, 0.9, 0.55, 10),
];
const SPARKS: u32 = 14;
/// The part of the area that the bricks may reach. The rest is for tips.
const BRICK_REACH: f32 = 0.95;

fn smoothstep(value: f32) -> f32 {
    let t = value.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// A fixed number from 0 to 1.
fn chance(id: u32, purpose: u8) -> f32 {
    let [a, b, c, d] = id.to_le_bytes();
    (stable_hash(&[a, b, c, d, purpose]) >> 8) as f32 / (1 << 24) as f32
}

/// One moment. Across runs from -0.5 to 0.5 of the area's width, and up from 0 to 1 of its height.
struct Moment<'a> {
    fire: &'a Fire,
    seconds: f64,
    /// The part of the area's width that the graph fills.
    width: f32,
    /// How high the fire burns, from 0 to 1.
    vigour: f32,
}

/// A box's place in the fire, in rows.
#[derive(Clone, Copy)]
pub struct Level {
    pub span: Span,
    bottom: f32,
    pub top: f32,
    /// How wide its children stand on it, as a part of its own width.
    covered: f32,
}

/// A brick's extent before it sways.
pub struct Brick {
    pub span: Span,
    bottom: f32,
    top: f32,
    covered: f32,
    /// Where its label may go, in pixels.
    pub face: Rect,
    pub fill: Rgb,
}

impl Fire {
    /// From 0 to 1. Boxes sink away as they narrow, and never pop.
    fn presence(&self, width: f32) -> f32 {
        let area_width = self.area.width as f32;
        smoothstep(
            (width * area_width - self.min_width) / (self.min_width * 1.5 + area_width * 0.004),
        )
    }

    pub fn levels(&self, spans: &[Span]) -> Vec<Level> {
        let mut levels: Vec<Level> = Vec::new();
        let mut parents: Vec<Option<usize>> = Vec::new();
        let mut path: Vec<usize> = Vec::new();
        for span in spans {
            path.truncate(span.depth);
            let presence = self.presence(span.width() as f32);
            if path.len() < span.depth || presence < 0.03 {
                continue;
            }
            if let Some(parent) = path.last().map(|&parent| &mut levels[parent]) {
                let middle = (parent.span.left + parent.span.right) / 2.0;
                let reach =
                    2.0 * (span.right - middle).max(middle - span.left) / parent.span.width();
                parent.covered = parent.covered.max(reach as f32 * presence);
            }
            parents.push(path.last().copied());
            path.push(levels.len());
            levels.push(Level {
                span: *span,
                bottom: 0.0,
                top: presence,
                covered: 0.0,
            });
        }
        for (index, parent) in parents.into_iter().enumerate() {
            let Level {
                span,
                top: presence,
                covered,
                ..
            } = levels[index];
            // Wide rows are thin and narrow ones tall, or the base would be a stack of slabs. A bare top draws out into a tip.
            let slimness = if self.even_rows {
                1.0
            } else {
                0.42 + 0.75 / (1.0 + (span.width() as f32 * 3.5).powi(2))
            };
            let bottom = parent.map_or(0.0, |parent| levels[parent].top);
            let tip = (1.0 - covered).powi(2) * (0.6 + 7.0 * (span.width() as f32).min(0.3));
            (levels[index].bottom, levels[index].top) =
                (bottom, bottom + presence * (slimness + tip));
        }
        levels
    }

    /// Draws one moment, and gives its bricks. `fill` may overrule the colour of a brick.
    pub fn draw(
        &self,
        scene: &mut Scene,
        spans: &[Span],
        seconds: f64,
        fill: impl Fn(&Span) -> Option<Rgb>,
    ) -> Vec<Brick> {
        let width = spans
            .iter()
            .filter(|span| span.depth == 0)
            .map(Span::width)
            .sum::<f64>() as f32;
        let moment = Moment {
            fire: self,
            seconds,
            width,
            vigour: width.powf(0.45),
        };
        let mut bricks: Vec<Brick> = self
            .levels(spans)
            .iter()
            .map(|level| moment.brick(level))
            .collect();
        moment.embers(scene);
        moment.tongues(scene, &bricks);
        for brick in &mut bricks {
            brick.fill = fill(&brick.span).unwrap_or(brick.fill);
            scene.shapes.push(Shape {
                role: Role::Bar,
                id: brick.span.id,
                fill: brick.fill,
                form: moment.outline(brick),
            });
        }
        bricks
            .iter()
            .filter(|_| !self.even_rows)
            .for_each(|brick| moment.licks(scene, brick));
        moment.sparks(scene);
        bricks
    }
}

impl Moment<'_> {
    fn wave(&self, hertz: f32, phase: f32) -> f32 {
        let turns = (f64::from(hertz) * self.fire.period).round().max(1.0);
        (TAU * ((turns * self.seconds / self.fire.period).fract() as f32 + phase)).sin()
    }

    /// The draught. Its waves stand rather than travel, since a palindrome would play rising ones as falling.
    fn sway(&self, across: f32, up: f32) -> f32 {
        let slow = self.wave(0.45, across * 0.9) * (up * 5.0 + across * 5.0).sin();
        let quick = self.wave(1.05, across * 1.7 + 0.3) * (up * 10.5 - across * 7.0 + 1.0).sin();
        up * (0.038 * slow + 0.026 * quick) - across * 0.2 * up * up * up
    }

    fn pixel(&self, across: f32, up: f32) -> Point {
        let Rect {
            x,
            y,
            width,
            height,
        } = self.fire.area;
        let (down, bulge) = (
            if self.fire.inverted { up } else { 1.0 - up },
            self.fire.bulge as f32,
        );
        [
            x as f32 + ((across + 0.5) * width as f32).clamp(-bulge, width as f32 + bulge),
            y as f32 + down.clamp(0.0, 1.0) * height as f32,
        ]
    }

    fn height(&self, rows: f32) -> f32 {
        BRICK_REACH * self.vigour * (1.0 - (-rows / self.fire.rows_to_thin).exp())
    }

    fn brick(&self, level: &Level) -> Brick {
        let Level {
            span,
            bottom,
            top,
            covered,
        } = *level;
        let (bottom, top) = (self.height(bottom), self.height(top));
        let (middle, up) = (
            ((span.left + span.right) / 2.0 - 0.5) as f32,
            (bottom + top) / 2.0,
        );
        let outward = (2.0 * middle / self.width.max(0.05)).powi(2);
        let coolness = up / (BRICK_REACH * self.vigour.max(0.05)) * (0.78 + 0.3 * outward)
            + 0.16 * outward
            + 0.08 * (chance(span.node, 0) - 0.5);
        let fill = palette::heat(
            self.fire.colors,
            (coolness.clamp(0.0, 0.74) * self.fire.shades).round() / self.fire.shades,
        );
        let shift = self.sway(middle, up) - 0.5;
        let ([left, a], [right, b]) = (
            self.pixel(span.left as f32 + shift, bottom),
            self.pixel(span.right as f32 + shift, top),
        );
        let face = Rect::new(
            left as i32,
            a.min(b).round() as i32,
            (right - left) as i32,
            (a - b).abs() as i32,
        );
        Brick {
            span,
            bottom,
            top,
            covered,
            face,
            fill,
        }
    }

    fn outline(&self, brick: &Brick) -> Form {
        let area = self.fire.area;
        let (left, right) = (brick.span.left as f32 - 0.5, brick.span.right as f32 - 0.5);
        let joint = (area.width as f32 / 450.0).min(1.5);
        let gap = (0.5 * joint / area.width as f32).min((right - left) * 0.15);
        let top = brick.top - (joint / area.height as f32).min((brick.top - brick.bottom) * 0.2);
        let at =
            |across: f32, up: f32| self.pixel(across + self.sway((left + right) / 2.0, up), up);
        let (left, right) = (left + gap, right - gap);
        let taper = if self.fire.even_rows {
            0.0
        } else {
            (right - left) / 2.0 * (1.0 - brick.covered).max(0.0)
        };
        const OGEE: [(f32, f32); 4] = [(0.0, 0.0), (0.04, 0.5), (0.82, 0.55), (1.0, 1.0)];
        let side = |foot: f32, inward: f32, (part, rise): (f32, f32)| {
            at(
                foot + inward * part,
                brick.bottom + (top - brick.bottom) * rise,
            )
        };
        Form::Brick(std::array::from_fn(|index| {
            if index < 4 {
                side(left, taper, OGEE[index])
            } else {
                side(right, -taper, OGEE[7 - index])
            }
        }))
    }

    /// How high the bricks stand around a place.
    fn skyline(bricks: &[Brick], across: f32, reach: f32) -> f32 {
        let height_here = |brick: &Brick| {
            let distance =
                (brick.span.left as f32 - 0.5 - across).max(across + 0.5 - brick.span.right as f32);
            brick.top * smoothstep(1.25 - distance / reach)
        };
        bricks.iter().map(height_here).fold(0.0, f32::max)
    }

    /// Low flames all along the base, which are all that an idle program leaves.
    fn embers(&self, scene: &mut Scene) {
        const COUNT: u32 = 19;
        for (layer, (size, coolness)) in (0..).zip([(1.0, 0.97), (0.6, 0.7)]) {
            for index in 0..COUNT {
                let across =
                    ((index as f32 + 0.2 + 0.6 * chance(index, 17)) / COUNT as f32 - 0.5) * 0.9;
                let height = self.fire.hidden
                    + size
                        * (0.095 - 0.1 * across.abs()
                            + 0.035 * self.wave(0.6 + chance(index, 18), chance(index, 19)));
                let (fill, form) = (
                    palette::heat(self.fire.colors, coolness),
                    self.tongue(index, [across, 0.0], 0.034 * size, height),
                );
                scene.shapes.push(Shape {
                    role: Role::Ember,
                    id: layer * COUNT + index,
                    fill,
                    form,
                });
            }
        }
    }

    fn tongues(&self, scene: &mut Scene, bricks: &[Brick]) {
        if self.vigour < 0.03 {
            return;
        }
        // A small fire is still a fire: its tongues keep some girth.
        let spread = self.width.max(0.62 * self.vigour);
        for (layer, &(tallness, girth, coolness, count)) in SHEATHS.iter().enumerate() {
            let fill = palette::heat(self.fire.colors, coolness);
            for index in 0..count {
                let id = (layer * 100 + index) as u32;
                let place = (index as f32 + 0.5 + 0.4 * (chance(id, 1) - 0.5)) / count as f32 - 0.5;
                let (across, half) = (place * spread * 0.95, spread / count as f32 * girth);
                let dome = self.vigour * (0.76 - 1.1 * place.abs());
                let skyline = Self::skyline(bricks, across, half) + 0.07 * self.vigour;
                let flicker = 0.09 * self.wave(0.7 + 0.5 * chance(id, 2), chance(id, 3))
                    + 0.05 * self.wave(1.7 + chance(id, 4), chance(id, 5));
                let wanted = (dome.powi(4) + skyline.powi(4)).powf(0.25)
                    * tallness
                    * (0.94 + 0.12 * chance(id, 6) + flicker);
                // The firebox is arched, so there is less room at the sides.
                let ceiling = 1.02 - 0.55 * across * across;
                let height = wanted / (1.0 + (wanted / ceiling).powi(8)).powf(0.125);
                scene.shapes.push(Shape {
                    role: Role::Flame,
                    id,
                    fill,
                    form: self.tongue(id, [across, 0.0], half, height),
                });
            }
        }
    }

    fn tongue(&self, id: u32, [across, foot]: Point, half: f32, height: f32) -> Form {
        const PROFILE: [(f32, f32); 4] = [(0.0, 0.7), (0.26, 1.25), (0.62, 0.78), (0.82, 0.16)];
        let curl = |part: f32| {
            half * 0.8
                * part
                * self.wave(0.8 + 0.6 * chance(id, 7), chance(id, 8))
                * (part * 6.0 + TAU * chance(id, 9)).sin()
        };
        let at = |(part, girth): (f32, f32), side: f32| {
            self.pixel(
                across + side * half * girth + curl(part) + self.sway(across, foot + part * height),
                foot + part * height,
            )
        };
        Form::Tongue(std::array::from_fn(|index| match index {
            0..4 => at(PROFILE[index], -1.0),
            4 => at((1.0, 0.0), 0.0),
            _ => at(PROFILE[8 - index], 1.0),
        }))
    }

    /// A wide box with no children would be one flat dome, so smaller tongues break it up.
    fn licks(&self, scene: &mut Scene, brick: &Brick) {
        const EACH_SIDE: u32 = 6;
        const PITCH: f32 = 0.066;
        /// From the back: height, how much hotter than the brick, and the offset in pitches.
        const LAYERS: [(f32, f32, f32); 2] = [(1.08, 0.0, 0.0), (0.6, 0.45, 0.5)];
        let (width, middle) = (
            brick.span.width() as f32,
            ((brick.span.left + brick.span.right) / 2.0 - 0.5) as f32,
        );
        let bareness = smoothstep((width * (1.0 - brick.covered).powi(2) - 0.1) / 0.12);
        let places = LAYERS
            .into_iter()
            .flat_map(|layer| (0..=2 * EACH_SIDE).map(move |step| (layer, step)));
        for (index, ((tallness, heat, shift), step)) in (0..).zip(places) {
            let offset = (step as f32 - EACH_SIDE as f32 + shift) * PITCH;
            // Each grows in as the brick widens to hold it.
            let presence = bareness * smoothstep((width / 2.0 - offset.abs()) / PITCH - 0.3);
            if presence > 0.05 {
                let height = (brick.top - brick.bottom)
                    * presence
                    * tallness
                    * (1.0 - 1.6 * (offset / width).powi(2))
                    * (0.8
                        + 0.25 * chance(index, 22)
                        + 0.14 * self.wave(0.8 + chance(index, 20), chance(index, 21)));
                scene.shapes.push(Shape {
                    role: Role::Lick,
                    id: brick.span.id.wrapping_mul(32).wrapping_add(index),
                    fill: brick.fill.mix(palette::heat(self.fire.colors, 0.0), heat),
                    form: self.tongue(
                        index,
                        [middle + offset, brick.bottom],
                        0.6 * PITCH * presence,
                        height,
                    ),
                });
            }
        }
    }

    /// Specks that flare and fade in place: high over a strong fire, and among the embers of a dead one.
    fn sparks(&self, scene: &mut Scene) {
        for id in 0..SPARKS {
            let glow = self.wave(0.35 + 0.4 * chance(id, 10), chance(id, 11)) * 1.3 - 0.3;
            let place = chance(id, 12) - 0.5;
            let across = place * 0.85 + 0.02 * self.wave(0.4, chance(id, 13));
            let up = 0.12
                + 0.09 * chance(id, 14)
                + self.vigour * (0.42 + 0.3 * chance(id, 15) - 0.8 * place * place)
                + 0.02 * self.wave(0.3, chance(id, 16));
            if glow > 0.1 {
                let fill = palette::heat(self.fire.colors, if id % 2 == 0 { 0.4 } else { 0.58 });
                let form = self.tongue(1000 + id, [across, up], 0.0036 * glow, 0.03 * glow);
                scene.shapes.push(Shape {
                    role: Role::Spark,
                    id,
                    fill,
                    form,
                });
            }
        }
    }
}
