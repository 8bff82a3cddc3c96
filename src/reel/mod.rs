//! The driver, and the public face of the library: prepare, fit, save.

mod advice;
mod beats;
mod fit;
mod frames;
mod output;
mod page;
mod panels;
mod prepare;
mod report;
mod save;
pub mod sentences;
pub mod staging;
pub mod unused;
mod verdict;
mod wording;

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

pub use self::frames::{Frame, Frames};
pub use self::output::Output;
use self::prepare::{analyse, keep_busiest_threads, users_font};
pub use self::report::{Caption, Progress, Report};
use self::verdict::Verdict;
pub use self::verdict::{ComparedFunction, Comparison};
use self::wording::Words;
use crate::analysis::compare::Pair;
use crate::analysis::{Profile, select};
use crate::error::Result;
use crate::options::{Beat, Options};
use crate::plan::{Brief, Medium, Plan, Reduction, Rules, Subject, Surface};
use crate::raster::OpenBackground;
use crate::recording::{Recording, Selection};
use crate::scene::Typeface;

type Watcher<'a> = Box<dyn Fn(Progress) -> ControlFlow<()> + Send + Sync + 'a>;

/// A recording that has been prepared with one set of options, for any number of outputs.
///
/// ```no_run
/// use flamereel::{Format, Options, Recording, Reel};
///
/// let recording = Recording::read(&["perf.data"])?;
/// let reel = Reel::new(&recording, &Options::default())?;
/// reel.save("profile.svg")?;
/// let mut gif = Vec::new();
/// reel.write_to(Format::Gif, &mut gif)?;
/// # Ok::<(), flamereel::Error>(())
/// ```
pub struct Reel<'a> {
    brief: Brief,
    selection: Selection<'a>,
    /// The threads of a flame chart.
    lanes: Vec<u32>,
    extent: Extent,
    profile: Profile,
    words: Words,
    typeface: Typeface,
    background: Arc<OpenBackground>,
    warnings: Vec<String>,
    watcher: Option<Watcher<'a>>,
}

/// How much the recording had for a clip.
#[derive(Clone, Copy)]
struct Extent {
    samples: f64,
    /// The selection now holds pieces of spans, which are not samples.
    is_split: bool,
}

impl fmt::Debug for Reel<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Reel")
            .field("samples", &self.extent.samples)
            .finish_non_exhaustive()
    }
}

impl<'a> Reel<'a> {
    /// Filters and analyses the samples, and opens the background and the font.
    ///
    /// # Errors
    /// If the options are invalid, no sample is left, or the background or font cannot be used.
    pub fn new(recording: &'a Recording, options: &Options) -> Result<Self> {
        Self::on_surface(recording, options, Surface::Pixels, None)
    }

    /// As [`new`](Self::new), for what a change did: both recordings on one call tree and one scale.
    /// Every filter applies to both, and the style is [`Style::Blog`](crate::Style::Blog) by default.
    ///
    /// ```no_run
    /// use flamereel::{Options, Recording, Reel};
    ///
    /// let before = Recording::read(&["before.perf.data"])?;
    /// let after = Recording::read(&["after.perf.data"])?;
    /// let report = Reel::compare(&before, &after, &Options::default())?.save("fix.gif")?;
    /// println!("{:?}", report.comparison);
    /// # Ok::<(), flamereel::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`new`](Self::new), and if the two recordings' events measure different things.
    pub fn compare(before: &Recording, after: &Recording, options: &Options) -> Result<Self> {
        options.validate_comparison()?;
        let brief = Brief::of_comparison(options);
        let (mut selection, pair) = Pair::new([before, after], options)?;
        let unused = unused::in_reading(options, &[before, after]);
        selection.warnings.extend(unused);
        let extent = Extent {
            samples: pair.unsplit_samples.unwrap_or(selection.count()),
            is_split: pair.unsplit_samples.is_some(),
        };
        Self::of_selection(brief, selection, extent, Some(&pair), None)
    }

    /// The figures, if it was made by [`compare`](Self::compare).
    pub fn comparison(&self) -> Option<Comparison> {
        let profile = &self.profile;
        let pair = profile.pair.as_ref()?;
        Some(Verdict { pair, profile }.figures())
    }

    /// Where the clip stops. Edit these, and give them back in
    /// [`ViewOptions::beats`](crate::ViewOptions::beats).
    pub fn beats(&self) -> &[Beat] {
        let view = &self.brief.options.view;
        if view.no_captions || !view.beats.is_empty() {
            return &view.beats;
        }
        &self.words.automatic
    }

    /// Calls `watcher` as frames are encoded, on the thread that asked for them. If it answers
    /// [`ControlFlow::Break`], the render stops with [`Error::Cancelled`](crate::Error::Cancelled).
    #[must_use]
    pub fn on_progress(
        mut self,
        watcher: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'a,
    ) -> Self {
        self.watcher = Some(Box::new(watcher));
        self
    }

    /// What the caller should know about the recording. Each [`Report`] repeats these.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// `background` is that of an earlier reel with the same options, to save opening it again.
    pub(crate) fn on_surface(
        recording: &'a Recording,
        options: &Options,
        surface: Surface,
        background: Option<Arc<OpenBackground>>,
    ) -> Result<Self> {
        options.validate()?;
        let brief = Brief::new(options, surface);
        let mut selection = select(recording, &options.samples)?;
        let unused = unused::in_reading(options, &[recording]);
        selection.warnings.extend(unused);
        let mut lanes = Vec::new();
        if options.view.flamechart {
            lanes = keep_busiest_threads(&mut selection, brief.chart_lanes())?;
        }
        let extent = Extent {
            samples: selection.count(),
            is_split: selection.split_spans(),
        };
        selection.trim_idle_ends();
        let reel = Self::of_selection(brief, selection, extent, None, background)?;
        Ok(Self { lanes, ..reel })
    }

    fn of_selection(
        brief: Brief,
        selection: Selection<'a>,
        extent: Extent,
        pair: Option<&Pair>,
        background: Option<Arc<OpenBackground>>,
    ) -> Result<Self> {
        let typeface = Typeface::new(users_font(&brief.options.picture)?, brief.surface.ruler())?;
        let open_background = || match background {
            Some(background) => Ok(background),
            None => OpenBackground::new(&brief.background, &typeface).map(Arc::new),
        };
        let (profile, background) =
            rayon::join(|| analyse(&selection, pair, &brief), open_background);
        let (profile, background) = (profile?, background?);
        let words = Words::new(&brief, &selection, extent, &profile)?;
        let advice = advice::about_recording(&brief, &selection, extent, &profile);
        let warnings = [
            &selection.warnings,
            &profile.warnings,
            &background.warnings,
            &words.warnings,
            &advice,
        ];
        Ok(Self {
            warnings: warnings.into_iter().flatten().cloned().collect(),
            brief,
            selection,
            lanes: Vec::new(),
            extent,
            profile,
            words,
            typeface,
            background,
            watcher: None,
        })
    }

    #[cfg(feature = "cli")]
    pub(crate) fn background(&self) -> Arc<OpenBackground> {
        Arc::clone(&self.background)
    }

    fn subject(&self) -> Subject<'_> {
        Subject {
            selection: &self.selection,
            pair: self.profile.pair.as_ref(),
            heading: &self.words.heading,
            captions: &self.words.captions,
            counts_samples: !self.extent.is_split && self.profile.pair.is_none(),
        }
    }

    pub(crate) fn plan(&self, medium: Medium, rules: &Rules, reduction: Reduction) -> Result<Plan> {
        Plan::new(&self.brief, self.subject(), medium, rules, reduction)
    }

    /// The plan for frames that go into no file.
    pub(crate) fn unlimited_plan(&self) -> Result<Plan> {
        self.plan(Medium::FRAMES, &Rules::ANY, Reduction::NONE)
    }
}
