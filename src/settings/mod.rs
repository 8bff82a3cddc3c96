//! Turns the user's options into definite [`Settings`] for one destination.
//!
//! This is the only stage that reads [`Options`]. It takes three things: the options, a few
//! [`Facts`] about the recording, and the [`Destination`] with its upload [`Limits`]. First
//! `unused` sets aside each option that can have no effect there, and notes a warning for it.
//! Then each part of the settings is filled in from the options that are left, with the style's
//! defaults for the rest. An `Option` that remains in the settings is a figure that the user left
//! open and that depends on the samples, such as the number of windows.
//!
//! Resolving cannot fail. One reel serves several destinations, so a contradiction is an error
//! only when a later stage meets it on the way to a real output.

mod content;
mod destination;
mod motion;
mod picture;
mod reduction;
mod style;
mod unused;

pub use self::content::{Analysis, Tour, Wording};
pub use self::destination::{
    CELL_HEIGHT, CELL_WIDTH, Codec, Destination, Format, Limits, Speed, TERMINAL_FPS,
    around_step_number,
};
pub use self::motion::{DEFAULT_FPS, Motion, Windows};
pub use self::picture::{Baseline, DEFAULT_SIZE, Picture, SMALLEST_FONT, usual_canvas};
pub use self::reduction::{LAST_LEVEL, PaletteSpec, Reduction};
pub use self::style::{Look, Order, StyleTraits};
pub use self::unused::{Unused, unused_in_reading};
use crate::common::printable::printable;
use crate::options::{Layout, Options, Style};
// Later stages use these plain values of options, and take them from here.
pub use crate::options::{
    At, Background, Beat, Colors, Hearth, Loop, Scale, Target, Theme, Transition,
};
use crate::recording::{Clock, Selection};

/// Every choice that shapes one output.
#[derive(Clone, Debug)]
pub struct Settings {
    pub mode: Mode,
    pub destination: Destination,
    /// The output is one picture: a PNG, or a page that has nothing to play.
    pub is_still: bool,
    pub limits: Limits,
    /// What is given up to meet the limits. Only fitting changes it, through [`Self::reduced`].
    pub reduction: Reduction,
    pub style: StyleTraits,
    pub analysis: Analysis,
    pub wording: Wording,
    pub windows: Windows,
    pub motion: Motion,
    pub picture: Picture,
    /// The given options that fitting may not override, to name if the output cannot be fitted.
    pub fixed_options: Vec<&'static str>,
    unused: Vec<Unused>,
}

/// What kind of thing is shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mode {
    /// One recording, window after window.
    OverTime,
    /// One recording, with time on the x axis.
    FlameChart,
    /// One profile that has no time.
    SingleProfile,
    Comparison(Contrast),
}

/// How a comparison shows its versions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contrast {
    pub showing: Showing,
    /// One for each version.
    pub names: Vec<String>,
    pub captions: Vec<Option<String>>,
    /// An older graph is above a newer one, and not beside it.
    pub is_stacked: bool,
}

/// What the graphs of a comparison are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Showing {
    /// One graph, which turns from each total into the next. In a still it is the largest.
    Morph,
    /// A graph of each version's total.
    Totals,
    /// A graph for each version, playing it through time.
    Playing,
}

/// What the settings depend on, of the selected samples and of the background.
#[derive(Clone, Copy, Debug)]
pub struct Facts {
    clock: Clock,
    seconds: f64,
    is_live: bool,
    /// The samples are snapshots of a level, or objects that survive to the end.
    is_level: bool,
    is_of_survivors: bool,
    is_comparison: bool,
    /// All recordings of the comparison have timestamps and a length.
    can_play_all: bool,
    /// The canvas that a photograph needs in place of the default one.
    pub better_canvas: Option<(u32, u32)>,
}

impl Facts {
    pub fn of(selection: &Selection<'_>) -> Self {
        let versions = selection.versions.as_ref();
        Self {
            clock: selection.clock,
            seconds: selection.duration(),
            is_live: selection.recording.stretch.is_some(),
            is_level: selection.is_level(),
            is_of_survivors: selection.is_of_survivors() && versions.is_none(),
            better_canvas: None,
            is_comparison: versions.is_some(),
            can_play_all: versions.is_some_and(|versions| versions.can_play()),
        }
    }

    fn is_single_profile(self) -> bool {
        self.clock == Clock::Profiles(1) && !self.is_comparison
    }
}

/// The choices that all parts of the settings depend on.
struct Basics {
    facts: Facts,
    destination: Destination,
    limits: Limits,
    mode: Mode,
    style: StyleTraits,
    /// The canvas in pixels, before a site's limits.
    size: (u32, u32),
    is_still: bool,
    /// It is a still of the whole range, and not of one moment.
    is_poster: bool,
    /// It is a clip of one recording's graph, with callees above their callers.
    can_tour: bool,
    /// It plays no time: the user asked for a tour, or there is no time to play.
    is_only_tour: bool,
}

impl Settings {
    pub fn resolve(
        options: &Options,
        facts: Facts,
        destination: Destination,
        limits: Limits,
    ) -> Self {
        let mut given = unused::Given::new(options);
        if options.target == Some(Target::Tv) {
            motion::set_for_television(&mut given.options);
        }
        given.set_aside_for_destination(facts, destination);
        let basics = Basics::new(&given.options, facts, destination, limits);
        given.set_aside_for_output(&basics);
        let (mut options, unused) = given.finish();
        if let Destination::Terminal { speed, .. } = destination {
            motion::set_terminal_speed(&mut options, speed, facts);
        }
        let motion = Motion::new(&options, &basics);
        let picture = Picture::new(&options, &basics);
        Self {
            destination,
            is_still: basics.is_still,
            limits: limits.with_max_size(&options, destination),
            reduction: Reduction::NONE,
            style: basics.style,
            analysis: Analysis::new(&options, &basics),
            wording: Wording::new(&options, &basics),
            windows: Windows::new(&options, &basics),
            fixed_options: fixed_options(&options, &picture),
            mode: basics.mode,
            motion,
            picture,
            unused,
        }
    }

    /// The given options that have no effect on this output.
    pub fn unused_options(&self, shows_a_caption: bool) -> Vec<Unused> {
        let holds = |unused: &&Unused| !(unused.unless_captioned && shows_a_caption);
        self.unused.iter().filter(holds).copied().collect()
    }

    /// The same settings, with something given up to save bytes.
    pub fn reduced(&self, reduction: Reduction) -> Self {
        let reduction = match self.destination {
            Destination::Clip(Format::Svg) => reduction.for_vectors(),
            Destination::Page => reduction.for_pages(),
            _ => reduction,
        };
        Self {
            reduction,
            ..self.clone()
        }
    }
}

impl Basics {
    fn new(options: &Options, facts: Facts, destination: Destination, limits: Limits) -> Self {
        let (usual_style, usual_size) = usual_canvas(options.target);
        // A screen or a card keeps its own size.
        let usual_size = facts
            .better_canvas
            .filter(|_| usual_size == DEFAULT_SIZE)
            .unwrap_or(usual_size);
        let usual_style = match destination.has_own_style()
            || facts.is_comparison
            || options.view.tour == Some(true)
        {
            true => Style::Blog,
            false => usual_style,
        };
        let style = StyleTraits::of(options.picture.style.unwrap_or(usual_style));
        let size = destination
            .own_size()
            .or(options.picture.size)
            .unwrap_or(usual_size);
        let view = &options.view;
        let is_timeless = facts.is_single_profile();
        // The page of one profile can be zoomed and searched, even if it has nothing to play.
        let is_still = destination == Destination::Still
            || (destination == Destination::Page
                && is_timeless
                && (view.tour == Some(false) || view.reverse));
        let can_tour = style.explains
            && !(is_still || facts.is_comparison || facts.is_live || view.flamechart);
        let mode = if facts.is_comparison {
            Mode::Comparison(Contrast::new(options, facts, is_still, size, &style))
        } else if options.view.flamechart {
            Mode::FlameChart
        } else if facts.is_single_profile() {
            Mode::SingleProfile
        } else {
            Mode::OverTime
        };
        Self {
            can_tour: can_tour && !view.reverse,
            is_only_tour: can_tour && view.tour.unwrap_or(is_timeless),
            is_poster: is_still && (options.view.at.is_none() || mode.is_of_totals()),
            facts,
            destination,
            limits,
            mode,
            style,
            size,
            is_still,
        }
    }
}

impl Mode {
    pub fn is_flame_chart(&self) -> bool {
        *self == Self::FlameChart
    }

    pub fn contrast(&self) -> Option<&Contrast> {
        match self {
            Self::Comparison(contrast) => Some(contrast),
            _ => None,
        }
    }

    /// Whether it shows the totals of versions, and so has no clock.
    pub fn is_of_totals(&self) -> bool {
        self.contrast()
            .is_some_and(|contrast| contrast.showing != Showing::Playing)
    }
}

impl Contrast {
    pub fn is_series(&self) -> bool {
        self.names.len() > 2
    }

    fn new(
        options: &Options,
        facts: Facts,
        is_still: bool,
        (width, height): (u32, u32),
        style: &StyleTraits,
    ) -> Self {
        let is_side = options.compare.layout == Some(Layout::Side);
        let has_a_time = !is_still || options.view.at.is_some();
        let names = options.compare.all_names();
        // Three graphs would each have too few rows to read, so the bars tell of the others.
        let has_room_for_all = names.len() == 2 || style.burns;
        let showing = if is_side && facts.can_play_all && has_a_time {
            Showing::Playing
        } else if is_side || (is_still && has_room_for_all) {
            Showing::Totals
        } else {
            Showing::Morph
        };
        let line = |text: &String| printable(&Vec::from_iter(text.lines()).join(" ")).into_owned();
        Self {
            showing,
            names: names.iter().map(line).collect(),
            captions: options
                .compare
                .captions
                .iter()
                .map(|caption| caption.as_ref().map(line))
                .collect(),
            // One above the other, widths compare at a glance. But fires must both stand on the ground.
            is_stacked: !(style.burns || (is_side && width > height)),
        }
    }
}

fn fixed_options(options: &Options, resolved: &Picture) -> Vec<&'static str> {
    let Options {
        picture,
        motion,
        windows,
        ..
    } = options;
    let are_frames_fixed = motion.fps.is_some() && motion.duration.is_some();
    let all = [
        ("--size", picture.size.is_some()),
        ("--area", picture.area.is_some()),
        ("--windows", windows.count.is_some()),
        ("--window", windows.length.is_some()),
        ("--tween", motion.tween.is_some()),
        ("--fps", are_frames_fixed),
        ("--duration", are_frames_fixed),
        ("--min-width", picture.min_width.is_some()),
        ("--background", resolved.background.is_users_picture()),
    ];
    let given = all.into_iter().filter(|&(_, is_given)| is_given);
    given.map(|(option, _)| option).collect()
}
