//! Which captions an output shows, and how a clip pauses for them.
//!
//! A clip whose timing is left to us hurries where nothing happens, slows down into each caption,
//! and holds that caption for as long as it takes to read.

use std::ops::Range;

use super::camera::{Camera, Framing, View};
use super::timing::Moment;
use crate::analysis::windows::Stop;
use crate::captions::{Caption, Captions, Claim};
use crate::settings::{Contrast, Destination, Mode, Settings, Showing, Tour, Transition};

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

/// In seconds: a step's box lights, and then glides to the full width. So does the way back to the whole.
const LIGHT: f64 = 0.45;
const GLIDE: f64 = 0.9;
/// The seconds on the verdict, before a tour that is all of the clip.
const OPENING_OF_TOUR: f64 = 2.0;
/// The seconds that the pauses on automatic steps share, and the least for one.
const ON_STEPS: f64 = 3.0;
const ON_A_STEP: f64 = 1.1;
/// An automatic clip with a tour is hurried to this many seconds, its last hold included.
const LONGEST_TOUR: f64 = 14.8;

/// In seconds, for a comparison's totals: the least rest on the old graph, and on the new one.
const REST_ON_OLD: f64 = 2.5;
const REST_ON_NEW: f64 = 3.5;
/// In a series: the least rest on each caption, and the rest on a narrow graph before the camera moves in.
const REST_IN_SERIES: f64 = 1.2;
const BEFORE_MOVING_IN: f64 = 0.7;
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
    /// The clip plays no time, so it has no windows but its stops.
    pub is_only_tour: bool,
    /// The first caption is a copy of the summary.
    opens_on_summary: bool,
    /// The time to read the summary, if the clip ends on one.
    pub last_hold: Option<f64>,
    /// The seconds from a comparison's old total to its new one.
    morph: Option<f64>,
    /// The camera moves in as the graph narrows.
    follows_width: bool,
    /// The seconds on the first window and on the last.
    rests: [f64; 2],
    /// About what the user's beats ask for, and this clip cannot do.
    pub warning: Option<String>,
}

impl Script {
    pub fn new(settings: &Settings, all: &Captions, whole: Range<f64>) -> Self {
        let morph = settings.motion.morph;
        let can_zoom = settings.motion.transition == Transition::Morph;
        let is_morphing_series =
            |contrast: &Contrast| contrast.is_series() && contrast.showing == Showing::Morph;
        let is_series = settings.mode.contrast().is_some_and(is_morphing_series);
        let mut captions = shown(settings, &all.list);
        let steps = captions.iter().filter(|caption| caption.is_step()).count();
        let can_pause = settings.wording.why_no_pauses.is_none();
        let is_only_tour = match settings.wording.tour {
            Tour::Alone => true,
            Tour::Usual => steps > 0 && !all.plays_time,
            Tour::None | Tour::UsersOwn => false,
        };
        // A tour begins and ends on the whole graph.
        if (is_only_tour || (steps > 0 && can_pause))
            && !captions.last().is_some_and(Caption::is_summary)
        {
            let claim = Claim {
                seconds: whole,
                is_summary: true,
                ..Claim::default()
            };
            captions.push(Caption {
                claim: Some(claim),
                ..Caption::default()
            });
        }
        let mut script = Self {
            captions,
            is_only_tour,
            pauses: Vec::new(),
            opens_on_summary: false,
            last_hold: None,
            morph,
            follows_width: is_series && settings.style.explains && can_zoom,
            rests: [0.0; 2],
            warning: None,
        };
        if can_pause || morph.is_some() {
            let least = |caption: &Caption| match (morph.is_some(), caption.is_summary()) {
                (true, true) => REST_ON_NEW,
                (true, false) if is_series => REST_IN_SERIES,
                (true, false) => REST_ON_OLD,
                (false, true) => CLOSING,
                (false, false) => SHORTEST_PAUSE,
            };
            let pause = |caption: &Caption| Pause {
                length: caption.pause.unwrap_or_else(|| {
                    match caption.is_step() && !caption.is_users {
                        // Its box says most of it.
                        true => (ON_STEPS / steps as f64).max(ON_A_STEP),
                        false => reading_time(caption).max(least(caption)),
                    }
                }),
                framing: if can_zoom || caption.is_step() {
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
        let can_open = self.is_only_tour
            || settings.mode == Mode::OverTime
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
            // The last words of the user's own tour make no sense before it.
            let opening = if summary.is_users && self.has_steps() {
                summary.without_words()
            } else {
                summary
            };
            self.captions.insert(0, opening);
            self.pauses.insert(
                0,
                Pause {
                    length: 0.0,
                    framing: Framing::Whole,
                },
            );
            self.rests[0] = if self.is_only_tour {
                OPENING_OF_TOUR
            } else {
                OPENING
            };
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

    fn has_steps(&self) -> bool {
        self.captions.iter().any(Caption::is_step)
    }

    /// False if the clip runs at one speed.
    pub fn sets_the_pace(&self) -> bool {
        !self.pauses.is_empty() || self.morph.is_some()
    }

    /// The extra window that each pause needs. A detailed one keeps boxes down to `fineness` of the usual width.
    pub fn stops(&self, fineness: f64) -> Vec<Stop> {
        let stop = |(caption, pause): (&Caption, &Pause)| Stop {
            at: caption.moment(),
            seconds: caption.claim.as_ref().map(|claim| claim.seconds.clone()),
            view_width: view_width(caption, pause.framing),
            is_detailed: caption.is_step()
                || (caption.is_summary() && (self.is_only_tour || self.has_steps())),
        };
        let mut stops: Vec<Stop> = self.captions.iter().zip(&self.pauses).map(stop).collect();
        // A tour is one graph throughout, with the detail that its deepest step needs.
        let detailed = stops.iter().filter(|stop| stop.is_detailed);
        let finest = fineness * detailed.map(|stop| stop.view_width).fold(1.0, f64::min);
        stops
            .iter_mut()
            .filter(|stop| stop.is_detailed)
            .for_each(|stop| stop.view_width = finest);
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

fn reading_time(caption: &Caption) -> f64 {
    GLANCE + caption.whole_text().chars().count() as f64 / CHARACTERS_A_SECOND
}

/// The part of the graph that a close-up will show.
pub fn view_width(caption: &Caption, framing: Framing) -> f64 {
    let share = caption.claim.as_ref().map_or(1.0, |claim| claim.share);
    match framing {
        Framing::Whole => 1.0,
        Framing::Around(width) => width,
        Framing::Filling if caption.boxes().len() == 1 => share,
        Framing::Filling => WIDEST_BOX * share,
    }
}

pub fn framing(caption: &Caption) -> Framing {
    let claim = caption.claim.as_ref();
    let Some(share) = claim.map(|claim| claim.share).filter(|&share| share > 0.0) else {
        return Framing::Whole;
    };
    match caption.zoom {
        _ if caption.functions().is_empty() => Framing::Whole,
        Some(true) => Framing::Filling,
        None if caption.is_step() => Framing::Filling,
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
    let takes_step = |step: &Caption| match settings.wording.tour {
        Tour::None => false,
        Tour::UsersOwn => step.is_users,
        Tour::Usual | Tour::Alone => true,
    };
    captions.retain(|caption| !caption.is_step() || takes_step(caption));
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
