//! What is given up to save bytes, from least to most visible, along one continuous scale.
//!
//! No other file knows how coarse a clip is: each stage is handed its own figure from here.

/// Level 0 gives up nothing. Detail goes from 0 to 1, frames from 1 to 2, dimensions from 2 to 3,
/// and then more of all three.
pub const LAST_LEVEL: f64 = 4.5;

/// The part of the frames that is left at level 2, and of each side at level 3.
const FRAMES_KEPT: f64 = 0.4;
const SIDES_KEPT: f64 = 0.55;
/// Past level 3, detail and frames go on falling at these multiples of their first rate.
const LATE_DETAIL_PACE: f64 = 0.6;
const LATE_FRAMES_PACE: f64 = 1.4;
/// Past this coarseness only boxes and video quality have more to give.
const MOST_USEFUL: f32 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reduction {
    /// Its place on the scale.
    pub level: f64,
    /// From 0 upwards. It drops tiny boxes, lets edges lag, blurs the background, uses fewer
    /// colours, and lets a GIF's pixels be a little off.
    coarseness: f32,
    /// The part of the frames that is kept.
    pub frames: f64,
    /// The part of each side that is kept.
    pub sides: f64,
    /// Added to `video_strain`, to correct a video's size without drawing other frames.
    pub trim: f64,
}

/// How a clip is brought down to 256 colours or fewer.
#[derive(Clone, Copy, Debug)]
pub struct PaletteSpec {
    /// How few colours the background and the blended edges get. A `squeeze` of 0 gives them all that the
    /// scene leaves free, and one of 1 the fewest that look right.
    pub squeeze: f32,
    /// From 0 to 1.
    pub dither: f32,
    /// How far off, in RGB, a pixel may be in order to continue its neighbour's run.
    pub background_tolerance: f32,
    pub drawn_tolerance: f32,
    /// The only blends that are drawn are along the edges of flames.
    pub blends_are_edges: bool,
}

impl Reduction {
    pub const NONE: Self = Self {
        level: 0.0,
        coarseness: 0.0,
        frames: 1.0,
        sides: 1.0,
        trim: 0.0,
    };

    pub fn at(level: f64) -> Self {
        let stage = |start: f64| (level - start).clamp(0.0, 1.0);
        let beyond = (level - 3.0).max(0.0);
        Self {
            level,
            coarseness: (stage(0.0) + beyond * LATE_DETAIL_PACE) as f32,
            frames: FRAMES_KEPT.powf(stage(1.0) + beyond * LATE_FRAMES_PACE),
            sides: SIDES_KEPT.powf(stage(2.0) + beyond),
            trim: 0.0,
        }
    }

    pub fn trimmed(self, trim: f64) -> Self {
        Self { trim, ..self }
    }

    /// An SVG's bytes depend on its shapes and key frames, and not on its dimensions. So where
    /// pixels would get a smaller canvas, it loses more detail and more frames.
    pub fn for_vectors(self) -> Self {
        Self {
            coarseness: self.coarseness / self.sides as f32,
            frames: self.frames * self.sides,
            sides: 1.0,
            ..self
        }
    }

    /// A page's bytes depend on its detail alone, so every stage takes more of that.
    pub fn for_pages(self) -> Self {
        let later_stages = (1.0 - self.frames) + (1.0 - self.sides);
        Self {
            coarseness: self.coarseness + later_stages as f32,
            ..Self::NONE
        }
    }

    /// Whether a page leaves out the boxes that are too narrow to be drawn alone.
    pub fn gives_up_slivers(self) -> bool {
        self.coarseness >= 1.0
    }

    pub fn loses_detail(self) -> bool {
        self.coarseness > 0.0
    }

    /// A factor for the narrowest box.
    pub fn box_widening(self) -> f32 {
        const EACH_LEVEL: f32 = 1.5;
        1.0 + EACH_LEVEL * self.coarseness
    }

    /// Further pixels by which an edge may lag.
    pub fn extra_damping(self) -> f32 {
        const EACH_LEVEL: f32 = 2.5;
        EACH_LEVEL * self.coarseness.min(MOST_USEFUL)
    }

    /// How many colours a fire has from base to tip.
    pub fn shades(self) -> u32 {
        const MOST: f32 = 22.0;
        (MOST / (1.0 + self.coarseness.min(MOST_USEFUL))) as u32
    }

    /// How many of a flame's three nested layers are drawn, counted from the outermost.
    pub fn flame_layers(self) -> usize {
        match self.coarseness {
            ..1.5 => 3,
            ..2.5 => 2,
            _ => 1,
        }
    }

    /// The finest detail of a background picture that is kept, in pixels. A whole number, so that
    /// close levels share one scaled picture.
    pub fn softness(self) -> f32 {
        const AT_FIRST_LEVEL: f32 = 4.0;
        (1.0 + AT_FIRST_LEVEL * self.coarseness.min(MOST_USEFUL).powi(2)).round()
    }

    pub fn palette(self, blends_are_edges: bool) -> PaletteSpec {
        PaletteSpec {
            squeeze: self.coarseness.min(1.4),
            dither: (1.0 - 2.0 * self.coarseness).max(0.0),
            background_tolerance: 9.0 * self.coarseness,
            drawn_tolerance: 70.0 * self.coarseness.min(1.2),
            blends_are_edges,
        }
    }

    /// How hard to compress video: from 0 (not visibly) to 1 (the most that is acceptable), and on.
    pub fn video_strain(self) -> f64 {
        (f64::from(self.coarseness) + self.trim).max(0.0)
    }

    pub fn jpeg_quality(self) -> u8 {
        const BEST: f32 = 90.0;
        const EACH_LEVEL: f32 = 30.0;
        (BEST - EACH_LEVEL * self.coarseness.min(MOST_USEFUL)) as u8
    }

    /// How many calls a page stores. The most is what its script can sum for every frame.
    pub fn calls_in_a_page(self) -> usize {
        const MOST: f32 = 250_000.0;
        const EACH_LEVEL: f32 = 100.0;
        match self.loses_detail() {
            true => (MOST / EACH_LEVEL.powf(self.coarseness)) as usize,
            false => usize::MAX,
        }
    }

    /// How many spans of time a page stores, from which a reader's range is summed.
    pub fn bins_in_a_page(self) -> usize {
        const MOST: f32 = 400.0;
        (MOST / (1.0 + self.coarseness)) as usize
    }

    /// Whether an SVG embeds its font.
    pub fn affords_a_font(self) -> bool {
        self.coarseness < 0.5
    }
}
