//! Sets aside the options that can have no effect on an output, and notes a warning for each.
//!
//! Each rule below says when it holds, which options it takes out, and why. An option that has been
//! taken out cannot shape the output, and no later rule reports it again. An option that only
//! spells out the default is obeyed, and gets no warning.

use std::fmt;
use std::mem::take;

use super::{
    Background, Basics, Colors, Destination, Facts, Loop, Mode, Speed, Transition, motion, picture,
};

use crate::options::{Diff, Hearth, Layout, MaxSize, Options, Style};
use crate::recording::naming::running_line;
use crate::recording::{Clock, Recording};

/// An option that has no effect. It displays as its warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unused {
    /// Without its dashes, as in a config file.
    pub option: &'static str,
    /// Where it has no effect, and after a semicolon what to do.
    reason: &'static str,
    /// It does have an effect if a caption is drawn, which is not known until after the analysis.
    pub unless_captioned: bool,
}

impl fmt::Display for Unused {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "--{} has no effect {}", self.option, self.reason)
    }
}

/// An option's name, and a function that resets the option and says whether it was set.
type Taker = (&'static str, fn(&mut Options) -> bool);

/// A taker for an `Option` field: for any value, or only for values that pass a test.
macro_rules! taker {
    ($name:literal, $($field:ident).+) => { taker!($name, $($field).+, |_| true) };
    ($name:literal, $($field:ident).+, $test:expr) => {
        ($name, |options| options.$($field).+.take_if($test).is_some())
    };
}

const FROM: Taker = taker!("from", samples.from);
const TO: Taker = taker!("to", samples.to);
const WINDOWS: Taker = taker!("windows", windows.count);
const WINDOW: Taker = taker!("window", windows.length);
const SMOOTH: Taker = taker!("smooth", windows.smooth);
const CUMULATIVE: Taker = ("cumulative", |options| {
    take(&mut options.windows.cumulative)
});
const SKIP_IDLE: Taker = ("skip-idle", |options| take(&mut options.windows.skip_idle));
const SCALE: Taker = taker!("scale", windows.scale);
const TWEEN: Taker = taker!("tween", motion.tween);
const FPS: Taker = taker!("fps", motion.fps);
const DURATION: Taker = taker!("duration", motion.duration);
const TRANSITION: Taker = taker!("transition", motion.transition);
const FADE_OR_CUT: Taker = taker!("transition", motion.transition, |it| *it
    != Transition::Morph);
const LOOP: Taker = taker!("loop", motion.looping);
const PALINDROME: Taker = taker!("loop", motion.looping, |it| *it == Loop::Palindrome);
const ONCE: Taker = taker!("loop", motion.looping, |it| *it == Loop::Once);
const HOLD: Taker = taker!("hold", motion.hold);
const FIRE: Taker = taker!("style", picture.style, |it| *it != Style::Blog);
const SIZE: Taker = taker!("size", picture.size);
const AREA: Taker = taker!("area", picture.area);
const HEARTH: Taker = taker!("hearth", picture.hearth, |it| *it != Hearth::None);
const SCENERY: Taker = taker!("background", picture.background, |it| it
    .flat_color()
    .is_none());
const BOX_COLORS: Taker = taker!("colors", picture.colors, |it| *it != Colors::Phases);
const LOGO: Taker = taker!("logo", picture.logo);
const FONT: Taker = taker!("font", picture.font);
const FONT_SIZE: Taker = taker!("font-size", picture.font_size);
const AT: Taker = taker!("at", view.at);
const EARLIER_WINDOW: Taker = taker!("diff", view.diff, |it| matches!(
    it,
    Diff::First | Diff::Previous
));
const TOUR: Taker = taker!("tour", view.tour, |it| *it);
const NO_TIMELINE: Taker = ("no-timeline", |options| take(&mut options.view.no_timeline));
const LAYOUT: Taker = taker!("layout", compare.layout);
const SIDE_BY_SIDE: Taker = taker!("layout", compare.layout, |it| *it == Layout::Side);
const MORPH: Taker = taker!("layout", compare.layout, |it| *it == Layout::Morph);
const PER: Taker = taker!("per", compare.per);
const NAMES: Taker = ("names", |options| {
    options.compare.names.take().is_some() | !take(&mut options.compare.series_names).is_empty()
});

/// The user's options, less those that have been set aside.
pub(super) struct Given {
    pub options: Options,
    unused: Vec<Unused>,
}

// Formatted, each rule would take five lines.
#[rustfmt::skip]
impl Given {
    /// The rules that the style and the mode depend on. All of a page's own rules are here.
    pub fn set_aside_for_destination(&mut self, facts: Facts, destination: Destination) {
        self.set_aside(!facts.is_comparison, &[LAYOUT, PER, NAMES],
            "on one recording; give two to `flamereel compare`");
        self.set_aside(destination.is_terminal(), &[SIZE, AREA, FONT, FONT_SIZE],
            "in a terminal, which has its own size and font; leave it out");
        self.set_aside(destination.is_terminal(), &[LOGO],
            "in a terminal, whose cells are too coarse for it; leave it out");
        self.set_aside(facts.is_live, &[FROM, TO, WINDOWS, WINDOW, SKIP_IDLE, TWEEN, FPS, DURATION, LOOP, HOLD],
            "while a stream is live; let it end, or play a file");
        self.set_aside(destination == Destination::Page, &[FIRE, SCENERY, AREA, FADE_OR_CUT, PALINDROME, SIDE_BY_SIDE],
            "on a page, which always plays one blog graph forward on a flat colour; write a .gif or a video too");
        self.set_aside(destination == Destination::Steps, &[FIRE, TWEEN, FPS, DURATION, TRANSITION, LOOP, HOLD],
            "on the stills of steps, which are the blog style's pauses; write a .gif or a video too");
    }

    pub fn set_aside_for_output(&mut self, basics: &Basics) {
        self.set_aside_windows(basics);
        self.set_aside_motion(basics);
        self.set_aside_looks(basics);
    }

    fn set_aside_windows(&mut self, basics: &Basics) {
        let &Basics { is_still, is_poster, ref mode, .. } = basics;
        let is_page = basics.destination == Destination::Page;
        self.set_aside(mode.is_of_totals(), &[WINDOWS, WINDOW, SMOOTH, CUMULATIVE, AT],
            "on the totals of a comparison; a clip with --layout side plays timed recordings through time");
        self.set_aside(!basics.can_tour, &[TOUR],
            "unless the output is a blog clip of one recording, without --reverse or --flamechart");
        self.set_aside(basics.is_only_tour, &[WINDOWS, WINDOW, SMOOTH, CUMULATIVE, SKIP_IDLE, SCALE, TWEEN, PALINDROME, EARLIER_WINDOW],
            "on a tour, which plays no time; give a timed recording, without --tour");
        self.set_aside(!basics.style.explains, &[NO_TIMELINE],
            "on a fire, which has none; use --style blog");
        self.set_aside(is_page && is_still, &[WINDOWS, SMOOTH, TWEEN, FPS, DURATION, LOOP, HOLD],
            "on the page of one profile, which has no time to play; give a series of profiles");
        self.set_aside(is_still && !is_page, &[TWEEN, FPS, DURATION, TRANSITION, LOOP, HOLD],
            "on a still; write a .gif or a video");
        self.set_aside(is_still, &[MORPH],
            "on a still, which does not move; write a .gif or a video");
        self.set_aside(!is_still, &[AT],
            "on a clip; write a .png of that moment");
        self.set_aside(*mode == Mode::SingleProfile, &[SKIP_IDLE, SCALE],
            "on one profile, which has no time; give a series of profiles");
        self.set_aside(is_poster && !basics.facts.is_comparison, &[WINDOWS, WINDOW, SMOOTH, SKIP_IDLE, SCALE],
            "on a still of the whole range; choose a moment with --at, or write a .gif");
        self.set_aside(is_poster && basics.style.burns, &[CUMULATIVE],
            "on a still of the whole range; choose a moment with --at, or write a .gif");
        self.set_aside(is_poster, &[EARLIER_WINDOW],
            "on a still of the whole range, which has no earlier window; choose one with --at, or give --diff FILE");
        self.set_aside(basics.facts.is_level, &[CUMULATIVE, SMOOTH],
            "on snapshots of a level, which are never added up; leave it out");
        self.set_aside(self.options.windows.cumulative, &[SMOOTH],
            "with --cumulative, whose windows are sums; leave one of them out");
        // The share that a search states is taken from the windows, so there smoothing still shows.
        let ignored: &[Taker] = if self.options.view.search.is_some() { &[SCALE] } else { &[SCALE, SMOOTH] };
        self.set_aside(mode.is_flame_chart(), ignored,
            "on a flame chart, whose widths are times; leave it out");
    }

    fn set_aside_motion(&mut self, basics: &Basics) {
        let destination = basics.destination;
        let is_of_totals = basics.mode.is_of_totals();
        let usual_loop = motion::usual_loop(basics);
        self.set_aside(self.options.motion.tween == Some(0) && !is_of_totals, &[FADE_OR_CUT],
            "with no frames between windows; raise --tween");
        self.set_aside(self.options.motion.looping.unwrap_or(usual_loop) == Loop::Palindrome, &[HOLD],
            "on a palindrome; add --loop forward");
        self.set_aside(!destination.can_say_if_it_repeats() && usual_loop == Loop::Forward, &[ONCE],
            "on a video or on frames, which cannot say whether they repeat; tell their player");
        let is_real_time = destination.speed() == Some(Speed::RealTime);
        let has_timestamps = basics.facts.clock == Clock::Timestamps;
        self.set_aside(is_real_time && has_timestamps, &[HOLD],
            "with --realtime; leave one of them out");
        self.warn(is_real_time && !has_timestamps, "realtime",
            "on a recording without timestamps; set the pace with --duration");

        // These two stay set: they change no frame, but they do count in the length that is reported.
        let motion = self.options.motion.clone();
        let is_untimed_directory = destination == Destination::Directory && motion.duration.is_none();
        let is_counted_by_tween = motion.tween.is_some() && !basics.style.burns && !is_of_totals;
        self.warn(is_untimed_directory && motion.hold.is_some(), "hold",
            "on a directory of frames, which have no length; write a .gif or a video");
        self.warn(is_untimed_directory && is_counted_by_tween && motion.fps.is_some(), "fps",
            "on a directory of frames that --tween counts; leave one of them out");

        let max_size = self.options.max_size;
        self.warn(destination == Destination::Directory && matches!(max_size, MaxSize::Bytes(_)), "max-size",
            "on a directory of frames, which is never reduced; lower --size or --fps");
        self.warn(basics.limits.bytes.is_some() && max_size == MaxSize::Unlimited, "max-size",
            "on the limit of the site; leave out --for");
    }

    fn set_aside_looks(&mut self, basics: &Basics) {
        let Basics { style, facts, .. } = basics;
        self.set_aside(!picture::can_use_hearth(&self.options, basics), &[HEARTH],
            "unless a fire stands over a picture; give --background FILE, without --style blog, --area or --inverted");
        let has_labels = self.options.picture.labels.unwrap_or(style.has_labels);
        self.set_aside(style.burns && !has_labels, &[FONT_SIZE],
            "on a fire without labels; add --labels");

        let Options { picture, view, .. } = self.options.clone();
        let (has_search, has_diff) = (view.search.is_some(), view.diff.is_some());
        let has_notes = style.explains || facts.is_comparison || has_search || has_diff;
        let has_heading = [&picture.title, &picture.subtitle].into_iter().flatten().any(|text| !text.is_empty());
        // An SVG background may hold text.
        let has_own_picture = picture.background.as_ref().is_some_and(Background::is_users_picture);
        let has_font = picture.font.is_some() || picture.font_bytes.is_some();
        let uses_font = has_notes || has_labels || has_heading || has_own_picture;
        let uses_theme = has_notes || theme_shows_in_fire(&self.options, basics, has_heading);
        let has_playhead_or_gauge = style.explains && (!basics.is_poster || facts.is_comparison);
        let uses_accent = has_search || has_playhead_or_gauge || basics.destination == Destination::Page;
        self.warn_unless_captioned(has_font && !uses_font, "font",
            "on a fire without text; add --labels or --title");
        self.warn_unless_captioned(picture.theme.is_some() && !uses_theme, "theme",
            "on this fire, whose background and colours are its own; use --style blog or --background");
        self.warn_unless_captioned(picture.accent.is_some() && !uses_accent, "accent",
            "where nothing is pointed at; add --search or --caption");

        self.set_aside(has_diff && !style.burns && !has_search, &[BOX_COLORS],
            "with --diff, which colours every box; leave one of them out");
    }
}

impl Given {
    pub fn new(options: &Options) -> Self {
        Self {
            options: options.clone(),
            unused: Vec::new(),
        }
    }

    fn set_aside(&mut self, holds: bool, takers: &[Taker], reason: &'static str) {
        for &(option, take) in takers {
            let was_set = holds && take(&mut self.options);
            self.warn(was_set, option, reason);
        }
    }

    fn warn(&mut self, holds: bool, option: &'static str, reason: &'static str) {
        self.unused.extend(holds.then_some(Unused {
            option,
            reason,
            unless_captioned: false,
        }));
    }

    fn warn_unless_captioned(&mut self, holds: bool, option: &'static str, reason: &'static str) {
        self.unused.extend(holds.then_some(Unused {
            option,
            reason,
            unless_captioned: true,
        }));
    }

    /// The options that are left, and the warnings that the user should see.
    pub fn finish(mut self) -> (Options, Vec<Unused>) {
        let for_other_outputs = &self.options.for_other_outputs;
        self.unused
            .retain(|unused| !for_other_outputs.contains(&unused.option));
        (self.options, self.unused)
    }
}

/// In a fire, the theme shows only behind a see-through background, in the grey between phases, and
/// in a heading that is not on a sign.
fn theme_shows_in_fire(options: &Options, basics: &Basics, has_heading: bool) -> bool {
    let background = options
        .picture
        .background
        .as_ref()
        .unwrap_or(&Background::Fireplace);
    let is_fireplace = *background == Background::Fireplace;
    let stays_clear = *background == Background::Transparent && basics.destination.has_alpha();
    let hides_theme = is_fireplace || background.flat_color().is_some() || stays_clear;
    let is_on_a_sign = is_fireplace && basics.destination.has_room_for_sign(basics.size);
    let has_phases = options.picture.colors == Some(Colors::Phases);
    !hides_theme || has_phases || (has_heading && !is_on_a_sign)
}

/// The warnings for options that made no difference to how any of these recordings was read.
#[rustfmt::skip]
pub fn unused_in_reading(options: &Options, recordings: &[&Recording]) -> Vec<String> {
    let mut recordings = recordings.to_vec();
    if let Some(Diff::Against(baseline)) = &options.view.diff {
        recordings.push(baseline);
    }
    let any = |test: fn(&Recording) -> bool| recordings.iter().any(|recording| test(recording));
    let wants_lines = options.read.lines || any(|recording| recording.has_lines);
    let wants_no_inline = options.read.no_inline || any(|recording| recording.skips_inlined);
    let mut given = Given::new(options);
    given.warn(options.read.format.is_some() && any(|recording| recording.is_demo), "input-format",
        "on the built-in recording; leave it out");
    given.warn(wants_lines && !any(names_a_line), "lines",
        "on a recording that has no source lines; build with -g");
    given.warn(wants_no_inline && !any(|recording| recording.marks_inlined), "no-inline",
        "on this format; it needs perf.data, `perf script -F +srcline`, pprof or samply's file");
    let (_, unused) = given.finish();
    unused.iter().map(Unused::to_string).collect()
}

fn names_a_line(Recording { frames, .. }: &Recording) -> bool {
    frames
        .ids()
        .any(|id| running_line(frames.name(id)).is_some())
}
