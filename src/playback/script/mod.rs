//! Where a clip pauses, for how long, and how close the camera goes.
//!
//! `shown` picks the captions, and each is held for as long as it takes to read. `pace` times the moves between them.

mod pace;
mod shown;

use std::ops::Range;

use self::shown::shown;
use super::camera::Framing;
use crate::analysis::windows::Stop;
use crate::captions::{Caption, Captions, Claim};
use crate::settings::{Contrast, Destination, Mode, Settings, Showing, Tour, Transition};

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

/// The seconds on the verdict, before a tour that is all of the clip.
const OPENING_OF_TOUR: f64 = 2.0;
/// The seconds that the pauses on automatic steps share, and the least for one.
const ON_STEPS: f64 = 3.0;
const ON_A_STEP: f64 = 1.1;

/// In seconds, for a comparison's totals: the least rest on the old graph, and on the new one.
const REST_ON_OLD: f64 = 2.5;
const REST_ON_NEW: f64 = 3.5;
/// In a series: the least rest on each caption.
const REST_IN_SERIES: f64 = 1.2;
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
