//! What each moment looks like, as plain data: shapes and text, with no pixels.

mod bars;
mod captions;
mod chrome;
mod fire;
mod labels;
mod layout;
mod moment;
mod page;
mod palette;
mod panel;
mod regions;
mod rota;
mod shapes;
mod spec;
mod stage;
mod storyboard;
#[cfg(test)]
mod tests;
pub mod typeface;

pub use self::captions::{Caption, Claim, Framing, close_up};
pub use self::moment::{Moment, View};
pub use self::page::Page;
#[cfg(feature = "cli")]
pub use self::palette::heat;
pub use self::palette::{Inks, Ramp};
pub use self::panel::Graph;
pub use self::shapes::{Form, Point, Rect, Role, Scene, Shape, Text};
pub use self::spec::{
    Baseline, Contrast, Heading, Look, Metrics, Placement, SceneSpec, Setting, Showing, Stripe,
};
pub use self::stage::{Camera, Canvas, Drawing, Prop, Stage};
pub use self::storyboard::Storyboard;
pub use self::typeface::{CELL_HEIGHT, CELL_WIDTH, Font, Ruler, Type, Typeface, is_right_to_left};
