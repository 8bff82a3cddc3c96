//! What all flames share at one moment: the fire's strength, its flicker and its draught (wind).

use std::f32::consts::TAU;

use super::Fire;
use super::chance::{Purpose, Varied, chance};
use crate::analysis::layout::Span;
use crate::common::color::Rgb;
use crate::scene::{Eddies, Point, Rect};

/// Vigour is the fire's width to this power. Below 1, so that a light load still burns visibly.
const VIGOUR_EXPONENT: f32 = 0.45;

/// A sine wave from `-depth` to `depth`, at each flame's own rate and phase.
pub struct Flicker {
    pub hertz: Varied,
    pub phase: Purpose,
    pub depth: f32,
}

/// One component of the draught. It is a standing wave, since a palindrome loop would play a rising
/// wave as a falling one.
struct Gust {
    hertz: f32,
    /// How far it pushes the top of the area sideways.
    depth: f32,
    /// The phase in time, in turns: at the middle, and its change over the area's width.
    phase: f32,
    phase_across: f32,
    /// The phase in space, in radians: at the base's middle, and its change over height and width.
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
/// At the top of the area, flames lean inwards by this fraction of their distance from the middle.
const INWARD_LEAN: f32 = 0.12;

pub struct Blaze<'a> {
    pub fire: &'a Fire,
    seconds: f64,
    /// The fraction of the area's width that the graph fills.
    pub width: f32,
    /// How high the fire burns, from 0 to 1.
    pub vigour: f32,
}

impl<'a> Blaze<'a> {
    pub fn new(fire: &'a Fire, spans: &[Span], seconds: f64) -> Self {
        let roots = spans.iter().filter(|span| span.depth == 0);
        let width = roots.map(Span::width).sum::<f64>() as f32;
        Self {
            fire,
            seconds,
            width,
            // In `f64`, so that every system rounds it alike.
            vigour: f64::from(width).powf(VIGOUR_EXPONENT.into()) as f32,
        }
    }

    /// A sine wave at the rate nearest to `hertz` that loops seamlessly. `phase` is in turns.
    pub fn wave(&self, hertz: f32, phase: f32) -> f32 {
        let turns = (f64::from(hertz) * self.fire.period).round().max(1.0);
        let turned = (turns * self.seconds / self.fire.period).fract() as f32;
        (TAU * (turned + phase)).sin()
    }

    pub fn flicker(&self, flicker: &Flicker, id: u32) -> f32 {
        flicker.depth * self.wave(flicker.hertz.of(id), chance(id, flicker.phase))
    }

    /// The draught's sideways shift at `across`, as a function of height. The base stays still.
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

    /// The eddies swing in pairs, a quarter turn apart. So they never all rest at once, which would leave the flames smooth.
    pub fn eddies(&self) -> Eddies {
        const HERTZ: [f32; 2] = [1.1, 1.7];
        std::array::from_fn(|index| self.wave(HERTZ[index / 2], (index % 2) as f32 / 4.0))
    }

    /// A factor that shortens tongues in a tall, narrow area, so that they keep their proportions.
    pub fn fire_aspect(&self) -> f32 {
        const USUAL: f32 = 1.35;
        let area = self.fire.area;
        (area.width as f32 / area.height as f32 / USUAL)
            .min(1.0)
            .sqrt()
    }

    /// The area plus the tongues' overhang. Nothing is drawn outside it.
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
