//! The settings for what an output is about: the analysis, and the words.

use std::sync::Arc;
use std::time::Duration;

use super::{At, Basics, Beat, Colors, Destination, Loop, Order, Transition, picture};
use crate::options::{Diff, Options};
use crate::recording::{Recording, SampleOptions};

/// What a beat points at.
#[derive(Clone, Debug)]
pub struct Highlight {
    pub pattern: String,
    pub under: Option<String>,
    pub is_step: bool,
}

/// Whether a clip walks down the finding's path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tour {
    None,
    /// Only the steps that the user wrote.
    UsersOwn,
    /// After the time in which something happens, if anything does.
    Usual,
    Alone,
}

/// How the samples become a call tree, and what is looked for in them.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// Every frame keeps its own row and its full name.
    pub raw: bool,
    /// Stacks are merged from their leaves.
    pub reverse: bool,
    pub order: Order,
    /// A tree that has only a few rows anyway keeps them all.
    pub unfolds_shallow: bool,
    /// The tree is an outline: without recursion, and with one box for each function that is pointed at.
    pub outlines: bool,
    /// False for an overview, which needs no tree.
    pub draws: bool,
    /// Some output or report has the findings in words.
    pub needs_findings: bool,
    /// The picture has their colours and their timeline.
    pub shows_findings: bool,
    /// Branches that the finding is not about get colours too, as a fire or the user's own palette needs.
    pub colors_rivals: bool,
    pub merges_threads: bool,
    /// How many threads a flame chart has room for. `None` for any other graph.
    pub most_lanes: Option<usize>,
    /// The patterns of `--own`, of `--search`, and of each beat that has a highlight.
    pub own: Option<String>,
    pub search: Option<String>,
    pub highlights: Vec<Highlight>,
    /// The filters, which apply to the baseline too.
    pub samples: SampleOptions,
    /// The recording of `--diff FILE`.
    pub baseline: Option<Arc<Recording>>,
}

impl Analysis {
    /// For an overview, which draws nothing, and so ignores the options for the picture.
    pub fn for_overview(options: &Options) -> Self {
        Self {
            raw: false,
            reverse: false,
            order: Order::InTime,
            unfolds_shallow: false,
            outlines: false,
            draws: false,
            needs_findings: true,
            shows_findings: true,
            colors_rivals: false,
            merges_threads: options.frames.merge_threads,
            most_lanes: None,
            own: options.frames.own.clone(),
            search: None,
            highlights: Vec::new(),
            samples: options.samples.clone(),
            baseline: None,
        }
    }

    pub(super) fn new(options: &Options, basics: &Basics) -> Self {
        let Options { picture, view, .. } = options;
        let highlights = view.beats.iter().filter_map(|beat| {
            Some(Highlight {
                pattern: beat.highlight.clone()?,
                under: beat.under.clone(),
                is_step: beat.at == At::Step,
            })
        });
        let shows_findings = basics.style.explains || picture.colors == Some(Colors::Phases);
        Self {
            raw: picture.raw,
            reverse: view.reverse,
            order: basics.style.order,
            unfolds_shallow: basics.style.explains,
            outlines: basics.style.explains && !(picture.raw || view.reverse || view.flamechart),
            draws: true,
            needs_findings: !basics.facts.is_live
                && (shows_findings
                    || basics.facts.is_comparison
                    || !options.is_unreported
                    || !view.beats.is_empty()),
            shows_findings,
            colors_rivals: !basics.style.explains
                || !picture.palette.is_empty()
                || view.flamechart
                || view.reverse,
            most_lanes: view.flamechart.then(|| picture::most_lanes(basics)),
            search: view.search.clone(),
            highlights: highlights.collect(),
            baseline: match &view.diff {
                Some(Diff::Against(recording)) => Some(Arc::clone(recording)),
                _ => None,
            },
            ..Self::for_overview(options)
        }
    }
}

/// The heading and the captions.
#[derive(Clone, Debug)]
pub struct Wording {
    /// The user's own. An empty text leaves it out.
    pub title: Option<String>,
    pub subtitle: Option<String>,
    /// Where the user gave no title or subtitle, an automatic one is shown.
    pub has_automatic_heading: bool,
    /// The automatic title of a view that a headline about the findings would not describe.
    pub title_of_view: Option<&'static str>,
    /// What the alternative text calls the picture.
    pub graph_noun: &'static str,
    /// The texts of `--caption`, each with its time.
    pub timed: Vec<(Duration, String)>,
    pub beats: Vec<Beat>,
    /// The findings are put into captions. Beats are matched against these, even if they are not kept.
    pub words_findings: bool,
    /// Those automatic captions are kept, and so are reported and in the alternative text.
    pub keeps_automatic: bool,
    /// Those that are kept are also drawn. The user's own captions always are.
    pub draws_automatic: bool,
    /// The title is the headline, so automatic captions shrink to their notes.
    pub draws_notes: bool,
    /// Why the clip runs at one speed, and what to do. `None` if it stops for each caption.
    pub why_no_pauses: Option<&'static str>,
    pub tour: Tour,
}

impl Wording {
    pub(super) fn new(options: &Options, basics: &Basics) -> Self {
        let Options { picture, view, .. } = options;
        let Basics { style, facts, .. } = basics;

        Self {
            title: picture.title.clone(),
            // The length of a live stream is not known yet.
            subtitle: picture.subtitle.clone().or(facts.is_live.then(String::new)),
            // Without its headline, a comparison would be only a fire.
            has_automatic_heading: style.explains || facts.is_comparison,
            title_of_view: if view.flamechart {
                Some("Calls along time")
            } else if view.reverse {
                Some("Hot functions and their callers")
            } else {
                view.diff.as_ref().map(|_| "Where the shares have moved")
            },
            graph_noun: if view.flamechart {
                "flame chart"
            } else {
                "flamegraph"
            },
            timed: view.captions.clone(),
            beats: view.beats.clone(),
            // A cumulative graph never shows the shares that a caption would state.
            words_findings: !options.windows.cumulative,
            keeps_automatic: (view.beats.is_empty() || view.keep_captions)
                && !view.no_captions
                && !facts.is_live,
            // A fire carries only the user's own words, and a flame chart has no shares to speak of.
            draws_automatic: style.explains && !view.flamechart,
            draws_notes: picture.title.is_none()
                && !(view.reverse || view.diff.is_some() || basics.destination.is_terminal()),
            why_no_pauses: why_no_pauses(options, basics),
            tour: tour(options, basics),
        }
    }
}

fn tour(options: &Options, basics: &Basics) -> Tour {
    let Options {
        windows,
        motion,
        view,
        ..
    } = options;
    let asks_for_time = windows.slicing().is_some()
        || windows.cumulative
        || windows.skip_idle
        || windows.smooth.is_some()
        || windows.scale.is_some()
        || motion
            .transition
            .is_some_and(|transition| transition != Transition::Morph)
        || view.diff.is_some();
    match view.tour {
        _ if basics.is_only_tour => Tour::Alone,
        Some(false) => Tour::None,
        _ if asks_for_time || !basics.can_tour || why_no_pauses(options, basics).is_some() => {
            Tour::UsersOwn
        }
        _ => Tour::Usual,
    }
}

fn why_no_pauses(options: &Options, basics: &Basics) -> Option<&'static str> {
    /// In pixels. A lower canvas has no room for a caption.
    const LOWEST: u32 = 200;
    let Options { motion, view, .. } = options;
    let (_, height) = basics.limits.clamp_size(basics.size);
    Some(if basics.is_still {
        "on a still; write a .gif or a video"
    } else if !basics.style.explains {
        "on a fire; use --style blog"
    } else if basics.is_only_tour || basics.destination == Destination::Steps {
        return None;
    } else if height < LOWEST {
        "on a canvas that is too small for captions; use a --size at least 200 px high"
    } else if basics.mode.is_of_totals() {
        return None;
    } else if view.flamechart {
        "on a flame chart, which scrolls at one speed; leave out --flamechart"
    } else if motion.tween.is_some() || motion.duration.is_some() {
        "where --tween or --duration sets the speed; leave those out"
    } else if motion.looping.unwrap_or(basics.style.looping) == Loop::Palindrome {
        // Played backwards, a caption such as "grows to 40%" would not be true.
        "on a palindrome; use --loop forward"
    } else {
        return None;
    })
}
