//! The graph's boxes: their height, colour and outline.

use super::Level;
use super::chance::{Purpose, jitter};
use super::moment::Moment;
use crate::common::color::Rgb;
use crate::scene::layout::Span;
use crate::scene::{Form, Rect};

/// The part of the area that the bricks may reach. The rest is for tips.
const REACH: f32 = 0.95;

/// Coolness gained from the base to the top: in the middle, and how much more at the fire's edge.
const COOLING_UPWARD: f32 = 0.78;
const EDGE_COOLING_UPWARD: f32 = 0.3;
/// Coolness gained from the middle to the edge, at any height.
const COOLING_OUTWARD: f32 = 0.16;
const COOLNESS_JITTER: f32 = 0.08;
/// Keeps bricks brighter than the sheaths at the back.
const COOLEST: f32 = 0.74;
/// A fire is shaded as if it had at least this width and vigour, which are divisors.
const SMALLEST_FIRE: f32 = 0.05;

/// The joint between bricks is one pixel in an area this wide, and grows with it.
const AREA_PER_JOINT: f32 = 450.0;
const WIDEST_JOINT_PIXELS: f32 = 1.5;
/// The most of a small brick that joints may take, from each side and from the top.
const MOST_SIDE_JOINT: f32 = 0.15;
const MOST_TOP_JOINT: f32 = 0.2;

/// A control point of a brick's side, as parts of its taper and of its height.
struct Control {
    inset: f32,
    rise: f32,
}

/// An S-curve from the foot to the top.
const SIDE: [Control; 4] = [
    Control {
        inset: 0.0,
        rise: 0.0,
    },
    Control {
        inset: 0.04,
        rise: 0.5,
    },
    Control {
        inset: 0.82,
        rise: 0.55,
    },
    Control {
        inset: 1.0,
        rise: 1.0,
    },
];

/// A brick's extent before it sways.
pub struct Brick {
    pub span: Span,
    pub(super) bottom: f32,
    pub(super) top: f32,
    pub(super) covered: f32,
    /// Where its label may go, in pixels.
    pub face: Rect,
    pub fill: Rgb,
}

impl Brick {
    pub(super) fn new(moment: &Moment<'_>, level: &Level) -> Self {
        let span = level.span;
        let bottom = height_of_rows(moment, level.bottom);
        let top = height_of_rows(moment, level.top);
        Self {
            span,
            bottom,
            top,
            covered: level.covered,
            face: face(moment, &span, bottom, top),
            fill: fill(moment, &span, (bottom + top) / 2.0),
        }
    }

    pub(super) fn outline(&self, moment: &Moment<'_>) -> Form {
        let area = moment.fire.area;
        let left = self.span.left as f32 - 0.5;
        let right = self.span.right as f32 - 0.5;
        let middle = (left + right) / 2.0;

        let joint = (area.width as f32 / AREA_PER_JOINT).min(WIDEST_JOINT_PIXELS);
        let side_gap = (0.5 * joint / area.width as f32).min((right - left) * MOST_SIDE_JOINT);
        let top_gap = (joint / area.height as f32).min((self.top - self.bottom) * MOST_TOP_JOINT);
        let left = left + side_gap;
        let right = right - side_gap;
        let top = self.top - top_gap;

        // The top narrows to what stands on it.
        let taper = if moment.fire.even_rows {
            0.0
        } else {
            (right - left) / 2.0 * (1.0 - self.covered).max(0.0)
        };
        let point = |foot: f32, inward: f32, control: &Control| {
            let across = foot + inward * control.inset;
            let up = self.bottom + (top - self.bottom) * control.rise;
            moment.pixel(across + moment.sway(middle, up), up)
        };
        Form::Brick(std::array::from_fn(|index| match index {
            0..4 => point(left, taper, &SIDE[index]),
            _ => point(right, -taper, &SIDE[7 - index]),
        }))
    }
}

/// How far across a box's middle is.
pub fn middle_of(span: &Span) -> f32 {
    (span.middle() - 0.5) as f32
}

fn height_of_rows(moment: &Moment<'_>, rows: f32) -> f32 {
    REACH * moment.vigour * (1.0 - (-rows / moment.fire.rows_to_thin).exp())
}

/// Hottest at the middle of the base.
fn fill(moment: &Moment<'_>, span: &Span, up: f32) -> Rgb {
    let upward = up / (REACH * moment.vigour.max(SMALLEST_FIRE));
    let outward = (2.0 * middle_of(span) / moment.width.max(SMALLEST_FIRE)).powi(2);
    let coolness = upward * (COOLING_UPWARD + EDGE_COOLING_UPWARD * outward)
        + COOLING_OUTWARD * outward
        + COOLNESS_JITTER * jitter(span.node, Purpose::BrickShade);
    let shades = moment.fire.shades;
    moment.color((coolness.clamp(0.0, COOLEST) * shades).round() / shades)
}

fn face(moment: &Moment<'_>, span: &Span, bottom: f32, top: f32) -> Rect {
    let shift = moment.sway(middle_of(span), (bottom + top) / 2.0) - 0.5;
    let [left, bottom_y] = moment.pixel(span.left as f32 + shift, bottom);
    let [right, top_y] = moment.pixel(span.right as f32 + shift, top);
    // In an inverted fire the top is the lower of the two.
    let y = bottom_y.min(top_y).round();
    let height = (bottom_y - top_y).abs();
    Rect::new(left as i32, y as i32, (right - left) as i32, height as i32)
}
