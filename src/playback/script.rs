//! Which captions an output shows, and how a clip pauses for them.
//!
//! A clip whose timing is left to us hurries where nothing happens, slows down into each caption,
//! and holds that caption for as long as it takes to read.

use super::camera::{Framing, View};
use super::timing::Moment;
use crate::analysis::windows::{Stop, Window};
use crate::captions::Caption;
use crate::settings::{Destination, Mode, Settings, Transition};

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
/// A pause gives the viewer these seconds to find the caption and its box, and then time to read.
const GLANCE: f64 = 1.0;
/// The seconds on the summary, at least: at the start, and at the end.
const OPENING: f64 = 1.0;
const CLOSING: f64 = 2.5;
const SHORTEST_PAUSE: f64 = 1.5;
const CHARACTERS_A_SECOND: f64 = 24.0;
/// A box under `SMALL_BOX` of the graph's width is magnified until it has about `MAGNIFIED_BOX`.
const SMALL_BOX: f64 = 0.12;
const MAGNIFIED_BOX: f64 = 0.3;
const MOST_MAGNIFICATION: f64 = 10.0;

/// In seconds, for a comparison's totals: the least rest on the old graph, and on the new one.
const REST_ON_OLD: f64 = 2.5;
const REST_ON_NEW: f64 = 3.5;
/// A zoom's detail is chosen before the boxes are known. It assumes that a function's widest box
/// has at least this part of the function's share.
const WIDEST_BOX: f64 = 0.3;

struct Pause {
    /// In seconds, without any zoom.
    length: f64,
    framing: Framing,
}

pub struct Script {
    /// Those that this output shows, in the order of time.
    pub captions: Vec<Caption>,
    /// One for each caption, or none if the clip runs at one speed.
    pauses: Vec<Pause>,
    /// The first caption is a copy of the summary.
    opens_on_summary: bool,
    /// The time to read the summary, if the clip ends on one.
    pub last_hold: Option<f64>,
    /// The seconds from a comparison's old total to its new one.
    morph: Option<f64>,
    /// The seconds on the first window and on the last.
    rests: [f64; 2],
    /// About what the user's beats ask for, and this clip cannot do.
    pub warning: Option<String>,
}

impl Script {
    pub fn new(settings: &Settings, all: &[Caption]) -> Self {
        let morph = settings.motion.morph;
        let can_zoom = settings.motion.transition == Transition::Morph;
        let mut script = Self {
            captions: shown(settings, all),
            pauses: Vec::new(),
            opens_on_summary: false,
            last_hold: None,
            morph,
            rests: [0.0; 2],
            warning: None,
        };
        if settings.wording.why_no_pauses.is_none() || morph.is_some() {
            let least = |caption: &Caption| match (morph.is_some(), caption.is_summary()) {
                (true, true) => REST_ON_NEW,
                (true, false) => REST_ON_OLD,
                (false, true) => CLOSING,
                (false, false) => SHORTEST_PAUSE,
            };
            let pause = |caption: &Caption| Pause {
                length: caption
                    .pause
                    .unwrap_or_else(|| reading_time(caption).max(least(caption))),
                framing: if can_zoom {
                    framing(caption)
                } else {
                    Framing::Whole
                },
            };
            script.pauses = script.captions.iter().map(pause).collect();
        }
        // A pause on the last frame becomes the clip's hold, which costs no frames, and which
        // `--hold` can set.
        if let Some(last) = script.pauses.last_mut()
            && last.framing == Framing::Whole
            && script.captions.last().is_some_and(Caption::is_summary)
        {
            script.last_hold = Some(std::mem::take(&mut last.length));
        }
        if morph.is_some() {
            script.rest_on_totals(settings.style.burns);
        }
        script.open_on_summary(settings);
        if !settings.is_still {
            script.warning = unmet_beats(settings, script.sets_the_pace(), can_zoom);
        }
        script
    }

    /// Feeds and mail show only a clip's first frame, so that frame is the verdict's.
    fn open_on_summary(&mut self, settings: &Settings) {
        let can_open = settings.mode == Mode::OverTime
            && settings.picture.baseline.is_none()
            && matches!(
                settings.destination,
                Destination::Clip(_) | Destination::Directory
            );
        let summary = self
            .captions
            .last()
            .filter(|last| last.is_summary() && can_open && !self.pauses.is_empty());
        if let Some(summary) = summary.cloned() {
            self.captions.insert(0, summary);
            self.pauses.insert(
                0,
                Pause {
                    length: 0.0,
                    framing: Framing::Whole,
                },
            );
            self.rests[0] = OPENING;
            self.opens_on_summary = true;
        }
    }

    /// Gives the viewer time to see both totals of a comparison. Flames must not freeze, so a
    /// style that `burns` rests on the new graph with real frames, and not with a hold.
    fn rest_on_totals(&mut self, burns: bool) {
        let pauses_on_old = self.captions.iter().any(|caption| !caption.is_summary());
        let on_new = self.last_hold.unwrap_or(REST_ON_NEW);
        self.rests = [
            if pauses_on_old { 0.0 } else { REST_ON_OLD },
            if burns { on_new } else { 0.0 },
        ];
        self.last_hold = Some(if burns { 0.0 } else { on_new });
    }

    /// False if the clip runs at one speed.
    pub fn sets_the_pace(&self) -> bool {
        !self.pauses.is_empty() || self.morph.is_some()
    }

    /// The extra window that each pause needs.
    pub fn stops(&self) -> Vec<Stop> {
        let stop = |(caption, pause): (&Caption, &Pause)| {
            let claim = caption.claim.as_ref();
            Stop {
                at: caption.moment(),
                seconds: claim.map(|claim| claim.seconds.clone()),
                view_width: match pause.framing {
                    Framing::Whole => 1.0,
                    Framing::Around(width) => width,
                    Framing::Filling => WIDEST_BOX * claim.map_or(1.0, |claim| claim.share),
                },
            }
        };
        let mut stops: Vec<Stop> = self.captions.iter().zip(&self.pauses).map(stop).collect();
        if self.opens_on_summary {
            stops[0].at = f64::NEG_INFINITY;
        }
        stops
    }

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
            return Some(morph + pauses.chain(self.rests).sum::<f64>());
        }
        let step = step_seconds(windows);
        let slowing: f64 = SLOWING
            .iter()
            .map(|factor| (factor * step).min(SLOWEST_STEP) - step)
            .sum();
        let added_by = |pause: &Pause| {
            let around = if pause.length > 0.0 {
                slowing + LEAVE - step
            } else {
                0.0
            };
            ARRIVE + pause.length + zooming(pause) + around
        };
        let pauses: f64 = self.pauses.iter().map(added_by).sum();
        self.sets_the_pace()
            .then(|| step * (windows - 1) as f64 + pauses + self.rests[0])
    }

    /// When the clip reaches each of `windows`, which include the stops, and when it leaves it.
    /// `close_up` gives the view of a caption's box in the window at an index.
    pub fn moments(
        &self,
        windows: &[Window],
        close_up: impl Fn(usize, &Caption, Framing) -> View,
    ) -> Vec<Moment> {
        let stop_at = |index: usize| windows.get(index)?.stop;
        let step = step_seconds(windows.len() - self.pauses.len());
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
        let [first_rest, last_rest] = self.rests;
        if first_rest > 0.0 {
            go(first_rest, 0, View::WHOLE);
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
                go(self.morph.unwrap_or(length), index, View::WHOLE);
                continue;
            };
            let Pause { length, framing } = self.pauses[stop];
            go(
                if self.morph.is_some() { TURN } else { ARRIVE },
                index,
                View::WHOLE,
            );
            if framing != Framing::Whole {
                let view = close_up(index, &self.captions[stop], framing);
                go(ZOOM, index, view);
                go(length, index, view);
                go(ZOOM, index, View::WHOLE);
            } else if length > 0.0 {
                go(length, index, View::WHOLE);
            }
        }
        if last_rest > 0.0 {
            go(last_rest, windows.len() - 1, View::WHOLE);
        }
        moments
    }
}

/// From one window to the next, away from any pause.
fn step_seconds(windows: usize) -> f64 {
    (TRAVEL / windows.max(1) as f64).min(SLOWEST_STEP)
}

fn reading_time(caption: &Caption) -> f64 {
    GLANCE + caption.whole_text().chars().count() as f64 / CHARACTERS_A_SECOND
}

fn framing(caption: &Caption) -> Framing {
    let claim = caption.claim.as_ref();
    let Some(share) = claim.map(|claim| claim.share).filter(|&share| share > 0.0) else {
        return Framing::Whole;
    };
    match caption.zoom {
        _ if caption.functions().is_empty() => Framing::Whole,
        Some(true) => Framing::Filling,
        // The factor is a whole number, so that the tag can say "magnified ×3".
        None if share < SMALL_BOX && !caption.is_summary() => {
            Framing::Around(1.0 / (MAGNIFIED_BOX / share).round().min(MOST_MAGNIFICATION))
        }
        Some(false) | None => Framing::Whole,
    }
}

fn shown(settings: &Settings, all: &[Caption]) -> Vec<Caption> {
    let mut captions = all.to_vec();
    captions.retain(|caption| caption.is_users || settings.wording.draws_automatic);
    if settings.picture.is_poster {
        // A poster draws the summary's range, so a caption about another would not match the graph.
        // The user's own is kept only if there is no other, and it goes before automatic ones.
        let is_of_span = |caption: &Caption| caption.claim.is_some() && !caption.is_summary();
        let has_other = !captions.iter().all(is_of_span);
        captions.retain(|caption| !is_of_span(caption) || (caption.is_users && !has_other));
        let has_users = captions.iter().any(|caption| caption.is_users);
        captions.retain(|caption| caption.is_users || !has_users);
    } else if settings.wording.why_no_pauses.is_some() {
        captions.retain(|caption| caption.is_users || !caption.is_summary());
    }
    for caption in captions.iter_mut().filter(|_| settings.wording.draws_notes) {
        if let Some(note) = &caption.note {
            (caption.text, caption.detail) = (note.clone(), String::new());
        }
    }
    captions
}

fn unmet_beats(settings: &Settings, can_pause: bool, can_zoom: bool) -> Option<String> {
    let beats = &settings.wording.beats;
    let wants_zoom = beats.iter().any(|beat| beat.zoom == Some(true));
    let wants_pause = beats.iter().any(|beat| beat.pause.is_some());
    let reason = settings.wording.why_no_pauses.filter(|_| !can_pause);
    if let Some(reason) = reason.filter(|_| wants_zoom || wants_pause) {
        return Some(format!(
            "a beat's `pause` and `zoom` have no effect {reason}"
        ));
    }
    (wants_zoom && !can_zoom).then(|| "a beat's `zoom` needs --transition morph".into())
}
