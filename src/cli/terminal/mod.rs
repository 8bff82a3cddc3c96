//! The terminal as one more back end of the same scenes: shapes in half blocks, and text as text.

mod depth;
mod live;
mod painter;

use std::sync::Arc;
use std::time::Duration;

use unicode_width::UnicodeWidthChar;

pub use self::depth::Depth;
pub use self::live::History;
pub use self::painter::{Cell, Painter};
use crate::common::color::Rgb;
use crate::error::Result;
use crate::limits;
use crate::options::{Loop, MotionOptions, Options};
use crate::plan::Timing;
use crate::plan::{Format, Plan, Reduction, Rules};
use crate::raster::Animation;
use crate::raster::{Setting, pixels};
use crate::recording::{Clock, Recording, Selection};
use crate::reel::clip::Clip;
use crate::scene::typeface::CELL_WIDTH;
use crate::scene::{CELL_HEIGHT, Form, Role, Text};

const FPS: f64 = 30.0;

/// Puts on one show after another with the same options: after a resize, and for each step of a live stream.
pub struct Theatre {
    options: Options,
    setting: Option<Arc<Setting>>,
}

impl Theatre {
    pub fn new(mut options: Options) -> Self {
        // A terminal has its own size and font.
        (
            options.picture.area,
            options.picture.font,
            options.picture.font_size,
        ) = (None, None, None);
        Self {
            options,
            setting: None,
        }
    }

    /// Lends `watch` the whole of a recording, at its own pace if `realtime`.
    pub fn replay<T>(
        &mut self,
        recording: &Recording,
        cells: (u16, u16),
        realtime: bool,
        watch: impl FnOnce(&Show<'_>) -> T,
    ) -> Result<T> {
        let mut options = self.options.clone();
        let motion = &mut options.motion;
        let mut fps = FPS;
        if realtime && recording.clock == Clock::Timestamps {
            let passes = if *motion.looping.get_or_insert(Loop::Forward) == Loop::Palindrome {
                2.0
            } else {
                1.0
            };
            let seconds = (Selection::new(recording, &options.samples)?.duration() * passes)
                .clamp(0.1, 86_400.0);
            (motion.duration, motion.hold) =
                (Some(Duration::from_secs_f64(seconds)), Some(Duration::ZERO));
            fps = fps.min((limits::TICKS - 1) as f64 / seconds);
        }
        if motion.duration.is_none()
            || (motion.tween.is_none()
                && options.windows.count.is_none()
                && options.windows.length.is_none())
        {
            motion.fps.get_or_insert(fps);
        }
        self.put_on(recording, options, cells, 0.0, watch)
    }

    /// Lends `watch` a stretch of a live stream, and the ticks of its newest step.
    pub fn live<T>(
        &mut self,
        stretch: &Recording,
        cells: (u16, u16),
        steps_before: u32,
        watch: impl FnOnce(&Show<'_>, std::ops::Range<usize>) -> T,
    ) -> Result<T> {
        let mut options = self.options.clone();
        let step = (live::STEP.as_secs_f64() * FPS).round() as usize;
        options.motion = MotionOptions {
            tween: Some(step - 1),
            fps: Some(FPS),
            looping: Some(Loop::Forward),
            ..MotionOptions::default()
        };
        options.motion.transition = self.options.motion.transition;
        (
            options.windows.count,
            options.windows.length,
            options.windows.skip_idle,
        ) = (Some(live::STEPS), None, false);
        (
            options.samples.from,
            options.samples.to,
            options.view.no_captions,
        ) = (None, None, true);
        options.windows.smooth.get_or_insert(0.55);
        options.picture.subtitle.get_or_insert_default();
        // The very last window lacks its later neighbour, and would jump when that arrives.
        let first = (live::STEPS - 3) * step;
        self.put_on(
            stretch,
            options,
            cells,
            f64::from(steps_before) * step as f64 / FPS,
            |show| watch(show, first..first + step),
        )
    }

    fn put_on<T>(
        &mut self,
        recording: &Recording,
        mut options: Options,
        cells: (u16, u16),
        seconds_before: f64,
        watch: impl FnOnce(&Show<'_>) -> T,
    ) -> Result<T> {
        let side = |cells: u16, unit: i32| {
            u32::from(cells).clamp(1, limits::CANVAS_SIDE / unit as u32) * unit as u32
        };
        options.picture.size = Some((side(cells.0, CELL_WIDTH), side(cells.1, CELL_HEIGHT)));
        let clip = Clip::in_cells(recording, &options, self.setting.clone())?;
        self.setting = Some(Arc::clone(&clip.setting));
        let mut plan = Plan::new(&clip, Format::Frames, &Rules::ANY, Reduction::NONE)?;
        plan.scene.seconds_before = seconds_before;
        Ok(watch(&Show {
            animation: Animation::new(&clip, &plan)?,
        }))
    }
}

pub struct Show<'a> {
    animation: Animation<'a>,
}

impl Show<'_> {
    pub fn timing(&self) -> &Timing {
        &self.animation.timing
    }

    pub fn warnings(&self) -> &[String] {
        &self.animation.clip.warnings
    }

    /// The window that a forward tick is nearest to, and the second of the recording at which that starts.
    pub fn window(&self, tick: usize) -> (usize, f64) {
        let storyboard = &self.animation.storyboard;
        let index = storyboard.moment(self.timing().shot(tick).scene).0.round() as usize;
        (index, storyboard.windows[index].start)
    }

    /// The rows of cells of a forward tick.
    pub fn cells(&self, tick: usize) -> Vec<Vec<Cell>> {
        let width = self.animation.size.0 as usize;
        let cell = |(&[r, g, b, _], &[r2, g2, b2, _]): (&[u8; 4], &[u8; 4])| {
            Cell::halves(Rgb([r, g, b]), Rgb([r2, g2, b2]))
        };
        let row = |pair: &[[u8; 4]]| pair[..width].iter().zip(&pair[width..]).map(cell).collect();
        let mut rows: Vec<Vec<Cell>> = self.animation.with_frame(tick, |frame| {
            pixels(frame).chunks_exact(2 * width).map(row).collect()
        });
        let shot = self.timing().shot(tick);
        let scene = self
            .animation
            .scene(shot.scene + usize::from(shot.mix >= 0.5));
        // A whole cell between boxes would hide the narrow ones, so a thin line marks where each starts.
        for shape in scene.shapes.iter().filter(|shape| shape.role == Role::Bar) {
            if let Form::Block(rect) = shape.form
                && let Some(cell) = rows
                    .get_mut((rect.y / CELL_HEIGHT) as usize)
                    .and_then(|row| row.get_mut(column_of(rect.x)))
            {
                *cell = Cell {
                    symbol: '▏',
                    ink: self.animation.storyboard.spec.inks.ground,
                    ground: cell.ground,
                };
            }
        }
        scene
            .texts
            .iter()
            .for_each(|text| write_text(&mut rows, text));
        rows
    }
}

fn column_of(x: i32) -> usize {
    ((x + CELL_WIDTH / 2 - 1) / CELL_WIDTH).max(0) as usize
}

fn write_text(rows: &mut [Vec<Cell>], text: &Text) {
    let Some(row) = rows.get_mut(((text.y + text.height / 2) / CELL_HEIGHT) as usize) else {
        return;
    };
    let mut column = column_of(text.x);
    // Control characters have no width, so none can reach the terminal from here.
    for (symbol, width) in text
        .content
        .chars()
        .filter_map(|c| Some((c, c.width().filter(|&width| width > 0)?)))
    {
        let Some(cells) = row.get_mut(column..column + width) else {
            return;
        };
        cells.fill(Cell {
            symbol: Cell::COVERED,
            ink: text.ink,
            ground: text.ground,
        });
        cells[0].symbol = symbol;
        column += width;
    }
}
