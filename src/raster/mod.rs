//! A scene becomes SVG, and resvg draws that over the background. Pixels are premultiplied RGBA.

mod animation;
mod backdrop;
pub mod background;
mod glyphs;
pub mod markup;

use std::sync::Arc;

use resvg::usvg;
use tiny_skia::{Pixmap, Transform};

pub use self::animation::Animation;
pub use self::backdrop::{Backdrop, Setting};
use self::glyphs::Glyphs;
use crate::common::color::Rgb;
use crate::scene::typeface::Typeface;
use crate::scene::{Role, Scene, Shape};

pub type Pixel = [u8; 4];

pub fn blank(size: (u32, u32)) -> Pixmap {
    Pixmap::new(size.0, size.1).expect("the plan keeps the canvas's sides between 1 and the limit")
}

pub fn pixels(canvas: &Pixmap) -> &[Pixel] {
    canvas.data().as_chunks().0
}

pub fn pixels_mut(canvas: &mut Pixmap) -> &mut [Pixel] {
    canvas.data_mut().as_chunks_mut().0
}

fn scaled(channel: u8, by: u8) -> u8 {
    ((u16::from(channel) * u16::from(by) + 127) / 255) as u8
}

fn premultiply([r, g, b, a]: [u8; 4]) -> Pixel {
    [scaled(r, a), scaled(g, a), scaled(b, a), a]
}

/// As image files store it.
pub fn straight(pixel: Pixel) -> [u8; 4] {
    let [r, g, b, a] = pixel;
    let channel =
        |value: u8| ((u16::from(value) * 255 + u16::from(a) / 2) / u16::from(a)).min(255) as u8;
    if a == 255 || a == 0 {
        pixel
    } else {
        [channel(r), channel(g), channel(b), a]
    }
}

pub fn straight_pixels(canvas: &Pixmap) -> Vec<[u8; 4]> {
    pixels(canvas)
        .iter()
        .map(|&pixel| straight(pixel))
        .collect()
}

fn over(top: Pixel, under: Pixel) -> Pixel {
    if top[3] == 255 {
        top
    } else {
        std::array::from_fn(|at| top[at].saturating_add(scaled(under[at], 255 - top[3])))
    }
}

/// A cross-dissolve from `canvas` towards `other`.
pub fn dissolve(canvas: &mut Pixmap, other: &Pixmap, amount: f64) {
    let weight = (amount * 256.0).round() as u16;
    for (from, &to) in canvas.data_mut().iter_mut().zip(other.data()) {
        *from = ((u16::from(*from) * (256 - weight) + u16::from(to) * weight + 128) >> 8) as u8;
    }
}

/// The colours that a scene's shapes and solid text have, and then those of its text's soft edges.
pub fn flat_colors(scene: &Scene) -> (impl Iterator<Item = Rgb>, impl Iterator<Item = Rgb>) {
    let solid = scene
        .shapes
        .iter()
        .map(|shape| shape.fill)
        .chain(scene.texts.iter().map(|text| text.ink));
    (
        solid,
        scene.texts.iter().flat_map(|text| {
            (1..glyphs::COVERAGE_STEPS).map(|coverage| glyphs::shade(text, coverage))
        }),
    )
}

pub struct Renderer<'a> {
    pub backdrop: Arc<Backdrop>,
    glyphs: Glyphs<'a>,
    /// A scene's units in one pixel. Above 1, text is left to a terminal.
    zoom: u32,
}

impl<'a> Renderer<'a> {
    pub fn new(backdrop: Arc<Backdrop>, typeface: &'a Typeface, zoom: u32) -> Self {
        Self {
            backdrop,
            glyphs: Glyphs::new(typeface),
            zoom,
        }
    }

    pub fn draw(&self, scene: &Scene, backdrop_frame: usize, canvas: &mut Pixmap) {
        canvas
            .data_mut()
            .copy_from_slice(self.backdrop.behind(backdrop_frame).data());
        if self.backdrop.has_front() {
            let (behind, in_front): (Vec<Shape>, Vec<Shape>) = scene
                .shapes
                .iter()
                .partition(|shape| shape.role < Role::Plate);
            self.draw_shapes(&behind, canvas);
            self.backdrop.draw_front(canvas);
            self.draw_shapes(&in_front, canvas);
        } else {
            self.draw_shapes(&scene.shapes, canvas);
        }
        scene
            .texts
            .iter()
            .filter(|_| self.zoom == 1)
            .for_each(|text| self.glyphs.draw(canvas, text));
    }

    fn draw_shapes(&self, shapes: &[Shape], canvas: &mut Pixmap) {
        if shapes.is_empty() {
            return;
        }
        let svg = markup::shapes_document(
            (canvas.width() * self.zoom, canvas.height() * self.zoom),
            shapes,
        );
        let tree =
            usvg::Tree::from_str(&svg, &usvg::Options::default(), &usvg::Resolvers::default());
        let scale = Transform::from_scale(1.0 / self.zoom as f32, 1.0 / self.zoom as f32);
        resvg::render(
            &tree.expect("shapes are only numbers and colours"),
            scale,
            &mut canvas.as_mut(),
        );
    }
}
