//! Points at a caption's boxes.

use super::pen::Pen;
use crate::scene::{Rect, Role, Scene};

/// Outlines the boxes. If `from` is given, an arrow runs from that y down to the widest box.
pub fn draw(scene: &mut Scene, pen: &Pen<'_>, boxes: &[Rect], from: Option<i32>) {
    /// In stroke widths: the arrowhead's length, and the arrow's distance from the box's right end.
    const HEAD: i32 = 5;
    const FROM_END: i32 = 12;
    /// The arrowhead's half width, as a fraction of its length.
    const HALF_WIDTH: f32 = 0.7;
    let stroke = pen.spec.metrics.stroke;
    let ink = pen.spec.inks.pointer();
    let Some(&widest) = boxes
        .iter()
        .rev()
        .max_by_key(|rect| rect.width)
        .filter(|_| stroke > 0)
    else {
        return;
    };
    for (&rect, id) in boxes.iter().zip(1..) {
        scene.outline(
            Role::Pointer,
            id,
            ink,
            rect.inset(-stroke / 2, -stroke / 2),
            stroke + stroke / 2,
        );
    }
    // Callees and labels gather on the left, so the way is clearest on the right.
    let x = widest.right() - (FROM_END * stroke).min(widest.width / 2);
    let head = HEAD * stroke;
    let Some(top) = from.filter(|top| widest.y - top >= head) else {
        return;
    };
    scene.block(
        Role::Pointer,
        0,
        ink,
        Rect::new(x - stroke / 2, top, stroke, widest.y - top - head),
    );
    let (x, tip, head) = (
        x as f32 + (stroke % 2) as f32 / 2.0,
        widest.y as f32,
        head as f32,
    );
    let corners = [
        [x - HALF_WIDTH * head, tip - head],
        [x + HALF_WIDTH * head, tip - head],
        [x, tip],
    ];
    scene.polygon(Role::Pointer, 1, ink, &corners);
}
