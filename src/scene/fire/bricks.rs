//! The graph's boxes: their height, colour and joints.

use super::blaze::Blaze;
use super::chance::{Purpose, jitter};
use super::levels::Level;
use crate::analysis::layout::Span;
use crate::common::color::Rgb;
use crate::scene::{Form, Rect, Role, Scene, Shape};

/// The fraction of the height that bricks may reach. The rest is for tips, and for the arch.
const REACH: f32 = 0.9;
/// Rows are even up to this height. Above it they are compressed, so that any stack fits.
const KNEE: f32 = 0.62;

/// What a brick's coolness is made of.
struct Coolness {
    /// At the middle of the base, and its increase to the top and to the edge.
    base: f32,
    upward: f32,
    outward: f32,
    /// The random spread among bricks, so that neighbours can be told apart.
    jitter: f32,
}

const AMONG_TONGUES: Coolness = Coolness {
    base: 0.27,
    upward: 0.6,
    outward: 0.1,
    jitter: 0.42,
};
/// In a photograph, an even run of colours looks like a brick wall. A flamegraph's are mixed.
const AMONG_SOFT_FLAMES: Coolness = Coolness {
    base: 0.26,
    upward: 0.33,
    outward: 0.08,
    jitter: 0.52,
};
/// There a brick glows: its rim is this much cooler, and this part of its height deep at the top and the sides.
const RIM_COOLNESS: f32 = 0.09;
const RIM_DEPTH: f32 = 0.25;
const COOLEST: f32 = 0.76;
/// A lower bound on the fire's width, which `coolness` divides by.
const SMALLEST_FIRE: f32 = 0.05;

/// A joint is the row height divided by this, capped by the area's width, and at least 1 px.
const ROW_A_JOINT: f32 = 10.0;
const WIDEST_JOINT_A_PIXEL_OF_AREA: f32 = 1.0 / 200.0;
/// Among soft flames a joint of 1 px is lost, so in rows of this many pixels it has two.
const LEAST_ROW_FOR_SOFT_JOINTS: f32 = 8.0;
const JOINT_COOLNESS: f32 = 0.95;
const SOOT: Rgb = Rgb::hex(0x1a0503);
const SOOT_IN_JOINTS: f32 = 0.55;
/// In joint widths. A smaller brick gives up only one pixel, or it would be all joint.
const SMALLEST_BRICK: i32 = 2;

pub struct Brick {
    pub span: Span,
    pub(super) top: f32,
    /// In pixels, without its joints.
    pub face: Rect,
    joint: i32,
    pub fill: Rgb,
    /// The colour of its middle, if that is hotter than its rim.
    pub(super) glow: Option<Rgb>,
}

impl Brick {
    /// `None` if the brick rounds to no pixels in width or height.
    pub(super) fn new(blaze: &Blaze<'_>, level: &Level) -> Option<Self> {
        let span = level.span;
        let bottom = if span.depth == 0 {
            0.0
        } else {
            height_of_rows(blaze, level.bottom)
        };
        let top = height_of_rows(blaze, level.top);
        let middle = bottom.midpoint(top);
        let edge = |part: f64, up: f32| {
            let across = part as f32 - 0.5;
            let corner = blaze.pixel(across + blaze.sway(across)(middle), up);
            corner.map(|pixels| pixels.round() as i32)
        };
        let ([left, foot], [right, head]) = (edge(span.left, bottom), edge(span.right, top));
        // In an inverted fire the top is the lower of the two.
        let whole = Rect::new(left, foot.min(head), right - left, (foot - head).abs());
        let area = blaze.fire.area;
        let widest = area.width as f32 * WIDEST_JOINT_A_PIXEL_OF_AREA;
        let row = blaze.fire.row * area.height as f32;
        let joint = (row / ROW_A_JOINT).min(widest);
        let joint = (joint.round() as i32)
            .max(1 + i32::from(blaze.fire.is_soft && row >= LEAST_ROW_FOR_SOFT_JOINTS));
        let less_joint = |length: i32| match length / joint {
            SMALLEST_BRICK.. => length - joint,
            _ => (length - 1).max(1),
        };
        let coolness = coolness(blaze, &span, middle);
        let rim = if blaze.fire.is_soft {
            RIM_COOLNESS
        } else {
            0.0
        };
        (whole.width > 0 && whole.height > 0).then(|| Self {
            span,
            top,
            face: Rect {
                y: whole.bottom() - less_joint(whole.height),
                width: less_joint(whole.width),
                height: less_joint(whole.height),
                ..whole
            },
            joint,
            fill: blaze.color(coolness + rim),
            glow: blaze.fire.is_soft.then(|| blaze.color(coolness)),
        })
    }

    pub(super) fn draw(&self, scene: &mut Scene, blaze: &Blaze<'_>) {
        let soot = match blaze.fire.has_flames {
            true => blaze.color(JOINT_COOLNESS),
            false => blaze.color(1.0).mix(SOOT, SOOT_IN_JOINTS),
        };
        let around = self.face.inset(-self.joint, -self.joint);
        let inside = around.within(blaze.bounds());
        let rim = (RIM_DEPTH * self.face.height as f32).round() as i32;
        let mut middle = self.face.inset(rim, 0);
        middle.take_top(rim);
        let glow = self.glow.filter(|_| middle.width > 0);
        let layers = [
            (Role::Joint, soot, inside),
            (Role::Bar, self.fill, self.face),
        ];
        for (role, fill, rect) in layers
            .into_iter()
            .chain(glow.map(|glow| (Role::Glow, glow, middle)))
        {
            scene.shapes.push(Shape {
                role,
                id: self.span.id,
                fill,
                form: Form::tilted(rect, blaze.fire.slant),
            });
        }
    }
}

/// The height of the top of `rows` rows above the root. Past `KNEE`, it only approaches `REACH`.
fn height_of_rows(blaze: &Blaze<'_>, rows: f32) -> f32 {
    let fire = blaze.fire;
    let root = if fire.hidden > 0.0 {
        fire.hidden
    } else {
        fire.row
    };
    let even = root + rows * fire.row;
    let past_knee = (even - KNEE).max(0.0) / (REACH - KNEE);
    even.min(KNEE) + (REACH - KNEE) * past_knee / (1.0 + past_knee)
}

/// A brick is hottest at the middle of the base. There are `Fire::shades` steps.
fn coolness(blaze: &Blaze<'_>, span: &Span, up: f32) -> f32 {
    let outward = (2.0 * (span.middle() as f32 - 0.5) / blaze.width.max(SMALLEST_FIRE)).powi(2);
    let parts = match blaze.fire.is_soft {
        true => AMONG_SOFT_FLAMES,
        false => AMONG_TONGUES,
    };
    let coolness = parts.base
        + parts.upward * up
        + parts.outward * outward
        + parts.jitter * jitter(span.id, Purpose::BrickShade);
    let shades = blaze.fire.shades;
    (coolness.clamp(0.0, COOLEST) * shades).round() / shades
}
