//! Divides the canvas between the graph, the headings and the timeline.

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

/// The least room for each strip, in lines of text; and for any, in ems across.
const LINES_FOR_HEADING: i32 = 7;
const LINES_FOR_NOTES: i32 = 9;
const LINES_FOR_TIMELINE: i32 = 13;
const LINES_FOR_TALL_TIMELINE: i32 = 30;
const EMS_FOR_TEXT: f32 = 12.0;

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

#[derive(Clone, Copy, Debug)]
pub struct TimelineRegion {
    pub load: Rect,
    pub clock: Rect,
}

/// A strip that there is no room for, or no need of, is `None`.
#[derive(Clone, Debug)]
pub struct Regions {
    pub graph: Rect,
    pub heading: Option<Rect>,
    /// Captions and legends.
    pub notes: Option<Rect>,
    pub timeline: Option<TimelineRegion>,
}

impl Rect {
    fn take_top(&mut self, height: i32) -> Self {
        let strip = Self { height, ..*self };
        self.y += height;
        self.height -= height;
        strip
    }

    fn take_bottom(&mut self, height: i32) -> Self {
        self.height -= height;
        Self {
            y: self.bottom(),
            height,
            ..*self
        }
    }
}

impl Regions {
    pub fn new(spec: &SceneSpec, has_time: bool) -> Self {
        let metrics = &spec.metrics;
        let (width, height) = spec.size;
        let (width, height) = (width as i32, height as i32);
        let is_wide_enough = width >= (spec.font_size * EMS_FOR_TEXT).round() as i32;
        let has_room = |lines: i32| is_wide_enough && height >= lines * metrics.line;
        let mut free = Rect {
            x: metrics.side_margin,
            y: metrics.end_margin,
            width: width - 2 * metrics.side_margin,
            height: height - 2 * metrics.end_margin,
        };

        let has_words = !spec.heading.title.is_empty() || !spec.heading.subtitle.is_empty();
        let has_heading = has_words && has_room(LINES_FOR_HEADING);
        let heading = has_heading.then(|| free.take_top(metrics.heading));
        let has_legend = spec.search.is_some() || spec.baseline.is_some();
        let has_notes = (has_legend || !spec.captions.is_empty()) && has_room(LINES_FOR_NOTES);
        let notes = has_notes.then(|| free.take_top(metrics.notes));
        if has_heading || has_notes {
            free.take_top(metrics.above_graph);
        }

        let mut timeline = None;
        if has_time && spec.has_timeline && has_room(LINES_FOR_TIMELINE) {
            let is_tall = has_room(LINES_FOR_TALL_TIMELINE);
            let clock = free.take_bottom(metrics.clock);
            let load = free.take_bottom(if is_tall {
                metrics.load
            } else {
                metrics.short_load
            });
            free.take_bottom(metrics.below_graph);
            timeline = Some(TimelineRegion { load, clock });
        }

        let mut graph = match spec.placement {
            Placement::Area(area) => {
                // The user's own area wins over the timeline.
                timeline.take_if(|timeline| area.bottom() > timeline.load.y);
                area
            }
            Placement::Firebox => firebox(spec),
            Placement::Bonfire => bonfire(free, width, height),
            Placement::Fill => free,
        };
        graph.width = graph.width.max(1);
        graph.height = graph.height.max(1);
        Self {
            graph,
            heading,
            notes,
            timeline,
        }
    }

    /// The n-th of `count` areas side by side, which share the graph's.
    pub fn panel(&self, index: usize, count: usize, gutter: i32) -> Rect {
        let pitch = (self.graph.width + gutter) / count as i32;
        Rect {
            x: self.graph.x + index as i32 * pitch,
            width: (pitch - gutter).max(1),
            ..self.graph
        }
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
