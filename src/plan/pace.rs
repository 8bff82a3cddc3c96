//! The map from ticks to the recording's time, and to the part of the graph that is in view.

use crate::scene::View;

/// Where the clip is at one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cue {
    pub tick: usize,
    /// In windows: 2.5 is halfway from the third to the fourth.
    pub position: f64,
    pub view: View,
}

/// A part of the way: where it leads, and how long it should take.
#[derive(Clone, Copy, Debug)]
pub struct Leg {
    pub seconds: f64,
    pub position: f64,
    pub view: View,
}

/// Moves evenly from each cue to the next. Two cues at one position are a pause.
#[derive(Clone, Debug)]
pub struct Pace {
    /// Never empty. Ticks rise, and positions never fall.
    cues: Vec<Cue>,
}

impl Pace {
    /// Through all windows at one speed.
    pub fn steady(windows: usize, ticks: usize) -> Self {
        let cue = |tick: usize, window: usize| Cue {
            tick,
            position: window as f64,
            view: View::WHOLE,
        };
        let mut cues = vec![cue(0, 0)];
        if ticks > 1 {
            cues.push(cue(ticks - 1, windows - 1));
        }
        Self { cues }
    }

    /// One tick, at this window.
    pub fn fixed_at(window: usize) -> Self {
        let cue = Cue {
            tick: 0,
            position: window as f64,
            view: View::WHOLE,
        };
        Self { cues: vec![cue] }
    }

    /// From the first window along `legs`, which share the ticks by their seconds. A leg whose share
    /// is under a tick is skipped.
    pub fn along(legs: &[Leg], ticks: usize) -> Self {
        let mut cues = Self::fixed_at(0).cues;
        let whole: f64 = legs.iter().map(|leg| leg.seconds).sum();
        let mut elapsed = 0.0;
        for &Leg {
            seconds,
            position,
            view,
        } in legs
        {
            elapsed += seconds;
            let tick = (elapsed / whole * (ticks - 1) as f64).round() as usize;
            if tick > 0 {
                cues.pop_if(|last| last.tick == tick);
                cues.push(Cue {
                    tick,
                    position,
                    view,
                });
            }
        }
        Self { cues }
    }

    pub fn at(&self, tick: usize) -> Cue {
        let next = self.cues.partition_point(|cue| cue.tick <= tick);
        let from = self.cues[next - 1];
        let Some(to) = self.cues.get(next) else {
            return from;
        };
        let elapsed = (tick - from.tick) as f64;
        let length = (to.tick - from.tick) as f64;
        Cue {
            tick,
            position: from.position + elapsed * (to.position - from.position) / length,
            view: from.view.towards(to.view, eased(elapsed / length)),
        }
    }

    /// The tick, with its fraction, at which a position is first reached.
    pub fn tick_of(&self, position: f64) -> f64 {
        let next = self.cues.partition_point(|cue| cue.position < position);
        let from = self.cues[next.saturating_sub(1)];
        match self.cues.get(next) {
            Some(to) if next > 0 => {
                let ticks = (to.tick - from.tick) as f64;
                let ticks_a_window = ticks / (to.position - from.position);
                from.tick as f64 + (position - from.position) * ticks_a_window
            }
            _ => from.tick as f64,
        }
    }
}

/// Starts and ends gently.
fn eased(part: f64) -> f64 {
    part * part * (3.0 - 2.0 * part)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steady_pace_meets_each_window_on_a_tick() {
        let pace = Pace::steady(4, 10);
        assert_eq!(
            [0, 3, 6, 9].map(|tick| pace.at(tick).position),
            [0.0, 1.0, 2.0, 3.0]
        );
        assert_eq!(
            [0.0, 1.0, 2.5, 3.0].map(|at| pace.tick_of(at)),
            [0.0, 3.0, 7.5, 9.0]
        );
        assert_eq!(Pace::steady(1, 1).at(0).position, 0.0);
    }

    #[test]
    fn a_pause_holds_the_time_while_the_view_moves_in() {
        let close = View {
            left: 0.5,
            width: 0.25,
        };
        let cues = [
            (0, 0.0, View::WHOLE),
            (4, 2.0, View::WHOLE),
            (8, 2.0, close),
            (10, 3.0, close),
        ];
        let cues = cues.map(|(tick, position, view)| Cue {
            tick,
            position,
            view,
        });
        let pace = Pace { cues: cues.into() };
        assert!((4..=8).all(|tick| pace.at(tick).position == 2.0));
        assert_eq!((pace.tick_of(2.0), pace.tick_of(2.5)), (4.0, 9.0));
        assert_eq!(pace.at(6).view.width, 0.625);
    }
}
