//! The centre of the crate: the scene, and the pixels, of any tick.

use rayon::prelude::*;
use tiny_skia::Pixmap;

use crate::analysis::windows;
use crate::common::buffer_pool::BufferPool;
use crate::error::Result;
use crate::plan::Plan;
use crate::plan::Timing;
use crate::raster::{self, Backdrop, Renderer};
use crate::reel::clip::Clip;
use crate::scene::{Scene, Storyboard};

pub struct Animation<'a> {
    pub clip: &'a Clip<'a>,
    pub timing: Timing,
    pub size: (u32, u32),
    pub coarseness: f32,
    pub storyboard: Storyboard<'a>,
    renderer: Renderer<'a>,
    canvases: BufferPool<Pixmap>,
}

/// The scenes of a plan, and its timing over the windows that are left once idle ones are skipped.
fn storyboard<'a>(clip: &'a Clip<'a>, plan: &Plan) -> Result<(Storyboard<'a>, Timing)> {
    let windows = windows::build(&clip.selection, &clip.profile, &plan.windows)?;
    let mut timing = Timing {
        windows: windows.len(),
        ..plan.timing
    };
    if let (Some(tween), None) = (clip.options.motion.tween, clip.options.motion.duration) {
        timing.ticks = (timing.windows - 1) * (tween + 1) + 1;
    }
    Ok((
        Storyboard::new(
            plan.scene.clone(),
            &clip.selection,
            &clip.profile,
            &clip.typeface,
            windows,
            timing.scenes(),
        ),
        timing,
    ))
}

impl<'a> Animation<'a> {
    pub fn new(clip: &'a Clip<'a>, plan: &Plan) -> Result<Self> {
        let size = plan.scene.pixel_size();
        let (scenes, backdrop) = rayon::join(
            || storyboard(clip, plan),
            || clip.setting.backdrop(size, plan.softness, plan.matte),
        );
        let (storyboard, timing) = scenes?;
        let renderer = Renderer::new(backdrop?, &clip.typeface, plan.scene.zoom());
        Ok(Self {
            clip,
            timing,
            size,
            coarseness: plan.coarseness,
            storyboard,
            renderer,
            canvases: BufferPool::default(),
        })
    }

    pub fn backdrop(&self) -> &Backdrop {
        &self.renderer.backdrop
    }

    /// Which frame of the background a forward tick has.
    pub fn backdrop_frame(&self, tick: usize) -> usize {
        self.backdrop().frame_at(
            tick as f64 / self.timing.fps,
            self.timing.ticks as f64 / self.timing.fps,
        )
    }

    pub fn scene(&self, index: usize) -> Scene {
        self.storyboard.scene(index)
    }

    /// Draws a forward tick, and lends its pixels to `look`.
    pub fn with_frame<T>(&self, tick: usize, look: impl FnOnce(&Pixmap) -> T) -> T {
        let (shot, backdrop) = (self.timing.shot(tick), self.backdrop_frame(tick));
        let blank = || raster::blank(self.size);
        self.canvases.lend(blank, |canvas| {
            self.renderer
                .draw(&self.scene(shot.scene), backdrop, canvas);
            if shot.mix > 0.0 {
                self.canvases.lend(blank, |next| {
                    self.renderer
                        .draw(&self.scene(shot.scene + 1), backdrop, next);
                    raster::dissolve(canvas, next, shot.mix);
                });
            }
            look(canvas)
        })
    }

    /// How many frames to work on at once: enough to keep all threads busy, and bounded in memory whatever the clip's length.
    pub fn batch_size(&self, bytes_per_pixel: usize) -> usize {
        let threads = rayon::current_num_threads();
        ((threads * (6 << 20)) / (self.size.0 as usize * self.size.1 as usize * bytes_per_pixel))
            .clamp(threads, threads * 16)
    }

    /// Draws the first `count` played ticks in parallel batches, and hands what `convert` makes of each to `take`, in order.
    pub fn stream<T: Send>(
        &self,
        count: usize,
        convert: impl Fn(&Pixmap) -> T + Sync,
        mut take: impl FnMut(usize, T) -> Result<()>,
    ) -> Result<()> {
        let played: Vec<usize> = (0..count).collect();
        for batch in played.chunks(self.batch_size(4)) {
            let frames: Vec<T> = batch
                .par_iter()
                .with_max_len(1)
                .map(|&at| self.with_frame(self.timing.forward_tick(at), &convert))
                .collect();
            batch
                .iter()
                .zip(frames)
                .try_for_each(|(&at, frame)| take(at, frame))?;
        }
        Ok(())
    }
}
