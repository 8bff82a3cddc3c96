//! A scene becomes SVG, and resvg draws that over the background. Pixels are premultiplied RGBA.

mod animation;
mod background;
mod canvas;
mod crop;
mod field;
mod glyphs;
mod hidden;
mod ink;
mod layer;
pub mod markup;
mod pixels;
mod region;
mod renderer;
mod soft_flames;
mod turbulence;

pub use self::animation::{Animation, Followers};
pub use self::background::{
    BackgroundKind, BackgroundSpec, OpenBackground, ScaledBackground, markup_of,
};
use self::canvas::Canvas;
pub use self::crop::Crop;
pub use self::layer::Layer;
pub use self::pixels::{Pixel, pixels, straight, straight_pixels};
use self::pixels::{blank, over, pixels_mut, premultiply};
pub use self::region::Region;
pub use self::renderer::{edge_colors, solid_colors};
