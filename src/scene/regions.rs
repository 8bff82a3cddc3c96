//! Where the graph stands on the canvas.

use super::{Placement, Rect, SceneSpec};

/// The area that all panels share. `free` is the canvas left over by the text and the timeline.
pub fn graph_area(spec: &SceneSpec, free: Rect) -> Rect {
    let (width, height) = spec.size;
    let mut area = match spec.stage.placement {
        Placement::Area(area) if spec.stage.frame.is_some() => area.within(free),
        Placement::Area(area) | Placement::OnLogs(area) => area,
        Placement::AboveLogs { graph, .. } => graph.within(free),
        Placement::Bonfire => bonfire(free, width as i32, height as i32),
        Placement::Fill => free,
    };
    area.width = area.width.max(1);
    area.height = area.height.max(1);
    area
}

/// The area of panel `index` of `count`. Flame chart lanes are stacked because they share a time
/// axis, and so are the graphs of a stacked comparison. Other panels stand side by side.
pub fn panel_area(spec: &SceneSpec, area: Rect, index: usize, count: usize) -> Rect {
    let (index, count) = (index as i32, count as i32);
    if count == 1 {
        return area;
    }
    if spec.mode.is_flame_chart() {
        let pitch = area.height / count / spec.metrics.grid * spec.metrics.grid;
        let height = (pitch - spec.metrics.space).max(1);
        return Rect {
            y: area.bottom() - index * pitch - height,
            height,
            ..area
        };
    }
    if spec
        .mode
        .contrast()
        .is_some_and(|contrast| contrast.is_stacked)
    {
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
