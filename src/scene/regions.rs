//! Where the graph stands on the canvas.

use super::{Placement, Rect, SceneSpec};

/// A rectangle in the fireplace drawing's coordinates.
#[derive(Clone, Copy)]
struct Part {
    x: f32,
    y: f32,
    width: f32,
    height: f32,
}

/// What must be seen of the fireplace.
const FIREPLACE: Part = Part {
    x: -510.0,
    y: -428.0,
    width: 1020.0,
    height: 790.0,
};
/// What must be seen of it in an emoji.
const FIREPLACE_CLOSE_UP: Part = Part {
    x: -365.0,
    y: -385.0,
    width: 730.0,
    height: 700.0,
};
const FIREBOX: Part = Part {
    x: -322.0,
    y: -290.0,
    width: 644.0,
    height: 498.0,
};
/// The shorter side, in pixels, up to which a canvas gets the close-up.
const EMOJI_SIDE: u32 = 200;
/// Spare height goes mostly to the chimney breast; there is less to see on the floor.
const SPARE_ABOVE: f32 = 0.62;

/// Puts the fireplace drawing on a canvas: scales it, and then moves it.
#[derive(Clone, Copy)]
pub struct Camera {
    pub scale: f32,
    pub x: f32,
    pub y: f32,
}

impl Camera {
    pub fn on_fireplace((width, height): (u32, u32)) -> Self {
        let is_emoji = width.min(height) <= EMOJI_SIDE;
        let seen = if is_emoji {
            FIREPLACE_CLOSE_UP
        } else {
            FIREPLACE
        };
        let (width, height) = (width as f32, height as f32);
        let scale = (width / seen.width).min(height / seen.height);
        Self {
            scale,
            x: width / 2.0 - (seen.x + seen.width / 2.0) * scale,
            y: (height - seen.height * scale) * SPARE_ABOVE - seen.y * scale,
        }
    }
}

/// Where the graph goes. `free` is what the text and the timeline leave.
pub fn graph_area(spec: &SceneSpec, free: Rect) -> Rect {
    let (width, height) = spec.size;
    let mut area = match spec.placement {
        Placement::Area(area) => area,
        Placement::Firebox => firebox(spec),
        Placement::Bonfire => bonfire(free, width as i32, height as i32),
        Placement::Fill => free,
    };
    area.width = area.width.max(1);
    area.height = area.height.max(1);
    area
}

/// The n-th of `count` panels in the graph's area. Flame charts share a time axis, so they lie one
/// above the other, as a comparison's graphs may. Others stand side by side.
pub fn panel_area(spec: &SceneSpec, area: Rect, index: usize, count: usize) -> Rect {
    let (index, count) = (index as i32, count as i32);
    if count == 1 {
        return area;
    }
    if spec.flamechart {
        let pitch = area.height / count / spec.metrics.grid * spec.metrics.grid;
        let height = (pitch - spec.metrics.space).max(1);
        return Rect {
            y: area.bottom() - index * pitch - height,
            height,
            ..area
        };
    }
    if spec.is_stacked() {
        let pitch = (area.height + spec.metrics.space) / count;
        return Rect {
            y: area.y + index * pitch,
            height: (pitch - spec.metrics.space).max(1),
            ..area
        };
    }
    let gutter = spec.metrics.side_margin;
    let pitch = (area.width + gutter) / count;
    Rect {
        x: area.x + index * pitch,
        width: (pitch - gutter).max(1),
        ..area
    }
}

fn firebox(spec: &SceneSpec) -> Rect {
    let camera = Camera::on_fireplace(spec.pixel_size());
    let units = spec.metrics.units_per_pixel as f32;
    let scale = camera.scale * units;
    Rect {
        x: (FIREBOX.x * scale + camera.x * units) as i32,
        y: (FIREBOX.y * scale + camera.y * units) as i32,
        width: (FIREBOX.width * scale) as i32,
        height: (FIREBOX.height * scale) as i32,
    }
}

fn bonfire(free: Rect, canvas_width: i32, canvas_height: i32) -> Rect {
    let widest_in_canvas = canvas_width * 9 / 10;
    let widest_for_its_height = free.height * 8 / 5;
    let ground = canvas_height / 20;
    let width = widest_in_canvas.min(widest_for_its_height);
    Rect::new(
        (canvas_width - width) / 2,
        free.y,
        width,
        free.height - ground,
    )
}
