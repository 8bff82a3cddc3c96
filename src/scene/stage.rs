//! Divides the canvas between the graph, the headings and the timeline.

use super::{Rect, SceneSpec};
use crate::options::Style;
use crate::scene::typeface::CELL_WIDTH;

/// A terminal cell's height in a scene's pixels.
pub const CELL_HEIGHT: i32 = 2 * CELL_WIDTH;

/// In the fireplace drawing's coordinates: what must be seen, what must be seen of it in an emoji, and where the fire burns.
const FIREPLACE_VIEW: [f32; 4] = [-510.0, -428.0, 1020.0, 790.0];
const FIREPLACE_CLOSE_VIEW: [f32; 4] = [-365.0, -385.0, 730.0, 700.0];
const FIREBOX: [f32; 4] = [-322.0, -290.0, 644.0, 498.0];

/// The scale, and then the x and y offsets, that put the fireplace drawing on a canvas.
pub fn fireplace_camera((width, height): (u32, u32)) -> [f32; 3] {
    let [x, y, view_width, view_height] = if width.min(height) <= 200 {
        FIREPLACE_CLOSE_VIEW
    } else {
        FIREPLACE_VIEW
    };
    let (width, height) = (width as f32, height as f32);
    let scale = (width / view_width).min(height / view_height);
    // Spare height goes mostly to the chimney breast; there is less to see on the floor.
    [
        scale,
        width / 2.0 - (x + view_width / 2.0) * scale,
        (height - view_height * scale) * 0.62 - y * scale,
    ]
}

/// A line or strip that there is no room for, or no need of, is `None`.
#[derive(Clone, Debug, Default)]
pub struct Stage {
    pub graph: Rect,
    pub heading: Option<Rect>,
    /// Captions and legends.
    pub notes: Option<Rect>,
    pub load: Option<Rect>,
    pub clock: Option<Rect>,
    pub title_size: f32,
    /// The space between text and the edge of its plate.
    pub padding: i32,
}

impl Stage {
    pub fn new(spec: &SceneSpec, has_timeline: bool) -> Self {
        let (width, height) = (spec.size.0 as i32, spec.size.1 as i32);
        let em = |factor: f32| (spec.font_size * factor).round() as i32;
        // In a terminal every strip is a whole number of cells.
        let strip = |factor: f32, cells: i32| {
            if spec.in_cells {
                cells * CELL_HEIGHT
            } else {
                em(factor)
            }
        };
        let margin = if spec.in_cells {
            CELL_WIDTH
        } else {
            (width.min(height) / 30).min(em(2.0))
        };
        let edge = if spec.in_cells { 0 } else { margin * 3 / 4 };
        let (mut top, mut bottom) = (edge, height - edge);
        let inner =
            |y: i32, strip_height: i32| Rect::new(margin, y, width - 2 * margin, strip_height);
        let has_room = |lines: i32| height >= lines * strip(1.0, 1) && width >= em(12.0);
        let mut from_top = |wanted: bool, strip_height: i32| {
            wanted.then(|| inner((top, top += strip_height).0, strip_height))
        };
        let has_heading = !spec.title.is_empty() || !spec.subtitle.is_empty();
        let heading = from_top(has_heading && has_room(7), strip(2.2, 1));
        let has_notes =
            !spec.captions.is_empty() || spec.search.is_some() || spec.baseline.is_some();
        let notes = from_top(has_notes && has_room(9), strip(2.0, 1));
        let mut from_bottom = |wanted: bool, strip_height: i32| {
            wanted.then(|| inner((bottom -= strip_height, bottom).1, strip_height))
        };
        let has_timeline = has_timeline && spec.style == Style::Blog && has_room(13);
        let clock = from_bottom(has_timeline, strip(1.7, 1));
        let load = from_bottom(has_timeline, strip(if has_room(30) { 2.3 } else { 1.2 }, 2));
        top += if top > edge { strip(0.5, 0) } else { 0 };
        bottom -= if has_timeline { strip(0.9, 1) } else { 0 };
        let graph = match spec.area {
            Some(area) => area,
            None if spec.in_fireplace => {
                let [scale, x, y] =
                    fireplace_camera(spec.pixel_size()).map(|value| value * spec.zoom() as f32);
                let [left, top, box_width, box_height] = FIREBOX.map(|length| length * scale);
                Rect::new(
                    (left + x) as i32,
                    (top + y) as i32,
                    box_width as i32,
                    box_height as i32,
                )
            }
            None if spec.style == Style::Fire => {
                let fire_width = (width * 9 / 10).min(8 * (bottom - top) / 5);
                Rect::new(
                    (width - fire_width) / 2,
                    top,
                    fire_width,
                    bottom - top - height / 20,
                )
            }
            None => inner(top, bottom - top),
        };
        let graph = Rect {
            width: graph.width.max(1),
            height: graph.height.max(1),
            ..graph
        };
        let (title_size, padding) = if spec.in_cells {
            (spec.font_size, CELL_WIDTH)
        } else {
            (spec.font_size * 1.4, em(0.55))
        };
        // The user's own area wins over the timeline.
        let (load, clock) =
            if load.is_some_and(|load| graph.bottom() > load.y) && spec.area.is_some() {
                (None, None)
            } else {
                (load, clock)
            };
        Self {
            graph,
            heading,
            notes,
            load,
            clock,
            title_size,
            padding,
        }
    }
}
