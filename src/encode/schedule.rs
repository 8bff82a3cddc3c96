//! Which ticks of a clip become the frames of a video, and when each is shown.

use crate::raster::Animation;

/// A picture that stays is repeated this often, so that a player can seek into a pause. x264 also
/// gives no more care to a frame that lasts longer.
const LONGEST_FRAME_SECONDS: f64 = 1.0;
/// This many frames at each end last one tick. An encoder reorders frames, and a container takes
/// the clip's length from the steps between the first ones and between the last ones.
const STEADY_ENDS: usize = 4;
/// More long frames than this would not fit on ffmpeg's command line under Windows.
const MOST_LONG_FRAMES: usize = 1000;

pub struct Schedule {
    /// The played tick that each frame shows.
    pub ticks: Vec<usize>,
    /// When each frame starts, in ticks.
    pub starts: Vec<usize>,
}

impl Schedule {
    /// A frame for each of these played ticks.
    pub fn constant(ticks: Vec<usize>) -> Self {
        Self {
            starts: (0..ticks.len()).collect(),
            ticks,
        }
    }

    /// The whole clip. Unless its rate must be constant, a picture that stays is one long frame.
    pub fn new(animation: &Animation<'_>, is_rate_constant: bool) -> Self {
        let all = animation.timing.with_hold();
        if is_rate_constant {
            return Self::constant(all);
        }
        let longest = (LONGEST_FRAME_SECONDS * animation.timing.fps) as usize;
        let mut starts: Vec<usize> = Vec::new();
        let mut long_frames = 0;
        for (start, &tick) in all.iter().enumerate() {
            let last = starts.last().copied().unwrap_or(0);
            let is_needed = start < STEADY_ENDS
                || start + STEADY_ENDS >= all.len()
                || start - last >= longest
                || long_frames >= MOST_LONG_FRAMES
                || !animation.is_held(all[last], tick);
            if is_needed {
                long_frames += usize::from(start > last + 1);
                starts.push(start);
            }
        }
        Self {
            ticks: starts.iter().map(|&start| all[start]).collect(),
            starts,
        }
    }
}
