//! The story of a clip whose timing is left to us: it hurries where nothing happens, slows into
//! each caption, and holds that for as long as it takes to read.

use crate::analysis::windows::{Stop, Window};
use crate::scene::{Caption, View};

use super::pace::Leg;

/// In seconds: through all windows, into a stop, out of it, and to move the camera.
const TRAVEL: f64 = 6.5;
const ARRIVE: f64 = 0.6;
const LEAVE: f64 = 0.4;
const ZOOM: f64 = 0.6;
/// No window takes longer than this, however few there are.
const SLOWEST_STEP: f64 = 0.8;
/// The steps just before a stop take this many times as long as others, from the last.
const SLOWING: [f64; 2] = [3.5, 2.0];
/// To find a caption and its box, and then for each character.
const GLANCE: f64 = 1.0;
const CHARACTERS_A_SECOND: f64 = 24.0;
/// The camera moves in on a box that is narrower than this, until it is this wide.
const SMALL_BOX: f64 = 0.12;
const MAGNIFIED_BOX: f64 = 0.3;
const MOST_MAGNIFICATION: f64 = 10.0;

#[derive(Clone, Debug)]
struct Beat {
    reading: f64,
    is_close_up: bool,
}

#[derive(Clone, Debug)]
pub struct Script {
    /// One for each caption, like the stops.
    beats: Vec<Beat>,
    pub stops: Vec<Stop>,
    /// The time to read the summary, if it ends in one.
    pub last_hold: Option<f64>,
}

/// The part of the graph to show for a caption, which a whole number magnifies.
fn view_width(caption: &Caption) -> f64 {
    match &caption.claim {
        Some(claim)
            if claim.function.is_some()
                && (f64::MIN_POSITIVE..SMALL_BOX).contains(&claim.share) =>
        {
            1.0 / (MAGNIFIED_BOX / claim.share)
                .round()
                .min(MOST_MAGNIFICATION)
        }
        _ => 1.0,
    }
}

impl Script {
    /// `captions` are in the order of time. Only a morph `can_zoom`.
    pub fn new(captions: &[Caption], can_zoom: bool) -> Self {
        let mut script = Self {
            beats: Vec::new(),
            stops: Vec::new(),
            last_hold: None,
        };
        for caption in captions {
            let characters = caption.whole_text().chars().count() as f64;
            let mut reading = GLANCE + characters / CHARACTERS_A_SECOND;
            let view_width = if can_zoom && !caption.is_summary() {
                view_width(caption)
            } else {
                1.0
            };
            if caption.is_summary() {
                script.last_hold = Some(std::mem::take(&mut reading));
            }
            script.beats.push(Beat {
                reading,
                is_close_up: view_width < 1.0,
            });
            script.stops.push(Stop {
                at: caption.moment(),
                seconds: caption.claim.as_ref().map(|claim| claim.seconds.clone()),
                view_width,
            });
        }
        script
    }

    fn step(windows: usize) -> f64 {
        (TRAVEL / windows.max(1) as f64).min(SLOWEST_STEP)
    }

    /// About how long it all takes, without the last hold.
    pub fn seconds(&self, windows: usize) -> f64 {
        let step = Self::step(windows);
        let slowing: f64 = SLOWING
            .iter()
            .map(|factor| (factor * step).min(SLOWEST_STEP) - step)
            .sum();
        let beat = |beat: &Beat| {
            let zooming = if beat.is_close_up { 2.0 * ZOOM } else { 0.0 };
            let around = if beat.reading > 0.0 {
                slowing + LEAVE - step
            } else {
                0.0
            };
            ARRIVE + beat.reading + zooming + around
        };
        step * (windows - 1) as f64 + self.beats.iter().map(beat).sum::<f64>()
    }

    /// The way through `windows`, which include the stops. `view_of` frames the one at an index.
    pub fn legs(&self, windows: &[Window], view_of: impl Fn(usize) -> View) -> Vec<Leg> {
        let beat_at = |index: usize| Some(&self.beats[windows.get(index)?.stop?]);
        let step = Self::step(windows.len() - self.stops.len());
        let mut legs = Vec::new();
        for index in 1..windows.len() {
            let mut go = |seconds: f64, view: View| {
                legs.push(Leg {
                    seconds,
                    position: index as f64,
                    view,
                })
            };
            let Some(beat) = beat_at(index) else {
                let is_before_beat = |&(ahead, _): &(usize, f64)| {
                    beat_at(index + ahead).is_some_and(|beat| beat.reading > 0.0)
                };
                let (_, slowing) = (1..).zip(SLOWING).find(is_before_beat).unwrap_or((0, 1.0));
                let seconds = (slowing * step).min(SLOWEST_STEP);
                go(
                    if beat_at(index - 1).is_some() {
                        LEAVE
                    } else {
                        seconds
                    },
                    View::WHOLE,
                );
                continue;
            };
            go(ARRIVE, View::WHOLE);
            if beat.is_close_up {
                go(ZOOM, view_of(index));
                go(beat.reading, view_of(index));
                go(ZOOM, View::WHOLE);
            } else if beat.reading > 0.0 {
                go(beat.reading, View::WHOLE);
            }
        }
        legs
    }
}
