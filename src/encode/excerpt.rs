//! Tells a video's size from a few short stretches of it.

use crate::raster::Animation;

/// Long enough for an encoder to settle after a cut, and short enough to have many.
const STRETCH: usize = 5;
/// Together they are at most this part of the frames that move.
const PART: usize = 6;
const FEWEST_STRETCHES: usize = 2;
const MOST_STRETCHES: usize = 16;

pub struct Excerpt {
    /// The played ticks to encode.
    pub ticks: Vec<usize>,
    /// How many ticks of the whole clip differ from the one before. The others cost nearly nothing.
    moving: usize,
}

impl Excerpt {
    /// `None` for a clip that is too short to have one.
    pub fn of(animation: &Animation<'_>) -> Option<Self> {
        let played = 1..animation.timing.played_ticks();
        let moving: Vec<usize> = played
            .filter(|&at| !animation.is_held(at - 1, at))
            .collect();
        let count = (moving.len() / PART / STRETCH).min(MOST_STRETCHES);
        if count < FEWEST_STRETCHES {
            return None;
        }
        // A quarter of the way in, so that a palindrome's stretches do not mirror each other.
        let start = |index: usize| (4 * index + 1) * moving.len() / (4 * count);
        let stretches = (0..count).map(|index| &moving[start(index)..][..STRETCH]);
        Some(Self {
            ticks: stretches.flatten().copied().collect(),
            moving: moving.len(),
        })
    }

    /// Two halves of whole stretches, to encode side by side.
    #[cfg(feature = "h264")]
    pub fn halves(&self) -> [&[usize]; 2] {
        let half = self.ticks.len() / STRETCH / 2 * STRETCH;
        self.ticks.split_at(half).into()
    }

    /// From the bytes of each of its frames. A stretch's first is a cut, and says nothing.
    pub fn whole_size(&self, frames: &[usize], key_frames: usize) -> Option<f64> {
        if frames.len() != self.ticks.len() {
            return None;
        }
        let steps = frames.chunks(STRETCH).flat_map(|frames| &frames[1..]);
        let usual = steps.clone().sum::<usize>() as f64 / steps.count() as f64;
        Some((key_frames * frames[0]) as f64 + usual * self.moving as f64)
    }
}
