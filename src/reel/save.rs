//! Takes a reel to files, or to a writer.

use std::fs::File;
use std::io::Write;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::slice;

use super::fit::Fitter;
use super::output::{self, Output};
use super::report::Outcome;
use super::staging::Staging;
use super::{Progress, Reel, Report};
use crate::encode::{Job, png};
use crate::error::{Error, Result};
use crate::plan::{Container, Format};

/// A finished output that is not yet in its place.
struct Draft {
    report: Report,
    /// Which of the tries at a file it is. A series has none.
    attempt: Option<usize>,
}

impl Reel<'_> {
    /// Writes a file whose extension picks the [`Format`], or with a final `/` a directory of PNG
    /// frames. For MP4, WebM and WebP this runs `ffmpeg`.
    ///
    /// # Errors
    /// As for [`Output::new`] and [`save_all`](Self::save_all).
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Report> {
        let output = Output::new(path, &self.brief.options)?;
        Ok(self.save_all(&[output])?.remove(0))
    }

    /// Writes several outputs, and replaces nothing until all have been made. For MP4, WebM and
    /// WebP this runs `ffmpeg`.
    ///
    /// # Errors
    /// If an output would replace a file that was read (a recording, the background or the font),
    /// the size limit cannot be met, writing fails, or the render is cancelled. Earlier files are
    /// then untouched.
    pub fn save_all(&self, outputs: &[Output]) -> Result<Vec<Report>> {
        let mut inputs = self.brief.options.files();
        inputs.extend_from_slice(&self.selection.recording.files);
        for output in outputs {
            output.staging.protect(&inputs)?;
        }
        let mut drafts = Vec::new();
        for (index, output) in outputs.iter().enumerate() {
            drafts.push(self.draft(index, output)?);
        }
        let place = |(draft, output): (Draft, &Output)| draft.put_in_place(&output.staging);
        let placed = drafts.into_iter().zip(outputs).map(place);
        let mut reports = placed.collect::<Result<Vec<_>>>()?;
        let containers: Vec<Container> = outputs.iter().map(|output| output.container).collect();
        self.warn_of_whole_run(&containers, &mut reports);
        Ok(reports)
    }

    /// Writes one file's bytes to `writer`. For MP4, WebM and WebP this runs `ffmpeg`. That, and a
    /// large palindromic GIF, use the system's directory for temporary files.
    ///
    /// # Errors
    /// If the format does not suit the options, the size limit cannot be met, writing fails, or
    /// the render is cancelled. Nothing is written before the whole file has been made.
    pub fn write_to(&self, format: Format, mut writer: impl Write) -> Result<Report> {
        output::check(Container::File(format), &self.brief.options)?;
        let restyled = self.restyled_for(format)?;
        let reel = restyled.as_ref().unwrap_or(self);
        let job = Job {
            name: Path::new("the output"),
            temp_dir: &std::env::temp_dir(),
            description: reel.words.alt_text(reel.medium_of(format)),
            progress: &self.progress_of(0),
        };
        let best = Fitter::new(reel, format, &job)?.run(|_| Ok(Vec::new()))?;
        writer.write_all(&best.file).map_err(job.failed())?;
        writer.flush().map_err(job.failed())?;
        let mut report = reel.report(PathBuf::new(), best.outcome);
        self.warn_of_whole_run(&[Container::File(format)], slice::from_mut(&mut report));
        Ok(report)
    }

    fn progress_of(&self, output: usize) -> impl Fn(usize, usize) -> Result<()> {
        move |done, total| {
            let progress = Progress {
                output,
                done,
                total,
            };
            match self.watcher.as_ref().map(|watcher| watcher(progress)) {
                Some(ControlFlow::Break(())) => Err(Error::Cancelled),
                Some(ControlFlow::Continue(())) | None => Ok(()),
            }
        }
    }

    fn draft(&self, index: usize, Output { container, staging }: &Output) -> Result<Draft> {
        let (restyled, medium) = match *container {
            Container::File(format) => (self.restyled_for(format)?, self.medium_of(format)),
            Container::Directory => (None, container.medium()),
        };
        let reel = restyled.as_ref().unwrap_or(self);
        let job = Job {
            name: &staging.shown,
            temp_dir: staging.temp_dir(),
            description: reel.words.alt_text(medium),
            progress: &self.progress_of(index),
        };
        let (outcome, attempt) = match *container {
            Container::File(format) => {
                let create = |attempt: usize| File::create(staging.draft(attempt));
                let best = Fitter::new(reel, format, &job)?.run(create)?;
                (best.outcome, Some(best.number))
            }
            // Frames are for checking and further work, so no size limit applies to them.
            Container::Directory => {
                let plan = self.unlimited_plan()?;
                (job.progress)(0, plan.timing.ticks)?;
                let animation = self.animate(&plan)?;
                let (encoded, bytes) = png::series(&animation, &job, |tick| staging.draft(tick))?;
                let mut outcome = Outcome::new(&animation, medium, encoded, bytes);
                outcome.warnings.extend(plan.warnings);
                (outcome, None)
            }
        };
        let report = reel.report(staging.shown.clone(), outcome);
        Ok(Draft { report, attempt })
    }
}

impl Draft {
    fn put_in_place(mut self, staging: &Staging) -> Result<Report> {
        match self.attempt {
            Some(attempt) => staging.place_file(attempt)?,
            None => {
                let warning = staging.place_series(self.report.frames)?;
                self.report.warnings.extend(warning);
            }
        }
        Ok(self.report)
    }
}
