//! The main command: recordings in, animations out.

use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::options::named::Named;
use crate::plan::sites;
use crate::reel::clip::Clip;
use crate::reel::fit::Output;
use crate::{Error, Options, Recording, Report};
use serde_json::json;

use super::args::RenderArgs;
use super::console::{self, Progress};

const DEMO: &[u8] = include_bytes!("../../assets/demo.perf.txt.zst");

pub fn files(inputs: &[PathBuf], args: &RenderArgs) -> Result<(), Error> {
    let job = Job::new(args, &default_stem(&inputs[0]), inputs)?;
    job.run(|| super::read(inputs))
}

pub fn demo(args: &RenderArgs) -> Result<(), Error> {
    Job::new(args, "yule-log", &[])?.run(|| Recording::from_reader(DEMO))
}

/// `h2` for `runs/h2.perf.txt.gz`.
pub fn default_stem(input: &Path) -> String {
    const SUFFIXES: [&str; 14] = [
        "gz",
        "zst",
        "zstd",
        "txt",
        "perf",
        "data",
        "script",
        "out",
        "json",
        "jfr",
        "cpuprofile",
        "speedscope",
        "folded",
        "collapsed",
    ];
    let name = input
        .file_name()
        .filter(|name| *name != "-")
        .map_or("flamereel".into(), |name| name.to_string_lossy());
    let mut stem = name.as_ref();
    while let Some((rest, _)) = stem.rsplit_once('.').filter(|(rest, suffix)| {
        !rest.is_empty() && SUFFIXES.contains(&suffix.to_lowercase().as_str())
    }) {
        stem = rest;
    }
    stem.to_owned()
}

/// Refuses an output that is, or would write into, one of the inputs.
pub fn protect_inputs(
    output: &Path,
    inputs: &[PathBuf],
    is_ours: impl Fn(&str) -> bool,
) -> Result<(), Error> {
    let Ok(target) = output.canonicalize() else {
        return Ok(());
    };
    let is_replaced = |input: &Path| {
        input == target
            || (input.parent() == Some(&target)
                && is_ours(&input.file_name().unwrap_or_default().to_string_lossy()))
    };
    match crate::input::expand_directories(inputs)?
        .into_iter()
        .find(|input| input.canonicalize().is_ok_and(|input| is_replaced(&input)))
    {
        Some(input) => Err(Error::Options(format!(
            "the output would replace the input {}; choose another with -o",
            input.display()
        ))),
        None => Ok(()),
    }
}

pub fn is_numbered(name: &str, extension: &str) -> bool {
    name.strip_suffix(extension)
        .is_some_and(|number| number.len() >= 4 && number.bytes().all(|byte| byte.is_ascii_digit()))
}

/// A render whose options and outputs have been checked, so that mistakes show before the work starts.
pub struct Job<'a> {
    args: &'a RenderArgs,
    options: Options,
    pub paths: Vec<PathBuf>,
    outputs: Vec<Output>,
}

impl<'a> Job<'a> {
    pub fn new(
        args: &'a RenderArgs,
        default_stem: &str,
        inputs: &[PathBuf],
    ) -> Result<Self, Error> {
        let options = args.options()?;
        let default = || {
            PathBuf::from(format!(
                "{default_stem}.{}",
                sites::default_format(options.target).name()
            ))
        };
        let paths = if args.outputs.is_empty() {
            vec![default()]
        } else {
            args.outputs.clone()
        };
        let read = [inputs, &args.look.files()].concat();
        paths
            .iter()
            .try_for_each(|path| protect_inputs(path, &read, |name| is_numbered(name, ".png")))?;
        let outputs = paths
            .iter()
            .map(|path| Output::new(path, &options))
            .collect::<Result<_, _>>()?;
        Ok(Self {
            args,
            options,
            paths,
            outputs,
        })
    }

    pub fn run(self, read: impl FnOnce() -> Result<Recording, Error>) -> Result<(), Error> {
        let (started, reporting) = (Instant::now(), &self.args.reporting);
        let progress = Progress::new(reporting.quiet);
        progress.begin("reading");
        let recording = read()?;
        let clip = Clip::new(&recording, &self.options)?;
        let mut finished = Vec::new();
        for (output, path) in self.outputs.iter().zip(&self.paths) {
            progress.begin(&path.to_string_lossy());
            finished.push(output.render(&clip, &|done, total| progress.advance(done, total))?);
        }
        drop(progress);
        // Nothing is replaced until everything has succeeded.
        let reports = finished
            .into_iter()
            .map(|finished| finished.put_in_place())
            .collect::<Result<Vec<Report>, _>>()?;
        console::warnings(
            reports.iter().flat_map(|report| &report.warnings),
            reporting.quiet,
        );
        let seconds = started.elapsed().as_secs_f64();
        match (reporting.json, reporting.quiet) {
            (true, _) => console::result(|out| {
                reports
                    .iter()
                    .try_for_each(|report| writeln!(out, "{}", as_json(report)))
            }),
            (_, true) => Ok(()),
            _ => console::result(|out| {
                reports.iter().try_for_each(|report| {
                    writeln!(
                        out,
                        "{}",
                        crate::common::printable::printable(&summary(report, seconds))
                    )
                })
            }),
        }
    }
}

fn summary(report: &Report, seconds: f64) -> String {
    let Report {
        output,
        width,
        height,
        duration,
        ..
    } = report;
    let frames = crate::common::units::counted(report.frames as f64, "frame");
    let length = if report.frames > 1 {
        format!("{frames}, {duration:.1} s")
    } else {
        frames
    };
    let (samples, windows) = (
        crate::common::units::counted(report.samples, "sample"),
        crate::common::units::counted(report.windows as f64, "window"),
    );
    let reduced = if report.reduced.is_empty() {
        String::new()
    } else {
        format!("; to fit, gave up {}", report.reduced.join(", "))
    };
    format!(
        "{}: {}, {width}x{height}, {length}, from {samples} in {windows} (took {seconds:.1} s){reduced}",
        output.display(),
        crate::common::units::bytes(report.bytes)
    )
}

fn as_json(report: &Report) -> serde_json::Value {
    let caption = |caption: &crate::Caption| {
        let (start, end) = (
            console::json_rounded(caption.start),
            console::json_rounded(caption.end),
        );
        json!({ "text": caption.text, "start_s": start, "end_s": end, "function": caption.function })
    };
    json!({
        "output": report.output.to_string_lossy(),
        "bytes": report.bytes,
        "width": report.width,
        "height": report.height,
        "frames": report.frames,
        "duration_s": console::json_rounded(report.duration),
        "windows": report.windows,
        "samples": console::json_count(report.samples),
        "captions": report.captions.iter().map(caption).collect::<Vec<_>>(),
        "alt_text": report.alt_text,
        "reduced": report.reduced,
        "warnings": report.warnings,
    })
}
