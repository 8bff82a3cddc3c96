//! Finds the opening of a fireplace in a picture: a large, compact, dark region with a lighter surround.
//!
//! No one threshold tells dark from light in every room, so several are tried. Each connected region of
//! darker pixels is a candidate, and the one that is largest, lowest and best set off wins.

use image::GrayImage;
use image::imageops;

use crate::scene::Opening;

/// The picture's longer side is scaled to this, which also evens out its grain.
pub const SIDE: u32 = 320;
/// The thresholds, out of 255. Each is about a quarter above the last.
const THRESHOLDS: [u8; 13] = [6, 8, 11, 14, 18, 23, 29, 36, 45, 56, 70, 88, 110];
/// The part of the picture that the opening's bounding box takes, and its width over its height.
const SIZES: std::ops::Range<f32> = 0.02..0.7;
const SHAPES: std::ops::Range<f32> = 0.5..3.0;
/// The region fills this part of its bounding box. Logs and an arch take the rest.
const LEAST_FILL: f32 = 0.55;
/// On the left, on the right and above, the surround is this many times as light as the region.
const LEAST_CONTRAST: f32 = 1.7;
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

pub fn find(picture: &GrayImage) -> Option<Opening> {
    // A morphological closing wipes out dark lines, such as mortar, that would lead out of the opening.
    let picture = &filtered(&filtered(picture, u8::max), u8::min);
    let regions = THRESHOLDS
        .into_iter()
        .flat_map(|threshold| dark_regions(picture, threshold));
    let scored = regions.filter_map(|region| Some((region.score(picture)?, region)));
    let (_, Region { bounds, widths, .. }) = scored.max_by(|(a, _), (b, _)| a.total_cmp(b))?;
    let [left, top, right, bottom] = bounds.map(|edge| edge as f32);
    let shoulder = widths
        .iter()
        .position(|&width| width as f32 >= SHOULDER * (right - left));
    let (width, height) = (picture.width() as f32, picture.height() as f32);
    Some(Opening {
        rect: [
            left / width,
            top / height,
            (right - left) / width,
            (bottom - top) / height,
        ],
        arch: shoulder.map_or(0.0, |row| (row as f32 - top) / (bottom - top)),
        aspect: width / height,
    })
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
    let (width, height) = picture.dimensions();
    let mut is_open: Vec<bool> = picture.iter().map(|&light| light < threshold).collect();
    let least = LEAST_FILL * SIZES.start * is_open.len() as f32;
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
        if found.len() as f32 >= least {
            regions.push(Region::of(&found, picture));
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
            || fill < LEAST_FILL
        {
            return None;
        }
        let light_of = |[x, y, width, height]: [u32; 4]| {
            let part = imageops::crop_imm(picture, x, y, width, height).to_image();
            part.iter().map(|&light| f32::from(light)).sum::<f32>() / part.len() as f32
        };
        let surround = [
            [left - rim, top, rim, height],
            [right, top, rim, height],
            [left, top - rim, width, rim],
        ];
        let contrast = (surround.map(light_of).into_iter().fold(f32::MAX, f32::min) + BLACK_LEVEL)
            / (self.light + BLACK_LEVEL);
        // A television is a dark rectangle too, but hangs higher.
        let lowness = (bottom as f32 / picture.height() as f32).powi(2);
        (contrast >= LEAST_CONTRAST).then(|| size.sqrt() * lowness * contrast.min(FULL_CONTRAST))
    }
}
