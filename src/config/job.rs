//! Renders a [`Config`]: reads its inputs, and writes its outputs. The command does just this.

use std::fmt;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf, absolute};

use super::Config;
use crate::common::signature::is_signed;
use crate::error::{Error, Result};
use crate::options::{Diff, Options, Target, Version};
use crate::recording::Recording;
use crate::reel::{ONLY_COMPARISONS, Output, Progress, Reel, Report, Watcher, is_markdown};
use crate::settings::Format;

/// What a recording's name may end in, any number of times.
const INPUT_SUFFIXES: &str = "gz zst zstd txt perf data script out json jfr cpuprofile speedscope folded collapsed pprof pb prof xml austin";

/// The render of a [`Config`] whose options and outputs have been checked, so that a mistake shows
/// before any recording is read.
pub struct Job<'a> {
    config: Config,
    outputs: Vec<Output>,
    /// Where to save the config, and whether that may replace a file with other content.
    saving: Option<(PathBuf, bool)>,
    watcher: Option<Watcher<'a>>,
}

impl<'a> Job<'a> {
    /// A config without outputs gets one in the working directory, named after its first input.
    /// That name never replaces a file that flamereel did not write.
    ///
    /// # Errors
    /// If an option is invalid, an input is missing from the config, or as for [`Output::new`].
    pub fn new(mut config: Config) -> Result<Self> {
        config.options.validate()?;
        forget_stale_baseline(&mut config.options);
        let stem = default_stem(&config)?;
        if config.outputs.is_empty() {
            let format = config.options.target.map_or(Format::Gif, Target::format);
            config.outputs.push(free_name(&stem, format));
        }
        if !config.compare && config.outputs.iter().any(|path| is_markdown(path)) {
            return Err(Error::Options(ONLY_COMPARISONS.into()));
        }
        let outputs = config
            .outputs
            .iter()
            .map(|path| Output::new(path, &config.options));
        Ok(Self {
            outputs: outputs.collect::<Result<_>>()?,
            config,
            saving: None,
            watcher: None,
        })
    }

    /// The files that it will write.
    pub fn outputs(&self) -> &[PathBuf] {
        &self.config.outputs
    }

    /// Also saves the config to `path`, with the automatic beats for the user to edit. A file with
    /// other content is an error, unless `may_replace`.
    #[must_use]
    pub fn saving_config(mut self, path: impl Into<PathBuf>, may_replace: bool) -> Self {
        self.saving = Some((path.into(), may_replace));
        self
    }

    /// For a caller who reads neither the finding, the captions nor the alternative text of a report. They
    /// are then only worked out if an output shows them. Call it after [`saving_config`](Self::saving_config).
    #[doc(hidden)]
    #[must_use]
    pub fn unreported(mut self) -> Self {
        let has_words = self.outputs.iter().any(Output::has_alt_text);
        self.config.options.is_unreported = !has_words && self.saving.is_none();
        self
    }

    /// As [`Reel::on_progress`].
    #[must_use]
    pub fn on_progress(
        mut self,
        watcher: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'a,
    ) -> Self {
        self.watcher = Some(Box::new(watcher));
        self
    }

    /// Reads the inputs and writes the outputs, with a report for each. It can run `ffmpeg` and
    /// `perf script`.
    ///
    /// # Errors
    /// As for [`Recording::read`], [`Reel::new`] and [`Reel::save_all`].
    pub fn run(self) -> Result<Vec<Report>> {
        let Config {
            inputs, options, ..
        } = &self.config;
        let read = |files: &[PathBuf]| Recording::read_with(files, &options.read);
        if self.config.compare {
            let versions = self.config.compared_versions()?;
            let read_runs = |version: &Version<PathBuf>| version.runs.chunks(1).map(read).collect();
            let runs: Vec<Vec<Recording>> =
                versions.iter().map(read_runs).collect::<Result<_>>()?;
            let versions = versions
                .iter()
                .zip(&runs)
                .map(|(version, runs)| version.with_runs(runs));
            return self.write(Reel::compare_versions(&Vec::from_iter(versions), options)?);
        }
        let recording = if self.config.is_of_demo() {
            Recording::demo()?
        } else {
            read(inputs)?
        };
        self.run_on(&recording)
    }

    /// As [`run`](Self::run), for a caller who has read the config's one recording already.
    ///
    /// # Errors
    /// As for [`Reel::new`] and [`Reel::save_all`].
    pub fn run_on(self, recording: &Recording) -> Result<Vec<Report>> {
        self.write(Reel::new(recording, &self.config.options)?)
    }

    fn write(&self, reel: Reel<'_>) -> Result<Vec<Report>> {
        // The config is checked and drafted first, and takes its place only once the outputs have.
        let mut draft = None;
        if let Some((path, may_replace)) = &self.saving {
            let is_same = |output: &PathBuf| absolute(output).ok() == absolute(path).ok();
            if self.config.outputs.iter().any(is_same) {
                let problem = "--save-config and -o name the same file; end the config in .toml";
                return Err(Error::Options(problem.into()));
            }
            draft = self.config_to_save(&reel).stage(path, *may_replace)?;
        }
        let reports = match &self.watcher {
            Some(watcher) => reel.on_progress(watcher).save_all(&self.outputs),
            None => reel.save_all(&self.outputs),
        }?;
        draft.map_or(Ok(()), |staging| staging.place_file(0))?;
        Ok(reports)
    }

    fn config_to_save(&self, reel: &Reel<'_>) -> Config {
        // How this run reports is no part of the picture.
        let mut saved = Config {
            json: false,
            quiet: false,
            demo: self.config.is_of_demo(),
            ..self.config.clone()
        };
        // A series has no beats to edit, but each of its versions can be given a caption.
        if let Ok(versions) = saved.compared_versions()
            && saved.compare
            && versions.len() > 2
        {
            (saved.inputs, saved.versions) = (Vec::new(), versions);
            for (version, name) in saved
                .versions
                .iter_mut()
                .zip(saved.options.compare.all_names())
            {
                version.name = Some(name.clone());
            }
            saved.options.compare.set_names(Vec::new());
        }
        let view = &mut saved.options.view;
        view.beats = reel.beats().to_vec();
        // Or the automatic beats would come back when the user drops the last one.
        view.no_captions |= !view.beats.is_empty() && !view.keep_captions;
        saved
    }
}

impl fmt::Debug for Job<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Job")
            .field("config", &self.config)
            .finish_non_exhaustive()
    }
}

/// A flag can change `lines` or `no-inline` after a config file's baseline has been read with them.
fn forget_stale_baseline(options: &mut Options) {
    if let Some(Diff::Against(baseline)) = &options.view.diff
        && !baseline.files.is_empty()
        && (baseline.has_lines, baseline.skips_inlined)
            != (options.read.lines, options.read.no_inline)
    {
        options.view.diff = Some(Diff::Files(baseline.files.clone()));
    }
}

/// The name of the default output, without its extension.
fn default_stem(config: &Config) -> Result<String> {
    let problem = match (config.compare, &config.inputs[..]) {
        _ if config.is_of_demo() => return Ok("yule-log".into()),
        (true, _) => return config.compared_versions().map(|_| "compare".into()),
        (false, [first, ..]) => return Ok(without_suffixes(first)),
        (false, []) => {
            "the config file has no `inputs`; add them, or name a recording or `demo` as well"
        }
    };
    Err(Error::Options(problem.into()))
}

/// `NAME.gif`, or `NAME-2.gif` and so on if that is a file that flamereel did not write.
fn free_name(stem: &str, format: Format) -> PathBuf {
    let mut path = PathBuf::from(format!("{stem}.{format}"));
    let mut number = 1;
    while path.symlink_metadata().is_ok() && !is_signed(&path) {
        number += 1;
        path = format!("{stem}-{number}.{format}").into();
    }
    path
}

/// `h2` for `runs/h2.perf.txt.gz`.
fn without_suffixes(input: &Path) -> String {
    let name = match input.file_name() {
        Some(name) if name != "-" => name.to_string_lossy(),
        _ => "flamereel".into(),
    };
    let is_known = |suffix: &str| {
        INPUT_SUFFIXES
            .split(' ')
            .any(|known| known.eq_ignore_ascii_case(suffix))
    };
    let mut stem = name.as_ref();
    while let Some((rest, suffix)) = stem.rsplit_once('.') {
        if rest.is_empty() || !is_known(suffix) {
            break;
        }
        stem = rest;
    }
    stem.to_owned()
}
