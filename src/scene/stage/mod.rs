//! Sets the scenery on a canvas: the fireplace or a pile of logs, and the places that these leave
//! for the graph and for a sign.
//!
//! Lengths are in the drawings' own units, from the middle of the firebox, with y downwards. A
//! "story" is a style that explains, with flat bars and a timeline, as opposed to a fire.

mod hearth;

pub use self::hearth::{Bar, Bed, Hearth, MOST_BARS, Opening, Upright};
use super::{Backdrop, Rect};
use crate::captions::Heading;
use crate::error::{Error, Result};
use crate::settings::{Background, Settings};

/// The y coordinates of landmarks in the drawing of the room.
const MANTEL_TOP: f32 = -484.0;
const GARLAND_TOP: f32 = -428.0;
const ARCH_TOP: f32 = -290.0;
/// Below this line, a graph as wide as the logs is clear of the arch.
const ARCH_SHOULDER: f32 = -215.0;
const LOGS_TOP: f32 = 186.0;
/// The base of a fire, hidden behind the logs.
const LOGS_MIDDLE: f32 = 208.0;
const LOGS_BOTTOM: f32 = 262.0;
const FLOOR: f32 = 292.0;
const EMBERS_BOTTOM: f32 = 326.0;
const HEARTH_EDGE: f32 = 356.0;
const LOGS_WIDTH: f32 = 670.0;

/// The least width of scenery in view: for the room, a small picture, an emoji, a landscape story and a campfire.
const ROOM_WIDTH: f32 = 940.0;
const EMOJI_WIDTH: f32 = 730.0;
const FIRE_WIDTH: f32 = 620.0;
const STORY_WIDTH: f32 = 1080.0;
const CAMPFIRE_WIDTH: f32 = 780.0;
/// The least height in view above a campfire's logs, and the greatest height of its fire.
const CAMPFIRE_HEIGHTS: [f32; 2] = [560.0, 1000.0];
/// A canvas whose shorter side is at most this many pixels is an emoji, and is framed tightly.
const EMOJI_SIDE: f32 = 200.0;

/// In a tall picture the fireplace is stretched by up to this factor, using the height that is left
/// once `TALL_WALL` of the wall and `TALL_FLOOR` of the floor are in view.
const MOST_STRETCH: f32 = 1.45;
const TALL_WALL: f32 = 350.0;
const TALL_FLOOR: f32 = 100.0;
/// The fraction of spare height that goes to the floor. The wall has more to see, so gets the rest.
const SPARE_BELOW: f32 = 0.25;
/// The height of wall above the mantel that each decoration needs, or else it is left out.
const CANDLES_HEIGHT: f32 = 130.0;
const WREATH_HEIGHT: f32 = 310.0;
/// A story's logs end at this fraction of the canvas's height, which leaves room for the timeline.
const STORY_LOGS: f32 = 0.69;

/// A sign's height as a fraction of the canvas's shorter side: for one line, and per further line.
const SIGN_PART: f32 = 0.17;
const FURTHER_LINE: f32 = 0.06;
/// About how many characters of a title fit on one line of a sign, on a square canvas.
const SQUARE_LINE: f32 = 26.0;

/// Where the graph goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// The rectangle that the user gave with `--area`.
    Area(Rect),
    /// A fire, whose base the logs hide.
    OnLogs(Rect),
    /// A story's graph, clear of the logs so that no row is hidden. The logs end at y = `floor`.
    AboveLogs { graph: Rect, floor: i32 },
    /// A fire without logs: centred, and limited in width so that it keeps a fire's proportions.
    Bonfire,
    /// All the room that the text and the timeline leave.
    Fill,
}

/// The transform from a drawing's units to canvas pixels: a scale, then a translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub scale: f32,
    /// An extra vertical scale factor.
    pub stretch: f32,
    pub x: f32,
    pub y: f32,
}

impl Camera {
    /// Centres the drawing horizontally, and maps its y coordinate `at` to the pixel row `row`.
    fn anchored(canvas_width: f32, scale: f32, stretch: f32, at: f32, row: f32) -> Self {
        Self {
            scale,
            stretch,
            x: canvas_width / 2.0,
            y: row - at * scale * stretch,
        }
    }

    fn row_of(self, height: f32) -> f32 {
        self.y + height * self.scale * self.stretch
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Drawing {
    Room,
    Candles,
    Wreath,
    Glow,
    Logs,
    Grate,
}

impl Drawing {
    /// Whether it stands in front of the flames.
    pub fn is_in_front(self) -> bool {
        matches!(self, Self::Logs | Self::Grate)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prop {
    pub drawing: Drawing,
    pub camera: Camera,
}

#[derive(Clone, Debug)]
pub struct Stage {
    /// In drawing order, back to front.
    pub props: Vec<Prop>,
    pub placement: Placement,
    /// Where the heading hangs, if it is a sign.
    pub sign: Option<Rect>,
    /// Where the fire stands in the user's picture.
    pub hearth: Option<Hearth>,
    /// Over a picture the flames are soft, and stay within this.
    pub soft_flames: Option<Rect>,
    /// The part of the user's template that holds the whole figure.
    pub frame: Option<Rect>,
    pub logo: Option<Rect>,
}

/// What is known of the user's pictures.
#[derive(Default)]
pub struct Scenery {
    pub opening: Option<Opening>,
    pub backdrop: Option<Backdrop>,
    /// The logo's width and height.
    pub logo: Option<[f32; 2]>,
}

/// A canvas in pixels, with the height that a sign needs at its top.
#[derive(Clone, Copy)]
struct Canvas {
    size: (u32, u32),
    sign_height: f32,
    /// Scene units per pixel.
    units: u32,
}

impl Canvas {
    fn sides(self) -> [f32; 2] {
        let (width, height) = self.size;
        [width as f32, height as f32]
    }

    fn is_emoji(self) -> bool {
        let [width, height] = self.sides();
        width.min(height) <= EMOJI_SIDE && self.sign_height == 0.0
    }

    /// A horizontally centred rectangle, converted from pixels to scene units.
    fn rect(self, width: f32, top: f32, bottom: f32) -> Rect {
        let [canvas_width, _] = self.sides();
        let left = (canvas_width - width) / 2.0;
        let [x, y, width, height] =
            [left, top, width, bottom - top].map(|pixels| (pixels * self.units as f32) as i32);
        Rect::new(x, y, width, height)
    }

    /// The sign's area, from the top of the canvas down to `row`. `None` if there is no sign.
    fn sign_above(self, row: f32) -> Option<Rect> {
        let [width, _] = self.sides();
        (self.sign_height > 0.0).then(|| self.rect(width, 0.0, row))
    }
}

impl Stage {
    /// The scenery that the style and the background call for. `units` is scene units per pixel.
    pub fn new(
        settings: &Settings,
        heading: &Heading,
        size: (u32, u32),
        units: u32,
        scenery: &Scenery,
    ) -> Result<Self> {
        let Settings { picture, style, .. } = settings;
        let (width, height) = size;
        let has_sign = style.burns && settings.destination.has_room_for_sign(size);
        let canvas = Canvas {
            size: (width / units, height / units),
            sign_height: if has_sign {
                sign_height(heading, size)
            } else {
                0.0
            },
            units,
        };
        let area = picture.area.map(|area| within(area, size)).transpose()?;
        let is_picture = picture.background.is_users_picture();
        let is_see_through = picture.needs_plates() && !is_picture;
        let mut stage = match (&picture.background, style.burns) {
            (Background::Fireplace, false) if area.is_none() => Self::firebox(canvas),
            (Background::Fireplace, _) => Self::fireplace(canvas),
            _ if let Some(opening) = scenery.opening => Self::in_opening(canvas, opening),
            (_, false) => Self::bare(canvas, Placement::Fill),
            _ if is_see_through && canvas.is_emoji() => Self::bare(canvas, Placement::Fill),
            _ if area.is_some() || is_see_through || picture.inverted => {
                Self::bare(canvas, Placement::Bonfire)
            }
            _ if is_picture => Self::before_picture(canvas),
            _ => Self::campfire(canvas),
        };
        stage.placement = area.map_or(stage.placement, Placement::Area);
        stage.frame = area.filter(|_| is_picture);
        let figure = stage.figure(size);
        if stage.frame.is_some() {
            let size = (figure.width as u32, figure.height as u32);
            stage.sign = stage.sign.map(|_| Rect {
                height: sign_height(heading, size) as i32,
                ..figure
            });
            if !style.burns {
                stage.placement = Placement::Fill;
            }
        }
        if is_picture && style.burns && !picture.is_in_cells {
            stage.soft_flames = Some(stage.hearth.map_or(figure, |hearth| hearth.bounds));
        }
        stage.logo = scenery.logo.map(|size| corner(size, figure));
        Ok(stage)
    }

    /// The part of a canvas of this size that holds the figure.
    pub fn figure(&self, (width, height): (u32, u32)) -> Rect {
        self.frame
            .unwrap_or(Rect::new(0, 0, width as i32, height as i32))
    }

    fn bare(canvas: Canvas, placement: Placement) -> Self {
        Self {
            props: Vec::new(),
            placement,
            sign: canvas.sign_above(canvas.sign_height),
            hearth: None,
            soft_flames: None,
            frame: None,
            logo: None,
        }
    }

    /// The whole fireplace, with a fire on its logs.
    fn fireplace(canvas: Canvas) -> Self {
        let [width, height] = canvas.sides();
        let has_sign = canvas.sign_height > 0.0;
        let is_emoji = canvas.is_emoji();
        let (seen_width, top, bottom) = match (is_emoji, has_sign) {
            // A square one is too small for scenery, so the fire fills it.
            (true, _) if width == height => (FIRE_WIDTH, ARCH_SHOULDER, LOGS_BOTTOM),
            (true, _) => (EMOJI_WIDTH, GARLAND_TOP, EMBERS_BOTTOM),
            // The sign hangs in front of the mantel if it must, so that the fire keeps its size.
            (false, true) => (ROOM_WIDTH, ARCH_TOP, HEARTH_EDGE),
            (false, false) => (ROOM_WIDTH, GARLAND_TOP, HEARTH_EDGE),
        };
        let scale = (width / seen_width).min((height - canvas.sign_height) / (bottom - top));
        let scale = scale.min(if is_emoji {
            scale
        } else {
            height / (HEARTH_EDGE - GARLAND_TOP)
        });
        let wall = TALL_WALL.max(canvas.sign_height / scale);
        let for_fireplace = height / scale - wall - TALL_FLOOR - (bottom - FLOOR);
        let stretch = (for_fireplace / (FLOOR - MANTEL_TOP)).clamp(1.0, MOST_STRETCH);
        let needed = (FLOOR - top) * stretch + (bottom - FLOOR);
        let spare = (height - canvas.sign_height) / scale - needed;
        let floor = height - (bottom - FLOOR + spare * SPARE_BELOW) * scale;

        let room = Camera::anchored(width, scale, stretch, FLOOR, floor);
        let logs = Camera::anchored(width, scale, 1.0, FLOOR, floor);
        let mantel = room.row_of(MANTEL_TOP);
        let mut props = vec![
            Prop {
                drawing: Drawing::Room,
                camera: room,
            },
            Prop {
                drawing: Drawing::Logs,
                camera: logs,
            },
            Prop {
                drawing: Drawing::Grate,
                camera: logs,
            },
        ];
        let mut decorate = |drawing: Drawing, needs: f32, row: f32| {
            let camera = Camera::anchored(width, scale, 1.0, 0.0, row);
            props.extend((mantel >= needs * scale).then_some(Prop { drawing, camera }));
        };
        if !has_sign {
            decorate(Drawing::Candles, CANDLES_HEIGHT, mantel);
            decorate(
                Drawing::Wreath,
                WREATH_HEIGHT,
                mantel / 2.0 - WREATH_HEIGHT * scale / 20.0,
            );
        }
        let area = canvas.rect(
            LOGS_WIDTH.min(seen_width) * scale,
            if seen_width == FIRE_WIDTH {
                0.0
            } else {
                room.row_of(ARCH_TOP)
            },
            logs.row_of(LOGS_MIDDLE),
        );
        Self {
            props,
            sign: canvas.sign_above(mantel.max(canvas.sign_height)),
            ..Self::bare(canvas, Placement::OnLogs(area))
        }
    }

    /// A close-up of the firebox, with a graph above its logs and room for text above and below.
    fn firebox(canvas: Canvas) -> Self {
        let [width, height] = canvas.sides();
        let seen_width = if width > height {
            STORY_WIDTH
        } else {
            ROOM_WIDTH
        };
        let scale = (width / seen_width).min(height / (FLOOR - ARCH_TOP));
        let camera = Camera::anchored(width, scale, 1.0, LOGS_BOTTOM, height * STORY_LOGS);
        let [top, bottom] = [ARCH_SHOULDER, LOGS_TOP].map(|height| camera.row_of(height));
        let placement = Placement::AboveLogs {
            graph: canvas.rect(LOGS_WIDTH * scale, top, bottom),
            floor: (camera.row_of(LOGS_BOTTOM) * canvas.units as f32) as i32,
        };
        Self {
            // A grate would stand in front of the labels.
            props: [Drawing::Room, Drawing::Logs]
                .map(|drawing| Prop { drawing, camera })
                .into(),
            ..Self::bare(canvas, placement)
        }
    }

    /// Logs and their glow, on a flat colour.
    fn campfire(canvas: Canvas) -> Self {
        let [width, height] = canvas.sides();
        let [lowest, tallest] = CAMPFIRE_HEIGHTS;
        let seen_height = lowest + EMBERS_BOTTOM - LOGS_MIDDLE;
        let scale = (width / CAMPFIRE_WIDTH).min((height - canvas.sign_height) / seen_height);
        let spare = (height - canvas.sign_height) / scale - (seen_height + tallest - lowest);
        let ground = height - spare.max(0.0) * SPARE_BELOW * scale;
        let camera = Camera::anchored(width, scale, 1.0, EMBERS_BOTTOM, ground);
        let top = camera.row_of(LOGS_MIDDLE - tallest).max(canvas.sign_height);
        let area = canvas.rect(LOGS_WIDTH * scale, top, camera.row_of(LOGS_MIDDLE));
        Self {
            props: [Drawing::Glow, Drawing::Logs]
                .map(|drawing| Prop { drawing, camera })
                .into(),
            ..Self::bare(canvas, Placement::OnLogs(area))
        }
    }
}

/// A logo's place in the top right corner. One of any shape gets about the same area.
fn corner([width, height]: [f32; 2], figure: Rect) -> Rect {
    /// As parts of the figure's shorter side: a square logo's side, the greatest height, and the margin.
    const SIDE: f32 = 0.115;
    const TALLEST: f32 = 0.1;
    const MARGIN: f32 = 0.025;
    /// As a part of the figure's width.
    const WIDEST: f32 = 0.2;
    let shorter = figure.width.min(figure.height) as f32;
    let scale = (SIDE * shorter / (width * height).sqrt())
        .min(TALLEST * shorter / height)
        .min(WIDEST * figure.width as f32 / width);
    let [width, height] = [width, height].map(|side| (side * scale).round().max(1.0) as i32);
    let margin = (MARGIN * shorter) as i32;
    Rect::new(
        figure.right() - width - margin * 3 / 2,
        figure.y + margin,
        width,
        height,
    )
}

fn sign_height(
    Heading {
        title, subtitle, ..
    }: &Heading,
    (width, height): (u32, u32),
) -> f32 {
    let shorter = width.min(height) as f32;
    let line = SQUARE_LINE * width as f32 / shorter;
    let lines_of = |text: &str, line: f32| (text.chars().count() as f32 / line).ceil().min(2.0);
    match lines_of(title, line) + lines_of(subtitle, 2.0 * line) {
        0.0 => 0.0,
        lines => shorter * (SIGN_PART + FURTHER_LINE * (lines - 1.0)),
    }
}

fn within(
    [x, y, width, height]: [u32; 4],
    (canvas_width, canvas_height): (u32, u32),
) -> Result<Rect> {
    if x.saturating_add(width) > canvas_width || y.saturating_add(height) > canvas_height {
        return Err(Error::Options(format!(
            "--area reaches outside the canvas of {canvas_width}x{canvas_height} px; \
             change it or --size"
        )));
    }
    Ok(Rect::new(x as i32, y as i32, width as i32, height as i32))
}
