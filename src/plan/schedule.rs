//! From a tick to a position between windows, and from the forward ticks to the order of play.

use crate::options::{Loop, Transition};

#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub windows: usize,
    /// Ticks from the first window to the last, both included.
    pub ticks: usize,
    pub fps: f64,
    /// Seconds added to the last frame. Zero for a palindrome.
    pub hold: f64,
    pub looping: Loop,
    pub transition: Transition,
}

/// What a tick shows: one scene, or a mix of it and the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shot {
    pub scene: usize,
    /// How much of the next scene, from 0 to 1.
    pub mix: f64,
}

impl Timing {
    /// In windows: 2.5 is halfway from the third to the fourth.
    fn position(&self, tick: usize) -> f64 {
        (tick * (self.windows - 1)) as f64 / (self.ticks - 1).max(1) as f64
    }

    /// Each scene's position, and the second at which it first shows. A morph has one scene a tick, the others one a window.
    pub fn scenes(&self) -> Vec<(f64, f64)> {
        let window_seconds = (self.ticks - 1) as f64 / (self.windows - 1).max(1) as f64 / self.fps;
        match self.transition {
            Transition::Morph => (0..self.ticks)
                .map(|tick| (self.position(tick), tick as f64 / self.fps))
                .collect(),
            _ => (0..self.windows)
                .map(|window| (window as f64, window as f64 * window_seconds))
                .collect(),
        }
    }

    pub fn shot(&self, tick: usize) -> Shot {
        let position = self.position(tick);
        match self.transition {
            Transition::Morph => Shot {
                scene: tick,
                mix: 0.0,
            },
            Transition::Fade => Shot {
                scene: position as usize,
                mix: position.fract(),
            },
            Transition::Cut => Shot {
                scene: position as usize,
                mix: 0.0,
            },
        }
    }

    /// Ticks in one whole loop. A palindrome doubles neither turn.
    pub fn played_ticks(&self) -> usize {
        if self.looping == Loop::Palindrome {
            (2 * self.ticks - 2).max(1)
        } else {
            self.ticks
        }
    }

    /// The forward tick that the n-th played tick shows.
    pub fn forward_tick(&self, played: usize) -> usize {
        if played < self.ticks {
            played
        } else {
            2 * self.ticks - 2 - played
        }
    }

    /// When the n-th played tick starts. Encoders round this, not each delay, so that no error adds up.
    pub fn start_of(&self, played: usize) -> f64 {
        played as f64 / self.fps
            + if played >= self.played_ticks() {
                self.hold
            } else {
                0.0
            }
    }

    pub fn duration(&self) -> f64 {
        self.start_of(self.played_ticks())
    }
}
