//! The main command: recordings in, animations out.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::args::{CompareArgs, ConfigArgs, RenderArgs};
use super::console::{self, Progress};
use super::{json, summary};
use crate::analysis::stack_faults;
use crate::common::printable::printable;
use crate::plan::Unused;
use crate::{Config, Error, Format, Output, Recording, Reel, Report, Target};

const DEMO: &[u8] = include_bytes!("../../assets/demo.perf.txt.zst");
const FORMAT_OF_DEMO: Unused = Unused {
    option: "input-format",
    reason: "on the built-in recording; leave it out",
};
/// What a recording's name may end in, any number of times.
const INPUT_SUFFIXES: &str = "gz zst zstd txt perf data script out json jfr cpuprofile speedscope folded collapsed pprof pb prof xml austin";

pub fn files(inputs: &[PathBuf], args: &RenderArgs) -> Result<(), Error> {
    Job::new(args.flags(inputs)?, &args.files, None)?.read_and_run()
}

pub fn compare(args: &CompareArgs) -> Result<(), Error> {
    Job::new(args.flags()?, &args.render.files, None)?.read_and_run()
}

pub fn demo(args: &RenderArgs) -> Result<(), Error> {
    let job = Job {
        is_demo: true,
        ..Job::new(args.flags(&[])?, &args.files, Some("yule-log"))?
    };
    job.run(|Config { options, .. }| {
        let mut recording = Recording::from_reader(DEMO)?;
        if options.read.format.is_some() && FORMAT_OF_DEMO.is_news_to(options) {
            recording.warn(FORMAT_OF_DEMO.to_string());
        }
        Ok(vec![recording])
    })
}

/// `h2` for `runs/h2.perf.txt.gz`.
pub fn default_stem(input: &Path) -> String {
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

/// A render whose options and outputs have been checked, so that mistakes show before the work.
pub struct Job<'a> {
    pub config: Config,
    files: &'a ConfigArgs,
    outputs: Vec<Output>,
    is_demo: bool,
}

/// The config file, if there is one, under the flags.
fn merged(flags: Config, files: &ConfigArgs) -> Result<Config, Error> {
    let Some(path) = &files.config else {
        return Ok(flags);
    };
    let mut config = Config::read(path)?;
    config.override_with(&flags);
    let compare = &config.options.compare;
    config.compare |= compare.layout.is_some() || compare.per.is_some() || compare.names.is_some();
    Ok(config)
}

fn stem_of_inputs(config: &Config) -> Result<String, Error> {
    let problem = match (config.compare, &config.inputs[..]) {
        (true, [before, after]) if before == after && before.as_os_str() == "-" => {
            "only one of the two recordings can come from standard input"
        }
        (true, [_, _]) => return Ok("compare".into()),
        (false, [first, ..]) => return Ok(default_stem(first)),
        (true, _) => "a comparison needs two `inputs`: the recording before, and the one after",
        (false, []) => "the config file has no `inputs`; add them, or name a recording as well",
    };
    Err(Error::Options(problem.into()))
}

impl<'a> Job<'a> {
    /// `own_stem` names the default output of a command that brings its own recording.
    pub fn new(
        flags: Config,
        files: &'a ConfigArgs,
        own_stem: Option<&str>,
    ) -> Result<Self, Error> {
        let mut config = merged(flags, files)?;
        config.options.validate()?;
        let stem = match own_stem {
            Some(stem) => {
                config.inputs.clear();
                config.compare = false;
                stem.to_owned()
            }
            None => stem_of_inputs(&config)?,
        };
        if config.outputs.is_empty() {
            let format = config.options.target.map_or(Format::Gif, Target::format);
            config.outputs.push(format!("{stem}.{format}").into());
        }
        let outputs = config
            .outputs
            .iter()
            .map(|path| Output::new(path, &config.options));
        Ok(Self {
            outputs: outputs.collect::<Result<_, _>>()?,
            config,
            files,
            is_demo: false,
        })
    }

    fn read_and_run(self) -> Result<(), Error> {
        self.run(|config| {
            let files_of_each = if config.compare {
                1
            } else {
                config.inputs.len()
            };
            config
                .inputs
                .chunks(files_of_each)
                .map(|files| super::read(files, &config.options.read))
                .collect()
        })
    }

    /// `read` gives one recording, or two to compare.
    pub fn run(
        self,
        read: impl FnOnce(&Config) -> Result<Vec<Recording>, Error>,
    ) -> Result<(), Error> {
        let started = Instant::now();
        let mut reports = self.render(read)?;
        // Nobody can record the demo again.
        for report in reports.iter_mut().filter(|_| self.is_demo) {
            report
                .warnings
                .retain(|warning| warning != stack_faults::BROKEN);
        }
        let seconds = started.elapsed().as_secs_f64();
        let reporting = &self.config;
        let warnings = reports.iter().flat_map(|report| &report.warnings);
        console::warnings(warnings, reporting.quiet);
        console::result(|out| {
            for report in &reports {
                if reporting.json {
                    writeln!(out, "{}", json::report(report))?;
                } else if !reporting.quiet {
                    writeln!(out, "{}", printable(&summary::line(report, seconds)))?;
                }
            }
            Ok(())
        })
    }

    fn render(
        &self,
        read: impl FnOnce(&Config) -> Result<Vec<Recording>, Error>,
    ) -> Result<Vec<Report>, Error> {
        let config = &self.config;
        let bar = Progress::new(config.quiet);
        bar.begin("reading");
        let recordings = read(config)?;
        let reel = match &recordings[..] {
            [before, after] => Reel::compare(before, after, &config.options)?,
            _ => Reel::new(&recordings[0], &config.options)?,
        };
        self.save_config(&reel)?;
        let reel = reel.on_progress(|progress| {
            match progress.done {
                0 => bar.begin(&config.outputs[progress.output].to_string_lossy()),
                done => bar.advance(done, progress.total),
            }
            ControlFlow::Continue(())
        });
        reel.save_all(&self.outputs)
    }

    fn save_config(&self, reel: &Reel<'_>) -> Result<(), Error> {
        let Some(path) = &self.files.save_config else {
            return Ok(());
        };
        if self.config.outputs.contains(path) {
            let problem = "--save-config and -o name the same file; end the config in .toml";
            return Err(Error::Options(problem.into()));
        }
        // How this run reports is no part of the picture.
        let mut saved = Config {
            json: false,
            quiet: false,
            ..self.config.clone()
        };
        let view = &mut saved.options.view;
        view.beats = reel.beats().to_vec();
        // Or the automatic beats would come back when the last one is dropped.
        view.no_captions |= !view.beats.is_empty();
        if self.files.force {
            saved.replace(path)
        } else {
            saved.save(path)
        }
    }
}
