//! A reel's frames, for callers with an encoder or a screen of their own.

use std::fmt;
use std::time::Duration;

use super::Reel;
use crate::error::Result;
use crate::output::Render;
use crate::raster::{Animation, straight_pixels};

/// One picture of a clip.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Frame {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Four bytes a pixel, row by row from the top: sRGB, and alpha that is not premultiplied.
    pub rgba: Vec<u8>,
    /// How long it stays.
    pub duration: Duration,
}

/// The frames of one loop, in the order of play. They are drawn in parallel, a few at a time.
pub struct Frames<'a> {
    animation: Animation<'a>,
    /// The played tick that comes next.
    next: usize,
    drawn: std::vec::IntoIter<Vec<[u8; 4]>>,
}

impl Reel<'_> {
    /// The frames at full quality, to which [`Options::max_size`](crate::Options::max_size) and
    /// [`Options::target`](crate::Options::target) do not apply. To cancel, stop taking them.
    ///
    /// # Errors
    /// If the options for windows and motion contradict each other, or the recording.
    pub fn frames(&self) -> Result<Frames<'_>> {
        Ok(Frames {
            animation: self.animate(&self.settings)?,
            next: 0,
            drawn: Vec::new().into_iter(),
        })
    }
}

impl Iterator for Frames<'_> {
    type Item = Frame;

    fn next(&mut self) -> Option<Frame> {
        let animation = &self.animation;
        let timing = &animation.timing;
        if self.drawn.len() == 0 {
            let batch = animation.batch_from(self.next, timing.played_ticks());
            let pixels = |tick: usize| animation.with_frame(tick, straight_pixels);
            self.drawn = animation.draw_batch(batch, pixels).into_iter();
        }
        let pixels = self.drawn.next()?;
        let seconds = timing.start_of(self.next + 1) - timing.start_of(self.next);
        self.next += 1;
        Some(Frame {
            width: animation.width,
            height: animation.height,
            rgba: pixels.into_flattened(),
            duration: Duration::from_secs_f64(seconds),
        })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.animation.timing.played_ticks() - self.next;
        (left, Some(left))
    }
}

impl ExactSizeIterator for Frames<'_> {}

impl fmt::Debug for Frames<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Frames")
            .field("left", &self.len())
            .finish_non_exhaustive()
    }
}
