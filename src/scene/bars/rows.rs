//! How high each row of a graph is.
//!
//! A row that can have labels is *tall*. Rows beyond those that fit are *thin*, which gives the graph its
//! ragged top. In a close-up the callers beneath the box are thin too, unless they are steps: those
//! stay as the trail that led here.

use std::ops::Range;

use crate::playback::View;
use crate::scene::Rect;

/// The geometry of a panel's rows, which is fixed for the whole clip.
#[derive(Clone, Copy, Debug)]
pub struct Rows {
    pub area: Rect,
    pub tall: i32,
    /// Zero in a terminal, whose text stands on whole cells.
    pub thin: i32,
    /// The pixels that rows may take, and those of them in which rows are tall.
    pub room: i32,
    pub tall_room: i32,
    /// One bit for each row that has a step's box.
    pub steps: u64,
    /// The rows that are sunk in every view, so that the last step fits.
    pub least_sunk: f64,
    pub inverted: bool,
    /// The pixels between two rows.
    pub gap: i32,
    /// The pixels between two neighbours in a row.
    pub seam: i32,
}

impl Rows {
    /// How many rows shrink in a view: no more than its callees need. The rows of steps among them keep their height.
    pub fn sunk_in(&self, view: View) -> f64 {
        let gain = 1.0 - f64::from(self.thin) / f64::from(self.tall + 1);
        let steps = f64::from(self.steps.count_ones());
        let needed = (view.reach - self.count() as f64).max(0.0) / gain;
        view.sunk.min(needed + needed.min(steps))
    }

    /// Each row that fits, in pixels from the base line. The first `sunk` are thin.
    pub fn at(&self, sunk: f64) -> Vec<Range<i32>> {
        let sunk = sunk.max(self.least_sunk);
        let sunk = if self.thin == 0 { sunk.round() } else { sunk };
        let (tall, thin, tall_room) = (
            f64::from(self.tall),
            f64::from(self.thin),
            f64::from(self.tall_room),
        );
        let squeezed =
            |y: f64| (y.min(tall_room) + (y - tall_room).max(0.0) * thin / tall).round() as i32;
        let mut rows = Vec::new();
        let mut bottom = 0.0;
        for row in 0_u32.. {
            let is_step = self
                .steps
                .checked_shr(row)
                .is_some_and(|bits| bits & 1 == 1);
            let shrunk = if is_step {
                0.0
            } else {
                (sunk - f64::from(row)).clamp(0.0, 1.0)
            };
            let top = bottom + tall + (thin - tall) * shrunk;
            let has_ended = self.tall_room == self.room && top.round() > tall_room;
            if row > 0 && (has_ended || squeezed(top) > self.room) {
                break;
            }
            rows.push(squeezed(bottom)..squeezed(top));
            bottom = top;
        }
        rows
    }

    /// Raises `least_sunk` until the highest step has a tall row, or no other row can give way.
    pub fn fitting_steps(mut self) -> Self {
        let Some(highest) = self.steps.checked_ilog2() else {
            return self;
        };
        let fits = |rows: &Self| {
            rows.at(0.0)
                .get(highest as usize)
                .is_some_and(|row| row.end - row.start >= rows.tall - 1)
        };
        while !fits(&self) && self.least_sunk < f64::from(highest) {
            self.least_sunk += 1.0;
        }
        self
    }

    /// How many tall rows fit.
    pub fn count(&self) -> usize {
        (self.tall_room / self.tall).max(1) as usize
    }
}
