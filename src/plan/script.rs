//! The story of a clip whose timing is left to us: it hurries where nothing happens, slows into
//! each caption, and holds that for as long as it takes to read.

use crate::analysis::windows::{Stop, Window};
use crate::scene::{Caption, Framing, View};

use super::pace::Leg;

/// In seconds: through all windows, into a stop, out of it, and to move the camera.
const TRAVEL: f64 = 6.5;
const ARRIVE: f64 = 0.6;
const LEAVE: f64 = 0.4;
const ZOOM: f64 = 0.6;
/// Into a stop that has the same graph as the window before it.
const TURN: f64 = 0.2;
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

/// In seconds, for a comparison's totals: from the old to the new, and the least rest on each.
pub const MORPH: f64 = 1.8;
const REST_ON_OLD: f64 = 1.5;
const REST_ON_NEW: f64 = 3.0;
/// The widest box of a function is taken to have at least this part of all its boxes.
const WIDEST_BOX: f64 = 0.3;

#[derive(Clone, Debug)]
struct Beat {
    reading: f64,
    framing: Framing,
}

#[derive(Clone, Debug)]
pub struct Script {
    /// One for each caption, like the stops.
    beats: Vec<Beat>,
    pub stops: Vec<Stop>,
    /// The time to read the summary, if it ends in one.
    pub last_hold: Option<f64>,
    /// The seconds from a comparison's old total to its new one.
    morph: Option<f64>,
    /// The seconds on the first window and on the last.
    rests: [f64; 2],
}

fn framing(caption: &Caption) -> Framing {
    let claim = caption.claim.as_ref();
    let Some(share) = claim.map(|claim| claim.share).filter(|&share| share > 0.0) else {
        return Framing::Whole;
    };
    match caption.zoom {
        _ if caption.functions().is_empty() => Framing::Whole,
        Some(true) => Framing::Filling,
        // A whole number magnifies it.
        None if share < SMALL_BOX && !caption.is_summary() => {
            Framing::Around(1.0 / (MAGNIFIED_BOX / share).round().min(MOST_MAGNIFICATION))
        }
        Some(false) | None => Framing::Whole,
    }
}

impl Script {
    /// `captions` are in the order of time. Only a morph `can_zoom`.
    pub fn new(captions: &[Caption], can_zoom: bool) -> Self {
        let mut script = Self {
            beats: Vec::new(),
            stops: Vec::new(),
            last_hold: None,
            morph: None,
            rests: [0.0; 2],
        };
        for caption in captions {
            let characters = caption.whole_text().chars().count() as f64;
            let framing = if can_zoom {
                framing(caption)
            } else {
                Framing::Whole
            };
            script.beats.push(Beat {
                reading: caption
                    .pause
                    .unwrap_or(GLANCE + characters / CHARACTERS_A_SECOND),
                framing,
            });
            let claim = caption.claim.as_ref();
            script.stops.push(Stop {
                at: caption.moment(),
                seconds: claim.map(|claim| claim.seconds.clone()),
                view_width: match framing {
                    Framing::Whole => 1.0,
                    Framing::Around(width) => width,
                    Framing::Filling => WIDEST_BOX * claim.map_or(1.0, |claim| claim.share),
                },
            });
        }
        // The last frame is held at no cost, and for as long as `--hold` says.
        if let Some(last) = script.beats.last_mut()
            && last.framing == Framing::Whole
            && captions.last().is_some_and(Caption::is_summary)
        {
            script.last_hold = Some(std::mem::take(&mut last.reading));
        }
        script
    }

    /// For the two totals of a comparison. A look that `flickers` must not freeze at the end.
    pub fn between_totals(mut self, morph: f64, flickers: bool) -> Self {
        let stops_on_old = self.stops.iter().any(|stop| stop.at.is_finite());
        let on_new = self.last_hold.unwrap_or(REST_ON_NEW);
        self.morph = Some(morph);
        self.rests = [
            if stops_on_old { 0.0 } else { REST_ON_OLD },
            if flickers { on_new } else { 0.0 },
        ];
        self.last_hold = Some(if flickers { 0.0 } else { on_new });
        self
    }

    pub fn framing(&self, stop: usize) -> Framing {
        self.beats[stop].framing
    }

    fn step(windows: usize) -> f64 {
        (TRAVEL / windows.max(1) as f64).min(SLOWEST_STEP)
    }

    /// About how long it all takes, without the last hold.
    pub fn seconds(&self, windows: usize) -> f64 {
        let zooming = |beat: &Beat| {
            if beat.framing == Framing::Whole {
                0.0
            } else {
                2.0 * ZOOM
            }
        };
        if let Some(morph) = self.morph {
            let beats = self
                .beats
                .iter()
                .map(|beat| TURN + beat.reading + zooming(beat));
            return morph + beats.chain(self.rests).sum::<f64>();
        }
        let step = Self::step(windows);
        let slowing: f64 = SLOWING
            .iter()
            .map(|factor| (factor * step).min(SLOWEST_STEP) - step)
            .sum();
        let beat = |beat: &Beat| {
            let around = if beat.reading > 0.0 {
                slowing + LEAVE - step
            } else {
                0.0
            };
            ARRIVE + beat.reading + zooming(beat) + around
        };
        step * (windows - 1) as f64 + self.beats.iter().map(beat).sum::<f64>()
    }

    /// The way through `windows`, which include the stops. `view_of` frames the one at an index.
    pub fn legs(&self, windows: &[Window], view_of: impl Fn(usize) -> View) -> Vec<Leg> {
        let beat_at = |index: usize| Some(&self.beats[windows.get(index)?.stop?]);
        let step = Self::step(windows.len() - self.stops.len());
        let rest = |seconds: f64, index: usize| {
            let (position, view) = (index as f64, View::WHOLE);
            (seconds > 0.0).then_some(Leg {
                seconds,
                position,
                view,
            })
        };
        let [first_rest, last_rest] = self.rests;
        let mut legs = Vec::from_iter(rest(first_rest, 0));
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
                let seconds = if beat_at(index - 1).is_some() {
                    LEAVE
                } else {
                    seconds
                };
                go(self.morph.unwrap_or(seconds), View::WHOLE);
                continue;
            };
            go(
                if self.morph.is_some() { TURN } else { ARRIVE },
                View::WHOLE,
            );
            if beat.framing != Framing::Whole {
                go(ZOOM, view_of(index));
                go(beat.reading, view_of(index));
                go(ZOOM, View::WHOLE);
            } else if beat.reading > 0.0 {
                go(beat.reading, View::WHOLE);
            }
        }
        legs.extend(rest(last_rest, windows.len() - 1));
        legs
    }
}
