//! Sets the fire in the user's picture: in its fireplace, or else on a bed of embers in front of it.

use super::{Canvas, Placement, Stage};
use crate::scene::{Form, Rect, Slant};

/// The fire takes this part of the firebox's width, and at most this many times its own height.
const FIRE_WIDTH: f32 = 0.8;
const WIDEST_FIRE: f32 = 2.0;
/// It takes at most this part of the canvas. Soft flames change every pixel that they touch, so a GIF of a larger
/// one would lose colours and detail to fit.
const LARGEST_FIRE: f32 = 0.29;
/// As parts of the firebox's height: the room over the flames, and how far their foot lies below the top of the logs.
const HEADROOM: f32 = 0.02;
const FOOT: f32 = 0.06;
/// The top of unlit logs and that of a bed of embers, as parts of the firebox's height.
const LOGS_LEVEL: f32 = 0.78;
const EMBERS_LEVEL: f32 = 0.85;

/// In sizes of the opening: the surround that the crop keeps at each side, above and below, if the picture has it.
const SURROUND: [[f32; 2]; 2] = [[0.5, 0.5], [0.52, 0.22]];
/// A tall canvas has room for this many times the surround, which takes in a mantel or an arch.
const WITH_MANTEL: f32 = 1.6;
/// This part of that surround is kept even if the picture then no longer fills the canvas.
const LEAST_SURROUND: f32 = 0.14;
/// A photograph is not enlarged beyond this, unless it takes more to fill the canvas.
const MOST_ENLARGEMENT: f32 = 1.85;

/// What lies on the floor of a fireplace.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bed {
    /// Logs with a fire, whose foot is this far down the opening.
    Burning(f32),
    Logs,
    Bare,
}

pub const MOST_BARS: usize = 5;

/// A line down an opening.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Upright {
    /// Its place halfway up, as a part of the opening's width.
    pub middle: f32,
    /// How far it moves to the right in a pixel downwards.
    pub lean: f32,
}

impl Upright {
    /// Its column in a row of this opening.
    pub fn column(self, opening: Rect, y: f32) -> f32 {
        let below_middle = y - opening.y as f32 - opening.height as f32 / 2.0;
        opening.x as f32 + self.middle * opening.width as f32 + self.lean * below_middle
    }
}

/// An upright of a door.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bar {
    pub axis: Upright,
    /// As a part of the opening's width.
    pub width: f32,
}

/// The opening of a fireplace in a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Opening {
    /// Left, top, width and height, as fractions of the picture.
    pub rect: [f32; 4],
    /// The part of its height in which an arch makes it narrower.
    pub arch: f32,
    /// In the picture's pixels.
    pub slant: Slant,
    pub bed: Bed,
    pub bars: [Option<Bar>; MOST_BARS],
    pub jambs: [Upright; 2],
    /// The picture's width and height.
    pub size: [f32; 2],
    /// The picture is a drawing.
    pub is_sharp_at_any_size: bool,
}

/// The fire's place on a canvas, in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hearth {
    /// The firebox as it is from the front, within the canvas.
    pub rect: Rect,
    pub slant: Slant,
    /// Around the firebox as it is seen, within the canvas.
    pub bounds: Rect,
    pub bed: Bed,
    pub bars: [Option<Bar>; MOST_BARS],
    pub jambs: [Upright; 2],
    /// The row of the bed's top, in `rect`.
    pub floor: i32,
    /// How many pixels one of the picture's takes.
    pub enlargement: f32,
    /// Where the picture lies. `None` centres it, and fills the canvas.
    pub view: Option<Rect>,
}

impl Hearth {
    fn level(rect: Rect, bed: Bed) -> Self {
        let level = match bed {
            Bed::Burning(level) => level,
            Bed::Logs => LOGS_LEVEL,
            Bed::Bare => EMBERS_LEVEL,
        };
        Self {
            rect,
            slant: Slant::LEVEL,
            bounds: rect,
            bed,
            bars: [None; MOST_BARS],
            jambs: [0.0, 1.0].map(|middle| Upright { middle, lean: 0.0 }),
            enlargement: 1.0,
            floor: rect.y + (level * rect.height as f32) as i32,
            view: None,
        }
    }

    /// False if the picture has no fireplace, and the fire only stands in front of it.
    pub fn is_opening(&self) -> bool {
        self.view.is_some()
    }
}

impl Opening {
    /// Along an axis, the start and the end of the opening with a part of its surround, in the picture's pixels.
    fn span(&self, axis: usize, part: f32) -> [f32; 2] {
        let (start, length) = (self.rect[axis], self.rect[axis + 2]);
        let [before, after] = SURROUND[axis].map(|surround| part * surround * length);
        [start - before, start + length + after].map(|end| end.clamp(0.0, 1.0) * self.size[axis])
    }

    /// The scale at which the opening with a part of its surround just fits into `room`.
    fn fitting(&self, part: f32, room: [f32; 2]) -> f32 {
        let [across, down] = [0, 1].map(|axis| {
            let [start, end] = self.span(axis, part);
            room[axis] / (end - start).max(f32::EPSILON)
        });
        across.min(down)
    }

    /// Whether the picture can fill a canvas with these sides, and keep enough of the surround.
    fn can_fill(&self, sides: [f32; 2]) -> bool {
        const ROUNDING: f32 = 0.99;
        let filling = (sides[0] / self.size[0]).max(sides[1] / self.size[1]);
        self.fitting(LEAST_SURROUND, sides) >= ROUNDING * filling
    }

    /// A canvas in place of the `usual` one, if the picture is too narrow to fill that, or too coarse to crop for it.
    pub fn better_canvas(&self, usual: (u32, u32)) -> Option<(u32, u32)> {
        const NARROWEST: f32 = 9.0 / 16.0;
        /// A coarse picture's canvas has this width over its height, and at least this part of the usual height.
        const COARSE_SHAPE: f32 = 4.0 / 3.0;
        const LOWEST: f32 = 5.0 / 6.0;
        let sides @ [width, height] = [usual.0 as f32, usual.1 as f32];
        let [top, bottom] = self.span(1, WITH_MANTEL);
        let shape = (self.size[0] / (bottom - top)).max(NARROWEST);
        let is_coarse = self.fitting(1.0, sides) > MOST_ENLARGEMENT && !self.is_sharp_at_any_size;
        let (shape, height) = if !self.can_fill(sides) && shape < width / height {
            (shape, (width * height / shape).sqrt())
        } else if is_coarse {
            let needed = self.fitting(1.0, [COARSE_SHAPE * height, height]);
            (
                COARSE_SHAPE,
                height * (MOST_ENLARGEMENT / needed).clamp(LOWEST, 1.0),
            )
        } else {
            return None;
        };
        let even = |side: f32| side as u32 / 2 * 2;
        Some((even(shape * height), even(height)))
    }

    /// Where the picture lies on a canvas with these sides: as large as its surround and its resolution allow.
    fn view(&self, sides: [f32; 2], sign_height: f32) -> [f32; 4] {
        let filling = (sides[0] / self.size[0]).max(sides[1] / self.size[1]);
        let whole = (sides[0] / self.size[0]).min(sides[1] / self.size[1]);
        let sharpest = if self.is_sharp_at_any_size {
            MOST_ENLARGEMENT.max(4.0 * filling)
        } else {
            MOST_ENLARGEMENT
        };
        let surround = if sides[0] < sides[1] {
            WITH_MANTEL
        } else {
            1.0
        };
        let close = self
            .fitting(surround, [sides[0], sides[1] - sign_height / 2.0])
            .min(sharpest);
        // Thin bars at the sides would look like a mistake, so the picture either fills the canvas or shows all of the surround.
        let scale = match self.can_fill(sides) {
            true => close.max(filling),
            false => self.fitting(1.0, sides).max(whole).min(filling),
        };
        let [(x, width), (y, height)] = [0, 1].map(|axis| {
            let length = self.size[axis] * scale;
            let [start, end] = self.span(axis, surround).map(|end| end * scale);
            let [first, last] = self.span(axis, LEAST_SURROUND).map(|end| end * scale);
            let for_sign = if axis == 1 { sign_height / 2.0 } else { 0.0 };
            let centred = (sides[axis] + for_sign - start - end) / 2.0;
            let offset = centred.max(-first).min(sides[axis] - last);
            match sides[axis] - length {
                spare @ 0.5.. => (spare / 2.0, length),
                overhang => (offset.clamp(overhang.min(0.0), 0.0), length),
            }
        });
        [x, y, width, height]
    }
}

impl Stage {
    pub(super) fn in_opening(canvas: Canvas, opening: Opening) -> Self {
        let [canvas_width, canvas_height] = canvas.sides();
        let [x, y, width, height] = opening.view(canvas.sides(), canvas.sign_height);
        let [left, _, across, _] = opening.rect;
        let scale = height / opening.size[1];
        let slant = Slant {
            middle: x + opening.slant.middle * scale,
            rows: opening.slant.rows.map(|row| y + row * scale),
            ..opening.slant
        };
        let [top, bottom] = slant.rows;
        let in_pixels = |[x, y, width, height]: [f32; 4]| {
            let [left, top] = [x, y].map(|edge| edge.floor() as i32);
            Rect::new(
                left,
                top,
                ((x + width).ceil() as i32 - left).max(1),
                ((y + height).ceil() as i32 - top).max(1),
            )
        };
        let rect = in_pixels([x + left * width, top, across * width, bottom - top]);
        let whole = Rect::new(0, 0, canvas_width as i32, canvas_height as i32);
        let rect = Rect {
            x: rect.x.min(whole.right() - 1),
            y: rect.y.min(whole.bottom() - 1),
            ..rect
        };
        let rect = rect.within(whole);
        let hearth = Hearth {
            slant,
            bounds: Form::tilted(rect, slant).bounds().within(whole),
            bars: opening.bars,
            jambs: opening.jambs,
            enlargement: if opening.is_sharp_at_any_size {
                1.0
            } else {
                scale
            },
            view: Some(in_pixels([x, y, width, height])),
            ..Hearth::level(rect, opening.bed)
        };
        let mut stage = Self::on_hearth(canvas, hearth, opening.arch);
        // A title goes above the fireplace, or below it if there is more room there.
        if (rect.y as f32) < canvas.sign_height.min(canvas_height - rect.bottom() as f32) {
            stage.sign = stage.sign.map(|_| {
                canvas.rect(
                    canvas_width,
                    canvas_height - canvas.sign_height,
                    canvas_height,
                )
            });
        }
        stage
    }

    pub(super) fn before_picture(canvas: Canvas) -> Self {
        /// The firebox's width over its height, at most and at least, and the part of the canvas's width that it may take.
        const SHAPES: [f32; 2] = [1.45, 0.7];
        const WIDEST: f32 = 0.96;
        /// The picture is there to be seen too.
        const TALLEST: f32 = 0.63;
        let [canvas_width, canvas_height] = canvas.sides();
        let room = (canvas_height - canvas.sign_height).min(TALLEST * canvas_height);
        let width = (WIDEST * canvas_width).min(SHAPES[0] * room).max(1.0);
        let height = room.min(width / SHAPES[1]).max(1.0);
        let rect = Rect::new(
            ((canvas_width - width) / 2.0) as i32,
            (canvas_height - height) as i32,
            width as i32,
            height as i32,
        );
        Self::on_hearth(canvas, Hearth::level(rect, Bed::Bare), 0.0)
    }

    fn on_hearth(canvas: Canvas, hearth: Hearth, arch: f32) -> Self {
        let (rect, height) = (hearth.rect, hearth.rect.height as f32);
        let top = rect.y as f32 + (HEADROOM + arch) * height;
        let bottom = hearth.floor as f32 + FOOT * height;
        let width = (FIRE_WIDTH * rect.width as f32).min(WIDEST_FIRE * (bottom - top));
        let largest = match canvas.is_emoji() {
            true => f32::MAX,
            false => LARGEST_FIRE * canvas.sides().iter().product::<f32>(),
        };
        let scale = (largest / (width * (bottom - top)).max(1.0))
            .min(1.0)
            .sqrt();
        let mut area = canvas.rect(scale * width, bottom - scale * (bottom - top), bottom);
        area.x = (2 * rect.x + rect.width) * canvas.units as i32 / 2 - area.width / 2;
        Self {
            hearth: Some(hearth),
            ..Self::bare(canvas, Placement::OnLogs(area))
        }
    }
}
