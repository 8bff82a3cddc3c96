//! Arithmetic on premultiplied RGBA.

use tiny_skia::Pixmap;

pub type Pixel = [u8; 4];

pub fn blank((width, height): (u32, u32)) -> Pixmap {
    Pixmap::new(width, height).expect("the plan keeps the canvas's sides between 1 and the limit")
}

pub fn pixels(canvas: &Pixmap) -> &[Pixel] {
    bytemuck::cast_slice(canvas.data())
}

pub fn pixels_mut(canvas: &mut Pixmap) -> &mut [Pixel] {
    bytemuck::cast_slice_mut(canvas.data_mut())
}

fn scaled(channel: u8, by: u8) -> u8 {
    ((u16::from(channel) * u16::from(by) + 127) / 255) as u8
}

pub fn premultiply([r, g, b, a]: [u8; 4]) -> Pixel {
    [scaled(r, a), scaled(g, a), scaled(b, a), a]
}

/// As image files store it.
pub fn straight(pixel: Pixel) -> [u8; 4] {
    let [r, g, b, a] = pixel;
    if a == u8::MAX || a == 0 {
        return pixel;
    }
    let alpha = u16::from(a);
    let channel = |value: u8| ((u16::from(value) * 255 + alpha / 2) / alpha).min(255) as u8;
    [channel(r), channel(g), channel(b), a]
}

pub fn straight_pixels(canvas: &Pixmap) -> Vec<[u8; 4]> {
    pixels(canvas)
        .iter()
        .map(|&pixel| straight(pixel))
        .collect()
}

pub fn over(top: Pixel, under: Pixel) -> Pixel {
    let [.., alpha] = top;
    if alpha == u8::MAX {
        return top;
    }
    std::array::from_fn(|at| top[at].saturating_add(scaled(under[at], u8::MAX - alpha)))
}

/// A cross-dissolve from `canvas` towards `other`.
pub fn dissolve(canvas: &mut Pixmap, other: &Pixmap, amount: f64) {
    const WHOLE: u16 = 256;
    let weight = (amount * f64::from(WHOLE)).round() as u16;
    for (from, &to) in canvas.data_mut().iter_mut().zip(other.data()) {
        let sum = u16::from(*from) * (WHOLE - weight) + u16::from(to) * weight;
        *from = ((sum + WHOLE / 2) / WHOLE) as u8;
    }
}
