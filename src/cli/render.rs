//! The commands that render files: each makes a config of its arguments, and runs that as a job.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use flamereel::{Config, Error, Job, Report, Verdict};

use super::args::{CompareArgs, RenderArgs};
use super::console::{self, Progress};
use super::flags::Flags;
use super::json;
use crate::common::printable::printable;
use crate::common::units;

/// The exit code for `--fail-above`.
const REGRESSED: u8 = 3;

pub fn files(inputs: &[PathBuf], args: &RenderArgs, flags: &Flags) -> Result<ExitCode, Error> {
    run(config(inputs, args, flags)?, args, |job| job.run())
}

pub fn compare(args: &CompareArgs, flags: &Flags) -> Result<ExitCode, Error> {
    let mut config = config(&args.versions, &args.render, flags)?;
    let mut runs = Config::default();
    (runs.before, runs.after) = (args.runs_before.clone(), args.runs_after.clone());
    config.override_with(&runs);
    config.compare = true;
    let warnings = match args.commands.is_empty() {
        true => Vec::new(),
        false => super::record::in_turns(args, &mut config)?,
    };
    run(config, &args.render, |job| {
        Ok(with_warnings(job.run()?, &warnings))
    })
}

/// Puts the warnings from recording before each report's own.
pub fn with_warnings(mut reports: Vec<Report>, warnings: &[String]) -> Vec<Report> {
    for report in &mut reports {
        report.warnings.splice(..0, warnings.iter().cloned());
    }
    reports
}

pub fn demo(args: &RenderArgs, flags: &Flags) -> Result<ExitCode, Error> {
    let mut config = config(&[], args, flags)?;
    config.inputs.clear();
    config.compare = false;
    config.demo = true;
    run(config, args, |job| job.run())
}

/// The config file, if there is one, overridden by the command line.
pub fn config(inputs: &[PathBuf], args: &RenderArgs, flags: &Flags) -> Result<Config, Error> {
    let mut config = args
        .config
        .as_ref()
        .map(Config::read)
        .transpose()?
        .unwrap_or_default();
    config.compare &= !args.no_compare;
    let mut files = Config::default();
    files.inputs = inputs.to_vec();
    files.outputs.clone_from(&args.outputs);
    config.override_with(&files);
    flags.over(config)
}

/// Sets up the job with a progress bar, has `start` run it, and prints its reports.
pub fn run(
    config: Config,
    args: &RenderArgs,
    start: impl FnOnce(Job<'_>) -> Result<Vec<Report>, Error>,
) -> Result<ExitCode, Error> {
    let Config {
        json,
        quiet,
        fail_above,
        ..
    } = config;
    super::refuse_typed_input(&config.recordings())?;
    let mut job = Job::new(config)?;
    if let Some(path) = &args.save_config {
        job = job.saving_config(path, args.force);
    }
    if !json {
        job = job.unreported();
    }
    let started = Instant::now();
    let outputs = job.outputs().to_vec();
    let bar = Progress::new(quiet);
    bar.begin("reading");
    // The job owns the bar, which so is gone before anything is printed.
    let reports = start(job.on_progress(move |progress| {
        match progress.done {
            0 => bar.begin(&outputs[progress.output].to_string_lossy()),
            done => bar.advance(done, progress.total, "frames"),
        }
        ControlFlow::Continue(())
    }))?;
    let seconds = started.elapsed().as_secs_f64();
    console::warnings(reports.iter().flat_map(|report| &report.warnings), quiet);
    console::result(|out| {
        for report in &reports {
            if json {
                writeln!(out, "{}", json::report(report))?;
            } else if !quiet {
                writeln!(out, "{}", printable(&summary(report, seconds)))?;
            }
        }
        Ok(())
    })?;
    let comparison = reports
        .first()
        .and_then(|report| report.comparison.as_ref());
    match comparison.zip(fail_above) {
        Some((comparison, limit))
            if comparison.verdict == Verdict::More && comparison.change > limit =>
        {
            console::error(&format!(
                "{}, which is above --fail-above",
                comparison.headline
            ));
            Ok(ExitCode::from(REGRESSED))
        }
        _ => Ok(ExitCode::SUCCESS),
    }
}

/// The line that is printed for each output.
fn summary(report: &Report, seconds: f64) -> String {
    let Report {
        width,
        height,
        duration,
        ..
    } = report;
    let output = report.output.display();
    let bytes = file_size(report.bytes);
    let mut length = units::counted(report.frames as f64, "frame");
    if report.frames > 1 {
        length += &format!(", {duration:.1} s");
    }
    length.extend(
        report
            .encoder
            .iter()
            .map(|encoder| format!(", by {encoder}")),
    );
    let source = &report.source;
    let windows = units::counted(report.windows as f64, "window");
    let mut line = format!(
        "{output}: {bytes}, {width}x{height}, {length}, \
         from {source} in {windows} (took {seconds:.1} s)"
    );
    if report.frames == 0 {
        line = format!("{output}: {bytes}");
    }
    if let Some(comparison) = &report.comparison {
        line += &format!("; {}", comparison.headline);
    }
    if let Some([x, y, width, height]) = report.hearth {
        line += &format!("; the fire is in the opening at --hearth {x},{y},{width},{height}");
    }
    if !report.reduced.is_empty() {
        line += &format!("; to fit, gave up {}", report.reduced.join(", "));
    }
    line
}

fn file_size(size: u64) -> String {
    match size {
        0..1_000 => format!("{size} B"),
        1_000..999_500 => format!("{:.0} kB", size as f64 / 1e3),
        _ => format!("{:.2} MB", size as f64 / 1e6),
    }
}
