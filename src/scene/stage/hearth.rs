//! Sets the logs and the fire in the fireplace of the user's picture.

use super::{Camera, Canvas, Drawing, LOGS_MIDDLE, LOGS_WIDTH, Placement, Prop, Stage};
use crate::scene::Rect;

/// In the drawings' units: the width and the least height that the logs and their flames need, and the y
/// of the floor that they lie on.
const NEEDED_WIDTH: f32 = 810.0;
const NEEDED_HEIGHT: f32 = 470.0;
const GROUND: f32 = 316.0;
/// The flames end this part of the opening's height below its top.
const HEADROOM: f32 = 0.03;
/// The crop leaves this part of the opening's size in view around it, where the picture allows.
const SURROUND: f32 = 0.1;

/// The opening of a fireplace in a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Opening {
    /// Left, top, width and height, as fractions of the picture.
    pub rect: [f32; 4],
    /// The part of its height in which an arch makes it narrower.
    pub arch: f32,
    /// The picture's width over its height.
    pub aspect: f32,
}

/// That opening on a canvas, which the picture fills.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hearth {
    /// In pixels, within the canvas.
    pub rect: Rect,
    /// Which part of the picture is kept: 0 for its left or top end, and 1 for the other.
    pub anchor: [f32; 2],
}

impl Hearth {
    /// The crop keeps the picture's middle, unless that would cut the opening.
    fn new(opening: Opening, sides: [f32; 2]) -> Self {
        let height = sides[1].max(sides[0] / opening.aspect);
        let picture = [height * opening.aspect, height];
        let [(x, width, across), (y, height, down)] = [0, 1].map(|axis| {
            let [start, length] =
                [opening.rect[axis], opening.rect[axis + 2]].map(|part| part * picture[axis]);
            let spare = (picture[axis] - sides[axis]).max(0.0);
            let margin = (SURROUND * length).min((sides[axis] - length) / 2.0);
            let cut = (spare / 2.0)
                .max(start + length + margin - sides[axis])
                .min(start - margin)
                .clamp(0.0, spare);
            (
                (start - cut).round() as i32,
                length.round() as i32,
                cut / spare.max(1.0),
            )
        });
        let canvas = Rect::new(0, 0, sides[0] as i32, sides[1] as i32);
        Self {
            rect: Rect::new(x, y, width.max(1), height.max(1)).within(canvas),
            anchor: [across, down],
        }
    }
}

impl Stage {
    pub(super) fn in_opening(canvas: Canvas, opening: Opening) -> Self {
        let hearth = Hearth::new(opening, canvas.sides());
        let rect = hearth.rect;
        let [width, height] = [rect.width, rect.height].map(|side| side.max(1) as f32);
        let scale = (width / NEEDED_WIDTH).min(height / NEEDED_HEIGHT);
        let middle = rect.x as f32 + width / 2.0;
        let camera = Camera::anchored(2.0 * middle, scale, 1.0, GROUND, rect.bottom() as f32);
        let top = rect.y as f32 + height * (HEADROOM + opening.arch);
        let mut area = canvas.rect(LOGS_WIDTH * scale, top, camera.row_of(LOGS_MIDDLE));
        area.x = (middle * canvas.units as f32) as i32 - area.width / 2;
        // A title goes above the fireplace, or below it if there is more room there.
        let [canvas_width, canvas_height] = canvas.sides();
        let is_above =
            rect.y as f32 >= canvas.sign_height.min(canvas_height - rect.bottom() as f32);
        let sign = match is_above {
            true => canvas.sign_above(canvas.sign_height),
            false => (canvas.sign_height > 0.0).then(|| {
                canvas.rect(
                    canvas_width,
                    canvas_height - canvas.sign_height,
                    canvas_height,
                )
            }),
        };
        Self {
            props: vec![Prop {
                drawing: Drawing::Logs,
                camera,
            }],
            placement: Placement::OnLogs(area),
            sign,
            hearth: Some(hearth),
        }
    }
}
