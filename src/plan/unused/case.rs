//! The facts about one output that decide which options it uses.

use crate::options::{Background, Colors, Loop, Style};
use crate::plan::story::Story;
use crate::plan::style::StyleTraits;
use crate::plan::{Brief, Medium, Rules, Subject, picture, sites, staging};
use crate::recording::Clock;

pub struct Case {
    pub medium: Medium,
    pub is_terminal: bool,
    pub is_live: bool,
    pub is_comparison: bool,
    /// The totals of a comparison, with no clock.
    pub is_of_totals: bool,
    /// One profile, with no time.
    pub is_timeless: bool,
    /// A still of the whole range.
    pub is_poster: bool,
    /// Each tick falls on a window.
    pub has_no_tween: bool,
    pub is_palindrome: bool,
    /// What it would do at its end without `--loop`.
    pub usual_loop: Loop,
    pub burns: bool,
    pub has_labels: bool,
    /// The boxes are coloured by their difference from a baseline.
    pub shows_difference: bool,
    pub uses_font: bool,
    pub uses_theme: bool,
    pub uses_accent: bool,
    pub site_limits_bytes: bool,
}

impl Case {
    pub fn new(brief: &Brief, subject: Subject<'_>, medium: Medium) -> Self {
        let options = &brief.options;
        let (motion, view) = (&options.motion, &options.view);
        let recording = &subject.selection.recording;
        let story = Story::new(brief, subject, medium, &Rules::ANY);
        // A page has the blog style, never plays backwards, and compares totals.
        let style = if medium.is_page {
            StyleTraits::of(Style::Blog)
        } else {
            brief.style
        };
        let is_comparison = subject.pair.is_some();
        let is_of_totals = story.is_of_totals || (is_comparison && medium.is_page);
        let usual_loop = if is_of_totals {
            Loop::Forward
        } else {
            style.tempo.looping
        };
        let looping = motion.looping.unwrap_or(usual_loop);

        let has_labels = options.picture.labels.unwrap_or(style.has_labels);
        let shows_difference = picture::baseline(brief, medium).is_some();
        let has_captions = !story.captions.is_empty();
        let is_pointing = has_captions || view.search.is_some();
        let has_notes = style.explains || is_comparison || is_pointing || shows_difference;
        let has_heading = !subject.heading.title.is_empty() || !subject.heading.subtitle.is_empty();
        let has_playhead_or_gauge = !story.is_poster || is_comparison;
        Self {
            medium,
            is_terminal: brief.surface.has_own_size_and_font(),
            is_live: recording.stretch.is_some(),
            is_comparison,
            is_of_totals,
            is_timeless: recording.clock == Clock::Profiles(1) && !is_comparison,
            is_poster: story.is_poster,
            has_no_tween: motion.tween == Some(0) && !is_of_totals,
            is_palindrome: looping == Loop::Palindrome && !medium.is_page,
            usual_loop,
            burns: style.burns,
            has_labels,
            shows_difference,
            // An SVG background may hold text.
            uses_font: has_notes || has_labels || has_heading || brief.has_users_picture(),
            uses_theme: has_notes || theme_shows_in_fire(brief, medium, has_heading),
            uses_accent: is_pointing || medium.is_page || (style.explains && has_playhead_or_gauge),
            site_limits_bytes: options.target.is_some_and(sites::limits_bytes),
        }
    }
}

/// It shows through a background, in the grey between phases, and in a heading that is no sign.
fn theme_shows_in_fire(brief: &Brief, medium: Medium, has_heading: bool) -> bool {
    let is_fireplace = brief.background == Background::Fireplace;
    let has_alpha = medium.has_alpha && brief.surface.has_alpha();
    let stays_clear = brief.background == Background::Transparent && has_alpha;
    let needs_no_matte = is_fireplace || brief.flat_ground().is_some() || stays_clear;
    let is_on_a_board = is_fireplace && staging::has_sign(brief, brief.size());
    let has_phases = brief.options.picture.colors == Some(Colors::Phases);
    !needs_no_matte || has_phases || (has_heading && !is_on_a_board)
}
