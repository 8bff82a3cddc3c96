//! Draws one scene.

use resvg::usvg;
use tiny_skia::{Pixmap, Transform};

use super::glyphs::{self, Glyphs};
use super::{ScaledBackground, markup};
use crate::common::color::Rgb;
use crate::scene::{Scene, Shape, Typeface};

/// The colours of a scene's shapes and solid text.
pub fn solid_colors(scene: &Scene) -> impl Iterator<Item = Rgb> {
    let fills = scene.shapes.iter().map(|shape| shape.fill);
    fills.chain(scene.texts.iter().map(|text| text.ink))
}

/// The colours of its text's soft edges.
pub fn edge_colors(scene: &Scene) -> impl Iterator<Item = Rgb> {
    scene
        .texts
        .iter()
        .flat_map(|text| (1..glyphs::COVERAGE_STEPS).map(|coverage| glyphs::shade(text, coverage)))
}

pub struct Renderer<'a> {
    /// `None` leaves text to a terminal.
    glyphs: Option<Glyphs<'a>>,
    units_per_pixel: u32,
}

impl<'a> Renderer<'a> {
    pub fn new(typeface: &'a Typeface, units_per_pixel: u32) -> Self {
        Self {
            glyphs: typeface.has_glyphs().then(|| Glyphs::new(typeface)),
            units_per_pixel,
        }
    }

    /// Draws over one `frame` of the background.
    pub fn draw(
        &self,
        scene: &Scene,
        background: &ScaledBackground,
        frame: usize,
        canvas: &mut Pixmap,
    ) {
        canvas
            .data_mut()
            .copy_from_slice(background.behind(frame).data());
        if background.has_front() {
            let (in_front, behind): (Vec<Shape>, Vec<Shape>) = scene
                .shapes
                .iter()
                .partition(|shape| shape.role.is_in_front());
            self.draw_shapes(&behind, canvas);
            background.draw_front(canvas);
            self.draw_shapes(&in_front, canvas);
        } else {
            self.draw_shapes(&scene.shapes, canvas);
        }
        if let Some(glyphs) = &self.glyphs {
            for text in &scene.texts {
                glyphs.draw(canvas, text);
            }
        }
    }

    fn draw_shapes(&self, shapes: &[Shape], canvas: &mut Pixmap) {
        if shapes.is_empty() {
            return;
        }
        let units = self.units_per_pixel;
        let svg =
            markup::shapes_document((canvas.width() * units, canvas.height() * units), shapes);
        let tree =
            usvg::Tree::from_str(&svg, &usvg::Options::default(), &usvg::Resolvers::default());
        let tree = tree.expect("shapes are only numbers and colours");
        let scale = 1.0 / units as f32;
        resvg::render(
            &tree,
            Transform::from_scale(scale, scale),
            &mut canvas.as_mut(),
        );
    }
}
