//! Turns a moment of the clip into a [`Scene`]: shapes and text as plain data, with no pixels.
//!
//! A [`Storyboard`] is made once for a clip. It puts the scenery on the canvas (`stage`), takes
//! room for the heading, the caption and the timeline (`chrome`), and gives what is left to one
//! `panel` for each graph. A panel draws its graph as flat `bars` or as a `fire`. Whatever depends
//! on the previous scene, such as an edge that holds still, is worked out in one pass when the
//! storyboard is made. After that any scene can be asked for alone, in any order and on any thread.

mod backdrop;
mod bars;
mod chrome;
mod fire;
mod labels;
mod metrics;
mod page;
mod palette;
mod panel;
mod regions;
mod shapes;
mod slant;
mod spec;
mod stage;
mod storyboard;
pub mod typeface;

pub use self::backdrop::Backdrop;
use self::metrics::TextStyle;
pub use self::page::Page;
use self::palette::Inks;
pub use self::palette::Ramp;
pub use self::shapes::{EDDIES, Eddies, Form, Point, Rect, Role, Scene, Shape, Text};
pub use self::slant::Slant;
pub use self::spec::SceneSpec;
use self::stage::Placement;
pub use self::stage::{
    Bar, Bed, Camera, Drawing, Hearth, MOST_BARS, Opening, Prop, Scenery, Upright,
};
pub use self::storyboard::Storyboard;
pub use self::typeface::{Font, Type, Typeface, is_right_to_left};
