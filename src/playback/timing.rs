//! The map from ticks to the recording's time, and the order in which ticks are played.
//!
//! A tick is one frame of the clip's forward pass. A palindrome plays most ticks twice, so a
//! "played" tick counts frames in the order of play.

use super::View;
use crate::settings::{Loop, Transition};

/// Where the clip is at one instant. A scene is drawn from this alone.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    /// From the start of the clip.
    pub seconds: f64,
    /// In windows: 2.5 is halfway from the third to the fourth.
    pub position: f64,
    pub view: View,
}

impl Moment {
    /// Whether its boxes are where those of `other` are, as in a pause.
    pub fn has_layout_of(&self, other: &Self) -> bool {
        (self.position, self.view) == (other.position, other.view)
    }
}

/// A position and a view that the clip reaches at one tick. It moves evenly from each keyframe to
/// the next, so two keyframes at one position are a pause.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Keyframe {
    pub tick: usize,
    pub position: f64,
    pub view: View,
}

impl Keyframe {
    /// A keyframe that shows one window at `tick`, without zoom.
    pub fn on_window(tick: usize, window: usize) -> Self {
        Self {
            tick,
            position: window as f64,
            view: View::WHOLE,
        }
    }

    /// Keyframes that pass through all windows at a constant speed.
    pub fn steady(windows: usize, ticks: usize) -> Vec<Self> {
        let mut keyframes = vec![Self::on_window(0, 0)];
        if ticks > 1 {
            keyframes.push(Self::on_window(ticks - 1, windows - 1));
        }
        keyframes
    }

    /// From the first window through `moments`, whose seconds are stretched to fill the ticks. Of
    /// several moments that fall on one tick, the last is kept.
    pub fn through(moments: &[Moment], ticks: usize) -> Vec<Self> {
        let mut keyframes = vec![Self::on_window(0, 0)];
        let length = moments.last().map_or(0.0, |last| last.seconds);
        for &Moment {
            seconds,
            position,
            view,
        } in moments
        {
            let tick = (seconds / length * (ticks - 1) as f64).round() as usize;
            if tick > 0 {
                keyframes.pop_if(|last| last.tick == tick);
                keyframes.push(Self {
                    tick,
                    position,
                    view,
                });
            }
        }
        keyframes
    }
}

#[derive(Clone, Debug)]
pub struct Timing {
    pub windows: usize,
    /// Ticks from the first window to the last, both included.
    pub ticks: usize,
    /// Never empty. Their ticks rise, and their positions never fall.
    pub keyframes: Vec<Keyframe>,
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
    fn at(&self, tick: usize) -> Keyframe {
        let next = self.keyframes.partition_point(|key| key.tick <= tick);
        let from = self.keyframes[next - 1];
        let Some(to) = self.keyframes.get(next) else {
            return from;
        };
        let elapsed = (tick - from.tick) as f64;
        let length = (to.tick - from.tick) as f64;
        Keyframe {
            tick,
            position: from.position + elapsed * (to.position - from.position) / length,
            view: from.view.towards(to.view, eased(elapsed / length)),
        }
    }

    /// The tick, with its fraction, at which a position is first reached.
    pub fn tick_of(&self, position: f64) -> f64 {
        let next = self
            .keyframes
            .partition_point(|key| key.position < position);
        let from = self.keyframes[next.saturating_sub(1)];
        match self.keyframes.get(next) {
            Some(to) if next > 0 => {
                let ticks = (to.tick - from.tick) as f64;
                let ticks_a_window = ticks / (to.position - from.position);
                from.tick as f64 + (position - from.position) * ticks_a_window
            }
            _ => from.tick as f64,
        }
    }

    /// The moment of each scene. A morph has a scene for each tick; a fade or cut, for each window.
    pub fn moments(&self) -> Vec<Moment> {
        let of_tick = |tick: usize| {
            let Keyframe { position, view, .. } = self.at(tick);
            Moment {
                position,
                seconds: tick as f64 / self.fps,
                view,
            }
        };
        let of_window = |window: usize| Moment {
            position: window as f64,
            seconds: self.tick_of(window as f64) / self.fps,
            view: self
                .keyframes
                .iter()
                .rfind(|key| key.position == window as f64)
                .map_or(View::WHOLE, |key| key.view),
        };
        match self.transition {
            Transition::Morph => (0..self.ticks).map(of_tick).collect(),
            Transition::Fade | Transition::Cut => (0..self.windows).map(of_window).collect(),
        }
    }

    pub fn shot(&self, tick: usize) -> Shot {
        let position = self.at(tick).position;
        let (scene, mix) = match self.transition {
            Transition::Morph => (tick, 0.0),
            Transition::Fade => (position as usize, position.fract()),
            Transition::Cut => (position as usize, 0.0),
        };
        Shot { scene, mix }
    }

    /// Ticks in one whole loop. A palindrome plays its first and last ticks only once.
    pub fn played_ticks(&self) -> usize {
        match self.looping {
            Loop::Palindrome => (2 * self.ticks - 2).max(1),
            Loop::Forward | Loop::Once => self.ticks,
        }
    }

    /// The played ticks, with the last one repeated for as long as it is held.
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

/// The smoothstep curve, which starts and ends gently.
fn eased(part: f64) -> f64 {
    part * part * (3.0 - 2.0 * part)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timing(keyframes: Vec<Keyframe>) -> Timing {
        Timing {
            windows: 4,
            ticks: 11,
            keyframes,
            fps: 10.0,
            hold: 0.0,
            looping: Loop::Forward,
            transition: Transition::Morph,
        }
    }

    #[test]
    fn a_steady_clip_meets_each_window_on_a_tick() {
        let steady = timing(Keyframe::steady(4, 10));
        assert_eq!(
            [0, 3, 6, 9].map(|tick| steady.at(tick).position),
            [0.0, 1.0, 2.0, 3.0]
        );
        assert_eq!(
            [0.0, 1.0, 2.5, 3.0].map(|at| steady.tick_of(at)),
            [0.0, 3.0, 7.5, 9.0]
        );
        assert_eq!(timing(Keyframe::steady(1, 1)).at(0).position, 0.0);
    }

    #[test]
    fn a_pause_holds_the_time_while_the_view_moves_in() {
        let close = View {
            left: 0.5,
            width: 0.25,
            ..View::WHOLE
        };
        let moments = [
            (2.0, 2.0, View::WHOLE),
            (4.0, 2.0, close),
            (5.0, 3.0, close),
        ];
        let moments = moments.map(|(seconds, position, view)| Moment {
            seconds,
            position,
            view,
        });
        let paused = timing(Keyframe::through(&moments, 11));
        assert!((4..=8).all(|tick| paused.at(tick).position == 2.0));
        assert_eq!((paused.tick_of(2.0), paused.tick_of(2.5)), (4.0, 9.0));
        assert_eq!(paused.at(6).view.width, 0.625);
    }
}
