//! One frame of a clip with the places of its boxes, for an editor in which they can be clicked.

use std::time::Duration;

use super::{Frame, Reel};
use crate::error::Result;
use crate::options::At;
use crate::output::{Render, sites};
use crate::raster::straight_pixels;
use crate::recording::pattern::exactly;
use crate::scene::Rect;
use crate::settings::{Destination, Format, Settings};

/// What [`Reel::freeze_frame`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FreezeFrame {
    /// The picture.
    pub frame: Frame,
    /// Where a [`Beat`](crate::Beat) about this picture belongs.
    pub at: At,
    /// The boxes that are drawn, without the root and those too narrow to tell apart.
    pub boxes: Vec<FunctionBox>,
}

/// A box of a [`FreezeFrame`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FunctionBox {
    /// As it is labelled.
    pub function: String,
    /// Matches that name and no other, in any option that takes a pattern.
    pub pattern: String,
    /// Left, top, width and height, in the frame's pixels.
    pub area: [i32; 4],
}

impl Reel<'_> {
    /// The frame that an output in `format` shows after `part` of one loop, from 0 to 1. It is at
    /// full quality: [`Options::max_size`](crate::Options::max_size) does not apply.
    ///
    /// # Errors
    /// As for [`frames`](Self::frames), and if the target does not take the format.
    pub fn freeze_frame(&self, format: Format, part: f64) -> Result<FreezeFrame> {
        // A page is drawn by its own script, and has no frames.
        let destination = match Destination::of_format(format) {
            Destination::Page => Destination::Still,
            other => other,
        };
        let limits = sites::limits(self.options.target, destination)?;
        let animation = self.animate(&Settings::resolve(
            &self.options,
            self.facts,
            destination,
            limits,
        ))?;
        let (timing, storyboard) = (&animation.timing, &animation.storyboard);
        let played =
            ((part * timing.duration() * timing.fps) as usize).min(timing.played_ticks() - 1);
        let tick = timing.forward_tick(played);
        let scene = timing.shot(tick).scene;

        let function_box = |(
            node,
            Rect {
                x,
                y,
                width,
                height,
            },
        )| {
            let label = &self.profile.function(node).label;
            FunctionBox {
                function: label.to_string(),
                pattern: exactly(label),
                area: [x, y, width, height],
            }
        };
        let boxes = storyboard.boxes(scene).into_iter();
        let boxes = boxes.filter(|&(node, _)| self.profile.nodes[node as usize].depth > 0);
        let is_before =
            self.selection.versions.is_some() && storyboard.moments()[scene].position < 0.5;
        Ok(FreezeFrame {
            at: match storyboard
                .time_of(scene)
                .filter(|_| self.selection.versions.is_none())
            {
                Some(seconds) => At::Time(Duration::from_millis((seconds * 1e3) as u64)),
                None if is_before && timing.ticks > 1 => At::Before,
                None => At::End,
            },
            boxes: boxes.map(function_box).collect(),
            frame: Frame {
                width: animation.width,
                height: animation.height,
                rgba: animation.with_frame(tick, straight_pixels).into_flattened(),
                duration: Duration::from_secs_f64(
                    timing.start_of(played + 1) - timing.start_of(played),
                ),
            },
        })
    }
}
