//! What each tick shows, and the order in which ticks are played.

use super::pace::Pace;
use crate::options::{Loop, Transition};
use crate::scene::{Moment, View};

#[derive(Clone, Debug)]
pub struct Timing {
    pub windows: usize,
    /// Ticks from the first window to the last, both included.
    pub ticks: usize,
    pub pace: Pace,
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
    /// What each scene shows. A morph has one scene a tick, the others one a window.
    pub fn moments(&self) -> Vec<Moment> {
        let of_tick = |tick: usize| {
            let cue = self.pace.at(tick);
            Moment {
                position: cue.position,
                seconds: tick as f64 / self.fps,
                view: cue.view,
            }
        };
        let of_window = |window: usize| Moment {
            position: window as f64,
            seconds: self.pace.tick_of(window as f64) / self.fps,
            view: View::WHOLE,
        };
        match self.transition {
            Transition::Morph => (0..self.ticks).map(of_tick).collect(),
            Transition::Fade | Transition::Cut => (0..self.windows).map(of_window).collect(),
        }
    }

    pub fn shot(&self, tick: usize) -> Shot {
        let position = self.pace.at(tick).position;
        let (scene, mix) = match self.transition {
            Transition::Morph => (tick, 0.0),
            Transition::Fade => (position as usize, position.fract()),
            Transition::Cut => (position as usize, 0.0),
        };
        Shot { scene, mix }
    }

    /// Ticks in one whole loop. A palindrome doubles neither turn.
    pub fn played_ticks(&self) -> usize {
        match self.looping {
            Loop::Palindrome => (2 * self.ticks - 2).max(1),
            Loop::Forward | Loop::Once => self.ticks,
        }
    }

    /// The hold, for formats that can only repeat the last frame.
    /// The played tick in each frame of a video, where the last is repeated for the hold.
    pub fn with_hold(&self) -> Vec<usize> {
        let count = self.played_ticks();
        let frames = 0..count + self.held_ticks();
        frames.map(|frame| frame.min(count - 1)).collect()
    }

    fn held_ticks(&self) -> usize {
        (self.hold * self.fps).round() as usize
    }

    /// The forward tick that the n-th played tick shows.
    pub fn forward_tick(&self, played: usize) -> usize {
        if played < self.ticks {
            return played;
        }
        2 * self.ticks - 2 - played
    }

    /// When the n-th played tick starts. Encoders round this, not each delay, so no error adds up.
    pub fn start_of(&self, played: usize) -> f64 {
        let start = played as f64 / self.fps;
        if played < self.played_ticks() {
            return start;
        }
        start + self.hold
    }

    pub fn duration(&self) -> f64 {
        self.start_of(self.played_ticks())
    }
}
