//! Finds a fireplace without a fire: a dark region low in the picture, between two straight, lighter jambs.
//!
//! No one threshold tells dark from light in every room, so several are tried. Each connected region of
//! darker pixels is a candidate, and the one that is largest, lowest and best set off wins.

use image::GrayImage;

use super::Bounds;

/// The thresholds, out of 255. Each is about a quarter above the last.
const THRESHOLDS: [u8; 13] = [6, 8, 11, 14, 18, 23, 29, 36, 45, 56, 70, 88, 110];
/// The part of the picture that the opening's bounding box takes, and its width over its height.
const SIZES: std::ops::Range<f32> = 0.02..0.7;
const SHAPES: std::ops::Range<f32> = 0.75..2.2;
/// It ends this far down the picture. A television is a dark rectangle too, but hangs higher.
const LEVELS: std::ops::Range<f32> = 0.62..0.97;
/// The region fills this part of its bounding box. Logs and an arch take the rest.
const LEAST_FILL: f32 = 0.55;
/// On the left, on the right and above, the surround is this many times as light as the region's rim, and that
/// along this part of each side. A shadow or a piece of furniture has no such straight edges.
const LEAST_CONTRAST: f32 = 1.5;
const LEAST_STRAIGHTNESS: f32 = 0.8;
/// One jamb is at most this many times as light as the other.
const MOST_IMBALANCE: f32 = 2.0;
/// Beyond this, more contrast does not make a region any likelier.
const FULL_CONTRAST: f32 = 5.0;
/// Added to both sides of that ratio, since the ratio of two near blacks is noise.
const BLACK_LEVEL: f32 = 4.0;
/// The surround is this part of the opening's width thick.
const SURROUND_PARTS: u32 = 10;
/// An arch's shoulder is where the opening has this part of its width.
const SHOULDER: f32 = 0.7;

struct Region {
    /// Left, top, right and bottom; the last two lie outside it.
    bounds: [u32; 4],
    /// How many pixels each row of the picture has in it.
    widths: Vec<u32>,
    light: f32,
}

/// The opening, and the part of its height that is an arch.
pub fn find(picture: &GrayImage) -> Option<(Bounds, f32)> {
    // A morphological closing wipes out dark lines, such as mortar, that would lead out of the opening.
    let picture = &filtered(&filtered(picture, u8::max), u8::min);
    let regions = THRESHOLDS
        .into_iter()
        .flat_map(|threshold| dark_regions(picture, threshold));
    let scored = regions.filter_map(|region| Some((region.score(picture)?, region)));
    let (_, region) = scored.max_by(|(a, _), (b, _)| a.total_cmp(b))?;
    Some((region.bounds.map(|edge| edge as usize), region.arch()))
}

/// Each pixel as the one that `pick` prefers among it and its eight neighbours.
fn filtered(picture: &GrayImage, pick: fn(u8, u8) -> u8) -> GrayImage {
    let (width, height) = picture.dimensions();
    let around = |middle: u32, end: u32| middle.saturating_sub(1)..end.min(middle + 2);
    GrayImage::from_fn(width, height, |x, y| {
        let lights =
            around(y, height).flat_map(|y| around(x, width).map(move |x| picture[(x, y)].0[0]));
        [lights.fold(picture[(x, y)].0[0], pick)].into()
    })
}

/// The connected regions of pixels that are darker than `threshold`, unless they are tiny.
fn dark_regions(picture: &GrayImage, threshold: u8) -> Vec<Region> {
    let is_dark = Vec::from_iter(picture.iter().map(|&light| light < threshold));
    let fewest = LEAST_FILL * SIZES.start * is_dark.len() as f32;
    let regions = regions(is_dark, picture.width(), fewest as usize);
    regions
        .iter()
        .map(|pixels| Region::of(pixels, picture))
        .collect()
}

/// The pixels of each connected region of open ones, if it has the `fewest`.
pub fn regions(mut is_open: Vec<bool>, width: u32, fewest: usize) -> Vec<Vec<[u32; 2]>> {
    let height = is_open.len() as u32 / width;
    let mut regions = Vec::new();
    let mut found = Vec::new();
    for first in 0..is_open.len() {
        found.clear();
        found.extend(
            std::mem::take(&mut is_open[first])
                .then_some([first as u32 % width, first as u32 / width]),
        );
        let mut visited = 0;
        while let Some(&[x, y]) = found.get(visited) {
            visited += 1;
            let around = [
                [x.wrapping_sub(1), y],
                [x + 1, y],
                [x, y.wrapping_sub(1)],
                [x, y + 1],
            ];
            let inside = around.into_iter().filter(|&[x, y]| x < width && y < height);
            found.extend(
                inside.filter(|&[x, y]| std::mem::take(&mut is_open[(y * width + x) as usize])),
            );
        }
        if found.len() >= fewest.max(1) {
            regions.push(found.clone());
        }
    }
    regions
}

impl Region {
    fn of(pixels: &[[u32; 2]], picture: &GrayImage) -> Self {
        /// Dark joints between stones run out from an opening. A row or column with less than this part
        /// of the fullest one's pixels is only such a joint.
        const THIN_PARTS: u32 = 6;
        let mut heights = vec![0; picture.width() as usize];
        let mut widths = vec![0; picture.height() as usize];
        let mut light = 0.0;
        for &[x, y] in pixels {
            heights[x as usize] += 1;
            widths[y as usize] += 1;
            light += f32::from(picture[(x, y)].0[0]);
        }
        let [[left, right], [top, bottom]] = [&heights, &widths].map(|counts: &Vec<u32>| {
            let least = counts.iter().max().map_or(0, |most| most / THIN_PARTS);
            let is_solid = |&count: &u32| count > least;
            [
                counts.iter().position(is_solid),
                counts.iter().rposition(is_solid).map(|last| last + 1),
            ]
            .map(|edge| edge.unwrap_or(0) as u32)
        });
        Self {
            bounds: [left, top, right, bottom],
            widths,
            light: light / pixels.len() as f32,
        }
    }

    fn arch(&self) -> f32 {
        let [left, top, right, bottom] = self.bounds.map(|edge| edge as f32);
        let shoulder = self
            .widths
            .iter()
            .position(|&width| width as f32 >= SHOULDER * (right - left));
        shoulder.map_or(0.0, |row| ((row as f32 - top) / (bottom - top)).max(0.0))
    }

    /// `None` if it cannot be an opening.
    fn score(&self, picture: &GrayImage) -> Option<f32> {
        let [left, top, right, bottom] = self.bounds;
        let (width, height) = (right - left, bottom - top);
        let size = (width * height) as f32 / picture.len() as f32;
        let fill = self.widths.iter().sum::<u32>() as f32 / (width * height) as f32;
        let rim = (width / SURROUND_PARTS)
            .min(left)
            .min(top)
            .min(picture.width() - right);
        if rim == 0
            || !SIZES.contains(&size)
            || !SHAPES.contains(&(width as f32 / height as f32))
            || !LEVELS.contains(&(bottom as f32 / picture.height() as f32))
            || fill < LEAST_FILL
        {
            return None;
        }
        let light_of = |pixels: &mut dyn Iterator<Item = (u32, u32)>| {
            pixels
                .map(|place| f32::from(picture[place].0[0]))
                .sum::<f32>()
                / rim as f32
                + BLACK_LEVEL
        };
        let in_row = |y: u32, x: u32| light_of(&mut (x..x + rim).map(|x| (x, y)));
        let in_column =
            |x: u32, y: u32| light_of(&mut (y..picture.height().min(y + rim)).map(|y| (x, y)));
        // Under an arch, only the lower part of a jamb is straight, and only the middle of the top.
        let jambs =
            top + (2.0 * self.arch() * height as f32).min(height as f32 / 2.0) as u32..bottom;
        let lintel = left + width / 3..right - width / 3;
        let sides: [Vec<[f32; 2]>; 3] = [
            jambs
                .clone()
                .map(|y| [in_row(y, left - rim), in_row(y, left)])
                .collect(),
            jambs
                .map(|y| [in_row(y, right), in_row(y, right - rim)])
                .collect(),
            lintel
                .map(|x| [in_column(x, top - rim), in_column(x, top)])
                .collect(),
        ];
        let is_straight = |side: &Vec<[f32; 2]>| {
            let set_off = side
                .iter()
                .filter(|[outside, inside]| *outside > LEAST_CONTRAST * inside);
            set_off.count() as f32 >= LEAST_STRAIGHTNESS * side.len() as f32
        };
        let [on_left, on_right, above] = sides
            .each_ref()
            .map(|side| side.iter().map(|[outside, _]| outside).sum::<f32>() / side.len() as f32);
        let is_balanced = on_left.max(on_right) <= MOST_IMBALANCE * on_left.min(on_right);
        let contrast = on_left.min(on_right).min(above) / (self.light + BLACK_LEVEL);
        let lowness = (bottom as f32 / picture.height() as f32).powi(2);
        (is_balanced && sides.iter().all(is_straight))
            .then(|| size.sqrt() * lowness * contrast.min(FULL_CONTRAST))
    }
}
