//! Finds the flames that bricks hide altogether. Smooth edges are the dearest thing to draw.

use std::ops::Range;

use crate::scene::{Form, Rect, Role, Shape};

/// For each column of pixels, one unbroken range of rows that is covered.
struct Cover(Vec<Range<i32>>);

impl Cover {
    fn columns(&self, rect: Rect) -> Range<usize> {
        let column = |x: i32| (x.max(0) as usize).min(self.0.len());
        column(rect.x)..column(rect.right()).max(column(rect.x))
    }

    /// What does not touch the first cover of a column is left out.
    fn add(&mut self, rect: Rect) {
        let columns = self.columns(rect);
        for rows in &mut self.0[columns] {
            if rows.start == rows.end {
                *rows = rect.y..rect.bottom();
            } else if rect.y <= rows.end && rows.start <= rect.bottom() {
                *rows = rows.start.min(rect.y)..rows.end.max(rect.bottom());
            }
        }
    }

    fn hides(&self, rect: Rect) -> bool {
        let mut columns = self.0[self.columns(rect)].iter();
        columns.all(|rows| rows.start <= rect.y && rect.bottom() <= rows.end)
    }
}

/// Lengths are in pixels, of which the canvas has `width` across.
pub fn drop_hidden(shapes: &mut Vec<Shape>, width: u32) {
    let is_flame = |shape: &Shape| shape.role <= Role::Core;
    if !shapes.iter().any(is_flame) {
        return;
    }
    let mut cover = Cover(vec![0..0; width as usize]);
    for shape in shapes.iter().filter(|shape| shape.role == Role::Joint) {
        if let Form::Block(rect) = shape.form {
            cover.add(rect);
        }
    }
    shapes.retain(|shape| !is_flame(shape) || !cover.hides(shape.form.bounds()));
}
