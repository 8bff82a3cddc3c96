//! Draws one scene.

use std::sync::OnceLock;

use resvg::usvg;
use tiny_skia::{Pixmap, Transform};

use super::canvas::reach_of;
use super::glyphs::{self, Glyphs};
use super::hidden::drop_hidden;
use super::layer::Layer;
use super::soft_flames::SoftFlames;
use super::{Canvas, Crop, ScaledBackground, blank, markup};
use crate::common::color::Rgb;
use crate::scene::{Role, Scene, SceneSpec, Shape, Typeface};

/// The colours of a scene's shapes and solid text.
pub fn solid_colors(scene: &Scene) -> impl Iterator<Item = Rgb> {
    let fills = scene.shapes.iter().map(|shape| shape.fill);
    fills.chain(scene.texts.iter().map(|text| text.ink))
}

/// The colours of its text's soft edges.
pub fn edge_colors(scene: &Scene) -> impl Iterator<Item = Rgb> {
    scene.texts.iter().flat_map(glyphs::edge_shades)
}

/// Takes the first of `shapes`, which are sorted by role.
fn take_while<'a>(shapes: &mut &'a [Shape], is_next: fn(Role) -> bool) -> &'a [Shape] {
    let (taken, rest) = shapes.split_at(shapes.partition_point(|shape| is_next(shape.role)));
    *shapes = rest;
    taken
}

pub struct Renderer<'a> {
    /// `None` leaves text to a terminal.
    glyphs: Option<Glyphs<'a>>,
    units_per_pixel: u32,
    /// `None` draws flames as they are.
    soft_flames: Option<SoftFlames>,
    /// The timeline's areas, which cost more to fill than all the boxes.
    timeline: OnceLock<(Vec<Shape>, Layer)>,
}

impl<'a> Renderer<'a> {
    pub fn new(typeface: &'a Typeface, spec: &SceneSpec) -> Self {
        Self {
            glyphs: typeface.has_glyphs().then(|| Glyphs::new(typeface)),
            units_per_pixel: spec.metrics.units_per_pixel,
            soft_flames: spec
                .stage
                .soft_flames
                .map(|bounds| SoftFlames::new(bounds, spec.flame())),
            timeline: OnceLock::new(),
        }
    }

    /// The pixels that a scene may touch.
    pub fn reach_of(&self, scene: &Scene, size: (u32, u32)) -> Crop {
        let glow = self.soft_flames.as_ref().map(|flames| flames.bounds);
        reach_of(scene, glow, self.units_per_pixel, size)
    }

    /// Draws over one `frame` of the background.
    pub fn draw(
        &self,
        scene: &Scene,
        background: &ScaledBackground,
        frame: usize,
        canvas: &mut Canvas,
    ) {
        let reach = self.reach_of(scene, canvas.size());
        let wiped = canvas.wipe(background, frame, reach);
        let canvas = &mut canvas.pixmap;
        let mut shapes = scene.shapes.clone();
        if let Some(flames) = &self.soft_flames {
            flames.draw(&mut shapes, canvas, render);
        } else if self.units_per_pixel == 1 {
            drop_hidden(&mut shapes, canvas.width());
        }
        shapes.sort_by_key(|shape| shape.role);
        let mut rest = shapes.as_slice();
        if !background.front.is_empty() {
            self.draw_shapes(take_while(&mut rest, |role| !role.is_in_front()), canvas);
            background.front.lay_on(canvas, &wiped);
        }
        self.draw_shapes(take_while(&mut rest, |role| role < Role::Guide), canvas);
        self.draw_timeline(take_while(&mut rest, |role| role <= Role::Load), canvas);
        self.draw_shapes(rest, canvas);
        if let Some(glyphs) = &self.glyphs {
            for text in &scene.texts {
                glyphs.draw(canvas, text);
            }
        }
        background.logo.lay_on(canvas, &wiped);
    }

    fn draw_timeline(&self, shapes: &[Shape], canvas: &mut Pixmap) {
        if shapes.is_empty() {
            return;
        }
        let size = (canvas.width(), canvas.height());
        let new_layer = || {
            let mut drawn = blank(size);
            self.draw_shapes(shapes, &mut drawn);
            Layer::new(&drawn)
        };
        let all = Crop::whole(size);
        match self.timeline.get_or_init(|| (shapes.to_vec(), new_layer())) {
            (known, layer) if known == shapes => layer.lay_on(canvas, &all),
            _ => new_layer().lay_on(canvas, &all),
        }
    }

    fn draw_shapes(&self, shapes: &[Shape], canvas: &mut Pixmap) {
        let scale = 1.0 / self.units_per_pixel as f32;
        render(shapes, Transform::from_scale(scale, scale), canvas);
    }
}

fn render(shapes: &[Shape], placed: Transform, canvas: &mut Pixmap) {
    if shapes.is_empty() {
        return;
    }
    // resvg does not clip to the document's size, so the canvas's serves at any scale.
    let svg = markup::shapes_document((canvas.width(), canvas.height()), shapes);
    let tree = usvg::Tree::from_str(&svg, &usvg::Options::default(), &usvg::Resolvers::default());
    resvg::render(
        &tree.expect("shapes are only numbers and colours"),
        placed,
        &mut canvas.as_mut(),
    );
}
