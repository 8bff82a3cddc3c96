//! Which captions a clip shows, and whether it pauses for them.

use super::brief::{Brief, Subject};
use super::format::Medium;
use super::script::{MORPH, Script};
use super::timing::DEFAULT_FPS;
use super::{Rules, contrast};
use crate::options::{Loop, MotionOptions, Options, Transition};
use crate::scene::{Caption, Showing};

/// A lower canvas has no room for a caption.
const LOWEST: u32 = 200;

pub struct Story {
    pub captions: Vec<Caption>,
    /// `None` if the clip runs at one speed.
    pub script: Option<Script>,
    /// The user's, but for what the script has taken over.
    pub motion: MotionOptions,
    /// It shows the totals of a comparison, and has no clock.
    pub is_of_totals: bool,
    /// A still of the whole range.
    pub is_poster: bool,
    pub warnings: Vec<String>,
}

impl Story {
    pub fn new(brief: &Brief, subject: Subject<'_>, medium: Medium, rules: &Rules) -> Self {
        let showing = subject
            .pair
            .map(|pair| contrast::of(brief, pair, medium).showing);
        let is_of_totals = matches!(showing, Some(Showing::Morph | Showing::Totals));
        let mut motion = brief.options.motion.clone();
        let (_, height) = rules.within_size(brief.size());
        let pauses = brief.style.explains
            && !medium.is_still
            && height >= LOWEST
            && (is_of_totals || leaves_time_to_us(brief));
        let is_poster = brief.wants_poster(medium) || (medium.is_still && is_of_totals);
        let captions = shown(brief, subject.captions, is_poster, pauses);
        let can_zoom = motion
            .transition
            .is_none_or(|given| given == Transition::Morph);
        let script = Script::new(&captions, can_zoom);
        let script = if is_of_totals && !medium.is_still {
            // Backwards, a fix would play as a regression.
            motion.looping.get_or_insert(Loop::Forward);
            let fps = motion.fps.unwrap_or(DEFAULT_FPS);
            let morph = motion
                .tween
                .take()
                .map_or(MORPH, |tween| (tween + 1) as f64 / fps);
            Some(script.between_totals(morph, brief.style.burns))
        } else {
            (pauses && !captions.is_empty()).then_some(script)
        };
        let mut warnings = Vec::new();
        if !medium.is_still {
            warnings.extend(unmet_beats(brief, script.is_some(), can_zoom));
        }
        Self {
            captions,
            script,
            motion,
            is_of_totals,
            is_poster,
            warnings,
        }
    }
}

fn leaves_time_to_us(brief: &Brief) -> bool {
    let Options { motion, view, .. } = &brief.options;
    let is_timed_by_user = motion.tween.is_some() || motion.duration.is_some();
    // Backwards, a caption would not be true.
    let plays_forward = motion.looping.unwrap_or(brief.style.tempo.looping) != Loop::Palindrome;
    !view.flamechart && !is_timed_by_user && plays_forward
}

fn shown(brief: &Brief, all: &[Caption], is_poster: bool, pauses: bool) -> Vec<Caption> {
    // A fire carries only the user's own words, and a flame chart has no shares to speak of.
    let shows_findings = brief.style.explains && !brief.options.view.flamechart;
    let mut captions = all.to_vec();
    captions.retain(|caption| caption.is_users || shows_findings);
    if is_poster {
        // What is said of a span is not true of the whole.
        let is_of_span = |caption: &Caption| caption.claim.is_some() && !caption.is_summary();
        let has_other = !captions.iter().all(is_of_span);
        captions.retain(|caption| !is_of_span(caption) || (caption.is_users && !has_other));
        let has_users = captions.iter().any(|caption| caption.is_users);
        captions.retain(|caption| caption.is_users || !has_users);
    } else if !pauses {
        captions.retain(|caption| caption.is_users || !caption.is_summary());
    }
    captions
}

fn unmet_beats(brief: &Brief, has_script: bool, can_zoom: bool) -> Option<String> {
    let beats = &brief.options.view.beats;
    let wants_zoom = beats.iter().any(|beat| beat.zoom == Some(true));
    let wants_pause = beats.iter().any(|beat| beat.pause.is_some());
    if (wants_zoom || wants_pause) && !has_script {
        let warning = "a beat's `pause` and `zoom` have no effect here; they need --style blog, \
                       without --tween, --duration, --flamechart or a palindrome";
        return Some(warning.into());
    }
    (wants_zoom && !can_zoom).then(|| "a beat's `zoom` needs --transition morph".into())
}
