//! Makes one clip after another with the same options: after a resize, and for each live step.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::cells::CellClip;
use super::live;
use crate::analysis::select;
use crate::error::Result;
use crate::limits;
use crate::options::{Loop, MotionOptions, Options};
use crate::plan::{Medium, Surface, Unused};
use crate::raster::OpenBackground;
use crate::recording::{Clock, Recording};
use crate::reel::Reel;
use crate::scene::{CELL_HEIGHT, CELL_WIDTH};

pub const FPS: f64 = 30.0;
const SHORTEST_SECONDS: f64 = 0.1;
/// In windows. More would make the picture lag behind the stream.
const LIVE_SMOOTHING: f64 = 0.55;

const REALTIME_WITHOUT_CLOCK: Unused = Unused {
    option: "realtime",
    reason: "on a recording without timestamps; set the pace with --duration",
};
const HOLD_IN_REAL_TIME: Unused = Unused {
    option: "hold",
    reason: "with --realtime; leave one of them out",
};

pub struct ClipMaker {
    options: Options,
    background: Option<Arc<OpenBackground>>,
    /// The options that the latest clip had no use for.
    pub unused: Vec<Unused>,
}

impl ClipMaker {
    pub fn new(options: Options) -> Self {
        Self {
            options,
            background: None,
            unused: Vec::new(),
        }
    }

    /// Lends `watch` the whole of a recording, at its own pace if `realtime`.
    pub fn whole<T>(
        &mut self,
        recording: &Recording,
        cells: (u16, u16),
        realtime: bool,
        watch: impl FnOnce(&CellClip<'_>) -> T,
    ) -> Result<T> {
        let mut options = self.options.clone();
        let Options {
            motion,
            windows,
            samples,
            ..
        } = &mut options;
        let mut fps = FPS;
        let mut unused = None;
        if realtime && recording.clock != Clock::Timestamps {
            unused = Some(REALTIME_WITHOUT_CLOCK);
        } else if realtime {
            unused = motion.hold.and(Some(HOLD_IN_REAL_TIME));
            let looping = *motion.looping.get_or_insert(Loop::Forward);
            let passes = if looping == Loop::Palindrome {
                2.0
            } else {
                1.0
            };
            let seconds = select(recording, samples)?.duration() * passes;
            let seconds = seconds.clamp(SHORTEST_SECONDS, limits::CLIP_SECONDS);
            motion.duration = Some(Duration::from_secs_f64(seconds));
            motion.hold = Some(Duration::ZERO);
            fps = fps.min((limits::TICKS - 1) as f64 / seconds);
        }
        let are_ticks_given =
            motion.tween.is_some() || windows.count.is_some() || windows.length.is_some();
        let is_rate_implied = motion.duration.is_some() && are_ticks_given;
        if !is_rate_implied {
            motion.fps.get_or_insert(fps);
        }
        let watched = self.make(recording, options, cells, 0.0, watch)?;
        let further = unused.filter(|unused| !unused.is_among(&self.unused));
        self.unused.extend(further);
        Ok(watched)
    }

    /// Lends `watch` a stretch of a live stream, and the ticks of its newest step.
    pub fn live<T>(
        &mut self,
        stretch: &Recording,
        cells: (u16, u16),
        steps_before: u32,
        watch: impl FnOnce(&CellClip<'_>, Range<usize>) -> T,
    ) -> Result<T> {
        let step = (live::STEP.as_secs_f64() * FPS).round() as usize;
        let mut options = self.options.clone();
        options.motion = MotionOptions {
            tween: Some(step - 1),
            fps: Some(FPS),
            looping: Some(Loop::Forward),
            transition: options.motion.transition,
            ..MotionOptions::default()
        };
        options.windows.count = Some(live::STEPS);
        options.windows.length = None;
        options.windows.skip_idle = false;
        options.windows.smooth.get_or_insert(LIVE_SMOOTHING);
        options.samples.from = None;
        options.samples.to = None;
        options.view.no_captions = true;
        options.picture.subtitle.get_or_insert_default();
        // The very last window lacks its later neighbour, and would jump when that arrives.
        let first = (live::STEPS - 3) * step;
        let seconds_before = f64::from(steps_before) * step as f64 / FPS;
        self.make(stretch, options, cells, seconds_before, |clip| {
            watch(clip, first..first + step)
        })
    }

    fn make<T>(
        &mut self,
        recording: &Recording,
        mut options: Options,
        (columns, rows): (u16, u16),
        seconds_before: f64,
        watch: impl FnOnce(&CellClip<'_>) -> T,
    ) -> Result<T> {
        let side =
            |cells: u16, cell: u32| u32::from(cells).clamp(1, limits::CANVAS_SIDE / cell) * cell;
        // A terminal has its own size and font.
        options.picture.area = None;
        options.picture.font = None;
        options.picture.font_size = None;
        options.picture.size = Some((
            side(columns, CELL_WIDTH as u32),
            side(rows, CELL_HEIGHT as u32),
        ));
        let reel = Reel::on_surface(recording, &options, Surface::Cells, self.background.clone())?;
        self.background = Some(reel.background());
        self.unused = reel.unused(&self.options, Medium::FRAMES);
        let mut plan = reel.unlimited_plan()?;
        plan.scene.seconds_before = seconds_before;
        Ok(watch(&CellClip {
            animation: reel.animate(&plan)?,
            warnings: reel.warnings(),
        }))
    }
}
