//! The public ways to make a [`Reel`], and what it can tell before anything is drawn.

use std::fmt;
use std::ops::ControlFlow;

use super::{Progress, Reel, select, select_versions};
use crate::error::Result;
use crate::options::{Beat, Options, Version};
use crate::recording::Recording;
use crate::settings::Destination;

impl fmt::Debug for Reel<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Reel")
            .field("samples", &self.selection.recorded_count())
            .finish_non_exhaustive()
    }
}

impl<'a> Reel<'a> {
    /// Filters and analyses the samples, and opens the background and the font.
    ///
    /// # Errors
    /// If the options are invalid, no sample is left, or the background or font cannot be used.
    pub fn new(recording: &'a Recording, options: &Options) -> Result<Self> {
        options.validate()?;
        let mut options = options.clone();
        options.read_baseline()?;
        Self::prepare(
            select(recording, &options)?,
            options,
            Destination::Frames,
            None,
        )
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
        Self::compare_runs(&[before], &[after], options)
    }

    /// As [`compare`](Self::compare), for any number of runs on each side. The graph shows each side's
    /// mean run. With several on both, the verdict comes from the spread between them.
    ///
    /// # Errors
    /// As for [`compare`](Self::compare), and if a side has no run.
    pub fn compare_runs(
        before: &[&Recording],
        after: &[&Recording],
        options: &Options,
    ) -> Result<Self> {
        Self::compare_versions(
            &[before, after].map(|runs| Version::new(runs.iter().copied())),
            options,
        )
    }

    /// As [`compare_runs`](Self::compare_runs), for 2 to 12 versions, the oldest first. Each is judged against the one before.
    ///
    /// ```no_run
    /// use flamereel::{Options, Recording, Reel, Version};
    ///
    /// let recordings = [Recording::read(&["v0"])?, Recording::read(&["v1"])?, Recording::read(&["v2"])?];
    /// let mut versions = recordings.each_ref().map(|recording| Version::new([recording]));
    /// versions[1].name = Some("cache the schema".into());
    /// Reel::compare_versions(&versions, &Options::default())?.save("story.gif")?;
    /// # Ok::<(), flamereel::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`compare_runs`](Self::compare_runs), and if there are too few versions or too many.
    pub fn compare_versions(versions: &[Version<&Recording>], options: &Options) -> Result<Self> {
        options.validate_comparison()?;
        options.compare.check(versions)?;
        let runs = Vec::from_iter(versions.iter().map(|version| &version.runs[..]));
        let selection = select_versions(&runs, options)?;
        let mut options = options.clone();
        options.compare.describe(versions);
        Self::prepare(selection, options, Destination::Frames, None)
    }

    /// Where the clip stops. Edit these, and give them back in
    /// [`ViewOptions::beats`](crate::ViewOptions::beats).
    pub fn beats(&self) -> &[Beat] {
        let wording = &self.settings.wording;
        if wording.keeps_automatic && !self.options.view.keep_captions {
            &self.captions.automatic
        } else {
            &wording.beats
        }
    }

    /// The captions in their order, automatic or not, each as a beat with the words that are shown.
    pub fn shown_beats(&self) -> &[Beat] {
        &self.captions.shown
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

    /// What the caller should know about the recording. Each [`Report`](crate::Report) repeats these.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
