//! Where a box comes from and goes to. If it grew on the spot while the graph glided past, it would
//! hang in the air as a hairline.

use foldhash::HashMap;

use crate::scene::{Form, Rect, Role, Scene, Shape, Text};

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

    /// The box that a text stands in, unless that never moves.
    pub fn moving_box_under(&self, scene: usize, text: &Text) -> Option<(u32, Rect)> {
        let start = Rect::new(text.x, text.y + text.height / 2, 1, 1);
        let is_under =
            |(_, rect): &(&u32, &Rect)| rect.overlaps(start) && rect.height >= text.height;
        let (&id, &rect) = self.0[scene]
            .iter()
            .filter(is_under)
            .min_by_key(|&(id, _)| id)?;
        self.0
            .iter()
            .any(|boxes| boxes.get(&id) != Some(&rect))
            .then_some((id, rect))
    }

    /// A box in one scene. Just before it appears and just after it has gone, it has no width.
    fn place(&self, scene: usize, id: u32) -> Option<Rect> {
        let in_scene = |scene: usize| self.0.get(scene)?.get(&id).copied();
        let collapsed = |other: usize| {
            let rect = in_scene(other)?;
            let x = self.x_in(scene, other, rect).unwrap_or(rect.x);
            Some(Rect {
                x,
                width: 0,
                ..rect
            })
        };
        self.0.get(scene)?;
        in_scene(scene)
            .or_else(|| collapsed(scene + 1))
            .or_else(|| collapsed(scene.wrapping_sub(1)))
    }

    /// A box in the scenes just before and after this one.
    pub fn beside(&self, scene: usize, id: u32) -> impl Iterator<Item = Rect> {
        let scenes = [scene.wrapping_sub(1), scene + 1].into_iter();
        scenes.filter_map(move |other| self.place(other, id))
    }

    /// A box in each scene. Long before and after its time, it is anywhere.
    pub fn places_of(&self, id: u32) -> Vec<Rect> {
        let scenes = 0..self.0.len();
        scenes
            .map(|scene| self.place(scene, id).unwrap_or_default())
            .collect()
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
