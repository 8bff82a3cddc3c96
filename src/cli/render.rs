//! The main command: recordings in, animations out.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde_json::json;

use super::args::RenderArgs;
use super::console::{self, Progress, json_count, json_rounded};
use crate::analysis::stack_faults;
use crate::common::printable::printable;
use crate::common::units;
use crate::{Caption, Error, Format, Options, Output, Recording, Reel, Report, Target};

const DEMO: &[u8] = include_bytes!("../../assets/demo.perf.txt.zst");
/// What a recording's name may end in, any number of times.
const INPUT_SUFFIXES: &str =
    "gz zst zstd txt perf data script out json jfr cpuprofile speedscope folded collapsed";

pub fn files(inputs: &[PathBuf], args: &RenderArgs) -> Result<(), Error> {
    Job::new(args, &default_stem(&inputs[0]))?.run(|| super::read(inputs))
}

pub fn demo(args: &RenderArgs) -> Result<(), Error> {
    let job = Job {
        is_demo: true,
        ..Job::new(args, "yule-log")?
    };
    job.run(|| Recording::from_reader(DEMO))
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
    args: &'a RenderArgs,
    options: Options,
    pub paths: Vec<PathBuf>,
    outputs: Vec<Output>,
    is_demo: bool,
}

impl<'a> Job<'a> {
    pub fn new(args: &'a RenderArgs, default_stem: &str) -> Result<Self, Error> {
        let options = args.options()?;
        let mut paths = args.outputs.clone();
        if paths.is_empty() {
            let format = options.target.map_or(Format::Gif, Target::format);
            paths.push(format!("{default_stem}.{format}").into());
        }
        let outputs = paths.iter().map(|path| Output::new(path, &options));
        Ok(Self {
            outputs: outputs.collect::<Result<_, _>>()?,
            args,
            options,
            paths,
            is_demo: false,
        })
    }

    pub fn run(self, read: impl FnOnce() -> Result<Recording, Error>) -> Result<(), Error> {
        let started = Instant::now();
        let mut reports = self.render(read)?;
        // Nobody can record the demo again.
        for report in reports.iter_mut().filter(|_| self.is_demo) {
            report
                .warnings
                .retain(|warning| warning != stack_faults::BROKEN);
        }
        let seconds = started.elapsed().as_secs_f64();
        let reporting = &self.args.reporting;
        let warnings = reports.iter().flat_map(|report| &report.warnings);
        console::warnings(warnings, reporting.quiet);
        console::result(|out| {
            for report in &reports {
                if reporting.json {
                    writeln!(out, "{}", as_json(report))?;
                } else if !reporting.quiet {
                    writeln!(out, "{}", printable(&summary(report, seconds)))?;
                }
            }
            Ok(())
        })
    }

    fn render(
        &self,
        read: impl FnOnce() -> Result<Recording, Error>,
    ) -> Result<Vec<Report>, Error> {
        let bar = Progress::new(self.args.reporting.quiet);
        bar.begin("reading");
        let recording = read()?;
        let reel = Reel::new(&recording, &self.options)?.on_progress(|progress| {
            match progress.done {
                0 => bar.begin(&self.paths[progress.output].to_string_lossy()),
                done => bar.advance(done, progress.total),
            }
            ControlFlow::Continue(())
        });
        reel.save_all(&self.outputs)
    }
}

fn summary(report: &Report, seconds: f64) -> String {
    let Report {
        width,
        height,
        duration,
        ..
    } = report;
    let output = report.output.display();
    let bytes = units::bytes(report.bytes);
    let mut length = units::counted(report.frames as f64, "frame");
    if report.frames > 1 {
        length += &format!(", {duration:.1} s");
    }
    let samples = units::counted(report.samples, "sample");
    let windows = units::counted(report.windows as f64, "window");
    let mut line = format!(
        "{output}: {bytes}, {width}x{height}, {length}, \
         from {samples} in {windows} (took {seconds:.1} s)"
    );
    if !report.reduced.is_empty() {
        line += &format!("; to fit, gave up {}", report.reduced.join(", "));
    }
    line
}

fn as_json(report: &Report) -> serde_json::Value {
    let caption = |caption: &Caption| {
        json!({
            "text": caption.text,
            "start_s": json_rounded(caption.start),
            "end_s": json_rounded(caption.end),
            "function": caption.function,
        })
    };
    json!({
        "output": report.output.to_string_lossy(),
        "bytes": report.bytes,
        "width": report.width,
        "height": report.height,
        "frames": report.frames,
        "duration_s": json_rounded(report.duration),
        "windows": report.windows,
        "samples": json_count(report.samples),
        "captions": report.captions.iter().map(caption).collect::<Vec<_>>(),
        "phases": console::json_phases(&report.phases),
        "alt_text": report.alt_text,
        "reduced": report.reduced,
        "warnings": report.warnings,
    })
}
