//! Draws one scene, as far as it differs from what a canvas shows.

use std::sync::OnceLock;

use resvg::usvg;
use tiny_skia::{Pixmap, Transform};

use super::canvas::Shown;
use super::glyphs::{self, Glyphs};
use super::hidden::drop_hidden;
use super::layer::Layer;
use super::soft_flames::SoftFlames;
use super::{Canvas, Region, ScaledBackground, blank, markup};
use crate::common::color::Rgb;
use crate::scene::{Form, Rect, Role, Scene, SceneSpec, Shape, Text, Typeface};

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

fn is_of_timeline(role: Role) -> bool {
    matches!(role, Role::Guide | Role::Load)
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
                .map(|bounds| SoftFlames::new(bounds, spec.stage.hearth, spec.flame())),
            timeline: OnceLock::new(),
        }
    }

    /// The pixels that a shape may touch.
    pub fn bounds_of(&self, shape: &Shape) -> Rect {
        let (rect, units) = (shape.form.bounds(), self.units_per_pixel as i32);
        match &self.soft_flames {
            Some(flames) if SoftFlames::takes(shape) => flames.bounds,
            _ if self.is_on_whole_pixels(shape) => rect,
            // Room for what the division drops at both ends, and for a soft edge.
            _ => Rect::new(
                rect.x / units,
                rect.y / units,
                rect.width / units,
                rect.height / units,
            )
            .inset(-2, -2),
        }
    }

    /// Such a shape can be drawn in pieces. An edge of any other would come out a little different.
    fn is_on_whole_pixels(&self, shape: &Shape) -> bool {
        let is_soft = self.soft_flames.is_some() && SoftFlames::takes(shape);
        matches!(shape.form, Form::Block(_)) && self.units_per_pixel == 1 && !is_soft
    }

    fn with_bounds(
        &self,
        Scene {
            mut shapes,
            texts,
            eddies,
        }: Scene,
        background: usize,
        width: u32,
    ) -> Shown {
        if self.soft_flames.is_none() && self.units_per_pixel == 1 {
            drop_hidden(&mut shapes, width);
        }
        let of_shape = |shape: Shape| {
            let bounds = self.bounds_of(&shape);
            (shape, bounds)
        };
        let of_text = |text: Text| {
            let bounds = self.glyphs.as_ref()?.bounds_of(&text);
            Some((text, bounds))
        };
        Shown {
            background,
            eddies,
            shapes: shapes.into_iter().map(of_shape).collect(),
            texts: texts.into_iter().filter_map(of_text).collect(),
        }
    }

    /// Makes the canvas show a scene over one `frame` of the background. Gives the part that was drawn again.
    pub fn draw(
        &self,
        scene: Scene,
        background: &ScaledBackground,
        frame: usize,
        canvas: &mut Canvas,
    ) -> Region {
        let next = self.with_bounds(scene, frame, canvas.pixmap.width());
        let mut region = canvas.change_to(&next);
        let is_indivisible =
            |shape: &Shape| !self.is_on_whole_pixels(shape) && !is_of_timeline(shape.role);
        let of_shapes = next
            .shapes
            .iter()
            .filter(|(shape, _)| is_indivisible(shape));
        let of_texts = next.texts.iter().map(|&(_, bounds)| bounds);
        region.close_over(&Vec::from_iter(
            of_shapes.map(|&(_, bounds)| bounds).chain(of_texts),
        ));
        canvas.wipe(background, frame, &region);
        self.draw_within(&next, &region, background, &mut canvas.pixmap);
        canvas.shown = Some(next);
        region
    }

    /// The shapes that are needed to draw the region, and that stay inside it. The timeline's stay whole.
    fn shapes_within(&self, shown: &Shown, region: &Region) -> Vec<Shape> {
        let mut shapes = Vec::with_capacity(shown.shapes.len());
        for (shape, bounds) in &shown.shapes {
            if is_of_timeline(shape.role) || region.contains(*bounds) {
                shapes.push(shape.clone());
            } else if self.is_on_whole_pixels(shape) {
                let piece = |rect: Rect| Shape::block(shape.role, shape.id, shape.fill, rect);
                shapes.extend(region.pieces_of(*bounds).map(piece));
            }
        }
        shapes
    }

    fn draw_within(
        &self,
        shown: &Shown,
        region: &Region,
        background: &ScaledBackground,
        canvas: &mut Pixmap,
    ) {
        let mut shapes = self.shapes_within(shown, region);
        if let Some(flames) = self
            .soft_flames
            .as_ref()
            .filter(|_| shapes.iter().any(SoftFlames::takes))
        {
            flames.draw(&mut shapes, shown.eddies, canvas, render);
        }
        shapes.sort_by_key(|shape| shape.role);
        let mut rest = shapes.as_slice();
        if !background.front.is_empty() {
            self.draw_shapes(take_while(&mut rest, |role| !role.is_in_front()), canvas);
            background.front.lay_on(canvas, region);
        }
        self.draw_shapes(take_while(&mut rest, |role| role < Role::Guide), canvas);
        self.draw_timeline(take_while(&mut rest, is_of_timeline), region, canvas);
        self.draw_shapes(rest, canvas);
        if let Some(glyphs) = &self.glyphs {
            let texts = shown
                .texts
                .iter()
                .filter(|&&(_, bounds)| region.touches(bounds));
            texts.for_each(|(text, _)| glyphs.draw(canvas, text));
        }
        background.logo.lay_on(canvas, region);
    }

    fn draw_timeline(&self, shapes: &[Shape], region: &Region, canvas: &mut Pixmap) {
        if shapes.is_empty() {
            return;
        }
        let size = (canvas.width(), canvas.height());
        let new_layer = || {
            let mut drawn = blank(size);
            self.draw_shapes(shapes, &mut drawn);
            let top = shapes.iter().map(|shape| self.bounds_of(shape).y).min();
            Layer::of_rows(&drawn, top.unwrap_or(0).max(0) as usize..size.1 as usize)
        };
        match self.timeline.get_or_init(|| (shapes.to_vec(), new_layer())) {
            (known, layer) if known == shapes => layer.lay_on(canvas, region),
            _ => new_layer().lay_on(canvas, region),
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
