//! The centre of the crate: the scene, and the pixels, of any tick.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use tiny_skia::Pixmap;

use super::pixels::dissolve;
use super::renderer::Renderer;
use super::{Canvas, Crop, Pixel, Region, ScaledBackground};
use crate::common::buffer_pool::BufferPool;
use crate::error::Result;
use crate::playback::{Moment, Shot, Timing};
use crate::scene::{Rect, Scene, Storyboard};

/// What each thread gets to work on at once.
const BATCH_BYTES: usize = 6 << 20;
const MOST_BATCH_FRAMES: usize = 16;

/// Canvases, each with something that is made from its pixels and kept up to date with them.
pub type Followers<T> = BufferPool<(Canvas, T)>;

pub struct Animation<'a> {
    pub timing: Timing,
    pub width: u32,
    pub height: u32,
    pub storyboard: Storyboard<'a>,
    pub background: Arc<ScaledBackground>,
    renderer: Renderer<'a>,
    canvases: Followers<()>,
    /// For each scene, the first of the run of equal scenes that it is in.
    first_alike: OnceLock<Vec<usize>>,
}

impl<'a> Animation<'a> {
    pub fn new(
        storyboard: Storyboard<'a>,
        timing: Timing,
        background: Arc<ScaledBackground>,
    ) -> Self {
        let spec = storyboard.spec();
        let (width, height) = spec.pixel_size();
        Self {
            timing,
            width,
            height,
            renderer: Renderer::new(storyboard.typeface(), spec),
            storyboard,
            background,
            canvases: BufferPool::default(),
            first_alike: OnceLock::new(),
        }
    }

    pub fn size(&self) -> (u32, u32) {
        (self.width, self.height)
    }

    pub fn pixel_count(&self) -> usize {
        self.width as usize * self.height as usize
    }

    /// Which frame of the background a forward tick has.
    pub fn background_frame(&self, tick: usize) -> usize {
        let seconds = |ticks: usize| ticks as f64 / self.timing.fps;
        self.background
            .frame_at(seconds(tick), seconds(self.timing.ticks))
    }

    pub fn scene_count(&self) -> usize {
        self.storyboard.moments().len()
    }

    pub fn scene(&self, index: usize) -> Scene {
        self.storyboard.scene(index)
    }

    /// Whether two played ticks are known to show the same picture, as they do in a pause.
    pub fn is_held(&self, earlier: usize, later: usize) -> bool {
        let first_alike = self.first_alike.get_or_init(|| self.find_first_alike());
        let picture = |played: usize| {
            let tick = self.timing.forward_tick(played);
            let Shot { scene, mix } = self.timing.shot(tick);
            let scene = if mix > 0.0 { scene } else { first_alike[scene] };
            (scene, mix, self.background_frame(tick))
        };
        picture(earlier) == picture(later)
    }

    fn find_first_alike(&self) -> Vec<usize> {
        let moments = self.storyboard.moments();
        let mut firsts = Vec::with_capacity(moments.len());
        for pause in moments.chunk_by(Moment::has_layout_of) {
            let start = firsts.len();
            firsts.push(start);
            if pause.len() == 1 {
                continue;
            }
            // Flames flicker on through a pause, so the scenes themselves are compared.
            let mut last = self.scene(start);
            for index in start + 1..start + pause.len() {
                let scene = self.scene(index);
                firsts.push(if scene == last {
                    firsts[index - 1]
                } else {
                    index
                });
                last = scene;
            }
        }
        firsts
    }

    /// These played ticks, in runs that each show one picture.
    pub fn stays<'t>(&self, played: &'t [usize]) -> Vec<&'t [usize]> {
        played.chunk_by(|&a, &b| self.is_held(a, b)).collect()
    }

    /// Around the pixels that a scene's shapes may touch.
    pub fn reach_of(&self, scene: &Scene) -> Option<Crop> {
        let canvas = Rect::new(0, 0, self.width as i32, self.height as i32);
        let bounds = scene
            .shapes
            .iter()
            .map(|shape| self.renderer.bounds_of(shape));
        let visible = bounds.filter(|bounds| bounds.overlaps(canvas));
        visible
            .map(|bounds| Crop::from(bounds.within(canvas)))
            .reduce(|all, one| all.union(&one))
    }

    /// Draws a forward tick, and lends its pixels to `look`.
    pub fn with_frame<T>(&self, tick: usize, look: impl FnOnce(&Pixmap) -> T) -> T {
        self.follow(&self.canvases, tick, || (), |frame, _, ()| look(frame))
    }

    /// Draws a forward tick. `update` gets its pixels, the part of them that may have changed, and the
    /// follower that it last left with them, or else a `new` one.
    pub fn follow<T, R>(
        &self,
        followers: &Followers<T>,
        tick: usize,
        new: impl FnOnce() -> T,
        update: impl FnOnce(&Pixmap, &Region, &mut T) -> R,
    ) -> R {
        let shot = self.timing.shot(tick);
        let frame = self.background_frame(tick);
        // Choosing a palette leaves canvases behind, and fresh memory is slow.
        let new_canvas = || match self.canvases.take() {
            Some((Canvas { pixmap, .. }, ())) => Canvas {
                pixmap,
                shown: None,
            },
            None => Canvas::new(self.size()),
        };
        let draw = |scene: usize, canvas: &mut Canvas| {
            self.renderer
                .draw(self.scene(scene), &self.background, frame, canvas)
        };
        followers.lend(
            || (new_canvas(), new()),
            |(canvas, follower)| {
                let mut changed = draw(shot.scene, canvas);
                if shot.mix > 0.0 {
                    self.canvases.lend(
                        || (new_canvas(), ()),
                        |(next, ())| {
                            draw(shot.scene + 1, next);
                            dissolve(&mut canvas.pixmap, &next.pixmap, shot.mix);
                        },
                    );
                    (canvas.shown, changed) = (None, Region::whole(self.size()));
                }
                update(&canvas.pixmap, &changed, follower)
            },
        )
    }

    /// How many frames to work on at once: enough to keep all threads busy, and bounded in memory
    /// whatever the clip's length.
    pub fn batch_size(&self, bytes_per_pixel: usize) -> usize {
        let threads = rayon::current_num_threads();
        let fitting = threads * BATCH_BYTES / (self.pixel_count() * bytes_per_pixel);
        fitting.clamp(threads, threads * MOST_BATCH_FRAMES)
    }

    /// The played ticks from `start` that make one batch of true-colour frames, up to `end`.
    pub fn batch_from(&self, start: usize, end: usize) -> Range<usize> {
        start..end.min(start + self.batch_size(size_of::<Pixel>()))
    }

    /// What `make` gives for the forward tick of each of these played ticks, in parallel.
    pub fn draw_batch<T: Send>(
        &self,
        played: impl IntoParallelIterator<Iter: IndexedParallelIterator, Item = usize>,
        make: impl Fn(usize) -> T + Sync,
    ) -> Vec<T> {
        let draw = |played: usize| make(self.timing.forward_tick(played));
        played.into_par_iter().with_max_len(1).map(draw).collect()
    }

    /// Hands that to `take`, with its place among the ticks. A picture that stays is made once.
    pub fn stream<T: Send>(
        &self,
        played: &[usize],
        make: impl Fn(usize) -> T + Sync,
        mut take: impl FnMut(usize, &T) -> Result<()>,
    ) -> Result<()> {
        let stays = self.stays(played);
        let mut done = 0;
        for batch in stays.chunks(self.batch_size(size_of::<Pixel>())) {
            let frames = self.draw_batch(batch.par_iter().map(|stay| stay[0]), &make);
            for (stay, frame) in batch.iter().zip(frames) {
                for _ in *stay {
                    take(done, &frame)?;
                    done += 1;
                }
            }
        }
        Ok(())
    }
}
