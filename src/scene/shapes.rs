//! What a scene is made of.

use std::sync::Arc;

use super::{Slant, Type};
use crate::common::color::Rgb;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Rect {
    pub const fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        Self {
            x,
            y,
            width,
            height,
        }
    }

    pub const fn right(self) -> i32 {
        self.x + self.width
    }

    pub const fn inset(self, across: i32, down: i32) -> Self {
        Self::new(
            self.x + across,
            self.y + down,
            self.width - 2 * across,
            self.height - 2 * down,
        )
    }

    /// The intersection with `bounds`.
    pub fn within(self, bounds: Self) -> Self {
        let (x, y) = (self.x.max(bounds.x), self.y.max(bounds.y));
        let right = self.right().min(bounds.right());
        let bottom = self.bottom().min(bounds.bottom());
        Self::new(x, y, (right - x).max(0), (bottom - y).max(0))
    }

    pub fn overlaps(self, other: Self) -> bool {
        let shared = self.within(other);
        shared.width > 0 && shared.height > 0
    }

    pub fn take_top(&mut self, height: i32) -> Self {
        let strip = Self { height, ..*self };
        self.y += height;
        self.height -= height;
        strip
    }

    pub fn take_bottom(&mut self, height: i32) -> Self {
        self.height -= height;
        Self {
            y: self.bottom(),
            height,
            ..*self
        }
    }

    pub const fn bottom(self) -> i32 {
        self.y + self.height
    }
}

pub type Point = [f32; 2];

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// A box on whole pixels.
    Block(Rect),
    /// A tongue of flame: spline control points, from the left foot over the tip to the right foot.
    Tongue([Point; 9]),
    /// Straight lines through these corners.
    Polygon(Arc<[Point]>),
}

impl Form {
    /// A box as it is seen at an angle.
    pub fn tilted(rect: Rect, slant: Slant) -> Self {
        let [left, top, right, bottom] =
            [rect.x, rect.y, rect.right(), rect.bottom()].map(|edge| edge as f32);
        let corners = [[left, top], [right, top], [right, bottom], [left, bottom]];
        match slant.is_level() {
            true => Self::Block(rect),
            false => Self::Polygon(corners.map(|corner| slant.tilt(corner)).into()),
        }
    }

    /// The bounding box, rounded outwards to whole pixels.
    pub fn bounds(&self) -> Rect {
        let points: &[Point] = match self {
            Self::Block(rect) => return *rect,
            Self::Tongue(points) => points,
            Self::Polygon(points) => points,
        };
        let [[left, right], [top, bottom]] = [0, 1].map(|axis| {
            let places = points.iter().map(|point| point[axis]);
            let least = places.clone().reduce(f32::min).unwrap_or(0.0);
            let most = places.reduce(f32::max).unwrap_or(0.0);
            [least.floor() as i32, most.ceil() as i32]
        });
        Rect::new(left, top, right - left, bottom - top)
    }
}

/// The kinds of shape, in drawing order. A role and an id identify one shape across all scenes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    Ember,
    /// `Flame`, `Lick` and `Core` are the outer, middle and inner layers of a tongue.
    Flame,
    Lick,
    Core,
    Joint,
    Bar,
    /// The hotter middle of a brick in a photograph.
    Glow,
    Slivers,
    CutMark,
    /// The lines on a box that stands for several frames.
    FoldMark,
    Spark,
    /// This role and all later ones are drawn in front of the logs and the grate.
    Plate,
    Sign,
    Callout,
    /// Lines behind the timeline's bands: its scale line, and the leader lines from names.
    Guide,
    Load,
    Tick,
    Swatch,
    Playhead,
    Pointer,
}

impl Role {
    pub fn is_in_front(self) -> bool {
        self >= Self::Plate
    }

    /// Whether the shape belongs to text, and so must jump with it in an animated SVG, not glide.
    pub fn is_with_text(self) -> bool {
        matches!(self, Self::Plate | Self::Callout)
    }

    /// Whether drawing order within this role is free, so that shapes can be grouped by fill.
    pub fn is_side_by_side(self) -> bool {
        matches!(self, Self::Bar | Self::Glow | Self::Slivers | Self::Spark)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub role: Role,
    pub id: u32,
    pub fill: Rgb,
    pub form: Form,
}

impl Shape {
    pub const fn block(role: Role, id: u32, fill: Rgb, rect: Rect) -> Self {
        Self {
            role,
            id,
            fill,
            form: Form::Block(rect),
        }
    }
}

/// One line of text, centred vertically between `y` and `y + height`.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    pub x: i32,
    pub y: i32,
    pub height: i32,
    pub style: Type,
    pub content: String,
    pub ink: Rgb,
    /// The colour behind the text.
    pub ground: Rgb,
}

impl Text {
    pub fn baseline(&self) -> i32 {
        /// The height that is centred, in ems: between the x-height and the cap height.
        const VISUAL_HEIGHT: f32 = 0.68;
        self.y + ((self.height as f32 + self.style.size * VISUAL_HEIGHT) / 2.0).round() as i32
    }
}

pub const EDDIES: usize = 4;
/// How far each of the draught's eddies has swung, from -1 to 1.
pub type Eddies = [f32; EDDIES];

/// Everything that one frame shows over its background. Text is drawn over all shapes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    pub shapes: Vec<Shape>,
    pub texts: Vec<Text>,
    /// Only soft flames have any.
    pub eddies: Eddies,
}

impl Scene {
    pub fn block(&mut self, role: Role, id: u32, fill: Rgb, rect: Rect) {
        self.shapes.push(Shape::block(role, id, fill, rect));
    }

    pub fn polygon(&mut self, role: Role, id: u32, fill: Rgb, corners: &[Point]) {
        let form = Form::Polygon(corners.into());
        self.shapes.push(Shape {
            role,
            id,
            fill,
            form,
        });
    }

    /// Adds three thin lines that fill `rect`, with the ids `3 * id` to `3 * id + 2`.
    pub fn fold_mark(&mut self, role: Role, id: u32, fill: Rgb, rect: Rect) {
        const LINES: i32 = 3;
        let pitch = (rect.height / LINES).max(2);
        for (line, id) in (0..LINES).zip(LINES as u32 * id..) {
            self.block(
                role,
                id,
                fill,
                Rect {
                    y: rect.y + line * pitch + pitch / 4,
                    height: pitch / 2,
                    ..rect
                },
            );
        }
    }

    /// Adds a border just inside `rect`, as four blocks with the ids `4 * id` to `4 * id + 3`.
    pub fn outline(&mut self, role: Role, id: u32, fill: Rgb, rect: Rect, stroke: i32) {
        let sides = [
            Rect {
                height: stroke,
                ..rect
            },
            Rect {
                y: rect.bottom() - stroke,
                height: stroke,
                ..rect
            },
            Rect {
                width: stroke,
                ..rect
            },
            Rect {
                x: rect.right() - stroke,
                width: stroke,
                ..rect
            },
        ];
        for (side, id) in sides.into_iter().zip(4 * id..) {
            self.block(role, id, fill, side);
        }
    }

    /// Adds a panel's shapes and text, offsetting the ids so that those of two panels never clash.
    pub fn add_panel(&mut self, index: usize, panel: Self) {
        self.eddies = panel.eddies;
        /// Larger than any id that comes from a call tree within the size limit.
        const IDS_A_PANEL: u32 = 1 << 28;
        let first_id = index as u32 * IDS_A_PANEL;
        self.shapes
            .extend(panel.shapes.into_iter().map(|shape| Shape {
                id: shape.id.wrapping_add(first_id),
                ..shape
            }));
        self.texts.extend(panel.texts);
    }
}
