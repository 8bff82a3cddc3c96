//! What all flames share at one moment: the fire's strength, its flicker and its draught.

use std::f32::consts::TAU;

use super::Fire;
use super::chance::{Purpose, Varied, chance};
use crate::analysis::layout::Span;
use crate::common::color::Rgb;
use crate::scene::{Point, Rect};

/// Below 1, so that a light load still makes a fire of some height.
const VIGOUR_EXPONENT: f32 = 0.45;

/// A swing from `-depth` to `depth`, at each flame's own rate and phase.
pub struct Flicker {
    pub hertz: Varied,
    pub phase: Purpose,
    pub depth: f32,
}

/// One wave of the draught. It stands rather than travels, since a palindrome would play a rising
/// one as falling.
struct Gust {
    hertz: f32,
    /// How far it pushes the top of the area sideways.
    depth: f32,
    /// Its timing, in turns: in the middle, and the change over the area's width.
    phase: f32,
    phase_across: f32,
    /// Its shape, in radians: at the middle of the base, and the change over the height and width.
    bend: f32,
    bend_up: f32,
    bend_across: f32,
}

const SLOW_GUST: Gust = Gust {
    hertz: 0.45,
    depth: 0.02,
    phase: 0.0,
    phase_across: 0.9,
    bend: 0.0,
    bend_up: 5.0,
    bend_across: 5.0,
};
const QUICK_GUST: Gust = Gust {
    hertz: 1.05,
    depth: 0.012,
    phase: 0.3,
    phase_across: 1.7,
    bend: 1.0,
    bend_up: 10.5,
    bend_across: -7.0,
};
/// The part of the way to the middle that flames lean at the top of the area.
const INWARD_LEAN: f32 = 0.12;

pub struct Moment<'a> {
    pub fire: &'a Fire,
    seconds: f64,
    /// The part of the area's width that the graph fills.
    pub width: f32,
    /// How high the fire burns, from 0 to 1.
    pub vigour: f32,
}

impl<'a> Moment<'a> {
    pub fn new(fire: &'a Fire, spans: &[Span], seconds: f64) -> Self {
        let roots = spans.iter().filter(|span| span.depth == 0);
        let width = roots.map(Span::width).sum::<f64>() as f32;
        Self {
            fire,
            seconds,
            width,
            vigour: width.powf(VIGOUR_EXPONENT),
        }
    }

    /// From -1 to 1, at the nearest rate that loops without a seam. `phase` is in turns.
    pub fn wave(&self, hertz: f32, phase: f32) -> f32 {
        let turns = (f64::from(hertz) * self.fire.period).round().max(1.0);
        let turned = (turns * self.seconds / self.fire.period).fract() as f32;
        (TAU * (turned + phase)).sin()
    }

    pub fn flicker(&self, flicker: &Flicker, id: u32) -> f32 {
        flicker.depth * self.wave(flicker.hertz.of(id), chance(id, flicker.phase))
    }

    /// For a height at this place: how far the draught moves it sideways. The base stays still.
    pub fn sway(&self, across: f32) -> impl Fn(f32) -> f32 {
        let has_flames = self.fire.has_flames;
        let swing = |gust: &Gust| self.wave(gust.hertz, across * gust.phase_across + gust.phase);
        let (slow, quick) = (swing(&SLOW_GUST), swing(&QUICK_GUST));
        move |up: f32| {
            if !has_flames {
                return 0.0;
            }
            let push = |gust: &Gust, swing: f32| {
                let shape = (up * gust.bend_up + across * gust.bend_across + gust.bend).sin();
                gust.depth * (swing * shape)
            };
            let lean = across * INWARD_LEAN * up * up * up;
            up * up.sqrt() * (push(&SLOW_GUST, slow) + push(&QUICK_GUST, quick)) - lean
        }
    }

    /// A factor for heights that keeps a tongue's shape in an area of any proportions.
    pub fn fire_aspect(&self) -> f32 {
        const USUAL: f32 = 1.35;
        let area = self.fire.area;
        (area.width as f32 / area.height as f32 / USUAL)
            .min(1.0)
            .sqrt()
    }

    /// What nothing may leave.
    pub fn bounds(&self) -> Rect {
        self.fire.area.inset(-self.fire.bulge, 0)
    }

    pub fn pixel(&self, across: f32, up: f32) -> Point {
        let area = self.fire.area;
        let width = area.width as f32;
        let bulge = self.fire.bulge as f32;
        let down = if self.fire.inverted { up } else { 1.0 - up };
        [
            area.x as f32 + ((across + 0.5) * width).clamp(-bulge, width + bulge),
            area.y as f32 + down.clamp(0.0, 1.0) * area.height as f32,
        ]
    }

    /// A flame's colour from white-hot (0) to dark (1).
    pub fn color(&self, coolness: f32) -> Rgb {
        self.fire.colors.at(coolness)
    }
}
