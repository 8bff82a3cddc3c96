//! Where a box comes from and goes to. If it grew on the spot while the graph glided past, it would
//! hang in the air as a hairline.

use foldhash::HashMap;

use crate::scene::{Form, Rect, Role, Scene, Shape};

/// An edge one row away counts as this part of a row's height further to the left.
const ROW_DISTANCE_PARTS: i32 = 8;

/// The boxes of each key scene, by id.
pub struct Anchors(Vec<HashMap<u32, Rect>>);

impl Anchors {
    pub fn new(scenes: &[Scene]) -> Self {
        let of_bar = |shape: &Shape| match (shape.role, &shape.form) {
            (Role::Bar, &Form::Block(rect)) => Some((shape.id, rect)),
            _ => None,
        };
        let boxes = |scene: &Scene| {
            // A fire's bricks stand apart, and may well grow on the spot.
            let burns = scene.shapes.iter().any(|shape| shape.role == Role::Flame);
            scene
                .shapes
                .iter()
                .filter(|_| !burns)
                .filter_map(of_bar)
                .collect()
        };
        Self(scenes.iter().map(boxes).collect())
    }

    /// Where the nearest edge on the left of `rect` in one scene is in another.
    pub fn x_in(&self, other: usize, scene: usize, rect: Rect) -> Option<i32> {
        let in_both = self.0[scene]
            .iter()
            .filter_map(|(id, here)| Some((here, self.0[other].get(id)?)));
        let edges = in_both.flat_map(|(here, there)| {
            let rows_away = (here.bottom() - rect.bottom()).abs() / ROW_DISTANCE_PARTS;
            [(here.x, there.x), (here.right(), there.right())]
                .map(|(x, moved)| (x, moved, rows_away))
        });
        let on_left = edges.filter(|&(x, ..)| x <= rect.x);
        let nearest = on_left
            .map(|(x, moved, rows_away)| (rect.x - x + rows_away, moved))
            .min();
        nearest.map(|(_, moved)| moved)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::common::color::Rgb;

    #[test]
    fn a_new_box_comes_from_its_neighbour_or_from_its_callers_edge() {
        let scene = |boxes: &[Rect]| {
            let mut scene = Scene::default();
            for (id, &rect) in (0..).zip(boxes) {
                scene.block(Role::Bar, id, Rgb::default(), rect);
            }
            scene
        };
        let before = [Rect::new(10, 40, 50, 19), Rect::new(10, 20, 20, 19)];
        let after = [Rect::new(300, 40, 200, 19), Rect::new(300, 20, 80, 19)];
        let anchors = Anchors::new(&[scene(&before), scene(&after)]);
        assert_eq!(anchors.x_in(0, 1, Rect::new(381, 20, 0, 19)), Some(30));
        assert_eq!(anchors.x_in(0, 1, Rect::new(300, 0, 0, 19)), Some(10));
    }
}
