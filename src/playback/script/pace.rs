//! How long each move of a clip takes: it hurries where nothing happens, and slows down into each pause.

use super::{Pause, Script};
use crate::captions::Caption;
use crate::playback::camera::{Camera, Framing, View};
use crate::playback::timing::Moment;

/// Seconds to pass through all windows, not counting pauses.
const TRAVEL: f64 = 4.0;
/// Seconds to morph into a caption's stop, to morph out of it, and to zoom in or out.
const ARRIVE: f64 = 0.5;
const LEAVE: f64 = 0.4;
const ZOOM: f64 = 0.6;
/// Seconds to reach a stop in a comparison, where the graph is the same and only the caption changes.
const TURN: f64 = 0.2;
/// No window takes longer than this, however few there are.
const SLOWEST_STEP: f64 = 0.8;
/// The last step before a stop, and the one before that, take this many times the usual length.
const SLOWING: [f64; 2] = [3.5, 2.0];
/// In seconds: a step's box lights, and then glides to the full width. So does the way back to the whole.
const LIGHT: f64 = 0.45;
const GLIDE: f64 = 0.9;
/// An automatic clip with a tour is hurried to this many seconds, its last hold included.
const LONGEST_TOUR: f64 = 14.8;
/// In a series: the seconds on a narrow graph before the camera moves in.
const BEFORE_MOVING_IN: f64 = 0.7;

impl Script {
    /// About how long the clip takes, without its last hold, if the script sets the pace.
    pub fn seconds(&self, windows: usize) -> Option<f64> {
        let zooming = |pause: &Pause| {
            if pause.framing == Framing::Whole {
                0.0
            } else {
                2.0 * ZOOM
            }
        };
        if let Some(morph) = self.morph {
            let pauses = self
                .pauses
                .iter()
                .map(|pause| TURN + pause.length + zooming(pause));
            let moving_in = if self.follows_width {
                BEFORE_MOVING_IN
            } else {
                0.0
            };
            let morphs = (morph + moving_in) * (windows - 1) as f64;
            return Some(morphs + pauses.chain(self.rests).sum::<f64>());
        }
        let step = step_seconds(windows);
        let slowing: f64 = SLOWING
            .iter()
            .map(|factor| (factor * step).min(SLOWEST_STEP) - step)
            .sum();
        let added_by = |(caption, pause): (&Caption, &Pause)| {
            if caption.is_step() {
                return LIGHT + GLIDE + pause.length;
            }
            let around = if pause.length > 0.0 {
                slowing + LEAVE - step
            } else {
                0.0
            };
            ARRIVE + pause.length + zooming(pause) + around
        };
        let pauses: f64 = self.captions.iter().zip(&self.pauses).map(added_by).sum();
        let seconds = step * (windows - 1) as f64 + pauses + self.rests[0];
        let is_hurried = self.has_steps()
            && self
                .captions
                .iter()
                .all(|caption| !caption.is_users && caption.pause.is_none());
        let longest = if is_hurried {
            LONGEST_TOUR - self.last_hold.unwrap_or(0.0)
        } else {
            f64::MAX
        };
        self.sets_the_pace().then_some(seconds.min(longest))
    }

    /// When the clip reaches each of the camera's windows, which include the stops, and when it leaves it.
    pub fn moments(&self, camera: Camera<'_>) -> Vec<Moment> {
        let windows = camera.windows;
        let stop_at = |index: usize| windows.get(index)?.stop;
        let step = step_seconds(windows.len() - self.pauses.len());
        // Where the last step has left the camera.
        let mut view = View::WHOLE;
        let mut moments = Vec::new();
        let mut seconds = 0.0;
        let mut go = |length: f64, index: usize, view: View| {
            seconds += length;
            moments.push(Moment {
                seconds,
                position: index as f64,
                view,
            });
        };
        let fitted = |view: View, index: usize| match self.follows_width {
            true => view.fitted_to(windows[index].width),
            false => view,
        };
        // The view of all of the graph, to which a close-up returns.
        let mut whole = fitted(View::WHOLE, 0);
        if whole != View::WHOLE {
            go(GLIDE, 0, whole);
        }
        let [first_rest, last_rest] = self.rests;
        if first_rest > 0.0 {
            go(first_rest, 0, whole);
        }
        for index in 1..windows.len() {
            let Some(stop) = stop_at(index) else {
                let is_before_pause = |&(ahead, _): &(usize, f64)| {
                    stop_at(index + ahead).is_some_and(|stop| self.pauses[stop].length > 0.0)
                };
                let (_, slowing) = (1..).zip(SLOWING).find(is_before_pause).unwrap_or((0, 1.0));
                let length = match stop_at(index - 1) {
                    Some(_) => LEAVE,
                    None => (slowing * step).min(SLOWEST_STEP),
                };
                let next = fitted(whole, index);
                // A graph is seen to shrink before the camera follows, but must not grow out of view.
                if next.width > whole.width {
                    whole = next;
                }
                go(self.morph.unwrap_or(length), index, whole);
                if next != whole {
                    go(BEFORE_MOVING_IN, index, whole);
                    go(GLIDE, index, next);
                    whole = next;
                }
                continue;
            };
            let Pause { length, framing } = self.pauses[stop];
            let caption = &self.captions[stop];
            let close_up = camera.close_up(index, caption.boxes(), framing);
            if caption.is_step() {
                go(LIGHT, index, view);
                if let Some(turn) = camera.turning_point(index, view, close_up) {
                    go(ZOOM, index, turn);
                }
                view = close_up;
                go(GLIDE, index, view);
                go(length, index, view);
                continue;
            }
            let arrival = match std::mem::replace(&mut view, View::WHOLE) {
                View::WHOLE if self.morph.is_some() => TURN,
                View::WHOLE => ARRIVE,
                _ => GLIDE,
            };
            go(arrival, index, whole);
            if framing != Framing::Whole {
                go(ZOOM, index, close_up);
                go(length, index, close_up);
                go(ZOOM, index, whole);
            } else if length > 0.0 {
                go(length, index, whole);
            }
        }
        if last_rest > 0.0 {
            go(last_rest, windows.len() - 1, whole);
        }
        moments
    }
}

/// From one window to the next, away from any pause.
fn step_seconds(windows: usize) -> f64 {
    (TRAVEL / windows.max(1) as f64).min(SLOWEST_STEP)
}
