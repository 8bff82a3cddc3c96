//! `flamereel record`: runs the profiler that suits a program, keeps its file, and renders it.

mod perf;
mod profilers;
mod program;
mod supervise;

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use flamereel::{Error, Job, ReadOptions, Recording};

use self::profilers::Profiler;
use self::program::Program;
use self::supervise::Ending;
use super::args::RecordArgs;
use super::flags::Flags;
use super::{console, render, signals};

pub fn run(args: &RecordArgs, flags: &Flags) -> Result<(), Error> {
    let mut config = render::config(&[], &args.render, flags)?;
    config.compare = false;
    // Mistakes in the options must show before the recording. Until there is a file to read, the
    // program stands in as the input, and so names the default output.
    config.inputs = vec![match args.command.first() {
        Some(program) => program.into(),
        None => format!("pid-{}", args.pid.unwrap_or(0)).into(),
    }];
    config.outputs = Job::new(config.clone())?.outputs().to_vec();
    let is_quiet = config.quiet;
    let note = |message: &str| {
        if !is_quiet {
            console::note(message);
        }
    };
    let scratch = private_directory().map_err(console::cannot_write(&std::env::temp_dir()))?;
    let program = Program::find(args)?;
    let profiler = Profiler::choose(&program, args, scratch.path())?;
    let file = reserve_beside(&config.outputs[0], profiler.extension())?;
    let session = Session {
        args,
        program: &program,
        scratch: scratch.path(),
        file: &file,
        keeps_stdout_clear: config.json,
    };
    let recorded = session.record(&profiler, &config.options.read, &note);
    if recorded.is_err() {
        let _ = fs::remove_file(&file);
    }
    let (recording, failure) = recorded?;
    let warnings: Vec<String> = failure.into_iter().chain(profiler.unused(args)).collect();
    note(&format!("the recording is kept as {}", file.display()));
    config.inputs = vec![file];
    render::run(config, &args.render, |job| {
        let mut reports = job.run_on(&recording)?;
        for report in &mut reports {
            report.warnings.splice(..0, warnings.clone());
        }
        Ok(reports)
    })
}

/// It will hold a recording, in a place that other users share.
fn private_directory() -> io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let directory = builder.prefix(".flamereel-").tempdir()?;
    signals::SCRATCH.get_or_init(|| directory.path().to_owned());
    Ok(directory)
}

/// What is recorded, and where to.
struct Session<'a> {
    args: &'a RecordArgs,
    program: &'a Program,
    /// A private directory for what a profiler needs or writes meanwhile.
    scratch: &'a Path,
    file: &'a Path,
    /// Standard output is for our JSON, so the program's goes to standard error.
    keeps_stdout_clear: bool,
}

impl Session<'_> {
    /// Also gives a warning if the program failed.
    fn record(
        &self,
        profiler: &Profiler,
        options: &ReadOptions,
        note: &dyn Fn(&str),
    ) -> Result<(Recording, Option<String>), Error> {
        let mut launch = profiler
            .launch(self)
            .map_err(console::cannot_write(self.scratch))?;
        note(&launch.description);
        if self.keeps_stdout_clear {
            launch.command.stdout(io::stderr());
        }
        let ending = supervise::run(&mut launch, self.args.time)?;
        let written = launch.writes.as_path();
        if written != self.file && written.exists() {
            // Into the reserved file, which keeps its permissions.
            File::open(written)
                .and_then(|mut from| io::copy(&mut from, &mut File::create(self.file)?))
                .map_err(console::cannot_write(self.file))?;
        }
        let is_empty = self.file.metadata().is_ok_and(|file| file.len() == 0);
        match (Recording::read_with(&[self.file], options), &ending) {
            (Ok(recording), Ending::Failed(how)) => {
                let name = &self.program.name;
                Ok((
                    recording,
                    Some(format!("{name} {how}; the picture shows it up to then")),
                ))
            }
            (Err(error), Ending::Succeeded) if !is_empty => Err(error),
            (Err(_), _) => Err(self.explain_nothing(&ending)),
            (Ok(recording), _) => Ok((recording, None)),
        }
    }

    fn explain_nothing(&self, ending: &Ending) -> Error {
        let name = &self.program.name;
        Error::Program(match ending {
            Ending::Failed(how) if self.args.pid.is_none() => {
                format!(
                    "{name} or its profiler {how}, and left no samples; \
                 unless a message above says why, check that it runs by itself"
                )
            }
            _ => format!(
                "no samples of {name} were recorded; unless the profiler says why above, \
                 it was idle, so record for longer or while it is busy"
            ),
        })
    }
}

/// Creates an empty `NAME.EXTENSION`, or `NAME-2.EXTENSION` and so on, so that no earlier recording
/// is touched.
fn reserve_beside(output: &Path, extension: &str) -> Result<PathBuf, Error> {
    let stem = output.file_stem().unwrap_or("recording".as_ref());
    let mut creation = OpenOptions::new();
    creation.write(true).create_new(true);
    // Like perf's own files, it is private: it can hold memory from the program's stack.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut creation, 0o600);
    let mut number = 1;
    loop {
        let mut name = stem.to_owned();
        name.push(match number {
            1 => format!(".{extension}"),
            _ => format!("-{number}.{extension}"),
        });
        let path = output.with_file_name(name);
        match creation.open(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            Err(error) => return Err(console::cannot_write(&path)(error)),
            Ok(_) => return Ok(path),
        }
    }
}
