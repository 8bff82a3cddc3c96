//! Readies the user's picture for a fire: puts out its own, makes the firebox sooty and lets it glow, and lays coals
//! for the fire to stand on. Places are in the firebox as it is from the front, and lightness is out of 255.

mod coals;
mod own_flames;

use tiny_skia::Pixmap;

use self::coals::Coals;
use self::own_flames::OwnFlames;
use super::light::{each_pixel, mean_lightness, tint, whole};
use crate::common::smoothstep::smoothstep;
use crate::raster::field::{Field, bell, lightness};
use crate::raster::{blank, pixels, pixels_mut};
use crate::scene::{Bar, Bed, Hearth, Point, Ramp, Rect};

type Color = [f32; 3];

/// With the first excess of blue over red, a place begins to be in daylight, as a stove's door is, and not inside with the
/// fire. With the second, it is.
const DAYLIGHT_BLUES: [f32; 2] = [15.0, 25.0];
/// In the picture's pixels: the blur that evens out the blocks in which a JPEG has its colour.
const BLOCK_RADIUS: f32 = 3.0;
const SOOT: Color = [20.0, 13.0, 10.0];
/// Nothing behind the fire is lighter than this, so that it shows. What lies in front may be lighter.
const LIGHTEST_WALL: f32 = 42.0;
const LIGHTEST_BED: f32 = 110.0;
/// As parts of the firebox's shorter side: how gradually it fades into the picture, and how round its top corners are,
/// which an arch may cut. One that is sooty already fades more slowly, since its true outline is seldom a rectangle,
/// unless it has doors.
const FEATHER: f32 = 0.025;
const FEATHER_IF_SOOTY: f32 = 0.3;
const FEATHER_OF_DOORS: f32 = 0.06;
const CORNERS: f32 = 0.04;
/// As parts of the firebox's width and height: how far the fire's glow reaches, and how high over the bed it is strongest.
const GLOW_REACH: [f32; 2] = [0.48, 0.54];
const GLOW_HEIGHT: f32 = 0.12;
/// Where the picture has no fireplace, this much of it is darkened behind the fire, over this many times the glow's area.
const SHADOW: f32 = 0.8;
const SHADOW_AREA: f32 = 2.0;

struct Firebox<'a> {
    hearth: &'a Hearth,
    tint: Color,
    flames: Option<OwnFlames>,
    coals: Coals,
    /// By how much blue exceeds red, within a rectangle.
    blueness: (Rect, Field),
    /// The lightness of a firebox that has neither soot nor a fire.
    light_wall: Option<f32>,
}

/// Returns how much each pixel of the hearth's bounds stands in front of the fire, from 0 to 1.
pub fn prepare(canvas: &mut Pixmap, hearth: &Hearth, colors: Ramp) -> Field {
    let is_burning = matches!(hearth.bed, Bed::Burning(_));
    let (bounds, level) = (hearth.bounds, |place: Point| hearth.slant.level(place));
    let field_over = |bounds: Rect, value: &dyn Fn(Point) -> f32| {
        let columns = bounds.x..bounds.right();
        let places = (bounds.y..bounds.bottom())
            .flat_map(|y| columns.clone().map(move |x| [x as f32, y as f32]));
        Field::new(columns.len(), places.map(value))
    };
    let blur = (BLOCK_RADIUS * hearth.enlargement).ceil() as usize;
    // The soot spills past the bounds, and the blur reaches further still.
    let margin = (FEATHER * bounds.width as f32) as i32 + 2 * blur as i32;
    let around = bounds.inset(-margin, -margin);
    let blueness = field_over(around, &|place| {
        let [red, _, blue] = color_at(canvas, place);
        // A flame's excess of red is far larger, and would spread over a door in the blur.
        (blue - red).clamp(0.0, DAYLIGHT_BLUES[0] + DAYLIGHT_BLUES[1])
    });
    let light = mean_lightness(canvas, hearth.rect);
    let firebox = Firebox {
        hearth,
        tint: tint(colors),
        flames: is_burning.then(|| OwnFlames::new(canvas, hearth)),
        coals: Coals::new(hearth, colors),
        blueness: (around, blueness.blurred(blur)),
        light_wall: (!is_burning && light > 2.0 * LIGHTEST_WALL).then_some(light),
    };
    let in_front = field_over(bounds, &|place| {
        firebox
            .coals
            .hiding(level(place))
            .max(firebox.on_bar(level(place)))
    });
    if hearth.is_opening() {
        let spill = firebox.spill() as i32;
        each_pixel(canvas, bounds.inset(-spill, -spill), |place, pixel| {
            let place = level(place);
            firebox.with_coals(place, pixel, firebox.sooty(place, pixel))
        });
    } else {
        each_pixel(canvas, whole(canvas), |place, pixel| {
            let shadow = SHADOW * bell(firebox.distance_from_fire(place) / SHADOW_AREA);
            firebox.with_coals(place, pixel, mix(pixel, SOOT, shadow))
        });
    }
    in_front
}

fn color_at(canvas: &Pixmap, [x, y]: Point) -> Color {
    let [width, height] = [canvas.width(), canvas.height()].map(|side| side as usize);
    let [r, g, b, _] =
        pixels(canvas)[(y as usize).min(height - 1) * width + (x as usize).min(width - 1)];
    [r, g, b].map(f32::from)
}

fn mix(from: Color, to: Color, amount: f32) -> Color {
    std::array::from_fn(|channel| from[channel] + (to[channel] - from[channel]) * amount)
}

impl Firebox<'_> {
    /// From 0 to 1 across the firebox, and downwards from the bed's top in heights of the firebox.
    fn relative(&self, [x, y]: Point) -> Point {
        let Hearth { rect, floor, .. } = self.hearth;
        [
            (x - rect.x as f32) / rect.width as f32,
            (y - *floor as f32) / rect.height as f32,
        ]
    }

    /// Squared, and 1 at the glow's reach.
    fn distance_from_fire(&self, place: Point) -> f32 {
        let [across, down] = self.relative(place);
        ((across - 0.5) / GLOW_REACH[0]).powi(2) + ((down + GLOW_HEIGHT) / GLOW_REACH[1]).powi(2)
    }

    /// In pixels. Soot reaches this far past the opening, which leaves no bright seam where that is not square.
    fn spill(&self) -> f32 {
        let rect = self.hearth.rect;
        FEATHER * rect.width.min(rect.height) as f32
    }

    /// From 0 at `spill` pixels outside the firebox, to 1 at a `feather` of its shorter side further in.
    fn inside(&self, [x, y]: Point, spill: f32, feather: f32) -> f32 {
        let rect = self.hearth.rect;
        let shorter = rect.width.min(rect.height) as f32;
        let [left, right] = self.hearth.jambs.map(|jamb| jamb.column(rect, y));
        let is_on_floor = y > self.hearth.floor as f32 && spill > 0.0;
        // A floor runs on past the jambs' inner edges.
        let from_side = match is_on_floor {
            true => (x - left.min(rect.x as f32)).min(right.max(rect.right() as f32) - x),
            false => (x - left).min(right - x),
        } + spill;
        let (from_top, from_bottom) = (y - rect.y as f32 + spill, rect.bottom() as f32 - y + spill);
        let radius = CORNERS.max(feather) * shorter;
        let [across, down] = [from_side, from_top].map(|distance| (radius - distance).max(0.0));
        let depth = (radius - (across * across + down * down).sqrt()).min(from_bottom);
        smoothstep(0.0, feather * shorter, depth)
    }

    /// A colour that is held below a lightness, and then lit by the fire. A light wall is dimmed evenly, and keeps its pattern.
    fn lit(&self, color: Color, lightest: f32, near: f32) -> Color {
        /// At the fire, a surface gains this much of its own light.
        const GAIN: f32 = 1.8;
        /// What it gains even if it is black, and what is left of the picture's light. More haze would wash out logs.
        const HAZE_AND_AMBIENT_IF_BARE: [f32; 2] = [28.0, 0.35];
        const HAZE_AND_AMBIENT: [f32; 2] = [20.0, 0.55];
        /// Soot takes this many times as much from a light wall, or the bricks would be lost in front of it.
        const SOOTING: f32 = 3.8;
        let [haze, ambient] = match self.hearth.bed {
            Bed::Bare => HAZE_AND_AMBIENT_IF_BARE,
            Bed::Burning(_) | Bed::Logs => HAZE_AND_AMBIENT,
        };
        let light = self
            .light_wall
            .map_or_else(|| lightness(color), |mean| SOOTING * mean);
        let dimming = (1.0 + (light / lightest).powi(2)).sqrt();
        std::array::from_fn(|channel| {
            let tint = self.tint[channel];
            color[channel] / dimming * (ambient + GAIN * near * tint * tint.sqrt())
                + haze * near * tint * tint
        })
    }

    fn in_daylight(&self, place: Point) -> f32 {
        let [x, y] = self.hearth.slant.tilt(place);
        let (around, blueness) = &self.blueness;
        let blueness = blueness.between(x - around.x as f32, y - around.y as f32);
        smoothstep(DAYLIGHT_BLUES[0], DAYLIGHT_BLUES[1], blueness)
    }

    /// Around a light wall, the daylight is a door's. Elsewhere it may be a reflection in glass, or a blue picture.
    fn on_door(&self, place: Point) -> f32 {
        self.light_wall.map_or(0.0, |_| self.in_daylight(place))
    }

    /// The picture's pixel without its own flames, and in the fire's light.
    fn sooty(&self, place: Point, pixel: Color) -> Color {
        /// In heights of the firebox: how gradually the wall becomes the bed.
        const FADE: f32 = 0.03;
        /// The fire stands behind the bed, and gives it this part of its light.
        const ON_BED: f32 = 0.65;
        let near = bell(self.distance_from_fire(place));
        let (flame, behind) = self
            .flames
            .as_ref()
            .map_or((0.0, pixel), |flames| flames.at(place));
        let wall = self.lit(mix(pixel, behind, flame), LIGHTEST_WALL, near);
        let bed = match self.hearth.bed {
            Bed::Bare => wall,
            Bed::Burning(_) | Bed::Logs => self.lit(pixel, LIGHTEST_BED, ON_BED * near),
        };
        let [_, down] = self.relative(place);
        let is_bed = smoothstep(-FADE, FADE, down);

        let of_edge = match self.light_wall {
            Some(_) => 1.0 - self.in_daylight(place),
            None => flame * (1.0 - is_bed) * (1.0 - self.in_daylight(place)),
        };
        let changed = match self.light_wall {
            Some(_) => 0.0,
            None if self.hearth.bars[0].is_some() => self.inside(place, 0.0, FEATHER_OF_DOORS),
            None => self.inside(place, 0.0, FEATHER_IF_SOOTY),
        };
        let changed = changed.max(of_edge * self.inside(place, self.spill(), FEATHER));
        mix(
            pixel,
            mix(wall, bed, is_bed),
            changed * (1.0 - self.on_bar(place)),
        )
    }

    /// Lays the coals over `color`, which was `pixel` in the picture. They also take the place of its own flames in the bed.
    fn with_coals(&self, place: Point, pixel: Color, color: Color) -> Color {
        let is_ablaze = |flames: &OwnFlames| flames.blaze_at(place, pixel);
        let is_ablaze = self.flames.as_ref().map_or(0.0, is_ablaze);
        // Coals are no sharper than the picture.
        let reach = (self.hearth.enlargement - 1.0).max(0.0) / 2.0;
        let offsets: &[Point] = match reach > 0.0 {
            true => &[[-1.0, -0.4], [0.4, -1.0], [1.0, 0.4], [-0.4, 1.0]],
            false => &[[0.0; 2]],
        };
        let room =
            self.inside(place, 0.0, FEATHER) * (1.0 - self.on_bar(place).max(self.on_door(place)));
        let mut sum = [0.0; 3];
        for [x, y] in offsets {
            let (cover, coal) = self.coals.at(
                [place[0] + reach * x, place[1] + reach * y],
                pixel,
                is_ablaze,
            );
            let covered = mix(color, coal, cover * room);
            sum = std::array::from_fn(|channel| {
                sum[channel] + covered[channel] / offsets.len() as f32
            });
        }
        sum
    }

    /// From 0 to 1.
    fn on_bar(&self, [x, y]: Point) -> f32 {
        let rect = self.hearth.rect;
        let on = |bar: &Bar| {
            let middle = bar.axis.column(rect, y);
            smoothstep(
                1.0,
                -1.0,
                (x - middle).abs() - bar.width * rect.width as f32 / 2.0,
            )
        };
        self.hearth
            .bars
            .iter()
            .flatten()
            .map(on)
            .fold(0.0, f32::max)
    }
}

/// The part of the canvas that stands in front of the fire, by `prepare`'s measure.
pub fn front_of(canvas: &Pixmap, hearth: &Hearth, in_front: &Field) -> Pixmap {
    let (bounds, width) = (hearth.bounds, canvas.width() as usize);
    let mut front = blank((canvas.width(), canvas.height()));
    for (y, alphas) in (bounds.y as usize..).zip(in_front.values.chunks(in_front.width)) {
        for (at, alpha) in (y * width + bounds.x as usize..).zip(alphas) {
            pixels_mut(&mut front)[at] =
                pixels(canvas)[at].map(|channel| (f32::from(channel) * alpha + 0.5) as u8);
        }
    }
    front
}
