//! One palette for a whole clip. The scenes' own colours are exact, and the rest is optimised over
//! the background and the blends.

mod census;
mod dither;
mod indexer;
mod lookup;
mod quantiser;
mod search;

use foldhash::HashSet;

use self::census::Used;
pub use self::indexer::Indexer;
use self::quantiser::Quantiser;
use self::search::Search;
use crate::common::color::Rgb;
use crate::raster::{self, Animation, BackgroundKind, Crop, Pixel};
use crate::settings::PaletteSpec;

/// Means "unchanged" in a later frame, and "see-through" in a whole one.
pub const CLEAR: u8 = 0;
/// Besides `CLEAR`.
const MOST_COLORS: usize = 255;
/// Some room is always left for the background.
const MOST_EXACT: usize = 200;
/// A pixel with less alpha is see-through.
const LEAST_ALPHA: u8 = 128;
/// The free colours at a squeeze of 1. Each pixel of a picture that a box uncovers is stored again,
/// at a price that grows with the number of colours, so a picture gets fewer.
const SQUEEZED: f32 = 52.0;
const SQUEEZED_PICTURE: f32 = 20.0;
/// For the same reason a picture gets the first of these sizes that looks no worse.
const SMALL_SIZES: [usize; 6] = [12, 16, 24, 32, 48, 64];
/// The mean squared distance in RGB below which more colours do not look better: 43 dB.
const UNSEEN_ERROR: f64 = 9.8;

pub struct Palette {
    /// `CLEAR`, then the exact colours, the most used first, and then the others.
    pub colors: Vec<Rgb>,
    exact: usize,
    /// The background needs so few colours that a little more error will not show either.
    has_slack: bool,
    /// The part of the canvas that is ever drawn on.
    stage: Crop,
    search: Search,
}

fn visible(pixel: Pixel) -> Option<Rgb> {
    let [r, g, b, alpha] = raster::straight(pixel);
    (alpha >= LEAST_ALPHA).then_some(Rgb([r, g, b]))
}

/// At most `size` colours, and whether fewer were enough.
fn free_colors(used: &[Used], size: usize, is_picture: bool) -> (Vec<Rgb>, bool) {
    let quantiser = Quantiser::new(used);
    let small_enough = SMALL_SIZES
        .into_iter()
        .filter(|&small| is_picture && small < size)
        .map(|small| quantiser.reduce_to(small))
        .find(|reduced| reduced.error <= UNSEEN_ERROR);
    let has_slack = small_enough.is_some();
    let reduced = small_enough.unwrap_or_else(|| quantiser.polished(quantiser.reduce_to(size)));
    (reduced.colors, has_slack)
}

impl Palette {
    fn new(animation: &Animation<'_>, spec: PaletteSpec) -> Self {
        let (scenes, mut others) = rayon::join(
            || census::scenes(animation),
            || census::pixel_colors(animation, spec),
        );
        let mut exact = scenes.colors;
        exact.truncate(MOST_EXACT);
        let is_exact: HashSet<Rgb> = exact.iter().copied().collect();
        others.retain(|used| !is_exact.contains(&used.color));

        let is_picture = animation.background.kind == BackgroundKind::Pictures;
        let room = (MOST_COLORS - exact.len()) as f32;
        let squeezed = if is_picture {
            SQUEEZED_PICTURE
        } else {
            SQUEEZED
        };
        let size = (room * (squeezed / room).powf(spec.squeeze)) as usize;
        let (free, has_slack) = free_colors(&others, size, is_picture);

        let colors = [&[Rgb::default()], &exact[..], &free].concat();
        Self {
            search: Search::new(&colors[1..]),
            colors,
            exact: exact.len(),
            has_slack,
            stage: scenes.reach,
        }
    }

    /// Lossy matching: a colour that is not exact takes its left neighbour's index if that is
    /// within `tolerance`, which makes runs.
    #[inline]
    fn joined(&self, index: u8, left: u8, color: Rgb, tolerance: f32) -> u8 {
        if tolerance <= 0.0 || left == CLEAR {
            return index;
        }
        let is_exact = usize::from(index) <= self.exact && self.color(index) == color;
        let is_near = color.distance_squared(self.color(left)) as f32 <= tolerance * tolerance;
        if is_near && !is_exact { left } else { index }
    }

    fn color(&self, index: u8) -> Rgb {
        self.colors[usize::from(index)]
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.colors
            .iter()
            .flat_map(|&Rgb(channels)| channels)
            .collect()
    }
}
