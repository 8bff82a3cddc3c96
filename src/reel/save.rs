//! Takes a reel to files, or to a writer.

use std::io::Write;
use std::ops::ControlFlow;
use std::path::Path;

use super::{Progress, Reel, Report};
use crate::captions::{ComparisonSentences, markdown};
use crate::common::scratch;
use crate::encode::{Job, Tool, tool_for};
use crate::error::{Error, Result};
use crate::limits;
use crate::options::Options;
use crate::output::staging::{Contents, Staging};
use crate::output::{self, Fitter, Written, sites};
use crate::settings::{Destination, Format, Settings, Unused, around_step_number};

/// A path that a clip can be saved to, for [`Reel::save_all`](crate::Reel::save_all).
///
/// Making it first shows a mistake before a long recording is read. It holds a hidden directory
/// beside the path until it is dropped.
#[derive(Debug)]
pub struct Output {
    /// `None` for Markdown, which is no picture.
    destination: Option<Destination>,
    tool: Tool,
    staging: Staging,
}

impl Output {
    /// The extension picks the [`Format`], and a final `/` a directory of PNG frames. A PNG's
    /// name with `{n}` gives a still for each step or beat. A comparison
    /// can also be written as Markdown, `.md`.
    ///
    /// For MP4, WebM and WebP this runs `ffmpeg`, to ask for its encoders.
    ///
    /// # Errors
    /// If the format is unknown or does not suit the options, no encoder can write it, or the path
    /// cannot be written.
    pub fn new(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let path = path.as_ref();
        let destination = (!is_markdown(path))
            .then(|| Destination::of_path(path))
            .transpose()?;
        let tool =
            destination.map_or(Ok(Tool::BuiltIn), |destination| check(destination, options))?;
        let contents = match destination {
            Some(Destination::Directory) => Contents::numbered(".png"),
            Some(Destination::Steps) => {
                Contents::steps(around_step_number(path).unwrap_or_default())
            }
            _ => Contents::File,
        };
        let staging = Staging::new(path, contents)?;
        Ok(Self {
            destination,
            tool,
            staging,
        })
    }

    /// Whether the file holds the alternative text.
    pub(crate) fn has_alt_text(&self) -> bool {
        matches!(
            self.destination,
            None | Some(Destination::Page | Destination::Clip(Format::Svg))
        )
    }

    /// Removes the hidden directory of every unfinished output. It is for a signal handler, and
    /// the process must exit next: any thread that goes on with an output blocks for ever.
    pub fn abandon_all() {
        scratch::abandon_all();
    }
}

pub(crate) const ONLY_COMPARISONS: &str =
    "only a comparison can be written as Markdown; use `flamereel compare`";

pub(crate) fn is_markdown(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
        && !path.to_string_lossy().ends_with(std::path::is_separator)
}

/// Refuses an output that cannot be made, before any work is done for it, and finds its encoder.
fn check(destination: Destination, options: &Options) -> Result<Tool> {
    sites::limits(options.target, destination)?;
    let Some(format) = destination.format() else {
        return Ok(Tool::BuiltIn);
    };
    if format == Format::Gif && options.motion.fps > Some(limits::GIF_FPS) {
        return Err(Error::Options(format!(
            "a GIF's limit is {} fps; lower --fps, or write a video",
            limits::GIF_FPS
        )));
    }
    if format == Format::Html && (options.view.flamechart || options.view.diff.is_some()) {
        let problem =
            "a page cannot show --flamechart or --diff; leave it out, or use `flamereel compare`";
        return Err(Error::Options(problem.into()));
    }
    tool_for(format)
}

impl Reel<'_> {
    /// Writes a file whose extension picks the [`Format`], or with a final `/` a directory of PNG
    /// frames. For MP4, WebM and WebP this runs `ffmpeg`.
    ///
    /// # Errors
    /// As for [`Output::new`] and [`save_all`](Self::save_all).
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Report> {
        let output = Output::new(path, &self.options)?;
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
        let mut inputs = self.options.files();
        inputs.extend(self.options.config_file.clone());
        inputs.extend_from_slice(&self.selection.recording.files);
        for output in outputs {
            output.staging.protect(&inputs)?;
        }
        let mut drafts = Vec::new();
        for (index, output) in outputs.iter().enumerate() {
            let Output {
                destination,
                tool,
                staging,
            } = output;
            let Some(destination) = destination else {
                drafts.push(self.draft_markdown(staging, outputs)?);
                continue;
            };
            let draft = |reel: &Reel<'_>, settings: &Settings, job: &Job<'_>| {
                output::draft(reel, settings, job, staging)
            };
            drafts.push(self.encode(
                index,
                *destination,
                *tool,
                &staging.shown,
                staging.temp_dir(),
                draft,
            )?);
        }
        // One output that uses an option is enough for it to have had an effect.
        let unused: Vec<Vec<Unused>> = drafts
            .iter()
            .zip(outputs)
            .filter(|(_, output)| output.destination.is_some())
            .map(|(draft, _)| draft.unused.clone())
            .collect();
        let is_unused_by_all = |one: &Unused| {
            unused
                .iter()
                .all(|list| list.iter().any(|other| other.option == one.option))
        };
        let has_markdown = outputs.iter().any(|output| output.destination.is_none());
        let mut reports = Vec::new();
        for (mut draft, Output { staging, .. }) in drafts.into_iter().zip(outputs) {
            draft.report.output.clone_from(&staging.shown);
            match draft.content {
                Some(attempt) => staging.place_file(attempt)?,
                None => draft
                    .report
                    .warnings
                    .extend(staging.place_series(draft.report.frames)?),
            }
            draft.unused.retain(is_unused_by_all);
            if self.options.compare.image_url.is_some() && !has_markdown {
                let warning = "--image-url has no effect without Markdown; add -o NAME.md";
                draft.report.warnings.push(warning.into());
            }
            reports.push(draft.into_report());
        }
        Ok(reports)
    }

    /// Writes one file's bytes to `writer`. For MP4, WebM and WebP this runs `ffmpeg`. That, and a
    /// large palindromic GIF, use the system's directory for temporary files.
    ///
    /// # Errors
    /// If the format does not suit the options, the size limit cannot be met, writing fails, or
    /// the render is cancelled. Nothing is written before the whole file has been made.
    pub fn write_to(&self, format: Format, mut writer: impl Write) -> Result<Report> {
        let destination = Destination::of_format(format);
        let tool = check(destination, &self.options)?;
        let name = Path::new("the output");
        let in_memory = |reel: &Reel<'_>, settings: &Settings, job: &Job<'_>| {
            let best = Fitter::new(reel, settings, format, job).run(|_| Ok(Vec::new()))?;
            Ok((best.written, best.file))
        };
        let draft = self.encode(
            0,
            destination,
            tool,
            name,
            &scratch::system_directory(),
            in_memory,
        )?;
        writer
            .write_all(&draft.content)
            .map_err(Error::writing(name))?;
        writer.flush().map_err(Error::writing(name))?;
        Ok(draft.into_report())
    }

    /// Writes a comparison's Markdown. It shows the first of `outputs` that a forge can show inline.
    fn draft_markdown(
        &self,
        staging: &Staging,
        outputs: &[Output],
    ) -> Result<Draft<Option<usize>>> {
        let Some((sentences, contrast)) =
            ComparisonSentences::of(&self.profile).zip(self.settings.mode.contrast())
        else {
            return Err(Error::Options(ONLY_COMPARISONS.into()));
        };
        let is_inline = |output: &&Output| {
            let format = output.destination.and_then(Destination::format);
            matches!(
                format,
                Some(Format::Png | Format::Gif | Format::Apng | Format::Svg | Format::Webp)
            )
        };
        let path_from_here = |output: &Output| {
            let [picture, markdown] =
                [&output.staging.shown, &staging.shown].map(std::path::absolute);
            let path = pathdiff::diff_paths(picture.ok()?, markdown.ok()?.parent()?)?;
            Some(
                path.to_string_lossy()
                    .replace(std::path::MAIN_SEPARATOR, "/"),
            )
        };
        let shown = outputs.iter().find(is_inline);
        let alt_text = &self
            .captions
            .alt_text(shown.is_some_and(|output| output.destination == Some(Destination::Still)));
        let url = self
            .options
            .compare
            .image_url
            .clone()
            .map(markdown::Address::Url);
        let picture = url
            .or_else(|| shown.and_then(path_from_here).map(markdown::Address::Path))
            .map(|address| markdown::Picture { address, alt_text });

        let text = markdown::write(
            &sentences,
            self.settings.wording.title.as_deref(),
            contrast,
            picture,
        );
        std::fs::write(staging.draft(0), &text).map_err(Error::writing(&staging.shown))?;
        Ok(Draft {
            report: self.report(&self.settings, Written::of_text(text.len())),
            unused: Vec::new(),
            content: Some(0),
        })
    }

    /// Resolves the settings for the output of this index, and has `write` encode it.
    fn encode<T>(
        &self,
        index: usize,
        destination: Destination,
        tool: Tool,
        name: &Path,
        temp_dir: &Path,
        write: impl FnOnce(&Reel<'_>, &Settings, &Job<'_>) -> Result<(Written, T)>,
    ) -> Result<Draft<T>> {
        let limits = sites::limits(self.options.target, destination)?;
        let settings = Settings::resolve(&self.options, self.facts, destination, limits);
        // Its own style needs another call tree and other captions.
        let prepare = || {
            Self::prepare(
                self.selection.clone(),
                self.options.clone(),
                destination,
                None,
            )
        };
        let page = destination.has_own_style().then(prepare).transpose()?;
        let reel = page.as_ref().unwrap_or(self);
        let progress = |done, total| {
            let progress = Progress {
                output: index,
                done,
                total,
            };
            match self.watcher.as_ref().map(|watcher| watcher(progress)) {
                Some(ControlFlow::Break(())) => Err(Error::Cancelled),
                Some(ControlFlow::Continue(())) | None => Ok(()),
            }
        };
        let description = &reel.captions.alt_text(settings.is_still);
        let job = Job {
            name,
            tool,
            temp_dir,
            description,
            progress: &progress,
        };
        let (written, content) = write(reel, &settings, &job)?;
        Ok(Draft {
            unused: written.unused.clone(),
            report: reel.report(&settings, written),
            content,
        })
    }
}

/// An output that has been encoded, and is not yet in its place.
struct Draft<T> {
    report: Report,
    unused: Vec<Unused>,
    /// Its bytes, or where they wait.
    content: T,
}

impl<T> Draft<T> {
    fn into_report(mut self) -> Report {
        self.report
            .warnings
            .extend(self.unused.iter().map(Unused::to_string));
        self.report
    }
}
