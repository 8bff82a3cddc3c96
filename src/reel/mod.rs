//! The driver, and the public face of the library: prepare, fit, save.

mod advice;
mod fit;
mod frames;
mod output;
mod report;
mod save;
mod search;
mod sentences;
pub mod staging;
mod wording;

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

pub use self::frames::{Frame, Frames};
pub use self::output::Output;
pub use self::report::{Caption, Progress, Report};
use self::wording::Words;
use crate::analysis::{Profile, ProfileSpec, select, select_baseline, windows};
use crate::common::asset::Asset;
use crate::error::{Error, Result};
use crate::options::{Diff, Options, PictureOptions};
use crate::plan::{Brief, Medium, Plan, Reduction, Rules, Subject, Surface};
use crate::raster::{Animation, OpenBackground};
use crate::recording::{Clock, Recording, Selection};
use crate::scene::{Graph, Storyboard, Typeface, View, close_up};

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

    /// Calls `watcher` as frames are encoded, on the thread that asked for them. If it answers
    /// [`ControlFlow::Break`], the render stops with [`Error::Cancelled`].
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
        let mut lanes = Vec::new();
        if options.view.flamechart {
            lanes = keep_busiest_threads(&mut selection, brief.chart_lanes())?;
        }
        let extent = Extent {
            samples: selection.count(),
            is_split: selection.split_spans(),
        };
        selection.trim_idle_ends();
        let typeface = Typeface::new(users_font(&options.picture)?, surface.ruler())?;
        let open_background = || match background {
            Some(background) => Ok(background),
            None => OpenBackground::new(&brief.background, &typeface).map(Arc::new),
        };
        let (profile, background) = rayon::join(|| analyse(&selection, &brief), open_background);
        let (profile, background) = (profile?, background?);
        let words = Words::new(&brief, &selection, extent, &profile);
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
            lanes,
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

    pub(crate) fn plan(&self, medium: Medium, rules: &Rules, reduction: Reduction) -> Result<Plan> {
        let subject = Subject {
            selection: &self.selection,
            heading: &self.words.heading,
            captions: &self.words.captions,
            counts_samples: !self.extent.is_split,
        };
        Plan::new(&self.brief, subject, medium, rules, reduction)
    }

    /// The plan for frames that go into no file.
    pub(crate) fn unlimited_plan(&self) -> Result<Plan> {
        self.plan(Medium::FRAMES, &Rules::ANY, Reduction::NONE)
    }

    pub(crate) fn animate(&self, plan: &Plan) -> Result<Animation<'_>> {
        let lay_out = || -> Result<_> {
            let windows = windows::build(&self.selection, &self.profile, &plan.windows)?;
            let view_of = |index: usize| {
                let stop = windows[index].stop?;
                let function = plan.scene.captions[stop].function()?;
                let width = plan.windows.stops[stop].view_width;
                Some(close_up(&self.profile, &windows, index, function, width))
            };
            let timing = plan.timing_over(&windows, |index| view_of(index).unwrap_or(View::WHOLE));
            let graph = self.graph(windows);
            let lane = |&thread: &u32| Graph {
                thread: Some(thread),
                ..graph.clone()
            };
            let graphs = if self.lanes.is_empty() {
                vec![graph]
            } else {
                self.lanes.iter().map(lane).collect()
            };
            let storyboard =
                Storyboard::new(plan.scene.clone(), &self.typeface, graphs, timing.moments());
            Ok((storyboard, timing))
        };
        let (scenes, background) = rayon::join(lay_out, || self.background.scaled(plan.background));
        let (storyboard, timing) = scenes?;
        Ok(Animation::new(storyboard, timing, background?))
    }

    pub(crate) fn graph(&self, windows: Vec<windows::Window>) -> Graph<'_> {
        Graph {
            selection: &self.selection,
            profile: &self.profile,
            windows,
            thread: None,
        }
    }
}

fn keep_busiest_threads(selection: &mut Selection<'_>, most: usize) -> Result<Vec<u32>> {
    /// A thread with less than this part of the busiest's work would be an empty lane.
    const BUSY: f64 = 0.05;
    if matches!(selection.recording.clock, Clock::Profiles(_)) {
        return Err(Error::Input(
            "a flame chart needs the order of samples, which folded stacks lack; \
             leave out --flamechart"
                .into(),
        ));
    }
    let all = selection.busiest_threads();
    let least = all.first().map_or(0.0, |&(_, work)| BUSY * work);
    let busy = all.iter().take(most).filter(|&&(_, work)| work >= least);
    let kept: Vec<u32> = busy.map(|&(thread, _)| thread).collect();
    if kept.len() < all.len() {
        let name = |&thread: &u32| format!("'{}'", selection.recording.thread_name(thread));
        let names: Vec<String> = kept.iter().map(name).collect();
        selection.warnings.push(format!(
            "the flame chart shows the busiest of {} threads, {}; choose others with --thread",
            all.len(),
            names.join(", ")
        ));
        selection.keep_threads(&kept);
    }
    Ok(kept)
}

fn users_font(picture: &PictureOptions) -> Result<Option<Asset>> {
    match (&picture.font, &picture.font_bytes) {
        (Some(path), _) => Asset::read(path, "font").map(Some),
        (None, Some(bytes)) => Asset::from_bytes(bytes, "font").map(Some),
        (None, None) => Ok(None),
    }
}

fn analyse(selection: &Selection<'_>, brief: &Brief) -> Result<Profile> {
    let Options {
        picture,
        view,
        samples,
        frames,
        ..
    } = &brief.options;
    let baseline = match &view.diff {
        Some(Diff::Against(other)) => Some(select_baseline(other, selection, samples)?),
        Some(Diff::First | Diff::Previous) | None => None,
    };
    let spec = ProfileSpec {
        raw: picture.raw,
        reverse: view.reverse,
        order: brief.style.order,
        find_changes: selection.recording.stretch.is_none(),
        find_phases: brief.shows_phases(),
        shorten: brief.style.explains,
        search: view.search.as_deref(),
        focus: samples.focus.as_deref(),
        frames,
        baseline: baseline.as_ref(),
    };
    Profile::new(selection, &spec)
}
