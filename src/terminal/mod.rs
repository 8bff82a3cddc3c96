//! What `flamereel play` needs of the library: clips as rows of terminal cells, and a live stream.
//!
//! It is public only for the command. It is not part of the API, and can change in any release.

mod cells;
mod live;

use std::ops::Range;
use std::sync::Arc;

pub use self::cells::{Cell, CellClip, Place};
pub use self::live::History;
use crate::error::Result;
pub use crate::input::read_live;
use crate::options::Options;
use crate::output::Render;
use crate::raster::OpenBackground;
use crate::recording::Recording;
use crate::reel::{self, Reel};
pub use crate::settings::TERMINAL_FPS;
use crate::settings::{Destination, Speed, Unused};

/// Makes one clip after another with the same options: after a resize, and for each live step.
pub struct ClipMaker {
    options: Options,
    background: Option<Arc<OpenBackground>>,
    unused: Vec<Unused>,
}

impl ClipMaker {
    /// Checks the options, and reads the recording of `--diff`.
    pub fn new(mut options: Options) -> Result<Self> {
        options.validate()?;
        options.read_baseline()?;
        Ok(Self {
            options,
            background: None,
            unused: Vec::new(),
        })
    }

    /// The warnings about options that the latest clip had no use for.
    pub fn unused(&self) -> impl Iterator<Item = String> {
        self.unused.iter().map(Unused::to_string)
    }

    /// Makes a clip of a whole recording, at the recorded pace if `realtime`, and calls `watch`.
    pub fn whole<T>(
        &mut self,
        recording: &Recording,
        cells: (u16, u16),
        realtime: bool,
        watch: impl FnOnce(&CellClip<'_>) -> T,
    ) -> Result<T> {
        let speed = if realtime {
            Speed::RealTime
        } else {
            Speed::Usual
        };
        self.make(recording, Destination::Terminal { cells, speed }, watch)
    }

    /// Makes a clip of a live excerpt, and calls `watch` with it and the ticks of the step to play.
    pub fn live<T>(
        &mut self,
        stretch: &Recording,
        cells: (u16, u16),
        steps_before: u32,
        watch: impl FnOnce(&CellClip<'_>, Range<usize>) -> T,
    ) -> Result<T> {
        let ticks_a_step = (live::STEP.as_secs_f64() * TERMINAL_FPS).round() as usize;
        let speed = Speed::Live {
            steps: live::STEPS,
            ticks_a_step,
            seconds_before: f64::from(steps_before) * ticks_a_step as f64 / TERMINAL_FPS,
        };
        // Stop short of the last window, which has no later neighbour yet and would jump later.
        let first = (live::STEPS - 3) * ticks_a_step;
        self.make(stretch, Destination::Terminal { cells, speed }, |clip| {
            watch(clip, first..first + ticks_a_step)
        })
    }

    fn make<T>(
        &mut self,
        recording: &Recording,
        terminal: Destination,
        watch: impl FnOnce(&CellClip<'_>) -> T,
    ) -> Result<T> {
        let selection = reel::select(recording, &self.options)?;
        let reel = Reel::prepare(
            selection,
            self.options.clone(),
            terminal,
            self.background.clone(),
        )?;
        self.background = Some(Arc::clone(&reel.background));
        let animation = reel.animate(&reel.settings)?;
        let shows_a_caption = !animation.storyboard.spec().captions.is_empty();
        self.unused = reel.settings.unused_options(shows_a_caption);
        Ok(watch(&CellClip {
            animation,
            warnings: reel.warnings(),
        }))
    }
}
